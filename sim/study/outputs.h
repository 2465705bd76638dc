/* Which files a study writes. */
#ifndef STUDY_OUTPUTS_H
#define STUDY_OUTPUTS_H

#include "analysis/reports.h"

/* The values of `enum report`, and then the files that are written once, at the end. */
enum study_output {
    OUTPUT_COMPARISON = REPORT_COUNT,
    OUTPUT_GOALS,
    OUTPUT_VARIANTS,
    OUTPUT_PAGE,
    OUTPUT_SCENARIO,
    OUTPUT_GROUPS,
    OUTPUT_COUNT
};

#define ALL_OUTPUTS ((1U << OUTPUT_COUNT) - 1)

struct outputs {
    uint32_t chosen; /* a bit for each */
    bool every_run;  /* per-job files cover all replications and sweep points */
};

struct file_name {
    char text[32];
};

/* As in --reports, and in a shard's label. */
const char *output_name(unsigned output);
struct file_name output_file(unsigned output);

static inline bool outputs_have(struct outputs outputs, unsigned output)
{
    return outputs.chosen >> output & 1;
}

/* Reads a list such as "summary, jobs.csv, html"; NULL is all of them. */
bool outputs_parse(const char *list, struct outputs *outputs, struct error *error);

/* Those that one run adds to; it is `leading` if it is the first replication of a named variant. */
struct outputs outputs_of_run(struct outputs outputs, bool leading);

/* What a run must record for them: enum detail. */
unsigned outputs_details(struct outputs outputs);

#endif
