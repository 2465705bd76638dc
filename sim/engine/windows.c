#include "engine/windows.h"

#include "engine/blocking.h"
#include "engine/causes.h"
#include "engine/misuse.h"
#include "engine/notices.h"

#include <string.h>

/* ---- Setting up ---- */

static int by_start(const void *left, const void *right, void *context)
{
    const struct sim_window *all = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (all[a].start != all[b].start)
        return all[a].start < all[b].start ? -1 : 1;
    return (a > b) - (a < b);
}

static struct sim_window make_window(struct sim *sim, const struct reservation *written, sim_node_word *scratch)
{
    sim_set_clear(scratch, sim_set_words(sim->cluster.node_count));
    for (uint32_t i = 0; i < written->range_count; i++)
        sim_set_put_range(scratch, written->ranges[i].first, written->ranges[i].count, true);
    return (struct sim_window){.name = written->name,
                               .start = written->start,
                               .duration = written->duration,
                               .every = written->every,
                               .announced = written->announced,
                               .nodes = shapes_mask_nodes(&sim->shapes, shapes_node_mask(&sim->shapes, scratch)),
                               .node_count = written->node_count,
                               .maintenance = reservation_is_maintenance(written),
                               .lists_nodes = written->lists_nodes};
}

static void warn_of_unknown_names(struct sim *sim, const struct reservation *written)
{
    struct warnings *warnings = &sim->records->warnings;
    for (struct slice list = slice_of(written->users ? written->users : ""), name; slice_next(&list, ',', &name);)
        if (names_find(&sim->trace->users, name.text, name.length) != NO_NAME)
            return;
    if (written->users)
        warn_at(warnings, written->where, "no job is of a user that reservation %s lists", written->name);
}

