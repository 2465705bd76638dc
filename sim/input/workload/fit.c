/* Jobs of one kind differ in one size only, so that drawing their columns apart gives no job that the trace lacks. */
#include "input/workload/fit.h"

#include "input/workload/fit_curves.h"
#include "model/teams.h"

#include <math.h>
#include <string.h>

enum { FEWEST_JOBS = 10, MOST_WORDS = 200 };

/* A kind is fitted if it has this share of the jobs or of the work. */
#define COMMON_SHARE 0.005
/* With this share, one team's jobs are a kind of their own, so that teams keep their different peaks. */
#define OWN_KIND_SHARE 0.03

/* Interned by its bytes. A column that is the kind's size, or that it lacks, is 0. */
struct kind {
    int64_t gpus, cpus, count;
    const char *team; /* NULL for several */
    const char *size_key;
    const char *mig_profile;
    uint32_t mig_count;
    uint32_t flags;
};

struct kind_total {
    size_t jobs;
    double work;
};

struct fitter {
    const struct trace *trace;
    struct text *out;
    struct names kinds;
    uint32_t *kind_of;         /* by request */
    struct kind_total *totals; /* by kind */
    sim_time start, span;
    /* Of the kind being fitted. */
    sim_job *jobs;
    size_t job_count;
    double *first, *second, *third;
    size_t *word_counts;
};

/* ---- Kinds ---- */

static struct kind kind_of_request(const struct trace *trace, const struct request *request)
{
    const bool by_total = request->total[SIM_GPU] || request->total[SIM_CPU];
    return (struct kind){
        .gpus = request->each[SIM_GPU],
        .cpus = request->each[SIM_CPU],
        .count = by_total ? request->count : 0,
        .size_key = request->total[SIM_GPU]                   ? "total_gpus"
                    : request->total[SIM_CPU]                 ? "total_cpus"
                    : request->flags & REQUEST_DISTINCT_NODES ? "nodes"
                                                              : "tasks",
        .mig_profile = trace_word(trace, request->mig_profile),
        .mig_count = request->mig_count,
        .flags = request->flags,
    };
}

static double size_of(const struct request *request)
{
    const int64_t total = request->total[SIM_GPU] ? request->total[SIM_GPU] : request->total[SIM_CPU];
    return total ? (double)total / SIM_WHOLE : request->count;
}

static double work_of(const struct request *request, const struct job *job)
{
    const int64_t each = request->each[SIM_GPU] ? request->each[SIM_GPU] : request->each[SIM_CPU];
    const bool counts_parts = each && !request->total[SIM_GPU] && !request->total[SIM_CPU];
    return size_of(request) * (counts_parts ? (double)each / SIM_WHOLE : 1) * (double)job->runtime;
}

static struct kind_total add_up_kinds(const struct fitter *fitter)
{
    const struct trace *trace = fitter->trace;
    struct kind_total all = {0};
    memset(fitter->totals, 0, fitter->kinds.texts.count * sizeof *fitter->totals);
    for (size_t i = trace->running_at_start; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        const double work = work_of(trace_request(trace, job->request), job);
        fitter->totals[fitter->kind_of[job->request]].jobs++;
        fitter->totals[fitter->kind_of[job->request]].work += work;
        all.jobs++;
        all.work += work;
    }
    return all;
}

static bool has_share(struct kind_total part, struct kind_total all, double share)
{
    return (double)part.jobs >= share * (double)all.jobs || part.work > share * all.work;
}

static bool assign_kind(struct fitter *fitter, uint32_t index, bool by_team)
{
    const struct request *request = trace_request(fitter->trace, index);
    struct kind kind = kind_of_request(fitter->trace, request);
    kind.team = by_team ? fitter->trace->teams.texts.items[request->team] : NULL;
    fitter->kind_of[index] = names_intern(&fitter->kinds, &kind, sizeof kind);
    return fitter->kind_of[index] != NO_NAME;
}

static bool sort_into_kinds(struct fitter *fitter, struct kind_total *all)
{
    const size_t requests = fitter->trace->requests.texts.count;
    for (uint32_t request = 0; request < requests; request++)
        if (!assign_kind(fitter, request, true))
            return false;
    *all = add_up_kinds(fitter);
    for (uint32_t request = 0; request < requests; request++)
        if (!has_share(fitter->totals[fitter->kind_of[request]], *all, OWN_KIND_SHARE) &&
            !assign_kind(fitter, request, false))
            return false;
    add_up_kinds(fitter);
    return true;
}

static void select_jobs(struct fitter *fitter, uint32_t kind)
{
    fitter->job_count = 0;
    for (sim_job job = fitter->trace->running_at_start; job < fitter->trace->jobs.count; job++)
        if (fitter->kind_of[fitter->trace->jobs.items[job].request] == kind)
            fitter->jobs[fitter->job_count++] = job;
}

static const struct job *job_at(const struct fitter *fitter, size_t index)
{
    return &fitter->trace->jobs.items[fitter->jobs[index]];
}

