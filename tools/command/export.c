/* ingot export: reads a table into the sink stage that the file's extension names. */
#include "command/cli.h"

typedef struct {
    const char *extension;
    const char *stage;
    const char *option; /* one that is set to true, or NULL */
} FileKind;

static const FileKind KINDS[] = {
    {".csv", "write_csv", NULL},         {".jsonl", "write_json", NULL},
    {".ndjson", "write_json", NULL},     {".json", "write_json", "array"},
    {".msgpack", "write_msgpack", NULL}, {".h5", "write_hdf5", NULL},
    {".hdf5", "write_hdf5", NULL},       {".parquet", "write_parquet", NULL},
    {".xlsx", "write_xlsx", NULL},
};

static IngotError *find_kind(const char *path, Format format, const FileKind **kind)
{
    static const char *const BY_FORMAT[] = {
        [FORMAT_CSV] = ".csv", [FORMAT_JSON] = ".json", [FORMAT_MSGPACK] = ".msgpack"};
    const char *dot = strrchr(path, '.');
    g_autoptr(GString) known = g_string_new(NULL);
    for (*kind = KINDS; *kind < KINDS + G_N_ELEMENTS(KINDS); (*kind)++) {
        if (dot && g_ascii_strcasecmp(dot, (*kind)->extension) == 0) {
            return NULL;
        }
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*kind)->extension);
    }
    if (BY_FORMAT[format]) {
        return find_kind(BY_FORMAT[format], FORMAT_TABLE, kind);
    }
    return ingot_error_hint(ingot_error("the name \"%s\" gives no format", path),
                            "end it with one of %s, or pass --format", known->str);
}

static IngotError *export_table(const Call *call)
{
    const char *path = call->arguments[1];
    if (g_str_equal(path, "-")) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("an export is a file, not standard output"),
                             "for a pipe, use `ingot sql --format`"));
    }
    const FileKind *kind = NULL;
    INGOT_TRY(ingot_error_usage(find_kind(path, call->format, &kind)));
    if (kind != KINDS &&
        (call_switch(call, "raw") || call_switch(call, "bom") || call_text(call, "delimiter"))) {
        return ingot_error_usage(ingot_error("--raw, --bom and --delimiter are for a .csv file"));
    }
    int64_t version = INGOT_LATEST;
    INGOT_TRY(call_number(call, "version", 0, INT64_MAX, &version));
    g_autoptr(IngotViewer) viewer = NULL;
    INGOT_TRY(call_viewer(call, &viewer));
    if (viewer) {
        viewer->exports = true;
    }
    g_autoptr(IngotLake) lake = NULL;
    INGOT_TRY(call_open_lake(call, NULL, &lake));

    g_autoptr(IngotValue) stages = ingot_value_new(INGOT_VALUE_LIST);
    ingot_value_append(stages, table_source(call->arguments[0], version));
    IngotValue *sink = ingot_stages_add(stages, kind->stage);
    ingot_value_set_text(sink, "path", path);
    if (kind->option || call_switch(call, "raw")) {
        ingot_value_set_text(sink, kind->option ? kind->option : "raw", "true");
    }
    if (call_switch(call, "bom")) {
        ingot_value_set_text(sink, "bom", "true");
    }
    if (call_text(call, "delimiter")) {
        ingot_value_set_text(sink, "delimiter", call_text(call, "delimiter"));
    }
    catch_interrupts(call);
    g_autoptr(IngotValue) notices = ingot_value_new(INGOT_VALUE_LIST);
    IngotQueryOptions options = {.size = sizeof options, .notices = notices, .viewer = viewer};
    INGOT_TRY(ingot_query_run(lake, stages, &options));
    print_notices(notices);
    return NULL;
}

static const Flag FLAGS[] = {
    {"version", FLAG_TEXT, "N", "The version of the table (default: the latest)", 0},
    {"raw", FLAG_SWITCH, NULL, "CSV: leave text that a spreadsheet would run as it is", 0},
    {"bom", FLAG_SWITCH, NULL, "CSV: start with a byte-order mark, for Excel", 0},
    {"delimiter", FLAG_TEXT, "CHAR", "CSV: the separator, or `tab` (default: a comma)", 0},
    VIEWER_FLAGS,
    {0},
};

COMMAND(export, .name = "export", .arguments = "TABLE FILE", .least = 2, .most = 2,
        .summary = "Write a table to a CSV, Excel, JSON, MessagePack, HDF5 or Parquet file",
        .help = "The extension gives the format: .csv, .xlsx, .jsonl, .json, .msgpack, .h5 or\n"
                ".parquet. For any other name, --format does. The file appears whole or not at\n"
                "all. In CSV, text that a spreadsheet would run as a formula gets an apostrophe\n"
                "before it.",
        .flags = FLAGS, .run = export_table)
