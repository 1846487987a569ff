"""Groups keep the order of their first rows, and the pairs of a hot key theirs."""

# modes: default

from pathlib import Path

from twins import require_spread, run_both, write_payments

write_payments("in/1.csv", 1000, 1)
Path("p.yaml").write_text("""
tables:
  a.typed:
    stages:
      - read_csv: {path: in/*.csv, multiline: true}
      - cast: {columns: {id: int, amount: "decimal(12,2)", day: date}}
      - append
  b.whole:
    stages:
      - read: a.typed
      - aggregate:
          by: [account]
          values: ["count(DISTINCT day) AS n", "listagg(note) AS notes", "sum(amount::double) AS x"]
      - expect: {rules: {seldom: n < 4}}
      - overwrite
  b.conserved:
    conserve: {sum: amount}
    stages:
      - read: a.typed
      - aggregate: {by: [day, account], values: [sum(amount) AS amount, median(id) AS id]}
      - overwrite
  b.distinct:
    stages: [sql: "SELECT DISTINCT upper(account) AS account, day FROM a.typed", overwrite]
  b.parts:
    stages:
      - sql: SELECT DISTINCT id, count(*) AS n FROM a.typed GROUP BY id, day
      - overwrite
  b.pairs:
    stages:
      - read: a.typed
      - select: [id, account]
      - join: {query: "SELECT account, id AS other FROM a.typed", using: [account], build: right}
      - filter: (id + other) % 50 = 0
      - overwrite
""")
tables = run_both("groups", "p.yaml")
require_spread(tables, *tables)

# A group is one record, in however many parts it was made.
Path("p.yaml").write_text("""
tables:
  b.days:
    max_rejected: 20%
    stages:
      - read_csv: {path: in/*.csv, multiline: true}
      - aggregate: {by: [day], values: [count(*) AS n]}
      - expect: {rules: {late: day > '2024-01-10'}}
      - overwrite
""")
failed = run_both("rejected", "p.yaml", fails=True)["b.days"]
assert "10 of the 28 rows" in failed["error"] and failed["partitions"] == 3, failed
