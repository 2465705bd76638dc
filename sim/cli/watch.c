#include "cli/watch.h"

#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const double TERMINAL_DELAY = 1, TERMINAL_INTERVAL = 0.25, LOG_INTERVAL = 10;

static atomic_int caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

static void print_progress(struct watch *watch, double runs_done, size_t run_count, double elapsed)
{
    fprintf(stderr, "%s%3.0f%%", watch->on_terminal ? "\r\033[K" : "", 100 * runs_done / (double)run_count);
    if (run_count > 1)
        fprintf(stderr, ", %.0f of %zu runs", runs_done, run_count);
    if (runs_done > watch->runs_at_first) {
        const double left = elapsed * ((double)run_count - runs_done) / (runs_done - watch->runs_at_first);
        fprintf(stderr, ", about %s left", duration_describe(((int64_t)left + 1) * SIM_SECOND).text);
    }
    if (watch->growing_queue)
        fprintf(stderr, "; slowing down, as the queue keeps growing (%u jobs)", watch->growing_queue);
    watch->growing_queue = 0;
    if (!watch->on_terminal)
        fputc('\n', stderr);
    watch->has_line = watch->on_terminal;
}

static bool hear(void *context, double runs_done, size_t run_count)
{
    struct watch *watch = context;
    const double now = omp_get_wtime();
    if (watch->runs_at_first < 0)
        watch->runs_at_first = runs_done;
    if (!watch->quiet && now >= watch->next_report) {
        print_progress(watch, runs_done, run_count, now - watch->began);
        watch->next_report = now + (watch->on_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL);
    }
    return !caught_signal;
}

static void hear_of_growing_queue(void *context, uint32_t waiting)
{
    struct watch *watch = context;
    watch->growing_queue = waiting;
}

struct progress_listener watch_begin(struct watch *watch, bool quiet)
{
    *watch = (struct watch){
        .quiet = quiet, .on_terminal = isatty(STDERR_FILENO), .began = omp_get_wtime(), .runs_at_first = -1};
    watch->next_report = watch->began + (watch->on_terminal ? TERMINAL_DELAY : LOG_INTERVAL);

    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction once = {.sa_handler = note_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct sigaction before;
        /* One that nohup has turned off stays off. */
        if (sigaction(stops[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stops[i], &once, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    return (struct progress_listener){.hear = hear, .context = watch, .hear_of_growing_queue = hear_of_growing_queue};
}

void watch_end(struct watch *watch)
{
    if (watch->has_line)
        fputs("\r\033[K", stderr);
    watch->has_line = false;
}

void watch_pass_signal_on(void)
{
    if (caught_signal) {
        fflush(stdout);
        raise(caught_signal);
    }
}
