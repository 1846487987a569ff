# Facts find the version of their dimension row that held on their date.
$ cat >base.yaml <<'EOF'
> tables:
>   base.customers:
>     stages:
>       - values:
>           columns: {sk: int, customer: string, city: string, valid_from: date, valid_to: date, is_current: boolean}
>           rows:
>             - [1, A, Oslo, null, 2024-03-01, false]
>             - [2, A, Rome, 2024-03-01, null, true]
>             - [3, B, Bern, 2024-02-01, 2024-04-01, false]
>       - overwrite
>   base.facts:
>     stages:
>       - values:
>           columns: {payer: string, at: timestamp}
>           rows:
>             - [A, "2024-02-29 23:59:59"]
>             - [A, "2024-03-01 00:00:00"]
>             - [B, "2024-01-31 12:00:00"]
>             - [B, "2024-03-31 12:00:00"]
>             - [B, "2024-04-01 00:00:00"]
>             - [null, "2024-04-01 00:00:00"]
>       - overwrite
> EOF

$ "$HERE/try" 'read: base.facts' 'lookup: {table: base.customers, key: [payer AS customer], as_of: at, surrogate: sk AS payer_sk, columns: [city]}'
payer,at,payer_sk,city
A,2024-02-29 23:59:59,1,Oslo
A,2024-03-01 00:00:00,2,Rome
B,2024-01-31 12:00:00,-1,
B,2024-03-31 12:00:00,3,Bern
B,2024-04-01 00:00:00,-1,
,2024-04-01 00:00:00,-1,

# With no date, the current version.
$ "$HERE/try" 'read: base.facts' 'select: [payer AS customer]' 'limit: 3' 'lookup: {table: base.customers, key: [customer], surrogate: sk, unknown: 0}'
customer,sk
A,2
A,2
B,0

$ "$HERE/try" 'read: base.facts' 'lookup: {table: base.facts, key: [payer], columns: [at AS other]}'
...lookup: payer = "..." matches more than one row on the right. Hint: ...
[1]
$ "$HERE/try" 'read: base.facts' 'lookup: {table: base.customers, key: [payer], surrogate: sk}'
...p.yaml:7:47: lookup: base.customers: ..."payer"...
[2]
$ "$HERE/try" 'read: base.facts' 'lookup: {table: base.customers, key: [payer AS customer], surrogate: city}'
...lookup: "city" is string, not int. Hint: list it in "columns" instead
[2]

# 2020 has 53 ISO weeks, and 1 January 2021 is a Friday.
$ "$HERE/try" 'date_dimension: {from: 2020-12-31, to: 2021-01-04, fiscal_year_start: 4, unknown: true}'
date_key,date,year,quarter,month,month_name,year_month,day,day_of_week,day_name,day_of_year,iso_year,iso_week,is_weekend,month_start,month_end,is_month_end,fiscal_year,fiscal_quarter
-1,,,,,,,,,,,,,,,,,,
20201231,2020-12-31,2020,4,12,December,2020-12,31,4,Thursday,366,2020,53,false,2020-12-01,2020-12-31,true,2021,3
20210101,2021-01-01,2021,1,1,January,2021-01,1,5,Friday,1,2020,53,false,2021-01-01,2021-01-31,false,2021,4
20210102,2021-01-02,2021,1,1,January,2021-01,2,6,Saturday,2,2020,53,true,2021-01-01,2021-01-31,false,2021,4
20210103,2021-01-03,2021,1,1,January,2021-01,3,7,Sunday,3,2020,53,true,2021-01-01,2021-01-31,false,2021,4
20210104,2021-01-04,2021,1,1,January,2021-01,4,1,Monday,4,2021,1,false,2021-01-01,2021-01-31,false,2021,4
$ "$HERE/try" 'date_dimension: {from: 2021-02-29, to: 2021-03-01}'
...date_dimension: "2021-02-29" is no date. Hint: write it as 2024-03-01
[2]
