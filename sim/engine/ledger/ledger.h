/* Integrates use, demand, loans and losses over time as the engine reports changes. Calls come in time order. */
#ifndef ENGINE_LEDGER_LEDGER_H
#define ENGINE_LEDGER_LEDGER_H

#include "engine/run.h"

/* The part of an attempt that is on one type in one nodeset. MIG partitions count as parts of a GPU. */
struct ledger_use {
    int64_t amounts[SIM_BASIC_RESOURCES];
    double nodes; /* how many nodes' worth: by GPUs where the type has them, else by CPUs */
    double price; /* of one node for an hour; NAN if unknown */
    uint32_t nodeset, type;
    uint32_t quota_type; /* the flavor that it was admitted on, or else `type` */
    bool fallback;
};

struct ledger_attempt {
    uint32_t team;
    const struct job *job;
    const struct ledger_use *uses;
    uint32_t use_count;
    sim_time start;
    /* Set at its end only: */
    enum outcome outcome;
    double speed;     /* the part of its runtime that it did in a unit of time */
    sim_time lost;    /* the last part of its time, which must be run again */
    sim_time slowed;  /* how much longer it ran than on its nodesets' first types; may be negative */
    uint32_t evictor; /* a team, or SIM_NONE */
};

/* NULL when out of memory. `records->requests` is filled in; the ledger may keep both pointers. */
struct ledger *ledger_create(const struct run_request *request, struct records *records);

/* A job of the request begins (+1) or ceases (-1) to wait. One that is blocked by a dependency does not count. */
void ledger_waiting(struct ledger *ledger, sim_time now, uint32_t request, int sign);

void ledger_attempt_began(struct ledger *ledger, const struct ledger_attempt *attempt);
void ledger_attempt_ended(struct ledger *ledger, sim_time now, const struct ledger_attempt *attempt);

/* Nodes of a type or flavor became ready (above 0) or went away (below). */
void ledger_nodes(struct ledger *ledger, sim_time now, uint32_t type, int32_t count);

void ledger_hierarchy(struct ledger *ledger, sim_time now, const struct hierarchy *hierarchy);

/* Sets records->accounts, in the records' arena. records->end is set, and is earlier than the last call if nodes
 * changed or jobs waited in vain after the last job's end. Returns false if memory ran out at any point. */
bool ledger_close(struct ledger *ledger);

/* Accepts NULL. */
void ledger_destroy(struct ledger *ledger);

#endif
