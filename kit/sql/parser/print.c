/* Writes trees back as SQL text, and compares them. */
#include "parser.h"

#include <ingot/statement.h>

#include <inttypes.h>
#include <string.h>

static void print(GString *out, const IngotSyntax *node, Level least);

static void print_quoted(GString *out, const char *text, char quote)
{
    g_string_append_c(out, quote);
    for (; *text; text++) {
        if (*text == quote || (*text == '\\' && quote != '`')) {
            g_string_append_c(out, *text);
        }
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, quote);
}

static void print_qualifier(GString *out, const IngotSyntax *node)
{
    if (node->qualifier) {
        print_quoted(out, node->qualifier, '`');
        g_string_append_c(out, '.');
    }
}

static void print_column(GString *out, const IngotSyntax *node)
{
    bool ratio = node->flags & INGOT_SYNTAX_RATIO, mean = node->flags & INGOT_SYNTAX_MEAN;
    g_string_append_printf(out, "%s%s", ratio ? "_ratio(" : "", mean ? "_mean(" : "");
    print_qualifier(out, node);
    print_quoted(out, node->text, '`');
    g_string_append_len(out, "))", ratio + mean);
}

static void print_after(GString *out, const char *before, const IngotSyntax *node, Level least)
{
    if (node) {
        g_string_append(out, before);
        print(out, node, least);
    }
}

static void print_items(GString *out, const char *before, const IngotSyntax *node, size_t first)
{
    for (size_t i = first; i < node->count; i++) {
        print_after(out, i == first ? before : ", ", node->items[i], LEVEL_OR);
    }
}

static void print_case(GString *out, const IngotSyntax *node)
{
    g_string_append(out, "CASE");
    print_after(out, " ", node->items[0], LEVEL_OR);
    for (size_t i = 1; i + 1 < node->count; i++) {
        print_after(out, i % 2 ? " WHEN " : " THEN ", node->items[i], LEVEL_OR);
    }
    print_after(out, " ELSE ", node->items[node->count - 1], LEVEL_OR);
    g_string_append(out, " END");
}

static void print_call(GString *out, const IngotSyntax *node)
{
    if (ingot_syntax_is_subscript(node)) {
        print(out, node->items[0], LEVEL_PRIMARY);
        print_after(out, "[", node->items[1], LEVEL_OR);
        g_string_append_c(out, ']');
        return;
    }
    if (node->text[strspn(node->text, G_CSET_a_2_z G_CSET_DIGITS "_")]) {
        print_quoted(out, node->text, '`');
    } else {
        g_string_append(out, node->text);
    }
    g_string_append(out, node->count == 0 && strcmp(node->text, "count") == 0 ? "(*" : "(");
    IngotSyntax plain = *node;
    while (plain.count && plain.items[plain.count - 1]->kind == INGOT_SYNTAX_SORT) {
        plain.count--;
    }
    print_items(out, node->flags & INGOT_SYNTAX_DISTINCT ? "DISTINCT " : "", &plain, 0);
    print_items(out, ") WITHIN GROUP (ORDER BY ", node, plain.count);
    g_string_append_c(out, ')');
    print_after(out, " FILTER (WHERE ", node->filter, LEVEL_OR);
    g_string_append(out, node->filter ? ")" : "");
    g_string_append(out, node->flags & INGOT_SYNTAX_IGNORE_NULLS ? " IGNORE NULLS" : "");
    print_after(out, " OVER ", node->over, LEVEL_OR);
}

static void print_window(GString *out, const IngotSyntax *node)
{
    g_string_append_c(out, '(');
    size_t start = out->len;
    if (node->text) {
        print_quoted(out, node->text, '`');
    }
    print_items(out, " PARTITION BY ", node->items[0], 0);
    print_items(out, " ORDER BY ", node->items[1], 0);
    print_after(out, node->flags & INGOT_SYNTAX_RANGE ? " RANGE BETWEEN " : " ROWS BETWEEN ",
                node->items[2], LEVEL_OR);
    print_after(out, " AND ", node->items[3], LEVEL_OR);
    g_string_erase(out, start, out->str[start] == ' ');
    g_string_append_c(out, ')');
}

static void print_bound(GString *out, const IngotSyntax *node)
{
    if (!node->flags) {
        g_string_append(out, "CURRENT ROW");
        return;
    }
    print_after(out, "", node->items[0], LEVEL_ADD);
    g_string_append(out, node->items[0] ? "" : "UNBOUNDED");
    g_string_append(out, node->flags & INGOT_SYNTAX_PRECEDING ? " PRECEDING" : " FOLLOWING");
}

static void print_interval(GString *out, const IngotSyntax *node)
{
    g_string_append(out, "INTERVAL");
    if (node->months) {
        g_string_append_printf(out, " %" PRId64 " MONTHS", node->months);
    }
    if (node->micros % INGOT_MICROS_PER_DAY) {
        g_string_append_printf(out, " %" PRId64 " MICROSECONDS", node->micros);
    } else if (node->micros || !node->months) {
        g_string_append_printf(out, " %" PRId64 " DAYS", node->micros / INGOT_MICROS_PER_DAY);
    }
}

