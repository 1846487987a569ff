# An amount is accounted for to the cent, in each group.
# modes: default tiny spill
$ cat > a.csv <<'END'
> id,amount,currency,day
> 1,10.00,EUR,2024-01-01
> 2,20.05,eur,2024-01-01
> 1,11.00,EUR,2024-01-02
> 3,-3.00,USD,2024-01-01
> 4,40.00,USD,never
> 5,0.50,USD,2024-01-01
> 6,60.00,USD,2024-01-01
> 7,lots,USD,2024-01-01
> END
$ cat > p.yaml <<'END'
> params: {fee: {type: decimal, default: 0}, copies: {type: int, default: 1}}
> tables:
>   bronze.a: {stages: [read_csv: {path: a.csv}, append]}
>   silver.a:
>     conserve: {sum: paid, by: [currency]}
>     stages:
>       - read: {table: bronze.a, rows: new}
>       - cast: {columns: {amount: "decimal(12,2)", day: date}}
>       - expect: {negative: amount >= 0}
>       - filter: amount >= 1
>       - dedupe: {key: [id]}
>       - select: [id, "amount - :fee AS paid", upper(currency) AS currency]
>       - merge: {key: [id]}
>   gold.a:
>     conserve: {sum: total, by: currency}
>     stages:
>       - sql: SELECT currency, sum(paid) AS total FROM silver.a CROSS JOIN range(:copies) GROUP BY 1
>       - overwrite
> END
$ ingot run -q p.yaml
$ ingot sql --format csv "SELECT table_name, group_key, CAST(read AS decimal(9,2)) AS r, CAST(written AS decimal(9,2)) AS w, CAST(quarantined AS decimal(9,2)) AS q, CAST(superseded AS decimal(9,2)) AS s, CAST(filtered AS decimal(9,2)) AS f FROM metadata.money_ledger"
table_name,group_key,r,w,q,s,f
silver.a,EUR,41.05,31.05,0.00,10.00,0.00
silver.a,USD,97.50,60.00,37.00,0.00,0.50
gold.a,EUR,31.05,31.05,0.00,0.00,0.00
gold.a,USD,60.00,60.00,0.00,0.00,0.00
$ ingot run -q p.yaml --set fee=0.01
p.yaml:5:5: silver.a: "paid" does not balance: 138.55 was read, but 138.52 was written, quarantined, superseded or filtered. Hint: ...
[1]
$ ingot run -q p.yaml --set copies=2
p.yaml:15:5: gold.a: "total" does not balance for EUR: 31.05 was read, but 62.10 was written, quarantined, superseded or filtered. Hint: ...
[1]

# An amount counts however it was spelt, and through a limit, a union, a join and a history.
$ cat > b.csv <<'END'
> id;amount;day
> 1;1.200,50;2024-01-01
> 2;(30,00);never
> 1;1.200,50;2024-01-02
> 3;7,00;2024-01-03
> END
$ cat > q.yaml <<'END'
> tables:
>   bronze.b: {stages: [read_csv: {path: b.csv, delimiter: ";"}, append]}
>   silver.b:
>     conserve: &amount {sum: amount}
>     stages:
>       - read: {table: bronze.b, rows: new}
>       - cast: {columns: {amount: "decimal(12,2)", day: date}, decimal_mark: ","}
>       - append
>   gold.history: {conserve: *amount, stages: [read: silver.b, scd: {key: id, time: day}]}
>   gold.first: {conserve: *amount, stages: [read: silver.b, sort: amount, limit: 1, overwrite]}
>   gold.twice: {conserve: *amount, stages: [union: [silver.b, silver.b], overwrite]}
>   gold.narrow:
>     conserve: *amount
>     stages: [read: silver.b, cast: {columns: {amount: "decimal(5,2)"}}, overwrite]
>   gold.joined:
>     conserve: *amount
>     stages: [read: silver.b, join: {table: gold.first, using: id, columns: []}, overwrite]
> END
$ ingot run -q q.yaml --lake b
$ ingot sql --lake b --format csv "SELECT table_name, amount, read, written, quarantined, superseded, filtered FROM metadata.money_ledger ORDER BY 1" | sed 's/00000000//g'
table_name,amount,read,written,quarantined,superseded,filtered
gold.first,amount,2408.00,7.00,0.00,0.00,2401.00
gold.history,amount,2408.00,1207.50,0.00,1200.50,0.00
gold.joined,amount,2408.00,7.00,0.00,0.00,2401.00
gold.narrow,amount,2408.00,7.00,2401.00,0.00,0.00
gold.twice,amount,4816.00,4816.00,0.00,0.00,0.00
silver.b,amount,2378.00,2408.00,-30.00,0.00,0.00

