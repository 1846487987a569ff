"""A lake on MinIO and on Azurite, through a proxy that makes requests go wrong.

With SWEEP_EFFORT=100 each request of a day's run is also struck alone, in each way.
STORE_TESTS picks tests by a regular expression, such as `az_.*clone`."""

# suite: services
# modes: default

import itertools
import json
import os
import random
import re
import shutil
import signal
import ssl
import subprocess
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from object_stores import BUCKET, Proxy, Request, key_of, services
from payments import EFFORT, QUERY, RUN, expected, money, silver, some_rows
from server.client import Client

FAULTS = ["drop", "lose", "delay", "repeat", "cut", "throttle"]
SENDER = """
  export.sent:
    stages:
      - read: {table: gold.accounts}
      - exec: {command: [sh, -c, "cat >/dev/null; test ! -e away && echo >>sent"], sink: true}
"""
# Nothing of the user's own may send a request anywhere else.
os.environ["no_proxy"] = "127.0.0.1"
CLEAN = {k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "AZURE_", "INGOT_A"))}
numbers = itertools.count()


class Lake:
    """As one machine sees it: with a pipeline, a landing folder, a cache and a proxy of its own."""

    def __init__(self, service, like=None):
        self.service = service
        self.folder = Path(f"machine{next(numbers)}").resolve()
        self.prefix = like.prefix if like else f"odd é+&={self.folder.name}/lake"
        self.url = f"{service.scheme}://{BUCKET}/{self.prefix}"
        self.rows = list(like.rows) if like else []
        self.days = like.days if like else 0
        self.proxy = Proxy(service)
        (self.folder / "landing").mkdir(parents=True)
        shutil.copy("pipeline.yaml", self.folder)
        self.env = CLEAN | service.environment(self.proxy.server_port)
        self.env |= {"INGOT_LAKE": self.url, "INGOT_CACHE": str(self.folder / "cache")}

    def start(self, *words, **settings):
        return subprocess.Popen(
            ["ingot", *map(str, words), "--format", "csv"],
            cwd=self.folder,
            env=self.env | settings,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def ingot(self, *words, status=0, **settings):
        return finish(self.start(*words, **settings), status)

    def land(self, count=20):
        self.days += 1
        rows = some_rows(self.days * 15, count, self.days)
        lines = [f"{key},{name},{money(cents) if cents else 'n/a'}\n" for key, name, cents in rows]
        path = self.folder / f"landing/{self.days:04}.csv"
        path.write_text("id,account,amount\n" + "".join(lines))
        self.rows += rows

    def day(self, count=20, **settings):
        self.land(count)
        self.ingot(*RUN, **settings)

    def state(self, *words, **settings):
        return self.ingot("sql", QUERY, *words, **settings).split()

    def check(self, **settings):
        assert self.state(**settings) == expected(self.rows)

    def verify(self):
        """With no help from the cache."""
        self.check(INGOT_CACHE_SIZE="0")
        return self.ingot("verify")

    def keys(self):
        return self.service.keys(self.prefix)

    def end_lease(self):
        """Spares the test the wait."""
        self.service.call("DELETE", f"{self.prefix}/log/writer.lock")

    def count(self, *words, **settings):
        """The requests of a command, but for the renewals of its lease."""
        self.proxy.requests.clear()
        self.ingot(*words, INGOT_STORE_LEASE="1000", **settings)
        return len(self.proxy.requests)

    def hold(self, wanted):
        """Holds such a request, and all that follow it. Gives a wait for that, and its release."""
        reached, released = threading.Event(), threading.Event()

        def rule(request):
            if reached.is_set() or re.search(wanted, f"{request.method} {key_of(request)}"):
                reached.set()
                released.wait()

        def wait():
            assert reached.wait(30), wanted

        self.proxy.rule = rule
        return wait, released.set


def finish(process, status=0):
    """Gives the output, or the errors of a command that is to fail."""
    output, errors = process.communicate(timeout=120)
    assert process.returncode == status, (process.args, process.returncode, errors)
    return errors if status else output


def each_once(fault):
    """Strikes every request, and lets its next try pass."""
    struck = set()

    def rule(request):
        struck.symmetric_difference_update([str(request)])
        return fault if str(request) in struck else None

    return rule


def from_request(number, fault, then):
    counter = itertools.count()
    return lambda _: None if (at := next(counter)) < number else fault if at == number else then


COMMIT = r"PUT .*\d\.commit"


def test_the_calls_of_a_store(service):
    lake = Lake(service)
    program = f"{os.environ['BUILD']}/tests/lake/store_calls"
    lose = each_once("lose")
    lake.proxy.rule = lambda request: (
        lose(request)
        if request.method == "POST" or "blocklist" in request.target
        else service.in_small_pages(request)
    )
    for location in lake.url, lake.folder / "plain":
        subprocess.run([program, location], env=lake.env, check=True)
    assert any(re.search("continuation-token=|marker=", r.target) for r in lake.proxy.requests)
    assert max(len(request.body) for request in lake.proxy.requests) == 8 << 20


def test_every_command(service):
    lake = Lake(service)
    assert "there is no lake" in lake.ingot("tables", status=1)
    lake.day()
    first = expected(lake.rows)
    lake.ingot("tag", "first")
    lake.land()
    keys = lake.keys()
    lake.ingot(*RUN, "--dry-run")
    assert lake.keys() == keys
    lake.ingot(*RUN, "--set", "approved=false", status=1)
    assert lake.state("--staged") == expected(lake.rows)
    lake.proxy.requests.clear()
    lake.ingot(*RUN)
    assert not [r for r in lake.proxy.requests if re.match(r"PUT .*\.h5", str(r))], "it resumes"
    assert lake.state("--at", "first") == first
    lake.ingot("clone", lake.url, "local")
    for words in [
        ("tables",),
        ("history", "silver.payments"),
        ("diff", "silver.payments", "1", "2"),
        ("profile", "gold.accounts"),
        ("trace", "gold.accounts", "--where", "account = 'A1'"),
        ("check", "pipeline.yaml"),
        ("sql", "SELECT status FROM metadata.pipeline_runs"),
        ("sql", "UPDATE silver.payments SET amount = 0 WHERE id < 20"),
        ("restore", "--at", "4"),
        ("compact",),
    ]:
        assert lake.ingot(*words) == lake.ingot(*words, "--lake", "local"), words
    lake.ingot("diff", "local", lake.url, "--lake", "local")
    lake.ingot("report", "-o", "report.html")
    lake.ingot("export", "gold.accounts", "accounts.csv")
    assert (lake.folder / "accounts.csv").read_text().count("\n") == 8
    before = set(lake.keys())
    lake.proxy.rule = service.in_small_pages
    lake.ingot("vacuum", "--keep", "0", INGOT_STORE_GRACE="0")
    assert before - set(lake.keys())
    assert "log/writer.lock" not in lake.keys()
    lake.proxy.rule = None
    assert lake.state("--at", "first") == first
    lake.verify()
    assert not [path for path in lake.folder.iterdir() if ":" in path.name]


def test_the_pipelines_own_lake_and_python(service):
    lake = Lake(service)
    del lake.env["INGOT_LAKE"]
    url = lake.url.replace(f"az://{BUCKET}", f"abfss://{BUCKET}@bank.dfs.core.windows.net")
    with open(lake.folder / "pipeline.yaml", "a") as pipeline:
        pipeline.write(f'lake: "{url}/"\n')
    lake.day()
    assert lake.state("--lake", lake.url) == expected(lake.rows)
    if "sanitize" not in Path(os.environ["BUILD"], "Makefile").read_text():
        script = f"import ingot; ingot.sql('CREATE TABLE hand.t AS SELECT 7 AS n', lake='{url}')"
        module = {"PYTHONPATH": f"{os.environ['SOURCE']}/python"}
        module["LD_LIBRARY_PATH"] = f"{os.environ['BUILD']}/lib/.libs"
        subprocess.run(["/usr/bin/python3", "-c", script], env=lake.env | module, check=True)
        assert lake.ingot("sql", "SELECT n FROM hand.t", "--lake", url) == "n\n7\n"


def test_s3_a_server_follows_the_lake(service):
    lake = Lake(service)
    with open(lake.folder / "pipeline.yaml", "a") as pipeline:
        pipeline.write("access: {analyst: {read: [bronze]}}\n")
    lake.day()
    add = ["ingot", "user", "add", "ann", "--role", "analyst", "--users", "users"]
    subprocess.run(add, input=b"secret", cwd=lake.folder, env=lake.env, check=True)
    command = ["ingot", "serve", "--users", "users", "--listen", "127.0.0.1:0", "--log", "log"]
    with subprocess.Popen(command, cwd=lake.folder, env=lake.env, stdout=subprocess.PIPE) as server:
        try:
            client = Client(int(server.stdout.readline().rsplit(b":", 1)[1])).login()
            count = "SELECT count(*) FROM bronze.payments"
            assert client.value(count) == "20"
            lake.proxy.requests.clear()
            assert client.value(count) == "20"
            assert len(lake.proxy.requests) == 3, list(map(str, lake.proxy.requests))
            lake.day()
            assert client.value(count) == "40"
            client.close()
        finally:
            server.terminate()


def test_s3_over_tls(service):
    lake = Lake(service)
    key, certificate = lake.folder / "key", lake.folder / "certificate"
    make = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=s -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*make.split(), "-keyout", key, "-out", certificate], capture_output=True, check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    proxy = Proxy(service, tls)
    lake.env["AWS_ENDPOINT_URL"] = f"https://127.0.0.1:{proxy.server_port}"
    assert "certificate" in lake.ingot("tables", status=1) and not proxy.requests
    lake.env["AWS_CA_BUNDLE"] = str(certificate)
    lake.day()
    lake.verify()


