# A scan drops the rows outside a narrow range before it decodes the other columns.
# modes: default
$ q() { ingot sql --format csv "$@"; }
$ q "CREATE TABLE t.rows AS
>    SELECT id, nullif(id * 7 % 1000, 3) - 500 AS n, DATE '2024-01-01' + id % 100 AS day,
>           nullif(chr(97 + id % 20), 'c') AS letter, CAST(id % 50 AS decimal(9,2)) AS amount
>    FROM range(20000);
>    DELETE FROM t.rows WHERE id < 1000" >/dev/null
$ for condition in "n BETWEEN -499 AND -490" "n < -499" "day > '2024-04-08'" "letter IN ('b', 'd')" \
>     "amount <= 1.005" "amount = 1 AND letter = 'b' AND day < '2024-01-03'" "n > 9 AND n < 5"; do
>   echo "SELECT count(*) FROM t.rows WHERE $condition;"
> done | q | grep -v count | paste -sd ' '
171 19 190 1900 760 190 0
$ q "EXPLAIN ANALYZE SELECT id FROM t.rows WHERE day = '2024-01-05'" | grep -o 'read .*' | grep -o '[0-9]* rows'
190 rows
