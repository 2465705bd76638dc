/* Admitted workloads that do not come to run: waitForPodsReady (pkg/controller/core/workload_controller.go) and
 * provisioning requests (pkg/controller/admissionchecks/provisioning/controller.go). Either takes the quota back, and
 * queues the workload again after a delay that doubles. Kueue adds a small random part to the delay; this does not.
 *
 * Invariant: a job that backs off waits, but is in no queue. */
#ifndef POLICY_QUOTA_READINESS_H
#define POLICY_QUOTA_READINESS_H

#include "base/text.h"
#include "policy/quota/state.h"

struct job_readiness {
    sim_time deadline;   /* by which it must run, while it is admitted */
    sim_time requeue_at; /* the end of its latest backoff */
    sim_time evicted_at; /* by its latest timeout */
    uint32_t timeouts, failed_requests;
    bool backs_off, by_timeout;
};

/* Sets run.readiness if any such rule is on. Memory is the run's. Returns false when out of it. */
bool readiness_open(struct quota_run *run);

/* The calls below need run.readiness. */

/* Whether the entry's provisioning request would fail, before the entry is granted. */
bool readiness_request_fails(struct quota_run *run, const struct cycle_entry *entry);

/* The entry has been granted. With `request_failed`, that is taken back at once. */
void readiness_note_admission(struct quota_run *run, const struct cycle_entry *entry, bool request_failed);

/* Queues a job that was submitted, or has it back off. */
void readiness_submit(struct quota_run *run, sim_job job);

/* Their timers. The first returns whether it evicted the job. */
bool readiness_check_deadline(struct quota_run *run, sim_job job);
void readiness_end_backoff(struct quota_run *run, sim_job job);

/* Whether admission waits for a job that does not run yet. */
bool readiness_blocks_admission(const struct quota_run *run);

/* Appends a sentence if one of these rules holds the job back, and returns whether it did. */
bool readiness_explain(struct quota_run *run, sim_job job, struct text *out);

#endif
