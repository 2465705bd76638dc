#include "model/quota_shares.h"

#include "model/fleet_size.h"
#include "model/ratio.h"

#include <math.h>

struct quota_claim {
    struct quota *quota;
    size_t position; /* in the hierarchy, for ties */
    double remainder;
    struct written_amounts amounts;
};

typedef VECTOR(struct quota_claim) claim_list;

static bool holder_has_shares(const struct quota_holder *holder)
{
    for (uint32_t i = 0; i < holder->quota_count; i++)
        if (holder->quotas[i].is_share)
            return true;
    return false;
}

bool hierarchy_has_shares(const struct hierarchy *hierarchy)
{
    bool any = false;
    for (uint32_t i = 0; !any && i < hierarchy->team_count; i++)
        any = holder_has_shares(&hierarchy->teams[i].holder);
    for (uint32_t i = 0; !any && i < hierarchy->cohort_count; i++)
        any = holder_has_shares(&hierarchy->cohorts[i]);
    return any;
}

static bool add_claims(struct quota_holder *holder, struct arena *arena, claim_list *claims)
{
    if (!holder_has_shares(holder))
        return true;
    struct quota *quotas = arena_copy(arena, holder->quotas, holder->quota_count, sizeof *quotas);
    holder->quotas = quotas;
    for (uint32_t i = 0; quotas && i < holder->quota_count; i++)
        if (quotas[i].is_share &&
            !VECTOR_PUSH(*claims, (struct quota_claim){.quota = &quotas[i], .position = claims->count}))
            return false;
    return quotas;
}

static int by_type_then_remainder(const void *left, const void *right)
{
    const struct quota_claim *a = left, *b = right;
    if (a->quota->type != b->quota->type)
        return a->quota->type < b->quota->type ? -1 : 1;
    if (a->remainder != b->remainder)
        return a->remainder > b->remainder ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void apportion_resource(struct quota_claim *claims, size_t count, int resource, int64_t fleet, int64_t unit)
{
    double remainders = 0;
    for (struct quota_claim *claim = claims; claim < claims + count; claim++) {
        const double exact = claim->quota->share * (double)fleet / (double)unit;
        claim->amounts.given[resource] = true;
        claim->amounts.amounts.of[resource] = (int64_t)exact * unit;
        claim->remainder = exact - floor(exact);
        remainders += claim->remainder;
    }
    qsort(claims, count, sizeof *claims, by_type_then_remainder);
    for (size_t i = 0; i < count && (double)i + 0.5 <= remainders; i++)
        claims[i].amounts.amounts.of[resource] += unit;
}

/* Accelerators are shared out, or else CPUs. The rest follows by the usual ratio. */
static void apportion_type(const struct variant *variant, sim_time at, struct quota_claim *claims, size_t count)
{
    const struct instance_type *type = &variant->types[claims->quota->type];
    const struct sim_amounts fleet = fleet_size(variant, claims->quota->type, at);
    const int main = type->size[SIM_GPU] ? SIM_GPU : SIM_CPU;
    if (fleet.of[main])
        apportion_resource(claims, count, main, fleet.of[main],
                           type->size[main] < SIM_WHOLE ? type->size[main] : SIM_WHOLE);
    for (int resource = SIM_MIG; resource < SIM_RESOURCES; resource++)
        if (fleet.of[resource])
            apportion_resource(claims, count, resource, fleet.of[resource], 1);
    for (const struct quota_claim *claim = claims; claim < claims + count; claim++) {
        struct quota *quota = claim->quota;
        quota->nominal = ratio_fill(&claim->amounts, type);
        for (int resource = 0; quota->borrow_percent >= 0 && resource < SIM_RESOURCES; resource++)
            quota->borrow_limit.of[resource] =
                ratio_scale(quota->nominal.of[resource], quota->borrow_percent, WHOLE_PERCENT);
    }
}

bool quota_shares_apportion(const struct variant *variant, struct hierarchy *hierarchy, sim_time at,
                            struct arena *arena)
{
    struct team *teams = arena_copy(arena, hierarchy->teams, hierarchy->team_count, sizeof *teams);
    struct quota_holder *cohorts = arena_copy(arena, hierarchy->cohorts, hierarchy->cohort_count, sizeof *cohorts);
    claim_list claims = {0};
    bool done = teams && cohorts;
    for (uint32_t i = 0; done && i < hierarchy->team_count; i++)
        done = add_claims(&teams[i].holder, arena, &claims);
    for (uint32_t i = 0; done && i < hierarchy->cohort_count; i++)
        done = add_claims(&cohorts[i], arena, &claims);
    if (done && claims.count) {
        qsort(claims.items, claims.count, sizeof *claims.items, by_type_then_remainder);
        for (size_t first = 0, end = 0; first < claims.count; first = end) {
            while (end < claims.count && claims.items[end].quota->type == claims.items[first].quota->type)
                end++;
            apportion_type(variant, at, claims.items + first, end - first);
        }
        hierarchy->teams = teams;
        hierarchy->cohorts = cohorts;
    }
    VECTOR_FREE(claims);
    return done;
}
