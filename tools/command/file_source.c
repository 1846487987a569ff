/* The stage that reads the file which `ingot profile` or `ingot new pipeline` was given. */
#include "command/profile.h"

#include <glib/gstdio.h>
#include <glob.h>
#include <ingot/kit/objects.h>

#define SAMPLE_BYTES 16384
#define SHORTEST_RECORD 16 /* shorter lines of one length are more likely a list of codes */
#define COPYBOOK_ENDING "\\.(cpy|cpb|copy|cbl|cob)$"

/* Each is the reader's option of that name. */
static const char *const PASSED[] = {"encoding", "delimiter", "skip",      "records", "sheet",
                                     "merged",   "escape",    "multiline", "totals"};

bool text_matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* ---- Options ---- */

/* `a.b=c` is {a: {b: c}}, and a name that comes again makes a list. */
static IngotError *add_option(IngotValue *options, const char *setting)
{
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    if (!text_matches("^[^.=]+(\\.[^.=]+)*=", setting)) {
        return ingot_error_usage(ingot_error_hint(ingot_error("--option cannot be \"%s\"", setting),
                                                  "give NAME=VALUE, such as pending=skip"));
    }
    g_auto(GStrv) keys = g_strsplit(sides[0], ".", -1);
    char **key = keys;
    for (; key[1]; key++) {
        if (ingot_value_kind(ingot_value_get(options, *key)) != INGOT_VALUE_MAP) {
            ingot_value_set(options, *key, ingot_value_new(INGOT_VALUE_MAP));
        }
        options = value_child(options, *key, INGOT_VALUE_MAP);
    }
    const IngotValue *earlier = ingot_value_get(options, *key);
    if (!earlier) {
        ingot_value_set_text(options, *key, sides[1]);
        return NULL;
    }
    if (ingot_value_kind(earlier) != INGOT_VALUE_LIST) {
        IngotValue *list = ingot_value_new(INGOT_VALUE_LIST);
        ingot_value_append(list, ingot_value_copy(earlier));
        ingot_value_set(options, *key, list);
    }
    value_append_text(value_child(options, *key, INGOT_VALUE_LIST), sides[1]);
    return NULL;
}

static void set_path(IngotValue *options, const char *key, const char *path)
{
    g_autofree char *absolute = ingot_value_path(NULL, path);
    ingot_value_set_text(options, key, absolute);
}

