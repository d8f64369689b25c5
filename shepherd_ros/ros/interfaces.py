"""Build our messages against the ROS wheels, once, into the user's cache."""

from __future__ import annotations

import compileall
import ctypes
import errno
import hashlib
import importlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from py_compile import PycInvalidationMode

from platformdirs import user_cache_dir

import shepherd_ros
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.support.optional import BUILT_BY_COLCON, require
from shepherd_ros.support.resources import resource

_SOURCES = ("CMakeLists.txt", "package.xml", "msg/*.msg", "srv/*.srv")
_LIBRARIES = ("generator_c", "typesupport_fastrtps_c", "typesupport_introspection_c")
_LOADED = ("lib/*.so", "python/**/*.so", "python/**/*.py", "python/**/*.cpython-???.pyc")
_BUILT_MB, _BUILDING_MB = 5, 30  # the room that is asked for


def prepare() -> None:
    """Make sure that nodes can start, building the messages if need be."""
    require("rclpy")
    if not BUILT_BY_COLCON:
        built()


def replace_with_generated(name: str) -> None:
    """Import the generated subpackage `name` in place of the module that calls this."""
    _attach()
    del sys.modules[name]
    importlib.import_module(name)


@cache
def built() -> Path:
    """The install prefix of the messages, which the first caller builds while the others wait."""
    require("rclpy")
    sources = [path for pattern in _SOURCES for path in sorted(resource().glob(pattern))]
    key, problems = _key(sources), []
    for folder in _folders():
        if _is_whole(folder / key):
            return folder / key

    from filelock import FileLock

    from shepherd_ros.support.progress import progress

    _check_tools()
    if _lacks_room(work := tempfile.gettempdir(), _BUILDING_MB):
        raise ShepherdError(
            f"building the ROS messages takes {_BUILDING_MB} MB in {work}, which is too full. "
            "Make room there, or choose another folder with TMPDIR."
        )
    for folder in _folders():
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if _lacks_room(folder, _BUILT_MB):  # which would otherwise show only after the build
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            with progress("Building the ROS messages, once"), FileLock(folder / f"{key}.lock"):
                if not _is_whole(folder / key):
                    _build(sources, folder / key)
            return folder / key
        except OSError as error:
            problems.append(f"{folder} ({error.strerror or 'cannot be filled'})")
    raise ShepherdError(
        f"cannot build the messages in {' or '.join(problems)}. "
        "XDG_CACHE_HOME chooses another folder."
    )


def _folders() -> Iterator[Path]:
    """The cache and, for when that is full or read-only, a temporary folder of this user alone."""
    yield Path(user_cache_dir("shepherd_ros"), "messages")
    with suppress(OSError):
        spare = Path(tempfile.gettempdir(), f"shepherd_ros-messages-{os.getuid()}")
        spare.mkdir(0o700, exist_ok=True)
        if (facts := spare.lstat()).st_uid == os.getuid() and not facts.st_mode & 0o022:
            yield spare


def _lacks_room(folder: str | Path, megabytes: int) -> bool:
    usage = shutil.disk_usage(folder)
    return usage.total > 0 and usage.free < megabytes * 10**6  # some file systems tell no size


def _is_whole(prefix: Path) -> bool:
    """Checked before anything is loaded, since a damaged library crashes the process."""
    try:
        return (prefix / "checksum").read_bytes() == _checksum(prefix)
    except OSError:
        return False


def _checksum(prefix: Path) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _LOADED for path in prefix.glob(pattern)):
        digest.update(bytes(path.relative_to(prefix)) + path.read_bytes())
    return digest.hexdigest().encode()


