# modes: default
# A new description reaches the lake with the next run, and makes no version.
$ cat > p.yaml <<'END'
> tables:
>   gold.one: {description: First words, stages: [{sql: SELECT 1 AS n}, overwrite]}
> END
$ ingot run -q p.yaml
$ sed -i s/First/Better/ p.yaml
$ ingot run -q p.yaml
$ ingot sql --format csv "SELECT description, version FROM metadata.tables"
description,version
Better words,1
