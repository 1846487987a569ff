# Measures in queries. Each figure can be checked against the few rows below.
# modes: default tiny
$ cat > pipeline.yaml <<'END'
> time_zone: Asia/Tokyo
> params: {large: {type: int, default: 50}, since: {type: timestamp, default: "2024-01-01 00:00:00"}}
> macros: {cents(x): x * 100}
> tables:
>   gold.sales:
>     measures:
>       revenue: sum(amount)
>       margin: {sql: "round(sum(profit) / MEASURE(revenue), 3)", description: Of revenue, format: "0.0%"}
>       lines: count(*)
>       large_cents: sum(cents(amount)) FILTER (WHERE amount >= :large)
>       recent: count(*) FILTER (WHERE at >= :since)
>       days: count(DISTINCT date(at))
>       last_day: date(max(at))
>       stores: listagg(CAST(store AS string), '+' ORDER BY store)
>       shares: sum(12 DIV coalesce(store, 0))
>     stages:
>       - sql: |
>           SELECT *, CAST(day AS timestamp) + INTERVAL 1 HOUR * store * 5 AS at FROM (VALUES
>             (1, DATE '2023-01-05', 40, 4, array('a')), (1, DATE '2024-01-05', 10, 1, array('a', 'b')),
>             (1, DATE '2024-01-05', 10, 1, array('a', 'b')), (2, DATE '2024-01-05', 80, 38, array('b', 'b')),
>             (1, DATE '2024-02-01', 100, 10, array('c'))) t(store, day, amount, profit, tags)
>       - overwrite
>   gold.store:
>     grain: [store]
>     measures: {lines: count(*), area: sum(amount)}
>     stages: [sql: "SELECT * FROM (VALUES (1, 'n', 7), (2, 's', 8), (3, 's', 9)) t(store, region, amount)", overwrite]
>   gold.months:
>     stages: [sql: "SELECT * FROM (VALUES (DATE '2024-01-31'), (DATE '2024-02-29')) t(month_end)", overwrite]
>   gold.movements:
>     measures:
>       balance: {sql: sum(balance), last: [day, line]}
>       snapshot: {sql: sum(balance), last: day}
>       turnover: sum(abs(change)) / MEASURE(balance)
>     stages:
>       - sql: |
>           SELECT * FROM (VALUES ('a', DATE '2024-01-02', 1, 10, 10), ('a', DATE '2024-01-02', 2, 20, 30),
>             ('b', DATE '2024-01-09', 1, 5, 5), ('b', DATE '2024-02-03', 1, 15, 20)) t(account, day, line, change, balance)
>       - overwrite
>   gold.recent: {view: true, measures: {twice: 2 * sum(amount)}, stages: [sql: SELECT * FROM gold.sales WHERE year(day) = 2024]}
>   gold.by_view: {stages: [sql: "SELECT MEASURE(twice) FROM gold.recent JOIN gold.months ON true", overwrite]}
> report:
>   figures: {Margin: SELECT MEASURE(margin) FROM gold.sales}
> END
$ q() { ingot sql --format csv "$1" | xargs; }; ingot run -q .
$ q "SELECT region, MEASURE(revenue), MEASURE(margin), MEASURE(s.lines), MEASURE(area), MEASURE(shares), count(*) AS n FROM gold.store LEFT JOIN gold.sales s USING (store) GROUP BY ROLLUP (region) ORDER BY region"
region,revenue,margin,lines,area,shares,n ,240,0.225,5,24,54,6 n,160,0.100,4,7,48,4 s,80,0.475,1,17,6,2

# Macros, parameters and the time zone come from the lake. In UTC there would be four days, and the last in January.
$ q "SELECT MEASURE(large_cents), MEASURE(recent), MEASURE(days), MEASURE(last_day), date(max(at)) AS utc, MEASURE(stores) FROM gold.sales"
large_cents,recent,days,last_day,utc,stores 18000,4,3,2024-02-01,2024-01-31,1+1+1+1+2
$ q "SELECT store, MEASURE(revenue) AS r, sum(MEASURE(revenue)) OVER () AS all FROM gold.sales GROUP BY ALL HAVING MEASURE(lines) > 0 QUALIFY rank() OVER (ORDER BY MEASURE(margin) DESC) = 1 ORDER BY MEASURE(revenue)"
store,r,all 2,80,240
$ q "SELECT tag, MEASURE(sales.revenue), sum(amount) AS plain FROM gold.sales LATERAL VIEW explode(tags) t AS tag GROUP BY ROLLUP (tag) ORDER BY tag"
tag,revenue,plain ,240,340 a,60,60 b,100,180 c,100,100
$ q "SELECT region, MEASURE(t.revenue) FROM gold.store o, LATERAL (SELECT day FROM gold.sales s WHERE s.store <= o.store) t GROUP BY 1 ORDER BY 1"
region,revenue n,160 s,240
$ q "SELECT MEASURE(revenue), MEASURE(o.lines) FROM gold.store o, LATERAL (SELECT day FROM gold.sales WHERE store = o.store)"
revenue,lines 240,2
$ q "WITH RECURSIVE r(n, v) AS (SELECT 1, 0 UNION ALL SELECT n + 1, MEASURE(revenue) FROM r, gold.sales, gold.months WHERE n < 3 AND store = n GROUP BY n) SELECT * FROM r ORDER BY 1"
n,v 1,0 2,160 3,80
$ q "SELECT store, (SELECT MEASURE(revenue) FROM gold.sales s, gold.months WHERE s.store = o.store) AS r FROM gold.store o ORDER BY 1"
store,r 1,160 2,80 3,
$ q "SELECT MEASURE(revenue) FILTER (WHERE store IN (SELECT store FROM gold.store WHERE region = 'n')) FROM (SELECT * FROM (SELECT store, 0 AS amount FROM gold.sales WHERE day > (SELECT day FROM gold.sales ORDER BY day LIMIT 1)) a) t"
revenue 120
$ q "SELECT * FROM (SELECT store, year(day) AS y FROM gold.sales) PIVOT (MEASURE(revenue) FOR y IN (2023, 2024)) ORDER BY 1"
store,2023,2024 1,40,120 2,,80
$ q "SELECT listagg(CAST(amount AS string), '+') AS l, MEASURE(revenue) FROM gold.sales, gold.months"
l,revenue 40+40+10+10+10+10+80+80+100+100,240
$ q "SELECT * FROM gold.by_view"; q "SELECT MEASURE(twice) FROM gold.recent, gold.months"
twice 400
twice 400
$ q "SELECT account, MEASURE(balance), MEASURE(snapshot), round(MEASURE(turnover), 1) AS t FROM gold.movements GROUP BY ROLLUP (account) ORDER BY 1"
account,balance,snapshot,t ,20,20,2.5 a,30,40,1.0 b,20,20,1.0

