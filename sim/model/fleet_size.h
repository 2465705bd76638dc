/* How much of an instance type the nodesets can hold: what `fleet` and quotas in percent refer to. */
#ifndef MODEL_FLEET_SIZE_H
#define MODEL_FLEET_SIZE_H

#include "model/variant.h"

/* The static and dynamic nodes of every nodeset that lists the type and is in service at that time, within the capacity
 * of their compute resources and the most that is ever available. */
struct sim_amounts fleet_size(const struct variant *variant, uint32_t type, sim_time at);

/* Whether a nodeset that lists the type has a start or an end. */
bool fleet_changes(const struct variant *variant, uint32_t type);

#endif
