/* The calls that take one request, or one for each page. */
#include "remote.h"

#include <inttypes.h>

IngotError *objects_stat(IngotStore *store, const char *path, IngotObject *object)
{
    g_auto(Request) request = {.method = "HEAD", .path = path};
    INGOT_TRY(remote_send_if_there((Remote *)store, &request));
    *object = request.object.exists ? request.object : (IngotObject){0};
    return NULL;
}

IngotError *objects_read(IngotStore *store, const char *path, const char *etag, IngotRange range,
                         void *data)
{
    if (range.size == 0) {
        return NULL;
    }
    g_autofree char *bytes =
        g_strdup_printf("range:bytes=%" PRIu64 "-%" PRIu64, range.at, range.at + range.size - 1);
    g_autofree char *condition = etag ? g_strdup_printf("if-match:\"%s\"", etag) : NULL;
    g_auto(Request) request = {
        .method = "GET", .path = path, .headers = {bytes, condition}, .into = data, .range = range};
    g_autoptr(IngotError) error = remote_send((Remote *)store, &request);
    /* By the answer's own tag too, for a store that ignores the condition. */
    if (etag && (request.status == 412 || (!error && strcmp(request.object.etag, etag) != 0))) {
        return ingot_error_hint(ingot_error("%s changed after it was listed", path), "run again");
    }
    return g_steal_pointer(&error);
}

IngotError *objects_load(IngotStore *store, const char *path, void **data, size_t *size)
{
    g_auto(Request) request = {.method = "GET", .path = path};
    *data = NULL;
    INGOT_TRY(remote_send_if_there((Remote *)store, &request));
    if (request.object.exists) {
        *size = request.reply_size;
        *data = request.reply ? g_steal_pointer(&request.reply) : ingot_alloc(0);
    }
    return NULL;
}

IngotError *objects_remove(IngotStore *store, const char *path)
{
    g_auto(Request) request = {.method = "DELETE", .path = path};
    return remote_send_if_there((Remote *)store, &request);
}

Request put_request(const Remote *remote, const char *path, const void *data, size_t size)
{
    return (Request){.method = "PUT",
                     .path = path,
                     .headers = {remote->service->put_header},
                     .body = data,
                     .size = size};
}

IngotError *objects_put(IngotStore *store, const char *path, const void *data, size_t size,
                        bool *created)
{
    g_auto(Request) request = put_request((Remote *)store, path, data, size);
    request.headers[1] = created ? "if-none-match:*" : NULL;
    g_autoptr(IngotError) error = remote_send((Remote *)store, &request);
    if (created) {
        *created = !error;
    }
    if (!created || !error) {
        return g_steal_pointer(&error);
    }
    /* Even a first try's refusal may answer a repeat that was made on the way. */
    ingot_autofree void *found = NULL;
    size_t found_size = 0;
    g_autoptr(IngotError) unread = objects_load(store, path, &found, &found_size);
    if (found) {
        *created = found_size == size && memcmp(found, data, size) == 0;
        return NULL;
    }
    /* It was another's, and has been removed since. Azure's status for that is 409. */
    bool was_there = request.status == 412 || g_str_equal(request.code, "BlobAlreadyExists");
    if (was_there && !unread) {
        return NULL;
    }
    if (!was_there && request.status / 100 == 4 && request.tries == 1) {
        return g_steal_pointer(&error);
    }
    return ingot_error("%s; %s may have been written all the same",
                       ingot_error_message(was_there ? unread : error), path);
}

/* ---- Listings ---- */

void page_add(GArray *page, char *key, IngotObject object)
{
    object.exists = true;
    g_array_append_vals(page, &(Listed){key, object}, key != NULL);
}

static void listed_clear(void *listed)
{
    g_free(((Listed *)listed)->key);
}

static IngotError *visit_page(const GArray *page, const char *folder, bool deep,
                              IngotObjectVisit visit, void *context)
{
    for (size_t i = 0; i < page->len; i++) {
        const Listed *listed = &g_array_index(page, Listed, i);
        if (!g_str_has_prefix(listed->key, folder)) {
            continue;
        }
        /* Some tools keep an empty object for each folder, with a slash at its end. */
        const char *rest = listed->key + strlen(folder);
        bool has_slash = g_str_has_suffix(rest, "/");
        g_autofree char *name = g_strndup(rest, strlen(rest) - has_slash);
        if (*name && !(deep && (has_slash || listed->object.is_folder))) {
            INGOT_TRY(visit(name, &listed->object, context));
        }
    }
    return NULL;
}

IngotError *objects_list(IngotStore *store, const char *folder, const char *start, unsigned flags,
                         IngotObjectVisit visit, void *context)
{
    Remote *remote = (Remote *)store;
    const char *key = remote_key(remote, folder);
    if (!key) {
        return ingot_error("%s is not in %s", folder, remote->root);
    }
    g_autofree char *inside =
        g_strconcat(key, !*key || g_str_has_suffix(key, "/") ? "" : "/", NULL);
    g_autofree char *prefix = g_strconcat(inside, start, NULL);
    g_autoptr(GHashTable) markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *marker = "";
    do {
        g_autofree char *query =
            remote->service->list_query(prefix, flags & INGOT_LIST_DEEP, marker);
        g_auto(Request) request = {.method = "GET",
                                   .path = folder,
                                   .is_of_bucket = true,
                                   .query = query,
                                   .answer = remote->service->listing};
        IngotError *error = remote_send(remote, &request);
        if (request.status == 404) {
            ingot_error_hint(error, "%s must exist", remote->root);
        }
        INGOT_TRY(error);
        g_autoptr(GArray) page = g_array_new(false, false, sizeof(Listed));
        g_array_set_clear_func(page, listed_clear);
        char *next = remote->service->read_page(xmlDocGetRootElement(request.document), page);
        if (!next || !g_hash_table_add(markers, next)) {
            return ingot_error("the pages of the list of %s do not follow one another", folder);
        }
        INGOT_TRY(visit_page(page, inside, flags & INGOT_LIST_DEEP, visit, context));
        marker = next;
    } while (*marker);
    return NULL;
}
