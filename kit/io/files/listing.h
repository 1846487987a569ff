/* The files that a `path` matches, and what a run has found out about them. */
#ifndef KIT_FILES_LISTING_H
#define KIT_FILES_LISTING_H

#include <ingot/autoptr.h>
#include <ingot/kit/faults.h>
#include <ingot/kit/objects.h>
#include <sys/stat.h>
#include <xxhash.h>
#ifdef INGOT_SIMD
#include <xxh_x86dispatch.h>
#endif

/* How much of a file another's content is. */
typedef enum {
    MATCH_NONE,
    MATCH_CUT,   /* its start, up to the middle of a line */
    MATCH_LINES, /* its first lines */
    MATCH_WHOLE,
} Extent;

typedef enum {
    WRITING_UNKNOWN,
    WRITING_DONE,
    WRITING_GOES_ON,
} Writing;

typedef struct Archive Archive;

typedef struct {
    IngotFile file;
    int64_t modified;       /* microseconds */
    int64_t changed;        /* a local file's ctime in nanoseconds, which no program can set back */
    const Archive *archive; /* that it is a member of, or NULL */
    const char *fault;      /* why it cannot be read, if it is an archive itself */
    const char *job_sign;   /* shows that a job is still writing its folder; or NULL */

    /* Found when first needed: */
    Writing writing;
    IngotFileTally content; /* its hash and size */
    bool is_matched;
    Extent own; /* with what its name had */
    bool has_first;
    uint64_t first;   /* the digest of its first row, or 0 */
    IngotRowSum rows; /* all of them */
    int64_t base;     /* see places.c */
    bool is_recorded; /* by an earlier pass of this run */
} Listed;

/* A `path` that is a URL. It lasts as long as one binding. */
typedef struct {
    IngotStore *store;
    const char *description; /* the URL without secrets */
    const char *folder;      /* the glob's fixed one, as a URL with a slash at its end */
    const char *glob;        /* what follows that */
    bool is_container;       /* it is an Azure container's own URL */
    const char *downloads;   /* the folder, once one is needed */
} Remote;

typedef struct IngotListing IngotListing;

struct IngotListing {
    GArray *files;              /* of Listed, by name */
    GHashTable *markers;        /* the name of a marker's file -> the marker's `modified` */
    GHashTable *controls;       /* the name of a control file, without its ending -> its Listed */
    const char *control_ending; /* or NULL */
    GStringChunk *texts;
    const char *marker; /* the ending of one, or NULL */
    Remote *remote;     /* of the latest binding; NULL for local files */
    const char *folder;
    const char *description; /* NULL until the files are listed */
    GHashTable *jobs;        /* see jobs.c */
    const char *job_sign;    /* of any folder that the glob reaches */
    bool lacks_folder;
    bool has_parts;   /* INGOT_FILES_PARTS */
    bool needs_local; /* INGOT_FILES_LOCAL */
    uint64_t downloaded_bytes;
    bool has_recorded; /* some pass of this run has */

    /* If `path` leads into archives: */
    const char *archives_glob; /* below the fixed folder */
    const char *members;       /* the rest of the glob */
    GPtrArray *archives;
    const char *archives_digest; /* set once their members are listed */
    const char *unwanted;        /* says of one that no member matches, or is NULL */

    /* For unpacking.c: */
    IngotBind *bind; /* the latest */
    bool is_text;
    const struct IngotUnpacker *unpacker;
    GHashTable *copies;
    const char *copies_folder;
    size_t copies_made;
    bool holds_copies; /* that binding does */
};

/* Every binding in a run gets the listing that the first one made. A source that is spared asks no
 * server, and so has no remote file. */
IngotError *listing_bind(IngotBind *bind, const char *path, const char *marker, bool is_spared,
                         bool has_parts, IngotListing **result);
