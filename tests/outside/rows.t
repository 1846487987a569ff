# The Python module on plain rows.
# modes: tiny
$ . $HERE/helpers.sh; every_type
$ stage() { printf 'import ingot\nfrom decimal import Decimal\n%s\n' "$1" >stage.py; }
$ stage 'ingot.write_rows(ingot.read_rows())'
$ run <<<"t.out: {stages: [read: {table: t.all}, exec: [$PYTHON, stage.py], overwrite]}"
$ diff <(csv 'SELECT * FROM t.all') <(csv 'SELECT * FROM t.out')

# Rows may be written in several calls.
$ stage 'for row in ingot.read_rows(): ingot.write_rows([row])'; ingot run . --quiet
$ diff <(csv 'SELECT * FROM t.all') <(csv 'SELECT * FROM t.out')

# The manual's example. Rows keep their origins, and an edit to the script recomputes the table.
$ sed -n '/^# fee.py/,/^```/p' $SOURCE/docs/python.md | sed '$d' >fee.py
$ printf 'id,amount\n1,100.00\n2,\n3,0.50\n' >payments.csv
$ run <<END
> bronze.payments: {stages: [read_csv: payments.csv, append]}
> silver.payments:
>   stages:
>     - read: {table: bronze.payments, rows: new}
>     - cast: {columns: {amount: "decimal(12,2)"}}
>     - exec: {command: [$PYTHON, fee.py], adds: {fee: "decimal(12,2)"}}
>     - select: [id, fee]
>     - append
> END
$ csv 'SELECT * FROM silver.payments'
id,fee
1,1.50
3,0.01
$ csv "SELECT filtered FROM metadata.stage_ledger WHERE stage = 'exec' AND rows_in = 3"
filtered
1
$ sed -i s/0.015/0.5/ fee.py; ingot run . --quiet; csv 'SELECT * FROM silver.payments'
id,fee
1,50.00
3,0.25
$ stage 'ingot.write_rows(reversed(list(ingot.read_rows())))'
$ run <<<"t.last: {stages: [read: {table: bronze.payments}, exec: [$PYTHON, stage.py], derive: {k: 1}, dedupe: {key: [k]}, overwrite]}"
$ csv 'SELECT id FROM t.last'
id
3

# A source. What it prints does not spoil its output, and nothing is rounded or dropped.
$ give() { stage "ingot.write_rows(print('made') or row for row in [$1])"; run <<<"t.in: {stages: [exec: {command: [$PYTHON, stage.py], columns: {n: 'decimal(4,2)'}}, append]}" 2>&1 | tail -1; }
$ give '{"n": Decimal("1.5")}, {"n": 7}, {"n": None}'; csv 'SELECT count(*) AS rows, sum(n) AS total FROM t.in'
made
rows,total
3,8.50
$ for row in '"n": Decimal("1.005")' '"n": 0.5' '"n": 100' '"n": 1, "m": 2' ''; do give "{$row}"; done
...column "n" is decimal(4,2): 1.005 has more than 2 decimals: round it first
...column "n" is decimal(4,2): it takes a Decimal, not a float
...column "n" is decimal(4,2): 100 is too large
...a row has "m": declare it in the stage's `adds` or `columns`
...a row has no "n": give None for NULL
[1]