static sim_time common_period(const struct windows *windows)
{
    sim_time period = 1;
    for (uint32_t i = 0; i < windows->repeating_count; i++) {
        const sim_time every = windows->all[windows->repeating[i]].every;
        sim_time divisor = period;
        for (sim_time rest = every; rest;) {
            const sim_time next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (__builtin_mul_overflow(period / divisor, every, &period) || period >= SIM_NEVER)
            return SIM_NEVER;
    }
    return period;
}

void windows_create(struct sim *sim)
{
    const uint32_t count = sim->variant->reservation_count;
    struct windows *windows = count ? sim_allocate(sim, 1, sizeof *windows) : NULL;
    if (!windows)
        return;
    *windows = (struct windows){.all = sim_allocate(sim, count, sizeof *windows->all),
                                .count = count,
                                .single = sim_allocate(sim, count, sizeof *windows->single),
                                .latest_end = sim_allocate(sim, count, sizeof *windows->latest_end),
                                .repeating = sim_allocate(sim, count, sizeof *windows->repeating),
                                .found = sim_allocate(sim, count, sizeof *windows->found)};
    sim_node_word *scratch = sim_allocate(sim, sim_set_words(sim->cluster.node_count), sizeof *scratch);
    sim->records->windows = arena_array(&sim->records->arena, count, sizeof *sim->records->windows);
    if (!got_memory(sim, sim->records->windows) || has_failed(sim))
        return;
    for (uint32_t i = 0; i < count; i++) {
        windows->all[i] = make_window(sim, &sim->variant->reservations[i], scratch);
        *(windows->all[i].every ? &windows->repeating[windows->repeating_count++]
                                : &windows->single[windows->single_count++]) = i;
        warn_of_unknown_names(sim, &sim->variant->reservations[i]);
    }
    qsort_r(windows->single, windows->single_count, sizeof *windows->single, by_start, windows->all);
    for (uint32_t i = 0; i < windows->single_count; i++) {
        const sim_time end = windows->all[windows->single[i]].start + windows->all[windows->single[i]].duration;
        windows->latest_end[i] = i && windows->latest_end[i - 1] > end ? windows->latest_end[i - 1] : end;
    }
    windows->common_period = common_period(windows);
    sim->windows = windows;
}

/* ---- Searching ---- */

/* The position in `single` of the first window that ends after `time`. */
static uint32_t first_ending_after(const struct windows *windows, sim_time time)
{
    uint32_t low = 0, high = windows->single_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (windows->latest_end[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t windows_between(struct sim *sim, sim_time from, sim_time until)
{
    struct windows *windows = sim->windows;
    uint32_t count = 0;
    if (!windows || (from >= sim->now && until <= windows->clear_until))
        return 0;
    until = until < SIM_NEVER ? until : SIM_NEVER;
    for (uint32_t i = 0; i < windows->repeating_count; i++) {
        const struct sim_window *window = &windows->all[windows->repeating[i]];
        if (window->announced <= sim->now && sim_window_start(window, from) < until)
            windows->found[count++] = windows->repeating[i];
    }
    for (uint32_t i = first_ending_after(windows, from); i < windows->single_count; i++) {
        const struct sim_window *window = &windows->all[windows->single[i]];
        if (window->start >= until)
            break;
        if (window->announced <= sim->now && window->start + window->duration > from)
            windows->found[count++] = windows->single[i];
    }
    return count;
}

sim_time windows_next_start(const struct sim *sim, sim_time from)
{
    const struct windows *windows = sim->windows;
    uint32_t next = first_ending_after(windows, from);
    while (next < windows->single_count && windows->all[windows->single[next]].start < from)
        next++;
    sim_time earliest = next < windows->single_count ? windows->all[windows->single[next]].start : SIM_NEVER;
    for (uint32_t i = 0; i < windows->repeating_count; i++) {
        const sim_time start = sim_window_start(&windows->all[windows->repeating[i]], from);
        earliest = start >= from && start < earliest ? start : earliest;
    }
    return earliest;
}

sim_time windows_open_until(const struct sim *sim, uint32_t window, sim_time at)
{
    const struct sim_window *own = &sim->windows->all[window];
    const sim_time start = sim_window_start(own, at);
    return start <= at && own->announced <= sim->now ? start + own->duration : -1;
}

static int compare_name(const void *name, const void *window)
{
    return strcmp(name, ((const struct sim_window *)window)->name);
}

uint32_t windows_find(const struct sim *sim, const char *name)
{
    const struct windows *windows = sim->windows;
    const struct sim_window *found = bsearch(name, windows->all, windows->count, sizeof *found, compare_name);
    return found ? (uint32_t)(found - windows->all) : SIM_NONE;
}

static bool is_listed(const char *names, const char *name)
{
    for (struct slice list = slice_of(names), item; slice_next(&list, ',', &item);)
        if (slice_equals(item, name))
            return true;
    return false;
}

/* A team is under its cohorts, and under the accounts that `parent` puts above it. */
static bool lists_team(const struct sim *sim, const char *names, uint32_t team)
{
    const struct hierarchy *hierarchy = sim->hierarchy;
    const char *name = hierarchy->teams[team].holder.name;
    for (uint32_t depth = 0; name && depth <= hierarchy->team_count; depth++) {
        if (is_listed(names, name))
            return true;
        name = sim_setting_text(sim, "team", name, "parent");
    }
    for (uint32_t above = hierarchy->teams[team].holder.cohort; above != SIM_NONE;
         above = hierarchy->cohorts[above].cohort)
        if (is_listed(names, hierarchy->cohorts[above].name))
            return true;
    return false;
}

bool windows_admit(const struct sim *sim, uint32_t window, sim_job job)
{
    const struct reservation *written = &sim->variant->reservations[window];
    const uint32_t user = sim->jobs[job].user;
    return !reservation_is_maintenance(written) &&
           (!written->teams || lists_team(sim, written->teams, request_of(sim, job)->team)) &&
           (!written->users || (user != NO_NAME && is_listed(written->users, sim->trace->users.texts.items[user])));
}

/* ---- Time ---- */

/* A window has one timer at a time: for its announcement, its next start or its next end. */
static void arm(struct sim *sim, uint32_t index)
{
    const struct sim_window *window = &sim->windows->all[index];
    const sim_time start = sim_window_start(window, sim->now), end = windows_open_until(sim, index, sim->now);
    const sim_time next = window->announced > sim->now ? window->announced : end >= 0 ? end : start;
    if (start != SIM_NEVER)
        set_timer(sim, next, TIMER_WINDOW, index);
    if (start != SIM_NEVER && (!window->every || start == window->start || window->announced > sim->now))
        plan_until(sim, next);
}

static void find_clear_stretch(struct sim *sim)
{
    struct windows *windows = sim->windows;
    const uint32_t next = first_ending_after(windows, sim->now);
    windows->clear_until = next < windows->single_count ? windows->all[windows->single[next]].start : SIM_NEVER;
    for (uint32_t i = 0; i < windows->repeating_count; i++) {
        const sim_time start = sim_window_start(&windows->all[windows->repeating[i]], sim->now);
        windows->clear_until = start < windows->clear_until ? start : windows->clear_until;
    }
}

void windows_begin(struct sim *sim)
{
    for (uint32_t i = 0; i < sim->windows->count; i++)
        arm(sim, i);
    find_clear_stretch(sim);
}

void windows_on_timer(struct sim *sim, uint32_t window)
{
    const struct sim_window *own = &sim->windows->all[window];
    arm(sim, window);
    find_clear_stretch(sim);
    sim->forecasting = false;
    blocking_window_changed(sim, window);
    if (own->every && (sim->now == own->start || sim->now == own->announced))
        blocking_give_up_shut_out_jobs(sim);
    if (sim->causes)
        causes_windows_changed(sim);
    if (sim->policy->capabilities & SIM_PLANS_AROUND_WINDOWS && sim->now != own->announced)
        sim->needs_schedule = true;
    else
        notify(sim, NOTICE_CHANGE, SIM_NONE);
}

/* ---- The public calls ---- */

uint32_t sim_window_count(const struct sim *sim)
{
    return sim->variant->reservation_count;
}

const struct sim_window *sim_window(const struct sim *sim, uint32_t window)
{
    static const struct sim_window none = {.name = ""};
    if (window < sim_window_count(sim))
        return &sim->windows->all[window];
    misuse(sim, __func__, "there is no window number %u", window);
    return &none;
}

const uint32_t *sim_windows_between(struct sim *sim, sim_time from, sim_time until, uint32_t *count)
{
    *count = windows_between(sim, from, until);
    return *count ? sim->windows->found : NULL;
}

static sim_time earlier_end(const struct sim *sim, uint32_t index, sim_time after, sim_time earliest)
{
    const struct sim_window *window = &sim->windows->all[index];
    const sim_time end = sim_window_start(window, after) + window->duration;
    return window->announced <= sim->now && end < earliest ? end : earliest;
}

sim_time sim_next_window_end(const struct sim *sim, sim_time after)
{
    const struct windows *windows = sim->windows;
    sim_time earliest = SIM_NEVER;
    if (!windows)
        return earliest;
    for (uint32_t i = 0; i < windows->repeating_count; i++)
        earliest = earlier_end(sim, windows->repeating[i], after, earliest);
    for (uint32_t i = first_ending_after(windows, after);
         i < windows->single_count && windows->all[windows->single[i]].start < earliest; i++)
        earliest = earlier_end(sim, windows->single[i], after, earliest);
    return earliest;
}
