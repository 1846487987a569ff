"""The PostgreSQL dialect beside PostgreSQL itself: listed statements and random expressions."""

# suite: services
# modes: default

import json
import math
import os
import random
import re
import subprocess
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import psycopg
from sources import support

HERE = Path(__file__).parent
NEXT = "next statement"
NUMBERS, BOOLEAN, BYTES, TIMESTAMP, INSTANT = {20, 21, 23, 26, 700, 701, 1700}, 16, 17, 1114, 1184
CELL = re.compile(r'(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])')


def over_sales(line):
    is_query = re.match(r"(?i)(SELECT|WITH|VALUES|TABLE|CREATE) ", line)
    return line if is_query else f"SELECT id, {line} FROM gold.sales"


def read_csv(text):
    rows = [[]]
    for cell in CELL.finditer(text):
        rows[-1].append(cell[2] or None if cell[1] is None else cell[1].replace('""', '"'))
        rows += [[]] * (cell[3] == "\n")
    return rows[:-1]


def ask_ingot(statements, zone):
    """For each its rows, after its names, or its error. A process goes on until one fails."""
    answers = []
    while len(answers) < len(statements):
        script = "".join(f'{s}\n; SELECT 1 AS "{NEXT}";\n' for s in statements[len(answers) :][:40])
        command = ["ingot", "sql", "--dialect=postgres", f"--time-zone={zone}", "--format=csv"]
        done = subprocess.run(command, input=script, text=True, capture_output=True, check=False)
        assert done.returncode in (0, 1, 2), (script, done.stderr)
        answers += [read_csv(text) for text in done.stdout.split(f"{NEXT}\n1\n")[:-1]]
        answers += [done.stderr] * bool(done.returncode)
    return answers


def ask_postgres(connection, statement):
    try:
        cursor = connection.execute(statement)
    except psycopg.Error as error:
        return str(error)
    columns = cursor.description or []
    result = cursor.pgresult
    rows = [
        [result.get_value(row, i) for i in range(len(columns))] for row in range(result.ntuples)
    ]
    arrays = cursor.fetchall() if columns else []
    cells = [
        [
            whole if isinstance(whole, list) else text and text.decode()
            for text, whole in zip(row, loaded)
        ]
        for row, loaded in zip(rows, arrays)
    ]
    return [c.name for c in columns], [c.type_code for c in columns], cells


def canonical(cell, oid):
    """PostgreSQL's text, or ours, in one form."""
    if cell is None or isinstance(cell, list):
        return cell and json.loads(json.dumps(cell, default=str))
    if cell == b"":
        return ""
    if oid in NUMBERS:
        return Decimal(cell)
    if oid in (TIMESTAMP, INSTANT):
        time = datetime.fromisoformat(cell)
        return time.astimezone(timezone.utc).replace(tzinfo=None) if time.tzinfo else time
    if oid == BYTES:
        return cell.removeprefix("\\x").lower()
    if psycopg.postgres.types.get(oid).array_oid == oid:
        return json.loads(cell)
    return cell[0] if oid == BOOLEAN else cell


def agrees(theirs, ours):
    """Only what has many digits, as a quotient or a double has, may differ in the last ones."""
    if isinstance(theirs, Decimal) and isinstance(ours, Decimal):
        rounded = max(len(n.as_tuple().digits) for n in (theirs, ours)) > 12
        return theirs == ours or (
            rounded and math.isclose(theirs, ours, rel_tol=1e-12, abs_tol=1e-13)
        )
    return theirs == ours


def difference(statement, theirs, ours):
    if isinstance(theirs, str) or isinstance(ours, str):
        return "" if type(theirs) is type(ours) else f"{theirs!s:.100}\n    against {ours!s:.400}"
    names, oids, cells = theirs
    if names != ours[0]:
        return f"names {names} against {ours[0]}"
    both = [[list(map(canonical, row, oids)) for row in rows] for rows in (cells, ours[1:])]
    if not re.search(r"ORDER BY [^()]*$", statement):
        for rows in both:
            rows.sort(key=lambda row: [str(float(c) if type(c) is Decimal else c) for c in row])
    if len(both[0]) != len(both[1]):
        return f"{both[0]} against {both[1]}"
    return "; ".join(
        f"row {a[0]}, column {i + 1}: {a[i]!r} against {b[i]!r}"
        for a, b in zip(*both)
        for i in range(len(names))
        if not agrees(a[i], b[i])
    )


