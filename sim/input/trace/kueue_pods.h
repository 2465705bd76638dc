/* A Workload's pod sets as the request of one job. */
#ifndef INPUT_TRACE_KUEUE_PODS_H
#define INPUT_TRACE_KUEUE_PODS_H

#include "input/document/document.h"
#include "input/trace/reading.h"

/* Fills the cells for the job's tasks, what each asks for and where it may run, with texts in the arena. Returns
 * whether it has any pods. */
bool kueue_fill_pods(struct reading *reading, struct arena *arena, const struct value *workload);

#endif
