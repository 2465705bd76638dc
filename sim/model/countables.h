/* Resources that are simply counted, and the lists in which nodes and jobs name them: `efa: 4|matlab`. */
#ifndef MODEL_COUNTABLES_H
#define MODEL_COUNTABLES_H

#include "base/text.h"
#include "base/words.h"
#include "simcluster/countables.h"

enum { MOST_COUNTABLE_AMOUNT = 1000000000 };

#define COUNTABLES_FORM "must list names with whole numbers up to 1e9, each name once, as in efa: 4|matlab: 1"

struct countable {
    const char *name;
    int64_t total;   /* SIM_UNLIMITED for one of nodes, or one that only quotas bound */
    int64_t implied; /* what a job asks for that does not name it */
    bool per_task;   /* a job's amount is for each of its tasks, as it always is on nodes */
};

/* Those of nodes come first. */
struct countables {
    const struct countable *all;
    uint32_t count, on_nodes;
};

/* Case is ignored. SIM_NONE if there is none. */
uint32_t countables_find(const struct countables *countables, struct slice name);

/* Takes the next item off a list with | or commas. A bare name is 1, and an amount that cannot be read is -1. */
bool countable_next(struct slice *list, struct slice *name, int64_t *amount);

bool countables_are_valid(struct slice list);

/* Appends `, 8 efa` for each countable that the quotas name. They may be NULL. */
void countables_write_quota(struct text *out, const struct countables *countables,
                            const struct sim_countable_quota *quotas);

#endif
