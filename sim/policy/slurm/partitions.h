/* The partitions and what jobs cost in them: part_record_t in src/slurmctld/partition_mgr.c, and
 * assoc_mgr_tres_weighted() in src/common/assoc_mgr.c.
 *
 * Invariant: a partition has the same number here as in the engine. */
#ifndef POLICY_SLURM_PARTITIONS_H
#define POLICY_SLURM_PARTITIONS_H

#include "policy/slurm/config.h"

/* Fills in the config's partitions and size, once it has its QOSs. Returns false once the run has been refused or has
 * failed. */
bool partitions_read(struct slurm_config *config, struct sim *sim);

/* What an allocation costs in a partition, in thousandths. */
int64_t billing_of(const struct slurm_config *config, uint32_t partition, const struct tres *allocation);

/* What a running job with that billing adds to usage each second, in thousandths. */
int64_t usage_rate_of(const struct slurm_config *config, uint32_t qos, int64_t billing);

#endif
