#include "policy/slurm/allocation.h"

#include "base/units.h"

#include <stdio.h>

int32_t core_size_of_type(struct sim *sim, uint32_t type)
{
    const struct slurm_section section = {sim, "instance", sim_type_name(sim, type)};
    return (int32_t)number_in(section, "threads_per_core", 1) * SIM_WHOLE;
}

int32_t core_size_of_partition(struct sim *sim, uint32_t partition)
{
    const struct sim_partition_info info = sim_partition_info(sim, partition);
    return info.nodeset_count ? core_size_of_type(sim, sim_nodeset_type(sim, info.nodesets[0], 0)) : SIM_WHOLE;
}

static void prepare_type(struct sim *sim, uint32_t type, struct select_type select_type)
{
    const int32_t core = core_size_of_type(sim, type), cpus = sim_type_allocatable(sim, type)[SIM_CPU];
    if (core > SIM_WHOLE && cpus % core != 0)
        sim_refuse_setting(sim, "instance", sim_type_name(sim, type), "threads_per_core",
                           "threads_per_core is %d, but the %s CPUs that jobs can get are no whole number of cores; "
                           "cpus counts threads",
                           core / SIM_WHOLE, thousandths_format(cpus).text);
    else
        sim_set_node_rules(
            sim, type,
            (struct sim_node_rules){.cpu_step = core > SIM_WHOLE ? core : 0, .shares_memory = !select_type.memory});
}

static void prepare_partition(struct slurm_section slurm, uint32_t partition, struct select_type select_type)
{
    const struct slurm_section section = {slurm.sim, "partition", sim_partition_info(slurm.sim, partition).name};
    const int32_t core = core_size_of_partition(slurm.sim, partition);
    struct sim_job_defaults defaults = {.cpu_step = select_type.whole_cores && core > SIM_WHOLE ? core : 0};
    enum oversubscribe sharing = OVERSUBSCRIBE_NO;
    oversubscribe_parse(text_in(section, "OverSubscribe"), &sharing);
    defaults.exclusive = sharing == OVERSUBSCRIBE_EXCLUSIVE;
    default_memory_parse(text_in(section, "DefMemPerCPU"), &defaults.memory_per_cpu);
    if (defaults.memory_per_cpu == 0)
        default_memory_parse(text_in(slurm, "DefMemPerCPU"), &defaults.memory_per_cpu);
    sim_set_job_defaults(slurm.sim, partition, defaults);
}

static void warn_of_select_words(struct slurm_section slurm)
{

    for (struct slice rest = value_unquoted(text_in(slurm, "SelectTypeParameters")), name;
         slice_next(&rest, ',', &name);) {
        char word[64];
        snprintf(word, sizeof word, "%.*s", SLICE_ARGUMENTS(name));
        if (*word && !option_listed(SELECT_WORDS_MODELLED, word))
            sim_warn_setting(AT_SECTION(slurm), "SelectTypeParameters",
                             "SelectTypeParameters: %s is not modelled, and has no effect", word);
    }
}

void allocation_prepare(struct sim *sim)
{
    const struct slurm_section slurm = {sim, "slurm", NULL};
    struct select_type select_type = {.whole_cores = true, .memory = true};
    select_type_parse(text_in(slurm, "SelectTypeParameters"), &select_type);
    warn_of_select_words(slurm);
    for (uint32_t type = 0; type < sim_type_count(sim); type++)
        prepare_type(sim, type, select_type);
    for (uint32_t partition = 0; partition < sim_partition_count(sim); partition++)
        prepare_partition(slurm, partition, select_type);
}
