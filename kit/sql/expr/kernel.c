/* Runs a kernel on its evaluated arguments, and serves it meanwhile. */
#include "kernel.h"

enum {
    SHOWN_CHARACTERS = 80,
    MOST_COMPILED = 1024,
};

static size_t validity_bytes(size_t rows)
{
    return (rows + 7) / 8;
}

static uint8_t *own_validity(Call *call)
{
    if (!call->validity) {
        size_t bytes = validity_bytes(call->rows);
        call->validity = memset(ingot_alloc(bytes), 0xFF, bytes);
    }
    return call->validity;
}

void expr_give_null(Call *call, size_t row)
{
    own_validity(call)[row / 8] &= (uint8_t) ~(1U << (row % 8));
}

void *expr_start_result(Call *call)
{
    call->result = ingot_column_new(call->expr->type, call->rows, 0);
    return call->result->values;
}

bool expr_grow_text(Call *call, size_t bytes)
{
    if (bytes > INT32_MAX - call->length) {
        if (!call->error) {
            call->error = ingot_error("%s makes over 2 GB of text for one batch", call->expr->name);
        }
        return false;
    }
    call->room = MIN(MAX(call->room * 2, call->length + bytes), INT32_MAX);
    call->text = ingot_realloc(call->text, call->room);
    return true;
}

void expr_finish_text(Call *call, const uint32_t *offsets)
{
    if (!call->error) {
        call->result = ingot_column_new(call->expr->type, call->rows, call->length);
        memcpy(call->result->offsets, offsets, (call->rows + 1) * sizeof *offsets);
        memcpy(call->result->values, call->text, call->length);
    }
}

static void show_operand(GString *shown, const Call *call, size_t index, size_t row)
{
    const Operand *operand = &call->operands[index];
    char buffer[INGOT_FORMAT_BYTES];
    Text text;
    text.bytes = ingot_column_format(operand->column, row & operand->mask, buffer, &text.length);
    if (!text.bytes) {
        g_string_append(shown, "NULL");
    } else if (operand->column->type.id == INGOT_STRING) {
        size_t length = skip_characters(text, SHOWN_CHARACTERS);
        g_string_append_printf(shown, "'%.*s%s'", (int)length, text.bytes,
                               length < text.length ? "..." : "");
    } else {
        g_string_append_len(shown, text.bytes, (gssize)text.length);
    }
}

static void show_call(GString *shown, const Call *call, size_t row)
{
    const char *name = call->expr->name;
    if (strcmp(name, INGOT_SYNTAX_SUBSCRIPT) == 0) {
        show_operand(shown, call, 0, row);
        show_operand(g_string_append_c(shown, '['), call, 1, row);
        g_string_append_c(shown, ']');
        return;
    }
    if (call->count == 2 && (!g_ascii_isalpha(*name) || strcmp(name, "div") == 0)) {
        show_operand(shown, call, 0, row);
        g_string_append_printf(shown, " %s ", name);
        show_operand(shown, call, 1, row);
        return;
    }
    g_string_append_printf(shown, "%s(", name);
    for (size_t i = 0; i < call->count; i++) {
        g_string_append(shown, i ? ", " : "");
        show_operand(shown, call, i, row);
    }
    if (strcmp(name, "cast") == 0) {
        g_string_append_printf(shown, " AS %s", ingot_type_name(call->expr->type));
    }
    g_string_append_c(shown, ')');
}

int expr_fail_as(Call *call, size_t row, const char *sqlstate, const char *format, ...)
{
    if (call->expr->flags & LENIENT) {
        expr_give_null(call, row);
    } else if (!call->error) {
        g_autoptr(GString) message = g_string_new(NULL);
        va_list values;
        va_start(values, format);
        g_string_append_vprintf(message, format, values);
        va_end(values);
        /* The reason goes in as format, so that a report shows it and withholds the operands. */
        g_string_replace(message, "%", "%%", 0);
        g_autoptr(GString) shown = g_string_new(NULL);
        show_call(shown, call, row);
        call->error = ingot_sql_error(sqlstate, g_string_append(message, ": %s")->str, shown->str);
    }
    return 0;
}

int expr_overflow(Call *call, size_t row)
{
    IngotType type = call->expr->type;
    if (type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP) {
        return expr_fail_as(call, row, INGOT_TIME_OUT_OF_RANGE, "outside the years 1 to 9999");
    }
    return expr_fail_as(call, row, INGOT_NUMBER_OUT_OF_RANGE, "overflow of %s",
                        ingot_type_name(type));
}

