/* What a kernel works with. */
#ifndef EXPR_KERNEL_H
#define EXPR_KERNEL_H

#include "node.h"

#include <ingot/sqlstate.h>

typedef struct {
    IngotColumn *column; /* flat */
    const void *values;
    const uint32_t *offsets;
    size_t mask; /* of row numbers: 0 for a constant, which has one row. Never all operands. */
    const uint32_t *codes; /* with BY_CODES, maybe: each row's place in `column` */
} Operand;

struct Call {
    const IngotExpr *expr;
    size_t rows; /* at least one */
    Operand *operands;
    size_t count;

    IngotColumn *result;
    uint8_t *validity; /* the result's, which starts without the rows that have a NULL operand */
    IngotError *error;

    char *text; /* of a text result, so far */
    size_t length, room;
    GHashTable *compiled;
    const void *last_compiled;
    size_t last_row;
    void *scratch; /* the kernel's own */
};

typedef struct {
    const char *bytes;
    size_t length;
} Text;

void *expr_start_result(Call *call); /* the values to fill */
void expr_finish_text(Call *call, const uint32_t *offsets);
bool expr_grow_text(Call *call, size_t bytes);
void expr_give_null(Call *call, size_t row);
/* Ends the call with an error that shows the row's operands, or gives NULL if it is lenient.
 * Returns 0, for a row function to return. */
