"""Turns measured times into Markdown tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from cases import Case

# Seconds by contender.
Times = dict[str, float]

OURS = "psiray"
OURS_ON_ONE_THREAD = "psiray, one thread"
# Ends the name of every Rust peer built at default flags.
DEFAULT_FLAGS = " (default)"
NOISE = 0.1
HEADER = """\
| case | psiray | fastest peer | its time | ratio | target | result | ratio to default Rust |
|---|--:|---|--:|--:|--:|---|--:|"""


@dataclass(frozen=True)
class Row:
    name: str
    ours: float
    peer: str
    theirs: float
    target: float
    # Absent where psiray is compared with itself.
    rust_ratio: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def attained(self) -> float:
        return self.ratio / self.target

    def __str__(self) -> str:
        near = "missed, within noise" if self.attained >= 1 - NOISE else "**missed**"
        return line(
            self.name,
            duration(self.ours),
            self.peer,
            duration(self.theirs),
            f"{self.ratio:.2f}×",
            f"{self.target:g}×",
            "met" if self.attained >= 1 else near,
            f"{self.rust_ratio:.2f}×" if self.rust_ratio else "",
        )


@dataclass(frozen=True)
class Missing:
    """A case that lacks psiray's time or the peers', and so counts in no mean."""

    name: str
    ours: float | None
    peer: str | None
    theirs: float | None
    target: float

    def __str__(self) -> str:
        ours, theirs = (duration(time) if time else "" for time in (self.ours, self.theirs))
        result = "no saved peer time" if self.ours else "**missing**"
        return line(self.name, ours, self.peer or "", theirs, "", f"{self.target:g}×", result, "")


def line(name: str, *rest: str) -> str:
    cells = name.replace("*", r"\*"), *rest
    return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    for unit, scale in ("ns", 1e9), ("µs", 1e6), ("ms", 1e3):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def ranking(case: Case, times: Times) -> str:
    """Every contender of one case, fastest first."""
    ranked = sorted(times, key=times.__getitem__)
    return f"{case.name}: " + "; ".join(f"{name} {duration(times[name])}" for name in ranked)


def rows(case: Case, ours: Times, peers: Times) -> list[Row | Missing]:
    time = ours.get(OURS)
    fastest = min(peers, key=peers.__getitem__, default=None)
    if time is None or fastest is None:
        return [Missing(case.name, time, fastest, peers.get(fastest or ""), case.target)]
    rust = min(peers[name] for name in peers if name.endswith(DEFAULT_FLAGS))
    against_peers = Row(case.name, time, fastest, peers[fastest], case.target, rust / time)
    if OURS_ON_ONE_THREAD not in ours or case.scaling is None:
        return [against_peers]
    alone = ours[OURS_ON_ONE_THREAD]
    return [against_peers, Row(case.name, time, OURS_ON_ONE_THREAD, alone, case.scaling)]


def summary(rows: list[Row], missing: int) -> Iterator[str]:
    peers = [row for row in rows if row.rust_ratio]
    means = {
        "the fastest peer, targets above 1×": [row.ratio for row in peers if row.target > 1],
        "the fastest peer, targets of 1×": [row.ratio for row in peers if row.target == 1],
        "the fastest Rust peer at default flags": [r.rust_ratio for r in rows if r.rust_ratio],
    }
    for against, ratios in means.items():
        if ratios:
            yield (
                f"- Geometric mean against {against}: **{geometric_mean(ratios):.2f}×** "
                f"({len(ratios)} of {len(peers) + missing} cases)"
            )
    if worst := min(rows, key=lambda row: row.attained, default=None):
        yield (
            f"- Worst case: `{worst.name}` against {worst.peer}, "
            f"{worst.ratio:.2f}× with a target of {worst.target:g}×"
        )
    if missing:
        yield f"- Cases without a ratio, which count in no mean: {missing}"


def table(title: str, rows: list[Row | Missing]) -> str:
    timed = [row for row in rows if isinstance(row, Row)]
    notes = summary(timed, len(rows) - len(timed))
    return "\n".join([f"### {title}\n\n{HEADER}", *map(str, rows), "", *notes])
