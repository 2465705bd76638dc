/* The writers of the targets, and of their parts. */
#ifndef EXPORT_TARGETS_H
#define EXPORT_TARGETS_H

#include "export/exporter.h"

void export_hyperpod(struct exporter *exporter);
void export_kueue(struct exporter *exporter);
void export_slurm(struct exporter *exporter);

/* The input of create-cluster, and then, once all settings are accounted for, the carried lines as its tags. */
json_t *hyperpod_cluster(struct exporter *exporter, const char *name);
void hyperpod_add_tags(struct exporter *exporter, json_t *cluster);

/* A tag that carries the line, or NULL if it cannot be one. */
json_t *hyperpod_tag(struct exporter *exporter, struct carried_line line);

/* An amount in the simulator's unit as a quantity of Kubernetes: 8, "500m" or "64Gi". */
json_t *kueue_quantity(int64_t amount, uint32_t resource);

/* Whether no reader of YAML takes the text for a number or a switch, if it has no quotes. */
bool yaml_stays_text(const char *text);

/* Appends each item of the array as a YAML document. */
void yaml_write_documents(json_t *documents, struct text *out);

/* Takes the settings of the type's [flavor] section that a ResourceFlavor can express. */
json_t *kueue_flavor_spec(struct exporter *exporter, const struct instance_type *flavor);

#endif
