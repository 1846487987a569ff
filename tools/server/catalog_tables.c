/* PostgreSQL 15's tables, as queries of those in catalog_base.c. Their oids below 10,000 are its
 * own. */
#include <ingot/kit/syntax.h>

#include "server/catalog_objects.h"

#define OWNER G_STRINGIFY(OWNER_OID)
#define USER "_pg(current_user())"
#define DATABASE "_pg(current_database())"
#define GRANT "_pg(quote_ident(" USER "))"
#define ONE_ROW "VALUES (1)"
#define WITH_ROWS " WHERE kind <> 'i'"
#define FIRST_COLUMNS "pg_lake_keys WHERE place = 1"
#define COLLATION(type) "if(" type " IN (19, 25, 1042, 1043), 100, 0)"
#define STORAGE(type) "CASE WHEN size > 0 THEN 'p' WHEN " type " = 1700 THEN 'm' ELSE 'x' END"
#define ALIGNMENT "CASE size WHEN 1 THEN 'c' WHEN 2 THEN 's' WHEN 8 THEN 'd' ELSE 'i' END"
/* The three parts of a name in the information schema. */
#define NAMED(what, schema, name)                                                                  \
    what "_catalog name = " DATABASE "; " what "_schema name = " schema "; " what                  \
         "_name name = " name "; "
#define UNNAMED(what) what "_catalog," what "_schema," what "_name name; "

