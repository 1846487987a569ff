"""The lakehouse pipeline in Polars, on plain Parquet: lakehouse_polars.py LANDING LAKE."""

import sys
import uuid
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import polars as pl  # type: ignore[import]

LANDING, LAKE = map(Path, sys.argv[1:])
BATCH = str(uuid.uuid4())
NOW = datetime.now()


def part(table: str, name: str = "all") -> Path:
    (LAKE / table).mkdir(exist_ok=True)
    return LAKE / table / f"{name}.parquet"


def ingest(name: str) -> pl.LazyFrame:
    path = part(f"bronze.raw_{name}", BATCH)
    pl.scan_csv(
        LANDING / f"{name}*.csv", infer_schema=False, include_file_paths="_source_file"
    ).with_columns(
        _source_system=pl.lit("core_banking"), _batch_id=pl.lit(BATCH), _ingested_at=pl.lit(NOW)
    ).sink_parquet(path)
    return pl.scan_parquet(path)


def merge(table: str, rows: pl.LazyFrame, key: str) -> pl.LazyFrame:
    """Plain Parquet has no update, so the table is written anew."""
    merged = rows.unique(key, keep="last").with_columns(processed_at=pl.lit(NOW))
    if part(table).exists():
        kept = pl.scan_parquet(part(table)).join(merged.select(key), on=key, how="anti")
        merged = pl.concat([kept, merged])
    merged.sink_parquet(part(table, "next"))
    return pl.scan_parquet(part(table, "next").replace(part(table)))


def silver_transactions() -> pl.LazyFrame:
    money, time = pl.col("money"), pl.col("time")
    rules = {
        "invalid_amount": pl.col("amount").is_not_null() & money.is_null(),
        "invalid_timestamp": pl.col("timestamp").is_not_null() & time.is_null(),
        "null_transaction_id": pl.col("transaction_id").is_null(),
        "null_amount": money.is_null(),
        "negative_amount": money < 0,
        "zero_amount": money == 0,
        "null_timestamp": time.is_null(),
    }
    reason = pl.coalesce(pl.when(broken).then(pl.lit(name)) for name, broken in rules.items())
    typed = ingest("transactions").with_columns(
        money=pl.col("amount").cast(pl.Decimal(12, 2), strict=False),
        time=pl.col("timestamp").str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False, cache=False),
    )
    judged = typed.with_columns(_rejection_reason=reason)
    rejected = pl.col("_rejection_reason").is_not_null()
    quarantine = part("silver.quarantine_transactions", BATCH)
    judged.filter(rejected).drop("money", "time").sink_parquet(quarantine)
    valid = judged.filter(~rejected).select(
        "transaction_id",
        "account_id",
        money.alias("amount"),
        pl.col("transaction_type").str.strip_chars(" ").str.to_uppercase(),
        pl.col("merchant").str.strip_chars(" "),
        time.alias("transaction_timestamp"),
        time.dt.date().alias("transaction_date"),
        "currency",
        "channel",
    )
    return merge("silver.transactions", valid, "transaction_id")


def silver_customers() -> pl.LazyFrame:
    cleaned = ingest("customers").select(
        "customer_id",
        pl.col("name", "city").str.strip_chars(" ").str.to_titlecase(),
        pl.col("email").str.strip_chars(" ").str.to_lowercase(),
        pl.col("phone", "address").str.strip_chars(" "),
        pl.col("account_open_date").str.to_date("%Y-%m-%d"),
    )
    return merge("silver.customers", cleaned, "customer_id")


def mean(total: str, count: str) -> pl.Expr:
    """Exact to six places, halves rounded up: Polars' own mean is a float."""
    rows = pl.col(count).cast(pl.Int128)
    millionths = ((pl.col(total) * 1_000_000).cast(pl.Int128) * 2 + rows) // (2 * rows)
    return millionths.cast(pl.Decimal(38, 0)) * Decimal("0.000001")


def main() -> None:
    transactions, customers = silver_transactions(), silver_customers()
    amount = pl.col("amount")
    debit, credit = (pl.col("transaction_type") == kind for kind in ("DEBIT", "CREDIT"))
    sides = {
        "total_debits": pl.when(debit).then(amount).sum(),
        "total_credits": pl.when(credit).then(amount).sum(),
    }
    daily = transactions.group_by("transaction_date").agg(
        total_transactions=pl.len(),
        total_amount=amount.sum(),
        debit_count=debit.sum(),
        credit_count=credit.sum(),
        **sides,
    )
    daily = daily.with_columns(avg_amount=mean("total_amount", "total_transactions"))
    dimension = customers.sort("customer_id").with_row_index("customer_sk", offset=1)
    dimension = dimension.drop("phone", "address", "processed_at")
    keys = dimension.select("customer_sk", account_id="customer_id")
    accounts = (
        transactions.group_by("account_id")
        .agg(transaction_count=pl.len(), total_spend=amount.sum(), **sides)
        .with_columns(avg_transaction_value=mean("total_spend", "transaction_count"))
        .join(keys, on="account_id", how="left")
    )
    daily.sort("transaction_date").sink_parquet(part("gold.fact_daily_transactions"))
    dimension.sink_parquet(part("gold.dim_customer"))
    accounts.sink_parquet(part("gold.fact_customer_transactions"))

    total, missing = (
        transactions.select(amount.sum(), pl.col("transaction_id").null_count()).collect().row(0)
    )
    gold_total = pl.read_parquet(part("gold.fact_daily_transactions"))["total_amount"].sum()
    if missing or total != gold_total:
        sys.exit("checks failed")


if __name__ == "__main__":
    main()
