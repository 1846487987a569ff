/* ingot clone: a lake to experiment in. */
#include "command/cli.h"

static IngotError *clone_lake(const Call *call)
{
    g_autoptr(IngotValue) rows = ingot_value_new(INGOT_VALUE_LIST);
    IngotValue *report = NULL;
    catch_interrupts(call);
    INGOT_TRY(ingot_lake_clone(call->host, call->arguments[0], call->arguments[1], &report));
    ingot_value_append(rows, report);
    if (ingot_value_get_int(report, "parcels")) {
        fputs("the source has rows that wait to be published; only it will send them\n", stderr);
    }
    return print_values(call, "commit int, linked int, copied int", rows);
}

COMMAND(
    clone, .name = "clone", .arguments = "SOURCE DEST", .least = 2, .most = 2,
    .summary = "Copy a lake, to experiment in or to another store",
    .help =
        "DEST is a new folder or URL. It gets the last commit of SOURCE with all its history, by\n"
        "hard links where it can. Nothing that Ingot does to either harms the other. A run in a\n"
        "clone sends no export or alert without `--publish`. If it is cut off, run it again.",
    .writes = true, .run = clone_lake)
