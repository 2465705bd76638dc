#include "tests/policy/quota/twin/state.h"

#include <math.h>

uint32_t twin_root(const struct twin *twin, uint32_t member)
{
    return twin->members[member].parent == SIM_NONE ? member : twin_root(twin, twin->members[member].parent);
}

bool twin_is_below(const struct twin *twin, uint32_t member, uint32_t ancestor)
{
    return member != SIM_NONE && (member == ancestor || twin_is_below(twin, twin->members[member].parent, ancestor));
}

static const struct quota_holder *holder_of(const struct twin *twin, uint32_t member)
{
    return member < twin->team_count ? &twin->hierarchy->teams[member].holder
                                     : &twin->hierarchy->cohorts[member - twin->team_count];
}

static const struct quota *quota_of(const struct twin *twin, uint32_t member, int cell)
{
    const struct quota_holder *holder = holder_of(twin, member);
    for (uint32_t i = 0; i < holder->quota_count; i++)
        if (holder->quotas[i].type == (uint32_t)cell / KINDS)
            return &holder->quotas[i];
    return NULL;
}

static void sum_up(struct twin *twin, uint32_t index, int cell)
{
    struct twin_member *member = &twin->members[index];
    member->total[cell] = member->nominal[cell];
    for (uint32_t child = 0; child < twin->member_count; child++) {
        if (twin->members[child].parent != index)
            continue;
        sum_up(twin, child, cell);
        member->total[cell] += twin->members[child].total[cell] - twin->members[child].kept[cell];
        if (member->height <= twin->members[child].height)
            member->height = twin->members[child].height + 1;
    }
    const struct quota *quota = member->parent == SIM_NONE ? NULL : quota_of(twin, index, cell);
    member->kept[cell] = quota ? positive(member->total[cell] - quota->lending_limit.of[cell % KINDS]) : 0;
    member->borrow_limit[cell] = quota ? quota->borrow_limit.of[cell % KINDS] : SIM_UNLIMITED;
}

void twin_load(struct twin *twin, const struct hierarchy *hierarchy, const int64_t *capacity)
{
    twin->hierarchy = hierarchy;
    uint32_t shared_root = SIM_NONE;
    for (uint32_t i = 0; i < twin->member_count; i++) {
        const struct quota_holder *holder = holder_of(twin, i);
        twin->members[i].parent = holder->cohort == SIM_NONE ? SIM_NONE : twin->team_count + holder->cohort;
        twin->members[i].weight = holder->weight;
    }
    for (uint32_t team = 0; team < twin->team_count; team++)
        if (twin->members[team].parent != SIM_NONE && twin->sim->variant->idle_resource_sharing)
            shared_root = twin_root(twin, team);
    for (int cell = 0; cell < CELLS; cell++) {
        int64_t unallocated = capacity[cell];
        for (uint32_t i = 0; i < twin->member_count; i++) {
            const struct quota *quota = quota_of(twin, i, cell);
            twin->members[i].nominal[cell] = quota ? quota->nominal.of[cell % KINDS] : 0;
            unallocated -= twin->members[i].nominal[cell];
        }
        if (shared_root != SIM_NONE)
            twin->members[shared_root].nominal[cell] += twin->pool[cell] = positive(unallocated);
        for (uint32_t i = 0; i < twin->member_count; i++)
            if (twin->members[i].parent == SIM_NONE)
                sum_up(twin, i, cell);
    }
}

int64_t twin_used(const struct twin *twin, uint32_t member, int cell)
{
    if (member < twin->team_count)
        return twin->members[member].used[cell];
    int64_t used = 0;
    for (uint32_t child = 0; child < twin->member_count; child++)
        if (twin->members[child].parent == member)
            used += positive(twin_used(twin, child, cell) - twin->members[child].kept[cell]);
    return used;
}

int64_t twin_spare(const struct twin *twin, uint32_t member, int cell)
{
    return positive(twin->members[member].kept[cell] - twin_used(twin, member, cell));
}

int64_t twin_free(const struct twin *twin, uint32_t index, int cell)
{
    const struct twin_member *member = &twin->members[index];
    const int64_t used = twin_used(twin, index, cell);
    if (member->parent == SIM_NONE)
        return member->total[cell] - used;
    const int64_t cap =
        member->total[cell] - member->kept[cell] - positive(used - member->kept[cell]) + member->borrow_limit[cell];
    return twin_spare(twin, index, cell) + lesser(twin_free(twin, member->parent, cell), cap);
}

int64_t twin_most(const struct twin *twin, uint32_t index, int cell)
{
    const struct twin_member *member = &twin->members[index];
    if (member->parent == SIM_NONE)
        return member->total[cell];
    return lesser(member->kept[cell] + twin_most(twin, member->parent, cell),
                  member->total[cell] + member->borrow_limit[cell]);
}

