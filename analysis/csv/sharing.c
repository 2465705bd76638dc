/* borrowing.csv, lenders.csv and evictions.csv. */
#include "analysis/csv/csv_report.h"

#include <math.h>

static void end_with_hours(struct csv_writer *csv, const double hours[ACCOUNTED_RESOURCES])
{
    csv_put_number(csv, hours[SIM_GPU]);
    csv_put_number(csv, hours[SIM_CPU]);
    csv_end_row(csv);
}

static const char *lender_name(const struct finished_run *run, uint32_t lender)
{
    const struct hierarchy *hierarchy = &run->variant->hierarchy;
    if (lender == SIM_NONE)
        return "(unallocated)";
    return lender < hierarchy->team_count ? run_team_name(run, lender)
                                          : hierarchy->cohorts[lender - hierarchy->team_count].name;
}

static bool write_borrowing(const struct finished_run *run, struct csv_writer *csv)
{
    const struct accounts *accounts = run->records->accounts;
    for (size_t i = 0; i < accounts->loan_count; i++) {
        const struct loan *loan = &accounts->loans[i];
        begin_row(run, csv);
        csv_put_text(csv, lender_name(run, loan->lender));
        csv_put_text(csv, run_team_name(run, loan->borrower));
        csv_put_text(csv, run->variant->types[loan->type].name);
        end_with_hours(csv, loan->hours);
    }
    return true;
}

static bool write_lenders(const struct finished_run *run, struct csv_writer *csv)
{
    const uint32_t teams = counts_borrowing(run->variant) ? run->variant->hierarchy.team_count : 0;
    for (uint32_t team = 0; team < teams; team++) {
        const struct team_account *account = &run->records->accounts->teams[team];
        const struct reclaim_waits *waits = &account->reclaim;
        begin_row(run, csv);
        csv_put_text(csv, run_team_name(run, team));
        csv_put_integer(csv, (int64_t)waits->count);
        csv_put_thousandths(csv, waits->total);
        csv_put_number(csv, waits->count ? (double)waits->total / SIM_SECOND / (double)waits->count : NAN);
        csv_put_thousandths(csv, waits->longest);
        end_with_hours(csv, account->lent_hours);
    }
    return true;
}

static bool write_evictions(const struct finished_run *run, struct csv_writer *csv)
{
    const struct accounts *accounts = run->records->accounts;
    for (size_t i = 0; i < accounts->eviction_count; i++) {
        const struct eviction *eviction = &accounts->evictions[i];
        begin_row(run, csv);
        csv_put_text(csv, eviction->evictor == SIM_NONE ? NO_GROUP : run_team_name(run, eviction->evictor));
        csv_put_text(csv, run_team_name(run, eviction->victim));
        csv_put_integer(csv, (int64_t)eviction->count);
        end_with_hours(csv, eviction->lost_hours);
    }
    return true;
}

const struct csv_report BORROWING_CSV = {
    .info = {.name = "borrowing", .details = DETAIL_BORROWING},
    .columns = "lender,borrower,instance_type,gpu_hours,cpu_hours",
    .write = write_borrowing,
};

const struct csv_report LENDERS_CSV = {
    .info = {.name = "lenders", .details = DETAIL_BORROWING},
    .columns = "team,reclaim_waits,reclaim_wait_total,reclaim_wait_mean,reclaim_wait_max,lent_gpu_hours,lent_cpu_hours",
    .write = write_lenders,
};

const struct csv_report EVICTIONS_CSV = {
    .info = {.name = "evictions", .details = DETAIL_BORROWING},
    .columns = "evictor,victim,preemptions,lost_gpu_hours,lost_cpu_hours",
    .write = write_evictions,
};
