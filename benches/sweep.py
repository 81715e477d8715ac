"""Times each operation through each interface beside the fastest Rust peer, and lists the worst."""

import argparse
import csv
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, fields
from math import prod
from pathlib import Path
from statistics import geometric_mean

import page
import programs
from report import duration, line

SAVED = programs.BUILD / "sweep-peer-times.json"
EVERY_CASE = programs.OUR_BUILD.parent / "sweep.csv"
FLOOR = 0.9

ELEMENTS = "f32", "f64", "c32", "i16"
CONSTANTS = ("f32", "3"), ("f32", "16x16"), ("f64", "3x3"), ("c32", "4x4"), ("i16", "8x8")
VECTORS = "3", "20", "1000", "100003"
MATRICES = "3x3", "8x8", "31x33", "1000x3", "3x1000", "500x8", "50000x4", "331x331", "512x1024"
# These take long, so they are `f32` only. The second is ten times the largest benchmark.
LARGE = "4096x4096", "12953x12953"
ON_THE_LARGEST = "add", "sum", "sum down", "rotate", "cumsum", "convolve 2-D"

ARRAYS = "contiguous:assign", "contiguous:eval"
VIEWS = "reversed:assign", "transposed:assign"
THREADS = "contiguous:par", "transposed:par"


@dataclass(frozen=True)
class Request:
    element: str
    dims: str
    ways: tuple[str, ...]
    operations: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return prod(map(int, self.dims.split("x")))


@dataclass(frozen=True)
class Timing:
    contender: str
    seconds: float
    count: int
    digest: float
    scale: float


@dataclass(frozen=True)
class Case:
    operation: str
    element: str
    dims: str
    way: str
    size: int
    ours: float
    peer: str
    theirs: float
    # The time of the fastest peer that was built at default flags.
    default: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


# By operation and way, joined with a tab.
Timings = dict[str, list[Timing]]


def requests() -> Iterator[Request]:
    for element, dims in CONSTANTS:
        yield Request(element, dims, ("constant:assign", "constant:eval"))
    for dims in VECTORS:
        yield Request("f32", dims, (*ARRAYS, "reversed:assign"))
    for dims in MATRICES:
        for element in ELEMENTS:
            is_shared = dims in MATRICES[-3:]
            yield Request(element, dims, (*ARRAYS, *VIEWS, *(THREADS if is_shared else ())))
    yield Request("f32", "31x33", THREADS)
    yield Request("f32", LARGE[0], (*ARRAYS, "transposed:assign"))
    yield Request("f32", LARGE[1], ("contiguous:assign", "contiguous:par"), ON_THE_LARGEST)


def run(program: Path, request: Request, operations: list[str], flags: str, into: Timings) -> None:
    ways = ",".join(request.ways)
    text = programs.output(str(program), request.element, request.dims, ways, *operations)
    for operation, way, contender, seconds, count, digest, scale in csv.reader(
        text.splitlines(), delimiter="\t"
    ):
        timing = Timing(contender + flags, float(seconds), int(count), float(digest), float(scale))
        into.setdefault(f"{operation}\t{way}", []).append(timing)


def fastest(timings: list[Timing]) -> Timing:
    return min(timings, key=lambda timing: timing.seconds)


def compare(request: Request, ours: Timings, peers: Timings) -> Iterator[Case]:
    for key, timings in ours.items():
        (operation, way), own = key.split("\t"), fastest(timings)
        where = f"{operation}, {request.element} {request.dims}, {way}"
        if key not in peers:
            sys.exit(f"sweep: no peer has {where}")
        # A running `f32` total of millions of terms drifts, and then is no peer.
        right = [
            peer
            for peer in peers[key]
            if peer.count == own.count and abs(peer.digest - own.digest) <= 2e-3 * own.scale
        ]
        if not right and request.dims in LARGE:
            print(f"sweep: left out, since no peer agrees: {where}", file=sys.stderr)
            continue
        if not right:
            sys.exit(f"sweep: no peer agrees on {where}: {own}, {peers[key]}")
        best = fastest(right)
        default = fastest([peer for peer in right if "default" in peer.contender] or right)
        yield Case(
            *(operation, request.element, request.dims, way, request.size),
            *(own.seconds, best.contender, best.seconds, default.seconds),
        )


def measure(
    request: Request, ours: Path, peers: dict[str, Path], saved: dict[str, Timings]
) -> list[Case]:
    """Without `peers`, compares with saved times. What loses is timed again on both sides."""
    own: Timings = {}
    theirs = saved.setdefault(f"{request.element} {request.dims} {request.ways}", {})
    operations, cases = list(request.operations), []
    for attempt in range(1 if request.dims in LARGE else 2):
        run(ours, request, operations, "", own)
        operations = operations or sorted({key.split("\t")[0] for key in own})
        for key in own if peers and attempt == 0 else ():
            theirs.pop(key, None)
        for flags, program in peers.items() if own else ():
            run(program, request, operations, f" ({flags})", theirs)
        # Where pages fall in the cache is luck, of which the peers would otherwise have more.
        if own and request.dims not in LARGE:
            run(ours, request, operations, "", own)
        cases = list(compare(request, own, theirs))
        operations = sorted({case.operation for case in cases if case.ratio < FLOOR})
        if not operations:
            break
    return cases


