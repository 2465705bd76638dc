#include "analysis/story.h"
#include "cli/chosen_run.h"
#include "cli/commands.h"

#include <string.h>

static struct records *watch_job(const struct loaded_variant *loaded, const sim_job *job, struct run_request *request,
                                 struct error *error)
{
    *request = loaded_variant_run_request(loaded);
    request->details = DETAIL_CAUSES | DETAIL_ATTEMPTS;
    request->watched = job;
    return run_simulate(request, error);
}

static int explain_job(const struct invocation *invocation, const struct loaded_variant *loaded, sim_job job)
{
    struct error error;
    struct run_request request;
    struct records *records = watch_job(loaded, &job, &request, &error);
    if (!records)
        return print_error(&error);
    struct text text = {0};
    story_tell(&request, records, option_value(invocation, "all"), &text);
    const int status = print_text(&text);
    text_free(&text);
    records_destroy(records);
    return status;
}

static int explain_longest_wait(const struct invocation *invocation, const struct loaded_variant *loaded)
{
    struct error error;
    const struct run_request request = loaded_variant_run_request(loaded);
    struct records *records = run_simulate(&request, &error);
    if (!records)
        return print_error(&error);
    sim_job longest = 0;
    for (sim_job job = 1; job < loaded->trace->jobs.count; job++)
        longest = records->jobs[job].wait > records->jobs[longest].wait ? job : longest;
    records_destroy(records);
    return explain_job(invocation, loaded, longest);
}

/* An id may repeat, as after a requeue in Slurm's history; then each of its jobs is told. */
static int explain_jobs_named(const struct invocation *invocation, const struct loaded_variant *loaded, const char *id)
{
    const struct trace *trace = loaded->trace;
    struct short_text scratch, last;
    bool found = false;
    for (sim_job job = 0; job < trace->jobs.count; job++) {
        if (strcmp(trace_job_id(trace, job, &scratch), id) != 0)
            continue;
        if (found)
            putchar('\n');
        found = true;
        const int status = explain_job(invocation, loaded, job);
        if (status != EXIT_DONE)
            return status;
    }
    if (found)
        return EXIT_DONE;
    struct error error;
    error_at(&error, (struct where){trace->file ? trace->file : invocation->source.path, 0},
             "no job has the id \"%s\"; the first is %s and the last %s%s", id, trace_job_id(trace, 0, &scratch),
             trace_job_id(trace, (sim_job)trace->jobs.count - 1, &last),
             trace_skipped_rows(trace) ? ", and `simcluster check` counts the rows that were skipped" : "");
    return print_error(&error);
}

static int explain_subject(const struct invocation *invocation, const struct loaded_variant *loaded)
{
    if (!loaded->trace->jobs.count) {
        struct error error;
        error_at(&error, (struct where){invocation->source.path, 0}, "the scenario has no job to explain");
        return print_error(&error);
    }
    return invocation->operand_count > 1 ? explain_jobs_named(invocation, loaded, invocation->operands[1])
                                         : explain_longest_wait(invocation, loaded);
}

static int run_explain(const struct invocation *invocation)
{
    struct error error;
    struct loaded_variant loaded;
    if (!load_chosen_run(invocation, &loaded, &error))
        return print_error(&error);
    const int status = explain_subject(invocation, &loaded);
    loaded_variant_free(&loaded);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "SCENARIO.ini [JOB]",
    .summary = "tell why a job waited, in time order",
    .help = "Runs one variant and tells a job's story: each stretch of its wait with the cause and the numbers\n"
            "behind it, its starts and evictions, and its end. JOB is an id as in jobs.csv; without one, the job\n"
            "that waited longest is told.\n"
            "\n"
            "examples:\n"
            "  simcluster explain scenarios/fairshare.ini\n"
            "  simcluster explain site.ini 48213 --variant shorter-half-life\n",
    .options =
        (const struct command_option[]){
            {.name = "all", .help = "leave nothing out of a long story"},
            REPLICATION_OPTION,
            {0},
        },
    .least_operands = 1,
    .most_operands = 2,
    .scenario_operand = 1,
    .run = run_explain,
};
