/* LIKE, and regular expressions. */
#include "matches.h"
#include "java_regex.h"

/* A compiled LIKE pattern is its text without escapes, with its wildcards as bytes that UTF-8
 * never uses. */
#define ANY_TEXT "\xFE"
#define ANY_CHARACTER '\xFF'

/* With a negative escape, as for PostgreSQL, any character may follow it. */
static IngotError *compile_like(const char *text, int variant, void **compiled)
{
    int escape = ABS(variant);
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == (gunichar)escape) {
            at = g_utf8_next_char(at);
            character = g_utf8_get_char(at);
            if (!character || (variant > 0 && character != '%' && character != '_' &&
                               character != (gunichar)escape)) {
                return ingot_error("in the LIKE pattern \"%s\", the escape character must be "
                                   "followed by %%, _ or itself",
                                   text);
            }
            g_string_append_unichar(pattern, character);
        } else if (character == '%' || character == '_') {
            g_string_append_c(pattern, character == '%' ? *ANY_TEXT : ANY_CHARACTER);
        } else {
            g_string_append_unichar(pattern, character);
        }
    }
    *compiled = g_strdup(pattern->str);
    return NULL;
}

static const Compiler like_compiler = {compile_like, g_free};

/* Where a piece of pattern ends if it matches at `at`, or NULL. */
static inline const char *match_piece(Text piece, const char *at, const char *end)
{
    for (size_t i = 0; i < piece.length; i++) {
        if (at >= end || (piece.bytes[i] != ANY_CHARACTER && piece.bytes[i] != *at)) {
            return NULL;
        }
        at = piece.bytes[i] == ANY_CHARACTER ? g_utf8_next_char(at) : at + 1;
    }
    return at;
}

static const char *find_piece(Text piece, const char *at, const char *end)
{
    if (!memchr(piece.bytes, ANY_CHARACTER, piece.length)) {
        size_t found = find((Text){at, (size_t)(end - at)}, piece);
        return found == SIZE_MAX ? NULL : at + found + piece.length;
    }
    for (; at < end; at = g_utf8_next_char(at)) {
        const char *after = match_piece(piece, at, end);
        if (after) {
            return after;
        }
    }
    return NULL;
}

static bool ends_with_piece(Text piece, const char *start, const char *end)
{
    const char *at = end;
    for (size_t i = 0; i < piece.length; i++) {
        if (!is_continuation(piece.bytes[i])) {
            at = at > start ? g_utf8_prev_char(at) : NULL;
        }
        if (!at) {
            return false;
        }
    }
    return match_piece(piece, at, end) == end;
}

static inline Text piece_at(const char *pattern)
{
    return (Text){pattern, (size_t)(strchrnul(pattern, *ANY_TEXT) - pattern)};
}

/* The first match of each piece leaves the most for the rest, so nothing is tried twice. */
ROW_KERNEL(uint8_t, like_singly)
{
    const char *pattern = compiled_at(call, row);
    if (!pattern) {
        return false;
    }
    Text text = text_at(call, 0, row), piece = piece_at(pattern);
    const char *end = text.bytes + text.length, *at = match_piece(piece, text.bytes, end);
    while (at && piece.bytes[piece.length]) {
        piece = piece_at(piece.bytes + piece.length + 1);
        if (!piece.bytes[piece.length]) {
            return ends_with_piece(piece, at, end);
        }
        at = find_piece(piece, at, end);
    }
    return at == end;
}

/* The longest text with no wildcard that follows a %. */
static Text longest_plain(const char *pattern)
{
    Text longest = {0};
    for (const char *at = strchrnul(pattern, *ANY_TEXT); *at;) {
        at++;
        size_t length = strcspn(at, (char[]){*ANY_TEXT, ANY_CHARACTER, '\0'});
        longest = length > longest.length ? (Text){at, length} : longest;
        at += length;
    }
    return longest;
}

