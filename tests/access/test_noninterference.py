"""Two lakes that differ only in what a role cannot see answer it alike, byte for byte, and as
SQLite does on the rows that it may see."""

# modes: default tiny
import csv
import io
import os
import random
import re
import sqlite3
import subprocess
from pathlib import Path

PIPELINE = """
pipeline: shop
tables:
  bronze.accounts:
    stages:
      - read_csv: {path: accounts*.csv}
      - append
  gold.accounts:
    grain: [id]
    measures: {total: sum(amount), SECRET_count: count(SECRET)}
    stages:
      - read: {table: bronze.accounts, rows: new}
      - cast: {columns: {id: int, amount: int, pay: int, shop: int}}
      - select: [id, region, code, amount, pay, shop, email, tax AS SECRET]
      - merge: {key: [id]}
  gold.shops:
    stages:
      - sql: SELECT n AS shop, n % 3 AS size FROM (SELECT explode(sequence(0, 9)) AS n)
      - overwrite
  gold.large:
    view: true
    stages: [{sql: "SELECT id, region, code FROM gold.accounts WHERE amount > 50"}]
  silver.SECRET:
    stages: [{sql: "SELECT 'ann' AS login, 'north' AS region"}, overwrite]
access:
  analyst:
    read: [gold, metadata.measures]
    rows:
      gold.accounts: region IN (SELECT region FROM silver.SECRET WHERE login = user_attribute('me'))
      gold.large: region = 'north'
    hide: {gold.accounts: [SECRET]}
    mask: {gold.accounts: {email: "'***'", pay: "if(id % 2 = 0, 0, NULL)"}}
"""
ROLE = ["--role", "analyst", "--attribute", "me=ann"]
seen = random.Random(19)
VISIBLE = [
    [(i, "north", str(seen.randrange(4)), seen.randrange(100), seen.randrange(10)) for i in ids]
    for ids in (range(0, 600, 10), range(500, 800, 10))
]


def ingot(*words, cwd, script=None):
    done = subprocess.run(["ingot", *words], cwd=cwd, input=script, capture_output=True)
    return done.returncode, done.stdout, done.stderr


def build(folder, seed, secret, hidden_rows):
    """Hidden rows lie between the others, with codes that are no numbers and amounts far out."""
    unseen = random.Random(seed)
    Path(folder).mkdir()
    Path(folder, "pipeline.yaml").write_text(PIPELINE.replace("SECRET", secret))
    for day, visible in enumerate(VISIBLE):
        rows = list(visible)
        for i in unseen.sample([i for i in range(900) if i % 10], hidden_rows):
            rows.append((i, "south", f"x{seed}{i % 3}", seed * 1000 + i, unseen.randrange(99)))
        with open(f"{folder}/accounts{day}.csv", "w") as file:
            out = csv.writer(file)
            out.writerow("id region code amount shop pay email tax".split())
            for row in sorted(rows):
                out.writerow([*row, *(unseen.randrange(10**6) for _ in range(3))])
        assert ingot("run", ".", cwd=folder)[0] == 0
        assert ingot("tag", f"day{day}", cwd=folder)[0] == 0
    # Some rows that the role sees change in what it does not.
    with open(f"{folder}/accounts2.csv", "w") as file:
        out = csv.writer(file)
        out.writerow("id region code amount shop pay email tax".split())
        out.writerows([*row, seed, seed, seed] for row in VISIBLE[1][-seed:])
    assert ingot("clone", "lake", "later", cwd=folder)[0] == 0
    assert ingot("run", ".", "--lake", "later", cwd=folder)[0] == 0
    views = f"CREATE VIEW gold.v_{secret} AS SELECT {secret} FROM gold.accounts;"
    views += "CREATE VIEW gold.mine AS SELECT id, email FROM gold.accounts"
    assert ingot("sql", views, cwd=folder)[0] == 0


build("a", 1, "tax_id", 3)
build("b", 7, "national_no", 300)

oracle = sqlite3.connect(":memory:")
oracle.executescript("""
    ATTACH ':memory:' AS gold;
    CREATE TABLE gold.accounts (id int PRIMARY KEY, region, code, amount, pay, shop, email);
    CREATE TABLE gold.shops (shop, size);
    CREATE VIEW gold.large AS SELECT id, region, code FROM accounts WHERE amount > 50;
    CREATE VIEW gold.mine AS SELECT id, email FROM accounts;""")
