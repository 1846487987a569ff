/* The files in _delta_log, and the actions in them. */
#include "delta.h"

#include <errno.h>
#include <stdio.h>

#define LONGEST_ACTION ((size_t)64 << 20)
#define CHECKPOINT_ROWS 256

/* ---- Listing ---- */

static int64_t number_of(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

/* `sets` has the parts so far of each checkpoint in several. One that lacks any does not count. */
static void list_checkpoint(DeltaListing *listing, GHashTable *sets, const char *name,
                            const GMatchInfo *match)
{
    int64_t version = number_of(match, 1);
    int64_t count = MAX(number_of(match, 4), 1);
    if (version <= listing->checkpoint || number_of(match, 3) > count) {
        return;
    }
    char *key = g_strdup_printf("%" PRId64 " %" PRId64, version, count);
    GPtrArray *parts = g_hash_table_lookup(sets, key);
    parts = parts ? g_ptr_array_ref(parts) : g_ptr_array_new_with_free_func(g_free);
    g_hash_table_replace(sets, key, parts);
    g_ptr_array_add(parts, g_strdup(name));
    if (parts->len == count) {
        g_clear_pointer(&listing->parts, g_ptr_array_unref);
        listing->parts = g_ptr_array_ref(parts);
        listing->checkpoint = version;
    }
}

IngotError *delta_list(const char *folder, DeltaListing *listing)
{
    *listing = (DeltaListing){-1, -1, NULL};
    g_autofree char *path = g_build_filename(folder, DELTA_LOG, NULL);
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(delta_names(path, &names));
    g_autoptr(GRegex) pattern = g_regex_new(
        "^(00\\d{18})\\.(?:json|(checkpoint)\\.(?:parquet|(\\d{10})\\.(\\d{10})\\.parquet|"
        "[[:xdigit:]-]{36}\\.(?:json|parquet)))$",
        G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GHashTable) sets =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern, name, 0, &match)) {
            continue;
        }
        if (g_match_info_get_match_count(match) > 2) {
            list_checkpoint(listing, sets, name, match);
        } else {
            listing->version = MAX(listing->version, number_of(match, 1));
        }
    }
    listing->version = MAX(listing->version, listing->checkpoint);
    return NULL;
}

void delta_listing_clear(DeltaListing *listing)
{
    g_clear_pointer(&listing->parts, g_ptr_array_unref);
}

/* ---- Actions ---- */

typedef struct {
    DeltaVisit visit;
    void *context;
    size_t count;
    GPtrArray *sidecars; /* their names; NULL where there may be none */
    bool wants_removes;  /* of a checkpoint. Only VACUUM needs them, and delta-rs can garble them */
} Visitor;

static IngotError *visit_action(Visitor *visitor, const char *kind, const IngotValue *action)
{
    bool is_sidecar = g_str_equal(kind, "sidecar");
    visitor->count++;
    if (is_sidecar || g_str_equal(kind, "add") || g_str_equal(kind, "remove")) {
        g_autofree char *name = delta_unescape(ingot_value_get_text(action, "path"));
        if (!name || (is_sidecar && !visitor->sidecars)) {
            return ingot_error("its `%s` has no valid path", kind);
        }
        if (is_sidecar) {
            g_ptr_array_add(
                visitor->sidecars,
                g_strconcat(strchr(name, '/') ? "" : DELTA_LOG "/_sidecars/", name, NULL));
        }
    }
    return visitor->visit(kind, action, visitor->context);
}

static IngotError *visit_line(Visitor *visitor, const GString *line)
{
    if (line->len > LONGEST_ACTION) {
        return ingot_error("it has over %zu MiB", LONGEST_ACTION >> 20);
    }
    if (strspn(line->str, " \t\r") == line->len) {
        return NULL;
    }
    g_autoptr(IngotValue) actions = NULL;
    INGOT_TRY(delta_parse(line->str, line->len, &actions));
    for (size_t i = 0; i < ingot_value_count(actions); i++) {
        const char *kind = ingot_value_key(actions, i);
        if (delta_get(actions, kind)) {
            INGOT_TRY(visit_action(visitor, kind, delta_get(actions, kind)));
        }
    }
    return NULL;
}

static IngotError *visit_lines(Visitor *visitor, const char *path)
{
    g_autofree char *loaded = NULL;
    size_t size = 0;
    if (ingot_store_is_url(path)) {
        INGOT_TRY(ingot_url_load(path, &loaded, &size));
    }
    FILE *file = loaded ? fmemopen(loaded, size, "r") : fopen(path, "re");
    if (!file) {
        return ingot_error("%s", g_strerror(errno));
    }
    g_autoptr(GString) line = g_string_new(NULL);
    IngotError *error = NULL;
    for (size_t number = 1; !error && !feof(file); number++) {
        g_string_truncate(line, 0);
        for (int byte;
             line->len <= LONGEST_ACTION && (byte = getc_unlocked(file)) != EOF && byte != '\n';) {
            g_string_append_c(line, (char)byte);
        }
        error = ferror(file) ? ingot_error("%s", g_strerror(errno))
                             : ingot_error_prefix(visit_line(visitor, line), "line %zu", number);
    }
    fclose(file);
    return error;
}

