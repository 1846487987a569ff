#include "batch/secrets.h"

#include "batch/context.h"
#include "batch/private.h"

#include <openssl/evp.h>

#define FLAGS (G_REGEX_CASELESS | G_REGEX_RAW)
#define IN_QUERY                                                                                   \
    "(?:(?<![\\w.])sig|(?<=[?&])[\\w-]*(?:signature|token|key|secret|password|app_id)|"            \
    "(?<=--|\")[\\w-]*(?:password|_pass|secret|token|(?:api|access|secret)[_-]key))="
#define IN_CONNECTION                                                                              \
    "(?:(?<![a-z])pwd|(?<=[;\"'])\\s*password|\\bpassword(?==\\{)|"                                \
    "(?<=;)\\w*(?:password|secret|token)(?==)) *= *"
#define NO_PARAMETER "(?!\\$\\{)"
/* In braces `}}` is one brace. Where they do not end so, as much is masked as they might hold. */
#define IN_BRACES "\\{(?:[^}]|\\}\\})*+\\}(?=[;\"'\\s]|$)|\\{[^\n]*\\}|\\{[^\n]*"
#define IN_QUOTES "'[^'\n]*;[^'\n]*'|\\\\?\"[^\"\n]*;[^\"\n]*\""
/* In Azure's abfss://container@account that place has no login. */
#define IN_URL "(?:(?<!abfss)://|://(?=[^/?\\s@]*:))\\K[^/?\\s]+(?=@)"
#define CREDENTIAL                                                                                 \
    IN_URL "|" IN_CONNECTION NO_PARAMETER "\\K(?:" IN_BRACES "|" IN_QUOTES                         \
           "|[^;\n]+(?=;)|[^;\n]+?(?=[\"']?(?:, |\\}*\\s*(?:\n|$))))"                              \
           "|" IN_QUERY NO_PARAMETER "\\K[^&\\s\"',}]+"

/* What SQL has in a credential's place to look for one or to make one: wildcards, the parts of a
 * regular expression, and blanks to fill. */
#define PATTERN                                                                                    \
    "^(?:\\\\+.|\\[\\^[^]]*\\]?|\\[[^]]*\\](?=[*+{])|\\(\\?P?<\\w+>|\\{\\d?\\}|"                   \
    "(?<=[]\\w.)])\\{\\d+,?\\d*\\}?|%[sd]|\\$\\d|[]%_*.+?^$(){}|:@ ])*+$"

/* These match a name in lower case, with its words parted by `_`. */
#define LOGIN_NAME                                                                                 \
    "pass_?(word|phrase|code)|passwd|secret(?!ar)|credential|"                                     \
    "(token|pwd|(^|_)(db)?(pass|pw|sas|auth))(_?(\\d+|dev|test|prod|live|old|new))?$|"             \
    "(api|access|auth|app|private|storage|subscription|licen[cs]e)_?key"
#define KEY_NAME "(account|encryption|signing|hmac|master)_?(key|secret)|(^|_)(salt|pepper)$"

enum {
    SHORTEST_INSIDE_WORDS = 6,
    DIGEST_ROUNDS = 50000,
};

static GRegex *credential;

static void compile_credential(void)
{
    credential = g_regex_new(CREDENTIAL, FLAGS, 0, NULL);
}

static int longer_first(const void *a, const void *b)
{
    return (strlen(a) < strlen(b)) - (strlen(a) > strlen(b));
}

void secrets_add(const char *secret)
{
    if (!secret || strstr(SECRET_MASK, secret)) {
        return;
    }
    /* As it is spelt in YAML's two kinds of quotes, and in a URL. */
    g_autoptr(GString) single = g_string_new(secret);
    g_string_replace(single, "'", "''", 0);
    g_autoptr(GString) twice = g_string_new(secret);
    g_string_replace(twice, "\\", "\\\\", 0);
    g_string_replace(twice, "\"", "\\\"", 0);
    g_autofree char *escaped = g_uri_escape_string(secret, NULL, FALSE);
    const char *spellings[] = {secret, single->str, twice->str, escaped};
    Context *root = current_context->root;
    HOLD(&root->lock);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (!g_slist_find_custom(root->secrets, spellings[i], (GCompareFunc)strcmp)) {
            root->secrets =
                g_slist_insert_sorted(root->secrets, g_strdup(spellings[i]), longer_first);
        }
    }
}

/* Errors cut a long value short, and end it with dots. */
static void mask_start(GString *text, const char *secret)
{
    const char *dots = NULL;
    for (size_t end = 0; (dots = strstr(text->str + end, "...")); end += strlen("...")) {
        end = (size_t)(dots - text->str);
        size_t length = MIN(end, strlen(secret));
        while (length >= SHORTEST_INSIDE_WORDS && memcmp(dots - length, secret, length) != 0) {
            length--;
        }
        if (length >= SHORTEST_INSIDE_WORDS) {
            end -= length;
            g_string_insert(g_string_erase(text, (gssize)end, (gssize)length), (gssize)end,
                            SECRET_MASK);
            end += strlen(SECRET_MASK);
        }
    }
}

/* A short one counts only as a word of its own, or no message could be read. */
static void mask_secret(GString *text, const char *secret)
{
    mask_start(text, secret);
    size_t length = strlen(secret);
    const char *found = NULL;
    for (size_t at = 0; (found = strstr(text->str + at, secret));) {
        at = (size_t)(found - text->str);
        bool inside_word = (at && g_ascii_isalnum(found[-1])) || g_ascii_isalnum(found[length]);
        if (inside_word && length < SHORTEST_INSIDE_WORDS) {
            at++;
            continue;
        }
        g_string_insert(g_string_erase(text, (gssize)at, (gssize)length), (gssize)at, SECRET_MASK);
        at += strlen(SECRET_MASK);
    }
}

