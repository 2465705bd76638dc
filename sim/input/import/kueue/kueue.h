/* What the readers of Kueue's objects share. */
#ifndef INPUT_IMPORT_KUEUE_KUEUE_H
#define INPUT_IMPORT_KUEUE_KUEUE_H

#include "input/document/kubernetes.h"
#include "input/import/types.h"

struct flavor {
    const struct value *labels; /* of its nodes, or NULL */
    struct imported_type *type;
};

struct kueue {
    struct importer *importer;
    const struct value *objects;
    struct names flavor_names;
    VECTOR(struct flavor) flavors;
    bool is_hyperpod;
};

/* The type that a flavor stands for, also if no object defines the flavor; never NULL. */
struct imported_type *kueue_flavor_type(struct kueue *kueue, const char *name, struct where where);

/* Nodesets, and the sizes of types, from Node objects. */
void kueue_read_nodes(struct kueue *kueue);

/* Adds what a ClusterQueue or Cohort holds to its types' quotas. All must be counted before any is written. */
void kueue_count_quotas(struct kueue *kueue, const struct value *holder);
void kueue_write_quotas(struct kueue *kueue, const struct value *holder, struct outline_section *section);

#endif
