# `ingot test` passes what is right, and shows what is wrong.
# modes: default
$ mkdir tests; cat >pipeline.yaml <<'END'
> pipeline: shop
> params: {landing: {type: path, default: nowhere}}
> on_failure: [touch, alerted]
> tables:
>   bronze.sales:
>     stages: [{read_csv: {path: "${landing}/*.csv", columns: [id, amount, note]}}, append]
>   silver.sales:
>     stages:
>       - read: {table: bronze.sales, rows: new}
>       - cast: {columns: {amount: "decimal(9,2)"}}
>       - expect: {negative: amount >= 0}
>       - merge: {key: [id]}
>   gold.total:
>     stages: [{sql: "SELECT sum(amount) AS total, current_date AS day FROM silver.sales"}, overwrite]
> END
$ ingot test .
no test was found. Hint: tests are kept in ./tests/*.yaml
[2]
$ printf 'id,amount,note\n7,3.00,\n' >tests/seven.csv; cat >tests/good.yaml <<'END'
> given rows over two loads:
>   loads:
>     - given:
>         bronze.sales: |
>           id, amount, note
>           1,  10.5,   " a, ""b"""
>           2,  -1,     ""
>       expect:
>         silver.sales: |
>           note,        amount
>           " a, ""b""", 10.500
>       rejected:
>         silver.sales: |
>           id, note, _rejection_reason
>           2,  "",   negative
>     - given: {bronze.sales: "id,amount\n1,4\n3,5"}
>       now: 2024-02-29 12:00
>       expect:
>         bronze.sales: 4
>         gold.total: "total,day\n9,2024-02-29"
> given files:
>   params: {landing: in}
>   files: {in/a.csv: "id,amount,note\n1,2.00,x\n", in/b.csv: {copy: seven.csv}}
>   expect:
>     SELECT id FROM silver.sales ORDER BY amount DESC: "id\n7\n1"
>   rejected: {silver.sales: 0}
> a derived table is given:
>   given: {bronze.sales: "id,amount", silver.sales: "amount\n1.25\n2.50"}
>   expect: {gold.total: "total\n3.75"}
> a failure:
>   given: {bronze.sales: "id,amount\nA,1\nA,2"}
>   fails: '"A"'
>   expect: {silver.sales: 0}
> END
$ ingot test pipeline.yaml
PASS  good.yaml: given rows over two loads
PASS  good.yaml: given files
PASS  good.yaml: a derived table is given
PASS  good.yaml: a failure
4 passed
$ ls
pipeline.yaml
tests

$ cat >bad.yaml <<'END'
> rows differ:
>   given: {bronze.sales: "id,amount,note\n1,1,\n2,2,\n3,3,"}
>   expect: {silver.sales: "id,amount,note\n1,1,\n1,1,\n2,2,\"\"\n3,3,"}
> order differs:
>   given: {bronze.sales: "id,amount\n1,1\n2,2"}
>   expect: {SELECT id FROM silver.sales ORDER BY id: "id\n2\n1"}
> count differs:
>   loads: [{given: {bronze.sales: "id,amount\n1,-1"}}, {rejected: {silver.sales: 0}}]
> no failure:
>   given: {bronze.sales: "id,amount\n1,1"}
>   fails: anything
> misspelt table:
>   given: {bronze.sale: id}
>   fails: bronze
> misspelt key:
>   expects: {}
> nothing expected:
>   given: {bronze.sales: id}
> misspelt column:
>   given: {bronze.sales: "id,amount", silver.sales: amuont}
>   expect: {gold.total: 1}
> outside:
>   files: {../x.csv: ""}
>   expect: {bronze.sales: 0}
> END
$ ingot test . bad.yaml
FAIL  bad.yaml: rows differ
      bad.yaml:3:12: silver.sales: the rows differ (- missing, + not expected)
          id, amount, note
        - 1, 1.00,
        + 2, 2.00,
        - 2, 2.00, ""
FAIL  bad.yaml: order differs
      bad.yaml:6:12: SELECT ...: the rows differ (- missing, + not expected)
          id
        - 2
        + 1
        - 1
        + 2
FAIL  bad.yaml: count differs
      in load 2:
      bad.yaml:8:...: rejected by silver.sales: the number of rows is 1, not 0
FAIL  bad.yaml: no failure
      bad.yaml:11:10: expected a failure with "anything", but the run succeeded
FAIL  bad.yaml: misspelt table
      bad.yaml:13:11: the pipeline has no table "bronze.sale". Hint: ...bronze.sales...
FAIL  bad.yaml: misspelt key
      bad.yaml:16:3: ...Hint: ...expect...
FAIL  bad.yaml: nothing expected
      bad.yaml:17:1: this test expects nothing...
FAIL  bad.yaml: misspelt column
      bad.yaml:20:...: silver.sales has no column "amuont". Hint: did you mean "amount"?
FAIL  bad.yaml: outside
      bad.yaml:23:11: "../x.csv" is outside the test's folder
0 passed, 9 failed
[1]
$ ingot test . --only files --format csv
status,file,test,failure
PASS,good.yaml,given files,
