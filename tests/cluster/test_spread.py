"""Runs whose tasks are plain processes give what local runs give."""

# modes: default

import os
from pathlib import Path

from twins import PROCESSES, SOURCE, ingot, require_spread, run_both, without_stamps, write_payments

PAYMENTS = [Path(__file__).with_name("payments.yaml"), "--set", f"landing={Path.cwd()}/in"]

write_payments("in/1.csv", 6000, 1)
tables = run_both("days", *PAYMENTS)
require_spread(tables, *(tables.keys() - {"gold.top"}))
assert tables["gold.top"]["on_driver"] == "sort: it has a limit"
asked = "SELECT partitions FROM metadata.batch_control WHERE target = 'bronze.raw'"
assert ingot("sql", asked, "--lake=days-spread", "--format=csv").stdout == "partitions\n3\n"

# A local day, and then one with a file that has grown and a small one.
write_payments("in/2.csv", 500, 2)
run_both("days", *PAYMENTS, cluster=[])
write_payments("more.csv", 4000, 3)
with open("in/2.csv", "ab") as grown:
    grown.write(Path("more.csv").read_bytes().split(b"\n", 1)[1])
write_payments("in/3.csv", 20, 4)
require_spread(run_both("days", *PAYMENTS), "bronze.raw", "silver.latest", "silver.history")
traces = [
    without_stamps(ingot("trace", "gold.accounts", "--where=account = 'a7'", "--lake", lake).stdout)
    for lake in ("days-local", "days-spread")
]
assert traces[0] == traces[1]
ingot("verify", "--lake", "days-spread")

# The digest of a file that tasks have shared is that of the whole.
os.link("in/1.csv", "in/4.csv")
run_both("days", *PAYMENTS, fails=True)

tables = run_both("lakehouse", SOURCE / "pipelines/lakehouse", cluster=[*PROCESSES[:-1], "2"])
require_spread(tables, "bronze.raw_transactions", "silver.transactions")
