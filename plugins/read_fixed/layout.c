/* Spreads a tree of items out into fields, and settles each REDEFINES by the option `redefines`. */
#include "layout.h"

#define MOST_PARTS (3 * INGOT_MAX_COLUMNS)

typedef struct {
    IngotBind *bind;
    Layout *layout;
    GArray *fields;
    GPtrArray *items; /* of each field */
    GArray *parts;
    const IngotValue *rules;
    bool *is_used;      /* for each rule */
    GHashTable *shifts; /* a table that is being spread -> its element's distance from its first */
    GString *places;    /* in those tables: _2_1 */
    size_t elements;
} Spreading;

static Part *part_at(const Spreading *spreading, size_t index)
{
    return &g_array_index(spreading->parts, Part, index);
}

static size_t add_part(Spreading *spreading, Part part)
{
    g_array_append_val(spreading->parts, part);
    return spreading->parts->len - 1;
}

static IngotError *locate(const Layout *layout, GHashTable *shifts, const Item *item, Field *field)
{
    *field = (Field){.name = item->name, .cell = item->cell, .offset = item->offset};
    if (item->children->len > 0) {
        field->cell = (Cell){.size = item->size};
    }
    field->cell.is_little_endian = field->cell.is_native && layout->little_endian;
    for (const Item *table = item; table; table = table->parent) {
        void *shift = NULL;
        if (table->occurs &&
            !(shifts && g_hash_table_lookup_extended(shifts, table, NULL, &shift))) {
            return ingot_error("%s is in a table, and so has several values", item->name);
        }
        field->offset += GPOINTER_TO_SIZE(shift);
    }
    return NULL;
}

static IngotError *find_near(const Spreading *spreading, const Item *scope, const char *name,
                             Field *field)
{
    const Item *item;
    INGOT_TRY(item_find(scope, name, &item));
    return locate(spreading->layout, spreading->shifts, item, field);
}

IngotError *layout_find(const Layout *layout, const char *name, Field *field)
{
    return find_near(&(Spreading){.layout = (Layout *)layout}, layout->root, name, field);
}

IngotError *test_bind(IngotBind *bind, const Layout *layout, const IngotValue *values, Test *test)
{
    const Cell *cell = &test->field.cell;
    bool is_list = ingot_value_kind(values) == INGOT_VALUE_LIST;
    test->count = is_list ? ingot_value_count(values) : 1;
    if (cell->kind == CELL_TEXT) {
        test->texts = ingot_bind_alloc(bind, test->count * cell->size);
    } else {
        test->numbers = ingot_bind_keep(bind, g_new(IngotWide, test->count), g_free);
    }
    for (size_t i = 0; i < test->count; i++) {
        const char *text = ingot_value_text(is_list ? ingot_value_item(values, i) : values);
        text = text ? text : "";
        size_t length = 0;
        g_autofree char *bytes = charset_encode(&layout->charset, text, &length);
        if (test->texts && bytes && length <= cell->size) {
            memset(test->texts + i * cell->size, layout->charset.blank, cell->size);
            memcpy(test->texts + i * cell->size, bytes, length);
        } else if (test->texts ||
                   !ingot_parse_decimal(text, strlen(text), cell_type(cell), &test->numbers[i])) {
            return ingot_error("%s cannot hold \"%s\"", test->field.name, text);
        }
    }
    return NULL;
}

/* ---- Tables ---- */

static IngotError *spread(Spreading *spreading, const Item *item, size_t part);
static IngotError *spread_children(Spreading *spreading, const Item *group, size_t part);

static IngotError *spread_element(Spreading *spreading, const Item *item, size_t part)
{
    if (++spreading->elements > (size_t)MOST_PARTS * 10 || spreading->parts->len > MOST_PARTS ||
        spreading->fields->len == INGOT_MAX_COLUMNS) {
        return item_error(
            item, ingot_error_hint(ingot_error("it makes over %d columns", INGOT_MAX_COLUMNS),
                                   "name the fields that are not needed FILLER"));
    }
    if (item->children->len > 0) {
        return spread_children(spreading, item, part);
    }
    if (!item->name) {
        return NULL;
    }
    Field field;
    INGOT_TRY(locate(spreading->layout, spreading->shifts, item, &field));
    field.part = part;
    field.name = ingot_bind_keep(spreading->bind, g_strdup(spreading->places->str), g_free);
    part_at(spreading, part)->needed =
        MAX(part_at(spreading, part)->needed, field.offset + field.cell.size);
    g_array_append_val(spreading->fields, field);
    g_ptr_array_add(spreading->items, (Item *)item);
    return NULL;
}

