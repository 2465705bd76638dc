/* All that a comparison needs from one run, in one block of plain bytes with no pointers. To store it, write its
 * `size` bytes; to load it, read them into memory from malloc and call summary_is_sound. Release it with free. */
#ifndef ANALYSIS_RUN_SUMMARY_H
#define ANALYSIS_RUN_SUMMARY_H

#include "analysis/chart_data.h"
#include "analysis/measures.h"

struct summary_team {
    uint64_t name; /* see summary_team_name */
    struct measures measures;
};

struct run_summary {
    uint64_t size;   /* of the whole block, in bytes */
    uint64_t charts; /* where its charts begins, or 0 */
    uint64_t setup;  /* a hash of the jobs, nodes and quotas, to find variants that differ only in how they share */
    uint32_t replication;
    uint32_t team_count;
    uint32_t resource; /* SIM_GPU, or SIM_CPU if no job asks for a GPU */
    uint32_t flags;    /* enum summary_flag */
    struct measures overall;
    struct summary_team teams[]; /* as in the variant's hierarchy */
};

enum summary_flag {
    SUMMARY_USES_QUOTAS = 1,
    SUMMARY_MAY_BORROW = 2, /* some team is allowed to borrow, and there is something on offer */
};

/* What a charted run must have recorded. */
enum { CHART_DETAILS = DETAIL_CAUSES | DETAIL_TIMELINE | DETAIL_BORROWING };

/* `charted` adds some 60 KB for the charts of report.html: ask for it on the first replication of each named variant
 * when that report is wanted. Warns of unknown prices; `warnings` may be NULL. NULL when out of memory. */
struct run_summary *summary_create(const struct finished_run *run, bool charted, struct warnings *warnings);

/* Whether `size` bytes from a file are a summary that is safe to read. */
bool summary_is_sound(const void *bytes, size_t size);

/* Text that the summary holds, by its offset. */
static inline const char *summary_text(const struct run_summary *summary, uint64_t offset)
{
    return (const char *)summary + offset;
}

static inline const char *summary_team_name(const struct run_summary *summary, uint32_t team)
{
    return summary_text(summary, summary->teams[team].name);
}

/* NULL if it has none. */
static inline const struct chart_data *summary_charts(const struct run_summary *summary)
{
    return summary->charts ? (const void *)summary_text(summary, summary->charts) : NULL;
}

#endif
