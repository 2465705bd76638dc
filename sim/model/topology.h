/* Topology: the domains that nodes lie in, such as racks and blocks. Plain data, read-only once built.
 *
 * Domains form trees. A nodeset names its levels from the top, and the node itself is the lowest level of all. */
#ifndef MODEL_TOPOLOGY_H
#define MODEL_TOPOLOGY_H

#include "base/words.h"
#include "simcluster/types.h"

enum { LEVEL_NODE = 0, MOST_LEVELS = 16 /* over the whole cluster, with the node's */ };
#define LEVEL_NODE_NAME "node"

struct topology_domain {
    const char *name; /* its own, or one made up such as "gpu/rack-3" */
    uint32_t level;
    uint32_t parent; /* an earlier domain, or SIM_NONE */
    uint32_t node_count;
    bool named; /* by the scenario */
};

/* Nodes in a row that lie directly in one domain. */
struct topology_run {
    uint32_t first, count, domain;
};

struct topology {
    const char *level_names[MOST_LEVELS];
    uint32_t level_count;                  /* at least 1 */
    const struct topology_domain *domains; /* within a level, in order of their first nodes */
    uint32_t domain_count;
    const struct topology_run *runs; /* in order of nodes; nodes with no topology are in none */
    uint32_t run_count;
};

/* A nodeset's levels above the node, from the top. */
struct level_list {
    uint8_t levels[MOST_LEVELS];
    uint32_t count;
};

/* SIM_NONE if no nodeset has a level of that name. */
uint32_t topology_level(const struct topology *topology, struct slice name);

/* How far above the node the level is in the list: 0 for the node itself, SIM_NONE if the list lacks it. */
uint32_t level_height(const struct level_list *list, uint32_t level);

/* ---- What a job asks for, as it is written. Each parser returns false if the text is not such a request. ---- */

enum topology_mode { TOPOLOGY_UNCONSTRAINED, TOPOLOGY_PREFERRED, TOPOLOGY_REQUIRED };

/* "required rack", "preferred rack", "preferred rack for 30m" or "unconstrained". */
struct written_topology {
    enum topology_mode mode;
    struct slice level;
    sim_time patience; /* how long a preference counts as a requirement */
};
bool topology_request_parse(struct slice text, struct written_topology *out);

/* "2 rack". */
bool topology_slice_parse(struct slice text, uint32_t *size, struct slice *level);

/* Slurm's --switches: "2" or "2@10:00". Without a time, *wait is SIM_NEVER. */
bool topology_switches_parse(struct slice text, uint32_t *count, sim_time *wait);

/* Takes the first pair off a list such as "rack: 0.9, block: 0.7"; `|` may stand for the comma. */
bool span_speed_next(struct slice *list, struct slice *level, double *speed);
bool span_speeds_are_valid(struct slice list);
#define SPAN_SPEED_FORM "must list levels with speeds from 0.001 to 1, as in rack: 0.9, block: 0.7"

#endif
