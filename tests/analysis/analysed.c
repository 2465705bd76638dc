#include "tests/analysis/analysed.h"

#include <string.h>

struct analysed analyse(const char *ini, const char *csv)
{
    struct analysed analysed = {.simulated = simulate(ini, csv)};
    const struct simulated *simulated = &analysed.simulated;
    analysed.run = (struct finished_run){simulated->variant, simulated->trace, simulated->records, 1, NULL};
    analysed.run.summary = analysed.summary = summary_create(
        &analysed.run, &(struct summary_request){.charts = true, .all_groups = true}, &analysed.warnings);
    cr_assert_not_null(analysed.summary);
    return analysed;
}

void analysed_free(struct analysed *analysed)
{
    free(analysed->text);
    summary_destroy(analysed->summary);
    warnings_free(&analysed->warnings);
    simulated_free(&analysed->simulated);
}

double measured(const struct analysed *analysed, const char *team, enum measure measure)
{
    return team ? measured_in(analysed, GROUP_TEAM, team, measure) : analysed->summary->overall.of[measure];
}

double measured_in(const struct analysed *analysed, enum group_kind kind, const char *group, enum measure measure)
{
    const struct measures *measures = summary_find_group(analysed->summary, kind, group);
    cr_assert_not_null(measures, "no %s %s", GROUP_KIND_INFO[kind].name, group);
    return measures->of[measure];
}

const char *rows_of(struct analysed *analysed, enum report report)
{
    static const char LEAD[] = "base,1,";
    size_t size;
    free(analysed->text);
    FILE *file = open_memstream(&analysed->text, &size);
    cr_assert(report_write_rows(report, &analysed->run, file));
    cr_assert_eq(fclose(file), 0);
    for (char *lead = analysed->text; (lead = strstr(lead, LEAD));)
        memmove(lead, lead + strlen(LEAD), strlen(lead) - strlen(LEAD) + 1);
    return analysed->text;
}
