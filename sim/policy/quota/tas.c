#include "policy/quota/tas.h"

#include <string.h>

static bool may_share_nodes(const struct quota_run *run, uint32_t flavor, uint32_t other)
{
    const uint32_t *types = run->cache.flavor_types;
    return flavor == other || sim_type_is_flavor(run->sim, types[flavor]) || sim_type_is_flavor(run->sim, types[other]);
}

static bool holds_nodes_on(const struct quota_run *run, const struct admitted_workload *workload, uint32_t flavor)
{
    return may_share_nodes(run, workload->flavor, flavor) && sim_job_state(run->sim, workload->job) != SIM_JOB_ADMITTED;
}

static bool begin(struct quota_run *run, sim_job job, uint32_t flavor, bool without_all_targets)
{
    const uint32_t type = run->cache.flavor_types[flavor];
    bool fits = sim_forecast_begin(run->sim, job, type);
    for (size_t i = 0; i < run->bookings.count; i++) {
        const struct cycle_entry *booked = run->bookings.items[i];
        if (may_share_nodes(run, booked->flavor, flavor))
            fits = sim_forecast_book(run->sim, booked->job, run->cache.flavor_types[booked->flavor],
                                     tas_spans(run, booked), booked->span_count);
    }
    for (size_t i = 0; i < run->preemptions.count; i++) {
        const struct admitted_workload *target = run->preemptions.items[i].target;
        if ((without_all_targets || target->removed) && holds_nodes_on(run, target, flavor))
            fits = sim_forecast_without(run->sim, target->job);
    }
    return fits;
}

bool tas_forecast_begin(struct quota_run *run, sim_job job, uint32_t flavor)
{
    return begin(run, job, flavor, false);
}

static void begin_without_targets(struct quota_run *run, const struct cycle_entry *entry)
{
    begin(run, entry->job, entry->flavor, true);
    for (uint32_t i = 0; i < entry->target_count; i++) {
        const struct admitted_workload *target = run->targets.items[entry->first_target + i];
        if (!target->chosen && holds_nodes_on(run, target, entry->flavor))
            sim_forecast_without(run->sim, target->job);
    }
}

static bool keep(struct quota_run *run, struct cycle_entry *entry, const struct sim_selection *selection)
{
    entry->span_count = 0;
    if (!selection || !allocated(run, VECTOR_RESERVE(run->spans, run->spans.count + selection->span_count)))
        return false;
    entry->first_span = (uint32_t)run->spans.count;
    entry->span_count = selection->span_count;
    memcpy(run->spans.items + run->spans.count, selection->spans, selection->span_count * sizeof *selection->spans);
    run->spans.count += selection->span_count;
    return true;
}

bool tas_place_in_forecast(struct quota_run *run, struct cycle_entry *entry)
{
    return keep(run, entry, sim_forecast_select(run->sim));
}

bool tas_place_without_targets(struct quota_run *run, struct cycle_entry *entry)
{
    begin_without_targets(run, entry);
    return tas_place_in_forecast(run, entry);
}

bool tas_place_on_empty_nodes(struct quota_run *run, struct cycle_entry *entry)
{
    if (entry->span_count ||
        keep(run, entry, sim_select_when_empty(run->sim, entry->job, run->cache.flavor_types[entry->flavor])))
        return true;
    entry->mode = MODE_NO_FIT;
    return false;
}

bool tas_placement_stands(struct quota_run *run, const struct cycle_entry *entry)
{
    begin_without_targets(run, entry);
    const struct sim_span *spans = tas_spans(run, entry);
    for (const struct sim_span *span = spans; span < spans + entry->span_count; span++)
        for (uint32_t node = span->first; node < span->first + span->count; node++)
            if (sim_forecast_room(run->sim, node) < span->tasks)
                return false;
    return true;
}

void tas_book(struct quota_run *run, const struct cycle_entry *entry)
{
    allocated(run, VECTOR_PUSH(run->bookings, entry));
}
