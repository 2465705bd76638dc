/* [rule] sections, which fill in or change columns of the jobs of some teams or sizes. */
#ifndef INPUT_WORKLOAD_RULES_H
#define INPUT_WORKLOAD_RULES_H

#include "base/random.h"
#include "model/settings.h"
#include "model/trace.h"

/* The jobs after one rule, as a new trace that may hold unused requests; NULL with *error set on failure. Of `random`,
 * only the seed and the replication count. */
struct trace *rule_apply(const struct trace *source, const struct section *section, struct random_source random,
                         struct error *error);

#endif
