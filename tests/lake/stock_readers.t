# h5py and msgpack read any version of any table as Ingot does, and h5dump reads every file.
# modes: default
$ cat > fill.sql <<'END'
> CREATE TABLE t.mixed AS SELECT n, CAST(n * 7919 % 1000 AS decimal(9,2)) - 500 AS amount, n % 3 = 0 AS flag,
>   CAST(n AS decimal(30,0)) * 1000000000000 * -1000000000 AS huge, date_add(DATE '2024-01-01', n % 400) AS day,
>   concat('ACC', lpad(CAST(n * 7919 % 100000 AS string), 6, '0')) AS account,
>   if(n % 5 = 0, NULL, if(n % 2 = 0, 'EUR', 'Zürich, "CH"')) AS place, sha2(CAST(n AS string), 256) AS digest,
>   if(n % 7 = 0, NULL, TIMESTAMP '2024-03-01 09:15:00') AS at, CAST(n AS double) / 8 + 0.0625 AS ratio
> FROM (SELECT id AS n FROM range(3000));
> DELETE FROM t.mixed WHERE n % 100 = 1;
> UPDATE t.mixed SET amount = 0.05 WHERE n < 10
> END
$ ingot sql "$(cat fill.sql)" >/dev/null
$ same() { $PYTHON $SOURCE/examples/read_table.py lake t.mixed $1 > theirs && ingot sql --format csv "SELECT * FROM t.mixed VERSION AS OF $1" | cmp - theirs && wc -l < theirs; }
$ same 1; same 2; same 3; ingot compact >/dev/null; same 3
3001
2971
2971
2971
$ for file in lake/t/mixed/*.h5; do h5dump $file >/dev/null || echo $file; done
