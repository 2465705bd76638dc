/* From a record's cells to what the job asks for. */
#include "input/trace/cells.h"
#include "input/trace/conventions.h"
#include "model/countables.h"
#include "model/limits.h"
#include "model/taints.h"
#include "model/topology.h"

#include <math.h>
#include <string.h>

/* Far above any node, so that a job that is merely too large is rejected and not refused. */
#define MOST_EACH INT64_C(1000000000)
#define MOST_TOTAL INT64_C(1000000000000)

enum { MOST_MIG_PARTITIONS = 10000, MOST_KNOWN_KEYS = 1 << 16 };

static bool read_word(struct reading *reading, enum field field, uint32_t *out)
{
    struct slice text;
    if (!cell_text(reading, field, &text))
        return false;
    *out = trace_builder_word(&reading->builder, text);
    return true;
}

static bool read_list(struct reading *reading, enum field field, uint32_t *out)
{
    return cell_is_missing(reading->cells[field]) || read_word(reading, field, out);
}

static bool read_priority(struct reading *reading, struct request *request)
{
    double number;
    const enum number_result result =
        reading->cells[FIELD_PRIORITY].length ? written_number(reading, FIELD_PRIORITY, &number) : IS_OTHER;
    if (result != IS_NUMBER)
        return result == IS_OTHER && read_word(reading, FIELD_PRIORITY, &request->priority_class);
    if (number != floor(number) || fabs(number) > INT32_MAX)
        return cell_error(reading, FIELD_PRIORITY, "must be a class name, or a whole number within 2147483647 of 0");
    request->priority = (int32_t)number;
    return true;
}

/* A spreadsheet writes TRUE and FALSE in its own language. */
static bool read_exclusive(struct reading *reading, struct request *request)
{
    const struct slice cell = reading->cells[FIELD_EXCLUSIVE];
    double number = -1;
    if (cell_is_missing(cell) || rank_among("no n false f off disabled falsch faux falso onwaar", cell) != NO_MATCH)
        return true;
    if (rank_among("yes y true t on enabled exclusive wahr vrai verdadero verdadeiro vero waar", cell) != NO_MATCH)
        number = 1;
    else if (written_number(reading, FIELD_EXCLUSIVE, &number) == FAILED)
        return false;
    if (number == 1)
        request->flags |= REQUEST_EXCLUSIVE;
    return number == 0 || number == 1 || cell_error(reading, FIELD_EXCLUSIVE, "is neither yes nor no");
}

static bool read_mig(struct reading *reading, struct request *request)
{
    struct slice rest, profile;
    int64_t count = 1;
    if (cell_is_missing(reading->cells[FIELD_MIG]))
        return true;
    if (!cell_text(reading, FIELD_MIG, &rest))
        return false;
    if (!slice_next(&rest, ':', &profile) || !profile.length || (rest.length && !integer_parse(rest, &count)) ||
        count < 1 || count > MOST_MIG_PARTITIONS)
        return cell_error(reading, FIELD_MIG, "is not a MIG profile with a count (try 1g.10gb or 1g.10gb: 2)");
    request->mig_profile = trace_builder_word(&reading->builder, profile);
    request->mig_count = (uint32_t)count;
    return true;
}

static bool read_speeds(struct reading *reading, struct request *request)
{
    struct slice list = reading->cells[FIELD_SPEED], item, model;
    if (cell_is_missing(list))
        return true;
    while (slice_next(&list, '|', &item)) {
        double speed;
        if (!slice_next(&item, ':', &model) || !model.length || !number_parse(item, &speed) || speed < 0.001 ||
            speed > 1000)
            return cell_error(reading, FIELD_SPEED,
                              "must list GPU models with speeds from 0.001 to 1000, as in h100: 1|a100: 0.5");
    }
    return read_word(reading, FIELD_SPEED, &request->speeds);
}

