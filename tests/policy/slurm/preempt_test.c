#include "tests/policy/slurm/cases.h"

TestSuite(slurm_preempt, .timeout = 600);

#define TIERS                                                                                                          \
    "[partition low]\nnodesets = n\n[partition mid]\nnodesets = n\npriority_tier = 2\n"                                \
    "[partition high]\nnodesets = n\npriority_tier = 3\n"
#define BY_TIER "PreemptType = preempt/partition_prio\nPreemptMode = REQUEUE\n"
#define JOBS "id,submit,runtime,time_limit,partition,nodes\n"
#define ONE_VICTIM JOBS "victim,0,500,600,low,1\nurgent,50,10,60,high,1\n"

Test(slurm_preempt, a_victim_is_held_for_a_second_more_than_its_credential_lives)
{
    expect_starts(SLURM_NODES(1) TIERS EAGER "\n" BY_TIER, ONE_VICTIM, "victim@0 urgent@50 victim@171");
    expect_starts(SLURM_NODES(1) TIERS EAGER "\n" BY_TIER "AuthInfo = cred_expire=20\n", ONE_VICTIM,
                  "victim@0 urgent@50 victim@71");
}

Test(slurm_preempt, the_victims_partition_sets_the_mode)
{
#define LOW_WITH(mode)                                                                                                 \
    SLURM_NODES(1)                                                                                                     \
    "[partition low]\nnodesets = n\npreempt_mode = " mode "\n"                                                         \
    "[partition high]\nnodesets = n\npriority_tier = 3\n[slurm]\n" BY_TIER
    expect_starts(LOW_WITH("cancel"), ONE_VICTIM, "victim@0 urgent@53");
    expect_starts(LOW_WITH("off"), ONE_VICTIM, "victim@0 urgent@500");
}

Test(slurm_preempt, victims_go_by_tier_then_size_and_not_by_age)
{
    const char *jobs = JOBS "mid,0,500,600,mid,1\nlarge,5,500,600,low,2\nsmall,10,500,600,low,1\n"
                            "young,15,500,600,low,1\nurgent,50,10,60,high,1\n";
    expect_starts(SLURM_NODES(5) TIERS EAGER "\n" BY_TIER, jobs, "mid@0 large@5 small@10 young@15 urgent@50 small@171");
    expect_starts(SLURM_NODES(5) TIERS EAGER ",preempt_youngest_first\n" BY_TIER, jobs,
                  "mid@0 large@5 small@10 young@15 urgent@50 young@171");
}

Test(slurm_preempt, a_later_round_spares_a_job_that_the_first_would_kill)
{
    expect_starts(SLURM_NODES(3) TIERS EAGER "\n" BY_TIER,
                  JOBS "small,0,500,600,low,1\nlarge,5,500,600,low,2\nurgent,50,10,60,high,2\n",
                  "small@0 large@5 urgent@50 large@171");
}

Test(slurm_preempt, nobody_is_preempted_in_vain)
{
    expect_starts(SLURM_NODES(2) TIERS EAGER "\n" BY_TIER,
                  JOBS "peer,0,500,600,high,1\nlow,5,100,600,low,1\nurgent,50,10,60,high,2\n",
                  "peer@0 low@5 urgent@500");
}

Test(slurm_preempt, a_qos_preempts_only_those_on_its_list)
{
    expect_starts(SLURM_NODES(2) EAGER "\nPreemptType = preempt/qos\nPreemptMode = REQUEUE\n"
                                       "[qos spare]\npriority = 5\n[qos urgent]\npreempt = spare\n",
                  "id,submit,runtime,qos,nodes\nsafe,0,500,normal,1\nvictim,0,500,spare,1\nqueued,10,10,spare,1\n"
                  "urgent,50,10,urgent,1\n",
                  "safe@0 victim@0 urgent@50 queued@60 victim@171");
}
