"""A first load, a merge, a compaction and a vacuum, each on the lake that the last one left."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from payments import JOURNAL, LAKE, RUN, attempt, expected, ingot, land, put_lake, some_rows, state


@dataclass
class Scenario:
    words: tuple
    before: Path
    old: list
    new: list

    def attempt(self, fault):
        """Runs it on the old lake; gives the result and the journal's calls."""
        put_lake(self.before)
        shutil.rmtree(JOURNAL, ignore_errors=True)
        JOURNAL.mkdir()
        done = attempt(
            *self.words, FAULT=fault, FAULT_ROOT=str(LAKE.parent), FAULT_JOURNAL=str(JOURNAL)
        )
        return done, [line.split("\t") for line in (JOURNAL / "calls").read_text().splitlines()]

    def check(self, what, succeeded):
        """The lake is wholly old or new, with no repair, and doing it again gives the new one."""
        assert state() in ([self.new] if succeeded else [self.old, self.new]), (self.words, what)
        ingot(*self.words)
        assert state() == self.new, (self.words, what)
        ingot("verify")


def scenarios(size):
    rows = []
    steps = [
        (RUN, some_rows(0, size, 1)),
        (RUN, some_rows(size - 10, 30, 2)),
        (("compact",), []),
        (("vacuum", "--keep", "0"), []),
    ]
    for number, (words, more) in enumerate(steps):
        before = Path(f"before{number}")
        if LAKE.exists():
            shutil.copytree(LAKE, before)
        if more:
            land(number, more)
        scenario = Scenario(words, before, expected(rows) if rows else [], expected(rows + more))
        rows += more
        yield scenario
        put_lake(before)
        ingot(*words)
