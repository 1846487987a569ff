# modes: default tiny
$ cat > pipeline.yaml <<'END'
> pipeline: stages
> time_zone: Europe/Berlin
> params:
>   least: {type: decimal, default: 2}
> tables:
>   bronze.rates:
>     stages:
>       - values:
>           columns: {currency: string, rate: "decimal(9,4)"}
>           rows: [[EUR, 1], [GBP, 2.5], [XXX, null]]
>           ingest: true
>       - append
>   gold.high:
>     stages:
>       - read: bronze.rates
>       - sql: SELECT currency, rate - (SELECT min(rate) FROM input) AS above FROM input WHERE rate >= :least
>       - overwrite
>   gold.noons:
>     stages:
>       - series: {column: noon, from: "2024-03-30 12:00", to: 2024-04-01, step: INTERVAL 1 DAY}
>       - overwrite
> checks:
>   spread: (SELECT sum(above) FROM gold.high) = 1.5
> END
$ ingot run -q pipeline.yaml

# A day is a day on the wall clock, also when summer time begins.
$ ingot sql --format csv "SELECT * FROM gold.high; SELECT * FROM gold.noons"
currency,above
GBP,1.5000
noon
2024-03-30 11:00:00
2024-03-31 10:00:00

# What a pipeline ingests is the audit trail.
$ ingot sql "DELETE FROM bronze.rates" 2>&1 | grep -c -- --allow-ingested; true
1
$ ingot sql --format csv --allow-ingested "DELETE FROM bronze.rates WHERE rate IS NULL"
table,version,inserted,updated,deleted
bronze.rates,2,0,0,1

# Errors point into the pipeline file.
$ sed 's/WHERE rate/WHERE rale/' pipeline.yaml > typo.yaml; ingot check typo.yaml
...typo.yaml:16:94: ...there is no column "rale". Hint: did you mean "rate"?
[2]
$ sed 's/2.5/2.55555/' pipeline.yaml > exact.yaml; ingot check exact.yaml
...exact.yaml:10:34: ...row 2: "rate" is decimal(9,4) and cannot hold "2.55555"
[2]
