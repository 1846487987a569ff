#include "command/cluster.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

static IngotError *spawn(const Call *call, const char *master, int socket, GPid *process)
{
    /* As Spark chooses it. */
    const char *python = variable("PYSPARK_DRIVER_PYTHON", variable("PYSPARK_PYTHON", "python3"));
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    const char *words[] = {python, "-m", "ingot.cluster", master, program, NULL};
    g_autofree char *module =
        g_build_filename(ingot_host_shipped_folder(call->host), "python", NULL);
    g_autofree char *path = g_strjoin(":", module, variable("PYTHONPATH", NULL), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PYTHONPATH", path, TRUE);
    g_autoptr(GError) failure = NULL;
    if (g_spawn_async_with_fds(NULL, (char **)words, environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, process,
                               socket, STDERR_FILENO, -1, &failure)) {
        return NULL;
    }
    return ingot_error_usage(
        ingot_error_hint(ingot_error("--cluster needs Python, and cannot start %s", python),
                         "set PYSPARK_PYTHON to one that has PySpark"));
}

IngotError *scheduler_start(const Call *call, Scheduler **scheduler)
{
    const char *master = call_text(call, "cluster");
    master = master ? master : variable("INGOT_CLUSTER", "");
    int64_t partitions = 0;
    INGOT_TRY(call_number(call, "partitions", 1, INGOT_MOST_PARTITIONS, &partitions));
    if (!*master) {
        return partitions ? ingot_error_usage(ingot_error("--partitions needs --cluster")) : NULL;
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return ingot_error("cannot make a socket: %s", g_strerror(errno));
    }
    *scheduler = g_new(Scheduler, 1);
    **scheduler = (Scheduler){{ends[0], (size_t)partitions}, 0};
    IngotError *error = spawn(call, master, ends[1], &(*scheduler)->process);
    close(ends[1]);
    return error;
}

void scheduler_stop(Scheduler *scheduler)
{
    close(scheduler->cluster.socket);
    if (scheduler->process) {
        waitpid(scheduler->process, NULL, 0);
    }
    g_free(scheduler);
}
