# What a pipeline may declare under `report`, and what reaches the page.
# modes: default tiny

$ printf 'day,amount\n2024-01-01,12345678901234567.89\n2024-01-02,0.02\n2024-01-03,5.00\n2024-01-04,7.00\n' > in.csv
$ cat > pipeline.yaml <<'END'
> pipeline: shop
> params: {until: {type: date, default: 2024-01-01}}
> tables:
>   silver.sales:
>     stages:
>       - read_csv: {path: in.csv}
>       - cast: {columns: {day: date, amount: "decimal(20,2)"}}
>       - append
>   gold.sales: {stages: [{read: silver.sales}, overwrite]}
> include: report.yaml
> END
$ declare_report() { printf '%s\n' report: "$@" > report.yaml; }
$ check() { declare_report "$@"; ingot check . > /dev/null; }
$ shown() { $PYTHON $HERE/document.py "$@"; }

$ check '  chart: {}'
report.yaml:2:3: unknown report key "chart". Hint: did you mean "charts"?
[2]
$ check '  charts: [SELECT 1]'
report.yaml:2:3: charts must be a map. Hint: write `name: value` lines below it
[2]
$ check '  charts:' '    Sales:' '      sql: SELECT day, amount FROM silver.sales' '      tpye: line'
report.yaml:5:7: unknown chart key "tpye". Hint: did you mean "type"?
[2]
$ check '  charts:' '    Sales: {type: lines, sql: SELECT 1}'
report.yaml:3:19: unknown chart type "lines". Hint: did you mean "line"?
[2]
$ check '  figures:' '    Total: {unit: EUR}'
report.yaml:3:5: the figure "Total" has no query. Hint: write one under `sql`
[2]
$ check '  figures:' '    Total: {sql: SELECT 1, description: "${untill}"}'
report.yaml:3:...: unknown parameter "untill". Hint: did you mean "until"?
[2]
$ check '  charts:' '    Sales: |' '      SELECT day,' '             amout FROM silver.sales'
report.yaml:5:14: sql: ..."amout"... Hint: did you mean "amount"?
[2]
$ check '  charts:' '    Sales: SELECT amount, day FROM silver.sales'
report.yaml:3:5: the chart "Sales" cannot draw "day": it is date. Hint: leave it out, or name it in `series` or `per`
[2]
$ check '  charts:' '    Sales: SELECT day FROM silver.sales'
report.yaml:3:5: the chart "Sales" has nothing to draw. Hint: select a column for its axis, then one or more numbers
[2]
$ check '  charts:' '    Sales: {per: dya, sql: "SELECT day, 1, amount FROM silver.sales"}'
report.yaml:3:18: ..."dya"... Hint: did you mean "day"?
[2]

# The report never writes, whatever a pipeline has put into the log.
$ check '  tables:' '    Gone: DELETE FROM gold.sales'
report.yaml:3:23: sql: a pipeline writes only its own tables, not gold.sales...
[2]
$ ingot run -q . && ingot report -o page.html
the report is written, but "Gone" is not shown: ...the table "Gone" is no query of the lake. Hint: write a SELECT
[1]
$ ingot sql 'SELECT count(*) AS n FROM gold.sales' --format csv
n
4

# A run with nothing to do still brings the report, with its parameters. No double holds this sum.
$ declare_report '  figures:' '    Total:' '      description: Until ${until}' \
>   '      sql: SELECT sum(amount) FROM silver.sales WHERE day <= :until' \
>   '  tables:' '    Days: SELECT day FROM silver.sales ORDER BY day DESC'
$ ingot run -q . --set until=2024-01-02 && ingot tag second > /dev/null 2>&1 && ingot report -o page.html
$ shown page.html
Total (Until 2024-01-02): 12345678901234567.91
Days (): 2024-01-04 | 2024-01-03 | 2024-01-02 | 2024-01-01

# A pipeline that is named gives its own, and --at the lake of that time.
$ ingot report . --set until=2024-01-03 -o - > page.html && shown page.html | sed -n 1p
Total (Until 2024-01-03): 12345678901234572.91
$ ingot sql --allow-ingested 'DELETE FROM silver.sales WHERE amount > 1' > /dev/null
$ ingot report -o page.html && shown page.html | sed -n 1p
Total (Until 2024-01-02): 0.02
$ ingot report --at second -o page.html && shown page.html | sed -n 1p
Total (Until 2024-01-02): 12345678901234567.91

# A query that fails, or is too long to show, leaves the others standing.
$ declare_report '  figures:' '    Many: SELECT * FROM range(501)' '    One: SELECT 1'
$ ingot report . -o page.html
the report is written, but "Many" is not shown: report.yaml:3:5: ...the result has over 500 rows. Hint: group them, or add a LIMIT
[1]
$ shown page.html
Many (): report.yaml:3:5: ...the result has over 500 rows. Hint: group them, or add a LIMIT
One (): 1

$ ingot report
the report needs a file. Hint: add -o report.html
[2]
$ mkfifo pipe && ingot report -o pipe
"pipe" is not a file. Hint: name one, or write -o - for standard output
[2]
$ ingot report -o missing/page.html
cannot write "missing/page.html": ...No such file or directory
[1]
$ ingot report -o page.html --set until=2024-01-03
--set and --env go with a pipeline. Hint: name it, or leave them out for the last run's parameters
[2]
