# union, sort, limit and window as a pipeline names them.
$ cat >base.yaml <<'EOF'
> tables:
>   base.web:
>     stages:
>       - values: {columns: {id: int, amount: int}, rows: [[1, 30], [2, null], [3, 10]]}
>       - overwrite
>   base.shop:
>     stages:
>       - values: {columns: {till: string, AMOUNT: "decimal(5,2)", id: int}, rows: [[x, "10.00", 4], [y, "0.25", 5]]}
>       - overwrite
> EOF

$ "$HERE/try" 'union: [base.web, base.shop]'
id,amount,till
1,30.00,
2,,
3,10.00,
4,10.00,x
5,0.25,y
$ "$HERE/try" 'read: base.web' 'union: base.shop' 'sort: [-amount DESC]' 'limit: {rows: 3, offset: 1}'
id,amount,till
3,10.00,
4,10.00,x
1,30.00,
$ "$HERE/try" 'union: {tables: [base.web, base.shop], match: position}'
...union: one input has 2 columns and another has 3
[2]
$ "$HERE/try" 'read: base.web' 'select: [id AS till]' 'union: base.shop'
...union: column "till" is int in one input and string in another. Hint: cast them to one type first
[2]
$ "$HERE/try" 'read: base.web' 'sort: [2]'
...sort: cannot sort by a number. Hint: name the column
[2]

# NaN sorts last, and the zeros tie.
$ "$HERE/try" 'values: {columns: {id: int, x: double}, rows: [[1, NaN], [2, "0"], [3, Infinity], [4, "-0.0"], [5, -Infinity], [6, null]]}' 'sort: x' 'select: id'
id
6
5
2
4
3
1

# Each window settles ties by input order, whatever order the others put the rows in.
$ "$HERE/try" 'union: [base.web, base.shop]' 'window: [row_number() OVER (ORDER BY amount) AS n, sum(amount) OVER (ORDER BY id DESC) AS rest]'
id,amount,till,n,rest
2,,,1,20.25
5,0.25,y,2,0.25
3,10.00,,3,20.25
4,10.00,x,4,10.25
1,30.00,,5,50.25

# A filtered row's argument is never evaluated.
$ "$HERE/try" 'read: base.web' 'window: [sum(6 DIV (id - 1)) FILTER (WHERE id > 1) OVER () AS s]' 'limit: 1'
id,amount,s
1,30,9

# A sum that does not fit is an error, and one that passes the limit only on the way is not.
$ big='values: {columns: {id: int, x: "decimal(38,0)"}, rows: [[1, 9NN], [2, 9NN], [3, -9NN]]}'
$ big=$(echo "$big" | sed s/NN/0000000000000000000000000000000000000/g)
$ "$HERE/try" "$big" 'window: [sum(x) OVER () AS s]' 'select: s' 'limit: 1'
s
90000000000000000000000000000000000000
$ "$HERE/try" "$big" 'window: [sum(x) OVER (ORDER BY id) AS s]'
...window: ...overflow...
[1]

$ "$HERE/try" 'read: base.web' 'window: [rownumber() OVER ()]'
...p.yaml:7:18: window: "rownumber" is no window function or aggregate. Hint: ..."row_number"...
[2]
$ "$HERE/try" 'read: base.web' 'window: [sum(amount)]'
...window: this is no call with OVER. Hint: ...
[2]
$ "$HERE/try" 'read: base.web' 'window: [median(amount) OVER (ORDER BY id)]'
...window: median is not supported over a moving frame. Hint: ...
[2]
$ "$HERE/try" 'read: base.web' 'window: [sum(amount) OVER (RANGE 1 PRECEDING)]'
...window: RANGE with a distance needs exactly one ORDER BY key
[2]
$ "$HERE/try" 'read: base.web' 'window: [ntile(0) OVER (ORDER BY id)]'
...window: ntile needs a number above 0
[2]
$ "$HERE/try" 'read: base.web' 'window: {columns: [sum(amount) OVER () AS s], top: 1}'
...window: "top" needs row_number, rank or dense_rank as the first column
[2]
