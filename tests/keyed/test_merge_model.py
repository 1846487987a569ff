"""merge and dedupe against a dictionary, over random loads. SWEEP_EFFORT sets how many."""
# modes: tiny spill

import os
import random
from collections import namedtuple
from pathlib import Path

from support import ROUNDS, expect, ingot, query, write_csv

Row = namedtuple("Row", "id part version op serial")
PIPELINE = """
pipeline: model
tables:
  bronze.rows:
    stages:
      - read_csv: {path: "FOLDER/*.csv"}
      - append
  silver.merged:
    stages:
      - read: {table: bronze.rows, rows: new}
      - cast: {columns: {part: int, version: int}}
      - merge: {key: [id, part], order: [version], delete_when: op = 'D'}
  silver.merged_again:
    stages:
      - read: {table: bronze.rows}
      - cast: {columns: {part: int, version: int}}
      - merge: {key: [id, part], order: [version], delete_when: op = 'D'}
  silver.last:
    stages:
      - read: {table: bronze.rows}
      - dedupe: {key: [id, part], null_keys: equal}
      - overwrite
"""


def random_rows(rng, first, count, keys):
    for serial in range(first, first + count):
        key = 0 if serial % 2 else rng.randrange(keys)
        name = None if key == 1 else "a-key-too-long-for-two-words-" * (key % 2) + str(key // 3)
        yield Row(name, key % 3, rng.choice([None, 1, 2, 3, 10]), rng.choice("UUUD"), serial)


def play(seed, count, keys, loads):
    rng = random.Random(seed)
    name = f"case{seed}"
    lake = f"{name}.lake"
    Path("p.yaml").write_text(PIPELINE.replace("FOLDER", name))
    rows = []
    for load in range(loads):
        rows += random_rows(rng, len(rows), count, keys)
        write_csv(f"{name}/{load}.csv", ",".join(Row._fields), rows[-count:])
        ingot("run", "p.yaml", "--lake", lake)
    newest = {row[:2]: row for row in sorted(rows, key=lambda row: row.version or 0)}
    merged = [row for row in newest.values() if row.id and row.op != "D"]
    columns = ", ".join(Row._fields)
    for table in "merged", "merged_again":
        expect(query(f"SELECT {columns} FROM silver.{table}", lake), merged, f"{table}, {seed}")
    last = sorted({row[:2]: row for row in rows}.values(), key=lambda row: row.serial)
    expect(query(f"SELECT {columns} FROM silver.last", lake), last, f"last, {seed}", ordered=True)


for turn in range(ROUNDS):
    play(turn, count=300, keys=150, loads=4)
if "INGOT_MEMORY" in os.environ:  # more than a partition may hold, half of it under one key
    play(-1, count=20_000, keys=15_000, loads=2)
