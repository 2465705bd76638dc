#include "policy/slurm/pending_counts.h"

struct counted_job {
    const struct acct_limit_list *list; /* NULL unless it is counted as submitted */
    bool wants_place, has_place;
    bool listed; /* in `ageless` */
};

bool pending_counts_init(struct pending_counts *counts, struct acct_limits *limits)
{
    *counts = (struct pending_counts){.limits = limits};
    if (!limits->has[LIMIT_SUBMITTED] && !limits->has[LIMIT_ACCRUING])
        return true;
    counts->jobs = sim_allocate(limits->sim, sim_job_count(limits->sim), sizeof *counts->jobs);
    return counts->jobs;
}

void pending_counts_free(struct pending_counts *counts)
{
    VECTOR_FREE(counts->ageless);
}

static const struct acct_limit *first_full(const struct pending_counts *counts, const struct acct_limit_list *list,
                                           enum limit_measure measure)
{
    FOR_EACH_LIMIT(limit, list, measure)
    {
        if (counts->limits->counters.items[limit->counter].used >= (double)limit->most)
            return limit;
    }
    return NULL;
}

static void count(struct pending_counts *counts, const struct acct_limit_list *list, enum limit_measure measure,
                  int sign)
{
    FOR_EACH_LIMIT(limit, list, measure)
    {
        counts->limits->counters.items[limit->counter].used += sign;
    }
}

const struct acct_limit *pending_counts_full(const struct pending_counts *counts, const struct acct_limit_list *list)
{
    return list ? first_full(counts, list, LIMIT_SUBMITTED) : NULL;
}

bool pending_counts_add(struct pending_counts *counts, sim_job job, const struct acct_limit_list *list)
{
    if (!acct_list_has(list, LIMIT_SUBMITTED) && !acct_list_has(list, LIMIT_ACCRUING))
        return false;
    counts->jobs[job].list = list;
    count(counts, list, LIMIT_SUBMITTED, 1);
    return true;
}

bool pending_counts_remove(struct pending_counts *counts, sim_job job)
{
    if (!counts->jobs || !counts->jobs[job].list)
        return false;
    pending_counts_stop_accruing(counts, job);
    count(counts, counts->jobs[job].list, LIMIT_SUBMITTED, -1);
    counts->jobs[job].list = NULL;
    return true;
}

bool pending_counts_accrues_at_once(struct pending_counts *counts, sim_job job)
{
    if (!counts->jobs || !acct_list_has(counts->jobs[job].list, LIMIT_ACCRUING))
        return true;
    struct counted_job *own = &counts->jobs[job];
    own->wants_place = counts->may_place = true;
    if (own->listed)
        return false;
    own->listed = VECTOR_PUSH(counts->ageless, job);
    if (!own->listed) {
        sim_out_of_memory(counts->limits->sim);
        return false;
    }
    size_t at = counts->ageless.count - 1;
    for (; at > 0 && counts->ageless.items[at - 1] > job; at--)
        counts->ageless.items[at] = counts->ageless.items[at - 1];
    counts->ageless.items[at] = job;
    return false;
}

void pending_counts_stop_accruing(struct pending_counts *counts, sim_job job)
{
    if (!counts->jobs)
        return;
    struct counted_job *own = &counts->jobs[job];
    if (own->has_place) {
        count(counts, own->list, LIMIT_ACCRUING, -1);
        counts->may_place = true;
    }
    own->wants_place = own->has_place = false;
}

void pending_counts_give_places(struct pending_counts *counts, void (*placed)(void *context, sim_job job),
                                void *context)
{
    if (!counts->may_place)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < counts->ageless.count; i++) {
        const sim_job job = counts->ageless.items[i];
        struct counted_job *own = &counts->jobs[job];
        if (own->wants_place && !first_full(counts, own->list, LIMIT_ACCRUING)) {
            count(counts, own->list, LIMIT_ACCRUING, 1);
            own->wants_place = false;
            own->has_place = true;
            placed(context, job);
        }
        own->listed = own->wants_place;
        counts->ageless.items[kept] = job;
        kept += own->listed;
    }
    counts->ageless.count = kept;
    counts->may_place = false;
}

const struct acct_limit *pending_counts_age_limit(const struct pending_counts *counts, sim_job job)
{
    return counts->jobs && counts->jobs[job].wants_place ? first_full(counts, counts->jobs[job].list, LIMIT_ACCRUING)
                                                         : NULL;
}