static bool read_topology(struct reading *reading, struct request *request)
{
    const struct slice *cells = reading->cells;
    struct written_topology topology;
    struct slice level;
    uint32_t count;
    int64_t wait, segment_size = 0;
    if (!cell_is_missing(cells[FIELD_TOPOLOGY]) && !topology_request_parse(cells[FIELD_TOPOLOGY], &topology))
        return cell_error(reading, FIELD_TOPOLOGY,
                          "must be such as required rack, preferred rack, or preferred rack for 30m");
    if (!cell_is_missing(cells[FIELD_SLICE]) && !topology_slice_parse(cells[FIELD_SLICE], &count, &level))
        return cell_error(reading, FIELD_SLICE, "must be a number of tasks and a level, as in 2 rack");
    if (!cell_is_missing(cells[FIELD_SPAN_SPEED]) && !span_speeds_are_valid(cells[FIELD_SPAN_SPEED]))
        return cell_error(reading, FIELD_SPAN_SPEED, SPAN_SPEED_FORM);
    if (!cell_is_missing(cells[FIELD_SWITCHES]) && !topology_switches_parse(cells[FIELD_SWITCHES], &count, &wait))
        return cell_error(reading, FIELD_SWITCHES,
                          "must be a number of leaf switches, perhaps with a time, as in 2@10m");
    if (!cell_count(reading, FIELD_SEGMENT_SIZE, MOST_NODES, &segment_size))
        return false;
    request->segment_size = (uint32_t)segment_size;
    return read_list(reading, FIELD_TOPOLOGY, &request->topology) && read_list(reading, FIELD_SLICE, &request->slice) &&
           read_list(reading, FIELD_SPAN_SPEED, &request->span_speeds) &&
           read_list(reading, FIELD_SWITCHES, &request->switches);
}

static bool read_tolerations(struct reading *reading, struct request *request)
{
    const struct slice cell = reading->cells[FIELD_TOLERATIONS];
    return cell_is_missing(cell) ||
           (tolerations_are_valid(cell) ? read_word(reading, FIELD_TOLERATIONS, &request->tolerations)
                                        : cell_error(reading, FIELD_TOLERATIONS, TOLERATIONS_FORM));
}

static bool read_resources(struct reading *reading, struct request *request)
{
    const struct slice cell = reading->cells[FIELD_RESOURCES];
    return cell_is_missing(cell) ||
           (countables_are_valid(cell) ? read_word(reading, FIELD_RESOURCES, &request->resources)
                                       : cell_error(reading, FIELD_RESOURCES, COUNTABLES_FORM));
}

static bool read_amounts(struct reading *reading, struct request *request)
{
    int64_t share = SIM_WHOLE;
    if (!cell_amount(reading, FIELD_CPUS, MOST_EACH, &request->each[SIM_CPU]) ||
        !cell_amount(reading, FIELD_GPUS, MOST_EACH, &request->each[SIM_GPU]) ||
        !cell_amount(reading, FIELD_GPU_SHARE, SIM_WHOLE, &share) ||
        !cell_memory(reading, FIELD_MEMORY, MOST_EACH, &request->each[SIM_MEMORY]) ||
        !cell_amount(reading, FIELD_TOTAL_CPUS, MOST_TOTAL, &request->total[SIM_CPU]) ||
        !cell_amount(reading, FIELD_TOTAL_GPUS, MOST_TOTAL, &request->total[SIM_GPU]) ||
        !cell_memory(reading, FIELD_TOTAL_MEMORY, MOST_TOTAL, &request->total[SIM_MEMORY]))
        return false;
    request->each[SIM_GPU] = request->each[SIM_GPU] * share / SIM_WHOLE;
    return true;
}

static const enum field total_fields[SIM_BASIC_RESOURCES] = {
    [SIM_GPU] = FIELD_TOTAL_GPUS, [SIM_CPU] = FIELD_TOTAL_CPUS, [SIM_MEMORY] = FIELD_TOTAL_MEMORY};

/* Tasks may share nodes, which a total cannot express; so each task gets its part. */
static bool share_among_tasks(const struct reading *reading, struct request *request)
{
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        const int64_t total = request->total[resource], part = (total + request->count - 1) / request->count;
        if (part > MOST_EACH || (resource != SIM_MEMORY && total % request->count))
            return cell_error(reading, total_fields[resource], "cannot be shared equally among the job's tasks");
        request->each[resource] += part;
        request->total[resource] = 0;
    }
    return true;
}

static bool read_count(struct reading *reading, struct request *request)
{
    int64_t nodes = -1, tasks = -1;
    bool has_total = false;
    if (!cell_count(reading, FIELD_NODES, MOST_TASKS, &nodes) || !cell_count(reading, FIELD_TASKS, MOST_TASKS, &tasks))
        return false;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        if (request->total[resource] && request->each[resource])
            return cell_error(reading, total_fields[resource],
                              "comes with an amount for each node or task too; give one, or set the other's "
                              "column.FIELD = none under [trace]");
        has_total |= request->total[resource] != 0;
    }
    if (nodes > 0 && tasks > 0)
        return cell_error(reading, FIELD_TASKS,
                          "comes with nodes too; give nodes or tasks, or set column.tasks = none under [trace]");
    if (nodes <= 0 && tasks <= 0 && (!nodes || !tasks) && !has_total)
        return cell_error(reading, nodes ? FIELD_TASKS : FIELD_NODES, "must be 1 or more");
    request->count = (uint32_t)(nodes > 0 ? nodes : tasks > 0 ? tasks : !has_total);
    if (nodes > 0)
        request->flags |= REQUEST_DISTINCT_NODES;
    return tasks <= 0 || share_among_tasks(reading, request);
}