/* clang-format off */
const SystemTable SYSTEM_TABLES[] = {
    {"pg_catalog.pg_namespace", 2615, "pg_lake_schemas",
     "oid oid = id; nspname name = name; nspowner oid = " OWNER "; nspacl _text"},
    {"pg_catalog.pg_class", 1259, "pg_lake_relations",
     "oid oid = id; relname name = name; relnamespace oid = layer_id; reltype,reloftype oid; "
     "relowner oid = " OWNER "; relam oid = CASE kind WHEN 'r' THEN 2 WHEN 'i' THEN 403 ELSE 0 END; "
     "relfilenode,reltablespace oid; relpages int4 = (bytes + 8191) DIV 8192; "
     "reltuples float4 = tuples; relallvisible int4; reltoastrelid oid; "
     "relhasindex bool = has_index; relisshared bool; relpersistence char = 'p'; "
     "relkind char = kind; relnatts int2 = width; relchecks int2; relhasrules bool = kind = 'v'; "
     "relhastriggers bool = is_linked; relhassubclass,relrowsecurity,relforcerowsecurity bool; "
     "relispopulated bool = true; relreplident char = if(kind = 'r', 'd', 'n'); "
     "relispartition bool; relrewrite,relfrozenxid,relminmxid oid; "
     "relacl _text = if(kind = 'i', NULL, array(" GRANT " || '=r/' || " GRANT ")); "
     "reloptions _text; relpartbound text"},
    {"pg_catalog.pg_attribute", 1249, "pg_lake_columns",
     "attrelid oid = relation_id; attname name = name; atttypid oid = type_id; "
     "attstattarget int4 = -1; attlen int2 = size; attnum int2 = place; attndims int4; "
     "attcacheoff int4 = -1; atttypmod int4 = modifier; attbyval bool = size BETWEEN 1 AND 8; "
     "attalign char = " ALIGNMENT "; attstorage char = " STORAGE("type_id") "; attcompression char; "
     "attnotnull bool = not_null; atthasdef,atthasmissing bool; attidentity,attgenerated char; "
     "attisdropped bool; attislocal bool = true; attinhcount int4; "
     "attcollation oid = " COLLATION("type_id") "; attacl,attoptions,attfdwoptions,attmissingval _text"},
    {"pg_catalog.pg_type", 1247, "pg_lake_types",
     "oid oid = id; typname name = name; typnamespace oid = 11; typowner oid = " OWNER "; "
     "typlen int2 = size; typbyval bool = size BETWEEN 1 AND 8; typtype char = 'b'; "
     "typcategory char = category; typispreferred bool = id IN (16, 25, 26, 701, 1184); "
     "typisdefined bool = true; typdelim char = ','; typrelid oid; typsubscript regproc; "
     "typelem oid = element; typarray oid = array_id; typinput regproc = input; typoutput regproc; "
     "typreceive regproc = input + 1; typsend,typmodin,typmodout,typanalyze regproc; "
     "typalign char = " ALIGNMENT "; typstorage char = " STORAGE("id") "; typnotnull bool; "
     "typbasetype oid; typtypmod int4 = -1; typndims int4; typcollation oid = " COLLATION("id") "; "
     "typdefaultbin,typdefault text; typacl _text"},
    {"pg_catalog.pg_proc", 1255, "pg_lake_functions",
     "oid oid = id; proname name = name; pronamespace oid = 11; proowner oid = " OWNER "; "
     "prolang oid = 12; procost,prorows float4; provariadic oid; prosupport regproc; "
     "prokind char = 'f'; prosecdef,proleakproof,proisstrict,proretset bool; "
     "provolatile,proparallel char = 's'; pronargs,pronargdefaults int2; prorettype oid; "
     "proargtypes oidvector = array(); proallargtypes _oid; proargmodes _char; proargnames _text; "
     "proargdefaults text; protrftypes _oid; prosrc text = name; probin,prosqlbody text; "
     "proconfig,proacl _text"},
    {"pg_catalog.pg_constraint", 2606, FIRST_COLUMNS,
     "oid oid = id; conname name = name; connamespace oid = layer_id; contype char = kind; "
     "condeferrable,condeferred bool; convalidated bool = true; conrelid oid = relation_id; "
     "contypid oid; conindid oid = index_id; conparentid oid; confrelid oid = parent_id; "
     "confupdtype,confdeltype char = if(kind = 'f', 'a', ' '); "
     "confmatchtype char = if(kind = 'f', 's', ' '); conislocal bool = true; coninhcount int4; "
     "connoinherit bool = true; conkey _int2 = numbers; "
     "confkey _int2 = if(kind = 'f', array(parent_number), NULL); "
     "conpfeqop,conppeqop,conffeqop _oid; confdelsetcols _int2; conexclop _oid; conbin text"},
    {"pg_catalog.pg_index", 2610, FIRST_COLUMNS " AND kind <> 'f'",
     "indexrelid oid = index_id; indrelid oid = relation_id; "
     "indnatts,indnkeyatts int2 = size(numbers); indisunique bool = true; indnullsnotdistinct bool; "
     "indisprimary bool = kind = 'p'; indisexclusion bool; indimmediate bool = true; "
     "indisclustered bool; indisvalid bool = true; indcheckxmin bool; "
     "indisready,indislive bool = true; indisreplident bool; indkey int2vector = numbers; "
     "indcollation,indclass oidvector = transform(numbers, n -> 0); "
     "indoption int2vector = transform(numbers, n -> 0); indexprs,indpred text"},
    {"pg_catalog.pg_description", 2609,
     "(SELECT id, 0 AS place, description FROM pg_lake_relations UNION ALL "
     "SELECT relation_id, place, description FROM pg_lake_columns) WHERE description IS NOT NULL",
     "objoid oid = id; classoid oid = 1259; objsubid int4 = place; description text = description"},
    {"pg_catalog.pg_database", 1262, "pg_lake_databases",
     "oid oid = id; datname name = name; datdba oid = " OWNER "; encoding int4 = 6; "
     "datlocprovider char = 'c'; datistemplate bool; datallowconn bool = true; "
     "datconnlimit int4 = -1; datfrozenxid,datminmxid oid; dattablespace oid = 1663; "
     "datcollate text = 'C'; datctype text = 'C.UTF-8'; daticulocale,datcollversion text; "
     "datacl _text"},
    {"pg_catalog.pg_tablespace", 1213, ONE_ROW,
     "oid oid = 1663; spcname name = 'pg_default'; spcowner oid = " OWNER "; spcacl,spcoptions _text"},
    {"pg_catalog.pg_am", 2601, "VALUES (2, 'heap', 't'), (403, 'btree', 'i')",
     "oid oid = col1; amname name = col2; amhandler regproc; amtype char = col3"},
    {"pg_catalog.pg_collation", 3456, "VALUES (100, 'default', 'd'), (950, 'C', 'c')",
     "oid oid = col1; collname name = col2; collnamespace oid = 11; collowner oid = " OWNER "; "
     "collprovider char = col3; collisdeterministic bool = true; collencoding int4 = -1; "
     "collcollate,collctype text = 'C'; colliculocale,collversion text"},
    {"pg_catalog.pg_language", 2612, ONE_ROW,
     "oid oid = 12; lanname name = 'internal'; lanowner oid = " OWNER "; lanispl,lanpltrusted bool; "
     "lanplcallfoid,laninline,lanvalidator oid; lanacl _text"},

    {"pg_catalog.pg_roles", 12000, ONE_ROW,
     "rolname name = " USER "; rolsuper bool; rolinherit bool = true; "
     "rolcreaterole,rolcreatedb bool; rolcanlogin bool = true; rolreplication bool; "
     "rolconnlimit int4 = -1; rolpassword text = '********'; rolvaliduntil timestamptz; "
     "rolbypassrls bool; rolconfig _text; oid oid = " OWNER},
    {"pg_catalog.pg_user", 12001, ONE_ROW,
     "usename name = " USER "; usesysid oid = " OWNER "; "
     "usecreatedb,usesuper,userepl,usebypassrls bool; passwd text = '********'; "
     "valuntil timestamptz; useconfig _text"},
    {"pg_catalog.pg_settings", 12002, "pg_lake_settings",
     "name text = name; setting text = setting; "
     "unit,category,short_desc,extra_desc,context,vartype,source,min_val,max_val text; "
     "enumvals _text; boot_val,reset_val,sourcefile text; sourceline int4 = NULL; "
     "pending_restart bool"},
    {"pg_catalog.pg_tables", 12003, "pg_lake_relations WHERE kind = 'r'",
     "schemaname name = layer; tablename name = name; tableowner name = " USER "; tablespace name; "
     "hasindexes bool = has_index; hasrules bool; hastriggers bool = is_linked; rowsecurity bool"},
    {"pg_catalog.pg_views", 12004, "pg_lake_relations WHERE kind = 'v'",
     "schemaname name = layer; viewname name = name; viewowner name = " USER "; "
     "definition text = _pg(pg_get_viewdef(id))"},
    {"pg_catalog.pg_indexes", 12005, FIRST_COLUMNS " AND kind <> 'f'",
     "schemaname name = layer; tablename name = relation; indexname name = name; tablespace name; "
     "indexdef text = _pg(pg_get_indexdef(index_id))"},
    {"pg_catalog.pg_stat_user_tables", 12006, "pg_lake_relations WHERE kind = 'r' AND layer_id <> 11",
     "relid oid = id; schemaname name = layer; relname name = name; "
     "seq_scan,seq_tup_read,idx_scan,idx_tup_fetch,n_tup_ins,n_tup_upd,n_tup_del,n_tup_hot_upd int8; "
     "n_live_tup int8 = nullif(tuples, -1); n_dead_tup,n_mod_since_analyze,n_ins_since_vacuum int8; "
     "last_vacuum,last_autovacuum,last_analyze,last_autoanalyze timestamptz; "
     "vacuum_count,autovacuum_count,analyze_count,autoanalyze_count int8"},
    /* A function in PostgreSQL. With no arguments, one in FROM is looked up as a table. */
    {"pg_catalog.pg_get_keywords", 0, "explode(split('" INGOT_POSTGRES_KEYWORDS "', '[|]'))",
     "word text = col; catcode char = 'R'; barelabel bool; catdesc text = 'reserved'; baredesc text"},

    {"information_schema.schemata", 13001, "pg_lake_schemas",
     "catalog_name name = " DATABASE "; schema_name name = name; schema_owner name = " USER "; "
     UNNAMED("default_character_set") "sql_path varchar"},
    {"information_schema.tables", 13002, "pg_lake_relations" WITH_ROWS,
     NAMED("table", "layer", "name") "table_type varchar = if(kind = 'v', 'VIEW', 'BASE TABLE'); "
     "self_referencing_column_name name; reference_generation varchar; "
     UNNAMED("user_defined_type") "is_insertable_into,is_typed varchar = 'NO'; commit_action varchar"},
    {"information_schema.views", 13003, "pg_lake_relations WHERE kind = 'v'",
     NAMED("table", "layer", "name") "view_definition varchar; check_option varchar = 'NONE'; "
     "is_updatable,is_insertable_into,is_trigger_updatable,is_trigger_deletable,"
     "is_trigger_insertable_into varchar = 'NO'"},
    {"information_schema.columns", 13004, "pg_lake_columns" WITH_ROWS,
     NAMED("table", "layer", "relation") "column_name name = name; ordinal_position int4 = place; "
     "column_default varchar; is_nullable varchar = if(not_null, 'NO', 'YES'); "
     "data_type varchar = if(endswith(spelt, '[]'), 'ARRAY', spelt); "
     "character_maximum_length int4 = NULL; "
     "character_octet_length int4 = if(type_id IN (25, 1043), 1073741824, NULL); "
     "numeric_precision int4 = CASE WHEN type_id IN (20, 21, 23) THEN size * 8 "
     "WHEN type_id = 700 THEN 24 WHEN type_id = 701 THEN 53 "
     "WHEN type_id = 1700 THEN modifier DIV 65536 END; "
     "numeric_precision_radix int4 = CASE WHEN type_id IN (20, 21, 23, 700, 701) THEN 2 "
     "WHEN type_id = 1700 THEN 10 END; "
     "numeric_scale int4 = CASE WHEN type_id IN (20, 21, 23) THEN 0 "
     "WHEN type_id = 1700 THEN modifier % 65536 - 4 END; "
     "datetime_precision int4 = CASE type_id WHEN 1082 THEN 0 WHEN 1184 THEN 6 END; "
     "interval_type varchar; interval_precision int4 = NULL; "
     UNNAMED("character_set") UNNAMED("collation") UNNAMED("domain")
     NAMED("udt", "'pg_catalog'", "type_name") UNNAMED("scope")
     "maximum_cardinality int4 = NULL; dtd_identifier name = place; "
     "is_self_referencing,is_identity varchar = 'NO'; "
     "identity_generation,identity_start,identity_increment,identity_maximum,identity_minimum varchar; "
     "identity_cycle varchar = 'NO'; is_generated varchar = 'NEVER'; generation_expression varchar; "
     "is_updatable varchar = 'NO'"},
    {"information_schema.table_constraints", 13005, FIRST_COLUMNS,
     NAMED("constraint", "layer", "name") NAMED("table", "layer", "relation")
     "constraint_type varchar = CASE kind WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' "
     "ELSE 'FOREIGN KEY' END; is_deferrable,initially_deferred varchar = 'NO'; "
     "enforced varchar = 'YES'; nulls_distinct varchar = if(kind = 'u', 'YES', NULL)"},
    {"information_schema.key_column_usage", 13006, "pg_lake_keys",
     NAMED("constraint", "layer", "name") NAMED("table", "layer", "relation")
     "column_name name = attribute; ordinal_position int4 = place; "
     "position_in_unique_constraint int4 = if(kind = 'f', place, NULL)"},
    {"information_schema.referential_constraints", 13007, "pg_lake_keys WHERE kind = 'f'",
     NAMED("constraint", "layer", "name")
     "unique_constraint_catalog name = if(index_id > 0, " DATABASE ", NULL); "
     "unique_constraint_schema name = if(index_id > 0, target_layer, NULL); "
     "unique_constraint_name name = index_name; match_option varchar = 'NONE'; "
     "update_rule,delete_rule varchar = 'NO ACTION'"},
    {"information_schema.constraint_column_usage", 13008, "pg_lake_keys",
     NAMED("table", "target_layer", "target") "column_name name = target_attribute; "
     "constraint_catalog name = " DATABASE "; constraint_schema name = layer; "
     "constraint_name name = name"},
    {"information_schema.table_privileges", 13009, "pg_lake_relations" WITH_ROWS,
     "grantor,grantee name = " USER "; " NAMED("table", "layer", "name")
     "privilege_type varchar = 'SELECT'; is_grantable varchar = 'NO'; with_hierarchy varchar = 'YES'"},
    {"information_schema.character_sets", 13010, ONE_ROW,
     "character_set_catalog,character_set_schema name; character_set_name name = 'UTF8'; "
     "character_repertoire name = 'UCS'; form_of_use name = 'UTF8'; "
     "default_collate_catalog name = " DATABASE "; default_collate_schema name = 'pg_catalog'; "
     "default_collate_name name = 'C'"},

    /* Clients join these, of which a lake has nothing. */
    {"information_schema.check_constraints", 13011, NULL, UNNAMED("constraint") "check_clause varchar"},
    {"information_schema.routines", 13012, NULL,
     UNNAMED("specific") UNNAMED("routine") "routine_type,data_type,routine_definition varchar"},
    {"information_schema.sequences", 13013, NULL, UNNAMED("sequence") "data_type varchar"},
    {"pg_catalog.pg_attrdef", 2604, NULL, "oid,adrelid oid; adnum int2; adbin text"},
    {"pg_catalog.pg_auth_members", 1261, NULL, "roleid,member,grantor oid; admin_option bool"},
    {"pg_catalog.pg_available_extensions", 12008, NULL,
     "name name; default_version,installed_version,comment text"},
    {"pg_catalog.pg_depend", 2608, NULL,
     "classid,objid oid; objsubid int4; refclassid,refobjid oid; refobjsubid int4; deptype char"},
    {"pg_catalog.pg_enum", 3501, NULL, "oid,enumtypid oid; enumsortorder float4; enumlabel name"},
    {"pg_catalog.pg_extension", 3079, NULL,
     "oid oid; extname name; extowner,extnamespace oid; extrelocatable bool; extversion text; "
     "extconfig _oid; extcondition _text"},
    {"pg_catalog.pg_foreign_server", 1417, NULL,
     "oid oid; srvname name; srvowner,srvfdw oid; srvtype,srvversion text; srvacl,srvoptions _text"},
    {"pg_catalog.pg_foreign_table", 3118, NULL, "ftrelid,ftserver oid; ftoptions _text"},
    {"pg_catalog.pg_inherits", 2611, NULL,
     "inhrelid,inhparent oid; inhseqno int4; inhdetachpending bool"},
    {"pg_catalog.pg_matviews", 12007, NULL,
     "schemaname,matviewname,matviewowner,tablespace name; hasindexes,ispopulated bool; "
     "definition text"},
    {"pg_catalog.pg_opclass", 2616, NULL,
     "oid,opcmethod oid; opcname name; opcnamespace,opcowner,opcfamily,opcintype oid; "
     "opcdefault bool; opckeytype oid"},
    {"pg_catalog.pg_partitioned_table", 3350, NULL,
     "partrelid oid; partstrat char; partnatts int2; partdefid oid; partattrs int2vector; "
     "partclass,partcollation oidvector; partexprs text"},
    {"pg_catalog.pg_policy", 3256, NULL,
     "oid oid; polname name; polrelid oid; polcmd char; polpermissive bool; polroles _oid; "
     "polqual,polwithcheck text"},
    {"pg_catalog.pg_publication", 6104, NULL,
     "oid oid; pubname name; pubowner oid; "
     "puballtables,pubinsert,pubupdate,pubdelete,pubtruncate,pubviaroot bool"},
    {"pg_catalog.pg_publication_namespace", 6237, NULL, "oid,pnpubid,pnnspid oid"},
    {"pg_catalog.pg_publication_rel", 6106, NULL,
     "oid,prpubid,prrelid oid; prqual text; prattrs int2vector"},
    {"pg_catalog.pg_range", 3541, NULL,
     "rngtypid,rngsubtype,rngmultitypid,rngcollation,rngsubopc oid; rngcanonical,rngsubdiff regproc"},
    {"pg_catalog.pg_rewrite", 2618, NULL,
     "oid oid; rulename name; ev_class oid; ev_type,ev_enabled char; is_instead bool; "
     "ev_qual,ev_action text"},
    {"pg_catalog.pg_sequence", 2224, NULL,
     "seqrelid,seqtypid oid; seqstart,seqincrement,seqmax,seqmin,seqcache int8; seqcycle bool"},
    {"pg_catalog.pg_shdescription", 2396, NULL, "objoid,classoid oid; description text"},
    {"pg_catalog.pg_statistic_ext", 3381, NULL,
     "oid,stxrelid oid; stxname name; stxnamespace,stxowner oid; stxstattarget int4; "
     "stxkeys int2vector; stxkind _char; stxexprs text"},
    {"pg_catalog.pg_trigger", 2620, NULL,
     "oid,tgrelid,tgparentid oid; tgname name; tgfoid oid; tgtype int2; tgenabled char; "
     "tgisinternal bool; tgconstrrelid,tgconstrindid,tgconstraint oid; "
     "tgdeferrable,tginitdeferred bool; tgnargs int2; tgattr int2vector; tgqual text"},
    {0},
};
/* clang-format on */
