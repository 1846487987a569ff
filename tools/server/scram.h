/* SCRAM-SHA-256 (RFC 5802 and 7677), as a server. Verifiers are spelt as PostgreSQL spells them. */
#ifndef SERVER_SCRAM_H
#define SERVER_SCRAM_H

#include "server/server.h"

#define SCRAM "SCRAM-SHA-256"
#define SCRAM_PLUS "SCRAM-SHA-256-PLUS"

char *scram_random_text(void);
/* A list of one verifier, or of two if SASLprep changes the password. */
IngotValue *scram_verifiers(const char *password);
bool scram_verifiers_are_valid(const IngotValue *verifiers);
/* For a user who does not exist: no password fits, and the salt is always the same. */
IngotValue *scram_decoy(const char *secret, const char *name);

typedef struct {
    const IngotValue *verifiers;
    GBytes *binding; /* the hash of the certificate, if SCRAM_PLUS was offered */
    char *expected;  /* what the client's last message has before its proof */
    char *transcript;
} Scram;

/* Each takes a message of the client and gives the answer. The last has none for a wrong password.
 */
IngotError *scram_challenge(Scram *scram, const char *mechanism, const char *first, char **answer);
IngotError *scram_judge(const Scram *scram, const char *last, char **answer);
void scram_clear(Scram *scram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scram, scram_clear)

#endif
