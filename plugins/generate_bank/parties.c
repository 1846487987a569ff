/* Branches, products, customers, accounts and their owners. */
#include "internal.h"

#define FOUNDED (-3000)
#define MORNING (8 * 3600)

static const struct {
    const char *city, *state, *region;
    int postal_code;
} places[] = {
    {"Albany", "NY", "Northeast", 12200},  {"Sacramento", "CA", "West", 95800},
    {"Austin", "TX", "South", 78700},      {"Springfield", "IL", "Midwest", 62700},
    {"Buffalo", "NY", "Northeast", 14200}, {"Fresno", "CA", "West", 93700},
    {"Tampa", "FL", "South", 33600},       {"Spokane", "WA", "West", 99200},
};
static const char *const streets[] = {"Maple", "Canal", "Summit", "Orchard", "Depot", "Lakeview"};

static int64_t branch_count(const Bank *bank)
{
    return MAX(bank->span.accounts / 500, 3);
}

static int64_t customer_count(const Bank *bank)
{
    return MAX(bank->span.accounts * 4 / 5, 2);
}

/* Three changes in ten reach the warehouse some days after they took effect. */
static int roll_delay(Dice *dice)
{
    return roll(dice, 10) < 3 ? 1 + roll(dice, 5) : 0;
}

/* Each branch moves, and takes a new name, once. */
void write_branches(Bank *bank)
{
    for (int64_t branch = 0; branch < branch_count(bank); branch++) {
        Dice dice = dice_for(DICE_BRANCH, branch);
        const int days[] = {FOUNDED, (int)((YEAR_DAYS + 10 + branch * 97) % (2 * YEAR_DAYS))};
        int street = roll(&dice, G_N_ELEMENTS(streets));
        for (size_t move = 0; move < G_N_ELEMENTS(days); move++) {
            if (arrives(bank, days[move])) {
                put_id(bank, 'B', branch, 4);
                put_format(bank, "%s %s Street", PICK(places, branch).city,
                           PICK(streets, street + move));
                put_text(bank, PICK(places, branch).city);
                put_text(bank, PICK(places, branch).state);
                put_text(bank, PICK(places, branch).region);
                end_row(bank, days[move], MORNING);
            }
        }
    }
}

/* Fees rise by a dollar early in each year. */
void write_products(Bank *bank)
{
    static const char *const categories[] = {"CARD", "PAYMENT", "INSURANCE", "INVESTMENT"};
    static const char *const kinds[] = {"Card", "Bill Pay", "Cover", "Saver"};
    static const char *const tiers[] = {"Everyday", "Plus", "Signature"};
    for (int year = 0; year * YEAR_DAYS <= bank->span.until; year++) {
        int day = year ? year * YEAR_DAYS + 14 : FOUNDED;
        for (int product = 0; product < PRODUCTS && arrives(bank, day); product++) {
            put_product(bank, product);
            put_format(bank, "%s %s", PICK(tiers, product), PICK(kinds, product));
            put_text(bank, PICK(categories, product));
            put_money(bank, product % 3 * 2450 + year * 100);
            end_row(bank, day, MORNING);
        }
    }
}

typedef struct {
    int first_name, last_name, house, street, place, segment, kyc;
} Customer;

