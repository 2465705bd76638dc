/* The values that the fit may try. A limit is tried only if the record hardly breaks it: one that the record
 * contradicts can fit better, and would still be false. */
#include "input/scenario/key_table.h"
#include "study/calibrate/queue_fit.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

static const double USUAL_QUANTILE = 0.98, MOST_BROKEN_WORK = 0.02;
static const double AMOUNT_SHARES[] = {0.25, 0.5};

struct use_change {
    sim_time at;
    sim_job job;
    int sign;
};

/* What each start of the first half found its user running, itself included. */
struct user_peaks {
    double *jobs;
    size_t count;
    double work, work_above[COUNT_OF(AMOUNT_SHARES)];
};

struct limit_context {
    const struct history_halves *halves;
    const struct records *replay;
    enum sim_resource resource;
    int64_t limits[COUNT_OF(AMOUNT_SHARES)];
};

static int ends_first(const void *left, const void *right)
{
    const struct use_change *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return a->sign != b->sign ? a->sign - b->sign : (a->job > b->job) - (a->job < b->job);
}

static int64_t demand_of(const struct limit_context *context, sim_job job, enum sim_resource resource)
{
    return context->replay->requests[context->halves->trace->jobs.items[job].request].demand[resource];
}

static size_t list_changes(const struct history_halves *halves, struct use_change *changes)
{
    size_t count = 0;
    for (const struct scored_job *scored = halves->jobs; scored < halves->jobs + halves->first_half; scored++) {
        const struct job *job = &halves->trace->jobs.items[scored->job];
        const sim_time start = recorded_start(halves->trace, scored->job);
        if (job->user == NO_NAME || !job->runtime || start >= halves->middle)
            continue;
        changes[count++] = (struct use_change){start, scored->job, 1};
        changes[count++] = (struct use_change){start + job->runtime, scored->job, -1};
    }
    qsort(changes, count, sizeof *changes, ends_first);
    return count;
}

static bool find_peaks(const struct limit_context *context, struct arena *arena, struct user_peaks *peaks)
{
    const struct trace *trace = context->halves->trace;
    struct use_change *changes = arena_array(arena, 2 * context->halves->first_half, sizeof *changes);
    int64_t *jobs = arena_array(arena, trace->users.texts.count, sizeof *jobs);
    int64_t *amounts = arena_array(arena, trace->users.texts.count, sizeof *amounts);
    *peaks = (struct user_peaks){.jobs = arena_array(arena, context->halves->first_half, sizeof *peaks->jobs)};
    if (!changes || !jobs || !amounts || !peaks->jobs)
        return false;
    const size_t count = list_changes(context->halves, changes);
    for (const struct use_change *change = changes; change < changes + count; change++) {
        const struct job *job = &trace->jobs.items[change->job];
        const int64_t demand = demand_of(context, change->job, context->resource);
        jobs[job->user] += change->sign;
        amounts[job->user] += change->sign * demand;
        if (change->sign < 0)
            continue;
        const double work = (double)demand * (double)job->runtime;
        peaks->jobs[peaks->count++] = (double)jobs[job->user];
        peaks->work += work;
        for (size_t i = 0; i < COUNT_OF(AMOUNT_SHARES); i++)
            peaks->work_above[i] += jobs[job->user] > 1 && amounts[job->user] > context->limits[i] ? work : 0;
    }
    gsl_sort(peaks->jobs, 1, peaks->count);
    return true;
}

static bool add_value(struct key_values *key, const char *value, const char *evidence)
{
    key->values[key->count] = value;
    key->evidence[key->count++] = evidence;
    return value && evidence;
}

static size_t starts_at(const struct user_peaks *peaks, double jobs)
{
    size_t count = 0;
    for (size_t i = 0; i < peaks->count; i++)
        count += peaks->jobs[i] == jobs;
    return count;
}

/* A user at a real limit starts a job whenever one ends, so starts pile up there; without one they only thin out.
 * Returns the commonest count among the highest, or 0 if that is no pile. */
static double where_starts_pile_up(const struct user_peaks *peaks)
{
    double commonest = 0;
    size_t most = 0, first = (size_t)(USUAL_QUANTILE * (double)(peaks->count - 1));
    while (first && peaks->jobs[first - 1] == peaks->jobs[first])
        first--;
    for (size_t end = first; first < peaks->count; first = end) {
        while (end < peaks->count && peaks->jobs[end] == peaks->jobs[first])
            end++;
        commonest = end - first > most ? peaks->jobs[first] : commonest;
        most = end - first > most ? end - first : most;
    }
    return most > starts_at(peaks, commonest - 1) ? commonest : 0;
}

