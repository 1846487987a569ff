/* Parses data description entries. */
#include "copybook.h"

#include "words.h"

#include <ingot/kit/objects.h>

#define MOST_COPYBOOK_BYTES (4 << 20)
#define DEEPEST_LEVEL 49
#define MOST_ITEMS (2 * INGOT_MAX_COLUMNS)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Item, item_free)

typedef struct {
    const Word *at;
    size_t items;
} Parser;

/* ---- Items ---- */

/* A group hands its USAGE, SIGN and SYNCHRONIZED down. */
static Item *item_new(Item *parent, int level, int line)
{
    Item *item = g_new(Item, 1);
    *item = (Item){.line = line,
                   .level = level,
                   .parent = parent,
                   .children = g_ptr_array_new_with_free_func((GDestroyNotify)item_free)};
    if (parent) {
        item->usage = parent->usage;
        item->is_synchronized = parent->is_synchronized;
        item->cell = parent->cell;
        g_ptr_array_add(parent->children, item);
    }
    return item;
}

void item_free(Item *item)
{
    g_ptr_array_unref(item->children);
    g_free(item->name);
    g_free(item->picture);
    g_free(item->redefines);
    g_free(item->depends_on);
    g_free((char *)item->source);
    g_free(item);
}

IngotError *item_error(const Item *item, IngotError *error)
{
    const Item *root = item;
    while (root->parent) {
        root = root->parent;
    }
    const char *name = item->name ? item->name : "FILLER";
    return root->source
               ? ingot_error_prefix(error, "%s line %d: %s", root->source, item->line, name)
               : ingot_error_prefix(error, "the field %s", name);
}

static bool has_name(const Item *item, const char *name, size_t length)
{
    if (!item->name || strlen(item->name) != length) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_tolower(item->name[i]) != g_ascii_tolower(name[i]) &&
            !(strchr("-_", item->name[i]) && strchr("-_", name[i]))) {
            return false;
        }
    }
    return true;
}

bool item_is_named(const Item *item, const char *name)
{
    if (has_name(item, name, strlen(name))) {
        return true;
    }
    size_t length = strcspn(name, " ");
    bool is_qualified = g_ascii_strncasecmp(name + length, " OF ", 4) == 0 ||
                        g_ascii_strncasecmp(name + length, " IN ", 4) == 0;
    if (!is_qualified || !has_name(item, name, length)) {
        return false;
    }
    const char *group = name + length + 4;
    do {
        item = item->parent;
    } while (item && !has_name(item, group, strcspn(group, " ")));
    return item && item_is_named(item, group);
}

static void collect_named(const Item *item, const char *name, GPtrArray *found)
{
    if (item_is_named(item, name)) {
        g_ptr_array_add(found, (Item *)item);
    }
    for (guint i = 0; i < item->children->len; i++) {
        collect_named(item->children->pdata[i], name, found);
    }
}

IngotError *item_find(const Item *scope, const char *name, const Item **found)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (; scope && named->len == 0; scope = scope->parent) {
        collect_named(scope, name, named);
    }
    if (named->len == 0) {
        return ingot_error("there is no field %s", name);
    }
    const Item *first = *found = named->pdata[0];
    for (guint i = 1; i < named->len; i++) {
        const Item *other = named->pdata[i];
        if (other->offset != first->offset || g_strcmp0(other->picture, first->picture) != 0 ||
            other->cell.kind != first->cell.kind || other->size != first->size) {
            return ingot_error_hint(ingot_error("%s is the name of fields on lines %d and %d", name,
                                                first->line, other->line),
                                    "write %s OF its group", name);
        }
    }
    return NULL;
}

/* ---- Clauses ---- */

/* `choices` are words with a space on each side. */
static bool is_among(const char *word, const char *choices)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return *word && !strchr(word, ' ') && strcasestr(choices, spaced);
}

static bool accept(Parser *parser, const char *choices)
{
    bool is_there = is_among(parser->at->text, choices);
    parser->at += is_there;
    return is_there;
}

static bool ends_entry(const Parser *parser)
{
    return !*parser->at->text || g_str_equal(parser->at->text, ".");
}