static void write_customer(Bank *bank, int64_t index, const Customer *customer, int effective,
                           int arrival)
{
    static const char *const first_names[] = {"Ada",  "Bruno", "Chen", "Dalia", "Emeka", "Freya",
                                              "Gael", "Hana",  "Inés", "Jonas", "Kiran"};
    static const char *const last_names[] = {"Okafor", "Lindqvist", "Moreau",  "Tanaka", "O'Dell",
                                             "Haddad", "Novak",     "Alvarez", "Reyes"};
    static const char *const segments[] = {"RETAIL", "RETAIL", "AFFLUENT", "BUSINESS", "STUDENT"};
    static const char *const doubts[] = {"PENDING_REVIEW", "EXPIRED"};
    if (!arrives(bank, arrival)) {
        return;
    }
    put_id(bank, 'C', index, 8);
    put_date(bank, effective);
    put_format(bank, "%s %s", PICK(first_names, customer->first_name),
               PICK(last_names, customer->last_name));
    put_format(bank, "%d %s Avenue", customer->house, PICK(streets, customer->street));
    put_text(bank, PICK(places, customer->place).city);
    put_text(bank, PICK(places, customer->place).state);
    put_int(bank, PICK(places, customer->place).postal_code + customer->house % 100);
    put_text(bank, PICK(segments, customer->segment));
    put_text(bank, customer->kyc < 2 ? doubts[customer->kyc] : "VERIFIED");
    end_row(bank, arrival, MORNING);
}

static void move_house(Customer *customer, Dice *dice)
{
    customer->house = 1 + roll(dice, 900);
    customer->street = roll(dice, 1000);
    customer->place = roll(dice, 1000);
}

/* Once a year a customer may move, change segment or be reviewed. One such record in ten has a slip
 * in its address, and is sent again two days later. */
static void write_customer_year(Bank *bank, int64_t index, Customer *customer, int year)
{
    Dice dice = dice_for(DICE_CUSTOMER_YEAR, index * 64 + year);
    int effective = year * YEAR_DAYS + roll(&dice, YEAR_DAYS);
    int arrival = effective + roll_delay(&dice);
    int change = roll(&dice, 6);
    if (change < 2) {
        move_house(customer, &dice);
    } else if (change == 2) {
        customer->segment++;
    } else if (change == 3) {
        customer->kyc = roll(&dice, 5);
    } else {
        return;
    }
    if (roll(&dice, 10) == 0) {
        Customer slip = *customer;
        slip.house++;
        write_customer(bank, index, &slip, effective, arrival);
        arrival += 2;
    }
    write_customer(bank, index, customer, effective, arrival);
}

void write_customers(Bank *bank)
{
    for (int64_t index = 0; index < customer_count(bank); index++) {
        Dice dice = dice_for(DICE_CUSTOMER, index);
        Customer customer = {.first_name = roll(&dice, 1000)};
        customer.last_name = roll(&dice, 1000);
        customer.segment = roll(&dice, 1000);
        customer.kyc = roll(&dice, 16);
        move_house(&customer, &dice);
        int joined = FOUNDED + roll(&dice, 900);
        write_customer(bank, index, &customer, joined, joined);
        for (int year = 0; year * YEAR_DAYS <= bank->span.until; year++) {
            write_customer_year(bank, index, &customer, year);
        }
    }
}

/* A fifth of the accounts open in 2024 or 2025, and as many close or fall idle. The first is always
 * in use, so that a transaction can always find an account. */
Account account_new(int64_t index)
{
    Dice dice = dice_for(DICE_ACCOUNT_LIFE, index);
    Account account = {.closed = NEVER, .last_used = NEVER};
    bool recent = roll(&dice, 5) == 0 && index > 0;
    account.opened = recent ? roll(&dice, 2 * YEAR_DAYS) : -10 - roll(&dice, 2000);
    account.event = MAX(account.opened, 0) + 10 + roll(&dice, 450);
    account.in_euros = roll(&dice, 4) == 0;
    int story = roll(&dice, 10);
    account.story = story <= STORY_HANDED_OVER ? (Story)story : STORY_NONE;
    int ending = index > 0 ? roll(&dice, 10) : 9;
    if (ending == 0) {
        account.closed = account.event + 10 + roll(&dice, 100);
        account.last_used = account.closed - 1;
    } else if (ending == 1) {
        account.last_used = account.opened + roll(&dice, account.event - account.opened);
    }
    return account;
}

typedef struct {
    int64_t holder, partner, branch;
    const char *type;
    int partner_percent, opening_delay, event_delay;
} Terms;

