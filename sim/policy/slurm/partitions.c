#include "policy/slurm/partitions.h"

#include "base/names.h"
#include "policy/slurm/allocation.h"
#include "policy/slurm/qos.h"

#include <string.h>

static void add_nodeset(struct tres *size, const struct sim *sim, uint32_t index)
{
    const struct sim_nodeset_info nodeset = sim_nodeset_info(sim, index);
    const int32_t *each = sim_type_allocatable(sim, sim_nodeset_type(sim, index, 0));
    const int64_t nodes = (int64_t)nodeset.static_count + nodeset.dynamic_count;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        size->of[resource] += nodes * each[resource];
    size->of[TRES_NODE] += nodes * SIM_WHOLE;
}

/* NULL for no list, and for ALL. */
static const char *list_in(struct slurm_section section, const char *key)
{
    const char *list = text_in(section, key);
    return list && *list && !same_word(list, "all") ? list : NULL;
}

/* As in Slurm, a list of those that are allowed makes the other list void. */
static void read_teams_allowed(struct slurm_partition *partition, struct slurm_section section)
{
    const char *allowed = list_in(section, "AllowAccounts"),
               *list = allowed ? allowed : list_in(section, "DenyAccounts");
    const uint32_t team_count = sim_team_count(section.sim);
    partition->bars_team = list ? sim_allocate(section.sim, team_count, sizeof *partition->bars_team) : NULL;
    if (!partition->bars_team)
        return;
    struct names listed = {0};
    for (struct slice rest = value_unquoted(list), name; slice_next(&rest, ',', &name);)
        if (names_intern(&listed, name.text, name.length) == NO_NAME)
            sim_out_of_memory(section.sim);
    bool any = false;
    for (uint32_t team = 0; team < team_count; team++) {
        const char *name = sim_team_name(section.sim, team);
        const bool is_listed = names_find(&listed, name, strlen(name)) != NO_NAME;
        partition->bars_team[team] = is_listed != (allowed != NULL);
        any |= is_listed;
    }
    names_free(&listed);
    if (!any && allowed)
        sim_warn_setting(AT_SECTION(section), "AllowAccounts",
                         "AllowAccounts names no team of the scenario or the trace, so no job can run in partition %s",
                         section.name);
}

static void read_limits(const struct slurm_config *config, struct slurm_partition *partition,
                        struct slurm_section section)
{
    const char *qos = text_in(section, "QOS");
    partition->qos = qos && *qos ? qos_required(config, section, "QOS", slice_of(qos)) : SIM_NONE;
    node_count_parse(text_in(section, "MaxNodes"), &partition->max_nodes);
    partition->default_time = slurm_time_in(section, "DefaultTime", SIM_NEVER);
    partition->allowed_qoses = list_in(section, "AllowQos");
    partition->denied_qoses = partition->allowed_qoses ? NULL : list_in(section, "DenyQos");
    read_teams_allowed(partition, section);

    enum oversubscribe sharing = OVERSUBSCRIBE_NO;
    oversubscribe_parse(text_in(section, "OverSubscribe"), &sharing);
    partition->exclusive = sharing == OVERSUBSCRIBE_EXCLUSIVE;
    if (sharing == OVERSUBSCRIBE_SHARED)
        sim_warn_setting(AT_SECTION(section), "OverSubscribe",
                         "OverSubscribe: several jobs on one core are not modelled, so this acts as NO");
}

static void read_partition(struct slurm_config *config, struct sim *sim, uint32_t index)
{
    struct slurm_partition *partition = &config->partitions[index];
    const struct sim_partition_info info = sim_partition_info(sim, index);
    const struct slurm_section section = {sim, "partition", info.name};
    const char *billing = text_in(section, "TRESBillingWeights");
    partition->name = info.name;
    partition->core_size = core_size_of_partition(sim, index);
    partition->max_time = info.max_time;
    partition->tier = (uint32_t)number_in(section, "priority_tier", 1);
    partition->factor = number_in(section, "priority_job_factor", 1);
    partition->preempt_mode = preempt_mode_in(section);
    partition->grace = (sim_time)number_in(section, "GraceTime", TIME_NOT_SET);
    partition->least_loaded = is_on_in(section, "LLN");
    partition->has_billing = billing && *billing && tres_weights_parse(billing, &partition->billing);
    for (uint32_t n = 0; n < info.nodeset_count; n++)
        add_nodeset(&partition->size, sim, info.nodesets[n]);
    read_limits(config, partition, section);
}

bool partitions_read(struct slurm_config *config, struct sim *sim)
{
    config->partition_count = sim_partition_count(sim);
    config->partitions = sim_allocate(sim, config->partition_count, sizeof *config->partitions);
    if (!config->partitions)
        return false;
    for (uint32_t i = 0; i < sim_nodeset_count(sim); i++)
        add_nodeset(&config->size, sim, i);
    double largest = 0;
    for (uint32_t i = 0; i < config->partition_count; i++) {
        read_partition(config, sim, i);
        largest = fmax(largest, config->partitions[i].factor);
    }
    for (uint32_t i = 0; largest > 0 && !config->raw_partition && i < config->partition_count; i++)
        config->partitions[i].factor /= largest;
    return !sim_has_failed(sim);
}

/* Far above any real bill, and low enough to be summed over every running job. */
#define MOST_BILLING 1e12

int64_t billing_of(const struct slurm_config *config, uint32_t partition, const struct tres *allocation)
{
    const struct slurm_partition *own = &config->partitions[partition];
    if (!own->has_billing)
        return allocation->of[SIM_CPU];
    double billing = 0;
    for (int kind = 0; kind <= TRES_NODE; kind++) {
        const double part = own->billing.of[kind] * tres_shown(kind, allocation->of[kind]);
        billing = config->bill_largest ? fmax(billing, part) : billing + part;
    }
    return llround(fmin(billing * SIM_WHOLE, MOST_BILLING));
}

int64_t usage_rate_of(const struct slurm_config *config, uint32_t qos, int64_t billing)
{
    const double factor = config->qoses[qos].usage_factor;
    return factor == 1 ? billing : llround(fmin((double)billing * factor, MOST_BILLING));
}
