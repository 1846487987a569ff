#include "paging.h"

#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* Where APIs commonly say that there is more. */
#define SIGNS_OF_MORE                                                                              \
    "(^|[._@])(next(_?(link|page|url|cursor|token|page_?token|records_?url))?(\\.href)?|has_?"     \
    "more)$"

/* Others only count their pages or records. A bare `total` may be an amount, so it needs a second
 * key that tells of paging. */
#define COUNT_OF_PAGES "(^|\\.)((total|num|nb)_?pages|page_?count|last_?page|pages)$"
#define COUNT_OF_RECORDS                                                                           \
    "(^|\\.)total_?(count|results|items|records|elements|entries|rows|size)$|^@odata\\.count$"
#define BARE_COUNT "(^|\\.)(total|count)$"
#define PLACE_OF_PAGE "(^|\\.)(page|per_?page|page_?size|limit|offset|skip|start_?at)$"

typedef struct {
    const Paging *paging;
    GRegex *signs;
    bool is_array; /* the whole page */
    size_t arrays; /* that are open */
    GString *path;
    GArray *starts; /* for each open object, the length of the path to it */
    char *pointer;  /* the value of `next` or `cursor` */
    char *more;
    char *sign; /* a path outside the records that looks like paging */
    const Page *page;
    char *count;      /* the path of a count that one page does not reach */
    char *bare_count; /* likewise */
    bool has_place;
} Search;

IngotError *paging_bind(IngotBind *bind, Paging *paging)
{
    *paging = (Paging){.records = ingot_option_text(bind, "records"),
                       .next = ingot_option_text(bind, "next"),
                       .cursor = ingot_option_text(bind, "cursor"),
                       .more = ingot_option_text(bind, "more"),
                       .cursor_param = ingot_option_text(bind, "cursor_param"),
                       .page_param = ingot_option_text(bind, "page_param"),
                       .offset_param = ingot_option_text(bind, "offset_param"),
                       .first_page = ingot_option_int(bind, "first_page")};
    const char **paths[] = {&paging->records, &paging->next, &paging->cursor, &paging->more};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (*paths[i] && g_str_has_prefix(*paths[i], "$.")) {
            *paths[i] += 2;
        }
    }
    if (!!paging->next + !!paging->cursor + !!paging->page_param + !!paging->offset_param > 1) {
        return ingot_error_hint(ingot_error("it takes one way of paging"),
                                "keep one of `next`, `cursor`, `page_param` and `offset_param`");
    }
    return NULL;
}

static char *with_number(const char *url, const char *name, uint64_t number)
{
    g_autofree char *text = g_strdup_printf("%" PRIu64, number);
    return url_with(url, name, text);
}

char *paging_first(const Paging *paging, const char *url)
{
    return paging->page_param ? with_number(url, paging->page_param, (uint64_t)paging->first_page)
                              : g_strdup(url);
}

static bool is_set(const char *value)
{
    return value && *value && strcmp(value, "false") != 0;
}

static bool in_records(const Search *search)
{
    const char *records = search->paging->records;
    const char *path = search->path->str;
    return records ? g_str_has_prefix(path, records) && path[strlen(records)] == '.'
                   : search->is_array;
}

