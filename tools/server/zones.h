/* PostgreSQL's spellings of a time zone. */
#ifndef SERVER_ZONES_H
#define SERVER_ZONES_H

/* Its name for ingot_zone_new, which may still refuse it, and in `*shown` the one that a client is
 * told. That one reads as the same zone again. */
char *zone_name_of(const char *given, char **shown);

#endif
