/* A node is a thread for its life, and one more for each job that runs on it at once, since slices may not overlap. */
#include "analysis/host_list.h"
#include "analysis/job_stats.h"
#include "analysis/perfetto/events.h"

struct perfetto_track {
    sim_time free_from;
    uint32_t thread;
};

struct node_lanes {
    uint32_t life_thread; /* 0 until it is needed */
    VECTOR(struct perfetto_track) lanes;
};

struct threads {
    struct events *events;
    struct node_lanes *nodes;
    uint32_t last; /* threads are numbered after the processes, so that none is taken for a process's main one */
};

static int process_of(const struct finished_run *run, uint32_t node)
{
    return 1 + (int)nodeset_of_node(run, node);
}

static uint32_t add_thread(struct threads *threads, uint32_t node, const char *suffix)
{
    const struct finished_run *run = threads->events->run;
    const uint32_t nodeset = nodeset_of_node(run, node);
    json_t *name =
        json_sprintf("%s-%u%s", run->variant->nodesets[nodeset].name, node - run->records->first_node[nodeset], suffix);
    put_event(threads->events, json_pack("{ss ss si si s{so}}", "ph", "M", "name", "thread_name", "pid",
                                         process_of(run, node), "tid", (int)++threads->last, "args", "name", name));
    return threads->last;
}

/* Takes `name` and `details`. */
static void put_slice(struct events *events, uint32_t node, uint32_t thread, struct window stretch, json_t *name,
                      json_t *details)
{
    const sim_time from = cut_to_window(events->window, stretch.from), to = cut_to_window(events->window, stretch.to);
    put_event(events,
              json_pack("{ss so si si sI sI so}", "ph", "X", "name", name, "pid", process_of(events->run, node), "tid",
                        (int)thread, "ts", microseconds(from), "dur", microseconds(to - from), "args", details));
}

static void put_phase(struct threads *threads, const struct node_life *life, const char *phase, struct window stretch)
{
    if (stretch.from >= stretch.to || !in_window(threads->events->window, stretch.from, stretch.to))
        return;
    uint32_t *thread = &threads->nodes[life->node].life_thread;
    if (!*thread)
        *thread = add_thread(threads, life->node, "");
    put_slice(
        threads->events, life->node, *thread, stretch,
        json_sprintf("%s %s", phase, threads->events->run->variant->types[life->type].name),
        json_pack("{ss ss}", "kind", life->dynamic ? "dynamic" : "static", "ended_by", NODE_END_NAMES[life->reason]));
}

static void put_life(struct threads *threads, const struct node_life *life)
{
    const sim_time ready = life->ready < 0 ? life->ended : life->ready;
    put_phase(threads, life, "booting", (struct window){life->requested, ready});
    put_phase(threads, life, "ready", (struct window){ready, life->ended});
}

/* 0 when out of memory. */
static uint32_t take_lane(struct threads *threads, uint32_t node, struct window stretch)
{
    struct node_lanes *own = &threads->nodes[node];
    size_t place = 0;
    while (place < own->lanes.count && own->lanes.items[place].free_from > stretch.from)
        place++;
    if (place == own->lanes.count) {
        const struct perfetto_track lane = {.thread = add_thread(threads, node, " jobs")};
        if (!VECTOR_PUSH(own->lanes, lane))
            return 0;
    }
    own->lanes.items[place].free_from = stretch.to;
    return own->lanes.items[place].thread;
}

static json_t *details_of(const struct finished_run *run, const struct attempt_record *attempt)
{
    const struct job *job = &run->trace->jobs.items[attempt->job];
    const struct request_record *request = &run->records->requests[job->request];
    struct short_text id, evictor;
    return json_pack(
        "{ss ss sf sf sf sf ss ss*}", "id", trace_job_id(run->trace, attempt->job, &id), "team",
        run_team_name(run, request->team), "gpus", whole_units((double)request->demand[SIM_GPU], SIM_GPU), "cpus",
        whole_units((double)request->demand[SIM_CPU], SIM_CPU), "submit", (double)job->submit / SIM_SECOND, "wait",
        (double)run->records->jobs[attempt->job].wait / SIM_SECOND, "outcome", OUTCOME_NAMES[attempt->outcome],
        "preempted_by",
        attempt->preempted_by == SIM_NONE ? NULL : trace_job_id(run->trace, attempt->preempted_by, &evictor));
}

/* The viewer colours a slice by its name without the digits, and so by team. */
static json_t *name_of(const struct finished_run *run, const struct attempt_record *attempt)
{
    const uint32_t team = run->records->requests[run->trace->jobs.items[attempt->job].request].team;
    struct short_text id;
    const char *text = trace_job_id(run->trace, attempt->job, &id);
    if (attempt->outcome == OUTCOME_COMPLETED)
        return json_sprintf("%s %s", run_team_name(run, team), text);
    return json_sprintf("%s %s (%s)", run_team_name(run, team), text, OUTCOME_NAMES[attempt->outcome]);
}

static void put_attempt(struct threads *threads, const struct attempt_record *attempt)
{
    struct events *events = threads->events;
    const struct window stretch = {attempt->start, attempt_end(events->run, attempt)};
    if (!in_window(events->window, stretch.from, stretch.to))
        return;
    for (uint32_t i = 0; i < attempt->range_count; i++) {
        const struct node_range range = events->run->records->ranges.items[attempt->first_range + i];
        for (uint32_t node = range.first; node < range.first + range.count; node++) {
            const uint32_t thread = take_lane(threads, node, stretch);
            events->failed |= !thread;
            put_slice(events, node, thread, stretch, name_of(events->run, attempt), details_of(events->run, attempt));
        }
    }
}

void put_nodes(struct events *events)
{
    const struct variant *variant = events->run->variant;
    const struct records *records = events->run->records;
    size_t node_count = 1;
    for (size_t i = 0; i < records->lives.count; i++)
        node_count = records->lives.items[i].node < node_count ? node_count : records->lives.items[i].node + 1;
    struct threads threads = {events, calloc(node_count, sizeof *threads.nodes),
                              variant->nodeset_count + variant->hierarchy.team_count};
    if (!threads.nodes) {
        events->failed = true;
        return;
    }
    for (uint32_t nodeset = 0; nodeset < variant->nodeset_count; nodeset++)
        name_process(events, 1 + nodeset, "nodeset", variant->nodesets[nodeset].name);
    for (size_t i = 0; i < records->lives.count; i++)
        put_life(&threads, &records->lives.items[i]);
    for (size_t i = 0; i < records->attempts.count; i++)
        put_attempt(&threads, &records->attempts.items[i]);
    for (size_t node = 0; node < node_count; node++)
        VECTOR_FREE(threads.nodes[node].lanes);
    free(threads.nodes);
}
