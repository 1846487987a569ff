/* store_s3: s3://BUCKET/KEY, on Amazon's S3 and on what speaks its protocol. Debian 12's libcurl
 * neither orders a query nor hashes an upload for Signature Version 4, so that is made here. */
#include "remote/remote.h"

#include <ingot/host/documents.h>
#include <openssl/sha.h>
#include <time.h>

#define COMMAND_VARIABLE "INGOT_AWS_CREDENTIAL_PROCESS"
#define MARK_HEADER "x-amz-meta-ingot"

enum {
    KEY_ID,
    SECRET,
    TOKEN,
};

typedef struct {
    char *region;
    GStrv credentials; /* NULL if a command gives them */
} Account;

static const CredentialShape PROCESS = {
    COMMAND_VARIABLE, {"AccessKeyId", "SecretAccessKey", "SessionToken"}, 2, "Expiration"};

static void account_free(void *object)
{
    Account *account = object;
    g_free(account->region);
    g_strfreev(account->credentials);
    g_free(account);
}

/* ---- Signing ---- */

static char *hex_of(const uint8_t *digest)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < SHA256_BYTES; i++) {
        g_string_append_printf(text, "%02x", digest[i]);
    }
    return g_string_free(text, false);
}

static char *sha256_of(const void *data, size_t size)
{
    uint8_t digest[SHA256_BYTES];
    return hex_of(SHA256(size ? data : "", size, digest));
}

/* Over the host and Amazon's own headers. `names` gets theirs. */
static char *canonical_digest(const Signing *signing, const char *payload, GString *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s\n%s\n", signing->request->method, signing->resource,
                    signing->query->str);
    sort_headers(signing->headers);
    for (size_t i = 0; i < signing->headers->len; i++) {
        const char *header = signing->headers->pdata[i];
        if (g_str_has_prefix(header, "host:") || g_str_has_prefix(header, "x-amz-")) {
            g_string_append_printf(text, "%s\n", header);
            g_string_append_printf(names, "%s%.*s", names->len ? ";" : "",
                                   (int)strcspn(header, ":"), header);
        }
    }
    g_string_append_printf(text, "\n%s\n%s", names->str, payload);
    return sha256_of(text->str, text->len);
}

/* The key is the secret, run through each part of the scope. */
static char *signature_of(const char *secret, const char *scope, const char *text)
{
    g_autofree char *first = g_strconcat("AWS4", secret, NULL);
    g_auto(GStrv) steps = g_strsplit(scope, "/", -1);
    uint8_t key[SHA256_BYTES];
    uint8_t digest[SHA256_BYTES];
    hmac_sha256(first, strlen(first), steps[0], key);
    for (char **step = steps + 1; *step; step++) {
        hmac_sha256(key, sizeof key, *step, digest);
        memcpy(key, digest, sizeof key);
    }
    hmac_sha256(key, sizeof key, text, digest);
    return hex_of(digest);
}

