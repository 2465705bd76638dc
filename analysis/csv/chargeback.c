/* chargeback.csv. */
#include "analysis/chargeback.h"
#include "analysis/csv/csv_report.h"

static bool write_chargeback(const struct finished_run *run, struct csv_writer *csv)
{
    const char *rule = section_text(settings_section(&run->variant->settings, "scenario", NULL), "chargeback");
    struct bill bill;
    struct team_bill *teams = bill_compute(run, &bill) ? chargeback_compute(run, &bill) : NULL;
    for (uint32_t team = 0; teams && team < run->variant->hierarchy.team_count; team++) {
        begin_row(run, csv);
        csv_put_text(csv, run_team_name(run, team));
        csv_put_text(csv, rule);
        csv_put_number(csv, teams[team].share);
        csv_put_number(csv, teams[team].paid);
        csv_put_number(csv, teams[team].received);
        csv_put_number(csv, team_bill_total(&teams[team]));
        csv_end_row(csv);
    }
    const bool written = teams;
    free(teams);
    bill_free(&bill);
    return written;
}

const struct csv_report CHARGEBACK_CSV = {
    .info = {.name = "chargeback"},
    .columns = "team,rule,share_of_cost,paid_to_lenders,paid_by_borrowers,bill",
    .write = write_chargeback,
};
