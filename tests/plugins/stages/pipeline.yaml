# A table for each shipped stage, for `ingot test`.
pipeline: stages
tables:
  given.payments:
    stages:
      - values:
          columns: {id: int, account: string, amount: "decimal(12,2)", paid_on: date}
          rows: [[1, A, 10.00, 2024-01-01], [2, B, 5.50, 2024-01-02], [3, A, -2.00, 2024-01-03]]
          ingest: true
      - append
  given.accounts:
    stages:
      - values: {columns: {account: string, city: string, since: date}, ingest: true}
      - append

  stage.audit: {stages: [read: {table: given.payments}, audit: {source_system: core}, overwrite]}
  stage.cast: {stages: [read: {table: given.accounts}, cast: {columns: {account: int}}, overwrite]}
  stage.expect: {stages: [read: {table: given.payments}, expect: {negative: amount >= 0}, overwrite]}
  stage.filter: {stages: [read: {table: given.payments}, filter: amount > 6, overwrite]}
  stage.select: {stages: [read: {table: given.payments}, select: [lower(account) AS name], overwrite]}
  stage.derive: {stages: [read: {table: given.payments}, derive: {fee: amount * 0.1}, overwrite]}
  stage.exec: {stages: [read: {table: given.payments}, exec: cat, overwrite]}
  stage.dedupe: {stages: [read: {table: given.payments}, dedupe: {key: [account]}, overwrite]}
  stage.limit: {stages: [read: {table: given.payments}, sort: [amount], limit: 2, overwrite]}
  stage.union: {stages: [read: {table: given.payments}, union: [given.payments], overwrite]}
  stage.sql: {stages: [sql: SELECT max(paid_on) AS latest FROM given.payments, overwrite]}
  stage.series: {stages: [series: {from: 1, to: 5, step: 2}, overwrite]}
  stage.dates: {stages: [date_dimension: {from: 2024-02-28, to: 2024-03-01}, overwrite]}
  stage.merge: {stages: [read: {table: given.payments, rows: new}, merge: {key: [id]}]}
  stage.aggregate:
    stages:
      - read: {table: given.payments}
      - aggregate: {by: [account], values: [sum(amount) AS total]}
      - overwrite
  stage.window:
    stages:
      - read: {table: given.payments}
      - window: [sum(amount) OVER (PARTITION BY account ORDER BY paid_on) AS balance]
      - overwrite
  stage.join:
    stages:
      - read: {table: given.payments}
      - join: {table: given.accounts, type: left, using: [account]}
      - overwrite
  stage.scd:
    stages:
      - read: {table: given.accounts, rows: new}
      - scd: {key: [account], time: since, surrogate: account_sk}
  stage.lookup:
    stages:
      - read: {table: given.payments}
      - lookup: {table: stage.scd, key: [account], as_of: paid_on, columns: [city]}
      - overwrite
