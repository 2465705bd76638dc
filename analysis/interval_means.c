#include "analysis/interval_means.h"

struct time_axis timeline_axis(const struct finished_run *run)
{
    const struct timeline *timeline = &run->records->accounts->timeline;
    if (!timeline->interval_count)
        return (struct time_axis){.step = SIM_SECOND};
    return (struct time_axis){
        .start = timeline->start, .step = timeline->step, .end = timeline->end, .count = timeline->interval_count};
}

double axis_overlap(const struct time_axis *axis, uint32_t interval, sim_time from, sim_time to)
{
    const sim_time start = axis_time(axis, interval), end = axis_time(axis, interval + 1);
    const sim_time shared = (to < end ? to : end) - (from > start ? from : start);
    return shared > 0 ? (double)shared / (double)(end - start) : 0;
}

void interval_sums_add(struct interval_sums *sums, const struct time_axis *axis, sim_time from, sim_time to,
                       double amount)
{
    from = from > axis->start ? from : axis->start;
    to = to < axis->end ? to : axis->end;
    if (from >= to)
        return;
    const uint32_t first = (uint32_t)((from - axis->start) / axis->step);
    const uint32_t last = (uint32_t)((to - 1 - axis->start) / axis->step);
    sums->parts[first] += amount * axis_overlap(axis, first, from, to);
    if (last == first)
        return;
    sums->parts[last] += amount * axis_overlap(axis, last, from, to);
    sums->steps[first + 1] += amount;
    sums->steps[last] -= amount;
}

void interval_means(const struct interval_sums *sums, const struct time_axis *axis, double means[MOST_INTERVALS])
{
    double level = 0;
    for (uint32_t i = 0; i < axis->count; i++) {
        level += sums->steps[i];
        means[i] = level + sums->parts[i];
    }
}