static IngotError *add_flags(const Call *call, IngotValue *options)
{
    if (call_text(call, "copybook")) {
        set_path(options, "copybook", call_text(call, "copybook"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(PASSED); i++) {
        if (call_text(call, PASSED[i])) {
            ingot_value_set_text(options, PASSED[i], call_text(call, PASSED[i]));
        }
    }
    if (call_switch(call, "no-header")) {
        ingot_value_set_text(options, "header", "false");
    }
    for (const char *const *setting = call_list(call, "option"); setting && *setting; setting++) {
        INGOT_TRY(add_option(options, *setting));
    }
    return NULL;
}

static IngotError *add_advice(IngotError *error, const char *advice)
{
    IngotError *longer = ingot_error("%s. %s", ingot_error_text(error), advice);
    ingot_error_free(error);
    return longer;
}

IngotError *hint_with_flag(IngotError *error)
{
    /* Of a member or a packed file, which look_inside cannot see. */
    if (error && text_matches("^read_csv: (?!.*\\.(csv|tsv|xls)).* line 1 has bytes that are not",
                              ingot_error_text(error))) {
        return add_advice(error, "A mainframe extract also needs its --copybook");
    }
    g_autoptr(GRegex) option = g_regex_new(
        "Hint: .*?`(pending|intraday|repeats|balances|nanoseconds|ignore|redefines|record_\\w+|"
        "widths|byte_order)(?:: (\\w+))?[`:]",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!error || !g_regex_match(option, ingot_error_text(error), 0, &match)) {
        return error;
    }
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *value = g_match_info_fetch(match, 2);
    const char *rest = g_str_equal(name, "redefines") ? ".ITEM.FIELD" : "";
    g_autofree char *advice = g_strdup_printf("Here that is --option %s%s=%s", name, rest,
                                              value && *value ? value : "VALUE");
    return add_advice(error, advice);
}

/* ---- What a file looks like ---- */

/* Empty unless it is a file. Faults are left to the reader. */
static GString *read_start(const char *path, const char *encoding)
{
    GString *start = g_string_sized_new(SAMPLE_BYTES);
    /* As a copy, it is not watched for changes. */
    IngotFile file = {.name = path, .path = path, .fetched = true};
    g_autoptr(IngotStoreRef) store = NULL;
    GStatBuf status;
    IngotObject object = {0};
    ingot_error_free(ingot_url_store(path, &store));
    if (store) {
        ingot_error_free(store->kind->stat(store, path, &object));
    } else if (g_stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        object.size = (uint64_t)status.st_size;
    }
    if (object.size == 0) {
        return start;
    }
    file.bytes = object.size;
    file.store = store;
    g_autoptr(IngotStream) stream = NULL;
    size_t got = 0;
    g_autoptr(IngotError) error = ingot_stream_open(&file, encoding, &stream);
    if (!error) {
        error = ingot_stream_read(stream, start->str, SAMPLE_BYTES, &got);
    }
    return g_string_set_size(start, error ? 0 : got);
}

/* Its blanks and digits are not ASCII's. */
static bool is_ebcdic(const GString *start)
{
    size_t filled = 0, ebcdic = 0, ascii = 0;
    for (size_t i = 0; i < start->len; i++) {
        uint8_t byte = (uint8_t)start->str[i];
        filled += byte != 0;
        ebcdic += byte == 0x40 || (byte >= 0xF0 && byte <= 0xF9);
        ascii += byte == ' ' || g_ascii_isdigit(byte);
    }
    return ebcdic * 4 > filled && ascii * 4 < ebcdic && !g_utf8_validate(start->str, -1, NULL);
}

/* Lines of one length that no delimiter is common to. */
static bool has_fixed_lines(const GString *start)
{
    g_auto(GStrv) lines = g_strsplit(start->str, "\n", -1);
    size_t count = MAX(g_strv_length(lines), 1) - 1; /* the last may be cut */
    for (const char *delimiter = ",;|\t"; *delimiter; delimiter++) {
        size_t with = 0;
        for (size_t i = 0; i < count; i++) {
            with += strchr(lines[i], *delimiter) != NULL;
        }
        if (with == count) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (strlen(lines[i]) != strlen(lines[0])) {
            return false;
        }
    }
    return count > 1 && strlen(lines[0]) >= SHORTEST_RECORD;
}

/* NULL unless it seems to be an extract. EBCDIC that has a code page may be CSV, which has lines.
 */
static const char *describe_extract(const char *path, const GString *start, const char *encoding)
{
    if (!is_ebcdic(start)) {
        return has_fixed_lines(start) ? "records of fixed width" : NULL;
    }
    g_autoptr(GString) text = read_start(path, encoding);
    bool is_csv = encoding && strlen(text->str) == text->len && strchr(text->str, '\n') &&
                  !has_fixed_lines(text);
    return is_csv ? NULL : "a mainframe extract in EBCDIC";
}

/* ---- Files beside it ---- */

/* Those in a local folder, or with `flags` at a URL. Faults are left to the reader. */
static GPtrArray *names_in(const char *folder, unsigned flags)
{
    GPtrArray *names = NULL;
    if (ingot_store_is_url(folder)) {
        ingot_error_free(ingot_url_list(folder, flags, &names));
        return names;
    }
    names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_ptr_array_add(names, g_strdup(name));
    }
    return names;
}

static bool holds_parquet(const char *folder)
{
    g_autoptr(GPtrArray) names = names_in(folder, INGOT_LIST_DEEP);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (text_matches("\\.parquet$", path) ||
            (!ingot_store_is_url(path) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
             holds_parquet(path))) {
            return true;
        }
    }
    return false;
}

