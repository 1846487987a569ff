/* store_az: Azure Blob, as az://CONTAINER/KEY or
 * abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/KEY. For a source it also opens a container's
 * own URL, whose query is then its only credential. */
#include "../store_s3/remote/remote.h"

#include <curl/curl.h>
#include <ingot/host/documents.h>
#include <time.h>

#define COMMAND_VARIABLE "INGOT_AZURE_TOKEN_COMMAND"
#define CONNECTION_VARIABLE "AZURE_STORAGE_CONNECTION_STRING"
#define SAS_VARIABLE "AZURE_STORAGE_SAS_TOKEN"
#define MARK_HEADER "x-ms-meta-ingot"
#define API_VERSION "2021-08-06"
/* Only Azure's own hosts are sent credentials on a URL's word. */
#define LOCATION                                                                                   \
    "^(?:az://([\\w$-]+)|abfss://([\\w$-]+)@([a-z0-9]+)\\.(?:dfs|blob)\\."                         \
    "(core\\.(?:windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)))(?:/|$)"

/* It has at most one of the three credentials. */
typedef struct {
    char *name;
    char *key;
    char *sas;
    bool has_command;
} Account;

static const CredentialShape TOKEN = {COMMAND_VARIABLE, {"accessToken"}, 1, "expires_on"};

static void account_free(void *object)
{
    Account *account = object;
    g_free(account->name);
    g_free(account->key);
    g_free(account->sas);
    g_free(account);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

/* ---- Signing ---- */

/* Not by strftime, whose names follow the locale. */
static char *date_header(void)
{
    struct tm now;
    gmtime_r(&(time_t){time(NULL)}, &now);
    return g_strdup_printf("x-ms-date:%.3s, %02d %.3s %d %02d:%02d:%02d GMT",
                           &"SunMonTueWedThuFriSat"[3 * (size_t)now.tm_wday], now.tm_mday,
                           &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * (size_t)now.tm_mon],
                           now.tm_year + 1900, now.tm_hour, now.tm_min, now.tm_sec);
}

static const char *value_of(const GPtrArray *headers, const char *start)
{
    for (size_t i = 0; i < headers->len; i++) {
        if (g_str_has_prefix(headers->pdata[i], start)) {
            return (const char *)headers->pdata[i] + strlen(start);
        }
    }
    return "";
}

/* The empty lines stand for standard headers that are never sent. */
static char *shared_key_header(const Account *account, const Signing *signing)
{
    GPtrArray *headers = signing->headers;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n\n\n%.0zu\n\n\n\n\n%s\n%s\n\n%s\n", signing->request->method,
                    signing->request->size, value_of(headers, "if-match:"),
                    value_of(headers, "if-none-match:"), value_of(headers, "range:"));
    sort_headers(headers);
    for (size_t i = 0; i < headers->len; i++) {
        if (g_str_has_prefix(headers->pdata[i], "x-ms-")) {
            g_string_append_printf(text, "%s\n", (const char *)headers->pdata[i]);
        }
    }
    g_string_append_printf(text, "/%s%s", account->name, signing->resource);
    g_auto(GStrv) pairs = g_strsplit(signing->query->str, "&", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_autofree char *plain = g_uri_unescape_string(g_strdelimit(*pair, "=", ':'), NULL);
        g_string_append_printf(text, "\n%s", plain);
    }
    size_t size = 0;
    g_autofree uint8_t *key = g_base64_decode(account->key, &size);
    uint8_t digest[SHA256_BYTES];
    hmac_sha256(key, size, text->str, digest);
    g_autofree char *signature = g_base64_encode(digest, sizeof digest);
    return g_strconcat("authorization:SharedKey ", account->name, ":", signature, NULL);
}

static IngotError *sign(Remote *remote, Signing *signing)
{
    const Account *account = remote->account;
    g_ptr_array_add(signing->headers, date_header());
    g_ptr_array_add(signing->headers, g_strdup("x-ms-version:" API_VERSION));
    if (account->has_command) {
        g_auto(GStrv) token = NULL;
        INGOT_TRY(command_credentials(remote, &TOKEN, &token));
        g_ptr_array_add(signing->headers, g_strconcat("authorization:Bearer ", *token, NULL));
    } else if (account->key) {
        g_ptr_array_add(signing->headers, shared_key_header(account, signing));
    } else if (account->sas) {
        g_string_append_printf(signing->query, "%s%s", signing->query->len ? "&" : "",
                               account->sas + (*account->sas == '?'));
    }
    return NULL;
}

