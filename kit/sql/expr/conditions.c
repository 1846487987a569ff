/* AND, OR, CASE and their kin, which evaluate an argument only for the rows that reach it. */
#include "kernel.h"

static uint8_t *new_marks(size_t rows, bool value)
{
    return memset(ingot_alloc(rows), value, rows);
}

static void clear_marks(uint8_t *restrict marks, const uint8_t *restrict cleared, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        marks[row] &= ~cleared[row];
    }
}

/* Adds the column's NULLs among `rows` to `*nulls`, which is made when first needed. */
static void add_nulls(uint8_t **nulls, const IngotColumn *column, const uint8_t *restrict among)
{
    if (!expr_may_have_nulls(column)) {
        return;
    }
    size_t rows = column->rows;
    ingot_autofree uint8_t *found = ingot_alloc(rows);
    expr_mark_nulls(column, found);
    uint8_t *restrict all = *nulls = *nulls ? *nulls : new_marks(rows, false);
    for (size_t row = 0; row < rows; row++) {
        all[row] |= found[row] & among[row];
    }
}

/* The variant is the value that settles a row: false for AND, true for OR. */
static IngotError *evaluate_logic(const IngotExpr *expr, const Rows *rows, IngotColumn **result)
{
    size_t count = rows->count;
    ingot_autofree uint8_t *open = new_marks(count, true);
    ingot_autofree uint8_t *settled = ingot_alloc(count);
    ingot_autofree uint8_t *nulls = NULL;
    for (size_t i = 0; i < expr->count && memchr(open, 1, count); i++) {
        g_autoptr(IngotColumn) truth = NULL;
        INGOT_TRY(expr_evaluate_where(expr->arguments[i], rows, open, &truth));
        expr_mark_equal(truth, expr->variant, settled);
        clear_marks(open, settled, count);
        add_nulls(&nulls, truth, open);
        if (nulls) {
            clear_marks(nulls, settled, count);
        }
    }
    *result = ingot_column_new(expr->type, count, 0);
    uint8_t *restrict values = (*result)->values;
    uint8_t flip = (uint8_t)expr->variant;
    for (size_t row = 0; row < count; row++) {
        values[row] = open[row] ^ flip;
    }
    expr_set_nulls(*result, nulls);
    return NULL;
}

/* A column that is put together from branches, each of which gives some of its rows. */
typedef struct {
    size_t rows;
    uint8_t *open;  /* rows that no branch has given */
    uint8_t *taken; /* by the branch at hand */
    IngotColumn *column;
    uint8_t *nulls;
    /* Text is gathered as codes into the branches' values, one after another. */
    uint32_t *codes;
    GPtrArray *texts;
    size_t entries;
} Blend;

