/* Variants side by side: running means and paired differences from the baseline, folded from the summaries of runs. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/run_summary.h"
#include "base/text.h"

#include <stdio.h>

struct changed_setting {
    const char *path;
    const char *before, *after; /* NULL where there is no such setting */
};

/* A named variant, or one at a point of a sweep. */
struct compared_variant {
    const char *name;
    const char *family;       /* the named variant that it comes from */
    const char *const *point; /* its value on each axis, as written; NULL if it is not a point of the sweep */
    uint32_t replications;
    uint32_t load;                         /* in the plan's loads */
    const struct changed_setting *changes; /* from the baseline; NULL for a point of the sweep */
    uint32_t change_count;
    bool has_until;
};

/* Borrowed, with all that it points to, for the life of the comparison. */
struct comparison_plan {
    const char *scenario_name;
    const struct compared_variant *variants;
    uint32_t variant_count;  /* at least 1 */
    uint32_t baseline;       /* in `variants` */
    const char *const *axes; /* the paths of the [sweep] lines */
    uint32_t axis_count;
    const char *const *loads; /* what sets each apart: "trace.load = 1.2" */
    uint32_t load_count;      /* 0 stands for 1 */
    const struct goal *goals;
    size_t goal_count;
    const char *currency; /* NULL stands for USD */
};

/* Named variants and the baseline are shown in full; other points of a sweep only in its table and charts. */
static inline bool is_featured(const struct comparison_plan *plan, uint32_t variant)
{
    return !plan->variants[variant].point || variant == plan->baseline;
}

/* Copies *plan itself. NULL when out of memory. */
struct comparison *comparison_create(const struct comparison_plan *plan);
void comparison_destroy(struct comparison *comparison); /* accepts NULL */

/* Folds in one run, copying what it needs. The same order gives the same bytes. Any order is right, but a replication's
 * summaries are held until all its variants have come, so memory is constant if runs come replication by replication
 * with the baseline early. Returns false when out of memory. */
bool comparison_add(struct comparison *comparison, uint32_t variant, const struct run_summary *summary);

/* A mean over replications with its 95% interval. The ends are NAN with fewer than two, and the mean with none. */
struct estimate {
    double mean, low, high;
    uint32_t count;
};

/* Groups are those of any run so far, in order of appearance. A `group` is a group_id, or SIM_NONE for the whole run.
 * The id of a team is its index. */
enum { GROUP_INDEX_BITS = 28 };

static inline uint32_t group_id(enum group_kind kind, uint32_t index)
{
    return (uint32_t)kind << GROUP_INDEX_BITS | index;
}

static inline enum group_kind kind_of_group(uint32_t group)
{
    return (enum group_kind)(group >> GROUP_INDEX_BITS);
}

uint32_t comparison_group_count(const struct comparison *comparison, enum group_kind kind);
const char *comparison_group_name(const struct comparison *comparison, uint32_t group);
uint32_t comparison_find_group(const struct comparison *comparison, enum group_kind kind,
                               const char *name); /* or NO_NAME */

/* A run that ended in a storm adds to no measure but those of the storm itself. */
struct estimate comparison_mean(const struct comparison *comparison, uint32_t variant, uint32_t group,
                                enum measure measure);
/* The variant minus the baseline, replication by replication. */
struct estimate comparison_difference(const struct comparison *comparison, uint32_t variant, uint32_t group,
                                      enum measure measure);

/* The variant minus any other, replication by replication, for the whole run's mean wait, costs or dropped jobs. */
struct estimate comparison_paired(const struct comparison *comparison, uint32_t variant, uint32_t other,
                                  enum measure measure);

/* The measure of the share of jobs that started within that time; MEASURE_SLOTS if the runs lack it. */
enum measure comparison_started_within(const struct comparison *comparison, sim_time limit);

/* The measure that reports lead with: the twin for the main resource, and over the period unless that has no length or
 * the runs were stored without it. */
enum measure comparison_leading(const struct comparison *comparison, enum measure measure);

/* How many of the variant's runs have come. */
uint32_t comparison_run_count(const struct comparison *comparison, uint32_t variant);

/* Whether some run had too many groups of the kind to measure them. */
bool comparison_left_out(const struct comparison *comparison, enum group_kind kind);

/* Why a variant is not ranked and meets no goal: it is enough that one replication failed. */
enum run_failure { FAILURE_NONE, FAILURE_STUCK_JOBS, FAILURE_STORM };
enum run_failure comparison_failure(const struct comparison *comparison, uint32_t variant);

enum significance {
    CHANGE_UNKNOWN,
    CHANGE_SAME,
    CHANGE_UNTESTED, /* one replication, or several that are all alike */
    CHANGE_NOISE,    /* its interval holds 0 */
    CHANGE_CLEAR,
};

enum significance significance_of(struct estimate difference);

/* As the files spell it: "higher", "within_noise". NULL if it is unknown. */
const char *significance_name(struct estimate difference);

const struct comparison_plan *comparison_plan(const struct comparison *comparison);

/* The first replication of a named variant or of the baseline, without its groups; NULL for another, or if it has not
 * come. */
const struct run_summary *comparison_summary(const struct comparison *comparison, uint32_t variant);

/* SIM_GPU, or SIM_CPU if no job of any run asks for a GPU. */
uint32_t comparison_resource(const struct comparison *comparison);

enum comparison_format { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_JSON };

/* Appends the verdict, the tables and the findings. Text is for a terminal of 100 columns. Check out->failed. */
void comparison_describe(const struct comparison *comparison, enum comparison_format format, struct text *out);

/* comparison.csv, groups.csv and report.html. False, with errno set, after a write error or when out of memory. */
bool comparison_write_csv(const struct comparison *comparison, FILE *file);
bool comparison_write_groups(const struct comparison *comparison, FILE *file);
bool comparison_write_html(const struct comparison *comparison, FILE *file);

#endif
