/* Quotas in percent: their amounts at time 0, after each event, and whenever nodes are delivered or retired. */
#include "input/scenario/resolver.h"

#include "model/limits.h"
#include "model/quota_shares.h"

#include <string.h>

static size_t add_changes(const struct variant *variant, const char *kind, const char *name,
                          const struct service *service, struct change *changes)
{
    const struct written_time times[] = {service->written_start, service->written_end};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (times[i].value > 0 && times[i].value != SIM_NEVER)
            changes[count++] = (struct change){
                .name = name,
                .written_at = times[i],
                .at = times[i].value,
                .position = (uint32_t)(settings_section(&variant->settings, kind, name) - variant->settings.sections),
                .hierarchy = variant->hierarchy,
                .resizes_fleet = true};
    return count;
}

static bool has_shares(const struct variant *variant)
{
    bool any = hierarchy_has_shares(&variant->hierarchy);
    for (uint32_t i = 0; !any && i < variant->change_count; i++)
        any = variant->changes[i].section_count && hierarchy_has_shares(&variant->changes[i].hierarchy);
    return any;
}

static bool apportion_shares(struct variant *variant, struct change *changes, struct error *error)
{
    bool done = quota_shares_apportion(variant, &variant->hierarchy, 0, &variant->arena);
    for (uint32_t i = 0; done && i < variant->change_count; i++) {
        if (!changes[i].section_count)
            changes[i].hierarchy = i ? changes[i - 1].hierarchy : variant->hierarchy;
        if (changes[i].section_count || changes[i].resizes_fleet)
            done = quota_shares_apportion(variant, &changes[i].hierarchy, changes[i].at, &variant->arena);
    }
    variant->changes = changes;
    return done || error_no_memory(error);
}

bool resolve_shares(struct resolver *resolver)
{
    struct variant *variant = resolver->variant;
    if (!has_shares(variant))
        return true;
    size_t count = variant->change_count;
    struct change *changes = resolver_array(
        resolver, count + 2 * ((size_t)variant->nodeset_count + variant->compute_count), sizeof *changes);
    if (!changes)
        return false;
    memcpy(changes, variant->changes, count * sizeof *changes);
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        count +=
            add_changes(variant, "nodeset", variant->nodesets[i].name, &variant->nodesets[i].service, changes + count);
    for (uint32_t i = 0; i < variant->compute_count; i++)
        count +=
            add_changes(variant, "compute", variant->computes[i].name, &variant->computes[i].service, changes + count);
    if ((count - variant->change_count) * (variant->hierarchy.team_count + variant->hierarchy.cohort_count) >
        MOST_EVENT_STATES)
        return error_at(resolver->error, changes[count - 1].written_at.where,
                        "with quotas in percent, starts and ends times teams and cohorts pass the limit of %d",
                        MOST_EVENT_STATES);
    variant->change_count = (uint32_t)count;
    return apportion_shares(variant, changes, resolver->error);
}

bool place_shares(struct variant *variant, struct error *error)
{
    if (!has_shares(variant))
        return true;
    struct change *changes = arena_copy(&variant->arena, variant->changes, variant->change_count, sizeof *changes);
    return changes ? apportion_shares(variant, changes, error) : error_no_memory(error);
}
