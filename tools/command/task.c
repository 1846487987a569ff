/* ingot task: what a cluster's executor runs. */
#include <errno.h>
#include <ingot/host/cluster.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "command/cli.h"

static void set_variable(const char *name, const char *value)
{
    g_setenv(name, value, TRUE);
}

static IngotError *do_task(const Call *call)
{
    if (isatty(STDIN_FILENO)) {
        return ingot_error_usage(ingot_error("a task takes its ticket from `ingot run --cluster`"));
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* nobody would take its manifest */
    g_autoptr(GString) ticket = g_string_new(NULL);
    char buffer[1 << 16];
    for (size_t got; (got = fread(buffer, 1, sizeof buffer, stdin)) > 0;) {
        g_string_append_len(ticket, buffer, (gssize)got);
    }
    /* What a stage prints must not get into the manifest. */
    int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    g_autofree void *manifest = NULL;
    size_t size = 0;
    IngotError *error =
        ingot_task_run(call->host, ticket->str, ticket->len, set_variable, &manifest, &size);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    if (!error && fwrite(manifest, 1, size, stdout) != size) {
        return ingot_error("cannot write the output: %s", g_strerror(errno));
    }
    return error;
}

COMMAND(task, .name = "task", .summary = "Do one task of a run on a cluster",
        .help = "The executors of `ingot run --cluster` start it. It reads a ticket from standard\n"
                "input, adds files to the lake, and prints a manifest of them.",
        .writes = true, .run = do_task)