/* A struct's value is JSON, just as a commit has it. */
static IngotError *visit_cells(Visitor *visitor, const char *kind, const IngotColumn *column)
{
    for (size_t row = 0; row < column->rows; row++) {
        if (!ingot_column_is_null(column, row)) {
            size_t length;
            const char *json = ingot_column_text(column, row, &length);
            g_autoptr(IngotValue) action = NULL;
            INGOT_TRY(delta_parse(json, length, &action));
            INGOT_TRY(visit_action(visitor, kind, action));
        }
    }
    return NULL;
}

static IngotError *visit_column(Visitor *visitor, const ParquetFile *file, size_t column)
{
    const ParquetField *field = parquet_root(file)->children[column];
    if (field->fault || !ingot_type_is_nested(field->type)) {
        return ingot_error("column \"%s\": %s", field->name,
                           field->fault ? field->fault : "it is no struct");
    }
    for (size_t group = 0; group < parquet_groups(file); group++) {
        g_autoptr(ParquetReader) reader = parquet_reader_new(
            file, group, &column, 1, (ParquetReadOptions){.truncates_nanoseconds = true});
        for (;;) {
            g_autoptr(IngotBatch) batch = NULL;
            uint64_t before;
            INGOT_TRY(parquet_read(reader, CHECKPOINT_ROWS, &batch, &before));
            if (!batch) {
                break;
            }
            INGOT_TRY(visit_cells(visitor, field->name, ingot_batch_coded(batch, 0)));
        }
    }
    return NULL;
}

static IngotError *visit_parquet(Visitor *visitor, const char *path, int64_t bytes)
{
    static const char *const KINDS[] = {"protocol", "metaData", "txn", "add",
                                        "remove",   "sidecar",  NULL};
    g_autoptr(ParquetFile) file = NULL;
    INGOT_TRY(delta_open_parquet(path, bytes, &file));
    for (size_t i = 0; i < parquet_root(file)->count; i++) {
        const char *name = parquet_root(file)->children[i]->name;
        if (g_strv_contains(KINDS, name) &&
            (visitor->wants_removes || !g_str_equal(name, "remove"))) {
            INGOT_TRY(visit_column(visitor, file, i));
        }
    }
    return NULL;
}

static IngotError *about_log(IngotError *error, const char *path)
{
    return ingot_error_hint(ingot_error_prefix(error, "%s", path),
                            "if it is being written, run again; else put back a whole copy");
}

static IngotError *visit_file(Visitor *visitor, const char *folder, const char *name)
{
    g_autofree char *path = NULL;
    int64_t bytes;
    INGOT_TRY(delta_find(folder, name, &path, &bytes));
    return about_log(g_str_has_suffix(name, ".json") ? visit_lines(visitor, path)
                                                     : visit_parquet(visitor, path, bytes),
                     path);
}

char *delta_commit_path(const char *folder, int64_t version)
{
    return g_strdup_printf("%s/" DELTA_LOG "/" DELTA_VERSION ".json", folder, version);
}

IngotError *delta_visit_commit(const char *folder, int64_t version, DeltaVisit visit, void *context)
{
    g_autofree char *path = delta_commit_path(folder, version);
    Visitor visitor = {.visit = visit, .context = context};
    INGOT_TRY(visit_file(&visitor, folder, path));
    return visitor.count ? NULL : about_log(ingot_error("it is empty"), path);
}

IngotError *delta_visit_checkpoint(const char *folder, const DeltaListing *listing,
                                   bool wants_removes, DeltaVisit visit, void *context)
{
    g_autoptr(GPtrArray) sidecars = g_ptr_array_new_with_free_func(g_free);
    Visitor visitor = {visit, context, .sidecars = sidecars, .wants_removes = wants_removes};
    for (guint i = 0; listing->parts && i < listing->parts->len; i++) {
        g_autofree char *name = g_build_filename(DELTA_LOG, listing->parts->pdata[i], NULL);
        INGOT_TRY(visit_file(&visitor, folder, name));
    }
    visitor.sidecars = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sidecars->len; i++) {
        if (g_hash_table_add(seen, sidecars->pdata[i])) {
            INGOT_TRY(visit_file(&visitor, folder, sidecars->pdata[i]));
        }
    }
    return NULL;
}