static IngotError *add_counted(Spreading *spreading, const Item *table, size_t index, size_t *part)
{
    Part counted = {PART_COUNTED, *part, .table = table, .index = index};
    Field element;
    const Field *count = &counted.test.field;
    INGOT_TRY(locate(spreading->layout, spreading->shifts, table, &element));
    counted.offset = element.offset;
    if (index > 0) {
        counted.test = part_at(spreading, *part)->test;
    } else {
        INGOT_TRY(find_near(spreading, table->parent, table->depends_on, &counted.test.field));
    }
    if (count->cell.kind == CELL_TEXT || count->cell.scale || count->offset >= element.offset) {
        return ingot_error("it depends on %s, which is no whole number in front of it",
                           table->depends_on);
    }
    spreading->layout->has_tables = true;
    *part = add_part(spreading, counted);
    return NULL;
}

/* Even with no field to read, such a table moves those after it. */
static bool varies(const Item *item)
{
    for (guint i = 0; i < item->children->len; i++) {
        if (varies(item->children->pdata[i])) {
            return true;
        }
    }
    return item->depends_on != NULL;
}

/* A counted element is a part of the one before it: a record that has the third has the second. */
static IngotError *spread(Spreading *spreading, const Item *item, size_t part)
{
    if (!item->has_fields && !varies(item)) {
        return NULL;
    }
    if (!item->occurs) {
        return spread_element(spreading, item, part);
    }
    size_t outer = spreading->places->len;
    for (size_t i = 0; i < item->occurs; i++) {
        g_hash_table_insert(spreading->shifts, (Item *)item, GSIZE_TO_POINTER(i * item->size));
        g_string_append_printf(spreading->places, "_%zu", i + 1);
        if (item->depends_on) {
            INGOT_TRY(item_error(item, add_counted(spreading, item, i, &part)));
        }
        INGOT_TRY(spread_element(spreading, item, part));
        g_string_truncate(spreading->places, outer);
    }
    g_hash_table_remove(spreading->shifts, item);
    return NULL;
}

/* ---- Views of the same bytes ---- */

/* A FILLER goes by the first name in it. */
static const Item *named_part(const Item *item)
{
    for (guint i = 0; !item->name && i < item->children->len; i++) {
        const Item *child = item->children->pdata[i];
        if (child->has_fields) {
            return named_part(child);
        }
    }
    return item;
}

static const IngotValue *rule_for(const Spreading *spreading, const Item *view)
{
    for (size_t i = 0; view->has_fields && i < ingot_value_count(spreading->rules); i++) {
        if (item_is_named(named_part(view), ingot_value_key(spreading->rules, i))) {
            spreading->is_used[i] = true;
            return ingot_value_item(spreading->rules, i);
        }
    }
    return NULL;
}

static bool says(const IngotValue *rule, const char *word)
{
    return ingot_value_text(rule) && g_ascii_strcasecmp(ingot_value_text(rule), word) == 0;
}

static IngotError *add_chosen(Spreading *spreading, const Item *view, const IngotValue *rule,
                              size_t *part)
{
    if (ingot_value_kind(rule) != INGOT_VALUE_MAP || ingot_value_count(rule) != 1) {
        return ingot_error("a rule is `always`, `otherwise`, or a field and its values, as in "
                           "{RECORD-TYPE: [A, B]}");
    }
    Part chosen = {.kind = PART_CHOSEN, .parent = *part};
    INGOT_TRY(find_near(spreading, view, ingot_value_key(rule, 0), &chosen.test.field));
    INGOT_TRY(
        test_bind(spreading->bind, spreading->layout, ingot_value_item(rule, 0), &chosen.test));
    *part = add_part(spreading, chosen);
    return NULL;
}

