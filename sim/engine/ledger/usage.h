/* Sums over ended attempts: what each team used, lost and spent on each type of each nodeset, and who evicted whom. */
#ifndef ENGINE_LEDGER_USAGE_H
#define ENGINE_LEDGER_USAGE_H

#include "engine/ledger/accounts.h"
#include "engine/ledger/ledger.h"

/* Borrows both arguments. NULL when out of memory. */
struct usage *usage_create(const struct run_request *request, const struct records *records);
void usage_destroy(struct usage *usage); /* accepts NULL */

/* Both return false when out of memory. */
bool usage_add(struct usage *usage, sim_time end, const struct ledger_attempt *attempt);
bool usage_close(struct usage *usage, struct arena *arena);

#endif
