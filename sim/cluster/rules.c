#include "cluster/rules.h"

#include "cluster/cons_tres.h"
#include "cluster/ranking.h"
#include "cluster/slurm_topology.h"

static bool always(const struct selection *selection)
{
    (void)selection;
    return true;
}

static const struct selection_rule placements[] = {
    [PLACEMENT_PACK] = {.order = ORDER_FULLEST_FIRST, .take = ranking_take},
    [PLACEMENT_SPREAD] = {.order = ORDER_EMPTIEST_FIRST, .take = ranking_take},
    [PLACEMENT_FIRST_FIT] = {.order = ORDER_BY_NUMBER, .take = ranking_take},
    [PLACEMENT_LEAST_FRAGMENTATION] = {.order = ORDER_FULLEST_FIRST,
                                       .weighs_fragmentation = true,
                                       .take = ranking_take},
    [PLACEMENT_TOPOLOGY] = {.order = ORDER_FULLEST_FIRST, .by_domains = true, .take = ranking_take},
};

static const struct selection_rule slurm_rules[] = {
    [SIM_SELECT_CONS_TRES] = {.order = ORDER_FULLEST_FIRST, .take = cons_tres_take},
    [SIM_SELECT_LEAST_LOADED] = {.order = ORDER_EMPTIEST_FIRST, .take = cons_tres_take_least_loaded},
    [SIM_SELECT_TREE] = {.order = ORDER_FULLEST_FIRST, .may_refuse = slurm_tree_may_refuse, .take = slurm_tree_take},
    [SIM_SELECT_BLOCK] = {.order = ORDER_FULLEST_FIRST,
                          .has_own_domains = true,
                          .may_refuse = always,
                          .take = slurm_block_take},
};

const struct selection_rule *rule_of_placement(enum placement placement)
{
    return &placements[placement];
}

const struct selection_rule *rule_of_view(const struct selection_rule *placement, enum sim_select_rule rule)
{
    if (rule == SIM_SELECT_PLACEMENT)
        return placement;
    return (size_t)rule < COUNT_OF(slurm_rules) ? &slurm_rules[rule] : NULL;
}
