/* Credentials from a command that the user names. What it prints, on either stream, is shown
 * nowhere. A command opens a store several times, so the answer is kept for the process. */
#include "remote.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

#define MOST_BYTES (1 << 20)
#define PATIENCE_SECONDS 120
#define EARLY_MICROS (INT64_C(300) * G_USEC_PER_SEC)
#define POLL_MILLIS 50

static struct {
    pthread_mutex_t lock;
    char *command;
    GStrv texts;
    int64_t given_at; /* monotonic */
    int64_t renew_at; /* since 1970 */
} last = {.lock = PTHREAD_MUTEX_INITIALIZER};

static IngotError *read_all(Remote *remote, const char *variable, int pipe, GString *output)
{
    int64_t end = g_get_monotonic_time() + PATIENCE_SECONDS * (int64_t)G_USEC_PER_SEC;
    while (output->len < MOST_BYTES && g_get_monotonic_time() < end) {
        INGOT_TRY(remote_check_stop(remote));
        if (poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, POLL_MILLIS) <= 0) {
            continue;
        }
        char bytes[4096];
        ssize_t count = read(pipe, bytes, sizeof bytes);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return NULL;
        }
        g_string_append_len(output, bytes, MAX(count, 0));
    }
    return ingot_error("the command in %s does not end within %d s and 1 MB", variable,
                       PATIENCE_SECONDS);
}

static IngotError *run(Remote *remote, const char *variable, GString *output)
{
    const char *shell[] = {"/bin/sh", "-c", setting(variable), NULL};
    GPid child = 0;
    int pipe = -1;
    if (!g_spawn_async_with_pipes(NULL, (char **)shell, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL |
                                      G_SPAWN_CLOEXEC_PIPES,
                                  NULL, NULL, &child, NULL, &pipe, NULL, NULL)) {
        return ingot_error("cannot start the command in %s", variable);
    }
    IngotError *error = read_all(remote, variable, pipe, output);
    close(pipe);
    if (error) {
        kill(child, SIGKILL);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (error || status == 0) {
        return error;
    }
    return ingot_error_hint(ingot_error("the command in %s has failed", variable),
                            "run it yourself to see why: its output may hold secrets");
}

static yajl_val member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

/* Microseconds since 1970; INT64_MAX if there is none, and 0 if it is no time. */
static int64_t expiry_of(yajl_val value)
{
    const char *text = YAJL_IS_NUMBER(value) ? value->u.number.r : YAJL_GET_STRING(value);
    int64_t number = 0;
    bool has_zone = false;
    if (!text) {
        return INT64_MAX;
    }
    if (g_ascii_string_to_signed(text, 10, 0, INT64_MAX / G_USEC_PER_SEC, &number, NULL)) {
        return number * G_USEC_PER_SEC;
    }
    return ingot_parse_timestamp(text, strlen(text), &number, &has_zone) ? number : 0;
}

static IngotError *ask(Remote *remote, const CredentialShape *shape)
{
    g_autoptr(GString) output = g_string_new(NULL);
    INGOT_TRY(run(remote, shape->variable, output));
    yajl_val answer = yajl_tree_parse(output->str, NULL, 0);
    g_auto(GStrv) texts = g_new0(char *, G_N_ELEMENTS(shape->keys));
    int64_t expiry = expiry_of(member(answer, shape->expiry));
    const char *lacking = expiry ? NULL : shape->expiry;
    for (size_t i = 0; shape->keys[i]; i++) {
        yajl_val value = member(answer, shape->keys[i]);
        texts[i] = g_strdup(YAJL_IS_STRING(value) ? value->u.string : "");
        lacking = !lacking && i < shape->required && !*texts[i] ? shape->keys[i] : lacking;
    }
    yajl_tree_free(answer);
    if (lacking) {
        return ingot_error("the command in %s prints no JSON with a proper \"%s\"", shape->variable,
                           lacking);
    }
    int64_t now = g_get_real_time();
    int64_t life = MAX(expiry - now, G_USEC_PER_SEC);
    g_free(last.command);
    g_strfreev(last.texts);
    last.command = g_strdup(setting(shape->variable));
    last.texts = g_steal_pointer(&texts);
    last.given_at = g_get_monotonic_time();
    last.renew_at = now + MAX(life - EARLY_MICROS, life / 2);
    return NULL;
}

IngotError *command_credentials(Remote *remote, const CredentialShape *shape, GStrv *texts)
{
    if (!setting(shape->variable)) {
        return ingot_error("%s is no longer set", shape->variable);
    }
    while (pthread_mutex_trylock(&last.lock) != 0) { /* another thread may be running it */
        INGOT_TRY(remote_check_stop(remote));
        g_usleep(1000);
    }
    bool is_due = g_strcmp0(last.command, setting(shape->variable)) != 0 ||
                  g_get_real_time() >= last.renew_at;
    IngotError *error = is_due ? ask(remote, shape) : NULL;
    *texts = error ? NULL : g_strdupv(last.texts);
    pthread_mutex_unlock(&last.lock);
    return error;
}

bool command_was_refused(int64_t since)
{
    pthread_mutex_lock(&last.lock);
    bool is_in_use = last.command != NULL;
    if (last.given_at < since) {
        last.renew_at = 0;
    }
    pthread_mutex_unlock(&last.lock);
    return is_in_use;
}
