/* Reads a command's arguments and flags. */

#include "command/commands.h"
#include "command/process.h"

#include <ingot/kit/time.h>

#define LEAST_MEMORY 1024
#define LONGEST_DURATION (366 * G_TIME_SPAN_DAY)

const Flag COMMON_FLAGS[] = {
    {"lake", FLAG_TEXT, "DIR",
     "The lake's folder or URL (default: the pipeline's `lake`, else ./lake)", 0},
    {"at", FLAG_TEXT, "WHEN", "Read the lake as of a tag, a commit or a time", 0},
    {"format", FLAG_TEXT, "FORMAT", "table (the default), csv, json or msgpack", 0},
    {"threads", FLAG_TEXT, "N", "Worker threads (default: one a core)", 0},
    {"memory", FLAG_TEXT, "SIZE", "Memory budget, such as 512M (default: a share of the machine's)",
     0},
    {"batch-rows", FLAG_TEXT, "N", "Rows in a batch", 0},
    {"wire", FLAG_SWITCH, NULL, "Copy and check the bytes of each batch between stages", 0},
    {"help", FLAG_SWITCH, NULL, "Show how the command is used", 'h'},
    {0},
};

static const struct {
    const char *flag, *variable;
} DEFAULTS[] = {
    {"lake", "INGOT_LAKE"}, {"threads", "INGOT_THREADS"},       {"memory", "INGOT_MEMORY"},
    {"wire", "INGOT_WIRE"}, {"batch-rows", "INGOT_BATCH_ROWS"},
};

const char *const *call_list(const Call *call, const char *flag)
{
    return g_hash_table_lookup(call->flags, flag);
}

const char *call_text(const Call *call, const char *flag)
{
    const char *const *values = call_list(call, flag);
    return values ? values[0] : NULL;
}

bool call_switch(const Call *call, const char *flag)
{
    return call_list(call, flag) != NULL;
}

/* Names the variable too if the value may have come from there. */
static IngotError *wrong_value(const Call *call, const char *flag, const char *wanted)
{
    const char *given = call_text(call, flag);
    IngotError *error = ingot_error("--%s must be %s, not \"%s\"", flag, wanted, given);
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULTS); i++) {
        const char *variable = DEFAULTS[i].variable;
        if (g_str_equal(DEFAULTS[i].flag, flag) && g_strcmp0(g_getenv(variable), given) == 0) {
            ingot_error_hint(error, "it is set by %s", variable);
        }
    }
    return ingot_error_usage(error);
}

IngotError *call_number(const Call *call, const char *flag, int64_t least, int64_t most,
                        int64_t *number)
{
    const char *text = call_text(call, flag);
    if (!text || g_ascii_string_to_signed(text, 10, least, most, number, NULL)) {
        return NULL;
    }
    g_autofree char *wanted =
        most == INT64_MAX
            ? g_strdup_printf("a whole number from %jd up", (intmax_t)least)
            : g_strdup_printf("a whole number from %jd to %jd", (intmax_t)least, (intmax_t)most);
    return wrong_value(call, flag, wanted);
}

IngotError *call_size(const Call *call, const char *flag, size_t *size)
{
    static const char UNITS[] = "KMGT";
    const char *text = call_text(call, flag);
    if (!text) {
        return NULL;
    }
    char *end = NULL;
    double bytes = g_ascii_strtod(text, &end);
    end += *end == ' ';
    const char *unit = *end ? strchr(UNITS, g_ascii_toupper(*end)) : NULL;
    if (unit) {
        bytes *= (double)(UINT64_C(1024) << (10 * (unit - UNITS)));
        end += end[1] == 'i' ? 2 : 1;
    }
    end += g_ascii_toupper(*end) == 'B';
    if (*end || !(bytes >= LEAST_MEMORY && bytes < (double)SIZE_MAX)) {
        return wrong_value(call, flag, "a size such as 512M or 2G");
    }
    *size = (size_t)bytes;
    return NULL;
}

IngotError *call_duration(const Call *call, const char *flag, int64_t *micros)
{
    const char *text = call_text(call, flag);
    if (text && !(ingot_parse_duration(text, micros) && *micros >= G_TIME_SPAN_MILLISECOND &&
                  *micros <= LONGEST_DURATION)) {
        return wrong_value(call, flag, "a time such as 30s or 10m, of up to a year");
    }
    return NULL;
}

static IngotError *read_format(Call *call)
{
    static const char *const NAMES[] = {"table", "csv", "json", "msgpack"};
    const char *text = call_text(call, "format");
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (!text || g_ascii_strcasecmp(text, NAMES[i]) == 0) {
            call->format = (Format)i;
            return NULL;
        }
    }
    return wrong_value(call, "format", "table, csv, json or msgpack");
}

static IngotError *read_common_flags(Call *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULTS); i++) {
        const char *value[] = {g_getenv(DEFAULTS[i].variable), NULL};
        if (value[0] && *value[0] && !call_list(call, DEFAULTS[i].flag)) {
            g_hash_table_insert(call->flags, (gpointer)DEFAULTS[i].flag, g_strdupv((char **)value));
        }
    }
    if (g_strcmp0(call_text(call, "lake"), "") == 0) {
        return wrong_value(call, "lake", "a folder");
    }
    int64_t threads = 0;
    int64_t batch_rows = 0;
    INGOT_TRY(call_number(call, "threads", 1, INGOT_MOST_THREADS, &threads));
    INGOT_TRY(call_number(call, "batch-rows", 1, INGOT_MOST_BATCH_ROWS, &batch_rows));
    call->tuning = (IngotHostOptions){
        .size = sizeof call->tuning,
        .threads = threads,
        .batch_rows = batch_rows,
        .wire = call_switch(call, "wire") && g_strcmp0(call_text(call, "wire"), "0") != 0,
    };
    INGOT_TRY(call_size(call, "memory", &call->tuning.memory));
    INGOT_TRY(ingot_host_configure(call->host, &call->tuning));
    process_tune_malloc(ingot_host_memory_limit(call->host));
    return read_format(call);
}

