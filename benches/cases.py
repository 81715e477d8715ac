"""Every benchmark case: its name, kernel, inputs and target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernels import Array

Input = Callable[[np.random.Generator], Array]


@dataclass(frozen=True)
class Case:
    name: str
    kernel: str
    inputs: list[Input]
    # The least ratio of the fastest peer's time to psiray's.
    target: float = 1
    # Set for a case on all cores: the least ratio of psiray's time on one thread to that on all.
    scaling: float | None = None


def f32(*dims: int, low: float = -1, high: float = 1) -> Input:
    return lambda random: random.uniform(low, high, dims).astype(np.float32)


def positive(*dims: int) -> Input:
    """For sums, which would otherwise cancel, and for functions that need it."""
    return f32(*dims, low=0.5, high=1.5)


def f64(*dims: int) -> Input:
    return lambda random: random.uniform(-1, 1, dims)


def c32(*dims: int) -> Input:
    return lambda random: f32(*dims, 2)(random).view(np.complex64).reshape(dims)


def i32(*dims: int) -> Input:
    return lambda random: random.integers(-100, 100, dims, np.int32)


def indices(count: int) -> Input:
    return lambda random: random.integers(count, size=count)


def permutation(count: int) -> Input:
    return lambda random: random.permutation(count)


def distinct(count: int) -> Input:
    """With no ties, so that a peer may use an unstable sort."""
    return lambda random: random.permutation(np.linspace(-1, 1, count, dtype=np.float32))


def sparse_rows(n: int, per_row: int) -> list[Input]:
    """Ascending columns and their values, for each row of a square matrix."""
    band = n // per_row
    starts = band * np.arange(per_row)
    return [lambda random: starts + random.integers(band, size=(n, per_row)), f32(n, per_row)]


def fused(n: int) -> Case:
    return Case(f"a*b + c*d - e, {n}", "fused", [f32(n)] * 5)


def rev_rotate(n: int) -> Case:
    return Case(f"rev + rotate, {n}", "rev-rotate", [f32(n)] * 2)


def stencil(n: int) -> Case:
    return Case(f"5-point stencil, {n}²", "stencil", [f32(n, n)])


def add_transposed(n: int, target: float = 1) -> Case:
    return Case(f"a + bᵀ (transposed), {n}²", "add-transposed", [f32(n, n)] * 2, target)


def permute(n: int, target: float = 1) -> Case:
    return Case(f"permute, {n}⁴", "permute", [f32(n, n, n, n)], target)


def reduction(kernel: str, n: int, operands: int = 1, target: float = 1) -> Case:
    return Case(f"{kernel.replace('-', ' ')}, {n}", kernel, [positive(n)] * operands, target)


def axis_sum(axis: int, n: int) -> Case:
    return Case(f"sum along axis {axis}, {n}²", f"sum-axis-{axis}", [positive(n, n)])


def exp_sin(n: int) -> Case:
    return Case(f"exp(a) * sin(b), {n}", "exp-sin", [f32(n, low=-10, high=10)] * 2)


def product(element: Callable[..., Input], n: int, layouts: str = "nn") -> Case:
    left, right = ({"n": "", "t": "ᵀ", "h": "ᴴ"}[layout] for layout in layouts)
    name = f"product A{left}B{right}, {element.__name__}, {n}²"
    return Case(name, f"product/{element.__name__}/{layouts}", [element(n, n)] * 2)


def min_plus(n: int, target: float = 1) -> Case:
    return Case(f"min-plus, {n}²", "min-plus", [f32(n, n)] * 2, target)


def chain(order: str, target: float) -> Case:
    inputs = [c32(16, 64), c32(64, 64), c32(64, 4096)]
    return Case(f"A (Bᴴ C), c32, peer in the {order} order", f"chain/{order}", inputs, target)


def fir(element: Callable[..., Input], n: int, taps: int, target: float = 1) -> Case:
    name = f"FIR, {element.__name__}, {n} samples, {taps} taps"
    return Case(name, f"fir/{element.__name__}", [element(n), element(taps)], target)


def convolve_2d(n: int, taps: int, target: float = 1) -> Case:
    name = f"2-D convolution, {n}², {taps}×{taps}"
    return Case(name, "convolve-2d", [f32(n, n), f32(taps, taps)], target)


def fft(axis: int, rows: int, columns: int, target: float = 1) -> Case:
    name = f"FFT along the {('strided', 'contiguous')[axis]} axis, {rows}×{columns}"
    return Case(name, f"fft-axis-{axis}", [c32(rows, columns)], target)


def threaded(case: Case, scaling: float) -> Case:
    return Case(f"threads: {case.name}", case.kernel, case.inputs, scaling=scaling)


def operations(kernels: str, *inputs: Input) -> list[Case]:
    return [Case(kernel.replace("-", " "), kernel, list(inputs)) for kernel in kernels.split()]


LARGE = 1 << 24
TARGETS = [
    Case("constant rev, drop, take", "rev-drop-take", [i32(10)]),
    *(fused(n) for n in (64, 4096, LARGE)),
    Case(f"a*b + c*d - e, {LARGE}, new array", "fused-new", [f32(LARGE)] * 5, 2),
    rev_rotate(4096),
    stencil(1024),
    *(add_transposed(n, target) for n, target in ((512, 4), (2048, 3), (3000, 2))),
    permute(32, target=3),
    reduction("sum", 4096),
    reduction("dot", 4096, operands=2),
    reduction("max", 4096),
    reduction("squared-differences", 4096, operands=2, target=1.5),
    *(axis_sum(axis, 1024) for axis in (0, 1)),
    exp_sin(65536),
    *(product(element, n) for element in (f32, f64, c32) for n in (32, 128, 512, 2048)),
    *(product(f32, 512, layouts) for layouts in ("nt", "tn", "tt")),
    product(f64, 128, "nt"),
    product(c32, 128, "hn"),
    Case("constant product, 4×4", "constant-product", [f32(4, 4)] * 2),
    Case("constant product, 8×8", "constant-product", [f32(8, 8)] * 2, 2),
    Case("1000 products of 8×8", "batched-product", [f32(1000, 8, 8)] * 2, 2),
    product(i32, 512),
    min_plus(512, target=3),
    chain("written", 4),
    chain("best", 1),
    Case("kron of two 32²", "kron", [f32(32, 32)] * 2),
    Case("Khatri-Rao of two 64×32", "khatri-rao", [f32(64, 32)] * 2),
    Case("(A⊗B⊗C) x, 16² factors", "kron-apply", [*[f32(16, 16)] * 3, f32(4096)], 1.5),
    *(fir(element, 65536, 16, target=2) for element in (f32, c32)),
    *(Case(f"FIR by FFT, c32, {m} taps", "fir-by-fft", [c32(65536), c32(m)]) for m in (128, 1024)),
    *(convolve_2d(1024, taps, target=3) for taps in (3, 7)),
    fft(1, 128, 4096),
    fft(0, 128, 4096, target=3),
    Case("QR, c32, 256×32", "qr", [c32(256, 32)]),
    Case("radar chain, 16×64×2048", "radar", [c32(16, 64, 2048), c32(128), c32(16, 16)], 3),
    threaded(product(f32, 1024), 1.8),
    threaded(min_plus(512), 1.8),
    threaded(exp_sin(1 << 20), 1.8),
    threaded(convolve_2d(1024, 7), 1.8),
    threaded(fused(4096), 1),
    threaded(product(f32, 32), 1),
]

UNTUNED = [
    *(fused(n) for n in (1, 67, 40961)),
    rev_rotate(4099),
    *(stencil(n) for n in (331, 3251)),
    add_transposed(509),
    permute(23),
    *(reduction("sum", n) for n in (1, 40961)),
    reduction("dot", 1021, operands=2),
    *(axis_sum(axis, 333) for axis in (0, 1)),
    exp_sin(655357),
    *(product(f32, n) for n in (1, 7, 331)),
    product(f64, 67),
    product(c32, 101),
    min_plus(211),
    fir(f32, 655357, 17),
    fir(c32, 1009, 5),
    convolve_2d(331, 5),
    *(fft(axis, 105, 1009) for axis in (0, 1)),
]

N = 65536
OPERATIONS = [
    *operations("step pad-constant pad-edge pad-reflect pad-wrap", f32(N)),
    *operations("cyclic-reshape", f32(1000)),
    *operations("slice ravel-transposed write-reversed centre-rows", f32(256, 256)),
    *operations("rotate-each-row", f32(256, 256), indices(256)),
    *operations("shift", i32(N)),
    *operations("bitwise-and", i32(N), i32(N)),
    *operations("real-part complex-abs", c32(N)),
    *operations("sum-and-difference", f32(N), f32(N)),
    *operations("broadcast", f32(256, 256), f32(256)),
    *operations("diagonal iterate-elements iterate-in-order iterate-rows", f32(256, 256)),
    *operations("stack less", f32(N), f32(N)),
    *operations("gather", f32(N), indices(N)),
    *operations("select", f32(N), f32(N), f32(N)),
    *operations("clamp abs norm-1 norm-2 norm-max any all argmin argmax", f32(N)),
    *operations("exp sin cos tanh", f32(N, low=-10, high=10)),
    *operations("sqrt ln mean variance cumsum", positive(N)),
    *operations("pow", positive(N), f32(N)),
    *operations("multiply-all", f32(N, low=0.99, high=1.01)),
    *operations("nonzero sort kth-smallest", f32(N)),
    *operations("argsort", distinct(N)),
    *operations("median masked linspace", f32(N)),
    *operations("scatter", f32(N), permutation(N)),
    *operations("concat eye", f32(256, 256)),
    *operations("cast-to-u8", f32(N, low=0, high=255)),
    *operations("short-rows", f32(N // 4, 3), f32(3)),
    *(reduction(kernel, 64) for kernel in ("mean", "cumsum", "argmax")),
    *operations("sparse-vector", *sparse_rows(4096, 16), f32(4096)),
    *operations("sparse-matrix", *sparse_rows(4096, 16), f32(4096, 32)),
]

GROUPS = {"Targets": TARGETS, "Untuned sizes": UNTUNED, "Operations": OPERATIONS}
