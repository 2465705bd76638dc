#include "analysis/run_summary.h"

#include "analysis/chargeback.h"
#include "analysis/chart_data.h"
#include "analysis/measuring.h"
#include "analysis/spans.h"

#include <math.h>
#include <string.h>

/* A trace may give every job a priority of its own. Such a kind of group is measured only if a goal names it. */
enum { MOST_GROUPS = 200 };

/* Whether a limit lets any of the quota's main resource through. */
static bool allows_any(const struct variant *variant, const struct quota *quota, const struct sim_amounts *limit)
{
    for (int r = SIM_MIG; r < SIM_RESOURCES; r++)
        if (quota->nominal.of[r] && limit->of[r])
            return true;
    return limit->of[variant->types[quota->type].size[SIM_GPU] ? SIM_GPU : SIM_CPU];
}

static bool may_borrow(const struct variant *variant)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    bool borrowers = false, lenders = variant->idle_resource_sharing;
    for (uint32_t cohort = 0; cohort < hierarchy->cohort_count; cohort++)
        lenders |= total_quota(variant, &hierarchy->cohorts[cohort], SIM_CPU) > 0;
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const struct quota_holder *terms = &hierarchy->teams[team].holder;
        for (uint32_t i = 0; terms->cohort != SIM_NONE && i < terms->quota_count; i++) {
            const struct quota *quota = &terms->quotas[i];
            borrowers |= allows_any(variant, quota, &quota->borrow_limit);
            lenders |= hierarchy->team_count > 1 && allows_any(variant, quota, &quota->lending_limit);
        }
    }
    return borrowers && lenders;
}

