# modes: default
# A table's name matches in any letter case, in any alphabet, also for the order of a run.
$ printf 'id,t\n1,1\n' > a1.csv
$ cat > p.yaml <<'END'
> tables:
>   gold.n: {stages: [{sql: "SELECT count(*) AS n FROM silver.übung"}, overwrite]}
>   silver.Übung: {stages: [{read: {table: bronze.ärger, rows: new}}, append]}
>   bronze.Ärger: {stages: [{read_csv: a*.csv}, append]}
> END
$ ingot run -q p.yaml
$ printf 'id,t\n2,2\n' > a2.csv
$ ingot run -q p.yaml --select +GOLD.N
$ ingot sql --format csv "SELECT n FROM gold.n"
n
2
$ ingot trace --file a2.csv --line 2 --format csv | cut -d, -f1,3
table,fate
bronze.Ärger,written
silver.Übung,written
gold.n,aggregated

$ echo '  silver.übung: {stages: [{read: bronze.ärger}, overwrite]}' >> p.yaml
$ ingot run -q p.yaml
p.yaml:5:3: silver.übung is also written by silver.Übung. Hint: ...
[2]

# A history table that a parameter names is built before its readers.
$ cat > h.yaml <<'END'
> params: {versions: gold.versions}
> tables:
>   gold.n: {stages: [{sql: "SELECT count(*) AS n FROM gold.versions"}, overwrite]}
>   gold.now:
>     stages:
>       - read: {table: bronze.a, rows: new}
>       - cast: {columns: {t: int}}
>       - scd: {key: id, time: t, history: "${versions}"}
>   bronze.a: {stages: [{read_csv: a*.csv}, append]}
> END
$ ingot run -q h.yaml --lake other
$ ingot sql --lake other --format csv "SELECT n FROM gold.n"
n
2
