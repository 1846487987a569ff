$ cat > payments.csv <<'END'
> id,account,amount,parts
> 1,A,10.00,2
> ,A,-1.00,1
> 3,Z,7.25,1
> 4,A,,4
> 5,B,300.00,3
> 6,B,8.00,0
> 7,B,1.00,2
> END
$ printf 'account\nA\nB\n' > accounts.csv

$ cat > pipeline.yaml <<'END'
> pipeline: rules
> params:
>   most: {type: int, default: 1000}
> tables:
>   bronze.accounts:
>     stages: [read_csv: {path: accounts.csv}, append]
>   bronze.payments:
>     stages: [read_csv: {path: payments.csv}, append]
>   silver.payments:
>     quarantine: silver.bad
>     stages:
>       - read: {table: bronze.payments}
>       - cast: {columns: {id: int, amount: "decimal(12,2)", parts: int}}
>       - expect:
>           null_id: id IS NOT NULL
>           negative_amount: amount >= 0
>           orphan: account IN (SELECT account FROM bronze.accounts)
>           no_parts: parts <> 0
>           tiny_share: amount / parts >= 1
>           large: {condition: amount < 100 OR amount IS NULL, action: warn}
>           absurd: {condition: "coalesce(amount, 0) < :most", action: fail}
>       - select: ["* EXCEPT (_source_file, _source_line)"]
>       - overwrite
> END
$ ingot run -q pipeline.yaml
$ ingot sql --format csv "SELECT * FROM silver.payments"
id,account,amount,parts
1,A,10.00,2
5,B,300.00,3

# NULL is not true. Line 7 would divide by zero in tiny_share, but no_parts has rejected it.
$ ingot sql --format csv "SELECT _source_line, _rejection_reason, _failed_rules FROM silver.bad ORDER BY 1"
_source_line,_rejection_reason,_failed_rules
3,null_id,"null_id,negative_amount,tiny_share"
4,orphan,orphan
5,negative_amount,"negative_amount,tiny_share"
7,no_parts,no_parts
8,tiny_share,tiny_share

$ ingot run -q pipeline.yaml --set most=200
pipeline.yaml:21:...payments.csv line 6 breaks the rule absurd
[1]
