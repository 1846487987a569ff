/* A correction stands while the source sends its row as it was. The sink has then just stored that
 * row, and here it gives way to the corrected one.
 *
 * A table with no key gets no row twice, so it is patched only at the end of a recompute. */
#include "lake/key_set.h"
#include "pipeline/kept.h"

#define NONE INGOT_NO_ROW

/* A row on its way through the corrections: each cell is one of a stored or a corrected row. */
typedef struct {
    IngotRowRef *cells;
    IngotRowRef stored; /* its batch is NONE if the table has no such row */
    IngotRowRef sent;   /* the same for the source: the row without its corrections */
    int64_t origin;
    bool exists;
    bool touched;
} Row;

typedef struct {
    const Patching *patching;
    const IngotTable *table;
    Corrections all;
    size_t width;
    bool *counts;       /* by column: a difference in it is a change of the row */
    GArray *order;      /* the columns that rank the rows of a key */
    IngotSchema *key;   /* the table's, or without one the columns that count */
    KeySet *keys;       /* of the state's rows; the first with a key names its group */
    uint32_t *group_of; /* by row of the state */
    uint32_t *first;    /* by group: a correction */
    uint32_t *next;     /* by correction: the following one of its group */
    GPtrArray *found;   /* the table's rows that have a group, with their `groups` and `ids` */
    Ids groups;
    Ids ids;
    Ids deleted_origins; /* of the deletions that have not ended */
    IngotWriter *writer;
    IngotBuilder **written; /* by column, and last the origins */
    Row row;
    bool moved; /* some correction's record has changed */
    bool unmatched;
} Patcher;

enum {
    STATE,
    FOUND
};

static void patcher_clear(Patcher *patcher)
{
    for (size_t i = 0; patcher->written && i <= patcher->width; i++) {
        ingot_builder_free(patcher->written[i]);
    }
    g_free(patcher->written);
    g_free(patcher->row.cells);
    lake_writer_discard(patcher->writer);
    ids_clear(&patcher->deleted_origins);
    ids_clear(&patcher->ids);
    ids_clear(&patcher->groups);
    g_clear_pointer(&patcher->found, g_ptr_array_unref);
    ingot_free(patcher->next);
    ingot_free(patcher->first);
    ingot_free(patcher->group_of);
    g_clear_pointer(&patcher->keys, key_set_free);
    ingot_schema_unref(patcher->key);
    g_clear_pointer(&patcher->order, g_array_unref);
    g_free(patcher->counts);
    corrections_clear(&patcher->all);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patcher, patcher_clear)

static Correction *item(const Patcher *patcher, size_t index)
{
    return &g_array_index(patcher->all.items, Correction, index);
}

static const IngotColumn *column_of(const Patcher *patcher, IngotRowRef row, size_t column)
{
    return ingot_batch_coded(patcher->all.batches->pdata[row.batch], column);
}

static int64_t origin_of(const Patcher *patcher, IngotRowRef row)
{
    return batch_origin(patcher->all.batches->pdata[row.batch], row.row);
}

static int compare(const Patcher *patcher, IngotRowRef a, IngotRowRef b, size_t column)
{
    return ingot_column_compare(column_of(patcher, a, column), a.row, column_of(patcher, b, column),
                                b.row);
}

/* ---- One row ---- */

static void become(Patcher *patcher, IngotRowRef source)
{
    Row *row = &patcher->row;
    row->exists = source.batch != NONE;
    row->origin = row->exists ? origin_of(patcher, source) : 0;
    for (size_t i = 0; i < patcher->width; i++) {
        row->cells[i] = source;
    }
}

static void take_up(Patcher *patcher, uint32_t found)
{
    patcher->row.stored = (IngotRowRef){found == NONE ? NONE : FOUND, found};
    patcher->row.sent = patcher->row.stored;
    patcher->row.touched = false;
    become(patcher, patcher->row.stored);
}

