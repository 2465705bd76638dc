#include "study/calibrate/fit_score.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define WEEK (7 * WALK_DAY)
#define SHORTEST_HOLD (30 * SIM_SECOND * 60)

enum { FEWEST_JOBS = 20, FEWEST_JOBS_A_WEEK = 30 };

/* Added to both means, so that seconds of difference between short waits count for nothing. */
static const double WAIT_FLOOR_SECONDS = 600;

struct wait_sums {
    double recorded, simulated, jobs;
};

static bool add_job(struct history_halves *halves, struct names *weeks, struct names *user_weeks, sim_job job)
{
    const struct job *own = &halves->trace->jobs.items[job];
    const uint32_t key[] = {(uint32_t)(own->submit / WEEK), own->user};
    const struct scored_job scored = {job, names_intern(weeks, key, sizeof *key),
                                      names_intern(user_weeks, key, sizeof key)};
    halves->jobs[halves->count++] = scored;
    return scored.week != NO_NAME && scored.user_week != NO_NAME;
}

static sim_time submit_at(const struct history_halves *halves, size_t position)
{
    return halves->trace->jobs.items[halves->jobs[position].job].submit;
}

static bool split_in_time(struct history_halves *halves, struct error *error)
{
    halves->middle = (submit_at(halves, 0) + submit_at(halves, halves->count - 1)) / 2;
    while (submit_at(halves, halves->first_half) < halves->middle)
        halves->first_half++;
    const size_t second_half = halves->count - halves->first_half;
    return (halves->first_half >= FEWEST_JOBS / 2 && second_half >= FEWEST_JOBS / 2) ||
           error_at(error, (struct where){halves->trace->file, 0},
                    "calibrate needs %d jobs in each half of the history's time, and finds %zu and %zu; cut off the "
                    "empty part with `from` or `to`",
                    FEWEST_JOBS / 2, halves->first_half, second_half);
}

bool history_halves_create(struct history_halves *halves, const struct variant *variant, const struct trace *trace,
                           const struct records *replay, struct error *error)
{
    *halves = (struct history_halves){.trace = trace};
    halves->jobs = arena_array(&halves->arena, trace->jobs.count, sizeof *halves->jobs);
    struct names weeks = {0}, user_weeks = {0};
    bool kept = halves->jobs;
    for (sim_job job = trace->running_at_start; kept && job < trace->jobs.count; job++)
        if (recorded_start(trace, job) != SIM_NEVER && trace->jobs.items[job].submit >= variant->warmup &&
            replay->jobs[job].state != SIM_JOB_REJECTED)
            kept = add_job(halves, &weeks, &user_weeks, job);
    halves->weeks = (uint32_t)weeks.texts.count;
    halves->user_weeks = (uint32_t)user_weeks.texts.count;
    names_free(&weeks);
    names_free(&user_weeks);
    if (!kept)
        return error_no_memory(error);
    if (halves->count < FEWEST_JOBS)
        return error_at(error, (struct where){trace->file, 0},
                        "calibrate needs %d jobs that can run and have a recorded wait, and finds %zu; the trace needs "
                        "a recorded_start or recorded_wait column, Start in sacct output, or field 3 in SWF",
                        FEWEST_JOBS, halves->count);
    return split_in_time(halves, error);
}

void history_halves_free(struct history_halves *halves)
{
    arena_free(&halves->arena);
}

/* In the record if `run` is NULL. A job that has not started by `end` has waited until then. */
static double wait_of(const struct history_halves *halves, const struct records *run, sim_job job, sim_time end)
{
    const sim_time start = run ? run->jobs[job].start : recorded_start(halves->trace, job);
    return (double)((start < 0 || start > end ? end : start) - halves->trace->jobs.items[job].submit) / SIM_SECOND;
}

static void add_waits(struct wait_sums *sums, double recorded, double simulated)
{
    *sums = (struct wait_sums){sums->recorded + recorded, sums->simulated + simulated, sums->jobs + 1};
}

