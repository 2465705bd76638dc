/* A Slurm site: slurm.conf and gres.conf, and what scontrol, sacctmgr, sshare, sinfo and sprio print. */
#ifndef INPUT_IMPORT_SLURM_SLURM_H
#define INPUT_IMPORT_SLURM_SLURM_H

#include "input/import/sources.h"

bool slurm_recognises(struct slice beginning);

/* Whether such a file is one that an export never changes. */
bool slurm_holds_only_topology(struct slice beginning);

/* Several files may tell the same thing. The fuller kind of file counts, and a disagreement gets a warning. */
void slurm_import(struct importer *importer, const struct source *files, size_t count);

#endif
