# modes: default
$ cat > tables.yaml <<'END'
> pipeline: p
> tables:
>   bronze.people:
>     stages: [{read_csv: "in*.csv"}, append]
>   gold.people:
>     stages:
>       - read: {table: bronze.people, rows: new}
>       - cast: {columns: {id: int, branch: int}}
>       - select: [id, branch, tax_id, email]
>       - merge: {key: [id]}
> END
$ set +o pipefail
$ policy() { { cat tables.yaml; printf '%s\n' "$@"; } > pipeline.yaml; }
$ run() { ingot run . "$@" > run.log 2>&1 || cat run.log; }
$ as() { ingot sql --format csv --role r --attribute branch=1 "$@" 2>&1 | grep -v '^ '; }
$ RULES="rows: {gold.people: branch = user_attribute('branch')}, hide: {gold.people: [tax_id]}"
$ printf 'id,branch,tax_id,email\n1,1,T1,a@x\n2,2,T2,b@y\nbad,1,T3,c@z\n' > in1.csv
$ policy; run; ingot tag first > /dev/null; as 'SELECT 1'
...permission denied: the lake has no role "r"...

# A policy is committed though nothing else has changed, and governs what came before.
$ policy "access: {r: {read: [gold], $RULES, mask: {gold.people: {email: \"'***'\"}}}}"; run
$ as 'SELECT * FROM people; SHOW TABLES'; as --at first 'SELECT * FROM people'
id,branch,email
1,1,***
table_name,version,rows
gold.people,1,
id,branch,email
1,1,***
$ ingot sql --role r 'SELECT 1'
...permission denied: the role r needs the attribute "branch"...
[1]
$ ingot sql --role r --attribute 'branch=1 OR true' 'SELECT * FROM people' 2>&1 | grep -c 'a@x\|\*\*\*$'
0
[1]

# A row that moves across the policy shows as the half that is visible.
$ printf 'id,branch,tax_id,email\n1,2,T1,a@x\n2,1,T2,b@y\n' > in2.csv; run
$ as "SELECT id, _change_type FROM table_changes('gold.people', 2) ORDER BY id"
id,_change_type
1,delete
2,insert

# A restore leaves the policy, and a clone has it.
$ ingot restore --at first > /dev/null; ingot clone lake copy > /dev/null; as --lake copy 'SELECT * FROM people'
id,branch,email
1,1,***

# Mistakes.
$ policy "access:" "  a: {raed: [gold]}" "  b: {read: [glod]}" "  c: {hide: {gold.people: [taxid]}}" \
>   "  d: {mask: {gold.people: {id: \"'x'\"}}}" "  e: {rows: {gold.peple: 'true'}}"; ingot check .
...pipeline.yaml:12:...raed...
...pipeline.yaml:13:...there is no layer "glod". Hint: did you mean "gold"?
...pipeline.yaml:14:...taxid...did you mean "tax_id"?
...pipeline.yaml:15:..."id" is int, but its mask is string...
...pipeline.yaml:16:...there is no table "gold.peple"...
[2]