uint32_t twin_level(const struct twin *twin, uint32_t team, int cell, int64_t amount, bool *covered)
{
    const struct twin_member *member = &twin->members[team];
    *covered = member->parent != SIM_NONE;
    if (!*covered || twin_used(twin, team, cell) + amount <= member->total[cell])
        return member->height;
    return twin_level(twin, member->parent, cell, amount - twin_spare(twin, team, cell), covered);
}

bool twin_fits(const struct twin *twin, uint32_t team, const twin_request request)
{
    for (int cell = 0; cell < CELLS; cell++)
        if (request[cell] && request[cell] > twin_free(twin, team, cell))
            return false;
    return true;
}

bool twin_is_over(const struct twin *twin, uint32_t member, unsigned cells)
{
    for (int cell = 0; cell < CELLS; cell++)
        if ((cells >> cell & 1) && twin_used(twin, member, cell) > twin->members[member].total[cell])
            return true;
    return false;
}

unsigned twin_cells_of(const twin_request request)
{
    unsigned cells = 0;
    for (int cell = 0; cell < CELLS; cell++)
        cells |= (unsigned)(request[cell] > 0) << cell;
    return cells;
}

void twin_add(struct twin *twin, uint32_t team, const twin_request request, int sign)
{
    for (int cell = 0; cell < CELLS; cell++)
        twin->members[team].used[cell] += sign * request[cell];
}

void twin_remove(struct twin *twin, sim_job index, bool removed)
{
    struct twin_job *job = &twin->jobs[index];
    if (job->removed != removed)
        twin_add(twin, job->team, job->held, removed ? -1 : 1);
    job->removed = removed;
}

bool twin_request_on(const struct twin *twin, sim_job job, uint32_t type, twin_request request)
{
    const struct sim_amounts *demand = sim_job_demand(twin->sim, job, type);
    for (int cell = 0; cell < CELLS; cell++)
        request[cell] = demand && (uint32_t)cell / KINDS == type ? demand->of[cell % KINDS] : 0;
    return demand;
}

static double average_now(const struct twin *twin, uint32_t index, int kind)
{
    const struct twin_member *member = &twin->members[index];
    const sim_time since = sim_now(twin->sim) - member->averaged_at;
    if (!since)
        return member->average[kind];
    double held = 0;
    for (sim_job job = 0; job < twin->job_count; job++)
        if (twin->jobs[job].holds && twin_is_below(twin, twin->jobs[job].team, index))
            held += twin->usage_weights[twin->jobs[job].type] *
                    (double)twin->jobs[job].held[(int)twin->jobs[job].type * KINDS + kind];
    return held + (member->average[kind] - held) * exp2(-(double)since / (double)twin->half_life);
}

void twin_update_averages(struct twin *twin, uint32_t team)
{
    for (uint32_t member = team; twin->half_life && member != SIM_NONE; member = twin->members[member].parent) {
        for (int kind = 0; kind < KINDS; kind++)
            twin->members[member].average[kind] = average_now(twin, member, kind);
        twin->members[member].averaged_at = sim_now(twin->sim);
    }
}

static double past_ratio(const struct twin *twin, uint32_t member)
{
    double ratio = 0;
    for (int kind = 0; twin->half_life && kind < KINDS; kind++) {
        double whole = 0;
        for (int cell = kind; cell < CELLS; cell += KINDS)
            whole += twin->usage_weights[cell / KINDS] * (double)twin->members[twin_root(twin, member)].total[cell];
        if (whole > 0)
            ratio = fmax(ratio, 1000.0 * average_now(twin, member, kind) / whole);
    }
    return ratio;
}

struct twin_share twin_share(const struct twin *twin, uint32_t index)
{
    const struct twin_member *member = &twin->members[index];
    double ratio = 0;
    for (int kind = 0; member->parent != SIM_NONE && kind < KINDS; kind++) {
        int64_t borrowed = 0, lendable = 0;
        for (int cell = kind; cell < CELLS; cell += KINDS) {
            borrowed += positive(twin_used(twin, index, cell) - member->total[cell]);
            lendable += twin_most(twin, member->parent, cell);
        }
        if (lendable > 0)
            ratio = fmax(ratio, (double)borrowed * 1000.0 / (double)lendable);
    }
    if (ratio == 0)
        return (struct twin_share){false, 0};
    ratio += past_ratio(twin, index);
    return member->weight == 0 ? (struct twin_share){true, ratio} : (struct twin_share){false, ratio / member->weight};
}

int twin_compare_shares(struct twin_share a, struct twin_share b)
{
    return a.weightless != b.weightless ? a.weightless - b.weightless : (a.value > b.value) - (a.value < b.value);
}
