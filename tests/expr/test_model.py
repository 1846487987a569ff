"""Expressions over random columns, with NULLs and repeats, agree with plain Python.

EXPR_ROWS and EXPR_SEED make a longer or another sweep.
"""

# modes: default tiny
import calendar
import csv
import io
import json
import operator
import os
import random
import re
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from math import ceil, floor, trunc
from pathlib import Path
from zoneinfo import ZoneInfo

ROWS = int(os.environ.get("EXPR_ROWS", "300"))
ZONE = ZoneInfo("America/New_York")
rng = random.Random(int(os.environ.get("EXPR_SEED", "1")))


def decimal(precision, scale):
    def draw():
        digits = rng.randint(0, precision)
        size = rng.choice([10**digits - 1, 10**digits // 2, rng.randrange(10**digits)])
        return Fraction(rng.choice([-size, size]), 10**scale)

    return f"decimal({precision},{scale})", draw


def word(alphabet, longest):
    return "string", lambda: "".join(rng.choices(alphabet, k=rng.randint(1, longest)))


def near_clock_change():
    day = rng.choice([datetime(2024, 3, 9), datetime(2024, 11, 2), datetime(1969, 12, 30)])
    return (day + timedelta(seconds=rng.randrange(3 * 86400))).replace(tzinfo=timezone.utc)


COLUMNS = {
    "i": ("int", lambda: rng.randint(-6, 6)),
    "j": ("int", lambda: rng.choice([2**63 - 1, -(2**63), rng.getrandbits(rng.randint(1, 63))])),
    "money": decimal(12, 2),
    "rate": decimal(5, 4),
    "narrow": decimal(18, 0),
    "wide": decimal(38, 2),
    "fine": decimal(38, 18),
    "p": ("boolean", lambda: rng.random() < 0.5),
    "q": ("boolean", lambda: rng.random() < 0.5),
    "kind": ("string", lambda: rng.choice([" debit", "CREDIT ", "7", "-12", "Groß"])),
    "s": word("aab é€", 20),
    "t": word("ab€", 2),
    "pattern": word("ab%%_€", 5),
    "d": ("date", lambda: date(1890, 1, 1) + timedelta(rng.randrange(80000))),
    "at": ("timestamp", near_clock_change),
}
EXACT = ["i", "j", "money", "rate", "narrow", "wide", "fine"]


def spell(value):
    if isinstance(value, Fraction):
        whole, part = divmod(abs(value) * 10**18, 10**18)
        return f"{'-' * (value < 0)}{whole}.{int(part):018}"
    return "" if value is None else str(value)


def half_up(value, places):
    size = floor(abs(value) * Fraction(10) ** places + Fraction(1, 2)) / Fraction(10) ** places
    return -size if value < 0 else size


def fit(value, type_name):
    """The value in a result type that the function under test chose, or None on overflow."""
    if type_name == "int":
        return value if -(2**63) <= value < 2**63 else None
    precision, scale = map(int, re.findall(r"\d+", type_name))
    value = half_up(value, scale)
    return value if abs(value) < 10 ** (precision - scale) else None


def both(a, b):
    return False if False in (a, b) else None if None in (a, b) else True


def either(a, b):
    return True if True in (a, b) else None if None in (a, b) else False


def first(*values):
    return next((value for value in values if value is not None), None)


def like(text, pattern):
    return bool(re.fullmatch(pattern.replace("%", ".*").replace("_", "."), text))


def add_months(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def wall(at):
    return at.astimezone(ZONE).replace(tzinfo=None, fold=0)


def instant(local):
    return local.replace(tzinfo=ZONE).astimezone(timezone.utc).replace(tzinfo=None)


def substr(text, place, length):
    start = len(text) + place if place < 0 else max(place - 1, 0)
    return text[max(start, 0) : max(start + length, 0)]


def part(text, separator, n):
    parts = text.split(separator)
    return parts[n - (n > 0)] if abs(n) <= len(parts) else ""


# A model's parameters name its columns. These are NULL where any column is.
STRICT = {
    "upper(trim(kind))": lambda kind: kind.strip().upper(),
    "upper(s)": lambda s: s.upper(),
    "length(s)": lambda s: len(s),
    "btrim(s, t)": lambda s, t: s.strip(t),
    "substr(s, i * 2, 9)": lambda s, i: substr(s, i * 2, 9),
    "substr('a€bcd', i, i + 3)": lambda i: substr("a€bcd", i, i + 3),
    "right(s, i)": lambda s, i: s[-i:] if i > 0 else "",
    "replace(s, t, kind)": lambda s, t, kind: s.replace(t, kind),
    "split_part(s, t, nullif(i, 0))": lambda s, t, i: part(s, t, i) if i else None,
    "lpad(t, i, s)": lambda t, i, s: (s * 6)[: max(i - len(t), 0)] + t[: max(i, 0)],
    "instr(s, t)": lambda s, t: s.find(t) + 1,
    "s LIKE pattern": lambda s, pattern: like(s, pattern),
    "t LIKE pattern": lambda t, pattern: like(t, pattern),
    "regexp_replace(s, t || '+', '<$0>')": lambda s, t: re.sub(t + "+", r"<\g<0>>", s),
    "s < t": lambda s, t: s < t,
    "s >= left(s, 9) || t": lambda s, t: s >= s[:9] + t,
    "s = left(s, i + 8)": lambda s, i: s == s[: i + 8],
    "t IN ('a', 'b€', 'x', 'ab', '€')": lambda t: t in ("a", "b€", "ab", "€"),
    "i IN (1, 2, 3.0, -4, 5.5)": lambda i: i in (1, 2, 3, -4),
    "i + 1 NOT BETWEEN -2 AND 3": lambda i: not -2 <= i + 1 <= 3,
    "year(d) * 10000 + month(d) * 100 + day(d)": lambda d: int(f"{d:%Y%m%d}"),
    "yearofweek(d) * 100 + weekofyear(d)": lambda d: int(f"{d:%G%V}"),
    "dayofyear(d) * 10 + dayofweek(d)": lambda d: int(f"{d:%j%w}") + 1,
    "date_format(d, 'EEE dd MMM yyyy')": lambda d: f"{d:%a %d %b %Y}",
    "to_date(date_format(d, 'd/M/yyyy'), 'd/M/yyyy')": lambda d: d,
    "d + i * INTERVAL 5 MONTHS": lambda d, i: add_months(d, 5 * i),
    "last_day(d)": lambda d: d.replace(day=calendar.monthrange(d.year, d.month)[1]),
    "trunc(d, 'week')": lambda d: d - timedelta(d.weekday()),
    "string(`at`)": lambda at: wall(at),
    "date(`at`)": lambda at: wall(at).date(),
    "hour(`at`) * 60 + minute(`at`)": lambda at: wall(at).hour * 60 + wall(at).minute,
    "`at` + INTERVAL 1 DAY": lambda at: instant(wall(at) + timedelta(1)),
    "`at` - INTERVAL 1 DAY": lambda at: instant(wall(at) - timedelta(1)),
    "date_trunc('day', `at`)": lambda at: instant(datetime(*wall(at).timetuple()[:3])),
    "date_trunc('hour', `at`)": lambda at: at.replace(minute=0, second=0, tzinfo=None),
    "round(money, 1)": lambda money: half_up(money, 1),
    "round(fine, 3)": lambda fine: half_up(fine, 3),
    "bround(rate, 3)": lambda rate: round(rate, 3),
    "bround(narrow, -1)": lambda narrow: round(narrow, -1),
    "floor(wide)": lambda wide: floor(wide),
    "ceil(fine)": lambda fine: ceil(fine),
    "money DIV nullif(rate, 0)": lambda money, rate: trunc(money / rate) if rate else None,
    "try_cast(string(fine) AS decimal(12,3))": lambda fine: fit(fine, "decimal(12,3)"),
    "try_cast(wide AS int)": lambda wide: fit(trunc(wide), "int"),
    "CAST(double(money) AS decimal(12,2))": lambda money: money,
}
# The divisions and casts among these would fail on rows that they must not reach.
NULL_AWARE = {
    "p AND q": lambda p, q: both(p, q),
    "p OR q OR i > 3": lambda p, q, i: either(either(p, q), None if i is None else i > 3),
    "p <=> q": lambda p, q: p == q,
    "kind IS NOT NULL": lambda kind: kind is not None,
    "i <> 0 AND 6 DIV i > 1": lambda i: None if i is None else 0 < i <= 3,
    "i = 0 OR narrow % i = 0": lambda i, narrow: (
        i == 0 or (None if None in (i, narrow) else narrow % i == 0)
    ),
    "if(kind RLIKE '\\\\d', int(kind), i)": lambda kind, i: (
        int(kind) if kind in ("7", "-12") else i
    ),
    "CASE WHEN p THEN money WHEN q THEN wide ELSE 0 END": lambda p, q, money, wide: (
        money if p else wide if q else 0
    ),
    "CASE WHEN p THEN 'yes' WHEN q THEN 'no' END": lambda p, q: "yes" if p else "no" if q else None,
    "CASE i + 1 WHEN 1 THEN s WHEN 2 THEN kind ELSE if(p, t, 'x') END": lambda i, s, kind, p, t: (
        s if i == 0 else kind if i == 1 else t if p else "x"
    ),
    "if(p, d, NULL)": lambda p, d: d if p else None,
    "coalesce(s, kind, t)": lambda s, kind, t: first(s, kind, t),
    "coalesce(p, q)": lambda p, q: first(p, q),
    "greatest(i, money, rate)": lambda i, money, rate: max(
        (value for value in (i, money, rate) if value is not None), default=None
    ),
    "concat_ws('/', t, kind)": lambda t, kind: "/".join(filter(None, (t, kind))),
}
OPERATIONS = {
    "try_add": operator.add,
    "try_subtract": operator.sub,
    "try_multiply": operator.mul,
    "try_divide": lambda a, b: Fraction(a) / b,
    "try_mod": lambda a, b: a - b * trunc(Fraction(a) / b),
}


def by_names(model, strict):
    def expected(row, _type_name):
        values = [row[name] for name in model.__code__.co_varnames[: model.__code__.co_argcount]]
        return None if strict and None in values else model(*values)

    return expected


def arithmetic(name, a, b):
    def expected(row, type_name):
        divides = name in ("try_divide", "try_mod")
        if None in (row[a], row[b]) or (divides and not row[b]):
            return None
        exact = OPERATIONS[name](row[a], row[b])
        result = fit(exact, type_name)
        assert name == "try_divide" or result in (None, exact), f"{name}({a}, {b}) rounds"
        return result

    return expected


def comparison(compare, a, b):
    return lambda row, _: None if None in (row[a], row[b]) else compare(row[a], row[b])


models = {text: by_names(model, True) for text, model in STRICT.items()}
models |= {text: by_names(model, False) for text, model in NULL_AWARE.items()}
for a in EXACT:
    for b in EXACT:
        models |= {f"{name}({a}, {b})": arithmetic(name, a, b) for name in OPERATIONS}
        models[f"{a} <= {b}"] = comparison(operator.le, a, b)
        models[f"{a} <> {b}"] = comparison(operator.ne, a, b)

rows = [
    {name: None if rng.random() < 0.15 else draw() for name, (_, draw) in COLUMNS.items()}
    for _ in range(ROWS)
]
with open("rows.csv", "w", newline="") as file:
    csv.writer(file).writerows([COLUMNS, *(map(spell, row.values()) for row in rows)])

casts = "".join(f"          {n}: CAST(`{n}` AS {kind})\n" for n, (kind, _) in COLUMNS.items())
items = [
    item for n, text in enumerate(models) for item in (f"{text} AS v{n}", f"typeof({text}) AS t{n}")
]
Path("pipeline.yaml").write_text(f"""pipeline: model
time_zone: {ZONE.key}
tables:
  bronze.given:
    stages:
      - read_csv: {{path: rows.csv}}
      - derive:
{casts}      - append
  silver.computed:
    stages:
      - read: {{table: bronze.given}}
      - select: {json.dumps(items, ensure_ascii=False)}
      - overwrite
""")
subprocess.run(["ingot", "run", "-q", "pipeline.yaml"], check=True)
output = subprocess.check_output(
    ["ingot", "sql", "--format", "csv", "SELECT * FROM silver.computed"], text=True
)


def agrees(text, wanted):
    if isinstance(wanted, bool):
        return text == str(wanted).lower()
    if isinstance(wanted, int | Fraction):
        return bool(text) and Fraction(text) == wanted
    return text == spell(wanted)


faults = {}
for row, got in zip(rows, csv.DictReader(io.StringIO(output)), strict=True):
    for n, (text, model) in enumerate(models.items()):
        wanted = model(row, got[f"t{n}"])
        if not agrees(got[f"v{n}"], wanted):
            faults[text] = f"{text} gave {got[f'v{n}']!r}, not {wanted!r}, for {row}"
sys.exit("\n".join(faults.values()) or None)
