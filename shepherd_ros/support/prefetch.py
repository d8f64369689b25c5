"""Let a kernel ask for memory before it needs it."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_BYTE, _INT = ir.IntType(8), ir.IntType(32)
_LINE = 64  # bytes that the cache loads at once
_TO_READ, _TO_KEEP, _AS_DATA = _INT(0), _INT(3), _INT(1)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, record: Any) -> Any:
    """Begin to load a record of an array into the processor's cache. It changes no result."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = builder.bitcast(arguments[0], _BYTE.as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        for offset in (*range(0, record.size - 1, _LINE), record.size - 1):
            address = builder.gep(start, [_INT(offset)])
            builder.call(function, [address, _TO_READ, _TO_KEEP, _AS_DATA])

    return types.void(record), emit
