pipeline: velocity
plugins: [.]
tables:
  bronze.payments:
    stages:
      - read_csv: {path: payments.csv, columns: [id, account, paid_at]}
      - append
  silver.payments:
    stages:
      - read: {table: bronze.payments}
      - cast: {columns: {paid_at: timestamp}}
      - velocity: {key: account, time: paid_at, more_than: 2, minutes: 10}
      - overwrite
  gold.alerts:
    stages:
      - sql: |
          SELECT account, count_if(too_fast) AS alerts, seconds_spanned(paid_at) AS active_seconds
          FROM silver.payments GROUP BY account HAVING bool_or(too_fast)
      - overwrite
