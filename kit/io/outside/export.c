/* An export is drafted under a hidden name beside its destination, and renamed when published. A
 * draft is locked while its process lives, so one that a kill left behind can be told. */
#include "export_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/autoptr.h>
#include <ingot/hooks.h>
#include <ingot/kit/downloads.h>
#include <ingot/kit/export.h>
#include <ingot/kit/objects.h>
#include <ingot/outside.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_MARK ".ingot-"
#define DRAFT_RANDOM "XXXXXX"
#define LOCKED_BYTE ((off_t)1 << 62)

IngotError *ingot_system_error(void)
{
    return ingot_error("%s", g_strerror(errno));
}

IngotError *ingot_export_error(IngotWork *work, IngotError *error)
{
    const IngotExportPlan *plan = ingot_work_plan(work);
    return ingot_error_prefix(error, "cannot write %s", plan->path);
}

IngotError *ingot_export_check(IngotBind *bind, const char *path)
{
    const IngotSchema *schema = ingot_bind_input(bind, 0);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        if (ingot_schema_find(schema, ingot_schema_name(schema, i)) != i) {
            return ingot_error_hint(
                ingot_error("two columns are named \"%s\"", ingot_schema_name(schema, i)),
                "rename one with AS, or leave it out");
        }
    }
    g_autofree char *plain = ingot_url_plain(path);
    return ingot_error_at(ingot_bind_exports(bind, plain), ingot_option(bind, "path"), 0);
}

static IngotError *bind_drafts(IngotBind *bind, const char *url, const IngotExporter *exporter,
                               const char **drafts)
{
    if (!g_regex_match_simple(exporter->part ? "://[^/]+/[^/]" : "://[^/]+/.*[^/]$", url,
                              G_REGEX_RAW, 0)) {
        return ingot_error_hint(ingot_error("%s names nothing in its bucket", url), "add a name");
    }
    g_autofree char *plain = ingot_url_plain(url);
    g_autofree char *key = g_strconcat("export ", plain, NULL);
    return ingot_downloads_bind(bind, key, drafts);
}

IngotError *ingot_export_bind(IngotBind *bind, void *plan, const IngotExporter *exporter,
                              const void *settings)
{
    const IngotSchema *schema = ingot_bind_input(bind, 0);
    const char *path = ingot_option_text(bind, "path");
    const char *drafts = NULL;
    INGOT_TRY(ingot_error_at(ingot_url_bind(bind, &path), ingot_option(bind, "path"), 0));
    if (ingot_store_is_url(path)) {
        INGOT_TRY(ingot_error_at(bind_drafts(bind, path, exporter, &drafts),
                                 ingot_option(bind, "path"), 0));
    }
    INGOT_TRY(ingot_export_check(bind, path));
    ingot_bind_pass_all(bind, 0);
    *(IngotExportPlan *)plan = (IngotExportPlan){exporter, settings, schema, path, drafts};
    return NULL;
}

/* False if another has it. On an SMB share a lock keeps every other descriptor from its bytes, and
 * some formats open the draft again: so the lock is on a byte that no file reaches. */
static bool lock_draft(int draft)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = LOCKED_BYTE, .l_len = 1};
    return fcntl(draft, F_OFD_SETLK, &byte) == 0 || (errno != EAGAIN && errno != EACCES);
}

static IngotError *sweep_drafts(const IngotExport *file, const char *folder, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) ||
            strlen(name) != strlen(prefix) + strlen(DRAFT_RANDOM)) {
            continue;
        }
        g_autofree char *path = g_build_filename(folder, name, NULL);
        int draft = g_str_equal(path, file->path)
                        ? -1
                        : open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (draft < 0) {
            continue;
        }
        bool in_use = !lock_draft(draft);
        close(draft);
        if (in_use) {
            return ingot_error_hint(ingot_error("another stage or run is writing it"),
                                    "give each export a file of its own");
        }
        draft_remove(path);
    }
    return NULL;
}

static IngotError *create_draft(IngotExport *file, const char *folder, const char *prefix, int mode)
{
    g_autofree char *name = g_strconcat(prefix, DRAFT_RANDOM, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    file->descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, mode);
    if (file->descriptor < 0) {
        return ingot_system_error();
    }
    file->path = g_steal_pointer(&path);
    return NULL;
}

