/* The class of an error, for programs: an SQLSTATE, as PostgreSQL numbers them.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_SQLSTATE_H
#define INGOT_SQLSTATE_H

#include <ingot/value.h>

INGOT_BEGIN_DECLS

#define INGOT_UNSUPPORTED "0A000"
#define INGOT_TOO_MANY_ROWS "21000"
#define INGOT_BAD_DATA "22000"
#define INGOT_NUMBER_OUT_OF_RANGE "22003"
#define INGOT_BAD_TIME "22007"
#define INGOT_TIME_OUT_OF_RANGE "22008"
#define INGOT_DIVISION_BY_ZERO "22012"
#define INGOT_BAD_TEXT "22P02"
#define INGOT_READ_ONLY "25006"
#define INGOT_DENIED "42501"
#define INGOT_BAD_SYNTAX "42601"
#define INGOT_AMBIGUOUS_COLUMN "42702"
#define INGOT_UNKNOWN_COLUMN "42703"
#define INGOT_UNKNOWN_OBJECT "42704"
#define INGOT_NOT_GROUPED "42803"
#define INGOT_WRONG_TYPE "42804"
#define INGOT_CANNOT_CAST "42846"
#define INGOT_UNKNOWN_FUNCTION "42883" /* or none for those types */
#define INGOT_UNKNOWN_TABLE "42P01"
#define INGOT_AMBIGUOUS_TABLE "42P09"
#define INGOT_DISK_FULL "53100"
#define INGOT_TOO_COMPLEX "54001"
#define INGOT_CANCELLED "57014"
#define INGOT_SYSTEM_ERROR "58030"
#define INGOT_DAMAGED "XX001"

/* Returns `error`; NULL passes through. The first class stands. */
IngotError *ingot_error_classify(IngotError *error, const char *sqlstate);
const char *ingot_error_sqlstate(const IngotError *error); /* empty if it has none */
#define ingot_sql_error(sqlstate, ...) ingot_error_classify(ingot_error(__VA_ARGS__), sqlstate)

/* Its `message` and any `hint`, without secrets. If it points into a text, also the name of that
 * `source`, and the `character` there, from 1. */
IngotValue *ingot_error_describe(const IngotError *error);

INGOT_END_DECLS

#endif
