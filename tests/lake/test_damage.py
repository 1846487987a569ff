"""Any flipped byte, cut or missing file is named by verify, and never gives a wrong row."""
# modes: default

import random

from payments import EFFORT, LAKE, QUERY, RUN, attempt, expected, ingot, land, some_rows

loads = [some_rows(0, 400, 1), some_rows(390, 30, 2)]
for day, rows in enumerate(loads):
    land(day, rows)
    ingot(*RUN)
right = expected(loads[0] + loads[1])
chooser = random.Random(EFFORT)


def flipped(data):
    place = chooser.randrange(len(data))
    return data[:place] + bytes([data[place] ^ 1 << chooser.randrange(8)]) + data[place + 1 :]


refused = 0
for path in sorted(path for path in LAKE.rglob("*.*") if path.stat().st_size):
    whole = path.read_bytes()
    damages = [flipped(whole) for _ in range(EFFORT)]
    damages.append(chooser.choice([whole[: chooser.randrange(len(whole))], None]))
    for damaged in damages:
        path.unlink()
        if damaged is not None:
            path.write_bytes(damaged)
        checked = attempt("verify")
        assert checked.returncode == 1 and path.name in checked.stdout, (path, checked)
        read = attempt("sql", QUERY)
        lines = read.stdout.split()
        if read.returncode:
            refused += 1
            assert read.returncode == 1 and path.name in read.stderr, (path, read)
        assert lines == (right[: len(lines)] if read.returncode else right), (path, read)
    path.write_bytes(whole)
assert refused >= 4
ingot("verify")
