/* The part of the CSV encoder that the commands use by itself. */
#ifndef BATCH_ENCODER_H
#define BATCH_ENCODER_H

#include <glib.h>
#include <ingot/outside.h>

/* In quotes if it needs them, or if `quoted`. */
void append_csv_field(GString *out, const char *text, size_t length, bool quoted);

#endif
