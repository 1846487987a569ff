/* What the files that turn syntax into nodes share. */
#ifndef KIT_EXPR_BIND_H
#define KIT_EXPR_BIND_H

#include "node.h"

#include <ingot/kit/syntax.h>

typedef struct Binder {
    const IngotScope *scope;
    bool latest; /* of several columns with one name, the last is meant */
    /* Inside a lambda. */
    const struct Binder *outer;
    const IngotSyntax *lambda;
    const IngotExpr *variables[2];
    /* In a function's body, the call. Its arguments are the columns a, b, c and so on. */
    const Site *call;
} Binder;

/* bind.c */
IngotError *expr_bind_syntax(const Binder *binder, const IngotSyntax *syntax,
                             const IngotExpr **expr);

/* lambdas.c */
IngotError *expr_bind_lambda_call(const Binder *binder, const Site *site, const IngotSyntax *call,
                                  const IngotExpr **expr);
IngotError *expr_bind_variable(const Binder *binder, const IngotSyntax *syntax,
                               const IngotExpr **expr);

/* intervals.c */
/* Whether it adds or subtracts an interval that may have both months and days. */
bool expr_moves_by_parts(const Binder *binder, const IngotSyntax *syntax);
IngotError *expr_bind_move_by_parts(const Binder *binder, Site site, const IngotSyntax *syntax,
                                    const IngotExpr **expr);

#endif
