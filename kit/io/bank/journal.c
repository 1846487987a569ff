/* What a table remembers of its statements, in three states: `pages`; `entries`, with keys for
 * each that might come again; and `accepted`. An entry whose page is gone counts for nothing. */
#include "internal.h"

#include <string.h>

#define PAGES "pages"
#define ENTRIES "entries"
#define ACCEPTED "accepted"
#define BATCH_ROWS 8192
#define RECALLED_DAYS 31 /* more than are asked for, so that few scans will do */

typedef enum {
    NUMBER,
    AMOUNT,
    TEXT,
} FieldKind;

/* clang-format off */
#define FIELD(kind, member) {#member, kind, offsetof(Page, member)}
/* clang-format on */

static const struct {
    const char *name;
    FieldKind kind;
    size_t offset;
} FIELDS[] = {
    FIELD(TEXT, file),
    FIELD(TEXT, account),
    FIELD(TEXT, currency),
    FIELD(TEXT, statement),
    FIELD(TEXT, fault),
    FIELD(NUMBER, line),
    FIELD(NUMBER, origin),
    FIELD(NUMBER, kind),
    FIELD(NUMBER, number),
    FIELD(NUMBER, page),
    FIELD(NUMBER, created),
    FIELD(NUMBER, is_part),
    FIELD(NUMBER, goes_on),
    FIELD(NUMBER, is_message_page),
    FIELD(AMOUNT, opening.amount),
    FIELD(NUMBER, opening.day),
    FIELD(NUMBER, opening.rank),
    FIELD(NUMBER, opening.is_interim),
    FIELD(AMOUNT, closing.amount),
    FIELD(NUMBER, closing.day),
    FIELD(NUMBER, closing.rank),
    FIELD(NUMBER, closing.is_interim),
    FIELD(AMOUNT, sum),
    FIELD(AMOUNT, new_sum),
    FIELD(NUMBER, first_day),
    FIELD(NUMBER, day),
    FIELD(NUMBER, entries),
    FIELD(NUMBER, rows),
    FIELD(NUMBER, bad_line),
    FIELD(NUMBER, id),
    FIELD(NUMBER, run),
    FIELD(NUMBER, owner),
    FIELD(NUMBER, title),
    FIELD(NUMBER, head),
    FIELD(NUMBER, figures),
    FIELD(NUMBER, words),
    FIELD(NUMBER, rival),
    FIELD(NUMBER, shares),
    FIELD(NUMBER, is_repeat),
    FIELD(NUMBER, add),
    FIELD(NUMBER, replaces),
};

enum {
    DAY,
    PAGE,
    KEY,
    AMOUNT_DIGEST,
    FATE
};

static const char *const SIGHTING_NAMES[] = {"day", "page", "key", "amount", "fate", NULL};

IngotError *journal_bind(IngotBind *bind, Bank *bank)
{
    INGOT_TRY(ingot_bind_state(bind, PAGES, &bank->pages));
    INGOT_TRY(ingot_bind_state(bind, ENTRIES, &bank->entries));
    return ingot_bind_state(bind, ACCEPTED, &bank->accepted);
}

static IngotError *scan_all(IngotScan *scan, IngotVisit visit, void *context)
{
    size_t parts;
    INGOT_TRY(ingot_scan_open(scan, &parts));
    for (size_t part = 0; part < parts; part++) {
        INGOT_TRY(ingot_scan_read(scan, part, BATCH_ROWS, visit, context));
    }
    return NULL;
}

static IngotSchema *schema_of_ints(const char *const *names)
{
    IngotSchema *schema = ingot_schema_new();
    for (; *names; names++) {
        ingot_schema_add(schema, *names, ingot_type(INGOT_INT));
    }
    return schema;
}

/* ---- Pages ---- */

void journal_add(Journal *journal, Page *page)
{
    g_ptr_array_add(journal->pages, page);
    g_hash_table_insert(journal->by_id, as_key(page->id), page);
    repeats_index(journal, page);
}