def strike_every_request(service, fault):
    lake = Lake(service)
    lake.day()
    lake.proxy.rule = each_once(fault)
    shutil.rmtree(lake.folder / "cache")
    lake.day()
    lake.proxy.rule = None
    lake.proxy.deliver_delayed()
    lake.verify()
    assert sum(key.endswith(".commit") for key in lake.keys()) == 3, fault


def test_every_request_is_tried_again(service):
    with ThreadPoolExecutor(len(FAULTS)) as threads:
        list(threads.map(lambda fault: strike_every_request(service, fault), FAULTS))


def test_the_store_goes_away_at_any_request(service):
    """That leaves what a kill leaves, but that the last request may come late."""
    lake = Lake(service)
    lake.day()
    lake.day()
    lake.land()
    count = lake.count(*RUN)
    commit = [bool(re.match(COMMIT, str(r))) for r in lake.proxy.requests].index(True)
    cases = [(commit, "lose", "drop"), (commit, "delay", "drop"), (commit - 3, "drop", "drop")]
    if EFFORT >= 100:
        ways = [("lose", "drop"), ("delay", "drop"), *((fault, None) for fault in FAULTS)]
        cases = [(number, *way) for way in ways for number in range(count)]
    for index, (number, fault, then) in enumerate(cases):
        if index % 20 == 19:
            lake.verify()
            lake = Lake(service)
            lake.day()
            lake.day()
        old = expected(lake.rows)
        lake.land()
        lake.proxy.rule = from_request(number, fault, then)
        run = lake.start(*RUN, INGOT_STORE_TRIES="1" if then else "3")
        said = run.communicate()[1]
        lake.proxy.rule = None
        lake.proxy.deliver_delayed()
        lake.end_lease()
        what = (number, fault, then, said)
        assert run.returncode == 0 or (then and run.returncode == 1 and "cannot" in said), what
        if run.returncode:
            found = lake.state()
            assert found == old or "may have been written" in said, what
            assert found in (old, expected(lake.rows)), what
            lake.ingot(*RUN)
        assert lake.state() == expected(lake.rows), what
    lake.verify()


