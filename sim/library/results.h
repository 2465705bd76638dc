/* What the opaque results of simcluster.h are inside. */
#ifndef LIBRARY_RESULTS_H
#define LIBRARY_RESULTS_H

#include "study/study.h"

struct simcluster_results {
    struct study study;
    struct names variants; /* indexed as in the comparison */
};

struct simcluster_run {
    const struct finished_run *finished;
};

/* Fills in the names of a prepared study: before it runs, since nothing may fail once its reports are published. */
bool results_index(struct simcluster_results *results, struct error *error);

#endif
