"""ingot.sql and ingot.run, with pyarrow, Polars and DuckDB taking the result."""

# suite: peers
# modes: default
import contextlib
import http.server
import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

PEER = f"{os.environ['PEERS']}/bin/python"
if sys.argv[1:] != ["in-peer"]:
    os.environ["PYTHONPATH"] = f"{os.environ['SOURCE']}/python"
    os.execv(PEER, [PEER, __file__, "in-peer"])

import ingot  # noqa: E402

ENDLESS = "range(1000000000000)"
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored


def raised(kind, work):
    try:
        work()
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__}")


def threads():
    return len(os.listdir("/proc/self/task"))


# Nothing else is needed, and a result that is dropped or closed leaves no query behind.
alone = threads()
with ingot.sql(f"SELECT id FROM {ENDLESS}", threads=3) as result:
    assert threads() == alone + 1  # a range is one task, so no worker is started for it
assert "read or closed" in str(raised(ingot.Error, result.__arrow_c_stream__))
ingot.sql(f"SELECT id FROM {ENDLESS}").__arrow_c_stream__()
assert not {"pyarrow", "msgpack"} & {*sys.modules}
assert "libingot" in Path("/proc/self/maps").read_text()

import duckdb  # noqa: E402
import polars as pl  # noqa: E402
import pyarrow as pa  # noqa: E402


def by_pyarrow(result):
    table = pa.table(result)
    table.validate(full=True)
    return [tuple(row.values()) for row in table.to_pylist()]


def by_polars(result):
    return pl.DataFrame(result).rows()


def by_duckdb(result):
    return by_pyarrow(duckdb.sql("SELECT * FROM result").to_arrow_table())


READERS = by_pyarrow, by_polars, by_duckdb

# Every type with its extremes and NULLs: stored, where few values are coded, and as constants.
TYPES = "int boolean double decimal(18,2) decimal(38,4) string date timestamp".split()
LOW = -(2**63) + 1, True, 0.1, Decimal("-9999999999999999.99"), Decimal(f"-{'9' * 34}.9999")
HIGH = 2**63 - 1, False, -1e300, Decimal("0.05"), Decimal("0.0001")
ROWS = [
    (*LOW, "銀行", date(1, 1, 2), datetime(1, 1, 2, tzinfo=UTC)),
    (None,) * len(TYPES),
    (*HIGH, "", date(9999, 12, 30), datetime(9999, 12, 30, 23, 59, 59, 999999, UTC)),
]


def literal(row, column):
    value = ROWS[row][column]
    return f"CAST({'NULL' if value is None else repr(str(value))} AS {TYPES[column]})"


picked = ", ".join(
    f"CASE id % 3 WHEN 0 THEN {literal(0, i)} WHEN 2 THEN {literal(2, i)} END AS c{i}"
    for i in range(len(TYPES))
)
made = ingot.sql(f"CREATE TABLE t.all AS SELECT {picked} FROM range(21000)")
assert by_pyarrow(made) == [("t.all", 1, 21000, 0, 0)]
for read in READERS:
    assert read(ingot.sql("SELECT * FROM t.all")) == ROWS * 7000, read
    assert read(ingot.sql("SELECT * FROM t.all LIMIT 11 OFFSET 5")) == (ROWS * 6)[5:16], read
    assert read(ingot.sql("SELECT * FROM t.all WHERE c0 = 7")) == [], read
    for row, expected in enumerate(ROWS):
        constants = ", ".join(f"{literal(row, i)} AS c{i}" for i in range(len(TYPES)))
        assert read(ingot.sql(f"SELECT {constants} FROM range(9)")) == [expected] * 9, read

# A constant that no one array could hold in full.
huge = pa.RecordBatchReader.from_stream(ingot.sql("SELECT repeat('x', 400000) FROM range(8000)"))
assert len(huge.read_next_batch()[0][0].as_py()) == 400000
huge.close()

