"""Cocotb tests of the circuit in the working directory. Run as a program, it starts Icarus."""

import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from board import CIRCUIT, CONTROL_BASE, Board
from cocotb.task import bridge
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb.utils import get_sim_time
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from hosts import CHost, Host, PythonHost
from references import JOBS, Job

IS_STREAMED, HAS_MASTERS = bool(CIRCUIT["s_axis"]), bool(CIRCUIT["reading"])
LEAST, GREATEST = CIRCUIT["lengths"] or (0, 0)
CONTROL, GLOBAL_ENABLE, ENABLE, RAISED, FIRST_ARGUMENT = 0x00, 0x04, 0x08, 0x0C, 0x10
START, DONE, IDLE, READY, AUTO_RESTART = 1, 2, 4, 8, 0x80
RNG = np.random.default_rng(1)

# Each gives the bytes that a packet becomes.
DAMAGES: list[Callable[[bytes], bytes]] = [
    lambda packet: packet[:-1],
    lambda packet: packet[:1],
    lambda packet: packet[: len(packet) // 16 * 8 or 2],
    lambda packet: packet + b"\0",
    lambda packet: packet * 2,
]


def scenario(applies: bool = True) -> Callable[[Any], Any]:
    """Makes a test of a function of a `Board`. A hang fails it."""

    def register(body: Any) -> Any:
        async def test(dut: Any) -> None:
            board = Board(dut)
            await board.power_up()
            await body(board)

        limited = cocotb.test(timeout_time=150, timeout_unit="us", name=body.__name__)
        return limited(test) if applies else None

    return register


def job(length: int | None = None) -> Job:
    return JOBS[CIRCUIT["name"]](RNG, random.randint(LEAST, GREATEST) if length is None else length)


def hosts(board: Board) -> list[Host]:
    return [PythonHost(board), CHost(board)]


@contextmanager
def reported(text: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, TimeoutError, TypeError, ValueError) as error:
        assert re.search(text, str(error)), error
    else:
        raise AssertionError(f"nothing like `{text}` was reported")


async def until(board: Board, mask: int, bits: int) -> None:
    while await board.control.read_dword(CONTROL) & mask != bits:
        pass


@scenario()
async def the_drivers_give_numpys_results(board: Board) -> None:
    for host in hosts(board):
        for length in (GREATEST, LEAST, None):
            await host.check(job(length))


@scenario(not HAS_MASTERS)
async def the_c_driver_copies_arrays_at_any_address(board: Board) -> None:
    host = CHost(board)
    host.misalignment = 2
    await host.check(job())


@scenario()
async def the_drivers_refuse_bad_arrays(board: Board) -> None:
    host = PythonHost(board)
    first, second = (value.natural for value in job().inputs)
    with reported("must have the shape"):
        host.driver.run(first, second[..., None])
    with reported("must hold"):
        host.driver.run(first, second.astype(str))
    for each in hosts(board) if CIRCUIT["lengths"] else []:
        with reported("length"):
            await each.check(job(GREATEST + 1))
    assert not board.writes
    if IS_STREAMED:
        host.dmas[0].buffer_max_size = 3
        with reported("give the DMA a length register of"):
            await bridge(host.driver.run)(first, second)


@scenario()
async def a_reset_in_mid_job_leaves_nothing_behind(board: Board) -> None:
    python, c = hosts(board)
    for host in (python, c):
        with reported("did not end"):
            await host.check(job(GREATEST), is_patient=False)
        await board.reset()
        await host.check(job(LEAST))

    board.writes.clear()
    await c.check(job(GREATEST))
    writes, packets = board.writes.copy(), [sender.last_packet for sender in board.senders]
    # Inputs in windows outlive a reset, so only the registers need be written again.
    writes = [(offset, word) for offset, word in writes if offset < CIRCUIT["status"]]

    async def repeat() -> None:
        for offset, word in writes:
            await board.write(CONTROL_BASE + offset, word)
        for sender, packet in zip(board.senders, packets):
            sender.stream.send_nowait(packet)

    await repeat()
    began = get_sim_time("ns")
    await (board.receivers[0].stream.recv() if IS_STREAMED else until(board, IDLE, IDLE))
    cycles = int(get_sim_time("ns") - began) // 10
    await board.reset()
    for share in (0.05, 0.3, 0.6, 0.85):
        await repeat()
        await ClockCycles(board.dut.aclk, int(share * cycles) + 1)
        await board.reset()
        await c.check(job(min(LEAST + 5, GREATEST)))
    await ClockCycles(board.dut.aclk, 50)
    assert all(receiver.stream.empty() for receiver in board.receivers)


@scenario(IS_STREAMED)
async def packets_follow_each_other_and_a_bad_one_spoils_only_itself(board: Board) -> None:
    host, jobs = CHost(board), []
    for _ in range(3):
        await host.check(job(min(LEAST + 6, GREATEST)))
        jobs.append(
            [[dma.last_packet for dma in side] for side in (board.senders, board.receivers)]
        )
    plan = [None, None, None, *DAMAGES, None, *(each for d in DAMAGES for each in (d, None))]
    for number, damage in enumerate(plan):
        victim = random.choice(board.senders)
        for sender, packet in zip(board.senders, jobs[number % 3][0]):
            sender.stream.send_nowait(damage(packet) if damage and sender is victim else packet)
    for number, damage in enumerate(plan):
        for receiver, expected in zip(board.receivers, jobs[number % 3][1]):
            found = bytes((await receiver.stream.recv()).tdata)
            assert len(found) == len(expected) - 1 if damage else found == expected, number
    await ClockCycles(board.dut.aclk, 50)
    assert all(receiver.stream.empty() for receiver in board.receivers)


@scenario(IS_STREAMED)
async def the_drivers_report_a_short_or_long_packet(board: Board) -> None:
    for host in hosts(board):
        for damage in (DAMAGES[0], DAMAGES[-1]):
            board.senders[-1].damage = damage
            with reported("too short or too long"):
                await host.check(job(LEAST))
        await host.check(job(LEAST))


@scenario(IS_STREAMED or HAS_MASTERS)
async def the_drivers_report_bus_errors(board: Board) -> None:
    for host in hosts(board):
        for access in ("read", "write"):
            board.memory.fails[access] = True
            with reported("DMA stopped" if IS_STREAMED else f"answered a {access} with an error"):
                await host.check(job(LEAST))
            board.memory.fails[access] = False
            if IS_STREAMED:
                await board.reset()
        await host.check(job(LEAST))


@scenario(HAS_MASTERS)
async def a_misaligned_array_is_refused_and_left_alone(board: Board) -> None:
    host = CHost(board)
    host.misalignment = 4
    with reported("misaligned"):
        await host.check(job())
    assert board.memory.data[board.memory.span(host.places[-1], 64)] == b"\xa5" * 64
    host.misalignment = 0
    await host.check(job())


@scenario(HAS_MASTERS)
async def the_next_job_is_queued_while_one_runs(board: Board) -> None:
    memory, jobs = board.memory, []
    blank = bytes(memory.data)
    for length in (GREATEST, LEAST, None, None):
        board.writes.clear()
        host = PythonHost(board)
        await host.check(checked := job(length))
        jobs.append(board.writes.copy())
        addresses = dict(board.writes)
        for offset, value in zip(CIRCUIT["arguments"][::-1], checked.outputs[::-1]):
            span = memory.span(addresses[offset], value.stored.nbytes)
            memory.data[span] = blank[span]
    for writes in jobs:
        await until(board, START, 0)
        for offset, word in writes:
            await board.write(CONTROL_BASE + offset, word)
    await until(board, IDLE, IDLE)
    assert memory.data == memory.cache


@scenario(not IS_STREAMED)
async def a_length_out_of_range_ends_the_job_with_a_fault(board: Board) -> None:
    control = board.control
    for length in (LEAST - 1, GREATEST + 1, (1 << 31) + LEAST):
        await control.write_dword(FIRST_ARGUMENT, length)
        await control.write_dword(CONTROL, START)
        await until(board, DONE, DONE)
        assert [await control.read_dword(CIRCUIT["status"]) for _ in range(2)] == [1, 0]
    await CHost(board).check(job())


@scenario(not IS_STREAMED)
async def the_control_registers_behave_as_in_vitis_hls(board: Board) -> None:
    control, interrupt = board.control, board.dut.interrupt
    assert await control.read_dword(CONTROL) == IDLE
    await control.write_dword(FIRST_ARGUMENT, 0x11223344)
    await control.write(FIRST_ARGUMENT + 1, b"\xaa\xbb")
    assert await control.read_dword(FIRST_ARGUMENT) == 0x11BBAA44
    await control.write(CONTROL + 1, b"\xff\xff\xff")
    assert await control.read_dword(CONTROL) == IDLE

    host = CHost(board)
    await control.write_dword(ENABLE, 1)
    await host.check(job(LEAST))
    assert (await control.read_dword(RAISED), interrupt.value) == (1, 0)
    await control.write_dword(GLOBAL_ENABLE, 1)
    assert (await control.read_dword(CONTROL), interrupt.value) == (0x200 | IDLE, 1)
    await control.write_dword(RAISED, 3)
    assert await control.read_dword(RAISED) == 2
    await control.write_dword(RAISED, 2)
    await control.write_dword(CONTROL, START)
    await RisingEdge(interrupt)
    assert [await control.read_dword(CONTROL) & 0xF for _ in range(2)] == [
        DONE | IDLE | READY,
        IDLE,
    ]

    await control.write_dword(CONTROL, START | AUTO_RESTART)
    for _ in range(3):
        await until(board, DONE | IDLE, DONE)
    with reported("under way"):
        await host.check(job(LEAST))
    await control.write_dword(CONTROL, 0)
    await until(board, IDLE, IDLE)
    await host.check(job())


@scenario(not IS_STREAMED and not HAS_MASTERS)
async def byte_strobes_change_part_of_a_window(board: Board) -> None:
    old, new = job(GREATEST), job(GREATEST)
    await CHost(board).check(old)
    *inputs, output = CIRCUIT["windows"]
    for offset, value in zip(inputs, new.inputs, strict=True):
        data = value.stored.tobytes()
        cuts = sorted({0, len(data), *random.sample(range(len(data)), len(data) // 3)})
        for start, end in random.sample(list(pairwise(cuts)), len(cuts) - 1):
            await board.control.write(offset + start, data[start:end])
    await board.control.write_dword(CONTROL, START)
    await until(board, DONE, DONE)
    expected = new.outputs[0].stored.tobytes()
    assert (await board.control.read(output, len(expected))).data == expected


def main() -> None:
    name, runner = CIRCUIT["name"], get_runner("icarus")
    runner.build(sources=[Path(f"{name}.v")], hdl_toplevel=name, build_dir=".")
    sys.path.append(str(Path.cwd()))
    results = runner.test("scenarios", name, seed=1, extra_env={"PYTHONWARNINGS": "ignore"})
    tests, failures = get_results(results)
    sys.exit(failures or tests < 5)


if __name__ == "__main__":
    main()
