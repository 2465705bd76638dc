#include "tests/policy/slurm/twin/twin.h"

/* An entry that was tried, with its reservation if it got one. */
struct twin_booking {
    sim_time from, to;
    node_mask nodes;
    struct slurm_job job;
};

struct twin_pass {
    struct twin *twin;
    struct twin_booking bookings[2 * TWIN_JOBS];
    size_t count;
    int64_t intervals;
    bool full;
};

static node_mask booked_during(const struct twin_pass *pass, sim_time from, sim_time to)
{
    node_mask nodes = 0;
    for (const struct twin_booking *booking = pass->bookings; booking < pass->bookings + pass->count; booking++)
        nodes |= booking->from <= to && from < booking->to ? booking->nodes : 0;
    return nodes;
}

static sim_time boundary_after(const struct twin_pass *pass, sim_time time)
{
    sim_time first = SIM_NEVER;
    for (size_t i = 0; i < 2 * pass->count; i++) {
        const sim_time at = i % 2 ? pass->bookings[i / 2].to : pass->bookings[i / 2].from;
        if (at > time && at < first && booked_during(pass, at, at) != booked_during(pass, at - 1, at - 1))
            first = at;
    }
    return first;
}

static sim_time retry_time(const struct twin_pass *pass, node_mask possible, sim_time from, sim_time to)
{
    for (sim_time at = from; at <= to;) {
        at = boundary_after(pass, at);
        if (possible & booked_during(pass, from, at - 1) & ~booked_during(pass, at, at))
            return at;
    }
    return SIM_NEVER;
}

static bool is_counted_with(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b,
                            enum parameter limit)
{
    const bool same_user = sim_job_info(twin->sim, a->id).user == sim_job_info(twin->sim, b->id).user;
    switch (limit) {
    case BF_MAX_JOB_USER:
        return same_user;
    case BF_MAX_JOB_ASSOC:
        return a->association == b->association;
    case BF_ONE_RESV_PER_JOB:
        return a->id == b->id;
    case BF_MAX_JOB_ARRAY_RESV:
        return a->array == b->array && a->partition == b->partition && !a->requeued;
    default:
        return a->partition == b->partition && (same_user || limit != BF_MAX_JOB_USER_PART);
    }
}

/* Whether the entries that count with this one, all or only those with reservations, are as many as the limit allows.
 */
static bool has_reached(const struct twin_pass *pass, bool reserved, const struct slurm_job *job, enum parameter limit)
{
    const int64_t most = pass->twin->config.parameters.of[limit];
    int64_t count = 0;
    for (const struct twin_booking *booking = pass->bookings; booking < pass->bookings + pass->count; booking++)
        count += (booking->nodes || !reserved) && is_counted_with(pass->twin, &booking->job, job, limit);
    return most > 0 && count >= most;
}

static sim_time past_whole_windows(const struct twin *twin, const struct slurm_job *job, sim_time from)
{
    if (job->window != SIM_NONE)
        return twin_window_end(twin, job->window) < from ? SIM_NEVER : from;
    for (uint32_t i = 0; i < sim_window_count(twin->sim); i++) {
        const struct sim_window *window = sim_window(twin->sim, i);
        const bool covers = !(twin_partition(twin, job->partition) & ~twin_window_nodes(twin, i));
        if (twin_overlaps(twin, job, i, from) && (!window->lists_nodes || (window->maintenance && covers))) {
            from = twin_window_end(twin, i);
            i = UINT32_MAX;
        }
    }
    return from;
}

static sim_time retry_after_windows(const struct twin *twin, sim_time from)
{
    const sim_time step = parameter_seconds(&twin->config, BF_RESOLUTION);
    sim_time end = SIM_NEVER;
    for (uint32_t i = 0; i < sim_window_count(twin->sim); i++)
        if (twin_window_end(twin, i) >= from)
            end = earlier_of(end, twin_window_end(twin, i));
    const sim_time retry = round_up(end + twin->config.epoch, step) - twin->config.epoch + SIM_SECOND;
    return retry <= twin->now + twin->config.parameters.of[BF_WINDOW] * SIM_MINUTE ? retry : SIM_NEVER;
}

static void book(struct twin_pass *pass, sim_time from, sim_time to, node_mask nodes)
{
    const sim_time now = pass->twin->now;
    pass->full = pass->intervals >= pass->twin->config.parameters.of[BF_NODE_SPACE_SIZE];
    pass->intervals += from > now && boundary_after(pass, from - 1) != from;
    pass->intervals += boundary_after(pass, to - 1) != to;
    struct twin_booking *booking = &pass->bookings[pass->count - 1];
    booking->from = from;
    booking->to = to;
    booking->nodes = nodes;
}

