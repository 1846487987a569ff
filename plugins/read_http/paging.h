/* Finds the page after a page. */
#ifndef READ_HTTP_PAGING_H
#define READ_HTTP_PAGING_H

#include "client.h"

typedef struct {
    const char *records;
    const char *next; /* these three are paths in a page */
    const char *cursor;
    const char *more;
    const char *cursor_param;
    const char *page_param;
    const char *offset_param;
    int64_t first_page;
} Paging;

typedef struct {
    const char *name;
    const char *first_url;
    const char *text;
    size_t length;
    uint64_t number; /* from 1 */
    uint64_t records;
    uint64_t records_so_far;
} Page;

IngotError *paging_bind(IngotBind *bind, Paging *paging);
char *paging_first(const Paging *paging, const char *url);
/* `page` is the client's last response. `*url` is NULL after the last page. */
IngotError *paging_next(const Paging *paging, const HttpClient *client, const Page *page,
                        char **url);

#endif