static const struct request *request_at(const struct fitter *fitter, size_t index)
{
    return trace_request(fitter->trace, job_at(fitter, index)->request);
}

/* ---- Columns ---- */

static void write_arrivals(const struct fitter *fitter)
{
    for (size_t i = 0; i < fitter->job_count; i++)
        fitter->first[i] = (double)job_at(fitter, i)->submit;
    text_printf(fitter->out, "duration = %s\n", duration_format(fitter->span).text);
    fit_arrivals((struct samples){fitter->first, fitter->job_count}, fitter->start, fitter->span, fitter->out);
}

static void write_size_and_runtime(const struct fitter *fitter, const struct kind *kind)
{
    const struct samples sizes = {fitter->first, fitter->job_count}, runtimes = {fitter->second, fitter->job_count};
    double mean_product = 0;
    for (size_t i = 0; i < fitter->job_count; i++) {
        sizes.values[i] = size_of(request_at(fitter, i));
        runtimes.values[i] = (double)job_at(fitter, i)->runtime;
        mean_product += sizes.values[i] * runtimes.values[i] / (double)fitter->job_count;
    }
    fit_distribution("runtime", runtimes, DRAW_DURATION, fitter->out);
    fit_distribution(kind->size_key, sizes, DRAW_AMOUNT, fitter->out);
    fit_correlation("size_correlation", sizes, runtimes, mean_product, fitter->out);
}

static void write_limits(const struct fitter *fitter)
{
    size_t count = 0;
    double limit_sum = 0;
    for (size_t i = 0; i < fitter->job_count; i++) {
        const struct job *job = job_at(fitter, i);
        if (job->time_limit == SIM_NEVER || !job->time_limit || !job->runtime)
            continue;
        fitter->first[count] = (double)job->runtime;
        fitter->second[count] = (double)job->time_limit / (double)job->runtime;
        fitter->third[count++] = (double)job->time_limit;
        limit_sum += (double)job->time_limit;
    }
    if (2 * count < fitter->job_count)
        return;
    const struct samples runtimes = {fitter->first, count}, factors = {fitter->second, count};
    fit_distribution("overestimate", factors, DRAW_FACTOR, fitter->out);
    if (factors.values[0] == factors.values[count - 1])
        return;
    fit_correlation("limit_correlation", runtimes, factors, limit_sum / (double)count, fitter->out);
    fit_limit_steps((struct samples){fitter->third, count}, fitter->out);
}

static double memory_of(const struct request *request)
{
    return (double)request->each[SIM_MEMORY] / MIB_PER_GIB;
}

static double total_memory_of(const struct request *request)
{
    return (double)request->total[SIM_MEMORY] / MIB_PER_GIB;
}

static double cpus_beside_total_gpus(const struct request *request)
{
    return request->total[SIM_GPU] ? (double)request->total[SIM_CPU] / SIM_WHOLE : 0;
}

static double checkpoint_of(const struct request *request)
{
    return (double)request->checkpoint;
}

static void write_unless_zero(const struct fitter *fitter, const char *key, double (*value_of)(const struct request *),
                              enum draw_kind kind)
{
    bool any = false;
    for (size_t i = 0; i < fitter->job_count; i++) {
        fitter->first[i] = value_of(request_at(fitter, i));
        any |= fitter->first[i] != 0;
    }
    if (any)
        fit_distribution(key, (struct samples){fitter->first, fitter->job_count}, kind, fitter->out);
}

static void write_shape(const struct fitter *fitter, const struct kind *kind)
{
    if (kind->count)
        text_printf(fitter->out, "nodes = %lld\n", (long long)kind->count);
    if (kind->gpus)
        text_printf(fitter->out, "gpus = %s\n", thousandths_format(kind->gpus).text);
    if (kind->cpus)
        text_printf(fitter->out, "cpus = %s\n", thousandths_format(kind->cpus).text);
    if (kind->mig_profile)
        text_printf(fitter->out, "mig = %s: %u\n", kind->mig_profile, kind->mig_count);
    if (kind->flags & REQUEST_EXCLUSIVE)
        text_printf(fitter->out, "exclusive = yes\n");
    write_unless_zero(fitter, "total_cpus", cpus_beside_total_gpus, DRAW_AMOUNT);
    write_unless_zero(fitter, "memory_gib", memory_of, DRAW_MEMORY);
    write_unless_zero(fitter, "total_memory_gib", total_memory_of, DRAW_MEMORY);
    write_unless_zero(fitter, "checkpoint", checkpoint_of, DRAW_DURATION);
}

/* ---- Words ---- */

static bool can_be_written(const char *word)
{
    return word[strcspn(word, ",():;#\r\n")] == '\0';
}

