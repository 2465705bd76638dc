/* What the writers of slurm.conf and of the sacctmgr commands share. */
#ifndef EXPORT_SLURM_H
#define EXPORT_SLURM_H

#include "export/exporter.h"
#include "input/import/slurm/spelling.h"

/* sacctmgr keeps names in lower case, and these need no quotes in a shell. */
#define SLURM_NAME (&(const struct name_rule){.inner = "-_.", .longest = 63})

/* Takes the setting, and gives it as Slurm reads it: "MaxTime=2-00:00:00". It needs no quotes in a shell. */
const char *slurm_assignment(struct exporter *exporter, const struct section *section, const struct spelling *spelling,
                             const struct setting *setting);

/* Appends an assignment, after a blank, for each setting of the section that is left and that Slurm has. `user` picks
 * the settings of one user in a team, and NULL those of the section itself. */
void slurm_write_assignments(struct exporter *exporter, const struct section *section, const char *user,
                             struct text *out);

/* The commands that create or update the QOSs, accounts and users; none if there are none. */
void slurm_write_commands(struct exporter *exporter, struct text *out);

#endif
