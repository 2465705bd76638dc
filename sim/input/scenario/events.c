/* [event] sections: overrides that take effect during a run. */
#include "input/scenario/resolver.h"

#include "input/scenario/override.h"
#include "model/limits.h"

#include <math.h>
#include <string.h>

/* The shape of the cohort tree, and the keys that policies read once, cannot change. */
static bool can_change(const struct key_table *table, const struct sim_policy *policy, const struct sim_key *key)
{
    /* Another policy's key does nothing in this variant, before the event or after it. */
    for (size_t i = 0; i < table->policies.count; i++)
        if (policy_follows_key(table->policies.items[i], key))
            return !policy_brings_key(policy, key) || policy_follows_key(policy, key);
    if ((strcmp(key->section, "team") != 0 && strcmp(key->section, "cohort") != 0) ||
        strcmp(key->name, "cohort") == 0 || strcmp(key->name, "parent") == 0 || strcmp(key->name, "local_queues") == 0)
        return false;
    for (const struct sim_key *own = scenario_keys; own->name; own++)
        if (own == key)
            return true;
    return false;
}

typedef VECTOR(struct node_change) node_change_list;

static bool counts_nodes_out(const struct sim_key *key)
{
    return strcmp(key->section, "nodeset") == 0 &&
           (strcmp(key->name, "drained") == 0 || strcmp(key->name, "down") == 0);
}

static bool add_counts(struct resolver *resolver, const struct draft *draft, const struct override *override,
                       struct target *target, node_change_list *nodes)
{
    if (!draft_take_value(draft, &target->setting, override->value, resolver->error))
        return false;
    for (uint32_t set = 0; set < resolver->variant->nodeset_count; set++) {
        const struct nodeset *nodeset = &resolver->variant->nodesets[set];
        const struct node_change change = {
            .kind = strcmp(target->setting.name, "down") == 0 ? SET_DOWN_COUNT : SET_DRAINED_COUNT,
            .nodeset = set,
            .nodes.count = (uint32_t)fmin(target->setting.number, nodeset->static_count + nodeset->dynamic_count)};
        if ((slice_equals(target->name, "*") || slice_equals(target->name, nodeset->name)) &&
            !VECTOR_PUSH(*nodes, change))
            return error_no_memory(resolver->error);
    }
    return true;
}

static bool add_hosts(struct resolver *resolver, const struct setting *setting, node_change_list *nodes)
{
    const enum node_change_kind kind = strcmp(setting->name, "drain") == 0  ? DRAIN_HOSTS
                                       : strcmp(setting->name, "down") == 0 ? DOWN_HOSTS
                                                                            : RESUME_HOSTS;
    uint32_t count;
    const struct host_range *ranges = resolve_host_list(resolver, setting, &count);
    for (uint32_t i = 0; ranges && i < count; i++)
        if (!VECTOR_PUSH(*nodes, (struct node_change){.kind = kind, .nodes = ranges[i]}))
            return error_no_memory(resolver->error);
    return ranges;
}

static bool apply_line(struct resolver *resolver, struct draft *draft, const struct setting *line,
                       node_change_list *nodes)
{
    if (!line->argument)
        return strcmp(line->name, "at") == 0 || add_hosts(resolver, line, nodes);
    const struct override override = override_of(line);
    struct target target;
    if (!override_target(draft, &override, &target, resolver->error))
        return false;
    if (counts_nodes_out(target.setting.key))
        return add_counts(resolver, draft, &override, &target, nodes);
    if (!can_change(draft->table, resolver->variant->policy, target.setting.key))
        return error_at(resolver->error, override.where,
                        "an event cannot change %s; it can change the quotas, limits, weights and rules of teams and "
                        "cohorts, nodeset.ID.drained and down, and the keys that a policy offers to events",
                        override.path);
    return overrides_apply(draft, &override, 1, resolver->error);
}

/* Notes in *change what the event does to nodes, and applies its other lines to the draft. */
static bool apply_event(struct resolver *resolver, struct draft *draft, const struct section *event,
                        struct change *change)
{
    node_change_list nodes = {0};
    bool applied = true;
    for (size_t i = 0; i < draft->sections.count; i++)
        draft->sections.items[i].changed = false;
    for (uint32_t i = 0; applied && i < event->setting_count; i++)
        applied = apply_line(resolver, draft, &event->settings[i], &nodes);
    change->nodes = arena_copy(resolver->arena, nodes.items, nodes.count, sizeof *nodes.items);
    change->node_count = (uint32_t)nodes.count;
    VECTOR_FREE(nodes);
    return applied && (change->nodes || error_no_memory(resolver->error));
}

