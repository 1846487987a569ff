/* `on_failure`: a command that gets a failed run's summary as JSON on its standard input. */
#include "pipeline/session.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MICROS = 60 * G_USEC_PER_SEC,
    POLL_MICROS = 5000,
};

IngotError *alert_command(const Pipeline *pipeline, GStrv *arguments)
{
    const IngotValue *given = ingot_value_get(pipeline->document, "on_failure");
    g_auto(GStrv) typed = NULL;
    if (ingot_value_text(given) &&
        !g_shell_parse_argv(ingot_value_text(given), NULL, &typed, NULL)) {
        return ingot_error_at(ingot_error_hint(ingot_error("on_failure is not a command"),
                                               "write it as a list: [program, argument]"),
                              given, 0);
    }
    INGOT_TRY(typed ? NULL : require_kind(given, INGOT_VALUE_LIST, "on_failure"));
    size_t count = typed ? g_strv_length(typed) : ingot_value_count(given);
    GStrv words = *arguments = g_new0(char *, count + 1);
    /* Parameters are filled in after the split, so a value stays one argument. */
    for (size_t i = 0; i < count; i++) {
        g_autoptr(IngotValue) word =
            typed ? ingot_value_new_text(typed[i]) : ingot_value_copy(ingot_value_item(given, i));
        INGOT_TRY(ingot_error_at(parameters_fill(pipeline, word, &words[i]), given, 0));
    }
    if (count && strchr(words[0], '/')) {
        g_autofree char *relative = words[0];
        words[0] = value_path(given, relative);
    }
    return NULL;
}

static void wait_for(GPid child)
{
    int status = 0;
    for (int waited = 0; waitpid(child, &status, WNOHANG) == 0; waited += POLL_MICROS) {
        if (waited == PATIENCE_MICROS) {
            kill(child, SIGKILL);
        }
        g_usleep(POLL_MICROS);
    }
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_check_wait_status(status, &failure)) {
        fprintf(stderr, "on_failure: %s\n", failure->message);
    }
}

void alert_send(const Pipeline *pipeline, const IngotValue *summary)
{
    g_auto(GStrv) arguments = NULL;
    g_autoptr(IngotError) error = alert_command(pipeline, &arguments);
    FILE *input = error || !arguments[0] ? NULL : tmpfile();
    if (!input) {
        return;
    }
    g_autofree char *json = value_to_json(summary);
    fprintf(input, "%s\n", json);
    rewind(input);
    GPid child = 0;
    g_autoptr(GError) failure = NULL;
    if (g_spawn_async_with_fds(NULL, arguments, NULL,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                               fileno(input), STDERR_FILENO, -1, &failure)) {
        wait_for(child);
    } else {
        fprintf(stderr, "on_failure: %s\n", failure->message);
    }
    fclose(input);
}
