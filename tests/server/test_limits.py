"""No client can take more than its share, and what befalls one connection spares the others."""

# modes: default

import os
import signal
import struct
from pathlib import Path

from client import FLUSH, SYNC, bind, execute, parse, query, refusal
from sources.support import run_tests
from support import ENDLESS, add_user, eventually, serving

HUGE = "SELECT n, repeat('x', 100) FROM generate_series(1, 1000000000) AS s (n)"
SANITIZED = "-fsanitize" in Path(os.environ["BUILD"], "Makefile").read_text()


def is_gone(client):
    return not Path(f"/proc/{client.process}").exists()


def start_endless(client):
    client.send(parse(ENDLESS), bind(), FLUSH, execute(), SYNC)
    assert (client.expect("1"), client.expect("2")) == (b"", b"")


def test_cancel_and_timeouts():
    with serving("--query-timeout", "1h") as server:
        client = server.connect()
        client.cancel(client.key)
        client.rows(f"DECLARE c CURSOR WITH HOLD FOR {HUGE}")
        start_endless(client)
        client.cancel(client.key)
        assert refusal(client.fetch).fields["M"] == "canceling statement due to user request"
        assert len(client.rows("FETCH 9000 c")) == 9000
        assert client.value("SET statement_timeout = '2h'; SHOW statement_timeout") == "1h"
        assert client.value("SET statement_timeout = 0; SHOW statement_timeout") == "1h"
        client.send(query(f"SET statement_timeout = 100; {ENDLESS}"))
        client.cancel(client.key ^ 1)
        error = refusal(client.fetch)
        assert error.code == "57014" and error.fields["M"].endswith("statement timeout")

        start_endless(client)
        client.close()
        eventually(lambda: is_gone(client))


def test_silence():
    with serving("--idle-timeout=1s", "--send-timeout=1s") as server:
        idle, holding, deaf, cursor = (server.connect() for _ in range(4))
        holding.send(query("BEGIN"))
        cursor.send(query("DECLARE c CURSOR WITH HOLD FOR SELECT 1"))
        deaf.send(query(HUGE))
        for client in (holding, cursor):
            client.fetch()
            assert client.talk() == "E(25P03)"
        eventually(lambda: is_gone(deaf))
        assert idle.value("SELECT 1") == "1"
    with serving("--login-timeout=1s") as server:
        assert server.dial().talk(b"\0\0") == "E(57014)"


def test_counts():
    flags = "--max-connections=2 --max-logins=3 --max-failed-logins=2 --lockout=1h"
    with serving(
        *flags.split(), "--max-prepared=2", "--max-portals=2", "--max-message=2K"
    ) as server:
        mute = [server.dial() for _ in range(5)]
        client = server.connect()
        assert [one.receive() for one in mute[:3]] == [None] * 3

        add_user("bob")
        codes = [refusal(server.connect, "bob", word).code for word in ("a", "b", "c", "secret")]
        assert codes == ["28P01", "28P01", "28000", "28000"]
        other = server.connect()
        assert refusal(server.connect).code == "53300"
        assert other.talk(b"Q" + struct.pack("!i", 2049)) == "E(08P01)"
        eventually(lambda: is_gone(other))
        server.connect()

        prepared = [parse("SELECT 1", name) for name in ("a", "b", "", "c")]
        assert client.talk(*prepared, SYNC) == "1 1 1 E(54000) Z(I)"
        portals = [bind(portal=name) for name in ("a", "b", "", "c")]
        assert client.talk(*portals, SYNC) == "2 2 2 E(54000) Z(I)"


def test_guesses_under_many_names():
    with serving("--max-failed-logins=1", "--lockout=1h") as server:
        for number in range(10):
            server.connect().close()
            assert refusal(server.connect, f"user{number}").code == "28P01"
        assert refusal(server.connect, "another").code == refusal(server.connect).code == "28000"


def test_only_the_log_names_a_file():
    with serving("--lake", str(Path("lake").absolute())) as server:
        client = server.connect()
        for path in Path("lake/gold").rglob("*"):
            if path.is_file():
                path.write_bytes(b"")
        damaged = refusal(client.rows, "SELECT * FROM gold.t")
        Path("lake").rename("moved")
        for error in (damaged, refusal(client.rows, "SELECT 1"), refusal(server.connect)):
            assert error.code in ("58030", "XX001") and "/" not in str(error.fields), error
        logged = server.events("error") + server.events("refused")
        assert [os.getcwd() in entry["message"] for entry in logged] == [True] * 3


def test_memory():
    if SANITIZED:  # they keep much for themselves, and do not let malloc fail
        return
    with serving("--query-memory=64M", INGOT_THREADS="2") as server:
        client = server.connect()
        client.rows("BEGIN")
        for name in "abc":
            assert len(client.fetch(parse(HUGE), bind(portal=name), execute(name, 5), SYNC)) == 5
        assert len(client.fetch(*(execute(name, 20_000) for name in "abc"), SYNC)) == 60_000
        client.rows("COMMIT")
        for width in (12_000, 200_000):
            wide = (
                f"SELECT max(repeat(n::text, {width // 4})) FROM generate_series(1000, 9999) s (n)"
            )
            error = refusal(server.connect().rows, wide)
            assert error.code == "53200" and "64 MB" in error.fields["M"], error
        assert client.value("SELECT 1") == "1"


def test_a_crash_ends_one_connection_and_sigterm_all():
    with serving(crashes=1) as server:
        victim, idle, busy, deaf = (server.connect() for _ in range(4))
        os.kill(victim.process, signal.SIGKILL)
        eventually(lambda: server.events("crash"))
        assert idle.value("SELECT 1") == "1"
        deaf.send(query(HUGE))
        start_endless(busy)
        server.process.terminate()
        assert idle.talk() == busy.talk() == "E(57P01)"
        server.process.wait()
        assert all(map(is_gone, (idle, busy, deaf))) and not server.events("dropped")


run_tests(globals())