static void print_sort(GString *out, const IngotSyntax *node)
{
    bool descending = node->flags & INGOT_SYNTAX_DESCENDING;
    bool nulls_last = node->flags & INGOT_SYNTAX_NULLS_LAST;
    print(out, node->items[0], LEVEL_OR);
    g_string_append(out, descending ? " DESC" : "");
    if (descending != nulls_last) {
        g_string_append(out, nulls_last ? " NULLS LAST" : " NULLS FIRST");
    }
}

static void print_infix(GString *out, const IngotSyntax *node, const Operator *infix)
{
    bool leans_left = infix->level >= LEVEL_ADD;
    print(out, node->items[0], infix->level + !leans_left);
    for (size_t i = 1; i < node->count; i++) {
        g_string_append_printf(out, " %s ", infix->spelling);
        print(out, node->items[i], infix->level + 1);
    }
}

static void print_operation(GString *out, const IngotSyntax *node)
{
    const IngotSyntax *first = node->items[0];
    switch (node->kind) {
    case INGOT_SYNTAX_NOT:
        print_after(out, "NOT ", first, LEVEL_NOT);
        break;
    case INGOT_SYNTAX_NEGATE:
        print_after(out, "-(", first, LEVEL_OR);
        g_string_append_c(out, ')');
        break;
    case INGOT_SYNTAX_IS_NULL:
        print(out, first, LEVEL_ADD);
        g_string_append(out, " IS NULL");
        break;
    case INGOT_SYNTAX_BETWEEN:
        print(out, first, LEVEL_ADD);
        print_after(out, " BETWEEN ", node->items[1], LEVEL_ADD);
        print_after(out, " AND ", node->items[2], LEVEL_ADD);
        break;
    case INGOT_SYNTAX_IN:
        print(out, first, LEVEL_ADD);
        print_items(out, " IN (", node, 1);
        g_string_append_c(out, ')');
        break;
    case INGOT_SYNTAX_CAST:
        if (node->flags & INGOT_SYNTAX_ALL) {
            print(out, first, LEVEL_PRIMARY);
            break;
        }
        print_after(out, node->flags & INGOT_SYNTAX_TRY ? "TRY_CAST(" : "CAST(", first, LEVEL_OR);
        g_string_append_printf(out, " AS %s)", ingot_type_name(node->type));
        break;
    case INGOT_SYNTAX_ITEM:
        print(out, first, LEVEL_OR);
        if (node->text) {
            g_string_append(out, " AS ");
            print_quoted(out, node->text, '`');
        }
        break;
    case INGOT_SYNTAX_LAMBDA:
        print_items(out, "(", node, 1);
        print_after(out, ") -> ", first, LEVEL_OR);
        break;
    case INGOT_SYNTAX_CASE:
        print_case(out, node);
        break;
    case INGOT_SYNTAX_SORT:
        print_sort(out, node);
        break;
    case INGOT_SYNTAX_WINDOW:
        print_window(out, node);
        break;
    case INGOT_SYNTAX_BOUND:
        print_bound(out, node);
        break;
    default:
        g_string_append(out, "(SELECT ...)");
    }
}

static void print_bare(GString *out, const IngotSyntax *node)
{
    switch (node->kind) {
    case INGOT_SYNTAX_NULL:
        g_string_append(out, "NULL");
        break;
    case INGOT_SYNTAX_BOOLEAN:
    case INGOT_SYNTAX_NUMBER:
        g_string_append(out, node->text);
        break;
    case INGOT_SYNTAX_TYPED:
        g_string_append(out, node->type.id == INGOT_DATE        ? "DATE "
                             : node->type.id == INGOT_TIMESTAMP ? "TIMESTAMP "
                                                                : "X");
        G_GNUC_FALLTHROUGH;
    case INGOT_SYNTAX_STRING:
        print_quoted(out, node->text, '\'');
        break;
    case INGOT_SYNTAX_INTERVAL:
        print_interval(out, node);
        break;
    case INGOT_SYNTAX_PARAMETER:
        g_string_append_printf(out, ":%s", node->text);
        break;
    case INGOT_SYNTAX_VARIABLE:
    case INGOT_SYNTAX_COLUMN:
        print_column(out, node);
        break;
    case INGOT_SYNTAX_STAR:
        print_qualifier(out, node);
        g_string_append_c(out, '*');
        print_items(out, " EXCEPT (", node, 0);
        g_string_append(out, node->count ? ")" : "");
        break;
    case INGOT_SYNTAX_CALL:
        print_call(out, node);
        break;
    default:
        print_operation(out, node);
    }
}

static Level level_of(const IngotSyntax *node)
{
    switch (node->kind) {
    case INGOT_SYNTAX_NOT:
        return LEVEL_NOT;
    case INGOT_SYNTAX_IS_NULL:
    case INGOT_SYNTAX_BETWEEN:
    case INGOT_SYNTAX_IN:
        return LEVEL_COMPARE;
    default:
        return LEVEL_PRIMARY;
    }
}

