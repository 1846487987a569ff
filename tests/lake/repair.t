# modes: default
# A rule that was too strict is corrected: the rows that it held back reach silver once.
$ mkdir landing; printf 'id,amount\n1,10\n2,2000\n3,-5\n' > landing/1.csv
$ cat > pipeline.yaml <<'END'
> pipeline: repair
> tables:
>   bronze.payments:
>     stages: [read_csv: {path: "landing/*.csv"}, append]
>   silver.payments:
>     stages:
>       - read: {table: bronze.payments, rows: new}
>       - cast: {columns: {id: int, amount: int}}
>       - expect: {amount_range: amount BETWEEN 0 AND 1000}
>       - append
> checks:
>   under the limit: (SELECT sum(amount) FROM silver.payments) < 5000
> END
$ q() { ingot sql --format csv "$@"; }
$ ingot run -q pipeline.yaml; sed -i 's/AND 1000/AND 9000/' pipeline.yaml
$ ingot run -q pipeline.yaml; ingot run -q pipeline.yaml
$ q 'SELECT id FROM silver.payments ORDER BY id; SELECT id FROM silver.payments_quarantine'
id
1
2
id
3

# After a failed check the staged tables can be queried, and a vacuum leaves them to resume from.
$ printf 'id,amount\n4,4000\n' > landing/2.csv; ingot run -q pipeline.yaml 2>/dev/null
[1]
$ ingot vacuum --keep 0 >/dev/null
$ q 'SELECT sum(amount) AS total FROM silver.payments'; q --staged 'SELECT sum(amount) AS total FROM silver.payments'
total
2010
total
6010
$ sed -i 's/< 5000/< 7000/' pipeline.yaml; ingot run -q pipeline.yaml
$ q 'SELECT sum(amount) AS total FROM silver.payments'; ingot verify >/dev/null
total
6010

# Staged files that were damaged since are built again, not published.
$ printf 'id,amount\n5,2000\n6,-6\n' > landing/3.csv; ls lake/*/*/*.h5 > before; ingot run -q pipeline.yaml 2>/dev/null
[1]
$ for file in $(ls lake/*/*_quarantine/*.h5 | grep -vxFf before); do printf X | dd of=$file conv=notrunc status=none; done
$ ingot verify --format csv 2>/dev/null | grep -c 'staged silver.payments_quarantine'; true
1
$ sed -i 's/< 7000/< 9000/' pipeline.yaml; ingot run -q pipeline.yaml; ingot verify >/dev/null
$ q 'SELECT id FROM silver.payments_quarantine ORDER BY id'
id
3
6
