# modes: default
# Constant batches that are joined into a row group keep the sign of a zero.
$ ingot sql "CREATE TABLE a.z AS SELECT 0e0 AS z UNION ALL SELECT CAST('-0.0' AS double)" >/dev/null
$ ingot sql --format csv "SELECT z FROM a.z"
z
0.0
-0.0
