/* Unpacks the input as a batch. One that is accepted must be sound, and survive a round trip. */
#include "fuzz.h"

/* Chance would take long to find a first whole document, so the corpus is given some. */
int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    static const char *const samples[][2] = {{"string", "é"},
                                             {"boolean", "true"},
                                             {"decimal(38,2)", "1.50"},
                                             {"double", "1.5"},
                                             {"date", "2024-03-01"}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        IngotType type;
        g_assert(!ingot_type_parse(samples[i][0], &type));
        IngotBuilder *builder = ingot_builder_new(type);
        g_assert(ingot_builder_parse(builder, samples[i][1], strlen(samples[i][1])));
        ingot_builder_null(builder);
        g_autoptr(IngotColumn) flat = ingot_builder_finish(builder);
        IngotColumn *coded = ingot_column_new_coded(flat, 2);
        memcpy(coded->values, (uint32_t[]){1, 0}, 2 * sizeof(uint32_t));
        g_autoptr(IngotSchema) schema = ingot_schema_new();
        ingot_schema_add(schema, "flat", type);
        ingot_schema_add(schema, "coded", type);
        ingot_schema_add(schema, "constant", type);
        g_autoptr(IngotBatch) batch = ingot_batch_new(schema, 2);
        ingot_batch_set(batch, 0, ingot_column_ref(flat));
        ingot_batch_set(batch, 1, coded);
        ingot_batch_set(batch, 2, ingot_column_new_constant(flat, 0, 2));
        size_t bytes;
        ingot_autofree void *packed = ingot_batch_pack(batch, &bytes);
        g_autofree char *path = g_strdup_printf("corpus/sample-%zu", i);
        g_assert(g_file_set_contents(path, packed, (gssize)bytes, NULL));
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(IngotBatch) batch = NULL;
    g_autoptr(IngotError) error =
        ingot_batch_unpack(memcpy(ingot_alloc(size), data, size), size, &batch);
    if (error) {
        return 0;
    }
    g_autoptr(IngotBatch) again = NULL;
    void *packed = ingot_batch_pack(batch, &size);
    g_assert(!ingot_batch_unpack(packed, size, &again));
    for (size_t i = 0; i < ingot_schema_count(ingot_batch_schema(batch)); i++) {
        const IngotColumn *column = ingot_batch_coded(batch, i);
        for (size_t row = 0; row < MIN(column->rows, 100); row++) {
            char buffer[INGOT_FORMAT_BYTES];
            size_t length;
            ingot_column_format(column, row, buffer, &length);
            g_assert(ingot_column_compare(column, row, ingot_batch_coded(again, i), row) == 0);
        }
    }
    return 0;
}
