#include "study/progress.h"

struct tracked_run {
    struct study_progress *progress;
    const struct task *task;
    double job_count, done;
};

static bool advance_to(struct tracked_run *run, double done)
{
    struct study_progress *progress = run->progress;
    pthread_mutex_lock(&progress->lock);
    progress->runs_done += done - run->done;
    if (!progress->stopped && progress->listener.hear)
        progress->stopped =
            !progress->listener.hear(progress->listener.context, progress->runs_done, progress->run_count);
    const bool goes_on = !progress->stopped;
    pthread_mutex_unlock(&progress->lock);
    run->done = done;
    return goes_on && task_is_wanted(run->task);
}

static bool hear_engine(void *context, uint32_t jobs_ended)
{
    struct tracked_run *run = context;
    return advance_to(run, jobs_ended ? jobs_ended / run->job_count : 0);
}

struct records *progress_simulate(struct study_progress *progress, const struct task *task, struct run_request request,
                                  struct error *error)
{
    struct tracked_run run = {.progress = progress, .task = task, .job_count = (double)request.trace->jobs.count};
    request.progress = hear_engine;
    request.context = &run;
    struct records *records = advance_to(&run, 0) ? run_simulate(&request, error) : NULL;
    if (!advance_to(&run, records ? 1 : run.done) && !records)
        error_system(error, "stopped before the end");
    return records;
}
