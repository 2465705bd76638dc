#include "input/trace/join.h"

#include "input/workload/copier.h"
#include "model/limits.h"

#include <inttypes.h>
#include <string.h>

struct trace_join {
    struct trace_builder builder;
    struct names identities;
    VECTOR(sim_job) positions; /* by identity: where in the builder the job is */
    struct text identity;
    sim_job part_start; /* the position of the first job of the part in hand */
    uint64_t repeated;
    struct error *error;
};

/* The position of the job that an earlier part gave for the identity in hand. If there is none, returns SIM_NONE, and
 * the identity is that of the next job to be added. */
static sim_job earlier_job(struct trace_join *join)
{
    const uint32_t index = names_intern(&join->identities, text_string(&join->identity), join->identity.bytes.count);
    if (index < join->positions.count)
        return join->positions.items[index] < join->part_start ? join->positions.items[index] : SIM_NONE;
    join->builder.out_of_memory |= join->identity.failed || index == NO_NAME ||
                                   !VECTOR_PUSH(join->positions, (sim_job)join->builder.trace->jobs.count);
    return SIM_NONE;
}

/* A job that ran already when its export begins has lost its submit time, so only its id can tell. Without dates, ids
 * may be mere row numbers, so the whole job must be the same. */
static sim_job find_repeat(struct trace_join *join, const struct trace *part, sim_job job, const struct job *copy)
{
    struct short_text scratch;
    text_clear(&join->identity);
    text_printf(&join->identity, "%s", trace_job_id(part, job, &scratch));
    const sim_job by_id = earlier_job(join);
    if (job < part->running_at_start)
        return by_id;
    text_printf(&join->identity, "\n%" PRId64, copy->submit);
    if (!part->epoch)
        text_printf(&join->identity, " %" PRId64 " %u %u", copy->runtime, copy->request, copy->user);
    const sim_job same = earlier_job(join);
    if (same != SIM_NONE || by_id == SIM_NONE)
        return same;
    return join->builder.trace->jobs.items[by_id].submit < 0 && copy->submit <= 0 ? by_id : SIM_NONE;
}

static bool add_job(struct trace_join *join, struct job_copier *copier, sim_job job, sim_time offset)
{
    const struct trace *part = copier->source;
    struct job copy = copier_job(copier, job, NULL);
    copy.submit = offset ? part->jobs.items[job].submit + offset : copy.submit;
    copy.line = 0;
    if (copy.submit > MOST_TIME)
        return error_at(
            join->error, (struct where){part->file, part->jobs.items[job].line},
            "submit is past the limit of 1,000 years after the first file begins; is one of the dates wrong?");
    const sim_job earlier = find_repeat(join, part, job, &copy);
    if (earlier == SIM_NONE)
        return copier_add(copier, job, &copy);
    struct job *kept = &join->builder.trace->jobs.items[earlier];
    const sim_time ran_before = job < part->running_at_start ? 0 : copy.runtime;
    kept->runtime = ran_before > kept->runtime ? ran_before : kept->runtime;
    if (copier->copy_of)
        copier->copy_of[job] = earlier;
    join->repeated++;
    return true;
}

static void add_totals(struct trace_builder *builder, const struct trace *part)
{
    struct recorded_totals *sum = &builder->trace->recorded;
    sum->runs += part->recorded.runs;
    sum->cancelled_jobs += part->recorded.cancelled_jobs;
    sum->cpu_seconds += part->recorded.cpu_seconds;
    sum->gpu_seconds += part->recorded.gpu_seconds;
    sum->seconds_from_submit += part->recorded.seconds_from_submit;
    sum->seconds_from_eligible += part->recorded.seconds_from_eligible;
    for (size_t i = 0; i < part->skipped.count; i++)
        trace_builder_skip(builder, part->skipped.items[i].reason, part->skipped.items[i].count);
}

static bool add_part(struct trace_join *join, const struct trace *part)
{
    struct job_copier copier;
    const sim_time offset = (part->epoch - join->builder.trace->epoch) * SIM_SECOND;
    bool added = copier_begin(&copier, part, &join->builder, join->error);
    join->part_start = (sim_job)join->builder.trace->jobs.count;
    for (sim_job job = 0; added && job < part->jobs.count; job++)
        added = add_job(join, &copier, job, offset);
    if (added)
        copier_link(&copier);
    copier_end(&copier);
    add_totals(&join->builder, part);
    return added;
}

/* Parts with no jobs go last. Ties keep their order. */
static void sort_by_date(struct trace **parts, size_t count)
{
    for (size_t i = 1; i < count; i++)
        for (size_t at = i;
             at && parts[at]->jobs.count && (!parts[at - 1]->jobs.count || parts[at]->epoch < parts[at - 1]->epoch);
             at--) {
            struct trace *moved = parts[at];
            parts[at] = parts[at - 1];
            parts[at - 1] = moved;
        }
}

/* Dropped repeats may leave requests that no job uses. */
static struct trace *without_unused(struct trace *trace, struct error *error)
{
    struct trace *compact = trace_compact(trace, error);
    trace_destroy(trace);
    return compact;
}

struct trace *traces_join(struct trace **parts, size_t count, const char *name, struct warnings *warnings,
                          struct error *error)
{
    struct trace_join join = {.error = error};
    struct trace_options options = {.file = name, .ids_may_repeat = true};
    sort_by_date(parts, count);
    for (size_t i = 0; i < count; i++) {
        options.with_recorded_waits |= parts[i]->recorded_waits.count > 0;
        if (parts[i]->epoch && !parts[0]->epoch && parts[i]->jobs.count) {
            error_at(error, (struct where){parts[0]->file, 0},
                     "its times are not dates, and those of %s are; give both dates, or neither", parts[i]->file);
            return NULL;
        }
    }
    bool added = trace_builder_start(&join.builder, options, error);
    if (added)
        join.builder.trace->epoch = parts[0]->epoch;
    for (size_t i = 0; added && i < count; i++)
        added = add_part(&join, parts[i]);
    names_free(&join.identities);
    VECTOR_FREE(join.positions);
    text_free(&join.identity);
    struct trace *joined = builder_finish_if(&join.builder, added, error);
    if (!joined || !join.repeated)
        return joined;
    warn_at(warnings, (struct where){name, 0}, "jobs that several files hold (%" PRIu64 ") count once", join.repeated);
    return without_unused(joined, error);
}
