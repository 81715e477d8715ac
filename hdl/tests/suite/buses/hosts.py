"""The generated drivers, running in a thread whose accesses go to the simulated board."""

import ctypes
import importlib
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Protocol

import board as hardware
import numpy as np
from board import CIRCUIT, Board
from cocotb.task import bridge, resume
from references import Job

DMAS = max(len(CIRCUIT["s_axis"]), len(CIRCUIT["m_axis"]))
DMA_BASES = [hardware.DMA_BASE + number * hardware.DMA_SPAN for number in range(DMAS)]


class Host(Protocol):
    async def check(self, job: Job, is_patient: bool = True) -> None:
        """Runs the job and checks its results, or raises what the driver reports."""


class Mmio:
    """Stands in for `pynq.MMIO`."""

    def __init__(self, board: Board, base: int) -> None:
        self.board, self.base = board, base

    def read(self, offset: int) -> int:
        return resume(self.board.read)(self.base + offset)

    def write(self, offset: int, value: int) -> None:
        assert type(value) is int and offset % 4 == 0
        resume(self.board.write)(self.base + offset, value)


class Channel:
    """Stands in for a channel of `pynq.lib.DMA`."""

    def __init__(self, board: Board, base: int) -> None:
        self.mmio, self.transferred = Mmio(board, base), 0

    @property
    def running(self) -> bool:
        return not self.mmio.read(hardware.DMASR) & hardware.HALTED

    @property
    def idle(self) -> bool:
        return bool(self.mmio.read(hardware.DMASR) & hardware.IDLE)

    @property
    def error(self) -> bool:
        return bool(self.mmio.read(hardware.DMASR) & 0x70)

    def transfer(self, buffer: Any) -> None:
        self.mmio.write(hardware.DMACR, 1)
        self.mmio.write(hardware.ADDRESS, buffer.physical_address)
        self.mmio.write(hardware.LENGTH, buffer.nbytes)

    def wait(self) -> None:
        assert self.idle, "PYNQ's wait has no timeout"
        self.transferred = self.mmio.read(hardware.LENGTH)


class Buffer(np.ndarray[Any, Any]):
    """Stands in for `pynq.buffer.PynqBuffer`."""

    memory: hardware.Memory
    physical_address: int

    def flush(self) -> None:
        self.memory.flush(self.physical_address, self.nbytes)

    def invalidate(self) -> None:
        self.memory.invalidate(self.physical_address, self.nbytes)

    def freebuffer(self) -> None:
        self.physical_address = hardware.NOWHERE


class PythonHost:
    def __init__(self, board: Board) -> None:
        def allocate(shape: tuple[int], dtype: Any) -> Buffer:
            address = board.memory.allocate(shape[0])
            buffer = Buffer(shape, dtype, board.memory.cache, address - hardware.MEMORY_BASE)
            buffer.memory, buffer.physical_address = board.memory, address
            return buffer

        sys.modules["pynq"] = ModuleType("pynq")
        vars(sys.modules["pynq"])["allocate"] = allocate
        control = [Mmio(board, hardware.CONTROL_BASE)] if CIRCUIT["status"] else []
        self.dmas = [
            SimpleNamespace(
                sendchannel=Channel(board, base + hardware.SEND),
                recvchannel=Channel(board, base + hardware.RECEIVE),
                buffer_max_size=(1 << 14) - 1,
            )
            for base in DMA_BASES
        ]
        module = importlib.import_module(f"{CIRCUIT['name']}_driver")
        self.driver = getattr(module, CIRCUIT["name"].capitalize())(*control, *self.dmas)

    async def check(self, job: Job, is_patient: bool = True) -> None:
        inputs = [value.natural for value in job.inputs]
        results = await bridge(self.driver.run)(*inputs, timeout=600 if is_patient else 0)
        for found, value in zip(
            results if len(job.outputs) > 1 else [results], job.outputs, strict=True
        ):
            np.testing.assert_array_equal(found, value.natural, strict=True)


class CHost:
    def __init__(self, board: Board) -> None:
        self.memory = memory = board.memory
        self.library = library = ctypes.CDLL(str(Path("driver.so").resolve()))
        library.message.restype = ctypes.c_char_p
        word, wide = ctypes.c_uint32, ctypes.c_uint64
        self.callbacks = {
            "read_word": ctypes.CFUNCTYPE(word, wide)(resume(board.read)),
            "write_word": ctypes.CFUNCTYPE(None, wide, word)(resume(board.write)),
            "flush": ctypes.CFUNCTYPE(None, wide, wide)(memory.flush),
            "invalidate": ctypes.CFUNCTYPE(None, wide, wide)(memory.invalidate),
        }
        for name, callback in self.callbacks.items():
            wide.in_dll(library, name).value = ctypes.cast(callback, ctypes.c_void_p).value or 0
        first = ctypes.addressof(ctypes.c_char.from_buffer(memory.cache))
        self.bus_offset = hardware.MEMORY_BASE - first
        wide.in_dll(library, "bus_offset").value = self.bus_offset
        self.run = ctypes.CFUNCTYPE(ctypes.c_int)(wide.in_dll(library, "run").value)
        # How far each array lies from an aligned address.
        self.misalignment = 0
        self.places = [memory.allocate(2048) for _ in range(5)]

    async def check(self, job: Job, is_patient: bool = True) -> None:
        wide, memory = ctypes.c_uint64, self.memory
        staging, *addresses = (place + self.misalignment for place in self.places)
        for address in self.places:
            memory.cache[memory.span(address, 2048)] = b"\xa5" * 2048
            memory.flush(address, 2048)
        for address, value in zip(addresses, job.inputs):
            memory.cache[memory.span(address, value.stored.nbytes)] = value.stored.tobytes()
        first: Any = wide(hardware.CONTROL_BASE)
        if DMAS:
            fields = [hardware.CONTROL_BASE] if CIRCUIT["status"] else []
            fields += [*DMA_BASES, self.places[0] - self.bus_offset]
            first = (wide * len(fields))(*fields)
        length = [wide(job.length)] if CIRCUIT["lengths"] else []
        count = len(job.inputs) + len(job.outputs)
        pointers = [wide(address - self.bus_offset) for address in addresses[:count]]
        polls = ctypes.c_uint32(2000 if is_patient else 0)
        if status := await bridge(lambda: self.run(first, *length, *pointers, polls))():
            raise RuntimeError(self.library.message(status).decode())

        for address, value in zip(addresses[len(job.inputs) :], job.outputs):
            expected = value.stored.tobytes() + b"\xa5" * 64
            assert memory.cache[memory.span(address, len(expected))] == expected
            assert memory.data[memory.span(address + len(expected) - 64, 64)] == b"\xa5" * 64
        if DMAS:
            end = staging - self.misalignment + self.library.buffer_bytes(wide(job.length))
            assert memory.cache[memory.span(end, 256)] == b"\xa5" * 256