static void unpack_field(Journal *journal, const IngotColumn *column, size_t row, size_t field,
                         Page *page)
{
    void *value = (char *)page + FIELDS[field].offset;
    if (FIELDS[field].kind == NUMBER) {
        *(int64_t *)value = ingot_column_int(column, row);
    } else if (FIELDS[field].kind == AMOUNT) {
        *(IngotWide *)value = ingot_column_wide(column, row);
    } else if (!ingot_column_is_null(column, row)) {
        size_t length;
        const char *text = ingot_column_text(column, row, &length);
        *(const char **)value = g_string_chunk_insert_len(journal->texts, text, (gssize)length);
    }
}

typedef struct {
    Journal *journal;
    GHashTable *withdrawn;
} Unpacking;

static IngotError *unpack_pages(const IngotBatch *batch, void *context)
{
    const Unpacking *unpacking = context;
    Journal *journal = unpacking->journal;
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        g_autofree Page *page = g_new0(Page, 1);
        for (size_t field = 0; field < G_N_ELEMENTS(FIELDS); field++) {
            unpack_field(journal, ingot_batch_coded(batch, field), row, field, page);
        }
        int64_t base = page->origin >> INGOT_ORIGIN_BITS << INGOT_ORIGIN_BITS;
        if (g_hash_table_contains(unpacking->withdrawn, as_key((uint64_t)base))) {
            journal->has_withdrawn = true;
        } else {
            accounts_add(journal->accounts, page);
            repeats_join_report(journal, page);
            journal_add(journal, g_steal_pointer(&page));
        }
    }
    return NULL;
}

static IngotType field_type(size_t field)
{
    if (FIELDS[field].kind == AMOUNT) {
        return SUM_TYPE;
    }
    return ingot_type(FIELDS[field].kind == TEXT ? INGOT_STRING : INGOT_INT);
}

static IngotColumn *pack_field(void *const *pages, size_t count, size_t field)
{
    IngotBuilder *builder = ingot_builder_new(field_type(field));
    for (size_t row = 0; row < count; row++) {
        const void *value = (const char *)pages[row] + FIELDS[field].offset;
        if (FIELDS[field].kind == NUMBER) {
            ingot_builder_int(builder, *(const int64_t *)value);
        } else if (FIELDS[field].kind == AMOUNT) {
            ingot_builder_wide(builder, *(const IngotWide *)value);
        } else {
            ingot_builder_string(builder, *(const char *const *)value);
        }
    }
    return ingot_builder_finish(builder);
}

static IngotError *store_pages(const Journal *journal)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t field = 0; field < G_N_ELEMENTS(FIELDS); field++) {
        g_autofree char *name = g_strdelimit(g_strdup(FIELDS[field].name), ".", '_');
        ingot_schema_add(schema, name, field_type(field));
    }
    IngotWriter *writer = NULL;
    INGOT_TRY(ingot_work_state(journal->work, PAGES, schema, &writer));
    if (journal->has_withdrawn) {
        ingot_writer_clear(writer);
    }
    const GPtrArray *pages = journal->pages;
    for (size_t at = journal->has_withdrawn ? 0 : journal->stored; at < pages->len;
         at += BATCH_ROWS) {
        size_t count = MIN(pages->len - at, BATCH_ROWS);
        g_autoptr(IngotBatch) rows = ingot_batch_new(schema, count);
        for (size_t field = 0; field < G_N_ELEMENTS(FIELDS); field++) {
            ingot_batch_set(rows, field, pack_field(pages->pdata + at, count, field));
        }
        INGOT_TRY(ingot_writer_append(writer, 0, rows));
    }
    return NULL;
}

/* ---- Entries ---- */

Sightings *journal_sightings(Journal *journal, uint64_t key)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(journal->places, as_key(key)));
    if (!place) {
        place = g_array_set_size(journal->sightings, journal->sightings->len + 1)->len;
        g_hash_table_insert(journal->places, as_key(key), GUINT_TO_POINTER(place));
    }
    return &g_array_index(journal->sightings, Sightings, place - 1);
}