static IngotError *sign(Remote *remote, Signing *signing)
{
    const Account *account = remote->account;
    const Request *request = signing->request;
    g_auto(GStrv) credentials = g_strdupv(account->credentials);
    if (!credentials) {
        INGOT_TRY(command_credentials(remote, &PROCESS, &credentials));
    }
    char now[sizeof "20240301T091500Z"];
    strftime(now, sizeof now, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    g_autofree char *payload =
        request->sha256 ? g_strdup(request->sha256) : sha256_of(request->body, request->size);
    g_ptr_array_add(signing->headers, g_strconcat("x-amz-content-sha256:", payload, NULL));
    g_ptr_array_add(signing->headers, g_strconcat("x-amz-date:", now, NULL));
    if (*credentials[TOKEN]) {
        g_ptr_array_add(signing->headers,
                        g_strconcat("x-amz-security-token:", credentials[TOKEN], NULL));
    }
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *digest = canonical_digest(signing, payload, names);
    g_autofree char *scope = g_strdup_printf("%.8s/%s/s3/aws4_request", now, account->region);
    g_autofree char *text = g_strjoin("\n", "AWS4-HMAC-SHA256", now, scope, digest, NULL);
    g_autofree char *signature = signature_of(credentials[SECRET], scope, text);
    g_ptr_array_add(signing->headers,
                    g_strdup_printf("authorization:AWS4-HMAC-SHA256 Credential=%s/%s, "
                                    "SignedHeaders=%s, Signature=%s",
                                    credentials[KEY_ID], scope, names->str, signature));
    return NULL;
}

/* ---- Listings ---- */

static char *list_query(const char *prefix, bool deep, const char *marker)
{
    g_autofree char *start = url_escape(prefix);
    g_autofree char *token = url_escape(marker);
    return g_strconcat(*token ? "continuation-token=" : "", token, *token ? "&" : "",
                       deep ? "" : "delimiter=%2F&", "encoding-type=url&list-type=2&prefix=", start,
                       NULL);
}

static char *key_in(const xmlNode *entry, const char *name, bool is_encoded)
{
    g_autofree char *text = xml_text(entry, name);
    return is_encoded ? g_uri_unescape_string(g_strdelimit(text, "+", ' '), NULL)
                      : g_steal_pointer(&text);
}

static IngotObject object_in(const xmlNode *entry)
{
    g_autofree char *size = xml_text(entry, "Size");
    g_autofree char *etag = xml_text(entry, "ETag");
    g_autofree char *modified = xml_text(entry, "LastModified");
    IngotObject object = {.size = g_ascii_strtoull(size, NULL, 10)};
    object_set_etag(&object, etag);
    ingot_parse_timestamp(modified, strlen(modified), &object.modified, &(bool){false});
    return object;
}

static char *read_page(const xmlNode *root, GArray *page)
{
    g_autofree char *encoding = xml_text(root, "EncodingType");
    g_autofree char *truncated = xml_text(root, "IsTruncated");
    g_autofree char *marker = xml_text(root, "NextContinuationToken");
    for (const xmlNode *entry = root->children; entry; entry = entry->next) {
        if (xml_is(entry, "Contents")) {
            page_add(page, key_in(entry, "Key", *encoding), object_in(entry));
        } else if (xml_is(entry, "CommonPrefixes")) {
            page_add(page, key_in(entry, "Prefix", *encoding), (IngotObject){.is_folder = true});
        }
    }
    return !g_str_equal(truncated, "true") ? g_strdup("")
           : *marker                       ? g_steal_pointer(&marker)
                                           : NULL;
}

/* ---- Uploads ---- */

static IngotError *begin_upload(Upload *upload)
{
    g_autofree char *mark = g_strconcat(MARK_HEADER ":", upload->mark, NULL);
    g_auto(Request) request = {.method = "POST",
                               .path = upload->path,
                               .query = "uploads=",
                               .headers = {mark},
                               .answer = "InitiateMultipartUploadResult"};
    INGOT_TRY(remote_send(upload->remote, &request));
    g_autofree char *id = xml_text(xmlDocGetRootElement(request.document), "UploadId");
    upload->id = url_escape(id);
    return NULL;
}

static IngotError *send_part(Upload *upload)
{
    if (!upload->id) {
        INGOT_TRY(begin_upload(upload));
    }
    size_t number = upload->count + 1;
    g_autofree char *query = g_strdup_printf("partNumber=%zu&uploadId=%s", number, upload->id);
    g_auto(Request) request = put_request(upload->remote, upload->path, upload->data, upload->size);
    request.query = query;
    INGOT_TRY(remote_send(upload->remote, &request));
    g_autofree char *part =
        g_markup_printf_escaped("<Part><PartNumber>%zu</PartNumber><ETag>\"%s\"</ETag></Part>",
                                number, request.object.etag);
    g_string_append(upload->parts, part);
    return NULL;
}

static IngotError *join_parts(Upload *upload)
{
    g_autofree char *query = g_strconcat("uploadId=", upload->id, NULL);
    g_autofree char *body = g_strconcat("<CompleteMultipartUpload>", upload->parts->str,
                                        "</CompleteMultipartUpload>", NULL);
    g_auto(Request) request = {.method = "POST",
                               .path = upload->path,
                               .query = query,
                               .body = body,
                               .size = strlen(body),
                               .answer = "CompleteMultipartUploadResult"};
    return remote_send(upload->remote, &request);
}

static void drop_parts(Upload *upload)
{
    g_autofree char *query = g_strconcat("uploadId=", upload->id, NULL);
    g_auto(Request) request = {.method = "DELETE", .path = upload->path, .query = query};
    ingot_error_free(remote_send(upload->remote, &request));
}

/* ---- Opening ---- */

static const Service S3 = {
    .free_account = account_free,
    .sign = sign,
    .mark_header = MARK_HEADER,
    .listing = "ListBucketResult",
    .list_query = list_query,
    .read_page = read_page,
    .send_part = send_part,
    .join_parts = join_parts,
    .drop_parts = drop_parts,
};

static IngotError *find_url(const char *bucket, const char *region, char **url)
{
    const char *variable =
        setting("AWS_ENDPOINT_URL_S3") ? "AWS_ENDPOINT_URL_S3" : "AWS_ENDPOINT_URL";
    const char *domain = g_str_has_prefix(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    if (setting(variable)) {
        INGOT_TRY(check_endpoint(setting(variable), variable));
        *url = g_build_path("/", setting(variable), bucket, NULL);
    } else if (text_matches("^[a-z0-9-]+$", bucket)) {
        *url = g_strdup_printf("https://%s.s3.%s.%s", bucket, region, domain);
    } else { /* no certificate would match such a host */
        *url = g_strdup_printf("https://s3.%s.%s/%s", region, domain, bucket);
    }
    return NULL;
}

static IngotError *find_credentials(const char *root, GStrv *credentials)
{
    const char *token = setting("AWS_SESSION_TOKEN");
    const char *given[] = {setting("AWS_ACCESS_KEY_ID"), setting("AWS_SECRET_ACCESS_KEY"),
                           token ? token : "", NULL};
    if (setting(COMMAND_VARIABLE)) {
        return NULL;
    }
    if (!given[KEY_ID] || !given[SECRET]) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("there are no credentials for %s", root),
                             "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a command "
                             "in " COMMAND_VARIABLE));
    }
    *credentials = g_strdupv((char **)given);
    return NULL;
}

