# modes: default
"""Window functions over random frames agree with computing each row's frame anew."""

import calendar
import math
import operator
import random
import statistics
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby

from harness import SCALE, check, order_sql, ordered, random_order, random_rows

rows = random_rows(400)


def add_months(value, months):
    year, month = divmod(value.year * 12 + value.month - 1 + months, 12)
    day = min(value.day, calendar.monthrange(year, month + 1)[1])
    return value.replace(year=year, month=month + 1, day=day)


# By order key: the text of a distance, and the point that far (sign 1 or -1) from a value.
DISTANCES = {
    "n": [("3", lambda v, s: v + 3 * s), ("2.5", lambda v, s: v + 2.5 * s)],
    "edge": [("1", lambda v, s: v + s)],
    "money": [("1.255", lambda v, s: v + Decimal("1.255") * s), ("0", lambda v, s: v)],
    "wide": [("0.0001", lambda v, s: v + Decimal("0.0001") * s)],
    "real": [("1.5", lambda v, s: v + 1.5 * s)],
    "day": [("7", lambda v, s: v + timedelta(7 * s)), ("INTERVAL 1 MONTH", add_months)],
    "time": [
        ("INTERVAL 30 HOURS", lambda v, s: v + timedelta(hours=30 * s)),
        ("INTERVAL 1 MONTH", add_months),
    ],
}


class Partition:
    def __init__(self, members, order):
        self.rows, self.order, self.peers = members, order, []
        for _, group in groupby(members, lambda row: [row[key[0]] for key in order]):
            first, count = len(self.peers), len(list(group))
            self.peers += [(first, first + count)] * count

    def range_edge(self, i, is_end, sign, move):
        name, descending, nulls_last = self.order[0]
        if self.rows[i][name] is None:
            return self.peers[i][is_end]
        point = move(self.rows[i][name], -sign if descending else sign)
        before = [[operator.lt, operator.le], [operator.gt, operator.ge]][descending][is_end]
        return sum(not nulls_last if r[name] is None else before(r[name], point) for r in self.rows)


def random_edge(unit, order, is_end, sign):
    word = "PRECEDING" if sign < 0 else "FOLLOWING"
    if abs(sign) == 2:
        return f"UNBOUNDED {word}", lambda p, i: len(p.rows) * is_end
    if sign == 0:
        return "CURRENT ROW", lambda p, i: i + is_end if unit == "ROWS" else p.peers[i][is_end]
    if unit == "ROWS":
        count = random.choice([0, 1, 2, 5, 300])
        return f"{count} {word}", lambda p, i: max(i + is_end + sign * count, 0)
    text, move = random.choice(DISTANCES[order[0][0]])
    return f"{text} {word}", lambda p, i: p.range_edge(i, is_end, sign, move)


def random_frame(order):
    unit = random.choice(["ROWS", "ROWS", "RANGE", "RANGE", None])
    if not unit:
        return "", lambda p, i: p.rows[: p.peers[i][1]]
    distant = unit == "ROWS" or (len(order) == 1 and order[0][0] in DISTANCES)
    start = random.choice([-2, -1, -1, 0, 1] if distant else [-2, 0])
    end = random.choice([s for s in ([-1, 0, 1, 1, 2] if distant else [0, 2]) if s >= start])
    (low, first), (high, last) = (
        random_edge(unit, order, 0, start),
        random_edge(unit, order, 1, end),
    )
    return f"{unit} BETWEEN {low} AND {high}", lambda p, i: p.rows[first(p, i) : last(p, i)]


def values(frame, name):
    return [row[name] for row in frame if row[name] is not None]


def over(name, function, fewest=1):
    return lambda frame: function(v) if len(v := values(frame, name)) >= fewest else None


def nth(items, index, default=None):
    return items[index] if -len(items) <= index < len(items) else default


def extreme_by(choose, name, by):
    def compute(frame):
        rank = over(by, choose)(frame)
        return over(name, choose)([row for row in frame if rank is not None and row[by] == rank])

    return compute


def average(amounts):
    return (sum(amounts) / len(amounts)).quantize(Decimal("0.000001"), ROUND_HALF_UP) + 0


def deviation(numbers):
    mean = sum(numbers) / len(numbers)
    return math.sqrt(sum((x - mean) ** 2 for x in numbers) / (len(numbers) - 1))


def ntile(p, i, buckets):
    return sorted(place % buckets + 1 for place in range(len(p.rows)))[i]


