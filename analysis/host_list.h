/* The names of nodes, written as Slurm writes them: gpu-[0-3,7],cpu-2. */
#ifndef ANALYSIS_HOST_LIST_H
#define ANALYSIS_HOST_LIST_H

#include "analysis/finished_run.h"
#include "base/text.h"

uint32_t nodeset_of_node(const struct finished_run *run, uint32_t node);

/* Replaces the text. The ranges ascend, and each is within one nodeset. Check list->failed. */
void host_list_write(struct text *list, const struct finished_run *run, const struct node_range *ranges, size_t count);

#endif
