#include "policy/slurm/topology.h"

#include "base/units.h"
#include "policy/slurm/section.h"

/* In the order of the keys' choices. */
static const enum sim_select_rule PLUGIN_RULES[] = {SIM_SELECT_CONS_TRES, SIM_SELECT_TREE, SIM_SELECT_BLOCK};

bool block_sizes_parse(const char *text, struct block_sizes *out)
{
    out->count = 0;
    for (struct slice rest = value_unquoted(text), item; slice_next(&rest, ',', &item);) {
        int64_t size = 0;
        if (out->count == COUNT_OF(out->of) || !integer_parse(item, &size) || size < 1 || size > SIM_MOST_NODES)
            return false;
        const int64_t last = out->count ? out->of[out->count - 1] : 0;
        if (last && (size <= last || size % last || __builtin_popcountll((uint64_t)(size / last)) != 1))
            return false;
        out->of[out->count++] = (uint32_t)size;
    }
    return true;
}

static bool has_levels(struct sim *sim, const uint32_t *nodesets, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (sim_nodeset_levels(sim, nodesets[i]))
            return true;
    return false;
}

static void read_partition(struct slurm_section slurm, uint32_t index, struct slurm_partition *partition)
{
    const struct sim_partition_info info = sim_partition_info(slurm.sim, index);
    const struct slurm_section own = {slurm.sim, "partition", info.name};
    const char *sizes = text_in(own, "BlockSizes");
    partition->select_rule = PLUGIN_RULES[(int)number_in(own, "Topology", number_in(slurm, "TopologyPlugin", 0))];
    block_sizes_parse(sizes ? sizes : text_in(slurm, "BlockSizes"), &partition->block_sizes);
    if (partition->select_rule == SIM_SELECT_CONS_TRES || has_levels(slurm.sim, info.nodesets, info.nodeset_count))
        return;
    partition->select_rule = SIM_SELECT_CONS_TRES;
    sim_warn_setting(AT_SECTION(slurm), "TopologyPlugin",
                     "the topology plugin has no effect in partition %s, since none of its nodesets has a `topology`",
                     info.name);
}

static void warn_unless(bool used, struct slurm_section slurm, const char *key, const char *plugin)
{
    if (!used && setting_in(slurm, key).written)
        sim_warn_setting(AT_SECTION(slurm), key, "%s has no effect without TopologyPlugin = topology/%s", key, plugin);
}

void topology_read(struct slurm_config *config, struct sim *sim)
{
    const struct slurm_section slurm = {sim, "slurm", NULL};
    bool has_tree = false, has_blocks = false;
    config->topology_is_optional = is_on_in(slurm, "TopologyParam");
    config->tree_of_22_05 = is_on_in(slurm, "tree_release");
    for (uint32_t i = 0; i < sim_nodeset_count(sim); i++)
        config->has_topology |= sim_nodeset_levels(sim, i) > 0;
    for (uint32_t i = 0; i < config->partition_count; i++) {
        read_partition(slurm, i, &config->partitions[i]);
        has_tree |= config->partitions[i].select_rule == SIM_SELECT_TREE;
        has_blocks |= config->partitions[i].select_rule == SIM_SELECT_BLOCK;
    }
    warn_unless(has_tree, slurm, "TopologyParam", "tree");
    warn_unless(has_tree, slurm, "tree_release", "tree");
    warn_unless(has_blocks, slurm, "BlockSizes", "block");
}

void topology_narrow_view(const struct job_table *jobs, const struct slurm_job *job, end_key gone,
                          struct sim_availability *view)
{
    const struct slurm_config *config = jobs->config;
    const struct slurm_partition *partition = &config->partitions[job->partition];
    view->at = later_of(sim_now(jobs->sim), gone > 0 && gone != GONE_ALL ? end_key_time(gone) : 0);
    if (partition->select_rule == SIM_SELECT_BLOCK) {
        view->rule = SIM_SELECT_BLOCK;
        view->block_sizes = partition->block_sizes.of;
        view->block_size_count = partition->block_sizes.count;
    } else if (partition->select_rule == SIM_SELECT_TREE &&
               (job->details->most_switches || !config->topology_is_optional)) {
        view->rule = SIM_SELECT_TREE;
        view->most_switches = view->at < job->switches_until ? job->details->most_switches : 0;
        view->tree_of_22_05 = config->tree_of_22_05;
    }
}
