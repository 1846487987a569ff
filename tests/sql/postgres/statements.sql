-- One statement a line, on rows.sql. PostgreSQL and Ingot must give the same names and rows; in the
-- same order if it ends with an ORDER BY. After ! both must fail, and after ? Ingot must refuse.
-- A line that is no query is a select list over gold.sales.

-- Names and text
SELECT 1 AS "Mixed Case", 2 AS Folded, 3 "a""b", 4 AS select, 5 AS end
SELECT ID, "region", S.Amount, s."qty" FROM Gold."sales" AS S
SELECT ingot.gold.sales.id, gold.sales.qty FROM gold.sales
SELECT 1, 'a', NULL, true, 1 + 1, -qty, (qty), qty::text, 1::int, '1'::numeric, 1::text::int8 FROM gold.sales
SELECT count(*), sum(qty), max(day), count(*) + 1, min(amount)::float8, coalesce(1, 2), nullif(1, 2) FROM gold.sales
CASE WHEN paid THEN 1 END, CASE WHEN paid THEN 1 ELSE qty END, CASE qty WHEN 3 THEN 'x' END::text, EXISTS (SELECT 1), (SELECT max(boss) FROM gold.regions)
SELECT date '2024-01-01', timestamp '2024-01-01', timestamptz '2024-01-01', interval '1 day', bool 't', double precision '1.5', varchar 'x', ARRAY[1], trim(' a'), trim(leading from ' a')
SELECT 'a\b', E'a\tb\\\'\x41\101\u00e9', $$it's; \n$$, $x$ $$ $x$, U&'d\0061t\+000061', N'x' AS n, 'it''s' /* a /* nested */ comment */, ''
SELECT 1e3, 1.5e-2, .5, 5., 9223372036854775808, 1e3 / 7, 1+-2, 2*-3, 1<-1, 3--1
SELECT * FROM (VALUES (1, 'a'), (2, NULL)) v
SELECT * FROM (VALUES (1, 'a', 2.5)) v(x)
VALUES (1, 2.5), (2, 3)
TABLE gold.regions
SELECT * FROM (TABLE gold.regions) r
WITH r AS MATERIALIZED (SELECT * FROM ONLY gold.regions) SELECT boss FROM r
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) / 2 FROM n WHERE i > 9
! SELECT "nope" FROM gold.sales

! SELECT $1
! SELECT 1 == 1
! SELECT E'\0'
? SELECT X'0f'
? CREATE TABLE x AS SELECT 1

-- Casts
SELECT 2.5::int, 3.5::int, (-2.5)::int, -2.5::int, 2.5::float8::int, 3.5::float8::bigint, '12'::int2, ' 12 '::int4, true::int, 1::boolean
amount::int, amount::numeric(5,1), amount::numeric, qty::numeric, amount::float8, CAST(amount AS double precision), amount::real::int, qty::decimal(9)
amount::text, ratio::text, day::text, at::text, paid::text, at::timestamp::text, qty::varchar, region::varchar(3), region::character varying(2), region::char || '|', region::char(4) || '|'
at::date, at::timestamp, day::timestamp, day::timestamptz, day::timestamp with time zone, at::timestamp without time zone::timestamptz, at::timestamp(0), CAST(at AS timestamp(1) with time zone)
SELECT 1e15::float8::text, 1e14::float8::text, 0.0001::float8::text, 0.00001234::float8::text, 0::float8::text, 100::float8::text, 'NaN'::float8::text, '-Infinity'::float8::text
SELECT (0.1::float8 + 0.2)::numeric, 2.6749999999999994::float8::numeric(5,2), '1.50'::numeric::text, '1e2'::numeric, 1::pg_catalog.int4, 'a'::pg_catalog.name, 'a'::"char" AS c, 7::oid
SELECT 't'::bool, 'YES'::bool, ' off '::boolean, 'on'::bool, 'fa'::bool, '0'::bool
SELECT '\x0aFF'::bytea, 'ab'::bytea, '\x0a'::bytea::text, length('\x0aff'::bytea), '\x01'::bytea || '\x02', encode('abc'::bytea, 'hex'), encode('abc', 'base64'), decode('YWJj', 'base64'), decode('0A', 'hex'), md5('a'), sha256('a')
SELECT '{"a": 1}'::json, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid, text(1), float8(1), int4(2.5), date('2024-01-01')
SELECT '20240301'::date, '3/1/2024'::date, '2024-3-1 +01'::date, '2024-03-01T09:15:00.1234567Z'::timestamptz, '2024-03-01 09:15 +05:30'::timestamptz, '2024-03-01 09:15+05'::timestamp, '2024-03-01 1:15 PM'::timestamp, 'epoch'::timestamptz, '2024-03-01 24:00'::timestamp, '2024-03-01 09:15 UTC'::timestamptz
! SELECT '2.5'::int
! SELECT 'o'::bool
! SELECT '2024'::date
! SELECT 1::timestamp
! SELECT now()::bigint
! SELECT 1000::numeric(3,1)
? SELECT '10:00'::time

