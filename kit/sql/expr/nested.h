/* What the functions of arrays, maps and structs share. */
#ifndef EXPR_NESTED_H
#define EXPR_NESTED_H

#include "kernel.h"

static inline IngotShape shape_of(const IngotExpr *expr)
{
    return ingot_type_nesting(expr->type)->shape;
}

/* children.c */

/* A stand-in for child `index` of a nested value; a bare NULL if that is void. */
const IngotExpr *expr_child(const Site *site, const IngotExpr *value, size_t index);
IngotType expr_child_type(const IngotExpr *expr); /* void for a bare NULL */
IngotError *expr_array_type(IngotType element, IngotType *type);
/* The array of `body` for each element. It may read `element`, which is from expr_child, `place`,
 * which is a stand-in or NULL, and the row. */
IngotError *expr_transform(const Site *site, const IngotExpr *array, const IngotExpr *element,
                           const IngotExpr *place, const IngotExpr *body, const IngotExpr **expr);
/* Makes child `index` and `*other` one type. */
IngotError *expr_unify_child(const Site *site, const IngotExpr **value, size_t index,
                             const IngotExpr **other);
IngotError *expr_to_json(const Site *site, const IngotExpr **expr);

/* arrays.c */

/* The elements whose place in `marks`, an array of booleans, is true. */
const IngotExpr *expr_filter(const Site *site, const IngotExpr *array, const IngotExpr *marks);

/* A kernel's result, which may have NULLs of its own. Each of these consumes its last argument. */
void expr_give_column(Call *call, IngotColumn *column);
void expr_give_parts(Call *call, IngotParts parts);
/* The array of the texts that `add` adds for each row. */
void expr_give_pieces(Call *call, void (*add)(Call *call, size_t row, IngotBuilder *pieces));

/* The elements of a row of an operand. */
typedef struct {
    uint32_t first, end;
} Span;

static inline IngotParts parts_of(const Call *call, size_t index, size_t wanted)
{
    return ingot_nested_split(call->operands[index].column, wanted);
}

static inline Span span_at(const IngotParts *parts, size_t row)
{
    row = parts->rows > 1 ? row : 0;
    return (Span){parts->offsets[row], parts->offsets[row + 1]};
}

/* Of the first operand, in a kernel with BY_CODES. */
static inline Span span_of(const Call *call, const IngotParts *parts, size_t row)
{
    return span_at(parts, call->operands[0].codes ? call->operands[0].codes[row] : row);
}

/* With room for the call's offsets if it is no struct, and with its children unset. */
static inline IngotParts new_parts(const Call *call)
{
    const IngotNesting *nesting = ingot_type_nesting(call->expr->type);
    return (IngotParts){.rows = call->rows,
                        .offsets = nesting->shape == INGOT_SHAPE_STRUCT
                                       ? NULL
                                       : ingot_alloc_zeroed((call->rows + 1) * sizeof(uint32_t)),
                        .children = ingot_alloc_zeroed(nesting->count * sizeof(IngotColumn *)),
                        .count = nesting->count};
}

/* A node for the function's kernel, with a result of that type; a bare NULL if that is void. */
static inline const IngotExpr *apply_as(const Site *site, Kernel *kernel, IngotType type)
{
    IngotExpr model = {.type = type,
                       .flags = site->function->flags,
                       .kernel = kernel,
                       .variant = site->function->variant};
    return ingot_type_is_void(type) ? expr_untyped_null(site)
                                    : expr_make(site, model, site->arguments, site->count);
}

#endif
