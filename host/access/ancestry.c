/* Which of today's table and columns those of an earlier state are. A name may have been another's
 * then, so this goes by the log, one entry at a time, and gives up where the log does not tell. */
#include "internal.h"

static size_t count_of(const IngotValue *formerly, const char *list)
{
    return ingot_value_count(ingot_value_get(formerly, list));
}

static bool is_passed_on(const IngotValue *renames, const char *column)
{
    bool from = false;
    bool to = false;
    EACH (rename, renames) {
        const char *name = ingot_value_get_text(rename, "to");
        from |= same_name(ingot_value_get_text(rename, "from"), column);
        to |= name && same_name(name, column);
    }
    return from && to;
}

static bool was_reused(const Entry *entry, const char *column)
{
    return is_passed_on(entry->renames, column) ||
           is_passed_on(ingot_value_get(entry->formerly, "columns"), column);
}

/* What the renames from `first` on have made of a column; NULL if one dropped it. */
static const char *renamed(const IngotValue *renames, size_t first, const char *column)
{
    for (size_t i = first; column && i < ingot_value_count(renames); i++) {
        if (same_name(ingot_value_get_text(ingot_value_item(renames, i), "from"), column)) {
            column = ingot_value_get_text(ingot_value_item(renames, i), "to");
        }
    }
    return column;
}

static bool is_restore(const Entry *entry)
{
    return entry->new_version && !g_strcmp0(entry->operation, "restore");
}

/* The name of one of the older entry's columns in the next, or NULL. */
static const char *next_name(const Entry *older, const Entry *newer, const char *column)
{
    if (is_restore(newer)) {
        return was_reused(older, column) || was_reused(newer, column) ? NULL : column;
    }
    if (count_of(newer->formerly, "columns") > count_of(older->formerly, "columns")) {
        return renamed(ingot_value_get(newer->formerly, "columns"),
                       count_of(older->formerly, "columns"), column);
    }
    if (newer->numbers.altered == older->numbers.altered ||
        newer->numbers.altered < newer->numbers.version) {
        return column;
    }
    /* By ALTER. The list starts anew when the rows are replaced, and what it held is then lost. */
    size_t known = ingot_value_count(older->renames);
    return ingot_value_count(newer->renames) > known ? renamed(newer->renames, known, column)
                                                     : NULL;
}

/* A table that a restore brings back goes on from the entry whose rows it got. */
static IngotError *find_restored(Ancestry *ancestry, const Entry **older)
{
    const Entry *newer = ancestry->entry;
    const Commit *commit = NULL;
    const Entry *then = NULL;
    INGOT_TRY(state_commit(ancestry->lake, ancestry->commit, &commit));
    int64_t restored = ingot_value_get_int(commit->about, "restored_commit");
    INGOT_TRY(state_entry(ancestry->lake, newer->key, restored, &then));
    if (then->name && !then->dropped && !g_strcmp0(then->stamp, newer->stamp)) {
        INGOT_TRY(state_commit(ancestry->lake, restored, &commit));
        ancestry->commit = commit_listing(commit, newer->key)->commit;
        *older = then;
    }
    return NULL;
}

/* `*older` stays NULL where the table began. */
static IngotError *find_older(Ancestry *ancestry, const Entry **older)
{
    const Entry *newer = ancestry->entry;
    const IngotValue *names = ingot_value_get(newer->formerly, "tables");
    const Entry *before = NULL;
    INGOT_TRY(state_entry(ancestry->lake, newer->key, newer->previous, &before));
    if (before->dropped && is_restore(newer)) {
        return find_restored(ancestry, older);
    }
    const char *former =
        ingot_value_get_text(ingot_value_item(names, ingot_value_count(names) - 1), "name");
    if (former && (!before->name || before->dropped)) {
        /* It has moved here only if this commit took it from there. */
        g_autofree char *key = table_key(former);
        const Commit *commit = NULL;
        INGOT_TRY(state_commit(ancestry->lake, ancestry->commit, &commit));
        const Entry *left = entry_among(&commit->tables, key);
        INGOT_TRY(state_entry(ancestry->lake, key, left->dropped ? left->previous : 0, &before));
        bool moved = before->name && !before->dropped &&
                     count_of(before->formerly, "tables") + 1 == ingot_value_count(names);
        *older = moved ? before : NULL;
        ancestry->commit = left->previous;
        return NULL;
    }
    bool replaced = newer->new_version && !g_strcmp0(newer->operation, "rename");
    *older = before->name && !before->dropped && !replaced ? before : NULL;
    ancestry->commit = newer->previous;
    return NULL;
}

static IngotError *step_back(Ancestry *ancestry)
{
    if (!ancestry->entry) {
        g_autofree char *key = table_key(ancestry->now->name);
        ancestry->commit = commit_listing(ancestry->lake->view, key)->commit;
        INGOT_TRY(state_entry(ancestry->lake, key, ancestry->commit, &ancestry->entry));
    }
    const Entry *older = NULL;
    if (ancestry->entry->name) {
        INGOT_TRY(find_older(ancestry, &older));
    }
    ancestry->ended = !older;
    IngotValue *names = ingot_value_new(INGOT_VALUE_MAP);
    EACH (column, older ? older->columns : NULL) {
        const char *name = ingot_value_get_text(column, "name");
        const char *next = next_name(older, ancestry->entry, name);
        g_autofree char *key = table_key(name);
        ingot_value_set_text(names, key, next ? ancestry_name(ancestry, next) : NULL);
    }
    set_tree(&ancestry->names, names);
    ancestry->entry = older;
    return NULL;
}

IngotError *ancestry_seek(Ancestry *ancestry, const char *name, int64_t version,
                          const IngotValue *formerly, bool *found)
{
    *found = false;
    while (!ancestry->ended) {
        const Entry *entry = ancestry->entry;
        const IngotTable *now = ancestry->now;
        int64_t at = entry ? entry->numbers.version : now->numbers.version;
        /* `renamed_from` changes names, and makes no version. */
        *found = at == version && same_name(entry ? entry->name : now->name, name) &&
                 count_of(entry ? entry->formerly : now->formerly, "columns") ==
                     count_of(formerly, "columns");
        if (*found || at < version) {
            break;
        }
        INGOT_TRY(step_back(ancestry));
    }
    return NULL;
}

const char *ancestry_name(const Ancestry *ancestry, const char *column)
{
    if (ancestry->names) {
        g_autofree char *key = table_key(column);
        return ingot_value_get_text(ancestry->names, key);
    }
    size_t place = ingot_schema_find(ancestry->now->schema, column);
    return place == INGOT_NO_COLUMN ? NULL : ingot_schema_name(ancestry->now->schema, place);
}

void ancestry_clear(Ancestry *ancestry)
{
    ingot_value_free(ancestry->names);
}
