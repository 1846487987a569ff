/* Holds a store to <ingot/store.h>: store_calls LOCATION, where nothing is yet. */
#include <ingot/autoptr.h>
#include <ingot/store.h>
#include <string.h>

#define LARGE_BYTES (((size_t)8 << 20) + 12345)
#define OK(call) check_ok(call, #call)

/* In the order of their bytes. */
static const char *const NAMES[] = {"a b+c.csv", "a%20&=?#;'\"<>.csv", "deep/er/é ~*(1)!", "z"};

static IngotStore *store;
static const IngotStoreKind *kind;
static const char *root;

static void check_ok(IngotError *error, const char *call)
{
    if (error) {
        g_error("%s: %s", call, ingot_error_text(error));
    }
}

static void check_fails(IngotError *error, const char *words)
{
    g_assert_nonnull(error);
    g_assert_nonnull(strstr(ingot_error_text(error), words));
    ingot_error_free(error);
}

static char *path_of(const char *name)
{
    return g_strjoin("/", root, name, NULL);
}

static IngotError *note(const char *name, const IngotObject *object, void *context)
{
    g_autofree char *path = path_of(name);
    IngotObject alone = *object;
    if (!object->is_folder) {
        OK(kind->stat(store, path, &alone));
        g_assert_cmpint(ABS(object->modified - g_get_real_time()), <, 3600.0 * G_USEC_PER_SEC);
    }
    g_assert_cmpstr(alone.etag, ==, object->etag);
    g_assert_cmpuint(alone.size, ==, object->size);
    GList **names = context;
    *names = g_list_insert_sorted(*names, g_strconcat(name, object->is_folder ? "/" : "", NULL),
                                  (GCompareFunc)strcmp);
    return NULL;
}

static void check_list(const char *start, unsigned flags, const char *const *wanted, size_t count)
{
    GList *names = NULL;
    OK(kind->list(store, root, start, flags, note, (void *)&names));
    g_assert_cmpuint(g_list_length(names), ==, count);
    for (size_t i = 0; i < count; i++) {
        g_assert_cmpstr(g_list_nth_data(names, i), ==, wanted[i]);
    }
    g_list_free_full(names, g_free);
}

static void check_holds(const char *path, const void *wanted, size_t wanted_size)
{
    ingot_autofree void *data = NULL;
    size_t size = 0;
    OK(kind->load(store, path, &data, &size));
    g_assert_true((data != NULL) == (wanted != NULL));
    g_assert_true(!data || (size == wanted_size && memcmp(data, wanted, size) == 0));
}

static void check_names(void)
{
    check_list("", 0, NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *path = path_of(NAMES[i]);
        check_holds(path, NULL, 0);
        OK(kind->put(store, path, "abc", i, NULL));
        check_holds(path, "abc", i);
    }
    check_list("", INGOT_LIST_DEEP, NAMES, 4);
    check_list("", 0, (const char *[]){NAMES[0], NAMES[1], "deep/", "z"}, 4);
    check_list("a b+", 0, NAMES, 1);
    check_list("a%20&=?", INGOT_LIST_DEEP, NAMES + 1, 1);
}

static void check_conditions(void)
{
    g_autofree char *path = path_of("once");
    bool created = false;
    OK(kind->put(store, path, "first", 5, &created));
    g_assert_true(created);
    OK(kind->put(store, path, "other", 5, &created));
    g_assert_false(created);
    IngotObject object;
    char text[16] = "";
    OK(kind->stat(store, path, &object));
    OK(kind->read(store, path, object.etag, (IngotRange){1, 3}, text));
    g_assert_cmpstr(text, ==, "irs");
    check_fails(kind->read(store, path, NULL, (IngotRange){3, 5}, text), "cut short");
    OK(kind->put(store, path, "third", 5, NULL));
    check_fails(kind->read(store, path, object.etag, (IngotRange){1, 3}, text), "changed");
    OK(kind->remove(store, path));
    OK(kind->remove(store, path));
    OK(kind->stat(store, path, &object));
    g_assert_false(object.exists);
    check_fails(kind->read(store, path, NULL, (IngotRange){0, 1}, text), "once");
}

static void check_upload(void)
{
    g_autofree char *path = path_of("large");
    g_autofree char *data = g_malloc(LARGE_BYTES);
    for (size_t i = 0; i < LARGE_BYTES; i++) {
        data[i] = (char)(i % 251);
    }
    for (int keep = 0; keep < 2; keep++) {
        void *upload = NULL;
        OK(kind->upload_start(store, path, &upload));
        OK(kind->upload_write(upload, data, 1000));
        OK(kind->upload_write(upload, data + 1000, LARGE_BYTES - 1000));
        check_holds(path, NULL, 0);
        OK(kind->upload_end(upload, keep));
    }
    check_holds(path, data, LARGE_BYTES);
}

int main(G_GNUC_UNUSED int count, char **arguments)
{
    root = arguments[1];
    OK(ingot_store_open(root, &store));
    kind = store->kind;
    check_names();
    check_conditions();
    check_upload();
    ingot_store_unref(store);
    return 0;
}
