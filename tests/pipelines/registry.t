# A ninth source of the bank is one entry of its registry.
# modes: default
$ cp -r --no-preserve=mode "$SOURCE/pipelines/bank" . && mkdir bank/sample/card
$ cat >>bank/sources.yaml <<'END'
>     - name: card
>       load_type: merge
>       key: [card_id]
>       columns: [card_id, credit_limit]
>       types: {credit_limit: "decimal(12,2)"}
>     - {name: loan, load_type: merge, key: [loan_id], columns: [loan_id], active: false}
> END
$ cat >bank/sample/card/1.csv <<'END'
> card_id,credit_limit,source_modified_at
> K1,900,2024-02-01T08:00:00Z
> K1,500,2024-01-01T08:00:00Z
> END
$ ingot run -q bank --lake lake --select +ods.card
$ ingot sql --lake lake --format csv "SELECT card_id, credit_limit FROM ods.card"
card_id,credit_limit
K1,900.00
$ ingot check bank --lake lake | grep -c loan
0
[1]
