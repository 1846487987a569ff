# Spark's legacy calendar is rebased where its offsets are known, and our files say that they are not in it.
# modes: default
$ . $HERE/../outside/helpers.sh
$ spark() { PYTHONPATH=$HERE "$PYTHON" -B -c "from build import *
> about = [{1: 'org.apache.spark.' + key, 2: '$1'} for key in 'version $2'.split()]
> column('a.parquet', $3, footer={5: about})"; csv "SELECT v FROM 'a.parquet'" 2>&1 | sed '/^v$/d; /^  /d' || true; }
$ day() { spark "$1" "$2" "INT32, 1, pack('i', $3), {6: 6}"; }
$ day 2.4.8 '' -141428; day 3.5.0 legacyDateTime -719164; day 2.4.8 '' -141427; day 3.5.0 legacyINT96 -141428
1582-10-04
0001-01-01
1582-10-15
1582-10-14

# The Julian 1000-02-28, 1000-02-29, which Spark makes 1 March, and 1000-03-01.
$ for n in -354222 -354221 -354220 2932897; do day 2.4.8 '' $n; done
1000-02-28
1000-03-01
1000-03-01
...a.parquet: column "v": the date 10000-01-01 is outside the years 1 to 9999...
$ spark UTC 'legacyINT96 timeZone' "INT96, 1, pack('q', 10**9) + pack('i', 2440588 - 141428)"
1582-10-04 00:00:01
$ instant() { spark "$1" "$2" "INT96, 1, pack('q', 0) + pack('i', 2440588 + $3)"; }
$ instant 3.0.1 '' -25568; instant 3.5.0 legacyINT96 -25568; instant 3.0.1 '' -25567; instant 3.1.0 '' -25568
...a timestamp before 1900 in Spark's legacy calendar...
...a timestamp before 1900 in Spark's legacy calendar...
1900-01-01 00:00:00
1899-12-31 00:00:00
$ run <<<"out.p: {stages: [sql: SELECT DATE '0001-01-01' AS v, write_parquet: b.parquet]}"; grep -ac 'org.apache.spark.version..3\.1\.0' b.parquet; csv "SELECT v FROM 'b.parquet'"
1
v
0001-01-01
