/* A file's content: unpacked, hashed, and converted to UTF-8. */
#include "listing.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/kit/unpacker.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define RAW_BYTES ((size_t)64 << 10)
#define GZIP_MAGIC "\x1F\x8B"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* zlib's way to ask for gzip's header */
#define LONGEST_CHARACTER 4
#define RELEASED_BYTES ((off_t)16 << 20)

struct IngotStream {
    const IngotFile *file;
    int descriptor;
    IngotRanges *ranges; /* in its place, for an object */
    off_t offset, released;
    z_stream gzip;
    Bytef *packed; /* its input; NULL for a plain file */
    bool is_in_member;
    const IngotUnpacker *unpacker; /* for any other packing */
    IngotPacked *unpacking;
    XXH3_state_t *hash;
    uint64_t content_bytes;
    uint64_t end; /* of a plain file */
    bool is_narrowed;
    const char *encoding;
    GIConv converter;
    char *raw; /* waits to be converted */
    size_t raw_length;
    uint64_t lines;
    bool after_return;
};

IngotError *ingot_error_encoding(const char *name, uint64_t line, const char *encoding)
{
    static const struct {
        const char *pattern;
        const char *hint;
    } CURES[] = {
        {"\\.xls[xm]$", "read a workbook with read_xlsx"},
        {"\\.parquet$", "read it with read_parquet"},
        {"\\.(xlsb?|ods)$",
         "if it is a workbook, save it as .xlsx or CSV; if text, set `encoding`"},
        {"\\.(h5|hdf5?|msgpack)$",
         "no stage reads HDF5 or MessagePack files: export it as Parquet"},
        {"\\.(7z|rar|lz4|z)$", "unpack it first, or have it sent as a zip or a tar"},
        {"", "set `encoding` to the file's, such as cp1252 or UTF-16"},
    };
    size_t cure = 0;
    while (!g_regex_match_simple(CURES[cure].pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        cure++;
    }
    return ingot_error_hint(
        ingot_error("%s line %" PRIu64 " has bytes that are not %s", name, line, encoding), "%s",
        CURES[cure].hint);
}

IngotError *ingot_error_long_record(const char *name, uint64_t line)
{
    return ingot_error_hint(ingot_error("%s line %" PRIu64 " starts a record of over %zu MiB", name,
                                        line, INGOT_MAX_RECORD_BYTES >> 20),
                            "look there for a quote that is never closed");
}

size_t ingot_byte_order_mark(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

size_t ingot_utf8_prefix(const char *text, size_t length)
{
    const size_t window = 256;
    for (size_t at = 0; at < length;) {
        if (length - at >= window) {
            uint8_t bits = 0;
            for (size_t i = 0; i < window; i++) {
                bits |= (uint8_t)text[at + i];
            }
            if (bits < 0x80) {
                at += window;
                continue;
            }
        }
        /* GLib also stops at a zero byte, and at a character that the window cuts. */
        const char *end;
        g_utf8_validate_len(text + at, MIN(window, length - at), &end);
        if (end == text + at && *end != '\0') {
            return at;
        }
        at = MAX((size_t)(end - text), at + 1);
    }
    return length;
}

size_t ingot_lines_span(const char *text, size_t length, uint64_t *lines)
{
    uint64_t found = 0;
    size_t span = 0;
    for (size_t at = 0; at < length && found < *lines; at++) {
        if (text[at] == '\n' || (text[at] == '\r' && (at + 1 == length || text[at + 1] != '\n'))) {
            found++;
            span = at + 1;
        }
    }
    *lines = found;
    return span;
}

static IngotError *unreadable(const IngotFile *file)
{
    bool lasts = errno == EACCES; /* so the file can be skipped */
    IngotError *error = ingot_error("cannot read %s: %s", file->path, g_strerror(errno));
    return lasts ? error : ingot_failure(error);
}

static IngotError *open_bytes(IngotStream *stream, char *start, size_t size)
{
    const IngotFile *file = stream->file;
    if (file->store) {
        stream->descriptor = -1;
        stream->ranges = ingot_ranges_new(file, file->bytes, true);
        return ingot_ranges_read(stream->ranges, (IngotRange){0, MIN(size, file->bytes)}, start);
    }
    stream->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    return stream->descriptor < 0 || pread(stream->descriptor, start, size, 0) < 0
               ? unreadable(file)
               : NULL;
}

IngotError *ingot_stream_open(const IngotFile *file, const char *encoding, IngotStream **stream)
{
    g_autoptr(IngotStream) made = g_new0(IngotStream, 1);
    made->file = file;
    made->end = file->bytes;
    char magic[2] = {0};
    INGOT_TRY(open_bytes(made, magic, sizeof magic));
    if (memcmp(magic, GZIP_MAGIC, sizeof magic) == 0) {
        if (inflateInit2(&made->gzip, GZIP_WINDOW_BITS) != Z_OK) {
            return ingot_error("cannot read %s: zlib is out of memory", file->path);
        }
        made->packed = ingot_alloc(RAW_BYTES);
    }
    if (file->unpacker) {
        made->unpacker = file->unpacker;
        INGOT_TRY(made->unpacker->open(file, INGOT_PACKED_FILE, &made->unpacking));
    }
    made->hash = XXH3_createState();
    XXH3_128bits_reset(made->hash);
    if (encoding) {
        made->converter = g_iconv_open("UTF-8", encoding);
        if (made->converter == (GIConv)-1) {
            return ingot_error("unknown encoding \"%s\"", encoding);
        }
        made->encoding = encoding;
        made->raw = ingot_alloc(RAW_BYTES);
    }
    *stream = g_steal_pointer(&made);
    return NULL;
}

void ingot_stream_close(IngotStream *stream)
{
    if (!stream) {
        return;
    }
    if (stream->descriptor >= 0) {
        close(stream->descriptor);
    }
    ingot_ranges_free(stream->ranges);
    if (stream->packed) {
        inflateEnd(&stream->gzip);
        ingot_free(stream->packed);
    }
    if (stream->unpacking) {
        stream->unpacker->close(stream->unpacking);
    }
    if (stream->encoding) {
        g_iconv_close(stream->converter);
    }
    XXH3_freeState(stream->hash);
    ingot_free(stream->raw);
    g_free(stream);
}

IngotError *file_check_unchanged(const IngotFile *file, bool may_grow)
{
    struct stat status;
    if (file->fetched || file->store || stat(file->path, &status) != 0 ||
        (may_grow && (uint64_t)status.st_size > file->bytes)) {
        return NULL;
    }
    g_autofree char *stamp = file_stamp(&status);
    if ((uint64_t)status.st_size == file->bytes && strcmp(stamp, file->stamp) == 0) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s changed while it was being read", file->name),
                            "run again once it has been written");
}

/* A file is loaded once. A huge one would push the tables that are read next out of the kernel's
 * cache, and fresh pages cost more than reused ones. */
static void release_cache(IngotStream *stream)
{
    if (stream->file->bytes > ingot_memory_limit() &&
        stream->offset >= stream->released + 2 * RELEASED_BYTES) {
        posix_fadvise(stream->descriptor, stream->released, RELEASED_BYTES, POSIX_FADV_DONTNEED);
        stream->released += RELEASED_BYTES;
    }
}

/* Fills `buffer`, unless the file ends. */
static IngotError *read_bytes(IngotStream *stream, void *buffer, size_t room, size_t *got)
{
    if (stream->ranges) {
        IngotRange range = {(uint64_t)stream->offset,
                            MIN(room, stream->file->bytes - (uint64_t)stream->offset)};
        INGOT_TRY(ingot_ranges_read(stream->ranges, range, buffer));
        *got = range.size;
        stream->offset += (off_t)*got;
        return NULL;
    }
    release_cache(stream);
    for (*got = 0; *got < room;) {
        ssize_t more = read(stream->descriptor, (char *)buffer + *got, room - *got);
        if (more < 0 && errno != EINTR) {
            return unreadable(stream->file);
        }
        if (more == 0) {
            break;
        }
        *got += (size_t)MAX(more, 0);
    }
    stream->offset += (off_t)*got;
    return NULL;
}

static IngotError *bad_gzip(const IngotStream *stream, const char *fault)
{
    return ingot_error_hint(ingot_error("%s %s", stream->file->name, fault), "get a whole copy");
}

/* Not by gzread, which drops whatever follows the last member without a word. */
static IngotError *read_gzip(IngotStream *stream, char *buffer, size_t room, size_t *got)
{
    z_stream *gzip = &stream->gzip;
    gzip->next_out = (Bytef *)buffer;
    gzip->avail_out = (uInt)MIN(room, UINT_MAX);
    while (gzip->avail_out > 0) {
        if (gzip->avail_in == 0) {
            INGOT_TRY(read_bytes(stream, stream->packed, RAW_BYTES, got));
            gzip->next_in = stream->packed;
            gzip->avail_in = (uInt)*got;
        }
        if (stream->is_in_member) {
            int code = inflate(gzip, Z_NO_FLUSH);
            if (code != Z_OK && code != Z_STREAM_END) {
                return bad_gzip(stream, code == Z_BUF_ERROR ? "is a cut-off gzip file"
                                                            : "is a damaged gzip file");
            }
            stream->is_in_member = code == Z_OK;
        } else if (gzip->avail_in == 0) {
            break;
        } else if (*gzip->next_in == 0) { /* tapes and mainframes fill the last block */
            gzip->next_in++;
            gzip->avail_in--;
        } else if (*gzip->next_in == (Bytef)*GZIP_MAGIC) {
            inflateReset(gzip);
            stream->is_in_member = true;
        } else {
            return bad_gzip(stream,
                            "has bytes after the end of its gzip stream, which may be rows");
        }
    }
    *got = (size_t)((char *)gzip->next_out - buffer);
    return NULL;
}

static IngotError *read_content(IngotStream *stream, char *buffer, size_t room, size_t *got)
{
    if (stream->packed) {
        INGOT_TRY(read_gzip(stream, buffer, room, got));
    } else if (stream->unpacking) {
        INGOT_TRY(stream->unpacker->read(stream->unpacking, buffer, room, got));
    } else {
        room = MIN(room, stream->end - stream->content_bytes);
        INGOT_TRY(read_bytes(stream, buffer, room, got));
    }
    XXH3_128bits_update(stream->hash, buffer, stream->is_narrowed ? 0 : *got);
    stream->content_bytes += *got;
    return *got == 0 ? file_check_unchanged(stream->file, !stream->is_narrowed) : NULL;
}

static void count_lines(IngotStream *stream, const char *text, size_t length)
{
    if (length > 0) {
        uint64_t lines = UINT64_MAX;
        ingot_lines_span(text, length, &lines);
        stream->lines += lines - (stream->after_return && text[0] == '\n');
        stream->after_return = text[length - 1] == '\r';
    }
}

static IngotError *read_converted(IngotStream *stream, char *buffer, size_t room, size_t *got)
{
    char *out = buffer;
    while (room >= LONGEST_CHARACTER) {
        size_t added = 0;
        if (stream->raw_length < RAW_BYTES / 2) {
            INGOT_TRY(read_content(stream, stream->raw + stream->raw_length,
                                   RAW_BYTES - stream->raw_length, &added));
            stream->raw_length += added;
        }
        if (stream->content_bytes == added && ingot_byte_order_mark(stream->raw, added) &&
            !g_regex_match_simple("^utf-?8$", stream->encoding, G_REGEX_CASELESS, 0)) {
            return ingot_error_hint(
                ingot_error("%s starts with UTF-8's byte-order mark, so it is not %s",
                            stream->file->name, stream->encoding),
                "leave out `encoding` for this file");
        }
        char *from = out;
        char *in = stream->raw;
        bool drained = stream->raw_length == 0;
        /* With no input, iconv gives up a letter that it held back for an accent. */
        gsize done =
            g_iconv(stream->converter, drained ? NULL : &in, &stream->raw_length, &out, &room);
        int cause = done == (gsize)-1 ? errno : 0;
        memmove(stream->raw, in, stream->raw_length);
        count_lines(stream, from, (size_t)(out - from));
        if (cause == EILSEQ || (cause == EINVAL && added == 0 && in == stream->raw)) {
            return ingot_error_encoding(stream->file->name, stream->lines + 1, stream->encoding);
        }
        if (drained || cause == E2BIG) {
            break;
        }
    }
    *got = (size_t)(out - buffer);
    return NULL;
}

IngotError *ingot_stream_read(IngotStream *stream, char *buffer, size_t room, size_t *got)
{
    return stream->encoding ? read_converted(stream, buffer, room, got)
                            : read_content(stream, buffer, room, got);
}

bool ingot_stream_is_plain(const IngotStream *stream)
{
    return !stream->packed && !stream->unpacking && !stream->encoding;
}

IngotError *ingot_stream_narrow(IngotStream *stream, uint64_t first, uint64_t end)
{
    stream->is_narrowed = true;
    stream->content_bytes = first;
    stream->end = end;
    stream->offset = stream->released = (off_t)first;
    if (stream->ranges) {
        ingot_ranges_free(stream->ranges);
        stream->ranges = ingot_ranges_new(stream->file, end, true);
        return NULL;
    }
    return lseek(stream->descriptor, stream->offset, SEEK_SET) < 0 ? unreadable(stream->file)
                                                                   : NULL;
}

void hash_spell(const XXH3_state_t *state, char text[INGOT_HASH_BYTES])
{
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    g_snprintf(text, INGOT_HASH_BYTES, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

void ingot_stream_tally(const IngotStream *stream, IngotFileTally *tally)
{
    hash_spell(stream->hash, tally->hash);
    tally->content_bytes = stream->content_bytes;
}
