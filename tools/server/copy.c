#include "server/copy.h"

#include "server/words.h"

enum {
    LONGEST_NULL = 256,
};

/* ---- Options ---- */

static IngotError *read_character(const IngotValue *given, const char *name, char *character)
{
    const char *text = ingot_value_get_text(given, name);
    if (text && (strlen(text) != 1 || strchr("\r\n", *text))) {
        return ingot_sql_error(INGOT_UNSUPPORTED,
                               "COPY %s must be a single one-byte character, and no line break",
                               name);
    }
    *character = text ? *text : *character;
    return NULL;
}

static IngotError *check_names(const IngotValue *given, CopyFormat format)
{
    static const struct {
        const char *name;
        bool formats[3];
    } KNOWN[] = {
        {"format", {true, true, true}}, {"encoding", {true, true, true}},
        {"header", {true, true, true}}, {"delimiter", {true, true}},
        {"null", {true, true}},         {"quote", {false, true}},
        {"escape", {false, true}},      {"force_quote", {false, true}},
    };
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        const char *name = ingot_value_key(given, i);
        size_t known = 0;
        while (known < G_N_ELEMENTS(KNOWN) && !g_str_equal(KNOWN[known].name, name)) {
            known++;
        }
        if (known == G_N_ELEMENTS(KNOWN)) {
            return ingot_sql_error(INGOT_BAD_SYNTAX, "option \"%s\" not recognized", name);
        }
        if (!KNOWN[known].formats[format]) {
            return ingot_sql_error(INGOT_UNSUPPORTED, "COPY %s does not go with this format", name);
        }
        const IngotValue *value = ingot_value_item(given, i);
        bool fits = g_str_equal(name, "force_quote")
                        ? ingot_value_count(value) || value_has_text(given, name, "*")
                        : ingot_value_kind(value) == INGOT_VALUE_TEXT ||
                              (g_str_equal(name, "header") && ingot_value_text(value));
        if (!fits) {
            return ingot_sql_error(INGOT_BAD_SYNTAX, "COPY %s needs another kind of value", name);
        }
    }
    return NULL;
}

/* What could not be read back. */
static IngotError *check_marks(const CopyOptions *options)
{
    bool csv = options->format == COPY_CSV;
    char delimiter = options->delimiter;
    if (csv ? delimiter == options->quote
            : strchr("\\.", delimiter) || g_ascii_islower(delimiter) ||
                  g_ascii_isdigit(delimiter)) {
        return ingot_sql_error(BAD_SETTING, "COPY delimiter cannot be \"%c\"", delimiter);
    }
    if (strpbrk(options->null, (char[]){'\r', '\n', delimiter, csv ? options->quote : 0, 0}) ||
        strlen(options->null) > LONGEST_NULL) {
        return ingot_sql_error(
            BAD_SETTING, "COPY null must be short, and hold no line break, delimiter or quote");
    }
    return NULL;
}

IngotError *copy_options(const IngotValue *given, CopyOptions *options)
{
    const char *format = ingot_value_get_text(given, "format");
    int found = format ? word_index(format, "text|csv|binary") : COPY_TEXT;
    if (found < 0) {
        return ingot_sql_error(BAD_SETTING, "COPY format \"%s\" not recognized", format);
    }
    bool csv = found == COPY_CSV;
    const char *null = ingot_value_get_text(given, "null");
    *options = (CopyOptions){.format = found,
                             .delimiter = csv ? ',' : '\t',
                             .quote = '"',
                             .null = null  ? null
                                     : csv ? ""
                                           : "\\N",
                             .forced = ingot_value_get(given, "force_quote")};
    INGOT_TRY(check_names(given, options->format));
    INGOT_TRY(read_character(given, "delimiter", &options->delimiter));
    INGOT_TRY(read_character(given, "quote", &options->quote));
    options->escape = options->quote;
    INGOT_TRY(read_character(given, "escape", &options->escape));
    const char *header = ingot_value_get_text(given, "header");
    if (header && !read_boolean(header, &options->header)) {
        return ingot_sql_error(INGOT_BAD_SYNTAX, "COPY header must be true or false");
    }
    if (options->header && options->format == COPY_BINARY) {
        return ingot_sql_error(INGOT_UNSUPPORTED, "COPY header does not go with this format");
    }
    const char *encoding = ingot_value_get_text(given, "encoding");
    if (encoding && word_index(encoding, UTF8_NAMES) < 0) {
        return ingot_sql_error(INGOT_UNSUPPORTED, "COPY writes only UTF8");
    }
    return check_marks(options);
}

/* ---- Escaping ---- */

typedef struct {
    const CopyOptions *options;
    size_t null_length;
    bool forced;
    /* In text, what follows a backslash for each byte. In CSV, set if it calls for quotes. */
    char special[UINT8_MAX + 1];
} Escaper;

static char *put_escaped(char *at, const Escaper *escaper, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char letter = escaper->special[(uint8_t)text[i]];
        *at = '\\';
        at += letter != 0;
        *at++ = letter ? letter : text[i];
    }
    return at;
}

static char *put_quoted(char *at, const Escaper *escaper, const char *text, size_t length)
{
    const CopyOptions *options = escaper->options;
    /* The first would read as NULL, and the second as the end of the data. */
    bool quoted = escaper->forced ||
                  (length == escaper->null_length && memcmp(text, options->null, length) == 0) ||
                  (length == 2 && memcmp(text, "\\.", 2) == 0);
    for (size_t i = 0; i < length; i++) {
        quoted |= escaper->special[(uint8_t)text[i]];
    }
    if (!quoted) {
        return mempcpy(at, text, length);
    }
    *at++ = options->quote;
    for (size_t i = 0; i < length; i++) {
        *at = options->escape;
        at += text[i] == options->quote || text[i] == options->escape;
        *at++ = text[i];
    }
    *at = options->quote;
    return at + 1;
}

IngotColumn *copy_escape(const CopyOptions *options, const char *name, const IngotColumn *cells)
{
    bool csv = options->format == COPY_CSV;
    Escaper escaper = {
        options,
        strlen(options->null),
        name && (ingot_value_text(options->forced) || list_has_name(options->forced, name)),
        {0}};
    escaper.special[(uint8_t)options->delimiter] = options->delimiter;
    const char *specials = csv ? (char[]){'\n', '\r', options->quote, 0} : "\n\r\t\b\f\v\\";
    for (size_t i = 0; specials[i]; i++) {
        escaper.special[(uint8_t)specials[i]] = "nrtbfv\\"[i];
    }
    size_t room = 2 * (size_t)cells->offsets[cells->rows] + cells->rows * (escaper.null_length + 2);
    IngotColumn *escaped = ingot_column_new(ingot_type(INGOT_STRING), cells->rows, room);
    char *at = escaped->values;
    escaped->offsets[0] = 0;
    for (size_t row = 0; row < cells->rows; row++) {
        size_t length = 0;
        const char *text = ingot_column_text(cells, row, &length);
        at = ingot_column_is_null(cells, row)
                 ? mempcpy(at, options->null, escaper.null_length)
                 : (csv ? put_quoted : put_escaped)(at, &escaper, text, length);
        escaped->offsets[row + 1] = (uint32_t)(at - (char *)escaped->values);
    }
    return escaped;
}