static gboolean add_mask(const GMatchInfo *match, GString *masked, void *in_sql)
{
    g_autofree char *found = g_match_info_fetch(match, 0);
    bool is_pattern = in_sql && g_regex_match_simple(PATTERN, found, G_REGEX_RAW, 0);
    g_string_append(masked, is_pattern ? found : SECRET_MASK);
    return FALSE;
}

static char *mask_credentials(const char *text, bool in_sql)
{
    static pthread_once_t compiled = PTHREAD_ONCE_INIT;
    if (!strpbrk(text, "=@")) {
        return g_strdup(text);
    }
    pthread_once(&compiled, compile_credential);
    char *masked =
        g_regex_replace_eval(credential, text, -1, 0, 0, add_mask, GINT_TO_POINTER(in_sql), NULL);
    return masked ? masked : g_strdup(SECRET_MASK);
}

static const char *find_closing_quote(const char *quote, bool escapes)
{
    const char *at = quote + 1;
    while (*at && (*at != *quote || at[1] == *quote)) {
        at += *at == *quote || (escapes && *at == '\\' && at[1]) ? 2 : 1;
    }
    return at;
}

/* Comments nest, but a login that is masked already opens none. */
static const char *find_comment_end(const char *start)
{
    const char *at = start + 2;
    for (size_t open = 1; *at; at++) {
        if (at[0] == '/' && at[1] == '*' && strncmp(at + 1, SECRET_MASK "@", 4) != 0) {
            open++;
            at++;
        } else if (at[0] == '*' && at[1] == '/' && --open == 0) {
            break;
        }
    }
    return at;
}

/* Where the literal or the comment that starts at `at` is closed; NULL if none starts there. A bare
 * URL lies in one of a kind that only a source's dialect has. */
static const char *find_prose_end(const char *sql, const char *at)
{
    if (*at == '\'' || *at == '"' || *at == '`') {
        bool is_raw = at > sql && g_ascii_tolower(at[-1]) == 'r' &&
                      (at == sql + 1 || !g_ascii_isalnum(at[-2]));
        return find_closing_quote(at, !is_raw && *at != '`');
    }
    if (at[0] == '-' && at[1] == '-') {
        return at + strcspn(at, "\r\n");
    }
    if (strncmp(at, "://", 3) == 0) {
        return at + strcspn(at, " \r\n");
    }
    return at[0] == '/' && at[1] == '*' ? find_comment_end(at) : NULL;
}

char *secrets_mask_typed(const char *text, bool is_sql)
{
    if (!is_sql) {
        return mask_credentials(text, false);
    }
    GString *masked = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const char *end = find_prose_end(text, at);
        if (end) {
            g_autofree char *prose = g_strndup(at, (size_t)(end - at));
            g_autofree char *shown = mask_credentials(prose, true);
            g_string_append(masked, shown);
            at = end;
        }
        if (*at) {
            g_string_append_c(masked, *at++);
        }
    }
    return g_string_free(masked, FALSE);
}

bool secrets_mask_tree(IngotValue *value, bool is_sql)
{
    bool changed = false;
    if (ingot_value_kind(value) == INGOT_VALUE_TEXT) {
        g_autofree char *clear = value->text;
        value->text = secrets_mask_typed(clear, is_sql);
        changed = !g_str_equal(clear, value->text);
    }
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        changed |= secrets_mask_tree(value->items->pdata[i], is_sql);
    }
    return changed;
}

bool secrets_are_typed_in(const IngotValue *value, bool is_sql)
{
    g_autoptr(IngotValue) copy = ingot_value_copy(value);
    return secrets_mask_tree(copy, is_sql);
}

char *secrets_mask(const char *text)
{
    g_autoptr(GString) masked = g_string_new(text);
    if (current_context) {
        Context *root = current_context->root;
        pthread_mutex_lock(&root->lock);
        for (const GSList *secret = root->secrets; secret; secret = secret->next) {
            mask_secret(masked, secret->data);
        }
        pthread_mutex_unlock(&root->lock);
    }
    return mask_credentials(masked->str, false);
}

SecretKind secrets_kind_by_name(const char *name)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_islower(at[-1]) && g_ascii_isupper(*at)) {
            g_string_append_c(words, '_');
        }
        g_string_append_c(words, g_ascii_isalnum(*at) ? g_ascii_tolower(*at) : '_');
    }
    if (g_regex_match_simple(KEY_NAME, words->str, FLAGS, 0)) {
        return SECRET_KEY;
    }
    return g_regex_match_simple(LOGIN_NAME, words->str, FLAGS, 0) ? SECRET_LOGIN : SECRET_NONE;
}

bool secrets_stands_in(const char *name, const char *text)
{
    g_autofree char *reference = g_strdup_printf("${%s}", name);
    g_autofree char *escaped = g_regex_escape_string(reference, -1);
    g_autofree char *place = g_strdup_printf(
        "(?:" IN_QUERY "|" IN_CONNECTION "\\{?)%s|://[^/?\\s]*%s[^/?\\s]*@", escaped, escaped);
    return strstr(text, reference) && g_regex_match_simple(place, text, FLAGS, 0);
}

char *secrets_digest(const char *name, const char *secret)
{
    unsigned char digest[12];
    PKCS5_PBKDF2_HMAC(secret, -1, (const unsigned char *)name, (int)strlen(name), DIGEST_ROUNDS,
                      EVP_sha256(), sizeof digest, digest);
    return g_base64_encode(digest, sizeof digest);
}
