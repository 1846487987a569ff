/* Types, and columns in Arrow's layout.
 *
 * Frozen: it only grows. */
#ifndef INGOT_COLUMN_H
#define INGOT_COLUMN_H

#include <ingot/base.h>

INGOT_BEGIN_DECLS

#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 IngotWide;
#endif

typedef enum {
    INGOT_BOOLEAN = 1, /* uint8_t, 0 or 1 */
    INGOT_INT,         /* int64_t */
    INGOT_DOUBLE,      /* double */
    INGOT_DECIMAL,     /* unscaled: int64_t up to 18 digits, else IngotWide */
    INGOT_STRING,      /* UTF-8 bytes, and rows + 1 offsets into them, the first of them 0 */
    INGOT_DATE,        /* int32_t days since 1970-01-01 */
    INGOT_TIMESTAMP,   /* int64_t microseconds since 1970-01-01 UTC */
} IngotTypeId;

typedef struct {
    uint8_t id; /* an IngotTypeId */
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

/* PostgreSQL's timestamp without time zone: a wall-clock time, held as if it were in UTC. The
 * arguments and results of a query in that dialect may have it, and no table does. */
static inline IngotType ingot_type_wall(void)
{
    IngotType type = {INGOT_TIMESTAMP, 1, 0};
    return type;
}

static inline bool ingot_type_is_wall(IngotType type)
{
    return type.id == INGOT_TIMESTAMP && type.precision == 1;
}

static inline bool ingot_type_equal(IngotType a, IngotType b)
{
    return a.id == b.id && a.precision == b.precision && a.scale == b.scale;
}

/* Bytes a value; 0 for strings. */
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

const char *ingot_type_name(IngotType type); /* lives as long as the process */
/* Takes our names and SQL's common ones (bigint, varchar, numeric(12, 2)), in any letter case. */
IngotError *ingot_type_parse(const char *text, IngotType *type);
/* The type that holds every value of both, if there is one: a wider decimal, a decimal for an int,
 * a timestamp for a date. */
bool ingot_type_widen(IngotType a, IngotType b, IngotType *wider);

typedef enum {
    INGOT_FLAT,
    INGOT_CONSTANT, /* every row is the one row of `dictionary` */
    INGOT_CODED,    /* `values` holds a uint32_t row of `dictionary` for each row */
} IngotForm;

/* Only the runtime allocates one, so it can grow. NULLs of a constant or coded column are rows of
 * its dictionary, which is flat, and may hold repeated and unused values. A NULL row's value is
 * initialised but means nothing. */
typedef struct IngotColumn {
    IngotType type;
    uint8_t form; /* an IngotForm */
    size_t rows;
    uint8_t *validity; /* a set bit for each row that is not NULL; NULL when no row is */
    void *values;
    uint32_t *offsets;
    struct IngotColumn *dictionary;
} IngotColumn;

/* A flat column for the caller to fill. `text_bytes` is the room for a string column's bytes. */
IngotColumn *ingot_column_new(IngotType type, size_t rows, size_t text_bytes);
/* A coded column whose codes the caller fills. */
IngotColumn *ingot_column_new_coded(const IngotColumn *dictionary, size_t rows);
IngotColumn *ingot_column_new_constant(const IngotColumn *from, size_t row, size_t rows);
IngotColumn *ingot_column_new_nulls(IngotType type, size_t rows); /* constant */
/* While filling a flat column: its validity bits, made all set at the first call. */
uint8_t *ingot_column_validity(IngotColumn *column);
void ingot_column_set_null(IngotColumn *column, size_t row);

IngotColumn *ingot_column_ref(const IngotColumn *column);
void ingot_column_unref(IngotColumn *column); /* every unref and free takes NULL */
size_t ingot_column_bytes(const IngotColumn *column);

/* In a list of rows to take: a NULL. */
#define INGOT_NO_ROW UINT32_MAX

IngotColumn *ingot_column_flatten(const IngotColumn *column);
/* These keep the form where they can. */
IngotColumn *ingot_column_take(const IngotColumn *column, const uint32_t *rows, size_t count);
IngotColumn *ingot_column_slice(const IngotColumn *column, size_t first, size_t count);
IngotColumn *ingot_column_concat(const IngotColumn *const *columns, size_t count);
/* The same values in a type that ingot_type_widen gave, or ints as the nearest doubles. */
IngotColumn *ingot_column_widen(const IngotColumn *column, IngotType wider);

/* Whether a double holds it exactly. */
bool ingot_int_is_double(int64_t value);

/* Orders two cells of one type: NULL first, text by code point, NaN last. */
int ingot_column_compare(const IngotColumn *a, size_t a_row, const IngotColumn *b, size_t b_row);

static inline bool ingot_bit(const uint8_t *bits, size_t index)
{
    return (bits[index >> 3] >> (index & 7)) & 1;
}

/* Says that `accessor` does not suit the column, and aborts. */
void ingot_column_mistaken(const IngotColumn *column, const char *accessor);

static inline void *ingot_column_checked(const IngotColumn *column, IngotTypeId id, size_t width,
                                         const char *accessor)
{
    if (column->form != INGOT_FLAT || column->type.id != id ||
        ingot_type_width(column->type) != width) {
        ingot_column_mistaken(column, accessor);
    }
    return id == INGOT_STRING ? (void *)column->offsets : column->values;
}

/* The buffer of a flat column, to read, or to fill while it is new. Each checks the column's form
 * and type, so call it once a batch: const int64_t *ids = ingot_column_ints(column); */
#define INGOT_ACCESSOR(name, Value, id, width)                                                     \
    static inline Value *name(const IngotColumn *column) /* NOLINT: Value is a type */             \
    {                                                                                              \
        return (Value *)ingot_column_checked(column, id, width, #name);                            \
    }

INGOT_ACCESSOR(ingot_column_booleans, uint8_t, INGOT_BOOLEAN, 1)
INGOT_ACCESSOR(ingot_column_ints, int64_t, INGOT_INT, 8)
INGOT_ACCESSOR(ingot_column_doubles, double, INGOT_DOUBLE, 8)
INGOT_ACCESSOR(ingot_column_decimals, int64_t, INGOT_DECIMAL, 8) /* of up to 18 digits */
INGOT_ACCESSOR(ingot_column_dates, int32_t, INGOT_DATE, 4)
INGOT_ACCESSOR(ingot_column_timestamps, int64_t, INGOT_TIMESTAMP, 8)
INGOT_ACCESSOR(ingot_column_offsets, uint32_t, INGOT_STRING, 0)
#ifdef __SIZEOF_INT128__
INGOT_ACCESSOR(ingot_column_wides, IngotWide, INGOT_DECIMAL, 16) /* of more digits */
#endif

/* With INGOT_CHECK_TYPES defined, the calls for one cell check its type too. */
#ifdef INGOT_CHECK_TYPES
#define INGOT_CHECK_TYPE(column, suits)                                                            \
    ((suits) ? (void)0 : ingot_column_mistaken(column, __func__))
#else
#define INGOT_CHECK_TYPE(column, suits) ((void)0)
#endif

/* The flat column that holds the cell, with `*row` changed to its row there. */
static inline const IngotColumn *ingot_column_locate(const IngotColumn *column, size_t *row)
{
    if (column->form == INGOT_FLAT) {
        return column;
    }
    *row = column->form == INGOT_CODED ? ((const uint32_t *)column->values)[*row] : 0;
    return column->dictionary;
}

/* One cell of a column in any form. Kernels read the buffers instead. */
static inline bool ingot_column_is_null(const IngotColumn *column, size_t row)
{
    column = ingot_column_locate(column, &row);
    return column->validity && !ingot_bit(column->validity, row);
}

/* A boolean, int, date, timestamp, or unscaled decimal of up to 18 digits. */
static inline int64_t ingot_column_int(const IngotColumn *column, size_t row)
{
    INGOT_CHECK_TYPE(column, column->type.id != INGOT_DOUBLE && column->type.id != INGOT_STRING &&
                                 column->type.precision <= INGOT_NARROW_PRECISION);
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
    INGOT_CHECK_TYPE(column, column->type.id == INGOT_DOUBLE);
    column = ingot_column_locate(column, &row);
    return ((const double *)column->values)[row];
}

/* Not terminated by a zero byte. */
static inline const char *ingot_column_text(const IngotColumn *column, size_t row, size_t *length)
{
    INGOT_CHECK_TYPE(column, column->type.id == INGOT_STRING);
    column = ingot_column_locate(column, &row);
    *length = column->offsets[row + 1] - column->offsets[row];
    return (const char *)column->values + column->offsets[row];
}

/* Builds a flat column a value at a time. */
typedef struct IngotBuilder IngotBuilder;

IngotBuilder *ingot_builder_new(IngotType type);
void ingot_builder_null(IngotBuilder *builder);
void ingot_builder_int(IngotBuilder *builder, int64_t value); /* any type but double and string */
void ingot_builder_double(IngotBuilder *builder, double value);
void ingot_builder_text(IngotBuilder *builder, const char *text, size_t length);
void ingot_builder_string(IngotBuilder *builder, const char *text); /* NULL adds a NULL */
void ingot_builder_copy(IngotBuilder *builder, const IngotColumn *column, size_t row);
/* The rows so far, until the next call on the builder. */
const IngotColumn *ingot_builder_peek(const IngotBuilder *builder);
IngotColumn *ingot_builder_finish(IngotBuilder *builder); /* `builder` is consumed */
void ingot_builder_free(IngotBuilder *builder);

#ifdef __SIZEOF_INT128__
/* As ingot_column_int, and any decimal. */
static inline IngotWide ingot_column_wide(const IngotColumn *column, size_t row)
{
    if (column->type.precision <= INGOT_NARROW_PRECISION) {
        return ingot_column_int(column, row);
    }
    column = ingot_column_locate(column, &row);
    return ((const IngotWide *)column->values)[row];
}

void ingot_builder_wide(IngotBuilder *builder, IngotWide value);
IngotWide ingot_power_of_ten(int exponent); /* 0 to 38 */
#endif

INGOT_END_DECLS

#endif