static void remove_row(Patcher *patcher)
{
    patcher->row.exists = false;
    patcher->row.touched = true;
}

static void put_down(Patcher *patcher)
{
    const Row *row = &patcher->row;
    if (row->touched && row->stored.batch != NONE) {
        ingot_writer_delete(patcher->writer, &patcher->ids.items[row->stored.row], 1, row->exists);
    }
    if (row->touched && row->exists) {
        for (size_t i = 0; i < patcher->width; i++) {
            ingot_builder_copy(patcher->written[i], column_of(patcher, row->cells[i], i),
                               row->cells[i].row);
        }
        ingot_builder_int(patcher->written[patcher->width], row->origin);
    }
}

static bool has_changed(const Patcher *patcher, IngotRowRef row, const Correction *correction,
                        size_t column)
{
    return column < correction->width && patcher->counts[column] &&
           compare(patcher, row, correction->was, column) != 0;
}

static void apply(Patcher *patcher, Correction *correction)
{
    Row *row = &patcher->row;
    patcher->moved |= correction->waiting || correction->kind == CORRECTION_DELETE;
    correction->waiting = correction->ended = false;
    row->touched = true;
    if (correction->kind == CORRECTION_INSERT) {
        become(patcher, correction->is);
    } else if (correction->kind == CORRECTION_DELETE) {
        correction->is = row->stored.batch == NONE ? correction->is : row->stored;
        row->exists = false;
    }
    for (size_t i = CORRECTION_COLUMNS;
         correction->kind == CORRECTION_UPDATE && i < correction->width; i++) {
        if (compare(patcher, correction->was, correction->is, i) != 0) {
            row->cells[i] = correction->is;
        }
    }
}

static void end(Patcher *patcher, Correction *correction)
{
    patcher->unmatched |= correction->waiting && !correction->ended;
    patcher->moved |= correction->waiting || !correction->ended;
    correction->waiting = false;
    correction->ended = true;
}

static bool stands(const Correction *correction)
{
    return !correction->waiting && !correction->ended;
}

/* An input with a key has only the last row of each. */
static bool sees_every_load(const Patcher *patcher)
{
    const Input *stream = build_sole_stream(patcher->patching->build);
    return stream && !lake_table_index(stream->table);
}

/* A statement that changes a row's key deletes one row and inserts another of the same origin. */
static bool has_lost_its_deletion(const Patcher *patcher, const Correction *correction)
{
    int64_t origin = origin_of(patcher, correction->was);
    return correction->kind == CORRECTION_INSERT && origin &&
           ids_between(&patcher->deleted_origins, origin, origin).count == 0;
}

static void find_deleted_origins(Patcher *patcher)
{
    for (size_t i = 0; i < patcher->all.items->len; i++) {
        if (item(patcher, i)->kind == CORRECTION_DELETE && !item(patcher, i)->ended) {
            *ids_extend(&patcher->deleted_origins, 1) = origin_of(patcher, item(patcher, i)->was);
        }
    }
    ids_sort(&patcher->deleted_origins);
}

/* ---- A table with a key ---- */

static const Correction *last_standing(const Patcher *patcher, uint32_t group)
{
    const Correction *last = NULL;
    for (uint32_t i = patcher->first[group]; i != NONE; i = patcher->next[i]) {
        last = stands(item(patcher, i)) ? item(patcher, i) : last;
    }
    return last;
}

/* Each is judged by the source's row, which the first of them saw, and so can outlast the others.
 */
static void link_corrections(Patcher *patcher, uint32_t group)
{
    size_t first = 0;
    for (uint32_t i = patcher->first[group]; i != NONE; i = patcher->next[i]) {
        Correction *correction = item(patcher, i);
        if (!correction->first) {
            correction->first = first ? first : i + 1;
        }
        first = correction->ended ? first : correction->first;
    }
}

