/* A plug-in that gives only a queue order: large jobs go first, and so do jobs that have waited long for their length.
 */
#include <simcluster/policy.h>

static double priority(void *state, sim_job job)
{
    const struct sim *sim = state;
    const struct sim_job_info info = sim_job_info(sim, job);
    const double waited = (double)(sim_now(sim) - info.submit) / (double)(info.estimate + SIM_SECOND);
    return waited * waited * waited * info.size;
}

const struct sim_policy simcluster_policy = {
    .version = SIM_POLICY_VERSION, .name = "wait-by-size", .capabilities = SIM_PRIORITY_CHANGES, .priority = priority};
