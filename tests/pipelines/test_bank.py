"""The bank day by day, at once and from its generator, against a computation in DuckDB."""

# suite: peers
# modes: default

import os
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from pipelines import tables as t

SIZE = ["--transactions=3000", "--accounts=300"]
DAYS = [date(2024, 12, 31) + timedelta(n) for n in range(int(os.environ.get("BANK_DAYS", 30)) + 1)]
DIMENSIONS = {
    "customer_sk": ("gold.dim_customer", "customer_id", "valid_from"),
    "account_sk": ("gold.dim_account", "account_id", "valid_from"),
    "branch_sk": ("gold.dim_branch", "branch_id"),
    "product_sk": ("gold.dim_product", "product_id"),
}
# What the generator never does, by table and day: an account's first row after its second, rows for
# accounts, customers, branches and products that never come, foreign money, an owner too few.
ODDITIES = {
    ("account", 0): "X1,C00000002,B0001,SAVINGS,ACTIVE,2024-02-01,,USD,2024-06-01T08:00:00Z\n"
    "X2,C404,B404,SAVINGS,ACTIVE,2024-02-01,,EUR,2024-02-03T08:00:00Z\n",
    ("account", 2): "X1,C00000001,B0002,CHECKING,ACTIVE,2024-02-01,,USD,2024-02-09T08:00:00Z\n"
    "X1,C00000003,B0001,SAVINGS,FROZEN,2024-02-01,,USD,2024-09-01T08:00:00Z\n",
    ("account_customer_history", 1): "X1,C00000001,2024-02-01,PRIMARY,70,2024-02-01T08:00:00Z\n"
    "X2,C404,2024-02-01,PRIMARY,100,2024-02-01T08:00:00Z\n",
    ("transaction", 0): "".join(
        f"Y{n},{account},{day}T09:00:00Z,{day},TRANSFER,{amount},{currency},,,POSTED,"
        f"{day}T09:00:00Z,{day}T09:00:00Z\n"
        for n, (account, day, amount, currency) in enumerate(
            [
                ("X1", "2024-02-01", "10.01", "USD"),
                ("X1", "2024-07-01", "20.03", "EUR"),
                ("X2", "2024-07-01", "-5.00", "EUR"),
                ("X404", "2024-07-01", "7.00", "USD"),
            ]
        )
    ),
    ("transaction_line", 1): "Y0,1,P404,1,10.01,2024-02-01T09:00:00Z\n"
    "Y404,1,P01,1,3.00,2024-02-01T09:00:00Z\n",
}


def generate(*arguments):
    t.output(Path(os.environ["BUILD"]) / "bench/generate_bank", *arguments)


def assert_as_duckdb(lake, day, from_day):
    tables = t.read_lake(lake, DIMENSIONS)
    peer = t.read_duckdb("bank.duckdb.sql", LANDING="landing", DAY=str(day), FROM_DAY=from_day)
    t.assert_as_peer(tables, peer | {"gold.dim_date": t.calendar(1)})
    return tables


def load_day_by_day():
    for number, day in enumerate(DAYS):
        generate(*SIZE, f"--day={day}" if number else f"--until={day}", "landing")
        for (table, when), rows in ODDITIES.items():
            if when == number:
                with open(f"landing/{table}/{table}_{day}.csv", "a") as file:
                    file.write(rows)
        t.run("bank", "daily", landing="landing", processing_date=day)


def test_daily_runs_equal_one_load_and_duckdb():
    load_day_by_day()
    t.run("bank", "once", landing="landing", processing_date=DAYS[-1])
    daily, once = t.read_lake("daily", DIMENSIONS), assert_as_duckdb("once", DAYS[-1], "2024-01-01")
    assert daily.keys() == once.keys()
    for name in once:
        t.assert_same(name, daily[name], once[name])

    reports = ["ods.transactions_enriched", "ods.account_position", "ods.branch_daily"]
    reports += [name for name in once if name.startswith(("platinum.", "gold.fact"))]
    constant = t.constant_columns(once, reports)
    assert not constant, constant


def test_an_earlier_date_and_period():
    parameters = {"processing_date": "2024-08-15", "from_date": "2024-04-01"}
    t.run("bank", "daily", landing="landing", **parameters)
    assert_as_duckdb("daily", *parameters.values())


def test_the_stage_gives_what_the_files_hold_and_balances_agree():
    generate("--transactions=1000", "--until=2025-01-05", "files")
    t.run("bank", "read", landing="files", processing_date="2025-01-05")
    for day in ("2024-12-31", "2025-01-01", "2025-01-05"):
        t.run("bank", "made", read_from="generator", transactions=1000, processing_date=day)
    read, made = t.read_lake("read", DIMENSIONS), t.read_lake("made", DIMENSIONS)
    for name in read:
        t.assert_same(name, made[name], read[name])

    posted = Counter()
    for row in made["gold.fact_transactions"]:
        if row["transaction_status"] == "POSTED":
            posted[row["account_id"]] += Decimal(row["transaction_amount"])
    for row in made["platinum.account_360"]:
        assert Decimal(row["ledger_balance"] or 0) == posted[row["account_id"]], row


test_daily_runs_equal_one_load_and_duckdb()
test_an_earlier_date_and_period()
test_the_stage_gives_what_the_files_hold_and_balances_agree()
