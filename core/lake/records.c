#include "lake/records.h"

#include "batch/internal.h"
#include "batch/secrets.h"

/* A field's key is its member's name, and its kind follows from the member's type. */
/* clang-format off */
#define KIND(type, member) _Generic(((type *)0)->member, int64_t: FIELD_INT, bool: FIELD_FLAG,     \
                                    char *: FIELD_TEXT, IngotValue *: FIELD_TREE,                  \
                                    Keyed: FIELD_KEYED, default: FIELD_RECORD)
#define FIELD(type, member) {#member, offsetof(type, member), KIND(type, member), false, NULL}
#define ALWAYS(type, member) {#member, offsetof(type, member), KIND(type, member), true, NULL}
#define NESTED(type, member, of) {#member, offsetof(type, member), KIND(type, member), false, &(of)}
#define NUMBER(member) {#member, offsetof(Entry, numbers.member), FIELD_INT, true, NULL}
#define SHAPE(type, ...) {sizeof(type), (const Field[]){__VA_ARGS__, {0}}}

const Shape CONSUMED = SHAPE(Consumed, ALWAYS(Consumed, version), FIELD(Consumed, stamp));

#define NOTE(member) FIELD(Notes, member)
const Shape NOTES = SHAPE(Notes,
    NOTE(pipeline), NOTE(environment), NOTE(run_id), NOTE(written_with), NOTE(declared),
    NOTE(definition), NOTE(fingerprint), NESTED(Notes, inputs, CONSUMED), NOTE(mends), NOTE(today),
    NOTE(first_date), NOTE(files), NOTE(first_files), NOTE(revisions), NOTE(renamed),
    NOTE(ingests), NOTE(corrected), NOTE(patched), NOTE(accepted), NOTE(irreproducible),
    NOTE(missed),
    NOTE(keeps_history), NOTE(overwritten), NOTE(over_all_rows), NOTE(gathers), NOTE(description),
    NOTE(load_type), NOTE(quarantine), NOTE(also_writes), NOTE(grain), NOTE(load_stamps),
    NOTE(file_column), NOTE(line_column), NOTE(sheet_column), NOTE(run_times),
    NOTE(stages), NOTE(plugins), NOTE(used), NOTE(masked), NOTE(parameter_types), NOTE(lineage),
    NOTE(columns), NOTE(measures),
    NOTE(now), NOTE(load), NOTE(loads), NOTE(next_load), NOTE(fresh), NOTE(rebuilt),
    NOTE(recomputed), NOTE(undone), NOTE(restarted), NOTE(watermarks), NOTE(counts), NOTE(upkeep));

#define COUNTS NUMBER(version), FIELD(Entry, operation), NUMBER(rows), NUMBER(inserted),           \
               NUMBER(updated), NUMBER(deleted)
const Shape ENTRY_COUNTS = SHAPE(Entry, COUNTS);
const Shape ENTRY = SHAPE(Entry,
    FIELD(Entry, name), FIELD(Entry, stamp), COUNTS, NUMBER(last_removal), NUMBER(next_row_id),
    NUMBER(retired), ALWAYS(Entry, previous), ALWAYS(Entry, new_version), ALWAYS(Entry, new_notes),
    ALWAYS(Entry, dropped), FIELD(Entry, earlier), FIELD(Entry, columns), FIELD(Entry, index),
    FIELD(Entry, renames), {"altered", offsetof(Entry, numbers.altered), FIELD_INT, false, NULL},
    FIELD(Entry, formerly),
    FIELD(Entry, layout), FIELD(Entry, layout_file), NESTED(Entry, notes, NOTES));

const Shape LISTING = SHAPE(Listing,
    FIELD(Listing, name), ALWAYS(Listing, version), ALWAYS(Listing, commit),
    FIELD(Listing, dropped));

const Shape VACUUMED = SHAPE(Vacuumed, FIELD(Vacuumed, through), FIELD(Vacuumed, kept));

const Shape LATEST = SHAPE(Latest,
    FIELD(Latest, tables), FIELD(Latest, tags), FIELD(Latest, vacuum), FIELD(Latest, clock_back),
    FIELD(Latest, runs));

const Shape COMMIT = SHAPE(Commit,
    {"commit", offsetof(Commit, number), FIELD_INT, true, NULL}, ALWAYS(Commit, time),
    FIELD(Commit, hash), ALWAYS(Commit, previous), FIELD(Commit, about), FIELD(Commit, next_load),
    NESTED(Commit, last, LATEST), NESTED(Commit, catalog, LISTING), NESTED(Commit, tables, ENTRY),
    FIELD(Commit, tags), NESTED(Commit, vacuum, VACUUMED));

const Shape SAVED = SHAPE(Saved,
    FIELD(Saved, after), FIELD(Saved, head), FIELD(Saved, next_load), NESTED(Saved, tables, ENTRY));
/* clang-format on */

Notes notes_copy(const Notes *notes)
{
    Notes copy = {0};
    record_copy(&NOTES, notes, &copy);
    return copy;
}

Notes notes_masked(const Notes *notes)
{
    Notes masked = {0};
    g_autoptr(IngotValue) packed = record_pack(&NOTES, notes);
    secrets_mask_notes(packed);
    record_unpack(&NOTES, packed, &masked);
    return masked;
}

static GBytes *pack_masked(const Notes *notes)
{
    g_auto(Notes) masked = notes_masked(notes);
    g_autoptr(IngotValue) packed = record_pack(&NOTES, &masked);
    return value_pack(packed);
}

bool notes_equal(const Notes *a, const Notes *b)
{
    g_autoptr(GBytes) left = pack_masked(a);
    g_autoptr(GBytes) right = pack_masked(b);
    return g_bytes_equal(left, right);
}

void notes_clear(Notes *notes)
{
    record_clear(&NOTES, notes);
}

void saved_clear(Saved *saved)
{
    record_clear(&SAVED, saved);
}

void commit_free(Commit *commit)
{
    if (commit) {
        record_clear(&COMMIT, commit);
        g_free(commit);
    }
}

const Listing *commit_listing(const Commit *commit, const char *key)
{
    static const Listing NONE;
    const Listing *listing = keyed_find(&commit->catalog, key);
    return listing ? listing : &NONE;
}

const Entry *entry_among(const Keyed *tables, const char *key)
{
    static const Entry NONE;
    const Entry *entry = keyed_find(tables, key);
    return entry ? entry : &NONE;
}

const Consumed *notes_consumed(const Notes *notes, const char *table)
{
    static const Consumed NONE;
    const Consumed *found = keyed_find(&notes->inputs, table);
    for (size_t i = 0; !found && i < notes->inputs.count; i++) {
        const Consumed *input = notes->inputs.items[i];
        found = same_name(input->key, table) ? input : NULL;
    }
    return found ? found : &NONE;
}
