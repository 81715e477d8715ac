"""Functions for generated Python."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt


def require(array: npt.NDArray[Any], name: str, dtype: type, shape: tuple[int, ...]) -> None:
    if array.dtype != dtype or array.shape != shape:
        wanted = f"{np.dtype(dtype)} of shape {shape}"
        raise ValueError(f"{name} must be {wanted}, not {array.dtype} of shape {array.shape}")


def clamp(at: int, last: int) -> int:
    return min(max(at, 0), last)


def reflect(at: int, last: int) -> int:
    return min(at % (2 * last), -at % (2 * last))


def checked(position: int, extent: int) -> int:
    if not 0 <= position < extent:
        raise IndexError(f"the computed index {position} is outside an axis of extent {extent}")
    return position


def unsigned(x: int, bits: int) -> int:
    """The low bits of x."""
    return x % (1 << bits)


def signed(x: int, bits: int) -> int:
    """The low bits of x, in two's complement."""
    half = 1 << (bits - 1)
    return (x + half) % (2 * half) - half


def quotient(a: int, b: int) -> int:
    """Rounds towards zero. Dividing by zero gives 0."""
    size = abs(a) // abs(b) if b else 0
    return size if (a < 0) == (b < 0) else -size


def remainder(a: int, b: int) -> int:
    return a - b * quotient(a, b)


def truncate(x: Any, least: int, greatest: int) -> int:
    """Rounds towards zero and saturates. NaN gives 0."""
    return 0 if math.isnan(x) else int(min(max(float(x), least), greatest))


def float32_of(x: int) -> np.float32:
    """Rounds once. A bit that a float64 would lose is kept in its last place."""
    excess = max(abs(x).bit_length() - 53, 0)
    sticky = (x >> excess) | (x % (1 << excess) != 0)
    return np.float32(math.ldexp(sticky, excess))


def round_bf16(x: Any) -> np.float32:
    """The nearest bfloat16, ties to even."""
    step = math.ldexp(1, max(math.frexp(x)[1] - 8, -133))
    return np.float32(np.rint(float(x) / step) * step)


def flush(x: Any) -> Any:
    """A subnormal number becomes a zero of its sign."""
    return x * x.dtype.type(0) if abs(x) < np.finfo(x.dtype).tiny else x
