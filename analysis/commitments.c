#include "analysis/commitments.h"

static bool is_prepaid(const struct compute *compute)
{
    return compute->capacity != SIM_NONE && (compute->market == MARKET_RESERVED || compute->service.term);
}

static bool has_own_commitment(const struct variant *variant, const struct nodeset *nodeset)
{
    return (nodeset->compute == SIM_NONE || !is_prepaid(&variant->computes[nodeset->compute])) &&
           (nodeset->service.term || (nodeset->market == MARKET_RESERVED && nodeset->service.end != SIM_NEVER));
}

/* Reserved capacity that outlasts its term is still paid for. */
static sim_time paid_until(const struct service *service, enum market market, sim_time open_end)
{
    const sim_time by_term = service->start + service->term;
    const sim_time by_service = market != MARKET_RESERVED   ? by_term
                                : service->end == SIM_NEVER ? open_end
                                                            : service->end;
    return by_term > by_service && service->term ? by_term : by_service;
}

struct commitment commitment_at(const struct variant *variant, uint32_t index, sim_time open_end)
{
    if (index < variant->compute_count) {
        const struct compute *compute = &variant->computes[index];
        return (struct commitment){.nodeset = SIM_NONE,
                                   .compute = index,
                                   .type = compute->first_type,
                                   .nodes = is_prepaid(compute) ? compute->capacity : 0,
                                   .price = isnan(compute->price) ? variant->types[compute->first_type].price
                                                                  : compute->price,
                                   .from = compute->service.start,
                                   .to = paid_until(&compute->service, compute->market, open_end)};
    }
    const struct nodeset *nodeset = &variant->nodesets[index - variant->compute_count];
    return (struct commitment){.nodeset = index - variant->compute_count,
                               .compute = nodeset->compute,
                               .type = nodeset->types[0].type,
                               .nodes = has_own_commitment(variant, nodeset) ? nodeset->static_count : 0,
                               .price = nodeset_price(nodeset, &variant->types[nodeset->types[0].type]),
                               .from = nodeset->service.start,
                               .to = paid_until(&nodeset->service, nodeset->market, open_end)};
}

uint32_t commitment_of_life(const struct variant *variant, const struct node_life *life)
{
    const struct nodeset *nodeset = &variant->nodesets[life->nodeset];
    if (nodeset->compute != SIM_NONE && is_prepaid(&variant->computes[nodeset->compute]))
        return nodeset->compute;
    return !life->dynamic && has_own_commitment(variant, nodeset) ? variant->compute_count + life->nodeset : SIM_NONE;
}
