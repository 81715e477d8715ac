"""Sends arrays to a psiray system over a serial line, runs it, and fetches the results.

    python3 host.py --port /dev/ttyUSB1 --send echoes=echoes.npy --receive hits=hits.npy

A .npy file holds one message, or several along a first axis; any other file holds raw messages,
back to back. Fixed-point numbers are their raw integers, and a complex integer has a last axis of
two. network.json, beside this file, describes the channels.
"""

from __future__ import annotations

import argparse
import json
import logging
import struct
import sys
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import serial

log = logging.getLogger("psiray")

FLAG, ESCAPE = b"\x7e", b"\x7d"
# A frame's sequence number, command or answer, channel, and the length of its payload.
HEADER = struct.Struct("<BBBxI")
CHECKSUM = struct.Struct("<I")
ATTEMPTS = 5


class Command(IntEnum):
    HELLO = 1
    RESET = 2
    PUT = 3
    GET = 4
    RUN = 5


class Answer(IntEnum):
    OK = 0x80
    DAMAGED = 0x81
    CUT_OFF = 0x82
    REFUSED = 0x83


class LinkError(Exception):
    """The system does not answer, or cannot do what it was asked."""


def encode(sequence: int, code: int, channel: int, payload: bytes) -> bytes:
    """A frame as it goes over the line."""
    body = HEADER.pack(sequence, code, channel, len(payload)) + payload
    body += CHECKSUM.pack(zlib.crc32(body))
    return FLAG + body.replace(ESCAPE, b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG


def decode(escaped: bytes) -> tuple[int, int, bytes] | None:
    """The sequence number, the code and the payload between two flags, unless they are damaged."""
    frame = escaped.replace(b"\x7d\x5e", FLAG).replace(b"\x7d\x5d", ESCAPE)
    body, checksum = frame[: -CHECKSUM.size], frame[-CHECKSUM.size :]
    if len(body) < HEADER.size or checksum != CHECKSUM.pack(zlib.crc32(body)):
        return None
    sequence, code, _, _ = HEADER.unpack_from(body)
    return sequence, code, body[HEADER.size :]


class Link:
    """Requests and their answers. A fault is logged and the request repeated; the firmware
    answers a repeat from memory, so nothing happens twice."""

    def __init__(self, port: serial.Serial) -> None:
        self.port = port
        self.sequence = 0
        self.unread = bytearray()

    def request(self, command: Command, channel: int = 0, payload: bytes = b"") -> bytes:
        self.sequence = (self.sequence + 1) % 256
        frame = encode(self.sequence, command, channel, payload)
        for _ in range(ATTEMPTS):
            self.port.write(frame)
            self.port.flush()
            answer = self._answer()
            if isinstance(answer, bytes):
                return answer
            log.warning("%s: %s", command.name, answer)
        raise LinkError(f"{command.name} failed {ATTEMPTS} times on {self.port.name}")

    def _frame(self) -> bytes | None:
        """What comes before the next flag, or None if the line falls silent."""
        while True:
            frame, flag, rest = self.unread.partition(FLAG)
            if flag:
                self.unread = rest
                if frame:
                    return bytes(frame)
            elif arrived := self.port.read(max(1, self.port.in_waiting)):
                self.unread += arrived
            else:
                return None

    def _answer(self) -> bytes | str:
        """The payload of the answer to the latest request, or what went wrong."""
        while (frame := self._frame()) is not None:
            if (decoded := decode(frame)) is None:
                return "the answer was damaged"
            sequence, code, payload = decoded
            if code == Answer.DAMAGED:
                return "the system received a damaged message"
            if code == Answer.CUT_OFF:
                return "the system received a message that was cut off"
            if sequence == self.sequence and code == Answer.OK:
                return payload
            if sequence == self.sequence and code == Answer.REFUSED:
                raise LinkError("the system refused the request")
        fault = "the answer was cut off" if self.unread else "no answer came in time"
        self.unread.clear()
        return fault


@dataclass
class Channel:
    """A channel as network.json describes it, and as it was after the last run."""

    name: str
    role: str
    dtype: str
    shape: list[int]
    capacity: int
    overwrites: bool
    count: int = 0
    overwritten: int = 0

    def messages_in(self, array: npt.NDArray[Any]) -> list[bytes]:
        dtype, shape = np.dtype(self.dtype), tuple(self.shape)
        if array.dtype.newbyteorder("<") != dtype or shape not in (array.shape, array.shape[1:]):
            raise ValueError(
                f"`{self.name}` carries {dtype} of shape {shape}, "
                f"not {array.dtype} of shape {array.shape}"
            )
        return [message.tobytes() for message in array.astype(dtype).reshape(-1, *shape or [1])]

    def array_of(self, data: bytes) -> npt.NDArray[Any]:
        size = np.dtype(self.dtype).itemsize * int(np.prod(self.shape))
        if len(data) % size:
            raise ValueError(f"{len(data)} bytes are no whole number of `{self.name}`'s {size}")
        return np.frombuffer(data, self.dtype).reshape(len(data) // size, *self.shape)


class System:
    """The firmware at the other end of a serial line."""

    def __init__(self, port: serial.Serial, description: Path | None = None) -> None:
        network = json.loads((description or Path(__file__).with_name("network.json")).read_bytes())
        self.channels = [Channel(**channel) for channel in network["channels"]]
        self.link = Link(port)
        self.cycles = 0
        """The timer's count for the last `run`, without the transfers over the line."""
        port.reset_input_buffer()
        status = self.link.request(Command.HELLO)
        if status[:4] != struct.pack("<I", network["fingerprint"]):
            raise LinkError(f"{port.name} leads to a system with other channels")
        self._note(status)

    def _note(self, status: bytes) -> tuple[int, bool]:
        """Takes in the channels' counts; returns the cycles, and whether a task waits for room."""
        _, blocked, failed, cycles = struct.unpack_from("<IHHQ", status)
        for channel, counts in zip(self.channels, struct.iter_unpack("<II", status[16:])):
            channel.count, channel.overwritten = counts
        if failed:
            raise LinkError("a task computed an index that is outside its array")
        return cycles, bool(blocked)

    def number(self, name: str, role: str) -> int:
        """The position of an "input" or an "output"."""
        known = {c.name: number for number, c in enumerate(self.channels) if c.role == role}
        if name not in known:
            raise ValueError(f"there is no {role} `{name}`, only {', '.join(known)}")
        return known[name]

    def reset(self) -> None:
        """Returns every task and every channel to its start."""
        self._note(self.link.request(Command.RESET))

    def run(self, inputs: Mapping[str, npt.NDArray[Any]]) -> dict[str, npt.NDArray[Any]]:
        """Sends the inputs' messages, and returns each output's along a first axis."""
        unsent = {}
        for name, array in inputs.items():
            number = self.number(name, "input")
            unsent[number] = deque(self.channels[number].messages_in(array))
        results = {n: bytearray() for n, c in enumerate(self.channels) if c.role == "output"}
        self.cycles = 0
        while True:
            moved = False
            for number, messages in unsent.items():
                channel = self.channels[number]
                while messages and (channel.overwrites or channel.count < channel.capacity):
                    self.link.request(Command.PUT, number, messages.popleft())
                    channel.count += 1
                    moved = True
            cycles, blocked = self._note(self.link.request(Command.RUN))
            self.cycles += cycles
            for number, data in results.items():
                while self.channels[number].count:
                    data += self.link.request(Command.GET, number)
                    self.channels[number].count -= 1
                    moved = True
            if not moved or not (blocked or any(unsent.values())):
                break
        for number, messages in unsent.items():
            if messages:
                raise LinkError(
                    f"`{self.channels[number].name}` stays full with {len(messages)} messages "
                    "unsent, since no task can move"
                )
        channels = self.channels
        return {channels[n].name: channels[n].array_of(bytes(data)) for n, data in results.items()}


def assignment(text: str) -> tuple[str, Path]:
    name, equals, path = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected CHANNEL=FILE, not `{text}`")
    return name, Path(path)


def load(channel: Channel, paths: Sequence[Path]) -> npt.NDArray[Any]:
    """The messages of these files, one after another."""
    messages: list[bytes] = []
    for path in paths:
        array = np.load(path) if path.suffix == ".npy" else channel.array_of(path.read_bytes())
        messages += channel.messages_in(array)
    return channel.array_of(b"".join(messages))


def save(path: Path, array: npt.NDArray[Any]) -> None:
    draft = path.with_name(path.name + ".part")
    try:
        with draft.open("wb") as file:
            if path.suffix == ".npy":
                np.save(file, array)
            else:
                file.write(array.tobytes())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def converse(options: argparse.Namespace, system: System) -> None:
    def channel(key: str, role: str) -> Channel:
        numbered = {f"#{number}": each.name for number, each in enumerate(system.channels)}
        return system.channels[system.number(numbered.get(key, key), role)]

    files: dict[str, list[Path]] = {}
    for key, path in options.send:
        files.setdefault(channel(key, "input").name, []).append(path)
    by_name = {each.name: each for each in system.channels}
    inputs = {name: load(by_name[name], paths) for name, paths in files.items()}
    targets = [(channel(key, "output").name, path) for key, path in options.receive]
    for _, path in targets:
        if not path.parent.is_dir():
            raise ValueError(f"there is no directory {path.parent}")
    if not options.keep_state:
        system.reset()
    results = system.run(inputs)
    for name, path in targets:
        save(path, results[name])
    print("cycles", system.cycles)
    for number, each in enumerate(system.channels):
        for what, count in (("overwritten", each.overwritten), ("left", each.count)):
            if count:
                print(f"{what} {count} in #{number} {json.dumps(each.name)}")
    for name in results.keys() - dict(targets).keys():
        print(json.dumps(name), "=", results[name])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--port", required=True, help="a serial port, or the path that the simulation prints")
    add("--baud", type=int, default=115200)
    add("--timeout", type=float, default=10, help="seconds of silence before asking again")
    add("--keep-state", action="store_true", help="go on from the last run")
    for name, role in (("--send", "an input"), ("--receive", "an output")):
        text = f"{role}, by name or #number, and its file"
        add(name, type=assignment, action="append", default=[], metavar="CHANNEL=FILE", help=text)
    options = parser.parse_args()
    logging.basicConfig(format="warning: %(message)s", stream=sys.stdout)
    try:
        with serial.Serial(options.port, options.baud, timeout=options.timeout) as port:
            converse(options, System(port))
    except (LinkError, OSError, ValueError) as error:
        print("error:", error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