static bool starts_clause(const Parser *parser)
{
    return usage_find(parser->at->text) ||
           is_among(parser->at->text,
                    " PIC PICTURE USAGE REDEFINES OCCURS VALUE VALUES SIGN LEADING TRAILING SYNC "
                    "SYNCHRONIZED JUST JUSTIFIED BLANK ASCENDING DESCENDING INDEXED IS GLOBAL "
                    "EXTERNAL VOLATILE ");
}

static bool is_name(const Parser *parser)
{
    return !starts_clause(parser) && g_regex_match_simple("^[\\w:()#@$-]*[A-Za-z][\\w:()#@$-]*$",
                                                          parser->at->text, G_REGEX_RAW, 0);
}

static IngotError *unexpected(const Parser *parser, const char *wanted)
{
    g_autofree char *word = g_utf8_make_valid(parser->at->text, -1);
    return *word ? ingot_error("expected %s, not \"%.40s\"", wanted, word)
                 : ingot_error("expected %s, not the end", wanted);
}

/* Without the colons or brackets around a part that COPY REPLACING would fill in. */
static IngotError *take_name(Parser *parser, char **name)
{
    if (!is_name(parser)) {
        return unexpected(parser, "a name");
    }
    g_auto(GStrv) parts = g_strsplit_set(parser->at++->text, ":()", -1);
    g_free(*name);
    *name = g_strjoinv("", parts);
    return NULL;
}

static IngotError *take_count(Parser *parser, size_t *count)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(parser->at->text, 10, 0, MOST_RECORD_BYTES, &number, NULL)) {
        return unexpected(parser, "a count");
    }
    parser->at++;
    *count = number;
    return NULL;
}

static IngotError *parse_occurs(Parser *parser, Item *item)
{
    INGOT_TRY(take_count(parser, &item->occurs));
    bool has_range = accept(parser, " TO ");
    if (has_range) {
        item->least = item->occurs;
        INGOT_TRY(take_count(parser, &item->occurs));
    }
    accept(parser, " TIMES ");
    if (item->occurs == 0) {
        return ingot_error("it OCCURS 0 times");
    }
    if (!accept(parser, " DEPENDING ")) {
        return has_range ? unexpected(parser, "DEPENDING ON") : NULL;
    }
    accept(parser, " ON ");
    INGOT_TRY(take_name(parser, &item->depends_on));
    while (accept(parser, " OF IN ")) {
        g_autofree char *group = NULL;
        INGOT_TRY(take_name(parser, &group));
        g_autofree char *inner = item->depends_on;
        item->depends_on = g_strconcat(inner, " OF ", group, NULL);
    }
    return NULL;
}

static IngotError *take_word(Parser *parser, const char *wanted, char **word)
{
    accept(parser, " IS ARE ");
    if (ends_entry(parser)) {
        return unexpected(parser, wanted);
    }
    g_free(*word);
    *word = g_strdup(parser->at++->text);
    return NULL;
}

static IngotError *parse_sign(Parser *parser, Cell *cell)
{
    accept(parser, " IS ");
    cell->sign_leads = accept(parser, " LEADING ");
    if (!cell->sign_leads && !accept(parser, " TRAILING ")) {
        return unexpected(parser, "LEADING or TRAILING");
    }
    cell->sign_is_separate = accept(parser, " SEPARATE ");
    accept(parser, " CHARACTER ");
    return NULL;
}

