#include "flow/money.h"

#include "batch/internal.h"
#include "flow/witness.h"

#include <pthread.h>

/* Sums are kept at one scale, as each stage may have its own. */
enum {
    SCALE = 10,
    MOST_GROUPS = 10000, /* each is a line of the run's record */
};

/* Where the amount and its groups are in the rows of one input. */
typedef struct {
    size_t amount; /* INGOT_NO_COLUMN: this input is not followed */
    size_t *by;    /* INGOT_NO_COLUMN where a later stage makes it */
    bool is_read;  /* the amount is counted as read here */
} Tap;

typedef struct MoneyTaps {
    size_t by_count;
    Tap output;
    Tap *inputs;
    bool regroups;
} MoneyTaps;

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

static bool is_exact_number(IngotType type)
{
    return type.id == INGOT_INT || (type.id == INGOT_DECIMAL && type.scale <= SCALE);
}

/* The one column of that input from which an output column is made. Among several, or where the
 * stage names none, it is the one of the same name. */
static size_t made_from(const IngotNode *node, size_t output, size_t port, bool numbers_only)
{
    if (output == INGOT_NO_COLUMN) {
        return INGOT_NO_COLUMN;
    }
    const IngotSchema *input = node_input(node, port)->output;
    const GArray *sources = g_array_index(node->columns, OutputColumn, output).sources;
    size_t namesake = ingot_schema_find(input, ingot_schema_name(node->output, output));
    if (sources->len == 0 && namesake != INGOT_NO_COLUMN) {
        bool fits = !numbers_only || is_exact_number(ingot_schema_type(input, namesake));
        return fits ? namesake : INGOT_NO_COLUMN;
    }
    size_t found = INGOT_NO_COLUMN;
    bool several = false;
    for (size_t i = 0; i < sources->len; i++) {
        InputColumn source = g_array_index(sources, InputColumn, i);
        if (source.port != port ||
            (numbers_only && !is_exact_number(ingot_schema_type(input, source.column)))) {
            continue;
        }
        if (source.column == namesake) {
            return namesake;
        }
        several |= found != INGOT_NO_COLUMN && found != source.column;
        found = source.column;
    }
    return several ? INGOT_NO_COLUMN : found;
}

/* A key made from another type, as a day is from a time, would have far more groups before. */
static size_t key_before(const IngotNode *node, size_t key, size_t port)
{
    size_t column = made_from(node, key, port, false);
    if (column == INGOT_NO_COLUMN || node->flags & (INGOT_SINK | INGOT_UNITES)) {
        return column;
    }
    IngotType before = ingot_schema_type(node_input(node, port)->output, column);
    return before.id == ingot_schema_type(node->output, key).id ? column : INGOT_NO_COLUMN;
}

static void follow(IngotNode *node, size_t amount, const size_t *by, size_t by_count);

static void tap_input(IngotNode *node, size_t port)
{
    MoneyTaps *taps = node->money;
    Tap *tap = &taps->inputs[port];
    tap->amount = made_from(node, taps->output.amount, port, true);
    bool is_typed = tap->amount != INGOT_NO_COLUMN;
    tap->amount = is_typed ? tap->amount : made_from(node, taps->output.amount, port, false);
    if (tap->amount == INGOT_NO_COLUMN) {
        return;
    }
    ingot_bind_need(&node->bind, port, tap->amount);
    tap->by = g_new(size_t, taps->by_count + 1);
    for (size_t i = 0; i < taps->by_count; i++) {
        size_t key = taps->output.by[i];
        tap->by[i] = key_before(node, key, port);
        if (tap->by[i] != INGOT_NO_COLUMN) {
            ingot_bind_need(&node->bind, port, tap->by[i]);
        }
        taps->regroups |= is_typed && key != INGOT_NO_COLUMN && !(node->flags & INGOT_SINK) &&
                          !g_array_index(node->columns, OutputColumn, key).passed;
        taps->regroups |= is_typed && key != INGOT_NO_COLUMN && tap->by[i] == INGOT_NO_COLUMN;
    }
    IngotNode *input = node_input(node, port);
    if (is_typed && input->consumers_bound == 1) {
        follow(input, tap->amount, tap->by, taps->by_count);
    }
    tap->is_read = is_typed && !input->money;
}

/* Leaves `node->money` NULL where the amount starts: at a source, or where it is computed. */
static void follow(IngotNode *node, size_t amount, const size_t *by, size_t by_count)
{
    size_t ports = node->flags & INGOT_UNITES ? node->inputs->len : MIN(node->inputs->len, 1);
    MoneyTaps *taps = node->money = g_new0(MoneyTaps, 1);
    *taps = (MoneyTaps){by_count,
                        {amount, g_memdup2(by, (by_count + 1) * sizeof *by), false},
                        g_new0(Tap, node->inputs->len + 1),
                        false};
    bool followed = false;
    for (size_t port = 0; port < node->inputs->len; port++) {
        taps->inputs[port].amount = INGOT_NO_COLUMN;
        if (port < ports && node_input(node, port)) {
            tap_input(node, port);
            followed |= taps->inputs[port].amount != INGOT_NO_COLUMN;
        }
    }
    if (!followed) {
        money_unfollow(node);
        return;
    }
    /* Text becomes an amount here, so what is emitted is what was read. */
    const IngotNode *first = node_input(node, 0);
    size_t source = taps->inputs[0].amount;
    taps->output.is_read = first && source != INGOT_NO_COLUMN &&
                           !is_exact_number(ingot_schema_type(first->output, source));
}

/* The ledger starts after a join that takes the amount from its right, so that join must see for
 * itself that it repeats none. It can only if it gets all its rows, and not their changes. */