oracle.executemany("INSERT INTO gold.shops VALUES (?, ?)", [(n, n % 3) for n in range(10)])
for i, region, code, amount, shop in VISIBLE[0] + VISIBLE[1]:
    row = (i, region, code, amount, None if i % 2 else 0, shop, "***")
    oracle.execute("INSERT OR REPLACE INTO gold.accounts VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def condition():
    return seen.choice(
        [
            f"amount > {seen.choice([20, 80, 500, 5000])}",
            f"id BETWEEN {seen.randrange(400)} AND {seen.randrange(400, 900)}",
            f"CAST(code AS int) = {seen.randrange(4)}",
            f"pay {seen.choice(['= 0', '< 1', '> 0'])}",
            seen.choice(["email = '***'", "email > '0'", "region = 'south'"]),
            f"shop IN (SELECT shop FROM gold.shops WHERE size = {seen.randrange(3)})",
        ]
    )


SHAPES = [
    "SELECT * FROM gold.accounts WHERE {}",
    "SELECT code, sum(amount), count(DISTINCT email) FROM gold.accounts WHERE {} GROUP BY 1",
    "SELECT id, size FROM gold.accounts JOIN gold.shops USING (shop) WHERE {}",
    "SELECT size FROM gold.shops WHERE size IN (SELECT pay FROM gold.accounts WHERE {})",
    "SELECT l.* FROM gold.large l WHERE id IN (SELECT id FROM gold.accounts WHERE {})",
    "SELECT * FROM gold.mine WHERE id IN (SELECT id FROM gold.accounts WHERE {})",
]
QUERIES = [
    seen.choice(SHAPES).format(f"{condition()} {seen.choice(['AND', 'OR'])} {condition()}")
    for _ in range(30 * int(os.environ.get("SWEEP_EFFORT", "1")))
]
script = "".join(f"{query}; SELECT 'end' AS `end`;" for query in QUERIES).encode()
status, output, errors = ingot("sql", "--format", "csv", *ROLE, cwd="a", script=script)
assert status == 0, errors
for query, answer in zip(QUERIES, output.decode().split("end\nend\n")[:-1], strict=True):
    expected = [["" if x is None else str(x) for x in row] for row in oracle.execute(query)]
    assert sorted(list(csv.reader(io.StringIO(answer)))[1:]) == sorted(expected), query

WORKING = [
    *QUERIES,
    *(f"EXPLAIN {query}" for query in QUERIES[:10]),
    *["SHOW TABLES", "SHOW VIEWS", "SHOW SCHEMAS", "DESCRIBE gold.accounts", "DESCRIBE large"],
    "SELECT * FROM accounts VERSION AS OF 1",
    "SELECT * FROM accounts VERSION AS OF 'day0'",
    "SELECT * FROM table_changes('gold.accounts', 1)",
    "SELECT * EXCEPT (time) FROM metadata.visible_versions",
    "SELECT * FROM metadata.measures",
    "SELECT MEASURE(total) FROM gold.accounts JOIN gold.shops USING (shop)",
    # Only a row group with a hidden amount that large would bring a row to the division.
    "SELECT id FROM gold.accounts WHERE 1 / (id - id) > 0 AND amount > 5000",
]
FAILING = [
    *(f"SELECT {x} FROM gold.accounts" for x in ("tax_id", "tax_i", "_row_id", "1 / (id - id)")),
    *(f"SELECT MEASURE({x}) FROM gold.accounts" for x in ("tax_id_count", "none")),
    *(f"SELECT * FROM {x}" for x in ("silver.tax_id", "tax_id", "gold.v_tax_id", "v_tax_id")),
    *(
        f"SELECT * FROM {x}"
        for x in ("gold.accounts_quarantine", "metadata.tables", "'accounts0.csv'")
    ),
    "SELECT * FROM silver.tax_id VERSION AS OF 1",
    "SELECT * FROM table_changes('silver.tax_id', 1)",
    "SELECT keyed_hash(code, 'PATH') FROM gold.accounts",
    "DESCRIBE HISTORY silver.tax_id",
    "EXPLAIN ANALYZE SELECT * FROM gold.accounts",
    "CREATE TABLE IF NOT EXISTS silver.tax_id (a int)",
    "DELETE FROM gold.accounts WHERE tax_id = ''",
    "USE silver",
    "BEGIN",
]
for flags in (["--format", "csv"], ["--format", "csv", "--at", "day0"]):
    some = WORKING if len(flags) == 2 else [query for query in QUERIES if "mine" not in query]
    a, b = (ingot("sql", *flags, *ROLE, cwd=x, script=";".join(some).encode()) for x in "ab")
    assert a[0] == 0, a[2]
    assert a == b, next(x for x in zip(a[1].split(b"\n"), b[1].split(b"\n")) if x[0] != x[1])
    assert not re.search(
        rb"tax_id|south|silver|login", a[1].replace(b"'south'", b"").replace(b": south", b"")
    )
FEED = "SELECT * FROM table_changes('gold.accounts', 1)"
a, b = (ingot("sql", FEED, "--lake", "later", *ROLE, cwd=x) for x in "ab")
assert a == b == ingot("sql", FEED, *ROLE, cwd="a") and a[0] == 0, (a, b)
for statement in FAILING:
    a, b = (ingot("sql", statement, *ROLE, cwd=x) for x in "ab")
    assert a[0] != 0 and a == b, (statement, a, b)


def page(folder):
    status, html, errors = ingot("report", "-o", "-", "--rows", *ROLE, cwd=folder)
    assert status == 0, errors
    return re.sub(rb'"(written|time|hash)": ?"?\w+"?', b"", html)


assert page("a") == page("b")
for folder in "ab":
    assert ingot("export", "gold.accounts", "out.csv", *ROLE, cwd=folder)[0] == 0
assert Path("a/out.csv").read_text() == Path("b/out.csv").read_text()
assert len(Path("a/out.csv").read_text().splitlines()) == 1 + 80