/* With one pattern for all rows, only those that hold its longest plain text are tried. */
static void like(Call *call)
{
    const Operand *texts = &call->operands[0];
    bool one = texts->mask && !call->operands[1].mask && !null_at(call, 1, 0);
    const char *pattern = one ? compiled_at(call, 0) : NULL;
    Text plain = longest_plain(pattern ? pattern : "");
    if (plain.length == 0) {
        like_singly(call);
        return;
    }
    uint8_t *values = memset(expr_start_result(call), false, call->rows);
    for (size_t row = 0; row < call->rows; row++) {
        size_t start = texts->offsets[row];
        Text rest = {(const char *)texts->values + start, texts->offsets[call->rows] - start};
        size_t found = find(rest, plain);
        if (found == SIZE_MAX) {
            break;
        }
        while (texts->offsets[row + 1] <= start + found) {
            row++;
        }
        values[row] = is_live(call, row) && like_singly_row(call, row);
    }
}

static IngotError *bind_like(Site *site, const IngotExpr **expr)
{
    for (size_t i = 0; site->function->variant && i < site->count; i++) {
        INGOT_TRY(expr_call(site, "lower", &site->arguments[i], 1, &site->arguments[i]));
    }
    g_autofree char *escape =
        site->count > 2 ? expr_constant_text(site->arguments[2]) : g_strdup("\\");
    if (!escape || g_utf8_strlen(escape, -1) > 1 || (!*escape && !site->postgres)) {
        return expr_error_at(ingot_error("ESCAPE takes one constant character"),
                             site->arguments[2]);
    }
    return expr_apply(site, (int)g_utf8_get_char(escape) * (site->postgres ? -1 : 1), expr);
}

enum {
    MESSAGE_BYTES = 160
};

IngotError *regex_compile(const char *text, const GString *pattern, uint32_t options,
                          void **compiled)
{
    int problem;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern->str, pattern->len,
                      options | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[MESSAGE_BYTES];
        pcre2_get_error_message(problem, message, sizeof message);
        return ingot_error("in the regular expression \"%s\": %s", text, (char *)message);
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    *compiled = code;
    return NULL;
}

static IngotError *compile_regex(const char *text, int variant G_GNUC_UNUSED, void **compiled)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    INGOT_TRY(ingot_error_prefix(regex_from_java(text, pattern), "in the regular expression \"%s\"",
                                 text));
    return regex_compile(text, pattern, 0, compiled);
}

static const Compiler regex_compiler = {compile_regex, (GDestroyNotify)pcre2_code_free};

uint32_t regex_group_count(const pcre2_code *code)
{
    uint32_t count = 0;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

/* Looks for the row's pattern in its text. The match is kept in the call's scratch. */
bool regex_search(Call *call, size_t row, size_t start)
{
    const pcre2_code *code = compiled_at(call, row);
    if (!code) {
        return false;
    }
    if (!call->scratch || pcre2_get_ovector_count(call->scratch) <= regex_group_count(code)) {
        pcre2_match_data_free(call->scratch);
        call->scratch = pcre2_match_data_create_from_pattern(code, NULL);
    }
    Text text = text_at(call, 0, row);
    PCRE2_SPTR subject = (PCRE2_SPTR)text.bytes;
    int status =
        pcre2_match(code, subject, text.length, start, PCRE2_NO_UTF_CHECK, call->scratch, NULL);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT) {
        status = pcre2_match(code, subject, text.length, start, PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT,
                             call->scratch, NULL);
    }
    if (status < 0 && status != PCRE2_ERROR_NOMATCH) {
        expr_fail(call, row, "the regular expression backtracks too much");
    }
    return status >= 0;
}

static bool has_group(Call *call, size_t row, int64_t group)
{
    const pcre2_code *code = compiled_at(call, row);
    if (code && (group < 0 || group > regex_group_count(code))) {
        expr_fail(call, row, "the regular expression has no group %" G_GINT64_FORMAT, group);
        ingot_error_hint(call->error, "group 0 is the whole match");
    }
    return !call->error;
}

