#include "input/workload/demand.h"

#include "input/workload/copier.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool scales(const struct section *section)
{
    const char *text = section_text(section, "demand");
    double factor;
    return text && !(demand_factor_parse(slice_of(text), &factor) && factor == 1);
}

bool demand_changes_jobs(const struct settings *settings)
{
    uint32_t count;
    const struct section *const *teams = settings_of_kind(settings, "team", &count);
    for (uint32_t i = 0; i < count; i++)
        if (scales(teams[i]) || section_text(teams[i], "jobs_like"))
            return true;
    return scales(settings_section(settings, "trace", NULL));
}

bool demand_plan_read(const struct settings *settings, const struct trace *trace, struct arena *arena,
                      struct demand_plan *out, struct error *error)
{
    const struct section *options = settings_section(settings, "trace", NULL);
    const struct setting *for_all = section_setting(options, "demand");
    uint32_t count;
    const struct section *const *sections = settings_of_kind(settings, "team", &count);
    struct team_demand *teams = arena_array(arena, count, sizeof *teams);
    *out = (struct demand_plan){.teams = teams, .where = for_all ? for_all->where : options->where};
    if (!teams)
        return error_no_memory(error);
    double peak = 1;
    for (uint32_t i = 0; i < count; i++) {
        struct team_demand team = {.name = sections[i]->name,
                                   .demand = section_setting(sections[i], "demand"),
                                   .jobs_like = section_setting(sections[i], "jobs_like")};
        if (!demand_curve_read(team.demand, options, trace, arena, &team.curve, error))
            return false;
        if (team.demand && demand_peak(&team.curve) > peak) {
            peak = demand_peak(&team.curve);
            out->where = team.demand->where;
        }
        if (team.demand || team.jobs_like)
            teams[out->team_count++] = team;
    }
    if (!demand_curve_read(for_all, options, trace, arena, &out->all, error))
        return false;
    peak *= demand_peak(&out->all);
    out->layer_count = (uint32_t)fmax(ceil(peak), 1);
    return peak <= MOST_DEMAND ||
           error_at(error, out->where, "with that of [trace], this demand is past the limit of %d", MOST_DEMAND);
}

static int compare_team(const void *name, const void *team)
{
    return strcmp(name, ((const struct team_demand *)team)->name);
}

static const struct team_demand *team_named(const struct demand_plan *plan, const char *name)
{
    return bsearch(name, plan->teams, plan->team_count, sizeof *plan->teams, compare_team);
}

static double factor_at(const struct demand_plan *plan, const struct team_demand *team, sim_time at)
{
    return demand_at(&plan->all, at) * (team ? demand_at(&team->curve, at) : 1);
}

static uint32_t team_of(const struct trace *trace, sim_job job)
{
    return trace_request(trace, trace->jobs.items[job].request)->team;
}

double demand_expected_jobs(const struct demand_plan *plan, const struct trace *jobs)
{
    double expected = 0;
    for (sim_job job = 0; job < jobs->jobs.count; job++)
        expected += factor_at(plan, team_named(plan, jobs->teams.texts.items[team_of(jobs, job)]),
                              jobs->jobs.items[job].submit);
    return expected;
}

/* ---- Choosing a layer's jobs ---- */

enum { LEFT_OUT = -2 };

struct sized_job {
    double work;
    uint32_t team;
    sim_job job;
};