OF_FRAME = {
    "count(*)": len,
    "count(text)": lambda frame: len(values(frame, "text")),
    "count(*) FILTER (WHERE flag)": lambda frame: sum(values(frame, "flag")),
    "count_if(n > 0)": lambda frame: sum(n > 0 for n in values(frame, "n")),
    "sum(n)": over("n", sum),
    "sum(wide)": over("wide", lambda amounts: sum(amounts) + 0),
    "sum(money) FILTER (WHERE flag)": lambda f: over("money", sum)([r for r in f if r["flag"]]),
    "sum(real)": over("real", sum),
    "avg(money)": over("money", average),
    "stddev(real)": over("real", deviation, 2),
    "min(text)": over("text", min),
    "max(time)": over("time", max),
    "min_by(id, n)": extreme_by(min, "id", "n"),
    "max_by(text, money)": extreme_by(max, "text", "money"),
    "bool_and(flag)": over("flag", all),
    "bool_or(flag)": over("flag", any),
    "first_value(text)": lambda frame: nth(frame, 0, {}).get("text"),
    "last_value(money)": lambda frame: nth(frame, -1, {}).get("money"),
    "nth_value(n, 3)": lambda frame: nth(frame, 2, {}).get("n"),
    "first_value(day) IGNORE NULLS": lambda frame: nth(values(frame, "day"), 0),
    "last_value(text) IGNORE NULLS": lambda frame: nth(values(frame, "text"), -1),
    "nth_value(n, 3) IGNORE NULLS": lambda frame: nth(values(frame, "n"), 2),
}
OF_PARTITION = {
    "count(DISTINCT text)": lambda frame: len(set(values(frame, "text"))),
    "median(real)": over("real", statistics.median),
}
RANKINGS = {
    "row_number()": lambda p, i: i + 1,
    "rank()": lambda p, i: p.peers[i][0] + 1,
    "dense_rank()": lambda p, i: len(set(p.peers[: i + 1])),
}
OF_PLACE = RANKINGS | {
    "percent_rank()": lambda p, i: p.peers[i][0] / max(len(p.rows) - 1, 1),
    "cume_dist()": lambda p, i: p.peers[i][1] / len(p.rows),
    "ntile(7)": lambda p, i: ntile(p, i, 7),
    "lag(text)": lambda p, i: nth(p.rows[:i], -1, {}).get("text"),
    "lead(n, 150, id)": lambda p, i: nth(p.rows, i + 150, {"n": p.rows[i]["id"]})["n"],
    "lag(n, -2)": lambda p, i: nth(p.rows, i + 2, {}).get("n"),
    "lag(n, 2) IGNORE NULLS": lambda p, i: nth(values(p.rows[:i], "n"), -2),
    "lead(text, 2, '-') IGNORE NULLS": lambda p, i: nth(values(p.rows[i + 1 :], "text"), 1, "-"),
}


def random_window():
    keys = random.choice([[], [], ["k"], ["k"], ["text"], ["flag", "k"]])
    order = random_order(random.choice([0, 1, 1, 1, 1, 2]))
    members = ordered(rows, [(key, False, False) for key in keys] + order)
    groups = groupby(members, lambda row: [row[key] for key in keys])
    clauses = {"PARTITION BY": keys, "ORDER BY": order_sql(order)}
    text = " ".join(f"{words} {', '.join(items)}" for words, items in clauses.items() if items)
    return text, order, [Partition(list(group), order) for _, group in groups]


def column(call, window):
    text, order, partitions = window
    frame_text, frame = random_frame(order) if call in OF_FRAME else ("", lambda p, i: p.rows)
    if call in OF_PARTITION:
        frame_text = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
    of_frame = (OF_FRAME | OF_PARTITION).get(call)
    compute = OF_PLACE.get(call) or (lambda p, i: of_frame(frame(p, i)))
    results = {row["id"]: compute(p, i) for p in partitions for i, row in enumerate(p.rows)}
    return f"{call} OVER ({text} {frame_text})", results


def case(calls, windows, top=None):
    columns = [column(call, windows[i % len(windows)]) for i, call in enumerate(calls)]
    window = {"columns": [f"{text} AS c{i}" for i, (text, _) in enumerate(columns)]}
    select = ["id"] + [f"c{i}" for i in range(len(columns))]
    expected = [[key] + [results[key] for _, results in columns] for key in columns[0][1]]
    if top:
        window["top"] = top
        expected = [row for row in expected if row[1] <= top]
    return [{"read": "base.a"}, {"window": window}, {"select": select}], expected


calls = [*OF_FRAME, *OF_FRAME, *OF_FRAME, *OF_PARTITION, *OF_PLACE] * SCALE
random.shuffle(calls)
cases = [
    case(calls[i : i + 5], [random_window() for _ in range(random.randint(1, 3))])
    for i in range(0, len(calls), 5)
]
for ranking in list(RANKINGS) * SCALE:
    cases.append(case([ranking, "rank()"], [random_window()], top=3))
    cases.append(case([ranking, "sum(n)"], [random_window(), random_window()], top=2))
check({"a": rows}, cases)
