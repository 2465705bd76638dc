/* What the readers of Kueue's objects share. */
#ifndef INPUT_IMPORT_KUEUE_KUEUE_H
#define INPUT_IMPORT_KUEUE_KUEUE_H

#include "input/document/kubernetes.h"
#include "input/import/types.h"

/* A ResourceFlavor becomes an instance type if it stands for all nodes of one, and otherwise a [flavor] section. */
struct resource_flavor {
    const char *name;
    const struct value *object, *labels; /* NULL if no file defines it, or it has none */
    struct where where;
    bool has_accelerators, serves_accelerators; /* in some queue: it has quota of them, or another group does */
    struct imported_type *type;                 /* what quotas on it are written on */
};

struct kubernetes_node {
    const struct value *object, *labels;
    struct imported_type *type;
    int64_t capacity[SIM_BASIC_RESOURCES], allocatable[SIM_BASIC_RESOURCES];
};

struct kueue {
    struct importer *importer;
    const struct value *objects;
    struct names flavor_names;
    VECTOR(struct resource_flavor) flavors;
    VECTOR(struct kubernetes_node) nodes; /* those that take jobs */
    struct names label_keys;              /* that a job or a [flavor] asks about */
    struct text selectors;                /* all that they ask */
    struct names countables;              /* that a job or a quota names */
    struct names countables_on_nodes;
    const struct value *excluded_prefixes; /* of the resources that need no quota; or NULL */
    bool has_cluster;                      /* other files describe the nodesets */
    bool is_hyperpod;
};

/* ---- objects.c ---- */

const char *kueue_name_of(const struct kueue *kueue, const struct value *object);

/* NULL if no object has that kind and name. */
const struct value *kueue_find(const struct kueue *kueue, const char *kind, const char *name);

/* Notes each of the paths, a list with commas, that the object sets. */
void kueue_note_unmodelled(struct importer *importer, const struct value *object, const char *paths, const char *owner);

/* ---- configuration.c ---- */

/* Kueue's own configuration, from a file or a ConfigMap. It comes before the quotas. */
void kueue_read_configuration(struct kueue *kueue);
bool kueue_excludes(const struct kueue *kueue, const char *resource);

void kueue_read_admission_checks(struct kueue *kueue, const struct value *queue, struct outline_section *team);

/* ---- flavors.c ---- */

/* Lists the flavors that objects define or name, and decides what each becomes. The nodes must have been read. */
void kueue_read_flavors(struct kueue *kueue);

/* Once all quotas are counted: sizes the types that have only quotas, and labels the nodes that may be proposed. */
void kueue_size_flavors(struct kueue *kueue);

/* The type that quotas on a flavor are written on; never NULL. */
struct imported_type *kueue_flavor_type(const struct kueue *kueue, const char *name);

/* ---- labels.c ---- */

/* Whether `labels` holds all of `selector`, which may be NULL. */
bool labels_match(const struct value *labels, const struct value *selector);
bool labels_say_spot(const struct value *labels);

/* Adds to the label keys and selectors: what a constraint asks about, or what all jobs do. */
void kueue_note_constraint(struct kueue *kueue, const char *constraint);
void kueue_note_requests(struct kueue *kueue);

/* A node's labels that something asks about, as a nodeset's features. */
const char *kueue_node_features(struct kueue *kueue, const struct kubernetes_node *node);

/* The features of nodes that are proposed for a flavor. Labels that no flavor has are not known. */
const char *kueue_proposed_features(struct kueue *kueue, const struct resource_flavor *flavor);

/* ---- nodes.c and nodesets.c ---- */

/* Lists the Nodes that take jobs, and sizes their types. */
void kueue_read_nodes(struct kueue *kueue);

/* Comes after the flavors and the counting of quotas. */
void kueue_write_nodesets(struct kueue *kueue);

/* ---- quotas.c ---- */

/* Adds what a ClusterQueue or Cohort holds to its types' quotas. All must be counted before any is written. */
void kueue_count_quotas(struct kueue *kueue, const struct value *holder);
void kueue_write_quotas(struct kueue *kueue, const struct value *holder, struct outline_section *section);

#endif
