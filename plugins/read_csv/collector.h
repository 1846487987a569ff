/* Collects one column's fields, as codes for as long as it has few distinct values. */
#ifndef READ_CSV_COLLECTOR_H
#define READ_CSV_COLLECTOR_H

#include <ingot/plugin.h>

#define CSV_NULL UINT32_MAX

/* A value, which may be read for 32 bytes past its start. */
typedef struct {
    const char *text;
    uint32_t length; /* or CSV_NULL */
} CsvValue;

typedef struct CsvCollector CsvCollector;

/* With `most_codes` 0 it never codes. */
CsvCollector *csv_collector_new(size_t most_codes);
void csv_collector_free(CsvCollector *collector);
/* While it holds no rows: forgets the dictionary, and tries coding again. */
void csv_collector_restart(CsvCollector *collector);
void csv_collector_add(CsvCollector *collector, const CsvValue *values, size_t count);
/* The rows since the last call. Columns share a dictionary until it gains a value. */
IngotColumn *csv_collector_take(CsvCollector *collector);

#endif
