/* What a record says of its job beyond a run: constraints, reservation, array, dependencies, and how it waited. */
#include "input/trace/cells.h"
#include "input/trace/sacct_record.h"
#include "model/limits.h"
#include "model/topology.h"

#include <inttypes.h>
#include <string.h>

/* Slurm's highest MaxArraySize. */
enum { MOST_ARRAY_INDEX = 4000001 };

/* What sbatch was told, which the other columns have lost. */
struct submit_options {
    struct slice dependency, partitions, array, switches, segment;
};

static struct slice detail(const struct sacct *sacct, enum sacct_detail which)
{
    const struct slice text = sacct->details[which];
    return cell_is_missing(text) || slice_equals(text, "(null)") ? slice_of("") : text;
}

static struct slice after(struct slice text, char mark)
{
    const char *found = text.length ? memchr(text.text, mark, text.length) : NULL;
    return found ? (struct slice){found + 1, (size_t)(text.text + text.length - found - 1)} : slice_of("");
}

/* -d VALUE, -dVALUE, --dependency VALUE or --dependency=VALUE. The letter is 0 if there is no short form. */
static void take_option(struct slice word, struct slice rest, char letter, const char *name, struct slice *out)
{
    const size_t length = word.text[1] == letter ? 2 : strlen(name);
    if (word.text[1] != letter && (word.length < length || memcmp(word.text, name, length) != 0))
        return;
    const size_t taken = length + (word.length > length && word.text[length] == '=');
    if (word.length == length)
        slice_next(&rest, ' ', out);
    else if (length == 2 || taken > length)
        *out = (struct slice){word.text + taken, word.length - taken};
}

/* The options end at the script's name, which is the first word that cannot be the value of one. */
static struct submit_options read_submit_line(struct slice line)
{
    struct submit_options options = {0};
    struct slice word;
    slice_next(&line, ' ', &word);
    for (bool may_be_value = false; slice_next(&line, ' ', &word);) {
        const bool is_option = word.length > 1 && word.text[0] == '-';
        if ((!is_option && !may_be_value) || (word.length >= 6 && memcmp(word.text, "--wrap", 6) == 0))
            break;
        may_be_value = is_option && (word.text[1] == '-' ? !memchr(word.text, '=', word.length) : word.length == 2);
        if (!is_option)
            continue;
        take_option(word, line, 'd', "--dependency", &options.dependency);
        take_option(word, line, 'p', "--partition", &options.partitions);
        take_option(word, line, 'a', "--array", &options.array);
        take_option(word, line, 0, "--switches", &options.switches);
        take_option(word, line, 0, "--switch", &options.switches);
        take_option(word, line, 0, "--segment", &options.segment);
    }
    return options;
}

/* [a|b], which wants one of them for all nodes, counts as a|b, and the count in a*2 is left out. */
static void offer_features(struct sacct *sacct)
{
    const struct slice written = detail(sacct, SACCT_CONSTRAINTS);
    text_clear(&sacct->features);
    for (size_t at = 0; at < written.length; at++) {
        const char c = written.text[at];
        if (c == '*' || c == '[')
            warn_at(sacct->reading->warnings, (struct where){sacct->reading->where.file, 0},
                    "brackets and counts in constraints, as in [a|b] and a*2, are not modelled and are left out");
        while (c == '*' && at + 1 < written.length && is_digit(written.text[at + 1]))
            at++;
        if (!strchr("*[]\"'", c))
            text_append(&sacct->features, c == ',' ? "&" : &c, 1);
    }
    sacct_offer(sacct->reading, FIELD_FEATURES, slice_of(text_string(&sacct->features)));
}

/* sacct shows only the partition in which a job ran. */
static void offer_partitions(struct sacct *sacct, struct slice named)
{
    const struct slice shown = sacct->reading->cells[FIELD_PARTITION];
    bool includes_shown = false;
    for (struct slice rest = named, name; slice_next(&rest, ',', &name);)
        includes_shown |= name.length == shown.length && name.length && memcmp(name.text, shown.text, name.length) == 0;
    const struct slice list = includes_shown ? named : shown;
    if (!after(list, ',').length)
        return;
    text_clear(&sacct->partitions);
    for (size_t at = 0; at < list.length; at++)
        text_append(&sacct->partitions, list.text[at] == ',' ? "|" : list.text + at, 1);
    sacct_offer(sacct->reading, FIELD_PARTITION, slice_of(text_string(&sacct->partitions)));
}

static void offer_array(struct sacct *sacct, struct slice option)
{
    struct reading *reading = sacct->reading;
    struct slice tasks = reading->cells[FIELD_ID], array = {0}, limit = after(tasks, '%');
    int64_t number = 0;
    if (after(tasks, '_').length)
        slice_next(&tasks, '_', &array);
    limit.length -= limit.length && limit.text[limit.length - 1] == ']';
    limit = limit.length ? limit : option.length ? after(option, '%') : detail(sacct, SACCT_ARRAY_LIMIT);
    sacct_offer(reading, FIELD_ARRAY, array);
    sacct_offer(reading, FIELD_ARRAY_LIMIT,
                array.length && integer_parse(limit, &number) && number > 0 ? limit : slice_of(""));
}

/* A job that asked for neither shows 0 or nothing, and a command line may hold a variable of the shell. */
static void offer_topology(struct sacct *sacct, const struct submit_options *options)
{
    const struct slice switches = options->switches.length ? options->switches : detail(sacct, SACCT_SWITCHES);
    const struct slice segment = options->segment.length ? options->segment : detail(sacct, SACCT_SEGMENT_SIZE);
    uint32_t count;
    int64_t wait, size;
    sacct_offer(sacct->reading, FIELD_SWITCHES,
                switches.length && topology_switches_parse(switches, &count, &wait) ? switches : slice_of(""));
    sacct_offer(sacct->reading, FIELD_SEGMENT_SIZE,
                integer_parse(segment, &size) && size > 0 && size <= MOST_NODES ? segment : slice_of(""));
}

