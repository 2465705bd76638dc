#include "engine/story.h"

#include "base/text.h"
#include "engine/story_facts.h"
#include "engine/topology.h"
#include "engine/windows.h"

enum { MOST_NAMED = 5, MOST_POLICY_BYTES = 2048 };

static struct story_entry *open_stretch(const struct sim *sim)
{
    struct story_entry *last =
        sim->records->story.count ? &sim->records->story.items[sim->records->story.count - 1] : NULL;
    return last && last->to == SIM_NEVER ? last : NULL;
}

/* Takes the text over. */
static void add_entry(struct sim *sim, sim_time from, sim_time to, enum sim_cause cause, struct text *text)
{
    struct records *records = sim->records;
    struct story_entry *open = open_stretch(sim);
    if (open && open->from < from)
        open->to = from;
    else if (open)
        records->story.count--;
    const char *kept = text->failed ? NULL : arena_string(&records->arena, text_string(text));
    got_memory(sim, kept && VECTOR_PUSH(records->story,
                                        (struct story_entry){from, to, cause, .window = SIM_NONE, .text = kept}));
    text_free(text);
}

static void add_event(struct sim *sim, struct text *text)
{
    add_entry(sim, sim->now, sim->now, SIM_CAUSES, text);
}

void story_event(struct sim *sim, const char *sentences)
{
    struct text text = {0};
    text_printf(&text, "%s", sentences);
    add_event(sim, &text);
}

static void mark_last_entry(struct sim *sim, enum sim_block block, uint32_t window)
{
    if (has_failed(sim))
        return;
    sim->records->story.items[sim->records->story.count - 1].block = block;
    sim->records->story.items[sim->records->story.count - 1].window = window;
}

static void tell_window(const struct sim *sim, uint32_t index, struct text *text)
{
    const struct sim_window *window = &sim->windows->all[index];
    const sim_time start = sim_window_start(window, sim->now);
    text_printf(text, "%s %s holds %u node%s", window->maintenance ? "The maintenance window" : "The reservation",
                window->name, window->node_count, window->node_count == 1 ? "" : "s");
    if (start <= sim->now) {
        text_printf(text, " for another %s.", duration_describe(start + window->duration - sim->now).text);
        return;
    }
    text_printf(text, " for %s, starting in %s. The job may need %s, so it would not end in time.",
                duration_describe(window->duration).text, duration_describe(start - sim->now).text,
                duration_describe(sim_job_length(sim, sim->watched)).text);
}

void story_waits(struct sim *sim, struct diagnosis diagnosis)
{
    const struct story_entry *open = open_stretch(sim);
    const enum sim_cause cause = diagnosis.cause;
    const uint32_t window = diagnosis.by_window ? diagnosis.window : SIM_NONE;
    if (open && open->cause == cause && open->window == window && open->by_topology == diagnosis.by_topology)
        return;
    struct text text = {0};
    if (diagnosis.by_window)
        tell_window(sim, window, &text);
    else if (cause != SIM_WAIT_QUOTA)
        story_tell_room(sim, diagnosis, &text);
    if (sim->policy->describe && state_of(sim, sim->watched) == SIM_JOB_WAITING) {
        char said[MOST_POLICY_BYTES] = "";
        sim->policy->describe(sim->policy_state, sim->watched, said, sizeof said);
        text_printf(&text, "%s%.*s", *said && *text_string(&text) ? " " : "", MOST_POLICY_BYTES - 1, said);
    }
    add_entry(sim, sim->now, SIM_NEVER, cause, &text);
    mark_last_entry(sim, SIM_BLOCK_NONE, window);
    if (!has_failed(sim))
        sim->records->story.items[sim->records->story.count - 1].by_topology = diagnosis.by_topology;
}

static void tell_dependencies(struct sim *sim, struct text *text)
{
    uint32_t count = 0;
    for (size_t i = 0; i < sim->trace->dependencies.count; i++) {
        const struct dependency *link = &sim->trace->dependencies.items[i];
        if (link->job == sim->watched && ++count <= MOST_NAMED)
            text_printf(text, "%s%s", count > 1 ? ", " : "It comes after ", sim_job_name(sim, link->after));
    }
    if (count > MOST_NAMED)
        text_printf(text, " and %u more", count - MOST_NAMED);
    text_printf(text, ".");
}

void story_blocked(struct sim *sim, enum sim_block block, enum sim_cause cause, sim_time from, sim_time until)
{
    const struct job_terms terms = trace_terms(sim->trace, sim->watched);
    struct text text = {0};
    if (block == SIM_BLOCK_DEPENDENCY)
        tell_dependencies(sim, &text);
    else if (block == SIM_BLOCK_BEGIN)
        text_printf(&text, "It may not begin until %s after it was submitted.",
                    duration_describe(terms.begin_delay).text);
    else if (block == SIM_BLOCK_WINDOW)
        text_printf(&text, "It runs in the reservation %s, which is not open.",
                    sim->windows->all[request_of(sim, sim->watched)->window].name);
    else
        text_printf(&text, "Its array %s may run %u task%s at once, and earlier ones come first.",
                    sim->trace->arrays.texts.items[terms.array], terms.array_limit, terms.array_limit == 1 ? "" : "s");
    add_entry(sim, from, until, cause, &text);
    mark_last_entry(sim, block, SIM_NONE);
}

