/* Keeps credentials that were typed into a pipeline or a parameter out of records and errors. */
#ifndef BATCH_SECRETS_H
#define BATCH_SECRETS_H

#include <ingot/value.h>

/* `text` with `***` for the login in a URL, and for each value such as `sig=` or `PWD=`. */
char *secrets_mask(const char *text);
/* A parameter's value as it may be recorded. `texts` is a map of the pipeline's files. */
char *secrets_mask_parameter(const char *name, const char *value, const IngotValue *texts);
/* Those files as they may be recorded. */
IngotValue *secrets_mask_texts(const IngotValue *texts, const IngotValue *parameters);

#endif
