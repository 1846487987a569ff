# `measures`: mistakes, changes, renames, old versions and traces.
# modes: default
$ mkdir bad; cat > bad/pipeline.yaml <<'END'
> params: {token: {type: secret, default: hunter2hunter2}}
> tables:
>   gold.a:
>     measures:
>       column: sum(amont)
>       type: sum(name)
>       outside: sum(amount) / amount
>       constant: 1 + 1
>       round: MEASURE(trip) + 1
>       trip: MEASURE(round)
>       unknown: MEASURE(nothing)
>       window: sum(amount) OVER ()
>       nested: max(sum(amount))
>       syntax: sum(amount
>       day: {sql: sum(amount), last: dya}
>       days: {sql: sum(amount), last: []}
>       key: {sql: sum(amount), formt: "0"}
>       pattern: {sql: sum(amount), format: money}
>       text: {sql: max(name), format: "0"}
>       secret: count_if(name = :token)
>       empty:
>       filled: count_if(name = '${token}')
>     stages: [sql: "SELECT 1 AS amount, 'x' AS name", overwrite]
>   gold.b: {stages: [sql: SELECT MEASURE(column) FROM gold.a, overwrite]}
> END
$ ingot check bad 2>&1 || true
bad/pipeline.yaml:5:19: sql: there is no column "amont". Hint: did you mean "amount"?
bad/pipeline.yaml:6:17: sql: sum cannot take "name": it is text. Hint: cast it to a decimal first
bad/pipeline.yaml:7:30: sql: "amount" is in no aggregate. Hint: write sum(amount)
bad/pipeline.yaml:8:17: sql: a measure needs an aggregate
bad/pipeline.yaml:9:14: sql: the measure trip would use itself
bad/pipeline.yaml:10:13: sql: the measure round would use itself
bad/pipeline.yaml:11:24: sql: there is no measure "nothing". Hint: choose from column, type, outside, constant, round, trip, unknown, window, nested, syntax, day, text and 1 more
bad/pipeline.yaml:12:15: sql: a measure can have no window, subquery or grouping(). Hint: put that into the query, or into a view's column
bad/pipeline.yaml:13:19: sql: the aggregate function sum cannot be used in another aggregate. Hint: filter on it with HAVING, or compute it in a subquery
bad/pipeline.yaml:14:25: sql: expected ")", but the text ends
bad/pipeline.yaml:15:37: sql: there is no column "dya". Hint: choose from amount, name
bad/pipeline.yaml:16:32: last must name a column, or list some
bad/pipeline.yaml:17:31: unknown measure key "formt". Hint: did you mean "format"?
bad/pipeline.yaml:18:35: this is no format of a number. Hint: write one in quotes, such as "#,##0.00" or "0.0%"
bad/pipeline.yaml:19:39: only a number has a format, and text is of type string
bad/pipeline.yaml:20:15: the measure secret holds a secret. Hint: the lake records measures: compute that part in a column
bad/pipeline.yaml:21:7: the measure "empty" has no SQL. Hint: write it after the name, or under `sql`
bad/pipeline.yaml:22:7: the measure filled holds a secret. Hint: the lake records measures: compute that part in a column

$ printf 'id,shop,amount\n1,a,10\n2,a,20\n3,b,5\n' > a1.csv
$ cat > pipeline.yaml <<'END'
> macros: {net(x): x - 1}
> tables:
>   bronze.a: {stages: [read_csv: {path: "a*.csv"}, append]}
>   silver.a:
>     measures: {total: sum(amount), net: sum(net(amount)), lines: {sql: count(*), description: Rows}}
>     stages: [read: {table: bronze.a, rows: new}, select: [id, shop, CAST(amount AS int) AS amount], append]
>   gold.total: {stages: [sql: "SELECT shop, MEASURE(total) FROM silver.a GROUP BY shop", overwrite]}
>   gold.net: {stages: [sql: "SELECT MEASURE(net) FROM silver.a", overwrite]}
>   gold.pairs: {stages: [sql: "SELECT shop, MEASURE(x.total), MEASURE(y.lines) FROM silver.a x JOIN silver.a y USING (shop) GROUP BY shop", overwrite]}
> checks:
>   once: (SELECT MEASURE(x.total) FROM silver.a x JOIN silver.a y USING (shop)) = (SELECT sum(total) FROM gold.total)
>   by shop: {no_rows: "SELECT shop FROM silver.a x JOIN silver.a y USING (shop) GROUP BY shop HAVING MEASURE(x.lines) * MEASURE(y.lines) <> count(*)"}
> END
$ run() { ingot run . --format csv "$@" 2>/dev/null | cut -d, -f1,2 | sed '1d; /up to date/d; /unchanged/d' | sort | xargs -d '\n'; }; q() { ingot sql --format csv "$@" | xargs; }
$ ingot run -q .; ingot tag first >/dev/null; printf 'id,shop,amount\n4,b,100\n' > a2.csv; run; q "SELECT * FROM gold.pairs ORDER BY 1"
bronze.a,loaded gold.net,kept up gold.pairs,recomputed gold.total,kept up silver.a,new rows
shop,total,lines a,30,2 b,105,2
$ q "SELECT column_name, sources FROM metadata.columns WHERE table_name = 'gold.total'"
column_name,sources shop,silver.a.shop total,silver.a.amount
$ ingot trace gold.pairs --where "shop = 'b'" --format csv | cut -d, -f1-3
_table,_source_file,_source_line
bronze.a,a1.csv,4
bronze.a,a2.csv,2
$ ingot trace gold.total --where "shop = 'b'" --format csv | cut -d, -f1-3
_table,_source_file,_source_line
bronze.a,a1.csv,4
bronze.a,a2.csv,2

# A change recomputes the tables that use the measure, and no other.
$ sed -i 's/description: Rows/description: Lines, format: "0"/' pipeline.yaml; run; q "SELECT description FROM metadata.measures WHERE format = '0'"
description Lines
$ sed -i 's/x - 1/x - 2/' pipeline.yaml; run; q "SELECT * FROM gold.net"; q "SELECT MEASURE(net) FROM silver.a"
gold.net,recomputed
net 127
net 127
$ sed -i 's/total: sum(amount)/total: 2 * sum(amount)/' pipeline.yaml; run
gold.pairs,recomputed gold.total,recomputed

# A rename recomputes nothing. An old version has today's measures, and the lake at a tag its own.
$ sed -i 's/sum(amount)/sum(paid)/; s/net(amount)/net(paid)/; s/AS amount/AS paid/; s/^  silver.a:/&\n    columns: {paid: {renamed_from: amount}}/' pipeline.yaml; run
$ q "SELECT MEASURE(total) FROM silver.a"; q "SELECT MEASURE(total) FROM silver.a VERSION AS OF 'first'"; q --at first "SELECT MEASURE(total) FROM silver.a"
total 270
total 70
total 35
$ sed -i 's/silver\.a/silver.b/g; s/^  silver.b:/&\n    renamed_from: silver.a/' pipeline.yaml; run; q "SELECT MEASURE(total) FROM silver.b"
total 270

# Another pipeline has them from the lake.
$ mkdir other; echo 'tables: {mart.x: {stages: [sql: SELECT MEASURE(net) FROM silver.b, overwrite]}}' > other/pipeline.yaml
$ ingot run -q other --lake lake; q "SELECT * FROM mart.x"; sed -i 's/x - 2/x - 3/' pipeline.yaml; ingot run -q .; ingot run -q other --lake lake; q "SELECT * FROM mart.x"
net 127
net 123
