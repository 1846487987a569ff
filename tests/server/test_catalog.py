"""The catalog tells a user of what they may see, as of their commit, and of nothing else."""

# modes: default tiny

from pathlib import Path

from client import SYNC, describe, parse, refusal
from support import add_user, ingot, serving

SHOP = (Path(__file__).parent / "shop.yaml").read_text()
OWN = "WHERE relnamespace::regnamespace::text IN ('gold', 'silver')"
RELATIONS = f"SELECT oid::regclass, oid FROM pg_class {OWN} ORDER BY 2"


def run(text):
    Path("shop.yaml").write_text(text)
    ingot("run", "shop.yaml")


def whole_catalog(client):
    names = "SELECT oid::regclass FROM pg_class WHERE oid < 16384"
    return {name: client.rows(f"SELECT * FROM {name}") for [name] in client.rows(names)}


def test_nothing_hidden_shows():
    """Whatever becomes of the tables, columns and rows that are hidden, no entry changes."""
    ann = server.connect()
    before = whole_catalog(ann)
    for secret in "tax_id", "silver", "What has been", "store_code_key":
        assert secret not in str(before), secret
    changed = SHOP.replace("{store_id: int, tax_id: string,", "{tax_id: string, store_id: int,")
    changed = changed.replace("[1, DE1,", "[DE1, 1,").replace(
        "[2, DE2,", "[x, 3, c, west, 1], [DE2, 2,"
    )
    run(
        changed.replace("tables:", "tables:\n  gold.a: {stages: [{sql: SELECT 1 AS a}, overwrite]}")
    )
    assert admin.value("SELECT reltuples FROM pg_class WHERE oid = 'store'::regclass") == "3"
    assert whole_catalog(ann) == before
    store = "SELECT reltuples, relnatts, pg_table_size(oid) FROM pg_class WHERE relname = 'store'"
    assert ann.rows(store) == [["-1", "4", "0"]]

    oid = admin.value("SELECT 'gold.paid'::regclass::oid")
    asked = f"SELECT {oid}::regclass, obj_description({oid}), to_regclass('gold.paid')"
    assert ann.rows(asked) == [[oid, None, None]]
    assert admin.rows(asked) == [["gold.paid", "What has been paid", "gold.paid"]]
    for sql, code in {
        "'gold.paid'::regclass": "42P01",
        "pg_total_relation_size('silver.order')": "42P01",
        "has_column_privilege('gold.store', 'tax_id', 'select')": "42703",
        "has_schema_privilege('silver', 'usage')": "3F000",
        "'bob'::regrole": "42704",
    }.items():
        assert refusal(ann.rows, "SELECT " + sql).code == code, sql


def test_commits():
    tagged, pinned = server.connect("bob", database="close"), server.connect("bob")
    pinned.rows("BEGIN")
    before, closed = pinned.rows(RELATIONS), tagged.rows(RELATIONS)
    ingot("sql", "CREATE TABLE silver.sales AS SELECT 1 AS a")
    after = admin.rows(RELATIONS)
    assert [row for row in after if row[0] != "silver.sales"] == before != after
    assert pinned.rows(RELATIONS) == before and tagged.rows(RELATIONS) == closed
    assert closed == [row for row in before if row[0] != "gold.a"]
    assert admin.rows("SELECT datname FROM pg_database ORDER BY 1") == [["close"], ["ingot"]]
    assert refusal(admin.rows, "SELECT 'sales'::regclass").code == "42P09"
    admin.rows("SET search_path = silver, gold")
    names = "SELECT 'silver.sales'::regclass, '\"gold\".SALES'::regclass, 'gold.store'::regclass"
    assert admin.rows(names) == [["sales", "gold.sales", "store"]]
    assert (
        admin.value("SELECT setting FROM pg_settings WHERE name = 'search_path'") == "silver, gold"
    )


def test_only_reading_is_granted():
    asked = "SELECT has_table_privilege('gold.sales', p) FROM unnest(ARRAY['SELECT', 'insert']) p"
    assert admin.rows(asked) == [["t"], ["f"]]


def test_narrow_ints_are_never_cut_short():
    for sql in "max(line)::int", "32768::int2", "ARRAY[1, -32769]::int2[]", "(-1)::oid":
        assert refusal(admin.rows, f"SELECT {sql} FROM gold.sales").code == "22003", sql


def test_what_asyncpg_sends():
    client = server.connect(client_encoding="'utf-8'")
    assert client.settings["client_encoding"] == "UTF8"
    client.rows("SELECT pg_advisory_unlock_all(); CLOSE ALL; UNLISTEN *; RESET ALL")
    assert client.value("SELECT set_config('jit', 'off', false)") == "off"
    assert refusal(client.rows, "SELECT set_config('TimeZone', 'CET', false)").code == "0A000"
    described = client.talk(parse("SELECT $1::int AS a, $2::oid[] AS b"), describe("S"), SYNC)
    assert described == "1 t(23,1028) T(a:23,b:1028) Z(I)", described


def test_json_objects():
    built = (
        "SELECT json_build_object('a\"', line, 2, note, 'c', paid) FROM gold.sales WHERE line = 3"
    )
    assert admin.value(built) == '{"a\\"" : 3, "2" : null, "c" : null}'


run(SHOP)
ingot("tag", "close")
add_user("ann", "--attribute", "region=north")
add_user("bob", role="admin")
with serving() as server:
    admin = server.connect("bob")
    test_nothing_hidden_shows()
    test_what_asyncpg_sends()
    test_json_objects()
    test_commits()
    test_only_reading_is_granted()
    test_narrow_ints_are_never_cut_short()
