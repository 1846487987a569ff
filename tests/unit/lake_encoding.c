/* Random columns of every type and shape come back from a segment as they went in. */
#include "lake/pattern.h"
#include "lake_support.h"

#include <math.h>

enum {
    SHAPES = 8
};

static uint64_t random_bits(GRand *random, int bits)
{
    uint64_t word = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bits ? word >> (64 - bits) : 0;
}

static int64_t random_int(GRand *random, int shape, int bits, size_t row)
{
    switch (shape) {
    case 0:
        return INT64_MIN;
    case 1:
        return 1000 - 7 * (int64_t)row;
    case 2:
        return (INT64_C(5) << 36) + 84 * (int64_t)row + g_rand_int_range(random, 0, 40);
    case 3:
        return INT64_C(1700000000000000) + (int64_t)random_bits(random, 22) * 1000000;
    case 4: /* whole seconds, but for one row that no sample sees */
        return -(int64_t)random_bits(random, 22) * 1000000 + (row == 1);
    case 5:
        return g_rand_boolean(random) ? INT64_MAX : INT64_MIN;
    case 6:
        return row % 500 ? 3 : (int64_t)random_bits(random, 30);
    default:
        return (int64_t)(random_bits(random, bits) - 12345);
    }
}

static void add_text(IngotBuilder *builder, GRand *random, int shape, size_t row)
{
    static const char *const words[] = {"", "EUR", "Zürich", "a\"b", "007", "0"};
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned long number = (unsigned long)random_bits(random, 60);
    if (shape == 0 || shape == 1) {
        g_string_append(text, words[shape ? number % G_N_ELEMENTS(words) : 2]);
    } else if (shape == 2) {
        g_string_printf(text, "TXN%09lu", number % 1000000000);
    } else if (shape == 3) {
        g_string_printf(text, "%s%lu.%02lu", row % 9 ? "" : "-", number >> (row % 57), row % 100);
    } else if (shape == 4) {
        g_string_printf(text, "%0*lu é %*s9", (int)(row % 16), number % 1000, (int)(row % 14), "");
    } else if (shape == 5) {
        g_string_printf(text, "a long name that many rows share, number %lu", number % 700);
    }
    for (size_t i = shape >= 6 ? number % 40 : 0; i > 0; i--) {
        g_string_append_c(text, (char)g_rand_int_range(random, shape == 6 ? 0 : 'a', 'e'));
    }
    ingot_builder_text(builder, text->str, text->len);
}

static void add_cell(IngotBuilder *builder, IngotType type, GRand *random, int shape, int bits,
                     size_t row)
{
    static const double reals[] = {0.0, -1.5, INFINITY, NAN, 1e-310};
    int64_t number = random_int(random, shape, bits, row);
    if (type.id == INGOT_STRING) {
        add_text(builder, random, shape, row);
    } else if (type.id == INGOT_DOUBLE) {
        ingot_builder_double(builder, shape == 5 ? reals[row % 5] : (double)number / 3);
    } else if (type.precision > INGOT_NARROW_PRECISION) {
        ingot_builder_wide(builder, (IngotWide)number * (shape % 2 ? 1 : INT64_C(1) << 61));
    } else {
        ingot_builder_int(builder, type.id == INGOT_BOOLEAN ? number & 1
                                   : type.id == INGOT_DATE  ? number % 700000
                                                            : number);
    }
}

static IngotColumn *random_column(GRand *random, IngotType type, int shape, size_t rows)
{
    static const double null_shares[] = {0, 0, 0.001, 0.5, 1};
    double nulls = null_shares[g_rand_int_range(random, 0, G_N_ELEMENTS(null_shares))];
    int bits = g_rand_int_range(random, 1, 65);
    IngotBuilder *builder = ingot_builder_new(type);
    for (size_t row = 0; row < rows; row++) {
        if (g_rand_double(random) < nulls) {
            ingot_builder_null(builder);
        } else {
            add_cell(builder, type, random, shape, bits, row);
        }
    }
    g_autoptr(IngotColumn) flat = ingot_builder_finish(builder);
    int form = g_rand_int_range(random, 0, 10);
    if (form > 1) {
        return g_steal_pointer(&flat);
    }
    if (form == 0) {
        return ingot_column_new_constant(flat, rows / 2, rows);
    }
    IngotColumn *coded = ingot_column_new_coded(flat, rows);
    for (size_t row = 0; row < rows; row++) {
        ((uint32_t *)coded->values)[row] = (uint32_t)(row / 3);
    }
    return coded;
}

static IngotSchema *every_type_and_shape(void)
{
    const IngotType types[] = {ingot_type(INGOT_BOOLEAN), ingot_type(INGOT_INT),
                               ingot_type(INGOT_DOUBLE),  ingot_type(INGOT_DATE),
                               ingot_type_decimal(38, 2), ingot_type(INGOT_STRING)};
    IngotSchema *schema = ingot_schema_new();
    for (size_t i = 0; i < SHAPES * G_N_ELEMENTS(types); i++) {
        g_autofree char *name = g_strdup_printf("c/%zu", i);
        ingot_schema_add(schema, name, types[i / SHAPES]);
    }
    return schema;
}

