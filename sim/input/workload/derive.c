/* From the file's jobs to a run's: replay, `extend_to`, the [workload] sections, `demand`, and last the rules. */
#include "input/jobs.h"
#include "input/workload/copier.h"
#include "input/workload/demand.h"
#include "input/workload/repeat.h"
#include "input/workload/replay.h"
#include "input/workload/rules.h"
#include "input/workload/runtimes.h"
#include "input/workload/workload.h"
#include "model/limits.h"

#include <string.h>

struct derivation {
    const struct settings *settings;
    const struct section *options; /* [trace] */
    struct random_source random;
    struct error *error;
    struct arena arena;
    struct demand_plan demand;
};

/* The section of that kind after `previous` in the file, or the first after NULL; NULL after the last. */
static const struct section *next_section(const struct settings *settings, const char *kind,
                                          const struct section *previous)
{
    const struct section *const end = settings->sections + settings->section_count;
    for (const struct section *section = previous ? previous + 1 : settings->sections; section < end; section++)
        if (strcmp(section->kind, kind) == 0)
            return section;
    return NULL;
}

bool jobs_are_derived(const struct variant *variant)
{
    const struct settings *settings = &variant->settings;
    const struct section *options = settings_section(settings, "trace", NULL);
    return next_section(settings, "workload", NULL) || next_section(settings, "rule", NULL) ||
           replay_changes_jobs(options) || runtimes_are_drawn(options) || section_text(options, "extend_to") ||
           demand_changes_jobs(settings);
}

/* Returns `next`, which was made from `previous`. */
static struct trace *replacing(struct trace *previous, struct trace *next)
{
    trace_destroy(previous);
    return next;
}

/* ---- Workloads ---- */

/* Refuses too many jobs before any is drawn. */
static bool check_job_count(struct derivation *derivation, double from_file, uint32_t layers)
{
    const double load = section_number(derivation->options, "load");
    double expected = from_file;
    if (expected > MOST_JOBS)
        return error_at(derivation->error, derivation->demand.where,
                        "with this demand there would be about %.2g jobs, and the limit is %d", expected, MOST_JOBS);
    for (const struct section *section = NULL; (section = next_section(derivation->settings, "workload", section));) {
        struct workload workload;
        if (!workload_read(section, load, &derivation->arena, &workload, derivation->error))
            return false;
        expected += workload_expected_jobs(&workload) * layers;
        if (expected > MOST_JOBS)
            return error_at(derivation->error, section->where,
                            "with workload %s there would be about %.2g jobs, and the limit is %d; lower the rate, "
                            "the duration or `jobs`",
                            section->name, expected, MOST_JOBS);
    }
    return true;
}

/* Each `draw` gives other jobs of the same models. */
static bool add_workloads(const struct derivation *derivation, uint64_t draw, struct trace_builder *builder)
{
    const double load = section_number(derivation->options, "load");
    struct random_source random = derivation->random;
    struct arena arena = {0};
    bool added = true;
    random.index = draw;
    for (const struct section *section = NULL;
         added && (section = next_section(derivation->settings, "workload", section));) {
        struct workload workload;
        added = workload_read(section, load, &arena, &workload, derivation->error) &&
                workload_generate(&workload, random, builder, derivation->error);
    }
    arena_free(&arena);
    return added;
}

/* ---- Demand ---- */

/* A model has new jobs for every layer, so that its arrivals stay as independent as it says. */
static bool add_model_layer(const struct derivation *derivation, struct demand_layer layer,
                            struct trace_builder *builder)
{
    const struct random_source of_team = {.purpose = "jobs_like", .name = layer.new_team ? layer.new_team->name : ""};
    const uint64_t draw = (layer.new_team ? (uint64_t)random_seed(of_team) << 32 : 0) + layer.index;
    struct trace_builder drawn;
    if (!trace_builder_start(&drawn, (struct trace_options){.ids_may_repeat = true}, derivation->error))
        return false;
    struct trace *jobs = builder_finish_if(&drawn, add_workloads(derivation, draw, &drawn), derivation->error);
    layer.jobs = jobs;
    layer.repeats = false;
    const bool added = jobs && demand_add_layer(&derivation->demand, &layer, builder, derivation->error);
    trace_destroy(jobs);
    return added;
}

static bool add_layers(const struct derivation *derivation, const struct trace *from_file,
                       const struct team_demand *new_team, struct trace_builder *builder)
{
    for (uint32_t index = 0; index < derivation->demand.layer_count; index++) {
        const struct demand_layer layer = {from_file, index, index || new_team, new_team, derivation->random};
        if (!demand_add_layer(&derivation->demand, &layer, builder, derivation->error) ||
            !add_model_layer(derivation, layer, builder))
            return false;
    }
    return true;
}

