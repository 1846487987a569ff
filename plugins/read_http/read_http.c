/* read_http: the new records of a JSON API, as text.
 *
 * Any record may bring a new field, so `bind` downloads the pages to learn the columns. */
#include "login.h"
#include "paging.h"

#include <ingot/kit/downloads.h>
#include <ingot/kit/json.h>
#include <ingot/kit/watermark.h>
#include <inttypes.h>
#include <string.h>

#define MOST_WALKS 3
#define DONE 0 /* the number of the file that counts the pages, once they are all there */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotJsonReader, ingot_json_reader_free)

typedef struct {
    const char *shown; /* the URL without secrets */
    const char *folder;
    uint64_t pages;
    uint64_t records;
    Login login;
    Paging paging;
    IngotNames *columns;
    size_t required;
    bool *found; /* for each required column, whether a record has it */
    IngotJsonShape *shape;
    IngotWatermark *watermark;
} Plan;

static const IngotOption options[] = {
    {"url", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN | INGOT_LOCATION, NULL, "The first page",
     NULL},
    {"records", INGOT_OPTION_TEXT, 0, NULL,
     "The keys that lead to the records, such as `data.items`. By default a page is an array of "
     "them",
     NULL},
    {"columns", INGOT_OPTION_LIST, 0, NULL,
     "The fields that some record of each load must have; others are kept", NULL},
    {"next", INGOT_OPTION_TEXT, 0, NULL,
     "The keys that lead to the next page's URL. A `Link` header needs no option", NULL},
    {"cursor", INGOT_OPTION_TEXT, 0, NULL, "The keys that lead to the next page's cursor", NULL},
    {"cursor_param", INGOT_OPTION_TEXT, 0, "cursor", "The query parameter that takes the cursor",
     NULL},
    {"page_param", INGOT_OPTION_TEXT, 0, NULL,
     "The query parameter that takes a page's number; an empty page is the end", NULL},
    {"first_page", INGOT_OPTION_INT, 0, NULL,
     "The number of the first page. Without it that is 1, and the run stops if a page 0 has other "
     "records",
     NULL},
    {"offset_param", INGOT_OPTION_TEXT, 0, NULL,
     "The query parameter that takes the number of records so far", NULL},
    {"more", INGOT_OPTION_TEXT, 0, NULL,
     "The keys that lead to a value that is false, 0 or null on the last page. `none` passes over "
     "every sign of more pages",
     NULL},
    {"total", INGOT_OPTION_TEXT, 0, NULL,
     "The keys or the header with the number of all records, which the load must match, or `none`. "
     "By default common names are looked for",
     NULL},
    {"error", INGOT_OPTION_TEXT, 0, NULL,
     "The keys that lead to a value that is set only when a page has failed, or `none`. By default "
     "common names are looked for",
     NULL},
    INGOT_WATERMARK_OPTIONS,
    {"watermark_param", INGOT_OPTION_TEXT, 0, NULL,
     "The query parameter that asks for the records after a watermark", NULL},
    {"headers", INGOT_OPTION_MAP, INGOT_LOCATION, NULL, "Headers that hold no secret", NULL},
    {"token_from", INGOT_OPTION_TEXT, INGOT_LOCATION, NULL,
     "The environment variable that holds a bearer token", NULL},
    {"login_from", INGOT_OPTION_TEXT, INGOT_LOCATION, NULL,
     "The environment variable that holds `user:password`, for basic authentication", NULL},
    {"token_url", INGOT_OPTION_TEXT, INGOT_LOCATION, NULL,
     "Where a bearer token is issued for OAuth 2 client credentials", NULL},
    {"client_id", INGOT_OPTION_TEXT, INGOT_LOCATION, NULL, "The OAuth client", NULL},
    {"client_secret_from", INGOT_OPTION_TEXT, INGOT_LOCATION, NULL,
     "The environment variable that holds the client's secret", NULL},
    {"token_params", INGOT_OPTION_MAP, INGOT_LOCATION, NULL,
     "Further fields of the request for a token, such as `scope` or `audience`", NULL},
    {"headers_from", INGOT_OPTION_MAP, INGOT_LOCATION, NULL,
     "Headers, each with the environment variable that holds it", NULL},
    {"query_from", INGOT_OPTION_MAP, INGOT_LOCATION, NULL,
     "Query parameters, each with the environment variable that holds it", NULL},
    {"timeout", INGOT_OPTION_INT, INGOT_LOCATION, "60", "The seconds that a page may take", NULL},
    {"retries", INGOT_OPTION_INT, INGOT_LOCATION, "5",
     "How often a page is asked for again after a failure that may pass", NULL},
    {0},
};

