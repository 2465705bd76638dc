/* [event] sections: overrides that take effect during a run. */
#include "input/scenario/resolver.h"

#include "input/scenario/override.h"
#include "model/limits.h"

#include <string.h>

/* The shape of the cohort tree, and the keys that policies read once, cannot change. */
static bool can_change(const struct key_table *table, const struct sim_policy *policy, const struct sim_key *key)
{
    /* Another policy's key does nothing in this variant, before the event or after it. */
    for (size_t i = 0; i < table->policies.count; i++)
        if (policy_follows_key(table->policies.items[i], key))
            return !policy_brings_key(policy, key) || policy_follows_key(policy, key);
    if (strcmp(key->section, "nodeset") == 0)
        return strcmp(key->name, "drained") == 0;
    if ((strcmp(key->section, "team") != 0 && strcmp(key->section, "cohort") != 0) ||
        strcmp(key->name, "cohort") == 0 || strcmp(key->name, "parent") == 0)
        return false;
    for (const struct sim_key *own = scenario_keys; own->name; own++)
        if (own == key)
            return true;
    return false;
}

static bool apply_event(struct draft *draft, const struct sim_policy *policy, const struct section *event,
                        struct error *error)
{
    for (size_t i = 0; i < draft->sections.count; i++)
        draft->sections.items[i].changed = false;
    for (uint32_t i = 0; i < event->setting_count; i++) {
        const struct override override = override_of(&event->settings[i]);
        struct target target;
        if (!event->settings[i].argument)
            continue;
        if (!override_target(draft, &override, &target, error))
            return false;
        if (!can_change(draft->table, policy, target.setting.key))
            return error_at(error, override.where,
                            "an event cannot change %s; it can change the quotas, limits, weights and rules of teams "
                            "and cohorts, nodeset.ID.drained, and the keys that a policy offers to events",
                            override.path);
        if (!overrides_apply(draft, &override, 1, error))
            return false;
    }
    return true;
}

struct next_state {
    struct team *teams;
    struct quota_holder *cohorts;
    uint32_t *drained;
};

/* `position` is the section's among the teams, if it is one. */
static bool resolve_again(struct resolver *resolver, const struct section *section, uint32_t position,
                          const struct next_state *next)
{
    if (strcmp(section->kind, "team") == 0)
        return resolve_team(resolver, section, &next->teams[position]);
    if (strcmp(section->kind, "cohort") == 0)
        return resolve_cohort(
            resolver, section,
            &next->cohorts[names_find(&resolver->cohort_names, section->name, strlen(section->name))]);
    if (strcmp(section->kind, "nodeset") != 0)
        return true;
    const struct setting *drained = section_setting(section, "drained");
    const uint32_t index = resolver_reference(resolver, "nodeset", slice_of(section->name), drained);
    const struct nodeset *nodeset = &resolver->variant->nodesets[index];
    const uint32_t size = nodeset->static_count + nodeset->dynamic_count;
    next->drained[index] = drained->number < size ? (uint32_t)drained->number : size;
    return true;
}

/* Turns the state before an event, in *change, into the state after it. */
static bool advance(struct resolver *resolver, const struct draft *draft, struct change *change)
{
    const struct hierarchy *hierarchy = &change->hierarchy;
    const struct next_state next = {
        arena_copy(resolver->arena, hierarchy->teams, hierarchy->team_count, sizeof *hierarchy->teams),
        arena_copy(resolver->arena, hierarchy->cohorts, hierarchy->cohort_count, sizeof *hierarchy->cohorts),
        arena_copy(resolver->arena, change->drained, resolver->variant->nodeset_count, sizeof *change->drained)};
    if (!next.teams || !next.cohorts || !next.drained)
        return error_no_memory(resolver->error);
    change->section_count = 0;
    uint32_t changed_count = 0, teams_before = 0, index = 0;
    for (size_t i = 0; i < draft->sections.count; i++)
        changed_count += draft->sections.items[i].changed;
    struct changed_section *changed = resolver_array(resolver, changed_count, sizeof *changed);
    if (!changed)
        return false;
    for (size_t i = 0; i < draft->sections.count; i++) {
        const struct draft_section *written = &draft->sections.items[i];
        if (written->changed) {
            struct changed_section *own = &changed[change->section_count++];
            own->index = index;
            if (index >= resolver->variant->settings.section_count)
                return error_at(resolver->error, written->where, "an event cannot add a section; add it to the file");
            if (!draft_finish_section(draft, written, &own->section))
                return error_no_memory(resolver->error);
            if (!resolve_again(resolver, &own->section, teams_before, &next))
                return false;
        }
        teams_before += strcmp(written->kind->name, "team") == 0;
        index += !written->kind->is_study;
    }
    change->sections = changed;
    change->hierarchy.teams = next.teams;
    change->hierarchy.cohorts = next.cohorts;
    change->drained = next.drained;
    return true;
}

/* By time, then as written. */
static int earliest_first(const void *left, const void *right)
{
    const struct section *a = *(const struct section *const *)left, *b = *(const struct section *const *)right;
    const sim_time a_at = section_duration(a, "at"), b_at = section_duration(b, "at");
    if (a_at != b_at)
        return a_at < b_at ? -1 : 1;
    return (a > b) - (a < b);
}

static bool check_events(const struct variant *variant, const struct section *const *events, uint32_t count,
                         struct error *error)
{
    const size_t size =
        (size_t)variant->hierarchy.team_count + variant->hierarchy.cohort_count + variant->nodeset_count;
    if (count > MOST_EVENTS || size * count > MOST_EVENT_STATES)
        return error_at(error, events[0]->where,
                        "too many events: the limit is %d, and %d for events times teams, cohorts and nodesets",
                        MOST_EVENTS, MOST_EVENT_STATES);
    for (uint32_t i = 0; i < count; i++)
        if (!section_setting(events[i], "at"))
            return error_at(error, events[i]->where, "[event %s] needs a time, as in at = 3d", events[i]->name);
    return true;
}

bool resolve_events(struct resolver *resolver, struct draft *draft)
{
    struct variant *variant = resolver->variant;
    uint32_t count;
    const struct section *const *by_name = settings_of_kind(&variant->settings, "event", &count);
    if (!check_events(variant, by_name, count, resolver->error))
        return false;
    const struct section **events = arena_copy(resolver->arena, by_name, count, sizeof(const struct section *));
    struct change *changes = arena_array(resolver->arena, count, sizeof *changes);
    uint32_t *drained = arena_array(resolver->arena, variant->nodeset_count, sizeof *drained);
    if (!events || !changes || !drained)
        return error_no_memory(resolver->error);
    qsort(events, count, sizeof(const struct section *), earliest_first);
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        drained[i] = variant->nodesets[i].drained;
    struct change state = {.hierarchy = variant->hierarchy, .drained = drained};
    for (uint32_t i = 0; i < count; i++) {
        state.name = events[i]->name;
        state.at = section_duration(events[i], "at");
        if (!apply_event(draft, variant->policy, events[i], resolver->error) || !advance(resolver, draft, &state))
            return false;
        changes[i] = state;
    }
    variant->changes = changes;
    variant->change_count = count;
    return true;
}
