/* What the nodes held and cost after the warm-up. A cost is NAN where a price is unknown. */
#ifndef ANALYSIS_BILL_H
#define ANALYSIS_BILL_H

#include "analysis/finished_run.h"

/* One type of one nodeset; or the part of a commitment that no node used, which may have no nodeset. */
struct bill_line {
    uint32_t nodeset, compute, type;
    bool fallback, unused;
    uint64_t nodes;
    double node_hours, booting_hours;
    double cost, booting_cost;
    struct spending jobs;
};

/* The totals of the same bill, drawn up to the period's end. */
struct period_bill {
    double cost, held_hours[SIM_BASIC_RESOURCES];
};

struct bill {
    struct bill_line *lines; /* by nodeset and its order of types, then by commitment */
    size_t line_count;
    struct bill_line total;
    uint64_t fallback_nodes;
    double held_hours[SIM_BASIC_RESOURCES]; /* by ready nodes */
    sim_time end;                           /* of the run */
    double hours_after_end;                 /* of nodes that commitments pay for */
    struct period_bill period;
};

/* False when out of memory. Either way, release it with bill_free. */
bool bill_compute(const struct finished_run *run, struct bill *bill);
void bill_free(struct bill *bill);

/* What is left of the cost beside jobs and booting. */
double bill_idle_cost(const struct bill_line *line);

/* No time costs nothing, even at an unknown price. */
static inline double cost_of(double hours, double price)
{
    return hours > 0 ? hours * price : 0;
}

#endif
