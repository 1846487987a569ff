/* The driver's end of the socket to a scheduler. python/ingot/cluster.py describes the frames. */
#include "cluster/internal.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

enum {
    LEAST_ROWS = 250000,
    POLL_MILLIS = 100,
};

static IngotError *transfer(const Cluster *cluster, void *data, size_t size, bool sends)
{
    for (size_t done = 0; done < size;) {
        IngotError *interrupted = ingot_check_interrupt();
        if (interrupted) {
            shutdown(cluster->socket, SHUT_RDWR); /* which ends the job */
            return interrupted;
        }
        if (poll(&(struct pollfd){cluster->socket, sends ? POLLOUT : POLLIN, 0}, 1, POLL_MILLIS) <=
            0) {
            continue;
        }
        char *at = (char *)data + done;
        ssize_t moved = sends ? send(cluster->socket, at, size - done, MSG_NOSIGNAL | MSG_DONTWAIT)
                              : recv(cluster->socket, at, size - done, MSG_DONTWAIT);
        if (moved == 0 || (moved < 0 && errno != EINTR && errno != EAGAIN)) {
            return ingot_error_hint(ingot_error("the cluster's scheduler has ended"),
                                    "it may have said why on standard error");
        }
        done += (size_t)MAX(moved, 0);
    }
    return NULL;
}

static IngotError *send_frame(const Cluster *cluster, const void *data, size_t size)
{
    uint64_t length = GUINT64_TO_LE(size);
    INGOT_TRY(transfer(cluster, &length, sizeof length, true));
    return transfer(cluster, (void *)data, size, true);
}

static IngotError *send_bytes(const Cluster *cluster, GBytes *bytes)
{
    return send_frame(cluster, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static IngotError *send_header(const Cluster *cluster, const IngotValue *header)
{
    g_autofree char *json = ingot_value_to_json(header);
    return send_frame(cluster, json, strlen(json));
}

/* The rest of a reply that is no error. */
static IngotError *receive(const Cluster *cluster, GString *reply)
{
    uint64_t length = 0;
    INGOT_TRY(transfer(cluster, &length, sizeof length, false));
    g_string_set_size(reply, GUINT64_FROM_LE(length));
    INGOT_TRY(transfer(cluster, reply->str, reply->len, false));
    char tag = *reply->str;
    g_string_erase(reply, 0, MIN(reply->len, 1));
    return tag == 'K' ? NULL : ingot_error("%s", reply->str);
}

IngotError *scheduler_slots(Cluster *cluster, size_t *slots)
{
    g_autoptr(IngotValue) header = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(GString) reply = g_string_new(NULL);
    ingot_value_set_int(header, "count", 0);
    HOLD(&cluster->lock);
    INGOT_TRY(send_header(cluster, header));
    INGOT_TRY(receive(cluster, reply));
    *slots = g_ascii_strtoull(reply->str, NULL, 10);
    return NULL;
}

IngotError *scheduler_run(Cluster *cluster, const Build *build, GBytes *common,
                          const IngotValue *own, IngotValue **manifests)
{
    size_t count = ingot_value_count(own);
    g_autoptr(IngotValue) header = plugin_set_describe(build->session->plugins);
    ingot_value_set_int(header, "count", (int64_t)count);
    ingot_value_set_text(header, "table", build->table->name);
    ingot_value_set_int(header, "memory", (int64_t)ingot_memory_limit());
    value_set_boolean(header, "has_url", build_has_url(build));

    HOLD(&cluster->lock);
    INGOT_TRY(send_header(cluster, header));
    INGOT_TRY(send_bytes(cluster, common));
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GBytes) packed = value_pack(ingot_value_item(own, i));
        INGOT_TRY(send_bytes(cluster, packed));
    }
    *manifests = ingot_value_new(INGOT_VALUE_LIST);
    g_autoptr(GString) reply = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        IngotValue *manifest = NULL;
        g_autoptr(IngotError) error = receive(cluster, reply);
        error = error ? error : value_unpack(reply->str, reply->len, &manifest);
        manifest =
            ingot_value_append(*manifests, manifest ? manifest : ingot_value_new(INGOT_VALUE_MAP));
        if (error) {
            ingot_value_set(manifest, "error", ingot_value_of_error(error));
        }
    }
    return ingot_check_interrupt();
}

static IngotError *read_variable(const char *name, uint64_t most, uint64_t *number)
{
    const char *text = g_getenv(name);
    if (text && *text && !g_ascii_string_to_unsigned(text, 10, 1, most, number, NULL)) {
        return ingot_error("%s must be a whole number from 1 to %" G_GUINT64_FORMAT, name, most);
    }
    return NULL;
}

static IngotError *greet(Cluster *cluster)
{
    uint64_t partitions = 0;
    INGOT_TRY(read_variable("INGOT_SPREAD_FROM", UINT32_MAX, &cluster->least_rows));
    INGOT_TRY(read_variable("INGOT_PARTITIONS", INGOT_MOST_PARTITIONS, &partitions));
    cluster->partitions = cluster->partitions ? cluster->partitions : partitions;
    if (cluster->partitions > INGOT_MOST_PARTITIONS) {
        return ingot_error("a table has at most %d partitions", INGOT_MOST_PARTITIONS);
    }
    g_autoptr(GString) greeting = g_string_new(NULL);
    return receive(cluster, greeting);
}

IngotError *cluster_open(const IngotCluster *options, Cluster **cluster)
{
    *cluster = g_new(Cluster, 1);
    **cluster = (Cluster){.spreader = {spread_run},
                          .socket = options->socket,
                          .partitions = options->partitions,
                          .least_rows = LEAST_ROWS};
    pthread_mutex_init(&(*cluster)->lock, NULL);
    return ingot_error_usage(greet(*cluster));
}

void cluster_close(Cluster *cluster)
{
    pthread_mutex_destroy(&cluster->lock);
    g_free(cluster);
}
