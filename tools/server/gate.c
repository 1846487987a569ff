/* The address is part of the key, so that nobody can lock out a user elsewhere; and so is the user,
 * so that one stale password does not lock out all that share a BI server. An address has a
 * wider limit for all names together, against one password that is tried on each. */
#include "server/gate.h"

#include <arpa/inet.h>

typedef struct {
    int64_t count, until;
} Failures;

enum {
    SWEEP_EVERY = 64,
    USERS_AN_ADDRESS = 10,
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

/* With a count of 0 if there are none that still count. */
static Failures failures_of(GHashTable *lockouts, const char *key, int64_t now)
{
    const Failures *earlier = g_hash_table_lookup(lockouts, key);
    return earlier && earlier->until > now ? *earlier : (Failures){0};
}

static void add_failure(GHashTable *lockouts, const char *key, int64_t count, int64_t until)
{
    g_hash_table_insert(lockouts, g_strdup(key),
                        g_memdup2(&(Failures){count + 1, until}, sizeof(Failures)));
}

Verdict lockouts_judge(GHashTable *lockouts, const Limits *limits, const char *address,
                       const Plea *plea)
{
    int64_t now = g_get_monotonic_time();
    if (g_hash_table_size(lockouts) % SWEEP_EVERY < 2) {
        g_hash_table_foreach_remove(lockouts, has_lapsed, &now);
    }
    g_autofree char *key = key_of(address, plea->user);
    g_autofree char *shared_key = key_of(address, "");
    Failures own = failures_of(lockouts, key, now);
    Failures shared = failures_of(lockouts, shared_key, now);
    if (own.count >= limits->failed_logins ||
        shared.count >= USERS_AN_ADDRESS * limits->failed_logins) {
        return VERDICT_LOCKED_OUT;
    }
    /* A login that succeeds clears nothing, or a busy dashboard would let guesses go on. */
    if (plea->kind == PLEA_PROVEN) {
        return VERDICT_ADMITTED;
    }
    int64_t until = now + limits->lockout_time;
    add_failure(lockouts, key, own.count, until);
    /* From the first, or a few stale passwords would add up over hours. */
    add_failure(lockouts, shared_key, shared.count, shared.count ? shared.until : until);
    return VERDICT_DENIED;
}
