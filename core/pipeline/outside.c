/* What a stage that runs outside code asks while it binds. */
#include "pipeline/session.h"

#include <ingot/outside.h>

const char *ingot_bind_folder(IngotBind *bind)
{
    return ingot_bind_keep(bind, value_path(bind->node->written->place, "."), g_free);
}

void ingot_bind_code(IngotBind *bind, const char *name, const char *digest)
{
    ingot_value_set_text(value_child(build_of(bind)->used, "code", INGOT_VALUE_MAP), name, digest);
}