void regex_put_group(Call *call, size_t row, int64_t group)
{
    const size_t *span = pcre2_get_ovector_pointer(call->scratch) + 2 * group;
    if (span[0] < span[1]) {
        put_text(call, (Text){text_at(call, 0, row).bytes + span[0], span[1] - span[0]});
    }
}

/* As in Java: $1 is a group, with as many digits as still name one, and \ quotes a character. */
static void put_replacement(Call *call, size_t row)
{
    Text text = text_at(call, 2, row);
    for (const char *at = text.bytes, *end = at + text.length; at < end && !call->error;) {
        if (*at != '$') {
            at += *at == '\\' && at + 1 < end;
            put_bytes(call, at++, 1);
            continue;
        }
        if (++at == end || !g_ascii_isdigit(*at)) {
            expr_fail(call, row, "a $ in the replacement needs a group's number, or \\ before it");
            return;
        }
        int64_t group = *at++ - '0';
        while (at < end && g_ascii_isdigit(*at) &&
               group * 10 + (*at - '0') <= regex_group_count(compiled_at(call, row))) {
            group = group * 10 + (*at++ - '0');
        }
        if (has_group(call, row, group)) {
            regex_put_group(call, row, group);
        }
    }
}

/* Where to look next: after the match, or a character on if that was empty. */
size_t regex_next_start(Call *call, Text text)
{
    const size_t *span = pcre2_get_ovector_pointer(call->scratch);
    size_t step = skip_characters(text_from(text, span[1]), 1);
    return span[1] > span[0] ? span[1] : span[1] + MAX(step, 1);
}

ROW_KERNEL(uint8_t, regex_test)
{
    return regex_search(call, row, 0);
}

int64_t regex_count_matches(Call *call, size_t row, RegexSearch *search)
{
    Text text = text_at(call, 0, row);
    int64_t count = 0;
    for (size_t at = 0; at <= text.length && search(call, row, at);
         at = regex_next_start(call, text)) {
        count++;
    }
    return count;
}

ROW_KERNEL(int64_t, regex_count)
{
    return regex_count_matches(call, row, regex_search);
}

TEXT_KERNEL(regex_extract)
{
    int64_t group = call->count > 2 ? int_at(call, 2, row) : 1;
    if (regex_search(call, row, 0) && has_group(call, row, group)) {
        regex_put_group(call, row, group);
    }
}

void regex_replace_matches(Call *call, size_t row, RegexSearch *search,
                           void (*put)(Call *call, size_t row), bool every)
{
    Text text = text_at(call, 0, row);
    size_t copied = 0;
    for (size_t at = 0; at <= text.length && !call->error && search(call, row, at);
         at = every ? regex_next_start(call, text) : SIZE_MAX) {
        const size_t *span = pcre2_get_ovector_pointer(call->scratch);
        put_text(call, (Text){text.bytes + copied, span[0] - copied});
        put(call, row);
        copied = span[1];
    }
    put_text(call, text_from(text, copied));
}

TEXT_KERNEL(regex_replace)
{
    regex_replace_matches(call, row, regex_search, put_replacement, true);
}

/* As in Java, an empty match at the start cuts nothing off. Nor, as in Spark, does the empty
 * pattern at the end. */
static void add_pieces(Call *call, size_t row, IngotBuilder *pieces)
{
    Text text = text_at(call, 0, row);
    int64_t limit = call->count > 2 ? int_at(call, 2, row) : 0;
    size_t start = 0, last = text.length - (text.length && !text_at(call, 1, row).length);
    for (size_t at = 0; at <= last && limit != 1 && regex_search(call, row, at);
         at = regex_next_start(call, text)) {
        const size_t *span = pcre2_get_ovector_pointer(call->scratch);
        if (span[1] > 0 && span[0] <= last) {
            ingot_builder_text(pieces, text.bytes + start, span[0] - start);
            start = span[1];
            limit -= limit > 0;
        }
    }
    ingot_builder_text(pieces, text.bytes + start, text.length - start);
}