static void clear_blend(Blend *blend)
{
    ingot_free(blend->open);
    ingot_free(blend->taken);
    ingot_free(blend->nulls);
    ingot_free(blend->codes);
    ingot_column_unref(blend->column);
    g_clear_pointer(&blend->texts, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Blend, clear_blend)

static Blend new_blend(size_t rows)
{
    return (Blend){.rows = rows, .open = new_marks(rows, true), .taken = ingot_alloc(rows)};
}

#define BLEND(Type, to, value)                                                                     \
    for (size_t row = 0; row < rows; row++) {                                                      \
        ((Type *)(to))[row] |= (Type)(value) & (Type) - (Type)taken[row];                          \
    }

#define BLEND_FUNCTION(name, Type)                                                                 \
    static void name(void *restrict to, const void *restrict from, bool constant,                  \
                     const uint8_t *restrict taken, size_t rows)                                   \
    {                                                                                              \
        const Type *values = from, first = values[0];                                              \
        if (!constant) {                                                                           \
            BLEND(Type, to, values[row])                                                           \
        } else if (first) {                                                                        \
            BLEND(Type, to, first)                                                                 \
        }                                                                                          \
    }

BLEND_FUNCTION(blend_1, uint8_t)
BLEND_FUNCTION(blend_4, uint32_t)
BLEND_FUNCTION(blend_8, uint64_t)
BLEND_FUNCTION(blend_16, IngotWide)

static void blend_values(Blend *blend, const IngotColumn *branch)
{
    size_t width = ingot_type_width(branch->type);
    if (!blend->column) {
        blend->column = ingot_column_new(branch->type, blend->rows, 0);
        memset(blend->column->values, 0, blend->rows * width);
    }
    bool constant = branch->form == INGOT_CONSTANT;
    g_autoptr(IngotColumn) flat = ingot_column_flatten(constant ? branch->dictionary : branch);
    (width == 8    ? blend_8
     : width == 16 ? blend_16
     : width == 4
         ? blend_4
         : blend_1)(blend->column->values, flat->values, constant, blend->taken, blend->rows);
    add_nulls(&blend->nulls, branch, blend->taken);
}

static void blend_text(Blend *blend, const IngotColumn *branch)
{
    size_t rows = blend->rows;
    if (!blend->texts) {
        blend->texts = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
        blend->codes = ingot_alloc_zeroed(rows * sizeof *blend->codes);
    }
    bool coded = branch->form != INGOT_FLAT && branch->dictionary->rows <= rows;
    IngotColumn *entries = ingot_column_flatten(coded ? branch->dictionary : branch);
    const uint8_t *restrict taken = blend->taken;
    const uint32_t *restrict codes = branch->values;
    uint32_t *restrict to = blend->codes, first = (uint32_t)blend->entries;
    if (!coded) {
        BLEND(uint32_t, to, first + row)
    } else if (branch->form == INGOT_CONSTANT) {
        BLEND(uint32_t, to, first)
    } else {
        BLEND(uint32_t, to, first + codes[row])
    }
    blend->entries += entries->rows;
    g_ptr_array_add(blend->texts, entries);
}

/* Takes the branch's values in the rows marked as taken. */
static void add_branch(Blend *blend, const IngotColumn *branch)
{
    if (!memchr(blend->taken, 0, blend->rows)) {
        blend->column = ingot_column_ref(branch);
    } else if (branch->type.id == INGOT_STRING) {
        blend_text(blend, branch);
    } else {
        blend_values(blend, branch);
    }
    clear_marks(blend->open, blend->taken, blend->rows);
}

static bool any(const Blend *blend, const uint8_t *marks)
{
    return memchr(marks, 1, blend->rows);
}

/* Gives the open rows to the node's last argument. */
static IngotError *finish_blend(Blend *blend, const IngotExpr *expr, const Rows *rows,
                                IngotColumn **result)
{
    if (any(blend, blend->open)) {
        g_autoptr(IngotColumn) rest = NULL;
        INGOT_TRY(expr_evaluate_where(expr->arguments[expr->count - 1], rows, blend->open, &rest));
        memcpy(blend->taken, blend->open, blend->rows);
        add_branch(blend, rest);
    }
    if (!blend->texts) {
        expr_set_nulls(blend->column, blend->nulls);
        *result = g_steal_pointer(&blend->column);
        return NULL;
    }
    g_autoptr(IngotColumn) joined =
        ingot_column_concat((const IngotColumn *const *)blend->texts->pdata, blend->texts->len);
    g_autoptr(IngotColumn) entries = ingot_column_flatten(joined);
    if (entries->rows * 2 > blend->rows) {
        *result = ingot_column_take(entries, blend->codes, blend->rows);
    } else {
        *result = ingot_column_new_coded(entries, blend->rows);
        memcpy((*result)->values, blend->codes, blend->rows * sizeof *blend->codes);
    }
    return NULL;
}

static void take_only_open(Blend *blend, uint8_t flip)
{
    uint8_t *restrict taken = blend->taken;
    const uint8_t *restrict open = blend->open;
    for (size_t row = 0, rows = blend->rows; row < rows; row++) {
        taken[row] = (taken[row] ^ flip) & open[row];
    }
}

/* The arguments are pairs of condition and value, then the value for all other rows. */
static IngotError *evaluate_case(const IngotExpr *expr, const Rows *rows, IngotColumn **result)
{
    g_auto(Blend) blend = new_blend(rows->count);
    for (size_t i = 0; i + 1 < expr->count && any(&blend, blend.open); i += 2) {
        g_autoptr(IngotColumn) truth = NULL;
        INGOT_TRY(expr_evaluate_where(expr->arguments[i], rows, blend.open, &truth));
        expr_mark_equal(truth, true, blend.taken);
        take_only_open(&blend, false);
        if (any(&blend, blend.taken)) {
            g_autoptr(IngotColumn) value = NULL;
            INGOT_TRY(expr_evaluate_where(expr->arguments[i + 1], rows, blend.taken, &value));
            add_branch(&blend, value);
        }
    }
    return finish_blend(&blend, expr, rows, result);
}

static IngotError *evaluate_coalesce(const IngotExpr *expr, const Rows *rows, IngotColumn **result)
{
    g_auto(Blend) blend = new_blend(rows->count);
    for (size_t i = 0; i + 1 < expr->count && any(&blend, blend.open); i++) {
        g_autoptr(IngotColumn) value = NULL;
        INGOT_TRY(expr_evaluate_where(expr->arguments[i], rows, blend.open, &value));
        expr_mark_nulls(value, blend.taken);
        take_only_open(&blend, true);
        if (any(&blend, blend.taken)) {
            add_branch(&blend, value);
        }
    }
    return finish_blend(&blend, expr, rows, result);
}

static IngotError *bind_logic(Site *site, const IngotExpr **expr)
{
    IngotExpr model = {.type = ingot_type(INGOT_BOOLEAN),
                       .flags = HARMLESS,
                       .evaluate = evaluate_logic,
                       .variant = site->function->variant};
    *expr =
        site->count > 1 ? expr_make(site, model, site->arguments, site->count) : site->arguments[0];
    return NULL;
}

static IngotError *bind_case(Site *site, const IngotExpr **expr)
{
    size_t pairs = site->count / 2;
    g_autofree const IngotExpr **values = g_new(const IngotExpr *, pairs + 1);
    g_autofree const IngotExpr **parts = g_new(const IngotExpr *, 2 * pairs + 1);
    for (size_t i = 0; i < pairs; i++) {
        parts[2 * i] = site->arguments[2 * i];
        INGOT_TRY(expr_convert(site, &parts[2 * i], 'b'));
        values[i] = site->arguments[2 * i + 1];
    }
    values[pairs] = site->count % 2 ? site->arguments[2 * pairs] : expr_untyped_null(site);
    if (expr_all_untyped(values, pairs + 1)) {
        *expr = values[0];
        return NULL;
    }
    IngotExpr model = {.flags = HARMLESS, .evaluate = evaluate_case};
    INGOT_TRY(expr_unify(site, values, pairs + 1, &model.type));
    for (size_t i = 0; i <= pairs; i++) {
        parts[2 * i + (i < pairs)] = values[i];
    }
    *expr = expr_make(site, model, parts, 2 * pairs + 1);
    return NULL;
}

static IngotError *bind_coalesce(Site *site, const IngotExpr **expr)
{
    if (expr_all_untyped(site->arguments, site->count)) {
        *expr = site->arguments[0];
        return NULL;
    }
    IngotExpr model = {.flags = HARMLESS, .evaluate = evaluate_coalesce};
    INGOT_TRY(expr_unify(site, site->arguments, site->count, &model.type));
    *expr = expr_make(site, model, site->arguments, site->count);
    return NULL;
}

IngotError *ingot_expr_or_text(IngotBind *bind, const char *text, const IngotExpr **expr)
{
    Site site = {.bind = bind, .source = (*expr)->source, .offset = (*expr)->offset};
    return expr_call(&site, "coalesce", ARGUMENTS(*expr, expr_text(&site, text)), expr);
}

static IngotError *bind_nvl2(Site *site, const IngotExpr **expr)
{
    INGOT_TRY(expr_call(site, "isnotnull", site->arguments, 1, &site->arguments[0]));
    return bind_case(site, expr);
}

static IngotError *bind_nullif(Site *site, const IngotExpr **expr)
{
    const IngotExpr *value = expr_share(site, site->arguments[0]), *equal;
    INGOT_TRY(expr_call(site, "=", ARGUMENTS(value, site->arguments[1]), &equal));
    INGOT_TRY(expr_call(site, "if", ARGUMENTS(equal, expr_untyped_null(site), value), expr));
    *expr = expr_with(site, site->arguments[0], value, *expr);
    return NULL;
}

/* The greater or lesser of two values, of which a NULL loses. */
static IngotError *bind_winner(const Site *site, const IngotExpr *a, const IngotExpr *b,
                               const IngotExpr **expr)
{
    const IngotExpr *left = expr_share(site, a), *right = expr_share(site, b), *wins, *unopposed;
    INGOT_TRY(
        expr_call(site, site->function->variant ? ">=" : "<=", ARGUMENTS(left, right), &wins));
    INGOT_TRY(expr_call(site, "isnull", ARGUMENTS(right), &unopposed));
    INGOT_TRY(expr_call(site, "or", ARGUMENTS(unopposed, wins), &wins));
    INGOT_TRY(expr_call(site, "if", ARGUMENTS(wins, left, right), expr));
    *expr = expr_with(site, a, left, expr_with(site, b, right, *expr));
    return NULL;
}

/* A knock-out tournament keeps the tree shallow, however many values there are. */
static IngotError *bind_extreme(Site *site, const IngotExpr **expr)
{
    const IngotExpr **values = site->arguments;
    IngotType type;
    INGOT_TRY(expr_unify(site, values, site->count, &type));
    for (size_t gap = 1; gap < site->count; gap *= 2) {
        for (size_t i = 0; i + gap < site->count; i += 2 * gap) {
            INGOT_TRY(bind_winner(site, values[i], values[i + gap], &values[i]));
        }
    }
    *expr = values[0];
    return NULL;
}

static void raise_error(Call *call)
{
    Text text = null_at(call, 0, 0) ? (Text){"NULL", 4} : text_at(call, 0, 0);
    call->error = ingot_error("%.*s", (int)text.length, text.bytes);
    if (call->expr->count > 1 && !null_at(call, 1, 0)) {
        Text given = text_at(call, 1, 0);
        g_autofree char *sqlstate = g_strndup(given.bytes, given.length);
        if (given.length == strlen(INGOT_BAD_DATA) &&
            strspn(sqlstate, G_CSET_A_2_Z G_CSET_DIGITS) == given.length) {
            ingot_error_classify(call->error, sqlstate);
        }
    }
}

static const Function functions[] = {
    {{"and", "a AND b", "False if either is, else NULL if either is."},
     "b*",
     .bind = bind_logic,
     .variant = false},
    {{"or", "a OR b", "True if either is, else NULL if either is."},
     "b*",
     .bind = bind_logic,
     .variant = true},
    {{"case", "CASE [x] WHEN a THEN b ... [ELSE c] END",
      "The value after the first `a` that is true, or that equals `x`."},
     "aa*",
     .bind = bind_case},
    {{"if|iff", "if(condition, a, b)", "`a` if the condition is true, else `b`."},
     "baa",
     .bind = bind_case},
    {{"coalesce", "coalesce(a, ...)", "The first that is not NULL."}, "a*", .bind = bind_coalesce},
    {{"nvl|ifnull", "nvl(a, b)", "`a`, or `b` if that is NULL."}, "aa", .bind = bind_coalesce},
    {{"nvl2", "nvl2(x, a, b)", "`a` if `x` is not NULL, else `b`."}, "aaa", .bind = bind_nvl2},
    {{"nullif", "nullif(a, b)", "NULL if they are equal, else `a`."}, "aa", .bind = bind_nullif},
    {{"greatest", "greatest(a, b, ...)", "The largest that is not NULL."},
     "aa*",
     .bind = bind_extreme,
     .variant = true},
    {{"least", "least(a, b, ...)", "The smallest that is not NULL."},
     "aa*",
     .bind = bind_extreme,
     .variant = false},
    {{"raise_error", "raise_error(message[, sqlstate])",
      "Stops the run if any row reaches it. A client of the server gets that SQLSTATE, or 22000."},
     "s?s>s",
     raise_error,
     .flags = SEES_NULLS | UNTYPED},
};

FAMILY(expr_conditions, "Conditions", functions);
