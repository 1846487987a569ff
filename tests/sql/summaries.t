# modes: default tiny spill
$ . "$HERE/bank.sh"

# A key that is rolled up is NULL, and grouping() tells that from a NULL in the data.
$ q "SELECT account, month(date) AS m, sum(amount) AS total, grouping(account) AS g, grouping_id() AS id
>    FROM silver.payments GROUP BY ROLLUP (account, m) ORDER BY id, account"
account,m,total,g,id
,2,4.00,0,0
1,1,12.50,0,0
2,1,1.25,0,0
,,4.00,0,1
1,,12.50,0,1
2,,1.25,0,1
,,17.75,1,3

$ q "SELECT 'all' AS scope, count(*) AS n FROM silver.accounts GROUP BY ROLLUP (scope) ORDER BY 1"
scope,n
,3
all,3

# A condition on a key does not reach the rows of a total, and no rows still have one.
$ q "SELECT * FROM (SELECT account, sum(account) AS s, count(*) AS n FROM silver.payments
>                   GROUP BY 1 WITH CUBE) WHERE account IS NULL ORDER BY n;
>    SELECT account, count(*) AS n FROM silver.payments WHERE id < 0 GROUP BY GROUPING SETS ((account), ())"
account,s,n
,,1
,4,4
account,n
,0

$ q "SELECT * FROM (SELECT account, month(date) AS m, amount FROM silver.payments)
>    PIVOT (sum(amount) FOR m IN (1 AS jan, 2)) ORDER BY account;
>    SELECT p.* FROM (SELECT region, id FROM silver.accounts)
>    PIVOT (count(*) AS n, max(id) + 1 next FOR region IN ('north', NULL AS none)) p"
account,jan,2
,,4.00
1,12.50,
2,1.25,
north_n,north_next,none_n,none_next
1,2,1,4

# PIVOT takes all of the join before it.
$ q "SELECT * FROM (SELECT 1 a, 2 b) x CROSS JOIN (SELECT 3 c) y PIVOT (sum(b) FOR c IN (3 AS three))"
a,three
1,2

# first and last follow the order of their input.
$ q "SELECT first(account) AS a, first(account, true) AS b, last(id) AS c, any_value(id) AS d,
>           last(id) FILTER (WHERE account = 1) AS e, approx_count_distinct(account) AS f
>    FROM (SELECT * FROM silver.payments ORDER BY date DESC)"
a,b,c,d,e,f
,1,10,13,10,2

$ q "TRUNCATE TABLE silver.payments;
>    SELECT version, deleted FROM (DESCRIBE HISTORY silver.payments) h WHERE h.rows = 0 ORDER BY 1"
table,version,inserted,updated,deleted
silver.payments,3,0,0,4
version,deleted
1,0
3,4
$ q --at 4 "TRUNCATE TABLE silver.accounts"
...--at is for reading...
[2]

# percentile_disc is the first value whose share of the rows reaches the fraction.
$ ingot sql --format csv "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY x) AS half, percentile_disc(0.51) WITHIN GROUP (ORDER BY x) AS more FROM (VALUES (40), (10), (NULL), (30), (20)) t(x)"
half,more
20,30
