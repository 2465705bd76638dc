/* The fields of a ClusterQueue that choose among words, with the keys of [team] that they are. An import reads by this
 * table, and an export onto a site's files writes by it. */
#ifndef INPUT_IMPORT_KUEUE_CHOICES_H
#define INPUT_IMPORT_KUEUE_CHOICES_H

#include <stdbool.h>

struct kueue_choice {
    const char *path, *choices; /* Kueue's; the first is its default, and those of an older API come last */
    const char *key, *values;   /* the scenario's, in the same order */
    bool same_default;
};

/* Ended by a row with no key. */
extern const struct kueue_choice kueue_choices[];

#endif
