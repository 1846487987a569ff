"""Runs on Spark's executors, with an outside plugin and a key that must be shipped to them.

With SPARK_EFFORT it also kills an executor, and runs the bank and a lake on MinIO."""

# suite: services
# modes: default

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

HERE = Path(__file__).parent
SPARK = Path(os.environ["SPARK_ENV"])
if not Path(sys.executable).is_relative_to(SPARK):
    python = str(SPARK / "bin/python")
    os.environ |= {"JAVA_HOME": str(SPARK / "lib/jvm"), "PYTHON": python}
    os.environ["PYTHONPATH"] += f":{os.environ['BUILD']}/lib/.libs/ingot/python"
    os.execv(python, [python, __file__])

import json  # noqa: E402

import ingot  # noqa: E402
import twins  # noqa: E402
from lake.object_stores import BUCKET, services  # noqa: E402
from pyspark.sql import SparkSession  # noqa: E402

KEY = "a key that no log may show"
os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1"}
builder = SparkSession.builder.master("local-cluster[2,1,1024]")
for name in ("spark.driver.host", "spark.driver.bindAddress"):
    builder.config(name, "127.0.0.1")
builder.config("spark.ui.enabled", "false").config("spark.local.dir", Path("spark").resolve())
spark = builder.config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1").getOrCreate()
os.environ["CLUSTER_KEY"] = KEY  # which the executors have not inherited


def run_both(name: str, pipeline: Path, lake: str = "", **params: object) -> dict[str, dict]:
    lakes = f"{name}-local", lake or f"{name}-spread"
    settings = [f"--set={key}={value}" for key, value in params.items()]
    local = twins.ingot("run", pipeline, "--lake", lakes[0], "--format=json", *settings)
    spread = ingot.run(pipeline, lake=lakes[1], params=params, spark=spark, partitions=2)
    return twins.require_same(*lakes, [json.loads(local.stdout), spread.summary])


def kill_executor() -> None:
    """One of this process's own, by its id."""
    parents = [str(os.getpid())]
    for parent in parents:
        for children in Path("/proc", parent, "task").glob("*/children"):
            parents += children.read_text().split()
        if b"CoarseGrainedExecutorBackend" in Path("/proc", parent, "cmdline").read_bytes():
            os.kill(int(parent), signal.SIGKILL)
            return
    raise AssertionError("no executor")


twins.write_payments("in/1.csv", 6000, 1)
Path("plugins").mkdir()
flags = [f"-I{twins.SOURCE}/core/include", f"-L{os.environ['BUILD']}/lib/.libs", "-lingot"]
subprocess.run(["cc", "-shared", "-fPIC", HERE / "keyed.c", *flags, "-oplugins/keyed.so"])
Path("p.yaml").write_text("""
plugins: plugins
time_zone: Europe/Berlin
tables:
  a.b:
    stages:
      - read_csv: {path: in/*.csv, multiline: true}
      - keyed
      - merge: {key: [id], order: [day]}
""")
twins.require_spread(run_both("first", Path("p.yaml")), "a.b")
assert KEY not in str(spark.sparkContext.getConf().getAll())
for file in (*Path("first-spread").rglob("*"), *Path("spark").rglob("std*")):
    assert file.is_dir() or KEY.encode() not in file.read_bytes(), file

if os.environ.get("SPARK_EFFORT"):
    killer = threading.Timer(2, kill_executor)
    killer.start()
    tables = run_both("killed", HERE / "payments.yaml", landing=Path("in").resolve())
    twins.require_spread(tables, "silver.latest", "gold.running")
    killer.join()
    twins.require_spread(run_both("bank", twins.SOURCE / "pipelines/bank"))
    with services() as (minio, _):
        os.environ |= minio.environment(minio.port)
        twins.require_spread(run_both("minio", Path("p.yaml"), f"s3://{BUCKET}/lake"), "a.b")
        assert not [key for key in minio.keys("lake") if key.endswith(".tmp")]
spark.stop()
