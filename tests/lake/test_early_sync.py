"""A large segment is synced during the run. If that fails, no later sync may hide it."""
# modes: default

from payments import LAKE, attempt, ingot

LARGE = """CREATE TABLE gold.digests AS
SELECT md5(CAST(generate_series AS string)) AS digest FROM generate_series(1, 80000)"""

done = attempt("sql", LARGE, "--memory", "1G", FAULT="sync:1", FAULT_ROOT=str(LAKE))
assert done.returncode == 1 and "Input/output error" in done.stderr, done
assert "gold.digests" not in attempt("tables").stdout
ingot("sql", LARGE, "--memory", "1G")
assert max(path.stat().st_size for path in LAKE.rglob("*.h5")) > 1 << 20
assert ingot("sql", "SELECT count(*) AS n FROM gold.digests").split() == ["n", "80000"]
