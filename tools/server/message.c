#include "server/message.h"

static void fail(Scanner *scanner, const char *error)
{
    scanner->error = scanner->error ? scanner->error : error;
    scanner->left = 0;
}

static const char *scan_bytes(Scanner *scanner, size_t count)
{
    if (count > scanner->left) {
        fail(scanner, "it ends too soon");
        return NULL;
    }
    scanner->left -= count;
    scanner->at += count;
    return scanner->at - count;
}

int64_t scan_int(Scanner *scanner, size_t bytes)
{
    const char *at = scan_bytes(scanner, bytes);
    return at ? get_int(at, bytes) : 0;
}

Datum scan_datum(Scanner *scanner)
{
    int64_t length = scan_int(scanner, 4);
    const char *bytes = length == -1 ? NULL : scan_bytes(scanner, (size_t)length);
    return (Datum){bytes, bytes ? length : 0};
}

static const char NO_TEXT[] = "invalid byte sequence for encoding \"UTF8\"";

static const char *scan_text(Scanner *scanner)
{
    const char *text = scan_bytes(scanner, strnlen(scanner->at, scanner->left) + 1);
    if (text && !g_utf8_validate(text, -1, NULL)) {
        fail(scanner, NO_TEXT);
    }
    return scanner->error ? "" : text;
}

static Numbers scan_numbers(Scanner *scanner, size_t width)
{
    size_t count = (uint16_t)scan_int(scanner, 2);
    const char *bytes = scan_bytes(scanner, count * width);
    return (Numbers){bytes, bytes ? count : 0};
}

static Numbers scan_formats(Scanner *scanner)
{
    Numbers formats = scan_numbers(scanner, 2);
    for (size_t i = 0; i < formats.count; i++) {
        if ((uint64_t)get_int(formats.bytes + 2 * i, 2) > 1) {
            fail(scanner, "a format is neither text nor binary");
        }
    }
    return formats;
}

bool is_binary(Numbers formats, size_t index)
{
    return formats.count && formats.bytes[2 * (formats.count == 1 ? 0 : index) + 1];
}

static IngotError *scan_end(Scanner *scanner)
{
    if (scanner->left) {
        fail(scanner, "it goes on past its end");
    }
    if (scanner->error == NO_TEXT) {
        return ingot_sql_error(NOT_UTF8, "%s", NO_TEXT);
    }
    return scanner->error
               ? ingot_sql_error(PROTOCOL_VIOLATION, "invalid message format: %s", scanner->error)
               : NULL;
}

/* ---- The first packet ---- */

/* Words are parted by spaces, and a backslash keeps the next character. */
static char *next_word(const char **at)
{
    GString *word = g_string_new(NULL);
    while (g_ascii_isspace(**at)) {
        ++*at;
    }
    for (; **at && !g_ascii_isspace(**at); ++*at) {
        *at += **at == '\\' && (*at)[1];
        g_string_append_c(word, **at);
    }
    return g_string_free(word, word->len == 0);
}

/* Each is -c NAME=VALUE or --NAME=VALUE. */
static IngotError *read_options(const char *options, IngotValue *parameters)
{
    for (;;) {
        g_autofree char *word = next_word(&options);
        if (!word) {
            return NULL;
        }
        bool is_flag = g_str_has_prefix(word, "-c") || g_str_has_prefix(word, "--");
        g_autofree char *name = g_str_equal(word, "-c") ? next_word(&options)
                                : is_flag               ? g_strdup(word + 2)
                                                        : NULL;
        char *equals = name ? strchr(name, '=') : NULL;
        if (!equals) {
            return ingot_error_hint(ingot_sql_error(INGOT_BAD_SYNTAX, "invalid startup options"),
                                    "write each as -c NAME=VALUE");
        }
        *equals = '\0';
        ingot_value_set_text(parameters, g_strdelimit(name, "-", '_'), equals + 1);
    }
}

IngotError *startup_parse(const char *body, size_t length, Startup *startup)
{
    Scanner scanner = {body, length, NULL};
    *startup =
        (Startup){.code = scan_int(&scanner, 4), .parameters = ingot_value_new(INGOT_VALUE_MAP)};
    if (startup->code == CANCEL_REQUEST) {
        startup->process = (int32_t)scan_int(&scanner, 4);
        startup->key = (int32_t)scan_int(&scanner, 4);
    }
    if (scanner.error || (startup->code >= CANCEL_REQUEST && startup->code <= GSS_REQUEST)) {
        return scan_end(&scanner);
    }
    if (startup->code >> 16 != PROTOCOL_3 >> 16) {
        return ingot_sql_error(INGOT_UNSUPPORTED,
                               "unsupported frontend protocol %u.%u: the server has 3.0",
                               startup->code >> 16, startup->code & UINT16_MAX);
    }
    const char *options = "";
    g_autoptr(IngotValue) given = ingot_value_new(INGOT_VALUE_MAP);
    for (const char *name; *(name = scan_text(&scanner));) {
        if (g_str_equal(name, "options")) {
            options = scan_text(&scanner);
        } else {
            ingot_value_set_text(given, name, scan_text(&scanner));
        }
    }
    INGOT_TRY(scan_end(&scanner));
    /* Parameters come after options, and so win. */
    INGOT_TRY(read_options(options, startup->parameters));
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        value_set_copy(startup->parameters, ingot_value_key(given, i), ingot_value_item(given, i));
    }
    return NULL;
}

void startup_clear(Startup *startup)
{
    g_clear_pointer(&startup->parameters, ingot_value_free);
}

/* ---- All later messages ---- */

static void scan_values(Scanner *scanner, size_t count, Message *message)
{
    message->count = count;
    message->values = g_new(Datum, count);
    for (size_t i = 0; i < count; i++) {
        message->values[i] = scan_datum(scanner);
    }
}

static void scan_bind(Scanner *scanner, Message *message)
{
    message->name = scan_text(scanner);
    message->statement = scan_text(scanner);
    message->formats = scan_formats(scanner);
    scan_values(scanner, (uint16_t)scan_int(scanner, 2), message);
    message->result_formats = scan_formats(scanner);
    if (message->formats.count > 1 && message->formats.count != message->count) {
        fail(scanner, "its parameters and their formats differ in number");
    }
}

IngotError *message_parse(char type, const char *body, size_t length, Message *message)
{
    Scanner scanner = {body, length, NULL};
    *message = (Message){.type = type};
    switch (type) {
    case 'Q':
        message->text = scan_text(&scanner);
        break;
    case 'P':
        message->name = scan_text(&scanner);
        message->text = scan_text(&scanner);
        message->types = scan_numbers(&scanner, 4);
        break;
    case 'B':
        scan_bind(&scanner, message);
        break;
    case 'D':
    case 'C':
        message->target = (char)scan_int(&scanner, 1);
        message->name = scan_text(&scanner);
        if (message->target != 'S' && message->target != 'P') {
            fail(&scanner, "it names neither a statement nor a portal");
        }
        break;
    case 'E':
        message->name = scan_text(&scanner);
        message->most_rows = (int32_t)scan_int(&scanner, 4);
        break;
    case 'p':
        message->name = scan_text(&scanner);
        scan_values(&scanner, 1, message);
        break;
    case 'H':
    case 'S':
        break;
    default:
        return NULL;
    }
    return scan_end(&scanner);
}

void message_clear(Message *message)
{
    g_clear_pointer(&message->values, g_free);
}
