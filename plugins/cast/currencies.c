/* Amounts of two currencies must not meet in one column, where they would be added up. The state
 * has a value for each load that brought a currency, so that it can go when that load does. */
#include "cast.h"

#include <ingot/cluster.h>
#include <ingot/hooks.h>
#include <pthread.h>

/* A sighting's texts, and the state's columns. */
enum {
    COLUMN,
    CURRENCY,
    VALUE,
    LINE, /* may be NULL */
    TEXTS
};

/* The first value of one load that has a currency in a column. */
typedef struct {
    char *texts[TEXTS];
    int64_t origin;
    uint64_t sequence;
    size_t row;
} Sighting;

struct Sightings {
    pthread_mutex_t lock;
    GHashTable *firsts; /* by column, load and currency */
};

static void sighting_free(void *data)
{
    Sighting *sighting = data;
    for (size_t i = 0; i < TEXTS; i++) {
        g_free(sighting->texts[i]);
    }
    g_free(sighting);
}

Sightings *sightings_new(void)
{
    Sightings *sightings = g_new(Sightings, 1);
    pthread_mutex_init(&sightings->lock, NULL);
    sightings->firsts = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                              (GDestroyNotify)g_bytes_unref, sighting_free);
    return sightings;
}

void sightings_free(Sightings *sightings)
{
    g_hash_table_unref(sightings->firsts);
    pthread_mutex_destroy(&sightings->lock);
    g_free(sightings);
}

static int by_arrival(const void *a, const void *b)
{
    const Sighting *left = a;
    const Sighting *right = b;
    if (left->sequence != right->sequence) {
        return left->sequence < right->sequence ? -1 : 1;
    }
    if (left->row != right->row) {
        return left->row < right->row ? -1 : 1;
    }
    return g_strcmp0(left->texts[COLUMN], right->texts[COLUMN]);
}

typedef struct {
    uint64_t column;
    int64_t load;
    IngotCurrency currency;
} Key;

static void add(Sightings *sightings, IngotWork *work, const IngotBatch *batch, size_t row, Key key)
{
    const char *column = ingot_schema_name(ingot_batch_schema(batch), key.column);
    Sighting now = {{(char *)column}, origin_of(batch, row), ingot_work_sequence(work), row};
    g_autoptr(GBytes) bytes = g_bytes_new(&key, sizeof key);
    pthread_mutex_lock(&sightings->lock);
    const Sighting *first = g_hash_table_lookup(sightings->firsts, bytes);
    if (!first || by_arrival(&now, first) < 0) {
        now.texts[COLUMN] = g_strdup(column);
        now.texts[CURRENCY] = g_strdup(key.currency.name);
        now.texts[VALUE] = show(batch, key.column, row);
        now.texts[LINE] = show_line(ingot_work_plan(work), batch, row);
        g_hash_table_insert(sightings->firsts, g_bytes_ref(bytes), g_memdup2(&now, sizeof now));
    }
    pthread_mutex_unlock(&sightings->lock);
}

void sightings_add(Sightings *sightings, IngotWork *work, const IngotBatch *batch,
                   const Converted *converted, const uint8_t *failed)
{
    const Plan *plan = ingot_work_plan(work);
    for (size_t i = 0; i < plan->count; i++) {
        const IngotCurrency *currencies = converted[i].currencies;
        if (!currencies || plan->casts[i].any_currency) {
            continue;
        }
        Key last = {0};
        for (size_t row = 0, rows = ingot_batch_rows(batch); row < rows; row++) {
            Key key = {plan->casts[i].column, origin_of(batch, row) >> INGOT_ORIGIN_BITS,
                       currencies[row]};
            bool counts = *key.currency.name && !(failed && failed[row]);
            if (counts && memcmp(&key, &last, sizeof key) != 0) {
                add(sightings, work, batch, row, key);
                last = key;
            }
        }
    }
}

IngotValue *sightings_leave(const Sightings *sightings)
{
    IngotValue *left = ingot_value_new(INGOT_VALUE_LIST);
    g_autoptr(GList) keys = g_hash_table_get_keys(sightings->firsts);
    for (const GList *key = keys; key; key = key->next) {
        const Sighting *sighting = g_hash_table_lookup(sightings->firsts, key->data);
        IngotValue *item = ingot_value_append(left, ingot_value_new(INGOT_VALUE_MAP));
        IngotValue *texts = ingot_value_set(item, "texts", ingot_value_new(INGOT_VALUE_LIST));
        for (size_t i = 0; i < TEXTS; i++) {
            ingot_value_append(texts, ingot_value_new_text(sighting->texts[i]));
        }
        ingot_value_set(item, "key",
                        ingot_value_of_bytes(g_bytes_get_data(key->data, NULL), sizeof(Key)));
        ingot_value_set_int(item, "origin", sighting->origin);
        ingot_value_set_int(item, "sequence", (int64_t)sighting->sequence);
        ingot_value_set_int(item, "row", (int64_t)sighting->row);
    }
    return left;
}

