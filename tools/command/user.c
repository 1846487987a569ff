/* ingot user: who may connect to `ingot serve`. */
#include <termios.h>
#include <unistd.h>

#include "command/cli.h"
#include "server/scram.h"
#include "server/users.h"

enum {
    LONGEST_PASSWORD = 1024,
};

typedef struct {
    const char *name;
    IngotValue *fields; /* to set */
} Edit;

static IngotError *open_users(const Call *call, Users **users)
{
    if (!call_text(call, "users")) {
        return ingot_error_usage(ingot_error("name the file of users with --users"));
    }
    *users = users_new(call_text(call, "users"), call_lake_path(call, NULL));
    return NULL;
}

static IngotError *check_text(const char *what, const char *text, size_t least)
{
    bool valid = g_utf8_validate(text, -1, NULL) && strlen(text) >= least;
    for (const char *at = text; valid && *at; at = g_utf8_next_char(at)) {
        valid = !g_unichar_iscntrl(g_utf8_get_char(at));
    }
    return valid
               ? NULL
               : ingot_error_usage(ingot_error("%s must be text with no control characters", what));
}

/* One line, which a terminal does not show. */
static IngotError *read_password(IngotValue *fields)
{
    struct termios shown;
    bool is_terminal = tcgetattr(STDIN_FILENO, &shown) == 0;
    if (is_terminal) {
        struct termios hidden = shown;
        hidden.c_lflag = (hidden.c_lflag & ~ECHO) | ECHONL;
        tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
        fputs("Password: ", stderr);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (int byte; line->len <= LONGEST_PASSWORD && (byte = getchar()) != EOF && byte != '\n';) {
        g_string_append_c(line, (char)byte);
    }
    if (is_terminal) {
        tcsetattr(STDIN_FILENO, TCSANOW, &shown);
    }
    bool fits = line->len <= LONGEST_PASSWORD && strlen(line->str) == line->len;
    g_string_truncate(line, line->len - g_str_has_suffix(line->str, "\r"));
    const char *password = line->str + (g_str_has_prefix(line->str, "\uFEFF") ? 3 : 0);
    if (!fits || !*password) {
        return ingot_error_usage(
            ingot_error("standard input must have a password of 1 to %d bytes, as a line of text",
                        LONGEST_PASSWORD));
    }
    ingot_value_set(fields, "verifiers", scram_verifiers(password));
    return NULL;
}

static IngotError *change(const Call *call, UsersChange how, IngotValue *fields)
{
    g_autoptr(Users) users = NULL;
    INGOT_TRY(open_users(call, &users));
    return users_change(users, how, &(Edit){call->arguments[0], fields});
}

static IngotError *require_user(const IngotValue *map, const char *name)
{
    return ingot_value_get(map, name)
               ? NULL
               : ingot_error_usage(
                     suggest_key(ingot_error("there is no user \"%s\"", name), name, map));
}

static IngotError *insert(IngotValue **map, void *context)
{
    const Edit *edit = context;
    if (ingot_value_get(*map, edit->name)) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("there is a user \"%s\" already", edit->name),
                             "`ingot user change` gives another role or other attributes"));
    }
    value_set_copy(*map, edit->name, edit->fields);
    return NULL;
}

/* Those of the role and the attributes that are given. */
static IngotError *read_rights(const Call *call, IngotValue *fields)
{
    const char *role = call_text(call, "role");
    if (role) {
        INGOT_TRY(check_text("a role", role, 1));
        ingot_value_set_text(fields, "role", role);
    }
    for (const char *const *given = call_list(call, "attribute"); given && *given; given++) {
        INGOT_TRY(check_text("an attribute", *given, 0));
    }
    return call_list(call, "attribute")
               ? call_attributes(call, value_child(fields, "attributes", INGOT_VALUE_MAP))
               : NULL;
}