# The lineage check: a column from the same source, rows that are summed up, and a quarantine.
$ MORE="  gold.counts: {stages: [{sql: 'SELECT branch, count(*) AS n FROM gold.people GROUP BY 1'}, overwrite]}
>   gold.ids: {stages: [{sql: 'SELECT left(tax_id, 1) AS kind FROM bronze.people'}, overwrite]}"
$ policy "$MORE" "access: {r: {read: [gold, gold.people_quarantine], $RULES}}"; ingot check . 2>&1 | sed 's/.*the role r //'
can read gold.counts, which shows what is kept from it: rows of gold.people (gold.people -> gold.counts). Hint: ...: gold.counts: {gold.people: [branch]}
can read gold.ids, which shows what is kept from it: gold.people.tax_id (gold.people.tax_id <- bronze.people.tax_id -> gold.ids.kind). Hint: ...: gold.ids: {gold.people.tax_id: [kind]}
can read gold.people_quarantine, which shows what is kept from it: rows of gold.people (...) and gold.people.tax_id (...
$ REVEAL="reveal: {gold.counts: {gold.people: [branch]}, gold.ids: {gold.people.tax_id: [kind]}}"
$ policy "$MORE" "access: {r: {read: [gold], $RULES, $REVEAL}}"; run; as 'SELECT count(*) AS n FROM counts'
n
2
$ policy "${MORE/AS kind/AS kind, tax_id}" "access: {r: {read: [gold], $RULES, $REVEAL}}"; run
...gold.ids: {gold.people.tax_id: [kind, tax_id]}

# Tables that leave the pipeline with their rules stay closed.
$ policy "access: {r: {read: [gold], $RULES}}"; run; as 'SHOW TABLES' | cut -d, -f1
table_name
gold.people

# A statement is held to the same check, also by way of another table.
$ ingot sql 'CREATE TABLE gold.t AS SELECT tax_id FROM bronze.people' 2>&1 | grep -c 'would show'
1
$ ingot sql 'CREATE TABLE x.t AS SELECT tax_id FROM bronze.people; ALTER TABLE x.t RENAME TO gold.t' 2>&1 | grep -c 'would show'
1

# A policy follows renames, and a name that is used again opens nothing.
$ sed -i 's/tax_id, email/tax_id AS tin, email/; s/  gold.people:/  gold.staff:\n    renamed_from: gold.people\n    columns: {tin: {renamed_from: tax_id}}/' tables.yaml
$ ingot sql "CREATE TABLE gold.h AS SELECT 1 AS k, 'secret' AS s, 'old' AS o; CREATE TABLE x.e AS SELECT 1 AS k" > /dev/null
$ policy "access: {r: {read: [gold], rows: {gold.people: branch = 1, gold.h: k IN (SELECT k FROM x.e)}," \
>   "  hide: {gold.people: [tax_id], gold.h: [s]}}}"; run
$ as 'DESCRIBE staff' | cut -d, -f1 | xargs; as --at first 'SELECT * FROM people'
column_name id branch email
id,branch,email
1,1,a@x
$ ingot sql "ALTER TABLE gold.h RENAME COLUMN s TO z; ALTER TABLE gold.h DROP COLUMN o;
>   ALTER TABLE gold.h ADD COLUMN s string; ALTER TABLE gold.h ADD COLUMN o string" > /dev/null
$ as 'SELECT * FROM gold.h; SELECT * FROM gold.h VERSION AS OF 1'
k,s,o
1,,
k
1
$ ingot sql 'ALTER TABLE gold.h RENAME TO gold.i' > /dev/null; as 'SELECT * FROM gold.i'
k,s,o
1,,
$ ingot sql 'CREATE TABLE gold.h AS SELECT 2 AS k' > /dev/null; as 'SELECT * FROM gold.h VERSION AS OF 1'
...permission denied: version 1 is of an earlier table than today's gold.h

# Its subquery would now compare the row's own k with itself.
$ ingot sql 'ALTER TABLE x.e RENAME COLUMN k TO j' > /dev/null; as 'SELECT * FROM gold.i'
...permission denied: the policy of the role r does not fit gold.i...

# An error in a policy shows no value, and another pipeline's grant lifts no restriction.
$ policy "access: {r: {read: [gold.staff], rows: {gold.staff: CAST(tin AS int) > 0}}}"; run; as 'SELECT * FROM staff' | grep -v '^id'
...a policy or a view failed, on values that it keeps. Hint: its query, run without a role, says why
$ policy "access: {r: {hide: {gold.staff: [tin]}}}"; run
$ printf 'pipeline: q\ntables: {q.one: {stages: [{sql: SELECT 1 AS a}, overwrite]}}\naccess: {r: {read: [gold.staff]}}\n' > q.yaml
$ ingot run q.yaml > /dev/null 2>&1; as 'SELECT * FROM staff LIMIT 0'
id,branch,email
$ sed -i '$d' q.yaml; ingot run q.yaml > /dev/null 2>&1; as 'SELECT * FROM staff'
...there is no table "staff"