static IngotRowRef sent_before(const Patcher *patcher, const Correction *correction)
{
    const Correction *first = item(patcher, correction->first - 1);
    return first->kind == CORRECTION_INSERT ? (IngotRowRef){NONE, NONE} : first->was;
}

static bool is_sent_as_it_was(const Patcher *patcher, const Correction *correction)
{
    const Row *row = &patcher->row;
    bool is_sent = row->sent.batch != NONE;
    bool same = is_sent == (sent_before(patcher, correction).batch != NONE) &&
                (row->exists || correction->kind == CORRECTION_INSERT);
    for (size_t i = 0; same && is_sent && i < patcher->width; i++) {
        same = !has_changed(patcher, row->sent, item(patcher, correction->first - 1), i);
    }
    return same;
}

static bool is_older_than(const Patcher *patcher, IngotRowRef other)
{
    int later = 0;
    for (size_t i = 0; later == 0 && i < patcher->order->len; i++) {
        later =
            compare(patcher, patcher->row.stored, other, g_array_index(patcher->order, size_t, i));
    }
    return later ? later < 0 : patcher->row.origin < origin_of(patcher, other);
}

/* A recompute goes through the rows that came before a correction, and those after its end. */
static bool has_its_turn(const Patcher *patcher, const Correction *correction)
{
    const Row *row = &patcher->row;
    int64_t since = origin_of(patcher, correction->was);
    if (!correction->waiting) {
        return !correction->ended;
    }
    if (correction->kind == CORRECTION_INSERT) {
        return !row->exists || row->origin >> INGOT_ORIGIN_BITS >= correction->next_load;
    }
    /* In a file that was replaced, the row may be on another line. */
    if (row->exists && row->origin >> INGOT_ORIGIN_BITS == since >> INGOT_ORIGIN_BITS &&
        is_sent_as_it_was(patcher, correction)) {
        return true;
    }
    return row->exists && (correction->ended ? row->origin == since : row->origin >= since);
}

static void judge(Patcher *patcher, Correction *correction)
{
    if (is_sent_as_it_was(patcher, correction)) {
        apply(patcher, correction);
    } else {
        end(patcher, correction);
    }
}

static void patch_new_row(Patcher *patcher, uint32_t group)
{
    /* The sink would have turned a late, older row away, if the deleted one had been there. */
    const Correction *last = last_standing(patcher, group);
    if (last && last->kind == CORRECTION_DELETE && is_older_than(patcher, last->is)) {
        remove_row(patcher);
        return;
    }
    for (uint32_t i = patcher->first[group]; i != NONE; i = patcher->next[i]) {
        if (has_its_turn(patcher, item(patcher, i))) {
            judge(patcher, item(patcher, i));
        }
    }
}

static void end_standing(Patcher *patcher, uint32_t group)
{
    for (uint32_t i = patcher->first[group]; i != NONE; i = patcher->next[i]) {
        if (stands(item(patcher, i))) {
            end(patcher, item(patcher, i));
        }
    }
}

/* Once every load is in, for the corrections whose rows the source has not sent. */
static void close_key(Patcher *patcher, uint32_t group)
{
    const Correction *last = last_standing(patcher, group);
    if (last) {
        patcher->row.sent = sent_before(patcher, last);
    }
    for (uint32_t i = patcher->first[group]; i != NONE; i = patcher->next[i]) {
        Correction *correction = item(patcher, i);
        bool orphaned = has_lost_its_deletion(patcher, correction);
        /* An insertion that no load of a recompute has overtaken holds again. */
        bool returns = correction->waiting && correction->kind == CORRECTION_INSERT &&
                       sees_every_load(patcher);
        if (orphaned && stands(correction)) {
            remove_row(patcher);
            end_standing(patcher, group);
        }
        if (orphaned || (correction->ended && !returns)) {
            end(patcher, correction);
        } else if (correction->waiting) {
            judge(patcher, correction);
        }
    }
}

