"""Checks and times psiray and its peers on one case."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from timeit import Timer
from typing import Any

import numpy as np
import scipy.fft
from threadpoolctl import threadpool_limits

from cases import Case
from kernels import KERNELS, Array, Call
from programs import Peers
from report import DEFAULT_FLAGS, OURS, OURS_ON_ONE_THREAD, Times

CORES = os.cpu_count() or 1
CACHE_LINE = 64
# The same as the harness in `src/lib.rs`.
SAMPLES, WARM_UP_SECONDS, MEASURED_SECONDS = 10, 0.015, 0.06
SLOW_SAMPLES, SLOW_CALL_SECONDS = 3, 0.08


def aligned(values: Array, dtype: Any) -> Array:
    """A row-major copy that starts on a cache line, like the buffers of the other programs."""
    padded = np.empty(values.size * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    start = -padded.ctypes.data % CACHE_LINE
    copy: Array = padded[start : start - CACHE_LINE].view(dtype).reshape(values.shape)
    copy[...] = values
    return copy


def widened(values: Array) -> Array:
    return values.astype(np.result_type(values, np.float64)) if is_inexact(values) else values


def is_inexact(values: Array) -> bool:
    return values.dtype.kind in "fc"


def numbers(result: Any) -> Array:
    """A result as flat doubles, with real and imaginary parts interleaved."""
    flat = np.ravel(result)
    return flat.astype(np.result_type(flat, np.float64)).view(np.float64)


def seconds_per_call(call: Call) -> float:
    timer, calls = Timer(call), 1
    while (elapsed := timer.timeit(calls)) < WARM_UP_SECONDS:
        calls *= 2
    samples = SLOW_SAMPLES if elapsed > SLOW_CALL_SECONDS else SAMPLES
    calls = max(1, round(calls / elapsed * MEASURED_SECONDS / SAMPLES))
    return median(timer.repeat(samples, calls)) / calls


class Trial:
    """A case whose inputs and expected result have been written to `directory`."""

    def __init__(self, case: Case, directory: Path, check_only: bool) -> None:
        self.case, self.directory, self.check_only = case, directory, check_only
        self.threads = CORES if case.scaling else 1
        random = np.random.default_rng(0)
        drawn = (draw(random) for draw in case.inputs)
        self.inputs = [aligned(values, values.dtype) for values in drawn]
        with threadpool_limits(1):
            self.expected = np.asarray(KERNELS[case.kernel].expected(*map(widened, self.inputs)))

        self.tolerance, self.dtype = 0.0, self.expected.dtype
        if is_inexact(self.expected):
            single = all(values.dtype != np.float64 for values in self.inputs)
            self.tolerance = float(abs(self.expected).max()) * (1e-4 if single else 1e-12)
            if single:
                self.dtype = np.dtype(np.complex64 if self.dtype.kind == "c" else np.float32)

        numbers(self.expected).tofile(directory / "expected")
        for index, values in enumerate(self.inputs):
            values.tofile(directory / str(index))

    def ours(self, program: Path) -> Times:
        """Empty when psiray has no side of this case."""
        times = self.run(program, self.threads)
        if times and self.threads > 1:
            times[OURS_ON_ONE_THREAD] = self.run(program, 1)[OURS]
        return times

    def peers(self, programs: Peers) -> Times:
        """A peer of a threaded case counts on one thread or on all, whichever is faster."""
        times: Times = {}
        for threads in sorted({1, self.threads}):
            measured = []
            for program, flags in (programs.default, DEFAULT_FLAGS), (programs.native, " (native)"):
                for name, time in self.run(program, threads).items():
                    # OpenBLAS is called from Rust, but is no Rust peer.
                    measured.append((name if name == "OpenBLAS" else name + flags, time))
            measured.extend(self.run(programs.eigen, threads).items())
            for name, time in [*measured, *self.numpy(threads).items()]:
                times[name] = min(time, times.get(name, time))
        return times

    def run(self, program: Path, threads: int) -> Times:
        dims = ["x".join(map(str, values.shape)) for values in self.inputs]
        arguments = [program, self.directory, self.case.kernel, self.tolerance, threads, *dims]
        home = self.directory / "criterion"
        home.mkdir()
        variables = {f"{pool}_NUM_THREADS": str(threads) for pool in ("OPENBLAS", "OMP", "RAYON")}
        variables["CRITERION_HOME"] = str(home)
        if self.check_only:
            variables["CHECK_ONLY"] = "1"
        done = subprocess.run(
            list(map(str, arguments)),
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            sys.exit(f"bench: {program} failed on `{self.case.name}`:\n{done.stderr}")
        printed = re.findall(r"^(.+) = (\S+)$", done.stdout, re.MULTILINE)
        times = {name: float(seconds) for name, seconds in printed}
        for results in home.glob("case/*/new"):
            name = json.loads((results / "benchmark.json").read_text())["function_id"]
            estimates = json.loads((results / "estimates.json").read_text())
            times[name] = estimates["median"]["point_estimate"] * 1e-9
        shutil.rmtree(home)
        return times

    def numpy(self, threads: int) -> Times:
        times = {}
        with threadpool_limits(threads), scipy.fft.set_workers(threads):
            for name, peer in KERNELS[self.case.kernel].peers.items():
                call = peer(aligned(np.zeros(self.expected.shape), self.dtype), *self.inputs)
                if not abs(numbers(call()) - numbers(self.expected)).max() <= self.tolerance:
                    sys.exit(f"bench: {name} gave a wrong result for `{self.case.name}`")
                times[name] = 0 if self.check_only else seconds_per_call(call)
        return times