# A join may not repeat an amount from its right side either, on a later day too.
$ seq 0 5 | sed 1s/0/id/ >ids1.csv; cat > r.yaml <<'END'
> tables:
>   bronze.ids: {stages: [read_csv: ids*.csv, append]}
>   gold.right:
>     conserve: {sum: amount}
>     stages: [sql: SELECT amount FROM bronze.ids JOIN silver.b USING (id), overwrite]
> END
$ ingot run -q r.yaml --lake b; ingot sql --lake b --format csv 'SELECT sum(amount) AS s FROM gold.right'
s
2408.00
$ printf 'id\n3\n' >ids2.csv; ingot run -q r.yaml --lake b
r.yaml:...id = ...3... matches more than one row on the left. Hint: the row would be counted twice...
[1]

# Right rows with no partner are filtered, and so are rows dropped while the amount is text.
$ printf 'id;amount;unit\n1;1,50;EUR\n1;20,00;EUR\n2;300,00;EUR\n3;4.000,00;USD\n4;lots;USD\n5;7,00;USD\n' >c.csv
$ cat > s.yaml <<'END'
> params: {copies: {type: int, default: 1}}
> tables:
>   bronze.c: {stages: [read_csv: c.csv, append]}
>   gold.ids: {stages: [sql: "SELECT * FROM VALUES ('1', 'x'), ('5', 'y'), ('9', 'y') t(id, tag)", overwrite]}
>   gold.late:
>     conserve: &unit {sum: amount, by: unit}
>     stages:
>       - read: bronze.c
>       - dedupe: {key: id}
>       - filter: id <> '2'
>       - derive: {amount: "replace(amount, '.', '')"}
>       - expect: {three: id <> '3'}
>       - join: {type: cross, query: "SELECT id AS n FROM range(:copies)"}
>       - &cast {cast: {columns: {amount: "decimal(12,2)"}, decimal_mark: ","}}
>       - overwrite
>   gold.query:
>     conserve: *unit
>     stages:
>       - sql: |
>           SELECT unit, CAST(replace(replace(amount, '.', ''), ',', '.') AS decimal(12,2)) AS amount
>           FROM bronze.c WHERE id = '2'
>       - overwrite
>   gold.right: {conserve: *unit, stages: [read: gold.ids, join: {table: silver.c, using: id}, overwrite]}
>   gold.right_text: {conserve: *unit, stages: [read: gold.ids, join: {table: bronze.c, using: id}, *cast, overwrite]}
>   gold.tagged: {conserve: {sum: amount, by: tag}, stages: [read: gold.ids, join: {table: silver.c, using: id, type: left}, overwrite]}
>   gold.total: {conserve: *unit, stages: [sql: "SELECT unit, sum(CAST(replace(amount, ',', '') AS int)) AS amount FROM bronze.c WHERE id = '2' GROUP BY 1", overwrite]}
>   silver.c: {stages: [read: bronze.c, *cast, overwrite]}
> END
$ ingot run -q s.yaml --lake c
$ ingot sql --lake c --format csv "SELECT table_name, group_key, read, written, quarantined, superseded, filtered FROM metadata.money_ledger ORDER BY 1, 2" | sed -E 's/(\...)0+/\1/g'
table_name,group_key,read,written,quarantined,superseded,filtered
gold.late,EUR,321.50,20.00,0.00,1.50,300.00
gold.late,USD,4007.00,7.00,4000.00,0.00,0.00
gold.query,EUR,321.50,300.00,0.00,0.00,21.50
gold.query,USD,4007.00,0.00,0.00,0.00,4007.00
gold.right,EUR,321.50,21.50,0.00,0.00,300.00
gold.right,USD,4007.00,7.00,0.00,0.00,4000.00
gold.right_text,EUR,321.50,21.50,0.00,0.00,300.00
gold.right_text,USD,4007.00,7.00,0.00,0.00,4000.00
gold.tagged,NULL,4300.00,0.00,0.00,0.00,4300.00
gold.tagged,x,21.50,21.50,0.00,0.00,0.00
gold.tagged,y,7.00,7.00,0.00,0.00,0.00
gold.total,EUR,32150.00,30000.00,0.00,0.00,2150.00
gold.total,USD,700.00,0.00,0.00,0.00,700.00
$ ingot run -q s.yaml --lake c --set copies=2
s.yaml:...gold.late: "amount" does not balance: 4328.50 was read, but 4355.50 was written...
[1]

$ try() { echo "tables: {gold.t: {conserve: $1, stages: [sql: $2, overwrite]}}" >e.yaml; ingot run -q e.yaml --lake e; }; try '{sum: a}' "SELECT 'x' AS a"; try '{by: a}' 'SELECT 1 AS a'; try '{sum: a, by: a}' 'SELECT id AS a FROM range(20000)'
...cannot conserve "a": it is string. Hint: cast it to a decimal of up to 10 places
...conserve takes one amount. Hint: write {sum: amount, by: [currency]}
...gold.t: "a" is conserved in over 10000 groups. Hint: keep `by` to columns with few values, such as a currency
[1]
