/* Makes a listed file readable: fetched, out of its archive, and with its packing undone. */
#include "unpacking.h"

#include "patterns.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/kit/downloads.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PIECE_BYTES ((size_t)256 << 10)
#define SMALL_PIECE_BYTES 64
#define START_BYTES 10

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

/* Handed from the unpacker's `bind` to the call that bound it. */
static _Thread_local const IngotUnpacker *offered;

void ingot_unpacker_provide(const IngotUnpacker *unpacker)
{
    offered = unpacker;
}

IngotError *bind_unpacker(IngotListing *listing, const IngotFile *file)
{
    if (listing->unpacker) {
        return NULL;
    }
    IngotNode *node;
    offered = NULL;
    INGOT_TRY(
        ingot_error_prefix(ingot_bind_stage(listing->bind, INGOT_UNPACKER, NULL, NULL, 0, &node),
                           "cannot unpack %s", file->name));
    listing->unpacker = offered;
    return offered ? NULL : ingot_error("the plugin " INGOT_UNPACKER " unpacks nothing");
}

/* A local file that cannot be read is left to its reader's error. */
static IngotError *read_start(const IngotFile *file, char start[START_BYTES])
{
    if (file->store) {
        g_autoptr(IngotRanges) ranges = ingot_ranges_new(file, START_BYTES, false);
        return ingot_ranges_read(ranges, (IngotRange){0, MIN(file->bytes, START_BYTES)}, start);
    }
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        if (read(descriptor, start, START_BYTES) < 0) {
            *start = 0;
        }
        close(descriptor);
    }
    return NULL;
}

/* By its first bytes, as for gzip. */
static bool needs_unpacker(const char start[START_BYTES])
{
    bool is_zstd = memcmp(start, "\x28\xB5\x2F\xFD", 4) == 0 ||
                   ((*start & 0xF0) == 0x50 && memcmp(start + 1, "\x2A\x4D\x18", 3) == 0);
    bool is_bzip2 = memcmp(start, "BZh", 3) == 0 && (memcmp(start + 4, "1AY&SY", 6) == 0 ||
                                                     memcmp(start + 4, "\x17rE8P\x90", 6) == 0);
    return is_zstd || is_bzip2 || memcmp(start, "\3757zXZ", 6) == 0;
}

IngotError *find_packing(IngotListing *listing, IngotFile *file)
{
    char start[START_BYTES] = {0};
    INGOT_TRY(read_start(file, start));
    if (needs_unpacker(start)) {
        INGOT_TRY(remote_download(listing, file));
        INGOT_TRY(bind_unpacker(listing, file));
        file->unpacker = listing->unpacker;
    }
    return NULL;
}

/* The folder goes with the last plan that holds it, and the copies with the folder. */
static IngotError *hold_folder(IngotListing *listing)
{
    if (listing->holds_copies) {
        return NULL;
    }
    g_autofree char *key = g_strdup_printf("unpacked %p", (void *)listing);
    const char *folder;
    INGOT_TRY(ingot_downloads_bind(listing->bind, key, &folder));
    if (g_strcmp0(folder, listing->copies_folder) != 0) {
        g_hash_table_remove_all(listing->copies);
        listing->copies_folder = g_string_chunk_insert(listing->texts, folder);
    }
    listing->holds_copies = true;
    return NULL;
}

IngotError *find_copy(IngotListing *listing, const char *key, const Copy **copy)
{
    INGOT_TRY(hold_folder(listing));
    *copy = g_hash_table_lookup(listing->copies, key);
    return NULL;
}

static IngotError *unwritable(const IngotListing *listing, const char *name)
{
    return ingot_error_hint(ingot_error("cannot unpack %s into %s: %s", name,
                                        listing->copies_folder, g_strerror(errno)),
                            "set TMPDIR to a folder with room for it");
}

IngotError *make_copy(IngotListing *listing, const char *key, IngotPacked *packed, bool may_be_cut,
                      const Copy **result)
{
    INGOT_TRY(hold_folder(listing));
    g_autofree char *path =
        g_strdup_printf("%s/%zu", listing->copies_folder, listing->copies_made++);
    g_autoptr(FILE) out = fopen(path, "we");
    if (!out) {
        return unwritable(listing, key);
    }
    Copy copy = {.path = g_string_chunk_insert(listing->texts, path)};
    g_autoptr(XXH3_state_t) state = XXH3_createState();
    ingot_autofree char *piece = ingot_alloc(PIECE_BYTES);
    XXH3_128bits_reset(state);
    g_autoptr(IngotError) fault = NULL;
    for (size_t got = 1; got > 0 && !fault; copy.bytes += got) {
        /* The piece in which it is cut is lost, and that must not be the one with the header. */
        size_t room = may_be_cut && copy.bytes < PIECE_BYTES ? SMALL_PIECE_BYTES : PIECE_BYTES;
        got = 0;
        fault = listing->unpacker->read(packed, piece, room, &got);
        if (fault && !may_be_cut) {
            return g_steal_pointer(&fault);
        }
        XXH3_128bits_update(state, piece, got);
        if (fwrite(piece, 1, got, out) < got || fflush(out) != 0) {
            return unwritable(listing, key);
        }
    }
    hash_spell(state, copy.hash);
    Copy *kept = g_memdup2(&copy, sizeof copy);
    g_hash_table_insert(listing->copies, g_strdup(key), kept);
    *result = kept;
    return NULL;
}

/* A reader of anything but text may seek, so it gets a plain file. */
static IngotError *unpack_whole(IngotListing *listing, IngotFile *file)
{
    g_autofree char *key = g_strconcat("the content of ", file->name, NULL);
    const Copy *copy;
    INGOT_TRY(find_copy(listing, key, &copy));
    if (!copy) {
        IngotPacked *packed = NULL;
        IngotError *error = file->unpacker->open(file, INGOT_PACKED_FILE, &packed);
        if (!error) {
            error = make_copy(listing, key, packed, false, &copy);
        }
        file->unpacker->close(packed);
        if (!copy) {
            return error;
        }
    }
    file->path = copy->path;
    file->bytes = copy->bytes;
    file->fetched = true;
    file->unpacker = NULL;
    return NULL;
}

IngotError *listing_locate(IngotListing *listing, const Listed *listed, IngotFile *file)
{
    INGOT_TRY(listing_fetch_listed(listing, listed, file));
    if (listed->fault) {
        return ingot_error("%s", listed->fault);
    }
    if (is_archive_name(file->name, strlen(file->name))) {
        return ingot_error_hint(ingot_error("%s is an archive", file->name),
                                listed->archive
                                    ? "one inside another is not read: unpack that"
                                    : "add the members to read to `path`, such as /*.csv");
    }
    INGOT_TRY(find_packing(listing, file));
    return file->unpacker && !listing->is_text ? unpack_whole(listing, file) : NULL;
}