/* ---- Listings ---- */

static char *list_query(const char *prefix, bool deep, const char *marker)
{
    g_autofree char *start = url_escape(prefix);
    g_autofree char *token = url_escape(marker);
    return g_strconcat("comp=list", deep ? "" : "&delimiter=%2F", *token ? "&marker=" : "", token,
                       *start ? "&prefix=" : "", start, "&restype=container", NULL);
}

static char *key_in(const xmlNode *entry)
{
    g_autofree char *text = xml_text(entry, "Name");
    xmlChar *encoded = xmlGetProp(xml_child(entry, "Name"), (const xmlChar *)"Encoded");
    bool is_encoded = g_strcmp0((const char *)encoded, "true") == 0;
    xmlFree(encoded);
    return is_encoded ? g_uri_unescape_string(text, NULL) : g_steal_pointer(&text);
}

static IngotObject object_in(const xmlNode *properties)
{
    g_autofree char *size = xml_text(properties, "Content-Length");
    g_autofree char *etag = xml_text(properties, "Etag");
    g_autofree char *modified = xml_text(properties, "Last-Modified");
    g_autofree char *type = xml_text(properties, "ResourceType"); /* in a hierarchical account */
    IngotObject object = {.is_folder = g_str_equal(type, "directory"),
                          .size = g_ascii_strtoull(size, NULL, 10),
                          .modified = curl_getdate(modified, NULL) * G_USEC_PER_SEC};
    object_set_etag(&object, etag);
    return object;
}

static char *read_page(const xmlNode *root, GArray *page)
{
    const xmlNode *blobs = xml_child(root, "Blobs");
    for (const xmlNode *entry = blobs ? blobs->children : NULL; entry; entry = entry->next) {
        if (xml_is(entry, "Blob")) {
            page_add(page, key_in(entry), object_in(xml_child(entry, "Properties")));
        } else if (xml_is(entry, "BlobPrefix")) {
            page_add(page, key_in(entry), (IngotObject){.is_folder = true});
        }
    }
    return xml_text(root, "NextMarker");
}

/* ---- Uploads. Azure itself removes the blocks that are never joined. ---- */

static IngotError *send_block(Upload *upload)
{
    g_autofree char *name = g_strdup_printf("%s-%05zu", upload->mark, upload->count);
    g_autofree char *id = g_base64_encode((const uint8_t *)name, strlen(name));
    g_autofree char *escaped = url_escape(id);
    g_autofree char *query = g_strconcat("blockid=", escaped, "&comp=block", NULL);
    g_auto(Request) request = {.method = "PUT",
                               .path = upload->path,
                               .query = query,
                               .body = upload->data,
                               .size = upload->size};
    g_string_append_printf(upload->parts, "<Latest>%s</Latest>", id);
    return remote_send(upload->remote, &request);
}

static IngotError *join_blocks(Upload *upload)
{
    g_autofree char *mark = g_strconcat(MARK_HEADER ":", upload->mark, NULL);
    g_autofree char *body = g_strconcat("<?xml version=\"1.0\" encoding=\"utf-8\"?><BlockList>",
                                        upload->parts->str, "</BlockList>", NULL);
    g_auto(Request) request = {.method = "PUT",
                               .path = upload->path,
                               .query = "comp=blocklist",
                               .headers = {mark},
                               .body = body,
                               .size = strlen(body)};
    return remote_send(upload->remote, &request);
}

/* ---- Opening ---- */

static const Service AZURE = {
    .free_account = account_free,
    .sign = sign,
    .put_header = "x-ms-blob-type:BlockBlob",
    .mark_header = MARK_HEADER,
    .listing = "EnumerationResults",
    .list_query = list_query,
    .read_page = read_page,
    .send_part = send_block,
    .join_parts = join_blocks,
};

static char *connection_field(const char *name)
{
    g_auto(GStrv) pairs = g_strsplit(setting(CONNECTION_VARIABLE), ";", -1);
    for (char **pair = pairs; *pair; pair++) {
        const char *text = g_strstrip(*pair);
        if (g_ascii_strncasecmp(text, name, strlen(name)) == 0 && text[strlen(name)] == '=') {
            return g_strdup(text + strlen(name) + 1);
        }
    }
    return NULL;
}

static char *endpoint_of(const char *protocol, const char *account, const char *domain)
{
    return g_strdup_printf("%s://%s.blob.%s", protocol ? protocol : "https", account,
                           domain ? domain : "core.windows.net");
}

