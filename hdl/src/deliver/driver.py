from __future__ import annotations

import importlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CONTROL, _LENGTH = 0x00, 0x10
_START, _DONE, _IDLE = 1, 2, 4
_FAULTS = (
    "the length is out of range",
    "an array is misaligned",
    "memory answered a read with an error",
    "memory answered a write with an error",
)


class CircuitError(RuntimeError):
    """The circuit or a DMA reported a fault, so the job has no results."""


class Registers(Protocol):
    """An AXI4-Lite port: an IP of a PYNQ overlay, or a `pynq.MMIO`."""

    def read(self, offset: int, /) -> int: ...

    def write(self, offset: int, value: int, /) -> None: ...


@dataclass(frozen=True)
class _Element:
    """An element's type. `kind` is bool, int, fixed, float or bfloat."""

    kind: str
    bits: int
    signed: bool = True
    fraction: int = 0
    parts: int = 1

    @property
    def size(self) -> int:
        return self.parts * self.bits // 8

    @property
    def stored(self) -> str:
        """NumPy's type for the bits of a part, if it has one."""
        letter = "f" if self.kind == "float" else "i" if self.signed else "u"
        return f"<{letter}{self.bits // 8}"

    def pack(self, name: str, parts: NDArray[Any]) -> bytes:
        """Whole numbers, which must fit a part."""
        least = -(1 << self.bits - 1) if self.signed else 0
        if int(parts.min()) < least or int(parts.max()) >= least + (1 << self.bits):
            raise ValueError(f"`{name}` holds a value that its element type cannot")
        if self.bits <= 64:
            return parts.astype(self.stored).tobytes()
        return b"".join(int(part).to_bytes(16, "little", signed=self.signed) for part in parts.flat)

    def has_raw_form(self) -> bool:
        return self.kind in ("fixed", "bfloat") or (self.kind == "int" and self.parts == 2)

    def encode(self, name: str, values: NDArray[Any], raw: bool) -> bytes:
        raw = raw or (self.kind in ("bool", "int") and self.parts == 1)
        kind, floats = values.dtype.kind, "c" if self.parts == 2 else "f"
        if self.kind == "bool":
            wanted, suits = "bool", kind == "b"
        elif raw:
            is_whole = kind == "O" and all(isinstance(value, int) for value in values.flat)
            wanted, suits = "integers", kind in "iu" or is_whole
        elif self.kind in ("float", "bfloat"):
            wanted = self.decode(b"", raw=False).dtype.name
            suits = kind in ("f", floats) and np.can_cast(values.dtype, wanted)
        else:
            wanted = "complex numbers" if self.parts == 2 else "floats, or integers with raw=True"
            suits = kind in ("f", floats)
        if not suits:
            raise TypeError(f"`{name}` must hold {wanted}, not {values.dtype}")
        if raw:
            return self.pack(name, values)

        parts = np.stack([values.real, values.imag], -1) if self.parts == 2 else values
        if self.kind == "float":
            return parts.astype(self.stored).tobytes()
        if self.kind == "bfloat":
            bits = parts.astype("<f4").view("<u4").astype("<u8")
            nearest = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
            return np.where(np.isnan(parts), 0x7FC0, nearest).astype("<u2").tobytes()
        whole = np.rint(np.ldexp(parts.astype(np.float64), self.fraction))
        if not np.isfinite(whole).all() or (self.kind == "int" and (whole != parts).any()):
            raise ValueError(f"`{name}` holds a value that its element type cannot")
        return self.pack(name, whole)

    def decode(self, data: bytes, raw: bool) -> NDArray[Any]:
        """The elements in a row, with the parts of raw complex ones side by side."""
        parts: NDArray[Any]
        if self.bits <= 64:
            parts = np.frombuffer(data, bool if self.kind == "bool" else self.stored).copy()
        else:
            pieces = (data[start : start + 16] for start in range(0, len(data), 16))
            numbers = [int.from_bytes(piece, "little", signed=self.signed) for piece in pieces]
            parts = np.array(numbers, object)
        if raw:
            return parts
        if self.kind == "bfloat":
            parts = (parts.astype("<u4") << 16).view("<f4")
        elif self.has_raw_form():
            parts = np.ldexp(parts.astype(np.float64), -self.fraction)
        if self.parts == 1:
            return parts
        parts = parts.astype(np.promote_types(parts.dtype, np.float32))
        return parts.view(f"c{2 * parts.itemsize}")