static void write_word_choice(const struct fitter *fitter, const char *key, const struct names *words)
{
    size_t *const counts = fitter->word_counts, written = 0, covered = 0;
    for (; written < MOST_WORDS; written++) {
        size_t commonest = 0;
        for (size_t word = 0; word < words->texts.count; word++)
            commonest = counts[word] > counts[commonest] ? word : commonest;
        if (!counts[commonest])
            break;
        const char *text = words->texts.items[commonest];
        if (counts[commonest] == fitter->job_count) {
            text_printf(fitter->out, "%s = %s\n", key, text);
            return;
        }
        text_printf(fitter->out, "%s%s%s: %zu", written ? "" : key, written ? ", " : " = choice(", text,
                    counts[commonest]);
        covered += counts[commonest];
        counts[commonest] = 0;
    }
    if (written)
        text_printf(fitter->out, ")\n");
    if (covered < fitter->job_count)
        text_printf(fitter->out, "; Left out of `%s`: %zu jobs with none, a rare one, or one with punctuation.\n", key,
                    fitter->job_count - covered);
}

static void write_words(const struct fitter *fitter, const char *key, size_t offset, const struct names *words)
{
    size_t named = 0;
    memset(fitter->word_counts, 0, words->texts.count * sizeof *fitter->word_counts);
    for (size_t i = 0; i < fitter->job_count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)request_at(fitter, i) + offset, sizeof word);
        if (word == NO_NAME)
            continue;
        named++;
        fitter->word_counts[word] += can_be_written(words->texts.items[word]);
    }
    if (2 * named > fitter->job_count)
        write_word_choice(fitter, key, words);
}

/* ---- The whole ---- */

static void write_kind(struct fitter *fitter, uint32_t index)
{
    const struct trace *trace = fitter->trace;
    const struct kind *kind = (const void *)fitter->kinds.texts.items[index];
    select_jobs(fitter, index);
    write_arrivals(fitter);
    write_size_and_runtime(fitter, kind);
    write_shape(fitter, kind);
    write_limits(fitter);
    if (trace->teams.texts.count > 1 || strcmp(trace->teams.texts.items[0], DEFAULT_TEAM) != 0)
        write_words(fitter, "team", offsetof(struct request, team), &trace->teams);
    write_words(fitter, "priority", offsetof(struct request, priority_class), &trace->words);
    write_words(fitter, "partition", offsetof(struct request, partition), &trace->words);
    write_words(fitter, "qos", offsetof(struct request, qos), &trace->words);
    write_words(fitter, "features", offsetof(struct request, features), &trace->words);
    write_words(fitter, "topology", offsetof(struct request, topology), &trace->words);
}

static void write_kinds(struct fitter *fitter, struct kind_total all)
{
    struct kind_total rare = {0};
    unsigned written = 0;
    text_printf(fitter->out, "; Fitted to %zu jobs over %s. Users, dependencies and trends are not modelled.\n",
                all.jobs, duration_describe(fitter->span).text);
    for (uint32_t kind = 0; kind < fitter->kinds.texts.count; kind++) {
        const struct kind_total total = fitter->totals[kind];
        if (!has_share(total, all, COMMON_SHARE)) {
            rare.jobs += total.jobs;
            rare.work += total.work;
            continue;
        }
        if (written++)
            text_printf(fitter->out, "\n[workload fitted%u]\n", written);
        else
            text_printf(fitter->out, "[workload fitted]\n");
        write_kind(fitter, kind);
    }
    if (rare.jobs)
        text_printf(fitter->out, "\n; Left out: %zu jobs of rare shapes, with %.1f%% of the work.\n", rare.jobs,
                    all.work > 0 ? 100 * rare.work / all.work : 0);
}

bool workload_fit(const struct trace *trace, struct text *out, struct error *error)
{
    const size_t jobs = trace->jobs.count, requests = trace->requests.texts.count;
    if (jobs - trace->running_at_start < FEWEST_JOBS ||
        trace->jobs.items[trace->running_at_start].submit == trace->jobs.items[jobs - 1].submit)
        return error_at(error, (struct where){trace->file, 0},
                        "a fit needs at least %d jobs, submitted at different times", FEWEST_JOBS);
    struct arena arena = {0};
    struct fitter fitter = {
        .trace = trace,
        .out = out,
        .kind_of = arena_array(&arena, requests, sizeof *fitter.kind_of),
        .totals = arena_array(&arena, 2 * requests, sizeof *fitter.totals),
        .start = trace->jobs.items[trace->running_at_start].submit,
        .jobs = arena_array(&arena, jobs, sizeof *fitter.jobs),
        .first = arena_array(&arena, jobs, sizeof *fitter.first),
        .second = arena_array(&arena, jobs, sizeof *fitter.second),
        .third = arena_array(&arena, jobs, sizeof *fitter.third),
        .word_counts = arena_array(&arena, trace->teams.texts.count + trace->words.texts.count, sizeof(size_t)),
    };
    fitter.span = trace->jobs.items[jobs - 1].submit - fitter.start;
    struct kind_total all = {0};
    const bool fitted = fitter.kind_of && fitter.totals && fitter.jobs && fitter.first && fitter.second &&
                        fitter.third && fitter.word_counts && sort_into_kinds(&fitter, &all);
    if (fitted)
        write_kinds(&fitter, all);
    names_free(&fitter.kinds);
    arena_free(&arena);
    return (fitted && !out->failed) || error_no_memory(error);
}
