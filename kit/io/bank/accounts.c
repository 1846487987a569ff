/* Which spellings are one account. An IBAN and a national number have no form in common, as each
 * country parts and pads it in its own way. So the later to come takes the other's `owner`. */
#include "internal.h"

#include <string.h>

#define SHORTEST_IBAN 15
#define IBAN_COUNTRY 2
#define IBAN_HEAD 4       /* with the check digits */
#define BIC_LETTERS 6     /* with which it starts */
#define SHORTEST_NUMBER 5 /* that is not in an IBAN by chance */
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct {
    char *spelling;
    uint64_t owner;
    bool is_iban;
    char *text;  /* the IBAN with no marks; or else the number with its marks, and with no BIC */
    GStrv parts; /* of a number, between its slashes: with no marks, or zeros in front */
} Account;

struct Accounts {
    GHashTable *by_spelling; /* by digest_account */
    GPtrArray *ibans, *numbers;
};

static char *without_currency(const char *account, const char *currency)
{
    size_t suffix = g_str_has_suffix(account, currency) ? strlen(currency) : 0;
    return g_strndup(account, strlen(account) - suffix);
}

static bool is_iban(const char *text)
{
    return strlen(text) >= SHORTEST_IBAN && g_ascii_isalpha(text[0]) && g_ascii_isalpha(text[1]) &&
           g_ascii_isdigit(text[2]) && g_ascii_isdigit(text[3]);
}

/* A slash parts the bank's code from the number. Some banks pad these with zeros, or put the
 * currency after them, and not in all their files. */
uint64_t digest_account(const char *account, const char *currency)
{
    g_autofree char *bare = without_currency(account, currency);
    uint64_t digest = 0;
    for (char *rest = bare; rest;) {
        const char *part = strsep(&rest, "/");
        part += strspn(part, "0 .-");
        if (*part) {
            digest = digest_letters(part, is_iban(part) ? 0 : digest);
        }
    }
    return digest;
}

static char *without_marks(const char *text)
{
    GString *kept = g_string_new(NULL);
    for (; *text; text++) {
        if (g_ascii_isalnum(*text) && (kept->len > 0 || *text != '0')) {
            g_string_append_c(kept, *text);
        }
    }
    return g_string_free(kept, false);
}

static Account *account_new(const Page *page)
{
    g_autofree char *bare = without_currency(page->account, page->currency);
    g_autofree char *upper = g_ascii_strup(bare, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    bool has_iban = false;
    for (char *rest = upper; rest && !has_iban;) {
        const char *part = strsep(&rest, "/");
        g_autofree char *plain = without_marks(part);
        has_iban = is_iban(plain);
        if (has_iban) {
            g_string_assign(text, plain);
        } else if (*plain && strspn(plain, LETTERS) < BIC_LETTERS) {
            g_string_append_printf(text, "%s/", part);
            g_strv_builder_add(parts, plain);
        }
    }
    Account *account = g_new(Account, 1);
    *account = (Account){g_strdup(page->account), page->owner, has_iban, g_strdup(text->str),
                         g_strv_builder_end(parts)};
    return account;
}

static void account_free(void *data)
{
    Account *account = data;
    g_free(account->spelling);
    g_free(account->text);
    g_strfreev(account->parts);
    g_free(account);
}

Accounts *accounts_new(void)
{
    Accounts *accounts = g_new(Accounts, 1);
    *accounts = (Accounts){g_hash_table_new_full(NULL, NULL, NULL, account_free), g_ptr_array_new(),
                           g_ptr_array_new()};
    return accounts;
}

void accounts_free(Accounts *accounts)
{
    g_hash_table_unref(accounts->by_spelling);
    g_ptr_array_unref(accounts->ibans);
    g_ptr_array_unref(accounts->numbers);
    g_free(accounts);
}

static Account *enter(Accounts *accounts, const Page *page, uint64_t spelling)
{
    Account *account = account_new(page);
    g_hash_table_insert(accounts->by_spelling, as_key(spelling), account);
    g_ptr_array_add(account->is_iban ? accounts->ibans : accounts->numbers, account);
    return account;
}

void accounts_add(Accounts *accounts, const Page *page)
{
    uint64_t spelling = digest_account(page->account, page->currency);
    if (!g_hash_table_contains(accounts->by_spelling, as_key(spelling))) {
        enter(accounts, page, spelling);
    }
}

/* Whether the number's groups, each padded with any zeros, are all of `rest` but its first letters.
 */
static bool makes_up(const char *number, const char *rest)
{
    number += strspn(number, LETTERS);
    rest += strspn(rest, LETTERS);
    while (*number) {
        number += strspn(number, "0");
        rest += strspn(rest, "0");
        while (g_ascii_isalnum(*number)) {
            if (*number++ != *rest++) {
                return false;
            }
        }
        number += *number != '\0';
    }
    return !*rest;
}

static bool is_part_of(const Account *number, const char *rest)
{
    size_t longest = 0;
    for (char **part = number->parts; *part; part++) {
        if (!strstr(rest, *part)) {
            return false;
        }
        longest = MAX(longest, strlen(*part));
    }
    return longest >= SHORTEST_NUMBER;
}

IngotError *accounts_resolve(Accounts *accounts, const Bank *bank, Page *page)
{
    Account *own = g_hash_table_lookup(accounts->by_spelling, as_key(page->owner));
    if (own) {
        page->owner = own->owner;
        return NULL;
    }
    own = enter(accounts, page, page->owner);
    const GPtrArray *others = own->is_iban ? accounts->numbers : accounts->ibans;
    const Account *like = NULL;
    for (guint i = 0; i < others->len; i++) {
        const Account *other = others->pdata[i];
        const Account *number = own->is_iban ? other : own;
        const char *iban = own->is_iban ? own->text : other->text;
        /* A Polish number has the check digits too. */
        if (makes_up(number->text, iban + IBAN_HEAD) ||
            makes_up(number->text, iban + IBAN_COUNTRY)) {
            page->owner = own->owner = other->owner;
            return NULL;
        }
        like = !like && is_part_of(number, iban + IBAN_HEAD) ? other : like;
    }
    if (!like || page->add == ADD_GIVEN || bank->accounts == ACCOUNTS_DIFFERENT) {
        return NULL;
    }
    if (bank->accounts == ACCOUNTS_SAME) {
        page->owner = own->owner = like->owner;
        return NULL;
    }
    g_autofree char *name = page_describe(page);
    return hint_with_add(
        ingot_error("%s may be of the account %s: are they one, or two?", name, like->spelling),
        page, bank->destination == INGOT_TO_TABLE,
        "add `accounts: same` if the bank gives an account now as its IBAN and now as a part of "
        "that, or `accounts: different`");
}
