#include "tests/analysis/analysed.h"

#include <string.h>

struct analysed analyse(const char *ini, const char *csv)
{
    struct analysed analysed = {.simulated = simulate(ini, csv)};
    const struct simulated *simulated = &analysed.simulated;
    analysed.run = (struct finished_run){simulated->variant, simulated->trace, simulated->records, 1, NULL};
    analysed.run.summary = analysed.summary = summary_create(&analysed.run, true, &analysed.warnings);
    cr_assert_not_null(analysed.summary);
    return analysed;
}

void analysed_free(struct analysed *analysed)
{
    free(analysed->text);
    free(analysed->summary);
    warnings_free(&analysed->warnings);
    simulated_free(&analysed->simulated);
}

double measured(const struct analysed *analysed, const char *team, enum measure measure)
{
    const struct run_summary *summary = analysed->summary;
    for (uint32_t i = 0; team && i < summary->team_count; i++)
        if (!strcmp(summary_team_name(summary, i), team))
            return summary->teams[i].measures.of[measure];
    cr_assert_null(team, "no team %s", team);
    return summary->overall.of[measure];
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