/* What its `path` matches now. */
IngotError *listing_again(const IngotListing *listing, IngotListing **result);
void listing_free(IngotListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotListing, listing_free)
bool listing_has_same(const IngotListing *listing, const Listed *listed);
/* Adds the names in a local folder, and notes the signs of a job there. */
IngotError *listing_read_folder(IngotListing *listing, const char *folder, GPtrArray *names);
/* Marks the files that are no longer as they were listed with WRITING_GOES_ON. */
IngotError *listing_look_again(IngotListing *listing, const GPtrArray *files);
/* Whether a name below the fixed folder matches the rest of a glob, or is an archive that the glob
 * leads into, or marks such a file done. */
bool listing_wants(const IngotListing *listing, const char *glob, const char *name);
void listing_add(IngotListing *listing, Listed listed);
/* Sets the `path` of a file that is no member. */
IngotError *listing_fetch(IngotListing *listing, IngotFile *file);
/* The file with its `path`, be it a member or not. */
IngotError *listing_fetch_listed(IngotListing *listing, const Listed *listed, IngotFile *file);
void listing_sort(IngotListing *listing);
bool listing_lacks_marker(const IngotListing *listing, const Listed *listed);
char *file_stamp(const struct stat *status);

/* remote.c */
IngotError *remote_bind(IngotBind *bind, const char *path, Remote **result);
IngotError *remote_list(IngotListing *listing);
/* Gives the file its URL and store, or the path of a copy. */
IngotError *remote_fetch(IngotListing *listing, IngotFile *file);
/* Copies the small ones among these Listed side by side. A failure is left to remote_fetch. */
void remote_fetch_ahead(IngotListing *listing, const GPtrArray *files);
IngotError *remote_download(IngotListing *listing, IngotFile *file);       /* unless it is local */
const char *remote_original(IngotListing *listing, const IngotFile *copy); /* its URL, or NULL */

/* jobs.c */
bool is_job_sign(const char *name);
/* For any name in a folder. Only a store's may have further folders. */
void jobs_note(IngotListing *listing, const char *folder, const char *name, int64_t modified);
/* Sets each `job_sign`. */
IngotError *find_jobs(IngotListing *listing);

/* control_files.c */
bool is_control_file(const IngotListing *listing, const char *name);
void control_file_add(IngotListing *listing, Listed listed);

/* parts.c */
const char *find_delta_log(const char *name); /* that folder in it, or NULL */
bool is_delta_table(const char *folder);
IngotError *refuse_delta(const char *folder);
IngotError *refuse_remote_delta(IngotStore *store, const char *folder);
/* Takes a writer's own files out of the listing, and fails if the rest are a Delta table's. */
IngotError *keep_parts(IngotListing *listing, const char *path);

/* archives.c */
/* The name under which it came: its archive's, or its own. */
const char *arrival_name(const Listed *listed);
/* Maps the name of each whose members are known to the GArray of those. */
void archives_add_known(const IngotListing *listing, GHashTable *names);
/* As listing_fetch, for a member. */
IngotError *archive_fetch(IngotListing *listing, const Archive *archive, IngotFile *member);
/* As listing_locate, for the first wanted member of an archive that is being written, as far as it
 * goes. */
IngotError *archive_peek(IngotListing *listing, const Listed *listed, IngotFile *file);
void archive_free(void *object);

/* unpacking.c */
/* The file, ready to be read. After a fault of its content it has a `path` all the same. */
IngotError *listing_locate(IngotListing *listing, const Listed *listed, IngotFile *file);

/* waiting.c */
/* Sets `writing` for each Listed, which may take `quiet` microseconds. */
IngotError *find_writers(IngotListing *listing, const GPtrArray *files, int64_t quiet);

/* source.c */
/* What the places of its rows are added to, to make their origins. */
int64_t file_base(const IngotWork *work, const IngotFile *file);

/* stream.c */
/* A file that one stream reads may grow: the rest waits for the next run. Where several share it,
 * a larger file may as well be another. */
IngotError *file_check_unchanged(const IngotFile *file, bool may_grow);
void hash_spell(const XXH3_state_t *state, char text[INGOT_HASH_BYTES]);

#endif
