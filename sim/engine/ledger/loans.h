/* Borrowing and lending over time, for GPUs and CPUs on each instance type.
 *
 * A cohort tree is one pool. What its teams use above their quotas is credited to its teams and cohorts in proportion
 * to the idle quota that each offers; capacity outside all quotas covers the rest. Each pool integrates the share of
 * its offers that is on loan, so a change of use takes constant time. Only the table of who lent to whom, if it is
 * kept, costs a borrower one pass over the lenders. */
#ifndef ENGINE_LEDGER_LOANS_H
#define ENGINE_LEDGER_LOANS_H

#include "engine/ledger/accounts.h"
#include "model/variant.h"

/* Lives in the arena, and borrows the variant. NULL when out of memory. */
struct loans *loans_create(struct arena *arena, const struct variant *variant, bool keeps_pairs);

/* Times never go back. */
void loans_use(struct loans *loans, sim_time now, uint32_t team, uint32_t type, const int64_t *amounts, int sign);
void loans_nodes(struct loans *loans, sim_time now, uint32_t type, int32_t count);
void loans_hierarchy(struct loans *loans, sim_time now, const struct hierarchy *hierarchy);

/* Adds a team's integrals up to `now`, in thousandths times milliseconds, to both arrays of ACCOUNTED_RESOURCES. */
void loans_totals(const struct loans *loans, sim_time now, uint32_t team, double *borrowed, double *lent);

/* What the team uses of a type, by basic resource. */
const int64_t *loans_used(const struct loans *loans, uint32_t team, uint32_t type);

/* Whether the team offers some of its quota on the type: GPUs if the type has any, else CPUs. */
bool loans_offers(const struct loans *loans, uint32_t team, uint32_t type);

/* A clock that runs while some of that resource is borrowed in the team's pool. A new hierarchy may change the pool. */
sim_time loans_clock(const struct loans *loans, sim_time now, uint32_t team, uint32_t type);

/* Fills in accounts->loans from `arena`. False if memory ran out at any point. */
bool loans_close(struct loans *loans, sim_time now, struct accounts *accounts, struct arena *arena);

#endif