@dataclass(frozen=True)
class _Array:
    """An input or an output, and how it travels: one of the last three fields is set."""

    name: str
    element: _Element
    shape: tuple[int, ...]
    beyond_length: int | None = None
    window: int | None = None
    address_register: int | None = None
    dma: int | None = None

    def shape_at(self, length: int, raw: bool = False) -> tuple[int, ...]:
        shape = self.shape
        if self.beyond_length is not None:
            shape = (length + self.beyond_length, *shape[1:])
        return (*shape, 2) if self.is_raw(raw) and self.element.parts == 2 else shape

    def is_raw(self, raw: bool) -> bool:
        return raw and self.element.has_raw_form()

    def bytes_at(self, length: int) -> int:
        return math.prod(self.shape_at(length)) * self.element.size


def _wait(is_over: Callable[[], bool], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        is_late = time.monotonic() > deadline
        if is_over():
            return
        if is_late:
            raise TimeoutError(f"the job did not end within {timeout} s")


class _Driver:
    _inputs: tuple[_Array, ...]
    _outputs: tuple[_Array, ...]
    _lengths: range | None = None
    _status: int | None = None
    _beat = 4
    _address_bits = 64

    def __init__(
        self,
        control: Registers | None,
        dmas: Sequence[Any],
        allocate: Callable[..., Any] | None,
    ) -> None:
        self._control, self._dmas, self._allocate = control, dmas, allocate
        self._buffers: dict[object, Any] = {}
        self._unfinished: list[Any] = []

    def _read(self, offset: int) -> int:
        assert self._control is not None
        return int(self._control.read(offset))

    def _write(self, offset: int, data: bytes) -> None:
        assert self._control is not None
        for start in range(0, len(data), 4):
            self._control.write(offset + start, int.from_bytes(data[start : start + 4], "little"))

    def _buffer(self, key: object, data: bytes) -> Any:
        """Contiguous memory that holds `data`. It outlives the job, which a timeout may not end."""
        if key in self._buffers and self._buffers[key].nbytes != len(data):
            self._buffers.pop(key).freebuffer()
        if key not in self._buffers:
            allocate = self._allocate or importlib.import_module("pynq").allocate
            self._buffers[key] = allocate(shape=(len(data),), dtype=np.uint8)
        buffer = self._buffers[key]
        buffer[:] = np.frombuffer(data, np.uint8)
        buffer.flush()
        return buffer

    def _length_of(self, values: Sequence[NDArray[Any]]) -> int:
        for array, value in zip(self._inputs, values):
            if self._lengths is not None and array.beyond_length is not None:
                length = int(value.shape[0] if value.ndim else 0) - array.beyond_length
                if length not in self._lengths:
                    raise ValueError(
                        f"`{array.name}` makes the length {length}, but it must be from "
                        f"{self._lengths[0]} to {self._lengths[-1]}"
                    )
                return length
        return 0

    def _run(self, given: Sequence[ArrayLike], raw: bool, timeout: float) -> list[NDArray[Any]]:
        values = [np.asarray(value) for value in given]
        length = self._length_of(values)
        inputs = []
        for array, value in zip(self._inputs, values):
            if value.shape != (shape := array.shape_at(length, raw)):
                raise ValueError(f"`{array.name}` must have the shape {shape}, not {value.shape}")
            inputs.append(array.element.encode(array.name, value, array.is_raw(raw)))

        if self._is_busy():
            raise CircuitError("an earlier job is still under way: wait, or reload the overlay")
        if self._lengths is not None:
            self._write(_LENGTH, length.to_bytes(4, "little"))
        for array, data in zip(self._inputs, inputs):
            if array.window is not None:
                self._write(array.window, data)
        outputs = (self._exchange if self._dmas else self._launch)(inputs, length, timeout)
        return [
            array.element.decode(data, array.is_raw(raw)).reshape(array.shape_at(length, raw))
            for array, data in zip(self._outputs, outputs)
        ]

    def _is_busy(self) -> bool:
        if self._dmas:
            return any(channel.running and not channel.idle for channel in self._unfinished)
        return not self._read(_CONTROL) & _IDLE

    def _launch(self, inputs: Sequence[bytes], length: int, timeout: float) -> list[bytes]:
        """Runs a job whose arrays are in windows or in memory."""
        assert self._status is not None
        room = [bytes(array.bytes_at(length)) for array in self._outputs]
        for array, data in zip((*self._inputs, *self._outputs), (*inputs, *room)):
            if array.address_register is not None:
                buffer = self._buffer(array.name, data + bytes(-len(data) % self._beat))
                address = int(buffer.physical_address)
                if address + buffer.nbytes > 1 << self._address_bits:
                    raise CircuitError(f"`{array.name}` lies beyond the bus's reach")
                size = 8 if self._address_bits > 32 else 4
                self._write(array.address_register, address.to_bytes(size, "little"))
        self._read(self._status)  # Clears what earlier jobs left there.
        self._write(_CONTROL, bytes([_START]))
        _wait(lambda: bool(self._read(_CONTROL) & (_DONE | _IDLE)), timeout)
        if status := self._read(self._status):
            raise CircuitError("; ".join(text for n, text in enumerate(_FAULTS) if status >> n & 1))
        return [self._collect(array, array.bytes_at(length)) for array in self._outputs]

    def _collect(self, array: _Array, size: int) -> bytes:
        if array.window is not None:
            words = (self._read(array.window + start) for start in range(0, size, 4))
            return b"".join(word.to_bytes(4, "little") for word in words)[:size]
        self._buffers[array.name].invalidate()
        return bytes(self._buffers[array.name].tobytes()[:size])

    def _exchange(self, inputs: Sequence[bytes], length: int, timeout: float) -> list[bytes]:
        """Runs a job whose arrays are streamed."""
        packets: dict[int, bytes] = {}
        for array, data in zip(self._inputs, inputs):
            if array.dma is not None:
                earlier = packets.get(array.dma, b"")
                packets[array.dma] = earlier + bytes(-len(earlier) % self._beat) + data
        if self._control is not None:
            self._read(_CONTROL)  # A read waits for the writes before it.
        sizes = [array.bytes_at(length) for array in self._outputs]
        receivers = [dma.recvchannel for dma in self._dmas[: len(sizes)]]
        buffers = [self._buffer(a.name, bytes(size)) for a, size in zip(self._outputs, sizes)]
        buffers += [self._buffer(number, packet) for number, packet in packets.items()]
        channels = receivers + [self._dmas[number].sendchannel for number in packets]

        # A transfer that PYNQ refused would leave those before it under way.
        for number, buffer in zip((*range(len(sizes)), *packets), buffers):
            if buffer.nbytes > (most := self._dmas[number].buffer_max_size):
                raise CircuitError(
                    f"a packet has {buffer.nbytes} bytes, but its DMA moves {most} at most: "
                    f"give the DMA a length register of {buffer.nbytes.bit_length()} bits"
                )
        for channel, buffer in zip(channels, buffers):
            channel.transfer(buffer)
        self._unfinished = channels
        _wait(lambda: all(c.idle for c in channels) or any(c.error for c in channels), timeout)
        if any(channel.error for channel in channels):
            raise CircuitError("a DMA stopped with an error")
        for channel in channels:
            channel.wait()
        self._unfinished = []
        # The circuit marks the results of a packet of the wrong length by leaving a byte out.
        for array, channel, size in zip(self._outputs, receivers, sizes):
            if channel.transferred != size:
                raise CircuitError(
                    f"`{array.name}` came back in {channel.transferred} bytes, not {size}: "
                    "a packet was too short or too long"
                )
        return [self._collect(array, size) for array, size in zip(self._outputs, sizes)]
