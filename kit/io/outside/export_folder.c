#include "export_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OPEN_FOLDERS 16

IngotError *folder_foreign(const char *path)
{
    return ingot_error_hint(
        ingot_error("the folder is replaced whole, but it holds %s, which no export wrote", path),
        "name a new or empty folder");
}

IngotError *folder_check_own(const char *folder, const char *part)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);
    if (!listing) {
        return failure->code == G_FILE_ERROR_NOENT ? NULL : ingot_error("%s", failure->message);
    }
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
        if (is_folder ? !strchr(name, '=') : !g_str_equal(name, part)) {
            return folder_foreign(path);
        }
        if (is_folder && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            INGOT_TRY(folder_check_own(path, part));
        }
    }
    return NULL;
}

static int sync_entry(const char *path, G_GNUC_UNUSED const struct stat *status, int kind,
                      G_GNUC_UNUSED struct FTW *place)
{
    if (kind != FTW_D) {
        return 0;
    }
    int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder < 0) {
        return -1;
    }
    int result = fsync(folder) == 0 || errno == EINVAL ? 0 : -1;
    close(folder);
    return result;
}

bool folder_sync(const char *folder)
{
    return nftw(folder, sync_entry, OPEN_FOLDERS, FTW_PHYS) == 0;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

void draft_remove(const char *draft)
{
    static const char *const ENDINGS[] = {FOLDER_DRAFT, FOLDER_ASIDE};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        g_autofree char *folder = g_strconcat(draft, ENDINGS[i], NULL);
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH);
    }
    unlink(draft);
}

bool folder_swap(const char *draft, const char *destination)
{
    g_autofree char *folder = g_strconcat(draft, FOLDER_DRAFT, NULL);
    if (renameat2(AT_FDCWD, folder, AT_FDCWD, destination, RENAME_EXCHANGE) == 0 ||
        rename(folder, destination) == 0) {
        return true;
    }
    /* A share cannot exchange two folders, so for a moment there is none. */
    g_autofree char *aside = g_strconcat(draft, FOLDER_ASIDE, NULL);
    if (rename(destination, aside) != 0) {
        return false;
    }
    if (rename(folder, destination) == 0) {
        return true;
    }
    int cause = errno;
    rename(aside, destination);
    errno = cause;
    return false;
}
