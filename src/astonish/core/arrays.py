"""Array types, compiled loops, and a compact byte form for arrays."""

import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
import numpy as np
import zstandard
from llvmlite import ir
from numba.extending import intrinsic, overload, register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _spare_numba_blas() -> None:
    """Keep Numba from importing SciPy's linear algebra as it starts, which takes a fifth of a short command.

    It only wants to know whether `np.convolve` can use BLAS, and has a loop for when it cannot.
    """
    if (name := "scipy.linalg.cython_blas") not in sys.modules:
        sys.modules[name] = None  # type: ignore[assignment]  # Python's way to make an import fail
        try:
            with suppress(ImportError):
                import_module("numba.np.arraymath")
        finally:
            del sys.modules[name]


_spare_numba_blas()


def compiled(function: _Function, **options: Any) -> _Function:
    """Compile a loop with Numba on first use, and keep the machine code if any folder will take it."""
    loop = numba.njit(nogil=True, **options)(function)
    if loop is function:  # NUMBA_DISABLE_JIT leaves it as Python, where hashing's overflow would be warned of
        return cast(_Function, np.errstate(over="ignore")(function))
    with suppress(RuntimeError):
        loop.enable_caching()
    return cast(_Function, loop)


def inlined(function: _Function) -> _Function:
    """Compile a function into its callers.

    For a helper in a hot loop: a real call would count references to each array that it is given.
    """
    return compiled(function, inline="always")


def helper(function: _Function) -> _Function:
    """Compile a function only as a part of other loops.

    For a function that compiled loops call, and that makes no array.

    It is not compiled anew for each constant argument, and it counts no references to the arrays it is given.
    """
    return cast(_Function, register_jitable(_nrt=False)(function))


def vectorised(function: _Function) -> _Function:
    """Compile a loop for vector instructions.

    For float loops: it may fuse a multiply with an add, and dividing by zero raises nothing.
    """
    return compiled(function, fastmath={"contract"}, error_model="numpy")


def prefetch(table: Array, row: "int | np.integer[Any]") -> None:
    """In a compiled loop, start to fetch a row from memory, so that it is at hand some steps later."""


@overload(prefetch, inline="always")  # type: ignore[untyped-decorator]
def _compiled_prefetch(table: Any, row: Any) -> Any:
    def fetch(table: Any, row: Any) -> None:
        _prefetch_address(table.ctypes.data + row * table.strides[0])

    return fetch


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_address(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading, into_all_caches, of_data = whole(0), whole(3), whole(1)
        builder.call(
            function, [builder.inttoptr(arguments[0], pointer), for_reading, into_all_caches, of_data]
        )
        return context.get_dummy_value()

    return numba.types.void(numba.types.intp), generate


def in_batches(items: Array, sizes: Array, room: int) -> list[Array]:
    """Consecutive items, whose sizes add up to about `room` in each batch."""
    return np.split(items, np.flatnonzero(np.diff((sizes.cumsum() - 1) // room)) + 1) if len(items) else []


def places(ordered: Array, wanted: Array) -> Array:
    """Where each wanted value is among the ordered ones, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    found = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[found] == wanted, found, -1)


class _Codecs(threading.local):
    """Each thread's compressor and decompressor. Making one takes longer than packing a small array."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_CODECS = _Codecs()


def pack(*arrays: Array) -> bytes:
    sizes = np.array([array.nbytes for array in arrays], np.int64)
    return _CODECS.compress(b"".join([sizes.tobytes(), *(array.tobytes() for array in arrays)]))


def unpack(packed: bytes, dtypes: Sequence[np.dtype[Any]]) -> list[Array]:
    """Undo `pack`, giving flat arrays."""
    data = bytearray(_CODECS.decompress(packed))  # writable, so that Numba sees one array type
    arrays, offset = [], 8 * len(dtypes)
    for dtype, size in zip(dtypes, np.frombuffer(data, np.int64, len(dtypes)).tolist(), strict=True):
        arrays.append(np.frombuffer(data, dtype, size // dtype.itemsize, offset))
        offset += size
    return arrays
