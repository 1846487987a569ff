/* The functions that a server's catalog answers. */
#include "postgres.h"

#include <ingot/catalog.h>
#include <ingot/statement.h>

typedef struct {
    const IngotCatalog *catalog;
    const IngotCatalogFunction *function;
} Asked;

static IngotError *answer_row(const Call *call, size_t row, GString *texts, IngotBuilder *result)
{
    const Asked *asked = call->expr->data;
    size_t starts[INGOT_CATALOG_ARGUMENTS];
    const char *arguments[INGOT_CATALOG_ARGUMENTS];
    g_string_truncate(texts, 0);
    for (size_t i = 0; i < call->count; i++) {
        Text text = text_at(call, i, row);
        starts[i] = texts->len;
        g_string_append_c(g_string_append_len(texts, text.bytes, (gssize)text.length), '\0');
    }
    for (size_t i = 0; i < call->count; i++) {
        arguments[i] = null_at(call, i, row) ? NULL : texts->str + starts[i];
    }
    return asked->catalog->answer(asked->catalog, asked->function, arguments, call->count, result);
}

static void answer(Call *call)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    IngotBuilder *result = ingot_builder_new(call->expr->type);
    for (size_t row = 0; row < call->rows && !call->error; row++) {
        call->error = answer_row(call, row, texts, result);
    }
    call->result = ingot_builder_finish(result);
}

IngotError *postgres_bind_catalog(Site *site, const IngotExpr **expr)
{
    IngotCatalog *catalog = ingot_bind_postgres(site->bind)->catalog;
    const IngotCatalogFunction *function = NULL;
    *expr = NULL;
    if (catalog) {
        INGOT_TRY(catalog->function(catalog, site->name, &function));
    }
    if (!function) {
        return NULL;
    }
    if (site->count < function->least || site->count > function->most) {
        return ingot_sql_error(INGOT_UNKNOWN_FUNCTION, "%s does not take %zu argument%s",
                               site->name, site->count, site->count == 1 ? "" : "s");
    }
    for (size_t i = 0; i < site->count; i++) {
        INGOT_TRY(expr_cast(site, &site->arguments[i], ingot_type(INGOT_STRING), 0));
    }
    Asked *asked = ingot_bind_alloc(site->bind, sizeof *asked);
    *asked = (Asked){catalog, function};
    IngotExpr model = {
        .type = ingot_type(function->type), .flags = SEES_NULLS, .kernel = answer, .data = asked};
    *expr = expr_make(site, model, site->arguments, site->count);
    return NULL;
}