static IngotError *parse_clause(Parser *parser, Item *item)
{
    if (accept(parser, " PIC PICTURE ")) {
        return take_word(parser, "a picture", &item->picture);
    }
    if (accept(parser, " REDEFINES ")) {
        return take_name(parser, &item->redefines);
    }
    if (accept(parser, " OCCURS ")) {
        return parse_occurs(parser, item);
    }
    if (accept(parser, " VALUE VALUES ")) {
        g_autofree char *value = NULL;
        accept(parser, " IS ");
        accept(parser, " ALL ");
        return take_word(parser, "a value", &value);
    }
    if (accept(parser, " SIGN ") || is_among(parser->at->text, " LEADING TRAILING ")) {
        return parse_sign(parser, &item->cell);
    }
    if (usage_find(parser->at->text)) {
        item->usage = usage_find(parser->at++->text);
    } else if (accept(parser, " SYNC SYNCHRONIZED ")) {
        item->is_synchronized = true;
        accept(parser, " LEFT RIGHT ");
    } else if (accept(parser, " JUST JUSTIFIED ")) {
        item->cell.trims_left = true;
        accept(parser, " RIGHT ");
    } else if (accept(parser, " BLANK ")) {
        item->cell.blank_is_zero = true;
        accept(parser, " WHEN ");
        accept(parser, " ZERO ZEROS ZEROES ");
    } else if (accept(parser, " ASCENDING DESCENDING INDEXED ")) {
        while (is_name(parser) || is_among(parser->at->text, " IS ")) {
            parser->at++;
        }
    } else if (!accept(parser, " USAGE IS GLOBAL EXTERNAL VOLATILE ")) {
        return unexpected(parser, "a full stop or a clause that is supported");
    }
    return NULL;
}

static IngotError *parse_clauses(Parser *parser, Item *item)
{
    while (!ends_entry(parser)) {
        INGOT_TRY(parse_clause(parser, item));
    }
    return NULL;
}

/* ---- Entries ---- */

/* A condition, another name for some bytes, or a field outside the record. A full stop that it
 * lacks must not hide the next field. */
static IngotError *skip_entry(Parser *parser, bool has_picture)
{
    for (; !ends_entry(parser); parser->at++) {
        if (is_among(parser->at->text, " PIC PICTURE ") && !has_picture) {
            return ingot_error("the entry before this one has no full stop");
        }
    }
    return NULL;
}

/* DCLGEN declares the table in front of its record. */
static IngotError *skip_sql(Parser *parser)
{
    if (accept(parser, " SQL ") && accept(parser, " INCLUDE ")) {
        return ingot_error_hint(ingot_error("INCLUDE is not supported"),
                                "put the other copybook's lines in its place");
    }
    while (!accept(parser, " END-EXEC )END-EXEC ")) {
        if (!*parser->at->text) {
            return unexpected(parser, "END-EXEC");
        }
        parser->at++;
    }
    return NULL;
}

static IngotError *parse_entry(Parser *parser, Item **last)
{
    guint64 level = 0;
    int line = parser->at->line;
    if (is_among(parser->at->text, " COPY ")) {
        return ingot_error_hint(ingot_error("COPY is not supported"),
                                "put the other copybook's lines in its place");
    }
    if (accept(parser, " EXEC ")) {
        return skip_sql(parser);
    }
    if (accept(parser, " 66 88 77 78 ")) {
        return skip_entry(parser, g_str_equal(parser->at[-1].text, "77"));
    }
    if (strlen(parser->at->text) > 2 ||
        !g_ascii_string_to_unsigned(parser->at->text, 10, 1, DEEPEST_LEVEL, &level, NULL)) {
        return unexpected(parser, "a level number");
    }
    if (++parser->items > (size_t)MOST_ITEMS) {
        return ingot_error("there are over %d items", MOST_ITEMS);
    }
    parser->at++;
    Item *parent = *last;
    while (parent->level >= (int)level) {
        parent = parent->parent;
    }
    if (!parent->parent && level > 1) { /* it is meant to be copied below a program's own 01 */
        parent = item_new(parent, 1, line);
    }
    Item *item = *last = item_new(parent, (int)level, line);
    if (!accept(parser, " FILLER ") && is_name(parser)) {
        INGOT_TRY(take_name(parser, &item->name));
    }
    return parse_clauses(parser, item);
}

/* `*line` is where it stopped. */
static IngotError *parse(const char *source, SourceFormat format, Item *root, int *line)
{
    g_autoptr(GArray) words = words_split(source, format);
    Parser parser = {.at = (const Word *)words->data};
    IngotError *error = NULL;
    for (Item *last = root; !error && *parser.at->text;) {
        if (!accept(&parser, " . ")) {
            error = parse_entry(&parser, &last);
        }
    }
    *line = parser.at->line;
    /* The margin may have taken the last clause away. */
    if (!error && format == SOURCE_FIXED && words->len > 1 && *parser.at[-1].text != '.') {
        return unexpected(&parser, "a full stop");
    }
    return error || root->children->len ? error : ingot_error("there is no field");
}