def test_a_store_that_ignores_the_condition(service):
    def strip(request):
        headers = {k: v for k, v in request.headers.items() if k != "if-none-match"}
        return service.signed(Request(request.method, request.target, headers, request.body))

    lake, source = Lake(service), Lake(service)
    lake.land()
    source.day()
    lake.proxy.rule = lambda request: strip(request) if request.method == "PUT" else None
    for words in RUN, ("clone", source.url, lake.url):
        assert "ignores the condition" in lake.ingot(*words, status=1)
        assert not lake.keys()


def test_a_second_writer_waits_for_one_that_is_alive(service):
    first = Lake(service)
    first.day()
    second = Lake(service, like=first)
    first.land()
    shutil.copytree(first.folder / "landing", second.folder / "landing", dirs_exist_ok=True)
    reached, released = threading.Event(), threading.Event()

    def hold_the_commit(request):
        if re.match(COMMIT, str(request)):
            reached.set()
            released.wait()

    first.proxy.rule = hold_the_commit
    slow = first.start(*RUN, INGOT_STORE_LEASE="1")
    assert reached.wait(60)
    waiting = [second.start(*RUN), second.start("vacuum", "--keep", "0")]
    for writer in waiting:
        assert (
            writer.stderr.readline() == f"waiting for another writer to finish with {first.url}\n"
        )
    assert "RUNNING" in second.ingot("sql", "SELECT status FROM metadata.pipeline_runs")
    while sum(str(r).startswith("PUT") and "lock" in r.target for r in first.proxy.requests) < 6:
        released.wait(0.05)  # for its renewals
    released.set()
    for writer in slow, *waiting:
        finish(writer)
    first.verify()


