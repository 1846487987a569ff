/* PostgreSQL's meanings of operators and functions. A name that no table here has means what it
 * does in our own dialect, in the session's time zone. One that is here means nothing else. */
#ifndef SQL_POSTGRES_H
#define SQL_POSTGRES_H

#include "../expr/nested.h"

#include <ingot/sqlstate.h>

/* Of several with one name, the first is called that takes so many arguments, each of the kind
 * that its letter in `when` gives:
 *
 *   i  int     e  int or decimal   f  double   n  any of those   v  interval   b  boolean
 *   d  date    w  timestamp with no zone       t  either timestamp
 *   s  text    o  a literal or parameter with no type
 *   B  binary  A  array            N  array, map or struct       .  any, as is the rest
 *
 * They are then converted as the signature says. With no body, kernel or `bind`, it is our own
 * function of that name. In `names`, an I stands for a bar. */
typedef struct {
    const char *when;
    /* An expression in our own dialect, of the arguments a, b, c and so on. */
    const char *body;
    Function function;
} Meaning;

#define SQL(names, when, signature, body)                                                          \
    {                                                                                              \
        when, body,                                                                                \
        {                                                                                          \
            {names, NULL, NULL}, signature, .flags = 0                                             \
        }                                                                                          \
    }
#define NATIVE(names, when, signature, ...)                                                        \
    {                                                                                              \
        when, NULL,                                                                                \
        {                                                                                          \
            {names, NULL, NULL}, signature, __VA_ARGS__                                            \
        }                                                                                          \
    }
#define OURS(names, when) SQL(names, when, "?a*", NULL)
#define REFUSED(names, when, hint)                                                                 \
    {                                                                                              \
        when, NULL,                                                                                \
        {                                                                                          \
            {names, NULL, hint}, "?a*", .bind = postgres_refuse                                    \
        }                                                                                          \
    }
#define FAILS(message) "raise_error('" message "')"

/* Each ends with an empty one. */
extern const Meaning postgres_arrays[], postgres_casts[], postgres_numbers[],
    postgres_number_formats[], postgres_patterns[], postgres_session[], postgres_texts[],
    postgres_times[], postgres_time_formats[];

/* call.c */
IngotError *postgres_bind_body(const Site *site, const char *body,
                               const IngotExpr *const *arguments, size_t count,
                               const IngotExpr **expr);
IngotError *postgres_refuse(Site *site, const IngotExpr **expr);
/* Reads an argument with no type as one like `other`. */
IngotError *postgres_take_type(const Site *site, const IngotExpr **open, const IngotExpr *other);

/* catalog.c. `*expr` is NULL if the statement has no catalog, or that no such function. */
IngotError *postgres_bind_catalog(Site *site, const IngotExpr **expr);

/* casts.c */
/* As a value is written in a result or an array, which for a boolean is `t` or `f`. */
IngotError *postgres_output(const Site *site, const IngotExpr **expr);

/* session.c */
const char *postgres_setting(IngotBind *bind, const char *name); /* or NULL */

/* times.c */
IngotError *postgres_read_interval(const Site *site, const IngotExpr **expr);
IngotError *postgres_write_interval(const Site *site, const IngotExpr **expr);
void postgres_drop_zeros(Call *call); /* of the fraction that was put last */
void postgres_put_offset(Call *call, int seconds);

/* arrays.c */
IngotError *postgres_read_array(const Site *site, const IngotExpr **expr); /* as one of texts */

static inline bool is_interval(const IngotExpr *expr)
{
    return expr->flags & INTERVAL_MARKS;
}

static inline void put_string(Call *call, const char *text)
{
    put_bytes(call, text, strlen(text));
}

#define PUT_FORMATTED(call, ...)                                                                   \
    do {                                                                                           \
        char formatted[INGOT_FORMAT_BYTES];                                                        \
        g_snprintf(formatted, sizeof formatted, __VA_ARGS__);                                      \
        put_string(call, formatted);                                                               \
    } while (0)

#endif
