# A table of the lakehouse through pass_through.py: counted for the timing, and stored for the check.
pipeline: pass_through
params:
  python: {type: string, default: python3}
  table: {type: string, default: silver.transactions}
tables:
  bench.counted:
    stages:
      - read: {table: "${table}"}
      - exec: {command: ["${python}", pass_through.py], coded: true}
      - sql: SELECT count(*) AS payments FROM input
      - overwrite
  bench.stored:
    stages:
      - read: {table: "${table}"}
      - exec: {command: ["${python}", pass_through.py], coded: true}
      - overwrite