/* The grammar is strict enough that a copybook parses only in its own format. If it does in none,
 * that is the one in which it got furthest. */
IngotError *copybook_read(IngotBind *bind, const char *path, Item **result)
{
    INGOT_TRY(ingot_url_bind(bind, &path));
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *source = NULL;
    gsize length = 0;
    g_autoptr(GError) unread = NULL;
    if (ingot_store_is_url(path)) {
        INGOT_TRY(
            ingot_error_prefix(ingot_url_load(path, &source, &length), "cannot read the copybook"));
    } else if (!g_file_get_contents(path, &source, &length, &unread)) {
        return ingot_error("cannot read the copybook: %s", unread->message);
    }
    if (length > MOST_COPYBOOK_BYTES || strlen(source) < length || strstr(source, "\xD7\xC9\xC3")) {
        return ingot_error_hint(ingot_error("%s is no text of up to 4 MiB in ASCII or UTF-8", name),
                                "transfer the copybook as text, and the data as binary");
    }
    g_autoptr(IngotError) furthest = NULL;
    int furthest_line = 0;
    for (SourceFormat format = 0; format < SOURCE_FORMATS; format++) {
        g_autoptr(Item) root = item_new(NULL, 0, 0);
        root->source = g_strdup(name);
        int line;
        g_autoptr(IngotError) error =
            parse(source + ingot_byte_order_mark(source, length), format, root, &line);
        if (!error) {
            INGOT_TRY(items_place(root));
            *result = g_steal_pointer(&root);
            return NULL;
        }
        if (!furthest || (line > furthest_line && root->children->len > 0)) {
            ingot_error_free(furthest);
            furthest = g_steal_pointer(&error);
            furthest_line = line;
        }
    }
    return ingot_error_prefix(g_steal_pointer(&furthest), "%s line %d", name, furthest_line);
}

static IngotError *parse_field(Item *item, const char *text)
{
    if (!text || !*text) {
        return ingot_error("it needs a width, or a picture such as S9(7)V99 COMP-3");
    }
    if (strlen(text) > 1 && strspn(text, "9") == strlen(text)) {
        return ingot_error_hint(ingot_error("%s may be a width or a picture", text),
                                "write 9(%zu) for a number, or X(%s) for text", strlen(text), text);
    }
    if (strspn(text, "0123456789") == strlen(text)) {
        item->picture = g_strdup_printf("X(%s)", text);
        item->cell.trims_left = true;
        return NULL;
    }
    bool has_word = g_ascii_strncasecmp(text, "PIC", 3) == 0;
    g_autofree char *clauses = g_strconcat(has_word ? "" : "PIC ", text, NULL);
    g_autoptr(GArray) words = words_split(clauses, SOURCE_FREE);
    return parse_clauses(&(Parser){.at = (const Word *)words->data}, item);
}

IngotError *copybook_from_fields(const IngotValue *fields, Item **result)
{
    if (ingot_value_kind(fields) != INGOT_VALUE_MAP || ingot_value_count(fields) == 0) {
        return ingot_error("`fields` gives each field's width, as in {account: 8, amount: 12}");
    }
    g_autoptr(Item) root = item_new(NULL, 0, 0);
    Item *record = item_new(root, 1, 0);
    for (size_t i = 0; i < ingot_value_count(fields); i++) {
        const char *name = ingot_value_key(fields, i);
        const IngotValue *value = ingot_value_item(fields, i);
        Item *item = item_new(record, 2, (int)i + 1);
        if (!g_regex_match_simple("^(filler[-_ ]?\\d*)?$", name, G_REGEX_CASELESS, 0)) {
            item->name = g_strdup(name);
        }
        INGOT_TRY(
            ingot_error_at(item_error(item, parse_field(item, ingot_value_text(value))), value, 0));
    }
    INGOT_TRY(items_place(root));
    *result = g_steal_pointer(&root);
    return NULL;
}
