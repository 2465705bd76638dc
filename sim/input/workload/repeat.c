#include "input/workload/repeat.h"

#include "input/workload/arrivals.h"
#include "input/workload/copier.h"
#include "input/workload/moment.h"
#include "model/limits.h"

#include <stdio.h>
#include <string.h>

/* The stretch of a trace that is repeated: `units` weeks or days from its first arrival. */
struct repeated_span {
    sim_time first, last; /* submits */
    sim_time unit, length;
    int64_t units;
};

/* The last arrival of a whole week comes a little before that week's end. */
static struct repeated_span span_of(const struct trace *trace)
{
    struct repeated_span span = {.unit = ONE_WEEK};
    if (trace->jobs.count > trace->running_at_start) {
        span.first = trace->jobs.items[trace->running_at_start].submit;
        span.last = trace->jobs.items[trace->jobs.count - 1].submit;
    }
    const sim_time covered = span.last - span.first + ONE_DAY / 2;
    span.unit = covered < ONE_WEEK ? ONE_DAY : ONE_WEEK;
    span.units = covered / span.unit;
    span.length = span.units * span.unit;
    return span;
}

/* Which jobs of the span are copied, and where to. */
struct repetition {
    sim_time shift;
    sim_time from, to; /* copies outside these times are left out */
    uint32_t team;     /* or NO_NAME for all */
    const char *id_suffix;
};

static bool repeat_span(struct job_copier *copier, const struct repeated_span *span, struct repetition repetition)
{
    const struct trace *source = copier->source;
    for (sim_job job = source->running_at_start; job < source->jobs.count; job++) {
        const struct job *row = &source->jobs.items[job];
        const sim_time submit = row->submit + repetition.shift;
        if (row->submit >= span->first + span->length || submit >= repetition.to)
            break;
        if (submit < repetition.from ||
            (repetition.team != NO_NAME && trace_request(source, row->request)->team != repetition.team))
            continue;
        struct job copy = copier_job(copier, job, repetition.id_suffix);
        copy.submit = submit;
        if (!copier_add(copier, job, &copy))
            return false;
    }
    copier_link(copier);
    return true;
}

static bool check_horizon(const struct trace *source, const struct repeated_span *span, const struct setting *setting,
                          sim_time horizon, struct error *error)
{
    if (!span->units)
        return error_at(error, setting->where,
                        "extend_to repeats whole days of the trace's file, and its jobs span only %s",
                        duration_describe(span->last - span->first).text);
    if (horizon < span->last)
        return error_at(error, setting->where, "extend_to is before the last job, at %s; `to` shortens a trace",
                        duration_describe(span->last).text);
    const double expected = (double)source->jobs.count * (double)(horizon - span->first) / (double)span->length;
    return (horizon <= MOST_TIME && expected <= MOST_JOBS) ||
           error_at(error, setting->where, "extend_to would give about %.2g jobs; the limits are %d and 1,000 years",
                    expected, MOST_JOBS);
}

static bool add_extended(struct job_copier *copier, const struct repeated_span *span, sim_time horizon)
{
    for (sim_job job = 0; job < copier->source->jobs.count; job++) {
        const struct job copy = copier_job(copier, job, NULL);
        if (!copier_add(copier, job, &copy))
            return false;
    }
    copier_link(copier);
    for (long long round = 1; span->first + round * span->length < horizon; round++) {
        char suffix[32];
        snprintf(suffix, sizeof suffix, "@r%lld", round + 1);
        if (!repeat_span(copier, span,
                         (struct repetition){round * span->length, span->last + 1, horizon, NO_NAME, suffix}))
            return false;
    }
    return true;
}

struct trace *trace_extend(const struct trace *source, const struct section *options, struct error *error)
{
    const struct repeated_span span = span_of(source);
    sim_time horizon = 0;
    struct trace_builder builder;
    struct job_copier copier;
    if (!moment_in_trace(options, "extend_to", source, &horizon, error) ||
        !check_horizon(source, &span, section_setting(options, "extend_to"), horizon, error) ||
        !builder_start_like(&builder, source, error))
        return NULL;
    const bool added = copier_begin(&copier, source, &builder, error) && add_extended(&copier, &span, horizon);
    copier_end(&copier);
    return builder_finish_if(&builder, added, error);
}

static bool add_rotated(struct job_copier *copier, uint32_t team, struct random_source random)
{
    struct repeated_span span = span_of(copier->source);
    if (!span.units)
        span.length = ONE_DAY;
    const sim_time shift = span.units > 1 ? (1 + random_seed(random) % (span.units - 1)) * span.unit : 0;
    for (sim_time round = -1; span.first + shift + round * span.length <= span.last; round++) {
        /* Only a last, broken week can use a job a second time. */
        const sim_time moved = shift + round * span.length, again = span.first + span.length;
        if (!repeat_span(
                copier, &span,
                (struct repetition){moved, span.first, again < span.last + 1 ? again : span.last + 1, team, NULL}) ||
            !repeat_span(copier, &span, (struct repetition){moved, again, span.last + 1, team, "@again"}))
            return false;
    }
    return true;
}

struct trace *trace_rotate_team(const struct trace *source, const char *team, struct random_source random,
                                struct error *error)
{
    const uint32_t index = names_find(&source->teams, team, strlen(team));
    struct trace_builder builder;
    struct job_copier copier;
    if (!builder_start_like(&builder, source, error))
        return NULL;
    const bool added =
        copier_begin(&copier, source, &builder, error) && (index == NO_NAME || add_rotated(&copier, index, random));
    copier_end(&copier);
    return builder_finish_if(&builder, added, error);
}