@cache
def _attach() -> None:
    prefix = built()
    # rclpy opens these by name, which finds a library that is loaded already.
    for library in _LIBRARIES:
        try:
            ctypes.CDLL(str(prefix / "lib" / f"libshepherd_ros__rosidl_{library}.so"))
        except OSError as error:  # as on a disk that is mounted noexec
            raise ShepherdError(
                f"cannot load the messages: {error}. XDG_CACHE_HOME chooses another folder."
            ) from None
    shepherd_ros.__path__.insert(0, str(prefix / "python" / "shepherd_ros"))


def _key(sources: list[Path]) -> str:
    """A name for all that the build depends on: messages, this file, Python, numpy and ROS."""
    import numpy

    digest = hashlib.sha256(f"{sys.version} {numpy.__version__.split('.')[0]}".encode())
    for path in [*sources, Path(__file__), _ros_prefix() / "share" / "rclpy" / "package.xml"]:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:20]


def _ros_prefix() -> Path:
    """Where ROS is installed: the virtual environment, or a sourced distribution."""
    spec = find_spec("rclpy")
    assert spec is not None and spec.origin is not None
    for folder in Path(spec.origin).parents:
        if (folder / "share" / "rclpy" / "package.xml").is_file():
            return folder
    raise ShepherdError(f"the ROS install around {spec.origin} is incomplete. Install it again.")


def _check_tools() -> None:
    for variable, usual in (("CC", "cc"), ("CXX", "c++")):
        if not shutil.which(compiler := (os.environ.get(variable) or usual).split()[0]):
            raise ShepherdError(
                f"building the ROS messages needs a compiler, and '{compiler}' is missing. "
                "Install it with: sudo apt install build-essential (on Fedora: gcc-c++)"
            )
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        raise ShepherdError(
            "building the ROS messages needs Python's headers. Install them with: sudo apt "
            f"install python{sysconfig.get_python_version()}-dev (on Fedora: python3-devel)"
        )
    require("cmake", "ninja")


def _build(sources: list[Path], prefix: Path) -> None:
    ros = str(_ros_prefix())
    tools = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    variables = {**os.environ, "PATH": tools, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
    # Built from a copy, since ROS's generators break on many characters that a path may have.
    with (
        tempfile.TemporaryDirectory() as work,
        tempfile.TemporaryDirectory(dir=prefix.parent) as stage,
    ):
        for path in sources:
            copy = Path(work, path.relative_to(resource()))
            copy.parent.mkdir(exist_ok=True)
            # Each of six generators parses the definitions, and comments are most of that work.
            text, is_definition = path.read_bytes(), path.suffix in (".msg", ".srv")
            copy.write_bytes(re.sub(rb"#.*", b"", text) if is_definition else text)
        options = {
            "MESSAGES_ONLY": "ON",
            "BUILD_TESTING": "OFF",
            "CMAKE_C_FLAGS": "-O1",
            "CMAKE_INSTALL_PREFIX": f"{work}/install",
            "CMAKE_INSTALL_RPATH": "$ORIGIN;$ORIGIN/../../lib",
            "PYTHON_INSTALL_DIR": "python",
            "Python3_EXECUTABLE": sys.executable,
        }
        configure = ["-G", "Ninja", "-B", "build", *(f"-D{k}={v}" for k, v in options.items())]
        for words in (configure, ["--build", "build", "--target", "install"]):
            done = subprocess.run(["cmake", *words], cwd=work, env=variables, capture_output=True)
            if done.returncode:
                log = prefix.with_suffix(".log")
                log.write_bytes(done.stdout + done.stderr)
                raise ShepherdError(f"building the ROS messages failed. The log is in {log}.")
        _install(Path(work, "install"), Path(stage), prefix)


def _install(made: Path, stage: Path, prefix: Path) -> None:
    # Bytecode that Python never writes again, so that the checksum can cover it.
    mode = PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(made / "python", force=True, quiet=2, invalidation_mode=mode)
    (made / "checksum").write_bytes(_checksum(made))
    shutil.move(made, stage / "new")
    with suppress(FileNotFoundError):
        prefix.rename(stage / "damaged")
    (stage / "new").rename(prefix)
