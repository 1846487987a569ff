# One registry and one template make many tables.
# modes: default
$ mkdir -p in parts; printf 'id,n\n1,5\n1,6\n' > in/a.csv; printf 'code,n\nx,7\n' > in/b.csv
$ cat > parts/sources.yaml <<'END'
> lists:
>   sources:
>     - {name: a, key: [id], types: {id: int}}
>     - {name: b, key: [code], extra: [filter: n > 100]}
>     - {name: c, key: [id], active: false}
> END
$ cat > p.yaml <<'END'
> include: parts/sources.yaml
> params: {environment: {default: dev, choices: [dev, prod]}, sink: merge, processing_date: {type: date, default: 2024-12-31}}
> environments: {dev: {}, prod: {processing_date: 2025-01-02}}
> lake: ${environment}_lake
> for_each:
>   - list: sources
>     as: source
>     defaults: {types: {}, extra: []}
>     tables:
>       silver.${source.name}:
>         stages:
>           - read_csv: {path: "in/${source.name}.csv"}
>           - audit
>           - cast: {columns: {<<: "${source.types}", n: int}}
>           - ${source.extra}
>           - dedupe: {key: "${source.key}"}
>           - {switch: "${sink}", cases: {merge: [merge: {key: "${source.key}"}], append: [append]}}
>     checks:
>       ${source.name} is unique: (SELECT count(DISTINCT ${source.key}) = count(*) FROM silver.${source.name})
> END
$ ingot run -q p.yaml --env prod
$ ingot sql --lake prod_lake --format csv 'SELECT id + n AS sum, _batch_id FROM silver.a; SELECT count(*) AS n FROM silver.b'
sum,_batch_id
7,silver-20250102
n
0
$ ingot check p.yaml --set processing_date=31.12.2024
p.yaml:2:...: the parameter processing_date is of type date, and "31.12.2024" is not. Hint: ...
[2]
$ ingot check p.yaml --set snik=append
...unknown parameter "snik". Hint: did you mean "sink"?
[2]
$ ingot check p.yaml --env prdo
...unknown environment "prdo". Hint: did you mean "prod"?
[2]

# `active` has a default, as any field does.
$ cat > dormant.yaml <<'END'
> for_each:
>   list: [{name: on_duty, active: true}, {name: resting}]
>   defaults: {active: false}
>   tables: {"gold.${item.name}": {stages: [{sql: SELECT 1 AS n}, overwrite]}}
> END
$ ingot check dormant.yaml --format csv | cut -d, -f1
table
gold.on_duty
