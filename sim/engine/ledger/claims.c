#include "engine/ledger/claims.h"

#include "base/ordered.h"

struct claimant {
    uint32_t waiting; /* the set of its requests that have a waiting job, fewest GPUs first */
    uint32_t type;    /* of its claim, or SIM_NONE */
    sim_time clock_since;
    sim_time waited; /* in this claim, on other types */
};

struct waiting_request {
    uint32_t jobs, item;
};

struct claims {
    const struct variant *variant;
    const struct records *records;
    const struct loans *loans;
    struct claimant *teams;
    struct waiting_request *requests;
    struct ordered_pool pool;
};

struct claims *claims_create(const struct run_request *request, const struct records *records,
                             const struct loans *loans)
{
    struct claims *claims = malloc(sizeof *claims);
    if (!claims)
        return NULL;
    const uint32_t team_count = request->variant->hierarchy.team_count;
    *claims = (struct claims){.variant = request->variant,
                              .records = records,
                              .loans = loans,
                              .teams = calloc((size_t)team_count + 1, sizeof *claims->teams),
                              .requests = calloc(request->trace->requests.texts.count + 1, sizeof *claims->requests)};
    if (!claims->teams || !claims->requests) {
        claims_destroy(claims);
        return NULL;
    }
    for (uint32_t team = 0; team < team_count; team++)
        claims->teams[team].type = SIM_NONE;
    return claims;
}

void claims_destroy(struct claims *claims)
{
    if (!claims)
        return;
    ordered_pool_free(&claims->pool);
    free(claims->teams);
    free(claims->requests);
    free(claims);
}

bool claims_waiting(struct claims *claims, uint32_t request, int sign)
{
    const struct request_record *record = &claims->records->requests[request];
    struct waiting_request *waiting = &claims->requests[request];
    uint32_t *set = &claims->teams[record->team].waiting;
    if (sign > 0 && waiting->jobs++ == 0) {
        const struct ordered_key key = {.major = record->demand[SIM_GPU], .id = request};
        waiting->item = ordered_insert(&claims->pool, set, key, -record->demand[SIM_CPU]);
        return waiting->item != ORDERED_EMPTY;
    }
    if (sign < 0 && --waiting->jobs == 0 && waiting->item != ORDERED_EMPTY)
        ordered_remove(&claims->pool, set, waiting->item);
    return true;
}

static bool has_claim(const struct claims *claims, uint32_t team, const struct quota *quota)
{
    if (!loans_offers(claims->loans, team, quota->type))
        return false;
    const int64_t *used = loans_used(claims->loans, team, quota->type);
    const int64_t gpus = gpu_equivalent(&claims->variant->types[quota->type], &quota->nominal) - used[SIM_GPU];
    const int64_t cpus = quota->nominal.of[SIM_CPU] - used[SIM_CPU];
    const int64_t memory = quota->nominal.of[SIM_MEMORY] - used[SIM_MEMORY];
    const uint64_t type_bit = quota->type < 64 ? UINT64_C(1) << quota->type : 0;

    uint32_t item = ordered_first(&claims->pool, claims->teams[team].waiting, -cpus);
    for (; item != ORDERED_EMPTY; item = ordered_next(&claims->pool, item, -cpus)) {
        const struct request_record *record = &claims->records->requests[ordered_key_of(&claims->pool, item).id];
        if (record->demand[SIM_GPU] > gpus)
            break;
        if (record->demand[SIM_MEMORY] <= memory && !(record->refused_types & type_bit))
            return true;
    }
    return false;
}

static uint32_t claimed_type(const struct claims *claims, uint32_t team, const struct hierarchy *hierarchy)
{
    if (!hierarchy || claims->teams[team].waiting == ORDERED_EMPTY)
        return SIM_NONE;
    const struct quota_holder *terms = &hierarchy->teams[team].holder;
    for (uint32_t i = 0; i < terms->quota_count; i++)
        if (has_claim(claims, team, &terms->quotas[i]))
            return terms->quotas[i].type;
    return SIM_NONE;
}

void claims_review(struct claims *claims, sim_time now, uint32_t team, const struct hierarchy *hierarchy)
{
    struct claimant *claimant = &claims->teams[team];
    if (claimant->type != SIM_NONE)
        claimant->waited += loans_clock(claims->loans, now, team, claimant->type) - claimant->clock_since;
    claimant->type = claimed_type(claims, team, hierarchy);
    if (claimant->type != SIM_NONE) {
        claimant->clock_since = loans_clock(claims->loans, now, team, claimant->type);
    } else if (claimant->waited) {
        struct reclaim_waits *waits = &claims->records->accounts->teams[team].reclaim;
        waits->count++;
        waits->total += claimant->waited;
        if (claimant->waited > waits->longest)
            waits->longest = claimant->waited;
        claimant->waited = 0;
    }
}