struct next_state {
    struct team *teams;
    struct quota_holder *cohorts;
};

/* `position` is the section's among the teams, if it is one. */
static bool resolve_again(struct resolver *resolver, const struct section *section, uint32_t position,
                          const struct next_state *next)
{
    if (strcmp(section->kind, "team") == 0)
        return resolve_team(resolver, section, &next->teams[position]);
    return strcmp(section->kind, "cohort") != 0 ||
           resolve_cohort(resolver, section,
                          &next->cohorts[names_find(&resolver->cohort_names, section->name, strlen(section->name))]);
}

/* Turns the state before an event, in *change, into the state after it. */
static bool advance(struct resolver *resolver, const struct draft *draft, struct change *change)
{
    const struct hierarchy *hierarchy = &change->hierarchy;
    uint32_t changed_count = 0, teams_before = 0, index = 0;
    for (size_t i = 0; i < draft->sections.count; i++)
        changed_count += draft->sections.items[i].changed;
    if (!changed_count)
        return true;
    const struct next_state next = {
        arena_copy(resolver->arena, hierarchy->teams, hierarchy->team_count, sizeof *hierarchy->teams),
        arena_copy(resolver->arena, hierarchy->cohorts, hierarchy->cohort_count, sizeof *hierarchy->cohorts)};
    struct changed_section *changed = arena_array(resolver->arena, changed_count, sizeof *changed);
    if (!next.teams || !next.cohorts || !changed)
        return error_no_memory(resolver->error);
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
    return true;
}

/* By time, then as written. resolve_dates() sorts them again, since a date cannot yet be compared with a duration. */
static int earliest_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static bool time_events(struct resolver *resolver, const struct section *const *events, uint32_t count,
                        struct change *changes)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct setting *at = section_setting(events[i], "at");
        changes[i] = (struct change){.name = events[i]->name,
                                     .position = (uint32_t)(events[i] - resolver->variant->settings.sections)};
        if (!at)
            return error_at(resolver->error, events[i]->where, "[event %s] needs a time, as in at = 3d",
                            events[i]->name);
        if (!resolve_time(resolver, at, &changes[i].written_at))
            return false;
        changes[i].at = changes[i].written_at.value;
    }
    qsort(changes, count, sizeof *changes, earliest_first);
    return true;
}

/* Each event that changes settings builds on the one before, so their order must be known now. */
static bool apply_in_order(struct resolver *resolver, struct draft *draft, struct change *changes, uint32_t count)
{
    const struct variant *variant = resolver->variant;
    const struct change *previous = NULL;
    size_t states = 0;
    for (struct change *change = changes; change < changes + count; change++) {
        change->hierarchy = previous ? previous->hierarchy : variant->hierarchy;
        if (!apply_event(resolver, draft, &variant->settings.sections[change->position], change) ||
            !advance(resolver, draft, change))
            return false;
        if (!change->section_count)
            continue;
        if (previous && previous->written_at.is_date != change->written_at.is_date)
            return error_at(resolver->error, change->written_at.where,
                            "this is a date, and [event %s] has a duration; events that change more than nodes must "
                            "all use one kind",
                            previous->name);
        previous = change;
        states += (size_t)variant->hierarchy.team_count + variant->hierarchy.cohort_count;
        if (states > MOST_EVENT_STATES)
            return error_at(resolver->error, change->written_at.where,
                            "too many events: the limit is %d for events times teams and cohorts", MOST_EVENT_STATES);
    }
    return true;
}

bool resolve_events(struct resolver *resolver, struct draft *draft)
{
    struct variant *variant = resolver->variant;
    uint32_t count;
    const struct section *const *events = settings_of_kind(&variant->settings, "event", &count);
    if (count > MOST_EVENTS)
        return error_at(resolver->error, events[0]->where, "too many events: the limit is %d", MOST_EVENTS);
    struct change *changes = resolver_array(resolver, count, sizeof *changes);
    if (!changes || !time_events(resolver, events, count, changes) || !apply_in_order(resolver, draft, changes, count))
        return false;
    variant->changes = changes;
    variant->change_count = count;
    return true;
}
