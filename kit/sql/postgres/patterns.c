/* PostgreSQL's regular expressions, which are translated for PCRE. */
#include "../expr/matches.h"
#include "postgres.h"

enum {
    ANY_CASE = 1 << 0,
    EVERY = 1 << 1,
    BY_LINE = 1 << 2,
    SIMILAR = 1 << 3,
    FIRST_GROUP = 1 << 4, /* or the whole match, if it has no group */
    TASK = 1 << 5,        /* times the place of its kernel */
};

/* It marks a pattern with a choice, of which POSIX takes the longest, and PCRE the first. */
#define LONGEST PCRE2_NO_AUTO_POSSESS

static IngotError *add_escape(GString *pattern, char letter)
{
    static const char letters[] = "bBmMyYZv";
    static const char *const meanings[] = {"\\x08", "\\\\", "\\b(?=\\w)", "\\b(?<=\\w)",
                                           "\\b",   "\\B",  "\\z",        "\\x0B"};
    if (!letter || (g_ascii_isalpha(letter) && !strchr(letters, letter) &&
                    !strchr("aAdDefnrsStwWx", letter))) {
        return ingot_error("the escape \\%.1s is not supported", (char[]){letter, '\0'});
    }
    if (strchr(letters, letter)) {
        g_string_append(pattern, meanings[strchr(letters, letter) - letters]);
    } else {
        g_string_append_printf(pattern, "\\%c", letter);
    }
    return NULL;
}

static void add_similar(GString *pattern, const char *text)
{
    bool in_class = false;
    g_string_append(pattern, "^(?:");
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1]) {
            g_string_append_len(pattern, at++, 2);
        } else if (!in_class && strchr("%_.^$", *at)) {
            g_string_append(pattern, *at == '%'   ? ".*"
                                     : *at == '_' ? "."
                                                  : (char[]){'\\', *at, '\0'});
        } else {
            in_class = *at == '[' || (in_class && (*at != ']' || at[-1] == ':'));
            g_string_append_c(pattern, *at);
        }
    }
    g_string_append(pattern, ")$");
}

static IngotError *compile_regex(const char *text, int flags, void **compiled)
{
    g_autoptr(GString) similar = g_string_new(NULL);
    g_autoptr(GString) pattern = g_string_new(NULL);
    if (flags & SIMILAR) {
        add_similar(similar, text);
    }
    for (const char *at = flags & SIMILAR ? similar->str : text; *at; at++) {
        if (*at == '\\') {
            INGOT_TRY(ingot_error_prefix(add_escape(pattern, *++at),
                                         "in the regular expression \"%s\"", text));
        } else {
            g_string_append_c(pattern, *at);
        }
    }
    bool lazy =
        strstr(text, "*?") || strstr(text, "+?") || strstr(text, "??") || strstr(text, "}?");
    uint32_t options = PCRE2_UCP | (flags & ANY_CASE ? PCRE2_CASELESS : 0) |
                       (flags & BY_LINE ? PCRE2_MULTILINE : PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY) |
                       (strchr(text, '|') && !lazy ? LONGEST : 0);
    return regex_compile(text, pattern, options, compiled);
}

static const Compiler regexes = {compile_regex, (GDestroyNotify)pcre2_code_free};

static bool search(Call *call, size_t row, size_t start)
{
    if (!regex_search(call, row, start)) {
        return false;
    }
    const pcre2_code *code = compiled_at(call, row);
    uint32_t options = 0;
    pcre2_pattern_info(code, PCRE2_INFO_ARGOPTIONS, &options);
    if (!(options & LONGEST)) {
        return true;
    }
    Text text = text_at(call, 0, row);
    const size_t *span = pcre2_get_ovector_pointer(call->scratch);
    size_t first = span[0];
    int room[1000];
    options = PCRE2_ANCHORED | PCRE2_NO_UTF_CHECK;
    bool longest = pcre2_dfa_match(code, (PCRE2_SPTR)text.bytes, text.length, first, options,
                                   call->scratch, NULL, room, G_N_ELEMENTS(room)) >= 0;
    /* That finds no groups, so it is matched again, up to where it is known to end. */
    options |= PCRE2_ENDANCHORED | (longest && span[1] < text.length ? PCRE2_NOTEOL : 0);
    return (longest && pcre2_match(code, (PCRE2_SPTR)text.bytes, span[1], first, options,
                                   call->scratch, NULL) >= 0) ||
           regex_search(call, row, first);
}

ROW_KERNEL(uint8_t, test)
{
    return regex_search(call, row, 0);
}

ROW_KERNEL(int64_t, count_matches)
{
    return regex_count_matches(call, row, search);
}

TEXT_KERNEL(extract)
{
    bool found = search(call, row, 0);
    size_t group =
        found && call->expr->variant & FIRST_GROUP && regex_group_count(compiled_at(call, row));
    if (found && pcre2_get_ovector_pointer(call->scratch)[2 * group] != PCRE2_UNSET) {
        regex_put_group(call, row, (int64_t)group);
    } else {
        expr_give_null(call, row);
    }
}