static IngotError *lacks_rule(const Item *first, const Item *second)
{
    const char *one = named_part(first)->name;
    const char *other = named_part(second)->name;
    IngotError *error =
        second->level == 1
            ? ingot_error("it is another kind of record than %s, and no rule tells them apart", one)
            : ingot_error("it REDEFINES %s, and no rule says which of them a record has", one);
    return item_error(named_part(second),
                      ingot_error_hint(error,
                                       "add `redefines: {%s: {TYPE-FIELD: A}, %s: {TYPE-FIELD: "
                                       "B}}`, or to read only one, `redefines: {%s: always}`",
                                       one, other, one));
}

static IngotError *spread_view(Spreading *spreading, const Item *view, size_t part)
{
    if (view->level == 1) {
        size_t size = view->size * MAX(view->occurs, 1);
        part_at(spreading, part)->extent = MAX(part_at(spreading, part)->extent, size);
    }
    return spread(spreading, view, part);
}

/* With one view that has fields and no rule, there is nothing to choose. */
static IngotError *spread_unruled(Spreading *spreading, Item *const *views, size_t count,
                                  size_t part)
{
    const Item *only = NULL;
    for (size_t i = 0; i < count; i++) {
        if (views[i]->has_fields && only) {
            return lacks_rule(only, views[i]);
        }
        only = views[i]->has_fields ? views[i] : only;
    }
    return spread_view(spreading, only ? only : *views, part);
}

/* The tests of all views come first, so that the part for all other records can follow them. */
static IngotError *spread_views(Spreading *spreading, Item *const *views, size_t count, size_t part)
{
    g_autofree const IngotValue **rules = g_new0(const IngotValue *, count);
    g_autofree size_t *parts = g_new(size_t, count);
    Part rest = {PART_UNKNOWN, part, .first = spreading->parts->len};
    bool has_rule = false;
    bool has_always = false;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const IngotValue *rule = rules[i] = rule_for(spreading, views[i]);
        parts[i] = part;
        has_rule |= rule != NULL;
        has_always |= says(rule, "always");
        if (says(rule, "otherwise")) {
            rest.kind = PART_OTHERWISE;
        } else if (rule && !says(rule, "always")) {
            INGOT_TRY(ingot_error_at(add_chosen(spreading, views[i], rule, &parts[i]), rule, 0));
        }
    }
    if (!has_rule) {
        return spread_unruled(spreading, views, count, part);
    }
    size_t otherwise = rest.kind == PART_OTHERWISE || !has_always ? add_part(spreading, rest) : 0;
    for (size_t i = 0; i < count; i++) {
        if (rules[i]) {
            INGOT_TRY(spread_view(spreading, views[i],
                                  says(rules[i], "otherwise") ? otherwise : parts[i]));
        }
    }
    return NULL;
}

static IngotError *spread_children(Spreading *spreading, const Item *group, size_t part)
{
    Item *const *children = (Item *const *)group->children->pdata;
    for (size_t first = 0, end = 1; first < group->children->len; first = end++) {
        while (end < group->children->len && children[end]->original == children[first]) {
            end++;
        }
        for (size_t i = first; end > first + 1 && group->parent && i < end; i++) {
            if (varies(children[i])) {
                return item_error(
                    children[i],
                    ingot_error("OCCURS DEPENDING ON with REDEFINES is not supported"));
            }
        }
        INGOT_TRY(spread_views(spreading, children + first, end - first, part));
    }
    return NULL;
}

/* ---- The whole ---- */

