# modes: default
"""Sorting by random keys agrees with Python's stable sort."""

import random

from harness import SCALE, check, order_sql, ordered, random_order, random_rows

rows = random_rows(900)


def random_case():
    order = random_order(random.randint(1, 3))
    limit = random.choice([None, None, 0, 1, 2, 40, 500, 5000])
    sort = {"by": order_sql(order)} | ({} if limit is None else {"limit": limit})
    stages = [{"read": "base.a"}, {"sort": sort}, {"select": ["id", "text"]}]
    return stages, [(row["id"], row["text"]) for row in ordered(rows, order)[:limit]]


check({"a": rows}, [random_case() for _ in range(20 * SCALE)])
