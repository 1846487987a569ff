# A pipeline's exports appear only once its run is published.
# modes: default spill
$ . $HERE/helpers.sh
$ cat >pipeline.yaml <<'END'
> pipeline: p
> params: {rows: {type: int, default: 2}}
> tables:
>   t.ids: {stages: [sql: "SELECT id FROM range(10) WHERE id < :rows", overwrite]}
>   out.csv: {stages: [read: {table: t.ids}, write_csv: out/ids.csv]}
>   out.hdf5: {stages: [read: {table: t.ids}, write_hdf5: out/ids.h5]}
>   out.sent: {stages: [read: {table: t.ids}, exec: {command: [dd, status=none, of=sent], sink: true}]}
> checks:
>   few rows: (SELECT count(*) FROM t.ids) < 5
> END
$ ingot run . --quiet --set rows=7; ls -A out sent
...the check "few rows" failed...
ls: cannot access 'sent': No such file or directory
out:
[2]
$ ingot run . --quiet && ls -A out && cat out/ids.csv && ingot sql --format msgpack 'SELECT * FROM t.ids' | cmp - sent
ids.csv
ids.h5
id
0
1
$ ingot run . --quiet --set rows=7 2>/dev/null; ls -A out; wc -l <out/ids.csv
ids.csv
ids.h5
3

# Each run writes them again, and clears a draft that a kill left.
$ rm out/ids.csv; touch out/.ids.csv.ingot-Ab12Cd; ingot run . --quiet && ls -A out
ids.csv
ids.h5

# A test touches nothing outside its lake.
$ rm -r out sent; mkdir tests; printf 'ids:\n  expect:\n    t.ids: |\n      id\n      0\n      1\n' >tests/ids.yaml
$ ingot test . >/dev/null 2>&1 && ls
lake
pipeline.yaml
tests

$ run <<'END'
> out.a: {stages: [read: {table: t.ids}, write_csv: same.csv]}
> out.b: {stages: [read: {table: t.ids}, write_csv: same.csv]}
> END
...write_csv: cannot write same.csv: another stage or run is writing it. Hint: ...
[1]
$ run <<<'out.a: {stages: [read: {table: t.ids, rows: new}, write_csv: new.csv]}'
...write_csv: out.a stores no table, so it cannot tell which rows of t.ids are new. Hint: ...
[2]
$ run <<<'out.a: {grain: [id], stages: [read: {table: t.ids}, write_csv: new.csv]}'
...out.a stores no table to check a grain on. Hint: ...
[2]
$ run <<<'out.a: {stages: [read: {table: t.ids}, exec: {command: [sh, -c, "echo refused; exit 3"], sink: true}]}'
...exec: the lake is committed, but: sh ended with status 3: refused
[1]

# A pipeline would load its own export as new rows, whichever of the two is written first.
$ mkdir -p loop/in; printf 'id\n1\n' > loop/in/a.csv
$ load='  bronze.a: {stages: [read_csv: {path: in/*.csv}, append]}'
$ printf 'tables:\n%s\n  out.a: {stages: [read: {table: bronze.a}, write_csv: {path: in/a.csv}]}\n' "$load" > loop/p.yaml; ingot run loop/p.yaml
loop/p.yaml:3:...loop/in/a.csv is written by this pipeline, which also loads loop/in/*.csv. Hint: ...
[2]
$ printf 'tables:\n  out.a: {stages: [sql: SELECT 1 AS id, write_csv: {path: in/b.CSV}]}\n%s\n' "$load" > loop/p.yaml; ingot check loop/p.yaml
loop/p.yaml:3:...loop/in/b.CSV is written by this pipeline, which also loads loop/in/*.csv. Hint: ...
[2]