-- Literals take the other side's type
amount > '5', '5' < amount, qty = '3', day = '2024-01-31', day < '2024-02-29 10:00', paid = 't', paid <> 'no', ratio >= '2.5', at > '2024-03-31', at <= '2024-03-31 01:30:00.25', at = '2024-01-31 23:30Z'
qty + '1', qty / '2', amount * '1.5', ratio * '2', day - '2024-01-01', at - '2024-01-01', at + '1 day', coalesce(qty, '0'), coalesce(day, '2000-01-01'), coalesce(at, '2000-01-01'), qty IN ('3', '2'), amount BETWEEN '1' AND '10.5'
SELECT id FROM gold.sales WHERE at >= '2024-03-31' AND at < '2024-10-27 02:30'
SELECT id FROM gold.sales WHERE at IN ('2024-02-01 00:30', '2024-01-31 23:30', '2024-03-31')
SELECT id FROM gold.sales WHERE at >= date '2024-03-31' AND at < timestamp '2024-10-27 01:00'
SELECT id FROM gold.sales WHERE day >= timestamptz '2024-03-30 23:00Z' OR day BETWEEN timestamp '2024-01-31 00:01' AND '2024-03-01'
SELECT id FROM gold.sales WHERE amount > ratio AND 't'
SELECT a.id, b.id FROM gold.sales a JOIN gold.sales b ON a.at = b.day
SELECT a.id, b.id FROM gold.sales a LEFT JOIN gold.sales b ON a.at BETWEEN b.day AND b.day + 1 AND a.amount > b.ratio
SELECT id, at IN (SELECT since FROM gold.regions), day = ANY (SELECT at FROM gold.sales), at > ALL (SELECT since FROM gold.regions WHERE since IS NOT NULL), (SELECT count(*) FROM gold.regions WHERE since = at) FROM gold.sales
SELECT day FROM gold.sales UNION SELECT at FROM gold.sales
SELECT amount FROM gold.sales UNION ALL SELECT ratio FROM gold.sales
SELECT * FROM (SELECT at AS t FROM gold.sales) a FULL JOIN (SELECT since AS t FROM gold.regions) b USING (t)
! qty = '2.5'
! qty = '3'::text
! region = 1

-- Operators
qty / 2, -qty / 2, qty % 3, qty / 2.0, amount / 3, amount / 7 * 100, amount % 3, ratio / 2, amount * ratio, amount + ratio, 1 / 3.0 / 3, qty ^ 2, 2 ^ 3 ^ 2, -2 ^ 2, 2 * 3 ^ 2
qty & 6, qty | 8, qty # 1, qty << 2, qty >> 1, ~qty, @qty, |/ 16, ||/ 27
'a' || 1 + 2, region || qty, region || NULL, 'x' || paid || day || ratio || at, qty = 3 IS NULL, NOT qty = 3, paid = region LIKE 'n%', qty > 1 IS TRUE, paid IS NOT FALSE, paid IS UNKNOWN, qty ISNULL, qty NOTNULL
qty IS DISTINCT FROM 3, qty IS NOT DISTINCT FROM NULL, paid IS DISTINCT FROM qty > 2, qty BETWEEN 1 AND 3 = paid, qty NOT BETWEEN 1 AND 3, qty NOT IN (3, NULL), qty != 3
(qty, paid) = (3, true), (qty, paid) <> (2, true), (qty, paid) < (2, true), ROW(qty, id) >= ROW(3, 1), (qty, paid) IN ((2, true), (3, true)), (qty, paid) IS DISTINCT FROM (2, NULL)
region OPERATOR(pg_catalog.~) '^(north)$' COLLATE pg_catalog.default, qty OPERATOR(pg_catalog.+) 1, region COLLATE "C" < 'o', pg_catalog.length(region)
? SELECT 'a' COLLATE "C.utf8"
! SELECT 1 / 0
! SELECT 1.0 % 0

