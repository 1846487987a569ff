# Results in each format.
$ cat >rows.sql <<'END'
> -- Neither this; nor the ones in quotes end the statement.
> SELECT * FROM VALUES (1, 'a;b', 10.50, true), (-20, '', NULL, false), (NULL, NULL, -0.05, NULL),
>   (3, '銀行, "x"', 1234.00, true) /* ; */ AS t(id, name, amount, `ok;`);
> END
$ ingot sql -f rows.sql
  id  name        amount  ok;
----  ---------  -------  -----
   1  a;b          10.50  true
 -20                NULL  false
NULL  NULL         -0.05  NULL
   3  銀行, "x"  1234.00  true
$ ingot sql --format csv <rows.sql
id,name,amount,ok;
1,a;b,10.50,true
-20,"",,false
,,-0.05,
3,"銀行, ""x""",1234.00,true
$ ingot sql --format json "$(cat rows.sql)"
[
{"id":1,"name":"a;b","amount":10.50,"ok;":true},
{"id":-20,"name":"","amount":null,"ok;":false},
{"id":null,"name":null,"amount":-0.05,"ok;":null},
{"id":3,"name":"銀行, \"x\"","amount":1234.00,"ok;":true}
]
$ ingot sql --format json "SELECT 1 AS a WHERE false; SELECT CAST('NaN' AS double) AS x, 'a\nb' AS t"
[]
[
{"x":"NaN","t":"a\u000ab"}
]
$ count='import msgpack, sys; print(len(list(msgpack.Unpacker(sys.stdin.buffer))))'
$ ingot sql --format msgpack 'SELECT 1 AS a WHERE false' | $PYTHON -c "$count"
1

# Data cannot drive the terminal.
$ ingot sql "SELECT 'a$(printf '\033')[2J\nb' AS t"
t
-----------
a\x1b[2J\nb

# A script as an editor on Windows saves it. It stops at the first failure.
$ printf '\xef\xbb\xbfSELECT 1 AS a;\r\n;\r\nSELECT nothing;\r\nSELECT 3 AS c;\r\n' >saved.sql
$ ingot sql -f saved.sql --format csv
a
1
saved.sql:3:8: ...nothing...
...
[2]

# A reader that leaves is no error, and a full disk is one.
$ ingot sql --format csv 'SELECT id FROM range(100000000)' | head -2
id
0
$ ingot sql 'SELECT 1' >/dev/full
...cannot write the output: No space left on device
[1]