# The recipes of the manual
$ awk '/^```$/ && on {print ";"} /^```/ {on = /sql/ && n++; next} on' "$SOURCE/docs/measures.md" | ingot sql --format csv
month_end,account,balance
2024-01-31,a,30
2024-01-31,b,5
2024-02-29,a,30
2024-02-29,b,20
month_end,revenue_to_date,margin_to_date
2024-01-31,100,0.400
2024-02-29,200,0.250
month_end,revenue,year_before
2024-01-31,100,40
2024-02-29,100,

# Where the grain rules repeats out, the plan is that of the aggregate.
$ stages() { ingot sql "EXPLAIN SELECT region, MEASURE($1) FROM $2 GROUP BY 1" | grep -c window; }
$ stages revenue "gold.sales JOIN gold.store USING (store)"; stages revenue "gold.store o, gold.sales s WHERE o.store = s.store"; stages area "gold.sales JOIN gold.store USING (store)"
0
0
1

$ ingot sql --format csv "SELECT * FROM metadata.measures WHERE measure_name IN ('margin', 'balance', 'twice') ORDER BY 2"
table_name,measure_name,type,description,format,sql,last,columns
gold.movements,balance,int,,,sum(balance),"day, line","day, line, balance"
gold.sales,margin,"decimal(24,3)",Of revenue,0.0%,"round(sum(profit) / MEASURE(revenue), 3)",,"profit, amount"
gold.recent,twice,int,,,2 * sum(amount),,amount
$ ingot report -o page.html >/dev/null; grep -o '"formats": *{[^}]*}' page.html
"formats":{"margin":"0.0%"}
$ no() { ingot sql "$1" 2>&1 | sed -n 1p || true; }
$ no "SELECT MEASURE(lines) FROM gold.sales JOIN gold.store USING (store)"
statement:1:16: sql: the measure "lines" is ambiguous. Hint: write MEASURE(gold.sales.lines) or MEASURE(gold.store.lines)
$ no "SELECT MEASURE(revenu) FROM gold.sales"
statement:1:16: sql: there is no measure "revenu" in the tables of FROM. Hint: did you mean "revenue"?
$ no "SELECT MEASURE(revenue) FROM (SELECT DISTINCT store FROM gold.sales)"
statement:1:16: sql: the measure "revenue" needs the rows of gold.sales, which GROUP BY, DISTINCT or a set operation has replaced. Hint: use it in the query that reads the table
$ no "SELECT MEASURE(revenue) FROM (SELECT * FROM gold.sales UNION ALL SELECT * FROM gold.sales)"
statement:1:16: sql: the measure "revenue" needs the rows of gold.sales, which GROUP BY, DISTINCT or a set operation has replaced. Hint: use it in the query that reads the table
$ no "SELECT MEASURE(revenue) FROM gold.recent"
statement:1:16: sql: there is no measure "revenue" in the tables of FROM. Hint: choose from twice
$ no "SELECT sum(MEASURE(revenue)) FROM gold.sales"
statement:1:12: sql: the aggregate function measure cannot be used in another aggregate. Hint: filter on it with HAVING, or compute it in a subquery
$ no "SELECT 1 FROM gold.sales WHERE MEASURE(revenue) > 1"
statement:1:32: sql: the aggregate function measure cannot be used in WHERE. Hint: filter on it with HAVING, or compute it in a subquery
$ no "SELECT MEASURE(revenue) OVER () FROM gold.sales"
statement:1:8: sql: MEASURE takes no OVER. Hint: write sum(MEASURE(name)) OVER (...), after GROUP BY
$ no "SELECT MEASURE(revenue + 1) FROM gold.sales"
statement:1:8: sql: expected MEASURE(name)