static void count(Journal *journal, const Page *page, Sighting sighting)
{
    Sightings *seen = journal_sightings(journal, sighting.key);
    if (sighting.fate == NAMED) {
        seen->named++;
        return;
    }
    seen->in_report = seen->report == page->first ? seen->in_report + 1 : 1;
    seen->report = page->first;
    if (sighting.fate == BORROWED) {
        seen->most = MAX(seen->most, seen->in_report);
        seen->borrower = page;
    } else if (sighting.fate == LOADED && seen->loaded++ == 0) {
        seen->amount = sighting.amount;
    }
}

typedef struct {
    Journal *journal;
    int64_t from;
} Recall;

static IngotError *recall_entries(const IngotBatch *batch, void *context)
{
    const Recall *recall = context;
    Journal *journal = recall->journal;
    const int64_t *cells[SIGHTING_FIELDS];
    for (size_t i = 0; i < SIGHTING_FIELDS; i++) {
        cells[i] = ingot_column_ints(ingot_batch_column(batch, i));
    }
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        int64_t day = cells[DAY][row];
        const Page *page = g_hash_table_lookup(journal->by_id, as_key((uint64_t)cells[PAGE][row]));
        if (page && day >= recall->from && day < journal->recalled_from) {
            count(journal, page,
                  (Sighting){day, (uint64_t)cells[KEY][row], (uint32_t)cells[AMOUNT_DIGEST][row],
                             (Fate)cells[FATE][row]});
        }
    }
    return NULL;
}

static IngotColumn *one_int(int64_t number)
{
    IngotColumn *column = ingot_column_new(ingot_type(INGOT_INT), 1, 0);
    *ingot_column_ints(column) = number;
    return column;
}

IngotError *journal_recall(Journal *journal, int64_t day)
{
    if (day >= journal->recalled_from || !journal->bank->entries || journal->stored == 0) {
        return NULL;
    }
    Recall recall = {journal, day - RECALLED_DAYS};
    g_autoptr(IngotColumn) low = one_int(recall.from);
    g_autoptr(IngotColumn) high = one_int(journal->recalled_from - 1);
    g_autoptr(IngotScan) scan = ingot_scan_new(journal->bank->entries);
    ingot_scan_hint_range(scan, DAY, low, high);
    INGOT_TRY(scan_all(scan, recall_entries, &recall));
    journal->recalled_from = recall.from;
    return NULL;
}

static IngotError *store_entries(Journal *journal)
{
    if (!journal->noted[0]) {
        return NULL;
    }
    g_autoptr(IngotSchema) schema = schema_of_ints(SIGHTING_NAMES);
    if (!journal->entries) {
        INGOT_TRY(ingot_work_state(journal->work, ENTRIES, schema, &journal->entries));
    }
    g_autoptr(IngotBatch) rows =
        ingot_batch_new(schema, ingot_builder_peek(journal->noted[0])->rows);
    for (size_t i = 0; i < SIGHTING_FIELDS; i++) {
        ingot_batch_set(rows, i, ingot_builder_finish(g_steal_pointer(&journal->noted[i])));
    }
    return ingot_writer_append(journal->entries, 0, rows);
}

IngotError *journal_note(Journal *journal, const Page *page, Sighting sighting)
{
    count(journal, page, sighting);
    if (journal->bank->destination != INGOT_TO_TABLE) {
        return NULL; /* a mirror starts anew each time, and a query remembers nothing */
    }
    const int64_t cells[] = {[DAY] = sighting.day,
                             [PAGE] = (int64_t)page->id,
                             [KEY] = (int64_t)sighting.key,
                             [AMOUNT_DIGEST] = sighting.amount,
                             [FATE] = sighting.fate};
    for (size_t i = 0; i < SIGHTING_FIELDS; i++) {
        if (!journal->noted[i]) {
            journal->noted[i] = ingot_builder_new(ingot_type(INGOT_INT));
        }
        ingot_builder_int(journal->noted[i], cells[i]);
    }
    return ingot_builder_peek(journal->noted[0])->rows < BATCH_ROWS ? NULL : store_entries(journal);
}

