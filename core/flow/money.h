/* The ledger for an amount: what was read must be written, quarantined, superseded or filtered. */
#ifndef FLOW_MONEY_H
#define FLOW_MONEY_H

#include "flow/graph.h"

typedef struct Money Money;

typedef enum {
    MONEY_FILTERED = INGOT_FILTERED,
    MONEY_SUPERSEDED = INGOT_SUPERSEDED,
    MONEY_WRITTEN = INGOT_WRITTEN,
    MONEY_QUARANTINED,
    MONEY_READ,
    MONEY_REGROUPED, /* moved between groups by a stage that computes a `by` column */
    MONEY_ACCOUNTS,
} MoneyAccount;

/* The sums of one table, which may take several graphs, one after another. */
Money *money_new(void);
void money_free(Money *money);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Money, money_free)

/* Before graph_prepare: follows these output columns of the sink back through the stages. */
IngotError *money_follow(Graph *graph, size_t amount, const size_t *by, size_t by_count);
void money_unfollow(IngotNode *node);

/* For the scheduler: rows that reach a port, that a stage emits, and that it does not pass on. */
void money_enter(const IngotNode *node, size_t port, const IngotBatch *batch);
void money_leave(const IngotNode *node, const IngotBatch *batch);
void money_account(const IngotNode *node, MoneyAccount account, const IngotBatch *batch,
                   const uint32_t *rows, size_t count);

/* A map for each group: `group`, then read, written, quarantined, superseded and filtered, as
 * exact decimals. */
IngotValue *money_describe(const Money *money);
IngotError *money_check(const Money *money, const char *amount);

#endif
