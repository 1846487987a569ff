"""The records traced for random gold and platinum rows give those rows' figures.

A figure is worked out here from the text of all the listed records, with no look at the row's key,
so one record too many or too few shows."""

# modes: default

import os
import random
import subprocess
from decimal import Decimal
from pathlib import Path

from pipelines import tables as t

LAKEHOUSE = t.SOURCE / "pipelines/lakehouse"
SEED = int(os.environ.get("TRACE_SEED", 8))
ROWS = int(os.environ.get("TRACE_ROWS", 2))


def generate(program, *arguments):
    t.output(Path(os.environ["BUILD"]) / "bench" / program, *arguments, "landing")


def total(records, column, **wanted):
    return sum(
        Decimal(record[column])
        for record in records
        if record.get(column) and all(record[k].strip().upper() == v for k, v in wanted.items())
    )


def count(records, table):
    return sum(record["_table"] == table for record in records)


def posted(records):
    return total(records, "transaction_amount", transaction_status="POSTED")


def check(lake, table, key, figures, version=None):
    """`figures` gives, for some columns, how a value follows from the records."""
    source = f"{table} VERSION AS OF {version}" if version else table
    rows = t.query(lake, f"SELECT * FROM {source} ORDER BY ALL")
    for row in random.Random(SEED).sample(rows, ROWS):
        tests = [f"CAST({k} AS string) = '{row[k]}'" if row[k] else f"{k} IS NULL" for k in key]
        options = ["--where", " AND ".join(tests), *(f"--column={name}" for name in figures)]
        options += [f"--version={version}"] if version else []
        records = t.parse(
            t.output("ingot", "trace", table, "--lake", lake, "--format=csv", *options)
        )
        assert records, (table, row)
        for name, figure in figures.items():
            assert figure(records) == Decimal(row[name] or 0), (table, name, row, records)


def test_lakehouse():
    size = ["--rows=3000", "--accounts=60", "--day-rows=300"]
    for day in ([], ["--day=1"]):
        generate("generate_extracts", *size, *day)
        t.output("ingot", "run", "-q", LAKEHOUSE, "--lake=lakehouse", "--set=landing=landing")
    daily = {
        "total_transactions": len,
        "total_amount": lambda records: total(records, "amount"),
        "total_debits": lambda records: total(records, "amount", transaction_type="DEBIT"),
    }
    accounts = {"transaction_count": len, "total_spend": daily["total_amount"]}
    for version in (1, 2):
        check("lakehouse", "gold.fact_daily_transactions", ["transaction_date"], daily, version)
        check("lakehouse", "gold.fact_customer_transactions", ["account_id"], accounts, version)


def test_bank():
    for day in ("--until=2024-12-31", "--day=2025-01-01"):
        generate("generate_bank", "--transactions=2000", "--accounts=60", day)
        t.run("bank", "bank", landing="landing", processing_date=day[-10:], from_date="2023-12-01")

    transactions = {"transaction_count": lambda records: count(records, "bronze.transaction")}
    net = transactions | {"posted_net": posted}
    lines = {
        "line_count": lambda records: count(records, "bronze.transaction_line"),
        "line_amount": lambda records: total(records, "line_amount"),
    }
    day = ["transaction_date", "currency_code"]
    check("bank", "gold.fact_daily_totals", [*day, "transaction_type"], transactions)
    check("bank", "ods.branch_daily", [*day, "branch_id", "branch_name"], net)
    check("bank", "platinum.transaction_yearly", ["year", "currency_code", "transaction_type"], net)
    check("bank", "platinum.product_activity", ["product_id", "currency_code"], lines)
    check("bank", "platinum.account_360", ["account_id"], net)
    check("bank", "platinum.branch_360", ["branch_id", "currency_code"], net)
    for column in ("posted_net", "posted_net_7d", "posted_net_to_date"):
        check("bank", "platinum.daily_trend", day, {column: posted})


def test_sales():
    """Its customers pass through a union and a history, which has an unknown member."""
    t.run("sales", "sales")
    units = {"units": lambda records: total(records, "quantity")}
    check("sales", "gold.monthly_sales_by_country", ["month", "country"], units)
    check("sales", "gold.top_products", ["product_id"], units)
    everyone = ["ingot", "trace", "gold.DimCustomer", "--lake=sales", "--where=true"]
    assert "stops" not in t.output(*everyone, stderr=subprocess.STDOUT)


test_lakehouse()
test_sales()
test_bank()
