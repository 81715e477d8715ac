"""Times psiray beside its peers and prints Markdown tables of the ratios."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import page
import programs
import report
from cases import GROUPS, Case
from measure import Trial
from report import Times

SAVED = programs.BUILD / "peer-times.json"

# Cases, each with the name of its group.
Selection = list[tuple[str, Case]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "filters",
        nargs="*",
        metavar="FILTER",
        help="run only the cases whose group, name or kernel contains one of these, in any case",
    )
    depth = parser.add_mutually_exclusive_group()
    depth.add_argument("--build-only", action="store_true", help="build, and run nothing")
    depth.add_argument("--check", action="store_true", help="check the results, and time nothing")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--ours", action="store_true", help="time psiray against saved peer times")
    mode.add_argument("--peers", action="store_true", help="time only the peers, and save that")
    mode.add_argument("--write", action="store_true", help="put the tables in docs/performance.md")
    arguments = parser.parse_args()
    if arguments.write and (arguments.filters or arguments.build_only or arguments.check):
        parser.error("--write replaces every table, so it needs a full timed run")
    return arguments


def select(filters: list[str]) -> Selection:
    words = [word.lower() for word in filters or [""]]
    selected = [
        (group, case)
        for group, cases in GROUPS.items()
        for case in cases
        if any(word in text.lower() for word in words for text in (group, case.name, case.kernel))
    ]
    if not selected:
        sys.exit(f"bench: no case matches {filters}; benches/cases.py lists them")
    return selected


def trials(cases: Selection, check_only: bool) -> Iterator[tuple[str, Trial]]:
    for group, case in cases:
        with TemporaryDirectory() as directory:
            yield group, Trial(case, Path(directory), check_only)


def check(cases: Selection, ours: Path | None, peers: programs.Peers | None) -> None:
    for _, trial in trials(cases, check_only=True):
        right = (trial.ours(ours) if ours else {}) | (trial.peers(peers) if peers else {})
        missing = "; psiray is missing" if ours and report.OURS not in right else ""
        print(f"{trial.case.name}: {len(right)} right{missing}", flush=True)


def measure(
    cases: Selection, ours: Path | None, peers: programs.Peers | None
) -> dict[str, list[report.Row | report.Missing]]:
    """Times the sides of a case back to back, so that they meet the same machine."""
    tables: dict[str, list[report.Row | report.Missing]] = {}
    for group, trial in trials(cases, check_only=False):
        case = trial.case
        our_times = trial.ours(ours) if ours else {}
        if peers:
            save_times(case, trial.peers(peers))
        peer_times = saved_times().get(case.name, {})
        print(report.ranking(case, our_times | peer_times), file=sys.stderr)
        if ours:
            tables.setdefault(group, []).extend(report.rows(case, our_times, peer_times))
    return tables


def saved_times() -> dict[str, Times]:
    return json.loads(SAVED.read_text()) if SAVED.exists() else {}


def save_times(case: Case, times: Times) -> None:
    programs.replace_file(SAVED, json.dumps(saved_times() | {case.name: times}))


def main() -> None:
    arguments = parse_arguments()
    cases = select(arguments.filters)
    if arguments.write:
        page.around("scripts/bench")
    ours = None if arguments.peers else programs.build_ours()
    peers = None if arguments.ours else programs.build_peers()
    if arguments.build_only:
        return
    if arguments.check:
        return check(cases, ours, peers)

    tables = measure(cases, ours, peers)
    sections = [programs.machine(), *(report.table(*table) for table in tables.items())]
    if arguments.ours:
        sections.insert(0, "**For tuning only: the peers' times were saved by an earlier run.**")
    text = "\n\n".join(sections)
    print(text)
    if arguments.write:
        page.write("scripts/bench", text)


if __name__ == "__main__":
    main()
