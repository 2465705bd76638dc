/* All that a comparison needs from one run. It borrows nothing, and stored_summary.h puts it in a file. */
#ifndef ANALYSIS_RUN_SUMMARY_H
#define ANALYSIS_RUN_SUMMARY_H

#include "analysis/groups.h"
#include "analysis/measures.h"
#include "analysis/named_arrays.h"

struct group_summary {
    const char *name;
    struct measures measures;
};

/* For the VECTOR macros. */
struct group_list {
    struct group_summary *items;
    size_t count, room;
};

/* The times of the measures from MEASURE_STARTED_WITHIN on. */
struct start_limits {
    sim_time of[MOST_START_LIMITS];
    uint32_t count;
};

enum summary_flag {
    SUMMARY_USES_QUOTAS = 1,
    SUMMARY_MAY_BORROW = 2,  /* some team is allowed to borrow, and there is something on offer */
    SUMMARY_SHOWS_BILLS = 4, /* the scenario names a chargeback rule */
};

/* A double holds that many exactly. */
#define SETUP_BITS ((UINT64_C(1) << 52) - 1)

struct run_summary {
    uint64_t setup; /* a hash of the jobs, nodes and quotas, to find variants that differ only in how they share */
    uint32_t replication;
    uint32_t resource;       /* SIM_GPU, or SIM_CPU if no job asks for a GPU */
    uint32_t flags;          /* enum summary_flag */
    uint32_t kinds_left_out; /* a bit for each kind that has too many groups to measure */
    struct start_limits start_limits;
    struct measures overall;
    struct group_list groups[GROUP_KINDS]; /* teams are as in the variant's hierarchy */
    struct named_arrays charts;            /* see chart_data.h; empty unless asked for */
    struct arena arena;
};

enum { MOST_SIZE_RANGES = 16 };

/* What is wanted beside the measures of the run and its teams. Starts zeroed; metric_request adds what a goal needs. */
struct summary_request {
    bool charts;          /* for report.html: ask on the first replication of each named variant */
    bool all_groups;      /* every kind */
    unsigned named_kinds; /* a bit for each kind that a goal names */
    unsigned details;     /* enum detail: what the run must record for the goals */
    struct start_limits start_limits;
    struct size_range size_ranges[MOST_SIZE_RANGES];
    uint32_t size_range_count;
};

/* What a run must have recorded for its charts. */
enum { CHART_DETAILS = DETAIL_CAUSES | DETAIL_TIMELINE | DETAIL_BORROWING };

/* `warnings` may be NULL. Each returns NULL when out of memory. The second has no groups, and no measure is known. */
struct run_summary *summary_create(const struct finished_run *run, const struct summary_request *request,
                                   struct warnings *warnings);
struct run_summary *summary_create_empty(void);
struct run_summary *summary_copy_without_groups(const struct run_summary *summary);
void summary_destroy(struct run_summary *summary); /* accepts NULL */

/* The new group's measures, all unknown; the pointer holds until the next is added. NULL when out of memory. */
struct measures *summary_add_group(struct run_summary *summary, enum group_kind kind, const char *name);

/* NULL if there is none. */
const struct measures *summary_find_group(const struct run_summary *summary, enum group_kind kind, const char *name);

/* About how much memory it holds. */
size_t summary_bytes(const struct run_summary *summary);

#endif