/* Where GOption leaves what it finds for a flag. */
typedef struct {
    const Flag *flag;
    gboolean present;
    char **values;
} Slot;

static GArray *slots_new(const Command *command)
{
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    const Flag *tables[] = {command->flags, COMMON_FLAGS};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const Flag *flag = tables[i]; flag && flag->name; flag++) {
            g_array_append_vals(slots, &(Slot){.flag = flag}, 1);
        }
    }
    return slots;
}

/* Takes the known flags out of `*words`. */
static IngotError *take_flags(GArray *slots, char ***words, Call *call)
{
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, slots->len + 1);
    for (guint i = 0; i < slots->len; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        bool bare = slot->flag->kind == FLAG_SWITCH;
        /* File names are the one kind of value that GOption does not convert from the locale. */
        entries[i] = (GOptionEntry){
            .long_name = slot->flag->name,
            .short_name = slot->flag->letter,
            .arg = bare ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
            .arg_data = bare ? (gpointer)&slot->present : (gpointer)&slot->values,
        };
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, words, &failure)) {
        return ingot_error("%c%s", g_ascii_tolower(failure->message[0]), failure->message + 1);
    }
    const char *repeated = NULL;
    for (guint i = 0; i < slots->len; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        char **values = slot->present ? g_new0(char *, 1) : slot->values;
        /* Of a flag that takes one value the last stands, so that an alias can be overridden. */
        if (values && slot->flag->kind == FLAG_TEXT) {
            char *last[] = {values[g_strv_length(values) - 1], NULL};
            values = g_strdupv(last);
            g_strfreev(slot->values);
        }
        if (values && slot->flag->kind == FLAG_ONCE && g_strv_length(values) > 1) {
            repeated = slot->flag->name;
        }
        if (values) {
            g_hash_table_insert(call->flags, (gpointer)slot->flag->name, values);
        }
    }
    return repeated ? ingot_error("only one --%s can be given", repeated) : NULL;
}

/* A lone dash, a negative number and SQL that opens with a comment are arguments. */
static bool looks_like_flag(const char *word)
{
    return word[0] == '-' && word[1] && !g_ascii_isdigit(word[1]) &&
           !g_ascii_isspace(word[strcspn(word, "= \t\r\n")]);
}

static IngotError *unknown_flag(const Command *command, const GArray *slots, const char *word)
{
    g_autofree char *given = g_strndup(word, strcspn(word, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < slots->len; i++) {
        g_ptr_array_add(names, g_strconcat("--", g_array_index(slots, Slot, i).flag->name, NULL));
    }
    if (g_ptr_array_find_with_equal_func(names, given, g_str_equal, NULL)) {
        return ingot_error("%s takes no value", given);
    }
    return ingot_error_suggest(ingot_error("%s has no flag %s", command->name, given), given,
                               (const char *const *)names->pdata, names->len);
}

static IngotError *check_arguments(const Command *command, const Call *call)
{
    g_autofree char *usage = command_usage(command);
    if (call->count < command->least) {
        return ingot_error_hint(ingot_error("%s needs more arguments", command->name),
                                "the usage is `%s`", usage);
    }
    /* The stray word may be a secret, or the rest of one. */
    if (call->count > command->most && call_text(call, "set")) {
        return ingot_error_hint(ingot_error("%s has too many arguments", command->name),
                                "write --set NAME=VALUE as one word, in quotes if it has spaces");
    }
    if (call->count > command->most) {
        return ingot_error_hint(
            ingot_error("unexpected argument \"%s\"", call->arguments[command->most]),
            "the usage is `%s`; quote an argument that has spaces", usage);
    }
    if (command->writes && call_text(call, "at")) {
        return ingot_error("%s works on the lake as it is now, and takes no --at", command->name);
    }
    return NULL;
}

IngotError *call_parse(const Command *command, char *const *words, Call *call)
{
    call->flags = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "ingot");
    for (; *words && !g_str_equal(*words, "--"); words++) {
        g_strv_builder_add(builder, *words);
    }
    g_auto(GStrv) rest = g_strv_builder_end(builder);
    g_autoptr(GArray) slots = slots_new(command);
    /* A wrong call is read to its end too, for `on_wrong_call`. */
    IngotError *wrong = take_flags(slots, &rest, call);
    for (char **word = rest + 1; *word; word++) {
        if (!looks_like_flag(*word)) {
            g_strv_builder_add(builder, *word);
        } else if (!wrong) {
            wrong = unknown_flag(command, slots, *word);
        }
    }
    if (*words) {
        g_strv_builder_addv(builder, (const char **)words + 1);
    }
    char **arguments = g_strv_builder_end(builder);
    call->arguments = (const char *const *)arguments;
    call->count = g_strv_length(arguments);
    INGOT_TRY(wrong);
    if (call_switch(call, "help")) {
        return NULL;
    }
    INGOT_TRY(check_arguments(command, call));
    return read_common_flags(call);
}

void call_clear(Call *call)
{
    g_strfreev((char **)call->arguments);
    g_clear_pointer(&call->flags, g_hash_table_unref);
}