static void patch_by_key(Patcher *patcher)
{
    size_t groups = 2 * (size_t)patcher->all.items->len;
    ingot_autofree uint32_t *found =
        memset(ingot_alloc(groups * sizeof *found), 0xFF, groups * sizeof *found);
    for (uint32_t i = 0; i < patcher->groups.count; i++) {
        found[patcher->groups.items[i]] = i;
    }
    find_deleted_origins(patcher);
    for (uint32_t group = 0; group < groups; group++) {
        if (patcher->first[group] == NONE) {
            continue;
        }
        link_corrections(patcher, group);
        take_up(patcher, found[group]);
        const Correction *last = last_standing(patcher, group);
        if (found[group] == NONE && last && last->kind != CORRECTION_DELETE) {
            end_standing(patcher, group); /* the source has deleted the row */
        }
        if (patcher->patching->last) {
            close_key(patcher, group);
        } else if (found[group] != NONE &&
                   patcher->ids.items[found[group]] >= patcher->patching->first_id) {
            patch_new_row(patcher, group);
        }
        put_down(patcher);
    }
}

/* ---- A table with none ---- */

static bool is_as_it_was(const Patcher *patcher, const Correction *correction)
{
    bool same = patcher->row.exists;
    for (size_t i = 0; same && i < patcher->width; i++) {
        same = !has_changed(patcher, patcher->row.cells[i], correction, i);
    }
    return same;
}

/* A row is known by its origin. Where a replaced file has moved it, or a table upstream has taken
 * it anew, it is known by its content. */
static bool may_be_its_row(const Patcher *patcher, const Correction *correction, bool has_moved)
{
    int64_t origin = patcher->row.origin;
    int64_t since = origin_of(patcher, correction->was);
    bool same_load = origin >> INGOT_ORIGIN_BITS == since >> INGOT_ORIGIN_BITS;
    return correction->waiting && correction->kind != CORRECTION_INSERT &&
           (has_moved ? !correction->ended && (same_load || !sees_every_load(patcher))
                      : origin == since) &&
           is_as_it_was(patcher, correction);
}

/* Applies each correction that was typed on the result of the one before. */
static void follow_corrections(Patcher *patcher, uint32_t group, uint32_t least, bool has_moved)
{
    while (patcher->first[group] != NONE && !item(patcher, patcher->first[group])->waiting) {
        patcher->first[group] = patcher->next[patcher->first[group]];
    }
    for (uint32_t i = patcher->first[group]; i != NONE && patcher->row.exists;) {
        if (i >= least && may_be_its_row(patcher, item(patcher, i), has_moved)) {
            apply(patcher, item(patcher, i));
            least = i + 1;
            i = patcher->first[patcher->group_of[2 * i + 1]];
        } else {
            i = patcher->next[i];
        }
    }
}

static void patch_by_content(Patcher *patcher)
{
    ingot_autofree bool *patched = ingot_alloc_zeroed(patcher->groups.count);
    for (int has_moved = 0; has_moved < 2; has_moved++) {
        for (uint32_t i = 0; i < patcher->groups.count; i++) {
            take_up(patcher, i);
            if (!patched[i]) {
                follow_corrections(patcher, (uint32_t)patcher->groups.items[i], 0, has_moved);
                patched[i] = patcher->row.touched;
                put_down(patcher);
            }
        }
    }
    for (uint32_t i = 0; i < patcher->all.items->len; i++) {
        Correction *correction = item(patcher, i);
        bool inserts = correction->kind == CORRECTION_INSERT && !origin_of(patcher, correction->is);
        if (correction->waiting && inserts) {
            take_up(patcher, NONE);
            apply(patcher, correction);
            follow_corrections(patcher, patcher->group_of[2 * i + 1], i + 1, false);
            put_down(patcher);
        } else if (correction->waiting && correction->kind != CORRECTION_INSERT) {
            end(patcher, correction);
        }
    }
    find_deleted_origins(patcher);
    for (uint32_t i = 0; i < patcher->all.items->len; i++) {
        if (item(patcher, i)->waiting && has_lost_its_deletion(patcher, item(patcher, i))) {
            end(patcher, item(patcher, i));
        } else if (item(patcher, i)->waiting) {
            take_up(patcher, NONE);
            apply(patcher, item(patcher, i));
            put_down(patcher);
        }
    }
}

