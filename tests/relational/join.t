# Joins as a pipeline names them: their columns, their guards and their errors.
$ cat >base.yaml <<'EOF'
> tables:
>   base.payments:
>     stages:
>       - values:
>           columns: {id: int, account: string, amount: "decimal(12,2)"}
>           rows: [[1, A, "5.00"], [2, B, "100.00"], [3, null, "99.99"], [4, A, "2500.00"]]
>       - overwrite
>   base.accounts:
>     stages:
>       - values:
>           columns: {account: string, id: int, owner: string}
>           rows: [[A, 10, Ada], [C, 30, Cy], [C, 31, Cyd], [null, 40, Nobody]]
>       - overwrite
>   base.bands:
>     stages:
>       - values:
>           columns: {low: int, high: int, band: string}
>           rows: [[1000, null, large], [0, 100, small], [100, 1000, medium]]
>       - overwrite
> EOF

# A USING key appears once, from whichever side has it. NULL matches nothing.
$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts, type: full, using: [account], columns: [owner, id AS account_id]}'
id,account,amount,owner,account_id
1,A,5.00,Ada,10
2,B,100.00,,
3,,99.99,,
4,A,2500.00,Ada,10
,C,,Cy,30
,C,,Cyd,31
,,,Nobody,40

$ "$HERE/try" 'read: base.payments' 'join: {table: base.bands, on: amount >= low AND (high IS NULL OR amount < high), columns: [band], cardinality: many_to_one}'
id,account,amount,band
1,A,5.00,small
2,B,100.00,medium
3,,99.99,small
4,A,2500.00,large

$ "$HERE/try" 'read: base.payments' 'filter: id < 3' 'join: {query: "SELECT band FROM base.bands WHERE low > 0", type: cross}'
id,account,amount,band
1,A,5.00,large
1,A,5.00,medium
2,B,100.00,large
2,B,100.00,medium

# No decimal holds both sides here, and the comparison is still exact.
$ "$HERE/try" 'values: {columns: {a: "decimal(38,0)"}, rows: [["1"], ["99999999999999999999999999999999999999"]]}' \
>   "join: {query: \"SELECT cast(x AS decimal(38,30)) AS b FROM (VALUES (1), (1.000000000000000000000001)) t(x)\", on: a = b}"
a,b
1,1.000000000000000000000000000000

# The duplicate C harms nothing until a row matches it.
$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts, using: [account], columns: [owner], cardinality: many_to_one}'
id,account,amount,owner
1,A,5.00,Ada
4,A,2500.00,Ada
$ for side in left right; do
>   "$HERE/try" 'read: base.accounts' "join: {table: base.payments, using: [account], columns: [amount], cardinality: many_to_one, build: $side}"
> done
...join: account = "A" matches more than one row on the right. Hint: the row would be counted twice: ...
...join: account = "A" matches more than one row on the right. Hint: the row would be counted twice: ...
[1]
$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts, using: [account], columns: [owner], cardinality: one_to_one}'
...join: account = "A" matches more than one row on the left. Hint: ...
[1]

# Two branches of an OR may find one pair, but not two.
$ for step in 0 1; do
>   "$HERE/try" 'read: base.payments' "join: {query: SELECT id AS n FROM range(50), on: id = n OR id + $step = n, cardinality: many_to_one}" 'select: [id, n]'
> done
id,n
1,1
2,2
3,3
4,4
...join: a row matches more than one row on the right
[1]

$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts, using: [account]}'
...p.yaml:7:...: join: there would be two columns "id". Hint: list the right columns to keep in "columns", ...
[2]
$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts, using: [acount]}'
...p.yaml:7:46: join: on the left: ..."acount"...Hint: ..."account"...
[2]
$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts}'
...join: nothing says which rows match. Hint: give "on" or "using", or `type: cross` for every pair
[2]
$ "$HERE/try" 'read: base.payments' 'join: {table: base.accounts, on: owner}'
...join: a condition is needed here, not a value of type string. Hint: ...
[2]
$ "$HERE/try" 'join: {table: base.accounts, using: [account]}'
...join: a join needs two sides. Hint: ...
[2]
