/* A plug-in of version 1 may have a key or a section whose name simcluster has since come to use itself. The plug-in's
 * gets a prefix, so that no built-in reader sees it, and the plain name in a scenario stands for the plug-in's. */
#ifndef INPUT_SCENARIO_VERSION1_KEYS_H
#define INPUT_SCENARIO_VERSION1_KEYS_H

#include "input/scenario/key_table.h"
#include "model/version1.h"

/* The policy, or a copy in the table's arena with such keys renamed; NULL when out of memory. The table must hold the
 * built-in keys and no others. */
const struct sim_policy *version1_set_apart(struct key_table *table, const struct sim_policy *policy);

#endif
