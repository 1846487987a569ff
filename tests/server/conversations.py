"""What a client sends and hears. test_postgres.py shows that PostgreSQL says the same."""

from client import FLUSH, SYNC, bind, close, describe, execute, message, parse, query

IDS = "SELECT id FROM gold.t ORDER BY id"
T = "T(id:20)"
SIGNATURE = r"PGCOPY\n\xff\r\n\x00" + r"\x00" * 8
AWKWARD = """(SELECT E'a\\tb\\\\\\n\\r' AS "x,y", '' AS e, NULL::text AS n, 'say "hi"' AS q)"""

# Each has a connection of its own. A text is a simple query.
CONVERSATIONS = {
    "simple queries": [
        (
            "SELECT * FROM gold.t ORDER BY id",
            "T(id:20,name:25) D(1,one) D(2,two) D(3,NULL) C(SELECT 3) Z(I)",
        ),
        ("", "I Z(I)"),
        (" ; /* ; */ ; -- ;", "I Z(I)"),
        (
            f"{IDS} LIMIT 0;; SELECT 'a;\\' AS \"b;\"",
            rf"{T} C(SELECT 0) T(b;:25) D(a;\\) C(SELECT 1) Z(I)",
        ),
        (
            f"{IDS} LIMIT 1; SELECT 'é', nope FROM gold.t; {IDS}",
            f"{T} D(1) C(SELECT 1) E(42703@56) Z(I)",
        ),
        (f"{IDS}; BEGIN BEGIN", "E(42601@42) Z(I)"),
        ("SELECT 'open", "E(42601@8) Z(I)"),
        ([query(b"SELECT '\xff'")], "E(22021) Z(I)"),
    ],
    "classes of errors": [
        ("SELECT * FROM gold.nope", "E(42P01@15) Z(I)"),
        ("SELECT nope(id) FROM gold.t", "E(42883@8) Z(I)"),
        ("SELECT id FROM gold.t a, gold.t b", "E(42702@8) Z(I)"),
        ("SELECT id FROM gold.t GROUP BY name", "E(42803@8) Z(I)"),
        ("SELECT (1 2)", "E(42601@11) Z(I)"),
        ("SELECT id % (id - id) AS id FROM gold.t", f"{T} E(22012) Z(I)"),
        ("SELECT id + 9223372036854775807 AS id FROM gold.t", f"{T} E(22003) Z(I)"),
        ("SELECT name::bigint AS id FROM gold.t WHERE id < 3", f"{T} E(22P02) Z(I)"),
        ("SELECT name::date AS d FROM gold.t WHERE id < 3", "T(d:1082) E(22007) Z(I)"),
        ("SELECT (SELECT id FROM gold.t) AS id", f"{T} E(21000) Z(I)"),
    ],
    "writes": [
        *(
            (sql, "E(25006) Z(I)")
            for sql in [
                "INSERT INTO gold.t VALUES (4, 'four')",
                "update gold.t SET id = 0",
                "DELETE FROM gold.t",
                "CREATE TABLE gold.u (a int)",
                "DROP TABLE gold.t",
                "TRUNCATE gold.t",
                "SELECT * INTO gold.u FROM gold.t",
                "WITH a AS (SELECT 1) DELETE FROM gold.t",
                "COPY gold.t FROM STDIN",
                "ALTER TABLE gold.t ADD COLUMN a int",
            ]
        ),
        ("SELECT count(*) AS id FROM gold.t", f"{T} D(3) C(SELECT 1) Z(I)"),
    ],
    "prepared statements": [
        (
            [parse("SELECT name FROM gold.t WHERE id = $1", "s"), describe("S", "s"), SYNC],
            "1 t(20) T(name:25) Z(I)",
        ),
        (
            [bind("2", statement="s"), execute(), bind(None, statement="s"), execute(), SYNC],
            "2 D(two) C(SELECT 1) 2 C(SELECT 0) Z(I)",
        ),
        (
            [bind(bytes(7) + b"\1", statement="s", results=[1]), describe("P"), execute(), SYNC],
            "2 T(name:25b) D(one) C(SELECT 1) Z(I)",
        ),
        ([parse(IDS, "s"), SYNC], "E(42P05) Z(I)"),
        ([bind(statement="s"), SYNC], "E(08P01) Z(I)"),
        ([bind("x", statement="s"), SYNC], "E(22P02) Z(I)"),
        ([bind("1", statement="s", results=[0, 1]), SYNC], "E(08P01) Z(I)"),
        ([close("S", "s"), close("S", "s"), bind("1", statement="s"), SYNC], "3 3 E(26000) Z(I)"),
        ([parse(f"{IDS}; {IDS}"), SYNC], "E(42601) Z(I)"),
        ([parse(""), describe("S"), bind(), describe("P"), execute(), SYNC], "1 t() n 2 n I Z(I)"),
        (
            [parse("SHOW timezone"), describe("S"), bind(), execute(), SYNC],
            "1 t() T(TimeZone:25) 2 D(UTC) C(SHOW) Z(I)",
        ),
        ([parse(IDS, "a"), parse(IDS, "b"), parse(IDS), SYNC], "1 1 1 Z(I)"),
        ("DEALLOCATE a; DEALLOCATE PREPARE a", "C(DEALLOCATE) E(26000) Z(I)"),
        ([bind(), SYNC], "E(26000) Z(I)"),
        ("DEALLOCATE ALL", "C(DEALLOCATE ALL) Z(I)"),
        ([describe("S", "b"), SYNC], "E(26000) Z(I)"),
    ],
    "a pipeline skips to its Sync": [
        (
            [
                parse(f"{IDS} LIMIT 1"),
                bind(),
                execute(),
                FLUSH,
                parse("SELECT nope"),
                bind(),
                execute(),
                query(IDS),
                SYNC,
                parse(IDS),
                SYNC,
            ],
            "1 2 D(1) C(SELECT 1) E(42703@8) Z(I)",
        ),
        ([], "1 Z(I)"),
        ([message("B", b"\0\0\0"), execute(), SYNC], "E(08P01) Z(I)"),
        ([message("d", b"stray"), message("c"), SYNC], "Z(I)"),
        ([message("?")], "E(08P01)"),
    ],
    "portals": [
        ([parse(IDS, "s"), bind(statement="s"), execute(rows=2), SYNC], "1 2 D(1) D(2) s Z(I)"),
        ([execute(), SYNC], "E(34000) Z(I)"),
        ("BEGIN", "C(BEGIN) Z(T)"),
        ([bind(statement="s", portal=name) for name in "ab"] + [SYNC], "2 2 Z(T)"),
        (
            [execute("a", 1), execute("b", 2), execute("a", 2), SYNC],
            "D(1) s D(1) D(2) s D(2) D(3) s Z(T)",
        ),
        (
            [execute("a", 1), execute("a"), execute("b", 5), SYNC],
            "C(SELECT 0) C(SELECT 0) D(3) C(SELECT 1) Z(T)",
        ),
        ([close("P", "a"), bind(statement="s", portal="a"), SYNC], "3 2 Z(T)"),
        ("FETCH 1 FROM a", f"{T} D(1) C(FETCH 1) Z(T)"),
        ([bind(statement="s", portal="b"), SYNC], "E(42P03) Z(E)"),
        ([execute("a"), SYNC], "E(25P02) Z(E)"),
        ([parse("COMMIT"), bind(), execute(), execute("a"), SYNC], "1 2 C(ROLLBACK) E(34000) Z(I)"),
    ],
    "transactions": [
        ("COMMIT", "N(25P01) C(COMMIT) Z(I)"),
        ("SAVEPOINT a", "E(25P01) Z(I)"),
        (
            "START TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY DEFERRABLE",
            "C(START TRANSACTION) Z(T)",
        ),
        ("BEGIN WORK", "N(25001) C(BEGIN) Z(T)"),
        (
            "END AND CHAIN; SHOW TRANSACTION ISOLATION LEVEL",
            "C(COMMIT) T(transaction_isolation:25) D(serializable) C(SHOW) Z(T)",
        ),
        ('SAVEPOINT a; SAVEPOINT "B"; RELEASE b', "C(SAVEPOINT) C(SAVEPOINT) E(3B001) Z(E)"),
        (IDS, "E(25P02) Z(E)"),
        ([parse(IDS), SYNC], "E(25P02) Z(E)"),
        ("ROLLBACK TO a; ROLLBACK WORK TO SAVEPOINT a", "C(ROLLBACK) C(ROLLBACK) Z(T)"),
        ('RELEASE SAVEPOINT "B"', "E(3B001) Z(E)"),
        ("ROLLBACK TO a; RELEASE a; DISCARD ALL", "C(ROLLBACK) C(RELEASE) E(25001) Z(E)"),
        ("ABORT", "C(ROLLBACK) Z(I)"),
    ],
    "settings": [
        ("SET application_name TO 'a b'", "C(SET) S(application_name=a b) Z(I)"),
        ("SET application_name = c; SELECT nope", "C(SET) E(42703@34) Z(I)"),
        ("SET LOCAL application_name = c", "N(25P01) C(SET) Z(I)"),
        (
            "BEGIN; SET application_name = c; SET LOCAL application_name = d",
            "C(BEGIN) C(SET) C(SET) S(application_name=d) Z(T)",
        ),
        (
            "SAVEPOINT a; SET application_name = e; ROLLBACK TO a",
            "C(SAVEPOINT) C(SET) C(ROLLBACK) Z(T)",
        ),
        ("COMMIT", "C(COMMIT) S(application_name=c) Z(I)"),
        ("BEGIN; RESET ALL; ROLLBACK", "C(BEGIN) C(RESET) C(ROLLBACK) Z(I)"),
        ("DISCARD ALL", "C(DISCARD ALL) S(application_name=) Z(I)"),
        ("SET TIME ZONE 'europe/berlin'", "C(SET) S(TimeZone=Europe/Berlin) Z(I)"),
        ("SET TIME ZONE -3.5", "C(SET) S(TimeZone=<-03:30>+03:30) Z(I)"),
        ("SET TIME ZONE INTERVAL '+02:00' HOUR TO MINUTE", "C(SET) S(TimeZone=<+02>-02) Z(I)"),
        ("SET TIME ZONE LOCAL", "C(SET) S(TimeZone=UTC) Z(I)"),
        ("SET timezone = 'Mars/Olympus'", "E(22023) Z(I)"),
        ("SET datestyle = iso, dmy; SET NAMES 'utf8'", "C(SET) C(SET) S(DateStyle=ISO, DMY) Z(I)"),
        (
            "SET search_path = Gold, \"A b\", 'c'; SHOW search_path",
            'C(SET) T(search_path:25) D(gold, "A b", c) C(SHOW) Z(I)',
        ),
        ("SELECT id FROM t WHERE id = 1", f"{T} D(1) C(SELECT 1) Z(I)"),
        (
            "SET statement_timeout = 120000; SHOW statement_timeout",
            "C(SET) T(statement_timeout:25) D(2min) C(SHOW) Z(I)",
        ),
        (
            "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED",
            "C(SET) Z(I)",
        ),
        (
            "SHOW transaction_isolation",
            "T(transaction_isolation:25) D(read uncommitted) C(SHOW) Z(I)",
        ),
        ("SET server_version = 1", "E(55P02) Z(I)"),
        ("SET extra_float_digits = 4", "E(22023) Z(I)"),
        ("SHOW nope", "E(42704) Z(I)"),
        ("SET client_min_messages = error; COMMIT", "C(SET) C(COMMIT) Z(I)"),
    ],
    "cursors": [
        (f"DECLARE c CURSOR FOR {IDS}", "E(25P01) Z(I)"),
        (
            f'BEGIN; DECLARE "C" NO SCROLL CURSOR FOR {IDS} FOR READ ONLY',
            "C(BEGIN) C(DECLARE CURSOR) Z(T)",
        ),
        (
            'FETCH FORWARD 0 IN "C"; FETCH "C"; MOVE NEXT FROM "C"',
            f"{T} C(FETCH 0) {T} D(1) C(FETCH 1) C(MOVE 1) Z(T)",
        ),
        ('FETCH ALL "C"; FETCH 9 IN "C"', f"{T} D(3) C(FETCH 1) {T} C(FETCH 0) Z(T)"),
        (
            f"DECLARE b BINARY CURSOR FOR {IDS}; FETCH ABSOLUTE 2 b",
            r"C(DECLARE CURSOR) T(id:20b) D(\x00\x00\x00\x00\x00\x00\x00\x02) C(FETCH 1) Z(T)",
        ),
        (
            [
                parse(
                    "DECLARE h CURSOR WITH HOLD FOR SELECT id FROM gold.t WHERE id >= $1 ORDER BY 1"
                ),
                bind("1"),
                execute(),
                describe("P", "h"),
                SYNC,
            ],
            f"1 2 C(DECLARE CURSOR) {T} Z(T)",
        ),
        ("COMMIT; FETCH b", "C(COMMIT) E(34000) Z(I)"),
        (
            [parse("FETCH 2 h"), bind(), describe("P"), execute(rows=1), execute(), SYNC],
            f"1 2 {T} D(1) s D(2) C(FETCH 1) Z(I)",
        ),
        ("FETCH h; CLOSE h; CLOSE h", f"{T} D(3) C(FETCH 1) C(CLOSE CURSOR) E(34000) Z(I)"),
        (
            f"BEGIN; DECLARE h CURSOR WITH HOLD FOR {IDS}; ROLLBACK; FETCH h",
            "C(BEGIN) C(DECLARE CURSOR) C(ROLLBACK) E(34000) Z(I)",
        ),
        (
            f"BEGIN; DECLARE c NO SCROLL CURSOR FOR {IDS}; MOVE 2 c; MOVE PRIOR c",
            "C(BEGIN) C(DECLARE CURSOR) C(MOVE 2) E(55000) Z(E)",
        ),
    ],
    "copy": [
        (
            "COPY gold.t TO STDOUT",
            r"H(00000200000000) d(1\tone\n) d(2\ttwo\n) d(3\t\\N\n) c C(COPY 3) Z(I)",
        ),
        (
            "COPY gold.t (name) TO STDOUT WITH CSV HEADER NULL AS '-' FORCE QUOTE name",
            r'H(0000010000) d(name\n) d("one"\n) d("two"\n) d(-\n) c C(COPY 3) Z(I)',
        ),
        (
            f"COPY {AWKWARD} TO STDOUT (DELIMITER ',', HEADER)",
            r"H(0000040000000000000000) "
            r'd(x\\,y,e,n,q\n) d(a\\tb\\\\\\n\\r,,\\N,say "hi"\n) c C(COPY 1) Z(I)',
        ),
        (
            f"COPY {AWKWARD} TO STDOUT (FORMAT csv, HEADER true)",
            r"H(0000040000000000000000) "
            r'd("x,y",e,n,q\n) d("a\tb\\\n\r","",,"say ""hi"""\n) c C(COPY 1) Z(I)',
        ),
        (
            f"COPY {AWKWARD} TO STDOUT (FORMAT csv, QUOTE 'h', ESCAPE '\\', FORCE_QUOTE *)",
            r'H(0000040000000000000000) d(ha\tb\\\\\n\rh,hh,,hsay "\\hi"h\n) c C(COPY 1) Z(I)',
        ),
        (
            [
                parse("COPY (SELECT name FROM gold.t WHERE id > 1 ORDER BY id) TO STDOUT BINARY"),
                bind(),
                describe("P"),
                execute(),
                SYNC,
            ],
            rf"1 2 n H(0100010001) d({SIGNATURE}\x00\x01\x00\x00\x00\x03two) "
            r"d(\x00\x01\xff\xff\xff\xff) d(\xff\xff) c C(COPY 2) Z(I)",
        ),
        (
            f"COPY ({IDS} LIMIT 0) TO STDOUT (FORMAT binary)",
            rf"H(0100010001) d({SIGNATURE}\xff\xff) c C(COPY 0) Z(I)",
        ),
        ("COPY (SELECT nope FROM gold.t) TO STDOUT", "E(42703@14) Z(I)"),
        ("COPY (SELECT id % (id - id) FROM gold.t) TO STDOUT", "H(0000010000) E(22012) Z(I)"),
        ("COPY gold.t TO STDOUT (DELIMITER 'ab')", "E(0A000) Z(I)"),
        ("COPY gold.t TO STDOUT (DELIMITER 'n')", "E(22023) Z(I)"),
        ("COPY gold.t TO STDOUT (QUOTE '\"')", "E(0A000) Z(I)"),
    ],
}


def differences(connect):
    found = []
    for name, steps in CONVERSATIONS.items():
        client = connect()
        for sent, expected in steps:
            heard = client.talk(*([query(sent)] if isinstance(sent, str) else sent))
            if heard != expected:
                found.append(f"{name}: {sent}\n  heard    {heard}\n  expected {expected}")
        client.close()
    return found