static bool may_reserve(const struct twin_pass *pass, const struct slurm_job *job)
{
    const struct slurm_config *config = &pass->twin->config;
    return !(config->qoses[job->qos].flags & QOS_NO_RESERVE) &&
           !has_reached(pass, true, job, BF_JOB_PART_COUNT_RESERVE) &&
           !has_reached(pass, true, job, BF_ONE_RESV_PER_JOB) &&
           (config->parameters.of[ASSOC_LIMIT_STOP] || !twin_limit(pass->twin, job, 0));
}

static void reserve(struct twin_pass *pass, const struct slurm_job *job)
{
    struct twin *twin = pass->twin;
    const struct slurm_config *config = &twin->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    const node_mask possible =
        twin_possible(twin, job) & (job->window == SIM_NONE ? UINT32_MAX : twin_window_nodes(twin, job->window));
    for (sim_time from = twin->now; from != SIM_NEVER && (from = past_whole_windows(twin, job, from)) != SIM_NEVER;) {
        const node_mask among = possible & twin_left_by_windows(twin, job, from);
        const node_mask allowed = among & ~booked_during(pass, from, from + job->plan_span);
        const sim_time retry = earlier_of(retry_time(pass, among, from, from + job->plan_span),
                                          among != possible ? retry_after_windows(twin, from) : SIM_NEVER);
        struct placement_plan plan;
        sim_time start = later_of(from, twin_forecast(twin, job, allowed, &plan));
        if (start == twin->now && twin_limit(twin, job, 0))
            start = retry != SIM_NEVER ? retry : twin->now + 500 * SIM_SECOND;
        if (retry < start) {
            from = retry;
            continue;
        }
        if (start > twin->now + config->parameters.of[BF_WINDOW] * SIM_MINUTE)
            return;
        const sim_time begin = wall_floor(config, start, step);
        const sim_time end = later_of(wall_floor(config, start + job->plan_span, step), begin + step);
        if (!(plan.nodes & booked_during(pass, begin, end - 1))) {
            book(pass, begin, end, plan.nodes);
            return;
        }
        from = start == from ? start + step : start;
    }
}

/* Returns whether the job started. */
static bool backfill_job(struct twin_pass *pass, struct slurm_job *job)
{
    struct twin *twin = pass->twin;
    const struct acct_limit *limit = twin_limit(twin, job, 0);
    const node_mask allowed = twin_possible(twin, job) & twin_left_by_windows(twin, job, twin->now) &
                              ~booked_during(pass, twin->now, twin->now + job->plan_span);
    const enum twin_start result = twin_is_firm(limit) ? TWIN_NO_ROOM : twin_start(twin, job, allowed);
    if (result == TWIN_NO_ROOM && !limit)
        twin_preempt(twin, job, allowed);
    if (result != TWIN_STARTED && may_reserve(pass, job) &&
        (result == TWIN_NO_ROOM || twin->config.parameters.of[ASSOC_LIMIT_STOP]))
        reserve(pass, job);
    return result == TWIN_STARTED;
}

static bool is_tried(const struct twin_pass *pass, const struct slurm_job *job)
{
    const struct twin *twin = pass->twin;
    const struct acct_limit *limit = twin->config.parameters.of[ASSOC_LIMIT_STOP] ? NULL : twin_limit(twin, job, 0);
    return !(limit && limit->kind == TRES_JOBS) && twin_fits_when_empty(twin, job, twin_possible(twin, job)) &&
           !has_reached(pass, false, job, BF_MAX_JOB_USER) && !has_reached(pass, false, job, BF_MAX_JOB_PART) &&
           !has_reached(pass, false, job, BF_MAX_JOB_ASSOC) && !has_reached(pass, false, job, BF_MAX_JOB_USER_PART);
}

void twin_backfill_pass(struct twin *twin)
{
    const int64_t *parameters = twin->config.parameters.of;
    struct twin_pass pass = {.twin = twin, .intervals = 1};
    struct twin_entries left = {.first = twin->waiting, .second = twin->waiting & twin->has_second};
    int64_t starts = 0;
    for (struct slurm_job *job;
         !pass.full && (int64_t)pass.count < parameters[BF_MAX_JOB_TEST] && (job = twin_take_first(twin, &left));) {
        if (!is_tried(&pass, job)) {
            twin_skip_rest_of_array(&left, job);
            continue;
        }
        pass.bookings[pass.count++] = (struct twin_booking){.job = *job};
        if (backfill_job(&pass, job)) {
            if (++starts == parameters[BF_MAX_JOB_START])
                return;
        } else if (!pass.bookings[pass.count - 1].nodes || has_reached(&pass, true, job, BF_MAX_JOB_ARRAY_RESV)) {
            twin_skip_rest_of_array(&left, job);
        }
    }
}
