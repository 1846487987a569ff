"""Replays a command's file calls up to each point, and drops what was not synced by then.

Every unsynced change is lost, or none (a kill), or some. SWEEP_EFFORT=100 tries every point."""
# modes: default

import os
import random
import shutil
from pathlib import Path

from payments import EFFORT, JOURNAL, LAKE, sample_size
from scenarios import scenarios

FOLDER = None


def disk_after(before, calls, survives):
    """A map from each path to its bytes, or to FOLDER."""
    durable = {LAKE: FOLDER} if before.exists() else {}
    for path in before.rglob("*"):
        durable[LAKE / path.relative_to(before)] = FOLDER if path.is_dir() else path
    visible, unsynced, changes = dict(durable), set(), []
    for call, name, source in calls:
        path = Path(os.path.normpath(name))
        if call == "sync":
            unsynced.discard(visible.get(path))
            for change in [change for change in changes if change[0].parent == path]:
                changes.remove(change)
                apply(durable, *change)
        elif call != "write":
            made = {"mkdir": FOLDER, "create": JOURNAL / path.name, "remove": "gone"}
            content = made[call] if call in made else visible[Path(source)]
            unsynced |= {content} if call == "create" else set()
            for change in [(path, content)] + [(Path(source), "gone")] * (call == "rename"):
                changes.append(change)
                apply(visible, *change)
    for change in changes:
        if survives():
            apply(durable, *change)

    def content(file):
        data = file.read_bytes()
        return data[: len(data) // 2] if file in unsynced and not survives() else data

    return {path: file and content(file) for path, file in durable.items()}


def apply(disk, path, content):
    if content == "gone":
        disk.pop(path, None)
    else:
        disk[path] = content


def write_disk(disk):
    shutil.rmtree(LAKE, ignore_errors=True)
    for path, content in sorted(disk.items()):
        if path.parent.exists():
            path.mkdir() if content is FOLDER else path.write_bytes(content)


chooser = random.Random(EFFORT)
FATES = {"none": lambda: False, "all": lambda: True, "some": lambda: chooser.random() < 0.5}
for scenario in scenarios(100):
    done, calls = scenario.attempt("none:0")
    assert done.returncode == 0, done.stderr
    linked = max(place for place, (call, *_) in enumerate(calls) if call == "link") + 1
    cuts = [(point, fate) for point in range(len(calls)) for fate in FATES]
    cuts = chooser.sample(cuts, sample_size(len(cuts), 3))
    for point, fate in [*cuts, (linked, "some"), (linked + 1, "none"), (len(calls), "none")]:
        write_disk(disk_after(scenario.before, calls[:point], FATES[fate]))
        scenario.check((point, fate), succeeded=point == len(calls))
