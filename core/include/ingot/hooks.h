/* What the shipped stages and the kit ask of the runtime besides <ingot/plugin.h>.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_HOOKS_H
#define INGOT_HOOKS_H

#include <ingot/plugin.h>

INGOT_BEGIN_DECLS

/* ---- Rules and warnings ---- */

/* What the stage needs or asks for from here on serves that rule. A row that waits for another
 * table or a date to pass it does not count against `max_rejected`. */
void ingot_bind_rule(IngotBind *bind, const char *rule);
/* Nor does one that breaks this rule, as it is no record: a title, or a total. */
void ingot_bind_excuse(IngotBind *bind, const char *rule);

/* A limit, which is a count, a percentage or a fraction such as 0.05, as so many of `whole`. */
bool ingot_parse_limit(const char *text, uint64_t whole, uint64_t *most);

/* As ingot_work_notice, while binding. Each text is told once. */
void ingot_bind_notice(IngotBind *bind, const char *format, ...) INGOT_PRINTF(2, 3);
/* As ingot_work_notice, for what someone should look into. `on_warning` fires once for each
 * `event`, a text that stays the same for as long as the cause does. */
void ingot_work_alert(IngotWork *work, const char *event, const char *format, ...)
    INGOT_PRINTF(3, 4);
/* Whether a later stage or a check, of this table or of any downstream, uses that column of a
 * source by its name. `*` and sinks only pass it on. */
bool ingot_work_is_named(IngotWork *work, size_t output);

/* Whether that column of the first input comes from a source with INGOT_SPELLS_NUMBERS. */
bool ingot_bind_has_spelt_numbers(IngotBind *bind, size_t column);

/* ---- Without the outside ---- */

/* True where no row will be read, as in `ingot check`: a source that knows its columns then needs
 * no file, credential or server. */
bool ingot_bind_is_offline(IngotBind *bind);
/* Marks an error, which may be NULL, of a source that cannot reach what it reads, and returns it.
 * A check then goes by the table's columns in the lake. */
IngotError *ingot_bind_away(IngotBind *bind, IngotError *error);
/* For the files of a stage that is not going to publish them. */
const char *ingot_work_scratch_folder(const IngotWork *work);

/* ---- Loops ---- */

/* The stages that end in `last`, and feed no others, are this stage's body. They read no table:
 * their sources and `last` reach the stage's state through ingot_work_caller. */
void ingot_bind_body(IngotBind *bind, IngotNode *last);
/* In `advance`: runs the body once, with new states. */
IngotError *ingot_work_run_body(IngotWork *work);
/* In a body: the work that runs it, which waits meanwhile. */
IngotWork *ingot_work_caller(const IngotWork *work);

/* ---- Earlier versions ---- */

/* As ingot_bind_table, for the version that a tag of the lake holds. */
IngotError *ingot_bind_table_tagged(IngotBind *bind, const char *name, const char *tag,
                                    const IngotTable **table);
/* The last version that renamed or dropped a column, or 0. The rows that stayed changed with it. */
int64_t ingot_table_altered(const IngotTable *table);
/* What a column of the table being built was called before any `renamed_from`. */
const char *ingot_bind_first_name(IngotBind *bind, const char *column);

/* ---- Mirrors outside the lake ---- */

/* If the first input is a whole table: a text that names its present rows. Else NULL. */
const char *ingot_bind_bookmark(IngotBind *bind);
/* The rows that this table has gained since an earlier bookmark, if that is all that has changed.
 * Else NULL. It lives as long as the plan. */
IngotScan *ingot_bind_scan_since(IngotBind *bind, const char *bookmark);
/* Whose a mirror is, in words: the pipeline, its environment and its lake. Empty in a query. */
const char *ingot_bind_owner(IngotBind *bind);
bool ingot_bind_takes_over(IngotBind *bind); /* the run has --take-over */
bool ingot_bind_is_rebuilt(IngotBind *bind); /* or --rebuild, for this entry */
/* A rehearsal of a run that would publish, and so is to meet the same refusals. */
bool ingot_work_is_dry_run(const IngotWork *work);

