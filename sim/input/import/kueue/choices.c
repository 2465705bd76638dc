#include "input/import/kueue/choices.h"

const struct kueue_choice kueue_choices[] = {
    {"spec.queueingStrategy", "BestEffortFIFO, StrictFIFO", "queueing", "best_effort_fifo, strict_fifo", true},
    {"spec.preemption.withinClusterQueue", "Never, LowerPriority, LowerOrNewerEqualPriority", "preempt_team_tasks",
     "never, lower_priority, lower_or_newer_equal_priority", false},
    {"spec.preemption.reclaimWithinCohort", "Never, LowerPriority, Any", "reclaim", "never, lower_priority, any",
     false},
    {"spec.preemption.borrowWithinCohort.policy", "Never, LowerPriority", "borrow_within_cohort",
     "never, lower_priority", true},
    {"spec.flavorFungibility.whenCanBorrow", "MayStopSearch, TryNextFlavor, Borrow", "when_can_borrow",
     "may_stop_search, try_next_flavor, may_stop_search", true},
    {"spec.flavorFungibility.whenCanPreempt", "TryNextFlavor, MayStopSearch, Preempt", "when_can_preempt",
     "try_next_flavor, may_stop_search, may_stop_search", true},
    {0},
};
