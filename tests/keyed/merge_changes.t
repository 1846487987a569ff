# modes: wire
# Rows that a merge sees again are not written again, and the schema may grow.
$ cat > p.yaml <<'END'
> pipeline: totals
> tables:
>   bronze.sales:
>     stages:
>       - read_csv: {path: "in/*.csv"}
>       - append
>   gold.totals:
>     stages:
>       - read: {table: bronze.sales}
>       - aggregate: {by: [shop], values: [count(*) AS sales]}
>       - merge: [shop]
>   silver.prices:
>     stages:
>       - read_csv: {path: "prices/*.csv"}
>       - cast: {columns: {id: int, price: "decimal(12,0)"}}
>       - merge: [id]
> END
$ mkdir in prices
$ printf '%s\n' shop a b a c > in/1.csv
$ printf '%s\n' id,price 1,7 2,8 > prices/1.csv
$ ingot run -q p.yaml
$ printf '%s\n' shop b d > in/2.csv
$ printf '%s\n' id,price,note 2,7.25,new > prices/2.csv
$ sed -i 's/id: int, price: "decimal(12,0)"/id: "decimal(20,0)", price: "decimal(14,2)"/' p.yaml
$ ingot run -q p.yaml
$ ingot sql --format csv "SELECT * FROM gold.totals ORDER BY 1"
shop,sales
a,2
b,2
c,1
d,1
$ ingot sql --format csv "SELECT inserted, updated FROM metadata.table_versions WHERE table_name = 'gold.totals' AND version = 2"
inserted,updated
1,1
$ ingot sql --format csv "SELECT id, price, note FROM silver.prices ORDER BY 1"
id,price,note
1,7.00,
2,7.25,new