static void add_matches(Call *call, size_t row, IngotBuilder *pieces)
{
    Text text = text_at(call, 0, row);
    int64_t group = call->count > 2 ? int_at(call, 2, row) : 1;
    for (size_t at = 0;
         at <= text.length && regex_search(call, row, at) && has_group(call, row, group);
         at = regex_next_start(call, text)) {
        const size_t *span = pcre2_get_ovector_pointer(call->scratch) + 2 * group;
        size_t length = span[0] < span[1] ? span[1] - span[0] : 0;
        ingot_builder_text(pieces, text.bytes + (length ? span[0] : 0), length);
    }
}

void expr_give_pieces(Call *call, void (*add)(Call *call, size_t row, IngotBuilder *pieces))
{
    IngotParts parts = new_parts(call);
    IngotBuilder *pieces = ingot_builder_new(ingot_type(INGOT_STRING));
    for (size_t row = 0; row < call->rows && !call->error; row++) {
        if (is_live(call, row)) {
            add(call, row, pieces);
        }
        parts.offsets[row + 1] = (uint32_t)ingot_builder_peek(pieces)->rows;
    }
    parts.children[0] = ingot_builder_finish(pieces);
    expr_give_parts(call, parts);
}

static void regex_split(Call *call)
{
    expr_give_pieces(call, add_pieces);
}

static void regex_extract_all(Call *call)
{
    expr_give_pieces(call, add_matches);
}

enum {
    TEST,
    COUNT,
    EXTRACT,
    REPLACE,
    SPLIT,
    EXTRACT_ALL,
};

static void run_regex(Call *call)
{
    static Kernel *const kernels[] = {regex_test,    regex_count, regex_extract,
                                      regex_replace, regex_split, regex_extract_all};
    kernels[call->expr->variant](call);
    pcre2_match_data_free(call->scratch);
}

static IngotError *bind_regexp_substr(Site *site, const IngotExpr **expr)
{
    const IngotExpr *whole = expr_integer(site, ingot_type(INGOT_INT), 0);
    INGOT_TRY(expr_call(site, "regexp_extract",
                        ARGUMENTS(site->arguments[0], site->arguments[1], whole), expr));
    return expr_call(site, "nullif", ARGUMENTS(*expr, expr_text(site, "")), expr);
}

#define LIKE(any_case) "sp?s>b", like, bind_like, any_case, .compiler = &like_compiler
#define REGEX(signature, task) signature, run_regex, .variant = task, .compiler = &regex_compiler

static const Function functions[] = {
    {{"like", "text LIKE pattern [ESCAPE character]",
      "Whether all of it fits: `%` stands for any text and `_` for a character. The escape is `\\` "
      "by default."},
     LIKE(false)},
    {{"ilike", "text ILIKE pattern [ESCAPE character]", "The same, in any letter case."},
     LIKE(true)},
    {{"rlike|regexp|regexp_like", "text RLIKE regex",
      "Whether the [regular expression](expressions.md#regular-expressions) matches anywhere in "
      "it."},
     REGEX("sp>b", TEST)},
    {{"regexp_count", "regexp_count(text, regex)", "The number of matches."}, REGEX("sp>i", COUNT)},
    {{"regexp_extract", "regexp_extract(text, regex[, group])",
      "That group of the first match: 1 by default, 0 for all of it. Empty if nothing matches."},
     REGEX("sp?i>s", EXTRACT)},
    {{"regexp_extract_all", "regexp_extract_all(text, regex[, group])",
      "The array of that group of every match."},
     REGEX("sp?i>T", EXTRACT_ALL)},
    {{"regexp_substr", "regexp_substr(text, regex)",
      "The first match; NULL if there is none, or it is empty."},
     "ss",
     .bind = bind_regexp_substr},
    {{"regexp_replace", "regexp_replace(text, regex, replacement)",
      "With every match replaced. `$1` stands for the first group."},
     REGEX("sps>s", REPLACE)},
    {{"split", "split(text, regex[, limit])",
      "The array of the parts between the matches; at most `limit` if that is above 0."},
     REGEX("sp?i>T", SPLIT)},
};

FAMILY(expr_matches, "Patterns", functions);
