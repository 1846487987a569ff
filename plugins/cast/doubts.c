#include "doubts.h"

#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <pthread.h>

typedef struct {
    bool shown[INGOT_SHOWN_KINDS];
    IngotError *first; /* about the file's first value in doubt */
    uint64_t sequence;
    size_t row;
} Evidence;

struct Doubts {
    pthread_mutex_t lock;
    GHashTable *files;
};

bool doubts_arise(IngotType type)
{
    bool holds_both = type.scale >= 3 && type.precision - type.scale >= 4;
    return type.id == INGOT_DOUBLE || (type.id == INGOT_DECIMAL && holds_both);
}

static void evidence_free(void *data)
{
    ingot_error_free(((Evidence *)data)->first);
    g_free(data);
}

Doubts *doubts_new(void)
{
    Doubts *doubts = g_new(Doubts, 1);
    pthread_mutex_init(&doubts->lock, NULL);
    doubts->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, evidence_free);
    return doubts;
}

void doubts_free(Doubts *doubts)
{
    if (doubts) {
        g_hash_table_unref(doubts->files);
        pthread_mutex_destroy(&doubts->lock);
        g_free(doubts);
    }
}

static Evidence *evidence_in(Doubts *doubts, const char *file)
{
    Evidence *evidence = g_hash_table_lookup(doubts->files, file);
    if (!evidence) {
        evidence = g_new0(Evidence, 1);
        g_hash_table_insert(doubts->files, g_strdup(file), evidence);
    }
    return evidence;
}

static Evidence *evidence_of(Doubts *doubts, const IngotColumn *files, size_t row)
{
    char buffer[INGOT_FORMAT_BYTES];
    size_t length = 0;
    const char *text = files ? ingot_column_format(files, row, buffer, &length) : NULL;
    g_autofree char *file = g_strndup(text ? text : "", length);
    return evidence_in(doubts, file);
}

static bool comes_before(uint64_t sequence, size_t row, const Evidence *other)
{
    return sequence < other->sequence || (sequence == other->sequence && row < other->row);
}

static bool same_file(const IngotColumn *files, size_t a, size_t b)
{
    return !files || files->form == INGOT_CONSTANT || ingot_column_compare(files, a, files, b) == 0;
}

void doubts_add(Doubts *doubts, uint64_t sequence, const IngotColumn *texts,
                const IngotColumn *files, DescribeDoubt describe, void *context)
{
    for (size_t start = 0, end = 0; start < texts->rows; start = end) {
        bool shown[INGOT_SHOWN_KINDS] = {0};
        size_t first = 0;
        for (; end < texts->rows && same_file(files, start, end); end++) {
            size_t length;
            const char *text = ingot_column_text(texts, end, &length);
            first = shown[INGOT_SHOWN_EITHER] ? first : end;
            shown[ingot_mark_shown(text, ingot_column_is_null(texts, end) ? 0 : length)] = true;
        }
        pthread_mutex_lock(&doubts->lock);
        Evidence *evidence = evidence_of(doubts, files, start);
        for (size_t i = 0; i < INGOT_SHOWN_KINDS; i++) {
            evidence->shown[i] |= shown[i];
        }
        if (shown[INGOT_SHOWN_EITHER] &&
            (!evidence->first || comes_before(sequence, first, evidence))) {
            ingot_error_free(evidence->first);
            evidence->first = describe(first, context);
            evidence->sequence = sequence;
            evidence->row = first;
        }
        pthread_mutex_unlock(&doubts->lock);
    }
}

IngotValue *doubts_leave(const Doubts *doubts)
{
    IngotValue *left = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(GList) files = g_hash_table_get_keys(doubts->files);
    for (const GList *file = files; file; file = file->next) {
        const Evidence *evidence = g_hash_table_lookup(doubts->files, file->data);
        IngotValue *item = ingot_value_set(left, file->data, ingot_value_new(INGOT_VALUE_MAP));
        ingot_value_set(item, "shown",
                        ingot_value_of_bytes(evidence->shown, sizeof evidence->shown));
        ingot_value_set(item, "first", ingot_value_of_error(evidence->first));
        ingot_value_set_int(item, "sequence", (int64_t)evidence->sequence);
        ingot_value_set_int(item, "row", (int64_t)evidence->row);
    }
    return left;
}

void doubts_gather(Doubts *doubts, size_t task, const IngotValue *left)
{
    for (size_t i = 0; i < ingot_value_count(left); i++) {
        const IngotValue *item = ingot_value_item(left, i);
        Evidence *evidence = evidence_in(doubts, ingot_value_key(left, i));
        ingot_autofree bool *shown =
            ingot_value_to_bytes(ingot_value_get(item, "shown"), &(size_t){0});
        for (size_t kind = 0; kind < INGOT_SHOWN_KINDS; kind++) {
            evidence->shown[kind] |= shown[kind];
        }
        if (!evidence->first) {
            evidence->first = ingot_value_to_error(ingot_value_get(item, "first"));
            evidence->sequence =
                ingot_shared_sequence(task, (uint64_t)ingot_value_get_int(item, "sequence"));
            evidence->row = (size_t)ingot_value_get_int(item, "row");
        }
    }
}

IngotError *doubts_settle(Doubts *doubts)
{
    Evidence *earliest = NULL;
    g_autoptr(GList) files = g_hash_table_get_values(doubts->files);
    for (const GList *file = files; file; file = file->next) {
        Evidence *evidence = file->data;
        bool settled = evidence->shown[INGOT_SHOWN_POINT] && !evidence->shown[INGOT_SHOWN_COMMA];
        if (evidence->first && !settled &&
            (!earliest || comes_before(evidence->sequence, evidence->row, earliest))) {
            earliest = evidence;
        }
    }
    return earliest ? g_steal_pointer(&earliest->first) : NULL;
}
