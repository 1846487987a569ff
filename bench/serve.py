"""`ingot serve` beside PostgreSQL on the same rows, under pgbench; and a soak."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engines import Failure, Ingot, measure

PASSWORD = "bench"
TABLES = {
    "silver.transactions": "account_id text, transaction_date date, transaction_type text, "
    "channel text, currency text, amount numeric(18,2)",
    "gold.dim_customer": "customer_id text, city text",
    "gold.fact_daily_transactions": "transaction_date date, total_transactions bigint",
}
AGGREGATES = {
    "Few groups": """SELECT transaction_type, channel, currency, count(*), sum(amount), max(amount)
        FROM silver.transactions GROUP BY 1, 2, 3""",
    "By day": """SELECT transaction_date, count(*), sum(amount)
        FROM silver.transactions GROUP BY 1""",
    "Top accounts": """SELECT account_id, sum(amount) AS total
        FROM silver.transactions GROUP BY 1 ORDER BY total DESC, account_id LIMIT 100""",
    "Star join": """SELECT c.city, t.channel, count(*), sum(t.amount) FROM silver.transactions t
        JOIN gold.dim_customer c ON c.customer_id = t.account_id GROUP BY 1, 2""",
}
SMALL = """SELECT total_transactions FROM gold.fact_daily_transactions
    WHERE transaction_date = DATE '2024-06-10'"""
# Each run replaces both tables, so a transaction that saw two commits would divide by zero.
PIPELINE = """
pipeline: served
params: {{tick: {{type: int, default: 0}}}}
tables:
  served.a: {{stages: [sql: "SELECT :tick AS tick", overwrite]}}
  served.b: {{stages: [sql: "SELECT :tick AS tick", overwrite]}}
access:
  reader: {{read: [served, {tables}]}}
