"""Set up the checkout's own virtual environment, `.venv`, for the scripts beside this."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")


def prepare(extras):
    """Install whatever is missing or out of date."""
    if sys.version_info < (3, 10):  # noqa: UP036 - this runs on whatever Python the machine has
        sys.exit(f"shepherd_ros needs Python 3.10 or newer, and this is {sys.version.split()[0]}.")
    stamps = [VENV / f"{extra}-{_recipe()}.installed" for extra in extras]
    with _only_one_at_a_time():
        if all(stamp.exists() for stamp in stamps):
            return
        print(f"Setting up {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
        if not any(TOOLS.glob("pip*")) and _call(sys.executable, "-m", "venv", VENV):
            sys.exit("Python's venv module failed. On Debian or Ubuntu: apt install python3-venv")
        install("--no-compile", "-e", f".[{','.join(extras)}]")
        # pip would use one core, and leave out the checkout. Where Python may not write bytecode,
        # every start of every node would then translate the source again.
        quickly = "-qq", "-j0", "-x", r"site-packages.*/tests/"
        _call(TOOLS / "python", "-m", "compileall", *quickly, "shepherd_ros", VENV / "lib")
        for stamp in stamps:
            stamp.touch()


def warm():
    """Have the kernels compiled in the background, once after each set-up."""
    stamp = VENV / f"warm-{_recipe()}.started"
    if not stamp.exists() and not os.environ.get("SHEPHERD_NO_WARM"):
        stamp.touch()
        _call(TOOLS / "shepherd", "warm", "--background")


def install(*words):
    if _call(TOOLS / "python", "-m", "pip", "install", "--prefer-binary", *words):
        sys.exit("pip failed. Its own message is above.")


def become(tool, *arguments):
    """Hand this process over to a program of the virtual environment."""
    command = [str(TOOLS / tool), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command, env=_variables()))
    os.execve(command[0], command, _variables())


def _recipe():
    """A name for all that decides what is installed."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "setup.py"))
    return hashlib.sha256(recipe + bytes(ROOT)).hexdigest()[:16]


def _only_one_at_a_time():
    """An open, locked file, so that two first runs do not install over each other."""
    VENV.mkdir(exist_ok=True)
    lock = (VENV / "setup.lock").open("w")
    if os.name != "nt":
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)
    return lock


def _call(*command):
    try:
        return subprocess.call(list(map(str, command)), cwd=ROOT, env=_variables(), stdout=2)
    except KeyboardInterrupt:
        sys.exit(130)


def _variables():
    """The environment, less a sourced ROS install, whose libraries would mix with the wheels."""
    variables = dict(os.environ)
    if variables.pop("ROS_DISTRO", None):
        for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "RMW_IMPLEMENTATION"):
            variables.pop(name, None)
    # Left by another environment with the ROS wheels, it would keep ours from finding theirs.
    variables.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
    variables["PATH"] = os.pathsep.join([str(TOOLS), variables.get("PATH", os.defpath)])
    return variables
