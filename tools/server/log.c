#include "server/log.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

IngotError *log_open(const char *path, int *log)
{
    *log = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : STDERR_FILENO;
    return *log < 0 ? ingot_error("cannot write %s: %s", path, g_strerror(errno)) : NULL;
}

IngotValue *log_entry(const char *event)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format_iso8601(now);
    IngotValue *entry = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(entry, "time", time);
    ingot_value_set_text(entry, "event", event);
    return entry;
}

IngotError *log_write(int log, IngotValue *entry)
{
    g_autoptr(IngotValue) consumed = entry;
    g_autofree char *line = ingot_value_to_json(entry);
    size_t length = strlen(line);
    line[length++] = '\n';
    /* A pipe would mix long lines. */
    fcntl(log, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    ssize_t written = 0;
    for (size_t done = 0; done < length && written >= 0; done += written) {
        written = write(log, line + done, length - done);
    }
    int cause = errno;
    fcntl(log, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return written < 0 ? ingot_sql_error(INGOT_SYSTEM_ERROR, "the server cannot write its log: %s",
                                         g_strerror(cause))
                       : NULL;
}
