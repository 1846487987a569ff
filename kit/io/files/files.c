/* Binds a file source: its options, the files that it is to read, and its columns. */
#include "content.h"
#include "unpacking.h"

#include <ingot/cluster.h>
#include <ingot/hooks.h>
#include <ingot/kit/time.h>
#include <inttypes.h>
#include <string.h>

#define DEFAULT_QUIET (2 * INGOT_MICROS_PER_SECOND)

static void files_free(void *object)
{
    Files *files = object;
    ingot_names_free(files->public.columns);
    g_ptr_array_unref(files->deliveries);
    g_array_unref(files->read);
    g_free(files);
}

static IngotError *bind_encoding(IngotBind *bind, IngotFiles *files)
{
    files->encoding = ingot_option_text(bind, "encoding");
    /* iconv takes no name as the machine's locale, and //IGNORE as leave to drop bytes. */
    GIConv converter = *files->encoding && !strchr(files->encoding, '/')
                           ? g_iconv_open("UTF-8", files->encoding)
                           : (GIConv)-1;
    if (converter == (GIConv)-1) {
        IngotError *error = ingot_error("unknown encoding \"%s\"", files->encoding);
        return ingot_error_at(ingot_error_hint(error, "`iconv -l` lists them"),
                              ingot_option(bind, "encoding"), 0);
    }
    g_iconv_close(converter);
    return NULL;
}

static IngotError *refuse_option(IngotBind *bind, const char *name, const char *hint)
{
    IngotError *error = ingot_error("`%s` cannot be \"%s\"", name, ingot_option_text(bind, name));
    return ingot_error_at(ingot_error_hint(error, "%s", hint), ingot_option(bind, name), 0);
}

static IngotError *read_options(IngotBind *bind, Files *files)
{
    INGOT_TRY(ingot_source_columns_option(bind, files->public.columns));
    files->public.required = ingot_names_count(files->public.columns);
    if (files->is_text) {
        INGOT_TRY(bind_encoding(bind, &files->public));
    }
    files->rewritten = MIN(ingot_option_choice(bind, "rewritten"), REWRITTEN_ASK);
    files->copies = MIN(ingot_option_choice(bind, "copies"), COPIES_ASK);
    files->take = MIN(ingot_option_choice(bind, "take"), TAKE_ASK);
    if (files->take != TAKE_ASK && files->destination == INGOT_TO_TABLE) {
        return refuse_option(
            bind, "take",
            "it is for a table that is overwritten, and this one keeps the rows of every file");
    }
    const char *marker = ingot_option_text(bind, "done");
    if (marker && (!*marker || strchr(marker, '/'))) {
        return refuse_option(bind, "done",
                             "give what follows a file's name in its marker's, such as .done");
    }
    const char *quiet = ingot_option_text(bind, "quiet");
    files->quiet = DEFAULT_QUIET;
    if (quiet && !ingot_parse_duration(quiet, &files->quiet)) {
        return refuse_option(bind, "quiet", "give a whole number with s, m or h, such as 30s");
    }
    files->time_column = ingot_option_text(bind, "file_time");
    if (files->time_column &&
        (!*files->time_column || ingot_is_source_column(files->time_column))) {
        return refuse_option(bind, "file_time", "name a new column, such as _file_time");
    }
    return NULL;
}

/* A version without a time has it in its stamp, if it was a local file's. */
static int64_t time_of(const Version *version, const Listed *listed)
{
    if (version->time) {
        return version->time;
    }
    return listed->changed ? (int64_t)(g_ascii_strtod(version->stamp, NULL) * 1e6)
                           : listed->modified;
}

