"""Real clients make the same of a lake as of PostgreSQL with the same tables."""

# suite: services
# modes: default

import contextlib
import difflib
import json
import os
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import pandas
import psycopg
import psycopg2
import sqlalchemy
from client import SYNC, Client, bind, cells_of, columns_of, describe, execute, parse
from clients import odbc
from sources.support import postgres
from support import ENDLESS, add_user, ingot, serving

HERE = Path(__file__).parent
SALES = "SELECT * FROM gold.sales ORDER BY line"
TABLES = """SELECT table_schema, table_name, table_type FROM information_schema.tables
    WHERE table_schema <> ALL (%s) ORDER BY 1, 2"""
SYSTEM = ["pg_catalog", "information_schema"]


@dataclass
class Place:
    port: int
    is_lake: bool
    user: str = "ingot"
    database: str = "ingot"

    @property
    def libpq(self):
        secure = "sslmode=verify-full sslrootcert=cert channel_binding=require" * self.is_lake
        where = f"host=localhost hostaddr=127.0.0.1 port={self.port} dbname={self.database}"
        return f"{where} user={self.user} password=secret {secure}"


def assert_same(expected, actual, *witnesses):
    """The witnesses show that the client listed the tables and read the values at all."""
    expected, actual = ("\n".join(map(str, lines)) for lines in (expected, actual))
    difference = difflib.unified_diff(expected.split("\n"), actual.split("\n"), lineterm="", n=1)
    assert expected == actual, "\n".join(difference)
    for witness in witnesses or ["sales", "1234567890123456789012345678.0123456789"]:
        assert witness in actual, witness


def psql(place, *commands):
    command = [peer.psql[0], "-X", "-v", "ON_ERROR_STOP=1", place.libpq]
    environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
    script = "\n".join(commands)
    return subprocess.check_output(command, input=script, text=True, env=environment).split("\n")


def with_psql(place):
    listings = r"\dn", r"\dt gold.*", r"\dv gold.*", r"\di gold.*", r"\df", r"\d gold.*"
    details = r"\d+ gold.sales", r"\d+ gold.store", r"\d silver.order"
    on_path = "SET search_path = gold;", r"\dt", r"\d", r"\d sales"
    rows = SALES + ";", r"\copy gold.sales TO STDOUT CSV HEADER"
    return psql(place, *listings, *details, *on_path, *rows)


def test_what_only_a_lake_has():
    printed = psql(
        lake, r"\pset format unaligned", r"\l", r"\dt+", r"\d+ gold.paid", r"\du", r"\dp"
    )
    starts = (
        "close|ingot|UTF8|",
        "ingot|ingot|UTF8|",
        "silver|order|table|",
        "amount|numeric(12,2)|",
    )
    for start in *starts, "ingot||{}", "gold|sales|table|ingot=r/ingot|":
        assert any(line.startswith(start) for line in printed), (start, printed)


def with_psycopg(place):
    with psycopg.connect(place.libpq) as connection:
        for binary in False, True:
            cursor = connection.cursor(binary=binary)
            yield cursor.execute(TABLES, [SYSTEM]).fetchall()
            for row in cursor.execute(SALES).fetchall():
                yield row
                found = (
                    "SELECT line FROM gold.sales WHERE day = %s AND amount = %s AND sold_at = %s"
                )
                yield cursor.execute(found, [row[0], row[3], row[8]], prepare=True).fetchall()
            with connection.cursor("named", binary=binary) as cursor:
                cursor.execute(SALES)
                yield [tuple(column) for column in cursor.description]
                yield from (cursor.fetchmany(2), cursor.fetchall())
        for form in "text", "binary":
            with connection.cursor().copy(f"COPY gold.sales TO STDOUT (FORMAT {form})") as copy:
                yield b"".join(copy)
        yield psycopg.types.TypeInfo.fetch(connection, "numeric").array_oid


def test_cancel():
    with psycopg.connect(lake.libpq, autocommit=True) as connection:
        ended = threading.Event()

        def keep_cancelling():
            while not ended.wait(0.05):
                connection.cancel()

        thread = threading.Thread(target=keep_cancelling)
        thread.start()
        try:
            with contextlib.suppress(psycopg.errors.QueryCanceled):
                connection.execute(ENDLESS)
        finally:
            ended.set()
            thread.join()
        assert connection.execute("SELECT count(*) FROM gold.sales").fetchone() == (3,)


