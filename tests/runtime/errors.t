# A wrong pipeline names its file and line, gives a hint, exits with 2, and makes no lake.
# modes: default
$ printf 'id,amount\n1,2.50\n' > a.csv
$ try() { printf 'tables:\n  bronze.a:\n    stages:\n      - read_csv: {path: a.csv}\n%b' "$1" > p.yaml; ingot check p.yaml; }
$ try '      - apend\n'
p.yaml:5:9: unknown stage "apend": no apend.so in .... Hint: did you mean "append"?
[2]
$ try '      - audit: {source_sytem: x}\n      - append\n'
p.yaml:5:17: audit: unknown option "source_sytem". Hint: did you mean "source_system"?
[2]
$ try '      - dedupe: {key: [amuont]}\n      - append\n'
p.yaml:5:24: dedupe: unknown column "amuont". Hint: did you mean "amount"?
[2]
$ try '      - filter: |\n          id IS NOT NULL\n          AND amuont IS NULL\n      - append\n'
p.yaml:7:15: filter: ..."amuont"...Hint: did you mean "amount"?
[2]
$ try '      - aggregate: {values: [sum(amount) AS total]}\n      - append\n'
p.yaml:5:...: aggregate: ...Hint: ...
[2]
$ try '      - audit\n'
p.yaml:5:9: audit: the stages of bronze.a do not end in a sink. Hint: add one; `ingot plugins` lists the sinks
[2]
$ try '      - append\n      - audit\n'
p.yaml:6:9: audit: no stage can follow the sink "append". Hint: make the sink the last stage
[2]
$ try '      - append\n    grian: [id]\n'
p.yaml:6:5: unknown table key "grian". Hint: did you mean "grain"?
[2]
$ try '      - append\n    stages: []\n'
p.yaml:6:5: "stages" is given twice. Hint: remove or rename one of them
[2]
$ try '      - cast: {amount: decimal(12,2)}\n      - append\n'
p.yaml:5:24: inside [ ] or { } the comma after "decimal(12" ends it. Hint: put the whole value in quotes
[2]
$ try '      - filter: id = ${wanted}\n      - append\n'
p.yaml:5:22: filter: a parameter is never pasted into SQL as text. Hint: write :wanted, with no quotes, for its typed value
[2]
$ try '      - append\n   bad: indent\n'
p.yaml:6:...: this is not valid YAML: ...
[2]
$ try '      - append\n  gold.x:\n    stages: [read: gold.y, overwrite]\n  gold.y:\n    stages: [read: gold.x, overwrite]\n'
p.yaml:9:20: read: the tables form a cycle: gold.x reads gold.y reads gold.x. Hint: ...
[2]
$ ingot run -q p.yaml 2>/dev/null
[2]
$ try '      - append\n  gold.x:\n    stages: [read: bronze.aa, overwrite]\n'
p.yaml:7:20: read: there is no table "bronze.aa". Hint: did you mean "bronze.a"?
[2]

# A missing file is a failed run, not a wrong pipeline.
$ rm a.csv; try '      - append\n'
p.yaml:4:...: read_csv: ...a.csv...Hint: ...
[1]
$ ingot run -q p.yaml 2>/dev/null
[1]
$ ls
p.yaml

# Aliases and nesting are bounded.
$ { echo 'a0: &a0 [x, x, x, x, x, x, x, x, x]'; for i in $(seq 12); do p="*a$((i - 1))"; echo "a$i: &a$i [$p, $p, $p, $p, $p, $p, $p, $p, $p]"; done; } > bomb.yaml
$ ingot check bomb.yaml
bomb.yaml:...: ...1000000 values...
[2]
$ { printf 'tables: '; printf '[%.0s' $(seq 100000); } > deep.yaml; ingot check deep.yaml
deep.yaml:1:...
[2]

# Text that was copied from a web page.
$ printf 'pipeline:\xc2\xa0p\ntables: {}\n' > pasted.yaml; ingot check pasted.yaml
pasted.yaml:...no-break spaces...
[2]
