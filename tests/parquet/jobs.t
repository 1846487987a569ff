# A folder that Spark is still writing waits, and a query refuses it.
# modes: default
$ . $HERE/helpers.sh; count() { csv 'SELECT (SELECT sum(v) FROM t.mirror) AS mirror, (SELECT sum(v) FROM t.all) AS appended' | tail -1; }
$ part() { mkdir -p hive/day=$1; put hive/day=$1/part-0.parquet "SELECT $1 AS v"; }
$ cat >pipeline.yaml <<<"tables:
>   t.mirror: {stages: [read_parquet: {path: 'hive/*/*.parquet', take: all}, overwrite]}
>   t.all: {stages: [read_parquet: 'hive/**/*.parquet', append]}"
$ load() { ingot run pipeline.yaml 2>&1 | grep -c 'a job that has not ended' || true; count; }
$ part 1; part 2; touch -d '1 hour ago' hive/_SUCCESS; load
0
3,3
$ mkdir hive/_temporary; part 4; load
2
3,3
$ show 'hive/day=1/*.parquet'
...a job is still writing ...hive/day=1/*.parquet, as ...hive/_temporary shows...
[1]

# Drafts that are older than the last success are those of a job that failed before it.
$ part 8; touch hive/_SUCCESS; load
0
15,15

# A job that has only removed files so far.
$ rm hive/day=2/*; mkdir hive/day=2/_temporary; load
1
15,15
$ rmdir hive/day=2/_temporary; load
0
13,15

$ mkdir -p text/.spark-staging-1; printf 'v\n1\n' | tee text/part-0.csv >text/own.csv; show 'text/part-*.csv'
...a job is still writing ...
[1]
$ csv "SELECT v FROM 'text/o*.csv'"
v
1
