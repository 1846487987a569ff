# Wherever a date becomes a timestamp, it starts its day in the pipeline's zone. Queries show UTC.
# modes: default
$ . $HERE/helpers.sh
$ values() { csv "$1" | tail -n +2 | paste -sd,; }
$ zoned() { printf 'pipeline: p\ntime_zone: America/New_York\ntables:\n  %s\n' "$1" >zoned.yaml; shift; ingot run zoned.yaml --quiet "$@"; }

# A quarantine has the records as they were read.
$ load() { put d/$1.parquet "SELECT $1 AS id, $2 AS v"; zoned "t.q: {stages: [read_parquet: 'd/*', expect: {big: id > 5}, select: [id], append]}"; }
$ load 1 "DATE '2025-01-01'"; load 2 "TIMESTAMP '2025-01-02 12:00:00'"; load 3 "DATE '2025-07-01'"
$ values 'SELECT v FROM t.q_quarantine ORDER BY id'
2025-01-01 05:00:00,2025-01-02 12:00:00,2025-07-01 04:00:00

$ ingot sql 'UPDATE t.q_quarantine SET id = 9 WHERE id = 1' >/dev/null; load 7 "DATE '2025-07-02'"; values 'SELECT id FROM t.q ORDER BY id'
7,9

# A mend outlasts the widening of its column.
$ mended() { zoned "b.m: {stages: [read_parquet: 'm/*', append]}
>   s.m: {stages: [sql: 'SELECT CAST(v AS $1) AS v, n FROM b.m', overwrite]}
>   t.m: {stages: [read: s.m, expect: {late: month(v) > 6, big: n > 5}, overwrite]}"; values 'SELECT v, n FROM t.m ORDER BY v'; }
$ rm -r lake; put m/1.parquet "SELECT DATE '2025-01-01' AS v, 1 AS n"; mended date >/dev/null; ingot sql "UPDATE t.m_quarantine SET v = DATE '2025-07-01', n = 9" >/dev/null; mended date
2025-07-01,9
$ put m/2.parquet "SELECT DATE '2025-08-01' AS v, 7.25 AS n"; mended date; mended timestamp
2025-07-01,9.00,2025-08-01,7.25
2025-07-01 04:00:00,9.00,2025-08-01 04:00:00,7.25

# A correction still finds its row, and keeps its day.
$ keyed() { zoned "t.k: {stages: [sql: \"SELECT CAST('2025-01-01' AS $1) AS k, CAST(NULL AS $1) AS v\", merge: {key: [k]}]}"; }
$ rm -r lake; keyed date; ingot sql "UPDATE t.k SET v = DATE '2025-07-01'" >/dev/null; keyed timestamp; values 'SELECT k, v FROM t.k'
2025-01-01 05:00:00,2025-07-01 04:00:00

# So does a surrogate key.
$ history() { zoned "t.h: {stages: [sql: \"SELECT CAST(d AS $1) AS k, 1 AS v, TIMESTAMP '2025-03-01 00:00:00' AS at FROM (VALUES $2) t(d)\", scd: {key: [k], time: at, surrogate: sk}]}" "${@:3}"; }
$ rm -r lake; history date "('2025-01-01')"; history timestamp "('2025-01-01'), ('2024-01-01')" --rebuild t.h; values 'SELECT sk, k FROM t.h ORDER BY sk'
1,2025-01-01 05:00:00,2,2024-01-01 05:00:00

$ rm -r lake; zoned "t.e: {stages: [sql: \"SELECT DATE '2025-01-01' AS v\", exec: {command: [cat], columns: {v: timestamp}}, overwrite]}"; values 'SELECT v FROM t.e'
2025-01-01 05:00:00

$ rm -r lake; PYTHONPATH=$HERE/../delta "$PYTHON" -B -c 'from logs import *; commit(0, protocol(), metadata(field("v", "timestamp")), add("1.parquet"))'
$ zoned "t.d: {stages: [read_delta: d, append]}"; values 'SELECT v FROM t.d'
2025-01-01 05:00:00