static IngotError *read_connection(Account *account, char **endpoint)
{
    g_autofree char *protocol = connection_field("DefaultEndpointsProtocol");
    g_autofree char *domain = connection_field("EndpointSuffix");
    account->name = connection_field("AccountName");
    account->key = connection_field("AccountKey");
    account->sas = connection_field("SharedAccessSignature");
    *endpoint = connection_field("BlobEndpoint");
    if (!account->name && (account->key || !*endpoint)) {
        return ingot_error_usage(ingot_error(CONNECTION_VARIABLE " has no AccountName"));
    }
    *endpoint = *endpoint ? *endpoint : endpoint_of(protocol, account->name, domain);
    return check_endpoint(*endpoint, CONNECTION_VARIABLE);
}

/* `named` and `domain` are the URL's, or NULL. */
static IngotError *find_account(const char *named, const char *domain, Account *account,
                                char **endpoint)
{
    if (setting(CONNECTION_VARIABLE)) {
        INGOT_TRY(read_connection(account, endpoint));
    } else {
        const char *given = setting("AZURE_STORAGE_ACCOUNT");
        account->name = g_strdup(given ? given : named);
        if (!account->name || !text_matches("^[a-z0-9]+$", account->name)) {
            return ingot_error_usage(ingot_error_hint(
                ingot_error("there is no Azure storage account"),
                "set " CONNECTION_VARIABLE ", or its name as AZURE_STORAGE_ACCOUNT"));
        }
        *endpoint = endpoint_of(NULL, account->name, domain);
    }
    g_autofree char *host = named ? g_strconcat("://", named, ".", NULL) : NULL;
    if (named && (account->name ? strcmp(named, account->name) != 0 : !strstr(*endpoint, host))) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("the credentials are for another account than %s", named),
                             "change " CONNECTION_VARIABLE " or AZURE_STORAGE_ACCOUNT"));
    }
    account->has_command = setting(COMMAND_VARIABLE) != NULL;
    if (!account->key && !account->sas) {
        account->sas = g_strdup(setting(SAS_VARIABLE));
        account->key = account->sas ? NULL : g_strdup(setting("AZURE_STORAGE_KEY"));
    }
    if (account->has_command || account->key || account->sas) {
        return NULL;
    }
    return ingot_error_usage(ingot_error_hint(
        ingot_error("there are no credentials for %s", *endpoint),
        "set " CONNECTION_VARIABLE " or " SAS_VARIABLE ", or name a command in " COMMAND_VARIABLE));
}

static IngotError *open_at(Account *account, const char *root, const char *url, IngotStore **store)
{
    Remote *remote = NULL;
    INGOT_TRY(remote_new(&AZURE, account, root, url, &remote));
    remote->access_hint =
        account->has_command || account->key
            ? "see that the credentials are this account's, and allow reading, listing and writing"
        : account->sas ? "the SAS token must be unexpired, and allow read and list; for a lake's "
                         "writer also create, write and delete"
                       : "add a SAS token, or set " SAS_VARIABLE;
    *store = &remote->store;
    return NULL;
}

IngotError *service_open(const char *location, IngotStore **store)
{
    g_autoptr(Account) account = g_new0(Account, 1);
    if (g_str_has_prefix(location, "http")) {
        g_auto(GStrv) parts = g_strsplit(location, "?", 2);
        INGOT_TRY(check_endpoint(parts[0], "`path`"));
        account->sas = parts[1] && *parts[1] ? g_strdup(parts[1]) : NULL;
        return open_at(g_steal_pointer(&account), parts[0], parts[0], store);
    }
    g_autoptr(GRegex) regex = g_regex_new(LOCATION, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, location, 0, &match)) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("the URL names no Azure container"),
                             "write az://CONTAINER/PREFIX, or "
                             "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX"));
    }
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    bool is_short = *parts[1];
    g_autofree char *endpoint = NULL;
    INGOT_TRY(
        find_account(is_short ? NULL : parts[3], is_short ? NULL : parts[4], account, &endpoint));
    g_autofree char *root = url_root(location);
    g_autofree char *url = g_build_path("/", endpoint, parts[is_short ? 1 : 2], NULL);
    return open_at(g_steal_pointer(&account), root, url, store);
}

INGOT_PLUGIN(.name = "store_az", .summary = "Serves `az://` and `abfss://` URLs, on Azure Blob",
             .help = "A pipeline never names it: it is loaded for such a URL. "
                     "[Object storage](object-storage.md) has the settings.",
             .store = &REMOTE);
