"""What surrounds a circuit: cocotbext-axi's bus models, memory, and AXI DMAs."""

import json
import logging
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext import axi

# What drivers.rs says about the circuit.
CIRCUIT: dict[str, Any] = json.loads(Path("circuit.json").read_text())

MEMORY_BASE, MEMORY_BYTES = 0x1000_0000, 1 << 17
# An address at which memory answers with an error.
NOWHERE = 0x3000_0000
CONTROL_BASE, DMA_BASE, DMA_SPAN = 0x4000_0000, 0x5000_0000, 0x1_0000
SEND, RECEIVE = 0x00, 0x30
DMACR, DMASR, ADDRESS, ADDRESS_HIGH, LENGTH = 0x00, 0x04, 0x18, 0x1C, 0x28
HALTED, IDLE, DECODE_ERROR, COMPLETE = 1, 2, 0x40, 0x1000


def pauses(seed: int) -> Iterator[bool]:
    """Spells with no stalls, some and many."""
    rng = random.Random(seed)
    while True:
        chance = rng.choice([0, 0.3, 0.8])
        yield from (rng.random() < chance for _ in range(rng.randrange(1, 24)))


class Memory:
    """What the buses see, behind a cache that only a flush or an invalidation gets through."""

    def __init__(self) -> None:
        self.data = bytearray(b"\xa5" * MEMORY_BYTES)
        self.cache = bytearray(self.data)
        self.fails = {"read": False, "write": False}
        self._free = 0

    def allocate(self, size: int) -> int:
        """An address just below a 4 KiB boundary, and a multiple of 128."""
        start = (self._free + 4096) // 4096 * 4096 - 128
        start += 4096 * (start < self._free)
        self._free = start + size
        return MEMORY_BASE + start

    def span(self, address: int, size: int) -> slice:
        start = address - MEMORY_BASE
        if not 0 <= start <= MEMORY_BYTES - size:
            raise IndexError(f"no memory at {address:#x}")
        return slice(start, start + size)

    def flush(self, address: int, size: int) -> None:
        self.data[self.span(address, size)] = self.cache[self.span(address, size)]

    def invalidate(self, address: int, size: int) -> None:
        self.cache[self.span(address, size)] = self.data[self.span(address, size)]

    async def read(self, address: int, size: int) -> bytes:
        return bytes(self.data[self.span(NOWHERE if self.fails["read"] else address, size)])

    async def write(self, address: int, data: bytes) -> None:
        self.data[self.span(NOWHERE if self.fails["write"] else address, len(data))] = data


class DmaChannel:
    """The registers of one direction of an AXI DMA, in direct register mode."""

    def __init__(self, memory: Memory, stream: Any) -> None:
        self.memory, self.stream = memory, stream
        self.sends = isinstance(stream, axi.AxiStreamSource)
        # What happens to the next packet on its way.
        self.damage: Callable[[bytes], bytes] = bytes
        self.last_packet = b""
        self.reset()

    def reset(self) -> None:
        self.registers = {DMACR: 0, DMASR: HALTED, ADDRESS: 0, ADDRESS_HIGH: 0, LENGTH: 0}
        self.is_moving = False
        self.stream.clear()

    async def write(self, offset: int, value: int) -> None:
        registers = self.registers
        if offset == DMASR:
            registers[DMASR] &= ~(value & COMPLETE)
            return
        registers[offset] = value
        if offset == DMACR and value & 1:
            registers[DMASR] &= ~HALTED
        elif offset == LENGTH and not registers[DMASR] & HALTED:
            assert not self.is_moving and registers[ADDRESS] % 128 == 0
            registers[DMASR] &= ~IDLE
            if self.memory.fails["read" if self.sends else "write"]:
                registers[DMASR] |= DECODE_ERROR | HALTED
                return
            self.is_moving = True
            if self.sends:
                self.last_packet = await self.memory.read(registers[ADDRESS], value)
                self.stream.send_nowait(self.damage(self.last_packet))
                self.damage = bytes

    async def read(self, offset: int) -> int:
        registers = self.registers
        if self.is_moving and (self.stream.idle() if self.sends else not self.stream.empty()):
            if not self.sends:
                self.last_packet = bytes(self.stream.recv_nowait().tdata)
                assert len(self.last_packet) <= registers[LENGTH]
                registers[LENGTH] = len(self.last_packet)
                await self.memory.write(registers[ADDRESS], self.last_packet)
            registers[DMASR] |= IDLE | COMPLETE
            self.is_moving = False
        return registers[offset]


