/* What stages may ask of a statement in PostgreSQL's dialect. */
#include "statement.h"

#include <ingot/nested.h>

static const Statement *statement_of(IngotBind *bind)
{
    const Statement *statement = build_of(bind)->session->statement;
    return statement && statement->options->postgres && statement->text ? statement : NULL;
}

const IngotQueryOptions *ingot_bind_postgres(IngotBind *bind)
{
    static const IngotQueryOptions none;
    return statement_of(bind) ? statement_of(bind)->options : &none;
}

/* No view that a statement reads has the statement's own text, as it would read itself. */
bool ingot_bind_is_postgres(IngotBind *bind, const IngotValue *text)
{
    return statement_of(bind) && g_strcmp0(statement_of(bind)->text, ingot_value_text(text)) == 0;
}

bool ingot_bind_describes(IngotBind *bind)
{
    return statement_of(bind) && statement_of(bind)->parameters;
}

void ingot_bind_infer(IngotBind *bind, size_t number, IngotType type)
{
    if (!ingot_bind_describes(bind)) {
        return;
    }
    GArray *types = statement_of(bind)->parameters;
    const IngotType text = ingot_type(INGOT_STRING);
    while (types->len < number) {
        g_array_append_val(types, text);
    }
    if (ingot_type_is_text(g_array_index(types, IngotType, number - 1))) {
        g_array_index(types, IngotType, number - 1) = type;
    }
}