"""
SOAK = f"""{SMALL};
BEGIN;
SELECT tick AS seen FROM served.a \\gset
SELECT 1 / CASE WHEN tick = :seen THEN 1 ELSE 0 END FROM served.b;
COMMIT;
"""


def program(name: str) -> Path:
    folders = Path("/usr/lib/postgresql").glob("*/bin")
    found = max(folders, key=lambda folder: float(folder.parent.name), default=None)
    if not found:
        raise Failure("`serve` needs PostgreSQL, with pgbench, in /usr/lib/postgresql")
    return found / name


@dataclass
class Address:
    port: int
    database: str
    work: Path

    def command(self, name: str, *arguments: str) -> list[str]:
        place = f"host=127.0.0.1 port={self.port} user=bench dbname={self.database}"
        return [str(program(name)), *arguments, f"{place} password={PASSWORD}"]

    def psql(self, sql: str) -> list[str]:
        return self.command("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-c", sql)

    def rows(self, sql: str) -> list[str]:
        return sorted(subprocess.check_output(self.psql(sql), text=True).splitlines())

    def pgbench(self, script: str, *arguments: str) -> list[str]:
        path = self.work / "script.sql"
        path.write_text(script)
        return self.command("pgbench", "--no-vacuum", "--file", str(path), *arguments)

    def milliseconds(self, sql: str, count: int, protocol: str = "simple") -> float:
        command = self.pgbench(sql, f"--transactions={count}", f"--protocol={protocol}")
        return figure(subprocess.check_output(command, text=True), "latency average = ")


def figure(report: str, label: str) -> float:
    found = re.search(rf"{label}([\d.]+)", report)
    if not found:
        raise Failure(f"pgbench did not finish:\n{report}")
    return float(found[1])


@contextlib.contextmanager
def postgres(work: Path, cores: int) -> Iterator[Address]:
    """With its rows in memory, and as many workers as Ingot has threads. It refuses to be root."""
    user = "nobody" if os.getuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="ingot-bench-") as folder:
        if user:
            shutil.chown(folder, user)

        def call(name: str, *arguments: str) -> None:
            command = [str(program(name)), "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        settings = f"-p {port} -h 127.0.0.1 -k '' -F -c shared_buffers=1GB -c work_mem=256MB"
        settings += f" -c max_parallel_workers_per_gather={cores - 1}"
        call("pg_ctl", "-l", "log", "-o", settings, "start")
        try:
            yield Address(port, "postgres", work)
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


class Served:
    """A lake that has the lakehouse tables."""

    def __init__(self, ingot: Ingot, work: Path) -> None:
        self.ingot, self.work, self.ticks = ingot, work, 0
        self.users, self.log = work / "users", work / "log"
        (work / "served.yaml").write_text(PIPELINE.format(tables=", ".join(TABLES)))
        self.run()
        add = ingot.command("user", "add", "bench", "--role=reader", "--users", self.users)
        subprocess.run(add, input=PASSWORD, text=True, check=True)

    def run(self) -> None:
        self.ticks += 1
        measure(self.ingot.command("run", self.work / "served.yaml", f"--set=tick={self.ticks}"))

    @contextlib.contextmanager
    def serving(self, connections: int) -> Iterator[Address]:
        flags = ["--listen=127.0.0.1:0", f"--max-connections={connections + 10}"]
        command = self.ingot.command("serve", "--users", self.users, "--log", self.log, *flags)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                self.process = server.pid
                yield Address(int(server.stdout.readline().rsplit(":")[-1]), "ingot", self.work)
            finally:
                server.terminate()

    def megabytes(self) -> float:
        """Of the server and its connections, with each shared page counted once."""
        children = Path(f"/proc/{self.process}/task/{self.process}/children").read_text().split()
        total = 0.0
        for process in [str(self.process), *children]:
            with contextlib.suppress(OSError, Failure):  # it has ended
                total += figure(Path(f"/proc/{process}/smaps_rollup").read_text(), r"Pss: +")
        return total * 1024 / 1e6

    def errors(self) -> int:
        with self.log.open() as log:
            bad = ("error", "refused", "dropped", "crash")
            return sum(json.loads(line)["event"] in bad for line in log)


def copy_tables(ours: Address, theirs: Address) -> None:
    theirs.rows("CREATE SCHEMA silver; CREATE SCHEMA gold")
    for table, columns in TABLES.items():
        theirs.rows(f"CREATE UNLOGGED TABLE {table} ({columns})")
        names = ", ".join(column.split()[0] for column in columns.split(", "))
        out = ours.psql(f"COPY {table} ({names}) TO STDOUT")
        with subprocess.Popen(out, stdout=subprocess.PIPE) as source:
            subprocess.run(theirs.psql(f"COPY {table} FROM STDIN"), stdin=source.stdout, check=True)
        if source.returncode:
            raise Failure(f"cannot copy {table}")
    theirs.rows("CREATE INDEX ON gold.fact_daily_transactions (transaction_date)")
    theirs.rows("VACUUM ANALYZE")


def race(ours: Address, theirs: Address, repeat: int) -> None:
    print("| | Ingot, ms | PostgreSQL, ms | PostgreSQL / Ingot |\n|---|--:|--:|--:|")
    cases = [(name, sql, repeat, "simple") for name, sql in AGGREGATES.items()]
    cases += [
        (f"Small, {way}", SMALL, 500 * repeat, way) for way in ("simple", "extended", "prepared")
    ]
    for name, sql, count, protocol in cases:
        if ours.rows(sql) != theirs.rows(sql):
            raise Failure(f'query "{name}" differs')
        mine, other = (server.milliseconds(sql, count, protocol) for server in (ours, theirs))
        print(f"| {name} | {mine:.2f} | {other:.2f} | {other / mine:.2f} |", flush=True)


def soak(served: Served, ours: Address, connections: int, seconds: int) -> None:
    """Each connection starts two scripts a second, while runs and vacuums follow each other."""
    print(f"\n### {connections} connections for {seconds} s, during runs and vacuums\n")
    flags = [f"--client={connections}", f"--time={seconds}", f"--rate={2 * connections}"]
    command = ours.pgbench(SOAK, "--protocol=prepared", *flags)
    samples = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as clients:
        while clients.poll() is None:
            served.run()
            measure(served.ingot.command("vacuum", "--keep", "0"))
            samples.append(served.megabytes())
            time.sleep(min(5, seconds / 8))
        report = clients.communicate()[0]
    errors = served.errors()
    scripts = figure(report, "actually processed: ")
    quarters = [samples[len(samples) * part // 4] for part in (1, 2, 3)] + samples[-2:-1]
    print("| Scripts | Runs and vacuums | Errors | MB after each quarter |\n|--:|--:|--:|--:|")
    sizes = ", ".join(f"{size:.0f}" for size in quarters)
    print(f"| {scripts:,.0f} | {len(samples)} | {errors} | {sizes} |", flush=True)
    if errors or clients.returncode:
        raise Failure("the soak had errors")
