#include "collector.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

#define SHORT_BYTES 16 /* a value up to this long is its own key */
#define LONGEST_CODED 200

/* A flat string column that is still growing. */
typedef struct {
    char *bytes;
    uint32_t *offsets;
    uint32_t *nulls; /* their rows */
    size_t rows;
    size_t null_count;
    size_t rows_room;
    size_t bytes_room;
} Strings;

typedef struct {
    uint64_t low;
    uint64_t high;
    uint32_t length;
} Key;

struct CsvCollector {
    Strings flat;
    bool coding;
    size_t most_codes;
    uint32_t *codes;
    size_t rows; /* of codes */
    size_t codes_room;
    Strings entries;
    Key *keys;       /* of the entries */
    uint16_t *slots; /* codes, from 1 */
    int slot_bits;
    IngotColumn *dictionary; /* the entries when last taken */
};

static void strings_add(Strings *strings, const CsvValue *values, size_t count)
{
    size_t used = strings->rows ? strings->offsets[strings->rows] : 0;
    size_t needed = used;
    for (size_t i = 0; i < count; i++) {
        needed += values[i].length == CSV_NULL ? 0 : values[i].length;
    }
    if (needed >= strings->bytes_room) {
        strings->bytes_room = needed + needed / 2 + 1;
        strings->bytes = ingot_realloc(strings->bytes, strings->bytes_room);
    }
    if (strings->rows + count >= strings->rows_room) {
        strings->rows_room = 2 * (strings->rows + count) + 1;
        strings->offsets = ingot_realloc(strings->offsets, strings->rows_room * sizeof(uint32_t));
        strings->nulls = ingot_realloc(strings->nulls, strings->rows_room * sizeof(uint32_t));
        strings->offsets[0] = 0;
    }
    char *bytes = strings->bytes;
    uint32_t *ends = strings->offsets + strings->rows + 1;
    for (size_t i = 0; i < count; i++) {
        CsvValue value = values[i];
        if (value.length <= 2 * SHORT_BYTES) {
            memcpy(bytes + used, value.text, 2 * SHORT_BYTES); /* both sides are padded */
            used += value.length;
        } else if (value.length == CSV_NULL) {
            strings->nulls[strings->null_count++] = (uint32_t)(strings->rows + i);
        } else {
            memcpy(bytes + used, value.text, value.length);
            used += value.length;
        }
        ends[i] = (uint32_t)used;
    }
    strings->rows += count;
}

static IngotColumn *strings_column(const Strings *strings)
{
    size_t bytes = strings->offsets[strings->rows];
    IngotColumn *column = ingot_column_new(ingot_type(INGOT_STRING), strings->rows, bytes);
    memcpy(column->values, strings->bytes, bytes);
    memcpy(column->offsets, strings->offsets, (strings->rows + 1) * sizeof(uint32_t));
    for (size_t i = 0; i < strings->null_count; i++) {
        ingot_column_set_null(column, strings->nulls[i]);
    }
    return column;
}

static void strings_clear(Strings *strings)
{
    ingot_free(strings->bytes);
    ingot_free(strings->offsets);
    ingot_free(strings->nulls);
}

