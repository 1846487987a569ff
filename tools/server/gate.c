/* The address is part of the key, so that nobody can lock out a user elsewhere; and so is the user,
 * so that one stale password does not lock out all that share a BI server. */
#include "server/gate.h"

#include <arpa/inet.h>

typedef struct {
    int64_t count, until;
} Failures;

enum {
    SWEEP_EVERY = 64,
};

GHashTable *lockouts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* One IPv6 host may use any address of its /64. */
static char *key_of(const char *address, const char *user)
{
    struct in6_addr bytes;
    char network[INET6_ADDRSTRLEN];
    if (inet_pton(AF_INET6, address, &bytes) == 1 && !IN6_IS_ADDR_V4MAPPED(&bytes)) {
        memset(bytes.s6_addr + 8, 0, 8);
        address = inet_ntop(AF_INET6, &bytes, network, sizeof network);
    }
    return g_strdup_printf("%s %.*s", address, LONGEST_USER_NAME, user);
}

static gboolean has_lapsed(G_GNUC_UNUSED void *key, void *failures, void *now)
{
    return ((const Failures *)failures)->until <= *(const int64_t *)now;
}

Verdict lockouts_judge(GHashTable *lockouts, const Limits *limits, const char *address,
                       const Plea *plea)
{
    int64_t now = g_get_monotonic_time();
    if (g_hash_table_size(lockouts) % SWEEP_EVERY == 0) {
        g_hash_table_foreach_remove(lockouts, has_lapsed, &now);
    }
    g_autofree char *key = key_of(address, plea->user);
    const Failures *earlier = g_hash_table_lookup(lockouts, key);
    int64_t count = earlier && earlier->until > now ? earlier->count : 0;
    if (count >= limits->failed_logins) {
        return VERDICT_LOCKED_OUT;
    }
    /* A login that succeeds clears nothing, or a busy dashboard would let guesses go on. */
    if (plea->kind == PLEA_PROVEN) {
        return VERDICT_ADMITTED;
    }
    Failures failures = {count + 1, now + limits->lockout_time};
    g_hash_table_insert(lockouts, g_steal_pointer(&key), g_memdup2(&failures, sizeof failures));
    return VERDICT_DENIED;
}
