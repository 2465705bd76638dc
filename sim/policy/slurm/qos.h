/* The QOSs: slurmdb_qos_rec_t, as src/common/assoc_mgr.c loads them.
 *
 * Invariant: the Preempt lists form no cycle, so "may preempt" can order the queue. */
#ifndef POLICY_SLURM_QOS_H
#define POLICY_SLURM_QOS_H

#include "policy/slurm/config.h"

/* The first in the order of enum qos_flag. */
#define QOS_FLAGS_MODELLED "DenyOnLimit, OverPartQOS, PartitionMaxNodes, PartitionTimeLimit, NoReserve"
#define QOS_FLAGS_NOT_MODELLED "EnforceUsageThreshold, NoDecay, Relative, RequiresReservation, UsageFactorSafe"
#define QOS_FLAGS_WITHOUT_EFFECT "PartitionMinNodes"

/* Fills in the config's QOSs. Returns false once the run has been refused or has failed. */
bool qoses_read(struct slurm_config *config, struct sim *sim);

/* SIM_NONE if there is none of that name. */
uint32_t qos_named(const struct slurm_config *config, struct slice name);

/* The same, but an unknown name refuses the run at that key. */
uint32_t qos_required(const struct slurm_config *config, struct slurm_section section, const char *key,
                      struct slice name);

#endif
