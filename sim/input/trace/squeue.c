/* A live Slurm queue as `squeue` prints it with bars, and as `scontrol show job` prints it. */
#include "input/trace/formats.h"
#include "input/trace/sacct_record.h"

#include <string.h>

static const struct format_column own_columns[] = {
    {FIELD_ID, "jobid", 0},
    {FIELD_USER, "user userid", 0},
    {FIELD_TEAM, "account", 0},
    {FIELD_PARTITION, "partition", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_SUBMIT, "submit_time", 0},
    {FIELD_RECORDED_START, "start_time", 0},
    {FIELD_RECORDED_END, "end_time", 0},
    {FIELD_RUNTIME, "time runtime", 0},
    {FIELD_TIME_LIMIT, "time_limit", 0},
    {FIELD_NODES, "nodes numnodes", 0},
    {FIELD_TOTAL_CPUS, "cpus numcpus", 0},
    {0},
};

static const char *const detail_names[SACCT_DETAILS] = {
    [SACCT_STATE] = "state st jobstate",
    [SACCT_NODE_LIST] = "nodelist",
    [SACCT_ALLOCATED] = "tres_alloc alloctres",
    [SACCT_REQUESTED] = "reqtres tres",
    [SACCT_MEMORY] = "min_memory minmemorynode",
    [SACCT_GRES] = "tres_per_node gres",
    [SACCT_ELIGIBLE] = "eligible_time",
    [SACCT_CONSTRAINTS] = "features",
    [SACCT_RESERVATION] = "reservation",
    [SACCT_REASON] = "reason nodelist(reason)",
    [SACCT_DEPENDENCY] = "dependency",
    [SACCT_SUBMIT_LINE] = "",
    [SACCT_ARRAY_LIMIT] = "arraytaskthrottle",
    [SACCT_ACCRUE_TIME] = "accrue_time",
    [SACCT_SEEN_AT] = "lastschedeval",
    [SACCT_SHARING] = "over_subscribe",
    [SACCT_NICE] = "nice",
    [SACCT_SWITCHES] = "switches",
    [SACCT_SEGMENT_SIZE] = "segmentsize",
};

/* ---- scontrol show job ---- */

enum { KEY_ID, KEY_ARRAY, KEY_TASKS, KEY_USER, SCONTROL_KEYS = 40 };

#define SCONTROL_KEY_NAMES                                                                                             \
    "JobId,ArrayJobId,ArrayTaskId,UserId,Account,Partition,QOS,SubmitTime,StartTime,EndTime,RunTime,TimeLimit,"        \
    "NumNodes,NumCPUs,JobState,NodeList,AllocTRES,ReqTRES,MinMemoryNode,TresPerNode,EligibleTime,Features,"            \
    "Reservation,Reason,Dependency,ArrayTaskThrottle,AccrueTime,LastSchedEval,OverSubscribe,Nice,Priority,GroupId,"    \
    "WCKey,JobName,Switches,SegmentSize"

struct scontrol_jobs {
    struct sacct *sacct;
    struct header header;
    struct column_map map;
    size_t detail_columns[SACCT_DETAILS];
    struct text values[SCONTROL_KEYS]; /* of the job in hand */
    struct where where;                /* of its first line; line 0 before the first job */
    bool in_name;                      /* between JobName and UserId, where any text may stand */
};

