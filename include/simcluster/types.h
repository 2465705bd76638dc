/* The units and small values that the whole simulator shares. */
#ifndef SIMCLUSTER_TYPES_H
#define SIMCLUSTER_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Milliseconds since the start of the run. */
typedef int64_t sim_time;
#define SIM_SECOND INT64_C(1000)
#define SIM_HOUR (3600 * SIM_SECOND)
/* Later than any time, and larger than any amount; a few may be added up without overflow. */
#define SIM_NEVER (INT64_MAX / 8)
#define SIM_UNLIMITED (INT64_MAX / 8)

/* A job's place in the trace, from 0: by submit time, then as written. */
typedef uint32_t sim_job;

/* No job, node, team or other index. As an instance type: any that the job accepts. */
#define SIM_NONE UINT32_MAX

/* GPUs and CPUs are counted in thousandths, memory in MiB. SIM_MIG + i counts partitions of the i-th MIG profile of
 * an instance type's GPU model. */
enum sim_resource { SIM_GPU, SIM_CPU, SIM_MEMORY, SIM_MIG, SIM_RESOURCES = SIM_MIG + 6 };
enum { SIM_BASIC_RESOURCES = SIM_MIG, SIM_MIG_PROFILES = SIM_RESOURCES - SIM_MIG, SIM_WHOLE = 1000 };

struct sim_amounts {
    int64_t of[SIM_RESOURCES];
};

/* Why a job waits. A moment goes to the first that holds. */
enum sim_cause {
    SIM_WAIT_DEPENDENCY,
    SIM_WAIT_QUOTA,
    SIM_WAIT_PROVISIONING,
    SIM_WAIT_CAPACITY,
    SIM_WAIT_FRAGMENTATION,
    SIM_WAIT_ORDER,
    SIM_CAUSES
};

#endif
