/* How long lenders wait for their own quota. A team has a claim while one of its waiting jobs fits the idle quota that
 * it offers on some type; the claim counts for as long as anything is borrowed there. */
#ifndef ENGINE_LEDGER_CLAIMS_H
#define ENGINE_LEDGER_CLAIMS_H

#include "engine/ledger/loans.h"
#include "engine/run.h"

/* Borrows all arguments, and adds to each team's account. NULL when out of memory. */
struct claims *claims_create(const struct run_request *request, const struct records *records,
                             const struct loans *loans);
void claims_destroy(struct claims *claims); /* accepts NULL */

/* False when out of memory. */
bool claims_waiting(struct claims *claims, uint32_t request, int sign);

/* After the team's use or waiting jobs changed. With a NULL hierarchy, ends its claim. */
void claims_review(struct claims *claims, sim_time now, uint32_t team, const struct hierarchy *hierarchy);

#endif
