# An amount is accounted for to the cent, in each group.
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