/* Times rise with the order of arrival. None is in the future, which would move all later ones. */
static void date_files(Files *files)
{
    const GPtrArray *loaded = files->versions->deliveries;
    int64_t now = ingot_bind_run_time(files->bind);
    int64_t last = 0;
    for (guint i = 0; i < loaded->len; i++) {
        const Version *version = loaded->pdata[i];
        last = MAX(last, version->time);
    }
    /* Rows that were loaded without a time may be dated by their load. */
    if (loaded->len > 0 && !((const Version *)loaded->pdata[loaded->len - 1])->time) {
        last = MAX(last, now - 1);
    }
    for (guint i = 0; i < files->deliveries->len; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        int64_t *time = &delivery->version.time;
        if (delivery->verdict == FILE_GROWN || delivery->verdict == FILE_REPLACES) {
            *time = time_of(delivery->earlier, delivery->listed);
        } else if (delivery->verdict == FILE_NEW && !*time) {
            *time = last = MAX(MIN(delivery->listed->modified, now), last + 1);
        }
        delivery->file.time = *time;
    }
}

static bool is_sure_to_ask(const Files *files)
{
    for (guint i = 0; i < files->deliveries->len; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        if (delivery->question) {
            return true;
        }
    }
    return files->asks_take;
}

/* Numbers the deliveries, and gives the reader those that this binding may take. */
static void take_deliveries(Files *files)
{
    size_t pending = 0;
    for (guint i = 0; i < files->deliveries->len; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        delivery->file.index = pending;
        pending += delivery_takes_load(delivery);
    }
    size_t allowed = ingot_bind_deliveries(files->bind, pending,
                                           files->later ? files->later->file.index : pending);
    if (files->destination == INGOT_TO_MIRROR) {
        allowed = pending; /* a part alone would replace the others */
    }
    for (; files->taken < files->deliveries->len; files->taken++) {
        const Delivery *delivery = files->deliveries->pdata[files->taken];
        if (delivery_takes_load(delivery) && delivery->file.index == allowed) {
            break;
        }
        if (delivery_is_read(files, delivery)) {
            g_array_append_val(files->read, delivery->file);
            files->public.bytes += delivery->file.bytes;
        }
    }
    files->read_count = files->read->len;
    /* Later stages are bound on the columns of all the files, also of those that are not read. */
    bool is_first_pass = files->later && !files->listing->has_recorded;
    for (size_t i = files->taken; is_first_pass && i < files->deliveries->len; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        if (delivery_is_read(files, delivery) && delivery->answer != INGOT_ANSWER_SKIP) {
            g_array_append_val(files->read, delivery->file);
        }
    }
    if (is_sure_to_ask(files)) {
        files->taken = files->read_count = 0;
    }
}

/* On a table's first night, only the file that waits can give the later stages their columns. */
static IngotError *look_at_waiting(Files *files)
{
    bool has_columns = files->versions->count > 0 && ingot_names_count(files->public.columns) > 0;
    if (!files->waiting || files->read->len > 0 || has_columns) {
        return NULL;
    }
    IngotFile file;
    const char *archives = files->listing->archives_glob;
    bool is_archive = archives && ingot_glob_matches(archives, files->waiting->file.name);
    g_autoptr(IngotError) unread = is_archive
                                       ? archive_peek(files->listing, files->waiting, &file)
                                       : listing_locate(files->listing, files->waiting, &file);
    if (unread) {
        return file.path ? ingot_only_failure(g_steal_pointer(&unread)) : g_steal_pointer(&unread);
    }
    g_array_append_val(files->read, file);
    files->public.unfinished = true;
    return NULL;
}

IngotError *ingot_files_excuse(const IngotFiles *files, IngotError *error)
{
    if (files->unfinished) {
        g_clear_pointer(&error, ingot_error_free);
    }
    return error;
}

/* The answers count, so that no run resumes the work of one that had others. While a file waits,
 * every run looks again. */
