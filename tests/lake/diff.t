# modes: default spill
$ . $HERE/two_loads.sh
$ ingot diff silver.payments 1 2 --format csv
_change,id,account,amount
before,2,bob,20.00
after,2,bob,25.50
added,4,cy,40.00
$ ingot diff silver.payments 2 1 --totals --format csv
measure,before,after,change
rows,4,3,-1
rows added,,,0
rows removed,,,1
rows changed,,,1
sum(amount),105.50,60.00,-45.50

# An overwrite stores every row again; only what differs is shown.
$ ingot diff gold.accounts 1 2 --key account --format csv
_change,account,total,payments
before,bob,50.00,2
after,bob,55.50,2
added,cy,40.00,1

# With no key, repeated rows count, NULLs are equal, and version 0 is empty.
$ q "CREATE TABLE hand.t AS SELECT * FROM (VALUES (1, 'a'), (1, 'a'), (2, NULL)) AS v(n, s)" >/dev/null
$ q "INSERT INTO hand.t VALUES (1, 'a'), (3, 'c')" >/dev/null
$ ingot diff hand.t 1 2 --format csv
_change,n,s
added,1,a
added,3,c
$ ingot diff hand.t 1 0 --format csv
_change,n,s
removed,1,a
removed,1,a
removed,2,
$ ingot diff hand.t 1 9
...hand.t has no version 9. Hint: its latest is 2
[1]
$ ingot diff silver.payments 1 2 --key acount
...account...
[2]
