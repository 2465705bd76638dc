#include "tests/engine/calendar_invariants.h"

#include <math.h>
#include <string.h>

/* A controller may kill a job this much later than it is due. */
#define KILL_DELAY (90 * SIM_SECOND)

static const struct request *request_of(const struct simulated *run, sim_job job)
{
    return trace_request(run->trace, run->trace->jobs.items[job].request);
}

static uint32_t nodeset_of(const struct simulated *run, uint32_t node)
{
    uint32_t set = run->variant->nodeset_count - 1;
    while (run->records->first_node[set] > node)
        set--;
    return set;
}

static uint32_t nodes_within(const struct simulated *run, const struct attempt_record *attempt,
                             const struct host_range *ranges, uint32_t count)
{
    uint32_t within = 0;
    for (uint32_t i = 0; i < attempt->range_count; i++) {
        const struct node_range own = run->records->ranges.items[attempt->first_range + i];
        for (uint32_t node = own.first; node < own.first + own.count; node++)
            for (uint32_t at = 0; at < count; at++)
                within += node >= ranges[at].first && node - ranges[at].first < ranges[at].count;
    }
    return within;
}

/* The start of the first occurrence that ends after `time`. */
static sim_time occurrence_after(const struct reservation *window, sim_time time)
{
    sim_time start = window->start;
    while (window->every && start + window->duration <= time)
        start += window->every;
    return start + window->duration > time ? start : SIM_NEVER;
}

static const char *check_windows(const struct simulated *run, const struct attempt_record *attempt)
{
    const struct variant *variant = run->variant;
    const char *named = trace_word(run->trace, request_of(run, attempt->job)->reservation);
    const sim_time limit = run->trace->jobs.items[attempt->job].time_limit;
    const uint32_t nodes = nodes_within(run, attempt, &(struct host_range){0, UINT32_MAX}, 1);
    sim_time until = limit == SIM_NEVER ? attempt->end : attempt->start + limit;
    for (const struct reservation *own = variant->reservations;
         named && own < variant->reservations + variant->reservation_count; own++) {
        if (strcmp(own->name, named) != 0)
            continue;
        const sim_time start = occurrence_after(own, attempt->start);
        if (start > attempt->start || nodes_within(run, attempt, own->ranges, own->range_count) < nodes)
            return "a job runs outside the reservation that it names";
        if (!own->every && attempt->end > start + own->duration + KILL_DELAY)
            return "a job outlasts its reservation";
        until = until < start + own->duration ? until : start + own->duration;
    }
    for (const struct reservation *own = variant->reservations;
         own < variant->reservations + variant->reservation_count; own++)
        if ((!named || strcmp(own->name, named) != 0) && own->announced <= attempt->start &&
            nodes_within(run, attempt, own->ranges, own->range_count) &&
            occurrence_after(own, attempt->start) < (until > attempt->start ? until : attempt->start + 1))
            return "a job starts into a window that it may not use";
    return NULL;
}

static bool lies_in(const struct simulated *run, const struct attempt_record *attempt,
                    const struct partition *partition)
{
    uint32_t inside = 0;
    for (uint32_t i = 0; i < attempt->range_count; i++)
        for (uint32_t at = 0; at < partition->nodeset_count; at++)
            inside +=
                nodeset_of(run, run->records->ranges.items[attempt->first_range + i].first) == partition->nodesets[at];
    return inside == attempt->range_count;
}

static const char *check_choices(const struct simulated *run, const struct attempt_record *attempt)
{
    const struct request *request = request_of(run, attempt->job);
    const sim_time limit = run->trace->jobs.items[attempt->job].time_limit;
    for (uint32_t i = 0; i < attempt->range_count; i++) {
        const uint32_t set = nodeset_of(run, run->records->ranges.items[attempt->first_range + i].first);
        if (!features_satisfy(run->variant->nodesets[set].features, trace_word(run->trace, request->features)))
            return "a job runs on a node that lacks its features";
    }
    const char *listed = trace_word(run->trace, request->partition);
    for (uint32_t i = 0; listed && i < run->variant->partition_count; i++) {
        const struct partition *partition = &run->variant->partitions[i];
        if (strstr(listed, partition->name) && lies_in(run, attempt, partition) &&
            (limit == SIM_NEVER || limit <= partition->max_time))
            return NULL;
    }
    return listed ? "a job spans its partitions, or passes the max_time of the one that it is in" : NULL;
}

