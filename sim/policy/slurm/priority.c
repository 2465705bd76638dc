#include "policy/slurm/priority.h"

static double age_factor(const struct slurm_config *config, sim_time age)
{
    return age <= 0 ? 0 : age >= config->max_age ? 1 : (double)age / (double)config->max_age;
}

void priority_terms(struct fair_tree *tree, const struct slurm_job *job, double terms[FACTORS])
{
    const struct slurm_config *config = tree->config;
    const double *weights = config->weights;
    terms[FACTOR_AGE] = weights[FACTOR_AGE] * age_factor(config, tree->tick - job->accrues_from);
    terms[FACTOR_ASSOC] = weights[FACTOR_ASSOC] * tree->accounts->all.items[job->association].priority;
    terms[FACTOR_FAIRSHARE] =
        weights[FACTOR_FAIRSHARE] > 0 ? weights[FACTOR_FAIRSHARE] * fair_tree_factor(tree, job->association) : 0;
    terms[FACTOR_JOB_SIZE] = weights[FACTOR_JOB_SIZE] * job->details->size_factor;
    terms[FACTOR_PARTITION] = weights[FACTOR_PARTITION] * config->partitions[job->partition].factor;
    terms[FACTOR_QOS] = weights[FACTOR_QOS] * config->qoses[job->qos].factor;
    terms[FACTOR_TRES] = job->details->tres_term;
}

uint32_t priority_of(struct fair_tree *tree, const struct slurm_job *job)
{
    double terms[FACTORS], sum = 0;
    priority_terms(tree, job, terms);
    for (int factor = 0; factor < FACTORS; factor++)
        sum += terms[factor];
    sum += job->details->boost;
    return sum < 1 ? 1 : sum >= UINT32_MAX ? UINT32_MAX : (uint32_t)sum;
}

void priority_refresh(struct fair_tree *tree, struct slurm_job *job)
{
    if (tree->tick > job->submit && tree->config->multifactor)
        job->priority = priority_of(tree, job);
}

bool priorities_move(const struct slurm_config *config)
{
    return config->order == SIM_ORDER_CHANGING ||
           (config->multifactor && (config->weights[FACTOR_AGE] > 0 || config->weights[FACTOR_FAIRSHARE] > 0));
}
