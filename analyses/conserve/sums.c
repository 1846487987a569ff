/* The sums, and what each stage adds to them. */
#include "conserve/internal.h"

#include "batch/internal.h"

#include <pthread.h>

#define MOST_GROUPS 10000 /* each is a line of the run's record */

/* One for each Fate, and then: */
enum {
    MONEY_READ = FATE_QUARANTINED + 1,
    MONEY_REGROUPED, /* moved between groups by a stage that computes a `by` column */
    MONEY_ACCOUNTS,
};

typedef struct {
    IngotWide accounts[MONEY_ACCOUNTS];
} Sums;

struct Money {
    pthread_mutex_t lock;
    GTree *groups; /* the `by` values as text */
    int scale;     /* the finest seen */
    bool overflowed;
};

static int by_text(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

Money *money_new(void)
{
    Money *money = g_new0(Money, 1);
    pthread_mutex_init(&money->lock, NULL);
    money->groups = g_tree_new_full(by_text, NULL, g_free, g_free);
    return money;
}

void money_free(Money *money)
{
    if (money) {
        g_tree_unref(money->groups);
        pthread_mutex_destroy(&money->lock);
        g_free(money);
    }
}

/* Some rows of one batch, with their amount and group columns. */
typedef struct {
    Money *money;
    const IngotColumn *amount;
    const IngotColumn **by;
    size_t by_count;
    const uint32_t *rows;
    size_t count;
    int signs[MONEY_ACCOUNTS];
    bool overflowed;
} Entry;

/* Quoted as in CSV where it could pass for two values or for NULL, so groups stay apart. */
static void append_key(GString *group, const char *text)
{
    if (!text || (!strpbrk(text, ",\"") && strcmp(text, "NULL") != 0)) {
        g_string_append(group, text ? text : "NULL");
        return;
    }
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_string_append_printf(group, "\"%s\"", quoted->str);
}

/* NULL once there are too many groups. */
static Sums *sums_of(Money *money, const char *group)
{
    Sums *sums = g_tree_lookup(money->groups, group);
    if (!sums && g_tree_nnodes(money->groups) <= MOST_GROUPS) {
        g_tree_insert(money->groups, g_strdup(group), sums = g_new0(Sums, 1));
    }
    return sums;
}

static void post(Entry *entry, size_t row, IngotWide sum, int scale)
{
    g_autoptr(GString) group = g_string_new(NULL);
    for (size_t i = 0; i < entry->by_count; i++) {
        g_autofree char *text = entry->by[i] ? cell_to_string(entry->by[i], row) : NULL;
        append_key(g_string_append(group, i ? ", " : ""), text);
    }
    Money *money = entry->money;
    HOLD(&money->lock);
    Sums *sums = sums_of(money, group->str);
    if (!sums) {
        return;
    }
    money->scale = MAX(money->scale, scale);
    entry->overflowed |= __builtin_mul_overflow(sum, ingot_power_of_ten(SCALE - scale), &sum);
    for (size_t i = 0; i < MONEY_ACCOUNTS; i++) {
        entry->overflowed |=
            __builtin_add_overflow(sums->accounts[i], sum * entry->signs[i], &sums->accounts[i]);
    }
    money->overflowed |= entry->overflowed;
}

typedef struct {
    IngotWide sum;
    size_t row; /* + 1 of any row of the group; 0 when it has none */
} Partial;

/* Numbers each row's group, mostly without reading a value, as groups are few and coded. */
static size_t number_groups(const Entry *entry, uint32_t *groups)
{
    enum {
        MOST_COMBINED = 4096
    };
    size_t count = 1;
    memset(groups, 0, entry->count * sizeof *groups);
    for (size_t k = 0; k < entry->by_count; k++) {
        const IngotColumn *key = entry->by[k];
        if (!key || key->form == INGOT_CONSTANT) {
            continue;
        }
        if (key->form == INGOT_FLAT || count * key->dictionary->rows > MOST_COMBINED) {
            return 0;
        }
        const uint32_t *codes = key->values;
        for (size_t i = 0; i < entry->count; i++) {
            groups[i] += (uint32_t)count * codes[entry->rows ? entry->rows[i] : i];
        }
        count *= key->dictionary->rows;
    }
    return count;
}

static bool same_group(const Entry *entry, size_t a, size_t b)
{
    for (size_t k = 0; k < entry->by_count; k++) {
        if (entry->by[k] && ingot_column_compare(entry->by[k], a, entry->by[k], b) != 0) {
            return false;
        }
    }
    return true;
}

/* For keys that are not coded: the first few groups are found again, and any others are not. */
static size_t compare_groups(const Entry *entry, uint32_t *groups)
{
    size_t firsts[16];
    size_t count = 0;
    for (size_t i = 0; i < entry->count; i++) {
        size_t row = entry->rows ? entry->rows[i] : i;
        size_t known = MIN(count, G_N_ELEMENTS(firsts));
        size_t group = 0;
        while (group < known && !same_group(entry, firsts[group], row)) {
            group++;
        }
        if (group == known && (group = count++) < G_N_ELEMENTS(firsts)) {
            firsts[group] = row;
        }
        groups[i] = (uint32_t)group;
    }
    return count;
}

static void post_numbers(Entry *entry)
{
    ingot_autofree uint32_t *groups = ingot_alloc(entry->count * sizeof *groups);
    size_t count = number_groups(entry, groups);
    count = count ? count : compare_groups(entry, groups);
    ingot_autofree Partial *partials = ingot_alloc_zeroed(count * sizeof *partials);
    const IngotColumn *amount = entry->amount;
    bool plain = amount->form == INGOT_FLAT && !amount->validity &&
                 ingot_type_width(amount->type) == sizeof(int64_t);
    for (size_t i = 0; i < entry->count; i++) {
        size_t row = entry->rows ? entry->rows[i] : i;
        Partial *partial = &partials[groups[i]];
        partial->row = row + 1;
        if (plain) {
            partial->sum += ((const int64_t *)amount->values)[row];
        } else if (!ingot_column_is_null(amount, row)) {
            entry->overflowed |=
                __builtin_add_overflow(partial->sum, ingot_column_wide(amount, row), &partial->sum);
        }
    }
    for (size_t group = 0; group < count; group++) {
        if (partials[group].row) {
            post(entry, partials[group].row - 1, partials[group].sum, amount->type.scale);
        }
    }
}

/* A stage may account for its rows under a schema of its own, so columns go by name. */
static const IngotColumn *column_in(const IngotBatch *batch, const IngotSchema *schema,
                                    size_t column)
{
    if (column != INGOT_NO_COLUMN && ingot_batch_schema(batch) != schema) {
        column = ingot_schema_find(ingot_batch_schema(batch), ingot_schema_name(schema, column));
    }
    return column == INGOT_NO_COLUMN ? NULL : ingot_batch_coded(batch, column);
}

/* `*column` is replaced. */
static IngotError *convert(const Conversion *step, IngotColumn **column)
{
    for (; step; step = step->next) {
        g_autoptr(IngotBatch) input =
            ingot_batch_new(node_input(step->node, 0)->output, (*column)->rows);
        ingot_batch_set(input, step->input, g_steal_pointer(column));
        INGOT_TRY(step->compute(step->node->plan, step->output, input, column));
    }
    return NULL;
}

/* Text that is no number counts as nothing. A conversion that fails on it is tried on halves. */
static void post_texts(const Entry *entry, const Conversion *conversion, const uint32_t *rows,
                       size_t count)
{
    g_autoptr(IngotColumn) amount = ingot_column_take(entry->amount, rows, count);
    g_autoptr(IngotError) error = convert(conversion, &amount);
    if (error) {
        if (count > 1) {
            post_texts(entry, conversion, rows, count / 2);
            post_texts(entry, conversion, rows + count / 2, count - count / 2);
        }
        return;
    }
    g_autoptr(GPtrArray) by = g_ptr_array_new();
    for (size_t i = 0; i < entry->by_count; i++) {
        g_ptr_array_add(by, entry->by[i] ? ingot_column_take(entry->by[i], rows, count) : NULL);
    }
    g_ptr_array_set_free_func(by, (GDestroyNotify)ingot_column_unref);
    Entry numbers = *entry;
    numbers.amount = amount;
    numbers.by = (const IngotColumn **)by->pdata;
    numbers.rows = NULL;
    numbers.count = count;
    post_numbers(&numbers);
}

static void add_up(const Passage *passage, const Place *place, const IngotSchema *schema,
                   const IngotBatch *batch, Entry entry)
{
    g_autofree const IngotColumn **by = g_new(const IngotColumn *, passage->by_count + 1);
    for (size_t i = 0; i < passage->by_count; i++) {
        by[i] = column_in(batch, schema, place->by[i]);
    }
    entry.money = passage->money;
    entry.amount = column_in(batch, schema, place->amount);
    entry.by = by;
    entry.by_count = passage->by_count;
    entry.count = entry.rows ? entry.count : ingot_batch_rows(batch);
    if (!entry.amount || entry.count == 0) {
        return;
    }
    if (place->conversion) {
        ingot_autofree uint32_t *rows = ingot_alloc(entry.count * sizeof *rows);
        for (size_t i = 0; i < entry.count; i++) {
            rows[i] = entry.rows ? entry.rows[i] : (uint32_t)i;
        }
        post_texts(&entry, place->conversion, rows, entry.count);
    } else if (is_exact_number(entry.amount->type)) {
        post_numbers(&entry);
    }
}

/* While the amount is text, only what a stage drops need be added up: the rest counts as read once
 * it is a number. If the stage may repeat rows, what it emits is weighed against what it got. */
static bool weighs_text(const Passage *passage, const IngotNode *node)
{
    return passage->output.conversion && !passage->from_second && !node_is_balanced(node) &&
           !node_passes_rows(node, 1);
}

static void see_enter(void *context, const IngotWork *work, const IngotBatch *batch)
{
    const Passage *passage = context;
    const IngotNode *node = work_node(work);
    size_t port = ingot_work_port(work);
    const Place *place = &passage->inputs[port];
    bool weighs = weighs_text(passage, node);
    Entry entry = {.signs = {[MONEY_READ] = place->is_read || weighs,
                             [MONEY_REGROUPED] = -(passage->regroups || weighs)}};
    if (passage->from_second) {
        entry.signs[MONEY_READ] = place->is_read || place->conversion;
        entry.signs[MONEY_REGROUPED] = 0;
        entry.signs[FATE_FILTERED] = 1;
    }
    if (place->amount != INGOT_NO_COLUMN &&
        (place->is_read || weighs || passage->regroups || passage->from_second)) {
        add_up(passage, place, node_input(node, port)->output, batch, entry);
    }
}

/* Takes back what see_enter filtered, under the groups that the rows had then. */
static void leave_paired(const Passage *passage, const IngotNode *node, const IngotBatch *batch)
{
    Place place = passage->output;
    g_autofree size_t *by = place.by = g_new(size_t, passage->by_count + 1);
    for (size_t i = 0; i < passage->by_count; i++) {
        by[i] =
            passage->inputs[1].by[i] == INGOT_NO_COLUMN ? INGOT_NO_COLUMN : passage->output.by[i];
    }
    add_up(passage, &place, node->output, batch,
           (Entry){.signs = {[MONEY_READ] = place.conversion ? -1 : 0,
                             [MONEY_REGROUPED] = -passage->regroups,
                             [FATE_FILTERED] = -1}});
}

static IngotError *see_emit(void *context, const IngotWork *work, const IngotBatch *batch)
{
    const Passage *passage = context;
    const IngotNode *node = work_node(work);
    bool weighs = weighs_text(passage, node);
    if (passage->from_second) {
        leave_paired(passage, node, batch);
    }
    if (passage->output.is_read || passage->regroups || weighs) {
        add_up(passage, &passage->output, node->output, batch,
               (Entry){.signs = {[MONEY_READ] = passage->output.is_read - weighs,
                                 [MONEY_REGROUPED] = passage->regroups || weighs}});
    }
    return NULL;
}

static void see_drop(void *context, const IngotWork *work, Fate fate, const IngotBatch *batch,
                     const uint32_t *rows, size_t count)
{
    const Passage *passage = context;
    const IngotNode *node = work_node(work);
    bool weighs = weighs_text(passage, node);
    Entry entry = {.rows = rows, .count = count};
    entry.signs[fate] = 1;
    entry.signs[MONEY_READ] = passage->output.is_read || (passage->output.conversion && !weighs);
    entry.signs[MONEY_REGROUPED] = passage->regroups || weighs;
    if (passage->output.is_read) {
        /* The stage that reads the amount from text may reject a row for another of its values. */
        add_up(passage, &passage->output, node->output, batch, entry);
    } else if (passage->inputs[0].amount != INGOT_NO_COLUMN) {
        add_up(passage, &passage->inputs[0], node_input(node, 0)->output, batch, entry);
    }
}

const Observer ADDING_UP = {
    .needs_all_rows = true, .enter = see_enter, .emit = see_emit, .drop = see_drop};

static char *format_sum(const Money *money, IngotWide sum)
{
    g_autoptr(IngotBuilder) builder =
        ingot_builder_new(ingot_type_decimal(INGOT_MAX_PRECISION, money->scale));
    ingot_builder_wide(builder, sum / ingot_power_of_ten(SCALE - money->scale));
    return cell_to_string(ingot_builder_peek(builder), 0);
}

/* Amounts that moved to a group's final spelling count as read under that spelling. */
static IngotWide amount_read(const Sums *sums)
{
    return sums->accounts[MONEY_READ] + sums->accounts[MONEY_REGROUPED];
}

IngotValue *money_describe(const Money *money)
{
    static const char *const NAMES[] = {"filtered", "superseded", "written", "quarantined", "read"};
    IngotValue *groups = ingot_value_new(INGOT_VALUE_LIST);
    if (money->overflowed || g_tree_nnodes(money->groups) > MOST_GROUPS) {
        return groups;
    }
    for (GTreeNode *at = g_tree_node_first(money->groups); at; at = g_tree_node_next(at)) {
        const Sums *sums = g_tree_node_value(at);
        g_autoptr(IngotValue) group = ingot_value_new(INGOT_VALUE_MAP);
        bool empty = true;
        ingot_value_set_text(group, "group", g_tree_node_key(at));
        for (size_t i = G_N_ELEMENTS(NAMES); i-- > 0;) {
            IngotWide sum = i == MONEY_READ ? amount_read(sums) : sums->accounts[i];
            g_autofree char *text = format_sum(money, sum);
            ingot_value_set_text(group, NAMES[i], text);
            empty &= sum == 0;
        }
        if (!empty) {
            ingot_value_append(groups, g_steal_pointer(&group));
        }
    }
    return groups;
}

static IngotError *unbalanced(const Money *money, const char *amount, const char *group,
                              IngotWide read, IngotWide accounted)
{
    g_autofree char *read_text = format_sum(money, read);
    g_autofree char *accounted_text = format_sum(money, accounted);
    IngotError *error = ingot_error(
        "\"%s\" does not balance%s%s: %s was read, but %s was written, quarantined, superseded or "
        "filtered",
        amount, *group ? " for " : "", group, read_text, accounted_text);
    return ingot_error_hint(error, "look for a stage that changes or rounds the amount, or a join "
                                   "that repeats rows");
}

IngotError *money_check(const Money *money, const char *amount)
{
    if (money->overflowed) {
        return ingot_error("the sum of \"%s\" has over %d digits before the point", amount,
                           INGOT_MAX_PRECISION - SCALE);
    }
    if (g_tree_nnodes(money->groups) > MOST_GROUPS) {
        return ingot_error_hint(
            ingot_error("\"%s\" is conserved in over %d groups", amount, MOST_GROUPS),
            "keep `by` to columns with few values, such as a currency");
    }
    IngotWide all_read = 0;
    IngotWide all_accounted = 0;
    for (GTreeNode *at = g_tree_node_first(money->groups); at; at = g_tree_node_next(at)) {
        const Sums *sums = g_tree_node_value(at);
        IngotWide accounted = 0;
        for (size_t i = 0; i < MONEY_READ; i++) {
            accounted += sums->accounts[i];
        }
        if (accounted != amount_read(sums)) {
            return unbalanced(money, amount, g_tree_node_key(at), amount_read(sums), accounted);
        }
        all_read += sums->accounts[MONEY_READ];
        all_accounted += accounted;
    }
    return all_read == all_accounted ? NULL
                                     : unbalanced(money, amount, "", all_read, all_accounted);
}

IngotValue *money_leave(const Money *money)
{
    IngotValue *left = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_int(left, "scale", money->scale);
    value_set_boolean(left, "overflowed", money->overflowed);
    IngotValue *groups = value_child(left, "groups", INGOT_VALUE_MAP);
    for (GTreeNode *at = g_tree_node_first(money->groups); at; at = g_tree_node_next(at)) {
        ingot_value_set(groups, g_tree_node_key(at),
                        ingot_value_of_bytes(g_tree_node_value(at), sizeof(Sums)));
    }
    return left;
}

void money_adopt(Money *money, const IngotValue *left)
{
    money->scale = MAX(money->scale, (int)ingot_value_get_int(left, "scale"));
    money->overflowed |= value_get_boolean(left, "overflowed");
    const IngotValue *groups = ingot_value_get(left, "groups");
    for (size_t i = 0; i < ingot_value_count(groups); i++) {
        ingot_autofree Sums *more = ingot_value_to_bytes(ingot_value_item(groups, i), &(size_t){0});
        Sums *sums = sums_of(money, ingot_value_key(groups, i));
        for (size_t j = 0; sums && j < MONEY_ACCOUNTS; j++) {
            money->overflowed |=
                __builtin_add_overflow(sums->accounts[j], more->accounts[j], &sums->accounts[j]);
        }
    }
}
