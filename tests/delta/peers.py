"""For peers.t. delta-rs reads with its own engine, or with pyarrow's, which lacks vectors.
ClickHouse reads in one process for all."""

import json
import os
import shutil
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import logs
import pyarrow as pa
import pyarrow.parquet as pq
from compare import query, read, same
from deltalake import DeltaTable, QueryBuilder, write_deltalake

NODE = subprocess.Popen(
    ["node", Path(__file__).with_name("clickhouse.js")],
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    text=True,
)


def ingot(*words):
    subprocess.run(["ingot", *words], check=True, stdout=subprocess.DEVNULL)


def run(**tables):
    lines = "".join(f"  x.{name}: {{stages: [{stages}]}}\n" for name, stages in tables.items())
    Path("pipeline.yaml").write_text("pipeline: p\ntables:\n" + lines)
    ingot("run", "pipeline.yaml", "--quiet")


def select(path, version=None):
    engine = QueryBuilder()
    # With several, delta-rs 1.5 lays a deletion vector over batches that are out of order.
    engine.execute("SET datafusion.execution.target_partitions = 1").read_all()
    engine.register("t", DeltaTable(path, version=version))
    return pa.table(engine.execute("SELECT * FROM t").read_all())


def clickhouse(path, version=-1, columns="*"):
    print(
        f"SELECT {columns} FROM deltaLakeLocal('{os.path.abspath(path)}')"
        " INTO OUTFILE 'out.parquet' TRUNCATE FORMAT Parquet SETTINGS"
        f" output_format_parquet_string_as_string = 0, delta_lake_snapshot_version = {version}",
        file=NODE.stdin,
        flush=True,
    )
    error = json.loads(NODE.stdout.readline())
    assert error is None, (path, version, error)
    return pq.read_table("out.parquet")


def equal(actual, expected, what):
    keys = [(f.name, "ascending") for f in expected.schema if not pa.types.is_nested(f.type)]
    ordered = (t.cast(expected.schema).sort_by(keys) for t in (actual, expected))
    same(*ordered, what)


# ---- Ingot writes ----

ingot("sql", "CREATE TABLE t.odd AS SELECT id, double(if(id = 0, 'inf', '1')) AS d FROM range(2)")
ingot("sql", "CREATE TABLE t.long AS SELECT concat(repeat('xé', 40), id) AS s FROM range(2)")
NAMES = "all", "nested", "odd", "long"
run(**{name: f"read: t.{name}, write_delta: {name}" for name in NAMES})
for name in NAMES:
    expected, files = query(f"SELECT * FROM t.{name}"), DeltaTable(name).to_pyarrow_dataset()
    same(select(name), expected, name)
    same(files.to_table(), expected, name)
    for column in expected.column_names * (name != "nested"):  # statistics hide no row
        for value in expected[column].drop_null():
            assert files.filter(pa.dataset.field(column) == value).count_rows(), (column, value)

# ClickHouse has no dates before 1900, and no NULL for an array, a map or a struct.
for name in NAMES:
    expected = query(f"SELECT * {'EXCEPT (day)' * (name == 'all')} FROM t.{name}")
    found = clickhouse(name, columns=", ".join(expected.column_names)).cast(expected.schema)
    held = [0, 2] if name == "nested" else list(range(len(expected)))
    same(found.take(held), expected.take(held), name)

STEPS = [
    "CREATE TABLE t.rows AS SELECT id, CAST(id / 4 AS decimal(12,2)) AS amount FROM range(70000)",
    "DELETE FROM t.rows WHERE id % 9 = 0",
    "DELETE FROM t.rows WHERE id BETWEEN 40 AND 69990",
    "INSERT INTO t.rows VALUES (-1, 2.5)",
    "MERGE INTO t.rows r USING (SELECT id * 2 AS id, 7 AS amount FROM range(9)) s ON r.id = s.id"
    " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
    "ALTER TABLE t.rows ADD COLUMN note string",
    "UPDATE t.rows SET note = 'é' WHERE id < 5",
    "RESTORE",
    "INSERT INTO t.rows (id) VALUES (-3)",
    "OPTIMIZE",
    "DELETE FROM t.rows WHERE id = 3",
    "INSERT INTO t.rows (id) VALUES (-2)",
    "ALTER TABLE t.rows RENAME COLUMN amount TO total",
    "DELETE FROM t.rows",
]
history = []
for step in STEPS:
    if step == "RESTORE":
        ingot("restore", "t.rows", "--version", "4")
    elif step == "OPTIMIZE":
        DeltaTable("plain").optimize.compact()
        assert DeltaTable("plain").history(1)[0]["operation"] == "OPTIMIZE"
    else:
        ingot("sql", step)
    run(
        a="read: t.rows, write_delta: plain",
        b="read: t.rows, write_delta: {path: marked, deletion_vectors: true}",
    )
    history += [
        (p, DeltaTable(p).version(), query("SELECT * FROM t.rows")) for p in ("plain", "marked")
    ]
for path, version, expected in history:
    for reader in select, clickhouse:
        found = reader(path, version).cast(expected.schema).sort_by("id")
        assert found.equals(expected.sort_by("id")), (reader, path, version)
for path, version, expected in history:
    if version == 10:  # from the checkpoint alone
        for old in Path(path, "_delta_log").glob("*0?.json"):
            old.unlink()
        equal(select(path, 10), expected, path)
        equal(clickhouse(path, 10), expected, path)
assert all(Path(path, "_delta_log/_last_checkpoint").exists() for path in ("plain", "marked"))
assert DeltaTable("plain").vacuum(0, dry_run=False, enforce_retention_duration=False)
run(a="sql: SELECT 1 AS id, write_delta: plain")
assert select("plain").to_pylist() == clickhouse("plain").to_pylist() == [{"id": 1}]

