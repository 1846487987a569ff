/* An object store over HTTP: all that S3 and Azure have in common. A plugin compiles this folder
 * in, and gives it a Service. */
#ifndef STORE_REMOTE_H
#define STORE_REMOTE_H

#include <ingot/autoptr.h>
#include <ingot/store.h>
#include <libxml/tree.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define SHA256_BYTES 32
#define CODE_BYTES 64

typedef struct Remote Remote;
typedef struct Upload Upload;

/* ---- request.c ---- */

typedef struct {
    const char *method;
    const char *path;       /* as the store's calls take it */
    bool is_of_bucket;      /* the path only names it in errors */
    const char *query;      /* escaped, in the order of its names, each with `=`; or NULL */
    const char *headers[3]; /* each `name:value`, the name in lower case; or NULL */
    const void *body;
    size_t size;
    const char *sha256; /* of the body, if it is known */
    void *into;         /* for `range` of the object, in place of `reply` */
    IngotRange range;
    const char *answer; /* the root element of the XML that it must get, or NULL */

    /* What came back, after an error too. */
    long status;           /* 0 unless the response was whole */
    char code[CODE_BYTES]; /* the service's word for its error */
    int64_t tries;
    int64_t date; /* the store's clock, or 0 */
    IngotObject object;
    char mark[CODE_BYTES]; /* see Service */
    char *reply;           /* from ingot_alloc */
    size_t reply_size;
    xmlDoc *document;
} Request;

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)
/* Fails unless it gets a whole 2xx, and tries again while the failure may pass. */
IngotError *remote_send(Remote *remote, Request *request);
/* As that, but a missing object is no error. */
IngotError *remote_send_if_there(Remote *remote, Request *request);
void remote_close_lines(Remote *remote);

/* The error once this thread is to give up. After an interrupt that takes a moment, in which a
 * store that answers still learns that the run has failed. */
IngotError *remote_check_stop(Remote *remote);
/* On a thread of the store's own, which sees no interrupt, it is to give up once that is set. */
void remote_work_until(const atomic_bool *stop);
IngotError *remote_pause(Remote *remote, int64_t micros); /* an interrupt ends it at once */

bool xml_is(const xmlNode *node, const char *name);
const xmlNode *xml_child(const xmlNode *parent, const char *name); /* both take NULL */
char *xml_text(const xmlNode *parent, const char *name);           /* "" if it has no such child */
void object_set_etag(IngotObject *object, const char *etag);

/* ---- What a plugin gives ---- */

/* One try of a request, as it is sent. */
typedef struct {
    const Request *request;
    const char *resource; /* the URL's path */
    GString *query;
    GPtrArray *headers; /* as those of a request */
} Signing;

typedef struct {
    char *key;
    IngotObject object;
} Listed;

struct Upload {
    Remote *remote;
    char *path;
    char *mark;     /* a random text, for the object's metadata */
    char *id;       /* the service's, if it has one */
    GString *parts; /* the XML that lists them */
    size_t count;   /* that were sent */
    char *data;     /* of the next one */
    size_t size;
};

typedef struct {
    void (*free_account)(void *account);
    IngotError *(*sign)(Remote *remote, Signing *signing);
    const char *put_header;  /* that a put needs, or NULL */
    const char *mark_header; /* the metadata by which an upload knows its own object */

    const char *listing; /* the root element of a page */
    /* `marker` is empty for the first page. */
    char *(*list_query)(const char *prefix, bool deep, const char *marker);
    /* Calls page_add for each entry. Gives the next marker, "" at the end, or NULL if it is wrong.
     */
    char *(*read_page)(const xmlNode *root, GArray *page);

    IngotError *(*send_part)(Upload *upload);
    IngotError *(*join_parts)(Upload *upload);
    void (*drop_parts)(Upload *upload); /* of one with an `id` */
} Service;

void page_add(GArray *page, char *key, IngotObject object); /* `key` is consumed, and may be NULL */

/* ---- remote.c ---- */

