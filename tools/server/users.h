/* The file of users: JSON, with a `secret` and a map of `users`, each with a `role`, `attributes`
 * and `verifiers`. */
#ifndef SERVER_USERS_H
#define SERVER_USERS_H

#include "server/server.h"

#define LONGEST_USER_NAME 63 /* in bytes: clients cut a longer one */

typedef struct Users Users;

Users *users_new(const char *path, const char *lake);
void users_free(Users *users);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Users, users_free)

/* The file as it is now, until the next call. It is read only if it has changed. */
IngotError *users_read(Users *users, const IngotValue **file);

/* Has `change` edit the map of users, and replaces the file, which need not exist yet. */
typedef IngotError *(*UsersChange)(IngotValue **map, void *context);
IngotError *users_change(Users *users, UsersChange change, void *context);

/* Opens a file that only its owner may read or write. */
IngotError *open_private(const char *path, int *descriptor);

#endif
