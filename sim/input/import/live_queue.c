#include "input/import/live_queue.h"

#include "input/import/history.h"
#include "model/trace_past.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* A history with fewer jobs says too little of runtimes. */
enum { QUANTILES = 50, FEWEST_JOBS = 10 };
#define REPLICATIONS "10"

/* Listings that were taken this close together show one queue. */
enum { SAME_INSTANT_SECONDS = 60 };

static const struct override WHOLE_QUEUE = {.path = "trace.replay", .value = "queue"};

struct live_queue {
    const char *path;
    struct trace *trace;
    struct warnings warnings;
};

static void queue_free(struct live_queue *queue)
{
    trace_destroy(queue->trace);
    warnings_free(&queue->warnings);
}

static bool read_queue(struct importer *importer, const char *path, const struct override *keys, size_t key_count,
                       struct live_queue *out)
{
    struct error error = {0};
    *out = (struct live_queue){.path = path};
    out->trace = import_failed(importer) ? NULL : history_read(importer, path, keys, key_count, &out->warnings, &error);
    if (!out->trace && !import_failed(importer))
        *importer->error = error;
    return out->trace;
}

/* scontrol and the JSON give a job's age and whole request, and squeue's table does not. */
static int rank_of(const struct source *source)
{
    return source->text.text[0] == 'J' && source->text.text[1] == 'o' ? 2 : source->text.text[0] == '{';
}

/* Sets *instant to the latest time that any listing shows. */
static struct live_queue choose_listing(struct importer *importer, const struct source *queues, size_t count,
                                        int64_t *instant)
{
    struct live_queue best = {0}, next = {0};
    int best_rank = 0;
    for (size_t i = 0;
         i < count && !import_failed(importer) && read_queue(importer, queues[i].path, &WHOLE_QUEUE, 1, &next); i++) {
        const int64_t later = best.trace ? next.trace->epoch - best.trace->epoch : INT64_MAX;
        *instant = next.trace->epoch > *instant ? next.trace->epoch : *instant;
        if (later > SAME_INSTANT_SECONDS || (later >= -SAME_INSTANT_SECONDS && rank_of(&queues[i]) > best_rank)) {
            const struct live_queue beaten = best;
            best = next;
            next = beaten;
            best_rank = rank_of(&queues[i]);
        }
        queue_free(&next);
        next = (struct live_queue){0};
    }
    queue_free(&next);
    return best;
}

/* ---- For a history ---- */

static void correct_job(struct importer *importer, const struct trace *queue, sim_job job, const char *id,
                        sim_job recorded)
{
    const struct trace *history = importer->trace;
    const struct where where = {import_printf(importer, "%s", queue->file), queue->jobs.items[job].line};
    const char *partitions = trace_word(queue, trace_request(queue, queue->jobs.items[job].request)->partition);
    const char *shown = trace_word(history, trace_request(history, history->jobs.items[recorded].request)->partition);
    const struct job_terms terms = trace_terms(queue, job);
    if (partitions && strchr(partitions, '|') && (!shown || !strchr(shown, '|')))
        history_correct(importer, id, "partition", partitions, where);
    if (terms.array_limit && !trace_terms(history, recorded).array_limit)
        history_correct(importer, queue->arrays.texts.items[terms.array], "array_limit",
                        import_printf(importer, "%u", terms.array_limit), where);
}

/* sacct forgets a job's other partitions and an array's limit. A queue has them for the jobs that were in it. */
static void add_to_history(struct importer *importer, const struct trace *queue)
{
    struct names ids = {0};
    struct short_text scratch;
    VECTOR(sim_job) jobs = {0};
    for (sim_job job = 0; job < queue->jobs.count && !import_failed(importer); job++) {
        const char *id = trace_job_id(queue, job, &scratch);
        const uint32_t index = names_intern(&ids, id, strlen(id));
        import_allocated(importer, index != NO_NAME && (index < jobs.count || VECTOR_PUSH(jobs, job)));
    }
    for (sim_job job = 0; importer->jobs_are_slurms && job < importer->trace->jobs.count && !import_failed(importer);
         job++) {
        const char *id = trace_job_id(importer->trace, job, &scratch);
        const uint32_t index = names_find(&ids, id, strlen(id));
        if (index < jobs.count)
            correct_job(importer, queue, jobs.items[index], id, job);
    }
    names_free(&ids);
    VECTOR_FREE(jobs);
}

/* ---- As the trace ---- */

/* The runtimes of the history's jobs, as shares of their limits or in seconds. A job that had not ended has neither. */
static size_t list_runtimes(const struct trace *history, bool as_ratios, double *out)
{
    sim_time latest = 0;
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (sim_job index = history->running_at_start; index < history->jobs.count; index++) {
            const struct job *job = &history->jobs.items[index];
            const sim_time wait = history->recorded_waits.count ? history->recorded_waits.items[index] : -1;
            const sim_time end = job->submit + wait + job->runtime;
            latest = wait >= 0 && end > latest ? end : latest;
            const bool never_ran = trace_terms(history, index).cancel_delay != SIM_NEVER && !job->runtime;
            if (pass && !never_ran && (wait < 0 || end < latest) && (!as_ratios || job->time_limit != SIM_NEVER))
                out[count++] = as_ratios ? fmin((double)job->runtime / (double)job->time_limit, 1)
                                         : (double)job->runtime / SIM_SECOND;
        }
    return count;
}

