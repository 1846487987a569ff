"""Which commit a statement reads, while the lake moves on."""

# modes: default

import shutil
from pathlib import Path

from client import SYNC, bind, execute, parse, query, refusal
from sources.support import run_tests
from support import ingot, make_lake, serving

TOTAL = "SELECT sum(id) FROM gold.t"


def rewrite(number):
    ingot("sql", f"INSERT OVERWRITE gold.t VALUES ({number}, 'new')")


def files():
    return len(list(Path("lake/gold/t").iterdir()))


def test_a_statement_reads_the_latest_and_a_transaction_one():
    with serving() as server:
        client, other = server.connect(), server.connect()
        assert client.value(TOTAL) == other.value(f"BEGIN; {TOTAL}") == "6"
        rewrite(7)
        assert (client.value(TOTAL), other.value(TOTAL)) == ("7", "6")
        assert other.value(f"COMMIT; {TOTAL}") == "7"
        read = [event["commit"] for event in server.events("statement") if event["sql"] == TOTAL]
        assert read == [read[0] + step for step in (0, 0, 1, 0, 1)], read

        # An idle connection holds nothing back.
        ingot("vacuum", "--keep", "0")
        assert files() == 1 and client.value(TOTAL) == "7"

        assert client.talk(parse("SELECT * FROM gold.t", "s"), SYNC) == "1 Z(I)"
        again = [bind(statement="s"), execute(), SYNC]
        rewrite(8)
        assert client.fetch(*again) == [[b"8", b"new"]]
        ingot("sql", "ALTER TABLE gold.t ADD COLUMN more int")
        error = refusal(client.fetch, *again).fields
        assert (error["C"], error["R"]) == ("0A000", "RevalidateCachedQuery")
        assert error["M"] == "cached plan must not change result type"


def test_a_vacuum_spares_a_transaction_and_a_cursor():
    with serving() as server:
        client, other = server.connect(), server.connect()
        client.rows("BEGIN; SELECT 1")
        other.rows("DECLARE c CURSOR WITH HOLD FOR SELECT id FROM gold.t ORDER BY id")
        rewrite(7)
        ingot("vacuum", "--keep", "0")
        assert client.value(TOTAL) == "6" and other.rows("FETCH ALL c") == [["1"], ["2"], ["3"]]
        client.rows("COMMIT")
        ingot("vacuum", "--keep", "0")
        assert files() == 1


def test_a_database_is_a_tag():
    with serving() as server:
        ingot("tag", "close")
        rewrite(7)
        closed = server.connect(database="close")
        ingot("vacuum", "--keep", "0")
        assert closed.value(TOTAL) == "6"
        for name in ("1", "2999-01-01", "nope"):
            assert refusal(server.connect, database=name).code == "3D000"
        ingot("tag", "close", "--delete")
        assert closed.talk(query(TOTAL)) == "E(3D000) Z(I)"


def test_a_new_policy_ends_a_cursor():
    def grant(old, new):
        Path("roles.yaml").write_text(Path("roles.yaml").read_text().replace(old, new))
        ingot("run", "roles.yaml")

    with serving() as server:
        client = server.connect()
        client.rows("BEGIN; DECLARE c CURSOR FOR SELECT id FROM gold.t; SAVEPOINT s")
        grant("admin: {read: [gold]", "admin: {read: [gold, other]")
        assert client.value("FETCH c") == "1"
        grant("analyst: {read: [gold]", "analyst: {read: [other]")
        assert client.talk(query("FETCH c")) == "T(id:20) E(42501) Z(E)"
        assert refusal(client.rows, "ROLLBACK TO s; FETCH c").code == "55000"
        assert refusal(client.rows, f"ROLLBACK TO s; {TOTAL}").code == "42P01"


def test_another_lake_in_its_place_is_noticed():
    with serving() as server:
        client = server.connect()
        rewrite(7)
        assert client.value(TOTAL) == "7"
        shutil.rmtree("lake")
        make_lake()
        rewrite(8)
        assert client.value(TOTAL) == "8"


run_tests(globals())
