#include "input/workload/replay.h"

#include "input/workload/arrivals.h"
#include "input/workload/copier.h"
#include "input/workload/moment.h"
#include "model/limits.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>

struct replay {
    const struct trace *read;
    const struct section *options;
    struct random_source random;
    struct trace_builder *builder;
    struct error *error;
    sim_time from;
    sim_job first, end; /* the jobs between `from` and `to` */
    double load;
    struct job_copier copier;
};

/* In the order of the key's choices. */
enum resampling { RESAMPLE_NONE, RESAMPLE_SHAKE, RESAMPLE_WEEKS };

static enum resampling replay_resampling(const struct section *options)
{
    return (enum resampling)section_number(options, "resample");
}

bool replay_draws_weeks(const struct section *options)
{
    return replay_resampling(options) == RESAMPLE_WEEKS;
}

bool replay_changes_jobs(const struct section *options)
{
    return section_number(options, "load") != 1 || section_text(options, "from") || section_text(options, "to") ||
           replay_resampling(options) != RESAMPLE_NONE;
}

/* ---- The window ---- */

static sim_job first_job_from(const struct trace *trace, sim_time time)
{
    size_t low = 0, high = trace->jobs.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (trace->jobs.items[middle].submit < time)
            low = middle + 1;
        else
            high = middle;
    }
    return (sim_job)low;
}

static bool find_window(struct replay *replay)
{
    const struct trace *read = replay->read;
    const struct setting *from = section_setting(replay->options, "from"), *to = section_setting(replay->options, "to");
    sim_time end = SIM_NEVER;
    if (!moment_in_trace(replay->options, "from", read, &replay->from, replay->error) ||
        !moment_in_trace(replay->options, "to", read, &end, replay->error))
        return false;
    replay->first = first_job_from(read, replay->from);
    replay->end = first_job_from(read, end);
    if (replay->first < replay->end || (!from && !to))
        return true;
    const struct where where = (from ? from : to)->where;
    if (!read->jobs.count)
        return error_at(replay->error, where,
                        "`from` and `to` cut the trace's file, and there is no job in one; a "
                        "[workload] has `start` and `duration` instead");
    return error_at(replay->error, where, "no job is submitted between `from` and `to`; the trace's go from %s to %s",
                    duration_describe(read->jobs.items[0].submit).text,
                    duration_describe(read->jobs.items[read->jobs.count - 1].submit).text);
}

static sim_time submit_in_window(const struct replay *replay, sim_job job)
{
    return replay->read->jobs.items[job].submit - replay->from;
}

/* ---- Copies ---- */

static bool was_running(const struct replay *replay, sim_job job)
{
    return job < replay->read->running_at_start && !replay->from;
}

static bool add_copy(struct replay *replay, sim_job job, const char *id_suffix, double submit)
{
    if (submit / replay->load > (double)MOST_TIME)
        return error_at(replay->error, section_setting(replay->options, "load")->where,
                        "this load stretches the trace past 1,000 years; raise it");
    struct job copy = copier_job(&replay->copier, job, id_suffix);
    copy.submit = submit < 0 ? -1 : llround(submit / replay->load);
    return copier_add(&replay->copier, job, &copy);
}

static bool copy_in_order(struct replay *replay, gsl_rng *shaker)
{
    const double most_shift = section_number(replay->options, "shake");
    for (sim_job job = replay->first; job < replay->end; job++) {
        const double shift = shaker ? gsl_ran_flat(shaker, -most_shift, most_shift) : 0;
        const double submit = was_running(replay, job) ? -1 : fabs((double)submit_in_window(replay, job) + shift);
        if (!add_copy(replay, job, NULL, submit))
            return false;
    }
    copier_link(&replay->copier);
    return true;
}

static bool copy_shaken(struct replay *replay)
{
    replay->random.purpose = "shake";
    gsl_rng *shaker = random_open(replay->random);
    const bool copied = shaker ? copy_in_order(replay, shaker) : error_no_memory(replay->error);
    gsl_rng_free(shaker);
    return copied;
}

/* ---- Weeks ---- */

/* A job by its owner, who is its user, else its team. */
struct owned_job {
    uint64_t owner;
    sim_job job;
};

static int by_owner(const void *left, const void *right)
{
    const struct owned_job *a = left, *b = right;
    return a->owner != b->owner ? (a->owner > b->owner) - (a->owner < b->owner) : (a->job > b->job) - (a->job < b->job);
}

static uint64_t owner_of(const struct trace *trace, sim_job job)
{
    const struct job *row = &trace->jobs.items[job];
    return row->user != NO_NAME ? row->user : trace->users.texts.count + trace_request(trace, row->request)->team;
}

struct weeks {
    struct owned_job *jobs; /* by owner, then submit */
    size_t job_count;
    sim_time start, span; /* of the submits, in the window */
    sim_time filled;      /* the span that is drawn; longer under `extend_to` */
    gsl_rng *random;
};