/* ---- Around both ---- */

static void choose_columns(Patcher *patcher)
{
    const IngotSchema *schema = patcher->all.schema;
    g_autoptr(IngotValue) stamps = stamp_columns(patcher->patching->build, true);
    g_autoptr(IngotSchema) uncounted = columns_named_in(schema, stamps);
    g_autoptr(IngotValue) counted = ingot_value_new(INGOT_VALUE_LIST);
    patcher->counts = g_new0(bool, patcher->width);
    for (size_t i = CORRECTION_COLUMNS; i < patcher->width; i++) {
        const char *name = ingot_schema_name(schema, i);
        patcher->counts[i] =
            ingot_schema_find(uncounted, name) == INGOT_NO_COLUMN &&
            ingot_schema_find(ingot_table_schema(patcher->table), name) != INGOT_NO_COLUMN;
        if (patcher->counts[i] && i < item(patcher, 0)->width) {
            value_append_text(counted, name);
        }
    }
    const IngotValue *index = lake_table_index(patcher->table);
    patcher->key = columns_named_in(schema, index ? index : counted);
    patcher->order = sink_order_in(patcher->patching->build->graph->last, schema);
}

static bool sets_column(const Patcher *patcher, const Correction *correction, size_t column)
{
    if (correction->kind == CORRECTION_INSERT) {
        return !ingot_column_is_null(column_of(patcher, correction->is, column),
                                     correction->is.row);
    }
    return correction->kind == CORRECTION_UPDATE &&
           compare(patcher, correction->was, correction->is, column) != 0;
}

static IngotError *refuse_lost_column(const Patcher *patcher, size_t column)
{
    const char *name = ingot_schema_name(patcher->all.schema, column);
    const char *table = ingot_table_name(patcher->table);
    if (ingot_schema_find(ingot_table_schema(patcher->table), name) != INGOT_NO_COLUMN) {
        return NULL;
    }
    for (size_t i = 0; i < patcher->all.items->len; i++) {
        if (!item(patcher, i)->ended && sets_column(patcher, item(patcher, i), column)) {
            return ingot_error_hint(
                ingot_error("\"%s\" of %s was corrected by hand, and its stages no longer give "
                            "that column",
                            name, table),
                "if it has another name now, give that column `renamed_from: %s`. To throw the "
                "corrections away, pass --rebuild %s; to keep the stored rows, --accept %s",
                name, table, table);
        }
    }
    return NULL;
}

static IngotError *group_corrections(Patcher *patcher)
{
    size_t count = patcher->all.items->len;
    g_autoptr(IngotBatch) keys = NULL;
    INGOT_TRY(ingot_batch_conform(patcher->all.batches->pdata[STATE], patcher->key, &keys));
    patcher->keys = key_set_new(keys);
    patcher->group_of = key_set_find(patcher->keys, keys);
    patcher->first =
        memset(ingot_alloc(2 * count * sizeof(uint32_t)), 0xFF, 2 * count * sizeof(uint32_t));
    patcher->next = ingot_alloc(count * sizeof(uint32_t));
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        patcher->next[i] = patcher->first[patcher->group_of[2 * i]];
        patcher->first[patcher->group_of[2 * i]] = i;
    }
    return NULL;
}

