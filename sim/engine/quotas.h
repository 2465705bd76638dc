/* The engine's side of simcluster/quotas.h. */
#ifndef ENGINE_QUOTAS_H
#define ENGINE_QUOTAS_H

#include "engine/state.h"

/* Once the ledger is closed: warns of an eviction storm, or of so much lost work that one may be building up. */
void warn_of_collapse(struct sim *sim);

#endif
