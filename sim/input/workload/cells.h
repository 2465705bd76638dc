/* Draws as the cells of a trace's row, so that a workload's columns mean exactly what a file's do. */
#ifndef INPUT_WORKLOAD_CELLS_H
#define INPUT_WORKLOAD_CELLS_H

#include "input/workload/workload.h"

/* Points into the distribution or into *scratch. */
struct slice cell_of(struct draw draw, struct short_text *scratch);

/* The request for one draw of each of the workload's fields. A duration from a curve is in seconds here. */
bool cells_request(const struct workload *workload, const struct draw *draws, struct trace_builder *builder,
                   uint32_t *request, struct error *error);

#endif