static inline Key key_of(CsvValue value)
{
    /* Sixteen set bytes, then sixteen clear: a window on them keeps a value's own bytes. */
    static const uint64_t masks[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
    Key key = {.length = value.length};
    if (value.length <= SHORT_BYTES) {
        uint64_t words[2];
        uint64_t mask[2];
        memcpy(words, value.text, sizeof words);
        memcpy(mask, (const char *)masks + SHORT_BYTES - value.length, sizeof mask);
        key.low = words[0] & mask[0];
        key.high = words[1] & mask[1];
    } else if (value.length != CSV_NULL) {
        key.low = XXH3_64bits(value.text, value.length);
    }
    return key;
}

static inline bool is_entry(const CsvCollector *collector, size_t code, Key key, CsvValue value)
{
    const Key *entry = &collector->keys[code];
    if ((entry->low ^ key.low) | (entry->high ^ key.high) | (entry->length ^ key.length)) {
        return false;
    }
    return key.length <= SHORT_BYTES || key.length == CSV_NULL ||
           memcmp(collector->entries.bytes + collector->entries.offsets[code], value.text,
                  key.length) == 0;
}

/* Returns how many values it coded: fewer than `count` once the dictionary is full. */
static size_t add_codes(CsvCollector *collector, const CsvValue *values, size_t count)
{
    if (collector->rows + count > collector->codes_room) {
        collector->codes_room = 2 * (collector->rows + count);
        collector->codes =
            ingot_realloc(collector->codes, collector->codes_room * sizeof(uint32_t));
    }
    uint32_t *codes = collector->codes + collector->rows;
    uint16_t *slots = collector->slots;
    int shift = 64 - collector->slot_bits;
    size_t last_slot = ((size_t)1 << collector->slot_bits) - 1;
    size_t done = 0;
    for (; done < count; done++) {
        CsvValue value = values[done];
        Key key = key_of(value);
        uint64_t mixed = key.low * UINT64_C(0x9E3779B97F4A7C15) + key.high;
        size_t slot = ((mixed ^ (mixed >> 32)) * UINT64_C(0xD6E8FEB86659FD93)) >> shift;
        while (slots[slot] && !is_entry(collector, slots[slot] - 1U, key, value)) {
            slot = (slot + 1) & last_slot;
        }
        if (!slots[slot]) {
            if (collector->entries.rows == collector->most_codes ||
                (value.length > LONGEST_CODED && value.length != CSV_NULL)) {
                break;
            }
            collector->keys[collector->entries.rows] = key;
            strings_add(&collector->entries, &values[done], 1);
            slots[slot] = (uint16_t)collector->entries.rows;
        }
        codes[done] = slots[slot] - 1U;
    }
    collector->rows += done;
    return done;
}

static void stop_coding(CsvCollector *collector)
{
    const Strings *entries = &collector->entries;
    for (size_t row = 0; row < collector->rows; row++) {
        uint32_t code = collector->codes[row];
        CsvValue value = {entries->bytes + entries->offsets[code], collector->keys[code].length};
        strings_add(&collector->flat, &value, 1);
    }
    collector->rows = 0;
    collector->coding = false;
}

void csv_collector_add(CsvCollector *collector, const CsvValue *values, size_t count)
{
    size_t coded = 0;
    if (collector->coding) {
        coded = add_codes(collector, values, count);
        if (coded == count) {
            return;
        }
        stop_coding(collector);
    }
    strings_add(&collector->flat, values + coded, count - coded);
}

IngotColumn *csv_collector_take(CsvCollector *collector)
{
    if (!collector->coding) {
        IngotColumn *column = strings_column(&collector->flat);
        collector->flat.rows = collector->flat.null_count = 0;
        return column;
    }
    if (!collector->dictionary || collector->dictionary->rows != collector->entries.rows) {
        ingot_column_unref(collector->dictionary);
        collector->dictionary = strings_column(&collector->entries);
    }
    IngotColumn *column = ingot_column_new_coded(collector->dictionary, collector->rows);
    memcpy(column->values, collector->codes, collector->rows * sizeof(uint32_t));
    collector->rows = 0;
    return column;
}

void csv_collector_restart(CsvCollector *collector)
{
    g_clear_pointer(&collector->dictionary, ingot_column_unref);
    collector->entries.rows = collector->entries.null_count = 0;
    collector->coding = collector->most_codes > 0;
    memset(collector->slots, 0, sizeof(uint16_t) << collector->slot_bits);
}

CsvCollector *csv_collector_new(size_t most_codes)
{
    CsvCollector *collector = g_new0(CsvCollector, 1);
    collector->most_codes = most_codes;
    collector->slot_bits = (int)g_bit_storage(most_codes) + 1;
    collector->slots = ingot_alloc(sizeof(uint16_t) << collector->slot_bits);
    collector->keys = ingot_alloc(most_codes * sizeof(Key));
    csv_collector_restart(collector);
    return collector;
}

void csv_collector_free(CsvCollector *collector)
{
    if (collector) {
        strings_clear(&collector->flat);
        strings_clear(&collector->entries);
        ingot_column_unref(collector->dictionary);
        ingot_free(collector->codes);
        ingot_free(collector->keys);
        ingot_free(collector->slots);
        g_free(collector);
    }
}