/* Of the groups with jobs, each weighted by the root of their number. */
static double mean_log_ratio(const struct wait_sums *groups, size_t count)
{
    double sum = 0, weights = 0;
    for (const struct wait_sums *group = groups; group < groups + count; group++) {
        if (group->jobs == 0)
            continue;
        const double floor = WAIT_FLOOR_SECONDS * group->jobs;
        sum += sqrt(group->jobs) * fabs(log((group->simulated + floor) / (group->recorded + floor)));
        weights += sqrt(group->jobs);
    }
    return sum / weights;
}

double first_half_loss(const struct history_halves *halves, const struct records *run)
{
    struct wait_sums *weeks = calloc((size_t)halves->weeks + halves->user_weeks, sizeof *weeks), all = {0};
    if (!weeks)
        return NAN;
    struct wait_sums *user_weeks = weeks + halves->weeks;
    for (const struct scored_job *job = halves->jobs; job < halves->jobs + halves->first_half; job++) {
        const double recorded = wait_of(halves, NULL, job->job, halves->middle);
        const double simulated = wait_of(halves, run, job->job, halves->middle);
        add_waits(&user_weeks[job->user_week], recorded, simulated);
        add_waits(&weeks[job->week], recorded, simulated);
        add_waits(&all, recorded, simulated);
    }
    const double loss = mean_log_ratio(user_weeks, halves->user_weeks) + mean_log_ratio(weeks, halves->weeks) +
                        mean_log_ratio(&all, 1) / 2;
    free(weeks);
    return loss;
}

/* Uses the sums up. */
static double weekly_correlation(struct wait_sums *weeks, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (weeks[i].jobs >= FEWEST_JOBS_A_WEEK)
            weeks[kept++] =
                (struct wait_sums){weeks[i].recorded / weeks[i].jobs, weeks[i].simulated / weeks[i].jobs, 1};
    const size_t stride = sizeof *weeks / sizeof(double);
    return kept < 3 ? NAN : gsl_stats_correlation(&weeks->recorded, stride, &weeks->simulated, stride, kept);
}

bool half_figures_of(const struct history_halves *halves, const struct records *run, bool second,
                     struct half_figures *out)
{
    const struct scored_job *jobs = halves->jobs + (second ? halves->first_half : 0);
    const size_t count = second ? halves->count - halves->first_half : halves->first_half;
    const sim_time last_submit = halves->trace->jobs.items[halves->trace->jobs.count - 1].submit;
    const sim_time end = !run ? SIM_NEVER : run->end > last_submit ? run->end : last_submit;
    double *waits = calloc(count, sizeof *waits);
    struct wait_sums *weeks = calloc(halves->weeks, sizeof *weeks);
    const bool has_room = waits && weeks;
    for (size_t i = 0; has_room && i < count; i++) {
        waits[i] = wait_of(halves, run, jobs[i].job, end);
        add_waits(&weeks[jobs[i].week], wait_of(halves, NULL, jobs[i].job, SIM_NEVER), waits[i]);
    }
    if (has_room) {
        gsl_sort(waits, 1, count);
        *out = (struct half_figures){.mean = gsl_stats_mean(waits, 1, count),
                                     .p95 = gsl_stats_quantile_from_sorted_data(waits, 1, count, 0.95),
                                     .correlation = weekly_correlation(weeks, halves->weeks)};
    }
    free(waits);
    free(weeks);
    return has_room;
}

double unexplained_share(const struct history_halves *halves, const struct walk *walk)
{
    double held = 0, waited = 0;
    for (const struct scored_job *job = halves->jobs; job < halves->jobs + halves->count; job++) {
        const sim_time hold = walk->last_startable[job->job] - halves->trace->jobs.items[job->job].submit;
        held += hold >= SHORTEST_HOLD ? (double)hold : 0;
        waited += (double)halves->trace->recorded_waits.items[job->job];
    }
    return waited > 0 ? held / waited : 0;
}
