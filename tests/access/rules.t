# modes: default wire
$ set +o pipefail
$ cat > pipeline.yaml <<'END'
> time_zone: Asia/Tokyo
> params: {since: {type: date, default: 2024-03-02}}
> macros: {"is_recent(t)": "CAST(t AS date) >= :since"}
> tables:
>   gold.t:
>     grain: [id]
>     columns: {id: {unique: true}, kind: {values: [a, b], references: other.kinds.kind}}
>     stages:
>       - sql: |
>           SELECT * FROM (VALUES
>             (1, 'a', TIMESTAMP '2024-03-01 23:00:00', 10.55, array(1), 'x', 5),
>             (2, 'b', TIMESTAMP '2024-03-02 01:00:00', 20.55, array(2), 'y', 6),
>             (3, 'b', TIMESTAMP '2024-03-02 12:00:00', 30.55, array(3), 'z', 10)
>           ) AS v (id, kind, seen, pay, list, name, age)
>       - overwrite
>   other.kinds: {stages: [{sql: "SELECT explode(array('a', 'b')) AS kind"}, overwrite]}
> access:
>   r:
>     read: gold
>     rows: {gold.t: is_recent(t.seen) AND 7 / 2 = 3.5}
>     mask: {gold.t: {pay: round(pay), list: null, name: "left(keyed_hash(name, 'KEY'), 4)", age: min(age) OVER ()}}
> END
$ export KEY=k; ingot run . > log 2>&1 || cat log
$ as() { ingot sql --format csv --role r "$@" 2>&1 | grep -v '^ '; }

# Rules keep the pipeline's zone, parameters, macros and dialect. The hash is that of `openssl dgst -sha256 -hmac k`.
$ as 'SELECT id, pay, list, name, age FROM t'
id,pay,list,name,age
2,21.00,,c37d,6
3,31.00,,fdde,6
$ as "SELECT id, age FROM t WHERE seen >= TIMESTAMP '2024-03-02 03:00:00' AND pay >= 31"
id,age
3,6
$ as --dialect postgres --time-zone America/Lima 'SELECT count(*) AS n FROM gold.t'
n
2
$ KEY= as 'SELECT id FROM t'
...permission denied: the policy of the role r does not fit gold.t...
$ as 'DESCRIBE t' | head -3
column_name,type,description,tests
id,int,,unique
kind,string,,

# A column that has left the pipeline with its rule stays closed until its table is built anew.
$ sed -i '/^access:/,$d; s/SELECT \* FROM (VALUES/SELECT id, kind FROM (VALUES/' pipeline.yaml
$ echo 'access: {r: {read: gold}}' >> pipeline.yaml; ingot tag wide > /dev/null
$ ingot run . --select other.kinds --defer-checks > log 2>&1 || cat log; as 'SELECT * FROM t LIMIT 1'
id,kind
1,a
$ ingot run . > log 2>&1 || cat log; as --at wide 'SELECT * FROM t LIMIT 1'
id,kind
1,a
$ ingot restore --at wide > /dev/null; as 'SELECT * FROM t LIMIT 1'
id,kind
1,a

# A program may put anything anywhere.
$ cat > exec.yaml <<'END'
> pipeline: e
> tables:
>   raw.t: {stages: [{sql: "SELECT 1 AS id, 'x' AS pin"}, overwrite]}
>   mart.t: {stages: [{read: raw.t}, {exec: {command: [cat]}}, {select: [id]}, overwrite]}
> access: {e: {read: [mart], hide: {raw.t: [pin]}}}
> END
$ ingot check exec.yaml
...(raw.t.pin -> mart.t.id)...: mart.t: {raw.t.pin: [id]}
[2]

# A test that gives a table without the columns that a rule names is not about that rule.
$ sed -i 's/{exec: {command: .cat.}}, //' exec.yaml
$ printf 'ids pass:\n  given: {raw.t: "id\\n7"}\n  expect: {mart.t: 1}\n' > ids.yaml; ingot test exec.yaml ids.yaml
PASS  ids.yaml: ids pass
1 passed

# A tag stays open to a role after a rename that a restore took back, and a run made again.
$ export INGOT_LAKE=undone
$ people() {
>   echo "{tables: {gold.$1: {$2 stages: [sql: 'SELECT id, id + 7 AS pin FROM range(3)', overwrite]}},
>          access: {r: {read: gold, hide: {gold.$1: [pin]}, rows: {gold.$1: id > 1}}}}" > people.yaml
>   ingot run -q people.yaml
> }
$ people staff; ingot tag close > /dev/null; people crew 'renamed_from: gold.staff,'
$ ingot restore --at close > /dev/null; as --at close 'SELECT * FROM gold.staff'
...there is no table "gold.staff"...
$ people crew 'renamed_from: gold.staff,'; as --at close 'SELECT * FROM gold.staff'
id
2

# A mask's text without SQL's quotes.
$ sed -i "s/hide: {gold.crew: .pin.}/mask: {gold.crew: {pin: '***'}}/" people.yaml; ingot check people.yaml
...Hint: a mask is SQL, so a text has quotes inside YAML's: "'***'"
[2]
