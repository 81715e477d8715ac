"""Random jobs for the designs in drivers.rs, with their results from NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Value:
    """An array as the Python driver has it, and as it lies in memory."""

    natural: NDArray[Any]
    stored: NDArray[Any]


@dataclass(frozen=True)
class Job:
    length: int
    inputs: list[Value]
    outputs: list[Value]


def plain(values: NDArray[Any], dtype: str) -> Value:
    return Value(values.astype(dtype), values.astype(dtype))


def fixed(raw: NDArray[Any], dtype: str, fraction: int) -> Value:
    return Value(raw / 2.0**fraction, raw.astype(dtype))


def complex_integers(values: NDArray[Any], dtype: str) -> Value:
    return Value(values, np.stack([values.real, values.imag], -1).astype(dtype))


def product(rng: np.random.Generator, _length: int) -> Job:
    # Small whole numbers make every order of summation exact.
    a, b = rng.integers(-99, 99, (3, 5)), rng.integers(-99, 99, (5, 3))
    return Job(0, [plain(a, "f4"), plain(b, "f4")], [plain(a @ b, "f4")])


def fir(rng: np.random.Generator, length: int) -> Job:
    x = rng.integers(-(2**15), 2**15, length)
    # Jobs of one length share their taps, so that they can follow each other with no write.
    taps = np.random.default_rng(length).integers(-(2**15), 2**15, 3)
    y = np.convolve(x, taps, "valid")
    return Job(length, [fixed(x, "i2", 8), fixed(taps, "i2", 8)], [fixed(y, "i8", 16)])


def mix(rng: np.random.Generator, length: int) -> Job:
    a, b = (rng.integers(-9999, 9999, (length, 2)) @ [1, 1j] for _ in range(2))
    outputs = [complex_integers(a - b, "i2"), complex_integers(np.asarray(a @ b), "i8")]
    return Job(length, [complex_integers(a, "i2"), complex_integers(b, "i2")], outputs)


JOBS: dict[str, Callable[[np.random.Generator, int], Job]] = {
    "product": product,
    "fir": fir,
    "mix": mix,
}
