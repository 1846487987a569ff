#include "batch/secrets.h"

#include <glib.h>
#include <string.h>

#define MASK "***"
#define FLAGS (G_REGEX_CASELESS | G_REGEX_RAW)
#define IN_QUERY                                                                                   \
    "(?:(?<![\\w.])sig|(?<=[?&])[\\w-]*(?:signature|token|key|secret|password|app_id))="
#define IN_CONNECTION "(?:\\bpwd|(?<=[;\"'])\\s*password) *= *"
#define NO_PARAMETER "(?!\\$\\{)"

static char *replace(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

char *secrets_mask(const char *text)
{
    if (!strpbrk(text, "=@")) {
        return g_strdup(text);
    }
    return replace(
        "://\\K[^/?\\s]+(?=@)|" IN_QUERY NO_PARAMETER "\\K[^&\\s\"',}]+|" IN_CONNECTION NO_PARAMETER
        "\\K(?:\\{(?:[^}\n]|\\}\\})*+\\}|[^;\n]+(?=;)|[^;\n]+?(?=[\"']?(?:, |\\}*\\s*(?:\n|$))))",
        text, MASK);
}

/* Whether it is named like a secret, or is filled in where one stands. */
static bool is_secret(const char *name, const IngotValue *texts)
{
    g_autofree char *reference = g_strdup_printf("${%s}", name);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *place = g_strdup_printf("(?:" IN_QUERY "|" IN_CONNECTION "\\{?)\\$\\{%s\\}|"
                                             "://[^/?\\s]*\\$\\{%s\\}[^/?\\s]*@",
                                             escaped, escaped);
    for (size_t i = 0; i < ingot_value_count(texts); i++) {
        const char *text = ingot_value_text(ingot_value_item(texts, i));
        if (strstr(text, reference) && g_regex_match_simple(place, text, FLAGS, 0)) {
            return true;
        }
    }
    return g_regex_match_simple("(^|_)(password|pwd|secret|token|sas|api_?key)$", name, FLAGS, 0);
}

char *secrets_mask_parameter(const char *name, const char *value, const IngotValue *texts)
{
    if (*value && is_secret(name, texts)) {
        return g_strdup(MASK);
    }
    g_autofree char *bare =
        strstr(value, "://") ? replace("(?<=://)[^/?]*@|\\?.*", value, "") : g_strdup(value);
    return secrets_mask(bare);
}

IngotValue *secrets_mask_texts(const IngotValue *texts, const IngotValue *parameters)
{
    IngotValue *masked = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(GPtrArray) secrets = g_ptr_array_new();
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        const char *value = ingot_value_text(ingot_value_item(parameters, i));
        if (strlen(value) > strlen(MASK) && is_secret(ingot_value_key(parameters, i), texts)) {
            g_ptr_array_add(secrets, (char *)value);
        }
    }
    for (size_t i = 0; i < ingot_value_count(texts); i++) {
        g_autofree char *plain = secrets_mask(ingot_value_text(ingot_value_item(texts, i)));
        g_autoptr(GString) text = g_string_new(plain);
        for (guint j = 0; j < secrets->len; j++) {
            g_string_replace(text, secrets->pdata[j], MASK, 0); /* a default, or an environment's */
        }
        ingot_value_set_text(masked, ingot_value_key(texts, i), text->str);
    }
    return masked;
}
