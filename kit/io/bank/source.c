/* A source of bank statements: its options, its files, and the order of its work. */
#include "internal.h"

#include <string.h>

#define BYTES_AN_ENTRY 300 /* a guess */

static Choice bind_choice(IngotBind *bind, const char *option)
{
    return MIN(ingot_option_choice(bind, option), CHOICE_ASK);
}

static Add bind_add(Files *files, const Delivery *delivery)
{
    bool is_spent = delivery->answer == INGOT_ANSWER_ADD && files->rewritten != REWRITTEN_ADD;
    if (is_spent || files->destination == INGOT_TO_NO_TABLE) {
        return ADD_UNAVAILABLE;
    }
    return delivery_answer(files, delivery->listed, INGOT_ANSWER_ADD) ? ADD_GIVEN : ADD_OFFERED;
}

IngotError *ingot_bank_bind(IngotBind *bind, void *plan, uint32_t flags, IngotBankParser parser)
{
    Bank *bank = *(Bank **)plan = ingot_bind_alloc(bind, sizeof *bank);
    const char *run = ingot_bind_run_id(bind);
    *bank = (Bank){.parser = parser,
                   .encoding = ingot_option_text(bind, "encoding"),
                   .pending = bind_choice(bind, "pending"),
                   .intraday = bind_choice(bind, "intraday"),
                   .repeats = bind_choice(bind, "repeats"),
                   .accounts = MIN(ingot_option_choice(bind, "accounts"), ACCOUNTS_ASK),
                   .balances = ingot_option_choice(bind, "balances"),
                   .destination = ingot_bind_destination(bind),
                   .run = digest_letters(run, 0)};
    INGOT_TRY(ingot_files_open(bind, flags, &bank->files));
    INGOT_TRY(journal_bind(bind, bank));
    INGOT_TRY(
        ingot_files_choose(bank->files, (IngotRowReader){.plan = bank, .read = read_digests}));
    Files *files = (Files *)bank->files;
    Add *add = bank->adds = ingot_bind_alloc(bind, files->deliveries->len * sizeof *add);
    for (guint i = 0; i < files->deliveries->len; i++) {
        if (delivery_is_read(files, files->deliveries->pdata[i])) {
            *add++ = bind_add(files, files->deliveries->pdata[i]);
        }
    }
    rows_bind(bind, bank->files->columns);
    ingot_bind_set_estimate(bind, bank->files->bytes / BYTES_AN_ENTRY);
    return ingot_files_end_output(bind, bank->files);
}

/* As journal_open takes them. */
static GHashTable *find_withdrawn(const Files *files)
{
    if (files->destination == INGOT_TO_MIRROR) {
        return NULL;
    }
    GHashTable *bases = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < files->taken; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        if (delivery->verdict == FILE_REPLACES) {
            g_hash_table_add(bases, as_key((uint64_t)delivery->file.base));
        } else if (delivery->verdict == FILE_GONE && delivery->withdraws_own) {
            g_hash_table_add(bases, as_key((uint64_t)delivery->earlier->base));
        }
    }
    return bases;
}

IngotError *ingot_bank_produce(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    const Bank *bank = *(const Bank *const *)ingot_work_plan(work);
    const Files *files = (const Files *)bank->files;
    size_t count = bank->files->count;
    if (files->destination == INGOT_TO_MIRROR ? count == 0 : files->taken == 0) {
        return ingot_files_record(work, bank->files, NULL);
    }
    g_autoptr(GHashTable) withdrawn = find_withdrawn(files);
    g_auto(Journal) journal = {.bank = bank, .work = work};
    INGOT_TRY(journal_open(&journal, withdrawn));
    g_autofree IngotFileTally *tallies = g_new0(IngotFileTally, count);
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(load_file(&journal, i, file_base(work, &bank->files->files[i]), &tallies[i]));
        if (ingot_work_cancelled(work)) {
            return NULL;
        }
    }
    /* A file that is left to a later pass may close a gap. */
    if (files->taken == files->deliveries->len) {
        INGOT_TRY(audit_journal(&journal));
    }
    INGOT_TRY(ingot_files_record(work, bank->files, tallies));
    return journal_store(&journal);
}
