"""The way from plain functions to numba kernels, with a disk cache that cannot go stale.

numba checks only a kernel's own file before it reuses cached code, so a kernel would go on
using old rules. Here the cache folder is named after the contents of the kernel's module and
of every module of ours that it imports, directly or not.

All use of numba's internals is in this file, and pyproject.toml bounds its version for them.
"""

from __future__ import annotations

import gc
import hashlib
import inspect
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from platformdirs import user_cache_dir

from shepherd_ros.support import chance, compiling, interrupts
from shepherd_ros.support.optional import require

require("numba")

import numba  # noqa: E402
from llvmlite import binding as llvm  # noqa: E402
from numba.core import caching, codegen, compiler, rewrites, targetconfig  # noqa: E402
from numba.core.runtime import rtsys  # noqa: E402
from numba.core.typing import templates  # noqa: E402
from numba.cpython.unsafe.numbers import leading_zeros  # noqa: E402
from numba.extending import overload_method  # noqa: E402

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_INLINED = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_short_looped: set[Callable[..., Any]] = set()
_dispatched: set[str] = set()
_shared: set[ModuleType] = set()
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^(?:from|import) (shepherd_ros[\w.]*)(?: import (\([^)]*\)|.*))?", re.M)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate, and it releases the GIL."""
    return _compile(function, error_model="numpy")


def lean_kernel(function: Function) -> Function:
    """A kernel that keeps to the limits of `inlined`, and so counts no references either."""
    return _compile(function, error_model="numpy", _nrt=False)


def short_loops(function: Function) -> Function:
    """Under `kernel`, this marks one whose loops gain nothing from unrolling and vectors.

    That holds for loops of a few turns or many branches, and more than halves LLVM's work on them.
    """
    _short_looped.add(function)
    return function


def _compile(function: Function, **options: Any) -> Function:
    options |= {"pipeline_class": _Pipeline, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(nogil=True, **options)(function)
    dispatcher._cache = _DiskCache(function)
    return cast(Function, dispatcher)


class _Pipeline(compiler.Compiler):
    """Compiles a kernel, and all that it calls, into libraries of our kind."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        kind = _ShortLoopLibrary if function in _short_looped else _Library
        try:
            compiling.report(True)
            with _replaced(self.state.targetctx.codegen(), "_library_class", kind), _uncollected():
                return super().compile_extra(function)
        finally:
            compiling.report(False)


class _Library(codegen.JITCodeLibrary):
    """The code of one function, which becomes machine code only once its address is asked for.

    numba would optimise and assemble each helper by itself, and again within each caller up to the
    kernel. That is two fifths of its work, and only the kernel's copy is ever run.
    """

    _is_built = False

    def finalize(self) -> None:
        self._finalized = True
        compiling.report(True)

    def _get_module_for_linking(self) -> Any:
        if not self._is_built and self._shared_module is None:
            for library in dict.fromkeys(self._linking_libraries):
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        return super()._get_module_for_linking()

    def get_pointer_to_function(self, name: str) -> Any:
        module = self._final_module
        if not self._is_built and any(function.name == name for function in module.functions):
            self._is_built, self._finalized = True, False
            super().finalize()
        elif not self._is_built:
            # A helper, which Python cannot call. numba goes on to set its environment's variable.
            common = (str(v) for v in module.global_variables if v.linkage == llvm.Linkage.common)
            self._codegen._add_module(llvm.parse_assembly("\n".join(common)))
        return super().get_pointer_to_function(name)


class _ShortLoopLibrary(_Library):
    """A numba that still has LLVM's older pass manager treats its loops as any others."""

    def _optimize_final_module(self) -> None:
        with _replaced(self._codegen, "_pass_builder", self._pass_builder):
            super()._optimize_final_module()

    def _pass_builder(self, opt: int = numba.config.OPT, **_: Any) -> Any:
        tuning = llvm.create_pipeline_tuning_options(opt)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
        return llvm.create_pass_builder(self._codegen._tm, tuning)


@rewrites.register_rewrite("after-inference")
class _UnsignedIndices(rewrites.Rewrite):
    """For the functions of a module of ours that sets `NO_NEGATIVE_INDICES`.

    numba tests each computed index, in case it counts from the end, unless its type is unsigned.
    """

    def match(self, function: Any, block: Any, _: Any, calls: Any) -> bool:
        # numba shows us every function that it compiles, and `import *` gives a user's the name.
        is_ours = function.func_id.modname.startswith("shepherd_ros.")
        if is_ours and function.func_id.func.__globals__.get("NO_NEGATIVE_INDICES"):
            for node in [*block.find_exprs("getitem"), *block.find_insts(numba.core.ir.SetItem)]:
                array, index, *value = (call := calls.pop(node)).args
                if isinstance(array, numba.types.Array):
                    call = call.replace(args=(array, _unsigned(index), *value))
                calls[node] = call
        return False  # only types have changed


def _unsigned(index: Any) -> Any:
    if isinstance(index, numba.types.UniTuple):
        return numba.types.UniTuple(_unsigned(index.dtype), len(index))
    return numba.types.uintp if isinstance(index, numba.types.Integer) else index


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Only under numba's compiler lock, so that other users of numba never see it."""
    before = getattr(owner, name, None)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextmanager
def _uncollected() -> Iterator[None]:
    """numba makes millions of objects that it keeps, and the collector would go through them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def warm_up() -> None:
    """Have numba load its runtime now, which the first call of any kernel would wait for."""
    kernel(_nothing)()


def _nothing() -> None:
    pass


def cache_folder() -> Path:
    home = numba.config.CACHE_DIR  # from NUMBA_CACHE_DIR
    root = Path(home, "shepherd_ros") if home else Path(user_cache_dir("shepherd_ros"))
    return root.absolute() / "kernels"


class _Locator:
    """Stands in for numba's choice of a folder, which falls back to where code can go stale."""

    @classmethod
    def from_function(cls, *_: Any) -> _Locator:
        return cls()

    def _blank(self) -> str:
        return ""

    get_cache_path = ensure_cache_path = get_source_stamp = get_disambiguator = _blank


class _DiskCache(caching.FunctionCache):
    """numba's cache, with a folder and a checksum for each signature.

    By itself it runs garbled machine code, raises if the disk is full, and lets two processes give
    one file to two signatures. Here a folder appears whole, and a damaged one is compiled again.
    """

    class _impl_class(caching.CompileResultCacheImpl):  # noqa: N801
        _locator_classes = (_Locator,)

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._root, self._source = cache_folder(), digest(inspect.getfile(function))
        self._kernel = function.__module__, function.__qualname__, function.__code__.co_firstlineno

    def load_overload(self, signature: Any, context: Any) -> Any:
        folder = self._folder(signature, context.codegen())
        with interrupts.held(), suppress(OSError), _uncollected():
            if (folder / "checksum").read_bytes() == _checksum(folder):
                self._use(folder)
                # numba would first import its whole compiler, a third of a short command's time.
                rtsys.initialize(context)
                import_module("numba.cpython.hashing")  # defines symbols that kernels may link to
                if loaded := self._load_overload(signature, context):
                    return loaded
        _spare_blas()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        folder = self._folder(signature, result.codegen)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (new := Path(scratch, folder.name)).mkdir()
                self._use(new)
                super().save_overload(signature, result)
                (new / "checksum").write_bytes(_checksum(new))
                shutil.rmtree(folder, ignore_errors=True)
                with suppress(OSError):  # another process was quicker
                    new.rename(folder)
        except OSError:
            _say_not_kept(self._root)

    def _folder(self, signature: Any, codegen: Any) -> Path:
        key = self._kernel, str(signature), codegen.magic_tuple(), numba.__version__, sys.version
        return self._root / self._source / hashlib.sha256(repr(key).encode()).hexdigest()[:20]

    def _use(self, folder: Path) -> None:
        self._cache_file = caching.IndexDataCacheFile(str(folder), "kernel", self._source)


@cache
def _spare_blas() -> None:
    """numba imports scipy.linalg only to see that it is there, which takes a tenth of a second."""
    if find_spec("scipy"):
        with _uncollected(), _replaced(import_module("numba.np.linalg"), "ensure_blas", _nothing):
            import_module("numba.np.arraymath")


def _checksum(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.glob("kernel.*"))))).digest()


