/* Reservations, begin times, arrays and jobs in several partitions. Part of policy.h.
 *
 * The engine applies all of these under every policy, so a policy needs these calls only to plan ahead:
 *
 * - A job is SIM_JOB_BLOCKED, and is not submitted, before its begin time, while the window that it names is closed,
 * and while its array is at its limit.
 * - sim_fits(), sim_start(), sim_admit(), sim_node_room() and forecasts leave out the nodes of each window that the job
 *   would overlap if it started now. So a longer job may fit in fewer places than a shorter one of its shape.
 * - When a window is announced, opens or closes, change() is called with SIM_NONE.
 *
 * A policy with SIM_PLANS_AROUND_WINDOWS narrows the nodes itself, with the calls below. For it, sim_node_room() and
 * forecasts know nothing of windows and cover all of a job's partitions, and change() is called only for announcements.
 * Its starts are still checked.
 *
 * A [reservation] section is called a window here, to tell it from the reservations of backfilling. */
#ifndef SIMCLUSTER_CALENDAR_H
#define SIMCLUSTER_CALENDAR_H

#include "node_set.h"

struct sim;

/* Whether the run has windows or jobs in several partitions, so that where a job fits depends on its length. */
bool sim_fit_depends_on_length(const struct sim *sim);

/* Whether withdraw() can be called in this run. */
bool sim_may_withdraw(const struct sim *sim);

/* ---- Windows ---- */

/* It holds its nodes from `start` to just before `start + duration`. The engine owns it, and it may grow. */
struct sim_window {
    const char *name;
    sim_time start; /* of its first occurrence; below 0 if that began before the run */
    sim_time duration;
    sim_time every;     /* 0 if it does not repeat */
    sim_time announced; /* before then it holds no job back, and the calls below leave it out */
    const sim_node_word *nodes;
    uint32_t node_count;
    bool maintenance; /* no job may name it */
    bool lists_nodes; /* false if it has all nodes because the scenario lists none */
};

uint32_t sim_window_count(const struct sim *sim);
const struct sim_window *sim_window(const struct sim *sim, uint32_t window);

/* The start of the occurrence that is open at `at`, or else of the next one; SIM_NEVER if all are over. */
static inline sim_time sim_window_start(const struct sim_window *window, sim_time at)
{
    const sim_time past_end = at - window->start - window->duration;
    if (past_end < 0)
        return window->start;
    return window->every ? window->start + (past_end / window->every + 1) * window->every : SIM_NEVER;
}

/* The windows with an occurrence that starts before `until` and ends after `from`. Valid until the next call that
 * concerns windows or room. */
const uint32_t *sim_windows_between(struct sim *sim, sim_time from, sim_time until, uint32_t *count);

/* The earliest end of an occurrence of any window that is later than `after`, or SIM_NEVER. */
sim_time sim_next_window_end(const struct sim *sim, sim_time after);

/* ---- Jobs ---- */

/* The window that the job names, or SIM_NONE. It runs only on that window's nodes, and is due to be killed when the
 * window closes. */
uint32_t sim_job_window(const struct sim *sim, sim_job job);

/* How long the engine expects the job to hold nodes: its limit, or else the rest of its work on its slowest nodes. */
sim_time sim_job_length(const struct sim *sim, sim_job job);

/* The partitions that could hold the job, in the order that it lists them. The first is sim_job_info().partition. It
 * runs in one of them, and not in one whose max_time is below its limit. Its shape covers the nodes of all of them. */
const uint32_t *sim_job_partitions(const struct sim *sim, sim_job job, uint32_t *count);

/* The nodes that windows leave to the job if it holds them from `at` for `length`, within the partition at that
 * position of sim_job_partitions(). NULL stands for all nodes that its shape can use. The set lasts as long as the
 * run, and equal sets have one address. */
const sim_node_word *sim_job_allowed_nodes(struct sim *sim, sim_job job, uint32_t position, sim_time at,
                                           sim_time length);

/* The earliest time after `at` at which that set can gain nodes, or the job stops insisting on one domain; or
 * SIM_NEVER. */
sim_time sim_job_next_opening(struct sim *sim, sim_job job, sim_time at, sim_time length);

/* Moves the forecast to the first time from `from` to just before `until` at which its job would fit, given the
 * windows and the jobs that have been taken away. Returns that time, or SIM_NEVER. */
sim_time sim_forecast_first_fit(struct sim *sim, sim_time from, sim_time until);

/* Its begin time, or its submit time if it has none. */
sim_time sim_job_eligible(const struct sim *sim, sim_job job);

/* When it is withdrawn if it is still pending, or SIM_NEVER. */
sim_time sim_job_cancel_time(const struct sim *sim, sim_job job);

/* The job's array, below sim_array_count(), or SIM_NONE; and the most tasks that may run at once, or 0 for any. */
uint32_t sim_array_count(const struct sim *sim);
uint32_t sim_job_array(const struct sim *sim, sim_job job);
uint32_t sim_job_array_limit(const struct sim *sim, sim_job job);

/* What blocks a job. In submit(), it is what blocked the job until this instant, if anything did. */
enum sim_block { SIM_BLOCK_NONE, SIM_BLOCK_DEPENDENCY, SIM_BLOCK_BEGIN, SIM_BLOCK_WINDOW, SIM_BLOCK_ARRAY };
enum sim_block sim_job_block(const struct sim *sim, sim_job job);

#endif