/* ---- Judging a load by the earlier ones ---- */

/* Once the input has ended: whether the table keeps what earlier loads made of the row with that
 * origin. It does not if it is overwritten, or if its source has taken that row back. */
bool ingot_work_keeps(IngotWork *work, int64_t origin);
/* That state as the last commit has it, even in a recompute, or NULL. The caller releases it. */
IngotError *ingot_work_published_state(IngotWork *work, const char *name, IngotTable **state);
/* For a sink, whose table may get several loads in one run: the run fails with the last
 * `objection`, which is consumed, unless that is NULL. */
void ingot_work_object(IngotWork *work, IngotError *objection);

/* ---- Deliveries ----
 *
 * Each delivery, such as a file, is a load of its own, so that the tables downstream are the same
 * whether it came alone or with others. */

/* The source has `pending` deliveries, could take `ready` from the front, and may take so many; it
 * is bound again for the rest. The rows of the one at `index` have origins above
 * ingot_work_origin_base plus `index << INGOT_ORIGIN_BITS`, unless they go on from an earlier load
 * or take its place. */
size_t ingot_bind_deliveries(IngotBind *bind, size_t pending, size_t ready);
/* Takes the stored rows with origins from `first` to `last` out of the table, its quarantine and
 * all that was built from them. Fails where the table cannot do that. `name` is for the user. */
IngotError *ingot_work_withdraw(IngotWork *work, int64_t first, int64_t last, const char *name);
/* Likewise for scattered rows, by their origins in any order. */
IngotError *ingot_work_withdraw_rows(IngotWork *work, const int64_t *origins, size_t count,
                                     const char *name);

/* As ingot_batch_conform, but a date becomes the start of its day in the pipeline's time zone. */
IngotError *ingot_work_conform(IngotWork *work, const IngotBatch *batch, const IngotSchema *schema,
                               IngotBatch **conformed);

/* The source has emitted all that it holds. So with no rows it has news too, and empties a mirror.
 */
void ingot_work_set_whole(IngotWork *work);
/* These columns of a source say where each record stands, for errors and warnings. */
void ingot_bind_places(IngotBind *bind, size_t file_column, size_t line_column);
void ingot_bind_sheets(IngotBind *bind, size_t column); /* if its files have several */

typedef enum {
    INGOT_TO_NO_TABLE, /* a query, which remembers nothing */
    INGOT_TO_TABLE,
    INGOT_TO_MIRROR, /* a table that is overwritten, and so needs all that the source holds */
} IngotDestination;

IngotDestination ingot_bind_destination(IngotBind *bind);
/* Whether the table has a new definition, or --force asks: a mirror is then read again. */
bool ingot_bind_is_redefined(IngotBind *bind);
/* Whether this table, or one that is built from it, lets a later row replace an earlier one. */
bool ingot_work_feeds_updates(IngotWork *work);

typedef enum {
    INGOT_ANSWER_NONE,
    INGOT_ANSWER_REPLACE = 1 << 0,
    INGOT_ANSWER_ADD = 1 << 1,
    INGOT_ANSWER_SKIP = 1 << 2,
} IngotAnswer;

/* Which of the `fitting` answers the run was given for a delivery, by its name or its absolute
 * `path`, which may be NULL. An answer that no source asks for fails the run. */
IngotAnswer ingot_bind_answer(IngotBind *bind, const char *name, const char *path,
                              uint32_t fitting);
/* False in a query, a check of the pipeline and a rehearsal: they take what is there. */
bool ingot_bind_may_wait(IngotBind *bind);
/* One object for all the times that a run binds a table's source, so that it looks only once. */
void *ingot_bind_run_memory(IngotBind *bind, void *(*make)(void), void (*release)(void *));
/* One object for all the tables of a run that give the same `key`, which starts with the stage's
 * name. They may use it from several threads. */
void *ingot_bind_run_shared(IngotBind *bind, const char *key, void *(*make)(void),
                            void (*release)(void *));

INGOT_END_DECLS

#endif
