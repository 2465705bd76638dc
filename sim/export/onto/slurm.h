/* What the patchers of slurm.conf and of sacctmgr's files share. */
#ifndef EXPORT_ONTO_SLURM_H
#define EXPORT_ONTO_SLURM_H

#include "export/onto/patcher.h"
#include "export/slurm.h"

/* One change of a key that Slurm has. */
struct slurm_change {
    const struct setting_change *change;
    const struct spelling *spelling;
    const char *name;      /* Slurm's usual one */
    const char *user;      /* of an association, or NULL */
    const char *was, *now; /* in Slurm's spelling; "" for none */
};

/* What a field that holds `old` is to hold; "" for nothing. A list keeps the items that the scenario does not model,
 * and the place and spelling of those that do not change. */
const char *slurm_new_value(struct patcher *patcher, const struct slurm_change *change, struct slice old);

/* Each returns whether a file of its kind holds the thing that changes. */
bool patch_slurm_conf(struct patcher *patcher, const struct slurm_change *change);
bool patch_slurm_database(struct patcher *patcher, const struct slurm_change *change);

#endif
