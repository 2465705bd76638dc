/* Policies from shared objects. Only a caller loads one; nothing in a scenario can. */
#ifndef STUDY_PLUGIN_H
#define STUDY_PLUGIN_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "simcluster/policy.h"

/* Starts zeroed. */
struct plugins {
    VECTOR(const struct sim_policy *) policies; /* `items` is NULL, or ended by NULL as a scenario_source wants it */
    VECTOR(void *) handles;
    struct arena tables; /* copies, in the current layout */
};

/* Adds a copy of a table, after checking its version, its required hooks and that its name is new. `origin` is for
 * messages. */
bool plugins_add(struct plugins *plugins, const struct sim_policy *table, const char *origin, struct error *error);

/* Adds the table that a shared object exports as `simcluster_policy`. */
bool plugins_load(struct plugins *plugins, const char *path, struct error *error);

/* Unloads them, so scenarios that use them must be gone. */
void plugins_free(struct plugins *plugins);

#endif
