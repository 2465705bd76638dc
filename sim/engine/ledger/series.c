#include "engine/ledger/series.h"

#include "base/vector.h"

#include <string.h>

/* With thousands of teams there are fewer intervals, to keep within MOST_SAMPLES. */
enum { FEWEST_INTERVALS = 12, MOST_SAMPLES = 200000 };

/* Each step is a multiple of the one before. */
static sim_time wider(sim_time step)
{
    static const sim_time SECONDS[] = {5, 15, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, 86400, 604800};
    for (size_t i = 0; i < COUNT_OF(SECONDS); i++)
        if (SECONDS[i] * SIM_SECOND > step)
            return SECONDS[i] * SIM_SECOND;
    return 2 * step;
}

bool series_begin(struct series *series, struct arena *arena, uint32_t team_count, sim_time start, sim_time at_least)
{
    uint32_t room = MOST_SAMPLES / (team_count + 1);
    room = room > MOST_INTERVALS ? MOST_INTERVALS : room < FEWEST_INTERVALS ? FEWEST_INTERVALS : room;
    sim_time step = SIM_SECOND;
    while (start + step * room < at_least)
        step = wider(step);
    *series =
        (struct series){.start = start, .step = step, .due = start + step, .team_count = team_count, .room = room};
    series->samples = arena_array(arena, (size_t)room * team_count, sizeof *series->samples);
    return series->samples;
}

static struct levels *row_at(const struct series *series, uint32_t interval)
{
    return series->samples + (size_t)interval * series->team_count;
}

struct levels *series_next(const struct series *series)
{
    return row_at(series, series->count);
}

void series_taken(struct series *series)
{
    if (++series->count == series->room) {
        const uint32_t factor = (uint32_t)(wider(series->step) / series->step);
        series->step *= factor;
        series->count /= factor;
        for (uint32_t i = 0; i < series->count; i++)
            memcpy(row_at(series, i), row_at(series, (i + 1) * factor - 1), series->team_count * sizeof(struct levels));
    }
    series->due = series->start + series->step * (series->count + 1);
}

struct timeline series_finish(struct series *series, sim_time end)
{
    const sim_time last_length = end - (series->due - series->step);
    const uint32_t count = series->count + (last_length > 0);
    for (uint32_t i = count; i-- > 0;) {
        const double scale = SIM_WHOLE * (double)(i == series->count ? last_length : series->step);
        for (uint32_t team = 0; team < series->team_count; team++) {
            double *levels = row_at(series, i)[team].of;
            for (int level = 0; level < LEVELS; level++)
                levels[level] = (levels[level] - (i ? row_at(series, i - 1)[team].of[level] : 0)) / scale;
        }
    }
    return (struct timeline){series->start, series->step, end, count, series->samples};
}