static IngotError *keep_found(const IngotBatch *batch, void *context)
{
    Patcher *patcher = context;
    g_autoptr(IngotBatch) keys = NULL;
    INGOT_TRY(ingot_batch_conform(batch, patcher->key, &keys));
    ingot_autofree uint32_t *rows = key_set_find(patcher->keys, keys);
    size_t count = 0;
    for (uint32_t row = 0; row < ingot_batch_rows(batch); row++) {
        if (rows[row] != NONE) {
            *ids_extend(&patcher->groups, 1) = rows[row];
            *ids_extend(&patcher->ids, 1) = batch_row_ids(batch)[row];
            rows[count++] = row;
        }
    }
    g_autoptr(IngotBatch) taken = ingot_batch_take(batch, rows, count);
    IngotBatch *conformed = NULL;
    INGOT_TRY(ingot_batch_conform(taken, patcher->all.schema, &conformed));
    g_ptr_array_add(patcher->found, conformed);
    return NULL;
}

static IngotError *find_rows(Patcher *patcher)
{
    const IngotSchema *schema = ingot_table_schema(patcher->table);
    g_autoptr(IngotScan) scan = ingot_scan_new(patcher->table);
    ingot_scan_add_row_ids(scan);
    if (lake_table_index(patcher->table)) {
        g_autoptr(IngotSchema) key = columns_named_in(schema, lake_table_index(patcher->table));
        g_autofree size_t *columns = g_new(size_t, ingot_schema_count(key));
        g_autoptr(IngotBatch) keys = NULL;
        for (size_t i = 0; i < ingot_schema_count(key); i++) {
            columns[i] = ingot_schema_find(schema, ingot_schema_name(key, i));
        }
        INGOT_TRY(ingot_batch_conform(patcher->all.batches->pdata[STATE], key, &keys));
        ingot_scan_hint_keys(scan, columns, keys);
    }
    patcher->found = batches_new();
    g_ptr_array_add(patcher->found, ingot_batch_new(patcher->all.schema, 0));
    INGOT_TRY(scan_read_all(scan, keep_found, patcher));
    g_ptr_array_add(patcher->all.batches, batches_join(patcher->found));
    return NULL;
}

static IngotError *open_output(Patcher *patcher)
{
    patcher->row.cells = g_new(IngotRowRef, patcher->width);
    patcher->written = g_new(IngotBuilder *, patcher->width + 1);
    for (size_t i = 0; i <= patcher->width; i++) {
        patcher->written[i] = ingot_builder_new(
            i < patcher->width ? ingot_schema_type(patcher->all.schema, i) : ingot_type(INGOT_INT));
    }
    const Table *table = patcher->patching->table;
    return lake_writer_new(table->session->lake, table->name, ingot_table_schema(patcher->table),
                           false, &patcher->writer);
}

static IngotError *write_output(Patcher *patcher, bool *changed)
{
    IngotColumn *origins = ingot_builder_finish(g_steal_pointer(&patcher->written[patcher->width]));
    g_autoptr(IngotBatch) rows = ingot_batch_new(patcher->all.schema, origins->rows);
    ingot_batch_set_origins(rows, origins);
    for (size_t i = 0; i < patcher->width; i++) {
        ingot_batch_set(rows, i, ingot_builder_finish(g_steal_pointer(&patcher->written[i])));
    }
    INGOT_TRY(ingot_writer_append(patcher->writer, 0, rows));
    bool patched = false;
    const char *operation = lake_table_staged_operation(patcher->table);
    INGOT_TRY(lake_writer_finish(g_steal_pointer(&patcher->writer),
                                 operation ? operation : patcher->patching->build->operation,
                                 &patched));
    *changed |= patched;
    return NULL;
}

static char *describe_key(const Patcher *patcher, const Correction *correction)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < ingot_schema_count(patcher->key); i++) {
        const char *name = ingot_schema_name(patcher->key, i);
        size_t column = ingot_schema_find(patcher->all.schema, name);
        g_autofree char *value =
            cell_to_string(column_of(patcher, correction->was, column), correction->was.row);
        g_string_append_printf(text, "%s%s = %s", i ? ", " : "", name, value ? value : "NULL");
        if (!lake_table_index(patcher->table)) {
            break; /* the log is no place for a whole row */
        }
    }
    return g_string_free(text, false);
}