static bool add_new_team(const struct derivation *derivation, const struct trace *from_file,
                         const struct team_demand *team, struct trace_builder *builder)
{
    const struct random_source random = {derivation->random.seed, derivation->random.replication, "rotation",
                                         team->name, 0};
    struct trace *rotated = trace_rotate_team(from_file, team->jobs_like->text, random, derivation->error);
    const bool added = rotated && add_layers(derivation, rotated, team, builder);
    trace_destroy(rotated);
    return added;
}

static bool has_team(const struct trace *trace, const char *name)
{
    return names_find(&trace->teams, name, strlen(name)) != NO_NAME;
}

static void warn_if_jobless(const struct derivation *derivation, const struct team_demand *team,
                            const struct trace *from_file, struct trace *scaled)
{
    if (has_team(scaled, team->name) || demand_peak(&team->curve) * demand_peak(&derivation->demand.all) == 0)
        return;
    if (team->jobs_like)
        warn_at(&scaled->warnings, team->jobs_like->where,
                "team %s gets no jobs from jobs_like = %s; that must be a team of the trace or of a [workload]",
                team->name, team->jobs_like->text);
    else if (!has_team(from_file, team->name))
        warn_at(&scaled->warnings, team->demand->where,
                "demand has no effect, since team %s has no jobs; jobs_like gives it some", team->name);
}

static struct trace *scale_by_demand(struct derivation *derivation, const struct trace *from_file)
{
    struct demand_plan *demand = &derivation->demand;
    struct trace_builder builder;
    if (!demand_plan_read(derivation->settings, from_file, &derivation->arena, demand, derivation->error) ||
        !check_job_count(derivation, demand_expected_jobs(demand, from_file), demand->layer_count) ||
        !builder_start_like(&builder, from_file, derivation->error))
        return NULL;
    bool added = add_layers(derivation, from_file, NULL, &builder), has_new_teams = false;
    for (const struct team_demand *team = demand->teams; added && team < demand->teams + demand->team_count; team++) {
        has_new_teams |= team->jobs_like != NULL;
        added = !team->jobs_like || add_new_team(derivation, from_file, team, &builder);
        warn_if_jobless(derivation, team, from_file, builder.trace);
    }
    struct trace *scaled = builder_finish_if(&builder, added, derivation->error);
    return scaled && has_new_teams ? replacing(scaled, trace_compact(scaled, derivation->error)) : scaled;
}

/* ---- The whole ---- */

/* The file's jobs and, unless a later step must see those alone, the models'. */
static struct trace *replay(struct derivation *derivation, const struct trace *read, bool with_workloads)
{
    struct trace_builder builder;
    if (!builder_start_like(&builder, read, derivation->error))
        return NULL;
    const bool added = replay_trace(read, derivation->options, derivation->random, &builder, derivation->error) &&
                       (!with_workloads || (check_job_count(derivation, (double)builder.trace->jobs.count, 1) &&
                                            add_workloads(derivation, 0, &builder)));
    return builder_finish_if(&builder, added, derivation->error);
}

static struct trace *apply_rules(const struct derivation *derivation, struct trace *trace)
{
    const struct section *rule = next_section(derivation->settings, "rule", NULL);
    if (!rule)
        return trace;
    for (; trace && rule; rule = next_section(derivation->settings, "rule", rule))
        trace = replacing(trace, rule_apply(trace, rule, derivation->random, derivation->error));
    return trace ? replacing(trace, trace_compact(trace, derivation->error)) : NULL;
}

struct trace *jobs_derive(const struct trace *read, const struct variant *variant, uint32_t replication,
                          struct error *error)
{
    struct derivation derivation = {.settings = &variant->settings,
                                    .options = settings_section(&variant->settings, "trace", NULL),
                                    .random = {.seed = variant->seed, .replication = replication},
                                    .error = error};
    const bool extends = section_text(derivation.options, "extend_to");
    const bool scales = extends || demand_changes_jobs(derivation.settings);
    struct trace *trace = replay(&derivation, read, !scales);
    if (trace && runtimes_are_drawn(derivation.options) &&
        !runtimes_draw(trace, derivation.options, derivation.random, error))
        trace = replacing(trace, NULL);
    if (trace && extends && !replay_draws_weeks(derivation.options))
        trace = replacing(trace, trace_extend(trace, derivation.options, error));
    if (trace && scales)
        trace = replacing(trace, scale_by_demand(&derivation, trace));
    arena_free(&derivation.arena);
    return apply_rules(&derivation, trace);
}
