/* Draws as the cells of a trace's row, so that a workload's columns mean exactly what a file's do. */
#ifndef INPUT_WORKLOAD_CELLS_H
#define INPUT_WORKLOAD_CELLS_H

#include "input/workload/workload.h"

/* Points into the distribution or into *scratch. */
struct slice cell_of(struct draw draw, struct short_text *scratch);

struct request_fields {
    const struct request_field *items;
    size_t count; /* at most MOST_REQUEST_FIELDS */
    struct where where;
};

/* The request for one draw of each field. A duration from a curve is in seconds here. */
bool cells_request(struct request_fields fields, const struct draw *draws, struct trace_builder *builder,
                   uint32_t *request, struct error *error);

#endif
