# The pipeline of the frozen lakes. It must not change.
pipeline: frozen
tables:
  bronze.moves:
    stages: [read_csv: {path: "landing/*.csv"}, append]
  silver.accounts:
    stages:
      - read: {table: bronze.moves, rows: new}
      - cast: {columns: {day: date, balance: "decimal(12,2)"}}
      - select: [id, day, city, balance]
      - merge: {key: [id], order: [day], delete_when: city IS NULL}
  gold.cities:
    stages:
      - read: {table: bronze.moves, rows: new}
      - cast: {columns: {day: date}}
      - select: [id, day, city]
      - scd: {key: [id], time: day, surrogate: sk, delete_when: city IS NULL}
