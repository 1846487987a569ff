# modes: default
$ check() {
>   printf '%s\n' 'pipeline: p' 'tables:' '  gold.t:' '    stages:' \
>     '      - values: {columns: {id: int, day: date, name: string, valid_to: date}, rows: []}' > p.yaml
>   printf '      - %s\n' "$@" >> p.yaml
>   ingot check p.yaml 2>&1 | head -n 1; true
> }
$ check 'aggregate: {values: [sum(name)]}' overwrite
p.yaml:6:34: aggregate: sum cannot take "name": it is text. Hint: cast it to a decimal first
$ check 'aggregate: {values: [summ(id)]}' overwrite
p.yaml:6:30: aggregate: "summ" is not an aggregate function. Hint: ..."sum"...
$ check 'aggregate: {values: [sum(id) + 1]}' overwrite
p.yaml:6:38: aggregate: this is not a call of an aggregate function. Hint: ...
$ check 'aggregate: {values: [min_by(id)]}' overwrite
p.yaml:6:30: aggregate: min_by cannot take 1 argument. Hint: write min_by(value, rank)
$ check 'aggregate: {values: ["percentile(id, 90)"]}' overwrite
p.yaml:6:31: aggregate: a percentile's fraction is a constant from 0 to 1. Hint: ...
$ check 'aggregate: {by: id, values: [count(*) AS ID]}' overwrite
p.yaml:6:38: aggregate: two columns are named "ID". Hint: give one another name with AS
$ check 'dedupe: {key: []}' overwrite
p.yaml:6:...: dedupe: ...key...
$ check 'merge: {key: [id, ID]}'
p.yaml:6:27: merge: key names "ID" twice
$ check 'merge: {key: [id], delete_when: name}'
p.yaml:6:41: merge: ...
$ check 'scd: {key: id, time: name}'
p.yaml:6:30: scd: the time "name" is text. Hint: cast it to a date or a timestamp first
$ check 'scd: {key: [id, day], time: day}'
p.yaml:6:20: scd: the time "day" is part of the key. Hint: ...
$ check 'scd: {key: id, time: day, columns: {name: 4}}'
p.yaml:6:51: scd: "name" cannot have type 4. Hint: ...for type 4, name a `history` table
$ check 'scd: {key: id, time: day, columns: {nmae: 1}}'
p.yaml:6:...: scd: ..."nmae"...Hint: ..."name"...
$ check 'scd: {key: id, time: day, unknown: true}'
p.yaml:6:44: scd: the unknown row needs a surrogate key. Hint: name one with `surrogate`
$ check 'scd: {key: id, time: day}'
p.yaml:6:...: scd: the input has a column "valid_to", which scd adds. Hint: ...
