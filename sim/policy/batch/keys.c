#include "policy/batch/keys.h"

// clang-format off
/* In the order of enum order_rule. */
#define ORDER_RULES "submit, priority, shortest, smallest, largest, weighted"

#define QUEUE_KEYS \
    {"scheduler", "order", SIM_KEY_CHOICE, .fallback = "submit", .choices = ORDER_RULES, \
     .help = "The order of the queue under fcfs, easy and conservative"}, \
    {"scheduler", "age_weight", SIM_KEY_NUMBER, .fallback = "1", .low = 0, .high = 1e9, \
     .help = "In the weighted order, the points for each hour since a job was submitted"}, \
    {"scheduler", "size_weight", SIM_KEY_NUMBER, .fallback = "0", .low = -1e9, .high = 1e9, \
     .help = "In the weighted order, the points for a job as large as the cluster; below 0, small jobs gain"}, \
    {"scheduler", "expansion_weight", SIM_KEY_NUMBER, .fallback = "0", .low = 0, .high = 1e9, \
     .help = "In the weighted order, the points for a job that is as old as its time limit"}, \
    {"scheduler", "past_use_weight", SIM_KEY_NUMBER, .fallback = "0", .low = 0, .high = 1e9, \
     .help = "In the weighted order, the points that a user loses for having had all of the recent use"}, \
    {"scheduler", "past_use_half_life", SIM_KEY_DURATION, .fallback = "7d", .low = 1000, .high = 1e13, \
     .help = "In the weighted order, the time after which past use counts half"}, \
    {"scheduler", "max_jobs_per_user", SIM_KEY_INTEGER, .low = 1, .high = 1e9, \
     .help = "Under fcfs, easy and conservative, the most jobs that one user may run at once"}, \
    {"scheduler", "max_cpus_per_user", SIM_KEY_NUMBER, .low = 0.001, .high = 1e12, \
     .help = "The same for CPUs; a larger job may still run as its user's only job"}, \
    {"scheduler", "max_gpus_per_user", SIM_KEY_NUMBER, .low = 0.001, .high = 1e12, \
     .help = "The same for GPUs"}

#define BACKFILL_KEYS \
    {"scheduler", "backfill_order", SIM_KEY_CHOICE, .choices = ORDER_RULES, \
     .help = "Under easy and conservative, the order in which jobs are tried for backfilling; default: as the queue"}

const struct sim_key fcfs_keys[] = {QUEUE_KEYS, {0}};
const struct sim_key conservative_keys[] = {QUEUE_KEYS, BACKFILL_KEYS, {0}};
const struct sim_key easy_keys[] = {
    QUEUE_KEYS,
    BACKFILL_KEYS,
    {"scheduler", "head_reservation", SIM_KEY_BOOLEAN, .fallback = "yes",
     .help = "Under easy, whether the first job of the queue is protected; with no, every job that fits starts"},
    {0},
};
// clang-format on
