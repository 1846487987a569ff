# The pipeline of the lake's tests, which copy it beside a folder `landing`.
pipeline: payments
params: {approved: {type: boolean, default: true}}
checks: {approved: ":approved"}
tables:
  bronze.payments:
    stages:
      - read_csv: {path: "landing/*.csv", columns: [id, account, amount]}
      - append

  silver.payments:
    grain: [id]
    stages:
      - read: {table: bronze.payments, rows: new}
      - cast: {columns: {id: int, amount: "decimal(12,2)"}}
      - dedupe: {key: [id]}
      - select: [id, account, amount]
      - merge: {key: [id]}

  gold.accounts:
    stages:
      - read: {table: silver.payments}
      - aggregate: {by: [account], values: [sum(amount) AS total, count(*) AS payments]}
      - overwrite
