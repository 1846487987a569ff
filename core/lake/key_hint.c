/* Finds keys by the cheapest means that a part offers: its bounds, its stored key hashes, the
 * numbers in its texts, and last the hashes of the decoded keys. */
#include "lake/key_hint.h"

#include "lake/pattern.h"

#define FEW_KEYS 65536 /* a hint of more is given up when memory is short */

struct KeyHint {
    size_t count;
    Range *ranges; /* each column, with its least and greatest key; NULL is least */
    bool given_up;
    size_t keys;
    Ids hashes;
    Ids numbers; /* of a key that is one text */
    IdSet hash_set;
    IdSet number_set;
};

KeyHint *key_hint_new(const size_t *columns, size_t count)
{
    KeyHint *hint = g_new0(KeyHint, 1);
    hint->count = count;
    hint->ranges = g_new0(Range, count);
    for (size_t i = 0; i < count; i++) {
        hint->ranges[i].column = columns[i];
    }
    return hint;
}

void key_hint_free(KeyHint *hint)
{
    for (size_t i = 0; i < hint->count; i++) {
        range_clear(&hint->ranges[i]);
    }
    ids_clear(&hint->hashes);
    ids_clear(&hint->numbers);
    id_set_clear(&hint->hash_set);
    id_set_clear(&hint->number_set);
    g_free(hint->ranges);
    g_free(hint);
}

bool key_hint_is_on(const KeyHint *hint, const size_t *columns, size_t count)
{
    bool same = count == hint->count;
    for (size_t i = 0; same && i < count; i++) {
        same = columns[i] == hint->ranges[i].column;
    }
    return same;
}

/* `sign` is -1 for a least value, and 1 for a greatest. */
static void push_end(IngotColumn **end, const IngotColumn *keys, int sign)
{
    const IngotColumn *best = *end ? *end : keys;
    size_t best_row = 0;
    for (size_t row = 0; row < keys->rows; row++) {
        if (ingot_column_compare(keys, row, best, best_row) * sign > 0) {
            best = keys;
            best_row = row;
        }
    }
    if (best == keys) {
        ingot_column_unref(*end);
        *end = ingot_column_take(keys, &(uint32_t){best_row}, 1);
    }
}

static void add_numbers(Ids *numbers, const IngotColumn *texts)
{
    int64_t *added = ids_extend(numbers, texts->rows);
    for (size_t row = 0; row < texts->rows; row++) {
        size_t length = 0;
        const char *text = ingot_column_text(texts, row, &length);
        added[row] = ingot_column_is_null(texts, row) ? 0 : pattern_number(text, length);
    }
}

void key_hint_add(KeyHint *hint, const IngotColumn *const *keys, bool indexed)
{
    size_t rows = keys[0]->rows;
    hint->keys += rows;
    hint->given_up |= hint->keys > FEW_KEYS && ingot_memory_tight(8 * hint->keys * sizeof(int64_t));
    if (hint->given_up) {
        ids_clear(&hint->hashes);
        ids_clear(&hint->numbers);
    } else if (rows) {
        key_hashes(keys, hint->count, ids_extend(&hint->hashes, rows));
        if (!indexed && hint->count == 1 && keys[0]->type.id == INGOT_STRING) {
            add_numbers(&hint->numbers, keys[0]);
        }
        for (size_t i = 0; i < hint->count; i++) {
            push_end(&hint->ranges[i].low, keys[i], -1);
            push_end(&hint->ranges[i].high, keys[i], 1);
        }
    }
}

void key_hint_seal(KeyHint *hint)
{
    if (hint->hashes.count) {
        hint->hash_set = id_set_of(&hint->hashes);
    }
    if (hint->numbers.count) {
        hint->number_set = id_set_of(&hint->numbers);
    }
    ids_clear(&hint->hashes);
    ids_clear(&hint->numbers);
}

static bool within_bounds(const KeyHint *hint, const IngotTable *table, const Part *part)
{
    bool admits = true;
    for (size_t i = 0; admits && i < hint->count; i++) {
        const Range *range = &hint->ranges[i];
        admits = ingot_column_is_null(range->low, 0) || part_may_hold(table, part, range);
    }
    return admits;
}

static IngotError *filter_by_hash(const KeyHint *hint, Reader *reader)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    for (size_t i = 0; i < hint->count; i++) {
        IngotColumn *values = NULL;
        INGOT_TRY(reader_read_column(reader, hint->ranges[i].column, &values));
        g_ptr_array_add(keys, values);
    }
    ingot_autofree int64_t *hashes = ingot_alloc(reader->count * sizeof(int64_t));
    key_hashes((const IngotColumn *const *)keys->pdata, keys->len, hashes);
    reader_filter_values(reader, hashes, &hint->hash_set);
    return NULL;
}

size_t key_hint_first_column(const KeyHint *hint, const IngotTable *table, const Part *part)
{
    if (!hint->keys || !within_bounds(hint, table, part)) {
        return INGOT_NO_COLUMN;
    }
    g_autofree size_t *columns = g_new(size_t, hint->count);
    for (size_t i = 0; i < hint->count; i++) {
        columns[i] = hint->ranges[i].column;
    }
    return part_has_index(table, part, columns, hint->count)
               ? ingot_schema_count(table->schema) + HIDDEN_KEY_HASH
               : *columns;
}

IngotError *key_hint_filter(const KeyHint *hint, Reader *reader)
{
    if (hint->given_up || !reader->count || !reader->part->segment) {
        return NULL;
    }
    INGOT_TRY(hint->keys ? segment_load(reader->part->segment) : NULL);
    size_t column = key_hint_first_column(hint, reader->table, reader->part);
    if (column == INGOT_NO_COLUMN) {
        reader->count = 0;
        return NULL;
    }
    if (column != hint->ranges[0].column) {
        return reader_filter_numbers(reader, column, &hint->hash_set);
    }
    return hint->number_set.slots && part_has_patterns(reader->table, reader->part, column)
               ? reader_filter_numbers(reader, column, &hint->number_set)
               : filter_by_hash(hint, reader);
}