void sightings_gather(Sightings *sightings, size_t task, const IngotValue *left)
{
    for (size_t i = 0; i < ingot_value_count(left); i++) {
        const IngotValue *item = ingot_value_item(left, i);
        ingot_autofree Key *key = ingot_value_to_bytes(ingot_value_get(item, "key"), &(size_t){0});
        g_autoptr(GBytes) bytes = g_bytes_new(key, sizeof *key);
        if (g_hash_table_contains(sightings->firsts, bytes)) {
            continue;
        }
        Sighting *sighting = g_new(Sighting, 1);
        *sighting =
            (Sighting){{0},
                       ingot_value_get_int(item, "origin"),
                       ingot_shared_sequence(task, (uint64_t)ingot_value_get_int(item, "sequence")),
                       (size_t)ingot_value_get_int(item, "row")};
        for (size_t j = 0; j < TEXTS; j++) {
            sighting->texts[j] =
                g_strdup(ingot_value_text(ingot_value_item(ingot_value_get(item, "texts"), j)));
        }
        g_hash_table_insert(sightings->firsts, g_steal_pointer(&bytes), sighting);
    }
}

/* Adds those of the state whose rows the table still has. */
static IngotError *recall(IngotWork *work, const IngotTable *state, GPtrArray *recalled)
{
    g_autoptr(IngotBatch) rows = NULL;
    INGOT_TRY(ingot_table_read(state, &rows));
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        if (!ingot_work_keeps(work, origin_of(rows, row))) {
            continue;
        }
        Sighting *sighting = g_new0(Sighting, 1);
        sighting->origin = origin_of(rows, row);
        for (size_t i = 0; i < TEXTS; i++) {
            bool is_null = ingot_column_is_null(ingot_batch_coded(rows, i), row);
            sighting->texts[i] = is_null ? NULL : show(rows, i, row);
        }
        g_ptr_array_add(recalled, sighting);
    }
    return NULL;
}

static IngotError *clash(IngotWork *work, const Sighting *first, const Sighting *second)
{
    const char *column = second->texts[COLUMN];
    g_autofree char *first_place = show_place(work, first->texts[LINE], first->origin);
    g_autofree char *second_place = show_place(work, second->texts[LINE], second->origin);
    IngotError *error =
        ingot_error("column \"%s\" has two currencies: \"%s\"%s, and \"%s\"%s", column,
                    first->texts[VALUE], first_place, second->texts[VALUE], second_place);
    return ingot_error_hint(error,
                            "keep them in a new column with `currency: {%s: ccy}`, or if another "
                            "column has them, discard them with `currency: {%s: drop}`",
                            column, column);
}

/* Compares each of `all` from `known` on with the first of its column. */
static IngotError *find_clash(IngotWork *work, const GPtrArray *all, size_t known)
{
    for (size_t i = known; i < all->len; i++) {
        const Sighting *second = all->pdata[i];
        Sighting *const *first = (Sighting *const *)all->pdata;
        while (g_ascii_strcasecmp((*first)->texts[COLUMN], second->texts[COLUMN]) != 0) {
            first++;
        }
        if (!g_str_equal((*first)->texts[CURRENCY], second->texts[CURRENCY])) {
            return clash(work, *first, second);
        }
    }
    return NULL;
}

static IngotError *store(IngotWork *work, const GPtrArray *all)
{
    static const char *const NAMES[TEXTS] = {"column", "currency", "value", "line"};
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < TEXTS; i++) {
        ingot_schema_add(schema, NAMES[i], ingot_type(INGOT_STRING));
    }
    g_autoptr(IngotBatch) rows = ingot_batch_new(schema, all->len);
    for (size_t i = 0; i < TEXTS; i++) {
        IngotBuilder *texts = ingot_builder_new(ingot_type(INGOT_STRING));
        for (size_t row = 0; row < all->len; row++) {
            ingot_builder_string(texts, ((const Sighting *)all->pdata[row])->texts[i]);
        }
        ingot_batch_set(rows, i, ingot_builder_finish(texts));
    }
    IngotBuilder *origins = ingot_builder_new(ingot_type(INGOT_INT));
    for (size_t row = 0; row < all->len; row++) {
        ingot_builder_int(origins, ((const Sighting *)all->pdata[row])->origin);
    }
    ingot_batch_set_origins(rows, ingot_builder_finish(origins));
    IngotWriter *writer;
    INGOT_TRY(ingot_work_state(work, CURRENCIES_STATE, schema, &writer));
    ingot_writer_clear(writer);
    return ingot_writer_append(writer, 0, rows);
}

IngotError *sightings_settle(Sightings *sightings, IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(sighting_free);
    if (plan->state) {
        INGOT_TRY(recall(work, plan->state, all));
    }
    size_t known = all->len;
    bool forgot = plan->state && known < ingot_table_rows(plan->state);
    g_autoptr(GList) met = g_list_sort(g_hash_table_get_values(sightings->firsts), by_arrival);
    for (const GList *item = met; item; item = item->next) {
        Sighting *sighting = item->data;
        g_ptr_array_add(all, g_memdup2(sighting, sizeof *sighting));
        *sighting = (Sighting){0};
    }
    INGOT_TRY(find_clash(work, all, known));
    return ingot_work_writer(work) && (met || forgot) ? store(work, all) : NULL;
}
