/* Masks of row ids against a plain model, and what deleting many rows costs. */
#include "batch/internal.h"
#include "lake/lake.h"
#include "lake/mask.h"
#include "unit.h"

UNIT_TEST(lake_deletions, a_mask_lists_what_was_added)
{
    enum {
        END = 5 * MASK_PAGE_IDS
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree bool *model = g_new0(bool, END);
    g_auto(Mask) mask = {0};
    bool same = true;
    for (int i = 0; i < 20000; i++) {
        int id = g_rand_int_range(random, 0, END - MASK_PAGE_IDS);
        id = id / MASK_PAGE_IDS == 1 ? 2 * MASK_PAGE_IDS - i % 2 * (MASK_PAGE_IDS + 1) : id;
        same &= mask_add(&mask, id) == !model[id];
        model[id] = true;
    }
    for (int trial = 0; trial < 50; trial++) {
        int first = g_rand_int_range(random, 0, END);
        int last = g_rand_int_range(random, first, END);
        g_auto(Ids) ids = {0};
        mask_list(&mask, first, last, &ids);
        size_t next = 0;
        for (int id = first; id <= last; id++) {
            same &= !model[id] || (next < ids.count && ids.items[next++] == id);
        }
        same &= next == ids.count;
    }
    CU_ASSERT(same);
}

static IngotError *count_rows(const IngotBatch *batch, void *rows)
{
    *(size_t *)rows += ingot_batch_rows(batch);
    return NULL;
}

UNIT_TEST(lake_deletions, a_million_take_less_memory_than_their_ids)
{
    enum {
        ROWS = 5000000,
        DELETED = ROWS / 5
    };
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "nothing", ingot_type(INGOT_INT));
    g_autoptr(IngotBatch) batch = ingot_batch_new(schema, ROWS);
    g_autoptr(Lake) lake = NULL;
    IngotWriter *writer = NULL;
    ASSERT_OK(lake_open("many", LAKE_WRITE, &lake));
    ASSERT_OK(lake_writer_new(lake, "x.t", schema, false, &writer));
    ASSERT_OK(ingot_writer_append(writer, 0, batch));
    ASSERT_OK(lake_writer_finish(writer, "append", NULL));

    size_t before = memory_used();
    memory_reset_peak();
    ASSERT_OK(lake_writer_new(lake, "x.t", schema, false, &writer));
    for (int64_t id = ROWS - 1; id >= 0; id -= ROWS / DELETED) {
        ingot_writer_delete(writer, &id, 1, false);
    }
    ASSERT_OK(lake_writer_finish(writer, "delete", NULL));
    ASSERT_OK(lake_commit(lake, NULL));
    g_autoptr(IngotTable) table = NULL;
    ASSERT_OK(lake_table(lake, "x.t", &table));
    g_autoptr(IngotScan) scan = ingot_scan_new(table);
    size_t parts = 0;
    size_t rows = 0;
    ASSERT_OK(ingot_scan_open(scan, &parts));
    for (size_t part = 0; part < parts; part++) {
        ASSERT_OK(ingot_scan_read(scan, part, 8192, count_rows, &rows));
    }
    CU_ASSERT_EQUAL(rows, ROWS - DELETED);
    CU_ASSERT(memory_peak() - before < DELETED * sizeof(int64_t));

    ASSERT_OK(lake_writer_new(lake, "x.t", schema, false, &writer));
    ingot_writer_delete(writer, &(int64_t){INT64_MAX}, 1, false);
    ASSERT_FAILS(lake_writer_finish(writer, "delete", NULL), "does not hold");
}
