/* Splits a file into fields. Each starts a line with its tag, and runs on until the next. */
#include "mt940.h"

#include <inttypes.h>
#include <string.h>

#define BUFFER_BYTES ((size_t)64 << 10)

typedef struct {
    const char *name;
    FieldVisit visit;
    void *context;
    int64_t lines;
    GString *line; /* so far */
    bool after_return;
    bool has_at_signs; /* two of which end a line, as in the files of old German systems */
    Field field;
    GString *text;
    size_t last_line_at; /* in `text` */
    Tag before;          /* the last that was no narrative */
    bool in_statement;   /* between its balances */
    int64_t cut_line;    /* the last with any text, if that breaks off; else 0 */
} Splitter;

static void splitter_clear(Splitter *splitter)
{
    g_string_free(splitter->line, true);
    g_string_free(splitter->text, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

static Tag tag_of(int number, char letter)
{
    static const Tag TAGS[100] = {
        [13] = TAG_TIME,    [20] = TAG_REFERENCE, [21] = TAG_RELATED,   [25] = TAG_ACCOUNT,
        [28] = TAG_NUMBER,  [34] = TAG_FLOOR,     [60] = TAG_OPENING,   [61] = TAG_ENTRY,
        [62] = TAG_CLOSING, [64] = TAG_AVAILABLE, [65] = TAG_AVAILABLE, [86] = TAG_NARRATIVE};
    if (number == 90 && (letter == 'D' || letter == 'C')) {
        return letter == 'D' ? TAG_DEBITS : TAG_CREDITS;
    }
    return TAGS[number];
}

/* Sets `*length` to that of the tag with its colons. */
static Tag find_tag(const char *line, size_t *length)
{
    *length = sizeof ":86:" - 1;
    if (line[0] != ':' || !g_ascii_isdigit(line[1]) || !g_ascii_isdigit(line[2])) {
        return strncmp(line, ":NS:", *length) == 0 ? TAG_NARRATIVE : TAG_NONE; /* "non-SWIFT" */
    }
    *length += g_ascii_isalpha(line[3]);
    int number = (line[1] - '0') * 10 + (line[2] - '0');
    return line[*length - 1] == ':' ? tag_of(number, g_ascii_toupper(line[3])) : TAG_NONE;
}

static IngotError *end_field(Splitter *splitter)
{
    splitter->field.text = splitter->text->str;
    return splitter->field.tag ? splitter->visit(&splitter->field, splitter->context) : NULL;
}

static IngotError *start_field(Splitter *splitter, Tag tag, int64_t line, const char *text)
{
    INGOT_TRY(end_field(splitter));
    splitter->field = (Field){.tag = tag, .line = line};
    splitter->before = tag == TAG_NARRATIVE ? splitter->before : tag;
    if (tag != TAG_ENTRY && tag != TAG_NARRATIVE) {
        splitter->in_statement = tag == TAG_OPENING;
    }
    splitter->last_line_at = 0;
    g_string_assign(splitter->text, text);
    return NULL;
}

static bool is_end(const Splitter *splitter, const char *line)
{
    if (*line != '-') {
        return false;
    }
    /* An entry's text may be wrapped before a hyphen. */
    bool is_alone = !line[1 + strspn(line + 1, " ")];
    return line[1] == '}' || splitter->before >= TAG_CLOSING ||
           (is_alone && !splitter->in_statement);
}

/* Within an entry, :20: starts the next message only if :21: or :25: follows it. */
static IngotError *take_back_reference(Splitter *splitter, bool *did)
{
    const char *last = splitter->text->str + splitter->last_line_at;
    size_t length;
    *did = splitter->last_line_at > 0 && find_tag(last, &length) == TAG_REFERENCE;
    if (!*did) {
        return NULL;
    }
    g_autofree char *reference = g_strdup(last + length);
    g_string_truncate(splitter->text, splitter->last_line_at - 1);
    return start_field(splitter, TAG_REFERENCE, splitter->lines - 1, reference);
}

static IngotError *take_text(Splitter *splitter, const char *line)
{
    const char *start = line + strspn(line, " \t");
    size_t length;
    Tag tag = find_tag(start, &length);
    bool is_tag = tag != TAG_NONE;
    if (is_tag && tag < TAG_OPENING && splitter->before == TAG_ENTRY && start[3] == ':') {
        is_tag = false;
        if (tag == TAG_RELATED || tag == TAG_ACCOUNT) {
            INGOT_TRY(take_back_reference(splitter, &is_tag));
        }
    }
    if (is_tag) {
        INGOT_TRY(start_field(splitter, tag, splitter->lines, start + length));
        splitter->field.is_interim = g_ascii_toupper(start[3]) == 'M';
        return NULL;
    }
    if (splitter->field.tag == TAG_NONE || splitter->field.tag >= TAG_ENVELOPE || !*start) {
        return NULL; /* banks put lines of their own between messages */
    }
    splitter->last_line_at = g_string_append_c(splitter->text, '\n')->len;
    if (g_string_append(splitter->text, line)->len > INGOT_MAX_RECORD_BYTES) {
        return ingot_error("%s line %" PRId64 " starts a field of over %zu MiB", splitter->name,
                           splitter->field.line, INGOT_MAX_RECORD_BYTES >> 20);
    }
    return NULL;
}

/* Drops the marks that frame a message on a wire, or a file under DOS. */
static char *clean_line(GString *line)
{
    uint8_t has_controls = 0;
    for (size_t i = 0; i < line->len; i++) {
        has_controls |= (uint8_t)line->str[i] < ' ';
    }
    size_t kept = 0;
    for (size_t i = 0; has_controls && i < line->len; i++) {
        line->str[kept] = line->str[i];
        kept += (uint8_t)line->str[i] >= ' ' || line->str[i] == '\t';
    }
    g_string_truncate(line, has_controls ? kept : line->len);
    return line->str + ingot_byte_order_mark(line->str, line->len);
}

/* Whether a line ends inside a tag, a SWIFT block, or a balance that nothing else reads. */
static bool breaks_off(const char *line, bool ends_message)
{
    if (*line == '{' || ends_message) {
        const char *block = strrchr(line, '{');
        return block && !strchr(block, '}');
    }
    if (*line != ':') {
        return false;
    }
    size_t length;
    if (find_tag(line, &length) == TAG_AVAILABLE) {
        return !parse_balance(line + length, (char[CURRENCY_BYTES]){0}, &(IngotBankBalance){0});
    }
    length = 1;
    while (g_ascii_isalnum(line[length])) {
        length++;
    }
    return length < sizeof ":60F:" - 1 && !line[length];
}

static IngotError *take_line(Splitter *splitter)
{
    splitter->lines++;
    if (ingot_utf8_prefix(splitter->line->str, splitter->line->len) < splitter->line->len) {
        return ingot_error_encoding(splitter->name, (uint64_t)splitter->lines, "UTF-8");
    }
    const char *line = clean_line(splitter->line);
    const char *start = line + strspn(line, " $");
    bool ends = is_end(splitter, start);
    if (*start) {
        splitter->cut_line = breaks_off(start, ends) ? splitter->lines : 0;
    }
    if (ends) {
        INGOT_TRY(start_field(splitter, TAG_END, splitter->lines, ""));
    }
    bool is_block = start[0] == '{' && start[1] >= '1' && start[1] <= '4' && start[2] == ':';
    if (is_block || (ends && strstr(start, "{1:"))) {
        INGOT_TRY(start_field(splitter, TAG_ENVELOPE, splitter->lines, start));
        const char *body = g_strrstr(start, "{4:");
        return body ? take_text(splitter, body + strlen("{4:")) : NULL;
    }
    return take_text(splitter, line);
}

/* `text` is terminated, and may hold zero bytes. */
static IngotError *take_piece(Splitter *splitter, const char *text, size_t length)
{
    for (const char *end = text + length; text < end; text++) {
        size_t span = strcspn(text, splitter->has_at_signs ? "\r\n@" : "\r\n");
        bool ends_return = splitter->after_return && *text == '\n';
        g_string_append_len(splitter->line, text, (gssize)span);
        text += span;
        splitter->after_return = *text == '\r';
        GString *line = splitter->line;
        if (*text == '@' && (line->len == 0 || line->str[line->len - 1] != '@')) {
            g_string_append_c(line, '@');
        } else if (*text && !ends_return) {
            g_string_truncate(line, line->len - (*text == '@'));
            INGOT_TRY(take_line(splitter));
            g_string_truncate(splitter->line, 0);
        }
    }
    if (splitter->line->len > INGOT_MAX_RECORD_BYTES) {
        return ingot_error("%s line %" PRId64 " has over %zu MiB", splitter->name,
                           splitter->lines + 1, INGOT_MAX_RECORD_BYTES >> 20);
    }
    return NULL;
}

IngotError *read_fields(const IngotFile *file, const char *encoding, FieldVisit visit,
                        void *context, IngotFileTally *tally)
{
    g_autoptr(IngotStream) stream = NULL;
    /* UTF-8 is checked line by line, which is faster. */
    INGOT_TRY(
        ingot_stream_open(file, g_ascii_strcasecmp(encoding, "UTF-8") ? encoding : NULL, &stream));
    g_auto(Splitter) splitter = {file->name, visit, context, .line = g_string_new(NULL),
                                 .text = g_string_new(NULL)};
    ingot_autofree char *buffer = ingot_alloc(BUFFER_BYTES + 1);
    for (size_t got = 1; got > 0;) {
        INGOT_TRY(ingot_stream_read(stream, buffer, BUFFER_BYTES, &got));
        buffer[got] = '\0';
        splitter.has_at_signs |= splitter.lines == 0 && strstr(buffer, "@@:25:");
        INGOT_TRY(take_piece(&splitter, buffer, got));
    }
    if (splitter.line->len > 0) {
        INGOT_TRY(take_line(&splitter));
    }
    ingot_stream_tally(stream, tally);
    tally->lines = (uint64_t)splitter.lines;
    INGOT_TRY(end_field(&splitter));
    if (splitter.cut_line) {
        return ingot_error_hint(
            ingot_error("%s is cut off in line %" PRId64, file->name, splitter.cut_line),
            "get a whole copy from the bank");
    }
    return NULL;
}
