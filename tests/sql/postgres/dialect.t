# PostgreSQL's dialect. The values are those of PostgreSQL 15, which test_agreement.py asks itself.
$ ingot sql "$(sed 's/timestamptz/timestamp/; s/ precision//' "$HERE/rows.sql")" >/dev/null
$ pg() { ingot sql --dialect postgres --time-zone Europe/Berlin --format csv "$@"; }
$ pg <<'END'
> SELECT 7 / 2, 2.5::int, 'a\b' AS "Mixed", concat('a', NULL, true), $$;$$ || 2 ^ 3 AS Folded, (ARRAY[5, 6])[1];
> SELECT qty, sum(amount) FROM gold.sales WHERE day < '2024-03-01' OR paid ISNULL GROUP BY 1 ORDER BY 1 DESC FETCH FIRST 2 ROWS ONLY;
> SELECT DISTINCT ON (region) id, to_char(amount, 'FM990.0'), regexp_replace(region, '(o)|th', '<\1>') FROM gold.sales
> WHERE region ~ 'th$' AND qty = ANY ('{2,3,10}') ORDER BY region, id;
> SELECT at::text, (at + interval '1 day')::text AS day, (at + interval '24 hours')::text AS hours, at AT TIME ZONE 'Asia/Tokyo', at - day AS since
> FROM gold.sales WHERE at >= '2024-03-31' AND at < date '2024-04-01' ORDER BY id;
> SELECT timestamp '2024-03-31 02:30', extract(dow FROM to_date('31 Mar 24', 'DD Mon YY')), to_char(date '2024-03-01', 'FMDay DDth');
> SELECT n, unnest(ARRAY['a', NULL]), generate_series(1, 2) FROM generate_series(1, 1) n;
> END
?column?,int4,Mixed,concat,folded,array
3,3,a\b,at,;8,5
qty,sum
,
10,33.33
id,to_char,regexp_replace
1,10.5,n<o>rth
7,33.3,s<o>uth
at,day,hours,timezone,since
2024-03-31 01:30:00.25+01,2024-04-01 01:30:00.25+02,2024-04-01 02:30:00.25+02,2024-03-31 09:30:00.25...,31 days 01:30:00.25
2024-03-31 00:00:00+01,2024-04-01 00:00:00+02,2024-04-01 01:00:00+02,2024-03-31 08:00:00,00:00:00
timestamp,extract,to_char
2024-03-31 02:30:00,0,Friday 01st
n,unnest,generate_series
1,a,1
1,,2

# A view keeps its own dialect and zone, and our additions stay.
$ ingot sql "CREATE VIEW gold.own AS SELECT id, qty / 2 AS half, concat('a', NULL) AS joined, hour(at) AS hour, at
>   FROM gold.sales WHERE at < '2024-02-01'"
$ pg "SELECT half::float8, joined, hour, hour(at) AS local FROM own WHERE id = 1;
>     SELECT id FROM gold.sales VERSION AS OF 2 QUALIFY rank() OVER (ORDER BY qty DESC) = 1"
half,joined,hour,local
1.5,,23,0
id
4

$ pg "DELETE FROM gold.sales"
statement:1:1: sql: PostgreSQL's dialect only reads...
...
[2]
$ ingot sql "CREATE TABLE gold.local AS SELECT CAST(now() AS wall_timestamp) AS t" 2>&1 | grep -o '"t" is.*'
"t" is a time with no zone, which a table cannot hold
[1]
$ ingot sql --dialect oracle "SELECT 1"
...--dialect is spark or postgres, not "oracle"...
...
[2]

# From C: parameters, descriptions, the search path and the session.
$ ingot sql "CREATE TABLE other.sales AS SELECT id, DATE '2024-01-01' + id AS day FROM range(20000)" >/dev/null
$ "$BUILD/tests/host/api" postgres
id int, later date <- $1 int, $2 date, $3 int, $4 int
id|later
2|2024-03-01
?column? decimal(...), date_trunc timestamp, at wall_timestamp <- $1 decimal(...), $2 string, $3 timestamp, $4 array<int>, $5 boolean
...cannot combine int and string...
...
...there is no parameter $5...
...
read 1 of 20000
read 2 of 20000
count
20000
...there is no table "regions" on the search path...
...
current_user|current_database|pg_backend_pid|current_schema|current_setting
ann|close|7|other|ISO

# So do macros and measures; but not a macro's arguments.
$ cat > pipeline.yaml <<'END'
> time_zone: Asia/Tokyo
> macros: {half(x): x / 2}
> tables:
>   gold.facts:
>     measures: {share: sum(n) / count(*), days: count(DISTINCT date(at))}
>     stages: [sql: "SELECT id AS n, TIMESTAMP '2024-01-01 23:00' + id * INTERVAL 1 HOUR AS at FROM range(2)", overwrite]
> END
$ ingot run pipeline.yaml --lake facts >/dev/null 2>&1
$ pg --pipeline pipeline.yaml --lake facts "SELECT MEASURE(share)::float8, MEASURE(days) AS days, count(DISTINCT date(at)), half(7 / 2)::float8
>   FROM gold.facts WHERE at > '2024-01-01 14:30'"
share,days,count,half
0.5,2,1,1.5
$ pg --lake facts "SELECT days, share::float8 FROM (SELECT MEASURE(f.days), MEASURE(share) FROM gold.facts f) t"
days,share
2,0.5

# A refusal says what to write.
$ pg "EXPLAIN (FORMAT JSON) SELECT 1" 2>&1 | head -1
...an option of EXPLAIN is not supported. Hint: write EXPLAIN and the query
[2]
$ pg "SELECT count(DISTINCT (1, 2))" 2>&1 | head -1
...Hint: to count pairs, write count(DISTINCT struct(a, b))
[2]
$ pg "SELECT count(DISTINCT struct(a, b)) FROM (VALUES (1, NULL), (1, NULL), (NULL, NULL), (1, 2)) t(a, b)"
count
3
