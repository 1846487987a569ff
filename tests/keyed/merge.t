# modes: serial spill
$ cat > p.yaml <<'END'
> pipeline: merging
> tables:
>   bronze.people:
>     stages:
>       - read_csv: {path: "in/*.csv"}
>       - append
>   silver.people:
>     stages:
>       - read: {table: bronze.people, rows: new}
>       - select: [branch, id, phone, op]
>       - merge: {key: [branch, id], delete_when: op = 'D'}
> END
$ load() { mkdir -p in; f=$1; shift; printf '%s\n' branch,id,phone,op "$@" > in/$f.csv; ingot run -q p.yaml; }
$ show() { ingot sql --format csv "$1"; }
$ people() { show "SELECT branch, id, coalesce(concat('[', phone, ']'), 'none') AS phone FROM silver.people ORDER BY 1, 2"; }

# Keys (40, 512) and (405, 12) are two rows. A NULL key part is quarantined, once.
$ load 1 40,512,, 405,12,, 1,1,111, 1,2,222, 7,,777,
$ ingot run -q p.yaml
$ people
branch,id,phone
1,1,[111]
1,2,[222]
40,512,none
405,12,none
$ show "SELECT branch, phone, _rejection_reason FROM silver.people_quarantine"
branch,phone,_rejection_reason
7,777,null_key

# NULL to a value and NULL to empty text are changes. A delete leaves other keys whole.
$ load 2 40,512,555, '405,12,"",' 1,1,,D
$ people
branch,id,phone
1,2,[222]
40,512,[555]
405,12,[]
$ show "SELECT version, inserted, updated, deleted FROM metadata.table_versions WHERE table_name = 'silver.people' ORDER BY 1"
version,inserted,updated,deleted
1,4,0,0
2,0,2,1

# A key twice in one load, with no order, stops the run and changes nothing.
$ load 3 1,2,333, 9,9,, 1,2,444,
...the key ("1", "2") occurs twice in one load: ...3.csv line 2 and ...3.csv line 4. Hint: name the column that says which is newer in `order`...
[1]
$ show "SELECT phone FROM silver.people WHERE id = '2'"
phone
222

# In different loads, the later arrival stands; a deleted key may return.
$ load 3 1,2,333,
$ load 4 1,2,444, 1,1,back,
$ ingot run -q p.yaml --force
$ people
branch,id,phone
1,1,[back]
1,2,[444]
40,512,[555]
405,12,[]

# With an order, an older row neither replaces a newer one nor revives a deleted key.
$ rm -r in lake; sed -i 's/id\], delete_when/id], order: phone, delete_when/' p.yaml
$ load 1 1,1,5, 1,1,3, 1,2,5,D 1,3,5,
$ load 2 1,1,4, 1,2,4, 1,3,4,D
$ people
branch,id,phone
1,1,[5]
1,3,[5]
$ load 3 1,2,5, 1,3,5,D
$ people
branch,id,phone
1,1,[5]
1,2,[5]