static IngotError *check_rules(const Spreading *spreading)
{
    for (size_t i = 0; i < ingot_value_count(spreading->rules); i++) {
        if (!spreading->is_used[i]) {
            IngotError *error = ingot_error(
                "%s is none of the items that share their bytes, by REDEFINES or as records",
                ingot_value_key(spreading->rules, i));
            return ingot_error_at(error, ingot_value_item(spreading->rules, i), 0);
        }
    }
    size_t first_table = SIZE_MAX; /* of those that are spread out later */
    for (size_t i = spreading->parts->len; i-- > 0;) {
        const Part *part = part_at(spreading, i);
        first_table = part->kind == PART_COUNTED ? MIN(first_table, part->offset) : first_table;
        if (part->kind == PART_CHOSEN && part->test.field.offset >= first_table) {
            return ingot_error("%s cannot choose a view, as it follows a table of varying length",
                               part->test.field.name);
        }
    }
    return spreading->fields->len ? NULL : ingot_error("the record has no field but FILLER");
}

static bool has_cell(const Item *item, bool native)
{
    for (guint i = 0; i < item->children->len; i++) {
        if (has_cell(item->children->pdata[i], native)) {
            return true;
        }
    }
    if (item->children->len > 0 || !item->usage) {
        return false;
    }
    return native ? item->usage->is_native && item->name
                  : item->usage->kind != CELL_TEXT || item->usage->is_refused;
}

static IngotError *read_items(IngotBind *bind, Layout *layout)
{
    const char *path = ingot_option_text(bind, "copybook");
    const IngotValue *fields = ingot_option(bind, "fields");
    if (!path == !fields) {
        return ingot_error_hint(ingot_error("it needs either `copybook` or `fields`"),
                                "write fields: {account: 8, amount: S9(9)V99}");
    }
    if (path) {
        INGOT_TRY(ingot_error_at(copybook_read(bind, path, &layout->root),
                                 ingot_option(bind, "copybook"), 0));
    } else {
        INGOT_TRY(ingot_error_at(copybook_from_fields(fields, &layout->root), fields, 0));
    }
    ingot_bind_keep(bind, layout->root, (GDestroyNotify)item_free);
    layout->length = layout->root->size;
    layout->has_binary = has_cell(layout->root, false);
    layout->little_endian = g_strcmp0(ingot_option_text(bind, "byte_order"), "little") == 0;
    if (has_cell(layout->root, true) && !layout->charset.is_ebcdic &&
        !ingot_option(bind, "byte_order")) {
        return ingot_error_hint(
            ingot_error("COMP-5 is in the byte order of the machine that wrote it, and the "
                        "encoding is no mainframe's"),
            "set `encoding`, such as IBM037; or `byte_order`, which is `little` on a PC");
    }
    if (layout->has_binary && layout->charset.converted_from) {
        return ingot_error("a file in %s cannot have packed or binary fields",
                           layout->charset.converted_from);
    }
    return path ? ingot_bind_file(bind, path) : NULL;
}

IngotError *layout_bind(IngotBind *bind, const char *encoding, IngotNames *columns, Layout *layout)
{
    charset_init(&layout->charset, encoding);
    INGOT_TRY(read_items(bind, layout));
    const IngotValue *rules = ingot_option(bind, "redefines");
    if (rules && ingot_value_kind(rules) != INGOT_VALUE_MAP) {
        return ingot_error_at(
            ingot_error("`redefines` gives a rule for each item, as in {PAYMENT: {KIND: P}}"),
            rules, 0);
    }
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) shifts = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) places = g_string_new(NULL);
    GDestroyNotify release = (GDestroyNotify)g_array_unref;
    Spreading spreading = {
        .bind = bind,
        .layout = layout,
        .fields = ingot_bind_keep(bind, g_array_new(false, false, sizeof(Field)), release),
        .items = items,
        .parts = ingot_bind_keep(bind, g_array_new(false, false, sizeof(Part)), release),
        .rules = rules,
        .is_used = ingot_bind_alloc(bind, ingot_value_count(rules) + 1),
        .shifts = shifts,
        .places = places};
    INGOT_TRY(spread_children(&spreading, layout->root,
                              add_part(&spreading, (Part){.kind = PART_RECORD})));
    INGOT_TRY(check_rules(&spreading));
    layout->fields = (Field *)spreading.fields->data;
    layout->field_count = spreading.fields->len;
    layout->parts = (Part *)spreading.parts->data;
    layout->part_count = spreading.parts->len;
    name_fields(bind, layout, items, columns);
    return NULL;
}
