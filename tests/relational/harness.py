"""Random tables, and a check that stages give a plain model's rows, in its order, in every mode."""

import csv
import json
import math
import os
import random
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal, getcontext
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from run import MODES

getcontext().prec = 80
SEED = int(os.environ.get("SEED", "1"))
SCALE = int(os.environ.get("SCALE", "1"))
random.seed(SEED)

TYPES = {
    "id": "int",
    "k": "int",
    "n": "int",
    "edge": "int",
    "money": "decimal(12,2)",
    "wide": "decimal(30,4)",
    "real": "double",
    "day": "date",
    "time": "timestamp",
    "flag": "boolean",
}
TEXTS = ["a", "ab", "é", "z", "prefix-", "prefix-1", "prefix-shared-a", "prefix-shared-b", "Z"]
MAKERS = {
    "k": lambda: random.choice([0, random.randrange(12)]),  # one key holds half the rows
    "n": lambda: random.randrange(-40, 40),
    "edge": lambda: random.choice([-(2**63), 1 - 2**63, -1, 0, 2**63 - 2, 2**63 - 1]),
    "money": lambda: Decimal(random.randrange(-2000, 2000)).scaleb(-2),
    "wide": lambda: Decimal(random.randrange(-9, 9) * 10**27 + random.randrange(3)).scaleb(-4),
    "real": lambda: random.randrange(-400, 400) / 8,
    "day": lambda: date(2024, 1, 1) + timedelta(random.randrange(100)),
    "time": lambda: datetime(2024, 2, 25) + timedelta(hours=random.randrange(900)),
    "flag": lambda: random.random() < 0.7,
    "text": lambda: random.choice(TEXTS),
}


def random_rows(count):
    return [
        {"id": i}
        | {name: make() if random.random() > 0.12 else None for name, make in MAKERS.items()}
        for i in range(count)
    ]


def spell(value):
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)


def random_order(count):
    return [
        (name, random.random() < 0.4, random.random() < 0.5)
        for name in random.sample(list(MAKERS), count)
    ]


def order_sql(order):
    return [
        f"{name} {'DESC' if descending else 'ASC'} NULLS {'LAST' if last else 'FIRST'}"
        for name, descending, last in order
    ]


def ordered(rows, order):
    for name, descending, nulls_last in reversed(order):
        nulls = [row for row in rows if row[name] is None]
        values = [row for row in rows if row[name] is not None]
        values.sort(key=lambda row, name=name: row[name], reverse=descending)
        rows = values + nulls if nulls_last else nulls + values
    return rows


def same(text, value):
    if isinstance(value, float) and text:
        return math.isclose(float(text), value, rel_tol=1e-9, abs_tol=1e-9)
    return text == spell(value)


def source(name, rows):
    with open(f"{name}.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *MAKERS])
        writer.writerows(map(spell, row.values()) for row in rows)
    return [{"read_csv": {"path": f"{name}.csv"}}, {"cast": {"columns": TYPES}}, "append"]


def check(inputs, cases):
    """`inputs` become the tables base.NAME. A case is its stages and its rows, whose first column
    is `id`."""
    tables = {f"base.{name}": source(name, rows) for name, rows in inputs.items()}
    tables |= {f"result.t{i}": [*stages, "overwrite"] for i, (stages, _) in enumerate(cases)}
    document = {"pipeline": "model", "tables": {name: {"stages": s} for name, s in tables.items()}}
    Path("pipeline.yaml").write_text(json.dumps(document, indent=1))
    query = ";".join(f"SELECT * FROM result.t{i}" for i in range(len(cases)))
    for mode in ("default", "tiny", "spill"):
        environment = os.environ | MODES[mode] | {"INGOT_LAKE": mode}
        subprocess.run(["ingot", "run", "-q", "pipeline.yaml"], env=environment, check=True)
        command = ["ingot", "sql", "--lake", mode, "--format", "csv", query]
        results = []
        for row in csv.reader(subprocess.check_output(command, text=True).splitlines()):
            if row[:1] == ["id"]:
                results.append([])
            elif row:
                results[-1].append(row)
        for (stages, expected), actual in zip(cases, results, strict=True):
            context = f"seed {SEED}, {mode}: {json.dumps(stages)}"
            for place, (got, wanted) in enumerate(zip(actual, expected)):
                agree = len(got) == len(wanted) and all(map(same, got, wanted))
                assert agree, f"{context}\nrow {place}: {got}\nwanted {list(map(spell, wanted))}"
            assert len(actual) == len(expected), f"{context}: {len(actual)} of {len(expected)} rows"
