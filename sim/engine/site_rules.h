/* What a policy's prepare() hook sets: how nodes are given out, and the defaults of jobs. */
#ifndef ENGINE_SITE_RULES_H
#define ENGINE_SITE_RULES_H

#include "engine/state.h"

/* Calls the hook. The cluster must exist, and no shape yet. */
void site_rules_prepare(struct sim *sim);

/* The request with the partition's defaults filled in. It lasts as long as the run. */
const struct request *site_rules_apply(struct sim *sim, const struct request *asked, uint32_t partition);

#endif
