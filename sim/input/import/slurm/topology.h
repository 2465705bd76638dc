/* Slurm's topology.conf and topology.yaml, and the output of `scontrol show topology`.
 *
 * All become records of the kind RECORD_TOPOLOGY, with the keys of topology.conf. Those from topology.yaml also have
 * the field Topology, and each of its topologies begins with a record that has Plugin and perhaps Default. */
#ifndef INPUT_IMPORT_SLURM_TOPOLOGY_H
#define INPUT_IMPORT_SLURM_TOPOLOGY_H

#include "input/import/slurm/nodes.h"

/* Whether a line of topology.conf begins with that key. */
bool is_topology_key(struct slice key);

/* Each takes a file's beginning. */
bool is_topology_conf(struct slice text);
bool is_topology_yaml(struct slice text);

void read_topology_yaml(struct slurm_site *site, const struct source *file);

/* Writes the keys that choose the plugins, and gives each node its domain. The partitions must have been written, and
 * the nodesets not yet. */
void site_apply_topology(struct site_nodes *nodes);

/* Once the nodes have their numbers in the nodeset. `order` lists them by those. */
void site_write_topology(const struct site_nodes *nodes, struct outline_section *nodeset, const uint32_t *order,
                         size_t count);

#endif
