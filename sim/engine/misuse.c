/* Ending a run with an error, and warning. */
#include "engine/misuse.h"

#include "engine/settings.h"

#include <stdarg.h>
#include <stdio.h>

/* Formats the calling function's variable arguments into a `char[]`. */
#define FORMAT_INTO(buffer, format)                                                                                    \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        vsnprintf(buffer, sizeof(buffer), format, arguments);                                                          \
        va_end(arguments);                                                                                             \
    } while (0)

enum { MOST_MESSAGE_BYTES = sizeof(struct error) };

bool misuse(const struct sim *sim, const char *call, const char *format, ...)
{
    char what[MOST_MESSAGE_BYTES];
    FORMAT_INTO(what, format);
    if (!has_failed(sim))
        error_system(sim->error, "policy '%s' asked for something impossible at %s: %s(): %s", sim->policy->name,
                     duration_format(sim->now).text, call, what);
    return false;
}

bool misuse_of_job(const struct sim *sim, const char *call, sim_job job, const char *what)
{
    struct short_text scratch;
    return !is_stale(sim, job) && misuse(sim, call, "job %s %s", trace_job_id(sim->trace, job, &scratch), what);
}

void sim_fail(struct sim *sim, const char *format, ...)
{
    char what[MOST_MESSAGE_BYTES];
    FORMAT_INTO(what, format);
    if (!has_failed(sim))
        error_system(sim->error, "policy '%s': %s", sim->policy->name, what);
}

bool sim_has_failed(const struct sim *sim)
{
    return has_failed(sim);
}

void sim_warn(struct sim *sim, const char *format, ...)
{
    char what[MOST_MESSAGE_BYTES];
    FORMAT_INTO(what, format);
    warn_at(&sim->records->warnings, (struct where){0}, "%s", what);
}

void sim_refuse_setting(struct sim *sim, const char *section, const char *name, const char *key, const char *format,
                        ...)
{
    char what[MOST_MESSAGE_BYTES];
    FORMAT_INTO(what, format);
    if (!has_failed(sim))
        error_at(sim->error, settings_where(sim, section, name, key), "%s", what);
}

void sim_warn_setting(struct sim *sim, const char *section, const char *name, const char *key, const char *format, ...)
{
    char what[MOST_MESSAGE_BYTES];
    FORMAT_INTO(what, format);
    warn_at(&sim->records->warnings, settings_where(sim, section, name, key), "%s", what);
}

void sim_refuse_job(struct sim *sim, sim_job job, const char *format, ...)
{
    char what[MOST_MESSAGE_BYTES];
    FORMAT_INTO(what, format);
    if (!is_job(sim, __func__, job) || has_failed(sim))
        return;
    const uint32_t line = sim->jobs[job].line;
    error_at(sim->error, (struct where){line ? sim->trace->file : NULL, line}, "%s", what);
}

void sim_out_of_memory(struct sim *sim)
{
    got_memory(sim, false);
}
