/* The instance types that an import meets, and quotas on them. */
#ifndef INPUT_IMPORT_TYPES_H
#define INPUT_IMPORT_TYPES_H

#include "input/import/importer.h"

/* Finds or adds the type; never NULL. One that is not in the catalogue has no size yet. */
struct imported_type *import_type(struct importer *importer, const char *name, struct where where);

/* The same for a cloud's machine type, whose size is asked for if the catalogue lacks it. */
struct imported_type *import_cloud_type(struct importer *importer, const char *name, struct where where);

/* Gives the type a size and a GPU model, which may be "", and writes what the catalogue does not already say. */
void import_size_type(struct importer *importer, struct imported_type *type, const int64_t size[SIM_BASIC_RESOURCES],
                      const char *gpu_model, struct where where);

/* Writes what jobs can get of a node, where that is not the type's size. */
void import_limit_type(struct importer *importer, struct imported_type *type, const int64_t usable[SIM_BASIC_RESOURCES],
                       struct where where);

/* Does nothing if the model is "" or the type has one. */
void import_set_gpu_model(struct importer *importer, struct imported_type *type, const char *model, struct where where);

/* The catalogue's name for a product such as NVIDIA-H100-80GB-HBM3, else the product in lower case. */
const char *import_gpu_model(struct importer *importer, const char *product);

bool import_has_mig_profile(const struct imported_type *type, const char *profile);

/* The resource of a MIG profile, "mig-1g.5gb", or SIM_NONE. The GPU model is asked for if it is unknown. */
uint32_t import_mig_resource(struct importer *importer, struct imported_type *type, const char *profile,
                             struct where where);

/* A nodeset's `mig` for the label nvidia.com/mig.config; "" for whole GPUs. A site's own layout is asked for. */
const char *import_mig_layout(struct importer *importer, struct imported_type *type, const char *label,
                              const char *nodeset, struct where where);

/* A value for memory_gib: "64", or "1000Mi". */
const char *import_memory(struct importer *importer, int64_t mib);

/* The first counts a quota toward the cluster that may be proposed, and the second sets `prefix.TYPE` of a team or
 * cohort. The third does both. */
void import_count_quota(struct importer *importer, struct imported_type *type, const struct sim_amounts *quota);
void import_write_amounts(struct importer *importer, struct outline_section *holder, const char *prefix,
                          const struct imported_type *type, const struct written_amounts *amounts, struct where where);
void import_amounts(struct importer *importer, struct outline_section *holder, const char *prefix,
                    struct imported_type *type, const struct written_amounts *amounts, struct where where);

/* Adds a nodeset of that type; `id` must be unused. */
struct outline_section *import_nodeset(struct importer *importer, const char *id, struct imported_type *type,
                                       int64_t static_count, struct where where);

#endif
