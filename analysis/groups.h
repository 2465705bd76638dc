/* The ways to divide a run's jobs into named groups. Every job is in one group of each kind. */
#ifndef ANALYSIS_GROUPS_H
#define ANALYSIS_GROUPS_H

#include "analysis/job_stats.h"

enum group_kind {
    GROUP_TEAM,
    GROUP_PARTITION,
    GROUP_QOS,
    GROUP_PRIORITY,
    GROUP_SIZE,
    GROUP_INSTANCE_TYPE,
    GROUP_SIZE_RANGE, /* the exception: ranges that goals name, such as "16+", which may overlap */
    GROUP_KINDS
};

#define ALL_GROUP_KINDS ((1U << GROUP_SIZE_RANGE) - 1)

/* The group of the jobs that have no partition or QOS, or that never ran on any type. */
#define NO_GROUP "(none)"

/* The group of the jobs that name no QOS: "normal", as in Slurm; "(default)" if that depends on their account; or
 * NO_GROUP if nothing speaks of a QOS. */
const char *unnamed_qos(const struct variant *variant, const struct trace *trace);

struct group_kind_info {
    const char *name;  /* "instance_type", as in goals and files */
    const char *label; /* "instance type" */
};

extern const struct group_kind_info GROUP_KIND_INFO[GROUP_KINDS];

struct job_groups {
    struct names names;            /* priorities from the highest, sizes from the smallest, teams as in the hierarchy */
    uint32_t *of_request, *of_job; /* one of the two gives each job's group */
};

/* For any kind but GROUP_SIZE_RANGE. False when out of memory. Either way, release it with job_groups_free. */
bool job_groups_find(const struct finished_run *run, enum group_kind kind, struct job_groups *groups);
void job_groups_free(struct job_groups *groups);

static inline struct job_grouping grouping_of(const struct job_groups *groups)
{
    return (struct job_grouping){groups->of_request, groups->of_job, (uint32_t)groups->names.texts.count};
}

/* In whole GPUs or CPUs. A job's size is rounded up, but one under 1 counts as 0. */
struct size_range {
    uint32_t low, high; /* `high` is UINT32_MAX for "16+" */
};

/* Reads "8", "2-4" or "16+". */
bool size_range_parse(const char *name, struct size_range *out);
struct short_text size_range_name(struct size_range range);

/* Two groups: the jobs in the range, then the others. As job_groups_find otherwise. */
bool job_groups_by_range(const struct finished_run *run, struct size_range range, struct job_groups *groups);

/* Jobs are sized in the run's main resource, in the classes "0", "under-1", "1", "2", "3-4", "5-8", and so on. */
enum { SIZE_CLASSES = 32 };
struct short_text size_class_name(uint32_t size_class);

/* SIZE_CLASSES if no class has that name. */
uint32_t size_class_named(const char *name);

/* For reading: "5-8 GPUs", "no GPU", "priority 7". Returns `name` itself if it needs no more words. */
const char *group_title(enum group_kind kind, const char *name, uint32_t resource, struct short_text *room);

#endif
