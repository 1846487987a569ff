/* Reads the input as every type. The short cuts must agree with the long way, and a value must read
 * back from its plain spelling. */
#include "fuzz.h"

#include <ingot/kit/spelling.h>

static void check(IngotSpelling spelling, IngotType type, const IngotColumn *texts)
{
    size_t length;
    const char *text = ingot_column_text(texts, 0, &length);
    g_autofree char *exact = g_memdup2(text, length); /* so that reading past it is noticed */
    IngotWide value = 0;
    IngotReading reading = ingot_read_value(&spelling, type, exact, length, &value);
    ingot_autofree uint8_t *readings = NULL;
    g_autoptr(IngotColumn) values = ingot_read_column(&spelling, type, texts, &readings);
    g_assert(ingot_column_is_null(values, 0) == (reading != INGOT_READ_VALUE));
    if (reading != INGOT_READ_VALUE) {
        return;
    }
    g_assert(memcmp(values->values, &value, ingot_type_width(type)) == 0);
    char buffer[INGOT_FORMAT_BYTES];
    text = ingot_column_format(values, 0, buffer, &length);
    IngotWide again = 0;
    spelling.decimal_mark = '.';
    g_assert(ingot_read_value(&spelling, type, text, length, &again) == INGOT_READ_VALUE);
    g_assert(again == value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2) {
        return 0;
    }
    IngotSpelling spelling = {.decimal_mark = "\0.,"[*data % 3],
                              .date_order = (IngotDateOrder)(*data / 3 % 4),
                              .century_from = INGOT_CENTURY_FROM};
    IngotBuilder *builder = ingot_builder_new(ingot_type(INGOT_STRING));
    ingot_builder_text(builder, (const char *)data + 1, size - 1);
    g_autoptr(IngotColumn) texts = ingot_builder_finish(builder);
    const IngotType types[] = {ingot_type(INGOT_BOOLEAN), ingot_type(INGOT_INT),
                               ingot_type(INGOT_DOUBLE),  ingot_type(INGOT_DATE),
                               ingot_type_decimal(12, 2), ingot_type_decimal(18, 18),
                               ingot_type_decimal(38, 6), ingot_type(INGOT_TIMESTAMP)};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        check(spelling, types[i], texts);
    }
    return 0;
}