static IngotError *bind_options(IngotBind *bind, Plan *plan)
{
    HttpLimits limits = {ingot_option_int(bind, "timeout"), ingot_option_int(bind, "retries")};
    if (limits.timeout < 1 || limits.timeout > 86400 || limits.retries < 0 ||
        limits.retries > 100) {
        return ingot_error("`timeout` takes 1 to 86400 seconds, and `retries` 0 to 100");
    }
    if (ingot_option(bind, "watermark_param") && !ingot_option(bind, "watermark")) {
        return ingot_error_hint(ingot_error("`watermark_param` needs a watermark"),
                                "add `watermark`");
    }
    INGOT_TRY(paging_bind(bind, &plan->paging));
    INGOT_TRY(ingot_source_columns_option(bind, plan->columns));
    return login_bind(bind, limits, &plan->login);
}

static char *page_path(const Plan *plan, uint64_t number)
{
    return g_strdup_printf("%s/%" PRIu64, plan->folder, number);
}

static char *page_name(const Plan *plan, uint64_t number)
{
    return g_strdup_printf("%s page %" PRIu64, plan->shown, number);
}

typedef struct {
    GMappedFile *file;
    const char *text;
    size_t length;
} Body;

static void body_clear(Body *body)
{
    g_clear_pointer(&body->file, g_mapped_file_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Body, body_clear)

static IngotError *open_body(const char *path, Body *body)
{
    g_autoptr(GError) failure = NULL;
    body->file = g_mapped_file_new(path, false, &failure);
    if (!body->file) {
        return ingot_error("%s", failure->message);
    }
    size_t length = g_mapped_file_get_length(body->file);
    const char *text = length ? g_mapped_file_get_contents(body->file) : "";
    body->text = text + ingot_byte_order_mark(text, length);
    body->length = length - (size_t)(body->text - text);
    return NULL;
}

/* Surveys the page if `work` is NULL. */
static IngotError *read_page(const Plan *plan, uint64_t number, IngotWork *work, IngotLoad *load,
                             uint64_t *records)
{
    g_autofree char *name = page_name(plan, number);
    g_autofree char *path = page_path(plan, number);
    g_auto(Body) body = {0};
    INGOT_TRY(open_body(path, &body));
    IngotJsonInput input = {.name = name};
    g_autoptr(IngotJsonReader) reader = ingot_json_reader_new(plan->shape, &input, work);
    ingot_json_reader_divert(reader, load);
    IngotFileTally tally = {0};
    INGOT_TRY(ingot_json_feed(reader, body.text, body.length));
    INGOT_TRY(ingot_json_finish(reader, &tally));
    *records = tally.rows;
    for (size_t i = 0; !work && i < plan->required; i++) {
        plan->found[i] |= ingot_json_has_column(reader, i);
    }
    return NULL;
}

static IngotError *get_page(Plan *plan, const char *url, const char *name, const char *path,
                            Envelope *envelope)
{
    const HttpClient *client = plan->login.client;
    IngotError *error = login_get(&plan->login, url, name, path);
    bool refused = http_status(client) == 401 || http_status(client) == 403;
    INGOT_TRY(ingot_error_hint(error, refused ? "check the credentials"
                                              : "check `url` and the paging options"));
    g_auto(Body) body = {0};
    INGOT_TRY(open_body(path, &body));
    if (body.length == 0 && http_status(client) != 204) {
        return ingot_error_hint(ingot_error("%s is empty, which is not JSON", name),
                                "run again later");
    }
    envelope_read(plan->paging.reader, body.text, body.length, http_headers(client), envelope);
    return NULL;
}

/* A server that counts from 1 refuses page 0, or gives no records or those of page 1. */
static IngotError *check_no_page_zero(Plan *plan, const Walk *walk, const Envelope *first)
{
    g_autofree char *url = paging_url(&plan->paging, walk->first_url, 0);
    g_autofree char *name = page_name(plan, 0);
    g_autofree char *path = g_build_filename(plan->folder, "zero", NULL);
    g_auto(Envelope) zero = {0};
    http_set_probing(plan->login.client, true);
    g_autoptr(IngotError) error = get_page(plan, url, name, path, &zero);
    http_set_probing(plan->login.client, false);
    long status = http_status(plan->login.client);
    if (error && status != 400 && status != 404 && status != 416 && status != 422 &&
        status != 500) {
        return ingot_error_prefix(g_steal_pointer(&error), "to learn `first_page`");
    }
    if (error || !zero.has_field || strcmp(zero.digest, first->digest) == 0) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s has other records than page 1", name),
                            "set `first_page: 0` if the server counts from there, or else 1");
}