-- Patterns
region LIKE '%o_th', region NOT LIKE 'n%', region ILIKE 'éM%', region NOT ILIKE 'N%', region ~~ 's%', region !~~ 's%', region ~~* 'S%', region !~~* 'S%', region LIKE '%\_b\%%', region LIKE '\north', region LIKE '%#_%' ESCAPE '#', 'a\' LIKE 'a\' ESCAPE ''
region ~ '^.o', region ~* 'NORTH|é', region !~ 'th$', region !~* 'TH$', region ~ '\mstra', region ~ '[[:upper:]]', region ~ '^\w+$', E'a\nb' ~ 'a.b', E'a\n' ~ 'a$'
region SIMILAR TO '(n|s)o%', region NOT SIMILAR TO '_o[ru]th', region SIMILAR TO 'nort.'
regexp_replace(region, '[aeiou]', '_'), regexp_replace(region, '[AEIOU]', '<\&>', 'gi'), regexp_replace(region, '(.)(.)', '\2\1$1\\'), regexp_replace(region, 'o|or', '-'), regexp_replace(region, 'x*', '-', 'g')
substring(region FROM 'o(.)'), substring(region FROM 'th|t'), regexp_substr(region, 'o.'), regexp_count(region, '[st]'), regexp_like(region, 'N', 'i'), regexp_match(region, '(o)(r)?'), regexp_split_to_array(region, 'o|\s'), regexp_split_to_array(region, '')

-- Text
concat(region, NULL, qty, paid, ratio), concat_ws('-', region, NULL, at, amount), concat_ws(NULL, 'a'), greatest(qty, NULL, 2), least(amount, ratio), greatest(day, at)
substring(region FROM 2 FOR 3), substring(region FROM 3), substring(region FOR 2), substring(region, 0, 3), substr(region, -1, 4), substr(region, -2), substr(region, qty::int, 2), overlay(region PLACING 'X' FROM 2 FOR 2), overlay(region PLACING 'XY' FROM 2)
left(region, 2), left(region, -2), right(region, 2), right(region, -2), left(region, qty::int), right(region, qty::int), position('th' IN region), strpos(region, 'o'), strpos(region, ''), split_part(region, 'o', 2), split_part(region, 'o', -1), starts_with(region, 'n')
trim(region), trim(BOTH 'nh' FROM region), trim(LEADING 'no' FROM region), trim(TRAILING FROM region), trim(region, 'sh'), ltrim(region, 'ns'), rtrim(region, 'ht'), btrim(region, ' a'), ltrim(region)
upper(region), lower(region), initcap(region), length(region), char_length(region), octet_length(region), bit_length(region), reverse(region), repeat(region, 2), replace(region, 'o', '0'), translate(region, 'ort', '0'), ascii(region), chr(8364), to_hex(qty)
lpad(region, 7, '*'), rpad(region, 3), lpad(qty::text, 3, '0'), lpad(region, -1), lpad(region, 9, '')
quote_ident(region), quote_ident('select'), quote_ident('a"b'), quote_ident('name'), quote_literal(region), quote_literal('a\b'), quote_nullable(qty), format('%s: %I %L%%', qty, 'A', region), format('%2$s %1$s', 1, paid)
! SELECT substr('a', 1, -1)
! SELECT chr(0)
? SELECT to_number('1', '9')
? SELECT to_json(1)

-- Numbers
round(amount), round(amount, 1), round(amount, 4)::text, round(amount, -1), round(ratio), round(qty) / 2, round(qty, 2)::text, trunc(amount), trunc(amount, 1), trunc(ratio), ceil(amount), ceiling(ratio), floor(amount) / 4, floor(ratio), floor(qty) / 2
abs(amount), sign(amount) / 2, sign(ratio), mod(qty, 4), mod(amount, 4), div(amount, 3), power(qty, 2), sqrt(abs(qty)), exp(1), ln(id), log(id), log(2, id::numeric), log10(100), cbrt(8), pi(), degrees(1), radians(90), sin(id), atan2(id, 2), cot(id)
width_bucket(amount, 0, 100, 4), width_bucket(qty, 10, 0, 5), width_bucket(ratio, 0, 3, 3), random() < 1, length(gen_random_uuid()::text)
to_char(amount, '999.99'), to_char(amount, 'FM999.99'), to_char(amount, '0000.0'), to_char(amount, 'FM9,990.00'), to_char(amount, 'S999'), to_char(amount, '999S'), to_char(amount, '999D9MI'), to_char(amount, '999PR'), to_char(amount, '9.9'), to_char(qty * 1000, '9G999G999'), to_char(qty, 'FM00'), to_char(amount, '990.9%'), to_char(qty, 'SG99'), to_char(qty, '99.9'), to_char(qty, 'FM99.9'), to_char(amount, '$999.9')
! SELECT ln(0)
! SELECT sqrt(-1)
! SELECT power(0, -1)
! SELECT exp(1000::float8)

