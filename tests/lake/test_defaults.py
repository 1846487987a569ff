"""A table's definition has its options with their defaults. So a default that is new or changed
since release 0.1.0 would make the upgrade recompute tables, or stop at those that hold history."""

# modes: default

import json
import subprocess

# As `ingot plugins NAME` of that release gives them. It must not change.
RELEASED = dict.fromkeys(
    "aggregate append audit correct derive expect filter merge overwrite profile "
    "read_parquet select sort sql write_hdf5 write_msgpack write_parquet".split(),
    "",
) | {
    "cast": "century_from=1969",
    "date_dimension": "fiscal_year_start=1 unknown=false",
    "dedupe": "null_keys=reject within_load=last",
    "exec": "coded=false sink=false",
    "generate_bank": "transactions=100000 accounts=0 until=2024-12-31",
    "join": "type=inner",
    "limit": "offset=0",
    "lookup": "unknown=-1",
    "read": "rows=all row_ids=false",
    "read_csv": "header=true encoding=UTF-8",
    "read_http": "cursor_param=cursor first_page=1 timeout=60 retries=5",
    "read_json": "encoding=UTF-8",
    "read_odbc": "timeout=3600",
    "read_xlsx": "header=true",
    "scd": "snapshot=false unknown=false",
    "series": "column=value",
    "union": "match=name",
    "values": "ingest=false",
    "window": "",
    "write_csv": "delimiter=, raw=false",
    "write_json": "array=false",
}
# These two stages always ingest, and such a table goes on whatever its definition.
HARMLESS = {"read_http": {"first_page=1"}, "read_odbc": {"snapshot=true"}}


def plugins(*name):
    return json.loads(subprocess.check_output(["ingot", "plugins", *name, "--format", "json"]))


for name in sorted(RELEASED.keys() & {stage["name"] for stage in plugins()}):
    options = plugins(name)["options"]
    today = {f"{o['name']}={o['default']}" for o in options if o["default"] is not None}
    assert today ^ set(RELEASED[name].split()) == HARMLESS.get(name, set()), (name, today)
