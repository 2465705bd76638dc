/* [team] and [cohort] sections, and the teams that only a trace names. */
#include "input/scenario/resolver.h"

#include "input/scenario/scenario.h"
#include "model/limits.h"

#include <string.h>

static bool is_kind(const struct section *section, const char *kind)
{
    return strcmp(section->kind, kind) == 0;
}

/* The name of the cohort above a team or cohort, or NULL. */
static const char *name_above(const struct section *section)
{
    const char *name = section_text(section, is_kind(section, "team") ? "cohort" : "parent");
    if (!name)
        return is_kind(section, "team") ? DEFAULT_COHORT : NULL;
    return same_word(name, "none") ? NULL : name;
}

static struct quota_holder holder_of(const struct resolver *resolver, const struct section *section)
{
    const char *above = name_above(section);
    return (struct quota_holder){.name = section->name,
                                 .where = section->where,
                                 .cohort = above ? names_find(&resolver->cohort_names, above, strlen(above)) : SIM_NONE,
                                 .weight = section_number(section, "fair_share_weight")};
}

bool resolve_team(struct resolver *resolver, const struct section *section, struct team *out)
{
    *out = (struct team){.holder = holder_of(resolver, section),
                         .declared = true,
                         .span_speed = section_text(section, "span_speed"),
                         .local_queues = section_text(section, "local_queues"),
                         .strategy = (enum sharing_strategy)section_number(section, "strategy")};
    return (!out->span_speed || resolve_span_speed(resolver, section_setting(section, "span_speed"))) &&
           resolve_quotas(resolver, section, out, &out->holder);
}

bool resolve_cohort(struct resolver *resolver, const struct section *section, struct quota_holder *out)
{
    *out = holder_of(resolver, section);
    if (same_word(section->name, "none"))
        return error_at(resolver->error, section->where, "cohort = none means no cohort; give this one another name");
    for (uint32_t i = 0; out->cohort == SIM_NONE && i < section->setting_count; i++)
        if (section->settings[i].argument && strstr(section->settings[i].key->name, "_limit."))
            warn_at(resolver->warnings, section->settings[i].where, "%s has no effect, since cohort %s has no parent",
                    section->settings[i].name, section->name);
    return resolve_quotas(resolver, section, NULL, out);
}

static bool name_cohort(struct resolver *resolver, const char *name)
{
    return !name || names_intern(&resolver->cohort_names, name, strlen(name)) != NO_NAME ||
           error_no_memory(resolver->error);
}

/* Declared cohorts in file order, then, as in Kueue, those that are only named. */
static bool name_cohorts(struct resolver *resolver)
{
    const struct settings *settings = &resolver->variant->settings;
    for (uint32_t i = 0; i < settings->section_count; i++)
        if (is_kind(&settings->sections[i], "cohort") && !name_cohort(resolver, settings->sections[i].name))
            return false;
    for (uint32_t i = 0; i < settings->section_count; i++) {
        const struct section *section = &settings->sections[i];
        if ((is_kind(section, "cohort") || is_kind(section, "team")) && !name_cohort(resolver, name_above(section)))
            return false;
    }
    return name_cohort(resolver, DEFAULT_COHORT);
}

static bool resolve_cohorts(struct resolver *resolver, struct hierarchy *hierarchy)
{
    hierarchy->cohort_count = (uint32_t)resolver->cohort_names.texts.count;
    struct quota_holder *cohorts = resolver_array(resolver, hierarchy->cohort_count, sizeof *cohorts);
    for (uint32_t i = 0; cohorts && i < hierarchy->cohort_count; i++) {
        const char *name = arena_string(resolver->arena, resolver->cohort_names.texts.items[i]);
        if (!name)
            return error_no_memory(resolver->error);
        const struct section *section = settings_section(&resolver->variant->settings, "cohort", name);
        cohorts[i] = (struct quota_holder){.name = name, .cohort = SIM_NONE, .weight = 1};
        if (section && !resolve_cohort(resolver, section, &cohorts[i]))
            return false;
    }
    hierarchy->cohorts = cohorts;
    return cohorts;
}

static bool check_ancestry(struct resolver *resolver, const struct hierarchy *hierarchy, uint32_t cohort)
{
    const struct quota_holder *holder = &hierarchy->cohorts[cohort];
    uint32_t above = holder->cohort;
    for (int depth = 1; depth < MOST_COHORT_DEPTH && above != SIM_NONE && above != cohort; depth++)
        above = hierarchy->cohorts[above].cohort;
    if (above == SIM_NONE)
        return true;
    const struct section *section = settings_section(&resolver->variant->settings, "cohort", holder->name);
    const struct where where = section_setting(section, "parent")->where;
    if (above == cohort)
        return error_at(resolver->error, where,
                        "cohort %s is its own ancestor by way of %s; remove a parent of the cycle", holder->name,
                        hierarchy->cohorts[holder->cohort].name);
    return error_at(resolver->error, where, "the cohorts above %s form a cycle, or nest deeper than the limit of %d",
                    holder->name, MOST_COHORT_DEPTH);
}

