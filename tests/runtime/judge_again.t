# modes: default tiny
# A row rejected by a rule that looks at another table is judged again when that table changes.
$ mkdir in; printf 'id\nA\n' > in/accounts1.csv; printf 'id,account\n1,A\n2,B\n3,C\n' > in/payments1.csv
$ cat > p.yaml <<'END'
> tables:
>   bronze.accounts: {stages: [read_csv: {path: in/accounts*.csv}, append]}
>   bronze.payments: {stages: [read_csv: {path: in/payments*.csv}, append]}
>   silver.payments:
>     stages:
>       - read: {table: bronze.payments, rows: new}
>       - expect: {orphan: account IN (SELECT id FROM bronze.accounts)}
>       - append
>   gold.known:
>     stages:
>       - read: {table: bronze.payments, rows: new}
>       - join: {table: bronze.accounts, type: semi, on: left.account = right.id}
>       - append
> END
$ ids() { for t in silver.payments silver.payments_quarantine gold.known; do ingot sql --format csv "SELECT id FROM $t ORDER BY id" | xargs; done; }
$ ingot run -q p.yaml; ids
id 1
id 2 3
id 1
$ printf 'id\nB\n' > in/accounts2.csv; printf 'id,account\n4,B\n5,D\n' > in/payments2.csv
$ ingot run -q p.yaml; ingot run -q p.yaml; ids
id 1 2 4
id 3 5
id 1 2 4
