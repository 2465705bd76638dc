#include "input/workload/workload.h"

#include "model/limits.h"

#include <math.h>
#include <string.h>

/* The key that comes first here is the one that `size_correlation` ties to the runtime. */
static const struct {
    const char *key;
    enum draw_kind kind;
    bool is_size;
} request_keys[] = {
    {"nodes", DRAW_AMOUNT, true},
    {"tasks", DRAW_AMOUNT, true},
    {"total_gpus", DRAW_AMOUNT, true},
    {"total_cpus", DRAW_AMOUNT, true},
    {"gpus", DRAW_AMOUNT, true},
    {"cpus", DRAW_AMOUNT, true},
    {"memory_gib", DRAW_MEMORY, true},
    {"total_memory_gib", DRAW_MEMORY, true},
    {"min_count", DRAW_WORD, false},
    {"mig", DRAW_WORD, false},
    {"team", DRAW_WORD, false},
    {"account", DRAW_WORD, false},
    {"priority", DRAW_WORD, false},
    {"instance_types", DRAW_WORD, false},
    {"gpu_model", DRAW_WORD, false},
    {"storage", DRAW_WORD, false},
    {"speed", DRAW_WORD, false},
    {"partition", DRAW_WORD, false},
    {"qos", DRAW_WORD, false},
    {"exclusive", DRAW_WORD, false},
    {"checkpoint", DRAW_DURATION, false},
    {"features", DRAW_WORD, false},
    {"reservation", DRAW_WORD, false},
    {"topology", DRAW_WORD, false},
    {"slice", DRAW_WORD, false},
    {"span_speed", DRAW_WORD, false},
    {"switches", DRAW_WORD, false},
    {"tolerations", DRAW_WORD, false},
    {"extra_resources", DRAW_WORD, false},
    {"segment_size", DRAW_WORD, false},
};
_Static_assert(COUNT_OF(request_keys) <= MOST_REQUEST_FIELDS, "a workload has room for every field");

bool limit_steps_parse(struct slice list, sim_time steps[MOST_LIMIT_STEPS], size_t *count, struct error *error)
{
    *count = 0;
    for (struct slice item; slice_next(&list, ',', &item); ++*count)
        if (*count == MOST_LIMIT_STEPS || !duration_parse(item, &steps[*count]) || steps[*count] > MOST_TIME ||
            steps[*count] <= (*count ? steps[*count - 1] : 0))
            return error_input(error, "use at most %d rising durations: 15m, 1h, 4h, 1d", MOST_LIMIT_STEPS);
    return true;
}

/* Gives a parser's message the setting's place. */
static bool blame(const struct setting *setting, struct error *error)
{
    const struct error cause = *error;
    return cause.kind == ERROR_INPUT && error_at(error, setting->where, "%s: %s", setting->name, cause.message);
}

static bool read_distribution(const struct section *section, const char *key, enum draw_kind kind, struct arena *arena,
                              const struct distribution **out, struct error *error)
{
    const struct setting *setting = section_setting(section, key);
    *out = setting ? distribution_parse(slice_of(setting->text), kind, arena, error) : NULL;
    return !setting || *out || blame(setting, error);
}

static bool refuse_both(const struct section *section, const char *key, const char *other, struct error *error)
{
    const struct setting *setting = section_setting(section, key);
    const bool is_default = setting && setting->key->fallback && strcmp(setting->text, setting->key->fallback) == 0;
    return !setting || is_default || !section_setting(section, other) ||
           error_at(error, setting->where, "workload %s has both `%s` and `%s`; keep one", section->name, key, other);
}

static bool require_one(const struct section *section, const char *key, const char *other, const char *example,
                        struct error *error)
{
    return section_setting(section, key) || (other && section_setting(section, other)) ||
           error_at(error, section->where, "workload %s needs %s", section->name, example);
}

static bool check_combinations(const struct section *section, struct error *error)
{
    static const char *const exclusions[][2] = {
        {"arrivals", "submit"},         {"duration", "submit"}, {"daily", "submit"},
        {"weekly", "submit"},           {"account", "team"},    {"tasks", "nodes"},
        {"overestimate", "time_limit"},
    };
    for (size_t i = 0; i < COUNT_OF(exclusions); i++)
        if (!refuse_both(section, exclusions[i][0], exclusions[i][1], error))
            return false;
    return require_one(section, "runtime", NULL, "a runtime, such as `runtime = lognormal(40m, 1.2)`", error) &&
           require_one(section, "arrivals", "submit", "arrivals, such as `arrivals = poisson(6/h)`", error) &&
           require_one(section, "duration", "jobs", "an end, such as `duration = 7d` or `jobs = 1000`", error);
}