static const char *check_terms(const struct simulated *run, const struct attempt_record *attempt)
{
    const struct job_terms terms = trace_terms(run->trace, attempt->job);
    const sim_time submit = run->trace->jobs.items[attempt->job].submit;
    if (attempt->start < submit + terms.begin_delay)
        return "a job starts before its begin time";
    if (run->records->jobs[attempt->job].start >= submit + terms.cancel_delay)
        return "a job first starts after it was cancelled";
    uint32_t running = 0;
    for (size_t i = 0; terms.array_limit && i < run->records->attempts.count; i++) {
        const struct attempt_record *other = &run->records->attempts.items[i];
        running += trace_terms(run->trace, other->job).array == terms.array && other->start <= attempt->start &&
                   other->end > attempt->start;
    }
    return running > terms.array_limit ? "an array passes its limit" : NULL;
}

/* Replays the events up to a time. Returns the worst of 0 (in service), 1 (drained) and 2 (down). */
static int outage_at(const struct simulated *run, uint32_t node, sim_time time)
{
    const uint32_t set = nodeset_of(run, node), number = node - run->records->first_node[set];
    const struct nodeset *nodeset = &run->variant->nodesets[set];
    const uint32_t rank = number < nodeset->static_count
                              ? nodeset->static_count - 1 - number
                              : 2 * nodeset->static_count + nodeset->dynamic_count - 1 - number;
    uint32_t counts[] = {[SET_DRAINED_COUNT] = nodeset->drained, [SET_DOWN_COUNT] = nodeset->down};
    int by_name = 0;
    for (uint32_t i = 0; i < run->variant->change_count && run->variant->changes[i].at <= time; i++) {
        for (uint32_t at = 0; at < run->variant->changes[i].node_count; at++) {
            const struct node_change change = run->variant->changes[i].nodes[at];
            if (change.kind <= SET_DOWN_COUNT && change.nodeset == set)
                counts[change.kind] = change.nodes.count;
            else if (change.kind > SET_DOWN_COUNT && node - change.nodes.first < change.nodes.count)
                by_name = change.kind == DOWN_HOSTS ? 2 : change.kind == DRAIN_HOSTS;
        }
    }
    return by_name == 2 || rank < counts[SET_DOWN_COUNT] ? 2 : by_name || rank < counts[SET_DRAINED_COUNT];
}

/* A job that holds booting nodes when they are drained still starts, so drains are checked on static clusters. */
static const char *check_outages(const struct simulated *run, const struct attempt_record *attempt)
{
    const bool is_static = run->records->lives.count && !run->variant->compute_count;
    for (uint32_t i = 0; i < attempt->range_count && attempt->end > attempt->start; i++) {
        const struct node_range range = run->records->ranges.items[attempt->first_range + i];
        for (uint32_t node = range.first; node < range.first + range.count; node++)
            if (outage_at(run, node, attempt->end - 1) == 2 || outage_at(run, node, attempt->start) > !is_static)
                return "a job runs on a node that is down, or starts on one that is drained";
    }
    return NULL;
}

static const char *check_accounts(const struct simulated *run)
{
    const struct records *records = run->records;
    double idle = 0;
    for (sim_job job = 0; records->window_waits && job < run->trace->jobs.count; job++)
        if (records->window_waits[job] < 0 || records->window_waits[job] > records->waits[job][SIM_WAIT_CAPACITY])
            return "the wait for windows is no part of the wait for capacity";
    for (uint32_t i = 0; i < run->variant->reservation_count; i++)
        idle += records->windows[i].idle_gpu_hours;
    return fabs(idle - records->idle_gpu_hours[IDLE_RESERVED]) < 1e-6 ? NULL : "the windows' idle GPUs do not add up";
}

const char *broken_calendar_invariant(const struct simulated *run)
{
    const char *(*const checks[])(const struct simulated *, const struct attempt_record *) = {
        check_windows, check_choices, check_terms, check_outages};
    const char *broken = check_accounts(run);
    for (size_t i = 0; !broken && i < run->records->attempts.count; i++)
        for (size_t check = 0; !broken && check < COUNT_OF(checks); check++)
            broken = checks[check](run, &run->records->attempts.items[i]);
    return broken;
}
