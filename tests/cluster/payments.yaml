pipeline: payments
params:
  landing: {type: path}
tables:
  bronze.raw:
    stages:
      - read_csv: {path: "${landing}/*.csv", multiline: true, rewritten: replace}
      - append
  silver.typed:
    conserve: {sum: amount}
    stages:
      - read: {table: bronze.raw, rows: new}
      - cast: {columns: {id: int, amount: "decimal(12,2)", day: date}}
      - append
  silver.latest:
    conserve: {sum: amount}
    stages:
      - read: {table: silver.typed, rows: new}
      - merge: {key: [id], order: [day], delete_when: amount < -90}
  silver.history:
    stages:
      - read: {table: silver.typed, rows: new}
      - select: [id, day, account]
      - scd: {key: [id], time: day}
  gold.accounts:
    stages:
      - sql: >
          SELECT account, count(*) AS n, sum(amount) AS total, max(day) AS last
          FROM silver.latest GROUP BY account
      - overwrite
  gold.running:
    stages:
      - read: silver.latest
      - window: ["sum(amount) OVER (PARTITION BY account ORDER BY day, id) AS balance"]
      - overwrite
  gold.sorted:
    stages:
      - read: silver.latest
      - sort: {by: [note DESC, amount]}
      - overwrite
  gold.joined:
    stages:
      - sql: >
          SELECT t.id, t.amount, l.amount AS latest FROM silver.typed t
          LEFT JOIN silver.latest l ON l.id = t.id
      - overwrite
  gold.shares:
    stages:
      - sql: >
          SELECT t.id, a.total FROM silver.typed t
          JOIN gold.accounts a ON upper(a.account) = upper(t.account)
      - overwrite
  gold.total:
    stages:
      - sql: SELECT count(*) AS n, sum(amount) AS total FROM silver.latest WHERE amount > 1000000000
      - overwrite
  gold.top:
    stages:
      - read: silver.latest
      - sort: {by: [amount DESC], limit: 3}
      - overwrite
