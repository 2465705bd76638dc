#include "study/goals.h"

#include <string.h>
#include <strings.h>

static bool refuse_unknown(const struct metric *metric, const char *kind, struct suggestion suggestion,
                           const char *otherwise, struct error *error)
{
    if (suggestion.nearest)
        return error_at(error, metric->where, "%s: there is no %s \"%s\"; did you mean \"%s\"?", metric->path, kind,
                        suggestion.typed, suggestion.nearest);
    return error_at(error, metric->where, "%s: there is no %s \"%s\"; %s", metric->path, kind, suggestion.typed,
                    otherwise);
}

/* A range that is one of the classes of size needs no measuring of its own. */
static bool read_size(struct metric *metric, struct arena *arena, struct error *error)
{
    struct size_range range;
    if (!metric_names_group(metric) || size_class_named(metric->group) < SIZE_CLASSES - 1)
        return true;
    if (!size_range_parse(metric->group, &range))
        return error_at(error, metric->where,
                        "%s: \"%s\" is not a size; write a number of GPUs or CPUs such as 8, 2-4 or 16+", metric->path,
                        metric->group);
    metric->kind = GROUP_SIZE_RANGE;
    metric->group = arena_string(arena, size_range_name(range).text);
    return metric->group || error_no_memory(error);
}

/* Where the measure's name begins. A group's name may hold dots, and so may a time: started_within_1.5h. */
static const char *measure_part(const char *path)
{
    const char *timed = strcasestr(path, MEASURES[MEASURE_STARTED_WITHIN].name), *dot = strrchr(path, '.');
    return timed && (timed == path || timed[-1] == '.') ? timed : dot ? dot + 1 : path;
}

static bool read_group(struct metric *metric, const char *measure, struct arena *arena, struct error *error)
{
    const struct slice kind = {metric->path, strcspn(metric->path, ".")};
    const char *name = kind.text + kind.length + 1;
    while (metric->kind < GROUP_SIZE_RANGE && !slice_is_word(kind, GROUP_KIND_INFO[metric->kind].name))
        metric->kind++;
    if (metric->kind == GROUP_SIZE_RANGE || measure <= name + 1)
        return error_at(error, metric->where,
                        "%s: write MEASURE or KIND.NAME.MEASURE, where KIND is team, partition, qos, priority, size or "
                        "instance_type",
                        metric->path);
    metric->group = arena_text(arena, name, (size_t)(measure - 1 - name));
    if (!metric->group)
        return error_no_memory(error);
    return metric->kind != GROUP_SIZE || read_size(metric, arena, error);
}

static bool read_measure(struct metric *metric, const char *name, struct error *error)
{
    const char *timed = MEASURES[MEASURE_STARTED_WITHIN].name;
    if (strncasecmp(name, timed, strlen(timed)) == 0) {
        const char *time = name + strlen(timed);
        metric->measure = (enum measure)MEASURE_STARTED_WITHIN;
        return (*time == '_' && duration_parse(slice_of(time + 1), &metric->within)) ||
               error_at(error, metric->where, "%s: %s needs a time, as in %s_10m", metric->path, timed, timed);
    }
    metric->measure = measure_named(name);
    if (metric->measure != MEASURE_COUNT)
        return true;
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        suggestion_offer(&suggestion, MEASURES[i].name);
    return refuse_unknown(metric, "measure", suggestion,
                          "name a column of summary.csv, or team.NAME. and a column of teams.csv", error);
}

static bool check_scope(const struct metric *metric, struct error *error)
{
    const struct measure_info *info = &MEASURES[metric->measure];
    if (info->scope & (!metric->group ? SCOPE_RUN : metric->kind == GROUP_TEAM ? SCOPE_TEAM : SCOPE_GROUP))
        return true;
    const bool of_teams = info->scope & SCOPE_TEAM;
    return error_at(error, metric->where, "%s is measured for %s only; write %s%s", info->name,
                    info->scope == SCOPE_BOTH ? "the whole run and for teams"
                    : of_teams                ? "teams"
                                              : "the whole run",
                    of_teams ? "team.*." : "", info->name);
}

bool metric_parse(const char *path, struct where where, struct arena *arena, struct metric *out, struct error *error)
{
    const char *measure = measure_part(path);
    *out = (struct metric){.path = path, .where = where};
    return (measure == path || read_group(out, measure, arena, error)) && read_measure(out, measure, error) &&
           check_scope(out, error);
}

static bool parse_bound(struct slice text, enum measure_unit unit, double *out)
{
    int64_t milliseconds;
    if (unit == UNIT_SECONDS && duration_parse(text, &milliseconds)) {
        *out = (double)milliseconds / SIM_SECOND;
        return true;
    }
    const bool is_percent = unit == UNIT_SHARE && text.length && text.text[text.length - 1] == '%';
    if (!number_parse(slice_trim((struct slice){text.text, text.length - is_percent}), out))
        return false;
    *out /= is_percent ? 100 : 1;
    return *out >= 0 && (unit != UNIT_SHARE || *out <= 1);
}

