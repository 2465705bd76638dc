/* Puts a trace together from jobs in any order: start, add each job, then finish or abandon.
 *
 * Functions that return an index do not report running out of memory; the next add or finish does. A job's position is
 * the number of jobs added before it. */
#ifndef MODEL_TRACE_BUILDER_H
#define MODEL_TRACE_BUILDER_H

#include "base/unicode.h"
#include "model/trace.h"

#define NO_RECORDED_WAIT INT64_C(-1)

struct trace_options {
    const char *file; /* copied; NULL for generated jobs */
    bool with_recorded_waits;
    bool ids_may_repeat; /* else a repeated id is an error */
    bool ties_by_id;     /* ids are numbers, and order the jobs of one submit time; else positions do */
};

struct named_dependency {
    sim_job job;
    uint32_t after_id;
};

struct trace_builder {
    struct trace *trace; /* until finish, its jobs are in the order added, and their times may be edited */
    struct trace_options options;
    bool out_of_memory;
    VECTOR(struct named_dependency) named_dependencies;
    VECTOR(uint32_t) skipped_ids;
    struct text scratch;
    const struct trace *copied; /* the source of the last copy, whose indices the next two translate */
    VECTOR(uint32_t) copied_requests, copied_users;
};

bool trace_builder_start(struct trace_builder *builder, struct trace_options options, struct error *error);

/* One task with no resources and no words. Its team is still to be set. */
struct request request_blank(void);

/* Names are kept in Unicode's composed form. An empty one gives DEFAULT_TEAM, or NO_NAME for a user or word. */
uint32_t trace_builder_team(struct trace_builder *builder, struct slice name);
uint32_t trace_builder_user(struct trace_builder *builder, struct slice name);
uint32_t trace_builder_word(struct trace_builder *builder, struct slice word);

/* Only for a request that a job will use. */
uint32_t trace_builder_request(struct trace_builder *builder, const struct request *request);

/* The value for job.id. A number below JOB_ID_TEXT may be put there directly. */
uint32_t trace_builder_id(struct trace_builder *builder, struct slice id);

/* A job of another trace, with its request, user and id valid in this one, ready to be changed and added. */
struct job trace_builder_copy(struct trace_builder *builder, const struct trace *source, sim_job job);

/* A job whose submit is negative at finish was already running at time 0: it is counted in running_at_start, and its
 * submit becomes 0. Fails past MOST_JOBS or MOST_TEAMS. */
bool trace_builder_add(struct trace_builder *builder, const struct job *job, sim_time recorded_wait,
                       struct error *error);

/* The value for job_terms.array; an empty name gives NO_NAME. */
uint32_t trace_builder_array(struct trace_builder *builder, struct slice name);

/* Gives the job last added its terms. */
void trace_builder_terms(struct trace_builder *builder, struct job_terms terms);

/* Gives each job that has no terms so far NO_JOB_TERMS, so that trace.terms may be edited. */
void trace_builder_fill_terms(struct trace_builder *builder);

/* Gives the job last added the terms of a job of another trace. `suffix` is added to the name of its array. */
void trace_builder_copy_terms(struct trace_builder *builder, const struct trace *source, sim_job job,
                              const char *suffix);

/* Makes the job last added wait for the one with that id, which may come later or be skipped. */
void trace_builder_after_id(struct trace_builder *builder, struct slice id);

/* The same by positions; `after` may be SIM_NONE for a job that never completes. */
void trace_builder_after(struct trace_builder *builder, sim_job job, sim_job after);

/* Counts rows that hold no job. `reason` is static text. */
void trace_builder_skip(struct trace_builder *builder, const char *reason, uint64_t rows);

/* Notes the id of a skipped row, so that a job may name it as a dependency. */
void trace_builder_skip_id(struct trace_builder *builder, struct slice id);

/* Checks ids and dependencies, and sorts. NULL with *error set on failure. Either way the builder is used up. */
struct trace *trace_builder_finish(struct trace_builder *builder, struct error *error);
void trace_builder_abandon(struct trace_builder *builder);

#endif
