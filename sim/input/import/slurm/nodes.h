/* The nodes of a site, one by one. */
#ifndef INPUT_IMPORT_SLURM_NODES_H
#define INPUT_IMPORT_SLURM_NODES_H

#include "input/import/slurm/hosts.h"

/* What the nodes of one record have in common. */
struct hardware {
    const struct value *record;
    int64_t size[SIM_BASIC_RESOURCES]; /* all 0 if no file gives it */
    int64_t weight;
    const char *gpu_model;
    bool is_future;
};

struct site_node {
    const struct hardware *hardware;
    const char *gres_model; /* from gres.conf, or NULL */
    uint32_t partitions;    /* equal for nodes that are in the same ones */
    uint32_t last_partition;
    int64_t idle_seconds; /* after which it is powered down; -1 if never */
};

/* Starts zeroed, but for `site`. */
struct site_nodes {
    struct slurm_site *site;
    struct names names;
    VECTOR(struct site_node) all; /* by name */
};

/* Reads the records of nodes and of gres.conf. */
void site_nodes_read(struct site_nodes *nodes);
void site_nodes_free(struct site_nodes *nodes);

/* Calls `visit` with each node of a list that may also hold ALL and the names of NodeSets. */
typedef void node_visitor(void *context, struct site_node *node);
void site_nodes_visit(struct site_nodes *nodes, struct slice list, struct where where, node_visitor *visit,
                      void *context);

#endif
