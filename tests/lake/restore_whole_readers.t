# An undone load also leaves the tables that read their input whole and keep their rows.
# modes: default
$ cat > p.yaml <<'END'
> tables:
>   bronze.moves: {stages: [read_csv: {path: "in/*.csv"}, cast: {columns: {day: date}}, append]}
>   silver.moves: {stages: [read: {table: bronze.moves, rows: new}, merge: {key: [id, day], order: day}]}
>   silver.copy: {stages: [read: {table: silver.moves}, overwrite]}
>   gold.merged: {stages: [read: {table: bronze.moves}, merge: {key: id, order: day}]}
>   gold.copied: {stages: [read: {table: silver.copy}, merge: {key: id, order: day}]}
>   gold.periods: {stages: [read: {table: silver.moves}, scd: {key: id, time: day, surrogate: sk}]}
> END
$ mkdir in; load() { printf '%s\n' id,day,city "${@:2}" > in/$1.csv; ingot run -q p.yaml; }
$ show() { for t in merged copied periods; do ingot sql --format csv "SELECT city FROM gold.$t ORDER BY 1" | tail -n +2 | xargs; done; }
$ load 1 a,2024-01-01,Bern; load 2 a,2024-02-01,Chur; load 3 a,2024-03-01,Wrong b,2024-03-01,Wrong; rm in/3.csv
$ ingot restore bronze.moves --version 2 >/dev/null; ingot run -q p.yaml; show
Chur
Chur
Bern Chur

# So does one that is followed at once by a good load.
$ load 4 b,2024-03-01,Wrong; rm in/4.csv; ingot restore bronze.moves --version 2 >/dev/null
$ load 5 c,2024-04-01,Zug; load 6 c,2024-05-01,Thun; show
Chur Thun
Chur Thun
Bern Chur Thun Zug
