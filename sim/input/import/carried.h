/* The lines of a scenario that an export carried in comments; see marks.h. */
#ifndef INPUT_IMPORT_CARRIED_H
#define INPUT_IMPORT_CARRIED_H

#include "input/import/importer.h"

void carried_read(struct importer *importer, const char *file, struct slice text);

/* Reads those of a HyperPod object's tags that carry a line. */
void carried_read_tags(struct importer *importer, const struct value *object);

/* Sets the key to what is carried for it, else to the assumption. */
void carried_or_assume(struct importer *importer, struct outline_section *section, const char *key,
                       const char *assumed);

/* NULL if absent. */
const char *carried_value(const struct importer *importer, const char *kind, const char *name, const char *key);

/* The name that a team, cohort or the like had before it was exported as `name`. */
const char *carried_name(const struct importer *importer, const char *kind, const char *name);

/* Adds the keys that no file has set. Carried machines count only if no file describes others. */
void carried_apply(struct importer *importer);

#endif
