"""Values of every type, out and in. test_postgres.py shows that PostgreSQL spells them alike."""

import decimal
import random
import struct

from client import SYNC, Refusal, bind, columns_of, datum, describe, execute, parse, query

BOOL, BYTEA, NAME, INT8, INT2, INT4, TEXT, OID, FLOAT4, FLOAT8 = (
    16,
    17,
    19,
    20,
    21,
    23,
    25,
    26,
    700,
    701,
)
UNKNOWN, BPCHAR, VARCHAR, DATE, TIMESTAMP, TIMESTAMPTZ = 705, 1042, 1043, 1082, 1114, 1184
NUMERIC, UUID, INT4S, TEXTS, DATES, NUMERICS = 1700, 2950, 1007, 1009, 1182, 1231
A_UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"


def numeric(weight, sign, scale, *groups):
    return struct.pack(f"!hhHh{len(groups)}h", len(groups), weight, sign, scale, *groups)


def array(oid, *elements):
    return struct.pack("!iiiii", 1, 1, oid, len(elements), 1) + b"".join(map(datum, elements))


# Each goes in and comes out, in both forms.
BOTH_WAYS = [
    (BOOL, "t", b"\1"),
    (BOOL, "f", b"\0"),
    (INT8, "-9223372036854775808", b"\x80" + bytes(7)),
    (INT8, "0", bytes(8)),
    (NUMERIC, "0.00", numeric(0, 0, 2)),
    (NUMERIC, "-12345.678", numeric(1, 0x4000, 3, 1, 2345, 6780)),
    (NUMERIC, "100000000", numeric(2, 0, 0, 1)),
    (NUMERIC, "0.000000010", numeric(-2, 0, 9, 1)),
    (NUMERIC, "9" * 37 + ".9", numeric(9, 0, 1, 9, *[9999] * 9, 9000)),
    (NUMERIC, "-0." + "9" * 38, numeric(-1, 0x4000, 38, *[9999] * 9, 9900)),
    *(
        (FLOAT8, spelt, struct.pack("!d", float(spelt)))
        for spelt in "0 -0 1 0.1 -1.5e-07 0.0001 1e-05 100000000000000 1e+15 0.30000000000000004 "
        "5e-324 1.7976931348623157e+308 Infinity -Infinity NaN".split()
    ),
    (TEXT, "", b""),
    (TEXT, " é😀\n", " é😀\n".encode()),
    (BYTEA, "\\x00abff", b"\0\xab\xff"),
    (BYTEA, "\\x", b""),
    (DATE, "0001-01-01", struct.pack("!i", -730119)),
    (DATE, "9999-12-31", struct.pack("!i", 2921939)),
    (TIMESTAMPTZ, "1999-12-31 23:59:59.99999+00", struct.pack("!q", -10)),
    (TIMESTAMP, "2000-01-02 00:00:00", struct.pack("!q", 86400_000_000)),
]

# A type, what is sent, the expression on it, and its text or the error's class.
INWARD = [
    (BOOL, " YES ", "$1", "t"),
    (INT2, b"\xff\xfe", "$1", "-2"),
    (INT2, "32768", "$1", "22003"),
    (INT4, " +7 ", "$1", "7"),
    (INT4, "1.5", "$1", "22P02"),
    (INT4, bytes(8), "$1", "22P03"),
    (OID, b"\xff" * 4, "$1", "4294967295"),
    (FLOAT4, "0.1", "$1::double precision", "0.10000000149011612"),
    (FLOAT4, struct.pack("!f", -2.5), "$1", "-2.5"),
    (FLOAT4, "1e39", "$1", "22003"),
    (NUMERIC, "1.50E+3", "$1", "1500"),
    (NUMERIC, "-.5e-3", "$1", "-0.0005"),
    (NUMERIC, "1,5", "$1", "22P02"),
    (NUMERIC, numeric(0, 0, 0, 10000), "$1", "22P03"),
    (VARCHAR, b"a ", "$1", "a "),
    (BPCHAR, "a  ", "$1::text", "a"),
    (NAME, "a", "$1", "a"),
    (UNKNOWN, "a", "$1", "a"),
    (TEXT, b"\xff", "$1", "22021"),
    (TEXT, "a\0b", "$1", "22021"),
    (BYTEA, r"a\\\001", "$1", r"\x615c01"),
    (DATE, "2024-03-01 +01", "$1", "2024-03-01"),
    (DATE, "March", "$1", "22007"),
    (TIMESTAMP, "2024-03-01 09:15:00+05", "$1", "2024-03-01 09:15:00"),
    (TIMESTAMPTZ, "1880-01-01T00:53:28.5+00:53:28", "$1", "1880-01-01 00:00:00.5+00"),
    (UUID, bytes.fromhex(A_UUID.replace("-", "")), "$1", A_UUID),
    (UUID, "{" + A_UUID.upper() + "}", "$1", A_UUID),
    (UUID, "a0ee", "$1", "22P02"),
    (INT4S, "{1, NULL ,3}", "($1)[3]", "3"),
    (INT4S, array(INT4, None, b"\0\0\0\5"), "($1)[2]", "5"),
    (INT4S, "{}", "cardinality($1)", "0"),
    (INT4S, None, "cardinality($1)", None),
    (INT4S, "{1,}", "cardinality($1)", "22P02"),
    (TEXTS, r'{a, "b,\"}" }', "($1)[2]", 'b,"}'),
    (TEXTS, '{null,"NULL"}', "coalesce(($1)[1], ($1)[2])", "NULL"),
    (NUMERICS, "{100,0.25}", "($1)[2]", "0.25"),
    (DATES, array(DATE, bytes(4)), "($1)[1]", "2000-01-01"),
]