static void add_to_totals(struct sacct *sacct, enum run_ending ending)
{
    struct reading *reading = sacct->reading;
    struct trace *trace = reading->builder.trace;
    const sim_job index = (sim_job)trace->jobs.count - 1;
    const struct job *job = &trace->jobs.items[index];
    const struct request *request = trace_request(trace, job->request);
    const double seconds = (double)job->runtime / SIM_SECOND;
    struct recorded_totals *totals = &trace->recorded;
    ++*(ending == RUN_NONE ? &totals->cancelled_jobs : &totals->runs);
    totals->cpu_seconds += seconds * (double)request_total(request, SIM_CPU) / SIM_WHOLE;
    totals->gpu_seconds += seconds * (double)request_total(request, SIM_GPU) / SIM_WHOLE;
    if (reading->last_end == NO_TIME || reading->past.elapsed)
        return;
    const sim_time wait = reading->last_end - job->runtime - job->submit;
    const sim_time held = index < trace->terms.count ? trace->terms.items[index].begin_delay : 0;
    totals->seconds_from_submit += wait > 0 ? (double)wait / SIM_SECOND : 0;
    totals->seconds_from_eligible += wait > held ? (double)(wait - held) / SIM_SECOND : 0;
}

static bool add_job(struct sacct *sacct, struct sacct_run run)
{
    struct reading *reading = sacct->reading;
    if (!reading_add_row(reading))
        return false;
    if (reading->builder.trace->jobs.count == sacct->runs.count)
        return true;
    if (!reading->is_queue) {
        run.end = reading->last_end;
        add_to_totals(sacct, run.ending);
    }
    return VECTOR_PUSH(sacct->runs, run) || error_no_memory(reading->error);
}

/* 4, 4-7 or 0-15:4. */
static bool read_range(struct slice range, int64_t *first, int64_t *last, int64_t *step)
{
    struct slice bounds, low;
    *step = 1;
    return slice_next(&range, ':', &bounds) && slice_next(&bounds, '-', &low) && integer_parse(low, first) &&
           integer_parse(bounds.length ? bounds : low, last) && (!range.length || integer_parse(range, step)) &&
           *first <= *last && *last<MOST_ARRAY_INDEX && * step> 0 && *step < MOST_ARRAY_INDEX;
}

/* Tasks that have not started share one record: 8_[4-7,9%2]. */
static bool add_tasks(struct sacct *sacct, struct sacct_run run)
{
    struct reading *reading = sacct->reading;
    const struct slice id = reading->cells[FIELD_ID];
    struct slice rest = id, stem, inside, ranges = {0};
    int64_t previous = -1;
    slice_next(&rest, '[', &stem);
    const bool is_closed =
        id.text[id.length - 1] == ']' && slice_next(&rest, ']', &inside) && slice_next(&inside, '%', &ranges);
    for (struct slice range; is_closed && slice_next(&ranges, ',', &range);) {
        int64_t index, last, step;
        if (!read_range(range, &index, &last, &step) || index <= previous)
            break;
        for (previous = last; index <= last; index += step) {
            text_clear(&sacct->task_id);
            text_printf(&sacct->task_id, "%.*s%" PRId64, SLICE_ARGUMENTS(stem), index);
            reading->cells[FIELD_ID] = slice_of(text_string(&sacct->task_id));
            if (!add_job(sacct, run))
                return false;
        }
        if (!ranges.length)
            return true;
    }
    reading->cells[FIELD_ID] = id;
    return cell_error(reading, FIELD_ID, "is no whole list of an array's tasks; list the jobs with SLURM_BITSTR_LEN=0");
}

bool sacct_add_jobs(struct sacct *sacct, enum run_ending ending)
{
    struct reading *reading = sacct->reading;
    struct slice *cells = reading->cells;
    const struct submit_options options = read_submit_line(detail(sacct, SACCT_SUBMIT_LINE));
    const struct slice dependency = options.dependency.length ? options.dependency : detail(sacct, SACCT_DEPENDENCY);
    const struct sacct_run run = {
        .end = NO_TIME,
        .dependency = dependency.length ? arena_text(&sacct->arena, dependency.text, dependency.length) : NULL,
        .ending = ending,
        .waited_for_dependency = slice_is_word(sacct->details[SACCT_REASON], "dependency")};
    sacct_offer(reading, FIELD_ELIGIBLE, detail(sacct, SACCT_ELIGIBLE));
    sacct_offer(reading, FIELD_RESERVATION, detail(sacct, SACCT_RESERVATION));
    sacct_offer(reading, FIELD_HOSTS, ending == RUN_NONE ? slice_of("") : detail(sacct, SACCT_NODE_LIST));
    sacct_offer(reading, FIELD_CANCELLED,
                ending == RUN_NONE && !reading->is_queue ? cells[FIELD_RECORDED_END] : slice_of(""));
    if (ending == RUN_NONE)
        cells[FIELD_RUNTIME] = cells[FIELD_RECORDED_START] = slice_of("");
    offer_features(sacct);
    offer_partitions(sacct, options.partitions);
    offer_array(sacct, options.array);
    offer_topology(sacct, &options);
    if ((dependency.length && !run.dependency) || sacct->features.failed || sacct->partitions.failed ||
        sacct->task_id.failed)
        return error_no_memory(reading->error);
    return sacct_fill_resources(sacct) && (after(cells[FIELD_ID], '[').length ? add_tasks : add_job)(sacct, run);
}
