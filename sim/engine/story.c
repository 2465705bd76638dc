#include "engine/story.h"

#include "base/text.h"
#include "engine/story_facts.h"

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
    got_memory(sim, kept && VECTOR_PUSH(records->story, (struct story_entry){from, to, cause, kept}));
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

void story_waits(struct sim *sim, enum sim_cause cause)
{
    const struct story_entry *open = open_stretch(sim);
    if (open && open->cause == cause)
        return;
    struct text text = {0};
    if (cause != SIM_WAIT_QUOTA)
        story_tell_room(sim, cause, &text);
    if (sim->policy->describe && state_of(sim, sim->watched) == SIM_JOB_WAITING) {
        char said[MOST_POLICY_BYTES] = "";
        sim->policy->describe(sim->policy_state, sim->watched, said, sizeof said);
        text_printf(&text, "%s%.*s", *said && *text_string(&text) ? " " : "", MOST_POLICY_BYTES - 1, said);
    }
    add_entry(sim, sim->now, SIM_NEVER, cause, &text);
}

void story_blocked(struct sim *sim, sim_time until)
{
    const sim_time submit = sim->jobs[sim->watched].submit;
    if (until == submit)
        return;
    struct text text = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < sim->trace->dependencies.count; i++) {
        const struct dependency *link = &sim->trace->dependencies.items[i];
        if (link->job == sim->watched && ++count <= MOST_NAMED)
            text_printf(&text, "%s%s", count > 1 ? ", " : "It comes after ", sim_job_name(sim, link->after));
    }
    if (count > MOST_NAMED)
        text_printf(&text, " and %u more", count - MOST_NAMED);
    text_printf(&text, ".");
    add_entry(sim, submit, until, SIM_WAIT_DEPENDENCY, &text);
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

void story_concluded(struct sim *sim)
{
    const struct job_record *record = &sim->job_records[sim->watched];
    const char *reason = sim->records->reasons.texts.items[record->reason];
    struct text text = {0};
    if (record->state == SIM_JOB_COMPLETED)
        text_printf(&text, "Completes.");
    else if (record->state == SIM_JOB_TIMEOUT)
        text_printf(&text, "Killed at its time limit.");
    else
        text_printf(&text, "%s: %s.", record->state == SIM_JOB_REJECTED ? "Rejected" : "Left unfinished", reason);
    const sim_time submit = sim->jobs[sim->watched].submit;
    const sim_time at = sim->records->end < sim->now ? sim->records->end : sim->now;
    add_entry(sim, at > submit ? at : submit, at > submit ? at : submit, SIM_CAUSES, &text);
}