# Errors have Ingot's text, at once or from the reader.
assert 'did you mean "c0"' in str(raised(ingot.Error, lambda: ingot.sql("SELECT cc0 FROM t.all")))
assert "no lake" in str(raised(ingot.Error, lambda: ingot.sql("SELECT 1", lake="none", at="1")))
assert "zero byte" in str(raised(ingot.Error, lambda: ingot.sql("DELETE FROM t.all\0 WHERE c1")))
for read in READERS:
    late = ingot.sql(f"SELECT 1 / (id - 500000) AS n FROM {ENDLESS}")
    assert "by zero" in str(raised(Exception, lambda: read(late))), read
    once = ingot.sql("SELECT 1 AS n")
    assert read(once) == [(1,)]
    assert "read or closed" in str(raised(Exception, lambda: read(once))), read

with ingot.sql(f"SELECT id FROM {ENDLESS}") as result:
    reader = pa.RecordBatchReader.from_stream(result)
assert "interrupted" in str(raised(OSError, reader.read_all))

# A correction is made whether or not its result is read.
ingot.sql("DELETE FROM t.all WHERE c1")
assert by_polars(ingot.sql("SELECT count(*) FROM t.all")) == [(14000,)]
for commit in "1", 1:
    assert by_polars(ingot.sql("SELECT count(*) FROM t.all", at=commit)) == [(21000,)]

# A forked child lets go of a result whose query is still at work in its parent.
with ingot.sql("SELECT * FROM range(100000000)") as waiting:
    if (child := os.fork()) == 0:
        signal.alarm(60)
        del waiting._capsule
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

# Runs.
Path("in.csv").write_text("n\n1\n2\n3\n")
Path("pipeline.yaml").write_text("""
pipeline: p
lake: own
params: {least: {type: int, default: 0}, most: {type: int, default: 9}, program: cat}
tables:
  t.raw: {stages: [read_csv: in.csv, cast: {columns: {n: int}}, append]}
  t.big:
    stages: [read: {table: t.raw}, exec: [sh, -c, "${program}"], filter: "n > :least", overwrite]
checks:
  few: (SELECT count(*) FROM t.big) <= :most
""")
failed = raised(ingot.RunError, lambda: ingot.run(".", params={"most": 1}))
assert "few" in str(failed) and failed.summary["status"] == "FAILED"
assert "lest" in str(raised(ingot.Error, lambda: ingot.run(".", params={"lest": 1})))
done = ingot.run(
    Path("pipeline.yaml"), params={"least": 1, "program": None}, threads=2, memory=1 << 20
)
assert done.summary["status"] == "SUCCESS"
assert pl.DataFrame(done).select("name", "written").rows() == [("t.raw", 3), ("t.big", 2)]
assert by_duckdb(ingot.sql("SELECT n FROM t.big", lake="own")) == [(2,), (3,)]
ingot.run(".", lake="other", select="t.raw", defer_checks=True)
built = {row[0] for row in by_pyarrow(ingot.sql("SHOW TABLES", lake="other"))}
assert built & {"t.raw", "t.big"} == {"t.raw"}, built
dry = ingot.run(".", lake="none", exclude="t.big", defer_checks=True, dry_run=True).summary
assert [(d["table"], d["added"]) for d in dry["differences"]] == [("t.raw", 3)], dry
assert not Path("none").exists()
assert "--prune" in str(raised(ingot.Error, lambda: ingot.run(".", select="t", prune=True)))
assert "--publish" in str(raised(ingot.Error, lambda: ingot.run(".", dry_run=True, publish=True)))


# This process keeps a plugin's old code, which must not pass for the new file's.
def compile_library(name, *words):
    include = f"-I{os.environ['SOURCE']}/core/include"
    subprocess.run(["cc", "-shared", "-fPIC", include, "-o", name, *words], check=True)