static void tell_ended(Patcher *patcher)
{
    const Correction *first = NULL;
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < patcher->all.items->len; i++) {
        Correction *correction = item(patcher, i);
        if (correction->ended && !correction->told) {
            first = first ? first : correction;
            g_hash_table_add(rows, GUINT_TO_POINTER(patcher->group_of[2 * i]));
        }
        patcher->moved |= correction->told != correction->ended;
        correction->told = correction->ended;
    }
    if (first) {
        size_t count = g_hash_table_size(rows);
        Table *table = patcher->patching->table;
        g_autofree char *key = describe_key(patcher, first);
        g_autofree char *others =
            count > 1 ? g_strdup_printf(", and of %zu more", count - 1) : NULL;
        g_autofree char *text = g_strdup_printf(
            "the source has changed a row that was corrected by hand, and takes the "
            "place of the correction of %s%s",
            key, others ? others : "");
        g_autofree char *event =
            g_strconcat("corrections overtaken in ", table->session->run_id, NULL);
        warning_add(table->entry, event, text);
    }
}

/* A history that is rebuilt is to have nothing of a key that was deleted by hand. */
static IngotError *forget_deleted_keys(const Patcher *patcher)
{
    g_autoptr(GArray) deleted = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t group = 0; group < 2 * patcher->all.items->len; group++) {
        const Correction *last = last_standing(patcher, group);
        g_array_append_vals(deleted, &group, last && last->kind == CORRECTION_DELETE);
    }
    g_autoptr(IngotBatch) rows = ingot_batch_take(patcher->all.batches->pdata[STATE],
                                                  (const uint32_t *)deleted->data, deleted->len);
    g_autoptr(IngotBatch) keys = NULL;
    INGOT_TRY(ingot_batch_conform(rows, patcher->key, &keys));
    const Table *table = patcher->patching->table;
    return deleted->len ? arrivals_forget(table->session->lake, table->name, &(Ids){0}, keys)
                        : NULL;
}

IngotError *patch_rows(const Patching *patching, bool *changed)
{
    Lake *lake = patching->table->session->lake;
    const char *name = patching->table->name;
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(lake, name, &table));
    g_auto(Patcher) patcher = {.patching = patching, .table = table, .moved = patching->anew};
    INGOT_TRY(corrections_start_days(patching->table->session, name, ingot_table_schema(table)));
    INGOT_TRY(corrections_read(lake, table, &patcher.all));
    bool waiting = false;
    for (size_t i = 0; i < patcher.all.items->len; i++) {
        waiting |= item(&patcher, i)->waiting |= patching->anew;
    }
    bool keyed = lake_table_index(table) != NULL;
    patcher.width = ingot_schema_count(patcher.all.schema);
    for (size_t i = CORRECTION_COLUMNS; patching->anew && i < patcher.width; i++) {
        INGOT_TRY(refuse_lost_column(&patcher, i));
    }
    if (patcher.all.items->len > 0 && (keyed || (waiting && patching->last))) {
        choose_columns(&patcher);
        INGOT_TRY(group_corrections(&patcher));
        INGOT_TRY(find_rows(&patcher));
        INGOT_TRY(open_output(&patcher));
        (keyed ? patch_by_key : patch_by_content)(&patcher);
        if (patcher.unmatched && patching->redefined) {
            return ingot_error_hint(
                ingot_error("%s was corrected by hand, and its new definition gives another row "
                            "than the one that was corrected",
                            name),
                "to throw the corrections away, pass --rebuild %s; to keep the stored rows, "
                "--accept %s",
                name, name);
        }
        INGOT_TRY(write_output(&patcher, changed));
        if (patching->last) {
            tell_ended(&patcher);
            INGOT_TRY(keyed ? forget_deleted_keys(&patcher) : NULL);
        }
    }
    return patcher.moved ? corrections_write(lake, name, &patcher.all) : NULL;
}
