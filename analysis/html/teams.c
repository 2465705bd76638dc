/* A part for each team, with an index to find it by. */
#include "analysis/html/page.h"

static bool is_charted(const struct page *page, const char *team)
{
    for (uint32_t place = 0; place < page->charted_count; place++)
        for (enum curve curve = 0; curve < CURVES; curve++)
            if (arrays_find(page->charted[place].charts, (struct array_name){CHART_TEAM_USE, team, CURVE_NAMES[curve]},
                            0))
                return true;
    return false;
}

static void put_index(struct page *page, uint32_t teams)
{
    uint32_t charted = 0;
    PUT(page, "<p class=\"index\">");
    for (uint32_t team = 0; team < teams; team++) {
        const char *name = comparison_group_name(page->comparison, team);
        if (!is_charted(page, name))
            continue;
        charted++;
        PUT(page, "<a href=\"#team-%u\">", team);
        put_text(page->out, label_of(name, LONGEST_LABEL).text);
        PUT(page, "</a> ");
    }
    PUT(page, "</p>\n");
    if (charted < teams)
        PUT(page,
            "<p class=\"note\">%u of the %u teams have no charts here, since they have little or no work; timeline.csv "
            "has all.</p>",
            teams - charted, teams);
}

void draw_teams(struct page *page)
{
    const uint32_t teams = comparison_group_count(page->comparison, GROUP_TEAM);
    if (teams < 2)
        return;
    begin_section(page->out, "teams", "Team by team",
                  "Each team's use against its quota, with its totals, and why its jobs waited.");
    put_index(page, teams);
    for (uint32_t team = 0; team < teams; team++) {
        const char *name = comparison_group_name(page->comparison, team);
        if (!is_charted(page, name))
            continue;
        PUT(page, "<h3 id=\"team-%u\">", team);
        put_text(page->out, label_of(name, LONGEST_LABEL).text);
        PUT(page, "</h3>");
        put_use_legend(page, true);
        draw_use(page, name);
        draw_wait_causes(page, name);
    }
    end_section(page->out);
}
