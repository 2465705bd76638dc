/* What the recorded jobs show of a reservation that the listings do not: who used it, and when it was made. */
#ifndef INPUT_IMPORT_SLURM_RESERVATION_JOBS_H
#define INPUT_IMPORT_SLURM_RESERVATION_JOBS_H

#include "input/import/slurm/calendar.h"

/* One [reservation] to be. Its nodes are the calendar's `found`. */
struct site_reservation {
    const char *name;    /* Slurm's, which several may share */
    const char *section; /* its own */
    sim_time start, duration, every;
    const char *teams, *users; /* lists with commas; both "" for maintenance */
    bool is_maintenance;
    struct where where;
};

/* Start with `{.calendar = calendar}`, and end with reservation_jobs_free. */
struct reservation_jobs {
    struct site_calendar *calendar;
    VECTOR(struct recorded_start) starts; /* by time */
    sim_time longest;                     /* of their limits */
};

void reservation_jobs_sort(struct reservation_jobs *jobs);
void reservation_jobs_free(struct reservation_jobs *jobs);

/* The teams of the trace's jobs that name it, as a list; "" if none does. */
const char *teams_that_name(struct importer *importer, const char *reservation);

/* Gives the reservation to the jobs that ran in it and whose record lacks it. Returns the time before which it cannot
 * have been known, since a job that it would have held back started; or UNKNOWN_TIME. */
sim_time reservation_jobs_match(struct reservation_jobs *jobs, const struct site_reservation *reservation);

#endif
