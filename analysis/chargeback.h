/* Each team's bill under the scenario's rule. The bills add up to the run's cost, idle nodes included. */
#ifndef ANALYSIS_CHARGEBACK_H
#define ANALYSIS_CHARGEBACK_H

#include "analysis/bill.h"

/* All are NAN if the cost is unknown. */
struct team_bill {
    double share;          /* of the cost, by use or by quota */
    double paid, received; /* for quota that was borrowed and lent */
};

static inline double team_bill_total(const struct team_bill *bill)
{
    return bill->share + bill->paid - bill->received;
}

/* By team; the caller frees it. NULL when out of memory. */
struct team_bill *chargeback_compute(const struct finished_run *run, const struct bill *bill);

#endif
