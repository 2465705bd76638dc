#include "input/trace/formats.h"

#include <string.h>

/* The first IDENTIFYING_COLUMNS of each tell its files from all others. */
enum { IDENTIFYING_COLUMNS = 4 };

static const struct format_column philly[] = {
    {FIELD_SUBMIT, "timestamp", 0},
    {FIELD_RUNTIME, "duration", 0},
    {FIELD_TOTAL_GPUS, "num_gpus", 0},
    {FIELD_TEAM, "cluster", 0},
    {FIELD_ID, "id job_id", 0},
    {FIELD_USER, "user", 0},
    {0},
};

static const struct format_column openb[] = {
    {FIELD_SUBMIT, "creation_time", 0},
    {FIELD_CPUS, "cpu_milli", 1},
    {FIELD_GPUS, "num_gpu", 0},
    {FIELD_GPU_SHARE, "gpu_milli", 1},
    {FIELD_ID, "name", 0},
    {FIELD_MEMORY, "memory_mib", 1},
    {FIELD_GPU_MODEL, "gpu_spec", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_RECORDED_START, "scheduled_time", 0},
    {FIELD_RECORDED_END, "deletion_time", 0},
    {0},
};

static const struct format_column eagle[] = {
    {FIELD_SUBMIT, "submit_time", 0},
    {FIELD_TIME_LIMIT, "wallclock_req", 0},
    {FIELD_NODES, "nodes_req", 0},
    {FIELD_TOTAL_CPUS, "processors_req", 0},
    {FIELD_TOTAL_GPUS, "gpus_req", 0},
    {FIELD_ID, "job_id", 0},
    {FIELD_USER, "user", 0},
    {FIELD_TEAM, "account", 0},
    {FIELD_PARTITION, "partition", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_RUNTIME, "run_time", 0},
    {FIELD_RECORDED_START, "start_time", 0},
    {FIELD_RECORDED_END, "end_time", 0},
    {0},
};

#define SACCT_ONLY_NAMES "jobidraw ncpus alloccpus reqcpus nnodes allocnodes alloctres reqtres elapsed elapsedraw"

const struct format_column *format_columns(enum trace_format format)
{
    return format == FORMAT_PHILLY ? philly : format == FORMAT_OPENB ? openb : format == FORMAT_EAGLE ? eagle : NULL;
}

static bool is_column_name(struct slice name, const void *context)
{
    enum { LONGEST_OWN_NAME = 40 };
    const struct read_options *options = context;
    for (enum field field = 0; options && field < FIELD_COUNT; field++)
        if (options->fields[field].column && slice_is_word(name, options->fields[field].column->text))
            return true;
    if (is_digit(name.text[0]) || name.length > LONGEST_OWN_NAME)
        return false;
    for (enum trace_format format = FORMAT_PHILLY; format <= FORMAT_EAGLE; format++)
        for (int i = 0; i < IDENTIFYING_COLUMNS; i++)
            if (slice_is_word(name, format_columns(format)[i].names))
                return true;
    struct slice unit;
    return field_named(name_without_unit(name, &unit)) != FIELD_COUNT ||
           rank_among(SACCT_ONLY_NAMES " jobname state exitcode", name) != NO_MATCH;
}

static bool is_no_name(struct slice name, const void *context)
{
    (void)name, (void)context;
    return false;
}

struct header_line trace_header_line(struct slice beginning, const struct read_options *options)
{
    return sheet_find_header(beginning, options && options->header ? is_no_name : is_column_name, options);
}

static bool has_name(struct header_line header, const char *names)
{
    for (struct slice name; header_next_name(&header.text, header.separator, &name);)
        if (rank_among(names, name) != NO_MATCH)
            return true;
    return false;
}

static bool has_text(struct slice text, const char *wanted)
{
    return text.length && memmem(text.text, text.length, wanted, strlen(wanted));
}

/* Comments, then a row of numbers between blanks. Half a row is enough, so that a damaged one is reported as such. */
static bool looks_like_swf(struct slice beginning)
{
    enum { FEWEST_FIELDS = 9 };
    for (struct slice line; slice_next(&beginning, '\n', &line);) {
        if (!line.length || line.text[0] == ';')
            continue;
        int fields = 0;
        for (size_t at = 0; at < line.length; at++) {
            if (!strchr("0123456789.-+eE \t", line.text[at]))
                return false;
            fields += line.text[at] > ' ' && (!at || line.text[at - 1] <= ' ');
        }
        return fields >= FEWEST_FIELDS;
    }
    return false;
}

static bool looks_like_sacct(struct header_line header)
{
    if (has_name(header, "runtime duration team nodes tasks cpus gpus total_cpus total_gpus memory_gib"))
        return false;
    if (!has_name(header, "jobid jobidraw"))
        return has_name(header, "ncpus alloccpus alloctres reqtres");
    return has_name(header, SACCT_ONLY_NAMES) || (has_text(header.text, "JobID") && has_name(header, "state"));
}

/* squeue prints its names in capitals, and has no column for the time that a job took. */
static bool looks_like_squeue(struct header_line header)
{
    return has_text(header.text, "JOBID") && has_text(header.text, "SUBMIT_TIME") && has_name(header, "st state") &&
           !has_name(header, "runtime duration elapsed");
}

bool is_scontrol_jobs(struct slice beginning)
{
    beginning = slice_trim(beginning);
    return beginning.length > strlen("JobId=") && memcmp(beginning.text, "JobId=", strlen("JobId=")) == 0 &&
           has_text(beginning, "JobState=");
}

static bool has_columns_of(struct header_line header, enum trace_format format)
{
    for (int i = 0; i < IDENTIFYING_COLUMNS; i++)
        if (!has_name(header, format_columns(format)[i].names))
            return false;
    return true;
}

enum trace_format trace_recognize(struct slice beginning, const struct read_options *options)
{
    const struct slice content = slice_trim(beginning);
    if (has_text(content, "apiVersion\":") || has_text(content, "apiVersion: "))
        return FORMAT_KUEUE;
    if (content.length && content.text[0] == '{')
        return !has_text(content, "\"jobs\"")       ? FORMAT_AUTO
               : has_text(content, "\"job_state\"") ? FORMAT_SQUEUE
                                                    : FORMAT_SACCT;
    if (is_scontrol_jobs(content))
        return FORMAT_SQUEUE;
    const bool named_by_key = options && options->header;
    if (!named_by_key && looks_like_swf(beginning))
        return FORMAT_SWF;
    const struct header_line header = named_by_key
                                          ? sheet_find_header(slice_of(options->header), is_column_name, options)
                                          : trace_header_line(beginning, options);
    if (looks_like_squeue(header))
        return FORMAT_SQUEUE;
    if (looks_like_sacct(header))
        return FORMAT_SACCT;
    /* Philly's names are common ones, so a file that has others too is taken for what its own header says. */
    for (enum trace_format format = FORMAT_PHILLY; format <= FORMAT_EAGLE; format++)
        if (has_columns_of(header, format) &&
            !(format == FORMAT_PHILLY && has_name(header, "submit team nodes cpus time_limit priority")))
            return format;
    const bool has_times = has_name(header, "submit submit_time submission_time arrival arrival_time runtime duration");
    return header.known >= 2 && has_times ? FORMAT_CSV : FORMAT_AUTO;
}
