#include "input/workload/rules.h"

#include "input/scenario/value.h"
#include "input/workload/call.h"
#include "input/workload/cells.h"
#include "input/workload/copier.h"

#include <math.h>
#include <string.h>

enum rule_column {
    RULE_PRIORITY,
    RULE_CHECKPOINT,
    RULE_TYPES,
    RULE_MODELS,
    RULE_SPEED,
    RULE_PARTITION,
    RULE_QOS,
    RULE_COLUMNS
};

static const char *const COLUMN_NAMES[RULE_COLUMNS] = {
    "priority", "checkpoint", "instance_types", "gpu_model", "speed", "partition", "qos"};

/* One `set.` or `default.` line. */
struct rule_line {
    struct setting as_column; /* the line under its column's name, as a [workload] would write it */
    const struct distribution *values;
    bool only_fills;
    gsl_rng *random;
    struct names draws;
    VECTOR(uint32_t) requests; /* by draw: a request that holds the value */
};

struct job_rule {
    const struct section *section;
    struct job_copier copier;
    struct arena arena;
    bool *teams; /* by team of the source; NULL for all */
    struct amount_range gpus, cpus, nodes;
    struct rule_line lines[RULE_COLUMNS];
};

static uint32_t *word_in(struct request *request, enum rule_column column)
{
    uint32_t *const words[RULE_COLUMNS] = {
        [RULE_PRIORITY] = &request->priority_class, [RULE_TYPES] = &request->instance_types,
        [RULE_MODELS] = &request->gpu_models,       [RULE_SPEED] = &request->speeds,
        [RULE_PARTITION] = &request->partition,     [RULE_QOS] = &request->qos};
    return words[column];
}

static bool has_value(struct request *request, enum rule_column column)
{
    if (column == RULE_CHECKPOINT)
        return request->checkpoint != 0;
    return *word_in(request, column) != NO_NAME || (column == RULE_PRIORITY && request->priority);
}

static void take_value(struct request *request, struct request from, enum rule_column column)
{
    if (column == RULE_CHECKPOINT)
        request->checkpoint = from.checkpoint;
    else
        *word_in(request, column) = *word_in(&from, column);
    if (column == RULE_PRIORITY)
        request->priority = from.priority;
}

/* ---- Reading a rule ---- */

static enum draw_kind kind_of(enum rule_column column)
{
    return column == RULE_CHECKPOINT ? DRAW_DURATION : DRAW_WORD;
}

/* A scenario's lists have commas, and those in a trace's cells have bars. */
static const char *as_cell(struct arena *arena, const char *text, enum rule_column column)
{
    char *cell = arena_string(arena, text);
    const bool is_list = column == RULE_TYPES || column == RULE_MODELS || column == RULE_SPEED;
    for (char *at = cell; cell && is_list && !is_call(slice_of(text)) && (at = strchr(at, ','));)
        *at = '|';
    return cell;
}

static bool read_line(struct job_rule *rule, const struct setting *setting, struct random_source random,
                      struct error *error)
{
    enum rule_column column = 0;
    while (column < RULE_COLUMNS && !same_word(setting->argument, COLUMN_NAMES[column]))
        column++;
    if (column == RULE_COLUMNS)
        return error_at(
            error, setting->where,
            "a rule cannot give \"%s\"; it can give priority, checkpoint, instance_types, gpu_model, speed, "
            "partition and qos",
            setting->argument);
    struct rule_line *line = &rule->lines[column];
    if (line->values)
        return error_at(error, setting->where, "rule %s gives %s twice; keep one", rule->section->name,
                        COLUMN_NAMES[column]);
    random.purpose = COLUMN_NAMES[column];
    line->as_column = (struct setting){
        .name = COLUMN_NAMES[column], .text = as_cell(&rule->arena, setting->text, column), .where = setting->where};
    line->only_fills = strcmp(setting->key->name, "default.*") == 0;
    line->random = random_open(random);
    if (!line->as_column.text || !line->random)
        return error_no_memory(error);
    struct error cause;
    line->values = distribution_parse(slice_of(line->as_column.text), kind_of(column), &rule->arena, &cause);
    return line->values ||
           (cause.kind == ERROR_INPUT ? error_at(error, setting->where, "%s: %s", setting->name, cause.message)
                                      : error_no_memory(error));
}

static bool read_teams(struct job_rule *rule, struct error *error)
{
    const struct setting *setting = section_setting(rule->section, "team");
    const struct names *teams = &rule->copier.source->teams;
    if (!setting)
        return true;
    rule->teams = arena_array(&rule->arena, teams->texts.count, sizeof *rule->teams);
    for (struct slice list = slice_of(setting->text), name; rule->teams && slice_next(&list, ',', &name);) {
        const uint32_t team = names_find(teams, name.text, name.length);
        if (team != NO_NAME)
            rule->teams[team] = true;
        else if (name.length)
            warn_at(&rule->copier.builder->trace->warnings, setting->where,
                    "rule %s names the team %.*s, which has no jobs", rule->section->name, SLICE_ARGUMENTS(name));
    }
    return rule->teams || error_no_memory(error);
}