static int by_team_then_work(const void *left, const void *right)
{
    const struct sized_job *a = left, *b = right;
    if (a->team != b->team)
        return a->team < b->team ? -1 : 1;
    if (a->work != b->work)
        return a->work > b->work ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

/* Only the order matters. A CPU counts little, so that GPU jobs are ranked by their GPUs. */
static double work_of(const struct trace *trace, sim_job job)
{
    const struct job *row = &trace->jobs.items[job];
    const struct request *request = trace_request(trace, row->request);
    const double size = (double)request_total(request, SIM_GPU) + (double)request_total(request, SIM_CPU) / 1000;
    return (double)row->runtime * (size > 0 ? size : (double)request->count * SIM_WHOLE);
}

/* The same hour, and never outside the trace. */
static sim_time moved_within_hour(const struct trace *trace, sim_time submit, gsl_rng *random)
{
    const sim_time offset = trace->epoch * SIM_SECOND % SIM_HOUR, hour = submit - (submit + offset) % SIM_HOUR;
    const sim_time first = trace->jobs.items[0].submit, last = trace->jobs.items[trace->jobs.count - 1].submit;
    const sim_time from = hour > first ? hour : first, to = hour + SIM_HOUR < last ? hour + SIM_HOUR : last;
    return from + (sim_time)(gsl_rng_uniform(random) * (double)(to - from)) / SIM_SECOND * SIM_SECOND;
}

/* Systematic sampling down one team's jobs, largest first: each job has the right chance, and yet a few large jobs
 * cannot take the sum far from its mean. Steps of the golden ratio spread evenly for every chance. */
static bool choose_of_team(const struct demand_plan *plan, const struct demand_layer *layer,
                           const struct sized_job *jobs, size_t count, sim_time *submits)
{
    static const double GOLDEN_STEP = 0.6180339887498949;
    const char *name = layer->new_team ? layer->new_team->name : layer->jobs->teams.texts.items[jobs->team];
    const struct team_demand *team = team_named(plan, name);
    gsl_rng *random = random_open_small((struct random_source){
        layer->random.seed, layer->random.replication, layer->new_team ? "jobs_like" : "demand", name, layer->index});
    if (!random)
        return false;
    double threshold = gsl_rng_uniform(random);
    for (size_t i = 0; i < count; i++) {
        const sim_time submit = layer->jobs->jobs.items[jobs[i].job].submit;
        const sim_time moved = layer->repeats ? moved_within_hour(layer->jobs, submit, random) : submit;
        submits[jobs[i].job] = layer->index + threshold < factor_at(plan, team, moved) ? moved : LEFT_OUT;
        threshold = fmod(threshold + GOLDEN_STEP, 1);
    }
    gsl_rng_free(random);
    return true;
}

/* Gives each job its time in the layer, or LEFT_OUT. What runs at time 0 is a fact, and not demand. */
static bool choose_jobs(const struct demand_plan *plan, const struct demand_layer *layer, sim_time *submits)
{
    const struct trace *trace = layer->jobs;
    const char *like = layer->new_team ? layer->new_team->jobs_like->text : NULL;
    const uint32_t only_team = like ? names_find(&trace->teams, like, strlen(like)) : NO_NAME;
    struct sized_job *jobs = calloc(trace->jobs.count, sizeof *jobs);
    size_t count = 0;
    for (sim_job job = 0; jobs && job < trace->jobs.count; job++) {
        const bool was_running = job < trace->running_at_start;
        submits[job] = was_running && !layer->index && !like ? -1 : LEFT_OUT;
        if (!was_running && (!like || team_of(trace, job) == only_team))
            jobs[count++] = (struct sized_job){work_of(trace, job), team_of(trace, job), job};
    }
    bool chosen = jobs;
    if (jobs)
        qsort(jobs, count, sizeof *jobs, by_team_then_work);
    for (size_t first = 0, end = 0; chosen && first < count; first = end) {
        while (end < count && jobs[end].team == jobs[first].team)
            end++;
        chosen = choose_of_team(plan, layer, jobs + first, end - first, submits);
    }
    free(jobs);
    return chosen;
}

/* ---- Adding them ---- */

/* Its users are new ones too, so that they share no limit with the old team's. */
static void move_to_team(struct trace_builder *builder, const char *team, struct job *job)
{
    if (builder->out_of_memory)
        return;
    struct request request = *trace_request(builder->trace, job->request);
    request.team = trace_builder_team(builder, slice_of(team));
    job->request = trace_builder_request(builder, &request);
    if (job->user == NO_NAME)
        return;
    struct text user = {0};
    text_printf(&user, "%s@%s", builder->trace->users.texts.items[job->user], team);
    builder->out_of_memory |= user.failed;
    job->user = trace_builder_user(builder, slice_of(text_string(&user)));
    text_free(&user);
}

static bool add_chosen(const struct demand_layer *layer, const sim_time *submits, struct job_copier *copier)
{
    struct text suffix = {0};
    if (layer->new_team)
        text_printf(&suffix, "@%s", layer->new_team->name);
    if (layer->index)
        text_printf(&suffix, "+%u", layer->index);
    bool added = !suffix.failed || error_no_memory(copier->error);
    for (sim_job job = 0; added && job < layer->jobs->jobs.count; job++) {
        if (submits[job] == LEFT_OUT) {
            if (!suffix.bytes.count && layer->jobs->jobs.items[job].line)
                trace_builder_skip(copier->builder, "left out by `demand`", 1);
            continue;
        }
        struct job copy = copier_job(copier, job, suffix.bytes.count ? text_string(&suffix) : NULL);
        copy.submit = submits[job];
        if (layer->new_team)
            move_to_team(copier->builder, layer->new_team->name, &copy);
        added = copier_add(copier, job, &copy);
    }
    if (added)
        copier_link(copier);
    text_free(&suffix);
    return added;
}

bool demand_add_layer(const struct demand_plan *plan, const struct demand_layer *layer, struct trace_builder *builder,
                      struct error *error)
{
    if (!layer->jobs->jobs.count)
        return true;
    struct job_copier copier;
    sim_time *submits = calloc(layer->jobs->jobs.count, sizeof *submits);
    const bool added =
        copier_begin(&copier, layer->jobs, builder, error) &&
        (submits && choose_jobs(plan, layer, submits) ? add_chosen(layer, submits, &copier) : error_no_memory(error));
    copier_end(&copier);
    free(submits);
    return added;
}