-- Times
extract(year FROM day), extract(quarter FROM day), extract(month FROM day), extract(week FROM day), extract(day FROM day), extract(dow FROM day), extract(isodow FROM day), extract(doy FROM day), extract(isoyear FROM day), extract(epoch FROM day), extract(decade FROM day), extract(century FROM day), extract(millennium FROM day)
extract(day FROM at), extract(hour FROM at), extract(minute FROM at), extract(second FROM at), extract(milliseconds FROM at), extract(microseconds FROM at), extract(epoch FROM at), extract(epoch FROM at::timestamp), extract(timezone FROM at), extract(timezone_hour FROM at), extract(DOW FROM at), extract('year' FROM at)
date_part('month', day) / 5, extract(month FROM day) / 5, date_part('epoch', at), date_part('Hour', at::timestamp), date_part('hour', day)
date_trunc('year', at), date_trunc('quarter', at), date_trunc('MONTH', day), date_trunc('week', at), date_trunc('day', at), date_trunc('hour', at), date_trunc('second', at), date_trunc('day', at::timestamp), date_trunc('day', at, 'Asia/Tokyo')
day + 1, 1 + day, day - 1, day - day, day + interval '1 day', day + interval '1 month', day - interval '1 year 2 days 03:00', day + qty * interval '1 day', day + ratio / 1e19 * interval '1 hour'
at + interval '1 day', at + interval '24 hours', at - interval '1 mon', at + qty * interval '12 hours', at + interval '1 day 2 hours', at::timestamp + interval '3 hours', at::timestamp + interval '1 day', at + (qty || ' days')::interval, at + make_interval(days => 1, hours => 2)
at - day, at - timestamptz '2024-03-30 12:00Z', at::timestamp - day, extract(epoch FROM at - day), extract(day FROM at - day), extract(hour FROM at - day), at - day > interval '1 day', at - day < '1 hour', (at - day)::text
at AT TIME ZONE 'UTC', at AT TIME ZONE 'America/New_York', at::timestamp AT TIME ZONE 'Asia/Kolkata', day AT TIME ZONE 'UTC', at AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Berlin', timezone('CET', at), at AT TIME ZONE '+03', at AT TIME ZONE 'UTC-2', at AT TIME ZONE 'utc'
SELECT timestamp '2024-03-31 02:30', timestamp '2024-03-31 02:30' AT TIME ZONE 'UTC', timestamptz '2024-03-31 02:30', timestamptz '2024-10-27 02:30', timestamp '2024-03-31 02:30'::text, extract(hour FROM timestamp '2024-03-31 02:30')
SELECT min(w), max(w) AT TIME ZONE 'UTC', extract(epoch FROM max(coalesce(w, '2030-01-01'))) FROM (SELECT at AT TIME ZONE 'UTC' AS w FROM gold.sales) s
SELECT interval '1 day 02:03:04.5', interval '36 hours', interval '-1 day', interval '1.5 days', interval '2 weeks', interval '14 months', interval '1-6', interval '90' minute, interval '1' year, interval '1 2:03' day to minute, interval 'P1DT2H', interval '3 mins ago', '1h'::interval, interval '0', interval '1.5 years', -interval '1 hour', interval '1 hour' / 4, 2 * interval '1 mon', interval '1 day' + interval '1 hour'
extract(year FROM age(day, date '2020-02-29')), extract(month FROM age(day, date '2020-02-29')), extract(day FROM age(at, timestamptz '2020-01-31 12:00')), extract(month FROM interval '14 months'), extract(hour FROM interval '36 hours'), extract(epoch FROM interval '1 year')
SELECT make_date(2024, 2, 29), make_timestamp(2024, 3, 31, 2, 30, 1.5), make_timestamptz(2024, 7, 1, 12, 0, 0), make_timestamptz(2024, 7, 1, 12, 0, 0, 'Asia/Tokyo'), to_timestamp(1700000000.5), to_timestamp(0)
SELECT now() = current_timestamp, current_date = now()::date, localtimestamp = now()::timestamp, current_timestamp(0) > '2020-01-01', current_database(), current_schema, current_schemas(true), current_setting('TimeZone'), current_setting('no.such', true)
to_char(at, 'YYYY-MM-DD HH24:MI:SS.MS US'), to_char(day, 'FMDay, FMDDth FMMonth YY'), to_char(day, 'Day DY dy Mon MON month|'), to_char(at, 'HH12 am PM hh:mi OF TZH:TZM'), to_char(day, 'IYYY-"W"IW-ID D DDD WW W Q J CC'), to_char(at::timestamp, 'yyyymmdd"T"SSSS FF2')
SELECT to_date('2024-03-01', 'YYYY-MM-DD'), to_date('20240301', 'YYYYMMDD'), to_date('1 mar 24', 'DD Mon YY'), to_date('2024', 'YYYY'), to_date('2024/3', 'YYYY-MM-DD'), to_date('2024 61', 'YYYY DDD'), to_timestamp('2024-03-01 01:15:02.5 PM', 'YYYY-MM-DD HH:MI:SS.MS AM'), to_timestamp('2024-07-01 10 -03', 'YYYY-MM-DD HH24 TZH')
! SELECT to_date('2024-02-30', 'YYYY-MM-DD')
! SELECT make_date(2024, 13, 1)
! SELECT interval '1 fortnight'
? SELECT interval '1 month' / 2
? SELECT age(now(), now())

