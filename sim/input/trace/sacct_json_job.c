#include "input/trace/sacct_json_job.h"

#include <string.h>

/* Named as in sacct's tables, so that `column.*` works alike. */
enum json_item {
    ID,
    RAW_ID,
    USER,
    ACCOUNT,
    GROUP,
    PARTITION,
    QOS,
    CLUSTER,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    ELAPSED,
    LIMIT,
    PRIORITY,
    ALLOCATED,
    REQUESTED,
    ARRAY_LIMIT,
    ACCRUE_TIME,
    SEEN_AT,
    NICE,
    ITEMS
};
#define ITEM_NAMES                                                                                                     \
    "JobID,JobIDRaw,User,Account,Group,Partition,QOS,Cluster,Submit,Eligible,Start,End,Elapsed,Timelimit,Priority,"    \
    "AllocTRES,ReqTRES,ArrayLimit,AccrueTime,LastSchedEval,Nice"
_Static_assert((int)ITEMS <= (int)JSON_JOB_ITEMS, "a text for each item");

static const struct format_column own_columns[] = {
    {FIELD_ID, "jobid", 0},
    {FIELD_USER, "user", 0},
    {FIELD_TEAM, "account", 0},
    {FIELD_PARTITION, "partition", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_SUBMIT, "submit", 0},
    {FIELD_RECORDED_START, "start", 0},
    {FIELD_RECORDED_END, "end", 0},
    {FIELD_RUNTIME, "elapsed", 0},
    {FIELD_TIME_LIMIT, "timelimit", 60 * SIM_SECOND},
    {0},
};

static const json_t *member(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(outer ? json_object_get(object, outer) : object, inner);
}

/* Newer versions give a state as a list, with its flags. */
const char *json_text_of(const json_t *value)
{
    const char *text = json_string_value(json_is_array(value) ? json_array_get(value, 0) : value);
    return text ? text : "";
}

/* -1 if there is none. From Slurm 23.02 on, a number may be {"set": true, "infinite": false, "number": 5}. */
double json_number_of(const json_t *value)
{
    if (json_is_object(value) && !json_is_false(member(value, NULL, "set")) &&
        !json_is_true(member(value, NULL, "infinite")))
        value = member(value, NULL, "number");
    double number = json_number_value(value);
    return json_is_number(value) || number_parse(slice_of(json_text_of(value)), &number) ? number : -1;
}

/* Text in a number's place, such as a date that a script put there, is read or refused as in a table. */
static bool is_given(const json_t *value, double least)
{
    double number;
    const char *text = json_text_of(value);
    return json_number_of(value) >= least || (*text && !number_parse(slice_of(text), &number));
}

static void put_number(struct text *out, const json_t *value, double least)
{
    if (json_number_of(value) >= least)
        text_printf(out, "%.0f", json_number_of(value));
    else if (is_given(value, least))
        text_printf(out, "%s", json_text_of(value));
}

static void put_tres(struct text *out, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name = json_text_of(member(item, NULL, "name"));
        const json_t *count = member(item, NULL, "count");
        if (!is_given(count, 0))
            continue;
        text_printf(out, "%s%s%s%s=", out->bytes.count ? "," : "", json_text_of(member(item, NULL, "type")),
                    *name ? "/" : "", name);
        put_number(out, count, 0);
    }
}

static void put_items(struct text *items, const json_t *job)
{
    static const char *const texts[ITEMS] = {[USER] = "user",           [ACCOUNT] = "account", [GROUP] = "group",
                                             [PARTITION] = "partition", [QOS] = "qos",         [CLUSTER] = "cluster"};
    static const char *const times[ITEMS] = {[SUBMIT] = "submission", [ELIGIBLE] = "eligible", [START] = "start",
                                             [END] = "end",           [ELAPSED] = "elapsed",   [LIMIT] = "limit"};
    for (enum json_item item = 0; item < ITEMS; item++) {
        if (texts[item])
            text_printf(&items[item], "%s", json_text_of(member(job, NULL, texts[item])));
        if (times[item])
            put_number(&items[item], member(job, "time", times[item]), item != ELAPSED);
    }
    const double array = json_number_of(member(job, "array", "job_id")),
                 task = json_number_of(member(job, "array", "task_id"));
    if (array > 0 && task >= 0)
        text_printf(&items[ID], "%.0f_%.0f", array, task);
    else
        put_number(&items[ID], member(job, NULL, "job_id"), 0);
    put_number(&items[RAW_ID], member(job, NULL, "job_id"), 0);
    put_number(&items[PRIORITY], member(job, NULL, "priority"), 0);
    put_tres(&items[ALLOCATED], member(job, "tres", "allocated"));
    put_tres(&items[REQUESTED], member(job, "tres", "requested"));
    put_number(&items[ARRAY_LIMIT], member(member(member(job, "array", "limits"), NULL, "max"), "running", "tasks"), 1);
}