# A zone, an instant, and its text there.
ZONED = [
    ("'Europe/Berlin'", "2024-07-01 12:00:00+00", "2024-07-01 14:00:00+02"),
    ("'Europe/Berlin'", "1880-01-01 00:00:00+00", "1880-01-01 00:53:28+00:53:28"),
    ("'Europe/Berlin'", "2024-10-27 02:30:00", "2024-10-27 02:30:00+01"),
    ("'Asia/Kolkata'", "9999-12-31 23:59:59+00", "10000-01-01 05:29:59+05:30"),
    ("-8", "0001-01-01 00:00:00+00", "0001-12-31 16:00:00-08 BC"),
    ("'GMT-05:30'", "2024-01-01 00:00:00+00", "2024-01-01 05:30:00+05:30"),
    ("'+02:00'", "2024-01-01 00:00:00+00", "2023-12-31 22:00:00-02"),
]


def echo(client, oid, value, expression="$1", binary=False):
    try:
        [[cell]] = client.fetch(
            parse(f"SELECT {expression}", types=[oid]),
            bind(value, results=[binary]),
            execute(),
            SYNC,
        )
    except Refusal as error:
        return error.code
    return cell if binary or cell is None else cell.decode()


def shortest(value):
    """Python's digits, in PostgreSQL's layout."""
    number = decimal.Decimal(repr(value)).normalize()
    if -4 <= number.adjusted() < 15:
        return f"{number:f}"
    return f"{number.scaleb(-number.adjusted()):f}e{number.adjusted():+03}"


def doubles():
    chance = random.Random(19)
    values = [chance.uniform(-1, 1) * 10 ** chance.randint(-13, 15) for _ in range(1000)]
    values += [round(chance.uniform(0, 1e4), chance.randint(0, 8)) for _ in range(300)]
    values += [chance.random() * 10.0 ** chance.randint(-320, -14) for _ in range(100)]
    return values + [2.0**power for power in range(-32, 50)]


def differences(client):
    found = []

    def check(what, heard, expected):
        if heard != expected:
            found.append(f"{what}: heard {heard!r}, expected {expected!r}")

    for oid, spelt, packed in BOTH_WAYS:
        check((oid, spelt), echo(client, oid, spelt, binary=True), packed)
        check((oid, packed), echo(client, oid, packed), spelt)
    for oid in {oid for oid, *_ in BOTH_WAYS}:
        client.send(parse("SELECT $1", types=[oid]), bind(None), describe("P"), execute(), SYNC)
        replies = dict(client.replies())
        check(oid, (columns_of(replies["T"])[0][1], replies["D"][2:]), (oid, datum(None)))
    for oid, sent, expression, expected in INWARD:
        check((oid, sent), echo(client, oid, sent, expression), expected)
    for zone, instant, expected in ZONED:
        client.rows(f"SET TIME ZONE {zone}")
        check((zone, instant), echo(client, TIMESTAMPTZ, instant), expected)
    values = doubles()
    packed = array(FLOAT8, *(struct.pack("!d", value) for value in values))
    rows = client.fetch(
        parse("SELECT * FROM unnest($1)", types=[1022]), bind(packed), execute(), SYNC
    )
    check("doubles", len(rows), len(values))
    for value, [cell] in zip(values, rows):
        check(value, cell.decode(), shortest(value))
    for extra, expected in [(0, "0.3"), (-13, "0.3"), (3, "0.30000000000000004")]:
        client.rows(f"SET extra_float_digits = {extra}")
        check(extra, echo(client, FLOAT8, "0.30000000000000004"), expected)
    client.send(query("SELECT CAST(1 AS numeric(12, 2)) AS n"))
    check("modifier", columns_of(dict(client.replies())["T"]), [("n", NUMERIC, -1, 786438, 0)])
    return found