-- Order, groups and windows
SELECT qty FROM gold.sales ORDER BY qty
SELECT qty FROM gold.sales ORDER BY 1 DESC
SELECT qty FROM gold.sales ORDER BY qty NULLS FIRST
SELECT -qty AS qty FROM gold.sales ORDER BY qty
SELECT -qty AS qty FROM gold.sales ORDER BY qty + 0
SELECT region, count(*) FROM gold.sales GROUP BY 1 ORDER BY count DESC, region
SELECT qty / 3 AS third, sum(amount) FROM gold.sales GROUP BY third
SELECT qty / 3 AS qty, count(*) FROM gold.sales GROUP BY qty
SELECT region, paid, grouping(region, paid), sum(qty) FROM gold.sales GROUP BY ROLLUP (region, paid)
SELECT * FROM (SELECT id FROM gold.sales ORDER BY qty DESC OFFSET 1 LIMIT 2) s
SELECT * FROM (SELECT id FROM gold.sales ORDER BY id OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY) s
SELECT * FROM (SELECT id FROM gold.sales ORDER BY id FETCH NEXT ROW ONLY) s
SELECT count(*) FROM ((SELECT id FROM gold.sales LIMIT ALL) UNION ALL (SELECT id FROM gold.sales LIMIT NULL OFFSET '1')) s
SELECT DISTINCT ON (region) region, id FROM gold.sales ORDER BY region, amount DESC
SELECT DISTINCT ON (1) paid AS p, max(qty) FROM gold.sales GROUP BY paid, region ORDER BY p, max(qty)
SELECT DISTINCT ON (paid) paid FROM gold.sales
rank() OVER (ORDER BY qty), row_number() OVER (ORDER BY amount DESC), sum(qty) OVER (ORDER BY day) / 2, avg(amount) OVER (PARTITION BY region), lag(at, 1, '2000-01-01') OVER (ORDER BY id), first_value(id) OVER (ORDER BY ratio DESC), ntile(2) OVER (ORDER BY id)
count(*) OVER (ORDER BY at RANGE BETWEEN interval '1 day' PRECEDING AND CURRENT ROW), sum(qty) OVER (ORDER BY id ROWS 1 PRECEDING), array_agg(qty) OVER (ORDER BY id)
SELECT sum(qty) / count(*), sum(CASE WHEN paid THEN 1 ELSE 0 END) / count(*), sum(paid::int) / 2, avg(qty), avg(amount), sum(amount) / sum(qty), avg(amount) * avg(amount), count(*) FILTER (WHERE paid), count(DISTINCT region) FROM gold.sales
SELECT stddev(qty), stddev_pop(amount), variance(qty), var_pop(qty), corr(qty, id), regr_slope(qty, id), bool_and(paid), bool_or(paid), every(id > 0), extract(epoch FROM avg(at - day)), max(at - day) FROM gold.sales WHERE id <> 7 AND id <> 5
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY amount), percentile_disc(0.5) WITHIN GROUP (ORDER BY qty), percentile_disc(0) WITHIN GROUP (ORDER BY day), mode() WITHIN GROUP (ORDER BY region) FROM gold.sales
SELECT string_agg(id::text, ',' ORDER BY qty), string_agg(id::text, ',' ORDER BY qty DESC), string_agg(DISTINCT region, '|'), array_agg(qty ORDER BY id), array_agg(DISTINCT paid), array_agg(region ORDER BY region DESC), array_agg(id) FILTER (WHERE false) FROM gold.sales
SELECT sum(qty), avg(amount), array_agg(id), string_agg(region, '') FROM gold.sales WHERE false

