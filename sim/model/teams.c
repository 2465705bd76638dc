#include "model/teams.h"

#include <string.h>

static void claim_name(const struct names *named, struct slice name, uint32_t team, uint32_t claims[])
{
    const uint32_t index = names_find(named, name.text, name.length);
    if (index != NO_NAME)
        claims[index] = claims[index] == SIM_NONE || claims[index] == team ? team : SEVERAL_TEAMS;
}

void hierarchy_match_teams(const struct hierarchy *hierarchy, const struct names *named, uint32_t teams[])
{
    for (size_t i = 0; i < named->texts.count; i++)
        teams[i] = SIM_NONE;
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const char *queues = hierarchy->teams[team].local_queues;
        for (struct slice list = slice_of(queues ? queues : ""), queue; slice_next_of(&list, ",", &queue);) {
            const char *slash = memrchr(queue.text, '/', queue.length);
            claim_name(named, queue, team, teams);
            if (slash)
                claim_name(named, (struct slice){slash + 1, queue.length - (size_t)(slash + 1 - queue.text)}, team,
                           teams);
        }
    }
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const char *name = hierarchy->teams[team].holder.name;
        const uint32_t index = names_find(named, name, strlen(name));
        if (index != NO_NAME)
            teams[index] = team;
    }
}
