#include "analysis/spans.h"

#include "analysis/measures.h"

#include <math.h>

/* The most levels below it in any nodeset; SIM_NONE if no nodeset has it. */
static uint32_t height_of(const struct variant *variant, uint32_t level)
{
    uint32_t most = SIM_NONE;
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        const uint32_t height = level_height(&variant->nodesets[i].levels, level);
        most = height != SIM_NONE && (most == SIM_NONE || height > most) ? height : most;
    }
    return most;
}

uint32_t span_levels(const struct variant *variant, uint32_t levels[SPAN_SLOTS])
{
    uint32_t count = 0;
    for (uint32_t height = 0; height < variant->topology.level_count; height++)
        for (uint32_t level = 0; level < variant->topology.level_count; level++)
            if (height_of(variant, level) == height)
                levels[count++] = level;
    levels[count++] = SPAN_CLUSTER;
    return count;
}

const char *span_level_name(const struct variant *variant, uint32_t level)
{
    return level == SPAN_CLUSTER ? "cluster" : variant->topology.level_names[level];
}

static void add_attempt(const struct finished_run *run, size_t index, bool is_last, bool spans,
                        struct span_tallies *tallies)
{
    const struct attempt_record *attempt = &run->records->attempts.items[index];
    const struct span_record *span = &run->records->spans.items[index];
    const struct job *job = &run->trace->jobs.items[attempt->job];
    const int64_t *demand = run->records->requests[job->request].demand;
    const double hours = measured_hours(run, attempt->start, attempt->end);
    struct span_tally *const both[] = {&tallies->within[span->level == SIM_NONE ? SPAN_CLUSTER : span->level],
                                       &tallies->all};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        both[i]->jobs += is_last && job->submit >= run->variant->warmup;
        both[i]->lost_seconds += hours * (1 - span->speed) * SIM_HOUR / SIM_SECOND;
        for (int r = SIM_GPU; r <= SIM_CPU; r++) {
            both[i]->hours[r] += hours * (double)demand[r] / SIM_WHOLE;
            both[i]->lost_hours[r] += hours * (1 - span->speed) * (double)demand[r] / SIM_WHOLE;
        }
    }
    for (int r = SIM_GPU; spans && r <= SIM_CPU; r++)
        tallies->spanning_hours[r] += hours * (double)demand[r] / SIM_WHOLE;
}

struct span_tallies *spans_by_team(const struct finished_run *run)
{
    const struct records *records = run->records;
    const uint32_t teams = run->variant->hierarchy.team_count;
    struct span_tallies *tallies = calloc((size_t)teams + 1, sizeof *tallies);
    bool *seen = calloc(run->trace->jobs.count + 1, sizeof *seen);
    size_t uses = records->domain_uses.count;
    for (size_t index = records->spans.count; tallies && seen && index-- > 0;) {
        const sim_job job = records->attempts.items[index].job;
        bool spans = false;
        for (const size_t end = uses; uses && records->domain_uses.items[uses - 1].attempt == index; uses--)
            spans |= records->domain_uses.items[uses - 1].domain != records->domain_uses.items[end - 1].domain;
        add_attempt(run, index, !seen[job], spans,
                    &tallies[records->requests[run->trace->jobs.items[job].request].team]);
        add_attempt(run, index, !seen[job], spans, &tallies[teams]);
        seen[job] = true;
    }
    if (!seen) {
        free(tallies);
        return NULL;
    }
    free(seen);
    return tallies;
}

static double mean_topology_wait(const struct finished_run *run)
{
    double sum = 0, count = 0;
    for (size_t job = 0; job < run->records->job_count; job++)
        if (run->trace->jobs.items[job].submit >= run->variant->warmup &&
            run->records->jobs[job].state != SIM_JOB_REJECTED) {
            sum += run->records->topology_waits ? (double)run->records->topology_waits[job] / SIM_SECOND : 0;
            count++;
        }
    return count > 0 ? sum / count : NAN;
}

bool measure_topology(const struct finished_run *run, double *of)
{
    if (run->records->waits) {
        of[MEASURE_TOPOLOGY_WAIT_MEAN] = run->records->topology_waits ? mean_topology_wait(run) : 0;
        of[MEASURE_TOPOLOGY_IDLE_GPU_HOURS] = run->records->topology_idle_gpu_hours;
    }
    if (!run->records->spans.count)
        return true;
    struct span_tallies *tallies = spans_by_team(run);
    if (!tallies)
        return false;
    const struct span_tallies *all = &tallies[run->variant->hierarchy.team_count];
    const uint32_t resource = run->records->accounts->resource;
    of[MEASURE_SPANNING_SHARE] =
        all->all.hours[resource] > 0 ? all->spanning_hours[resource] / all->all.hours[resource] : NAN;
    of[MEASURE_SPAN_LOST_GPU_HOURS] = all->all.lost_hours[SIM_GPU];
    free(tallies);
    return true;
}
