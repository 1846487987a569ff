"""Servers on loopback, and one-table pipelines that read from them."""

import contextlib
import csv
import io
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import traceback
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

    def log_message(self, *arguments):
        pass


class Postgres:
    def __init__(self, programs, port):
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