/* Gets and surveys the page at `*url`, and replaces that with the next one's, or NULL. */
static IngotError *download_page(Plan *plan, Walk *walk, char **url)
{
    g_autofree char *current = g_steal_pointer(url);
    uint64_t number = walk->pages + 1;
    g_autofree char *name = page_name(plan, number);
    g_autofree char *path = page_path(plan, number);
    g_auto(Envelope) envelope = {0};
    g_autoptr(IngotError) error = get_page(plan, current, name, path, &envelope);
    /* Some servers have no page after the last. */
    if (error && http_status(plan->login.client) == 404 && walk->total > 0 &&
        walk->total == walk->records && plan->paging.page_param) {
        return NULL;
    }
    INGOT_TRY(g_steal_pointer(&error));
    Page page = {.name = name, .envelope = &envelope};
    INGOT_TRY(walk_check_page(walk, &page));
    INGOT_TRY(read_page(plan, number, NULL, NULL, &page.records));
    INGOT_TRY(walk_on(walk, &page, url));
    if (number == 1 && plan->paging.guesses_first_page && !walk->total_path) {
        return check_no_page_zero(plan, walk, &envelope);
    }
    return NULL;
}

/* Starts again if the server's count of the records moves. */
static IngotError *download(Plan *plan, const char *first_url)
{
    for (int walks = 1;; walks++) {
        g_auto(Walk) walk = {0};
        g_autofree char *url = walk_start(&walk, &plan->paging, plan->login.client, first_url);
        IngotError *error = NULL;
        while (url && !error) {
            error = download_page(plan, &walk, &url);
        }
        plan->pages = walk.pages;
        plan->records = walk.records;
        if (!walk.total_moved || walks == MOST_WALKS) {
            return error;
        }
        ingot_error_free(error);
    }
}

/* How many pages an earlier plan has downloaded; 0 unless it is known to have got them all. */
static uint64_t pages_done(const Plan *plan)
{
    g_autofree char *path = page_path(plan, DONE);
    g_autofree char *count = NULL;
    size_t length = 0;
    bool is_whole = g_file_get_contents(path, &count, &length, NULL) && length == sizeof(uint64_t);
    return is_whole ? *(uint64_t *)(void *)count : 0;
}

static IngotError *survey_again(Plan *plan, uint64_t pages)
{
    while (plan->pages < pages) {
        uint64_t records = 0;
        INGOT_TRY(read_page(plan, ++plan->pages, NULL, NULL, &records));
        plan->records += records;
    }
    return NULL;
}

/* Plans share their pages only if they would make the same requests. */
static char *download_key(IngotBind *bind, const char *url)
{
    GString *key = g_string_new(url);
    for (const IngotOption *option = options; option->name; option++) {
        const IngotValue *value = ingot_option(bind, option->name);
        g_string_append_printf(key, "\n%s", ingot_value_text(value) ? ingot_value_text(value) : "");
        for (size_t i = 0; option->type == INGOT_OPTION_MAP && i < ingot_value_count(value); i++) {
            g_string_append_printf(key, "%s=%s\t", ingot_value_key(value, i),
                                   ingot_value_text(ingot_value_item(value, i)));
        }
    }
    return g_string_free(key, false);
}

