#include "policy/slurm/partitions.h"

static void add_nodeset(struct tres *size, const struct sim *sim, uint32_t index)
{
    const struct sim_nodeset_info nodeset = sim_nodeset_info(sim, index);
    const int32_t *each = sim_type_allocatable(sim, sim_nodeset_type(sim, index, 0));
    const int64_t nodes = (int64_t)nodeset.static_count + nodeset.dynamic_count;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        size->of[resource] += nodes * each[resource];
    size->of[TRES_NODE] += nodes * SIM_WHOLE;
}

static void read_partition(struct slurm_partition *partition, struct sim *sim, uint32_t index)
{
    const struct sim_partition_info info = sim_partition_info(sim, index);
    const struct slurm_section section = {sim, "partition", info.name};
    const char *billing = text_in(section, "TRESBillingWeights");
    partition->tier = (uint32_t)number_in(section, "priority_tier", 1);
    partition->factor = number_in(section, "priority_job_factor", 1);
    partition->preempt_mode = preempt_mode_in(section);
    partition->least_loaded = is_on_in(section, "LLN");
    partition->has_billing = billing && *billing && tres_weights_parse(billing, &partition->billing);
    for (uint32_t n = 0; n < info.nodeset_count; n++)
        add_nodeset(&partition->size, sim, info.nodesets[n]);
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
        read_partition(&config->partitions[i], sim, i);
        largest = fmax(largest, config->partitions[i].factor);
    }
    for (uint32_t i = 0; largest > 0 && !config->raw_partition && i < config->partition_count; i++)
        config->partitions[i].factor /= largest;
    return true;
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
