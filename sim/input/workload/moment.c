#include "input/workload/moment.h"

#include "input/trace/cells.h"

static bool parse_wall_time(struct slice text, struct date *date, int64_t *wall_time)
{
    return date_parse(text, date) && !date->order_open && date_wall_time(date, wall_time);
}

bool is_moment(struct slice text)
{
    struct date date;
    int64_t time;
    return duration_parse(text, &time) || parse_wall_time(text, &date, &time);
}

static bool date_as_unix_time(struct slice text, const struct section *options, const struct setting *setting,
                              sim_time *out, struct error *error)
{
    struct date date;
    int64_t wall_time = 0;
    if (!parse_wall_time(text, &date, &wall_time))
        return error_at(error, setting->where, "%s = %s is not a time (try 30d, 2025-03-04 or 2025-03-04T10:00)",
                        setting->name, setting->text);
    struct zone zone = {0};
    const char *zone_name = section_text(options, "timezone");
    if (zone_name && *zone_name && !zone_open(&zone, zone_name))
        return error_at(error, setting->where, "the timezone \"%s\" is unknown", zone_name);
    *out = date.zoned ? wall_time - date.offset : zone_unix_time(&zone, wall_time);
    zone_close(&zone);
    return true;
}

bool moment_in_trace(const struct section *options, const char *key, const struct trace *trace, sim_time *out,
                     struct error *error)
{
    const struct setting *setting = section_setting(options, key);
    return !setting || moment_parse(slice_of(setting->text), setting, options, trace, out, error);
}

bool moment_parse(struct slice text, const struct setting *setting, const struct section *options,
                  const struct trace *trace, sim_time *out, struct error *error)
{
    const bool is_duration = duration_parse(text, out);
    if (is_duration && *out < FIRST_UNIX_TIME)
        return true;
    if (!is_duration && !date_as_unix_time(text, options, setting, out, error))
        return false;
    if (!trace->epoch)
        return error_at(error, setting->where, "%s is a date, but the trace has none; use a duration such as 30d",
                        setting->name);
    *out = *out > trace->epoch * SIM_SECOND ? *out - trace->epoch * SIM_SECOND : 0;
    return true;
}
