/* Slurm's accounting, as `sacct` prints it. */
#include "input/trace/formats.h"
#include "input/trace/sacct_record.h"

static const struct format_column own_columns[] = {
    {FIELD_ID, "jobid jobidraw", 0},
    {FIELD_USER, "user uid", 0},
    {FIELD_TEAM, "account", 0},
    {FIELD_PARTITION, "partition", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_SUBMIT, "submit eligible", 0},
    {FIELD_RECORDED_START, "start", 0},
    {FIELD_RECORDED_END, "end", 0},
    {FIELD_RUNTIME, "elapsedraw elapsed", 0},
    {FIELD_TIME_LIMIT, "timelimit timelimitraw", 0},
    {FIELD_NODES, "allocnodes nnodes reqnodes", 0},
    {FIELD_TOTAL_CPUS, "alloccpus ncpus reqcpus", 0},
    {0},
};

static const char *const detail_names[SACCT_DETAILS] = {
    [SACCT_STATE] = "state",
    [SACCT_NODE_LIST] = "nodelist",
    [SACCT_ALLOCATED] = "alloctres",
    [SACCT_REQUESTED] = "reqtres",
    [SACCT_MEMORY] = "reqmem",
    [SACCT_GRES] = "reqgres allocgres",
    [SACCT_ELIGIBLE] = "eligible",
    [SACCT_CONSTRAINTS] = "constraints",
    [SACCT_RESERVATION] = "reservation",
    [SACCT_REASON] = "reason",
    [SACCT_DEPENDENCY] = "dependency",
    [SACCT_SUBMIT_LINE] = "submitline",
    [SACCT_SEGMENT_SIZE] = "segmentsize",
};

bool read_sacct(struct reading *reading)
{
    struct sacct sacct = {.reading = reading};
    struct slice beginning;
    if (!sacct_begin(&sacct, &beginning))
        return false;
    const bool is_json = beginning.length && beginning.text[0] == '{';
    const bool done = (is_json ? sacct_read_json(&sacct) : sacct_read_table(&sacct, own_columns, detail_names)) &&
                      sacct_finish(&sacct);
    sacct_free(&sacct);
    return done;
}
