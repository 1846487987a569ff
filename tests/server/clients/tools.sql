-- Queries of the shape that tools send which are not run here. Each ends with a semicolon.

-- Npgsql, as it connects: types, with the elements of arrays and ranges
SELECT space.nspname, t.oid, t.typname, t.kind, t.typnotnull, t.inner_oid
FROM (
    SELECT t.*, e.typname AS inner_name, ec.relkind AS inner_relkind,
        CASE WHEN ep.proname = 'array_recv' THEN 'a' ELSE e.typtype END AS inner_kind
    FROM (
        SELECT t.oid, typnamespace, typname, typnotnull, relkind,
            CASE WHEN p.proname = 'array_recv' THEN 'a' ELSE t.typtype END AS kind,
            CASE WHEN p.proname = 'array_recv' THEN t.typelem
                WHEN t.typtype = 'r' THEN rngsubtype
                WHEN t.typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid)
                WHEN t.typtype = 'd' THEN t.typbasetype
            END AS inner_oid
        FROM pg_type AS t
        LEFT JOIN pg_class AS c ON (c.oid = t.typrelid)
        LEFT JOIN pg_proc AS p ON p.oid = t.typreceive
        LEFT JOIN pg_range ON (pg_range.rngtypid = t.oid)
    ) AS t
    LEFT JOIN pg_type AS e ON e.oid = inner_oid
    LEFT JOIN pg_class AS ec ON (ec.oid = e.typrelid)
    LEFT JOIN pg_proc AS ep ON ep.oid = e.typreceive
) AS t
JOIN pg_namespace AS space ON (space.oid = typnamespace)
WHERE (kind IN ('b', 'r', 'm', 'e', 'd') OR (kind = 'c' AND relkind = 'c')
        OR (kind = 'a' AND (inner_kind IN ('b', 'r', 'm', 'e', 'd') OR inner_relkind = 'c')))
    AND typname ~ '^_?(bool|bytea|char|name|int[248]|text|oid|json|float[48]|varchar|date|timestamptz|numeric)$'
ORDER BY CASE WHEN kind IN ('b', 'e', 'p') THEN 0 WHEN kind = 'a' THEN 2 END, t.oid;

-- Composite fields
SELECT t.oid, a.attname, a.atttypid
FROM pg_type AS t
JOIN pg_namespace AS space ON (space.oid = t.typnamespace)
JOIN pg_class AS c ON (c.oid = t.typrelid)
JOIN pg_attribute AS a ON (a.attrelid = t.typrelid)
WHERE (t.typtype = 'c' AND c.relkind = 'c') AND attnum > 0 AND NOT attisdropped
ORDER BY t.oid, a.attnum;

-- Enum labels
SELECT pg_type.oid, enumlabel FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid
ORDER BY oid, enumsortorder;

-- Power BI
select character_set_name from INFORMATION_SCHEMA.character_sets;

select TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.tables
where TABLE_SCHEMA not in ('information_schema', 'pg_catalog') order by TABLE_SCHEMA, TABLE_NAME;

select COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE, NUMERIC_PRECISION, NUMERIC_PRECISION_RADIX,
    NUMERIC_SCALE, DATETIME_PRECISION, CHARACTER_MAXIMUM_LENGTH, CHARACTER_OCTET_LENGTH, UDT_NAME, DATA_TYPE,
    case when (DATA_TYPE like '%unsigned%') then DATA_TYPE || ' unsigned' else DATA_TYPE end::text as SHOWN
from INFORMATION_SCHEMA.columns where TABLE_SCHEMA = 'gold' and TABLE_NAME = 'sales'
order by TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION;

select parent.TABLE_SCHEMA, parent.TABLE_NAME, parent.COLUMN_NAME as PARENT, child.COLUMN_NAME as CHILD,
    child.ORDINAL_POSITION as ORDINAL, link.CONSTRAINT_SCHEMA || '_' || link.CONSTRAINT_NAME as FK_NAME