static bool read_arrivals(struct workload *workload, double load, struct arena *arena, struct error *error)
{
    const struct section *section = workload->section;
    const struct setting *process = section_setting(section, "arrivals"), *daily = section_setting(section, "daily"),
                         *weekly = section_setting(section, "weekly");
    struct arrivals *arrivals = &workload->arrivals;
    arrivals->rate_factor = load;
    if (!process)
        return read_distribution(section, "submit", DRAW_DURATION, arena, &workload->submit, error);
    if (!arrival_process_parse(slice_of(process->text), arena, &arrivals->process, error))
        return blame(process, error);
    if (!daily_cycle_parse(slice_of(daily->text), arrivals->daily, error))
        return blame(daily, error);
    if (!weekly_cycle_parse(slice_of(weekly->text), arrivals->weekly, error))
        return blame(weekly, error);
    arrivals_begin(arrivals, workload->start);
    return true;
}

static bool read_times(struct workload *workload, struct arena *arena, struct error *error)
{
    const struct section *section = workload->section;
    const struct setting *steps = section_setting(section, "limit_steps");
    return read_distribution(section, "runtime", DRAW_DURATION, arena, &workload->runtime, error) &&
           read_distribution(section, "time_limit", DRAW_DURATION, arena, &workload->time_limit, error) &&
           read_distribution(section, "overestimate", DRAW_FACTOR, arena, &workload->overestimate, error) &&
           (!steps ||
            limit_steps_parse(slice_of(steps->text), workload->limit_steps, &workload->limit_step_count, error) ||
            blame(steps, error));
}

static bool read_fields(struct workload *workload, struct arena *arena, struct error *error)
{
    bool size_varies = false;
    for (size_t i = 0; i < COUNT_OF(request_keys); i++) {
        struct request_field field = {section_setting(workload->section, request_keys[i].key), NULL,
                                      request_keys[i].kind, request_keys[i].is_size};
        if (!read_distribution(workload->section, request_keys[i].key, field.kind, arena, &field.values, error))
            return false;
        if (!field.values)
            continue;
        workload->fields[workload->field_count++] = field;
        size_varies |= field.is_size && !distribution_is_constant(field.values);
    }
    return size_varies || workload->size_correlation == 0 ||
           error_at(error, section_setting(workload->section, "size_correlation")->where,
                    "size_correlation needs a size that varies, such as `gpus = choice(1: 80, 8: 20)`");
}

static bool check_limit_correlation(const struct workload *workload, struct error *error)
{
    const struct distribution *tied = workload->time_limit ? workload->time_limit : workload->overestimate;
    return workload->limit_correlation == 0 || (tied && !distribution_is_constant(tied)) ||
           error_at(error, section_setting(workload->section, "limit_correlation")->where,
                    "limit_correlation needs a limit that varies, such as `overestimate = uniform(1, 5)`");
}

bool workload_read(const struct section *section, double load, struct arena *arena, struct workload *workload,
                   struct error *error)
{
    const double start = section_number(section, "start"), duration = section_number(section, "duration");
    const double jobs = section_number(section, "jobs");
    *workload = (struct workload){
        .section = section,
        .start = (sim_time)start,
        .end = isnan(duration) ? SIM_NEVER : (sim_time)(start + duration),
        .resolution = (sim_time)section_number(section, "resolution"),
        .most_jobs = isnan(jobs) ? INFINITY : jobs,
        .sizes_together = section_number(section, "sizes") != 0,
        .size_correlation = section_number(section, "size_correlation"),
        .limit_correlation = section_number(section, "limit_correlation"),
    };
    return check_combinations(section, error) && read_arrivals(workload, load, arena, error) &&
           read_times(workload, arena, error) && check_limit_correlation(workload, error) &&
           read_fields(workload, arena, error) &&
           read_distribution(section, "user", DRAW_WORD, arena, &workload->user, error);
}

double workload_expected_jobs(const struct workload *workload)
{
    const struct arrivals *arrivals = &workload->arrivals;
    if (workload->submit || workload->end == SIM_NEVER)
        return workload->most_jobs;
    return fmin(workload->most_jobs, arrivals_expected(arrivals, workload->end));
}
