#include "analysis/groups.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const struct group_kind_info GROUP_KIND_INFO[GROUP_KINDS] = {
    [GROUP_TEAM] = {"team", "team"},
    [GROUP_PARTITION] = {"partition", "partition"},
    [GROUP_QOS] = {"qos", "QOS"},
    [GROUP_PRIORITY] = {"priority", "priority"},
    [GROUP_SIZE] = {"size", "job size"},
    [GROUP_INSTANCE_TYPE] = {"instance_type", "instance type"},
    [GROUP_SIZE_RANGE] = {"size_range", "range of job sizes"},
};

enum { SIZE_NONE, SIZE_PART, SIZE_ONE };

static int64_t size_of(const struct finished_run *run, uint32_t request)
{
    return run->records->requests[request].demand[run->records->accounts->resource];
}

static uint32_t size_class_of(int64_t amount)
{
    if (amount < SIM_WHOLE)
        return amount ? SIZE_PART : SIZE_NONE;
    uint32_t size_class = SIZE_ONE;
    for (int64_t most = SIM_WHOLE; amount > most && size_class + 1 < SIZE_CLASSES; most *= 2)
        size_class++;
    return size_class;
}

struct short_text size_range_name(struct size_range range)
{
    struct short_text name;
    if (range.high == range.low || range.high == UINT32_MAX)
        snprintf(name.text, sizeof name.text, "%" PRIu32 "%s", range.low, range.high == range.low ? "" : "+");
    else
        snprintf(name.text, sizeof name.text, "%" PRIu32 "-%" PRIu32, range.low, range.high);
    return name;
}

struct short_text size_class_name(uint32_t size_class)
{
    static const struct short_text NOTHING = {"0"}, UNDER_ONE = {"under-1"};
    if (size_class < SIZE_ONE)
        return size_class == SIZE_NONE ? NOTHING : UNDER_ONE;
    const uint32_t most = UINT32_C(1) << (size_class - SIZE_ONE);
    return size_range_name((struct size_range){most / 2 + 1, size_class + 1 == SIZE_CLASSES ? UINT32_MAX : most});
}

uint32_t size_class_named(const char *name)
{
    uint32_t size_class = 0;
    while (size_class < SIZE_CLASSES && strcmp(size_class_name(size_class).text, name) != 0)
        size_class++;
    return size_class;
}

bool size_range_parse(const char *name, struct size_range *out)
{
    const size_t digits = strspn(name, "0123456789");
    const char *rest = name + digits;
    int64_t low, high = UINT32_MAX;
    if (!integer_parse((struct slice){name, digits}, &low))
        return false;
    if (!*rest)
        high = low;
    else if (strcmp(rest, "+") != 0 && (*rest != '-' || !integer_parse(slice_of(rest + 1), &high)))
        return false;
    *out = (struct size_range){(uint32_t)low, (uint32_t)high};
    return low <= high && high <= UINT32_MAX;
}

const char *group_title(enum group_kind kind, const char *name, uint32_t resource, struct short_text *room)
{
    const char *unit = resource == SIM_GPU ? "GPU" : "CPU";
    int64_t number;
    if (kind == GROUP_PRIORITY && integer_parse(slice_of(name), &number))
        snprintf(room->text, sizeof room->text, "priority %" PRId64, number);
    else if (kind != GROUP_SIZE && kind != GROUP_SIZE_RANGE)
        return name;
    else if (size_class_named(name) < SIZE_ONE)
        snprintf(room->text, sizeof room->text, "%s %s", size_class_named(name) == SIZE_NONE ? "no" : "under 1", unit);
    else
        snprintf(room->text, sizeof room->text, "%.30s %s%s", name, unit, strcmp(name, "1") ? "s" : "");
    return room->text;
}

static uint32_t request_count(const struct finished_run *run)
{
    return (uint32_t)run->trace->requests.texts.count;
}

static uint32_t add_group(struct job_groups *groups, const char *name)
{
    return names_intern(&groups->names, name, strlen(name));
}

static bool find_teams(const struct finished_run *run, struct job_groups *groups)
{
    for (uint32_t team = 0; team < run->variant->hierarchy.team_count; team++)
        if (add_group(groups, run_team_name(run, team)) != team)
            return false;
    for (uint32_t i = 0; i < request_count(run); i++)
        groups->of_request[i] = run->records->requests[i].team;
    return true;
}

