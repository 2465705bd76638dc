#include "policy/quota/partial_admission.h"

#include "policy/quota/classes.h"
#include "policy/quota/flavor_assigner.h"

/* Returns whether the job fits, or finds targets, with that many tasks; 0 stands for all. */
static bool try_size(struct quota_run *run, struct cycle_entry *entry, uint32_t tasks)
{
    struct equivalence_class *class = entry->class;
    if (!sim_reduce_job(run->sim, entry->job, tasks))
        return false;
    flavor_demands *demand = tasks ? &class->reduced[tasks - class->min_tasks] : &class->demand;
    if (!*demand && !(*demand = demands_of(run, entry->job, NULL)))
        return false;
    entry->demand = *demand;
    assign_flavor(run, entry, !tasks);
    return !entry_fails(entry);
}

void partial_assign(struct quota_run *run, struct cycle_entry *entry)
{
    struct equivalence_class *class = entry->class;
    const uint32_t tasks = sim_job_tasks(run->sim, entry->job).count, choices = tasks - class->min_tasks + 1;
    if (!class->reduced && !(class->reduced = sim_allocate(run->sim, choices, sizeof *class->reduced)))
        return;
    uint32_t low = 0, high = choices;
    while (low < high) {
        const uint32_t fewer = low + (high - low) / 2;
        if (fewer && try_size(run, entry, tasks - fewer))
            high = fewer;
        else
            low = fewer + 1;
    }
    try_size(run, entry, low < choices ? tasks - low : 0);
}

void partial_undo(struct quota_run *run, const struct cycle_entry *entries, uint32_t count)
{
    for (const struct cycle_entry *entry = entries; entry < entries + count; entry++)
        if (entry->demand != entry->class->demand && sim_job_state(run->sim, entry->job) == SIM_JOB_WAITING)
            sim_reduce_job(run->sim, entry->job, 0);
}
