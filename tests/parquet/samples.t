# The Apache Parquet project's test files, beside pyarrow.
# suite: data
# modes: default tiny
$ PYTHONPATH=$HERE $PEERS/bin/python -B - <<'END'
> import glob, os, pyarrow.parquet
> from compare import *
> paths = sorted(glob.glob(os.environ["SHARED_DATA"] + "/parquet/*.parquet"))
> for path in paths:
>     if "int96_from_spark" not in path:
>         same(read(path), pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us").read(), path)
> print(len(paths))
> END
24

# Its last time is in the year 290000.
$ spark="FROM '$SHARED_DATA/parquet/int96_from_spark.parquet'"; ingot sql "SELECT a $spark"
...int96_from_spark.parquet: column "a": a timestamp on 290000-12-30 is outside the years 1 to 9999...
[1]