static size_t first_owned_from(const struct weeks *weeks, struct owned_job least)
{
    size_t low = 0, high = weeks->job_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (by_owner(&weeks->jobs[middle], &least) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Fills one owner's week with one of their whole weeks. A copy's id is the original's with the week: 17@w3. */
static bool copy_week(struct replay *replay, struct weeks *weeks, uint64_t owner, int64_t week)
{
    const int64_t drawn = (int64_t)gsl_rng_uniform_int(weeks->random, (unsigned long)(weeks->span / ONE_WEEK));
    const sim_time begin = weeks->start + drawn * ONE_WEEK, shift = (week - drawn) * ONE_WEEK;
    char id_suffix[32];
    snprintf(id_suffix, sizeof id_suffix, "@w%lld", (long long)week + 1);
    const struct owned_job least = {owner, first_job_from(replay->read, replay->from + begin)};
    for (size_t at = first_owned_from(weeks, least); at < weeks->job_count && weeks->jobs[at].owner == owner; at++) {
        const sim_job job = weeks->jobs[at].job;
        const sim_time submit = submit_in_window(replay, job);
        if (submit >= begin + ONE_WEEK || submit + shift > weeks->start + weeks->filled)
            break;
        if (!add_copy(replay, job, id_suffix, (double)(submit + shift)))
            return false;
    }
    return true;
}

static bool draw_weeks(struct replay *replay, struct weeks *weeks)
{
    for (sim_job job = replay->first; job < replay->end; job++)
        if (!was_running(replay, job))
            weeks->jobs[weeks->job_count++] = (struct owned_job){owner_of(replay->read, job), job};
        else if (!add_copy(replay, job, NULL, -1))
            return false;
    qsort(weeks->jobs, weeks->job_count, sizeof *weeks->jobs, by_owner);
    copier_forget(&replay->copier);
    for (int64_t week = 0; week * ONE_WEEK <= weeks->filled; week++) {
        for (size_t at = 0; at < weeks->job_count;
             at = first_owned_from(weeks, (struct owned_job){weeks->jobs[at].owner + 1, 0}))
            if (!copy_week(replay, weeks, weeks->jobs[at].owner, week))
                return false;
        copier_link(&replay->copier);
    }
    return true;
}

static bool find_filled_span(const struct replay *replay, struct weeks *weeks)
{
    sim_time horizon = 0;
    weeks->filled = weeks->span;
    if (!section_text(replay->options, "extend_to"))
        return true;
    if (!moment_in_trace(replay->options, "extend_to", replay->builder->trace, &horizon, replay->error))
        return false;
    const double filled = (double)horizon * replay->load - (double)weeks->start;
    const double expected = (double)(replay->end - replay->first) * filled / (double)weeks->span;
    if (filled < (double)weeks->span || filled > (double)MOST_TIME || expected > MOST_JOBS)
        return error_at(replay->error, section_setting(replay->options, "extend_to")->where,
                        "extend_to must be after the last job, at %s, and within the limits of %d jobs and 1,000 years",
                        duration_describe(llround((double)(weeks->start + weeks->span) / replay->load)).text,
                        MOST_JOBS);
    weeks->filled = (sim_time)filled - 1;
    return true;
}

static bool copy_weeks(struct replay *replay)
{
    struct weeks weeks = {.start = submit_in_window(replay, replay->first)};
    weeks.span = submit_in_window(replay, replay->end - 1) - weeks.start;
    if (weeks.span < 2 * ONE_WEEK)
        return error_at(replay->error, section_setting(replay->options, "resample")->where,
                        "resample = weeks needs two whole weeks of jobs, and these span %s; use resample = shake",
                        duration_describe(weeks.span).text);
    if (!find_filled_span(replay, &weeks))
        return false;
    replay->random.purpose = "weeks";
    weeks.random = random_open(replay->random);
    weeks.jobs = calloc(replay->read->jobs.count, sizeof *weeks.jobs);
    const bool copied = weeks.random && weeks.jobs ? draw_weeks(replay, &weeks) : error_no_memory(replay->error);
    free(weeks.jobs);
    gsl_rng_free(weeks.random);
    return copied;
}

/* ---- The whole ---- */

static void account_for_rows(const struct replay *replay)
{
    const struct trace *read = replay->read;
    trace_builder_skip(replay->builder, "outside `from` and `to`", read->jobs.count - (replay->end - replay->first));
    replay->builder->trace->epoch = read->epoch ? read->epoch + replay->from / SIM_SECOND : 0;
}

bool replay_trace(const struct trace *read, const struct section *options, struct random_source random,
                  struct trace_builder *builder, struct error *error)
{
    struct replay replay = {read, options, random, builder, error, .load = section_number(options, "load")};
    if (!find_window(&replay))
        return false;
    account_for_rows(&replay);
    if (!read->jobs.count)
        return !section_text(options, "extend_to") || error_at(error, section_setting(options, "extend_to")->where,
                                                               "extend_to repeats the trace's file, and there is no "
                                                               "job in one; a [workload] has `duration` instead");
    const enum resampling resampling = replay_resampling(options);
    const bool copied = copier_begin(&replay.copier, read, builder, error) &&
                        (resampling == RESAMPLE_WEEKS   ? copy_weeks(&replay)
                         : resampling == RESAMPLE_SHAKE ? copy_shaken(&replay)
                                                        : copy_in_order(&replay, NULL));
    copier_end(&replay.copier);
    return copied;
}