def with_psycopg2(place):
    with contextlib.closing(psycopg2.connect(place.libpq)) as connection:
        for name, arguments in (None, [TABLES, [SYSTEM]]), ("named", [SALES]):
            cursor = connection.cursor(name)
            cursor.execute(*arguments)
            for row in cursor:
                yield [bytes(cell) if isinstance(cell, memoryview) else cell for cell in row]


def with_sqlalchemy(place):
    engine = sqlalchemy.create_engine(
        "postgresql://", creator=lambda: psycopg2.connect(place.libpq)
    )
    inspector = sqlalchemy.inspect(engine)
    parts = "columns pk_constraint foreign_keys unique_constraints indexes table_comment"
    for schema in sorted(set(inspector.get_schema_names()) - set(SYSTEM)):
        tables, views = inspector.get_table_names(schema), inspector.get_view_names(schema)
        for table in sorted(tables) + sorted(views):
            yield schema, table
            for part in parts.split():
                yield getattr(inspector, "get_" + part)(table, schema)
            frame = pandas.read_sql_table(table, engine, schema)
            yield from (frame.dtypes, frame.to_dict("records"))
    yield list(pandas.read_sql_query(SALES, engine, coerce_float=False)["total"])
    engine.dispose()


def with_odbc(place):
    settings = f"Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={place.port};Database=ingot;"
    settings += "UID=ingot;PWD=secret;SSLmode=prefer;Fetch=2;UseDeclareFetch="
    sales, anything = (None, "gold", "sales"), (None, None, None)
    calls = [
        ("SQLTables", None, "%", "%", None),
        ("SQLColumns", None, "gold", "%", None),
        ("SQLPrimaryKeys", *sales),
        ("SQLForeignKeys", *anything, *sales),
        ("SQLForeignKeys", None, "gold", "store", *anything),
    ]
    for declares in "01":
        connection = odbc.connect(settings + declares)
        for call in calls:
            rows = odbc.ask(connection, *call)[1]
            if call[0] == "SQLForeignKeys":  # it orders them by oid
                rows.sort(key=str)
            yield from ({**row, "TABLE OID": None} for row in rows)
        columns, rows = odbc.ask(connection, "SQLExecDirect", SALES)
        yield from columns + rows
        connection.call("SQLDisconnect")


def test_jdbc():
    url = "jdbc:postgresql://localhost:{}/ingot?user=ingot&password=secret"
    urls = url.format(twin.port), url.format(lake.port) + "&sslmode=verify-full&sslrootcert=cert"
    java = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8 -cp"
    command = [*java.split(), "/usr/share/java/postgresql.jar", HERE / "clients/Jdbc.java", *urls]
    expected, actual, _ = subprocess.check_output(command, text=True).split("\f")
    assert_same([expected], [actual])


def as_other_tools(place):
    """Each query's types and bytes: in text, then as Npgsql asks for them."""
    client = Client(place.port)
    (client.start_tls("cert") if place.is_lake else client).login("ingot")
    for sql in (HERE / "clients/tools.sql").read_text().split(";\n")[:-1]:
        yield json.dumps(sql[:100])
        for form in 0, 1:
            client.send(parse(sql), bind(results=[form]), describe("P"), execute(), SYNC)
            for kind, body in client.replies():
                assert kind != "E", (body, sql)
                if kind == "T":
                    yield [(name, oid, size) for name, oid, size, *_ in columns_of(body)]
                elif kind == "D":
                    yield cells_of(body)
        client.rows("DISCARD ALL")
    client.close()


ingot("run", HERE / "shop.yaml")
ingot("tag", "close")
add_user("ingot", role="admin")
add_user("ann", "--attribute", "region=north")
request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
subprocess.run(
    [*request.split(), "-keyout", "key", "-out", "cert"], check=True, capture_output=True
)

with postgres() as peer, serving("--tls-cert", "cert", "--tls-key", "key") as server:
    peer((HERE / "clients/shop.sql").read_text())
    twin, lake = Place(peer.port, False), Place(server.port, True)
    for client in (
        with_psql,
        with_psycopg,
        with_psycopg2,
        with_sqlalchemy,
        with_odbc,
        as_other_tools,
    ):
        assert_same(client(twin), client(lake))
    seen, restricted = Place(peer.port, False, database="seen"), Place(server.port, True, "ann")
    assert_same(with_sqlalchemy(seen), with_sqlalchemy(restricted), "***", "sales_store_id_fkey")
    test_jdbc()
    test_cancel()
    test_what_only_a_lake_has()
