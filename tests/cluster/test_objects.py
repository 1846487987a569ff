"""Tasks read their stretches of a file on MinIO or Azurite, and exchange rows through a lake."""

# suite: services
# modes: default

import json
import os
from pathlib import Path

from lake.object_stores import BUCKET, services
from twins import PROCESSES, ingot, require_same, require_spread, run_both, write_payments

Path("p.yaml").write_text(f"""
tables:
  a.b:
    stages:
      - read_csv: {{path: "s3://{BUCKET}/in/*.csv", multiline: true, quiet: 0s}}
      - merge: {{key: [id], order: [day]}}
""")
with services() as (minio, azurite):
    os.environ |= minio.environment(minio.port)
    lakes = "local", f"s3://{BUCKET}/lake"
    for day in (1, 2):
        write_payments("day.csv", 6000, day)
        minio.call("PUT", f"in/{day}.csv", Path("day.csv").read_bytes())
        runs = [
            ingot("run", "p.yaml", "--format=json", "--lake", lake, *more)
            for lake, more in zip(lakes, ([], PROCESSES), strict=True)
        ]
        require_spread(require_same(*lakes, [json.loads(run.stdout) for run in runs]), "a.b")
    assert not [key for key in minio.keys("lake") if key.endswith(".tmp")]

    azurite.call("PUT", "in/1.csv", Path("day.csv").read_bytes())
    container = f"http://127.0.0.1:{azurite.port}{azurite.top}/in/*.csv?{azurite.token()}"
    Path("p.yaml").write_text(
        Path("p.yaml").read_text().replace(f"s3://{BUCKET}/in/*.csv", container)
    )
    require_spread(run_both("container", "p.yaml"), "a.b")
