/* The value of `demand`: a factor on a team's work, which may step or ramp in time. */
#ifndef INPUT_WORKLOAD_DEMAND_CURVE_H
#define INPUT_WORKLOAD_DEMAND_CURVE_H

#include "model/settings.h"
#include "model/trace.h"

enum { MOST_DEMAND = 1000, MOST_DEMAND_POINTS = 1000 };

struct demand_point {
    sim_time at;
    double factor;
};

/* With no points it is 1. Steps are 1 before the first; a ramp is level before its first point and after its last. */
struct demand_curve {
    const struct demand_point *points; /* by time */
    uint32_t count;
    bool is_ramp;
};

/* Checks the form alone, since dates need a trace. The message names no place. */
bool demand_check(const char *text, struct error *error);

/* `setting` may be NULL. Dates are those of `trace`, in the zone of `options`, the [trace] section. */
bool demand_curve_read(const struct setting *setting, const struct section *options, const struct trace *trace,
                       struct arena *arena, struct demand_curve *out, struct error *error);

/* Whether the text is a single factor, such as 1.5 or 150%. */
bool demand_factor_parse(struct slice text, double *out);

double demand_at(const struct demand_curve *curve, sim_time at);
double demand_peak(const struct demand_curve *curve);

#endif
