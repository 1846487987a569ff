$ cat > payments.csv <<'END'
> id,account,amount,parts
> 1, ab ,10.00,2
> 2,cd,-5.50,1
> 3,,7.25,0
> 4,ef,,4
> 5,ab,300.00,3
> END

$ cat > pipeline.yaml <<'END'
> pipeline: stages
> params:
>   floor: {type: decimal, default: 5.00}
> tables:
>   bronze.payments:
>     stages:
>       - read_csv: {path: payments.csv}
>       - cast: {columns: {id: int, amount: "decimal(12,2)", parts: int}}
>       - append
>   silver.payments:
>     stages:
>       - read: {table: bronze.payments}
>       - filter: amount > :floor
>       - derive:
>           ACCOUNT: upper(trim(account))
>           share: if(parts = 0, NULL, round(amount / parts, 2))
>           amount: amount - share
>           label: account || '/' || amount
>           unused: 1 DIV parts
>       - select: ["* EXCEPT (parts, unused, _source_file, _source_line)", id * 2 AS twice]
>       - overwrite
>   silver.above_average:
>     stages:
>       - read: {table: bronze.payments}
>       - filter: amount > (SELECT min(amount) FROM input) -- not the refund
>       - derive:
>           doubled: amount * 2
>           amount: doubled - (SELECT max(amount) FROM bronze.payments)
>           negative: amount < 0
>       - select: [id, amount, negative, (SELECT count(*) FROM bronze.payments) AS total]
>       - overwrite
> END
$ ingot run -q pipeline.yaml

# A replaced column keeps its place, later entries see earlier ones, and `unused`, which would divide
# by zero, is never computed.
$ ingot sql --format csv "SELECT * FROM silver.payments"
id,ACCOUNT,amount,share,label,twice
1,AB,5.00,5.00,AB/5.00,2
3,,,,,6
5,AB,200.00,100.00,AB/200.00,10

$ ingot sql --format csv "SELECT * FROM silver.above_average"
id,amount,negative,total
1,-280.00,true,5
3,-285.50,true,5
5,300.00,false,5
