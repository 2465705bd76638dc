/* Runs a scenario and a trace given as text, with every detail recorded. Any error fails the test. */
#ifndef TESTS_SUPPORT_SIMULATE_H
#define TESTS_SUPPORT_SIMULATE_H

#include "engine/run.h"
#include "input/scenario/scenario.h"

enum { ALL_DETAILS = DETAIL_ATTEMPTS | DETAIL_CAUSES | DETAIL_TIMELINE | DETAIL_BORROWING };

struct simulated {
    struct scenario *scenario;
    struct variant *variant;
    struct trace *trace;
    struct records *records;
};

/* `ini` needs no [trace] section. `csv` may be NULL if it has a [workload] or names a file. */
struct simulated simulate(const char *ini, const char *csv);

/* The same with a policy that is not built in, such as a slow twin, which `ini` may name; or NULL. */
struct simulated simulate_with(const struct sim_policy *plugin, unsigned details, const char *ini, const char *csv);

/* The message with which the input or the run is refused; success fails the test. */
struct error simulate_refusal(const struct sim_policy *plugin, const char *ini, const char *csv);

void simulated_free(struct simulated *run);

const struct job_record *job_named(const struct simulated *run, const char *id);

/* In whole seconds; -1 if it never started or ended. */
int64_t start_of(const struct simulated *run, const char *id);
int64_t end_of(const struct simulated *run, const char *id);

/* Whether every job's record, and every attempt and its nodes where both runs kept them, are equal. */
bool same_schedule(const struct simulated *a, const struct simulated *b);

/* Runs it again watching one job, which must change nothing, and expects these words in that job's story. */
void expect_in_story(const struct simulated *run, const char *id, const char *words);

/* Names the first attempts in which two schedules differ. */
struct error first_difference(const struct simulated *a, const struct simulated *b);

#endif