static IngotError *add_user(const Call *call)
{
    if (!call_text(call, "role")) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("a user needs a --role"),
                             "a pipeline's `access` says what each role may read"));
    }
    INGOT_TRY(check_text("a user's name", call->arguments[0], 1));
    if (strlen(call->arguments[0]) > LONGEST_USER_NAME) {
        return ingot_error_usage(
            ingot_error("a user's name may have at most %d bytes", LONGEST_USER_NAME));
    }
    g_autoptr(IngotValue) fields = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(read_rights(call, fields));
    value_child(fields, "attributes", INGOT_VALUE_MAP);
    INGOT_TRY(read_password(fields));
    return change(call, insert, fields);
}

static IngotError *update(IngotValue **map, void *context)
{
    const Edit *edit = context;
    INGOT_TRY(require_user(*map, edit->name));
    value_copy_keys(value_child(*map, edit->name, INGOT_VALUE_MAP), edit->fields,
                    "role attributes verifiers");
    return NULL;
}

static IngotError *set_password(const Call *call)
{
    g_autoptr(IngotValue) fields = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(read_password(fields));
    return change(call, update, fields);
}

static IngotError *change_user(const Call *call)
{
    g_autoptr(IngotValue) fields = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(read_rights(call, fields));
    return ingot_value_count(fields)
               ? change(call, update, fields)
               : ingot_error_usage(ingot_error("give a --role, or each --attribute, or both"));
}

static IngotError *leave_out(IngotValue **map, void *context)
{
    const Edit *edit = context;
    INGOT_TRY(require_user(*map, edit->name));
    g_autoptr(IngotValue) all = *map;
    *map = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_value_count(all); i++) {
        if (!g_str_equal(ingot_value_key(all, i), edit->name)) {
            value_set_copy(*map, ingot_value_key(all, i), ingot_value_item(all, i));
        }
    }
    return NULL;
}

static IngotError *remove_user(const Call *call)
{
    return change(call, leave_out, NULL);
}

static IngotError *list_users(const Call *call)
{
    g_autoptr(Users) users = NULL;
    const IngotValue *file = NULL;
    INGOT_TRY(open_users(call, &users));
    INGOT_TRY(users_read(users, &file));
    const IngotValue *map = ingot_value_get(file, "users");
    g_autoptr(IngotValue) rows = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(map); i++) {
        IngotValue *row =
            value_copy_keys(value_append_map(rows), ingot_value_item(map, i), "role attributes");
        ingot_value_set_text(row, "user", ingot_value_key(map, i));
    }
    return print_values(call, "user, role, attributes", rows);
}

#define USERS_FLAG                                                                                 \
    {                                                                                              \
        "users", FLAG_TEXT, "FILE", "The file of users, outside the lake", 0                       \
    }

static const Flag FLAGS[] = {USERS_FLAG, {0}};
static const Flag RIGHTS_FLAGS[] = {
    USERS_FLAG,
    {"role", FLAG_ONCE, "ROLE", "The role whose policy says what the user sees", 0},
    {"attribute", FLAG_LIST, "NAME=VALUE", "A value for that policy's user_attribute", 0},
    {0},
};

COMMAND(user_add, .name = "user add", .arguments = "NAME", .least = 1, .most = 1,
        .summary = "Let a user connect to the server",
        .help =
            "The password is the first line of standard input. The file gets only a SCRAM-SHA-256\n"
            "verifier of it, and is made if it is not there.",
        .flags = RIGHTS_FLAGS, .run = add_user)
COMMAND(user_change, .name = "user change", .arguments = "NAME", .least = 1, .most = 1,
        .summary = "Give a user another role, or other attributes",
        .help =
            "Attributes that are given replace all that the user had. The password stays, and the\n"
            "user's open connections end at their next statement.",
        .flags = RIGHTS_FLAGS, .run = change_user)
COMMAND(user_list, .name = "user list", .summary = "List the server's users", .flags = FLAGS,
        .run = list_users)
COMMAND(user_password, .name = "user password", .arguments = "NAME", .least = 1, .most = 1,
        .summary = "Give a user a new password, from standard input",
        .help = "The user's open connections end at their next statement.", .flags = FLAGS,
        .run = set_password)
COMMAND(user_remove, .name = "user remove", .arguments = "NAME", .least = 1, .most = 1,
        .summary = "Remove a user",
        .help = "The user's open connections end at their next statement.", .flags = FLAGS,
        .run = remove_user)
