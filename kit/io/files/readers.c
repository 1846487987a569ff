/* Which stage reads a file, by its name. */
#include "listing.h"
#include "patterns.h"

const char *ingot_file_reader(const char *path)
{
    static const struct {
        const char *pattern;
        const char *stage;
    } READERS[] = {{"\\.(json|jsonl|ndjson)" PACKED_ENDING, "read_json"},
                   {"\\.(sta|swi|(mt)?94[02])" PACKED_ENDING, "read_mt940"},
                   {"\\.(xml|camt|(camt0|c|0)5[234])" PACKED_ENDING, "read_camt"},
                   {"\\.parquet" PACKED_ENDING, "read_parquet"},
                   {"\\.xls[xm]" PACKED_ENDING, "read_xlsx"}};
    if (is_delta_table(path)) {
        return "read_delta";
    }
    g_autofree char *name = ingot_file_without_query(path);
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        if (g_regex_match_simple(READERS[i].pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
            return READERS[i].stage;
        }
    }
    return "read_csv";
}

bool ingot_file_is_markup(const char *path)
{
    g_autofree char *name = ingot_file_without_query(path);
    return g_regex_match_simple("\\.(html?|ofx|qfx)" PACKED_ENDING, name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
