# modes: default
# Schemas evolve by new columns and lossless widening, and in no other way.
$ mkdir in; printf 'id,amount\n1,7\n' > in/1.csv
$ cat > p.yaml <<'END'
> params: {type: "decimal(12,0)"}
> tables:
>   bronze.a:
>     stages: [read_csv: {path: in/*.csv, columns: [id, amount]}, cast: {columns: {amount: "${type}"}}, append]
> END
$ q() { ingot sql --format csv "$@"; }
$ ingot run -q p.yaml; printf 'id,amount,note\n2,7.25,hi\n' > in/2.csv
$ ingot run p.yaml --set 'type=decimal(12,2)' 2>/dev/null | grep NOTE
NOTE  bronze.a: column amount widened from decimal(12,0) to decimal(14,2)
NOTE  bronze.a: column note added; it is NULL in older rows
$ q 'SELECT id, amount, note FROM bronze.a'
id,amount,note
1,7.00,
2,7.25,hi
$ printf 'id,amount\n3,1\n' > in/3.csv; ingot run -q p.yaml --set type=double
p.yaml:4:...: append: column "amount" of bronze.a is decimal(14,2), and the new rows have double. Hint: ...--rebuild bronze.a
[2]
$ printf 'id\n3\n' > in/3.csv; ingot run -q p.yaml
...3.csv..."amount"...
[1]

# A column that is dropped and added again does not get its old values back; a query with no rows
# empties its table; a source with no news does not.
$ gold() { printf 'tables:\n  gold.g: {stages: [sql: "%s", overwrite]}\n  bronze.full: {stages: [read_csv: {path: in/1.csv}, overwrite]}\n' "$1" > g.yaml; ingot run -q g.yaml; q 'SELECT * FROM gold.g'; }
$ gold "SELECT 1 AS id, 'old' AS note" >/dev/null; gold 'SELECT 1 AS id' >/dev/null; gold 'SELECT 1 AS id, CAST(NULL AS string) AS note'
id,note
1,
$ touch in/1.csv; gold 'SELECT 1 AS id WHERE false'; q 'SELECT count(*) AS n FROM bronze.full'
id
n
1

# A decimal(12,0) column never holds 7.25 as 7.
$ q 'CREATE TABLE hand.whole (n decimal(12,0))' >/dev/null; q 'INSERT INTO hand.whole VALUES (7.25)'
...is decimal(12,0) and cannot hold 7.25 exactly
[1]
$ rm -r lake in/3.csv; ingot run -q p.yaml; q 'SELECT id, amount FROM bronze.a; SELECT id, _rejection_reason FROM bronze.a_quarantine'
id,amount
1,7
id,_rejection_reason
2,invalid_amount
