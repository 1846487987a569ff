#include "server/users.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/scram.h"

struct Users {
    char *path;
    char *lake;
    IngotValue *file;
    int descriptor; /* stays open, so that no later file gets its inode */
    struct stat status;
};

Users *users_new(const char *path, const char *lake)
{
    return g_memdup2(&(Users){.path = g_strdup(path), .lake = g_strdup(lake), .descriptor = -1},
                     sizeof(Users));
}

static void forget(Users *users)
{
    g_clear_pointer(&users->file, ingot_value_free);
    if (users->descriptor >= 0) {
        close(users->descriptor);
        users->descriptor = -1;
    }
}

void users_free(Users *users)
{
    forget(users);
    g_free(users->path);
    g_free(users->lake);
    g_free(users);
}

static IngotError *cannot(const char *verb, const char *path)
{
    return ingot_error("cannot %s %s: %s", verb, path, g_strerror(errno));
}

IngotError *open_private(const char *path, int *descriptor)
{
    struct stat status;
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0 || fstat(*descriptor, &status) != 0) {
        return cannot("read", path);
    }
    if (S_ISREG(status.st_mode) && !(status.st_mode & (S_IRWXG | S_IRWXO))) {
        return NULL;
    }
    close(*descriptor);
    *descriptor = -1;
    return S_ISREG(status.st_mode)
               ? ingot_error_hint(ingot_error("others can read or write %s", path),
                                  "run chmod 600 on it")
               : ingot_error("%s is not a file", path);
}

/* With links followed, also for a file that is not there yet. */
static char *real_path(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (real || g_str_equal(folder, path)) {
        return real ? real : g_strdup(path);
    }
    g_autofree char *real_folder = real_path(folder);
    g_autofree char *name = g_path_get_basename(path);
    return g_canonicalize_filename(name, g_path_is_absolute(real_folder) ? real_folder : NULL);
}

/* A lake gets copied, cloned and shared. */
static IngotError *check_place(const Users *users)
{
    g_autofree char *lake = real_path(users->lake);
    g_autofree char *folder = real_path(users->path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_autofree char *log = g_strconcat(folder, "/log/latest.commit", NULL);
        if (g_str_equal(folder, lake) || access(log, F_OK) == 0) {
            return ingot_error_hint(ingot_error("%s lies in the lake %s", users->path, folder),
                                    "keep the file of users outside it");
        }
    }
    return NULL;
}

static bool is_valid(const IngotValue *file)
{
    const IngotValue *map = ingot_value_get(file, "users");
    bool valid = ingot_value_get_text(file, "secret") && ingot_value_kind(map) == INGOT_VALUE_MAP;
    for (size_t i = 0; valid && i < ingot_value_count(map); i++) {
        const IngotValue *user = ingot_value_item(map, i);
        const IngotValue *attributes = ingot_value_get(user, "attributes");
        valid = ingot_value_get_text(user, "role") &&
                ingot_value_kind(attributes) == INGOT_VALUE_MAP &&
                scram_verifiers_are_valid(ingot_value_get(user, "verifiers"));
        for (size_t j = 0; valid && j < ingot_value_count(attributes); j++) {
            valid = ingot_value_text(ingot_value_item(attributes, j));
        }
    }
    return valid;
}

static IngotError *load(Users *users)
{
    forget(users);
    INGOT_TRY(check_place(users));
    INGOT_TRY(open_private(users->path, &users->descriptor));
    if (fstat(users->descriptor, &users->status) != 0) {
        return cannot("read", users->path);
    }
    g_autofree char *text = g_malloc0(users->status.st_size + 1);
    if (read(users->descriptor, text, users->status.st_size) < 0) {
        return cannot("read", users->path);
    }
    /* The parser's own error might quote a verifier. */
    g_autoptr(IngotValue) file = NULL;
    g_autoptr(IngotError) unread = *text ? ingot_yaml_parse(users->path, text, &file) : NULL;
    if (*text && (unread || !is_valid(file))) {
        return ingot_error_hint(ingot_error("%s is no file of users", users->path),
                                "`ingot user add` makes one");
    }
    users->file = g_steal_pointer(&file);
    return NULL;
}

static bool is_unchanged(const Users *users)
{
    const struct stat *then = &users->status;
    struct stat now;
    return users->file && stat(users->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino && now.st_size == then->st_size &&
           now.st_mode == then->st_mode && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

IngotError *users_read(Users *users, const IngotValue **file)
{
    if (!is_unchanged(users)) {
        INGOT_TRY(load(users));
    }
    *file = users->file;
    return *file ? NULL
                 : ingot_error_hint(ingot_error("%s is empty", users->path),
                                    "`ingot user add` fills it");
}

/* The owner stays, so that root can add a user to a service's file. */
static IngotError *store(const Users *users, const char *path, int folder)
{
    g_autofree char *text = ingot_value_to_json(users->file);
    size_t length = strlen(text);
    text[length++] = '\n';
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (file < 0) {
        return cannot("write", path);
    }
    errno = ENOSPC; /* what a short write means */
    bool stored = write(file, text, length) == (ssize_t)length &&
                  (users->descriptor < 0 || fchown(file, users->status.st_uid, -1) == 0) &&
                  fsync(file) == 0 && rename(draft, path) == 0 && fsync(folder) == 0;
    IngotError *error = stored ? NULL : cannot("write", path);
    if (!stored) {
        unlink(draft);
    }
    close(file);
    return error;
}

static IngotError *change_locked(Users *users, const char *path, int folder, UsersChange change,
                                 void *context)
{
    INGOT_TRY(access(path, F_OK) == 0 ? load(users) : check_place(users));
    if (!users->file) {
        g_autofree char *secret = scram_random_text();
        users->file = ingot_value_new(INGOT_VALUE_MAP);
        ingot_value_set_text(users->file, "secret", secret);
    }
    g_autoptr(IngotValue) map =
        ingot_value_copy(value_child(users->file, "users", INGOT_VALUE_MAP));
    INGOT_TRY(change(&map, context));
    ingot_value_set(users->file, "users", g_steal_pointer(&map));
    return store(users, path, folder);
}

IngotError *users_change(Users *users, UsersChange change, void *context)
{
    /* The lock is the folder's, as the file is replaced. */
    g_autofree char *path = real_path(users->path);
    g_autofree char *parent = g_path_get_dirname(path);
    int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return cannot("write", users->path);
    }
    IngotError *error = flock(folder, LOCK_EX) == 0
                            ? change_locked(users, path, folder, change, context)
                            : cannot("lock", parent);
    close(folder);
    forget(users);
    return error;
}
