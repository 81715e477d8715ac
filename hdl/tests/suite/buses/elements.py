"""Checks a generated driver's bytes against Rust's, with registers that echo each input."""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal, assert_raises_regex
from numpy.typing import NDArray

# For each array: its input's offset, its output's, and its bytes.
ARRAYS: dict[str, tuple[int, int, list[int]]] = json.loads(Path("arrays.json").read_text())

VALUES: dict[str, NDArray[Any]] = {
    "bool": np.array([True, False, True]),
    "i8": np.array([-128, 127, 0], np.int8),
    "u64": np.array([2**64 - 1, 1], np.uint64),
    "i128": np.array([-(2**127), -1, 2**100], object),
    "f16": np.array([-1.5, np.inf], np.float16),
    "bf16": np.array([-2.5, 1.015625], np.float32),
    "f64": np.array([0.1, -1e300]),
    "u4f4": np.array([15.9375, 0.125]),
    "i64f64": np.array([-1.25, 2.0**-64]),
    "complex_f32": np.array([complex(1.5, np.inf)], np.complex64),
    "complex_f16": np.array([1 - 0.5j], np.complex64),
    "complex_i8": np.array([-3 + 4j]),
    "complex_i8f8": np.array([1 - 0.375j, -0.375 + 1j]),
}
RAW: dict[str, NDArray[Any]] = {
    "bf16": np.array([0xC020, 0x3F82], np.uint16),
    "u4f4": np.array([255, 2], np.uint8),
    "i64f64": np.array([-5 << 62, 1], object),
    "complex_i8": np.array([[-3, 4]], np.int8),
    "complex_i8f8": np.array([[256, -96], [-96, 256]], np.int16),
}
# Other ways to give the same elements. The ties round to even.
ALIKE: dict[str, Any] = {
    "i8": [-128, 127, 0],
    "bf16": np.array([-2.5, 1.01171875], np.float32),
    "u4f4": np.array([0.15625, 0.0, 15.93], np.float32)[::-2],
}
REFUSED: list[tuple[str, Any, type[Exception]]] = [
    ("bool", [1, 0, 1], TypeError),
    ("i8", [0, 128, 0], ValueError),
    ("i8", [0.0, 1.0, 0.0], TypeError),
    ("i8", [0, 0], ValueError),
    ("u64", [-1, 1], ValueError),
    ("i128", [2**127, 0, 0], ValueError),
    ("f16", [1.0, 2.0], TypeError),
    ("f64", [1j, 2j], TypeError),
    ("u4f4", [15.97, 0.0], ValueError),
    ("u4f4", [np.nan, 0.0], ValueError),
    ("u4f4", [1, 2], TypeError),
    ("complex_f32", [1j], TypeError),
    ("complex_i8", [0.5j], ValueError),
]


class Echo:
    """Always idle. A start checks each input, and copies it to its output."""

    def __init__(self) -> None:
        self.bytes = bytearray(4096)

    def read(self, offset: int) -> int:
        return 4 if offset == 0 else int.from_bytes(self.bytes[offset : offset + 4], "little")

    def write(self, offset: int, value: int) -> None:
        self.bytes[offset : offset + 4] = value.to_bytes(4, "little")
        for name, (source, target, expected) in ARRAYS.items() if offset == 0 else []:
            assert list(self.bytes[source : source + len(expected)]) == expected, name
            self.bytes[target : target + len(expected)] = expected


def main() -> None:
    sys.path.append(".")
    driver = importlib.import_module("echo_driver").Echo(Echo())
    for given, expected, raw in ((VALUES, {}, False), (ALIKE, {}, False), (RAW, RAW, True)):
        results = driver.run(**(VALUES | given), raw=raw)
        for found, (name, value) in zip(results, (VALUES | expected).items(), strict=True):
            assert_array_equal(found, value, name, strict=True)
    for name, value, error in REFUSED:
        with assert_raises_regex(error, f"`{name}`"):
            driver.run(**(VALUES | {name: value}))
    print(len(results), "arrays")


if __name__ == "__main__":
    main()