static uint64_t mix(uint64_t hash, int64_t value)
{
    hash = (hash ^ (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t setup_of(const struct finished_run *run)
{
    const struct variant *variant = run->variant;
    const size_t jobs = run->trace->jobs.count;
    uint64_t hash = mix(mix(1, (int64_t)jobs), jobs ? run->trace->jobs.items[jobs - 1].submit : 0);
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        hash = mix(mix(hash, nodeset->static_count), nodeset->dynamic_count);
        for (uint32_t place = 0; place < nodeset->type_count; place++)
            for (const char *letter = variant->types[nodeset->types[place].type].name; *letter; letter++)
                hash = mix(hash, *letter);
    }
    for (uint32_t team = 0; team < variant->hierarchy.team_count; team++)
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            hash = mix(hash, total_quota(variant, &variant->hierarchy.teams[team].holder, r));
    return hash & SETUP_BITS;
}

struct run_summary *summary_create_empty(void)
{
    struct run_summary *summary = calloc(1, sizeof *summary);
    if (summary)
        summary->overall = unknown_measures();
    return summary;
}

struct run_summary *summary_copy_without_groups(const struct run_summary *summary)
{
    struct run_summary *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (struct run_summary){.setup = summary->setup,
                                 .replication = summary->replication,
                                 .resource = summary->resource,
                                 .flags = summary->flags,
                                 .start_limits = summary->start_limits,
                                 .overall = summary->overall};
    for (size_t i = 0; i < summary->charts.list.count; i++)
        arrays_copy_one(&copy->charts, &summary->charts.list.items[i]);
    if (!copy->charts.failed)
        return copy;
    summary_destroy(copy);
    return NULL;
}

struct measures *summary_add_group(struct run_summary *summary, enum group_kind kind, const char *name)
{
    struct group_list *list = &summary->groups[kind];
    const char *copy = arena_string(&summary->arena, name);
    if (!copy || !VECTOR_PUSH(*list, (struct group_summary){copy, unknown_measures()}))
        return NULL;
    return &list->items[list->count - 1].measures;
}

const struct measures *summary_find_group(const struct run_summary *summary, enum group_kind kind, const char *name)
{
    const struct group_list *list = &summary->groups[kind];
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i].measures;
    return NULL;
}

size_t summary_bytes(const struct run_summary *summary)
{
    size_t bytes = sizeof *summary;
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
        bytes += summary->groups[kind].room * sizeof(struct group_summary);
    for (size_t i = 0; i < summary->charts.list.count; i++)
        bytes += sizeof(struct named_array) + summary->charts.list.items[i].count * sizeof(double);
    return bytes;
}

void summary_destroy(struct run_summary *summary)
{
    if (!summary)
        return;
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
        VECTOR_FREE(summary->groups[kind]);
    arrays_free(&summary->charts);
    arena_free(&summary->arena);
    free(summary);
}

struct summarizer {
    const struct finished_run *run;
    const struct summary_request *request;
    struct run_summary *summary;
    struct job_stats all_jobs; /* set with the teams, which come first */
};

/* The summary's last `count` groups of the kind are the first that many of `groups`. */
static bool measure_starts(const struct summarizer *work, enum group_kind kind, const struct job_groups *groups,
                           size_t count)
{
    const struct job_grouping grouping = grouping_of(groups);
    struct group_list *list = &work->summary->groups[kind];
    double *started = calloc((size_t)grouping.count + 1, sizeof *started);
    if (!started)
        return false;
    for (uint32_t i = 0; i < work->request->start_limits.count; i++) {
        count_started_within(work->run, grouping, work->request->start_limits.of[i], started);
        for (size_t group = 0; group < count; group++)
            measure_started_share(started[group], i, list->items[list->count - count + group].measures.of);
        measure_started_share(started[grouping.count], i, work->summary->overall.of);
    }
    free(started);
    return true;
}

static bool measure_groups(struct summarizer *work, enum group_kind kind, const struct job_groups *groups)
{
    const size_t all = groups->names.texts.count, count = kind == GROUP_SIZE_RANGE ? 1 : all;
    const bool holds_all_jobs = all == 1 && kind != GROUP_TEAM;
    struct job_stats *found = holds_all_jobs ? NULL : job_stats_by(work->run, grouping_of(groups));
    const struct job_stats *stats = holds_all_jobs ? &work->all_jobs : found;
    struct group_totals *totals = group_totals_by(work->run, grouping_of(groups));
    bool done = stats && totals;
    if (done && kind == GROUP_TEAM) {
        work->all_jobs = stats[all];
        measure_jobs(&stats[all], work->summary->overall.of);
        measure_totals(work->run, &totals[all], work->summary->overall.of);
    }
    for (size_t i = 0; done && i < count; i++) {
        const char *name = groups->names.texts.items[i];
        struct measures *measures = summary_add_group(work->summary, kind, name);
        done = measures;
        if (!done)
            break;
        measure_jobs(&stats[i], measures->of);
        measure_totals(work->run, &totals[i], measures->of);
        if (work->request->charts)
            chart_waits(&work->summary->charts, kind, name, &stats[i]);
    }
    free(found);
    free(totals);
    return done && measure_starts(work, kind, groups, count);
}

static bool measure_kind(struct summarizer *work, enum group_kind kind)
{
    const bool is_named = kind == GROUP_TEAM || work->request->named_kinds >> kind & 1;
    if (!is_named && !work->request->all_groups)
        return true;
    struct job_groups groups;
    bool done = job_groups_find(work->run, kind, &groups);
    if (done && !is_named && groups.names.texts.count > MOST_GROUPS)
        work->summary->kinds_left_out |= 1U << kind;
    else if (done)
        done = measure_groups(work, kind, &groups);
    job_groups_free(&groups);
    return done;
}

static bool measure_all_groups(struct summarizer *work)
{
    bool done = true;
    for (enum group_kind kind = GROUP_TEAM; done && kind < GROUP_SIZE_RANGE; kind++)
        done = measure_kind(work, kind);
    for (uint32_t i = 0; done && i < work->request->size_range_count; i++) {
        struct job_groups groups;
        done = job_groups_by_range(work->run, work->request->size_ranges[i], &groups) &&
               measure_groups(work, GROUP_SIZE_RANGE, &groups);
        job_groups_free(&groups);
    }
    return done;
}

static bool measure_bills(const struct finished_run *run, const struct bill *bill, const struct group_list *teams)
{
    struct team_bill *bills = chargeback_compute(run, bill);
    if (!bills)
        return false;
    for (uint32_t team = 0; team < teams->count; team++)
        teams->items[team].measures.of[MEASURE_BILL] = team_bill_total(&bills[team]);
    free(bills);
    return true;
}

static bool fill(struct summarizer *work, const struct bill *bill)
{
    const struct finished_run *run = work->run;
    struct run_summary *summary = work->summary;
    summary->setup = setup_of(run);
    summary->replication = run->replication;
    summary->resource = run->records->accounts->resource;
    summary->start_limits = work->request->start_limits;
    if (run->variant->uses_quotas)
        summary->flags = SUMMARY_USES_QUOTAS | (may_borrow(run->variant) ? SUMMARY_MAY_BORROW : 0);
    if (section_setting(settings_section(&run->variant->settings, "scenario", NULL), "chargeback")->written)
        summary->flags |= SUMMARY_SHOWS_BILLS;
    if (!measure_all_groups(work) || !measure_bills(run, bill, &summary->groups[GROUP_TEAM]))
        return false;
    const struct group_list *teams = &summary->groups[GROUP_TEAM];
    for (uint32_t team = 0; team < teams->count; team++)
        measure_team(run, bill, team, teams->items[team].measures.of);
    measure_run(run, bill, teams, summary->overall.of);
    if (work->request->charts)
        chart_run(&summary->charts, run, &work->all_jobs);
    return measure_topology(run, summary->overall.of) && !summary->charts.failed;
}

struct run_summary *summary_create(const struct finished_run *run, const struct summary_request *request,
                                   struct warnings *warnings)
{
    struct summarizer work = {.run = run, .request = request, .summary = summary_create_empty()};
    struct bill bill;
    if (bill_compute(run, &bill) && work.summary && fill(&work, &bill)) {
        if (bill.hours_after_end > 0)
            warn_at(warnings, (struct where){0},
                    "a commitment outlasts the run: cost and the bills hold all of its term, and period_cost only the "
                    "part in the period; [trace] extend_to gives the rest of the term its work");
        if (work.all_jobs.warmup > 0 && work.all_jobs.jobs == 0)
            warn_at(warnings, (struct where){0}, "no job is measured, since all were submitted during the warmup");
    } else {
        summary_destroy(work.summary);
        work.summary = NULL;
    }
    bill_free(&bill);
    return work.summary;
}
