"""Replaces the tables that a command keeps in the manual."""

import sys

import programs

PAGE = programs.ROOT / "docs/performance.md"


def around(command: str) -> tuple[str, str]:
    """The page before the command's tables and after them, each with its marker."""
    begin, end = f"<!-- begin {command} -->", f"<!-- end {command} -->"
    before, _, rest = (PAGE.read_text() if PAGE.exists() else "").partition(begin)
    _, marked, after = rest.partition(end)
    if not marked:
        sys.exit(f"{command}: {PAGE} lacks the lines {begin} and {end}")
    return before + begin, end + after


def write(command: str, tables: str) -> None:
    before, after = around(command)
    programs.replace_file(PAGE, f"{before}\n\n{tables}\n\n{after}")