def test_a_writer_that_stalls_is_overtaken(service):
    first = Lake(service)
    first.day()
    second = Lake(service, like=first)
    first.land(5)
    second.land(7)
    wait, release = first.hold(COMMIT)
    stalled = first.start(*RUN)
    wait()
    second.ingot(*RUN, INGOT_STORE_LEASE="1")
    release()
    assert "another writer has made commit 2" in finish(stalled, 1)
    second.verify()


def test_a_vacuum_beside_a_paused_run(service):
    for held, words in (COMMIT, RUN), ("PUT .*saved.run", (*RUN, "--set", "approved=false")):
        lake = Lake(service)
        lake.day()
        other = Lake(service, like=lake)
        lake.land()
        wait, release = lake.hold(held)
        paused = lake.start(*words)
        wait()
        lake.end_lease()
        # The vacuum has made its commit, and is slow to remove the paused run's files.
        wait, release_vacuum = other.hold(r"DELETE .*\.h5")
        vacuum = other.start("vacuum", "--keep", "1d")
        wait()
        release()
        finish(paused, 1)
        assert lake.state() == expected(other.rows)
        lake.end_lease()
        lake.ingot(*RUN)
        release_vacuum()
        assert "silver.payments,0," in finish(vacuum)
        lake.verify()


def test_s3_a_vacuum_beside_a_query_elsewhere(service):
    lake = Lake(service)
    lake.day()
    reader = Lake(service, like=lake)
    wait, release = reader.hold(r"GET .*\.h5")
    query = reader.start("sql", "SELECT sum(payments) AS n FROM gold.accounts")
    wait()
    lake.day()
    vacuum = lake.start("vacuum", "--keep", "0")
    assert "the last 3600 s stay" in vacuum.communicate()[1] and vacuum.returncode == 0
    release()
    assert finish(query) == f"n\n{len(silver(reader.rows))}\n"
    assert "seconds" in lake.ingot("vacuum", "--keep", "0", status=2, INGOT_STORE_GRACE="1h")
    assert "gold.accounts,1," in lake.ingot("vacuum", "--keep", "0", INGOT_STORE_GRACE="0")
    lake.verify()


def test_s3_verify_and_clone_fetch_side_by_side(service):
    lake = Lake(service)
    lake.day()
    lake.day()

    def three_at_once():
        barrier, counter = threading.Barrier(3), itertools.count()

        def rule(request):
            if re.match(r"GET .*\.h5", str(request)) and next(counter) < barrier.parties:
                barrier.wait(30)

        lake.proxy.rule = rule
        return barrier

    for words in ("verify",), ("clone", lake.url, "copy"):
        barrier = three_at_once()
        lake.ingot(*words)
        assert not barrier.broken, words
    assert lake.ingot("verify", "--lake", "copy") == lake.ingot("verify")