static bool parse_goal(const struct override *line, struct arena *arena, struct goal *out, struct error *error)
{
    static const struct {
        const char *words;
        bool is_floor;
    } relations[] = {{"at most", false}, {"<=", false}, {"at least", true}, {">=", true}};
    if (!metric_parse(line->path, line->where, arena, &out->metric, error))
        return false;
    const enum measure_unit unit = MEASURES[out->metric.measure].unit;
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        const size_t length = strlen(relations[i].words);
        out->metric.higher_is_better = relations[i].is_floor;
        if (strncasecmp(line->value, relations[i].words, length) == 0 &&
            parse_bound(slice_trim(slice_of(line->value + length)), unit, &out->bound))
            return true;
    }
    return error_at(error, line->where, "%s: \"%s\" is not a goal; write `at most` or `at least` and %s", line->path,
                    line->value,
                    unit == UNIT_SECONDS ? "a duration such as 30m"
                    : unit == UNIT_SHARE ? "a share such as 0.7 or 70%"
                                         : "a number");
}

bool goals_parse(const struct scenario *scenario, struct arena *arena, struct goals *out, struct error *error)
{
    const struct override *lines = scenario_lines(scenario, "goals", &out->count);
    struct goal *items = arena_array(arena, out->count, sizeof *items);
    if (!items)
        return error_no_memory(error);
    out->items = items;
    for (size_t i = 0; i < out->count; i++)
        if (!parse_goal(&lines[i], arena, &items[i], error))
            return false;
    return true;
}

/* Returns whether the candidate is the name that was typed. */
static bool offer(struct suggestion *suggestion, const char *candidate)
{
    if (candidate)
        suggestion_offer(suggestion, candidate);
    return candidate && strcmp(candidate, suggestion->typed) == 0;
}

static bool refuse_group(const struct metric *metric, struct suggestion suggestion, struct error *error)
{
    return refuse_unknown(metric, GROUP_KIND_INFO[metric->kind].label, suggestion,
                          "name one of the scenario or its trace, or * for all", error);
}

bool metric_check_team(const struct metric *metric, const struct hierarchy *hierarchy, struct error *error)
{
    if (!metric_names_group(metric) || metric->kind != GROUP_TEAM)
        return true;
    struct suggestion suggestion = {.typed = metric->group};
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        if (offer(&suggestion, hierarchy->teams[i].holder.name))
            return true;
    return refuse_group(metric, suggestion, error);
}

static bool is_in_variant(enum group_kind kind, const struct variant *variant, struct suggestion *suggestion)
{
    bool found = false;
    uint32_t qos_count;
    const struct section *const *qos = settings_of_kind(&variant->settings, "qos", &qos_count);
    for (uint32_t i = 0; kind == GROUP_QOS && i < qos_count; i++)
        found |= offer(suggestion, qos[i]->name);
    for (uint32_t i = 0; kind == GROUP_PARTITION && variant->partitions_declared && i < variant->partition_count; i++)
        found |= offer(suggestion, variant->partitions[i].name);
    for (uint32_t i = 0; kind == GROUP_PRIORITY && i < variant->priority_class_count; i++)
        found |= offer(suggestion, variant->priority_classes[i].name);
    for (uint32_t i = 0; kind == GROUP_INSTANCE_TYPE && i < variant->type_count; i++)
        found |= offer(suggestion, variant->types[i].name);
    return found;
}

static bool is_in_trace(enum group_kind kind, const struct trace *trace, struct suggestion *suggestion)
{
    int64_t number;
    if (kind == GROUP_PRIORITY)
        return integer_parse(slice_of(suggestion->typed), &number);
    for (uint32_t i = 0; kind != GROUP_INSTANCE_TYPE && i < trace->requests.texts.count; i++) {
        const struct request *request = trace_request(trace, i);
        if (offer(suggestion, trace_word(trace, kind == GROUP_QOS ? request->qos : request->partition)))
            return true;
    }
    return false;
}

bool metric_check_group(const struct metric *metric, const struct variant *variant, const struct trace *trace,
                        struct error *error)
{
    if (!metric_names_group(metric) || metric->kind == GROUP_SIZE || metric->kind == GROUP_SIZE_RANGE)
        return true;
    if (metric->kind == GROUP_TEAM)
        return metric_check_team(metric, &variant->hierarchy, error);
    struct suggestion suggestion = {.typed = metric->group};
    return offer(&suggestion, metric->kind == GROUP_QOS ? unnamed_qos(variant, trace) : NO_GROUP) ||
           is_in_variant(metric->kind, variant, &suggestion) || is_in_trace(metric->kind, trace, &suggestion) ||
           refuse_group(metric, suggestion, error);
}
