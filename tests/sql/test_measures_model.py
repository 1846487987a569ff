"""Measures under random joins, filters and groupings, on the command line and in tables that are
built day by day. SQLite joins the rows, with their ids, and Python computes the measures."""

# modes: default tiny

import itertools
import json
import os
import random
import sqlite3
import subprocess
from pathlib import Path

RANDOM = random.Random(int(os.environ.get("SEED", "19")))
QUERIES = int(os.environ.get("QUERIES", "80"))
TABLES = 14
pick = RANDOM.choice
NAMES = ["sales", "stock", "one", "many"]  # only `one` has a grain
COLUMNS = ["k", "g", "day", "x"]


def total(rows):
    values = [row["x"] for row in rows if row["x"] is not None]
    return sum(values) if values else None


def last(rows, by):
    def rank(row):
        return [-1 if row[name] is None else row[name] for name in by]

    return [r for r in rows if rank(r) == max(rank(o) for o in rows)]


def minus(a, b):
    return None if None in (a, b) else a - b


MEASURES = {
    "total": ("sum(x)", total),
    "n": ("count(*)", len),
    "padded": (
        "sum(coalesce(x, 1))",
        lambda rows: total([{"x": 1 if r["x"] is None else r["x"]} for r in rows]),
    ),
    "kinds": (
        "count(DISTINCT g) FILTER (WHERE x > 2)",
        lambda rows: len({r["g"] for r in rows if (r["x"] or 0) > 2} - {None}),
    ),
    "closing": ({"sql": "MEASURE(total)", "last": "day"}, lambda rows: total(last(rows, ["day"]))),
    "small": (
        {"sql": "count(*) FILTER (WHERE x < 5)", "last": "day"},
        lambda rows: sum(r["x"] is not None and r["x"] < 5 for r in last(rows, ["day"])),
    ),
    "latest": (
        {"sql": "sum(x)", "last": ["day", "g"]},
        lambda rows: total(last(rows, ["day", "g"])),
    ),
    "mixed": (
        "MEASURE(closing) FILTER (WHERE g = 1) - MEASURE(n)",
        lambda rows: minus(total(last([r for r in rows if r["g"] == 1], ["day"])), len(rows)),
    ),
}


def wrapped(table, common):
    """The same rows, as a tool might ask for them."""
    inner = pick([f"t.{table}"] * 3 + [f"(SELECT k, g, day, x FROM t.{table})", f"w_{table}"])
    if inner.startswith("w_"):
        common[inner] = f"{inner} AS (SELECT x + 0 AS x, day, g, k FROM t.{table})"
    return inner


