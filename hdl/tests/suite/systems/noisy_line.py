"""Damages what passes between host.py and a running system, whose port is the argument."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import host
import numpy as np
import serial

Fault = Callable[[bytes], bytes]


class NoisyPort(serial.Serial):
    """Applies `outgoing` to the next long frame, and `incoming` to the next bytes that it reads."""

    outgoing: Fault | None = None
    incoming: Fault | None = None

    def write(self, data: Any) -> int | None:
        if self.outgoing and len(data) > 200:
            data, self.outgoing = self.outgoing(data), None
        return super().write(data)

    def read(self, size: int = 1) -> bytes:
        data = super().read(size)
        if self.incoming and len(data.strip(host.FLAG)) > 0:
            data, self.incoming = self.incoming(data), None
        return data


class Reports(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


def flipped(data: bytes) -> bytes:
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 0x80]) + data[middle + 1 :]


MESSAGE = (np.arange(257) % 256).astype(np.uint8)
ECHO = np.roll(MESSAGE[::-1], -1)[None]


def check_faults(path: str) -> None:
    reports = Reports()
    host.log.addHandler(reports)
    with NoisyPort(path, timeout=60) as port:
        system = host.System(port)
        system.reset()

        def expect(report: str) -> None:
            # One echo shows that the message was neither lost nor taken twice.
            assert np.array_equal(system.run({"bytes": MESSAGE})["echo"], ECHO), report
            assert any(report in line for line in reports.lines), (report, reports.lines)
            reports.lines.clear()
            assert np.array_equal(system.run({"bytes": MESSAGE})["echo"], ECHO), report
            assert not reports.lines, reports.lines

        faults: list[tuple[Fault, str]] = [
            (flipped, "received a damaged message"),
            (lambda frame: frame[:100] + frame[110:], "cut off"),
            (lambda frame: frame[:-1] + bytes(900) + host.FLAG, "received a damaged message"),
            (lambda frame: frame[:100] + host.FLAG + frame[101:], "cut off"),
        ]
        for port.outgoing, report in faults:
            expect(report)
        port.incoming = flipped
        expect("the answer was damaged")
        # A host that died in the middle of a frame.
        port.write(host.encode(7, host.Command.PUT, 0, bytes(40))[:20])
        expect("cut off")
        # A frame that never ends is noticed by the silence.
        port.timeout, port.outgoing = 2, lambda frame: frame[:100]
        assert np.array_equal(system.run({"bytes": MESSAGE})["echo"], ECHO)
        assert "no answer came in time" in reports.lines[0], reports.lines

        port.timeout = 60
        for command, channel in (
            (host.Command.GET, 0),
            (host.Command.PUT, 0),
            (host.Command.RUN, 99),
        ):
            try:
                system.link.request(command, channel)
            except host.LinkError as error:
                assert "refused" in str(error)
            else:
                raise AssertionError(f"{command.name} of channel {channel} was accepted")


def check_command_line(path: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        sent, received = Path(directory, "sent.npy"), Path(directory, "received.npy")
        command = [sys.executable, host.__file__, "--port", path, "--timeout=60"]
        command += [f"--send=bytes={sent}", f"--receive=echo={received}"]
        np.save(sent, MESSAGE.astype(np.int16))
        wrong = subprocess.run(command, capture_output=True, text=True, check=False)
        assert "`bytes` carries uint8 of shape (257,), not int16" in wrong.stderr, wrong.stderr
        assert wrong.returncode == 1 and not received.exists()
        np.save(sent, MESSAGE)
        subprocess.run(command, check=True)
        assert np.array_equal(np.load(received), ECHO)


if __name__ == "__main__":
    check_faults(sys.argv[1])
    check_command_line(sys.argv[1])
    print("every fault was reported and survived")
