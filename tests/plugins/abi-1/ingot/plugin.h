/* The plugin interface as ABI 1 had it, without its comments. This copy never changes. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __GNUC__
#define INGOT_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define INGOT_EXPORT __attribute__((visibility("default")))
#else
#define INGOT_PRINTF(text, first)
#define INGOT_EXPORT
#endif
typedef struct IngotError IngotError;
IngotError *ingot_error(const char *format, ...) INGOT_PRINTF(1, 2);
IngotError *ingot_error_hint(IngotError *error, const char *format, ...) INGOT_PRINTF(2, 3);
IngotError *ingot_error_prefix(IngotError *error, const char *format, ...) INGOT_PRINTF(2, 3);
IngotError *ingot_error_suggest(IngotError *error, const char *given, const char *const *names,
                                size_t count);
const char *ingot_error_message(const IngotError *error);
const char *ingot_error_text(IngotError *error);
void ingot_error_free(IngotError *error);
#define INGOT_TRY(call)                                                                            \
    do {                                                                                           \
        IngotError *ingot_failure_ = (call);                                                       \
        if (ingot_failure_) {                                                                      \
            return ingot_failure_;                                                                 \
        }                                                                                          \
    } while (0)
#define INGOT_PADDING 64
void *ingot_alloc(size_t bytes);
void *ingot_alloc_zeroed(size_t bytes);
void *ingot_realloc(void *block, size_t bytes);
void ingot_free(void *block);
size_t ingot_memory_limit(void);
bool ingot_memory_tight(size_t bytes);
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 IngotWide;
#endif
typedef enum {
    INGOT_BOOLEAN = 1,
    INGOT_INT,
    INGOT_DOUBLE,
    INGOT_DECIMAL,
    INGOT_STRING,
    INGOT_DATE,
    INGOT_TIMESTAMP,
} IngotTypeId;
typedef struct {
    uint8_t id;
    uint8_t precision;
    uint8_t scale;
} IngotType;
#define INGOT_MAX_PRECISION 38
#define INGOT_NARROW_PRECISION 18
static inline IngotType ingot_type(IngotTypeId id)
{
    IngotType type = {(uint8_t)id, 0, 0};
    return type;
}
static inline IngotType ingot_type_decimal(int precision, int scale)
{
    IngotType type = {INGOT_DECIMAL, (uint8_t)precision, (uint8_t)scale};
    return type;
}
static inline bool ingot_type_equal(IngotType a, IngotType b)
{
    return a.id == b.id && a.precision == b.precision && a.scale == b.scale;
}
static inline size_t ingot_type_width(IngotType type)
{
    switch (type.id) {
    case INGOT_BOOLEAN:
        return 1;
    case INGOT_DATE:
        return 4;
    case INGOT_STRING:
        return 0;
    default:
        return type.precision > INGOT_NARROW_PRECISION ? 16 : 8;
    }
}
const char *ingot_type_name(IngotType type);
IngotError *ingot_type_parse(const char *text, IngotType *type);
bool ingot_type_widen(IngotType a, IngotType b, IngotType *wider);
typedef enum {
    INGOT_FLAT,
    INGOT_CONSTANT,
    INGOT_CODED,
} IngotForm;
typedef struct IngotColumn {
    IngotType type;
    uint8_t form;
    size_t rows;
    uint8_t *validity;
    void *values;
    uint32_t *offsets;
    struct IngotColumn *dictionary;
} IngotColumn;
IngotColumn *ingot_column_new(IngotType type, size_t rows, size_t text_bytes);
IngotColumn *ingot_column_new_coded(const IngotColumn *dictionary, size_t rows);
IngotColumn *ingot_column_new_constant(const IngotColumn *from, size_t row, size_t rows);
IngotColumn *ingot_column_new_nulls(IngotType type, size_t rows);
uint8_t *ingot_column_validity(IngotColumn *column);
void ingot_column_set_null(IngotColumn *column, size_t row);
IngotColumn *ingot_column_ref(const IngotColumn *column);
void ingot_column_unref(IngotColumn *column);
size_t ingot_column_bytes(const IngotColumn *column);
#define INGOT_NO_ROW UINT32_MAX
IngotColumn *ingot_column_flatten(const IngotColumn *column);
IngotColumn *ingot_column_take(const IngotColumn *column, const uint32_t *rows, size_t count);
IngotColumn *ingot_column_slice(const IngotColumn *column, size_t first, size_t count);
IngotColumn *ingot_column_concat(const IngotColumn *const *columns, size_t count);
IngotColumn *ingot_column_widen(const IngotColumn *column, IngotType wider);
int ingot_column_compare(const IngotColumn *a, size_t a_row, const IngotColumn *b, size_t b_row);
static inline bool ingot_bit(const uint8_t *bits, size_t index)
{
    return (bits[index >> 3] >> (index & 7)) & 1;
}
static inline const IngotColumn *ingot_column_locate(const IngotColumn *column, size_t *row)
{
    if (column->form == INGOT_FLAT) {
        return column;
    }
    *row = column->form == INGOT_CODED ? ((const uint32_t *)column->values)[*row] : 0;
    return column->dictionary;
}
static inline bool ingot_column_is_null(const IngotColumn *column, size_t row)
{
    column = ingot_column_locate(column, &row);
    return column->validity && !ingot_bit(column->validity, row);
}
static inline int64_t ingot_column_int(const IngotColumn *column, size_t row)
{
    column = ingot_column_locate(column, &row);
    switch (column->type.id) {
    case INGOT_BOOLEAN:
        return ((const uint8_t *)column->values)[row];
    case INGOT_DATE:
        return ((const int32_t *)column->values)[row];
    default:
        return ((const int64_t *)column->values)[row];
    }
}
static inline double ingot_column_double(const IngotColumn *column, size_t row)
{
    column = ingot_column_locate(column, &row);
    return ((const double *)column->values)[row];
}
static inline const char *ingot_column_text(const IngotColumn *column, size_t row, size_t *length)
{
    column = ingot_column_locate(column, &row);
    *length = column->offsets[row + 1] - column->offsets[row];
    return (const char *)column->values + column->offsets[row];
}
typedef struct IngotBuilder IngotBuilder;
IngotBuilder *ingot_builder_new(IngotType type);
void ingot_builder_null(IngotBuilder *builder);
void ingot_builder_int(IngotBuilder *builder, int64_t value);
void ingot_builder_double(IngotBuilder *builder, double value);
void ingot_builder_text(IngotBuilder *builder, const char *text, size_t length);
void ingot_builder_string(IngotBuilder *builder, const char *text);
void ingot_builder_copy(IngotBuilder *builder, const IngotColumn *column, size_t row);
const IngotColumn *ingot_builder_peek(const IngotBuilder *builder);
IngotColumn *ingot_builder_finish(IngotBuilder *builder);
void ingot_builder_free(IngotBuilder *builder);
#ifdef __SIZEOF_INT128__
static inline IngotWide ingot_column_wide(const IngotColumn *column, size_t row)
{
    if (column->type.precision <= INGOT_NARROW_PRECISION) {
        return ingot_column_int(column, row);
    }
    column = ingot_column_locate(column, &row);
    return ((const IngotWide *)column->values)[row];
}
void ingot_builder_wide(IngotBuilder *builder, IngotWide value);
IngotWide ingot_power_of_ten(int exponent);
#endif
#define INGOT_NO_COLUMN SIZE_MAX
typedef struct IngotSchema IngotSchema;
IngotSchema *ingot_schema_new(void);
size_t ingot_schema_add(IngotSchema *schema, const char *name, IngotType type);
IngotSchema *ingot_schema_copy(const IngotSchema *schema);
IngotSchema *ingot_schema_ref(const IngotSchema *schema);
void ingot_schema_unref(IngotSchema *schema);
size_t ingot_schema_count(const IngotSchema *schema);
const char *ingot_schema_name(const IngotSchema *schema, size_t column);
IngotType ingot_schema_type(const IngotSchema *schema, size_t column);
bool ingot_schema_equal(const IngotSchema *a, const IngotSchema *b);
size_t ingot_schema_find(const IngotSchema *schema, const char *name);
IngotError *ingot_schema_require(const IngotSchema *schema, const char *name, size_t *column);
typedef struct IngotBatch IngotBatch;
IngotBatch *ingot_batch_new(const IngotSchema *schema, size_t rows);
IngotBatch *ingot_batch_derive(const IngotBatch *from, const IngotSchema *schema);
IngotBatch *ingot_batch_extend(const IngotBatch *from, const IngotSchema *schema);
void ingot_batch_set(IngotBatch *batch, size_t index, IngotColumn *column);
void ingot_batch_share(IngotBatch *batch, size_t index, const IngotBatch *from, size_t from_index);
IngotBatch *ingot_batch_ref(const IngotBatch *batch);
void ingot_batch_unref(IngotBatch *batch);
size_t ingot_batch_rows(const IngotBatch *batch);
size_t ingot_batch_bytes(const IngotBatch *batch);
const IngotSchema *ingot_batch_schema(const IngotBatch *batch);
const IngotColumn *ingot_batch_column(const IngotBatch *batch, size_t index);
const IngotColumn *ingot_batch_coded(const IngotBatch *batch, size_t index);
#define INGOT_ORIGIN_BITS 36
const IngotColumn *ingot_batch_origins(const IngotBatch *batch);
void ingot_batch_set_origins(IngotBatch *batch, IngotColumn *origins);
IngotBatch *ingot_batch_take(const IngotBatch *batch, const uint32_t *rows, size_t count);
IngotBatch *ingot_batch_slice(const IngotBatch *batch, size_t first, size_t count);
IngotBatch *ingot_batch_concat(const IngotBatch *const *batches, size_t count);
typedef struct {
    uint32_t batch;
    uint32_t row;
} IngotRowRef;
IngotBatch *ingot_batch_gather(const IngotBatch *const *batches, const IngotRowRef *rows,
                               size_t count);
IngotError *ingot_batch_conform(const IngotBatch *batch, const IngotSchema *schema,
                                IngotBatch **conformed);
void *ingot_batch_pack(const IngotBatch *batch, size_t *bytes);
IngotError *ingot_batch_unpack(void *block, size_t bytes, IngotBatch **batch);
typedef struct IngotValue IngotValue;
typedef enum {
    INGOT_VALUE_NULL,
    INGOT_VALUE_TEXT,
    INGOT_VALUE_INT,
    INGOT_VALUE_BOOLEAN,
    INGOT_VALUE_LIST,
    INGOT_VALUE_MAP,
} IngotValueKind;
IngotValue *ingot_value_new(IngotValueKind kind);
IngotValue *ingot_value_new_text(const char *text);
IngotValue *ingot_value_new_int(int64_t number);
IngotValue *ingot_value_new_boolean(bool truth);
IngotValue *ingot_value_copy(const IngotValue *value);
void ingot_value_free(IngotValue *value);
IngotValue *ingot_value_append(IngotValue *list, IngotValue *item);
IngotValue *ingot_value_set(IngotValue *map, const char *key, IngotValue *item);
void ingot_value_set_text(IngotValue *map, const char *key, const char *text);
void ingot_value_set_int(IngotValue *map, const char *key, int64_t number);
IngotValueKind ingot_value_kind(const IngotValue *value);
const char *ingot_value_text(const IngotValue *value);
int64_t ingot_value_int(const IngotValue *value);
bool ingot_value_boolean(const IngotValue *value);
size_t ingot_value_count(const IngotValue *value);
const IngotValue *ingot_value_item(const IngotValue *value, size_t index);
const char *ingot_value_key(const IngotValue *map, size_t index);
const IngotValue *ingot_value_get(const IngotValue *map, const char *key);
const char *ingot_value_get_text(const IngotValue *map, const char *key);
int64_t ingot_value_get_int(const IngotValue *map, const char *key);
IngotError *ingot_error_at(IngotError *error, const IngotValue *value, size_t offset);
typedef struct IngotTable IngotTable;
IngotTable *ingot_table_ref(const IngotTable *table);
void ingot_table_unref(IngotTable *table);
const char *ingot_table_name(const IngotTable *table);
const IngotSchema *ingot_table_schema(const IngotTable *table);
int64_t ingot_table_version(const IngotTable *table);
uint64_t ingot_table_rows(const IngotTable *table);
IngotError *ingot_table_read(const IngotTable *table, IngotBatch **rows);
typedef struct IngotScan IngotScan;
IngotScan *ingot_scan_new(const IngotTable *table);
IngotScan *ingot_scan_new_removed(const IngotTable *older, const IngotTable *newer);
void ingot_scan_free(IngotScan *scan);
void ingot_scan_skip_column(IngotScan *scan, size_t column);
void ingot_scan_skip_origins(IngotScan *scan);
void ingot_scan_add_row_ids(IngotScan *scan);
void ingot_scan_only_added(IngotScan *scan, int64_t after_version, int64_t through_version);
void ingot_scan_only_row_ids(IngotScan *scan, const int64_t *row_ids, size_t count);
void ingot_scan_only_origins(IngotScan *scan, const int64_t *origins, size_t count);
void ingot_scan_hint_range(IngotScan *scan, size_t column, const IngotColumn *low,
                           const IngotColumn *high);
void ingot_scan_hint_keys(IngotScan *scan, const size_t *columns, const IngotBatch *keys);
typedef IngotError *(*IngotVisit)(const IngotBatch *batch, void *context);
IngotError *ingot_scan_open(IngotScan *scan, size_t *parts);
IngotError *ingot_scan_read(IngotScan *scan, size_t part, size_t batch_rows, IngotVisit visit,
                            void *context);
typedef struct IngotWriter IngotWriter;
const IngotTable *ingot_writer_base(const IngotWriter *writer);
const IngotSchema *ingot_writer_schema(const IngotWriter *writer);
#define INGOT_SEQUENCE_BITS 32
IngotError *ingot_writer_append(IngotWriter *writer, uint64_t sequence, const IngotBatch *batch);
void ingot_writer_delete(IngotWriter *writer, const int64_t *row_ids, size_t count, bool replaced);
void ingot_writer_clear(IngotWriter *writer);
void ingot_writer_index(IngotWriter *writer, const size_t *columns, size_t count);
typedef struct IngotSpool IngotSpool;
IngotSpool *ingot_spool_new(void);
void ingot_spool_free(IngotSpool *spool);
IngotError *ingot_spool_add(IngotSpool *spool, uint64_t sequence, const IngotBatch *batch);
void ingot_spool_sort(IngotSpool *spool);
size_t ingot_spool_count(const IngotSpool *spool);
uint64_t ingot_spool_rows(const IngotSpool *spool);
size_t ingot_spool_bytes(const IngotSpool *spool);
bool ingot_spool_spilled(const IngotSpool *spool);
uint64_t ingot_spool_sequence(const IngotSpool *spool, size_t index);
size_t ingot_spool_batch_rows(const IngotSpool *spool, size_t index);
IngotError *ingot_spool_get(IngotSpool *spool, size_t index, IngotBatch **batch);
IngotError *ingot_spool_take(IngotSpool *spool, size_t index, IngotBatch **batch);
#define INGOT_FORMAT_BYTES 64
const char *ingot_column_format(const IngotColumn *column, size_t row,
                                char buffer[INGOT_FORMAT_BYTES], size_t *length);
bool ingot_parse_boolean(const char *text, size_t length, bool *value);
bool ingot_parse_int(const char *text, size_t length, int64_t *value);
bool ingot_parse_double(const char *text, size_t length, double *value);
bool ingot_parse_date(const char *text, size_t length, int32_t *days);
bool ingot_parse_timestamp(const char *text, size_t length, int64_t *micros, bool *zoned);
#ifdef __SIZEOF_INT128__
bool ingot_parse_decimal(const char *text, size_t length, IngotType type, IngotWide *unscaled);
#endif
bool ingot_builder_parse(IngotBuilder *builder, const char *text, size_t length);
#define INGOT_MICROS_PER_SECOND INT64_C(1000000)
#define INGOT_MICROS_PER_DAY (86400 * INGOT_MICROS_PER_SECOND)
#define INGOT_FIRST_DAY (-719162)
#define INGOT_LAST_DAY 2932896
bool ingot_date_from_civil(int year, int month, int day, int32_t *days);
void ingot_date_to_civil(int32_t days, int *year, int *month, int *day);
#define INGOT_ABI_VERSION 1
typedef struct IngotBind IngotBind;
typedef struct IngotWork IngotWork;
typedef enum {
    INGOT_OPTION_TEXT,
    INGOT_OPTION_INT,
    INGOT_OPTION_BOOLEAN,
    INGOT_OPTION_CHOICE,
    INGOT_OPTION_PATH,
    INGOT_OPTION_SQL,
    INGOT_OPTION_LIST,
    INGOT_OPTION_MAP,
    INGOT_OPTION_ANY,
} IngotOptionType;
enum {
    INGOT_REQUIRED = 1 << 0,
    INGOT_MAIN = 1 << 1,
    INGOT_HOLDS_SQL = 1 << 2,
    INGOT_LOCATION = 1 << 3,
};
typedef struct {
    const char *name;
    IngotOptionType type;
    uint32_t flags;
    const char *fallback;
    const char *help;
    const char *choices;
} IngotOption;
typedef struct {
    const char *name;
    const char *usage;
    const char *help;
    IngotError *(*bind)(const IngotType *arguments, size_t count, IngotType *result);
    IngotError *(*evaluate)(const IngotColumn *const *arguments, size_t count, size_t rows,
                            IngotBuilder *result);
    size_t state_size;
    IngotError *(*update)(void *state, const IngotColumn *const *arguments, size_t row);
    IngotError *(*combine)(void *state, const void *other);
    IngotError *(*finish)(const void *state, IngotBuilder *result);
} IngotFunction;
enum {
    INGOT_PARALLEL = 1 << 0,
    INGOT_BALANCED = 1 << 1,
    INGOT_KEEPS_ORIGINS = 1 << 2,
    INGOT_REJECTS = 1 << 3,
    INGOT_PRUNES = 1 << 4,
    INGOT_INGESTS = 1 << 5,
    INGOT_SINK = 1 << 6,
    INGOT_ROW_BY_ROW = 1 << 7,
    INGOT_UNITES = 1 << 8,
    INGOT_KEEPS_HISTORY = 1 << 9,
};
typedef struct {
    uint32_t size;
    uint32_t abi_version;
    const char *name;
    const char *summary;
    const char *help;
    const char *example;
    const IngotOption *options;
    const char *inputs;
    uint32_t flags;
    size_t plan_size;
    size_t shared_size;
    size_t local_size;
    IngotError *(*bind)(IngotBind *bind, void *plan);
    IngotError *(*start)(IngotWork *work);
    IngotError *(*process)(IngotWork *work, const IngotBatch *batch);
    IngotError *(*advance)(IngotWork *work, size_t *tasks);
    IngotError *(*produce)(IngotWork *work, size_t task);
    void (*stop)(IngotWork *work);
    IngotError *(*publish)(IngotWork *work, bool committed);
    const IngotFunction *functions;
} IngotPlugin;
#define INGOT_PLUGIN(...)                                                                          \
    INGOT_EXPORT const IngotPlugin ingot_plugin = {                                                \
        .size = sizeof(IngotPlugin), .abi_version = INGOT_ABI_VERSION, __VA_ARGS__}
const IngotValue *ingot_option(IngotBind *bind, const char *name);
const char *ingot_option_text(IngotBind *bind, const char *name);
int64_t ingot_option_int(IngotBind *bind, const char *name);
bool ingot_option_boolean(IngotBind *bind, const char *name);
size_t ingot_option_choice(IngotBind *bind, const char *name);
IngotError *ingot_option_column(IngotBind *bind, const char *name, size_t *column);
IngotError *ingot_option_columns(IngotBind *bind, const char *name, const size_t **columns,
                                 size_t *count);
void *ingot_bind_alloc(IngotBind *bind, size_t bytes);
void *ingot_bind_keep(IngotBind *bind, void *object, void (*release)(void *));
size_t ingot_bind_input_count(const IngotBind *bind);
const IngotSchema *ingot_bind_input(const IngotBind *bind, size_t port);
const IngotSchema *ingot_bind_output(const IngotBind *bind);
size_t ingot_bind_add(IngotBind *bind, const char *name, IngotType type);
size_t ingot_bind_pass(IngotBind *bind, size_t port, size_t column, const char *name);
void ingot_bind_pass_all(IngotBind *bind, size_t port);
void ingot_bind_depend(IngotBind *bind, size_t output, size_t port, size_t column);
void ingot_bind_need(IngotBind *bind, size_t port, size_t column);
void ingot_bind_need_origins(IngotBind *bind);
void ingot_bind_flags(IngotBind *bind, uint32_t set, uint32_t clear);
void ingot_bind_first(IngotBind *bind, size_t port);
void ingot_bind_set_unique(IngotBind *bind, const size_t *columns, size_t count);
bool ingot_bind_is_unique(const IngotBind *bind, size_t port, const size_t *columns, size_t count);
void ingot_bind_set_not_null(IngotBind *bind, size_t output);
bool ingot_bind_is_not_null(const IngotBind *bind, size_t port, size_t column);
void ingot_bind_set_estimate(IngotBind *bind, uint64_t rows);
uint64_t ingot_bind_estimate(const IngotBind *bind, size_t port);
typedef struct IngotNode IngotNode;
IngotNode *ingot_bind_input_node(IngotBind *bind, size_t port);
IngotError *ingot_bind_stage(IngotBind *bind, const char *name, IngotValue *options,
                             IngotNode *const *inputs, size_t count, IngotNode **node);
void ingot_bind_connect(IngotBind *bind, size_t port, IngotNode *node);
void ingot_bind_become(IngotBind *bind, IngotNode *node);
const IngotSchema *ingot_node_schema(const IngotNode *node);
uint64_t ingot_node_estimate(const IngotNode *node);
void ingot_bind_explain(IngotBind *bind, bool analyze);
IngotError *ingot_bind_parameter(IngotBind *bind, const char *name, const IngotColumn **value);
const char *ingot_bind_time_zone(IngotBind *bind);
int64_t ingot_bind_now(IngotBind *bind);
int32_t ingot_bind_today(IngotBind *bind);
IngotError *ingot_bind_secret(IngotBind *bind, const char *variable, const char **secret);
const IngotFunction *ingot_bind_function(IngotBind *bind, const char *name);
void ingot_bind_watch(IngotBind *bind, const char *description);
const char *ingot_bind_run_id(const IngotBind *bind);
const char *ingot_bind_batch_id(const IngotBind *bind);
int64_t ingot_bind_run_time(const IngotBind *bind);
#define INGOT_LATEST (-1)
IngotError *ingot_bind_table(IngotBind *bind, const char *name, int64_t version,
                             const IngotTable **table);
IngotError *ingot_bind_table_at(IngotBind *bind, const char *name, int64_t micros,
                                const IngotTable **table);
IngotError *ingot_bind_new_rows(IngotBind *bind, const char *name, const IngotTable **table,
                                IngotScan **scan);
IngotError *ingot_bind_changes(IngotBind *bind, const char *name, const IngotTable **consumed,
                               const IngotTable **latest);
typedef enum {
    INGOT_TARGET_ADDS,
    INGOT_TARGET_REPLACES,
    INGOT_TARGET_DROPS,
} IngotTargetMode;
IngotError *ingot_bind_target(IngotBind *bind, const char *name, const char *operation,
                              IngotTargetMode mode, const IngotSchema *schema);
const IngotTable *ingot_bind_stored(IngotBind *bind);
IngotError *ingot_bind_state(IngotBind *bind, const char *name, const IngotTable **state);
IngotError *ingot_bind_companion(IngotBind *bind, const char *name, const IngotSchema *schema);
const void *ingot_work_plan(const IngotWork *work);
void *ingot_work_shared(const IngotWork *work);
void *ingot_work_local(const IngotWork *work);
size_t ingot_work_workers(const IngotWork *work);
size_t ingot_work_worker(const IngotWork *work);
void *ingot_work_local_of(const IngotWork *work, size_t worker);
size_t ingot_work_port(const IngotWork *work);
size_t ingot_work_round(const IngotWork *work);
uint64_t ingot_work_sequence(const IngotWork *work);
size_t ingot_work_batch_rows(const IngotWork *work);
const IngotSchema *ingot_work_output(const IngotWork *work);
bool ingot_work_needed(const IngotWork *work, size_t output);
bool ingot_work_origins_needed(const IngotWork *work);
bool ingot_work_cancelled(const IngotWork *work);
void ingot_work_enough(IngotWork *work);
IngotBatch *ingot_work_trim(const IngotWork *work, const IngotBatch *batch);
IngotError *ingot_emit(IngotWork *work, IngotBatch *batch);
typedef enum {
    INGOT_FILTERED,
    INGOT_SUPERSEDED,
    INGOT_WRITTEN,
} IngotFate;
void ingot_account(IngotWork *work, IngotFate fate, const IngotBatch *batch, const uint32_t *rows,
                   size_t count);
IngotError *ingot_reject(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                         size_t count, const IngotColumn *rules);
IngotError *ingot_reject_for(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                             size_t count, const char *rule);
IngotError *ingot_reject_raw(IngotWork *work, const IngotBatch *row, const char *raw, size_t length,
                             const char *rule);
void ingot_work_warn(IngotWork *work, const char *rule, uint64_t rows);
void ingot_work_notice(IngotWork *work, const char *format, ...) INGOT_PRINTF(2, 3);
void ingot_work_record(IngotWork *work, const char *list, IngotValue *item);
const char *ingot_work_describe_origin(IngotWork *work, int64_t origin);
int64_t ingot_work_origin_base(const IngotWork *work);
IngotWriter *ingot_work_writer(IngotWork *work);
IngotError *ingot_work_state(IngotWork *work, const char *name, const IngotSchema *schema,
                             IngotWriter **writer);
IngotError *ingot_work_companion(IngotWork *work, const char *name, IngotWriter **writer);