def compile_factor(factor):
    Path("factor.c").write_text(f"int linked_factor(void) {{ return {factor}; }}")
    compile_library("libfactor.so", "factor.c")


TOTAL = f"{os.environ['SOURCE']}/tests/plugins/total.c"
LINKED = "-DLINKED", "-L.", "-lfactor", f"-Wl,-rpath,{os.getcwd()}"
compile_factor(2)
compile_library("total.so", TOTAL, *LINKED, f"-L{os.environ['BUILD']}/lib/.libs", "-lingot")
Path("total.yaml").write_text(
    "{plugins: [.], tables: {t.sum: {stages: [sql: SELECT 5 AS n, total: x, overwrite]}}}"
)
ingot.run("total.yaml")
ingot.run("total.yaml")
compile_factor(3)
assert "libfactor.so was replaced" in str(raised(ingot.Error, lambda: ingot.run("total.yaml")))
compile_library("total.so", TOTAL)
assert "total.so was replaced" in str(raised(ingot.Error, lambda: ingot.run("total.yaml")))
assert by_polars(ingot.sql("SELECT x FROM t.sum")) == [(10,)]


# Two runs at once read one URL, and each gets an answer of its own.
class Counter(http.server.BaseHTTPRequestHandler):
    numbers = itertools.count(1)

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'[{"n": %d}]' % next(self.numbers))


server = http.server.HTTPServer(("127.0.0.1", 0), Counter)
threading.Thread(target=server.serve_forever, daemon=True).start()
Path("web.yaml").write_text(f"""
pipeline: web
params: {{program: cat}}
tables:
  t.web:
    stages:
      - read_http: {{url: "http://127.0.0.1:{server.server_port}/"}}
      - exec: [sh, -c, "${{program}}"]
      - overwrite
""")
os.mkfifo("gate")
with ThreadPoolExecutor(1) as pool:
    first = pool.submit(ingot.run, "web.yaml", lake="a", params={"program": "cat gate -"})
    with open("gate", "w"):
        ingot.run("web.yaml", lake="b")
    first.result()
server.shutdown()
for lake, number in ("a", "1"), ("b", "2"):
    assert by_polars(ingot.sql("SELECT n FROM t.web", lake=lake)) == [(number,)]


# Ctrl-C, before the first row, inside each reader, and in a run. No `except Exception` hides it.
def press_soon():
    subprocess.Popen(["sh", "-c", f"sleep 0.3; kill -INT {os.getpid()}"])


def interrupt(work):
    def heedless():
        press_soon()
        with contextlib.suppress(Exception):
            work()

    raised(KeyboardInterrupt, heedless)


interrupt(lambda: ingot.sql(f"SELECT max(id) FROM {ENDLESS}"))
for read in by_pyarrow, by_polars:
    interrupt(lambda: read(ingot.sql(f"SELECT id FROM {ENDLESS} WHERE id < 10")))
with ingot.sql(f"SELECT id FROM {ENDLESS}") as result:
    endless = duckdb.from_arrow(result).max("id")
    press_soon()
    stopped = raised(BaseException, endless.fetchall)  # DuckDB has an error of its own for it
assert "interrupt" in repr(stopped).lower(), stopped
interrupt(lambda: ingot.run(".", params={"program": "exec sleep 1000"}))
assert by_polars(ingot.sql("SELECT n FROM t.big", lake="own")) == [(2,), (3,)]
Path("roles.yaml").write_text("""
pipeline: roles
tables: {r.t: {stages: [{sql: "SELECT explode(array('a', 'b')) AS k"}, overwrite]}}
access: {r: {read: [r], rows: {r.t: k = user_attribute('k')}}}""")
ingot.run("roles.yaml", lake="roles")
assert by_polars(ingot.sql("SELECT k FROM t", lake="roles", role="r", attributes={"k": "b"})) == [
    ("b",)
]
subprocess.run(["ingot", "verify", "--lake=own"], check=True, capture_output=True)