int expr_fail_as(Call *call, size_t row, const char *sqlstate, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define expr_fail(call, row, ...) expr_fail_as(call, row, INGOT_BAD_DATA, __VA_ARGS__)
int expr_overflow(Call *call, size_t row);
const void *expr_compile_row(Call *call, size_t row);
IngotError *expr_compile(const Compiler *compiler, Text text, int variant, void **compiled);

static inline bool is_live(const Call *call, size_t row)
{
    return !call->validity || ingot_bit(call->validity, row);
}

#define VALUE_AT(Type, call, index, row)                                                           \
    (((const Type *)(call)->operands[index].values)[(row) & (call)->operands[index].mask])

static inline int64_t int_at(const Call *call, size_t index, size_t row)
{
    return VALUE_AT(int64_t, call, index, row);
}

static inline int32_t date_at(const Call *call, size_t index, size_t row)
{
    return VALUE_AT(int32_t, call, index, row);
}

static inline double double_at(const Call *call, size_t index, size_t row)
{
    return VALUE_AT(double, call, index, row);
}

static inline bool is_wide(IngotType type)
{
    return type.precision > INGOT_NARROW_PRECISION;
}

static inline IngotType type_at(const Call *call, size_t index)
{
    return call->operands[index].column->type;
}

/* An int or any decimal. */
static inline IngotWide wide_at(const Call *call, size_t index, size_t row)
{
    return is_wide(type_at(call, index)) ? VALUE_AT(IngotWide, call, index, row)
                                         : int_at(call, index, row);
}

static inline bool null_at(const Call *call, size_t index, size_t row)
{
    const Operand *operand = &call->operands[index];
    return operand->column->validity && !ingot_bit(operand->column->validity, row & operand->mask);
}

static inline Text text_at(const Call *call, size_t index, size_t row)
{
    const Operand *operand = &call->operands[index];
    const uint32_t *offsets = operand->offsets + (row & operand->mask);
    return (Text){(const char *)operand->values + offsets[0], offsets[1] - offsets[0]};
}

/* A timestamp on the pipeline's wall clock. */
static inline int64_t wall_at(const Call *call, size_t index, size_t row)
{
    int64_t micros = int_at(call, index, row);
    return call->expr->zone ? ingot_zone_to_wall(call->expr->zone, micros) : micros;
}

/* NULL if it failed. */
static inline const void *compiled_at(Call *call, size_t row)
{
    return call->expr->data ? call->expr->data : expr_compile_row(call, row);
}

static inline int64_t checked_time(Call *call, size_t row, IngotWide micros)
{
    bool fits = micros == (int64_t)micros && ingot_time_in_range((int64_t)micros);
    return fits ? (int64_t)micros : expr_overflow(call, row);
}

static inline int32_t checked_date(Call *call, size_t row, IngotWide days)
{
    bool fits = days >= INGOT_FIRST_DAY && days <= INGOT_LAST_DAY;
    return fits ? (int32_t)days : expr_overflow(call, row);
}

static inline int64_t time_from_wall(Call *call, size_t row, int64_t wall)
{
    const IngotZone *zone = call->expr->zone;
    return checked_time(call, row, zone ? ingot_zone_from_wall(zone, wall) : wall);
}

static inline Text text_from(Text text, size_t offset)
{
    return (Text){text.bytes + offset, text.length - offset};
}

static inline bool text_equal(Text a, Text b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

/* The offset of the first `part`, or SIZE_MAX. In short text, memmem's set-up costs the most. */
static inline size_t find(Text text, Text part)
{
    typedef char Bytes __attribute__((vector_size(16)));
    if (part.length > 2 * sizeof(Bytes) || !part.length) {
        const char *found = memmem(text.bytes, text.length, part.bytes, part.length);
        return found ? (size_t)(found - text.bytes) : SIZE_MAX;
    }
    size_t last = part.length - 1, at = 0;
    while (at + last < text.length) {
        /* Leaps to the next place where the first and the last byte agree. */
        if (at + last + sizeof(Bytes) <= text.length) {
            Bytes firsts, lasts;
            uint64_t halves[2];
            memcpy(&firsts, text.bytes + at, sizeof firsts);
            memcpy(&lasts, text.bytes + at + last, sizeof lasts);
            firsts = (Bytes)((firsts == part.bytes[0]) & (lasts == part.bytes[last]));
            memcpy(halves, &firsts, sizeof halves);
            if (!(halves[0] | halves[1])) {
                at += sizeof(Bytes);
                continue;
            }
            size_t half = !halves[0];
            at += half * 8 + (size_t)__builtin_ctzll(GUINT64_FROM_LE(halves[half])) / 8;
        }
        if ((text.bytes[at] == part.bytes[0]) & (text.bytes[at + last] == part.bytes[last]) &&
            (last < 2 || memcmp(text.bytes + at, part.bytes, last) == 0)) {
            return at;
        }
        at++;
    }
    return SIZE_MAX;
}

static inline bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Eight bytes of a column, whose padding allows that anywhere. */
static inline uint64_t load_word(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#define HIGH_BITS UINT64_C(0x8080808080808080)

/* The bytes in the first `count` characters of a column's text. */
static inline size_t skip_characters(Text text, uint64_t count)
{
    size_t at = 0;
    while (count && at < text.length) {
        if (load_word(text.bytes + at) & HIGH_BITS) {
            at += (size_t)g_utf8_skip[(uint8_t)text.bytes[at]];
            count--;
        } else {
            at += MIN(count, 8);
            count -= MIN(count, 8);
        }
    }
    return MIN(at, text.length);
}

static inline int64_t count_characters(Text text)
{
    size_t count = text.length;
    for (size_t at = 0; at < text.length; at += 8) {
        if (load_word(text.bytes + at) & HIGH_BITS) {
            for (size_t i = at; i < MIN(at + 8, text.length); i++) {
                count -= is_continuation(text.bytes[i]);
            }
        }
    }
    return (int64_t)count;
}

/* Where `bytes` more of a text result may be written; NULL if the call has failed. */
static inline char *reserve(Call *call, size_t bytes)
{
    bool fits = bytes <= call->room - call->length || expr_grow_text(call, bytes);
    return fits ? call->text + call->length : NULL;
}

static inline void put_bytes(Call *call, const char *bytes, size_t length)
{
    char *to = reserve(call, length);
    if (to) {
        memcpy(to, bytes, length);
        call->length += length;
    }
}

/* Text that lies in a column. Both sides are padded, so a short one is a copy of fixed size. */
static inline void put_text(Call *call, Text text)
{
    if (text.length <= 32 && text.length <= call->room - call->length) {
        memcpy(call->text + call->length, text.bytes, 32);
        call->length += text.length;
    } else {
        put_bytes(call, text.bytes, text.length);
    }
}

static inline void put_character(Call *call, gunichar character)
{
    char bytes[6];
    put_bytes(call, bytes, (size_t)g_unichar_to_utf8(character, bytes));
}

static inline char *write_hexadecimal(char *to, const uint8_t *bytes, size_t count,
                                      const char digits[16])
{
    for (size_t i = 0; i < count; i++) {
        *to++ = digits[bytes[i] >> 4];
        *to++ = digits[bytes[i] & 15];
    }
    return to;
}

/* Each of these macros defines a kernel from the body that follows it, which is inlined into the
 * loop and gets `call` and a `row` with no NULL operand. */

/* The body returns the row's value. */
#define ROW_KERNEL(Type, name)                                                                     \
    static inline Type name##_row(Call *call, size_t row);                                         \
    static void name(Call *call)                                                                   \
    {                                                                                              \
        Type *values = expr_start_result(call);                                                    \
        for (size_t row = 0; row < call->rows && !call->error; row++) {                            \
            values[row] = is_live(call, row) ? name##_row(call, row) : 0;                          \
        }                                                                                          \
    }                                                                                              \
    static inline Type name##_row(Call *call, size_t row)

/* As ROW_KERNEL, for an int or a decimal of either width. */
#define EXACT_KERNEL(name)                                                                         \
    static inline IngotWide name##_row(Call *call, size_t row);                                    \
    static void name(Call *call)                                                                   \
    {                                                                                              \
        void *values = expr_start_result(call);                                                    \
        bool wide = is_wide(call->expr->type);                                                     \
        for (size_t row = 0; row < call->rows && !call->error; row++) {                            \
            IngotWide value = is_live(call, row) ? name##_row(call, row) : 0;                      \
            if (wide) {                                                                            \
                ((IngotWide *)values)[row] = value;                                                \
            } else {                                                                               \
                ((int64_t *)values)[row] =                                                         \
                    value == (int64_t)value ? (int64_t)value : expr_overflow(call, row);           \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static inline IngotWide name##_row(Call *call, size_t row)

/* The body puts the row's text. */
#define TEXT_KERNEL(name)                                                                          \
    static inline void name##_row(Call *call, size_t row);                                         \
    static void name(Call *call)                                                                   \
    {                                                                                              \
        ingot_autofree uint32_t *offsets = ingot_alloc((call->rows + 1) * sizeof *offsets);        \
        expr_grow_text(call, call->rows * 16);                                                     \
        offsets[0] = 0;                                                                            \
        for (size_t row = 0; row < call->rows && !call->error; row++) {                            \
            if (is_live(call, row)) {                                                              \
                name##_row(call, row);                                                             \
            }                                                                                      \
            offsets[row + 1] = (uint32_t)call->length;                                             \
        }                                                                                          \
        expr_finish_text(call, offsets);                                                           \
    }                                                                                              \
    static inline void name##_row(Call *call, size_t row)

/* Runs a statement for every row, NULL or not, with `a` and `b` as its two operands, in loops that
 * the compiler can vectorise. */
#define FOR_EACH_PAIR(Type, call, statement)                                                       \
    do {                                                                                           \
        const Type *restrict as = (call)->operands[0].values;                                      \
        const Type *restrict bs = (call)->operands[1].values;                                      \
        size_t rows = (call)->rows;                                                                \
        Type a = as[0], b = bs[0];                                                                 \
        if (!(call)->operands[1].mask) {                                                           \
            for (size_t row = 0; row < rows; row++) {                                              \
                a = as[row];                                                                       \
                statement;                                                                         \
            }                                                                                      \
        } else if (!(call)->operands[0].mask) {                                                    \
            for (size_t row = 0; row < rows; row++) {                                              \
                b = bs[row];                                                                       \
                statement;                                                                         \
            }                                                                                      \
        } else {                                                                                   \
            for (size_t row = 0; row < rows; row++) {                                              \
                a = as[row];                                                                       \
                b = bs[row];                                                                       \
                statement;                                                                         \
            }                                                                                      \
        }                                                                                          \
    } while (0)

/* cast.c: the digits that a double prints as, rounded half away from zero. */
bool expr_double_digits(const Call *call, size_t row, IngotType type, IngotWide *unscaled);

#endif
