/* The run's windows: the [reservation] sections, with their nodes and their times. */
#ifndef ENGINE_WINDOWS_H
#define ENGINE_WINDOWS_H

#include "engine/state.h"

struct windows {
    struct sim_window *all; /* as in the variant */
    uint32_t count;
    uint32_t *single; /* those that do not repeat, by start */
    uint32_t single_count;
    sim_time *latest_end; /* for each of these: the latest end among it and those before it */
    uint32_t *repeating;
    uint32_t repeating_count;
    sim_time common_period; /* after which all of those come round together; SIM_NEVER if that is too long */
    uint32_t *found;        /* the result of the latest search */
    sim_time clear_until;   /* no window holds a node from now until then */
};

/* Sets sim.windows, unless the variant has none. The shapes must exist. */
void windows_create(struct sim *sim);

/* Sets their timers. */
void windows_begin(struct sim *sim);
void windows_on_timer(struct sim *sim, uint32_t window);

/* As sim_windows_between(), into windows.found; those that repeat come first. Returns their number. */
uint32_t windows_between(struct sim *sim, sim_time from, sim_time until);

/* The earliest time from `from` on at which some window starts, or SIM_NEVER. */
sim_time windows_next_start(const struct sim *sim, sim_time from);

/* The end of the window's occurrence that is open at `at`, or -1 if none is. */
sim_time windows_open_until(const struct sim *sim, uint32_t window, sim_time at);

/* The window of that name, or SIM_NONE. */
uint32_t windows_find(const struct sim *sim, const char *name);

/* Whether the job is of a team and a user that the window lists. */
bool windows_admit(const struct sim *sim, uint32_t window, sim_job job);

#endif