static const char *partition_of(const struct finished_run *run, uint32_t request)
{
    if (run->variant->partitions_declared)
        return run->variant->partitions[run->records->requests[request].partition].name;
    return trace_word(run->trace, trace_request(run->trace, request)->partition);
}

static const char *qos_of(const struct finished_run *run, uint32_t request)
{
    return trace_word(run->trace, trace_request(run->trace, request)->qos);
}

static bool sets_default_qos(const struct settings *settings)
{
    for (const struct section *section = settings->sections; section < settings->sections + settings->section_count;
         section++)
        for (uint32_t i = 0; i < section->setting_count; i++)
            if (strstr(section->settings[i].key->name, "DefaultQOS"))
                return true;
    return false;
}

const char *unnamed_qos(const struct variant *variant, const struct trace *trace)
{
    uint32_t in_use;
    settings_of_kind(&variant->settings, "qos", &in_use);
    for (uint32_t i = 0; !in_use && i < trace->requests.texts.count; i++)
        in_use = trace_request(trace, i)->qos != NO_NAME;
    return !in_use ? NO_GROUP : sets_default_qos(&variant->settings) ? "(default)" : "normal";
}

static bool find_by_name(const struct finished_run *run, struct job_groups *groups,
                         const char *(*name_of)(const struct finished_run *, uint32_t request), const char *otherwise)
{
    const char *previous = NULL;
    for (uint32_t i = 0; i < request_count(run); i++) {
        const char *name = name_of(run, i);
        groups->of_request[i] =
            i && name == previous ? groups->of_request[i - 1] : add_group(groups, name ? name : otherwise);
        if (groups->of_request[i] == NO_NAME)
            return false;
        previous = name;
    }
    return true;
}

static bool find_sizes(const struct finished_run *run, struct job_groups *groups)
{
    bool occurs[SIZE_CLASSES] = {false};
    uint32_t group_of[SIZE_CLASSES];
    for (uint32_t i = 0; i < request_count(run); i++)
        occurs[groups->of_request[i] = size_class_of(size_of(run, i))] = true;
    for (uint32_t size_class = 0; size_class < SIZE_CLASSES; size_class++)
        if (occurs[size_class] &&
            (group_of[size_class] = add_group(groups, size_class_name(size_class).text)) == NO_NAME)
            return false;
    for (uint32_t i = 0; i < request_count(run); i++)
        groups->of_request[i] = group_of[groups->of_request[i]];
    return true;
}

/* As the trace gives it: a class, or a bare number. */
struct job_priority {
    int32_t value;
    uint32_t word;  /* in trace.words, or NO_NAME */
    uint32_t found; /* how many different ones were found before it */
};

/* Highest first. */
static int compare_priorities(const void *left, const void *right)
{
    const struct job_priority *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return (a->word > b->word) - (a->word < b->word);
}

/* A class is spelt as the scenario spells it. */
static uint32_t add_priority(const struct finished_run *run, struct job_groups *groups, struct job_priority priority)
{
    const char *word = trace_word(run->trace, priority.word), *name = word;
    struct short_text number;
    snprintf(number.text, sizeof number.text, "%" PRId32, priority.value);
    for (uint32_t i = 0; word && i < run->variant->priority_class_count; i++) {
        const struct priority_class *class = &run->variant->priority_classes[i];
        if (class->weight == priority.value && same_word(class->name, word))
            name = class->name;
    }
    return add_group(groups, name ? name : number.text);
}

static bool name_priorities(const struct finished_run *run, struct job_groups *groups, const struct names *distinct)
{
    const size_t count = distinct->texts.count;
    struct job_priority *sorted = calloc(count + 1, sizeof *sorted);
    uint32_t *group_of = calloc(count + 1, sizeof *group_of);
    bool named = sorted && group_of;
    for (uint32_t i = 0; named && i < count; i++) {
        memcpy(&sorted[i], distinct->texts.items[i], sizeof *sorted);
        sorted[i].found = i;
    }
    if (named)
        qsort(sorted, count, sizeof *sorted, compare_priorities);
    for (size_t i = 0; named && i < count; i++)
        named = (group_of[sorted[i].found] = add_priority(run, groups, sorted[i])) != NO_NAME;
    for (uint32_t i = 0; named && i < request_count(run); i++)
        groups->of_request[i] = group_of[groups->of_request[i]];
    free(sorted);
    free(group_of);
    return named;
}