def test_s3_answers_that_only_amazon_gives(service):
    def refusal(status, code):
        return status, [], f"<Error><Code>{code}</Code></Error>".encode()

    lake = Lake(service)
    lake.day()
    lake.proxy.rule = lambda r: refusal(403, "AccessDenied") if "latest" in key_of(r) else None
    assert "latest.commit: HTTP status 403" in lake.ingot("tables", status=1)
    lake.proxy.rule = lambda _: refusal(400, "AuthorizationHeaderMalformed")
    assert "AWS_REGION" in lake.ingot("tables", status=1)
    for code in "ConditionalRequestConflict", "OperationAborted":
        once = each_once(refusal(409, code))
        lake.proxy.rule = lambda r, once=once: once(r) if r.method == "PUT" else None
        lake.day()
    lake.verify()


def test_a_stalled_run_that_wins_keeps_its_parcels(service):
    first = Lake(service)
    first.day()
    second = Lake(service, like=first)
    for lake in first, second:
        text = Path("pipeline.yaml").read_text() + SENDER
        text = text.replace("params: {", "params: {processing_date: {type: date}, ")
        (lake.folder / "pipeline.yaml").write_text(text)
        lake.land()
        (lake.folder / "away").touch()
    runs = []
    for lake in first, second:
        wait, release = lake.hold(COMMIT)
        runs.append((lake.start(*RUN, "--set", "processing_date=2025-01-01"), release))
        wait()
        lake.end_lease()
        service.call("DELETE", f"{lake.prefix}/log/running.run")  # or its commit would be taken
    for (run, release), words in zip(runs, ["the lake is committed, but", "another writer"]):
        release()
        assert words in finish(run, 1)
    (first.folder / "away").unlink()
    first.ingot(*RUN, "--set", "processing_date=2025-01-02")
    assert (first.folder / "sent").read_text() == "\n\n"
    assert not [key for key in first.keys() if "outbox" in key]


def test_a_stall_a_kill_and_an_interrupt(service):
    lake = Lake(service)
    never = threading.Event()
    stall = from_request(3, True, None)
    lake.proxy.rule = lambda request: stall(request) and never.wait()
    lake.day(INGOT_STORE_TIMEOUT="1")
    lake.land()
    for number in signal.SIGINT, signal.SIGKILL:
        wait, _ = lake.hold(r"PUT .*\.h5")
        lake.end_lease()
        run = lake.start(*RUN, INGOT_STORE_TIMEOUT="1000")
        wait()
        run.send_signal(number)
        said = run.communicate(timeout=60)[1]
        assert run.returncode and (number == signal.SIGKILL or "interrupted" in said), said
        lake.proxy.rule = None
    lake.ingot(*RUN, INGOT_STORE_LEASE="1")
    lake.verify()


def test_a_clone_that_is_cut_off_and_run_again(service):
    lake, other = Lake(service), Lake(service)
    other.day()
    for _ in range(2):
        lake.day(INGOT_LAKE="local")
    wait, _ = lake.hold(r"PUT .*02\.commit")
    clone = lake.start("clone", "local", lake.url)
    wait()
    clone.kill()
    clone.communicate()
    lake.proxy.rule = None
    lake.end_lease()
    for words in RUN, ("tables",), ("verify",):
        assert "not finished" in lake.ingot(*words, status=1)
    assert "another lake's clone" in lake.ingot("clone", other.url, lake.url, status=1)
    lake.day(INGOT_LAKE="local")
    lake.ingot("clone", "local", lake.url)
    assert "exists" in lake.ingot("clone", "local", lake.url, status=2)
    assert "inside" in lake.ingot("clone", lake.url, f"{lake.url}/in", status=2)
    proof = lake.ingot("verify", "--lake", "local")
    assert lake.verify() == proof
    beyond = next(one for one in both if one is not service)
    lake.env |= beyond.environment(beyond.port)
    url = f"{beyond.scheme}://{BUCKET}/{lake.prefix}"
    lake.ingot("clone", lake.url, url)
    lake.ingot("clone", url, "back")
    assert lake.ingot("verify", "--lake", "back") == proof
    lake.day()
    lake.check()


