/* Workload models that resemble a real trace. */
#ifndef INPUT_WORKLOAD_FIT_H
#define INPUT_WORKLOAD_FIT_H

#include "base/text.h"
#include "model/trace.h"

/* Appends a [workload] section for each common kind of job. Fails if the trace is too short to show a rate. */
bool workload_fit(const struct trace *trace, struct text *out, struct error *error);

#endif
