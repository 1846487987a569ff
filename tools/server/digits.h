/* Numbers as PostgreSQL prints them. Each returns the end of what it wrote. */
#ifndef SERVER_DIGITS_H
#define SERVER_DIGITS_H

#include "server/server.h"

#define DOUBLE_BYTES 32

char *put_digits(char *at, uint64_t number, int least); /* with zeros in front */
char *put_with_point(char *at, uint64_t digits, int places);
/* With 0 `digits`, the fewest that read back as the same double. */
char *put_double(char *at, double value, int digits);

#endif