def test_a_lost_log_or_file(service):
    lake = Lake(service)
    lake.day()
    lake.day()
    file = next(key for key in lake.keys() if key.startswith("silver/payments/"))
    service.call(
        "PUT", f"{lake.prefix}/{file}", bytes(len(service.call("GET", f"{lake.prefix}/{file}")))
    )
    said = lake.start("verify")
    assert "SHA-256" in "".join(said.communicate()) and said.returncode == 1
    assert "damaged" in lake.ingot("clone", lake.url, "copy", status=1)
    for key in "log/0000000002.commit", "log/latest.commit":
        service.call("DELETE", f"{lake.prefix}/{key}")
    assert "lost its newest commits" in lake.ingot(*RUN, status=1)
    assert "404" in lake.ingot(
        "sql", "SELECT 1", "--lake", f"{service.scheme}://absent/x", status=1
    )


def test_credentials(service):
    lake = Lake(service)
    said = [lake.ingot("tables", "--lake", f"{lake.url}?sig={service.secret}", status=2)]
    login = f"{service.scheme}://me:{service.secret}//@{BUCKET}/x"
    for url in login, login.replace("://", ":/"):
        said.append(lake.ingot(*RUN, "--lake", url, status=2))
    wrong = {k: v.replace(service.secret, service.secret[::-1][1:]) for k, v in lake.env.items()}
    said.append(lake.ingot("tables", status=1, **wrong))
    assert "HTTP status 403" in said[-1], said
    elsewhere = Proxy(service)
    moved = [("Location", f"http://127.0.0.1:{elsewhere.server_port}/")]
    lake.proxy.rule = lambda request: (307, moved, str(request.headers).encode())
    said.append(lake.ingot("tables", status=1))
    assert "no redirect" in said[-1] and not elsewhere.requests
    lake.proxy.rule = None
    if service.scheme == "s3":
        variable, expiry, token = "INGOT_AWS_CREDENTIAL_PROCESS", "Expiration", service.secret
        answer = {"Version": 1, "AccessKeyId": "ingot", "SecretAccessKey": token}
        times = "2100-01-01T00:00:00Z", "2020-01-01T00:00:00+00:00"
        lake.env["AWS_SECRET_ACCESS_KEY"] = ""
    else:
        variable, expiry, token = "INGOT_AZURE_TOKEN_COMMAND", "expires_on", "bearer-0123456789"
        answer, times = {"accessToken": token}, (4102444800, 1)
        lake.env |= service.environment(lake.proxy.server_port, "")
        lake.day(AZURE_STORAGE_SAS_TOKEN=f"?{service.token()}")
        lake.check(AZURE_STORAGE_SAS_TOKEN=service.token("rl"))
        foreign = f"abfss://{BUCKET}@other.dfs.core.windows.net/x"
        assert "another account" in lake.ingot("tables", "--lake", foreign, status=2)
    assert "no credentials" in lake.ingot("tables", status=2)

    def accept(request):
        """Azurite takes a bearer token only over TLS."""
        is_bearer = request.headers["authorization"] == f"Bearer {token}"
        return service.signed(request) if is_bearer else None

    def asked(time, *words, first=None):
        (lake.folder / "answer").write_text(json.dumps(answer | {expiry: time}))
        (lake.folder / "asked").write_text("")
        once = from_request(1, True, None)
        lake.proxy.rule = lambda request: (once(request) and first and first()) or accept(request)
        lake.ingot(*words, **{variable: "echo >>asked; tee /dev/stderr <answer"})
        return len((lake.folder / "asked").read_text())

    lake.land()
    assert asked(times[0], *RUN) == 1
    assert asked(times[0], "tables", first=lambda: (403, [], b"")) == 2
    assert asked(times[1], "tables", first=lambda: threading.Event().wait(0.6)) >= 2
    for command in "cat answer; cat answer >&2; false", "cat answer answer":
        said.append(lake.ingot("tables", status=1, **{variable: command}))
        assert variable in said[-1], said
    kept = [service.call("GET", f"{lake.prefix}/{key}") for key in lake.keys()]
    kept += [path.read_bytes() for path in lake.folder.glob("cache/*/*")]
    for text in kept + [text.encode() for text in said]:
        assert token.encode() not in text and service.secret[1:-1].encode() not in text


def test_s3_requests_do_not_grow_with_history(service):
    """Small files are joined every dozen days, so a day is compared with the costliest of those."""
    lake = Lake(service)
    lake.env["INGOT_THREADS"] = "1"
    opened, days = [], []
    for day in range(38):
        shutil.rmtree(lake.folder / "cache", ignore_errors=True)
        for loaded in lake.folder.glob("landing/*"):
            loaded.unlink()
        lake.land()
        days.append(lake.count(*RUN))
        if day in (1, 37):
            opened.append(lake.count("sql", "SELECT 1"))
    assert opened[0] == opened[1], opened
    assert max(days[-12:]) <= max(days[:24]), days
    lake.check()


