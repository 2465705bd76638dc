/* What an import makes up, and says so, where the files leave the scenario unable to run. */
#ifndef INPUT_IMPORT_PROPOSAL_H
#define INPUT_IMPORT_PROPOSAL_H

#include "input/import/types.h"

/* Gives a size to a type of which nothing is known but quotas, such that a few equal nodes hold them. */
void propose_size(struct importer *importer, struct imported_type *type, const struct sim_amounts *held);

/* If no file describes machines: enough for the quotas, else for the trace, else a small cluster. */
void propose_cluster(struct importer *importer);

/* Adds workloads that keep the variant, which is the scenario so far, busy for a week. */
void propose_workloads(struct importer *importer, const struct variant *variant);

/* Adds one variant worth comparing with. */
void propose_variant(struct importer *importer, const struct variant *variant);

/* The size of a node about which nothing is known. */
enum { USUAL_CPUS = 64, USUAL_GIB = 256, USUAL_GPUS = 8 };

#endif
