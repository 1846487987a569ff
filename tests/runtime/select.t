# --select takes a table or a layer, with what is upstream or downstream.
# modes: default
$ printf 'id\n1\n' > a.csv; cat > p.yaml <<'END'
> tables:
>   bronze.a: {stages: [read_csv: {path: a.csv}, append]}
>   silver.a: {stages: [read: bronze.a, overwrite]}
>   silver.b: {stages: [sql: SELECT 1 AS id, overwrite]}
>   gold.a: {stages: [read: silver.a, overwrite]}
>   gold.b: {stages: [read: silver.b, overwrite]}
> END
$ chosen() { ingot run p.yaml --format csv --select "$@" 2>/dev/null | tail -n +2 | grep -v 'not selected' | cut -d, -f1 | sort | xargs; }
$ ingot run -q p.yaml --select gold.a
...there is no table "silver.a". Hint: ...put + before the name...
[1]
$ chosen +gold.a; chosen silver; chosen silver.b+; chosen +silver.a+; chosen bronze,gold.b
bronze.a gold.a silver.a
silver.a silver.b
gold.b silver.b
bronze.a gold.a silver.a
bronze.a gold.b
$ ingot run -q p.yaml --select glod.a
--select: the pipeline has no table or layer "glod.a". Hint: did you mean "gold.a"?
[2]
$ ingot run -q p.yaml --rebuild gold
--rebuild: the pipeline has no table "gold". Hint: ...
[2]