static void check_few_rows(const IngotTable *table, const IngotBatch *written)
{
    uint32_t rows = (uint32_t)ingot_batch_rows(written);
    const uint32_t picked[] = {rows / 3, rows - 1};
    const int64_t ids[] = {picked[0], picked[1]};
    size_t count = picked[0] == picked[1] ? 1 : 2;
    g_autoptr(IngotScan) scan = ingot_scan_new(table);
    ingot_scan_only_row_ids(scan, ids, count);
    g_autoptr(IngotBatch) read = read_scan(scan, 1);
    g_autoptr(IngotBatch) expected = ingot_batch_take(written, picked, count);
    for (size_t i = 0; i < ingot_schema_count(ingot_table_schema(table)); i++) {
        CU_ASSERT(same_cells(ingot_batch_coded(read, i), ingot_batch_coded(expected, i)));
    }
}

/* A range of one stored value must not lose that value's row group. */
static void check_bounds(const IngotTable *table, const IngotBatch *written, GRand *random)
{
    g_autoptr(IngotScan) scan = ingot_scan_new(table);
    for (size_t i = 0; i < ingot_schema_count(ingot_table_schema(table)); i++) {
        size_t row = (size_t)g_rand_int_range(random, 0, (int)ingot_batch_rows(written));
        g_autoptr(IngotColumn) cell = ingot_column_slice(ingot_batch_column(written, i), row, 1);
        ingot_scan_hint_range(scan, i, cell, cell);
    }
    size_t parts = 0;
    ASSERT_OK(ingot_scan_open(scan, &parts));
    CU_ASSERT_EQUAL(parts, 1);
}

UNIT_TEST(lake_encoding, columns_come_back)
{
    static const size_t sizes[] = {1, 2, 31, 33, 257, 700, 3000, 3001, 9000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(IngotSchema) schema = every_type_and_shape();
    g_autoptr(Lake) lake = NULL;
    ASSERT_OK(lake_open("columns", LAKE_WRITE, &lake));
    for (size_t trial = 0; trial < 2 * G_N_ELEMENTS(sizes); trial++) {
        size_t rows = sizes[trial / 2];
        g_autoptr(IngotBatch) written = ingot_batch_new(schema, rows);
        for (size_t i = 0; i < ingot_schema_count(schema); i++) {
            ingot_batch_set(written, i,
                            random_column(random, ingot_schema_type(schema, i), i % SHAPES, rows));
        }
        g_autofree char *name = g_strdup_printf("test.t%zu", trial);
        IngotWriter *writer = NULL;
        ASSERT_OK(lake_writer_new(lake, name, schema, true, &writer));
        for (size_t first = 0; first < rows; first += 1000) {
            g_autoptr(IngotBatch) piece =
                ingot_batch_slice(written, first, MIN(1000, rows - first));
            ASSERT_OK(ingot_writer_append(writer, first, piece));
        }
        ASSERT_OK(lake_writer_finish(writer, "append", NULL));
        g_autoptr(IngotTable) table = NULL;
        g_autoptr(IngotBatch) read = NULL;
        ASSERT_OK(lake_table(lake, name, &table));
        ASSERT_OK(ingot_table_read(table, &read));
        for (size_t i = 0; i < ingot_schema_count(schema); i++) {
            CU_ASSERT(same_cells(ingot_batch_coded(read, i), ingot_batch_coded(written, i)));
        }
        CU_ASSERT_PTR_NULL(ingot_batch_origins(read));
        check_few_rows(table, written);
        check_bounds(table, written, random);
    }
    ASSERT_OK(lake_commit(lake, NULL));
}

UNIT_TEST(lake_encoding, vector_patterns_match_portable_ones)
{
    enum {
        ROWS = 400
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t split = 0;
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(IngotColumn) column =
            random_column(random, ingot_type(INGOT_STRING), trial % SHAPES, 1 + 2 * (size_t)trial);
        const IngotColumn *piece = column;
        int64_t codes[2][ROWS];
        int64_t numbers[2][ROWS];
        bool fits[2];
        for (int portable = 0; portable < 2; portable++) {
            g_autoptr(IngotColumn) greatest = NULL;
            g_autoptr(IngotColumn) templates =
                pattern_split((Pieces){&piece, 1, piece->rows}, portable, codes[portable],
                              numbers[portable], &greatest);
            fits[portable] = templates != NULL;
            if (templates) {
                Patterns *patterns = patterns_new(templates, portable);
                g_autoptr(IngotColumn) joined =
                    patterns_join(patterns, codes[portable], numbers[portable], piece->rows);
                CU_ASSERT(same_cells(joined, piece));
                patterns_free(patterns);
            }
        }
        CU_ASSERT_EQUAL(fits[0], fits[1]);
        if (fits[0] && fits[1]) {
            split++;
            CU_ASSERT(memcmp(codes[0], codes[1], piece->rows * sizeof(int64_t)) == 0);
            CU_ASSERT(memcmp(numbers[0], numbers[1], piece->rows * sizeof(int64_t)) == 0);
        }
    }
    CU_ASSERT(split > 100);
}
