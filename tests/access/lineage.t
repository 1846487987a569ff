# Columns that only choose rows, and a restricted table's rows upstream.
# modes: default
$ set +o pipefail
$ cat > tables.yaml <<'END'
> pipeline: p
> tables:
>   silver.accounts:
>     stages: [{sql: "SELECT * FROM (VALUES (1, 1, '91'), (2, 2, '12')) t(id, branch, tax_id)"}, overwrite]
>   gold.branches: {stages: [{sql: "SELECT 1 AS branch, 'n' AS region"}, overwrite]}
>   gold.accounts:
>     stages:
>       - sql: SELECT a.*, region FROM gold.branches RIGHT JOIN silver.accounts a USING (branch)
>       - expect: {known: tax_id IS NOT NULL}
>       - merge: {key: [id]}
> END
$ policy() { { cat tables.yaml; printf '%s\n' "$@"; } > pipeline.yaml; }
$ ways() { "$@" 2>&1 | sed -n 's/.*kept from it: [^(]*(\([^)]*\)).*/\1/p'; }
$ HIDE="hide: {gold.accounts: [tax_id]}"
$ try() { policy "  gold.t: {stages: [$1, overwrite]}" "access: {r: {read: [gold], $HIDE}}"; ways ingot check .; }
$ try "sql: SELECT id FROM gold.accounts WHERE tax_id LIKE '9%'"
gold.accounts.tax_id -> gold.t
$ try "sql: SELECT count(*) AS n FROM silver.accounts GROUP BY tax_id"
gold.accounts.tax_id <- silver.accounts.tax_id -> gold.t
$ try "sql: SELECT region FROM gold.branches b JOIN silver.accounts ON tax_id = region"
gold.accounts.tax_id <- silver.accounts.tax_id -> gold.t
$ try "sql: SELECT rank() OVER (ORDER BY tax_id) AS n FROM gold.accounts"
gold.accounts.tax_id -> gold.t...
$ try "sql: SELECT id FROM gold.accounts ORDER BY tax_id"
gold.accounts.tax_id -> gold.t
$ try "read: gold.accounts, dedupe: {key: [tax_id]}, select: [id]"
gold.accounts.tax_id -> gold.t
$ try "sql: SELECT id FROM (SELECT * FROM gold.accounts) WHERE branch = 1"; ingot run -q .

# By way of a table that another pipeline has stored, and into one whose rows are restricted.
$ echo "{pipeline: q, tables: {x.nines: {stages: [{read: gold.accounts}, {filter: tax_id > '9'}, {select: [id]}, overwrite]}}}" > q.yaml
$ ingot run -q q.yaml; try "read: x.nines"
gold.accounts.tax_id -> x.nines -> gold.t
$ T="  gold.t: {stages: [read: x.nines, overwrite]}"
$ policy "$T" "access: {r: {read: [gold.t], $HIDE, rows: {gold.t: id > 0}}}"; ingot check .
...under the role's `reveal`: gold.t: {gold.accounts.tax_id: []}
[2]
$ policy "$T" "access: {r: {read: [gold], $HIDE, reveal: {gold.t: {gold.accounts.tax_id: []}}}}"; ingot run -q .

# Statements, also by way of tables that are gone.
$ ways ingot sql "CREATE TABLE x.a AS SELECT id FROM silver.accounts WHERE tax_id > '9';
>   CREATE TABLE x.b AS SELECT * FROM x.a; DROP TABLE x.a; CREATE TABLE gold.u AS SELECT * FROM x.b"
gold.accounts.tax_id <- silver.accounts.tax_id -> ...gold.u
$ ways ingot sql "UPDATE gold.accounts SET branch = 9 WHERE tax_id > '9'"
gold.accounts.tax_id -> gold.accounts
$ ingot sql "UPDATE gold.accounts SET branch = 9 WHERE id = 1; UPDATE gold.accounts SET tax_id = '0' WHERE id = 2;
>   DELETE FROM gold.accounts WHERE tax_id = '91'" > /dev/null

# What is built only from a revealed table needs no line. With anything that the role cannot read, it does.
$ rm -r lake; ROLE="read: [gold], rows: {gold.accounts: region = 'n'}, $HIDE"
$ T="  gold.t: {stages: [{sql: 'SELECT branch, left(tax_id, 1) AS kind FROM gold.accounts'}, {expect: {low: branch < 2}}, overwrite]}"
$ REVEAL="reveal: {gold.t: {gold.accounts: [branch, kind], gold.accounts.tax_id: [kind]}}"
$ stops() {
>   policy "$T" "  gold.u: {stages: [sql: '$1', overwrite]}" "access: {r: {$ROLE, $2}}"
>   ingot check . 2>&1 | sed -n 's/.*can read \([^,]*\),.*/\1/p; /Hint: .*protect it/!s/.*yaml:/error/p'
> }
$ stops 'SELECT kind, region FROM gold.t JOIN gold.branches USING (branch)'
gold.t
$ stops 'SELECT kind, region FROM gold.t JOIN gold.branches USING (branch)' "$REVEAL"
$ stops 'SELECT kind, id FROM gold.t JOIN silver.accounts USING (branch)' "$REVEAL"
gold.u
$ stops 'SELECT kind FROM gold.t JOIN gold.accounts USING (branch)' "$REVEAL"
gold.u
$ stops 'SELECT branch FROM gold.t_quarantine' "$REVEAL"
gold.u
$ ROLE=${ROLE/\[gold\]/[gold, gold.t_quarantine]}; stops 'SELECT kind FROM gold.t' "$REVEAL"
gold.t_quarantine

# The table that has the same rows, but not the one that is looked up.
$ policy "access: {r: {read: [gold, silver], rows: {gold.accounts: region = 'n'}}}"; ways ingot check .
gold.accounts <- silver.accounts