static bool find_priorities(const struct finished_run *run, struct job_groups *groups)
{
    struct names distinct = {0};
    bool found = true;
    for (uint32_t i = 0; found && i < request_count(run); i++) {
        const struct job_priority priority = {.value = run->records->requests[i].priority,
                                              .word = trace_request(run->trace, i)->priority_class};
        found = (groups->of_request[i] = names_intern(&distinct, &priority, sizeof priority)) != NO_NAME;
    }
    found = found && name_priorities(run, groups, &distinct);
    names_free(&distinct);
    return found;
}

static bool begin_by_request(const struct finished_run *run, struct job_groups *groups)
{
    *groups = (struct job_groups){.of_request = calloc((size_t)request_count(run) + 1, sizeof(uint32_t))};
    return groups->of_request;
}

/* SIM_NONE if it can run on several, or on none. */
static uint32_t only_type_of(const struct finished_run *run, uint32_t request)
{
    const uint32_t types = run->variant->type_count;
    const uint64_t allowed =
        types < 64 ? ~run->records->requests[request].refused_types & ((UINT64_C(1) << types) - 1) : 0;
    return allowed && !(allowed & (allowed - 1)) ? (uint32_t)__builtin_ctzll(allowed) : SIM_NONE;
}

/* In job_record.type's terms. A job that never ran belongs to the only type that could have run it. */
static uint8_t type_code_of(const struct finished_run *run, sim_job job)
{
    const uint8_t code = run->records->jobs[job].type;
    return code ? code : (uint8_t)(only_type_of(run, run->trace->jobs.items[job].request) + 1);
}

static const char *type_name(const struct variant *variant, uint32_t code)
{
    return !code ? NO_GROUP : code == UINT8_MAX ? "(others)" : variant->types[code - 1].name;
}

static bool find_types(const struct finished_run *run, struct job_groups *groups)
{
    if (run->variant->type_count == 1)
        return add_group(groups, run->variant->types[0].name) != NO_NAME;
    bool occurs[UINT8_MAX + 1] = {false};
    uint32_t group_of[UINT8_MAX + 1];
    groups->of_job = calloc((size_t)run->records->job_count + 1, sizeof *groups->of_job);
    if (!groups->of_job)
        return false;
    for (sim_job job = 0; job < run->records->job_count; job++)
        occurs[groups->of_job[job] = type_code_of(run, job)] = true;
    /* A type may have run only the first attempts of jobs, or only their later nodes. */
    for (size_t i = 0; i < run->records->accounts->entry_count; i++)
        if (run->records->accounts->entries[i].type + 1 < UINT8_MAX)
            occurs[run->records->accounts->entries[i].type + 1] = true;
    for (uint32_t code = 0; code <= UINT8_MAX; code++)
        if (occurs[code] && (group_of[code] = add_group(groups, type_name(run->variant, code))) == NO_NAME)
            return false;
    for (sim_job job = 0; job < run->records->job_count; job++)
        groups->of_job[job] = group_of[groups->of_job[job]];
    return true;
}

bool job_groups_find(const struct finished_run *run, enum group_kind kind, struct job_groups *groups)
{
    if (!begin_by_request(run, groups))
        return false;
    switch (kind) {
    case GROUP_TEAM:
        return find_teams(run, groups);
    case GROUP_PARTITION:
        return find_by_name(run, groups, partition_of, NO_GROUP);
    case GROUP_QOS:
        return find_by_name(run, groups, qos_of, unnamed_qos(run->variant, run->trace));
    case GROUP_PRIORITY:
        return find_priorities(run, groups);
    case GROUP_INSTANCE_TYPE:
        return find_types(run, groups);
    default:
        return find_sizes(run, groups);
    }
}

bool job_groups_by_range(const struct finished_run *run, struct size_range range, struct job_groups *groups)
{
    if (!begin_by_request(run, groups))
        return false;
    for (uint32_t i = 0; i < request_count(run); i++) {
        const int64_t amount = size_of(run, i), size = amount < SIM_WHOLE ? 0 : (amount + SIM_WHOLE - 1) / SIM_WHOLE;
        groups->of_request[i] = size < range.low || (size > range.high && range.high != UINT32_MAX);
    }
    return add_group(groups, size_range_name(range).text) != NO_NAME && add_group(groups, "others") != NO_NAME;
}

void job_groups_free(struct job_groups *groups)
{
    names_free(&groups->names);
    free(groups->of_request);
    free(groups->of_job);
    *groups = (struct job_groups){0};
}