/* A misspelt cohort would leave its one member with no one to share with. */
static bool warn_of_lone_members(struct resolver *resolver, const struct hierarchy *hierarchy)
{
    uint32_t *members = resolver_array(resolver, hierarchy->cohort_count, sizeof *members);
    for (uint32_t pass = 0; members && pass < 2; pass++)
        for (uint32_t i = 0; i < hierarchy->team_count + hierarchy->cohort_count; i++) {
            const struct quota_holder *member = i < hierarchy->team_count
                                                    ? &hierarchy->teams[i].holder
                                                    : &hierarchy->cohorts[i - hierarchy->team_count];
            const struct quota_holder *above = member->cohort == SIM_NONE ? NULL : &hierarchy->cohorts[member->cohort];
            if (!above || above->where.file || strcmp(above->name, DEFAULT_COHORT) == 0)
                continue;
            if (pass == 0)
                members[member->cohort]++;
            else if (members[member->cohort] == 1 && hierarchy->team_count > 1)
                warn_at(resolver->warnings, member->where, "%s is alone in cohort %s, which has no [cohort] section",
                        member->name, above->name);
        }
    return members;
}

static bool resolve_teams(struct resolver *resolver, struct hierarchy *hierarchy)
{
    const struct settings *settings = &resolver->variant->settings;
    uint32_t count;
    const struct section *const *sections = settings_of_kind(settings, "team", &count);
    if (count > MOST_TEAMS)
        return error_at(resolver->error, sections[MOST_TEAMS]->where,
                        "the scenario has more than the limit of %d teams", MOST_TEAMS);
    struct team *teams = resolver_array(resolver, count, sizeof *teams);
    for (uint32_t i = 0; teams && i < settings->section_count; i++)
        if (is_kind(&settings->sections[i], "team") &&
            !resolve_team(resolver, &settings->sections[i], &teams[hierarchy->team_count++]))
            return false;
    hierarchy->teams = teams;
    return teams;
}

bool resolve_hierarchy(struct resolver *resolver)
{
    struct hierarchy *hierarchy = &resolver->variant->hierarchy;
    if (!name_cohorts(resolver) || !resolve_cohorts(resolver, hierarchy) || !resolve_teams(resolver, hierarchy))
        return false;
    for (uint32_t i = 0; i < hierarchy->cohort_count; i++)
        if (!check_ancestry(resolver, hierarchy, i))
            return false;
    return warn_of_lone_members(resolver, hierarchy);
}

static struct team undeclared_team(const struct hierarchy *hierarchy, const char *name)
{
    uint32_t cohort = 0;
    while (strcmp(hierarchy->cohorts[cohort].name, DEFAULT_COHORT) != 0)
        cohort++;
    return (struct team){.holder = {.name = name, .cohort = cohort, .weight = 1}};
}

static bool append_teams(struct hierarchy *hierarchy, const struct team *added, uint32_t count, struct arena *arena)
{
    struct team *teams = arena_array(arena, (size_t)hierarchy->team_count + count, sizeof *teams);
    if (!teams)
        return false;
    memcpy(teams, hierarchy->teams, hierarchy->team_count * sizeof *teams);
    memcpy(teams + hierarchy->team_count, added, count * sizeof *teams);
    hierarchy->teams = teams;
    hierarchy->team_count += count;
    return true;
}

/* The teams of the trace that the hierarchy lacks; NULL with *error set on failure. */
static struct team *teams_to_adopt(struct variant *variant, const struct trace *trace, uint32_t *count,
                                   struct error *error)
{
    const struct names *named = &trace->teams;
    const struct hierarchy *hierarchy = &variant->hierarchy;
    uint32_t *matched = arena_array(&variant->arena, named->texts.count, sizeof *matched);
    struct team *added = arena_array(&variant->arena, named->texts.count, sizeof *added);
    if (!matched || !added) {
        error_no_memory(error);
        return NULL;
    }
    hierarchy_match_teams(hierarchy, named, matched);
    const struct team model = undeclared_team(hierarchy, NULL);
    for (size_t i = 0; i < named->texts.count; i++) {
        if (matched[i] == SEVERAL_TEAMS) {
            error_at(error, (struct where){trace->file, 0},
                     "the team \"%.200s\" is in the local_queues of several teams; write it as NAMESPACE/NAME",
                     named->texts.items[i]);
            return NULL;
        }
        if (matched[i] != SIM_NONE)
            continue;
        added[*count] = model;
        added[*count].holder.name = arena_string(&variant->arena, named->texts.items[i]);
        if (!added[(*count)++].holder.name) {
            error_no_memory(error);
            return NULL;
        }
    }
    return added;
}

static bool adopt_teams(struct variant *variant, const struct trace *trace, struct error *error)
{
    uint32_t count = 0;
    const struct team *added = teams_to_adopt(variant, trace, &count, error);
    if (!added || !count)
        return added;
    const size_t total = (size_t)variant->hierarchy.team_count + count;
    if (total > MOST_TEAMS)
        return error_at(error, (struct where){trace->file, 0}, "there are more than the limit of %d teams", MOST_TEAMS);
    size_t states = 0;
    for (uint32_t i = 0; i < variant->change_count; i++)
        states += variant->changes[i].section_count ? total : 0;
    if (states > MOST_EVENT_STATES)
        return error_at(error, (struct where){trace->file, 0}, "events times teams is more than the limit of %d",
                        MOST_EVENT_STATES);
    struct change *changes = arena_copy(&variant->arena, variant->changes, variant->change_count, sizeof *changes);
    bool done = changes && append_teams(&variant->hierarchy, added, count, &variant->arena);
    for (uint32_t i = 0; done && i < variant->change_count; i++)
        done = !changes[i].section_count || append_teams(&changes[i].hierarchy, added, count, &variant->arena);
    if (done)
        variant->changes = changes;
    return done || error_no_memory(error);
}

bool variant_adopt_teams(struct variant *variant, const struct trace *trace, struct error *error)
{
    return adopt_teams(variant, trace, error) && resolve_dates(variant, trace, error);
}