# ---- delta-rs writes ----


def rows(*ids, **more):
    return pa.table(
        {
            "id": pa.array(ids, pa.int32()),
            "day": [date(2025, 1, 1 + i % 2) for i in ids],
            "branch": [["a b/%", None, "é"][i % 3] for i in ids],
            "amount": pa.array([Decimal(i) / 4 for i in ids], pa.decimal128(12, 2)),
            "at": [datetime(2025, 1, 1, 0, 0, i, 5, UTC) for i in ids],
            "tags": [{"names": [str(i)], "n": i} for i in ids],
        }
        | more
    )


def follow(what):
    run(followed="read_delta: theirs, append")
    expected = DeltaTable("theirs").to_pyarrow_table()
    equal(read("theirs"), expected, what)
    equal(query(f"SELECT {', '.join(expected.column_names)} FROM x.followed"), expected, what)


def table():
    return DeltaTable("theirs")


write_deltalake("theirs", rows(*range(8)), partition_by=["day", "branch"])
follow("first")
write_deltalake("theirs", rows(*range(8, 16)), mode="append")
follow("append")
table().optimize.compact()
follow("optimize")
merge = table().merge(rows(3, 20), "s.id = t.id", source_alias="s", target_alias="t")
merge.when_matched_update({"amount": "99"}).when_not_matched_insert_all().execute()
follow("merge")
table().delete("id < 3")
follow("delete")
table().restore(1)
follow("restore")
write_deltalake("theirs", rows(30, note=["new"]), mode="append", schema_mode="merge")
follow("column")
table().delete("id = 9")
table().create_checkpoint()
log = Path("theirs/_delta_log")
for old in sorted(log.glob("*.json"))[:-1]:
    old.unlink()
follow("cleaned")

# The same checkpoint with its files in a sidecar, and in two parts.
(whole,) = log.glob("*.checkpoint.parquet")
actions = pq.read_table(whole, columns=["protocol", "metaData", "add"])
stem, expected = str(whole)[: -len("parquet")], read("theirs")
os.mkdir(log / "_sidecars")
pq.write_table(actions.select(["add"]), log / "_sidecars/files.parquet")
sidecar = pa.array([{"path": "files.parquet"}] + [None] * (len(actions) - 1))
pq.write_table(actions.select(["protocol", "metaData"]).append_column("sidecar", sidecar), whole)
equal(read("theirs"), expected, "sidecar")
whole.unlink()
shutil.rmtree(log / "_sidecars")
for number, part in enumerate([actions[:3], actions[3:]], 1):
    pq.write_table(part, f"{stem}{number:010}.{2:010}.parquet")
equal(read("theirs"), expected, "parts")

# ---- Tables made by hand ----


def written(name, values, **more):
    """As logs.add, whose files lack figures that only other readers need."""
    os.makedirs("d", exist_ok=True)
    schema = pa.schema([pa.field("v", pa.int64(), metadata={"PARQUET:field_id": "7"})])
    pq.write_table(pa.table([values], schema), f"d/{name}")
    return logs.add(name, **more)


def agree(version, *actions, expected, **more):
    logs.commit(version, *actions, **more)
    for reader in read, clickhouse:
        found = sorted(tuple(row.values()) for row in reader("d").to_pylist())
        assert found == [row if isinstance(row, tuple) else (row,) for row in expected], (
            reader,
            found,
        )


FEATURES = logs.protocol("deletionVectors", "v2Checkpoint")
agree(
    0,
    FEATURES,
    logs.metadata(),
    written("a", [1, 2, 3, 4]),
    written("b", [5]),
    expected=[1, 2, 3, 4, 5],
)
inline = logs.vector(logs.bitmap(1), 1)
agree(1, logs.remove("a"), logs.add("a", deletionVector=inline), expected=[1, 3, 4, 5])
stored = logs.vector(logs.bitmap(0, 2, runs=True), 3, stored=True)
marked = logs.add("a", deletionVector=stored)
agree(2, logs.remove("a", deletionVector=inline), marked, expected=[4, 5])

# V2 checkpoints: with the files in it, and then in a sidecar.
V2 = "checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json"
for version in 3, 4:
    shutil.rmtree("d/_delta_log")
    logs.commit(version, {"commitInfo": {}})
    files = [marked, written("c", [version + 3])]
    if version == 4:
        os.mkdir("d/_delta_log/_sidecars")
        sidecar = Path("d/_delta_log/_sidecars/s.parquet")
        kind = pq.read_schema(next(Path("marked/_delta_log").glob("*.parquet"))).field("add")
        pq.write_table(pa.Table.from_pylist(files, pa.schema([kind])), sidecar)
        files = [
            {
                "sidecar": {
                    "path": sidecar.name,
                    "sizeInBytes": sidecar.stat().st_size,
                    "modificationTime": 0,
                }
            }
        ]
    head = {"checkpointMetadata": {"version": version}}
    agree(version, head, FEATURES, logs.metadata(), *files, ending=V2, expected=[4, version + 3])

# Column mapping, with a partition and a rename. The files' column is `v`, with the id 7.
# ClickHouse goes by that name in either mode.
for mode in "name", "id":
    shutil.rmtree("d")
    files = [logs.protocol("columnMapping"), written("a", [1, 2], partitionValues={"p": "9"})]
    for version, name in enumerate(["old", "new"]):
        columns = logs.field(name, "long", "v", 7), logs.field("part", "long", "p", 2)
        about = logs.metadata(*columns, by=["part"], mode=mode, maxColumnId=7)
        agree(version, about, *files[2 * version :], expected=[(1, 9), (2, 9)])
        assert read("d").column_names == clickhouse("d").column_names == [name, "part"]

NODE.communicate()
