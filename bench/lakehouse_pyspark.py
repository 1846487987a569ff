"""The lakehouse's first load in PySpark, on plain Parquet: lakehouse_pyspark.py LANDING LAKE."""

import os
import sys
import uuid
from pathlib import Path

from pyspark.sql import SparkSession  # type: ignore[import]

LANDING, LAKE = map(Path, sys.argv[1:])
CORES = len(os.sched_getaffinity(0))
SETTINGS = {
    "spark.master": f"local[{CORES}]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "6g",
    "spark.ui.enabled": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": str(4 * CORES),
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
}
JUDGED = """(
    SELECT *, CASE WHEN amount IS NOT NULL AND money IS NULL THEN 'invalid_amount'
                   WHEN timestamp IS NOT NULL AND moment IS NULL THEN 'invalid_timestamp'
                   WHEN transaction_id IS NULL THEN 'null_transaction_id'
                   WHEN money IS NULL THEN 'null_amount'
                   WHEN money < 0 THEN 'negative_amount'
                   WHEN money = 0 THEN 'zero_amount'
                   WHEN moment IS NULL THEN 'null_timestamp' END AS _rejection_reason
    FROM (SELECT *, try_cast(amount AS decimal(12,2)) AS money,
                 try_cast(timestamp AS timestamp_ntz) AS moment FROM raw_transactions))"""
SIDES = """sum(if(transaction_type = 'DEBIT', amount, 0)) AS total_debits,
           sum(if(transaction_type = 'CREDIT', amount, 0)) AS total_credits"""


def latest(rows: str, key: str) -> str:
    place = f"row_number() OVER (PARTITION BY {key} ORDER BY _arrival DESC) AS place"
    return f"(SELECT *, {place} FROM {rows}) WHERE place = 1"


def bronze(view: str) -> str:
    return f"""
        SELECT *, input_file_name() AS _source_file, 'core_banking' AS _source_system,
               '{uuid.uuid4()}' AS _batch_id, now() AS _ingested_at,
               monotonically_increasing_id() AS _arrival
        FROM {view}"""


TABLES = {
    "bronze.raw_transactions": bronze("transactions_csv"),
    "bronze.raw_customers": bronze("customers_csv"),
    "silver.quarantine_transactions": f"FROM {JUDGED} SELECT * WHERE _rejection_reason IS NOT NULL",
    "silver.transactions": f"""
        SELECT transaction_id, account_id, money AS amount,
               upper(trim(transaction_type)) AS transaction_type, trim(merchant) AS merchant,
               moment AS transaction_timestamp, to_date(moment) AS transaction_date, currency,
               channel, now() AS processed_at
        FROM {latest(f"{JUDGED} WHERE _rejection_reason IS NULL", "transaction_id")}""",
    "silver.customers": f"""
        SELECT customer_id, initcap(trim(name)) AS name, lower(trim(email)) AS email,
               trim(phone) AS phone, trim(address) AS address, initcap(trim(city)) AS city,
               to_date(account_open_date) AS account_open_date, now() AS processed_at
        FROM {latest("raw_customers", "customer_id")}""",
    "gold.fact_daily_transactions": f"""
        SELECT transaction_date, count(*) AS total_transactions, sum(amount) AS total_amount,
               avg(amount) AS avg_amount, count_if(transaction_type = 'DEBIT') AS debit_count,
               count_if(transaction_type = 'CREDIT') AS credit_count, {SIDES}
        FROM transactions GROUP BY 1 ORDER BY 1""",
    "gold.dim_customer": """
        SELECT row_number() OVER (ORDER BY customer_id) AS customer_sk, customer_id, name, email,
               city, account_open_date
        FROM customers""",
    "gold.fact_customer_transactions": f"""
        SELECT customer_sk, totals.*
        FROM (SELECT account_id, count(*) AS transaction_count, sum(amount) AS total_spend,
                     avg(amount) AS avg_transaction_value, {SIDES}
              FROM transactions GROUP BY 1) totals
        LEFT JOIN dim_customer ON account_id = customer_id""",
}
CHECKS = """
    SELECT count(*) > 0 AND count(*) = count(transaction_id)
           AND sum(amount) = (SELECT sum(total_amount) FROM fact_daily_transactions)
    FROM transactions"""


def main() -> None:
    spark = SparkSession.builder.config(map=SETTINGS).getOrCreate()
    for name in ("transactions", "customers"):
        files = sorted(map(str, LANDING.glob(f"{name}*.csv")))
        spark.read.csv(files, header=True, escape='"').createTempView(f"{name}_csv")
    for table, query in TABLES.items():
        spark.sql(query).write.parquet(str(LAKE / table))
        spark.read.parquet(str(LAKE / table)).createTempView(table.split(".")[1])
    passed = spark.sql(CHECKS).first()[0]
    # The JVM counts toward this process's peak memory only once it has been waited for.
    java = spark.sparkContext._gateway.proc
    spark.stop()
    java.stdin.close()
    java.wait()
    if not passed:
        sys.exit("checks failed")


if __name__ == "__main__":
    main()