static bool read_min_count(struct reading *reading, struct request *request)
{
    int64_t least = 0;
    if (!cell_count(reading, FIELD_MIN_COUNT, MOST_TASKS, &least))
        return false;
    if (!least || least == request->count)
        return true;
    if (request->total[SIM_GPU] || request->total[SIM_CPU] || request->total[SIM_MEMORY])
        return cell_error(reading, FIELD_MIN_COUNT, "needs amounts for each node or task, and not for the whole job");
    request->min_count = (uint32_t)least;
    return least < request->count || cell_error(reading, FIELD_MIN_COUNT, "is more than the job's nodes or tasks");
}

static bool check_gpus(const struct reading *reading, const struct request *request)
{
    const int64_t each = request->each[SIM_GPU], total = request->total[SIM_GPU];
    if ((each > SIM_WHOLE && each % SIM_WHOLE) || (total > SIM_WHOLE && total % SIM_WHOLE))
        return cell_error(reading, cell_is_missing(reading->cells[FIELD_GPUS]) ? FIELD_TOTAL_GPUS : FIELD_GPUS,
                          "must come to whole GPUs, or to a fraction of one");
    return true;
}

static bool parse_request(struct reading *reading, uint32_t *out)
{
    struct request request = request_blank();
    struct slice team;
    if (!cell_text(reading, FIELD_TEAM, &team) || !read_priority(reading, &request) ||
        !read_amounts(reading, &request) || !read_count(reading, &request) || !read_min_count(reading, &request) ||
        !check_gpus(reading, &request) || !read_mig(reading, &request) || !read_speeds(reading, &request) ||
        !read_exclusive(reading, &request) || !read_topology(reading, &request) ||
        !read_tolerations(reading, &request) || !read_resources(reading, &request) ||
        !cell_duration(reading, FIELD_CHECKPOINT, &request.checkpoint) ||
        !read_list(reading, FIELD_INSTANCE_TYPES, &request.instance_types) ||
        !read_list(reading, FIELD_GPU_MODEL, &request.gpu_models) ||
        !read_list(reading, FIELD_STORAGE, &request.storage) ||
        !read_list(reading, FIELD_FEATURES, &request.features) ||
        !read_list(reading, FIELD_RESERVATION, &request.reservation) ||
        !read_word(reading, FIELD_PARTITION, &request.partition) || !read_word(reading, FIELD_QOS, &request.qos))
        return false;
    if (reading->tasks_take_a_cpu && request.count && !(request.flags & REQUEST_DISTINCT_NODES) &&
        !request.each[SIM_CPU] && (request.each[SIM_MEMORY] || request.each[SIM_GPU]))
        request.each[SIM_CPU] = SIM_WHOLE;
    request.team = trace_builder_team(&reading->builder, team);
    *out = trace_builder_request(&reading->builder, &request);
    return true;
}

/* Each cell that is filled, after a NUL and its field. */
static bool join_cells(struct reading *reading, struct slice *key)
{
    _Static_assert(FIELD_COUNT <= 64, "a bit for each field");
    uint64_t filled = 0;
    size_t length = 1;
#pragma GCC unroll 32
    for (enum field field = FIRST_REQUEST_FIELD; field < FIELD_COUNT; field++) {
        filled |= (uint64_t)(reading->cells[field].length != 0) << field;
        length += reading->cells[field].length + 2;
    }
    if (!VECTOR_RESERVE(reading->request_key.bytes, length))
        return error_no_memory(reading->error);
    char *const first = reading->request_key.bytes.items, *out = first;
    for (; filled; filled &= filled - 1) {
        const int field = __builtin_ctzll(filled);
        const struct slice cell = reading->cells[field];
        *out++ = '\0';
        *out++ = (char)field;
        for (size_t at = 0; at < cell.length; at++)
            *out++ = cell.text[at];
    }
    *key = (struct slice){first, (size_t)(out - first)};
    return true;
}

bool reading_request(struct reading *reading, uint32_t *out)
{
    struct slice key = {0};
    if (!join_cells(reading, &key))
        return false;
    const uint32_t known = names_find(&reading->known_keys, key.text, key.length);
    if (known != NO_NAME) {
        *out = reading->known_requests.items[known];
        return true;
    }
    if (!parse_request(reading, out))
        return false;
    if (reading->known_requests.count == MOST_KNOWN_KEYS)
        return true;
    return (VECTOR_PUSH(reading->known_requests, *out) &&
            names_intern(&reading->known_keys, key.text, key.length) != NO_NAME) ||
           error_no_memory(reading->error);
}
