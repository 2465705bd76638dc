#include "study/progress.h"

enum { LONG_QUEUE = 1000 };

struct tracked_run {
    struct study_progress *progress;
    const struct task *task;
    double job_count, done;
    struct queue_trend trend;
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

static uint32_t waiting_of(struct run_progress jobs)
{
    return jobs.arrived > jobs.running + jobs.ended ? jobs.arrived - jobs.running - jobs.ended : 0;
}

bool queue_keeps_growing(struct queue_trend *trend, struct run_progress jobs)
{
    const uint32_t waiting = waiting_of(jobs);
    if (jobs.arrived / 2 >= trend->arrived) {
        const bool grew = trend->waiting && waiting >= trend->waiting + trend->waiting / 2;
        *trend = (struct queue_trend){jobs.arrived, waiting, grew ? trend->growths + 1 : 0};
    }
    return trend->growths >= 2 && waiting >= LONG_QUEUE && waiting >= trend->waiting;
}

static bool hear_engine(void *context, struct run_progress jobs)
{
    struct tracked_run *run = context;
    struct study_progress *progress = run->progress;
    if (progress->listener.hear_of_growing_queue && queue_keeps_growing(&run->trend, jobs)) {
        pthread_mutex_lock(&progress->lock);
        progress->listener.hear_of_growing_queue(progress->listener.context, waiting_of(jobs));
        pthread_mutex_unlock(&progress->lock);
    }
    return advance_to(run, jobs.ended ? jobs.ended / run->job_count : 0);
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