static bool read_rule(struct job_rule *rule, struct random_source random, struct error *error)
{
    const struct section *section = rule->section;
    bool gives_any = false;
    random.name = section->name;
    random.index = 1; /* apart from a [workload] of the same name */
    for (const struct setting *line = section->settings; line < section->settings + section->setting_count; line++) {
        if (line->argument && !read_line(rule, line, random, error))
            return false;
        gives_any |= line->argument != NULL;
    }
    if (!gives_any)
        warn_at(&rule->copier.builder->trace->warnings, section->where,
                "rule %s has no effect; add a line such as set.priority = 10 or default.checkpoint = 1h",
                section->name);
    return read_teams(rule, error) &&
           amount_range_read(section_setting(section, "total_gpus"), SIM_GPU, &rule->gpus, error) &&
           amount_range_read(section_setting(section, "total_cpus"), SIM_CPU, &rule->cpus, error) &&
           amount_range_read(section_setting(section, "nodes"), SIM_CPU, &rule->nodes, error);
}

/* ---- Applying it ---- */

static bool is_within(struct amount_range range, int64_t amount)
{
    return amount >= range.low && amount <= range.high;
}

static bool matches(const struct job_rule *rule, const struct request *request)
{
    const int64_t nodes = request->flags & REQUEST_DISTINCT_NODES ? request->count : 0;
    return (!rule->teams || rule->teams[request->team]) && is_within(rule->gpus, request_total(request, SIM_GPU)) &&
           is_within(rule->cpus, request_total(request, SIM_CPU)) && is_within(rule->nodes, nodes * SIM_WHOLE);
}

static bool draw_value(struct job_rule *rule, enum rule_column column, struct request *out)
{
    struct rule_line *line = &rule->lines[column];
    struct trace_builder *builder = rule->copier.builder;
    struct draw draw = distribution_at(line->values, gsl_rng_uniform_pos(line->random));
    if (!draw.text && column == RULE_CHECKPOINT)
        draw.number = fmax(round(draw.number / SIM_SECOND), 1);
    const uint32_t index = names_intern(&line->draws, &draw, sizeof draw);
    if (index >= line->requests.count) {
        const struct request_field field = {.setting = &line->as_column, .kind = kind_of(column)};
        uint32_t request;
        if (!cells_request((struct request_fields){&field, 1, rule->section->where}, &draw, builder, &request,
                           rule->copier.error))
            return false;
        if (index == NO_NAME || builder->out_of_memory || !VECTOR_PUSH(line->requests, request))
            return error_no_memory(rule->copier.error);
    }
    *out = *trace_request(builder->trace, line->requests.items[index]);
    return true;
}

static bool change_job(struct job_rule *rule, struct job *job, size_t *changed)
{
    struct trace_builder *builder = rule->copier.builder;
    if (builder->out_of_memory)
        return error_no_memory(rule->copier.error);
    struct request request = *trace_request(builder->trace, job->request);
    for (enum rule_column column = 0; column < RULE_COLUMNS; column++) {
        struct request drawn = {0};
        if (!rule->lines[column].values || (rule->lines[column].only_fills && has_value(&request, column)))
            continue;
        if (!draw_value(rule, column, &drawn))
            return false;
        take_value(&request, drawn, column);
        ++*changed;
    }
    job->request = trace_builder_request(builder, &request);
    return true;
}

static bool change_jobs(struct job_rule *rule)
{
    const struct trace *source = rule->copier.source;
    size_t changed = 0;
    for (sim_job job = 0; job < source->jobs.count; job++) {
        struct job copy = copier_job(&rule->copier, job, NULL);
        const bool is_meant = matches(rule, trace_request(source, source->jobs.items[job].request));
        if ((is_meant && !change_job(rule, &copy, &changed)) || !copier_add(&rule->copier, job, &copy))
            return false;
    }
    copier_link(&rule->copier);
    if (!changed)
        warn_at(&rule->copier.builder->trace->warnings, rule->section->where, "rule %s changes no job",
                rule->section->name);
    return true;
}

struct trace *rule_apply(const struct trace *source, const struct section *section, struct random_source random,
                         struct error *error)
{
    struct trace_builder builder;
    struct job_rule rule = {.section = section};
    if (!builder_start_like(&builder, source, error))
        return NULL;
    const bool applied =
        copier_begin(&rule.copier, source, &builder, error) && read_rule(&rule, random, error) && change_jobs(&rule);
    for (struct rule_line *line = rule.lines; line < rule.lines + RULE_COLUMNS; line++) {
        gsl_rng_free(line->random);
        names_free(&line->draws);
        VECTOR_FREE(line->requests);
    }
    copier_end(&rule.copier);
    arena_free(&rule.arena);
    return builder_finish_if(&builder, applied, error);
}
