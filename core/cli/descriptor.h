/* What a plugin's descriptor says, for people and for editors. */
#ifndef CLI_DESCRIPTOR_H
#define CLI_DESCRIPTOR_H

#include "cli/cli.h"

/* Its ports, options, functions and example, under a second-level heading. */
void descriptor_to_markdown(const IngotPlugin *plugin, GString *out);
IngotValue *descriptor_to_value(const IngotPlugin *plugin);
/* A JSON Schema of pipeline files with these stages, which are IngotPlugin pointers. */
IngotValue *pipeline_schema_new(const GPtrArray *plugins);

#endif