def size_class(case: Case) -> str:
    limits = {"to 20": 20, "21 to 256": 256, "257 to 4,096": 4096, "to a million": 10**6}
    return next((name for name, most in limits.items() if case.size <= most), "millions")


def summary(cases: list[Case], title: str, group: Callable[[Case], str]) -> Iterator[str]:
    yield line(
        title,
        "cases",
        "geometric mean",
        f"under {FLOOR}×",
        "under 0.5×",
        "worst",
        "mean at default flags",
    )
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for name in dict.fromkeys(map(group, sorted(cases, key=lambda case: case.size))):
        members = [case for case in cases if group(case) == name]
        ratios = [case.ratio for case in members]
        yield line(
            name,
            str(len(ratios)),
            f"{geometric_mean(ratios):.2f}×",
            *(
                f"{sum(ratio < floor for ratio in ratios) / len(ratios):.0%}"
                for floor in (FLOOR, 0.5)
            ),
            f"{min(ratios):.2f}×",
            f"{geometric_mean(case.default / case.ours for case in members):.2f}×",
        )
    yield ""


def worst(cases: list[Case], count: int) -> Iterator[str]:
    """The worst case of each operation, the worst first."""
    yield line("operation", "case", "psiray", "fastest peer", "its time", "ratio")
    yield "|---|---|--:|---|--:|--:|"
    each = {case.operation: case for case in sorted(cases, key=lambda case: -case.ratio)}
    for case in sorted(each.values(), key=lambda case: case.ratio)[:count]:
        yield line(
            case.operation,
            f"{case.element} {case.dims}, {case.way.replace(':', ', ')}",
            *(duration(case.ours), case.peer, duration(case.theirs), f"{case.ratio:.2f}×"),
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/sweep", description=__doc__)
    parser.add_argument(
        "operations",
        nargs="*",
        help="build and run only the operations that start with one of these",
    )
    parser.add_argument("--most", type=int, default=sys.maxsize, help="the most elements to try")
    parser.add_argument("--type", choices=ELEMENTS, help="build and run only this element type")
    parser.add_argument("--worst", type=int, default=10, help="how many operations to list")
    parser.add_argument("--build-only", action="store_true", help="build, and run nothing")
    parser.add_argument("--ours", action="store_true", help="time psiray against saved peer times")
    parser.add_argument(
        "--write", action="store_true", help="put the tables in docs/performance.md"
    )
    arguments = parser.parse_args()
    is_partial = arguments.operations or arguments.type or arguments.most < sys.maxsize
    if arguments.write and (is_partial or arguments.ours or arguments.build_only):
        parser.error("--write replaces the tables, so it needs a full run of both sides")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    only = {"SWEEP_ONLY": ",".join(arguments.operations)} if arguments.operations else {}
    only |= {"SWEEP_TYPE": arguments.type} if arguments.type else {}
    ours = programs.build_rust("ours", "sweep-ours", programs.OUR_BUILD, **only)
    peers = {
        flags: programs.build_rust("peers", "sweep-peers", programs.BUILD / flags, flags)
        for flags in (() if arguments.ours else ("default", "native"))
    }
    if arguments.build_only:
        return

    stored = json.loads(SAVED.read_text()) if SAVED.exists() else {}
    saved = {
        request: {key: [Timing(*row) for row in rows] for key, rows in timings.items()}
        for request, timings in stored.items()
    }
    cases = []
    for request in requests():
        if request.size <= arguments.most and arguments.type in (None, request.element):
            print(request.element, request.dims, file=sys.stderr)
            cases += measure(request, ours, peers, saved)
    if not cases:
        sys.exit(f"sweep: no operation starts with any of {arguments.operations}")
    if peers:
        programs.replace_file(SAVED, json.dumps(saved, default=astuple))
    with EVERY_CASE.open("w", newline="") as file:
        csv.writer(file).writerows([[field.name for field in fields(Case)], *map(astuple, cases)])

    tables = [
        *summary(cases, "", lambda _: "all"),
        *summary(cases, "elements", size_class),
        *summary(cases, "interface", lambda case: case.way.replace(":", ", ")),
        *summary(cases, "type", lambda case: case.element),
        *worst(cases, arguments.worst),
    ]
    print(*tables, sep="\n")
    if arguments.write:
        page.write("scripts/sweep", "\n".join(tables))
    print(f"sweep: every case is in {EVERY_CASE}", file=sys.stderr)


if __name__ == "__main__":
    main()
