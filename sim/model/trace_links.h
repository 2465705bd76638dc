/* The checks between a builder's jobs: repeated ids, unknown dependencies and cycles. */
#ifndef MODEL_TRACE_LINKS_H
#define MODEL_TRACE_LINKS_H

#include "model/trace_builder.h"

/* Turns dependencies by id into dependencies by position, before the jobs are sorted. */
bool trace_link_jobs(struct trace_builder *builder, struct error *error);

/* Sorts them by job, and drops repeats. */
void trace_order_dependencies(struct trace *trace);

#endif