class Board:
    """The circuit with a model on every bus, each of which stalls at random."""

    def __init__(self, dut: Any) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut, self.memory = dut, Memory()
        # The writes to the circuit's registers, as offsets and words.
        self.writes: list[tuple[int, int]] = []
        dut.aresetn.value = 1
        self._channels: list[Any] = []
        self._streams: list[Any] = []

    async def power_up(self) -> None:
        dut = self.dut
        Clock(dut.aclk, 10, "ns").start()
        # The models attach once a first reset has given the outputs values.
        await self.reset()
        dut.aresetn.value = 0
        await ClockCycles(dut.aclk, 1)

        def attach(model: Any, bus: Any, prefix: str, **options: Any) -> Any:
            ports = bus.from_prefix(dut, prefix)
            attached = model(ports, dut.aclk, dut.aresetn, reset_active_level=False, **options)
            for part in (getattr(attached, side, attached) for side in ("write_if", "read_if")):
                channels = [value for key, value in vars(part).items() if key.endswith("_channel")]
                self._channels += [c for c in channels or [part] if c not in self._channels]
            return attached

        def dma(model: Any, prefix: str) -> DmaChannel:
            return DmaChannel(self.memory, attach(model, axi.AxiStreamBus, prefix))

        self.senders = [dma(axi.AxiStreamSource, prefix) for prefix in CIRCUIT["s_axis"]]
        self.receivers = [dma(axi.AxiStreamSink, prefix) for prefix in CIRCUIT["m_axis"]]
        self._streams = self.senders + self.receivers
        for prefix in CIRCUIT["reading"]:
            attach(axi.AxiSlaveRead, axi.AxiReadBus, prefix, target=self.memory)
        for prefix in CIRCUIT["writing"]:
            attach(axi.AxiSlaveWrite, axi.AxiWriteBus, prefix, target=self.memory)
        if CIRCUIT["status"]:
            self.control = attach(axi.AxiLiteMaster, axi.AxiLiteBus, "s_axi_control")
        for channel in self._channels:
            channel.set_pause_generator(pauses(random.getrandbits(32)))
        dut.aresetn.value = 1
        await ClockCycles(dut.aclk, 1)

    async def reset(self) -> None:
        """Resets the circuit and everything around it, for a single cycle."""
        await ClockCycles(self.dut.aclk, 1)
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, 1)
        for channel in self._streams:
            channel.reset()
        self.dut.aresetn.value = 1
        await ClockCycles(self.dut.aclk, 1)

    def _dma_at(self, address: int) -> tuple[DmaChannel, int]:
        number, offset = divmod(address - DMA_BASE, DMA_SPAN)
        if offset >= RECEIVE:
            return self.receivers[number], offset - RECEIVE
        return self.senders[number], offset

    async def read(self, address: int) -> int:
        """A read by the processor."""
        if address < DMA_BASE:
            return int(await self.control.read_dword(address - CONTROL_BASE))
        await ClockCycles(self.dut.aclk, 4)
        channel, offset = self._dma_at(address)
        return await channel.read(offset)

    async def write(self, address: int, word: int) -> None:
        """A write by the processor."""
        if address < DMA_BASE:
            self.writes.append((address - CONTROL_BASE, word))
            await self.control.write_dword(address - CONTROL_BASE, word)
        else:
            channel, offset = self._dma_at(address)
            await channel.write(offset, word)
