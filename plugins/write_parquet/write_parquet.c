/* write_parquet: the rows as a Parquet file, written by python/ingot/parquet.py. */
#include <ingot/kit/export.h>
#include <ingot/kit/program.h>

static const IngotOption OPTIONS[] = {INGOT_EXPORT_OPTION, {0}};

static IngotError *open_file(IngotExport *file)
{
    const char *arguments[] = {"write", file->path, NULL};
    IngotProgram *program = NULL;
    IngotCommand command = {.input = file->schema, .work = file->work};
    INGOT_TRY(ingot_program_start_module("ingot.parquet", arguments, command, &program));
    file->state = program;
    return NULL;
}

static IngotError *write_rows(IngotExport *file, const IngotBatch *batch)
{
    return batch ? ingot_program_send(file->state, batch) : ingot_program_finish(file->state);
}

static void release(void *state)
{
    ingot_program_free(state);
}

static IngotError *write_parquet_bind(IngotBind *bind, void *plan)
{
    static const IngotExporter PARQUET = {open_file, write_rows, release};
    return ingot_export_bind(bind, plan, &PARQUET, NULL);
}

INGOT_PLUGIN(.name = "write_parquet", .summary = "Exports the rows to a Parquet file",
             .help = "Decimals, dates and timestamps keep their types. Needs a Python with "
                     "pyarrow and msgpack: `python3`, or the one that `INGOT_PYTHON` names.",
             .example = "- write_parquet: out/daily.parquet", .options = OPTIONS,
             .bind = write_parquet_bind, INGOT_EXPORT_STAGE);
