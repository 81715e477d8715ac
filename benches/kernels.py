"""What each kernel computes, and its NumPy and SciPy peers.

`expected` receives the inputs in double precision. A peer receives an output buffer and the inputs,
makes its plans and scratch space, and returns the call that is timed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[Any]
Function = Callable[..., Any]
Call = Callable[[], Any]
Peer = Callable[..., Call]


class Kernel:
    def __init__(self, expected: Function, **peers: Peer) -> None:
        self.expected = expected
        self.peers = {name.replace("_", " "): peer for name, peer in peers.items()}


def writes(function: Function) -> Peer:
    return lambda out, *inputs: partial(function, *inputs, out=out)


def returns(function: Function, **options: Any) -> Peer:
    return lambda _, *inputs: partial(function, *inputs, **options)


def buffered(function: Function) -> Kernel:
    """A function that takes `out`."""
    return Kernel(function, NumPy=writes(function))


def allocating(function: Function) -> Kernel:
    """A function that has no `out`, or returns a scalar."""
    return Kernel(function, NumPy=returns(function))


def copied(values: Array, out: Array) -> Array:
    out[...] = values
    return out


def viewed(view: Function) -> Kernel:
    """A function that returns a view, which is then copied."""
    return Kernel(view, NumPy=writes(lambda a, out: copied(view(a), out)))


def scratched(function: Function) -> Kernel:
    """A function that takes `out` and a `scratch` like its first input."""
    return Kernel(
        function,
        NumPy=lambda out, a, *rest: partial(function, a, *rest, out=out, scratch=np.empty_like(a)),
    )


def fused(*inputs: Array, out: Any = None, scratch: Any = None) -> Any:
    a, b, c, d, e = inputs
    out = np.multiply(a, b, out=out)
    out += np.multiply(c, d, out=scratch)
    out -= e
    return out


def rev_rotate(a: Array, b: Array, out: Any = None) -> Any:
    out = np.empty_like(a) if out is None else out
    count, backwards = len(a) // 3, a[::-1]
    split = len(a) - count
    np.add(backwards[:split], b[count:], out=out[:split])
    np.add(backwards[split:], b[:count], out=out[split:])
    return out


def stencil(a: Array, out: Any = None, scratch: Any = None) -> Any:
    out = np.add(a[:-2, 1:-1], a[2:, 1:-1], out=out)
    out += a[1:-1, :-2]
    out += a[1:-1, 2:]
    out -= np.multiply(a[1:-1, 1:-1], 4, out=None if scratch is None else scratch[1:-1, 1:-1])
    return out


def squared_differences(a: Array, b: Array, out: Any = None, scratch: Any = None) -> Any:
    differences = np.subtract(a, b, out=scratch)
    return differences.dot(differences)


def exp_sin(a: Array, b: Array, out: Any = None, scratch: Any = None) -> Any:
    return np.multiply(np.exp(a, out=out), np.sin(b, out=scratch), out=out)


def product(layouts: str) -> Kernel:
    """Each operand is used as stored (n), transposed (t) or conjugated and transposed (h)."""
    views: dict[str, Function] = {"n": lambda a: a, "t": lambda a: a.T, "h": lambda a: a.T.conj()}
    left, right = (views[layout] for layout in layouts)
    return buffered(lambda a, b, out=None: np.matmul(left(a), right(b), out=out))


def min_plus(a: Array, b: Array, out: Any = None, scratch: Any = None) -> Any:
    return np.stack([np.add(row[:, None], b, out=scratch).min(axis=0) for row in a], out=out)


def kron_apply(a: Array, b: Array, c: Array, x: Array) -> Any:
    for factor in a, b, c:
        x = x.reshape(len(factor), -1).T @ factor.T
    return x


def filter_2d(a: Array, kernel: Array) -> Any:
    """The valid part of a convolution with a square kernel of odd size."""
    margin = len(kernel) // 2
    return scipy.ndimage.convolve(a, kernel)[margin:-margin, margin:-margin]


def fft(axis: int) -> Kernel:
    return Kernel(
        partial(np.fft.fft, axis=axis),
        NumPy=writes(partial(np.fft.fft, axis=axis)),
        SciPy=returns(scipy.fft.fft, axis=axis),
    )


def radar_expected(frame: Array, pulse: Array, weights: Array) -> Any:
    """Power by beam, Doppler bin and range, from samples by channel, pulse and time."""
    compressed = scipy.signal.correlate(frame, pulse[None, None], "valid")
    return abs(np.tensordot(weights, np.fft.fft(compressed, axis=1), 1)) ** 2


def radar(out: Array, frame: Array, pulse: Array, weights: Array) -> Call:
    matched = scipy.fft.fft(pulse, frame.shape[2]).conj()

    def run() -> Any:
        spectra = scipy.fft.fft(frame)
        spectra *= matched
        compressed = scipy.fft.ifft(spectra, overwrite_x=True)[..., : out.shape[2]]
        beams = np.tensordot(weights, scipy.fft.fft(compressed, axis=1), 1)
        return np.square(np.abs(beams, out=out), out=out)

    return run


def sparse(_: Array, columns: Array, values: Array, dense: Array) -> Call:
    """Row `i` of the sparse matrix holds `values[i]` at `columns[i]`."""
    starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
    parts = values.ravel(), columns.ravel().astype(np.int32), starts
    return partial(scipy.sparse.csr_array(parts, (len(values), len(dense))).dot, dense)


def rotate_each_row(a: Array, counts: Array, out: Any = None) -> Any:
    out = np.empty_like(a) if out is None else out
    for to, row, count in zip(out, a, counts.tolist(), strict=True):
        np.concatenate((row[count:], row[:count]), out=to)
    return out


def write_reversed(a: Array, out: Array) -> Array:
    out[:, ::-1] = a
    return out


def scatter(a: Array, positions: Array, out: Any = None) -> Any:
    out = np.empty_like(a) if out is None else out
    out[positions] = a
    return out


def sum_and_difference(a: Array, b: Array, out: Any = None) -> Any:
    out = np.empty((2, len(a))) if out is None else out
    np.add(a, b, out=out[0])
    np.subtract(a, b, out=out[1])
    return out


FIR = Kernel(
    partial(np.convolve, mode="valid"),
    NumPy=returns(np.convolve, mode="valid"),
    SciPy=returns(scipy.signal.oaconvolve, mode="valid"),
)
SPARSE = Kernel(
    lambda columns, values, dense: np.einsum("ik,ik...->i...", values, dense[columns]),
    SciPy=sparse,
)
WRITTEN_ORDER = buffered(lambda a, b, c, out=None: np.matmul(a, b.T.conj() @ c, out=out))
BEST_ORDER = buffered(lambda a, b, c, out=None: np.matmul(a @ b.T.conj(), c, out=out))

KERNELS: dict[str, Kernel] = {
    "rev-drop-take": viewed(lambda a: a[::-1][3:7]),
    "fused": scratched(fused),
    "fused-new": allocating(fused),
    "rev-rotate": buffered(rev_rotate),
    "stencil": scratched(stencil),
    "add-transposed": buffered(lambda a, b, out=None: np.add(a, b.T, out=out)),
    "permute": viewed(lambda a: a.transpose(3, 1, 0, 2)),
    "sum": allocating(np.add.reduce),
    "dot": allocating(np.dot),
    "max": allocating(np.maximum.reduce),
    "squared-differences": scratched(squared_differences),
    "sum-axis-0": buffered(partial(np.add.reduce, axis=0)),
    "sum-axis-1": buffered(partial(np.add.reduce, axis=1)),
    "exp-sin": scratched(exp_sin),
    # Products
    **{
        f"product/{element}/{layouts}": product(layouts)
        for element in ("f32", "f64", "c32", "i32")
        for layouts in ("nn", "nt", "tn", "tt", "hn")
    },
    "constant-product": buffered(np.matmul),
    "batched-product": buffered(np.matmul),
    "min-plus": scratched(min_plus),
    "chain/written": WRITTEN_ORDER,
    "chain/best": BEST_ORDER,
    "kron": Kernel(
        np.kron,
        NumPy=lambda out, a, b: partial(
            np.multiply,
            a[:, None, :, None],
            b[:, None],
            out=out.reshape(len(a), len(b), -1, len(b)),
        ),
    ),
    "khatri-rao": Kernel(
        scipy.linalg.khatri_rao,
        NumPy=lambda out, a, b: partial(np.multiply, a[:, None], b, out=out.reshape(-1, *b.shape)),
    ),
    "kron-apply": Kernel(
        lambda a, b, c, x: np.kron(a, np.kron(b, c)) @ x, NumPy=returns(kron_apply)
    ),
    # Signals
    "fir/f32": FIR,
    "fir/c32": FIR,
    "fir-by-fft": Kernel(FIR.expected, SciPy=FIR.peers["SciPy"]),
    "convolve-2d": Kernel(
        partial(scipy.signal.convolve2d, mode="valid"),
        SciPy=returns(filter_2d),
        SciPy_by_FFT=returns(scipy.signal.fftconvolve, mode="valid"),
    ),
    "fft-axis-0": fft(0),
    "fft-axis-1": fft(1),
    # R is unique only up to a phase in each row, so its moduli are compared.
    "qr": Kernel(
        lambda a: np.abs(np.linalg.qr(a, "r")),
        SciPy=returns(lambda a: abs(scipy.linalg.qr(a, mode="raw", check_finite=False)[1])),
    ),
    "radar": Kernel(radar_expected, SciPy=radar),
    # Operations
    "step": viewed(lambda a: a[::2]),
    "cyclic-reshape": allocating(lambda a: np.resize(a, (256, 256))),
    "slice": viewed(lambda a: a[16:240, 16:240]),
    "ravel-transposed": viewed(np.transpose),
    "write-reversed": Kernel(lambda a: a[:, ::-1], NumPy=writes(write_reversed)),
    "centre-rows": buffered(
        lambda a, out=None: np.subtract(a, a.mean(axis=1, keepdims=True), out=out)
    ),
    "rotate-each-row": buffered(rotate_each_row),
    "shift": buffered(lambda a, out=None: np.right_shift(a, 3, out=out)),
    "bitwise-and": buffered(np.bitwise_and),
    "real-part": viewed(np.real),
    "complex-abs": buffered(np.abs),
    "sum-and-difference": buffered(sum_and_difference),
    "broadcast": buffered(np.add),
    "diagonal": viewed(np.diagonal),
    "stack": buffered(lambda a, b, out=None: np.stack((a, b), out=out)),
    **{
        f"pad-{mode}": allocating(partial(np.pad, pad_width=16, mode=mode))
        for mode in ("constant", "edge", "reflect", "wrap")
    },
    "gather": buffered(partial(np.take, mode="wrap")),
    "less": buffered(np.less),
    "select": allocating(lambda a, b, c: np.where(a < b, c, a)),
    "clamp": buffered(lambda a, out=None: a.clip(-0.5, 0.5, out=out)),
    "abs": buffered(np.abs),
    "sqrt": buffered(np.sqrt),
    "exp": buffered(np.exp),
    "ln": buffered(np.log),
    "sin": buffered(np.sin),
    "cos": buffered(np.cos),
    "tanh": buffered(np.tanh),
    "pow": buffered(np.power),
    "multiply-all": allocating(np.multiply.reduce),
    "mean": allocating(np.mean),
    "variance": allocating(np.var),
    "norm-1": allocating(partial(np.linalg.norm, ord=1)),
    "norm-2": allocating(np.linalg.norm),
    "norm-max": allocating(partial(np.linalg.norm, ord=np.inf)),
    "any": allocating(lambda a: (a > 2).any()),
    "all": allocating(lambda a: (a < 2).all()),
    "argmin": allocating(np.ndarray.argmin),
    "argmax": allocating(np.ndarray.argmax),
    "cumsum": buffered(np.add.accumulate),
    "nonzero": allocating(lambda a: np.flatnonzero(a > 0.5)),
    "sort": allocating(np.sort),
    "kth-smallest": allocating(lambda a: np.partition(a, len(a) // 3)[len(a) // 3]),
    "argsort": allocating(np.argsort),
    "median": allocating(np.median),
    "masked": allocating(lambda a: np.compress(a > 0, a)),
    "linspace": allocating(lambda a: np.linspace(a[0], a[-1], len(a))),
    "scatter": buffered(scatter),
    "concat": allocating(lambda a: np.concatenate([a[k : k + 16] for k in range(0, len(a), 16)])),
    "eye": allocating(lambda a: np.eye(len(a), dtype=a.dtype)),
    "cast-to-u8": Kernel(lambda a: a.astype(np.uint8), NumPy=writes(copied)),
    "short-rows": buffered(np.add),
    "sparse-vector": SPARSE,
    "sparse-matrix": SPARSE,
    "iterate-elements": allocating(lambda a: np.count_nonzero(a.T > 0)),
    "iterate-in-order": allocating(lambda a: np.count_nonzero(np.greater(a.T, 0, order="C"))),
    "iterate-rows": allocating(lambda a: [row.sum() for row in a]),
}