@cache
def _say_not_kept(folder: Path) -> None:
    with suppress(OSError):  # the log may be on the same full disk
        print(
            f"{folder} is full or cannot be written, so every start compiles again. "
            "NUMBA_CACHE_DIR chooses another folder.",
            file=sys.stderr,
        )


def inlined(function: Function) -> Function:
    """Let kernels call a plain function that neither allocates nor returns an array.

    It is compiled without reference counting, which would otherwise cost more than the rules.
    """
    options = {**_INLINED, "nopython": True, "no_cpython_wrapper": True}
    usual = templates.make_overload_template(
        function, lambda *_, **__: function, options, strict=False, inline="never"
    )
    template = templates.infer(type(usual)(usual.__name__, (_ForAnyCaller, usual), {}))
    templates.infer_global(function, numba.types.Function(template))
    return function


class _ForAnyCaller:
    """numba would compile a helper again for each set of options among its callers."""

    def _get_impl(self, *call: Any) -> Any:
        with targetconfig.ConfigStack().enter(compiler.Flags()):
            return cast(Any, super())._get_impl(*call)


def methods(kind: Class) -> Class:
    """Let kernels call the methods of a named tuple, which are compiled like `inlined` functions.

    A kernel is compiled once for each class that it is given, so it must import their modules.
    """
    for name, method in vars(kind).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            _dispatch(name, method)
    return kind


def _dispatch(name: str, example: Callable[..., Any]) -> None:
    """numba takes one rule for each name, so all methods of a name need the same parameters."""

    @wraps(example)
    def choose(self: Any, *_: Any) -> Any:
        return getattr(self.instance_class, name, None)

    if name not in _dispatched:
        _dispatched.add(name)
        overload_method(numba.types.BaseNamedTuple, name, jit_options=_INLINED, strict=False)(
            choose
        )


def share(*modules: ModuleType) -> None:
    """Apply `inlined` to every function of modules that do not import numba themselves."""
    for module in {*modules} - _shared:
        _shared.add(module)
        for function in vars(module).values():
            if inspect.isfunction(function) and function.__module__ == module.__name__:
                inlined(function)


@cache
def digest(file: str) -> str:
    """A name for the contents of `file` and of all that its top-level imports reach."""
    sources, waiting = {}, [Path(file)]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path], imported = _read(path)
            waiting += imported
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:20]


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    source = path.read_text(encoding="utf-8")
    imported = []
    for module, names in _IMPORT.findall(source):
        base = _ROOT.joinpath(*module.split("."))
        for stem in (base, *(base / name for name in re.findall(r"\w+", names))):
            imported += [stem.with_suffix(".py"), stem / "__init__.py"]
    return source, [path for path in imported if path.is_file()]


def _bit_length(self: Any) -> Any:
    """Of a 64-bit mask. numba lacks this method of Python's."""
    return lambda self: 64 - leading_zeros(self)


overload_method(numba.types.Integer, "bit_length", jit_options=_INLINED, strict=False)(_bit_length)
share(chance)