/* ---- Accepted objections ---- */

static IngotError *add_keys(const IngotBatch *batch, void *keys)
{
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        g_hash_table_add(keys,
                         as_key((uint64_t)ingot_column_int(ingot_batch_coded(batch, 0), row)));
    }
    return NULL;
}

IngotError *journal_read_accepted(const Journal *journal, GHashTable *keys)
{
    const IngotTable *state = journal->bank->accepted;
    g_autoptr(IngotScan) scan = state ? ingot_scan_new(state) : NULL;
    return scan ? scan_all(scan, add_keys, keys) : NULL;
}

IngotError *journal_store_accepted(const Journal *journal, GHashTable *keys)
{
    g_autoptr(IngotSchema) schema = schema_of_ints((const char *const[]){"key", NULL});
    IngotWriter *writer = NULL;
    INGOT_TRY(ingot_work_state(journal->work, ACCEPTED, schema, &writer));
    if (!writer) {
        return NULL;
    }
    guint length;
    g_autofree void **list = g_hash_table_get_keys_as_array(keys, &length);
    IngotBuilder *builder = ingot_builder_new(ingot_type(INGOT_INT));
    for (guint i = 0; i < length; i++) {
        ingot_builder_int(builder, (int64_t)GPOINTER_TO_SIZE(list[i]));
    }
    g_autoptr(IngotBatch) rows = ingot_batch_new(schema, length);
    ingot_batch_set(rows, 0, ingot_builder_finish(builder));
    ingot_writer_clear(writer);
    return length > 0 ? ingot_writer_append(writer, 0, rows) : NULL;
}

/* ---- The whole ---- */

IngotError *journal_open(Journal *journal, GHashTable *withdrawn)
{
    journal->pages = g_ptr_array_new_with_free_func(g_free);
    journal->texts = g_string_chunk_new(4096);
    journal->accounts = accounts_new();
    journal->ahead = g_new0(GPtrArray *, journal->bank->files->count);
    journal->by_id = g_hash_table_new(NULL, NULL);
    journal->index = g_hash_table_new(NULL, NULL);
    journal->places = g_hash_table_new(NULL, NULL);
    journal->sightings = g_array_new(false, true, sizeof(Sightings));
    journal->recalled_from = INT64_MAX;
    journal->has_withdrawn = !withdrawn;
    if (withdrawn && journal->bank->pages) {
        g_autoptr(IngotScan) scan = ingot_scan_new(journal->bank->pages);
        INGOT_TRY(scan_all(scan, unpack_pages, &(Unpacking){journal, withdrawn}));
    }
    journal->stored = journal->pages->len;
    return NULL;
}

IngotError *journal_store(Journal *journal)
{
    bool has_changed = journal->has_withdrawn || journal->pages->len > journal->stored;
    if (!has_changed || journal->bank->destination == INGOT_TO_NO_TABLE) {
        return NULL;
    }
    INGOT_TRY(store_entries(journal));
    return store_pages(journal);
}

void journal_clear(Journal *journal)
{
    g_ptr_array_unref(journal->pages);
    g_string_chunk_free(journal->texts);
    accounts_free(journal->accounts);
    for (size_t i = 0; i < journal->bank->files->count; i++) {
        g_clear_pointer(&journal->ahead[i], g_ptr_array_unref);
    }
    g_free(journal->ahead);
    g_hash_table_unref(journal->by_id);
    g_hash_table_unref(journal->index);
    g_hash_table_unref(journal->places);
    g_array_unref(journal->sightings);
    for (size_t i = 0; i < SIGHTING_FIELDS; i++) {
        ingot_builder_free(journal->noted[i]);
    }
}