static bool path_is(const Search *search, const char *pattern)
{
    return g_regex_match_simple(pattern, search->path->str, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void note_count(Search *search, const char *value)
{
    guint64 number = 0;
    if (search->count || !g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &number, NULL)) {
        return;
    }
    bool more_records = number > search->page->records;
    if ((number > 1 && path_is(search, COUNT_OF_PAGES)) ||
        (more_records && path_is(search, COUNT_OF_RECORDS))) {
        search->count = g_strdup(search->path->str);
    } else if (more_records && !search->bare_count && path_is(search, BARE_COUNT)) {
        search->bare_count = g_strdup(search->path->str);
    } else if (!search->has_place) {
        search->has_place = path_is(search, PLACE_OF_PAGE);
    }
}

/* Arrays are no part of a path, and the last value stands: `data.id` is the last record's id. */
static int on_text(void *context, const char *text, size_t length)
{
    Search *search = context;
    const Paging *paging = search->paging;
    const char *path = search->path->str;
    char **found = NULL;
    if (g_strcmp0(path, paging->next ? paging->next : paging->cursor) == 0) {
        found = &search->pointer;
    } else if (g_strcmp0(path, paging->more) == 0) {
        found = &search->more;
    } else if (!in_records(search) && !search->sign &&
               g_regex_match(search->signs, path, 0, NULL)) {
        g_autofree char *value = g_strndup(text, length);
        search->sign = is_set(value) ? g_strdup(path) : NULL;
    }
    if (search->page->number == 1 && paging->records && !in_records(search) && !search->arrays) {
        g_autofree char *value = g_strndup(text, length);
        note_count(search, value);
    }
    if (found) {
        g_free(*found);
        *found = g_strndup(text, length);
    }
    return true;
}

static int on_string(void *search, const unsigned char *text, size_t length)
{
    return on_text(search, (const char *)text, length);
}

static int on_null(void *search)
{
    return on_text(search, "", 0);
}

static int on_boolean(void *search, int truth)
{
    return on_text(search, truth ? "true" : "false", truth ? 4 : 5);
}

static int on_open(void *context)
{
    Search *search = context;
    g_array_append_val(search->starts, search->path->len);
    return true;
}

static void leave_key(Search *search)
{
    g_string_truncate(search->path, g_array_index(search->starts, gsize, search->starts->len - 1));
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    Search *search = context;
    leave_key(search);
    g_string_append(search->path, search->path->len ? "." : "");
    g_string_append_len(search->path, (const char *)text, (gssize)length);
    return true;
}

static int on_close(void *context)
{
    Search *search = context;
    leave_key(search);
    g_array_set_size(search->starts, search->starts->len - 1);
    return true;
}

static int on_array_open(void *search)
{
    ((Search *)search)->arrays++;
    return true;
}

static int on_array_close(void *search)
{
    ((Search *)search)->arrays--;
    return true;
}

static void search_clear(Search *search)
{
    g_free(search->pointer);
    g_free(search->more);
    g_free(search->sign);
    g_free(search->count);
    g_free(search->bare_count);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void search_page(Search *search, const Page *page)
{
    static const yajl_callbacks callbacks = {on_null,  on_boolean,    NULL,          NULL,
                                             on_text,  on_string,     on_open,       on_key,
                                             on_close, on_array_open, on_array_close};
    g_autoptr(GRegex) signs = g_regex_new(SIGNS_OF_MORE, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(gsize));
    size_t start = 0;
    while (start < page->length && g_ascii_isspace(page->text[start])) {
        start++;
    }
    search->is_array = start < page->length && page->text[start] == '[';
    search->signs = signs;
    search->path = path;
    search->starts = starts;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, search);
    /* The survey has found it to be JSON. */
    yajl_parse(parser, (const unsigned char *)page->text, page->length);
    yajl_free(parser);
}

/* The target of the `Link` header's `rel="next"`, or NULL. */
static char *header_link(const HttpClient *client)
{
    g_autofree char *links = http_header(client, "Link");
    g_autoptr(GRegex) next =
        g_regex_new("<([^>]*)>[^<]*?;\\s*rel\\s*=\\s*(?:\"(?:[^\"]* )?)?next(?![\\w-])",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(next, links, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

IngotError *paging_next(const Paging *paging, const HttpClient *client, const Page *page,
                        char **url)
{
    g_auto(Search) search = {.paging = paging, .page = page};
    search_page(&search, page);
    *url = NULL;
    if (search.more && !is_set(search.more)) {
        return NULL;
    }
    if (paging->page_param || paging->offset_param) {
        if (page->records > 0) {
            *url = paging->page_param
                       ? with_number(page->first_url, paging->page_param,
                                     (uint64_t)paging->first_page + page->number)
                       : with_number(page->first_url, paging->offset_param, page->records_so_far);
        }
        return NULL;
    }
    if (paging->cursor && is_set(search.pointer)) {
        *url = url_with(page->first_url, paging->cursor_param, search.pointer);
        return NULL;
    }
    g_autofree char *link = is_set(search.pointer) ? g_strdup(search.pointer) : header_link(client);
    if (link) {
        *url = http_resolve(client, link);
        return *url ? NULL : ingot_error("%s has a next link that is no URL", page->name);
    }
    /* To stop here would load a part of the records as if it were all. */
    const char *sign = search.more ? paging->more : search.pointer ? NULL : search.sign;
    if (!sign && !search.pointer) {
        sign = search.count ? search.count : search.has_place ? search.bare_count : NULL;
    }
    return sign && page->records > 0
               ? ingot_error_hint(
                     ingot_error("%s says in \"%s\" that there are more pages", page->name, sign),
                     "%ssay how to get them with `next`, `cursor`, `page_param` or `offset_param`",
                     paging->records ? "" : "set `records`, and ")
               : NULL;
}
