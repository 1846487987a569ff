"""Sources and exports on MinIO and Azurite. What is expected comes from the same files in a local
folder, and from pyarrow and delta-rs."""

# suite: services
# modes: default

import bz2
import gzip
import itertools
import json
import os
import random
import re
import subprocess
import sys
import traceback
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
from lake.object_stores import BUCKET, Proxy, Request, key_of, services

# Nothing of the user's own may send a request anywhere else.
CLEAN = {k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "AZURE_", "INGOT_A"))}
BANK = Path(__file__).parents[2] / "pipelines/reconciliation"
BIG_ROWS = 30000
numbers = itertools.count()


def peer(code):
    python = Path(os.environ.get("PEERS", Path.home() / ".cache/ingot-ci/peers"), "bin/python")
    return subprocess.run([python, "-c", code], check=True, stdout=subprocess.PIPE).stdout


class Site:
    """A folder with a lake, and a prefix in a store."""

    def __init__(self, service):
        self.service = service
        self.folder = Path(f"site{next(numbers)}").resolve()
        self.prefix = f"odd é+&={self.folder.name}"
        self.url = f"{service.scheme}://{BUCKET}/{self.prefix}"
        self.proxy = Proxy(service)
        (self.folder / "tmp").mkdir(parents=True)
        self.env = CLEAN | service.environment(self.proxy.server_port)
        self.env |= {"INGOT_CACHE": str(self.folder), "TMPDIR": str(self.folder / "tmp")}
        self.env |= {"INGOT_LAKE": "lake", "INGOT_STORE_TRIES": "2", "INGOT_PYTHON": sys.executable}

    def ingot(self, *words, fails=None):
        self.proxy.requests.clear()
        self.process = subprocess.Popen(
            ["ingot", *words],
            cwd=self.folder,
            env=self.env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        out, error = self.process.communicate()
        assert bool(self.process.returncode) == (fails is not None), (words, out, error)
        assert (fails or "") in out + error and self.service.secret not in out + error, error
        return out + error if fails else out

    def sql(self, query):
        return self.ingot("sql", query, "--format", "csv")

    def pipeline(self, **tables):
        tables = {name.replace("_", "."): {"stages": stages} for name, stages in tables.items()}
        (self.folder / "p.yaml").write_text(json.dumps({"tables": tables}, ensure_ascii=False))

    def run(self, *words, fails=None):
        return self.ingot("run", "p.yaml", *words, fails=fails)

    def source(self, stage, name, **options):
        return {stage: {"path": f"{self.url}/{name}", "quiet": "0s"} | options}

    def put(self, name, data):
        self.service.call("PUT", f"{self.prefix}/{name}", data)

    def get(self, name):
        return self.service.call("GET", f"{self.prefix}/{name}")

    def keys(self, folder=""):
        return sorted(self.service.keys(f"{self.prefix}/{folder}".rstrip("/")))

    def upload(self, *patterns):
        for path in (path for pattern in patterns for path in Path("in").glob(pattern)):
            if path.is_file():
                self.put(path.relative_to("in"), path.read_bytes())

    def download(self, folder):
        for name in self.keys(folder):
            (self.folder / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / folder / name).write_bytes(self.get(f"{folder}/{name}"))
        return str(self.folder / folder)

    def fetched(self):
        ranges = (re.findall(r"\d+", each.headers.get("range", "")) for each in self.proxy.requests)
        return sum(int(ends[1]) - int(ends[0]) + 1 for ends in ranges if ends)


def make_files():
    noise = random.Random(1)
    Path("in").mkdir()
    rows = (f"{n},{noise.randbytes(50).hex()}\n" for n in range(BIG_ROWS))
    big = ("id,text\n" + "".join(rows)).encode()
    for name, data in {
        "big.csv": big,
        "big.csv.gz": gzip.compress(big, 1),
        "small.csv.bz2": bz2.compress(b"id\n7\n"),
        "a.jsonl": b'{"id": 1, "a": {"b": 2}}\n',
        "names.dat": b"ANN  001\nBOB  002\n",
        "names.cpy": b"       01 R.\n          05 WHO PIC X(5).\n          05 N PIC 9(3).\n",
        "day.xml": (BANK / "sample/camt/2025-03-07.xml").read_bytes(),
        "day.txt": (BANK / "sample/mt940/2025-03-07.sta").read_bytes(),
    }.items():
        Path("in", name).write_bytes(data)
    with zipfile.ZipFile("in/both.zip", "w") as archive:
        archive.writestr("1.csv", "id\n1\n")
        archive.writestr("2.csv", "id\n2\n")
    book = openpyxl.Workbook()
    book.active.append(["id"])
    book.active.append([5])
    book.save("in/book.xlsx")
    peer("""
import pyarrow as pa, pyarrow.csv, pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
pq.write_table(pa.csv.read_csv("in/big.csv"), "in/big.parquet", compression="none",
               row_group_size=25000, data_page_size=50000)
table = pa.table({"id": [1, 2, 3], "day": ["a b", "c", "c"]})
pq.write_to_dataset(table, "in/hive", ["day"])
write_deltalake("in/delta", table, partition_by=["day"])
DeltaTable("in/delta").create_checkpoint()
DeltaTable("in/delta").delete("id = 2")
pq.write_table(pq.read_table("in/big.parquet"), "in/same.pq")
pq.write_table(pq.read_table("in/big.parquet")[1:], "in/other.pq")
write_deltalake("in/steps", table)
write_deltalake("in/steps", pa.table({"id": [4, 5], "day": ["d", "d"]}), mode="append")
DeltaTable("in/steps").delete("id = 4")
DeltaTable("in/steps").create_checkpoint()
""")


def test_every_reader_gives_what_it_gives_locally(site):
    site.upload("**/*")
    sources = [
        ("read_csv", "big.csv"),
        ("read_csv", "*.csv.gz"),
        ("read_csv", "*.bz2"),
        ("read_csv", "*.zip/*.csv"),
        ("read_json", "a.jsonl"),
        ("read_xlsx", "*.xlsx"),
        ("read_parquet", "big.parquet"),
        ("read_parquet", "hive/**/*.parquet"),
        ("read_delta", "delta"),
        ("read_camt", "day.xml"),
        ("read_mt940", "day.txt"),
        ("read_fixed", "names.dat"),
    ]
    tables = {}
    for place, top in ("far", f"{site.url}/"), ("near", Path("in").resolve()):
        for n, (stage, name) in enumerate(sources):
            options = {"path": f"{top}/{name}"} | ({} if name == "delta" else {"quiet": "0s"})
            options |= {"copybook": f"{top}/names.cpy"} if stage == "read_fixed" else {}
            tables[f"{place}_t{n}"] = [{stage: options}, "append"]
            export = {"write_msgpack": f"{place}{n}"}
            tables[f"out{place}_t{n}"] = [{"read": f"{place}.t{n}"}, export]
    site.pipeline(**tables)
    site.proxy.rule = site.service.in_small_pages
    site.run()
    for n, source in enumerate(sources):
        far, near = ((site.folder / f"{place}{n}").read_bytes() for place in ("far", "near"))
        assert far == near and b"_source_file" in far, source
    site.run("--select", "far.*")
    touched = {key_of(request) for request in site.proxy.requests} - {site.service.top}
    assert all(re.search("/_delta_log/|cpy$", key) for key in touched), touched
    assert not list((site.folder / "tmp").iterdir())


def test_commands_fetch_what_they_need(site):
    site.upload("big.csv", "big.parquet", "delta/**/*", "hive/**/*", "names.*", "day.txt")
    total = f"s\n{sum(range(BIG_ROWS))}\n"
    assert site.sql(f"SELECT sum(id) AS s FROM '{site.url}/big.parquet'") == total
    assert site.fetched() < Path("in/big.parquet").stat().st_size / 4
    assert site.sql(f"SELECT id FROM '{site.url}/delta' ORDER BY id") == "id\n1\n3\n"
    site.ingot("sql", f"SELECT * FROM '{site.url}/delta/day=c/*.parquet'", fails="is a Delta table")
    site.pipeline(raw_t=[site.source("read_csv", "big.csv"), "append"])
    site.ingot("check", "p.yaml")
    assert site.fetched() < Path("in/big.csv").stat().st_size / 2
    for name in "hive", "names.dat", "day.t*":
        far, near = (
            site.ingot("profile", f"{top}/{name}", "--format", "csv")
            for top in (site.url, Path("in").resolve())
        )
        assert far == near
    assert f"{site.url}/hive/" in site.ingot("new", "pipeline", f"{site.url}/hive")


def test_deliveries(site):
    site.put("1.csv", b"id\n1\n")
    site.pipeline(raw_t=[site.source("read_csv", "*.csv"), "append"])
    site.run()
    site.run()
    assert len(site.proxy.requests) == 1 and not site.fetched()
    site.put("1.csv", b"id\n1\n2\n")
    site.put("2.csv", b"id\n3\n4\n")
    site.run()
    site.put("2.csv", b"id\n5\n6\n")
    site.run(fails="--replace")
    site.run("--replace", "2.csv")
    site.put("3.csv", b"id\n5\n6\n")
    site.run(fails="--skip")
    site.run("--skip", "3.csv")
    rows = "id,_source_file,_source_line\n1,1.csv,2\n2,1.csv,3\n5,2.csv,2\n6,2.csv,3\n"
    assert site.sql("SELECT * FROM raw.t ORDER BY id") == rows

    big = Path("in/big.csv").read_bytes()
    site.put("4.csv", big)
    site.run("--dry-run")
    assert len(big) <= site.fetched() < 2 * len(big), site.fetched()

    def replace_it(request):
        if request.headers.get("range", "").startswith(f"bytes={1 << 20}-"):
            site.put("4.csv", big.replace(b"a", b"b"))

    site.proxy.rule = replace_it
    site.run(fails="changed after it was listed")
    assert site.sql("SELECT * FROM raw.t ORDER BY id") == rows


def test_the_same_bytes_can_be_the_next_extract(site):
    site.put("1.csv", b"id\n1\n")
    site.pipeline(
        raw_t=[site.source("read_csv", "*.csv", rewritten="add", copies="load"), "append"]
    )
    site.run()
    site.put("1.csv", b"id\n1\n")
    site.run()
    assert site.sql("SELECT id FROM raw.t") == "id\n1\n1\n"


def test_control_files(site):
    site.put("1.csv", b"id\n1\n")
    site.put("1.ctl", b"2\n")
    control = {"ending": ".ctl", "count": 1}
    site.pipeline(raw_t=[site.source("read_csv", "1.csv", control_file=control), "append"])
    site.run(fails="its control file says 2")
    site.put("1.ctl", b"1\n")
    site.run()
    assert site.sql("SELECT id FROM raw.t") == "id\n1\n"


def test_mistakes(site):
    site.put("1.csv", b"id\n1\n")
    other = site.url.replace(f"az://{BUCKET}", f"abfss://{BUCKET}@bank.dfs.core.windows.net")
    source = [site.source("read_csv", "*.csv"), "append"]
    site.pipeline(raw_t=source, out_t=[{"read": "raw.t"}, {"write_csv": f"{other}/2.csv"}])
    site.run(fails="which also loads")
    if site.service.scheme == "az":
        container = f"http://127.0.0.1:{site.proxy.server_port}{site.service.top}"
        path = f"{container}/{site.prefix}/*.csv?{site.service.token()}"
        source = [{"read_csv": {"path": path, "quiet": "0s"}}, "append"]
        site.pipeline(raw_t=source, out_t=[{"read": "raw.t"}, {"write_csv": f"{site.url}/2.csv"}])
        assert "sig=" not in site.run(fails="which also loads")
    signed = f"{site.url}/1.csv?sv=1&sig=NotToBeShown"
    for stages in [{"read_csv": signed}, "append"], [{"sql": "SELECT 1"}, {"write_csv": signed}]:
        site.pipeline(raw_t=stages)
        assert "NotToBeShown" not in site.run(fails="takes no credential")
    assert not any("NotToBeShown" in request.target for request in site.proxy.requests)
    parts = {"write_parquet": {"path": site.url, "partition_by": "a"}}
    site.pipeline(out_t=[{"sql": "SELECT 1 AS a, 2 AS b"}, parts])
    site.run(fails="holds 1.csv, which no export wrote")
    assert site.keys() == ["1.csv"]
    assert site.sql(f"SELECT id FROM '{other}/1.csv'") == "id\n1\n"


def test_exports(site):
    files = {"csv": "csv", "json": "jsonl", "msgpack": "msgpack", "parquet": "parquet"}
    files |= {"hdf5": "h5", "xlsx": "xlsx"}

    def export(values):
        tables = {"gold_t": [{"sql": f"SELECT * FROM (VALUES {values}) t(id, day)"}, "overwrite"]}
        sinks = [{f"write_{kind}": f"{site.url}/t.{end}"} for kind, end in files.items()]
        sinks += [{f"write_{kind}": f"t.{end}"} for kind, end in files.items()]
        sinks += [{"write_parquet": {"path": f"{site.url}/hive", "partition_by": "day"}}]
        sinks += [{"write_delta": f"{site.url}/delta"}]
        sinks += [{"write_delta": {"path": f"{site.url}/marked", "deletion_vectors": True}}]
        site.pipeline(
            **tables, **{f"out_t{n}": [{"read": "gold.t"}, s] for n, s in enumerate(sinks)}
        )

    export("(1, 'a'), (2, 'b'), (3, 'c')")
    site.run("--dry-run")
    assert site.keys() == []
    site.run()
    site.ingot("clone", "lake", "copy")
    export("(1, 'a'), (3, 'c'), (4, 'd')")
    site.run("--lake", "copy")
    assert {request.method for request in site.proxy.requests} <= {"GET", "HEAD"}
    site.run()
    for end in "csv", "jsonl", "msgpack", "parquet":
        assert site.get(f"t.{end}") == (site.folder / f"t.{end}").read_bytes()
    assert site.get("t.h5").startswith(b"\x89HDF") and "_SUCCESS" in site.keys("hive")
    (site.folder / "far.xlsx").write_bytes(site.get("t.xlsx"))
    found = peer(f"""
import pyarrow as pa, pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder
print(sorted(tuple(row.values()) for row in pq.read_table({site.download("hive")!r}).to_pylist()))
for folder in {site.download("delta")!r}, {site.download("marked")!r}:
    rows = pa.table(QueryBuilder().register("t", DeltaTable(folder)).execute("SELECT * FROM t"))
    print(sorted(tuple(row.values()) for row in rows.to_pylist()))
""")
    assert found.decode().splitlines() == ["[(1, 'a'), (3, 'c'), (4, 'd')]"] * 3, found
    cells = list(openpyxl.load_workbook(site.folder / "far.xlsx").active.values)
    assert cells[1:] == [(1, "a"), (3, "c"), (4, "d")]
    assert site.sql(f"SELECT id FROM '{site.url}/marked' ORDER BY id") == "id\n1\n3\n4\n"
    site.ingot("export", "gold.t", f"{site.url}/again.csv")
    assert site.get("again.csv") == site.get("t.csv")
    site.ingot("report", "-o", f"{site.url}/report.html")
    assert b"</html>" in site.get("report.html")
    assert not list((site.folder / "tmp").iterdir())


def test_a_cut_upload_leaves_the_old_file(site):
    def export(number):
        rows = [{"sql": f"SELECT {number} AS n"}, "overwrite"]
        site.pipeline(gold_t=rows, out_t=[{"read": "gold.t"}, {"write_csv": f"{site.url}/t.csv"}])

    export(1)
    site.run()
    export(2)
    for rule in lambda _: "throttle", lambda _: site.process.kill() or "cut":
        site.proxy.rule = rule
        site.run(fails="")
        assert site.get("t.csv") == b"n\n1\n" and site.sql("SELECT n FROM gold.t") == "n\n2\n"
    site.proxy.rule = None
    site.run()
    assert site.get("t.csv") == b"n\n2\n" and site.keys() == ["t.csv"]
    assert len(site.proxy.requests) == 1


def test_a_delta_commit_is_made_once(site):
    def export(count):
        rows = {"sql": f"SELECT n FROM generate_series(1, {count}) t(n)"}
        site.pipeline(out_t=[rows, {"write_delta": f"{site.url}/d"}])

    def at_commit(act):
        def rule(request):
            is_commit = request.method == "PUT" and key_of(request).endswith(".json")
            return act(request) if is_commit else None

        site.proxy.rule = rule

    def commits():
        return [name for name in site.keys("d/_delta_log") if name.endswith(".json")]

    export(1)
    for fault in "drop", "lose":
        at_commit(lambda _, fault=fault: site.process.kill() or fault)
        site.run(fails="")
        while fault == "lose" and not commits():
            pass
    site.proxy.rule = None
    site.run()
    assert len(commits()) == len(site.keys("d/version-0")) - 1 == 1
    for count in range(2, 12):
        export(count)
        site.run()
    assert "_last_checkpoint" in site.keys("d/_delta_log") and len(commits()) == 11
    assert site.sql(f"SELECT count(*) AS c, sum(n) AS s FROM '{site.url}/d'") == "c,s\n11,66\n"

    export(12)
    at_commit(lambda _: site.put(f"d/_delta_log/{11:020}.json", b'{"commitInfo":{}}\n'))
    site.run(fails="someone else has written its version 11")
    assert site.keys("d/version-11") == []

    def unconditional(request):
        headers = {k: v for k, v in request.headers.items() if k == "content-length"}
        if request.method == "PUT":
            return site.service.signed(Request("PUT", request.target, headers, request.body))
        return None

    site.proxy.rule = unconditional
    site.run(fails="ignores the condition")
    assert len(commits()) == 12


def refusing(method, pattern, after=0):
    """A rule that refuses one such request."""
    seen = itertools.count()

    def rule(request):
        is_meant = request.method == method and re.search(pattern, key_of(request))
        return (400, [], b"") if is_meant and next(seen) == after else None

    return rule


def test_a_failure_hides_no_copy(site):
    big = Path("in/big.csv").read_bytes()
    site.put("1.csv", big)
    site.pipeline(raw_t=[site.source("read_csv", "*.csv"), "append"])
    site.run()
    site.put("2.csv", big)
    for after in range(3):
        site.proxy.rule = refusing("GET", "2.csv", after)
        site.run(fails="2.csv")
    site.proxy.rule = None
    site.run("--skip", "2.csv")
    assert site.sql("SELECT count(*) AS n FROM raw.t") == f"n\n{BIG_ROWS}\n"


def test_a_failure_is_no_missing_delta_file(site):
    site.upload("steps/*.parquet", f"steps/_delta_log/{0:020}.json")
    site.pipeline(raw_t=[{"read_delta": f"{site.url}/steps"}, "append"])
    site.run()
    site.upload("steps/_delta_log/*")
    added = re.search(r"part-[^\"]*", site.get(f"steps/_delta_log/{1:020}.json").decode())[0]
    for method, name in itertools.product(("HEAD", "GET"), ("01.json", added)):
        site.proxy.rule = refusing(method, name)
        site.run(fails=name)
    site.proxy.rule = None
    site.run()
    assert site.sql("SELECT id FROM raw.t ORDER BY id") == "id\n1\n2\n3\n5\n"

    site.pipeline(out_t=[{"sql": "SELECT 1 AS n"}, {"write_delta": f"{site.url}/d"}])
    site.run()
    before = site.keys("d")
    site.proxy.rule = refusing("HEAD", "part-")
    site.run(fails="part-")
    assert site.keys("d") == before


def test_parquet_is_fetched_once(site):
    big = Path("in/big.parquet").read_bytes()
    site.put("t.parquet", big)
    source = site.source("read_parquet", "t.parquet")
    site.pipeline(raw_ids=[source, {"select": ["id"]}, "overwrite"], raw_t=[source, "append"])
    site.run("--select", "raw.ids")
    assert site.fetched() < len(big) / 4, site.fetched()
    site.run("--select", "raw.t")
    assert site.fetched() < len(big) * 1.25, site.fetched()
    for again in big, Path("in/same.pq").read_bytes():
        site.put("t.parquet", again)
        site.run()
    site.put("t.parquet", Path("in/other.pq").read_bytes())
    site.run(fails="--replace")
    assert site.sql("SELECT count(*) AS n FROM raw.t") == f"n\n{BIG_ROWS}\n"


def test_a_half_written_folder_is_not_read(site):
    def export(n):
        rows = {"sql": f"SELECT {n} AS n, day FROM generate_series(1, {n}) t(day)"}
        site.pipeline(out_t=[rows, {"write_parquet": {"path": "${to}", "partition_by": "day"}}])
        text = json.loads((site.folder / "p.yaml").read_text()) | {
            "params": {"to": {"type": "path"}}
        }
        (site.folder / "p.yaml").write_text(json.dumps(text))
        return "--set", f"to={site.url}/hive/"

    def query(glob):
        return f"SELECT sum(n) AS s FROM '{site.url}/hive/{glob}.parquet'"

    site.run(*export(2))
    site.proxy.rule = refusing("PUT", "rows.parquet", after=2)
    site.run(*export(3), fails="hive")
    site.proxy.rule = None
    for glob in "**/*", "day=*/*", "day=1/*":
        site.ingot("sql", query(glob), fails="a job is still writing")
    site.run(*export(3))
    assert site.sql(query("day=?/*")) == "s\n9\n"

    def end_job_after_listing(request):
        if request.target.count("spark-staging"):
            site.put("hive/day=4/rows.parquet", site.get("hive/day=1/rows.parquet"))

    site.proxy.rule = end_job_after_listing
    site.ingot("sql", query("day=*/*"), fails="a job is still writing")

    def another_run(request):
        if key_of(request).endswith("day=1/rows.parquet"):
            site.put("hive/_temporary/ingot-other", b"")

    site.proxy.rule = another_run
    site.run(*export(2), fails="another run has written")
    assert "_SUCCESS" not in site.keys("hive")


def test_a_path_may_hold_a_question_mark(site):
    site.put("t/year=2025/day=1/a.parquet", next(Path("in/hive/day=c").iterdir()).read_bytes())
    paths = [f"{site.url}/t/year=202?/day=1/*.parquet"]
    if site.service.scheme == "az":
        container = f"http://127.0.0.1:{site.proxy.server_port}{site.service.top}"
        paths += [f"{container}?{site.service.token()}/{site.prefix}/t/year=2025/day=1/*.parquet"]
    for path in paths:
        assert site.sql(f"SELECT sum(id) AS s, max(year) AS y FROM '{path}'") == "s,y\n5,2025\n"


def attempt(case):
    test, service = case
    try:
        test(Site(service))
    except Exception:
        return f"{service.scheme} {test.__name__}\n{traceback.format_exc()}"
    return None


make_files()
with services() as both, ThreadPoolExecutor(4) as pool:
    tests = [test for name, test in list(globals().items()) if name.startswith("test_")]
    failures = list(filter(None, pool.map(attempt, itertools.product(tests, both))))
sys.exit("\n".join(failures) or None)