# For each type, its plain values, and then forms in which {type} is another expression.
FORMS = {
    "int": (
        "qty;id;7::bigint;(-2)::bigint",
        "({int} + {int});{int} - {int} * {int};({int} / nullif({int}, 0));({int} % 3);abs({int});"
        "({num})::bigint;length({text})::bigint;({date} - {date})::bigint;coalesce({int}, '4');"
        "CASE WHEN {bool} THEN {int} ELSE {int} END;greatest({int}, {int});(- {int});"
        "strpos({text}, {text})::bigint;(ARRAY[{int}, {int}])[{int}]",
    ),
    "num": (
        "amount;2.5;0.125;(-1.50)",
        "({num} + {int});{num} - {num};({num} * {num});round({num} / 7, 5);round({num}, 1);"
        "trunc({num}, 1);floor({num});ceil({num});extract(dow FROM {date});least({num}, {int});"
        "extract(hour FROM {instant});extract(epoch FROM {wall} - {wall});sign({num});"
        "extract(epoch FROM {instant} - {date});({num} % 4);extract(week FROM {wall})",
    ),
    "text": (
        "region;'o'::text;'Ab cd'::text;''::text",
        "({text} || {text});concat({text}, {int}, {bool});upper({text});initcap({text});"
        "substr({text}, ({int} % 9)::int, 3);left({text}, ({int} % 9)::int);({instant})::text;"
        "right({text}, ({int} % 9)::int);btrim({text}, {text});replace({text}, {text}, '-');"
        "regexp_replace({text}, '[a-o]', '\\&\\&');to_char({instant}, 'Dy DD Mon HH24:MI');"
        "({wall})::text;split_part({text}, {text}, 2);to_char({num}, 'FM9,990.09');"
        "to_char({num}, '999.9');({instant} - {instant})::text",
    ),
    "bool": (
        "paid;true;NULL::boolean",
        "({int} < {num});({text} >= {text});({date} = {instant});({wall} <= {instant});"
        "(NOT {bool} AND {bool} OR {bool});({int} > {int} IS NOT TRUE);({text} LIKE {text} || '%');"
        "({int} IS DISTINCT FROM {int});({int} = ANY (ARRAY[{int}, {int}]));({text} ~* 'O.');"
        "({date} BETWEEN {wall} AND {instant});(({int}, {text}) < ({int}, {text}));"
        "({instant} > '2024-03-31 01:00');({num} NOT IN ({int}, '2.5'))",
    ),
    "date": (
        "day;date '2024-03-31'",
        "({date} + ({int} % 99)::int);({instant})::date;({wall})::date;coalesce({date}, {date})",
    ),
    "wall": (
        "timestamp '2024-03-31 02:30';timestamp '2024-10-27 02:30';at::timestamp",
        "({date} + {span});({wall} - {span});({instant} AT TIME ZONE 'America/New_York');"
        "date_trunc('week', {wall});({instant})::timestamp;greatest({wall}, {date})",
    ),
    "instant": (
        "at;timestamptz '2024-03-30 02:30';timestamptz '2024-10-26 02:30'",
        "({instant} + {span});date_trunc('day', {instant});date_trunc('month', {date});"
        "({wall} AT TIME ZONE 'Europe/Berlin');({wall})::timestamptz;least({instant}, {wall});"
        "CASE WHEN {bool} THEN {date} ELSE {instant} END;date_trunc('hour', {instant})",
    ),
    "span": (
        "interval '1 day';interval '25 hours';interval '1 month';interval '-90 minutes'",
        "({int} % 9) * interval '1 day';({int} % 99) * interval '7 hours';interval '1 mon 1 day'",
    ),
}


def expression(chance, kind, depth):
    form = chance.choice(FORMS[kind][depth > 0 and chance.random() < 0.85].split(";"))
    return re.sub(r"\{(\w+)\}", lambda part: expression(chance, part[1], depth - 1), form)


def random_statements(count):
    chance = random.Random(int(os.environ.get("SEED", 19)))
    for _ in range(count):
        kinds = chance.choices([kind for kind in FORMS if kind != "span"], k=3)
        yield over_sales(", ".join(expression(chance, kind, 3) for kind in kinds))
        yield f"SELECT id FROM gold.sales WHERE {expression(chance, 'bool', 2)}"


def main():
    rows = (HERE / "rows.sql").read_text()
    ours = rows.replace("timestamptz", "timestamp").replace(" precision", "")
    subprocess.run(["ingot", "sql", ours], check=True, capture_output=True)
    lines = "".join(
        (HERE / name).read_text() for name in ("statements.sql", "tools.sql")
    ).splitlines()
    cases = [re.match(r"([!?] )?(.*)", line).groups("") for line in lines if line[:2] not in "--"]
    cases = [(mark.strip(), over_sales(text)) for mark, text in cases]
    cases += [("", text) for text in random_statements(int(os.environ.get("EXPRESSIONS", 100)))]
    failures = {}
    with support.postgres() as server:
        port = re.search(r"Port=(\d+)", server.connection)[1]
        server("CREATE DATABASE ingot TEMPLATE template0 LC_CTYPE 'C.UTF-8'")
        address = f"host=127.0.0.1 port={port} user=ingot dbname=ingot"
        with psycopg.connect(address, autocommit=True) as connection:
            connection.execute(rows)
            for zone in ("Europe/Berlin", "UTC"):
                connection.execute(f"SET TIME ZONE '{zone}'")
                for (mark, text), ours in zip(cases, ask_ingot([c[1] for c in cases], zone)):
                    theirs = ask_postgres(connection, text)
                    if isinstance(theirs, str) != (mark == "!"):
                        failures[text] = f"PostgreSQL gave {theirs}"
                    elif found := difference(text, "a refusal" if mark else theirs, ours):
                        failures.setdefault(text, f"in {zone}: {found:.700}")
                cases = [case for case in cases if not case[0]]
    assert not failures, "".join(f"\n{text:.300}\n    {why}" for text, why in failures.items())


main()
