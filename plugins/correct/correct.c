/* correct: the sink of UPDATE, DELETE, MERGE INTO and DROP TABLE. */
#include <ingot/autoptr.h>
#include <string.h>

typedef struct {
    size_t columns; /* the table's; the row's id and whether to delete it follow them */
    bool drops;
} Correction;

static const IngotOption options[] = {
    {"table", INGOT_OPTION_TEXT, INGOT_REQUIRED, NULL, "the table to change", NULL},
    {"operation", INGOT_OPTION_CHOICE, INGOT_REQUIRED, NULL, "the word in its history",
     "update|delete|merge|drop"},
    {0},
};

static bool ends_with_row_marks(const IngotSchema *input)
{
    size_t count = ingot_schema_count(input);
    return count > 2 && ingot_schema_type(input, count - 2).id == INGOT_INT &&
           ingot_schema_type(input, count - 1).id == INGOT_BOOLEAN;
}

static IngotError *correct_bind(IngotBind *bind, void *plan)
{
    Correction *correction = plan;
    const IngotSchema *input = ingot_bind_input(bind, 0);
    const char *name = ingot_option_text(bind, "table");
    const char *operation = ingot_option_text(bind, "operation");
    const IngotTable *table;
    INGOT_TRY(ingot_bind_table(bind, name, INGOT_LATEST, &table));
    correction->drops = strcmp(operation, "drop") == 0;
    if (!input || (!correction->drops && !ends_with_row_marks(input))) {
        return ingot_error("the input must end with the columns _row_id and _delete");
    }
    correction->columns = ingot_schema_count(input) - 2;
    ingot_bind_need_origins(bind);
    return ingot_bind_target(bind, name, operation,
                             correction->drops ? INGOT_TARGET_DROPS : INGOT_TARGET_ADDS,
                             ingot_table_schema(table));
}

static IngotError *correct_process(IngotWork *work, const IngotBatch *batch)
{
    const Correction *correction = ingot_work_plan(work);
    size_t rows = ingot_batch_rows(batch);
    if (correction->drops) {
        return NULL;
    }
    IngotWriter *writer = ingot_work_writer(work);
    const IngotColumn *ids = ingot_batch_column(batch, correction->columns);
    const IngotColumn *deletes = ingot_batch_column(batch, correction->columns + 1);
    ingot_autofree uint32_t *written = ingot_alloc(rows * sizeof *written);
    ingot_autofree int64_t *replaced = ingot_alloc(rows * sizeof *replaced);
    ingot_autofree int64_t *deleted = ingot_alloc(rows * sizeof *deleted);
    size_t written_count = 0, replaced_count = 0, deleted_count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (ingot_column_int(deletes, row)) {
            deleted[deleted_count++] = ingot_column_int(ids, row);
            continue;
        }
        written[written_count++] = (uint32_t)row;
        if (!ingot_column_is_null(ids, row)) {
            replaced[replaced_count++] = ingot_column_int(ids, row);
        }
    }
    ingot_writer_delete(writer, deleted, deleted_count, false);
    ingot_writer_delete(writer, replaced, replaced_count, true);
    if (written_count == 0) {
        return NULL;
    }
    g_autoptr(IngotBatch) stored = ingot_batch_extend(batch, ingot_writer_schema(writer));
    g_autoptr(IngotBatch) added = ingot_batch_take(stored, written, written_count);
    ingot_account(work, INGOT_WRITTEN, batch, written, written_count);
    return ingot_writer_append(writer, ingot_work_sequence(work), added);
}

INGOT_PLUGIN(.name = "correct", .summary = "Applies a correction made in SQL",
             .help = "`UPDATE`, `DELETE`, `MERGE INTO` and `DROP TABLE` end in this stage; a "
                     "pipeline uses `merge` instead. Its input is the table's columns, then "
                     "`_row_id`, the stored row to replace or NULL for a new one, and `_delete`.",
             .example = "- correct: {table: silver.payments, operation: update}\n",
             .options = options, .flags = INGOT_SINK | INGOT_PARALLEL,
             .plan_size = sizeof(Correction), .bind = correct_bind, .process = correct_process);
