"""Starting up, passwords, TLS, and changes to users."""

# modes: default

import hashlib
import os
import ssl
import struct
import subprocess
from pathlib import Path

from client import GSS, SYNC, TLS, VERSION, bind, execute, message, packet, parse, query, refusal
from sources.support import run_tests
from support import add_user, ingot, serving


def test_startup():
    with serving() as server:
        client = server.dial()
        assert (client.ask(GSS), client.ask(TLS)) == (b"N", b"N")
        client.start(VERSION + 2, user="ann", **{"_pq_.novelty": "on"})
        assert client.expect("v") == struct.pack("!ii", VERSION, 1) + b"_pq_.novelty\0"
        settings = client.finish_login().settings
        assert client.mechanisms == ["SCRAM-SHA-256"]
        assert settings["server_version"].startswith("15.0 ")
        for name in ("integer_datetimes", "standard_conforming_strings"):
            assert settings[name] == "on"

        options = r"-c application_name=a\ b --search-path=gold -cTimeZone=Asia/Tokyo"
        client = server.connect(options=options, timezone="Europe/Berlin")
        assert client.settings["application_name"] == "a b"
        assert client.value("SHOW search_path") == "gold"
        assert client.value("SET timezone = UTC; RESET ALL; SHOW timezone") == "Europe/Berlin"
        assert refusal(server.connect, client_encoding="LATIN1").code == "22023"
        assert refusal(server.connect, options="-F").code == "42601"
        assert refusal(server.connect, replication="database").code == "0A000"
        assert refusal(server.connect, "").code == "28000"

        for sent, heard in [
            (packet(struct.pack("!i", 2 << 16)), "E(0A000)"),
            (packet(struct.pack("!i", VERSION) + b"user\0ann"), "E(08P01)"),
            (b"GET / HTTP/1.1\r\n\r\n", "E(08P01)"),
            (
                packet(struct.pack("!i", VERSION) + b"user\0ann\0\0") + query("SELECT 1"),
                "R E(08P01)",
            ),
            (
                packet(struct.pack("!i", VERSION) + b"user\0ann\0\0") + message("p", b"x"),
                "R E(08P01)",
            ),
        ]:
            assert server.dial().talk(sent) == heard, sent


def test_an_unknown_user_looks_like_a_wrong_password():
    def attempt(server, user):
        client = server.dial()
        error = refusal(client.login, user, "wrong").fields
        assert error["C"] == "28P01" and error["M"].endswith(f'failed for user "{user}"')
        assert (client.challenge["i"], len(client.challenge["s"])) == ("4096", 24)
        return client.challenge["s"]

    with serving() as server:
        salts = [attempt(server, user) for user in ("ann", "bob", "eve")]
        assert len(set(salts)) == 3
    add_user("cy", password="I\u00adX\u00a0\u2168\r\n")
    with serving() as server:
        assert salts == [attempt(server, user) for user in ("ann", "bob", "eve")]
        server.connect("cy", "IX IX")
        server.connect("cy", "I\u00adX\u00a0\u2168")


def test_a_change_to_a_user_ends_the_connection():
    with serving() as server:
        add_user("bob", "--attribute", "region=north")
        ann, bob, cursor = server.connect(), server.connect("bob"), server.connect("bob")
        assert bob.fetch(query("BEGIN")) == []
        assert bob.fetch(parse("SELECT id FROM gold.t"), bind(portal="p"), execute("p", 1), SYNC)
        cursor.rows("DECLARE c CURSOR WITH HOLD FOR SELECT id FROM gold.t")
        ingot("user", "password", "bob", "--users", "users", stdin="newer\n")
        assert bob.talk(execute("p"), SYNC) == cursor.talk(query("FETCH c")) == "E(28000)"
        assert refusal(server.connect, "bob").code == "28P01"
        bob = server.connect("bob", "newer")
        ingot("user", "change", "bob", "--role", "nobody", "--users", "users")
        assert bob.talk(query("SELECT * FROM gold.t")) == "E(28000)"
        ingot("user", "change", "bob", "--role", "admin", "--users", "users")
        bob = server.connect("bob", "newer")
        assert server.events("login")[-1]["role"] == "admin"
        ingot("user", "remove", "bob", "--users", "users")
        assert bob.talk(query("SELECT 1")) == "E(28000)"
        assert ann.value("SELECT 1") == "1"
        os.chmod("users", 0o644)
        assert ann.talk(query("SELECT 1")) == "E(28000)"
        assert refusal(server.connect).code == "28000"


def test_users_that_are_added_at_once_all_stay():
    command = ["ingot", "user", "add", "--users", "users", "--role", "r"]
    adding = [subprocess.Popen([*command, name], stdin=subprocess.PIPE) for name in "abcd"]
    for process in adding:
        process.stdin.write(b"secret")
        process.stdin.close()
    assert [process.wait() for process in adding] == [0] * 4
    listed = ingot("user", "list", "--users", "users", "--format", "csv").split()
    assert sorted(line[0] for line in listed[1:]) == list("abcd")


def test_tls():
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -sha384"
    request += " -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key -out cert"
    subprocess.run(request.split(), check=True, capture_output=True)
    digest = hashlib.sha384(ssl.PEM_cert_to_DER_cert(Path("cert").read_text())).digest()
    bound = {"header": "p=tls-server-end-point,,", "binding": digest}
    with serving("--tls-cert", "cert", "--tls-key", "key") as server:

        def connect(**scram):
            return server.dial().start_tls("cert").login(scram=scram)

        client = connect(**bound)
        assert client.mechanisms == ["SCRAM-SHA-256-PLUS", "SCRAM-SHA-256"]
        assert client.value(f"SELECT repeat('{'x' * 50_000}', 200)") == "x" * 10_000_000
        assert connect().value("SELECT 1") == "1"
        assert refusal(connect, **bound | {"binding": bytes(48)}).code == "28000"
        assert refusal(connect, header="y,,").code == "28000"
        assert refusal(server.connect).fields["M"] == "this server requires TLS"
        assert server.dial().talk(packet(struct.pack("!i", TLS)), query("SELECT 1")) == "E(08P01)"


def test_the_log():
    with serving() as server:
        refusal(server.connect, password="hunter2")
        client = server.connect()
        client.rows("SELECT 'https://me:hunter2@example.com/\n\"'")
        client.rows(r"SELECT 'a\', 'Pwd=hunter2;', $$it's; Pwd=hunter2;$$")
        refusal(client.rows, "ALTER USER ann PASSWORD 'hunter2'")
        refusal(client.rows, "SELECT name::bigint FROM gold.t")
        client.fetch(parse("SELECT $1"), bind("hunter2"), execute(), SYNC)
    assert "hunter2" not in Path("log").read_text() and os.stat("log").st_mode & 0o077 == 0
    [login], [refused] = server.events("login"), server.events("refused")
    assert (refused["user"], refused["sqlstate"]) == ("ann", "28P01")
    assert (login["user"], login["role"], login["address"]) == ("ann", "analyst", "127.0.0.1")
    first, *others = server.events("statement")
    assert (first["user"], first["commit"], len(others)) == ("ann", login["commit"], 4)
    assert first["sql"].startswith("SELECT 'https://") and first["sql"].endswith("\n\"'")
    assert not any("one" in event.get("message", "") for event in server.events("error"))


run_tests(globals())
