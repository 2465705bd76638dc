#include "study/publish.h"
#include "study/shard.h"
#include "study/spool.h"

struct runner {
    struct study *study;
    const struct study_options *options;
    struct spool spool;
    struct study_progress progress;
};

/* What a run hands to the collector: its entry, and the rows that could not go straight to their files. */
struct run_output {
    struct journal_entry entry;
    struct {
        char *bytes;
        size_t size;
    } rows[REPORT_COUNT];
};

static void release_product(void *pointer)
{
    struct run_output *product = pointer;
    journal_entry_free(&product->entry);
    for (enum report report = 0; report < REPORT_COUNT; report++)
        free(product->rows[report].bytes);
    free(product);
}

static bool write_rows(const struct runner *runner, struct task *task, enum report report,
                       const struct finished_run *run, struct run_output *product, struct error *error)
{
    if (task_has_turn(task))
        return report_write_rows(report, run, runner->spool.files[report]) ||
               spool_write_failed(&runner->spool, report, error);
    FILE *memory = open_memstream(&product->rows[report].bytes, &product->rows[report].size);
    if (!memory)
        return error_no_memory(error);
    const bool written = report_write_rows(report, run, memory);
    const bool closed = fclose(memory) == 0 && product->rows[report].bytes;
    task->bytes += product->rows[report].size;
    return (written && closed) || error_no_memory(error);
}

static void list_warnings(const struct warnings *warnings, const char *variant, struct text *out)
{
    for (size_t i = 0; i < warnings->count; i++)
        text_printf(out, "%s%s%s\n", variant ? variant : "", variant ? ": " : "", warnings->lines[i]);
}

static bool summarize_run(const struct study *study, struct finished_run *run, bool charted,
                          struct journal_entry *entry, struct error *error)
{
    struct warnings warnings = {0};
    const struct outputs chosen = study->request.outputs;
    struct summary_request request = study->measured;
    request.charts = charted;
    /* The findings of a comparison name the group that loses most, whichever files are written. */
    request.all_groups = study->plan.compared.variant_count > 1 || outputs_have(chosen, OUTPUT_GROUPS) ||
                         outputs_have(chosen, OUTPUT_PAGE);
    run->summary = entry->summary = summary_create(run, &request, &warnings);
    list_warnings(&run->records->warnings, study->plan.compared.variant_count > 1 ? run->variant->name : NULL,
                  &entry->warnings);
    list_warnings(&warnings, NULL, &entry->warnings);
    warnings_free(&warnings);
    return (entry->summary && !entry->warnings.failed) || error_no_memory(error);
}

static bool simulate(struct runner *runner, struct task *task, struct run_request request, struct outputs outputs,
                     struct run_output *product, struct error *error)
{
    request.details = outputs_details(outputs) | runner->study->measured.details;
    /* The page compares what topology costs over all replications. */
    if (request.variant->topology.domain_count && outputs_have(runner->study->request.outputs, OUTPUT_PAGE))
        request.details |= measure_details(MEASURE_TOPOLOGY_WAIT_MEAN) | measure_details(MEASURE_SPANNING_SHARE);
    struct records *records = progress_simulate(&runner->progress, task, request, error);
    struct finished_run run = {request.variant, request.trace, records, request.replication, NULL};
    bool done =
        records && summarize_run(runner->study, &run, outputs_have(outputs, OUTPUT_PAGE), &product->entry, error);
    if (done) {
        task->bytes = summary_bytes(run.summary);
        if (runner->options->observe)
            runner->options->observe(runner->options->context, &run);
    }
    for (enum report report = 0; done && report < REPORT_COUNT; report++)
        done = !outputs_have(outputs, report) || write_rows(runner, task, report, &run, product, error);
    records_destroy(records);
    return done;
}

static void *work(void *context, struct task *task, struct error *error)
{
    struct runner *runner = context;
    struct study *study = runner->study;
    struct run_output *product = calloc(1, sizeof *product);
    if (!product) {
        error_no_memory(error);
        return NULL;
    }
    const struct planned_run run = study_run_at(study, study->runs_resumed + task->index);
    const struct outputs outputs = runner->spool.folder
                                       ? outputs_of_run(study->request.outputs, run_is_leading(&study->plan, run))
                                       : (struct outputs){0};
    struct run_jobs jobs = {0};
    struct variant *variant = plan_resolve(&study->plan, run.variant, NULL, error);
    const bool done =
        variant && trace_cache_jobs(&study->trace_cache, variant, run.replication, &jobs, error) &&
        simulate(runner, task,
                 (struct run_request){.variant = variant, .trace = jobs.trace, .replication = run.replication}, outputs,
                 product, error);
    variant_destroy(variant);
    trace_destroy(jobs.derived);
    if (done)
        return product;
    release_product(product);
    return NULL;
}

static bool collect(void *context, size_t index, void *pointer, struct error *error)
{
    (void)index;
    struct runner *runner = context;
    struct run_output *product = pointer;
    for (enum report report = 0; report < REPORT_COUNT; report++)
        if (product->rows[report].size &&
            fwrite(product->rows[report].bytes, product->rows[report].size, 1, runner->spool.files[report]) != 1)
            return spool_write_failed(&runner->spool, report, error);
    return (!runner->spool.folder || spool_end_run(&runner->spool, &product->entry, error)) &&
           study_take_run(runner->study, &product->entry, error);
}

static bool run_the_rest(struct runner *runner, struct error *error)
{
    struct study *study = runner->study;
    study->runs_resumed = study->runs_done;
    runner->progress = (struct study_progress){.lock = PTHREAD_MUTEX_INITIALIZER,
                                               .listener = runner->options->listener,
                                               .runs_done = (double)study->runs_done,
                                               .run_count = study_run_count(study)};
    const struct stages stages = {.work = work, .collect = collect, .release = release_product, .context = runner};
    return pipeline_run(&stages, study_run_count(study) - study->runs_done, runner->options->threads, error);
}

static bool run_into_folder(struct runner *runner, struct folder *folder, struct error *error)
{
    struct study *study = runner->study;
    bool is_finished;
    if (!shard_check_folder(study, folder, &is_finished, error) || !publish_claim(study, folder, error))
        return false;
    if (is_finished) {
        study->runs_done = study->runs_resumed = study_run_count(study);
        return true;
    }
    const bool resumes = study->plan.run_count > 1 && !runner->options->observe;
    const struct run_sink sink = {.take = resumes ? study_take_run : NULL, .context = study};
    runner->spool = (struct spool){.folder = folder, .share = study->share};
    const bool done = spool_open(&runner->spool, study->request.outputs, sink, error) && run_the_rest(runner, error);
    struct error later;
    return spool_close(&runner->spool, done ? error : &later) && done && publish(study, folder, error);
}

bool study_run(struct study *study, const struct study_options *options, struct error *error)
{
    struct runner runner = {.study = study, .options = options};
    if (!options->folder)
        return run_the_rest(&runner, error);
    struct folder *folder = folder_open(options->folder, error);
    const bool done = folder && run_into_folder(&runner, folder, error);
    study->can_resume = !done && study->runs_done && study->plan.run_count > 1;
    folder_close(folder, study->can_resume || (!done && !runner.spool.folder));
    return done;
}