def test_s3_the_cache(service):
    lake = Lake(service)
    columns = ", ".join(f"sqrt(value + {i}) AS c{i}" for i in range(4))
    rows = "FROM generate_series(1, 500000) AS s(value)"
    lake.ingot("sql", f"CREATE TABLE hand.t AS SELECT value AS n, {columns} {rows}")
    totals = "SELECT sum(n), sum(floor(c0)), sum(floor(c1)), sum(floor(c2)), sum(floor(c3))"
    right = lake.ingot("sql", f"{totals} FROM (SELECT value AS n, {columns} {rows})")
    files = sum(key.endswith(".h5") for key in lake.keys())

    def ranges(query=f"{totals} FROM hand.t", wanted=right, **settings):
        lake.proxy.requests.clear()
        assert lake.ingot("sql", query, **settings) == wanted
        found = [re.findall(r"\d+", r.headers.get("range", "")) for r in lake.proxy.requests]
        return [int(ends[1]) - int(ends[0]) + 1 for ends in found if ends]

    assert not ranges()
    (cache,) = lake.folder.glob("cache/*")
    assert not [path for path in (cache, *cache.iterdir()) if path.stat().st_mode & 0o077]
    chooser = random.Random(1)
    for path in cache.iterdir():
        with open(path, "r+b") as entry:
            entry.seek(path.stat().st_size // 2)
            entry.write(chooser.randbytes(100000))
    assert ranges()
    shutil.rmtree(cache)
    one = ranges("SELECT floor(c0) AS r FROM hand.t WHERE n = 160000", "r\n400\n")
    assert sum(one) < 3 << 20, one
    shutil.rmtree(cache)
    whole = ranges()
    assert len(whole) <= 2 * files, (whole, files)
    shutil.rmtree(cache)
    readers = [lake.start("sql", f"{totals} FROM hand.t", INGOT_CACHE_SIZE="18M") for _ in range(3)]
    assert [finish(reader) for reader in readers] == [right] * 3
    lake.ingot("sql", "CREATE TABLE hand.u AS SELECT * FROM hand.t", INGOT_CACHE_SIZE="18M")
    assert sum(path.stat().st_blocks * 512 for path in cache.iterdir()) <= 18 << 20
    ranges(INGOT_CACHE="/dev/null/none")
    lake.ingot("sql", "DROP TABLE hand.t; DROP TABLE hand.u")
    lake.ingot("vacuum", "--keep", "0", INGOT_STORE_GRACE="0")
    assert not list(cache.iterdir())


def test_s3_small_files_are_joined(service):
    """Each of these has too many rows for a local lake to join it with the next."""
    lake = Lake(service)
    rows = "SELECT value AS n FROM generate_series(1, 20000) AS s(value)"
    lake.ingot("sql", f"CREATE TABLE hand.t AS {rows};" + f"INSERT INTO hand.t {rows};" * 13)
    shutil.rmtree(lake.folder / "cache")
    lake.proxy.requests.clear()
    assert lake.ingot("sql", "SELECT sum(n) AS s FROM hand.t") == f"s\n{14 * 10000 * 20001}\n"
    assert sum(".h5" in request.target for request in lake.proxy.requests) == 3


def attempt(case):
    name, test, service = case
    try:
        test(service)
    except Exception:
        return f"{name}\n{traceback.format_exc()}"
    return None


with services() as both:
    cases = [
        (f"{service.scheme}_{name[5:].removeprefix('s3_')}", test, service)
        for name, test in list(globals().items())
        for service in both
        if name.startswith("test_") and (service.scheme == "s3" or "_s3_" not in name)
    ]
    cases = [case for case in cases if re.search(os.environ.get("STORE_TESTS", ""), case[0])]
    with ThreadPoolExecutor(4) as pool:
        failures = list(filter(None, pool.map(attempt, cases)))
assert cases and not failures, "\n".join(failures)