struct Remote {
    IngotStore store;
    const Service *service;
    void *account;
    char *root;              /* of its paths, such as s3://bucket */
    char *url;               /* of the bucket */
    const char *access_hint; /* for a refusal */
    char *authorities;       /* a file of certificates, or NULL */
    int64_t timeout_seconds;
    int64_t most_tries;
    int64_t lease_seconds;

    pthread_mutex_t lock;
    GSList *lines; /* that are idle */
    atomic_bool has_answered;
    atomic_bool is_down; /* a request has used up its tries, and none has succeeded since */
    _Atomic int64_t interrupted_at;
    struct Transfers *transfers;
    struct Lease *lease;
};

extern const IngotStoreKind REMOTE;
IngotError *service_open(const char *location, IngotStore **store); /* the plugin's */

/* `account` is consumed. `url` has no login, query or slash at its end. */
IngotError *remote_new(const Service *service, void *account, const char *root, const char *url,
                       Remote **result);
const char *remote_key(const Remote *remote,
                       const char *path);  /* NULL if it is of another bucket */
const char *setting(const char *variable); /* NULL if it is empty */
bool text_matches(const char *pattern, const char *text);
/* Fails unless it is a plain HTTP URL. `what` is named in place of it, as it may hold a secret. */
IngotError *check_endpoint(const char *url, const char *what);
char *url_root(const char *url); /* up to its path */
char *url_escape(const char *text);
void sort_headers(GPtrArray *headers);
void hmac_sha256(const void *key, size_t size, const char *text, uint8_t *digest);
void wait_a_while(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t micros);

/* ---- objects.c and upload.c: as in IngotStoreKind ---- */

IngotError *objects_stat(IngotStore *store, const char *path, IngotObject *object);
IngotError *objects_list(IngotStore *store, const char *folder, const char *start, unsigned flags,
                         IngotObjectVisit visit, void *context);
IngotError *objects_read(IngotStore *store, const char *path, const char *etag, IngotRange range,
                         void *data);
IngotError *objects_load(IngotStore *store, const char *path, void **data, size_t *size);
IngotError *objects_put(IngotStore *store, const char *path, const void *data, size_t size,
                        bool *created);
IngotError *objects_remove(IngotStore *store, const char *path);
Request put_request(const Remote *remote, const char *path, const void *data, size_t size);

IngotError *upload_start(IngotStore *store, const char *path, void **result);
IngotError *upload_write(void *context, const void *data, size_t size);
IngotError *upload_end(void *context, bool keep);

/* ---- transfers.c and lease.c: as in IngotLakeCalls ---- */

IngotError *transfers_open(Remote *remote);
void transfers_close(Remote *remote); /* gives up what is not done */
IngotError *transfers_add(IngotStore *store, const char *path, void *data, size_t size,
                          const char *sha256);
IngotError *transfers_discard(IngotStore *store, const char *path);
IngotError *transfers_settle(IngotStore *store);
void transfers_expect(IngotStore *store, const char *path, uint64_t size, const IngotRange *ranges,
                      size_t count);
IngotError *transfers_read(IngotStore *store, const char *path, uint64_t size, IngotRange range,
                           bool fresh, void *data);
IngotError *transfers_await(Remote *remote, const char *path); /* if it is being added */

IngotError *lease_take(IngotStore *store, const char *path);
void lease_end(IngotStore *store);
IngotError *lease_sees_writer(IngotStore *store, const char *path, bool *seen);

/* ---- command.c ---- */

/* The JSON that a user's command prints. */
typedef struct {
    const char *variable; /* that names the command */
    const char *keys[4];  /* of texts; ends with NULL */
    size_t required;      /* the first so many */
    const char *expiry;   /* the key of a time: ISO 8601, or seconds since 1970 */
} CredentialShape;

/* Gives a text for each key, "" for one that is missing. It runs the command only when the last
 * answer in this process is about to expire, or was refused. */
IngotError *command_credentials(Remote *remote, const CredentialShape *shape, GStrv *texts);
/* Drops an answer from before that monotonic time. False if no command is in use. */
bool command_was_refused(int64_t since);

#endif
