"""Two lakes that get the same runs, one on this machine and one spread, and must stay the same."""

import json
import os
import random
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

SOURCE = Path(os.environ["SOURCE"])
PROCESSES = ["--cluster", "processes", "--partitions", "3"]
COUNTS = (
    "name status how version rows read carried added written quarantined superseded filtered "
    "folded money files nulls notices warnings error"
).split()
os.environ |= {"INGOT_SPREAD_FROM": "1", "PYSPARK_PYTHON": os.environ["PYTHON"]}


def ingot(*words: object, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(["ingot", *map(str, words)], capture_output=True, text=True, check=False)
    assert not (check and done.returncode), (words, done.stderr)
    return done


def without_stamps(text: str) -> str:
    text = re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "RUN", text)
    return re.sub(rf"{datetime.now(UTC).year}-\d\d-\d\d[ T][\d:.]+", "NOW", text)


def contents(lake: str) -> dict[str, str]:
    """Each table's rows, in their stored order."""
    tables = json.loads(
        ingot("sql", "SELECT * FROM metadata.tables", "--lake", lake, "--format=json").stdout
    )
    return {
        name: without_stamps(
            ingot("sql", f"SELECT * FROM {name}", "--lake", lake, "--format=csv").stdout
        )
        for name in (table["table_name"] for table in tables)
    }


def counts(table: dict) -> dict:
    rules = sorted((rule["stage"], rule["name"], rule["rows"]) for rule in table.get("rules", []))
    return {key: table.get(key) for key in COUNTS} | {"rules": rules}


def require_same(local: str, spread: str, summaries: list[dict]) -> dict[str, dict]:
    """Gives the spread run's entries by table."""
    for ours, theirs in zip(*(summary["tables"] for summary in summaries), strict=True):
        assert counts(ours) == counts(theirs), (counts(ours), counts(theirs))
    expected, found = contents(local), contents(spread)
    assert expected.keys() == found.keys()
    for name, rows in expected.items():
        pairs = zip(rows.splitlines(), found[name].splitlines(), strict=False)
        assert rows == found[name], (name, next((a, b) for a, b in pairs if a != b))
    assert not list(Path(spread).glob("*/*/*.tmp"))
    return {table["name"]: table for table in summaries[1]["tables"]}


def run_both(
    name: str, pipeline: object, *words: str, cluster: list[str] = PROCESSES, fails: bool = False
) -> dict[str, dict]:
    lakes = f"{name}-local", f"{name}-spread"
    runs = [
        ingot("run", pipeline, "--lake", lake, "--format=json", *words, *more, check=not fails)
        for lake, more in zip(lakes, ([], cluster), strict=True)
    ]
    assert all(run.stdout for run in runs), runs
    summaries = [json.loads(run.stdout) for run in runs]
    if not fails:
        return require_same(*lakes, summaries)
    assert runs[0].returncode == runs[1].returncode == 1
    assert summaries[0]["error"] == summaries[1]["error"], [each["error"] for each in summaries]
    assert not list(Path(lakes[1]).glob("*/*/*.tmp"))
    return {table["name"]: table for table in summaries[1]["tables"]}


def require_spread(tables: dict[str, dict], *names: str) -> None:
    """Those wholly, and no task of any other has refused its part."""
    for name, table in tables.items():
        why = table.get("on_driver") or ""
        assert "could not" not in why, (name, why)
        assert name not in names or (table["partitions"] > 1 and not why), (name, why)


def write_payments(path: str, count: int, seed: int) -> None:
    """With line breaks in quotes, faults of each kind, repeated ids and one hot account."""
    pick = random.Random(seed)
    lines = ["id,account,amount,day,note"]
    for _ in range(count):
        key = "" if pick.random() < 0.01 else pick.randrange(count)
        account = "hot" if pick.random() < 0.5 else f"a{pick.randrange(200)}"
        amount = "x" if pick.random() < 0.01 else f"{pick.randrange(-9999, 99999) / 100:.2f}"
        note = pick.choice(["", "plain", '"two\nlines"', '"a ""b"",\r\n\nc"', "é"])
        extra = ",more" if pick.random() < 0.005 else ""
        lines.append(f"{key},{account},{amount},2024-01-{pick.randrange(1, 29):02},{note}{extra}")
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n")
