"""The drivers of the circuit for every product, which ipophp/delivery.rs has written, in Icarus."""

import ctypes
import importlib
import sys
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
import pytest
from board import CIRCUIT, CONTROL_BASE, Board
from cocotb.task import bridge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from hosts import Mmio

RNG = np.random.default_rng(1)
A, B = (RNG.integers(-180, 180, shape, np.int16) for shape in [(3, 5), (5, 3)])
JOBS = {
    "inner": ([A, B], A.astype(np.int64) @ B),
    "kron": ([A, B], np.kron(A.T, B[::-1])),
    "sums": ([A], A.sum(axis=1, dtype=np.int64)),
}
BAD_LENGTH = 3


async def powered(dut: Any) -> Board:
    """A board whose operands' memories hold known bits, as a real one's do."""
    board = Board(dut)
    await board.power_up()
    for window in CIRCUIT["windows"][:2]:
        await board.control.write(window, bytes(32))
    return board


@cocotb.test()
async def python_runs_jobs_by_name(dut: Any) -> None:
    control = Mmio(await powered(dut), CONTROL_BASE)
    driver = importlib.import_module("products_driver").ProductsJobs(control)
    edges = RNG.random((4, 4)) < 0.3
    for name, (operands, expected) in {**JOBS, "reach": ([edges, edges], edges @ edges)}.items():
        found = await bridge(driver.run_job)(name, *operands, timeout=600)
        np.testing.assert_array_equal(found, expected, strict=True)
    with pytest.raises(ValueError, match=r"`a` must have the shape \(3, 5\)"):
        driver.run_job("inner", B, A)
    with pytest.raises(ValueError, match="there is no job `outer`"):
        driver.run_job("outer", A, B)


@cocotb.test()
async def c_runs_jobs_and_reports_bad_ones(dut: Any) -> None:
    board, library = await powered(dut), ctypes.CDLL(str(Path("driver.so").resolve()))
    word, wide = ctypes.c_uint32, ctypes.c_uint64
    control = Mmio(board, CONTROL_BASE)
    callbacks = {
        "read_word": ctypes.CFUNCTYPE(word, wide)(control.read),
        "write_word": ctypes.CFUNCTYPE(None, wide, word)(control.write),
    }
    for name, callback in callbacks.items():
        wide.in_dll(library, name).value = ctypes.cast(callback, ctypes.c_void_p).value or 0

    async def run(number: int, c: Any) -> int:
        pointers = [wide(array.ctypes.data) for array in (A, B, c)]
        return int(await bridge(lambda: library.run(number, *pointers))())

    for number, (_, expected) in enumerate(JOBS.values()):
        found = np.full(expected.size + 1, 77, np.int64)
        assert [await run(bad, found) for bad in (3, 4)] == [BAD_LENGTH] * 2
        assert await run(number, found) == 0
        np.testing.assert_array_equal(found, [*expected.flat, 77])


if __name__ == "__main__":
    runner = get_runner("icarus")
    runner.build(sources=[Path("products.v")], hdl_toplevel="products", build_dir=".")
    sys.path.append(str(Path.cwd()))
    sys.exit(get_results(runner.test("ipophp", "products", seed=1)) != (2, 0))