IngotError *expr_compile(const Compiler *compiler, Text text, int variant, void **compiled)
{
    if (memchr(text.bytes, 0, text.length)) {
        return ingot_error("a pattern cannot hold a zero byte");
    }
    g_autofree char *copy = g_strndup(text.bytes, text.length);
    return compiler->compile(copy, variant, compiled);
}

const void *expr_compile_row(Call *call, size_t row)
{
    const IngotExpr *expr = call->expr;
    Text text = text_at(call, expr->compiled, row);
    if (call->last_compiled && text_equal(text, text_at(call, expr->compiled, call->last_row))) {
        return call->last_compiled;
    }
    if (!call->compiled) {
        call->compiled = g_hash_table_new_full(
            g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, expr->compiler->release);
    } else if (g_hash_table_size(call->compiled) > MOST_COMPILED) {
        g_hash_table_remove_all(call->compiled);
    }
    g_autoptr(GBytes) key = g_bytes_new_static(text.bytes, text.length);
    void *compiled = g_hash_table_lookup(call->compiled, key);
    if (!compiled) {
        call->error = expr_compile(expr->compiler, text, expr->variant, &compiled);
        if (call->error) {
            return NULL;
        }
        g_hash_table_insert(call->compiled, g_steal_pointer(&key), compiled);
    }
    call->last_row = row;
    return call->last_compiled = compiled;
}

static void add_coded_operand(Call *call, const IngotColumn *argument)
{
    IngotColumn *entries = ingot_column_ref(argument->dictionary);
    call->operands[call->count++] = (Operand){entries, .mask = SIZE_MAX, .codes = argument->values};
    for (size_t row = 0; entries->validity && row < call->rows; row++) {
        if (ingot_column_is_null(argument, row)) {
            expr_give_null(call, row);
        }
    }
}

static void add_operand(Call *call, const IngotColumn *argument)
{
    if (call->count == 0 && call->expr->flags & BY_CODES && argument->form == INGOT_CODED &&
        argument->dictionary->rows <= call->rows) {
        add_coded_operand(call, argument);
        return;
    }
    bool constant = argument->form == INGOT_CONSTANT;
    IngotColumn *column =
        constant ? ingot_column_ref(argument->dictionary) : ingot_column_flatten(argument);
    call->operands[call->count++] = (Operand){column, column->values, column->offsets,
                                              constant && call->rows > 1 ? 0 : SIZE_MAX, NULL};
    if (column->validity && !constant && !(call->expr->flags & SEES_NULLS)) {
        uint8_t *restrict validity = own_validity(call);
        const uint8_t *restrict more = column->validity;
        for (size_t i = 0, bytes = validity_bytes(call->rows); i < bytes; i++) {
            validity[i] &= more[i];
        }
    }
}

static void end_call(Call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        ingot_column_unref(call->operands[i].column);
    }
    g_clear_pointer(&call->compiled, g_hash_table_unref);
    ingot_column_unref(call->result);
    ingot_free(call->operands);
    ingot_free(call->validity);
    ingot_free(call->text);
}

IngotError *expr_run_kernel(const IngotExpr *expr, IngotColumn *const *arguments, size_t rows,
                            IngotColumn **result)
{
    bool varies = false;
    for (size_t i = 0; i < expr->count; i++) {
        if (arguments[i]->form != INGOT_CONSTANT) {
            varies = true;
        } else if (!(expr->flags & SEES_NULLS) && ingot_column_is_null(arguments[i], 0)) {
            *result = ingot_column_new_nulls(expr->type, rows);
            return NULL;
        }
    }
    Call call = {.expr = expr, .rows = varies ? rows : 1};
    call.operands = ingot_alloc(expr->count * sizeof *call.operands);
    for (size_t i = 0; i < expr->count; i++) {
        add_operand(&call, arguments[i]);
    }
    expr->kernel(&call);
    if (!call.error) {
        /* A kernel that changed nothing hands back its first operand, NULLs and all. */
        if (call.validity && call.result != call.operands[0].column) {
            memcpy(ingot_column_validity(call.result), call.validity, validity_bytes(call.rows));
        }
        *result = varies ? ingot_column_ref(call.result)
                         : ingot_column_new_constant(call.result, 0, rows);
    }
    end_call(&call);
    return expr_error_at(call.error, expr);
}
