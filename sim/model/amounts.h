/* Amounts of quota: those of a node, and the way back into words, which is the inverse of model/ratio.h. */
#ifndef MODEL_AMOUNTS_H
#define MODEL_AMOUNTS_H

#include "base/text.h"
#include "model/ratio.h"

enum { MIB_IN_GIB = 1024 };

bool amounts_equal(const struct sim_amounts *a, const struct sim_amounts *b);

/* How many partitions of that resource fit on one GPU. */
uint32_t mig_partitions_per_gpu(const struct instance_type *type, uint32_t resource);

/* What one node counts for in quotas: its partitions in place of its GPUs, if those are cut. */
struct sim_amounts amounts_of_node(const struct instance_type *types, const struct nodeset_type *listed);

/* The fewest terms from which ratio_fill gives the amounts back. */
struct written_amounts amounts_shortest(const struct sim_amounts *amounts, const struct instance_type *type);

/* CPUs, memory and the accelerators that are there, so that nothing is left to the ratio. */
struct written_amounts amounts_in_full(const struct sim_amounts *amounts);

/* Appends what ratio_parse reads: "16 gpus, 100 cpus". */
void amounts_write_given(const struct written_amounts *written, const struct instance_type *type, struct text *out);

#endif
