# modes: default
$ printf 'id,amount,note\n1,12.50,a\n0,3.00,b\n' > in.csv
$ try() {
>   printf '%s\n' 'pipeline: errors' 'tables:' '  bronze.t:' '    stages:' '      - read_csv: {path: in.csv}' \
>     '      - cast: {columns: {id: int, amount: "decimal(12,2)"}}' "      - $2" '      - append' > p.yaml
>   ingot "$1" p.yaml 2>&1 | grep "^p.yaml"
> }

$ try check 'filter: id > 0 AND amuont > 0'
p.yaml:7:28: filter: unknown column "amuont". Hint: did you mean "amount"?
[2]
$ try check 'filter: amount'
p.yaml:7:17: filter: a condition is needed here, not a value of type decimal(12,2). Hint: compare it with a value
[2]
$ try check 'filter: note > 5'
p.yaml:7:24: filter: cannot combine string and int. Hint: CAST one to the type of the other
[2]
$ try check 'filter: sum(amount) > 5'
p.yaml:7:17: filter: the aggregate sum cannot be used here. Hint: compute it first, in an aggregate stage or a query
[2]
$ try check 'derive: {n: row_number()}'
p.yaml:7:21: derive: row_number needs OVER. Hint: write row_number(...) OVER (...) in a window stage or a query
[2]
$ try check 'derive: {half: amount * 0.5e0}'
p.yaml:7:24: derive: cannot combine decimal(12,2) and double. Hint: a decimal never becomes a double by itself: CAST the double to a decimal, or the decimal to a double
[2]
$ try check 'derive: {twice: note * 2}'
p.yaml:7:25: derive: "*" needs a number, not string. Hint: CAST it first
[2]
$ try check 'select: [id, "uper(note)"]'
p.yaml:7:23: select: unknown function "uper". Hint: did you mean "upper"?
[2]
$ try check 'select: ["* EXCEPT (noet)"]'
p.yaml:7:29: select: unknown column "noet". Hint: did you mean "note"?
[2]
$ try check 'expect: id > 0'
p.yaml:7:17: expect: each rule needs a name. Hint: write `expect: {negative_amount: amount >= 0}`
[2]
$ try check 'expect: {small: {condition: id < 5, action: wran}}'
p.yaml:7:53: expect: a rule has no action "wran". Hint: did you mean "warn"?
[2]
$ try check 'expect: {small: {action: warn}}'
p.yaml:7:25: expect: the rule small has no condition. Hint: write it as `small: amount >= 0`
[2]
$ try check 'expect: {known: idd IN (SELECT 1)}'
p.yaml:7:25: expect: ..."idd". Hint: did you mean "id"?
[2]
$ try run 'derive: {each: amount / id}'
p.yaml:7:31: derive: division by zero: 3.00 / 0. Hint: try_divide(a, b) gives NULL instead, as does a divisor of nullif(b, 0)
[1]
$ try run 'derive: {n: CAST(note AS int)}'
p.yaml:7:21: derive: not a valid int: cast('a' AS int). Hint: try_cast gives NULL for such values
[1]
$ try run 'expect: {share: amount / id > 1}'
p.yaml:7:32: expect: division by zero: 3.00 / 0. Hint: try_divide(a, b) gives NULL instead, as does a divisor of nullif(b, 0)
[1]