static void watch(const Files *files)
{
    const IngotListing *listing = files->listing;
    g_autoptr(GString) text =
        g_string_new(listing->lacks_folder ? "no folder" : listing->archives_digest);
    for (guint i = 0; i < listing->files->len; i++) {
        const Listed *listed = &g_array_index(listing->files, Listed, i);
        g_string_append_printf(text, "%s %" PRIu64 " %s %" PRId64 "\n", listed->file.name,
                               listed->file.bytes, listed->file.stamp, listed->changed);
    }
    for (guint i = 0; i < files->deliveries->len; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        if (delivery->answer) {
            g_string_append_printf(text, "%d %s\n", delivery->answer, delivery->file.name);
        }
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    if (!files->waiting) {
        ingot_bind_watch(files->bind, digest);
    }
}

static IngotError *bind_listing(IngotBind *bind, Files *files)
{
    const char *path = ingot_option_text(bind, "path");
    /* `columns` gives names alone, so types come from the files or from earlier loads. */
    bool is_spared = ingot_source_is_spared(bind) && (!files->is_typed || files->versions->exists);
    INGOT_TRY(listing_bind(bind, path, ingot_option_text(bind, "done"), is_spared, files->has_parts,
                           &files->listing));
    files->listing->is_text = files->is_text;
    files->listing->needs_local = files->needs_local;
    INGOT_TRY(archives_expand(files));
    if (files->has_parts) {
        INGOT_TRY(keep_parts(files->listing, path));
    }
    g_autofree char *plain = ingot_url_plain(files->listing->description);
    INGOT_TRY(ingot_bind_loads(bind, plain, ingot_glob_matches));
    if (files->listing->job_sign && files->destination == INGOT_TO_NO_TABLE) {
        return ingot_bind_away(
            bind,
            ingot_error_hint(ingot_error("a job is still writing %s, as %s shows",
                                         files->listing->description, files->listing->job_sign),
                             "run again once it has ended; if it has failed, run that job again"));
    }
    if (!files->versions->exists && files->listing->files->len == 0 && !is_spared) {
        return ingot_error_hint(
            ingot_error("no file matches %s", files->listing->description), "%s",
            files->listing->unwanted ? files->listing->unwanted : "check the folder and the name");
    }
    return NULL;
}

IngotError *ingot_files_open(IngotBind *bind, uint32_t flags, IngotFiles **new_files)
{
    Files *files = ingot_bind_keep(bind, g_new0(Files, 1), files_free);
    files->public.columns = ingot_names_new();
    files->bind = bind;
    files->destination = ingot_bind_destination(bind);
    files->is_text = flags & INGOT_FILES_TEXT;
    files->is_typed = flags & INGOT_FILES_TYPED;
    files->needs_local = flags & INGOT_FILES_LOCAL;
    files->has_parts = flags & INGOT_FILES_PARTS;
    files->deliveries = g_ptr_array_new_with_free_func(g_free);
    files->read = g_array_new(false, false, sizeof(IngotFile));
    INGOT_TRY(ingot_source_option_error(bind, read_options(bind, files)));
    *new_files = &files->public;
    return versions_bind(bind, files->public.columns, &files->versions);
}

/* Where another machine finds it, or NULL. */
static const char *shared_path(const Files *files, const IngotFile *file)
{
    return file->fetched ? remote_original(files->listing, file) : file->path;
}

const char *ingot_files_why_not_shared(const IngotFiles *public_files)
{
    const Files *files = (const Files *)public_files;
    const GArray *read = files->read;
    for (guint i = 0; i < read->len; i++) {
        const IngotFile *file = &g_array_index(read, IngotFile, i);
        if (file->unpacker || !shared_path(files, file)) {
            return "its files must be unpacked first";
        }
    }
    return NULL;
}

IngotValue *ingot_files_brief(const IngotFiles *public_files)
{
    const Files *files = (const Files *)public_files;
    IngotValue *brief = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *list = ingot_value_set(brief, "files", ingot_value_new(INGOT_VALUE_LIST));
    ingot_value_set_int(brief, "read", (int64_t)files->read_count);
    for (guint i = 0; i < files->read->len; i++) {
        const IngotFile *file = &g_array_index(files->read, IngotFile, i);
        IngotValue *item = ingot_value_append(list, ingot_value_new(INGOT_VALUE_MAP));
        ingot_value_set_text(item, "name", file->name);
        ingot_value_set_text(item, "path", shared_path(files, file));
        ingot_value_set_text(item, "stamp", file->stamp);
        ingot_value_set_int(item, "bytes", (int64_t)file->bytes);
        ingot_value_set_int(item, "loaded_lines", (int64_t)file->loaded_lines);
        ingot_value_set_int(item, "base", file->base);
        ingot_value_set_int(item, "index", (int64_t)file->index);
        ingot_value_set_int(item, "time", file->time);
    }
    return brief;
}

static IngotError *take_brief(Files *files, const IngotValue *brief)
{
    const char *path = ingot_option_text(files->bind, "path");
    Remote *remote = NULL;
    if (ingot_store_is_url(path)) {
        INGOT_TRY(remote_bind(files->bind, path, &remote));
    }
    const IngotValue *list = ingot_value_get(brief, "files");
    files->read_count = (size_t)ingot_value_get_int(brief, "read");
    for (size_t i = 0; i < ingot_value_count(list); i++) {
        const IngotValue *item = ingot_value_item(list, i);
        IngotFile file = {.name = ingot_value_get_text(item, "name"),
                          .path = ingot_value_get_text(item, "path"),
                          .stamp = ingot_value_get_text(item, "stamp"),
                          .bytes = (uint64_t)ingot_value_get_int(item, "bytes"),
                          .loaded_lines = (uint64_t)ingot_value_get_int(item, "loaded_lines"),
                          .base = ingot_value_get_int(item, "base"),
                          .index = (size_t)ingot_value_get_int(item, "index"),
                          .time = ingot_value_get_int(item, "time")};
        file.store = remote ? remote->store : NULL;
        INGOT_TRY(file_check_unchanged(&file, false));
        g_array_append_val(files->read, file);
        files->public.bytes += i < files->read_count ? file.bytes : 0;
    }
    return NULL;
}

static IngotError *find_files(Files *files)
{
    IngotBind *bind = files->bind;
    INGOT_TRY(ingot_error_at(bind_listing(bind, files), ingot_option(bind, "path"), 0));
    INGOT_TRY(files->destination == INGOT_TO_MIRROR ? judge_mirror(files) : judge_files(files));
    if (files->time_column) {
        date_files(files);
    }
    take_deliveries(files);
    INGOT_TRY(look_at_waiting(files));
    watch(files);
    return NULL;
}

IngotError *ingot_files_choose(IngotFiles *public_files, IngotRowReader reader)
{
    Files *files = (Files *)public_files;
    const IngotValue *brief = ingot_bind_brief(files->bind);
    files->reader = reader;
    INGOT_TRY(brief ? take_brief(files, brief) : find_files(files));
    files->public.files = (const IngotFile *)files->read->data;
    files->public.count = files->read->len;
    return NULL;
}

IngotError *ingot_files_bind(IngotBind *bind, uint32_t flags, IngotFiles **new_files)
{
    INGOT_TRY(ingot_files_open(bind, flags, new_files));
    return ingot_files_choose(
        *new_files,
        (IngotRowReader){.plan = *new_files, .read = flags & INGOT_FILES_TEXT ? read_lines : NULL});
}

IngotError *ingot_files_end_output(IngotBind *bind, IngotFiles *public_files)
{
    const Files *files = (const Files *)public_files;
    public_files->count = files->read_count;
    if (files->time_column) {
        if (ingot_names_find(public_files->columns, files->time_column) != INGOT_NO_COLUMN) {
            return refuse_option(bind, "file_time", "the files have a column of that name");
        }
        ingot_bind_add(bind, files->time_column, ingot_type(INGOT_TIMESTAMP));
    }
    ingot_bind_source_columns(bind);
    return NULL;
}

IngotError *ingot_files_output(IngotBind *bind, IngotFiles *files)
{
    if (ingot_names_count(files->columns) > INGOT_MAX_COLUMNS) {
        return ingot_error_hint(
            ingot_error("the files have over %d columns between them", INGOT_MAX_COLUMNS),
            "narrow `path` to files of one kind");
    }
    for (const char *const *name = ingot_names_list(files->columns); *name; name++) {
        ingot_bind_add(bind, *name, ingot_type(INGOT_STRING));
    }
    ingot_bind_set_estimate(bind, files->bytes / (10 * ingot_names_count(files->columns) + 1));
    return ingot_files_end_output(bind, files);
}