static Terms terms_of(const Bank *bank, int64_t index)
{
    static const char *const types[] = {"CHECKING", "CHECKING", "SAVINGS", "BUSINESS"};
    static const int shares[] = {50, 40, 33, 25};
    Dice dice = dice_for(DICE_ACCOUNT_TERMS, index);
    int64_t customers = customer_count(bank);
    Terms terms = {.holder = index % customers};
    terms.partner = (terms.holder + 1 + roll(&dice, customers - 1)) % customers;
    terms.branch = roll(&dice, branch_count(bank));
    terms.type = ROLL_ONE_OF(&dice, types);
    terms.partner_percent = ROLL_ONE_OF(&dice, shares);
    terms.opening_delay = roll_delay(&dice);
    terms.event_delay = roll_delay(&dice);
    return terms;
}

/* The account as it stood on `day`. */
static void write_account(Bank *bank, int64_t index, const Terms *terms, int day, int delay)
{
    const Account *account = &bank->accounts[index];
    if (!arrives(bank, day + delay)) {
        return;
    }
    bool handed_over = account->story == STORY_HANDED_OVER && day >= account->event;
    put_account(bank, index);
    put_id(bank, 'C', handed_over ? terms->partner : terms->holder, 8);
    put_id(bank, 'B', terms->branch, 4);
    put_text(bank, terms->type);
    put_text(bank, day < account->closed ? "ACTIVE" : "CLOSED");
    put_date(bank, account->opened);
    if (day < account->closed) {
        put_text(bank, "");
    } else {
        put_date(bank, account->closed);
    }
    put_text(bank, currency_of(account));
    end_row(bank, day, MORNING);
}

void write_accounts(Bank *bank)
{
    for (int64_t index = 0; index < bank->span.accounts; index++) {
        const Account *account = &bank->accounts[index];
        Terms terms = terms_of(bank, index);
        write_account(bank, index, &terms, account->opened, terms.opening_delay);
        if (account->story == STORY_HANDED_OVER) {
            write_account(bank, index, &terms, account->event, terms.event_delay);
        }
        write_account(bank, index, &terms, account->closed, 0);
    }
}

/* The holder's and the partner's shares from `day`. A share of 0 is sent only to end one. */
static void write_shares(Bank *bank, int64_t index, const Terms *terms, int day, int arrival,
                         int partner_percent)
{
    const struct {
        int64_t customer;
        const char *role;
        int percent;
    } owners[] = {
        {terms->holder, "PRIMARY", 100 - partner_percent},
        {terms->partner, partner_percent == 100 ? "PRIMARY" : "JOINT", partner_percent},
    };
    for (size_t owner = 0; owner < G_N_ELEMENTS(owners) && arrives(bank, arrival); owner++) {
        if (owners[owner].percent > 0 || day > bank->accounts[index].opened) {
            put_account(bank, index);
            put_id(bank, 'C', owners[owner].customer, 8);
            put_date(bank, day);
            put_text(bank, owners[owner].role);
            put_int(bank, owners[owner].percent);
            end_row(bank, arrival, MORNING);
        }
    }
}

void write_owners(Bank *bank)
{
    for (int64_t index = 0; index < bank->span.accounts; index++) {
        const Account *account = &bank->accounts[index];
        Terms terms = terms_of(bank, index);
        const struct {
            int before, after;
        } partner_shares[] = {
            [STORY_NONE] = {0, 0},
            [STORY_ALWAYS_JOINT] = {terms.partner_percent, terms.partner_percent},
            [STORY_PARTNER_JOINS] = {0, terms.partner_percent},
            [STORY_PARTNER_LEAVES] = {terms.partner_percent, 0},
            [STORY_HANDED_OVER] = {0, 100},
        };
        int before = partner_shares[account->story].before;
        int after = partner_shares[account->story].after;
        write_shares(bank, index, &terms, account->opened, account->opened + terms.opening_delay,
                     before);
        if (after != before) {
            write_shares(bank, index, &terms, account->event, account->event + terms.event_delay,
                         after);
        }
    }
}