/* The one with the file's name up to its first dot; else, if `takes_any`, the folder's only one. */
static char *find_copybook(const char *path, bool takes_any)
{
    g_autofree char *folder = g_strndup(path, ingot_glob_fixed(path));
    g_autofree char *own = g_path_get_basename(path);
    size_t stem = strcspn(own, ".*?");
    g_autoptr(GPtrArray) names = names_in(folder, 0);
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (text_matches(COPYBOOK_ENDING, name) && *name != '.' && !g_str_equal(name, own)) {
            bool is_named = strcspn(name, ".") == stem && g_ascii_strncasecmp(name, own, stem) == 0;
            g_ptr_array_add(is_named ? named : others, g_strconcat(folder, name, NULL));
        }
    }
    GPtrArray *found = named->len == 0 && takes_any ? others : named;
    return found->len == 1 ? g_ptr_array_steal_index(found, 0) : NULL;
}

/* ---- Choosing ---- */

static char *first_match(const char *path)
{
    if (ingot_store_is_url(path)) {
        g_autofree char *folder = g_strndup(path, ingot_glob_fixed(path));
        const char *pattern = path + strlen(folder);
        g_autoptr(GPtrArray) names = names_in(folder, strchr(pattern, '/') ? INGOT_LIST_DEEP : 0);
        for (guint i = 0; i < names->len; i++) {
            if (ingot_glob_matches(pattern, names->pdata[i])) {
                return g_strconcat(folder, names->pdata[i], NULL);
            }
        }
    }
    glob_t found = {0};
    bool has_any = glob(path, GLOB_NOESCAPE, NULL, &found) == 0;
    char *first = g_strdup(has_any ? found.gl_pathv[0] : path);
    globfree(&found);
    return first;
}

/* Banks send statements and extracts under any name. Leaves `*reader` where nothing tells. */
static IngotError *look_inside(const char *path, IngotValue *options, const char **reader)
{
    g_autoptr(GString) start = read_start(path, NULL);
    if (text_matches("(?ms)^:20:.*^:25:", start->str)) {
        *reader = "read_mt940";
        return NULL;
    }
    if (text_matches("(?s)^\\W*<.*<(\\w+:)?BkToCstmr", start->str)) {
        *reader = "read_camt";
        return NULL;
    }
    const char *extract = describe_extract(path, start, ingot_value_get_text(options, "encoding"));
    g_autofree char *copybook = find_copybook(path, extract);
    g_autofree char *name = g_path_get_basename(path);
    if (copybook) {
        g_printerr("Using the copybook %s\n", copybook);
        ingot_value_set_text(options, "copybook", copybook);
        *reader = "read_fixed";
    } else if (extract) {
        return ingot_error_hint(
            ingot_error("%s looks like %s", name, extract),
            "pass %s; if it is CSV after all, pass --reader read_csv",
            is_ebcdic(start) ? "its --copybook, and its code page as in --encoding IBM037"
                             : "its --copybook, or each field's width as in --option fields.id=8");
    }
    return NULL;
}

IngotError *profile_file_source(const Call *call, const char *path, IngotValue **source)
{
    bool is_delta = g_str_equal(ingot_file_reader(path), "read_delta");
    g_autofree char *files = !is_delta && holds_parquet(path)
                                 ? g_build_filename(path, "**", "*.parquet", NULL)
                                 : g_strdup(path);
    g_autoptr(IngotValue) options = ingot_value_new(INGOT_VALUE_MAP);
    set_path(options, "path", files);
    INGOT_TRY(add_flags(call, options));
    const char *reader = ingot_file_reader(files);
    if (call_text(call, "reader")) {
        reader = call_text(call, "reader");
    } else if (ingot_value_get(options, "copybook") || ingot_value_get(options, "fields")) {
        reader = "read_fixed";
    } else if (g_str_equal(reader, "read_csv") && !text_matches("\\.[ct]sv(\\.\\w+)?$", files) &&
               !ingot_value_get(options, "delimiter") && !ingot_value_get(options, "header")) {
        g_autofree char *first = first_match(ingot_value_get_text(options, "path"));
        INGOT_TRY(look_inside(first, options, &reader));
    }
    *source = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(*source, reader, g_steal_pointer(&options));
    return NULL;
}

bool source_is_statement(const IngotValue *source)
{
    return ingot_value_get(source, "read_camt") || ingot_value_get(source, "read_mt940");
}
