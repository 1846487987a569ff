#include "lake/upkeep.h"
#include "lake/state.h"

IngotError *lake_compact(Lake *lake, const char *name, bool *rewritten)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(state_check_writable(lake, name));
    INGOT_TRY(lake_table_version(lake, name, INGOT_LATEST, &table));
    g_autoptr(IngotTable) compacted = table_copy(table);
    INGOT_TRY(table_compact_fully(compacted, lake->store, rewritten));
    if (*rewritten) {
        state_stage(lake, compacted);
    }
    return NULL;
}