/* Returns whether the history has enough jobs. */
static bool write_quantiles(struct importer *importer, const char *key, bool as_ratios)
{
    const struct where where = {importer->trace_path, 0};
    double *values = arena_array(&importer->arena, importer->trace->jobs.count, sizeof *values);
    const size_t count = import_allocated(importer, values) ? list_runtimes(importer->trace, as_ratios, values) : 0;
    if (count < FEWEST_JOBS)
        return false;
    struct text list = {0};
    const size_t shown = count < QUANTILES ? count : QUANTILES;
    gsl_sort(values, 1, count);
    for (size_t i = 0; i < shown; i++)
        text_printf(&list, "%s%.*f", i ? ", " : "", as_ratios ? 4 : 0, values[(2 * i + 1) * count / (2 * shown)]);
    outline_replace(&importer->outline, import_section(importer, "trace", "", where), key, where,
                    import_keep(importer, &list));
    import_note(importer, NOTE_ASSUMED, where,
                "the runtimes of jobs %s are drawn from those of the %zu jobs of the history%s",
                as_ratios ? "with a limit" : "without a limit", count, as_ratios ? ", as shares of their limits" : "");
    return true;
}

/* Returns whether jobs without a limit get their runtimes from the history. */
static bool choose_runtimes(struct importer *importer, const struct trace *queue, struct where where)
{
    bool some_limited = false, some_unlimited = false;
    for (size_t i = 0; i < queue->jobs.count; i++)
        *(queue->jobs.items[i].time_limit == SIM_NEVER ? &some_unlimited : &some_limited) = true;
    const bool has_ratios = some_limited && importer->trace && write_quantiles(importer, "runtime_ratios", true);
    const bool has_samples = some_unlimited && importer->trace && write_quantiles(importer, "runtime_samples", false);
    if (has_ratios || has_samples)
        outline_default(&importer->outline, import_section(importer, "scenario", "", where), "replications", where,
                        REPLICATIONS);
    if (some_limited && !has_ratios)
        import_note(importer, NOTE_ASSUMED, where,
                    "there is no history of runtimes, so each job runs up to its limit, and the backlog clears later "
                    "than it really will");
    return has_samples;
}

static const char *instant_text(struct importer *importer, int64_t instant)
{
    const time_t seconds = instant;
    struct short_text date = {""};
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return import_printf(importer, "%s", date.text);
}

static void start_from(struct importer *importer, struct live_queue *queue, int64_t instant)
{
    const struct where where = {queue->path, 0};
    const char *date = instant_text(importer, instant);
    if (!queue->trace->jobs.count) {
        fail_at(importer->error, where, "no job runs or waits in this file, so there is no queue to start from");
        return;
    }
    const struct override keys[] = {
        WHOLE_QUEUE, {.path = "trace.history_start", .value = date}, {.path = "trace.runtime_samples", .value = "1"}};
    const size_t key_count = choose_runtimes(importer, queue->trace, where) ? 3 : 2;
    queue_free(queue);
    if (!read_queue(importer, where.file, keys, key_count, queue))
        return;
    history_adopt(importer, where.file, queue->trace, &queue->warnings);
    queue->trace = NULL;
    importer->starts_from_queue = true;
    struct outline_section *section = import_section(importer, "trace", "", where);
    outline_replace(&importer->outline, section, "replay", where, "queue");
    outline_replace(&importer->outline, section, "history_start", where, date);
    import_note(importer, NOTE_ASSUMED, where,
                "time 0 is %s, the latest time that the queue shows, when %u jobs run and %zu wait; no new job arrives "
                "unless a [workload] adds some",
                date, importer->trace->running_at_start,
                importer->trace->jobs.count - importer->trace->running_at_start);
}

void live_queue_choose(struct importer *importer, const struct source *queues, size_t count)
{
    const bool from_now = importer->request->from_now;
    int64_t instant = 0;
    struct live_queue queue = choose_listing(importer, queues, count, &instant);
    if (from_now && !count && importer->trace && read_queue(importer, importer->trace_path, &WHOLE_QUEUE, 1, &queue))
        instant = queue.trace->epoch;
    const bool is_queue = !import_failed(importer) && queue.trace &&
                          (count || !queue.trace->jobs.count || trace_past(queue.trace, 0).flags);
    if (is_queue && (from_now || !importer->trace)) {
        importer->jobs_are_slurms |= count > 0;
        start_from(importer, &queue, instant);
    } else if (from_now) {
        fail_at(importer->error, (struct where){0},
                "--now needs a queue: `scontrol show job`, `squeue -o %%all`, `squeue --json`, a `sacct` export or "
                "Kueue's Workloads");
    } else if (is_queue) {
        add_to_history(importer, queue.trace);
        import_note(importer, NOTE_ASSUMED, (struct where){queue.path, 0},
                    "the history is replayed, and the queue only adds what it knows of the history's jobs; `import "
                    "--now` starts from the queue");
    }
    queue_free(&queue);
}
