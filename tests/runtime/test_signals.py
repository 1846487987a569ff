"""Ctrl-C ends a run cleanly and the next resumes; a running or killed run shows in SQL."""

# modes: default
import signal
import subprocess
import time
from pathlib import Path

Path("a.csv").write_text("id\n1\n")
Path("p.yaml").write_text("""
params: {rows: {type: int, default: 1000000000000}}
tables:
  bronze.a: {stages: [read_csv: {path: a.csv}, append]}
  gold.slow:
    stages:
      - sql: SELECT max(r.id) AS id FROM range(:rows) r, bronze.a
      - overwrite
""")


def sql(statement):
    done = subprocess.run(
        ["ingot", "sql", "--format=csv", statement], capture_output=True, text=True
    )
    return done.stdout.splitlines()[1:]


def stop_slow_run(how, number, tables=("gold.slow",)):
    run = subprocess.Popen(["ingot", "run", "-q", "p.yaml"], stderr=subprocess.PIPE, text=True)
    try:
        running = "SELECT target FROM metadata.batch_control WHERE status = 'RUNNING' ORDER BY 1"
        while len(sql("SELECT * FROM metadata.pipeline_runs")) < number or sql(running) != [
            *tables
        ]:
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.02)
    finally:
        run.send_signal(how)
    return run.communicate()[1], run.returncode


assert stop_slow_run(signal.SIGKILL, 1)[1] == -signal.SIGKILL
assert sql("SELECT status, error FROM metadata.pipeline_runs") == ["FAILED,the run was killed"]

message, status = stop_slow_run(signal.SIGINT, 2)
assert "interrupted" in message and status == 1, (message, status)
assert sql("SHOW TABLES") == []

subprocess.run(["ingot", "run", "-q", "p.yaml", "--set", "rows=5"], check=True)
assert sql("SELECT id FROM gold.slow") == ["4"]
assert sql("SELECT status FROM metadata.pipeline_runs") == ["FAILED", "FAILED", "SUCCESS"]
assert sql("SELECT how FROM metadata.batch_control WHERE target = 'bronze.a'")[-1] == "resumed"

# Tables that do not read each other are at work together.
Path("p.yaml").write_text("""
tables:
  gold.slow: {stages: [sql: SELECT max(id) AS id FROM range(1000000000000), overwrite]}
  gold.twin: {stages: [sql: SELECT min(id) AS id FROM range(1000000000000), overwrite]}
""")
assert stop_slow_run(signal.SIGTERM, 4, ["gold.slow", "gold.twin"])[1] == 1