-- Arrays and functions that give rows
ARRAY[qty, 1], (ARRAY[qty, 1])[1], (ARRAY[qty, 1])[0], (ARRAY[1, 2, 3])[qty], (ARRAY[1, 2, 3])[2:3], (ARRAY[1, 2, 3])[:qty], (ARRAY[1, 2, 3])[qty:], ARRAY[]::int[], ARRAY[region, '', 'null', 'a"b\']::text, ARRAY[paid]::text
SELECT '{1, 2,NULL}'::int[], '{a b , "c,d","NULL",\"}'::text[], '{}'::text[], ARRAY[1] = '{1}', ARRAY[1, 2] < ARRAY[2], '{2024-01-01}'::date[], ARRAY['1']::int[]
qty = ANY (ARRAY[3, 2]), qty = ANY ('{3,2,NULL}'), qty <> ALL (ARRAY[3]), qty <> ALL ('{3,7}'), qty > ALL (ARRAY[1, 2]), qty < SOME ('{0,NULL}'), qty = ANY ('{}'), 3 = ANY (ARRAY[qty, id]), region LIKE ANY (ARRAY['n%', 's%']), region NOT LIKE ALL ('{n%,s%}'), qty = ANY (NULL), amount = ANY ('{10.5}')
SELECT id FROM gold.sales WHERE at = ANY ('{"2024-03-31 00:00","2024-01-31 23:30Z"}') OR id = ANY ('{6}')
SELECT id FROM gold.sales WHERE day = ANY (ARRAY[timestamptz '2024-03-30 23:00Z', timestamptz '2024-01-31 00:00Z']::timestamptz[])
array_length(ARRAY[qty], 1), array_length('{}'::int[], 1), array_upper(ARRAY[1, 2], 1), array_lower(ARRAY[1], 1), cardinality(ARRAY[qty, 1]), array_position(ARRAY[3, NULL]::bigint[], qty), array_remove(ARRAY[3, qty], NULL), array_append(NULL::bigint[], qty), array_prepend(qty, ARRAY[1::bigint])
ARRAY[1] || ARRAY[2], ARRAY[id] || qty, qty || ARRAY[id], ARRAY[1] || NULL, ARRAY[1] || '{2}' || 3, array_cat(NULL::int[], ARRAY[1]), ARRAY[3, 2]::bigint[] @> ARRAY[qty], ARRAY[qty] <@ '{3}', ARRAY[qty] && ARRAY[id, qty]
array_to_string(ARRAY[qty, NULL, id], ','), array_to_string(ARRAY[paid, NULL], ',', '*'), string_to_array(region, 'o'), string_to_array('a.b', '.'), string_to_array('', ','), string_to_array(region, NULL), string_to_array(region, '')
SELECT region, ARRAY(SELECT id FROM gold.sales s WHERE s.region = r.region ORDER BY amount DESC), ARRAY(SELECT boss FROM gold.regions ORDER BY 1) FROM gold.regions r
SELECT * FROM generate_series(1, 3)
SELECT g, g.g FROM pg_catalog.generate_series(5, 1, -2) g
SELECT * FROM generate_series(1, 0) AS g(n)
SELECT * FROM generate_series(2, 6, 2) WITH ORDINALITY
SELECT * FROM generate_series(date '2024-03-30', date '2024-04-01', interval '1 day') d
SELECT * FROM generate_series(timestamp '2024-01-31', '2024-04-30', '1 month')
SELECT * FROM generate_series(timestamp '2024-03-31 01:00', timestamp '2024-03-31 04:00', interval '1 hour')
SELECT * FROM unnest(ARRAY['a', NULL])
SELECT * FROM unnest(ARRAY['a', 'b']) WITH ORDINALITY AS u(x, n)
SELECT id, part FROM gold.sales, unnest(string_to_array(region, 'o')) part
SELECT id, n FROM gold.sales LEFT JOIN generate_series(1, qty) n ON n < 3
SELECT id, x.* FROM gold.sales CROSS JOIN LATERAL regexp_split_to_table(region, 't') x
SELECT * FROM generate_subscripts(ARRAY[5, 6], 1)
SELECT * FROM information_schema._pg_expandarray(ARRAY[5, 6])
SELECT unnest(ARRAY[1, 2]) + 1, 'a'
SELECT id, generate_series(1, qty) FROM gold.sales
SELECT unnest(ARRAY[id, qty]), generate_subscripts(ARRAY[id, qty], 1), generate_series(1, 3) FROM gold.sales
SELECT (information_schema._pg_expandarray(ARRAY[5, 6])).n, (k.keys).x FROM (SELECT information_schema._pg_expandarray(ARRAY[7]) AS keys) k
SELECT unnest(string_to_array(region, 'o')) AS part, count(*) FROM gold.sales GROUP BY 1 ORDER BY 1
SELECT count(*), unnest(array_agg(id)) FROM gold.sales
? SELECT ARRAY[ARRAY[1]]

-- Intervals keep their days and hours apart
at + (interval '1 day' + interval '24 hours')
at + interval '1 day 24 hours'
at + interval '1 mon 25 hours'
at + 2 * interval '1 day 12 hours'
at + interval '12 hours' * 2, at + interval '48 hours' / 2, at + interval '2 days' / 2, at + 1.5 * interval '1 day'
at + (interval '12 hours' + interval '12 hours'), at - (- interval '24 hours')
at + make_interval(hours => 24), at + make_interval(days => 1, hours => 25)
at + qty * make_interval(hours => 24)
at + (qty * 12 || ' hours')::interval
at + (qty || ' days')::interval
at + (qty || ' months')::interval
at + CASE WHEN paid THEN interval '24 hours' ELSE interval '48 hours' END
at + coalesce(NULL, interval '24 hours'), at + greatest(interval '24 hours', interval '1 hour')
SELECT at + span FROM (SELECT at, interval '24 hours' AS span FROM gold.sales) s
extract(day FROM interval '36 hours')
? extract(hour FROM interval '1 day 36 hours')
(interval '0 days' + interval '36 hours')::text, (qty * interval '7 hours')::text
? (interval '1 day' - interval '1 hour')::text
SELECT generate_series(timestamptz '2024-03-30 12:00', '2024-04-02', interval '24 hours')
SELECT generate_series(timestamptz '2024-03-30 12:00', '2024-04-02', interval '1 day')
SELECT generate_series(date '2024-01-31', '2024-06-01', interval '1 month')
date_bin('15 minutes', at, timestamptz '2000-01-01')
date_trunc('hour', at), date_trunc('minute', at), date_trunc('second', at), date_trunc('milliseconds', at)
SELECT sum(qty) OVER (ORDER BY at RANGE BETWEEN interval '1 day' PRECEDING AND CURRENT ROW) FROM gold.sales

-- Types
SELECT day FROM gold.sales UNION ALL SELECT '2024-3-1'
SELECT '7' UNION SELECT qty FROM gold.sales
SELECT at FROM gold.sales UNION SELECT '2024-03-31 00:00'
SELECT amount FROM gold.sales EXCEPT SELECT '10.5'
SELECT amount FROM gold.sales UNION SELECT '10.555'
SELECT day FROM gold.sales UNION SELECT at FROM gold.sales
SELECT * FROM (VALUES (1), ('02')) v
SELECT sum(x) / 2 FROM (VALUES (1), (2)) v (x)
SELECT sum(x) / count(*) FROM (SELECT CASE WHEN paid THEN 1 ELSE 0 END AS x FROM gold.sales) s
SELECT sum(x) / 4 FROM generate_series(1, 5) x
SELECT sum(day - date '2024-01-01') / 7, sum(paid::int) / 2 FROM gold.sales
SELECT sum(qty) / 2, avg(qty), sum(id) / count(*) FROM gold.sales
? concat(region::char(8), 'x'), octet_length(region::char(8)), region::char(8) LIKE 'north'
power(amount, 2), amount ^ 3, power(10, qty)
SELECT power(10::numeric, 20) + 1, 2::numeric ^ 64, round(sqrt(2::numeric), 2), round(power(1.05, 2), 3), round(stddev(amount), 2) FROM gold.sales
SELECT 'a_b' SIMILAR TO 'a\_b', 'ad' SIMILAR TO 'a\d', 'a1' SIMILAR TO 'a\d'
SELECT 'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid
SELECT greatest(1, NULL), least(NULL, 2), 5 % -3, -5 / 2, round(-2.5), round(2.5::float8), 2.5::int, 2.5::float8::int, split_part('a,b', ',', -1), lpad('abc', 2), translate('abc', 'ab', 'x'), md5('a'), repeat('a', -1), ascii(''), position('' in 'a'), replace('a', '', 'b')
SELECT mode() WITHIN GROUP (ORDER BY region), every(paid), count(*) FILTER (WHERE paid) FROM gold.sales
SELECT sum(x) / 2 FROM (SELECT 1 AS x UNION ALL SELECT 2) s
SELECT sum(x) / 7 FROM (SELECT 1 AS x UNION ALL SELECT qty FROM gold.sales) s
SELECT sum(x) / 2 FROM unnest(ARRAY[1, 2]) x
SELECT sum(n) / 2, sum(n) OVER () / 2 FROM (SELECT count(*) AS n FROM gold.sales) s GROUP BY n
SELECT region FROM gold.sales UNION SELECT 'x' UNION SELECT NULL
at + interval '1 day -1 hour', at - (interval '1 day' - interval '1 second'), at + interval '-1 day 25:00:00.5'
at + (interval '1 month' + interval '1 day' - interval '1 hour'), at + -interval '24 hours', at + (interval '1 day' - interval '1 day')
make_interval(days => 1, hours => 2)::text, at + (amount || ' hours')::interval, (id::text || ' days')::interval
day::char(10)
? at + (qty * 30 || ':00')::interval

-- In the manner of Tableau, Power BI, Metabase, Superset and SQLAlchemy
SELECT CAST(TRUNC(EXTRACT(YEAR FROM "s"."day")) AS INTEGER) AS "yr:day:ok", SUM("s"."amount") AS "sum:amount:ok" FROM "gold"."sales" "s" GROUP BY 1 HAVING (COUNT(1) > 0)
(DATE_TRUNC('DAY', CAST(at AS TIMESTAMP)) + (-EXTRACT(DOW FROM at)) * INTERVAL '1 DAY'), (CAST(day AS TIMESTAMP) + 3 * (EXTRACT(QUARTER FROM day) - 1) * INTERVAL '1 MONTH'), (CASE WHEN qty = 0 THEN NULL ELSE CAST(amount AS DOUBLE PRECISION) / qty END), STRPOS(CAST(LOWER(CAST(region AS TEXT)) AS TEXT), CAST('or' AS TEXT)) > 0
CAST(FLOOR((7 + EXTRACT(DOY FROM day) - 1 + EXTRACT(DOW FROM DATE_TRUNC('YEAR', day))) / 7) AS BIGINT), CAST(EXTRACT(EPOCH FROM DATE_TRUNC('DAY', CAST(at AS TIMESTAMP))) / (60 * 60 * 24) AS BIGINT), TO_DATE('1900-01-01', 'YYYY-MM-DD') + id * INTERVAL '1 DAY'
select "rows"."region" as "region", sum(cast("rows"."qty" as decimal)) as "a0", count(distinct("rows"."id")) + max(case when "rows"."id" is null then 1 else 0 end) as "a1" from (select "_"."id", "_"."region", "_"."qty" from "gold"."sales" "_" where "_"."at" >= timestamp '2024-01-01 00:00:00' and cast("_"."amount" as decimal) > cast(0 as decimal)) "rows" group by "region" limit 1000001
SELECT (CAST(DATE_TRUNC('week', ("gold"."sales"."at" + INTERVAL '1 day')) AS timestamptz) + INTERVAL '-1 day') AS "at", COUNT(*) AS "count" FROM "gold"."sales" WHERE "gold"."sales"."at" < DATE_TRUNC('day', (NOW() + INTERVAL '30000 day')) GROUP BY (CAST(DATE_TRUNC('week', ("gold"."sales"."at" + INTERVAL '1 day')) AS timestamptz) + INTERVAL '-1 day') ORDER BY 1
FLOOR((amount / 12.5)) * 12.5, CAST(extract(month from at) AS integer), CAST(amount AS float) / NULLIF(qty, 0), SUBSTRING(region, 1, 1234), at >= timestamp with time zone '2024-03-31 00:00:00.000+01:00'
SELECT DATE_TRUNC('month', day) AS day, sum(amount) AS "SUM(amount)" FROM gold.sales WHERE at >= TO_TIMESTAMP('2024-01-01 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US') AND day < TO_DATE('2025-01-01', 'YYYY-MM-DD') GROUP BY DATE_TRUNC('month', day) ORDER BY "SUM(amount)" DESC
region LIKE '%' || 'or' || '%' ESCAPE '/', qty / CAST(2::INTEGER AS NUMERIC), '2024-01-01T00:00:00'::TIMESTAMP WITHOUT TIME ZONE < at, 'a'::VARCHAR = ANY (ARRAY['a'::VARCHAR, 'b'::VARCHAR])
