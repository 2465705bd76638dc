/* A plug-in policy: the shortest job goes first, unless one has run out of patience. */
#include <simcluster/policy.h>

struct aging {
    struct sim *sim;
    sim_time patience;
    uint32_t count;
    sim_job waiting[];
};

static void *create(struct sim *sim)
{
    struct aging *aging = sim_allocate(sim, 1, sizeof *aging + sim_job_count(sim) * sizeof(sim_job));
    if (aging) {
        aging->sim = sim;
        aging->patience = (sim_time)sim_setting_number(sim, "scheduler", NULL, "patience");
    }
    return aging;
}

static void submit(void *state, sim_job job)
{
    struct aging *aging = state;
    aging->waiting[aging->count++] = job;
}

/* Overdue jobs by age, then the others by length. Ties go by the trace. */
static bool precedes(const struct aging *aging, sim_job a, sim_job b)
{
    const struct sim_job_info x = sim_job_info(aging->sim, a), y = sim_job_info(aging->sim, b);
    const sim_time overdue = sim_now(aging->sim) - aging->patience;
    return x.submit <= overdue || y.submit <= overdue || x.estimate == y.estimate ? a < b : x.estimate < y.estimate;
}

static void schedule(void *state)
{
    struct aging *aging = state;
    while (aging->count) {
        uint32_t best = 0, oldest = 0;
        for (uint32_t i = 1; i < aging->count; i++) {
            best = precedes(aging, aging->waiting[i], aging->waiting[best]) ? i : best;
            oldest = aging->waiting[i] < aging->waiting[oldest] ? i : oldest;
        }
        if (!sim_start(aging->sim, aging->waiting[best])) {
            /* The order changes when the oldest job's patience ends, even if nothing else happens then. */
            const sim_time due = sim_job_info(aging->sim, aging->waiting[oldest]).submit + aging->patience;
            sim_wake_at(aging->sim, due > sim_now(aging->sim) ? due : SIM_NEVER);
            return;
        }
        aging->waiting[best] = aging->waiting[--aging->count];
    }
}

static const struct sim_key keys[] = {
    {"scheduler", "patience", SIM_KEY_DURATION, .fallback = "2h", .help = "After this long a job goes first."},
    {0},
};

const struct sim_policy simcluster_policy = {.version = SIM_POLICY_VERSION,
                                             .name = "aging",
                                             .keys = keys,
                                             .create = create,
                                             .submit = submit,
                                             .schedule = schedule};