static bool end_job(struct scontrol_jobs *jobs)
{
    struct reading *reading = jobs->sacct->reading;
    struct text *values = jobs->values;
    struct slice row[SCONTROL_KEYS];
    const char *tasks = text_string(&values[KEY_TASKS]);
    if (!jobs->where.line)
        return true;
    if (*tasks) {
        const bool is_one = !tasks[strspn(tasks, "0123456789")];
        text_clear(&values[KEY_ID]);
        text_printf(&values[KEY_ID], "%s_%s%s%s", text_string(&values[KEY_ARRAY]), is_one ? "" : "[", tasks,
                    is_one ? "" : "]");
    }
    for (size_t key = 0; key < SCONTROL_KEYS; key++) {
        if (values[key].failed)
            return error_no_memory(reading->error);
        row[key] = slice_of(strcmp(text_string(&values[key]), "(null)") == 0 ? "" : text_string(&values[key]));
    }
    row[KEY_USER].length = strcspn(row[KEY_USER].text, "(");
    reading->where = jobs->where;
    columns_fill(reading, &jobs->map, row);
    for (enum sacct_detail detail = 0; detail < SACCT_DETAILS; detail++)
        if (jobs->detail_columns[detail] != NO_COLUMN)
            jobs->sacct->details[detail] = row[jobs->detail_columns[detail]];
    if (!jobs->sacct->details[SACCT_STATE].length ||
        !(reading->cells[FIELD_NODES].length || reading->options->changes_fields))
        return error_at(reading->error, jobs->where, "this job has no JobState or NumNodes; is the file cut short?");
    const bool added = sacct_add_record(jobs->sacct);
    for (size_t key = 0; key < SCONTROL_KEYS; key++)
        text_clear(&values[key]);
    return added;
}

/* The first value of a key counts, since a command or a comment further on may hold any text. */
static void read_word(struct scontrol_jobs *jobs, struct slice value)
{
    struct slice key;
    if (!memchr(value.text, '=', value.length) || !slice_next(&value, '=', &key))
        return;
    jobs->in_name &= !slice_equals(key, "UserId");
    if (jobs->in_name)
        return;
    jobs->in_name = slice_equals(key, "JobName");
    key = slice_equals(key, "TRES") ? slice_of("ReqTRES") : key;
    for (size_t i = 0; i < jobs->header.names.count; i++)
        if (key.length == jobs->header.names.items[i].length && slice_equals(key, jobs->header.names.items[i].text) &&
            !jobs->values[i].bytes.count)
            text_append(&jobs->values[i], value.text, value.length);
}

static bool read_jobs(struct scontrol_jobs *jobs)
{
    struct reading *reading = jobs->sacct->reading;
    for (enum sacct_detail detail = 0; detail < SACCT_DETAILS; detail++)
        jobs->detail_columns[detail] = header_column(&jobs->header, detail_names[detail]);
    for (struct slice line; stream_next_line(reading->stream, &line, reading->error);) {
        if (strncmp(line.text, "JobId=", strlen("JobId=")) == 0) {
            if (!end_job(jobs))
                return false;
            jobs->where = stream_where(reading->stream);
            jobs->in_name = false;
        }
        for (struct slice word; slice_next(&line, ' ', &word);)
            read_word(jobs, word);
    }
    return reading->error->kind == ERROR_NONE && end_job(jobs);
}

static bool read_scontrol_jobs(struct sacct *sacct)
{
    struct scontrol_jobs jobs = {.sacct = sacct};
    const bool done = header_from_list(&jobs.header, SCONTROL_KEY_NAMES, ',', sacct->reading->error) &&
                      columns_map(sacct->reading, &jobs.header, own_columns, &jobs.map) && read_jobs(&jobs);
    header_free(&jobs.header);
    for (size_t key = 0; key < SCONTROL_KEYS; key++)
        text_free(&jobs.values[key]);
    return done;
}

bool read_squeue(struct reading *reading)
{
    struct sacct sacct = {.reading = reading, .memory_is_for_each_node = true};
    struct slice beginning;
    if (!sacct_begin(&sacct, &beginning))
        return false;
    const bool done =
        (is_scontrol_jobs(beginning)                    ? read_scontrol_jobs(&sacct)
         : beginning.length && beginning.text[0] == '{' ? sacct_read_json(&sacct)
                                                        : sacct_read_table(&sacct, own_columns, detail_names)) &&
        sacct_finish(&sacct);
    sacct_free(&sacct);
    return done;
}
