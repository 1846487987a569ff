-- What BI tools write for filters and groupings, in the form of statements.sql.

-- Tableau
date_trunc('day', CAST('1900-01-01' AS DATE) + amount * INTERVAL '1 DAY'), CAST('1900-01-01 00:00:00' AS TIMESTAMP) + qty * INTERVAL '1 DAY'
at + amount * INTERVAL '1 DAY', at - qty * INTERVAL '1 DAY', day + qty * INTERVAL '1 WEEK', at + qty * 3 * INTERVAL '1 MONTH', at + -1 * INTERVAL '1 YEAR'
at + qty * 10 * INTERVAL '1 HOUR', at + qty * 1000 * INTERVAL '1 MINUTE', at + 86400 * INTERVAL '1 SECOND'
(EXTRACT(EPOCH FROM at) / (60 * 60 * 24)) + (365 * 70 + 17), FLOOR((EXTRACT(EPOCH FROM day) / (60 * 60 * 24)) + (365 * 70 + 17))
EXTRACT(EPOCH FROM (CAST(at AS TIMESTAMP) - day)) / (60.0 * 60 * 24), EXTRACT(EPOCH FROM (CAST(day AS TIMESTAMP) - at)) / (60.0 * 60 * 24)
CAST(FLOOR((7 + EXTRACT(DOY FROM at) - 1 + EXTRACT(DOW FROM DATE_TRUNC('YEAR', at))) / 7) AS INTEGER)
CAST(FLOOR((7 + EXTRACT(DOY FROM day) - 1 + (CAST(7 + EXTRACT(DOW FROM DATE_TRUNC('YEAR', day)) - 1 AS BIGINT) % 7)) / 7) AS TEXT)
CAST(FLOOR(EXTRACT(EPOCH FROM CAST(at AS TIMESTAMP)) / 86400) - FLOOR(EXTRACT(EPOCH FROM CAST(day AS TIMESTAMP)) / 86400) AS BIGINT)
CAST(FLOOR(((FLOOR(EXTRACT(EPOCH FROM CAST(at AS TIMESTAMP)) / 86400) - EXTRACT(DOW FROM CAST(at AS TIMESTAMP))) - 19000) / 7) AS BIGINT)
CAST(EXTRACT(EPOCH FROM CAST(at AS TIMESTAMP)) - EXTRACT(EPOCH FROM CAST(day AS TIMESTAMP)) AS BIGINT), CAST(TRUNC(EXTRACT(SECOND FROM at)) AS INTEGER)
TO_CHAR(at, 'YYYY Q FMMonth FMDDD FMDD FMDay FMHH24 FMMI FMSS'), CAST(DATE_TRUNC('QUARTER', CAST(at AS DATE)) AS DATE)
CAST((DATE_TRUNC('DAY', CAST(at AS DATE)) + (-EXTRACT(DOW FROM at) * INTERVAL '1 DAY')) AS DATE)
CAST(DATE_TRUNC('DAY', CAST(at AS TIMESTAMP)) AS DATE) - (((7 + CAST(EXTRACT(DOW FROM at) AS BIGINT) - 1) % 7) * INTERVAL '1 DAY')
(SELECT (REGEXP_MATCHES(region, '(o)(.)'))[2])
REVERSE(SPLIT_PART(REVERSE(region), REVERSE('o'), -1 * -1)), REGEXP_REPLACE(region, '[ot]', '-', 'g')
CASE WHEN amount > 0 THEN LOG(CAST(2 AS NUMERIC), CAST(amount AS NUMERIC)) END, ROUND(CAST(amount AS NUMERIC), CAST(1 AS INTEGER)), CAST(SIGN(ratio) AS SMALLINT), qty^2
CAST(amount AS TEXT), CAST(ratio AS TEXT), CAST(at AS TEXT), CAST(amount / SQRT(3.0) AS NUMERIC(18, 0))
CASE WHEN qty = 0 THEN NULL ELSE amount - FLOOR(ABS(amount) / ABS(qty)) * ABS(qty) * SIGN(amount) END
SELECT corr(qty, amount), covar_samp(qty, amount), covar_pop(qty, amount), stddev(qty), variance(amount), bool_or(paid), bool_and(paid) FROM gold.sales HAVING COUNT(1) > 0
SELECT CAST(TRUNC(EXTRACT(YEAR FROM "s"."at")) AS INTEGER) AS "yr:at:ok", SUM("s"."qty") FROM "gold"."sales" "s" WHERE "s"."at" >= (TIMESTAMP '2024-03-31 00:00:00.000') AND "s"."day" <= (DATE '2024-10-27') GROUP BY 1 ORDER BY 1 ASC NULLS FIRST