/* \1 is a group, \& the whole match, and \\ a backslash. */
static void put_replacement(Call *call, size_t row)
{
    Text text = text_at(call, 2, row);
    for (const char *at = text.bytes, *end = at + text.length; at < end; at++) {
        char next = *at == '\\' && at + 1 < end ? at[1] : '\0';
        if (next == '&' || (next >= '1' && next <= '9')) {
            uint32_t group = *++at == '&' ? 0 : (uint32_t)(next - '0');
            if (group <= regex_group_count(compiled_at(call, row))) {
                regex_put_group(call, row, group);
            }
        } else {
            put_bytes(call, at, 1);
            at += next == '\\';
        }
    }
}

TEXT_KERNEL(replace)
{
    regex_replace_matches(call, row, search, put_replacement, call->expr->variant & EVERY);
}

/* An empty match cuts nothing off at either end, or right after another match. */
static void add_pieces(Call *call, size_t row, IngotBuilder *pieces)
{
    Text text = text_at(call, 0, row);
    size_t start = 0;
    for (size_t at = 0; at < text.length && search(call, row, at);
         at = regex_next_start(call, text)) {
        const size_t *span = pcre2_get_ovector_pointer(call->scratch);
        if (span[1] > start && span[0] < text.length) {
            ingot_builder_text(pieces, text.bytes + start, span[0] - start);
            start = span[1];
        }
    }
    ingot_builder_text(pieces, text.bytes + start, text.length - start);
}

static void split(Call *call)
{
    expr_give_pieces(call, add_pieces);
}

static void add_groups(Call *call, size_t row, IngotBuilder *pieces)
{
    if (!search(call, row, 0)) {
        return;
    }
    uint32_t count = regex_group_count(compiled_at(call, row));
    for (size_t group = count > 0; group <= count; group++) {
        const size_t *span = pcre2_get_ovector_pointer(call->scratch) + 2 * group;
        if (span[0] == PCRE2_UNSET) {
            ingot_builder_null(pieces);
        } else {
            ingot_builder_text(pieces, text_at(call, 0, row).bytes + span[0],
                               MAX(span[0], span[1]) - span[0]);
        }
    }
}

static void groups(Call *call)
{
    expr_give_pieces(call, add_groups);
}

enum {
    TEST,
    COUNT,
    EXTRACT,
    REPLACE,
    SPLIT,
    GROUPS
};

static void run(Call *call)
{
    static Kernel *const kernels[] = {test, count_matches, extract, replace, split, groups};
    kernels[call->expr->variant / TASK](call);
    pcre2_match_data_free(call->scratch);
}

/* An optional last argument has the flags. */
static IngotError *bind_flags(Site *site, const IngotExpr **expr)
{
    int flags = site->function->variant;
    const IngotExpr *last = site->arguments[site->count - 1];
    bool given = site->count > strcspn(site->function->signature, "?>");
    g_autofree char *letters = given ? expr_constant_text(last) : NULL;
    if (given && (!last->constant || (letters && letters[strspn(letters, "icgnms")]))) {
        return expr_error_at(
            ingot_error("%s takes the constant flags i, c, g, n, m and s, and no start",
                        site->name),
            last);
    }
    for (const char *at = letters; at && *at; at++) {
        int flag = strchr("ic", *at) ? ANY_CASE : *at == 'g' ? EVERY : BY_LINE;
        flags = strchr("cs", *at) ? flags & ~flag : flags | flag;
    }
    INGOT_TRY(expr_apply(site, flags, expr));
    return flags / TASK == GROUPS ? postgres_bind_call(site, "_unless_empty", expr, 1, expr) : NULL;
}

#define REGEX(names, signature, task, flags)                                                       \
    NATIVE(names, "", signature, run, bind_flags, (task)*TASK | (flags), .compiler = &regexes)

const Meaning postgres_patterns[] = {
    REGEX("~", "sp>b", TEST, 0),
    REGEX("~*", "sp>b", TEST, ANY_CASE),
    REGEX("_similar", "sp>b", TEST, SIMILAR),
    REGEX("regexp_like", "sp?s>b", TEST, 0),
    REGEX("regexp_count", "sp>i", COUNT, 0),
    REGEX("regexp_substr", "sp>s", EXTRACT, 0),
    REGEX("_first_group", "sp>s", EXTRACT, FIRST_GROUP),
    REGEX("regexp_replace", "sps?s>s", REPLACE, 0),
    REGEX("regexp_split_to_array|regexp_split_to_table[]", "sp?s>T", SPLIT, 0),
    REGEX("regexp_match", "sp?s>T", GROUPS, 0),
    SQL("regexp_matches[]", "", "ss", "array_compact(array(_pg(regexp_match(a, b))))"),
    SQL("~~", "", "ss", "a LIKE b"),
    SQL("~~*", "", "ss", "a ILIKE b"),
    SQL("~~*", "", "sss", "a ILIKE b ESCAPE c"),
    {0},
};