static void put_queued_items(struct text *items, const json_t *job)
{
    static const char *const texts[ITEMS] = {
        [USER] = "user_name", [ACCOUNT] = "account", [GROUP] = "group_name",         [PARTITION] = "partition",
        [QOS] = "qos",        [CLUSTER] = "cluster", [ALLOCATED] = "tres_alloc_str", [REQUESTED] = "tres_req_str"};
    static const char *const numbers[ITEMS] = {[RAW_ID] = "job_id",
                                               [SUBMIT] = "submit_time",
                                               [ELIGIBLE] = "eligible_time",
                                               [START] = "start_time",
                                               [END] = "end_time",
                                               [LIMIT] = "time_limit",
                                               [PRIORITY] = "priority",
                                               [ARRAY_LIMIT] = "array_max_tasks",
                                               [ACCRUE_TIME] = "accrue_time",
                                               [SEEN_AT] = "last_sched_evaluation"};
    for (enum json_item item = 0; item < ITEMS; item++) {
        if (texts[item])
            text_printf(&items[item], "%s", json_text_of(member(job, NULL, texts[item])));
        if (numbers[item])
            put_number(&items[item], member(job, NULL, numbers[item]), 1);
    }
    if (!items[USER].bytes.count)
        put_number(&items[USER], member(job, NULL, "user_id"), 0);
    if (!items[ACCRUE_TIME].bytes.count && member(job, NULL, "accrue_time"))
        text_printf(&items[ACCRUE_TIME], "Unknown");
    text_printf(&items[NICE], "%.0f", json_number_value(member(job, NULL, "nice")));
    const double array = json_number_of(member(job, NULL, "array_job_id")),
                 task = json_number_of(member(job, NULL, "array_task_id"));
    const char *tasks = json_text_of(member(job, NULL, "array_task_string"));
    if (array > 0 && *tasks)
        text_printf(&items[ID], "%.0f_[%s]", array, tasks);
    else if (array > 0 && task >= 0)
        text_printf(&items[ID], "%.0f_%.0f", array, task);
    else
        put_number(&items[ID], member(job, NULL, "job_id"), 0);
}

static void set_details(struct slice *details, const struct slice *row, const json_t *job, bool is_queued)
{
    static const struct {
        enum sacct_detail detail;
        const char *outer, *recorded, *queued;
    } texts[] = {{SACCT_STATE, "state", "current", "job_state"},
                 {SACCT_REASON, "state", "reason", "state_reason"},
                 {SACCT_NODE_LIST, NULL, "nodes", "nodes"},
                 {SACCT_CONSTRAINTS, NULL, "constraints", "features"},
                 {SACCT_RESERVATION, "reservation", "name", "resv_name"},
                 {SACCT_SUBMIT_LINE, NULL, "submit_line", ""},
                 {SACCT_DEPENDENCY, NULL, "", "dependency"},
                 {SACCT_SHARING, NULL, "", "shared"},
                 {SACCT_GRES, NULL, "", "tres_per_node"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        details[texts[i].detail] = slice_of(json_text_of(is_queued ? member(job, NULL, texts[i].queued)
                                                                   : member(job, texts[i].outer, texts[i].recorded)));
    details[SACCT_ALLOCATED] = row[ALLOCATED];
    details[SACCT_REQUESTED] = row[REQUESTED];
    details[SACCT_ELIGIBLE] =
        !row[ELIGIBLE].length && member(job, "time", "eligible") ? slice_of("Unknown") : row[ELIGIBLE];
    details[SACCT_ARRAY_LIMIT] = row[ARRAY_LIMIT];
    details[SACCT_ACCRUE_TIME] = row[ACCRUE_TIME];
    details[SACCT_SEEN_AT] = row[SEEN_AT];
    details[SACCT_NICE] = row[NICE];
}

bool json_jobs_begin(struct json_jobs *jobs)
{
    struct header header = {0};
    const bool done = header_from_list(&header, ITEM_NAMES, ',', jobs->sacct->reading->error) &&
                      columns_map(jobs->sacct->reading, &header, own_columns, &jobs->map);
    header_free(&header);
    return done;
}

bool json_jobs_add(struct json_jobs *jobs, const json_t *job)
{
    struct reading *reading = jobs->sacct->reading;
    const bool is_queued = reading->is_queue && member(job, NULL, "submit_time");
    if (!is_queued && !member(job, "time", "submission"))
        return error_at(reading->error, reading->where, "this job has no time.submission; is it from sacct --json?");
    struct slice row[ITEMS];
    for (enum json_item item = 0; item < ITEMS; item++)
        text_clear(&jobs->items[item]);
    (is_queued ? put_queued_items : put_items)(jobs->items, job);
    for (enum json_item item = 0; item < ITEMS; item++) {
        if (jobs->items[item].failed)
            return error_no_memory(reading->error);
        row[item] = slice_of(text_string(&jobs->items[item]));
    }
    columns_fill(reading, &jobs->map, row);
    set_details(jobs->sacct->details, row, job, is_queued);
    return sacct_add_record(jobs->sacct);
}

void json_jobs_free(struct json_jobs *jobs)
{
    for (enum json_item item = 0; item < ITEMS; item++)
        text_free(&jobs->items[item]);
}
