#include "input/trace/time_checks.h"

#define YEAR (SIM_HOUR * 24 * 365)

/* A spreadsheet that loses a date's format leaves its days since 1900. */
static bool check_serial_dates(const struct reading *reading)
{
    const sim_time year_2000 = 36526 * SIM_SECOND, year_2050 = 54789 * SIM_SECOND;
    if (!reading->has_fractional_submits || reading->options->fields[FIELD_SUBMIT].unit != 0 ||
        reading->first_submit < year_2000 || reading->last_submit > year_2050 ||
        reading->last_submit - reading->first_submit > 3650 * SIM_SECOND)
        return true;
    return error_at(reading->error, (struct where){reading->where.file, 0},
                    "submit is ambiguous: it holds either seconds or a spreadsheet's dates as numbers of days; set "
                    "unit.submit = 1s or 1d under [trace]");
}

static bool looks_like_a_day(sim_time submit)
{
    const int64_t digits = submit / SIM_SECOND, year = digits / 10000;
    const struct date date = {.year = (int)year, .month = (int)(digits / 100 % 100), .day = (int)(digits % 100)};
    int64_t wall_time;
    return submit % SIM_SECOND == 0 && year >= 1990 && year < 2050 && date_wall_time(&date, &wall_time);
}

static bool check_days_in_digits(const struct reading *reading)
{
    const struct trace *trace = reading->builder.trace;
    size_t days = 0;
    while (days < trace->jobs.count && looks_like_a_day(trace->jobs.items[days].submit))
        days++;
    if (days < 2 || days < trace->jobs.count || reading->has_dated_submits || reading->has_unit[FIELD_SUBMIT])
        return true;
    return error_at(reading->error, (struct where){reading->where.file, trace->jobs.items[0].line},
                    "submit is ambiguous: it holds either seconds or dates such as 20250315; set unit.submit = 1s "
                    "under [trace], or write the dates as 2025-03-15");
}

/* A spreadsheet that loses a duration's format leaves its fraction of a day. */
static void warn_of_days(const struct reading *reading, enum field field)
{
    const sim_time month_in_days = 31 * SIM_SECOND;
    const struct trace *trace = reading->builder.trace;
    if (reading->has_unit[field] || reading->fractional_durations[field] <= trace->jobs.count / 2 ||
        reading->last_submit - reading->first_submit < SIM_HOUR)
        return;
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        const sim_time length = field == FIELD_RUNTIME ? job->runtime : job->time_limit;
        if (length > month_in_days && length != SIM_NEVER)
            return;
    }
    warn_at(reading->warnings, (struct where){reading->where.file, 0},
            "%s is read as seconds, but its small fractions may be a spreadsheet's days; set unit.%s = 1s or 1d under "
            "[trace]",
            field_name(field), field_name(field));
}

/* Whether over five years, and ten times the span of the others, part the submits near one end from the others. */
static bool has_stray_submit(const struct reading *reading, sim_time end, uint32_t *line)
{
    const struct trace *trace = reading->builder.trace;
    const sim_time span = reading->last_submit - reading->first_submit;
    sim_time gap = span;
    size_t strays = 0;
    for (size_t i = 0; i < trace->jobs.count && gap > 5 * YEAR && gap / 10 > span - gap; i++) {
        const sim_time distance = llabs(trace->jobs.items[i].submit - end);
        if (distance > 24 * SIM_HOUR)
            gap = distance < gap ? distance : gap;
        else if (!strays++)
            *line = trace->jobs.items[i].line;
    }
    return 2 * strays <= trace->jobs.count && gap > 5 * YEAR && gap / 10 > span - gap;
}

static void warn_of_stray_submit(const struct reading *reading)
{
    const sim_time span = reading->last_submit - reading->first_submit;
    uint32_t line = 0;
    if (span > 5 * YEAR && (has_stray_submit(reading, reading->first_submit, &line) ||
                            has_stray_submit(reading, reading->last_submit, &line)))
        warn_at(reading->warnings, (struct where){reading->where.file, line},
                "this submit lies about %d years from the others, and so sets the length and cost of the run; if it "
                "is a placeholder such as 1970-01-01, correct or remove the row",
                (int)(span / YEAR));
}

bool check_times(const struct reading *reading)
{
    if (!reading->builder.trace->jobs.count)
        return true;
    if (reading->year_may_lead_line && !reading->year_is_last && reading->options->date_order == NOTATION_UNKNOWN)
        warn_at(reading->warnings, (struct where){reading->where.file, reading->year_may_lead_line},
                "dates such as 25/03/15 are read with the year last, but it may come first; set date_order = "
                "day_first or year_first under [trace]");
    warn_of_days(reading, FIELD_RUNTIME);
    warn_of_days(reading, FIELD_TIME_LIMIT);
    warn_of_stray_submit(reading);
    return check_serial_dates(reading) && check_days_in_digits(reading);
}