static IngotError *draft_beside(IngotExport *file, const char *path, const char *part)
{
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    if (!replaces && errno != ENOENT) {
        return ingot_system_error();
    }
    if (part) {
        INGOT_TRY(folder_check_own(path, part));
    } else if (replaces && !S_ISREG(old.st_mode)) {
        return ingot_error_hint(ingot_error("it is not a regular file"),
                                "name a file; for a pipe, use `ingot sql --format`");
    }
    /* A link stays, and the file that it points to is replaced. */
    file->destination = replaces ? realpath(path, NULL) : strdup(path);
    if (!file->destination) {
        return ingot_system_error();
    }
    for (char *end = strchr(file->destination, '\0');
         part && end - 1 > file->destination && end[-1] == '/';) {
        *--end = '\0';
    }
    g_autofree char *folder = g_path_get_dirname(file->destination);
    g_autofree char *name = g_path_get_basename(file->destination);
    g_autofree char *prefix = g_strconcat(".", name, DRAFT_MARK, NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return ingot_system_error();
    }
    INGOT_TRY(create_draft(file, folder, prefix, replaces ? 0600 : 0666));
    lock_draft(file->descriptor);
    return sweep_drafts(file, folder, prefix);
}

/* What can be known to fail does so before the commit. */
static IngotError *draft_for_url(IngotExport *file, const IngotExportPlan *plan)
{
    g_autoptr(IngotStoreRef) store = NULL;
    g_autoptr(GPtrArray) parts = NULL;
    INGOT_TRY(ingot_url_store(plan->path, &store));
    if (plan->exporter->part) {
        INGOT_TRY(url_list_parts(plan->path, plan->exporter->part, &parts));
    }
    INGOT_TRY(create_draft(file, plan->drafts, DRAFT_MARK, 0600));
    lock_draft(file->descriptor);
    return sweep_drafts(file, plan->drafts, DRAFT_MARK);
}

static IngotError *start_draft(IngotExport *file, const IngotExportPlan *plan)
{
    if (ingot_work_is_rehearsal(file->work)) {
        return create_draft(file, ingot_work_scratch_folder(file->work), DRAFT_MARK, 0600);
    }
    return plan->drafts ? draft_for_url(file, plan)
                        : draft_beside(file, plan->path, plan->exporter->part);
}

IngotError *ingot_export_start(IngotWork *work)
{
    const IngotExportPlan *plan = ingot_work_plan(work);
    IngotExport *file = ingot_work_shared(work);
    *file = (IngotExport){.work = work, .schema = plan->schema, .settings = plan->settings};
    IngotError *error = start_draft(file, plan);
    if (!error && plan->exporter->part) {
        struct stat old;
        bool is_private = !file->destination || stat(file->destination, &old) == 0;
        file->folder = g_strconcat(file->path, FOLDER_DRAFT, NULL);
        error = mkdir(file->folder, is_private ? 0700 : 0777) ? ingot_system_error() : NULL;
    }
    return ingot_export_error(work, error ? error : plan->exporter->open(file));
}

IngotError *ingot_export_process(IngotWork *work, const IngotBatch *batch)
{
    const IngotExportPlan *plan = ingot_work_plan(work);
    ingot_account(work, INGOT_WRITTEN, batch, NULL, ingot_batch_rows(batch));
    return ingot_export_error(work, plan->exporter->write(ingot_work_shared(work), batch));
}

/* Nobody may read the new file who could not read the old. */
static IngotError *inherit_access(const IngotExport *file, int descriptor)
{
    struct stat old;
    if (!file->destination) {
        return NULL;
    }
    if (stat(file->destination, &old) != 0) {
        return errno == ENOENT ? NULL : ingot_system_error();
    }
    bool same_group =
        fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
    /* A share may give all its files one owner and mode, and refuse any change. */
    struct stat draft;
    if (fstat(descriptor, &draft) == 0 && draft.st_mode == old.st_mode &&
        draft.st_gid == old.st_gid) {
        return NULL;
    }
    return fchmod(descriptor, old.st_mode & (same_group ? 0777 : 0707)) ? ingot_system_error()
                                                                        : NULL;
}

static IngotError *finish_folder(const IngotExport *file)
{
    int folder = folder_sync(file->folder) ? open(file->folder, O_RDONLY | O_CLOEXEC) : -1;
    if (folder < 0) {
        return ingot_system_error();
    }
    IngotError *error = inherit_access(file, folder);
    close(folder);
    return error;
}

