# modes: default
"""Joins of every type agree with nested loops, whichever side is indexed."""

import operator
import random

from harness import SCALE, check, random_rows

left, right = random_rows(90), random_rows(130)
OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
COMPARABLE = [(name, name) for name in ("k", "n", "edge", "wide", "real", "day", "time", "text")]
COMPARABLE += [("n", "money"), ("money", "wide"), ("k", "n"), ("flag", "flag")]


def compare(sign, a, b):
    return None if a is None or b is None else OPERATORS[sign](a, b)


def comparison(signs):
    (x, y), sign = random.choice(COMPARABLE), random.choice(signs)
    if sign == "<=>":
        return f"left.{x} <=> right.{y}", lambda a, b: a[x] == b[y]
    if random.random() < 0.5:
        return f"right.{y} {sign} left.{x}", lambda a, b: compare(sign, b[y], a[x])
    return f"left.{x} {sign} right.{y}", lambda a, b: compare(sign, a[x], b[y])


def open_range():
    (x, y), sign = random.choice(COMPARABLE), random.choice(["<", "<=", ">", ">="])
    on_left = random.random() < 0.4
    return (
        f"({f'left.{x}' if on_left else f'right.{y}'} IS NULL OR left.{x} {sign} right.{y})",
        lambda a, b: (a[x] if on_left else b[y]) is None or compare(sign, a[x], b[y]),
    )


FIXED = [
    (
        "left.n BETWEEN right.money AND right.k",
        lambda a, b: compare(">=", a["n"], b["money"]) and compare("<=", a["n"], b["k"]),
    ),
    ("left.id = right.id - 60", lambda a, b: a["id"] == b["id"] - 60),
    ("left.flag", lambda a, b: a["flag"]),
    ("right.n > 0", lambda a, b: compare(">", b["n"], 0)),
    ("(left.id + right.id) % 7 = 0", lambda a, b: (a["id"] + b["id"]) % 7 == 0),
]
CONJUNCTS = [
    lambda: comparison(["=", "=", "<=>"]),
    lambda: comparison(["<", "<=", ">", ">=", "<>"]),
    open_range,
    lambda: random.choice(FIXED),
]


def either():
    """Mostly equalities, each perhaps with a further condition."""
    if random.random() < 0.15:
        return (
            "left.k IN (right.n, right.k)",
            lambda a, b: a["k"] is not None and a["k"] in (b["n"], b["k"]),
        )
    ways = [[comparison(["=", "=", "<=>"])] for _ in range(random.randint(1, 3))]
    ways.insert(random.randint(0, 1), [random.choice(CONJUNCTS)()])
    random.choice(ways).append(random.choice(CONJUNCTS)())
    return (
        f"({' OR '.join(' AND '.join(text for text, _ in way) for way in ways)})",
        lambda a, b: any(all(test(a, b) for _, test in way) for way in ways),
    )


def pairs(kind, build, holds):
    """In the order of the probing side, then of the indexed one, whose unmatched rows are last."""
    sides = {"left": left, "right": right}
    probe = "left" if build == "right" else "right"
    result, matched = [], set()
    for row in sides[probe]:
        found = [r for r in sides[build] if (holds(row, r) if probe == "left" else holds(r, row))]
        matched.update(other["id"] for other in found)
        result += [{probe: row, build: other} for other in found]
        if not found and kind in (probe, "full"):
            result.append({probe: row, build: {}})
    if kind in (build, "full"):
        result += [{probe: {}, build: row} for row in sides[build] if row["id"] not in matched]
    return [
        (p["left"].get("id"), p["left"].get("text"), p["right"].get("id"), p["right"].get("text"))
        for p in result
    ]


def sql_in(value, values):
    tests = [compare("=", value, other) for other in values]
    return True if any(tests) else None if None in tests else False


def random_case(kind):
    conjuncts = [random.choice(CONJUNCTS)() for _ in range(random.randint(1, 4))]
    if random.random() < 0.4:
        conjuncts = [either(), *conjuncts[2:]]
    build = random.choice(["left", "right"])
    join = {"table": "base.b", "type": kind, "on": " AND ".join(text for text, _ in conjuncts)}

    def holds(a, b):
        return all(test(a, b) for _, test in conjuncts)

    if kind in ("semi", "anti"):
        columns = ["id", "text"]
        kept = [a for a in left if any(holds(a, b) for b in right) == (kind == "semi")]
        rows = [(a["id"], a["text"]) for a in kept]
    elif kind == "mark":
        columns = ["id", "matched"]
        rows = [(a["id"], any(holds(a, b) for b in right)) for a in left]
    elif kind == "in":
        join |= {"type": "mark", "mark_in": "left.k = right.n"}
        columns = ["id", "matched"]
        rows = [(a["id"], sql_in(a["k"], [b["n"] for b in right if holds(a, b)])) for a in left]
    else:
        join |= {"build": build, "columns": ["id AS other", "text AS label"]}
        columns = ["id", "text", "other", "label"]
        rows = pairs(kind, build, holds)
    return [{"read": "base.a"}, {"join": join}, {"select": columns}], rows


KINDS = ["inner", "left", "right", "full", "full", "semi", "anti", "mark", "in"]
check({"a": left, "b": right}, [random_case(kind) for kind in KINDS * 5 * SCALE])
