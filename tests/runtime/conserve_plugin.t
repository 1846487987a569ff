# A plugin that loses, changes or relabels money fails the run, and nothing is published.
# modes: default
$ cc -shared -fPIC -I"$SOURCE/core/include" -o embezzle.so "$HERE/embezzle.c"
$ cat >pipeline.yaml <<'END'
> plugins: [.]
> params: {way: honest}
> tables:
>   gold.t:
>     conserve: {sum: amount, by: [currency]}
>     stages:
>       - values:
>           columns: {id: int, amount: "decimal(9,2)", currency: string}
>           rows: [[1, 1.00, EUR], [2, 2.50, EUR], [3, 4.00, USD]]
>       - embezzle: "${way}"
>       - overwrite
> END
$ for way in skims undeclared drops relabels; do ingot run -q . --set way=$way || echo "$way: $?"; done
...gold.t: "amount" does not balance for EUR: 3.50 was read, but 3.48 was written, ...
skims: 1
...gold.t: "amount" does not balance: 7.50 was read, but 7.47 was written, ...
undeclared: 1
...gold.t: "amount" does not balance for EUR: 3.50 was read, but 0.00 was written, ...
drops: 1
...gold.t: "amount" does not balance for EUR: 3.50 was read, but 0.00 was written, ...
relabels: 1
$ ingot sql --format csv 'SELECT count(*) AS tables FROM metadata.tables'
tables
0
$ ingot run . 2>/dev/null | tail -n 2 | tr -s ' '
gold.t amount EUR 3.50 3.50 0.00 0.00 0.00
gold.t amount USD 4.00 4.00 0.00 0.00 0.00
