/* Why a job waits, or can never run. Kueue puts such reasons into a workload's QuotaReserved condition
 * (pkg/scheduler/flavorassigner/flavorassigner.go).
 *
 * Invariant: nothing here changes a decision. */
#ifndef POLICY_QUOTA_EXPLAIN_H
#define POLICY_QUOTA_EXPLAIN_H

#include "policy/quota/state.h"

/* For a class that can no longer be admitted. The text lasts until the next call. */
const char *explain_rejection(struct quota_run *run, const struct equivalence_class *class);

struct other_size {
    int64_t cpus, memory;
};

/* The hook diagnose, or with a `size`, diagnose_resized. */
bool explain_hold(const struct quota_run *run, sim_job job, const struct other_size *size, struct sim_hold *hold);
void explain_in_words(struct quota_run *run, sim_job job, char *words, size_t size);

#endif
