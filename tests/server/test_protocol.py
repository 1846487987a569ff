"""The server says what PostgreSQL says, and refuses what it cannot do alike."""

import struct

import conversations
import values
from client import SYNC, bind, execute, parse, query, refusal
from support import serving

with serving() as server:
    found = conversations.differences(server.connect) + values.differences(server.connect())
    assert not found, "\n".join(found)

    client = server.connect()
    for sql, code in {
        "SET DateStyle = German": "22023",
        "SET IntervalStyle = iso_8601": "22023",
        "SET client_encoding = LATIN1": "22023",
        "SET standard_conforming_strings = off": "22023",
        "SET bytea_output = escape": "22023",
        "SET row_security = off": "22023",
        "SET transform_null_equals = on": "42704",
        "SET ROLE admin": "42501",
        "SET SESSION AUTHORIZATION bob": "42501",
        "COPY gold.t TO 'out.csv'": "42501",
        "COPY gold.t TO STDOUT (ENCODING 'LATIN1')": "0A000",
        "DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT 1": "0A000",
        "LISTEN news": "0A000",
    }.items():
        assert refusal(client.rows, sql).code == code, sql
    assert client.rows("SET default_transaction_read_only = off; BEGIN READ WRITE") == []
    assert client.talk(query("DELETE FROM gold.t")) == "E(25006) Z(E)"
    client.rows("ROLLBACK")
    assert 'did you mean "name"?' == refusal(client.rows, "SELECT nmae FROM gold.t").fields["H"]
    refusal(client.rows, "SELECT * FROM 'log'")

    for oid, sent, code in [
        (values.NUMERIC, "1" * 39, "22003"),
        (values.NUMERIC, "NaN", "22003"),
        (values.DATE, "infinity", "22008"),
        (values.DATE, "0044-03-15 BC", "22008"),
        (values.TIMESTAMPTZ, b"\x7f" + b"\xff" * 7, "22008"),
        (values.INT4S, "{{1},{2}}", "0A000"),
        (600, "(1,2)", "0A000"),
    ]:
        assert values.echo(client, oid, sent) == code, (oid, sent)
    nested = [parse("SELECT $1 AS a", types=[values.TEXTS]), bind("{a,NULL}"), execute(), SYNC]
    assert client.fetch(*nested) == [[b'["a",null]']]

    client.rows("SET timezone = 'Europe/Berlin'")
    moved = parse("SELECT timestamptz '2024-03-30 12:00' + $1", types=[1186])
    for sent, hour in [
        ("1 day", b"12"),
        ("24:00:00", b"13"),
        (struct.pack("!qii", 3_600_000_000 * 2, 1, 0), b"14"),
    ]:
        [[cell]] = client.fetch(moved, bind(sent), execute(), SYNC)
        assert cell == b"2024-03-31 " + hour + b":00:00+02", cell
    assert client.value("SET DateStyle = 'ISO, DMY'; SELECT '01/02/2024'::date") == "2024-02-01"
    began = client.value("RESET ALL; BEGIN; SELECT now()")
    assert client.value("SELECT now()") == began != client.value("SELECT statement_timestamp()")
    assert client.value("COMMIT; SELECT now()") != began

    # Many batches, of repeated texts and NULLs, taken in uneven steps.
    many = """SELECT n, CASE WHEN n % 3 > 0 THEN repeat('x', 40) END, 7
        FROM generate_series(1, 9000) AS s (n)"""
    steps = [execute(rows=rows) for rows in (1, 8190, 2, 0)]
    assert client.fetch(parse(many), bind(), *steps, SYNC) == [
        [b"%d" % n, b"x" * 40 if n % 3 else None, b"7"] for n in range(1, 9001)
    ]
