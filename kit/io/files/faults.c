#include "listing.h"

IngotError *ingot_failure(IngotError *error)
{
    return ingot_error_classify(error, INGOT_SYSTEM_ERROR);
}

IngotError *ingot_only_failure(IngotError *error)
{
    if (error && !g_str_equal(ingot_error_sqlstate(error), INGOT_SYSTEM_ERROR)) {
        g_clear_pointer(&error, ingot_error_free);
    }
    return error;
}

IngotError *ingot_file_check_listed(const IngotFile *file, int descriptor)
{
    struct stat status;
    if (file->fetched || !file->stamp || fstat(descriptor, &status) != 0) {
        return NULL;
    }
    g_autofree char *stamp = file_stamp(&status);
    if ((uint64_t)status.st_size == file->bytes && g_str_equal(stamp, file->stamp)) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("it changed while it was being read"),
                            "run again once it has been written");
}