static bool add_limits(struct queue_fit *fit, const struct limit_context *context, const struct user_peaks *peaks)
{
    struct arena *arena = &fit->arena;
    const double most = peaks->jobs[peaks->count - 1];
    const double usual = where_starts_pile_up(peaks);
    bool kept = add_value(&fit->keys[FIT_JOBS], arena_printf(arena, "%.0f", most),
                          "No user ran more jobs than this at once in the first half.");
    if (usual > 0 && usual < most)
        kept &= add_value(
            &fit->keys[FIT_JOBS], arena_printf(arena, "%.0f", usual),
            arena_printf(arena, "Starts pile up at it, and 98%% of the first half's keep to it; the most was %.0f.",
                         most));
    for (size_t i = 0; i < COUNT_OF(AMOUNT_SHARES); i++)
        if (context->limits[i] > 0 && peaks->work > 0 && peaks->work_above[i] <= MOST_BROKEN_WORK * peaks->work)
            kept &= add_value(
                &fit->keys[FIT_AMOUNT], arena_string(arena, thousandths_format(context->limits[i]).text),
                arena_printf(arena, "It is %.0f%% of the cluster, and %.1f%% of the first half's work breaks it.",
                             100 * AMOUNT_SHARES[i], 100 * peaks->work_above[i] / peaks->work));
    return kept;
}

static bool propose_limits(struct queue_fit *fit, const struct history_halves *halves, const struct records *replay,
                           const struct node_pools *pools)
{
    struct limit_context context = {.halves = halves, .replay = replay};
    size_t with_gpus = 0;
    for (size_t i = 0; i < halves->first_half; i++)
        with_gpus += demand_of(&context, halves->jobs[i].job, SIM_GPU) > 0;
    context.resource = 2 * with_gpus > halves->first_half ? SIM_GPU : SIM_CPU;
    if (context.resource == SIM_GPU)
        fit->keys[FIT_AMOUNT].path = "scheduler.max_gpus_per_user";
    int64_t capacity = 0;
    for (uint32_t pool = 0; pool < pools->count; pool++)
        capacity += pools->all[pool].capacity[context.resource];
    for (size_t i = 0; i < COUNT_OF(AMOUNT_SHARES); i++)
        context.limits[i] = (int64_t)floor(AMOUNT_SHARES[i] * (double)capacity / SIM_WHOLE) * SIM_WHOLE;
    struct arena scratch = {0};
    struct user_peaks peaks;
    const bool kept = find_peaks(&context, &scratch, &peaks) && (!peaks.count || add_limits(fit, &context, &peaks));
    arena_free(&scratch);
    return kept;
}

static bool is_open(const struct variant *variant, const char *path)
{
    const struct sim_key key = {.section = "scheduler", .name = strchr(path, '.') + 1};
    const struct setting *setting = section_setting(settings_section(&variant->settings, key.section, NULL), key.name);
    return policy_brings_key(variant->policy, &key) && !(setting && setting->written);
}

bool queue_fit_create(struct queue_fit *fit, const struct variant *variant, const struct history_halves *halves,
                      const struct records *replay, const struct node_pools *pools)
{
    *fit = (struct queue_fit){.keys = {[FIT_SIZE] = {"scheduler.size_weight", {NULL, "-24", "24", "240"}, .count = 4},
                                       [FIT_EXPANSION] = {"scheduler.expansion_weight", {NULL, "1", "10"}, .count = 3},
                                       [FIT_PAST_USE] = {"scheduler.past_use_weight", {NULL, "24", "240"}, .count = 3},
                                       [FIT_HEAD] = {"scheduler.head_reservation", {NULL, "no"}, .count = 2},
                                       [FIT_JOBS] = {"scheduler.max_jobs_per_user", .count = 1},
                                       [FIT_AMOUNT] = {"scheduler.max_cpus_per_user", .count = 1}}};
    if (!propose_limits(fit, halves, replay, pools))
        return false;
    const char *order = section_text(settings_section(&variant->settings, "scheduler", NULL), "order");
    const bool may_weigh = !variant->order && (is_open(variant, "scheduler.order") || same_word(order, "weighted"));
    for (enum fitted_key key = 0; key < FITTED_KEYS; key++)
        if (!is_open(variant, fit->keys[key].path) || (key <= FIT_PAST_USE && !may_weigh))
            fit->keys[key].count = 1;
    if (halves->trace->users.texts.count < 2)
        fit->keys[FIT_PAST_USE].count = 1;
    return true;
}

void queue_fit_free(struct queue_fit *fit)
{
    arena_free(&fit->arena);
}