static void guard_starts(IngotNode *node, size_t amount)
{
    bool *once = node_tracing(node)->pairs_once;
    if (!node->money && once && made_from(node, amount, 1, true) != INGOT_NO_COLUMN) {
        *once = true;
        node->flags &= ~INGOT_ROW_BY_ROW;
        node->upkeep = (IngotUpkeep){0};
    }
    for (size_t port = 0; node->money && port < node->inputs->len; port++) {
        if (node->money->inputs[port].amount != INGOT_NO_COLUMN) {
            guard_starts(node_input(node, port), node->money->inputs[port].amount);
        }
    }
}

static void count_consumers(IngotNode *node)
{
    for (size_t port = 0; port < node->inputs->len; port++) {
        if (node_input(node, port) && node_input(node, port)->consumers_bound++ == 0) {
            count_consumers(node_input(node, port));
        }
    }
}

IngotError *money_follow(Graph *graph, size_t amount, const size_t *by, size_t by_count)
{
    IngotNode *sink = graph->last;
    IngotType type = ingot_schema_type(sink->output, amount);
    if (!is_exact_number(type)) {
        IngotError *error =
            ingot_error("cannot conserve \"%s\": it is %s", ingot_schema_name(sink->output, amount),
                        ingot_type_name(type));
        return ingot_error_hint(error, "cast it to a decimal of up to %d places", SCALE);
    }
    g_autofree size_t *keys = g_new0(size_t, by_count + 1);
    for (size_t i = 0; i < by_count; i++) {
        keys[i] = by[i];
    }
    count_consumers(sink);
    follow(sink, amount, keys, by_count);
    guard_starts(sink, amount);
    return NULL;
}

void money_unfollow(IngotNode *node)
{
    MoneyTaps *taps = g_steal_pointer(&node->money);
    if (!taps) {
        return;
    }
    for (size_t port = 0; port < node->inputs->len; port++) {
        g_free(taps->inputs[port].by);
    }
    g_free(taps->inputs);
    g_free(taps->output.by);
    g_free(taps);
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

static void post(Entry *entry, size_t row, IngotWide sum, int scale)
{
    g_autoptr(GString) group = g_string_new(NULL);
    for (size_t i = 0; i < entry->by_count; i++) {
        g_autofree char *text = entry->by[i] ? cell_to_string(entry->by[i], row) : NULL;
        g_string_append_printf(group, "%s%s", i ? ", " : "", text ? text : "NULL");
    }
    Money *money = entry->money;
    pthread_mutex_lock(&money->lock);
    Sums *sums = g_tree_lookup(money->groups, group->str);
    if (!sums && g_tree_nnodes(money->groups) > MOST_GROUPS) {
        pthread_mutex_unlock(&money->lock);
        return;
    }
    if (!sums) {
        g_tree_insert(money->groups, g_strdup(group->str), sums = g_new0(Sums, 1));
    }
    money->scale = MAX(money->scale, scale);
    entry->overflowed |= __builtin_mul_overflow(sum, ingot_power_of_ten(SCALE - scale), &sum);
    for (size_t i = 0; i < MONEY_ACCOUNTS; i++) {
        entry->overflowed |=
            __builtin_add_overflow(sums->accounts[i], sum * entry->signs[i], &sums->accounts[i]);
    }
    money->overflowed |= entry->overflowed;
    pthread_mutex_unlock(&money->lock);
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

static void enter(const IngotNode *node, const Tap *tap, const IngotSchema *schema,
                  const IngotBatch *batch, Entry entry)
{
    g_autofree const IngotColumn **by = g_new(const IngotColumn *, node->money->by_count + 1);
    for (size_t i = 0; i < node->money->by_count; i++) {
        by[i] = column_in(batch, schema, tap->by[i]);
    }
    entry.money = node->graph->settings.money;
    entry.amount = column_in(batch, schema, tap->amount);
    entry.by = by;
    entry.by_count = node->money->by_count;
    entry.count = entry.rows ? entry.count : ingot_batch_rows(batch);
    if (entry.amount && is_exact_number(entry.amount->type)) {
        post_numbers(&entry);
    }
}

void money_enter(const IngotNode *node, size_t port, const IngotBatch *batch)
{
    const Tap *tap = &node->money->inputs[port];
    if (tap->amount != INGOT_NO_COLUMN && (tap->is_read || node->money->regroups)) {
        enter(
            node, tap, node_input(node, port)->output, batch,
            (Entry){.signs = {
                        [MONEY_READ] = tap->is_read, [MONEY_REGROUPED] = -node->money->regroups}});
    }
}

void money_leave(const IngotNode *node, const IngotBatch *batch)
{
    const MoneyTaps *taps = node->money;
    if (taps->output.is_read || taps->regroups) {
        enter(
            node, &taps->output, node->output, batch,
            (Entry){.signs = {
                        [MONEY_READ] = taps->output.is_read, [MONEY_REGROUPED] = taps->regroups}});
    }
}

void money_account(const IngotNode *node, MoneyAccount account, const IngotBatch *batch,
                   const uint32_t *rows, size_t count)
{
    const MoneyTaps *taps = node->money;
    Entry entry = {.rows = rows, .count = count};
    entry.signs[account] = 1;
    entry.signs[MONEY_READ] = taps->output.is_read;
    entry.signs[MONEY_REGROUPED] = taps->regroups;
    if (batch && taps->output.is_read) {
        /* The stage that reads the amount from text may reject a row for another of its values. */
        enter(node, &taps->output, node->output, batch, entry);
    } else if (batch && taps->inputs[0].amount != INGOT_NO_COLUMN) {
        enter(node, &taps->inputs[0], node_input(node, 0)->output, batch, entry);
    }
}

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
