/* The planner. A statement's names are resolved into a logical plan (names.c, from.c, select.c,
 * query.c, statement.c, correction.c), its subqueries become joins (subquery.c, decorrelate.c),
 * filters move down (optimise.c), joins get their order (arrange.c), and each step is bound as a
 * stage (lower.c).
 *
 * As in the parser the first error sticks, and every function still returns something usable. */
#ifndef SQL_PLANNER_H
#define SQL_PLANNER_H

#include "recursion.h"

#include <ingot/autoptr.h>
#include <ingot/kit/expr.h>
#include <ingot/kit/syntax.h>
#include <ingot/nested.h>
#include <ingot/planning.h>
#include <ingot/statement.h>

typedef GPtrArray List;

/* Visits each element of a list as `Type *name`. */
#define FOR_EACH(Type, name, list)                                                                 \
    for (Type **name##_at = (Type **)(list)->pdata, *(name) = NULL;                                \
         name##_at && name##_at < (Type **)(list)->pdata + (list)->len && ((name) = *name##_at);   \
         name##_at++)

typedef struct {
    IngotBind *bind;
    const IngotValue *source;
    IngotSyntaxPool *pool;
    List *lists, *tables, *values; /* all that is released with the planner */
    GHashTable *slots;             /* by the address of their names */
    GHashTable *name_uses;
    struct View *view; /* the one whose query is being planned, or NULL */
    size_t expansion;  /* of the query that is being planned: see IngotSyntax */
    bool postgres;     /* likewise */
    bool in_catalog;   /* it defines one of those tables */
    GHashTable *shared_views;
    size_t steps, terms, view_uses;
    IngotPlanning planning;
    bool explains;
    bool estimates; /* the stages are to be told what rows to expect */
    size_t offset;  /* where errors in new steps and expressions point */
    IngotError *error;
} Planner;

/* A column of the plan. Its name is unique in the statement, so no step ever renames one, and a
 * resolved expression is a tree whose COLUMNs hold these very names. */
typedef struct {
    const char *name;
    const char *label; /* the name before it was made unique */
    IngotType type;
    bool stored;             /* as a table has it */
    bool narrow;             /* see is_narrow */
    bool untyped;            /* a bare NULL */
    uint32_t ratio;          /* as ingot_expr_ratio gives */
    size_t offset;           /* of the expression that it holds, if that is known */
    const IngotSyntax *open; /* that, if it is PostgreSQL's literal or parameter with no type */
} Slot;

typedef struct {
    Slot *slot;
    const IngotSyntax *value; /* NULL where the step itself makes the column */
} Item;

typedef enum {
    PLAN_SOURCE,    /* node, items; options if it reads a table */
    PLAN_FILTER,    /* terms, all of which must be true */
    PLAN_EXTEND,    /* adds items */
    PLAN_AGGREGATE, /* keys and items; a key that is a column keeps its slot */
    PLAN_WINDOW,    /* adds items; `rows` is its top N */
    PLAN_SERIES,    /* repeats rows, adding items. Terms: from, to and maybe step; or a generator */
    PLAN_NUMBER,    /* adds an item that rises with the rows */
    PLAN_SORT,      /* terms; `rows` is its top N */
    PLAN_LIMIT,     /* rows, skip */
    PLAN_JOIN,      /* join, terms; a mark join's item has the comparison of IN as its value */
    PLAN_UNION,     /* items, and in arms each child's slots for them. One child: a CTE's use */
    PLAN_RECURSE,   /* recursion; as a union of its first rows and its step */
} PlanKind;

typedef enum {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI,
    JOIN_MARK,
    JOIN_TYPES,
} JoinType;

extern const char *const join_names[JOIN_TYPES];

#define ALL_ROWS (-1)

/* What is asked of the order of a step's rows. */
typedef enum {
    ORDER_UNKNOWN,
    ORDER_ANY,
    ORDER_STABLE,     /* the same each time, with the same plan */
    ORDER_AS_WRITTEN, /* the same with any plan */
} Order;

typedef struct Plan {
    PlanKind kind;
    size_t offset;
    List *children, *terms, *keys, *items, *arms;
    JoinType join;
    int64_t rows, skip;
    IngotValue *options;
    IngotNode *node;
    const Recursion *recursion;

    /* For measures */
    struct Fact *fact; /* its rows are those of a table or a pipeline's view */
    const char *alias; /* the last that FROM gave it */
    bool adds_value;   /* a join only adds that of a subquery to each row */

    /* Set by plan_finish. */
    List *slots;
    List *outer; /* slots of enclosing queries that it or its children read */
    size_t depth;
    bool joins; /* it or a step below does */

    GHashTable *index;

    /* For optimise.c and what follows it */
    size_t consumers;
    int counted;  /* the last time that those were */
    List *wishes; /* of a shared step: the conditions of each consumer so far */
    Order order;
    bool by_keys;  /* an aggregate gives its groups in their order */
    bool restores; /* a sort only undoes a change in the order of joins */
    double expected;
    GHashTable *values;
    struct Plan *optimised, *arranged;
    IngotNode *lowered;
} Plan;

/* A column as the user knows it. */
typedef struct {
    const char *table; /* may be NULL */
    const char *name;
    Slot *slot;
    bool hidden;          /* one side of a USING key: only its table's name reaches it */
    const char *format;   /* of a result that is a measure */
    const char *declared; /* see declared.c */
} Name;

typedef struct {
    Plan *plan;
    List *names;
} Relation;

typedef struct Scope {
    struct Scope *outer;
    List *names;
    GHashTable *by_name;
    GHashTable *tables; /* CTEs, as Relations */
    size_t expansion;   /* only a name of the same one can mean these */
} Scope;

/* Where expressions are computed. Their subqueries are joined to `plan`, or in an outer join's
 * condition to `other` if they need it. */
typedef struct {
    Scope *scope;
    Plan *plan, *other;
    GHashTable *joined;
} Site;

/* planner.c */
Planner *planner_new(IngotBind *bind, const IngotValue *source);
void planner_fail(Planner *planner, size_t offset, IngotError *error); /* NULL is no error */
void *planner_alloc(Planner *planner, size_t bytes);
const char *planner_keep(Planner *planner, char *text); /* from g_malloc; consumed */
const char *planner_fold(Planner *planner, const char *name);
IngotValue *planner_options(Planner *planner);
GHashTable *planner_table(Planner *planner, GHashFunc hash, GEqualFunc equal);
List *list_new(Planner *planner);
List *list_of(Planner *planner, const void *element);
List *list_copy(Planner *planner, const List *list);
void list_add(List *list, const void *element);
void list_add_all(List *list, const List *more);
Slot *slot_new(Planner *planner, const char *name, IngotType type);
Item *item_new(Planner *planner, Slot *slot, const IngotSyntax *value);

/* tree.c: resolved expressions. Nothing here looks into a subquery. */
typedef const IngotSyntax *(*Rewrite)(Planner *planner, const IngotSyntax *node, void *context);
typedef bool (*Test)(Planner *planner, const IngotSyntax *node);

IngotSyntax *tree_new(Planner *planner, IngotSyntaxKind kind, const List *items);
IngotSyntax *tree_of(Planner *planner, IngotSyntaxKind kind, size_t count, ...);
/* An AND or OR of one or more terms. */
const IngotSyntax *tree_chain(Planner *planner, IngotSyntaxKind kind, const List *terms);
IngotSyntax *tree_call(Planner *planner, const char *name, const List *arguments);
const IngotSyntax *tree_literal(Planner *planner, IngotSyntaxKind kind, const char *text);
const IngotSyntax *tree_number(Planner *planner, int64_t number);
const IngotSyntax *tree_slot(Planner *planner, const Slot *slot);
const IngotSyntax *tree_value(Planner *planner, const Slot *slot); /* NULL for an untyped one */
const IngotSyntax *tree_cast(Planner *planner, const IngotSyntax *value, IngotType type);
const IngotSyntax *tree_compare(Planner *planner, IngotSyntaxKind kind, const Slot *a,
                                const Slot *b);
const IngotSyntax *tree_field(Planner *planner, const IngotSyntax *value, const char *name);
const IngotSyntax *tree_coalesce(Planner *planner, const IngotSyntax *a, const IngotSyntax *b);
/* `value`, or where `wrong` is true a failure whose message is the texts of `parts`. */
const IngotSyntax *tree_guard(Planner *planner, const IngotSyntax *wrong, const char *sqlstate,
                              const List *parts, const IngotSyntax *value);
const IngotSyntax *tree_over(Planner *planner, const char *function, const List *partition,
                             const List *order);
const IngotSyntax *tree_map(Planner *planner, const IngotSyntax *node, Rewrite rewrite,
                            void *context); /* over its parts */
const IngotSyntax *tree_rename(Planner *planner, const IngotSyntax *node, GHashTable *slots);
const IngotSyntax *tree_find(Planner *planner, const IngotSyntax *node, Test test);
List *tree_items(Planner *planner, const IngotSyntax *node);
Slot *tree_as_slot(Planner *planner, const IngotSyntax *node); /* NULL unless a bare column */
List *tree_slots(Planner *planner, const IngotSyntax *node);   /* with repeats */
bool is_random_call(Planner *planner, const IngotSyntax *node);
bool tree_is_constant(Planner *planner, const IngotSyntax *node);
void tree_split(const IngotSyntax *condition, List *terms); /* at each AND */
GHashTable *tree_table(Planner *planner);                   /* keyed by equal trees */
const char *tree_label(Planner *planner, const IngotSyntax *node);

/* types.c */
bool is_aggregate_call(Planner *planner, const IngotSyntax *node);
bool is_positional(const IngotSyntax *call); /* first, last and the like */
bool is_window_call(Planner *planner, const IngotSyntax *node);
void forbid_summaries(Planner *planner, const IngotSyntax *node, const char *place);
Slot type_of(Planner *planner, const IngotSyntax *node); /* also of an aggregate or window call */
bool is_interval(Slot slot);
void forbid_intervals(Planner *planner, const List *names); /* where they would be columns */
/* Of an expression whose aggregates, windows and subqueries are still to be planned. */
IngotType type_ahead(Planner *planner, const Site *site, const IngotSyntax *node);
Item *typed_item(Planner *planner, const char *name, const IngotSyntax *value);
void check_condition(Planner *planner, const IngotSyntax *node);
/* A constant's one row once cast to `type`, for the caller to release. */
IngotError *constant_cell(Planner *planner, const IngotSyntax *node, IngotType type,
                          IngotColumn **cell);
/* A constant's plain text once cast to `type`; NULL for a NULL. */
IngotError *constant_text(Planner *planner, const IngotSyntax *node, IngotType type,
                          const char **text);
/* For a constant as typed, which must be a whole number, not negative. */
int64_t constant_count(Planner *planner, const IngotSyntax *typed, const char *what);

/* plan.c */
Plan *plan_new(Planner *planner, PlanKind kind, Plan *child);
Plan *plan_copy(Planner *planner, const Plan *plan); /* to change, and then finish */
Plan *plan_finish(Planner *planner, Plan *plan);
Plan *plan_child(const Plan *plan, size_t index);
bool plan_has(Planner *planner, Plan *plan, const Slot *slot);
bool keeps_left_rows(const Plan *plan); /* a join that gives each at most once, and no other */
bool plan_covers(Planner *planner, Plan *plan, const IngotSyntax *node);
/* Whether `source` is it or below it. `known` remembers the answers for that source. */
bool plan_reads(Plan *plan, const Plan *source, GHashTable *known);
Relation plan_source(Planner *planner, IngotNode *node, const char *table);
Relation plan_stage(Planner *planner, const char *stage, IngotValue *options, const char *table);
/* `rows` is a list of lists of texts, and is consumed. */
Relation plan_rows(Planner *planner, const IngotSchema *schema, IngotValue *rows);
Plan *plan_one_row(Planner *planner);
Plan *plan_filter(Planner *planner, Plan *child, List *terms);
Plan *plan_add(Planner *planner, PlanKind kind, Plan *child, List *items);
Plan *plan_group(Planner *planner, Plan *child, const List *slots, List *items);
Plan *plan_join(Planner *planner, JoinType type, Plan *left, Plan *right, List *terms);
/* The slot that holds `value`: its own if it is a column of `plan`, else one added to `items`. */
Slot *plan_hold(Planner *planner, Plan *plan, List *items, const char *name,
                const IngotSyntax *value);
Slot *plan_number_rows(Planner *planner, Plan **plan, const List *partition, const List *order);

/* names.c */
typedef enum {
    ALIASES_LAST,
    ALIASES_UNLESS_KEY, /* an input column comes first only if it is a key of the grouping */
    ALIASES_FIRST,
} AliasRule;

typedef struct {
    const char *name;
    const IngotSyntax *value;
    size_t size;
    bool ambiguous, starts_generator;
    const char *format, *declared;
} Output;

/* What the measures of one SELECT share. */
typedef struct {
    Site *site;
    List *picks;               /* Items: see measures.c */
    Slot *place;               /* numbers the ungrouped rows, if a pick needs that */
    const char *name, *format; /* of the last one */
} Measuring;

typedef struct {
    Scope *scope;
    GHashTable *aliases; /* Outputs by folded name; may be NULL, like the next two */
    GHashTable *keys;
    const IngotSyntax *windows;
    AliasRule rule;
    Measuring *measuring;
} Resolver;

Scope *scope_new(Planner *planner, Scope *outer, List *names);
Name *name_new(Planner *planner, const char *table, const char *name, Slot *slot);
bool is_table_called(const char *table, const char *qualifier);
Name *name_like(Planner *planner, const char *table, const Name *name); /* the same column's */
IngotSyntax *name_value(Planner *planner, const Name *name);
List *name_slots(Planner *planner, const List *names);
Name *scope_require(Planner *planner, Scope *scope, const IngotSyntax *column); /* NULL: failed */
List *scope_expand(Planner *planner, Scope *scope, const IngotSyntax *star);
/* The struct that `s.*` means; NULL if it means a table, or nothing. */
const IngotSyntax *resolve_star(Planner *planner, const Resolver *resolver,
                                const IngotSyntax *star);
const IngotSyntax *resolve(Planner *planner, const Resolver *resolver, const IngotSyntax *typed);
/* Resolves an expression in which no aggregate or window may stand. */
const IngotSyntax *resolve_plain(Planner *planner, Scope *scope, const IngotSyntax *typed,
                                 const char *place);

/* tables.c */
const char *layer_in_use(Planner *planner); /* or NULL */
/* As layer.name, where there is such. A temporary view keeps its bare name. */
const char *full_name(Planner *planner, const char *name, size_t offset);
const char *new_name(Planner *planner, const IngotSyntax *table); /* of one that is to be made */
/* A script's DROP ... IF EXISTS clears the way for its CREATE, so a bare name must not reach into
 * another layer. `name` is the full one. */
void check_dropped_name(Planner *planner, const IngotSyntax *statement, const char *name);
Relation read_with(Planner *planner, const char *table, IngotValue *options);
Relation plan_read(Planner *planner, const IngotSyntax *table, bool row_ids);
/* A table or a view. `others` are the further names that a mistake may have meant. */
Relation plan_named(Planner *planner, const IngotSyntax *table, const List *others);
Relation plan_file(Planner *planner, const IngotSyntax *file);
const char *required_text(Planner *planner, const IngotSyntax *node, IngotTypeId type);

/* views.c */
typedef struct View {
    struct View *outer;
    const char *name;
    const IngotValue *names; /* what each bare name meant when it was defined */
    IngotValue *found;       /* or, while it is being defined, what they turn out to mean */
} View;

const IngotValue *find_view(Planner *planner, const char *name); /* NULL if there is none */
Relation plan_view(Planner *planner, const IngotValue *view, const IngotSyntax *table);
IngotNode *lower_create_view(Planner *planner, const IngotSyntax *statement);
IngotNode *lower_drop_view(Planner *planner, const IngotSyntax *statement);

/* from.c */
Relation plan_from(Planner *planner, Scope *outer, const IngotSyntax *from);
Relation relation_alias(Planner *planner, Relation relation, const IngotSyntax *alias);
/* Joins by a condition as typed, which may be NULL. */
Relation relation_join(Planner *planner, Scope *outer, JoinType type, Relation left, Relation right,
                       const IngotSyntax *on);
Slot *plan_series(Planner *planner, Plan **plan, const char *name, List *terms);

/* generators.c */
bool is_generator(Planner *planner, const IngotSyntax *node);
List *generator_labels(Planner *planner, const Site *site, const IngotSyntax *call); /* texts */
/* Adds a slot for each label, and gives those. */
List *plan_generator(Planner *planner, Plan **plan, const List *labels, const IngotSyntax *call);
/* The site's rows, repeated, with the names of the new columns alone. */
Relation plan_generated(Planner *planner, Site site, const IngotSyntax *typed);
void generator_options(const Plan *plan, IngotValue *options); /* of the explode stage */

/* select.c. `order` is a LIST of SORTs, or NULL. */
Relation plan_select(Planner *planner, Scope *outer, const IngotSyntax *node,
                     const IngotSyntax *order);
Relation plan_select_from(Planner *planner, Scope *outer, Relation from, const IngotSyntax *node,
                          const IngotSyntax *order);
Relation plan_order(Planner *planner, Scope *outer, Relation relation, const IngotSyntax *order);

/* catalog.c. False if the statement's catalog has no such table. */
bool plan_catalog(Planner *planner, const IngotSyntax *table, Relation *rows);

/* declared.c */
/* After its parts; and again once its subqueries are joined, whose types are only known then. */
const IngotSyntax *declare_type(Planner *planner, const IngotSyntax *resolved);
/* Whether PostgreSQL would give it a type below bigint, which the lake's ints have. */
bool is_narrow(Planner *planner, const IngotSyntax *node);
const char *declared_element(Planner *planner, const char *type);
const char *shared_declaration(const Relation *arms, size_t count, size_t column);
Relation declare_result(Planner *planner, Relation result);

/* postgres.c */
const char *name_on_path(Planner *planner, const char *bare, size_t offset);
Relation with_intervals_as_text(Planner *planner, Relation result);
bool is_comparison(IngotSyntaxKind kind);
/* Joins and scans take comparisons apart, so PostgreSQL's get the casts that they imply. */
const IngotSyntax *settle_comparisons(Planner *planner, const IngotSyntax *condition);
bool is_row_function(Planner *planner, const IngotSyntax *node); /* unnest and its kin */

/* sets.c */
List *grouping_sets(Planner *planner, const IngotSyntax *group); /* lists of keys */
bool is_grouping_call(const IngotSyntax *node);
/* `aggregate`, which has every key and is unfinished, for each list of its key slots in `sets`.
 * `groupings` are further items: calls of grouping() on those slots. */
Plan *plan_sets(Planner *planner, const Plan *aggregate, const List *sets, const List *groupings,
                const Measuring *measuring);

/* facts.c, measures.c, measure_check.c */
void mark_fact(Planner *planner, Relation relation, const char *table, const IngotNode *scan);
bool is_measure_call(Planner *planner, const IngotSyntax *node);
const IngotSyntax *resolve_measure(Planner *planner, const Resolver *resolver,
                                   const IngotSyntax *call);
/* Puts the picks below an unfinished aggregate. */
void plan_picks(Planner *planner, Plan *aggregate, const Measuring *select);
IngotNode *lower_measure(Planner *planner, const char *full_name); /* layer.table.measure */

/* pivot.c, unpivot.c */
Relation plan_pivot(Planner *planner, Scope *outer, const IngotSyntax *pivot);
Relation plan_unpivot(Planner *planner, Scope *outer, const IngotSyntax *unpivot);

/* with.c. `with` may be NULL. */
Scope *define_tables(Planner *planner, Scope *outer, const IngotSyntax *with);

/* query.c */
Relation plan_query(Planner *planner, Scope *outer, const IngotSyntax *query);
void check_arm(Planner *planner, const char *operation, const IngotSyntax *typed, Relation arm,
               Relation first);
/* Casts the columns of each arm to the types that hold them all. */
void align_arms(Planner *planner, Relation *arms, size_t count);
/* The rows of each arm in turn, under new slots. */
Relation plan_union(Planner *planner, const Relation *arms, size_t count);

/* subquery.c */
const IngotSyntax *site_join_subqueries(Planner *planner, Site *site, const IngotSyntax *node);
void site_filter(Planner *planner, Site *site, const IngotSyntax *condition);

/* decorrelate.c. Each makes `inner` fit to be joined to `outer`, adding to the join's `terms`. */
bool plan_depends(Planner *planner, const Plan *inner, Plan *outer);
Plan *decorrelate_rows(Planner *planner, Plan *outer, Plan *inner, List *terms);
/* The rows for each distinct outer value, which is in the slots added to `keys`. */
Plan *decorrelate_groups(Planner *planner, Plan *outer, Plan *inner, List *terms, List *keys);
/* A window's item, with `slots` as further keys of its partitions. */
Item *partitioned(Planner *planner, const Item *item, const List *slots);
/* `outer` with the columns of an aggregate that has no keys. */
Plan *decorrelate_total(Planner *planner, Plan *outer, Plan *aggregate);

/* risk.c */
typedef enum {
    RISK_NONE,   /* it may be tried on any row, also apart from the terms that guard it */
    RISK_REMOTE, /* such as an overflow, which holds no join in its place */
    RISK_REAL,   /* a cast of text, a division or a call, which a join may be meant to guard */
} Risk;

Risk risk_of(Planner *planner, const IngotSyntax *node);

/* optimise.c, implied.c, ranges.c */
Plan *optimise(Planner *planner, Plan *plan, Order order);
/* The same condition, with what the branches of each OR share as terms of their own. */
List *with_implied(Planner *planner, const List *terms);
/* Adds to `terms` what an OR, which also reads other columns, asks of those of `plan`. */
void add_implied_for(Planner *planner, const IngotSyntax *term, Plan *plan, List *terms);
/* Adds to `terms` what `known`, of a join's other side, and its `equalities` ask of `plan`. */
void add_carried(Planner *planner, const List *equalities, const List *known, Plan *plan,
                 List *terms);
IngotValue *ranges_of(Planner *planner, const Plan *source, const List *terms);
/* The least or greatest value that `term` lets a column have, as ingot_column_int gives it. */
bool number_bound(Planner *planner, const IngotSyntax *term, const Slot *column, bool high,
                  double *bound);

/* order.c, arrange.c, estimate.c, number.c */
void require_order(Planner *planner, Plan *plan, Order order);
Plan *arrange(Planner *planner, Plan *plan);
double expected_rows(Planner *planner, Plan *plan); /* 1 or more */
double expected_pairs(Planner *planner, JoinType type, Plan *left, Plan *right, const List *terms);
Slot *place_slot(Planner *planner); /* for a PLAN_NUMBER */
Slot *plan_number(Planner *planner, Plan **plan);
IngotNode *lower_number(Planner *planner, const Plan *plan, IngotNode *input);

/* lower.c */
IngotNode *bind_stage(Planner *planner, const char *stage, const IngotValue *options,
                      IngotNode *input);
IngotNode *lower_relation(Planner *planner, Relation relation); /* in the order as written */
IngotNode *lower_in_order(Planner *planner, Relation relation, Order order);
IngotNode *lower_columns(Planner *planner, Plan *plan, const List *slots, const List *as);

/* step.c */
IngotNode *lower_recursion(Planner *planner, const Plan *plan);

/* statement.c, correction.c */
IngotNode *lower_statement(Planner *planner, const IngotSyntax *statement);
IngotNode *lower_check(Planner *planner, const IngotSyntax *condition);
IngotNode *lower_offenders(Planner *planner, const IngotSyntax *condition);
/* `value` in the column's type. A value that the cast would change fails the statement. */
const IngotSyntax *assigned(Planner *planner, const Name *column, const IngotSyntax *value);
IngotNode *lower_correction(Planner *planner, const IngotSyntax *statement);
const char *target_name(Planner *planner, const IngotSyntax *target);
IngotNode *do_nothing(Planner *planner, const char *name, const char *reason);

/* edits.c */
IngotNode *lower_edit(Planner *planner, IngotEdit edit);
IngotValue *copy_of_memory(Planner *planner); /* for INGOT_EDIT_REMEMBER */
const IngotValue *catalog_list(Planner *planner, const char *kind);
bool is_in_layer(const char *name, const char *layer);
IngotNode *lower_layer(Planner *planner, const IngotSyntax *statement);
IngotNode *lower_alter(Planner *planner, const IngotSyntax *statement);

#endif