from (select distinct constraint_catalog, constraint_schema, unique_constraint_schema, constraint_name,
        unique_constraint_name from INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS) link
inner join INFORMATION_SCHEMA.KEY_COLUMN_USAGE child
    on link.CONSTRAINT_SCHEMA = child.CONSTRAINT_SCHEMA and link.CONSTRAINT_NAME = child.CONSTRAINT_NAME
inner join INFORMATION_SCHEMA.KEY_COLUMN_USAGE parent
    on link.UNIQUE_CONSTRAINT_SCHEMA = parent.CONSTRAINT_SCHEMA
    and link.UNIQUE_CONSTRAINT_NAME = parent.CONSTRAINT_NAME
where parent.ORDINAL_POSITION = child.ORDINAL_POSITION order by FK_NAME, child.ORDINAL_POSITION;

select k.CONSTRAINT_SCHEMA || '_' || k.CONSTRAINT_NAME as INDEX_NAME, c.COLUMN_NAME, c.ORDINAL_POSITION,
    case when k.CONSTRAINT_TYPE = 'PRIMARY KEY' then 'Y' else 'N' end as PRIMARY_KEY
from INFORMATION_SCHEMA.table_constraints k inner join INFORMATION_SCHEMA.key_column_usage c
    on k.CONSTRAINT_SCHEMA = c.CONSTRAINT_SCHEMA and k.CONSTRAINT_NAME = c.CONSTRAINT_NAME
    and k.TABLE_SCHEMA = c.TABLE_SCHEMA and k.TABLE_NAME = c.TABLE_NAME
where k.TABLE_SCHEMA = 'gold' and k.CONSTRAINT_TYPE in ('PRIMARY KEY', 'UNIQUE')
order by k.CONSTRAINT_SCHEMA || '_' || k.CONSTRAINT_NAME, c.TABLE_SCHEMA, c.TABLE_NAME, c.ORDINAL_POSITION;

select TABLE_NAME, pg_total_relation_size(quote_ident(TABLE_SCHEMA) || '.' || quote_ident(TABLE_NAME)) > 0 as HAS_SIZE
from INFORMATION_SCHEMA.tables where TABLE_SCHEMA in ('gold', 'silver') order by 1;

select "$Table"."day", "$Table"."line", "$Table"."amount", "$Table"."total", "$Table"."weight", "$Table"."paid",
    "$Table"."note", "$Table"."sold_at", "$Table"."receipt", "$Table"."tags"
from "gold"."sales" "$Table" order by "$Table"."line" limit 4096;

-- Metabase
SELECT n.nspname AS "schema", c.relname AS "name", c.relkind, d.description, stat.relname AS counted
FROM pg_catalog.pg_class AS c
INNER JOIN pg_catalog.pg_namespace AS n ON c.relnamespace = n.oid
LEFT JOIN pg_catalog.pg_description AS d
    ON (c.oid = d.objoid) AND (d.objsubid = 0) AND (d.classoid = 'pg_class'::regclass)
LEFT JOIN pg_stat_user_tables AS stat ON (n.nspname = stat.schemaname) AND (c.relname = stat.relname)
WHERE (n.nspname !~ '^pg_') AND (n.nspname <> 'information_schema') AND c.relkind IN ('r', 'p', 'v', 'f', 'm')
ORDER BY "schema" ASC, "name" ASC;

SELECT t.schemaname, t.tablename, has_schema_privilege(current_user, t.schemaname, 'USAGE') AS may_use,
    has_any_column_privilege(current_user, '"' || t.schemaname || '"."' || t.tablename || '"', 'select') AS may_read
FROM (SELECT schemaname, tablename FROM pg_catalog.pg_tables
    UNION SELECT schemaname, viewname FROM pg_catalog.pg_views
    UNION SELECT schemaname, matviewname FROM pg_catalog.pg_matviews) t
WHERE t.schemaname !~ '^pg_' AND t.schemaname <> 'information_schema' ORDER BY 1, 2;

