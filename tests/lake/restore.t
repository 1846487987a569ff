# modes: default
$ . $HERE/two_loads.sh

# Undoing a load: the tables downstream lose its rows, and its rejected ones.
$ mv landing/2.csv .; ingot restore bronze.payments --version 1 --format csv
table,version,operation,rows
bronze.payments,3,restore,3
$ ingot run -q pipeline.yaml
$ q 'SELECT account, total FROM gold.accounts ORDER BY 1; SELECT count(*) AS bad FROM silver.payments_quarantine'
account,total
ann,10.00
bob,50.00
bad
0

# The file is no longer counted as loaded.
$ mv 2.csv landing; ingot run -q pipeline.yaml; q 'SELECT sum(total) AS total FROM gold.accounts'
total
105.50

# After the whole lake is restored, a run has nothing to do.
$ q 'CREATE TABLE hand.later AS SELECT 1 AS n' >/dev/null
$ rm landing/2.csv; ingot restore --at 1 --format csv | cut -d, -f1,3,4
table,operation,rows
bronze.payments,restore,3
gold.accounts,restore,2
hand.later,drop,0
silver.payments,restore,3
...
$ ingot tables > before; ingot run -q pipeline.yaml; ingot tables | diff before -
$ ingot restore --at 1 --format csv | grep -c restore
0
[1]

# A dropped table comes back.
$ ingot restore hand.later --version 1 >/dev/null; q 'SELECT n FROM hand.later'
n
1
$ ingot restore silver.payments
...restore needs one state to go back to...
[2]
$ ingot verify >/dev/null

# Version 0 is the empty table, so even a first load can be undone.
$ ingot restore bronze.payments --version 0 >/dev/null; q 'SELECT id FROM bronze.payments'
id
$ rm landing/*; printf 'id,account,amount\n9,di,9.00\n' > landing/1.csv; ingot run -q pipeline.yaml
$ q 'SELECT account, total FROM gold.accounts'
account,total
di,9.00
