#include "input/trace/sacct_record.h"

#include "input/trace/cells.h"
#include "input/trace/conventions.h"
#include "input/trace/formats.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Fixed-width output cuts a state short, and a cancelled one names who did it. */
bool sacct_in_state(const struct sacct *sacct, const char *beginning)
{
    const struct slice state = sacct->details[SACCT_STATE];
    return state.length >= strlen(beginning) && strncasecmp(state.text, beginning, strlen(beginning)) == 0;
}

/* A list of tasks that was cut short ends in dots too. */
bool sacct_is_step(struct slice id)
{
    return id.length && memchr(id.text, '.', id.length) && !memchr(id.text, '[', id.length);
}

static bool same_text(struct slice a, struct slice b)
{
    return a.length == b.length && (!a.length || memcmp(a.text, b.text, a.length) == 0);
}

static bool lacks_time(const struct reading *reading, enum field field)
{
    return reading->has_column[field] && cell_is_missing(reading->cells[field]);
}

/* Older versions give a job that was cancelled while pending the start and end of that moment. */
static bool never_started(const struct sacct *sacct)
{
    const struct slice *cells = sacct->reading->cells, nodes = sacct->details[SACCT_NODE_LIST];
    if (lacks_time(sacct->reading, FIELD_RECORDED_START) || sacct_in_state(sacct, "PEND") ||
        (nodes.length > 4 && memcmp(nodes.text, "None ", 5) == 0))
        return true;
    sim_time elapsed;
    if (!sacct_in_state(sacct, "CANCEL") || nodes.length || sacct->details[SACCT_ALLOCATED].length)
        return false;
    return duration_parse(cells[FIELD_RUNTIME], &elapsed)
               ? elapsed == 0
               : same_text(cells[FIELD_RECORDED_START], cells[FIELD_RECORDED_END]);
}

static bool is_running(const struct sacct *sacct)
{
    return sacct_in_state(sacct, "RUN") || sacct_in_state(sacct, "SUSP") ||
           lacks_time(sacct->reading, FIELD_RECORDED_END);
}

/* Exports of adjoining periods both list the jobs that span the boundary. */
static bool was_seen(struct sacct *sacct)
{
    const struct slice *cells = sacct->reading->cells;
    if (!sacct->reading->late_facts.is_joined || !cells[FIELD_ID].length)
        return false;
    text_clear(&sacct->key);
    text_printf(&sacct->key, "%.*s|%.*s|%.*s", SLICE_ARGUMENTS(cells[FIELD_ID]), SLICE_ARGUMENTS(cells[FIELD_SUBMIT]),
                SLICE_ARGUMENTS(
                    cells[sacct->reading->has_column[FIELD_RECORDED_START] ? FIELD_RECORDED_START : FIELD_RUNTIME]));
    const size_t before = sacct->seen.texts.count;
    const uint32_t index = names_intern(&sacct->seen, text_string(&sacct->key), sacct->key.bytes.count);
    sacct->reading->builder.out_of_memory |= index == NO_NAME || sacct->key.failed;
    return index < before;
}

/* A job that never became eligible held no place in the queue. */
static bool was_cancelled_in_queue(const struct sacct *sacct)
{
    const struct slice eligible = sacct->details[SACCT_ELIGIBLE];
    return sacct->is_whole && sacct_in_state(sacct, "CANCEL") && never_started(sacct) &&
           !cell_is_missing(sacct->reading->cells[FIELD_RECORDED_END]) &&
           !(eligible.length && cell_is_missing(eligible));
}

static enum run_ending ending_of(const struct sacct *sacct)
{
    if (was_cancelled_in_queue(sacct))
        return RUN_NONE;
    if (sacct_in_state(sacct, "NODE_F") || sacct_in_state(sacct, "BOOT_F"))
        return RUN_NODE_FAILED;
    return sacct_in_state(sacct, "PREEMPT")   ? RUN_PREEMPTED
           : sacct_in_state(sacct, "REQUEUE") ? RUN_REQUEUED
                                              : RUN_FINAL;
}

static const char *reason_to_skip(struct sacct *sacct)
{
    const struct reading *reading = sacct->reading;
    if (sacct_is_step(reading->cells[FIELD_ID]))
        return "job step";
    if (never_started(sacct) && !was_cancelled_in_queue(sacct))
        return SKIPPED_NEVER_STARTED;
    if (is_running(sacct) && (reading->options->skip_running || !reading->cells[FIELD_RUNTIME].length))
        return SKIPPED_STILL_RUNNING;
    return was_seen(sacct) ? "repeated in a joined export" : NULL;
}

static void note_end(struct sacct *sacct, sim_time end)
{
    if (sacct->end_count == EARLIEST_ENDS && end >= sacct->earliest_ends[EARLIEST_ENDS - 1])
        return;
    sacct->end_count += sacct->end_count < EARLIEST_ENDS;
    size_t at = sacct->end_count - 1;
    for (; at && sacct->earliest_ends[at - 1] > end; at--)
        sacct->earliest_ends[at] = sacct->earliest_ends[at - 1];
    sacct->earliest_ends[at] = end;
}

