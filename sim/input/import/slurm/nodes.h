/* The nodes of a site, one by one. */
#ifndef INPUT_IMPORT_SLURM_NODES_H
#define INPUT_IMPORT_SLURM_NODES_H

#include "input/import/slurm/hosts.h"

/* What the nodes of one record have in common. */
struct hardware {
    const struct value *record;
    int64_t size[SIM_BASIC_RESOURCES]; /* all 0 if no file gives it */
    int64_t weight, threads_per_core;
    uint32_t first_node, node_count; /* 0 unless it defined all the nodes that it names */
    const char *features;            /* with commas between */
    const char *gpu_model;
    const char *unmodelled; /* a line for each part of it that is not modelled */
    bool is_future;
};

struct site_node {
    const struct hardware *hardware;
    const char *gres_model; /* from gres.conf, or NULL */
    uint32_t partitions;    /* equal for nodes that are in the same ones */
    uint32_t last_partition;
    int64_t idle_seconds; /* after which it is powered down; -1 if never */
    bool has_partition_idle_time, stays_on;
    const struct imported_domain *domain; /* its leaf switch or block, or NULL */
    /* Once the machines are written. The nodeset is NULL for a node that is left out. */
    const struct outline_section *nodeset;
    uint32_t number; /* within it */
    bool keeps_name; /* the scenario knows it by its real name */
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

/* These nodes, in this order, as a host list: by their real names, or by those that the scenario knows them by. */
const char *site_host_list(const struct site_nodes *nodes, const uint32_t *indices, size_t count, bool real_names);

/* Fills `nodes`, unless other files describe the machines, and writes the nodesets and partitions. */
void site_write_machines(struct site_nodes *nodes);

/* Writes the nodesets, once each node has its partitions. `join` is told of each nodeset's first node. */
typedef void nodeset_visitor(void *context, const struct site_node *first);
void site_write_nodesets(struct site_nodes *nodes, nodeset_visitor *join, void *context);

/* Sets each node's idle_seconds and stays_on. */
void site_read_power_saving(struct site_nodes *nodes);

/* Calls `visit` with each node of a list that may also hold ALL and the names of NodeSets. */
typedef void node_visitor(void *context, struct site_node *node);
void site_nodes_visit(struct site_nodes *nodes, struct slice list, struct where where, node_visitor *visit,
                      void *context);

#endif