-- Metabase
CAST(DATE_TRUNC('week', at + INTERVAL '1 day') AS TIMESTAMP) + INTERVAL '-1 day', CAST((CAST(DATE_TRUNC('week', day + INTERVAL '1 day') AS DATE) + INTERVAL '-1 day') AS DATE)
CEIL(CAST(extract(doy from CAST(date_trunc('week', at) AS timestamp)) AS integer) / 7.0), COALESCE(NULLIF(((CAST(extract(dow from at) AS integer) + 1) + 6) % 7, 0), 7)
at >= CAST((NOW() + INTERVAL '-30 day') AS date), at < DATE_TRUNC('quarter', NOW() + INTERVAL '-3 month'), at < DATE_TRUNC('hour', NOW() + INTERVAL '1 hour')
CAST(extract(month from AGE(DATE_TRUNC('day', at), DATE_TRUNC('day', day))) + extract(year from AGE(DATE_TRUNC('day', at), DATE_TRUNC('day', day))) * 12 AS integer) / 3
(CAST(at AS DATE) - CAST(day AS DATE)) / 7, CAST(TRUNC(extract(epoch from at) - extract(epoch from CAST(day AS timestamp))) AS integer) / 3600
TIMEZONE('Asia/Tokyo', at), TIMEZONE('Asia/Tokyo', TIMEZONE('UTC', CAST(day AS timestamp))), TIMEZONE('UTC', day), TO_TIMESTAMP(qty * 1000), TO_TIMESTAMP('20240331023000', 'YYYYMMDDHH24MISS')
at >= timestamp with time zone '2024-03-31 00:00:00.000Z', at < timestamp with time zone '2024-10-27 02:00:00.000 +01:00', FLOOR((amount - -20.0) / 12.5) * 12.5 + -20.0
SELECT CAST(at AS date) AS at, PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY amount), SUM(SUM(qty)) OVER (ORDER BY CAST(at AS date) ASC ROWS UNBOUNDED PRECEDING) FROM gold.sales GROUP BY CAST(at AS date) ORDER BY 1
SELECT DATE_TRUNC('month', "gold"."sales"."at") AS "at", COUNT(*) FROM "gold"."sales" GROUP BY DATE_TRUNC('month', "gold"."sales"."at") ORDER BY DATE_TRUNC('month', "gold"."sales"."at") ASC

-- Power BI
SELECT count(1) AS "a0", count(distinct("rows"."f")) + max(case when "rows"."f" is null then 1 else 0 end) FROM (SELECT "_"."at" - date_trunc('day', "_"."at") AS "f" FROM gold.sales "_") "rows" LIMIT 1000001
SELECT max(case when "_"."f" <> interval '0 days' then 1 else 0 end) FROM (SELECT "$Table"."at" - cast("$Table"."at" as date) AS "f" FROM gold.sales "$Table") "_"
SELECT sum(cast("qty" as decimal)) / count("qty"), sum(cast("amount" as double precision)) FROM gold.sales WHERE cast("day" as timestamp) >= timestamp '2024-01-01 00:00:00'
