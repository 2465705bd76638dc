/* summary.csv and teams.csv: the summary's measures. */
#include "analysis/csv/csv_report.h"

static void end_with_measures(struct csv_writer *csv, const struct measures *measures, enum measure_scope scope)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (measure_is_column(measure, scope))
            csv_put_number(csv, measures->of[measure]);
    csv_end_row(csv);
}

static bool write_summary(const struct finished_run *run, struct csv_writer *csv)
{
    begin_row(run, csv);
    end_with_measures(csv, &run->summary->overall, SCOPE_RUN);
    return true;
}

static bool write_teams(const struct finished_run *run, struct csv_writer *csv)
{
    const struct group_list *teams = &run->summary->groups[GROUP_TEAM];
    for (uint32_t team = 0; team < teams->count; team++) {
        begin_row(run, csv);
        csv_put_text(csv, run_team_name(run, team));
        end_with_measures(csv, &teams->items[team].measures, SCOPE_TEAM);
    }
    return true;
}

const struct csv_report SUMMARY_CSV = {.info = {.name = "summary"}, .scope = SCOPE_RUN, .write = write_summary};

const struct csv_report TEAMS_CSV = {
    .info = {.name = "teams"}, .columns = "team", .scope = SCOPE_TEAM, .write = write_teams};