IngotError *service_open(const char *location, IngotStore **store)
{
    if (!text_matches("^s3://\\w[\\w.-]*(/|$)", location)) {
        return ingot_error_usage(ingot_error_hint(ingot_error("the s3:// URL names no bucket"),
                                                  "write s3://BUCKET/PREFIX, with no login"));
    }
    g_autofree char *root = url_root(location);
    const char *region =
        setting("AWS_REGION") ? setting("AWS_REGION") : setting("AWS_DEFAULT_REGION");
    region = region ? region : "us-east-1";
    if (!text_matches("^[\\w-]+$", region)) {
        return ingot_error_usage(ingot_error("AWS_REGION must be a name such as eu-west-1"));
    }
    g_autofree char *url = NULL;
    Account account = {0};
    Remote *remote = NULL;
    INGOT_TRY(find_url(root + strlen("s3://"), region, &url));
    INGOT_TRY(find_credentials(root, &account.credentials));
    account.region = g_strdup(region);
    INGOT_TRY(remote_new(&S3, g_memdup2(&account, sizeof account), root, url, &remote));
    remote->authorities = g_strdup(setting("AWS_CA_BUNDLE"));
    remote->access_hint = "see that the credentials and AWS_REGION are right, and that they allow "
                          "listing the bucket too";
    *store = &remote->store;
    return NULL;
}

INGOT_PLUGIN(.name = "store_s3", .summary = "Serves `s3://` URLs, on S3 and its like",
             .help = "A pipeline never names it: it is loaded for such a URL. "
                     "[Object storage](object-storage.md) has the settings.",
             .store = &REMOTE);
