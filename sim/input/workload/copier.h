/* Copying jobs from one trace into another, with all that belongs to them. */
#ifndef INPUT_WORKLOAD_COPIER_H
#define INPUT_WORKLOAD_COPIER_H

#include "base/text.h"
#include "model/trace_builder.h"

struct job_copier {
    const struct trace *source;
    struct trace_builder *builder;
    struct error *error;
    sim_job *copy_of; /* by job: the position of its copy since the last link; only if there are dependencies */
    struct text id;
    const char *id_suffix; /* of the latest copy */
};

/* End the copier even if it fails to begin. */
bool copier_begin(struct job_copier *copier, const struct trace *source, struct trace_builder *builder,
                  struct error *error);
void copier_end(struct job_copier *copier);

/* The job as the builder can take it, with `id_suffix` after its id unless that is NULL. Its submit is negative if it
 * was running at time 0. */
struct job copier_job(struct job_copier *copier, sim_job job, const char *id_suffix);

/* Adds what copier_job has just given for `job`, which may have been changed since. */
bool copier_add(struct job_copier *copier, sim_job job, const struct job *copy);

/* Links the copies made since the last call as their originals are linked. A dependency on a job that has no copy
 * among them counts as met. */
void copier_link(struct job_copier *copier);

/* Leaves those copies without links instead. */
void copier_forget(const struct job_copier *copier);

/* Starts a builder for a trace like the source: with its file, its epoch, its warnings and its count of skipped
 * rows. */
bool builder_start_like(struct trace_builder *builder, const struct trace *source, struct error *error);

/* Finishes the builder if `filled`, and otherwise abandons it and returns NULL. */
struct trace *builder_finish_if(struct trace_builder *builder, bool filled, struct error *error);

/* A copy without the requests, teams and words that no job uses. NULL with *error set on failure. */
struct trace *trace_compact(const struct trace *source, struct error *error);

#endif