/* Whether its dialect may matter. */
static bool is_postgres(const IngotSyntax *node)
{
    IngotSyntaxKind kind = node->kind;
    return node->postgres && ((kind >= INGOT_SYNTAX_STRING && kind <= INGOT_SYNTAX_PARAMETER) ||
                              (kind >= INGOT_SYNTAX_EQUAL && kind <= INGOT_SYNTAX_CALL));
}

/* In parentheses if it binds more loosely than `least`. */
static void print(GString *out, const IngotSyntax *node, Level least)
{
    uint32_t marks = node->flags & INGOT_SYNTAX_INTERVAL_MARKS;
    if (marks) {
        IngotSyntax plain = *node;
        plain.flags -= marks;
        print_after(out, "_interval(", &plain, LEVEL_OR);
        g_string_append_printf(out, ", %u)", marks / INGOT_SYNTAX_MICROS);
        return;
    }
    if (is_postgres(node)) {
        IngotSyntax plain = *node;
        plain.postgres = false;
        print_after(out, "_pg(", &plain, LEVEL_OR);
        g_string_append_c(out, ')');
        return;
    }
    const Operator *infix = operator_of_kind(node->kind);
    bool enclosed = (infix ? infix->level : level_of(node)) < least;
    g_string_append(out, enclosed ? "(" : "");
    if (infix) {
        print_infix(out, node, infix);
    } else {
        print_bare(out, node);
    }
    g_string_append(out, enclosed ? ")" : "");
}

char *ingot_syntax_print(const IngotSyntax *syntax)
{
    GString *out = g_string_new(NULL);
    print(out, syntax, LEVEL_OR);
    return g_string_free(out, FALSE);
}

char *ingot_syntax_quote_name(const char *name)
{
    GString *out = g_string_new(NULL);
    print_quoted(out, name, '`');
    return g_string_free(out, FALSE);
}

char *ingot_syntax_item_name(const IngotSyntax *item, const IngotValue *text)
{
    const IngotSyntax *value = item->items[0];
    if (item->text || value->kind == INGOT_SYNTAX_COLUMN) {
        return g_strdup(item->text ? item->text : value->text);
    }
    const char *typed = ingot_value_text(text);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = value->start; i < value->end; i++) {
        if (!g_ascii_isspace(typed[i])) {
            g_string_append_c(name, typed[i]);
        } else if (!g_ascii_isspace(typed[i + 1])) {
            g_string_append_c(name, ' ');
        }
    }
    return ingot_mask_sql(name->str); /* the lake records it */
}

bool ingot_syntax_has_subquery(const IngotSyntax *syntax)
{
    if (!syntax) {
        return false;
    }
    bool found = syntax->kind == INGOT_SYNTAX_QUERY || ingot_syntax_has_subquery(syntax->filter) ||
                 ingot_syntax_has_subquery(syntax->over);
    for (size_t i = 0; i < syntax->count && !found; i++) {
        found = ingot_syntax_has_subquery(syntax->items[i]);
    }
    return found;
}

bool ingot_syntax_reads_clock(const IngotSyntax *syntax)
{
    if (!syntax) {
        return false;
    }
    bool found = syntax->kind == INGOT_SYNTAX_CALL &&
                 (!strcmp(syntax->text, "current_timestamp") || !strcmp(syntax->text, "now"));
    for (size_t i = 0; i < syntax->count && !found; i++) {
        found = ingot_syntax_reads_clock(syntax->items[i]);
    }
    return found;
}

bool ingot_syntax_is_subscript(const IngotSyntax *syntax)
{
    return syntax->kind == INGOT_SYNTAX_CALL && syntax->count == 2 &&
           strcmp(syntax->text, INGOT_SYNTAX_SUBSCRIPT) == 0;
}

char *ingot_syntax_holder(const IngotSyntax *column, IngotSyntax *holder)
{
    char *names = g_strdup(column->qualifier);
    char *dot = strrchr(names, '.');
    *holder = *column;
    holder->kind = INGOT_SYNTAX_COLUMN;
    holder->count = 0;
    holder->qualifier = dot ? names : NULL;
    holder->text = dot ? dot + 1 : names;
    if (dot) {
        *dot = '\0';
    }
    return names;
}

static bool same_text(const char *a, const char *b, bool exactly)
{
    return a && b && !exactly ? g_ascii_strcasecmp(a, b) == 0 : g_strcmp0(a, b) == 0;
}

bool ingot_syntax_equal(const IngotSyntax *a, const IngotSyntax *b)
{
    if (!a || !b || a == b) {
        return a == b;
    }
    bool equal = a->kind == b->kind && a->flags == b->flags && a->count == b->count &&
                 is_postgres(a) == is_postgres(b) && a->months == b->months &&
                 a->micros == b->micros && ingot_type_equal(a->type, b->type) &&
                 same_text(a->text, b->text, a->kind == INGOT_SYNTAX_STRING) &&
                 same_text(a->qualifier, b->qualifier, false) &&
                 ingot_syntax_equal(a->filter, b->filter) && ingot_syntax_equal(a->over, b->over);
    for (size_t i = 0; i < a->count && equal; i++) {
        equal = ingot_syntax_equal(a->items[i], b->items[i]);
    }
    return equal;
}