SELECT c.table_name, c.column_name, c.udt_name, pk.column_name IS NOT NULL AS is_key,
    col_description(CAST(CAST(format('%I.%I', CAST(c.table_schema AS text), CAST(c.table_name AS text)) AS regclass) AS oid),
        c.ordinal_position) AS remark
FROM information_schema.columns AS c
LEFT JOIN (SELECT k.table_schema, k.table_name, u.column_name
    FROM information_schema.table_constraints AS k JOIN information_schema.constraint_column_usage AS u
        ON k.constraint_name = u.constraint_name AND k.table_schema = u.table_schema
    WHERE k.constraint_type = 'PRIMARY KEY') AS pk USING (table_schema, table_name, column_name)
WHERE c.table_schema !~ '^information_schema|pg_' ORDER BY c.table_name, c.ordinal_position;

SELECT child.attname, parent.attname AS parent, k.confrelid::regclass::text AS target
FROM pg_constraint AS k
JOIN pg_attribute AS child ON k.conrelid = child.attrelid
JOIN pg_attribute AS parent ON k.confrelid = parent.attrelid
WHERE k.contype = 'f'::char AND child.attnum = ANY (k.conkey) AND parent.attnum = ANY (k.confkey) ORDER BY 1;

-- DBeaver
SELECT c.relname, c.relkind, c.relnatts, c.relhasindex, c.reloptions, d.description,
    pg_catalog.pg_get_expr(c.relpartbound, c.oid) AS bound, pg_catalog.pg_get_partkeydef(c.oid) AS partition_key
FROM pg_catalog.pg_class c
LEFT OUTER JOIN pg_catalog.pg_description d ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
WHERE c.relnamespace = 'gold'::regnamespace AND c.relkind NOT IN ('i', 'I', 'c') ORDER BY 1;

SELECT a.attname, a.atttypid, a.attlen, a.attnum, a.atttypmod, a.attbyval, a.attalign, a.attstorage, a.attnotnull,
    a.attidentity, a.attcollation, a.atttypid::regtype::text, format_type(a.atttypid, a.atttypmod), dep.deptype
FROM pg_catalog.pg_attribute a
LEFT OUTER JOIN pg_depend dep ON dep.refobjid = a.attrelid AND dep.deptype = 'i' AND dep.refobjsubid = a.attnum
    AND dep.classid = dep.refclassid
WHERE NOT a.attisdropped AND a.attrelid = 'gold.sales'::regclass AND a.attnum > 0 ORDER BY a.attnum;

SELECT c.relname, i.indnatts, i.indisprimary, i.indkey, i.indoption, i.indkey[0] AS first, i.indkey::text AS written,
    array_upper(i.indkey, 1), pg_get_indexdef(i.indexrelid)
FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
WHERE c.relnamespace = 'gold'::regnamespace ORDER BY 1;

SELECT conname, contype, conkey, confkey, confupdtype, pg_get_constraintdef(oid),
    ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey) ORDER BY attnum) AS names
FROM pg_catalog.pg_constraint WHERE connamespace IN ('gold'::regnamespace, 'silver'::regnamespace) ORDER BY 1;

-- Casts that Tableau and others write, and the catalog's own types
SELECT CAST(line % 100 AS INTEGER) AS a, CAST(3 AS SMALLINT) AS b, 0.1::real AS c, CAST(note AS VARCHAR) AS d,
    ARRAY[note, 'NULL', NULL, 'a\b'] AS e, ARRAY[amount] AS f, '{}'::int[] AS g, ARRAY[sold_at] AS h, 'r'::"char" AS i,
    CASE WHEN paid THEN 1::int2 ELSE 2::int2 END AS j, current_database(), (SELECT 7::oid) AS k
FROM gold.sales ORDER BY line;

SELECT pg_size_pretty(n) FROM unnest(ARRAY[0, 10239, 10240, 10751, 10752, 10485247, 10485248, -20000,
    9223372036854775807]) AS n;
