/* The built-in instance types and MIG profiles. docs/catalogue.md gives their sources. */
#ifndef MODEL_CATALOGUE_H
#define MODEL_CATALOGUE_H

#include "base/arena.h"
#include "base/words.h"
#include "model/machines.h"

struct catalogue_entry {
    char name[48];
    char provider[16];     /* sagemaker, ec2 or gce */
    char architecture[16]; /* x86_64 or arm64 */
    char gpu_model[32];    /* "" if none */
    int32_t size[SIM_BASIC_RESOURCES];
    double price; /* on demand, USD an hour; NAN if unknown */
};

/* Names match exactly. */
bool catalogue_find(struct slice name, struct catalogue_entry *out);

/* Every entry: `for (struct slice rows = catalogue_rows(); catalogue_next(&rows, &entry);)`. */
struct slice catalogue_rows(void);
bool catalogue_next(struct slice *rows, struct catalogue_entry *out);

/* The type as a scenario gets it when it amends nothing. Texts go into the arena; false when out of memory. */
bool catalogue_instance_type(const struct catalogue_entry *entry, struct arena *arena, struct instance_type *out);

/* Sets the type's MIG profiles to those of its GPU model, which may have none. False when out of memory. */
bool catalogue_set_mig_profiles(struct instance_type *type, struct arena *arena);

/* Whether the name is the model's up to some hyphen, underscore or blank, as a100 is of a100-40gb. */
bool gpu_model_is_of_family(const char *model, struct slice name);

/* The index of "1g.10gb" or "mig-1g.10gb" among the type's profiles. Otherwise SIM_NONE, with *error set. */
uint32_t catalogue_mig_profile(const struct instance_type *type, struct slice name, struct where where,
                               struct error *error);

/* Whether one GPU of the model can be cut into that many partitions of each of its profiles. */
bool catalogue_mig_layout_fits(const char *gpu_model, const uint32_t counts[SIM_MIG_PROFILES]);

#endif