bool sacct_begin(struct sacct *sacct, struct slice *beginning)
{
    struct reading *reading = sacct->reading;
    sacct->is_whole = reading->is_queue || reading->options->replay == REPLAY_HISTORY;
    reading->builder.options.ids_may_repeat = reading->needs_starts = reading->clocks_are_slurms = true;
    if (reading->options->fields[FIELD_TOTAL_MEMORY].unit == 0)
        reading->units[FIELD_TOTAL_MEMORY] = 1;
    if (!stream_peek(reading->stream, RECOGNITION_BYTES, beginning, reading->error))
        return false;
    *beginning = slice_trim(*beginning);
    return true;
}

static bool add_from_history(struct sacct *sacct)
{
    struct reading *reading = sacct->reading;
    const char *reason = reason_to_skip(sacct);
    if (reason) {
        reading_skip_row(reading, reason);
        return true;
    }
    const bool running = is_running(sacct);
    sacct->running += running;
    reading->last_end = NO_TIME;
    if (sacct->is_whole ? !sacct_add_jobs(sacct, ending_of(sacct))
                        : !sacct_fill_resources(sacct) || !reading_add_row(reading))
        return false;
    if (!running && reading->last_end != NO_TIME)
        note_end(sacct, reading->last_end);
    return true;
}

/* What was offered points into this record, so it must not be there for the next. */
bool sacct_add_record(struct sacct *sacct)
{
    struct reading *reading = sacct->reading;
    const bool added = reading->is_queue ? sacct_add_queued(sacct) : add_from_history(sacct);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (reading->offered[field])
            reading->cells[field] = slice_of("");
        reading->offered[field] = false;
    }
    return added;
}

/* `sacct -S` leaves out every job that ended earlier. So its export opens with a stretch in which jobs are submitted
 * and none ends, far longer than many jobs run and than the gaps between the ends that follow. */
static bool begins_at_first_end(const struct sacct *sacct)
{
    enum { FEWEST_JOBS = 100 };
    const struct trace *trace = sacct->reading->builder.trace;
    if (trace->jobs.count < FEWEST_JOBS || sacct->end_count < EARLIEST_ENDS)
        return false;
    const sim_time first_end = sacct->earliest_ends[0], stretch = first_end - sacct->reading->first_submit;
    size_t short_jobs = 0;
    for (size_t i = 0; i < trace->jobs.count; i++)
        short_jobs +=
            trace->jobs.items[i].runtime < stretch / 4 && (!sacct->is_whole || sacct->runs.items[i].ending != RUN_NONE);
    return stretch >= 6 * SIM_HOUR && short_jobs >= trace->jobs.count / 4 &&
           sacct->earliest_ends[EARLIEST_ENDS - 1] - first_end < stretch / 10;
}

static bool begin_history_at(struct reading *reading, sim_time start)
{
    const struct where file = {reading->where.file, 0};
    struct short_text date;
    struct tm parts = {0};
    const time_t seconds = start / SIM_SECOND;
    gmtime_r(&seconds, &parts);
    if (!strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", &parts))
        return true;
    warn_at(reading->warnings, file,
            "no job ends before %s, so the history is taken to begin then, with the jobs that were running; "
            "history_start under [trace] gives another time, or first_submit",
            date.text);
    reading->late_facts.history_start = start;
    reading->read_again = true;
    return error_at(reading->error, file, "a pipe cannot be read twice; set history_start = %s under [trace]",
                    date.text);
}

bool sacct_finish(struct sacct *sacct)
{
    struct reading *reading = sacct->reading;
    if (!conventions_are_certain(reading))
        return false;
    if (reading->is_queue && reading->late_facts.history_start == NO_TIME && sacct->latest_seen)
        return reading_restart_at(reading, sacct->latest_seen);
    if (reading->is_queue)
        return sacct_link_jobs(sacct);
    if (!reading->options->history_start && reading->late_facts.history_start == NO_TIME && begins_at_first_end(sacct))
        return begin_history_at(reading, sacct->earliest_ends[0] - SIM_SECOND);
    if (sacct->running)
        warn_at(reading->warnings, (struct where){reading->where.file, 0},
                "jobs that were still running (%" PRIu64
                ") count with their time so far; running_jobs = skip under [trace] leaves them out",
                sacct->running);
    return !sacct->is_whole || (sacct_join_runs(sacct) && sacct_link_jobs(sacct));
}

void sacct_free(struct sacct *sacct)
{
    names_free(&sacct->seen);
    text_free(&sacct->key);
    text_free(&sacct->models);
    text_free(&sacct->features);
    text_free(&sacct->partitions);
    text_free(&sacct->task_id);
    VECTOR_FREE(sacct->runs);
    arena_free(&sacct->arena);
}
