/* A study: every run of a scenario, and what comes of them. Prepare it, run or merge it once, then read it. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "study/goals.h"
#include "study/journal.h"
#include "study/outputs.h"
#include "study/plan.h"
#include "study/progress.h"
#include "study/trace_cache.h"

/* Borrowed, with all that it points to, for the life of the study. */
struct study_request {
    const struct scenario_source *source;
    bool source_is_resolved; /* its text is that of a scenario.resolved.ini, to be written as it is */
    const char *trace_text;  /* if not NULL, stands in for the [trace] file */
    struct variant_choice variants;
    struct outputs outputs;
    uint32_t shard_index, shard_count; /* a count of 0: the whole study */
};

struct study {
    struct study_request request;
    struct scenario *scenario;
    struct run_plan plan;
    struct goals goals;
    struct summary_request measured; /* what the goals need of every run */
    struct trace_cache trace_cache;
    struct shard_id share;
    struct comparison *comparison; /* stays empty in a shard */
    struct warnings warnings;
    struct names warning_kinds;
    size_t runs_done, runs_resumed; /* of its share */
    bool can_resume;                /* it failed, and its folder keeps the runs that are done */
    struct arena arena;
};

struct study_options {
    const char *folder; /* NULL: nothing is written */
    int threads;        /* 0: all cores */
    struct progress_listener listener;
    /* Optional; sees each run that is simulated, on its own thread. Then no earlier work is resumed. */
    void (*observe)(void *context, const struct finished_run *run);
    void *context;
};

/* Loads the scenario and plans its runs; the second also reads its traces. Free the study even on failure. */
bool study_plan(struct study *study, struct study_request request, struct error *error);
bool study_prepare(struct study *study, struct study_request request, struct error *error);

/* How many runs are in its share, and the one at an index among them. */
size_t study_run_count(const struct study *study);
struct planned_run study_run_at(const struct study *study, size_t index);

/* Takes in the next run of its share. `context` is the study. */
bool study_take_run(void *context, const struct journal_entry *entry, struct error *error);

/* Simulates a prepared study's share. On failure the folder keeps its earlier results. */
bool study_run(struct study *study, const struct study_options *options, struct error *error);

/* Whether every variant meets every goal. */
bool study_meets_goals(const struct study *study);

void study_free(struct study *study);

#endif
