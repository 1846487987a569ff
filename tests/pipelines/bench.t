# The benchmarks run and agree with DuckDB at a small size, and a wrong table is caught.
# suite: peers
# modes: default
$ reference="$SHARED_DATA/../reference/lakehouse.duckdb.sql"
$ bench() { "$PYTHON" "$SOURCE/bench/run.py" --build "$BUILD" --scratch scratch --rows 2000 --repeat 1 "$@"; }
$ bench --reference "$reference" day scale bank queries | tail -n 1
All results agree.
$ sed 's/SELECT transaction_id, account_id, money, kind/SELECT transaction_id, account_id, money + 0.01, kind/' "$reference" >wrong.sql
$ bench --reference wrong.sql load >/dev/null
Ingot's silver.transactions differs in amount, whole rows (...)
[1]
