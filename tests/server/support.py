"""A lake, its users and a server, for a test."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

from client import Client

ROWS = "(VALUES (1, 'one'), (2, 'two'), (3, NULL)) AS v (id, name)"
ROLES = """
tables: {other.one: {stages: [{sql: SELECT 1 AS one}, overwrite]}}
access: {analyst: {read: [gold]}, admin: {read: [gold]}}
"""
# It takes hours, holds little, and gives nothing before its end.
ENDLESS = """SELECT count(*)
    FROM generate_series(1, 1000000) a (x), generate_series(1, 1000000) b (y)
    WHERE x % 1000003 + y < x % 7"""


def ingot(*arguments, stdin=None):
    return subprocess.check_output(["ingot", *arguments], input=stdin, text=True)


def add_user(name, *flags, password="secret", role="analyst"):
    ingot("user", "add", name, "--role", role, "--users", "users", *flags, stdin=password)


def make_lake():
    ingot("sql", f"CREATE TABLE gold.t AS SELECT * FROM {ROWS}")
    Path("roles.yaml").write_text(ROLES)
    ingot("run", "roles.yaml")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Server:
    def __init__(self, process):
        self.process = process
        self.port = int(process.stdout.readline().rsplit(":", 1)[1])
        self.clients = []

    def dial(self):
        self.clients.append(Client(self.port))
        return self.clients[-1]

    def connect(self, *arguments, **parameters):
        return self.dial().login(*arguments, **parameters)

    def events(self, kind):
        entries = map(json.loads, Path("log").read_text().split("\n")[:-1])
        return [entry for entry in entries if entry["event"] == kind]


@contextlib.contextmanager
def serving(*flags, crashes=0, **environment):
    """A sanitizer's report in any of its processes fails the test."""
    if not Path("lake").exists():
        make_lake()
        add_user("ann")
    Path("log").unlink(missing_ok=True)
    command = ["ingot", "serve", "--users", "users", "--listen", "127.0.0.1:0", "--log", "log"]
    with open("errors", "w") as errors:
        process = subprocess.Popen(
            [*command, *flags],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=os.environ | environment,
        )
    try:
        server = Server(process)
        yield server
    finally:
        process.terminate()
        process.communicate()
        print(Path("errors").read_text(), end="")
    for client in server.clients:
        client.close()
    assert process.returncode == 0 and not Path("errors").read_text()
    assert len(server.events("crash")) == crashes, server.events("crash")
