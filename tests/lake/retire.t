# modes: default
$ . $HERE/two_loads.sh
$ ingot vacuum --keep 1d --retire bronze.payments=1d >/dev/null; q 'SELECT count(*) AS n FROM bronze.payments'
n
6
$ ingot vacuum --keep 0 --retire silver.payments=0
...no pipeline ingests silver.payments...
[2]

# Rows that silver has not consumed stay, whatever their age.
$ printf 'id,account,amount\n6,ann,6.00\n' > landing/3.csv; ingot run -q pipeline.yaml --select bronze.payments
$ ingot compact >/dev/null; ingot vacuum --keep 1d --retire bronze.payments=0 >/dev/null
bronze.payments: 6 rows are retired
$ ingot run -q pipeline.yaml
$ q 'SELECT id FROM bronze.payments; SELECT count(*) AS n, sum(amount) AS total FROM silver.payments'
id
6
n,total
5,111.50

# A recompute would lose rows, so it is refused.
$ sed -i 's/select: \[id, account/select: [id, upper(account) AS account/' pipeline.yaml; ingot run -q pipeline.yaml
...retired...
[1]
$ q 'SELECT count(*) AS n FROM silver.payments'; ingot verify >/dev/null
n
5

# So is going on from a version that had not seen them.
$ cp $HERE/pipeline.yaml .; ingot restore silver.payments --version 1 >/dev/null; ingot run -q pipeline.yaml
...silver.payments has still to consume rows of bronze.payments that were retired. Hint: ...
[1]
$ ingot restore silver.payments --version 3 >/dev/null

# A table that is told to do without them goes on, until more rows are retired.
$ echo '  gold.loaded: {stages: [sql: SELECT count(*) AS n FROM bronze.payments, overwrite]}' >> pipeline.yaml
$ load() { printf 'id,account,amount\n%s,ann,1.00\n' $1 > landing/$1.csv; ingot run -q pipeline.yaml "${@:2}" && q 'SELECT n FROM gold.loaded' | tail -1; }
$ load 7
...gold.loaded cannot be computed: old rows of bronze.payments were retired. Hint: ...
[1]
$ load 7 --rebuild gold.loaded; load 8
2
3
$ ingot vacuum --keep 0 --retire bronze.payments=0 >/dev/null 2>&1; load 9
...gold.loaded cannot be recomputed: old rows of bronze.payments were retired. Hint: ...--rebuild gold.loaded
[1]
$ load 9 --rebuild gold.loaded; load 10
1
2
