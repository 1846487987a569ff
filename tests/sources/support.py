"""Servers on loopback, and one-table pipelines that read from them."""

import contextlib
import csv
import io
import json
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import threading
import traceback
from getpass import getuser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

os.environ["no_proxy"] = "127.0.0.1"
csv.field_size_limit(1 << 24)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def run_tests(namespace, *arguments):
    """Calls each test_ function in a folder of its own, and sees that no download is left."""
    top = Path.cwd()
    failed = []
    for name, test in list(namespace.items()):
        if name.startswith("test_"):
            (top / name / "tmp").mkdir(parents=True)
            os.chdir(top / name)
            os.environ["TMPDIR"] = str(top / name / "tmp")
            try:
                test(*arguments)
                assert not os.listdir("tmp"), name
            except AssertionError:
                traceback.print_exc()
                failed.append(name)
    assert not failed, failed


def ingot(*arguments, status=0):
    done = subprocess.run(["ingot", *map(str, arguments)], capture_output=True, check=False)
    said = done.stderr.decode()
    assert done.returncode == status, f"exit status {done.returncode}: {said}"
    return said if status else done.stdout.decode()


def load(stage, *flags, sink="append", top=None, status=0, **options):
    """Runs `stage` into bronze.t, and gives the error if `status` expects one."""
    pipeline = {"tables": {"bronze.t": {"stages": [{stage: options}, sink]}}} | (top or {})
    Path("p.yaml").write_text(json.dumps(pipeline, indent=1, ensure_ascii=False))
    return ingot("run", "p.yaml", *flags, status=status)


def query(statement):
    return list(csv.reader(io.StringIO(ingot("sql", "--format", "csv", statement), newline="")))[1:]


def column(name, table="bronze.t"):
    return [row[0] if row else "" for row in query(f"SELECT {name} FROM {table}")]


def watermark():
    return column("watermark_value", "metadata.table_watermarks WHERE table_name = 'bronze.t'")


def assert_hidden(secret, *texts):
    """The log, which holds the pipeline's text, its parameters and errors, is not compressed."""
    files = [path for path in Path("lake").rglob("*") if path.is_file()]
    assert any(b"bronze." in path.read_bytes() for path in files)
    assert not [path for path in files if secret.encode() in path.read_bytes()]
    assert not [text for text in texts if secret in text]


def assert_one_moment(execute, connection, command):
    """After each table is read, `command` adds a parent and its child to the database."""
    execute("""CREATE TABLE parent (n int); CREATE TABLE child (n int);
        INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1);""")
    Path("add.sql").write_text("INSERT INTO parent VALUES (2); INSERT INTO child VALUES (2);")
    then_add = {"exec": ["sh", "-c", f"cat; {shlex.join(map(str, command))} <add.sql >&2"]}
    for threads, snapshot, counts in (1, True, [1, 1]), (4, True, [3, 3]), (1, False, [5, 6]):
        source = {"connection": connection, "snapshot": snapshot}
        tables = {
            f"bronze.{name}": {
                "stages": [{"read_odbc": source | {"table": name}}, then_add, "overwrite"]
            }
            for name in ("parent", "child")
        }
        Path("p.yaml").write_text(json.dumps({"tables": tables}))
        ingot("run", "p.yaml", f"--threads={threads}")
        found = sorted(len(column("n", table)) for table in tables)
        assert found == counts, (threads, snapshot, found)


class Api(ThreadingHTTPServer):
    """Answers with `answer(request)`: a body, or (status, headers, body)."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Request)
        self.answer = answer
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """Some tests make the client hang up."""


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.requests.append(self)
        answer = self.server.answer(self)
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.do_GET()

    def log_message(self, *arguments):
        pass


class Postgres:
    def __init__(self, programs, port):
        self.port = port
        self.psql = [programs / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h", "127.0.0.1"]
        self.psql += ["-p", str(port), "-U", "ingot", "postgres"]
        self.connection = (
            f"Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={port};Database=postgres;UID=ingot"
        )

    def __call__(self, script):
        env = os.environ | {"PGCLIENTENCODING": "UTF8"}
        return subprocess.check_output(self.psql, input=script, text=True, env=env)


@contextlib.contextmanager
def postgres():
    """It refuses to run as root. The user `guarded` needs a password, and `ingot` none."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: float(p.parent.name))
    user = "nobody" if os.getuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="ingot-postgres-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "ingot", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        Path(folder, "data/pg_hba.conf").write_text(
            "host all guarded 127.0.0.1/32 scram-sha-256\nhost all ingot 127.0.0.1/32 trust\n"
        )
        settings = f"-p {port} -h 127.0.0.1 -k '' -F -c timezone=America/New_York"
        call("pg_ctl", "-l", "log", "-o", settings, "start")
        try:
            yield Postgres(programs, port)
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


class MariaDb:
    def __init__(self, socket_path):
        self.command = ["mariadb", "--no-defaults", f"--socket={socket_path}", "--user=root"]
        self.command += ["--default-character-set=utf8mb4", "--init-command=USE core"]
        self.connection = f"Driver=MariaDB Unicode;Socket={socket_path};Database=core;UID=root"

    def __call__(self, script):
        subprocess.run(self.command, input=script, text=True, check=True)


@contextlib.contextmanager
def mariadb():
    """It listens on a socket alone, in a private folder."""
    with tempfile.TemporaryDirectory(prefix="ingot-mariadb-", dir="/tmp") as folder:
        settings = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
        settings += ["--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0"]
        install = ["mariadb-install-db", *settings, "--auth-root-authentication-method=normal"]
        subprocess.run([*install, "--skip-test-db"], check=True, capture_output=True)
        Path(folder, "data/core").mkdir()
        settings += [f"--socket={folder}/socket", "--skip-networking", f"--user={getuser()}"]
        settings += ["--default-time-zone=+05:00", "--character-set-server=latin1"]
        settings += ["--transaction-isolation=READ-COMMITTED"]
        command = ["/usr/sbin/mariadbd", *settings]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert any("ready for connections" in line for line in server.stderr)
                yield MariaDb(f"{folder}/socket")
            finally:
                server.kill()