void story_admitted(struct sim *sim, const struct attempt *attempt)
{
    struct text text = {0};
    if (attempt->layout->type == SIM_NONE)
        text_printf(&text, "Admitted.");
    else
        text_printf(&text, "Admitted on %s.", sim->variant->types[attempt->layout->type].name);
    add_event(sim, &text);
}

void story_launched(struct sim *sim, const struct attempt *attempt)
{
    struct text text = {0};
    uint32_t nodes = 0;
    text_printf(&text, "Starts on");
    for (const struct allocation *allocation = attempt->held.items;
         allocation < attempt->held.items + attempt->held.count; allocation++) {
        const struct node_group *group = &sim->cluster.groups[allocation->eligible->group];
        for (uint32_t i = 0; !allocation->repeat && i < allocation->count; i++)
            if (++nodes <= MOST_NAMED)
                text_printf(&text, "%s %s-%u", nodes > 1 ? "," : "", sim->variant->nodesets[group->nodeset].name,
                            allocation->first + i - group->first_node);
    }
    if (nodes > MOST_NAMED)
        text_printf(&text, " and %u more", nodes - MOST_NAMED);
    for (size_t i = 0; i < attempt->uses.count; i++)
        text_printf(&text, "%s%s%s", i ? ", " : " (", sim->variant->types[attempt->uses.items[i].type].name,
                    attempt->uses.items[i].fallback ? ", a fallback" : "");
    text_printf(&text, ")");
    if (attempt->speed != 1)
        text_printf(&text, ", at %g times its speed", attempt->speed);
    text_printf(&text, ".");
    topology_tell_launch(sim, attempt, &text);
    add_event(sim, &text);
}

void story_stopped(struct sim *sim, const struct attempt *attempt, enum outcome outcome, sim_time lost)
{
    struct text text = {0};
    if (outcome != OUTCOME_PREEMPTED) {
        text_printf(&text, "One of its nodes %s", outcome == OUTCOME_FAILED ? "fails" : "is taken back");
    } else if (attempt->evictor == SIM_NONE) {
        text_printf(&text, "Evicted");
    } else {
        const struct resolved_request *evictor = request_of(sim, attempt->evictor);
        text_printf(&text, "Evicted by job %s of team %s (priority %d)", sim_job_name(sim, attempt->evictor),
                    sim_team_name(sim, evictor->team), evictor->priority);
    }
    if (state_of(sim, attempt->job) < SIM_JOB_RUNNING)
        text_printf(&text, " before it has begun to run.");
    else if (sim->now == attempt->start)
        text_printf(&text, " at once.");
    else
        text_printf(&text, " after %s; it loses %s of work.", duration_describe(sim->now - attempt->start).text,
                    duration_describe(lost).text);
    add_event(sim, &text);
}

/* A run that makes no progress goes on in vain past its end. The stretch that was open at the end stays, since it says
 * why the job never started. */
static void cut_story(struct sim *sim, sim_time end)
{
    struct records *records = sim->records;
    if (state_of(sim, sim->watched) != SIM_JOB_UNFINISHED)
        return;
    while (records->story.count && records->story.items[records->story.count - 1].from > end)
        records->story.count--;
    if (records->story.count && records->story.items[records->story.count - 1].to > end)
        records->story.items[records->story.count - 1].to = end;
}

void story_concluded(struct sim *sim)
{
    const struct job_record *record = &sim->job_records[sim->watched];
    const char *reason = sim->records->reasons.texts.items[record->reason];
    struct text text = {0};
    if (record->state == SIM_JOB_COMPLETED)
        text_printf(&text, "Completes.");
    else if (record->state == SIM_JOB_CANCELLED)
        text_printf(&text, "Cancelled while it waits.");
    else if (record->state == SIM_JOB_TIMEOUT && request_of(sim, sim->watched)->window != SIM_NONE &&
             windows_open_until(sim, request_of(sim, sim->watched)->window, sim->now) < 0)
        text_printf(&text, "Killed at the end of its reservation.");
    else if (record->state == SIM_JOB_TIMEOUT)
        text_printf(&text, "Killed at its time limit.");
    else
        text_printf(&text, "%s: %s.", record->state == SIM_JOB_REJECTED ? "Rejected" : "Left unfinished", reason);
    const sim_time submit = sim->jobs[sim->watched].submit;
    const sim_time at = sim->records->end < sim->now ? sim->records->end : sim->now;
    cut_story(sim, at > submit ? at : submit);
    add_entry(sim, at > submit ? at : submit, at > submit ? at : submit, SIM_CAUSES, &text);
}
