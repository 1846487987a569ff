/* Rejects rows whose IBAN (ISO 13616) is malformed or has wrong check digits, and adds the SQL
 * function iban_valid. It needs <ingot/plugin.h> and standard C alone. */
#include <ingot/plugin.h>

#define SHORTEST 15
#define LONGEST 34

typedef struct {
    size_t column;
} Plan;

static const IngotOption OPTIONS[] = {
    {"column", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN, .help = "The column with the IBAN"},
    {0},
};

/* 0 to 9 for a digit, 10 to 35 for a letter, else -1. */
static int value_of(char c)
{
    if (c >= '0' && c <= '9') {
        return c - '0';
    }
    c |= 'a' - 'A';
    return c >= 'a' && c <= 'z' ? c - 'a' + 10 : -1;
}

/* The rule that a cell breaks, or NULL. Spaces are skipped, as IBANs are printed in groups. */
static const char *broken_rule(const IngotColumn *column, size_t row)
{
    if (ingot_column_is_null(column, row)) {
        return "missing_iban";
    }
    size_t length = 0;
    const char *text = ingot_column_text(column, row, &length);
    int values[LONGEST];
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ' ') {
            continue;
        }
        /* Two letters for the country, then two check digits. */
        int value = value_of(text[i]);
        if (value < 0 || count == LONGEST || (count < 4 && (value >= 10) != (count < 2))) {
            return "malformed_iban";
        }
        values[count++] = value;
    }
    if (count < SHORTEST) {
        return "malformed_iban";
    }
    /* With the first four moved to the end, the whole number leaves 1 when divided by 97. */
    int remainder = 0;
    for (size_t i = 0; i < count; i++) {
        int value = values[(i + 4) % count];
        remainder = (remainder * (value < 10 ? 10 : 100) + value) % 97;
    }
    int check_digits = values[2] * 10 + values[3];
    return remainder == 1 && check_digits >= 2 && check_digits <= 98 ? NULL : "wrong_iban_check";
}

static IngotError *bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    INGOT_TRY(ingot_option_column(bind, "column", &plan->column));
    if (ingot_schema_type(ingot_bind_input(bind, 0), plan->column).id != INGOT_STRING) {
        return ingot_error_at(ingot_error("an IBAN must be text"), ingot_option(bind, "column"), 0);
    }
    ingot_bind_pass_all(bind, 0);
    return NULL;
}

static IngotError *process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    const IngotColumn *ibans = ingot_batch_column(batch, plan->column);
    uint32_t *good = ingot_alloc(2 * ibans->rows * sizeof *good);
    uint32_t *bad = good + ibans->rows;
    size_t good_count = 0;
    size_t bad_count = 0;
    IngotBuilder *rules = ingot_builder_new(ingot_type(INGOT_STRING));
    for (uint32_t row = 0; row < ibans->rows; row++) {
        const char *rule = broken_rule(ibans, row);
        if (rule) {
            bad[bad_count++] = row;
            ingot_builder_string(rules, rule);
        } else {
            good[good_count++] = row;
        }
    }
    IngotError *error = ingot_reject(work, batch, bad, bad_count, ingot_builder_peek(rules));
    if (!error) {
        error = ingot_emit(work, bad_count ? ingot_batch_take(batch, good, good_count)
                                           : ingot_batch_ref(batch));
    }
    ingot_builder_free(rules);
    ingot_free(good);
    return error;
}

static IngotError *bind_valid(const IngotType *arguments, size_t count, IngotType *result)
{
    *result = ingot_type(INGOT_BOOLEAN);
    return count == 1 && arguments[0].id == INGOT_STRING ? NULL
                                                         : ingot_error("iban_valid takes one text");
}

static IngotError *evaluate_valid(const IngotColumn *const *arguments, size_t count, size_t rows,
                                  IngotBuilder *result)
{
    (void)count;
    for (size_t row = 0; row < rows; row++) {
        if (ingot_column_is_null(arguments[0], row)) {
            ingot_builder_null(result);
        } else {
            ingot_builder_int(result, !broken_rule(arguments[0], row));
        }
    }
    return NULL;
}

static const IngotFunction FUNCTIONS[] = {
    {"iban_valid", "iban_valid(text)", "Whether the text is an IBAN with the right check digits",
     .bind = bind_valid, .evaluate = evaluate_valid},
    {0},
};

INGOT_PLUGIN(.name = "iban", .summary = "Rejects rows whose IBAN is not valid",
             .help = "The rules are `missing_iban`, `malformed_iban` and `wrong_iban_check`. Each "
                     "country's\n"
                     "own length and layout are not checked.",
             .example = "- iban: account", .options = OPTIONS, .functions = FUNCTIONS,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_KEEPS_ORIGINS | INGOT_REJECTS |
                      INGOT_ROW_BY_ROW | INGOT_PRUNES,
             .plan_size = sizeof(Plan), .bind = bind, .process = process);
