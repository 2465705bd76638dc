/* Which of the usable nodes a job gets: select/cons_tres's best fit over blocks of neighbours. */
#ifndef POLICY_SLURM_CHOICE_H
#define POLICY_SLURM_CHOICE_H

#include "policy/slurm/avail.h"
#include "policy/slurm/sort.h"

struct chooser {
    const struct node_table *nodes;
    struct stretch *stretches; /* neighbouring nodesets of one weight; lightest first */
    uint32_t stretch_count;
    struct block *blocks;
    struct sortable *loads, *spare; /* for LLN */
    struct vacancy *vacancies;      /* by node */
    node_word *round;

    /* The latest choice. */
    node_word *chosen;
    uint32_t *tasks; /* by node */
};

/* Memory is the run's; false if there is none. */
bool chooser_init(struct chooser *chooser, const struct node_table *nodes);

/* The job must fit on `usable`, each of which has room for a task with `gone`. */
void choose_nodes(struct chooser *chooser, const struct avail_bitmaps *avail, const struct slurm_job *job,
                  const node_word *usable, end_key gone);

#endif
