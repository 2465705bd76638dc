/* The settings that change a real schedule and not a simulated one. They are gathered over all partitions, QOSs,
 * accounts and nodes, and then listed once each, those that touch the most jobs first. */
#ifndef INPUT_IMPORT_SLURM_UNMODELLED_H
#define INPUT_IMPORT_SLURM_UNMODELLED_H

#include "input/import/slurm/site.h"

/* Which of its owner's jobs a setting can touch. */
enum job_scope { ALL_JOBS, JOBS_OF_SEVERAL_NODES, JOBS_WITH_GPUS, JOBS_WITHOUT_MEMORY };

/* Adds `what`, which is kept and not copied, as a setting of site->owner. */
void site_unmodelled(struct slurm_site *site, struct where where, enum job_scope scope, const char *what);

/* For a field with no row in slurm_spellings. `kind` is a section's, or "node". Adds it, or warns that it is unknown,
 * unless it is harmless. */
void site_note_other_key(struct slurm_site *site, const struct value *field, const char *kind);

/* Makes the notes, once the partitions and accounts are written, and frees what was gathered. */
void site_list_unmodelled(struct slurm_site *site);

#endif
