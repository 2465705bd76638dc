/* Amounts of quota as they are written, and HyperPod's rule that fills in the rest by ratio to one instance. */
#ifndef MODEL_RATIO_H
#define MODEL_RATIO_H

#include "base/text.h"
#include "base/words.h"
#include "model/machines.h"

/* The most of one resource in one quota, in the units of sim_amounts: ten billion CPUs. */
#define MOST_QUOTA INT64_C(10000000000000)

/* A percentage is kept in thousandths. */
enum { WHOLE_PERCENT = 100 * SIM_WHOLE };

/* Starts zeroed. */
struct written_amounts {
    struct sim_amounts amounts; /* each may be SIM_UNLIMITED */
    int64_t instances;          /* in thousandths */
    bool given[SIM_RESOURCES];
    bool instances_given;
};

/* Reads "2 instances", any of "16 gpus, 100 cpus, 512 gib, 4 mig-1g.10gb", or "0". A limit may also be "unlimited",
 * as a whole or for one resource: "unlimited cpus". */
bool ratio_parse(struct slice text, const struct instance_type *type, bool is_limit, struct where where,
                 struct written_amounts *out, struct error *error);

/* What is given stays, 0 included. The rest follows GPUs and partitions if there are any, else CPUs, else memory, else
 * the instances. Rounds down, and stops at MOST_QUOTA. */
struct sim_amounts ratio_fill(const struct written_amounts *written, const struct instance_type *type);

/* amount * numerator / denominator, rounded down, at most MOST_QUOTA; an unlimited amount or numerator stays so. */
int64_t ratio_scale(int64_t amount, int64_t numerator, int64_t denominator);

/* Appends "16 gpus, 100 cpus, 512 gib", with any partitions, so that ratio_parse gives the amounts back. */
void amounts_write(struct text *out, const struct sim_amounts *amounts, const struct instance_type *type);

#endif