IngotError *ingot_export_finish(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    const IngotExportPlan *plan = ingot_work_plan(work);
    IngotExport *file = ingot_work_shared(work);
    INGOT_TRY(ingot_export_error(work, plan->exporter->write(file, NULL)));
    if (file->folder) {
        return ingot_export_error(work, finish_folder(file));
    }
    return ingot_export_error(work, fsync(file->descriptor)
                                        ? ingot_system_error()
                                        : inherit_access(file, file->descriptor));
}

static bool is_in_place(const IngotExport *file)
{
    struct stat draft;
    struct stat found;
    return fstat(file->descriptor, &draft) == 0 && stat(file->destination, &found) == 0 &&
           draft.st_ino == found.st_ino;
}

IngotError *ingot_export_sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder < 0) {
        return errno == EACCES ? NULL
                               : ingot_system_error(); /* a drop folder may not be readable */
    }
    /* Some file systems cannot sync a folder. */
    IngotError *error = fsync(folder) == 0 || errno == EINVAL ? NULL : ingot_system_error();
    close(folder);
    return error;
}

static IngotError *rename_draft(const IngotExport *file)
{
    if (file->folder ? !folder_swap(file->path, file->destination)
                     : rename(file->path, file->destination) != 0) {
        /* On NFS it may have succeeded all the same. */
        g_autoptr(IngotError) failure = ingot_system_error();
        if (!is_in_place(file)) {
            return g_steal_pointer(&failure);
        }
    }
    g_autofree char *name = g_path_get_dirname(file->destination);
    return ingot_export_sync_folder(name);
}

static IngotError *publish_draft(const IngotExport *file, const IngotExportPlan *plan)
{
    if (!plan->drafts) {
        return rename_draft(file);
    }
    return file->folder ? url_upload_folder(file->folder, plan->path, plan->exporter->part)
                        : url_upload_file(file->path, plan->path);
}

IngotError *ingot_export_publish(IngotWork *work, bool committed)
{
    const IngotExportPlan *plan = ingot_work_plan(work);
    IngotExport *file = ingot_work_shared(work);
    g_clear_pointer(&file->state, plan->exporter->release);
    IngotError *error = committed ? publish_draft(file, plan) : NULL;
    if (file->path) {
        if (error || !committed || file->folder || plan->drafts) {
            draft_remove(file->path);
        }
        close(file->descriptor);
    }
    g_free(file->path);
    g_free(file->folder);
    free(file->destination);
    return ingot_export_error(work, error);
}

/* ---- The formats of ingot_encode ---- */

typedef struct {
    IngotEncoding encoding;
    const char *start; /* of the file */
} Encoded;

static IngotError *write_bytes(const IngotExport *file, const char *bytes, size_t left)
{
    while (left > 0) {
        ssize_t written = write(file->descriptor, bytes, left);
        if (written < 0) {
            return ingot_system_error();
        }
        bytes += written;
        left -= written;
    }
    return NULL;
}

static IngotError *encoded_open(IngotExport *file)
{
    const Encoded *settings = file->settings;
    file->state = ingot_encoder_new(settings->encoding, file->schema);
    ingot_encoder_show_offsets(file->state);
    return write_bytes(file, settings->start, strlen(settings->start));
}

static IngotError *encoded_write(IngotExport *file, const IngotBatch *batch)
{
    size_t size = 0;
    const char *bytes = ingot_encode(file->state, batch, &size);
    return write_bytes(file, bytes, size);
}

static IngotError *bind_encoded(IngotBind *bind, void *plan, Encoded settings)
{
    static const IngotExporter ENCODED = {encoded_open, encoded_write,
                                          (GDestroyNotify)ingot_encoder_free, NULL};
    Encoded *kept = ingot_bind_alloc(bind, sizeof settings);
    *kept = settings;
    return ingot_export_bind(bind, plan, &ENCODED, kept);
}

IngotError *ingot_export_bind_encoded(IngotBind *bind, void *plan, IngotEncoding encoding)
{
    return bind_encoded(bind, plan, (Encoded){encoding, ""});
}

IngotError *ingot_export_bind_marked(IngotBind *bind, void *plan, IngotEncoding encoding)
{
    return bind_encoded(bind, plan, (Encoded){encoding, "\xEF\xBB\xBF"});
}