class Query:
    def __init__(self):
        self.aliases = "abc"[: pick([1, 2, 2, 3, 3])]
        self.common, self.ours, self.theirs = {}, "", ""
        for place, alias in enumerate(self.aliases):
            table = pick(NAMES + ["one"] * place)
            join = pick(["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]) if place else ""
            on = self.link(alias, pick(self.aliases[:place])) if place else ""
            self.ours += f" {join} {wrapped(table, self.common)} {alias} {on}"
            self.theirs += f" {join} {table} {alias} {on}"
        self.where = self.condition() if RANDOM.random() < 0.4 else "1 = 1"
        keys = [f"{alias}.{key}" for alias in self.aliases for key in ("k", "g", "day % 2")]
        self.keys = RANDOM.sample(keys, pick([0, 1, 1, 2, 2]))
        self.how = pick(["", "", "ROLLUP", "CUBE"]) if self.keys else ""
        self.measures = [
            (pick(self.aliases), pick(list(MEASURES)), pick([None, None, self.condition()]))
            for _ in range(pick([1, 2, 3]))
        ]

    def link(self, alias, other):
        more = pick(["", "", f" AND {alias}.g = {other}.g", f" AND {alias}.day <= {other}.day"])
        return f"ON {alias}.{pick('kkkg')} = {other}.{pick('kkg')}{more}"

    def condition(self):
        a, b = pick(self.aliases), pick(self.aliases)
        return pick([f"{a}.g <> 1", f"{a}.day < 3", f"{a}.k IS NULL", f"{a}.k = {b}.g"])

    def sql(self):
        items = [*self.keys, "count(*)"] + [
            f"MEASURE({alias}.{name})" + (f" FILTER (WHERE {only})" if only else "")
            for alias, name, only in self.measures
        ]
        return (
            ("WITH " + ", ".join(self.common.values()) if self.common else "")
            + f" SELECT {', '.join(f'{item} AS c{i}' for i, item in enumerate(items))}"
            + f" FROM {self.ours} WHERE {self.where}"
            + (f" GROUP BY {self.how} ({', '.join(self.keys)})" if self.keys else "")
        )

    def sets(self):
        places = range(len(self.keys))
        if self.how == "CUBE":
            return [s for n in range(len(places) + 1) for s in itertools.combinations(places, n)]
        return [places[:n] for n in range(len(places) + 1)] if self.how else [places]

    def expected(self, database):
        items = [f"{key} AS key{i}" for i, key in enumerate(self.keys)]
        for i, (alias, _, only) in enumerate(self.measures):
            items += [f"{alias}.{c} AS {c}{i}" for c in ["rowid", *COLUMNS]]
            items.append(f"{only or 1} AS only{i}")
        joined = database.execute(
            f"SELECT {', '.join(items)} FROM {self.theirs} WHERE {self.where}"
        ).fetchall()
        for keys in self.sets():
            groups = {} if keys else {(None,) * len(self.keys): []}
            for row in joined:
                key = tuple(row[f"key{i}"] if i in keys else None for i in range(len(self.keys)))
                groups.setdefault(key, []).append(row)
            for key, rows in groups.items():
                yield [*key, len(rows), *(self.value(i, rows) for i in range(len(self.measures)))]

    def value(self, i, rows):
        once = {
            row[f"rowid{i}"]: {c: row[f"{c}{i}"] for c in COLUMNS}
            for row in rows
            if row[f"rowid{i}"] is not None and row[f"only{i}"]
        }
        return MEASURES[self.measures[i][1]][1](list(once.values()))


def deliver(database, day):
    for name in NAMES:
        rows = [
            [
                pick([None, *range(6)]),
                pick([None, 0, 1, 2]),
                day + pick([0, 1]),
                pick([None, 1, 4, 7]),
            ]
            for _ in range(7)
        ]
        rows += rows[:2]
        if name == "one":
            rows = [[2 * day + i - 2, *row[1:]] for i, row in enumerate(rows[:2])]
        database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?)", rows)
        records = (json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)
        Path(f"{name}{day}.json").write_text("".join(records))


def write_pipeline(queries):
    tables = {
        f"t.{name}": {
            "measures": {measure: given for measure, (given, _) in MEASURES.items()},
            **({"grain": ["k"]} if name == "one" else {}),
            "stages": [
                {
                    "read_json": {
                        "path": f"{name}*.json",
                        "header_record": "none",
                        "trailer": "none",
                    }
                },
                {"select": [f"CAST({column} AS int) AS {column}" for column in COLUMNS]},
                "append",
            ],
        }
        for name in NAMES
    }
    for i, query in enumerate(queries):
        tables[f"gold.q{i}"] = {"stages": [{"sql": query.sql()}, "overwrite"]}
    Path("pipeline.yaml").write_text(json.dumps({"tables": tables}))


def compare(database, queries, statements):
    text = subprocess.check_output(
        ["ingot", "sql", "--format", "json"], input=";\n".join(statements), text=True
    )
    for query in queries:
        rows, end = json.JSONDecoder().raw_decode(text := text.lstrip())
        text = text[end:]
        got = sorted((list(row.values()) for row in rows), key=repr)
        expected = sorted(query.expected(database), key=repr)
        assert got == expected, f"{query.sql()}\n{got}\n{expected}"


def main():
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    for name in NAMES:
        database.execute(f"CREATE TABLE {name} (k int, g int, day int, x int)")
    stored = [Query() for _ in range(TABLES)]
    write_pipeline(stored)
    for day in (1, 2, 3):
        deliver(database, day)
        subprocess.run(["ingot", "run", "-q", "."], check=True)
        compare(database, stored, [f"SELECT * FROM gold.q{i}" for i in range(TABLES)])
    queries = [Query() for _ in range(QUERIES)]
    compare(database, queries, [query.sql() for query in queries])


main()
