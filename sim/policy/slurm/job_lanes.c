#include "policy/slurm/job_lanes.h"

/* It has no padding. */
struct lane_terms {
    double size_term, tres_term;
    uint32_t association, partition, qos;
    int32_t boost;
    uint32_t names_window;
    /* These two make no difference to a priority, but would break up the lanes of other jobs. */
    uint16_t requeued, accrues;
};

void lanes_free(struct job_lanes *lanes)
{
    names_free(&lanes->terms);
    VECTOR_FREE(lanes->last);
}

static bool stays_behind(const struct slurm_job *job, const struct slurm_job *ahead)
{
    struct sort_key tied = job->place.key;
    tied.major = ahead->place.key.major;
    return ahead->accrues_from <= job->accrues_from && sort_key_before(&ahead->place.key, &tied);
}

bool lanes_join(struct job_lanes *lanes, const struct job_table *jobs, struct slurm_job *job)
{
    const struct lane_terms terms = {.size_term = jobs->config->weights[FACTOR_JOB_SIZE] * job->details->size_factor,
                                     .tres_term = job->details->tres_term,
                                     .association = job->association,
                                     .partition = job->partition,
                                     .qos = job->qos,
                                     .boost = job->details->boost,
                                     .names_window = job->window != SIM_NONE,
                                     .requeued = job->requeued,
                                     .accrues = job->accrues_from != SIM_NEVER};
    const uint32_t lane = names_intern(&lanes->terms, &terms, sizeof terms);
    if (lane == NO_NAME || (lane >= lanes->last.count && !VECTOR_PUSH(lanes->last, SIM_NONE)))
        return false;
    uint32_t *last = &lanes->last.items[lane];
    if (*last != SIM_NONE && stays_behind(job, &jobs->slots.items[*last])) {
        jobs->slots.items[*last].place.behind = jobs_slot(jobs, job);
        job->place.ahead = *last;
    }
    job->place.lane = lane;
    *last = jobs_slot(jobs, job);
    return true;
}

void lanes_leave(struct job_lanes *lanes, const struct job_table *jobs, struct slurm_job *job)
{
    const struct queue_place *place = &job->place;
    if (place->ahead != SIM_NONE)
        jobs->slots.items[place->ahead].place.behind = place->behind;
    if (place->behind != SIM_NONE)
        jobs->slots.items[place->behind].place.ahead = place->ahead;
    if (place->lane != SIM_NONE && lanes->last.items[place->lane] == jobs_slot(jobs, job))
        lanes->last.items[place->lane] = place->ahead;
}
