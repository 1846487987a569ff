"""Writers that start at once take turns, and a vacuum leaves a reader its files."""
# modes: default

import fcntl
import resource
import subprocess

from payments import LAKE, RUN, environment, expected, ingot, land, some_rows, state


def start(*words):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(["ingot", *words], env=environment(), text=True, **pipes)


def finish(*processes):
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors


resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
rows = some_rows(0, 12000, 1)
land(1, rows)
finish(start(*RUN), start(*RUN))
assert state() == expected(rows)

# They all wait for a lock that the test holds, say so, and then go in any order.
more = some_rows(11990, 30, 2)
land(2, more)
with open(LAKE / "log/writer.lock", "w") as lock:
    fcntl.lockf(lock, fcntl.LOCK_EX, 1)
    writers = [start(*RUN), start("vacuum", "--keep", "0"), start("compact"), start(*RUN)]
    for writer in writers:
        assert writer.stderr.readline().startswith("waiting for another writer")
    assert state() == expected(rows)
finish(*writers)
assert state() == expected(rows + more)

# This reader is stuck on a full pipe, between its first table and its second.
reader = start(
    "sql",
    "--format",
    "csv",
    "SELECT * FROM bronze.payments UNION ALL SELECT * FROM bronze.payments",
)
assert reader.stdout.readline().startswith("id,")
land(3, some_rows(0, 1, 3))
ingot(*RUN)
ingot("compact")
vacuum = start("vacuum", "--keep", "0")
assert "still reading" in vacuum.communicate()[1]
assert len(reader.stdout.readlines()) == 2 * len(rows + more)
finish(reader)
assert "gold.accounts,0," in ingot("vacuum", "--keep", "0")
ingot("verify")