static IngotError *survey(IngotBind *bind, Plan *plan)
{
    const char *given = ingot_option_text(bind, "url");
    const char *parameter = ingot_option_text(bind, "watermark_param");
    g_autofree char *since = parameter ? ingot_watermark_since(plan->watermark) : NULL;
    g_autofree char *first = since ? url_with(given, parameter, since) : g_strdup(given);
    g_autofree char *key = download_key(bind, first);
    INGOT_TRY(ingot_downloads_bind(bind, key, &plan->folder));
    uint64_t pages = pages_done(plan);
    if (pages) {
        return survey_again(plan, pages);
    }
    INGOT_TRY(download(plan, first));
    g_autofree char *done = page_path(plan, DONE);
    g_file_set_contents_full(done, (char *)&plan->pages, sizeof plan->pages,
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return NULL;
}

static IngotError *read_http_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    plan->columns = ingot_bind_keep(bind, ingot_names_new(), (GDestroyNotify)ingot_names_free);
    plan->shown = ingot_bind_keep(bind, url_shown(ingot_option_text(bind, "url")), g_free);
    INGOT_TRY(ingot_source_option_error(bind, bind_options(bind, plan)));
    plan->required = ingot_names_count(plan->columns);
    plan->found = ingot_bind_alloc(bind, plan->required * sizeof(bool));
    INGOT_TRY(ingot_watermark_bind(bind, plan->shown, &plan->watermark));
    if (!ingot_option(bind, "watermark_param")) {
        ingot_watermark_gets_all(plan->watermark);
    }
    ingot_watermark_columns(plan->watermark, plan->columns);
    plan->shape = ingot_json_shape_new(bind, ingot_option_text(bind, "records"), plan->columns);
    if (!ingot_source_is_spared(bind)) {
        INGOT_TRY(survey(bind, plan));
    }
    if (plan->records == 0 && ingot_option(bind, "watermark")) {
        ingot_names_add(plan->columns, ingot_option_text(bind, "watermark"));
    }
    const char *const *names = ingot_names_list(plan->columns);
    for (size_t i = 0; names[i]; i++) {
        if (i < plan->required && plan->records > 0 && !plan->found[i]) {
            return ingot_error_suggest(
                ingot_error("no record of %s has the field \"%s\"", plan->shown, names[i]),
                names[i], names + plan->required,
                ingot_names_count(plan->columns) - plan->required);
        }
        ingot_bind_add(bind, names[i], ingot_type(INGOT_STRING));
    }
    ingot_bind_source_columns(bind);
    ingot_bind_set_estimate(bind, plan->records);
    return ingot_watermark_output(bind, plan->watermark);
}

static IngotError *emit(const IngotBatch *batch, void *work)
{
    return ingot_emit(work, ingot_batch_ref(batch));
}

static IngotError *read_http_produce(IngotWork *work, size_t task)
{
    (void)task;
    const Plan *plan = ingot_work_plan(work);
    g_autoptr(IngotLoad) load = NULL;
    INGOT_TRY(ingot_load_new(work, plan->watermark, emit, work, &load));
    for (uint64_t number = 1; number <= plan->pages && !ingot_work_cancelled(work); number++) {
        INGOT_TRY(read_page(plan, number, work, load, &(uint64_t){0}));
    }
    return ingot_load_finish(load);
}

INGOT_PLUGIN(
        .name = "read_http", .summary = "Reads the new records of a JSON API",
        .help = "Follows the pages by next link, cursor, page number or offset, and makes "
                "text columns as `read_json` does. With a `watermark` each run takes the "
                "records that are new or changed; without one it takes all of them, if any "
                "has changed. Headers and credentials go to the host of `url` alone, and an OAuth "
                "client's secret to that of `token_url`.",
        .example =
            "- read_http: {url: \"https://example.com/rates\", records: data, next: links.next}",
        .options = options, .inputs = "",
        .flags = INGOT_INGESTS | INGOT_REJECTS | INGOT_SPELLS_NUMBERS, .plan_size = sizeof(Plan),
        .bind = read_http_bind, .produce = read_http_produce, .revision = 1);
