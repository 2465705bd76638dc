/* What the writers of slurm.conf and of the sacctmgr commands share. */
#ifndef EXPORT_SLURM_H
#define EXPORT_SLURM_H

#include "export/exporter.h"
#include "input/import/slurm/spelling.h"

/* sacctmgr keeps names in lower case, and these need no quotes in a shell. */
#define SLURM_NAME (&(const struct name_rule){.inner = "-_.", .longest = 63})

/* The row of a setting in a section of that kind, also of one user's; NULL if Slurm has no such key. */
const struct spelling *slurm_spelling_of(const char *kind, const struct setting *setting);

/* The value as Slurm reads it, with a note if that takes rounding. It needs no quotes in a shell. */
const char *slurm_value(struct exporter *exporter, const struct spelling *spelling, const struct setting *setting);

/* Takes the setting, and gives it as Slurm reads it: "MaxTime=2-00:00:00". It needs no quotes in a shell. */
const char *slurm_assignment(struct exporter *exporter, const struct section *section, const struct spelling *spelling,
                             const struct setting *setting);

/* Appends an assignment, after a blank, for each setting of the section that is left and that Slurm has. `user` picks
 * the settings of one user in a team, and NULL those of the section itself. */
void slurm_write_assignments(struct exporter *exporter, const struct section *section, const char *user,
                             struct text *out);

/* The commands that create or update the QOSs, accounts and users; none if there are none. */
void slurm_write_commands(struct exporter *exporter, struct text *out);

/* SchedulerParameters together with the keys that set one parameter each. It takes them all. */
const char *slurm_scheduler_parameters(struct exporter *exporter, const struct section *slurm);
bool is_scheduler_parameter(const char *kind, const char *key);

/* Whether any job is suspended when it is preempted. Slurm then needs GANG in the cluster's PreemptMode. */
bool slurm_suspends(const struct variant *variant);

#endif
