/* From a record's cells to a job. */
#include "input/trace/cells.h"
#include "input/trace/corrections.h"
#include "input/trace/terms.h"
#include "model/limits.h"

#include <string.h>

/* pandas writes the whole numbers of a column with gaps as 7.0, or as float_format says. 7.000 may be seven thousand.
 */
static struct slice without_zero_decimals(const struct reading *reading, struct slice id)
{
    size_t digits = 0, zeros = 0;
    while (digits < id.length && is_digit(id.text[digits]))
        digits++;
    if (!digits || digits == id.length || (id.text[digits] != '.' && id.text[digits] != ','))
        return id;
    while (digits + 1 + zeros < id.length && id.text[digits + 1 + zeros] == '0')
        zeros++;
    const bool may_group = zeros == 3 && (id.text[digits] == ',' || reading->points_may_group);
    return zeros && digits + 1 + zeros == id.length && !may_group ? (struct slice){id.text, digits} : id;
}

void reading_skip_row(struct reading *reading, const char *reason)
{
    trace_builder_skip(&reading->builder, reason, 1);
    if (!reading->has_column[FIELD_AFTER])
        return;
    struct short_text number = thousandths_format((int64_t)reading->rows * SIM_WHOLE);
    const struct slice id = reading->cells[FIELD_ID];
    trace_builder_skip_id(&reading->builder, id.length ? without_zero_decimals(reading, id) : slice_of(number.text));
}

/* A job that was running has a negative submit, which is how the builder knows it. */
static void cut_to_history(sim_time history_start, struct job *job, sim_time *start, struct job_past *past)
{
    if (*start != NO_TIME && *start < history_start) {
        const sim_time done = history_start - *start;
        past->elapsed = done;
        job->submit = *start;
        job->runtime -= done;
        if (job->time_limit != SIM_NEVER)
            job->time_limit = job->time_limit > done ? job->time_limit - done : job->runtime;
        *start = NO_TIME;
    } else if (job->submit < history_start) {
        past->waited = past->age = history_start - job->submit;
        job->submit = history_start;
    }
}

bool reading_add_job(struct reading *reading, struct job *job, sim_time start)
{
    reading->last_end = start == NO_TIME ? NO_TIME : start + job->runtime;
    if (reading->late_facts.history_start != NO_TIME) {
        reading->past = (struct job_past){0};
        cut_to_history(reading->late_facts.history_start, job, &start, &reading->past);
    }
    if (job->submit < reading->first_submit)
        reading->first_submit = job->submit;
    if (job->submit > reading->last_submit)
        reading->last_submit = job->submit;
    if (job->submit > reading->latest_time || reading->last_end > reading->latest_time)
        reading->latest_time = job->submit > reading->last_end ? job->submit : reading->last_end;
    job->line = reading->where.line;
    return trace_builder_add(&reading->builder, job, start >= job->submit ? start - job->submit : NO_RECORDED_WAIT,
                             reading->error);
}

static void apply_defaults(struct reading *reading)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const struct setting *fallback = reading->options->fields[field].fallback;
        const struct slice cell = reading->cells[field];
        if (fallback && (field_quantity(field) == QUANTITY_NONE ? !cell.length : cell_is_missing(cell)))
            reading->cells[field] = slice_of(fallback->text);
    }
}

static bool read_limit(struct reading *reading, struct job *job)
{
    const struct slice cell = reading->cells[FIELD_TIME_LIMIT];
    job->time_limit = 0;
    const bool in_words =
        cell.length && !is_digit(cell.text[0]) &&
        (slice_equals(cell, "-1") ||
         rank_among("unlimited partition_limit infinite infinity inf never invalid", cell) != NO_MATCH);
    if (!in_words && !cell_duration(reading, FIELD_TIME_LIMIT, &job->time_limit))
        return false;
    /* As in Slurm, a limit of 0 is none. */
    if (!job->time_limit)
        job->time_limit = SIM_NEVER;
    return true;
}

/* As in SWF, a wait of -1 is unknown. */
static bool read_start(struct reading *reading, sim_time submit, sim_time *start)
{
    sim_time wait = NO_TIME;
    if (!cell_moment(reading, FIELD_RECORDED_START, start))
        return false;
    if (*start != NO_TIME || slice_equals(reading->cells[FIELD_RECORDED_WAIT], "-1"))
        return true;
    if (!cell_duration(reading, FIELD_RECORDED_WAIT, &wait))
        return false;
    *start = wait == NO_TIME ? NO_TIME : submit + wait;
    return true;
}

/* Leaves the runtime NO_TIME if the row has none. */
static bool read_times(struct reading *reading, struct job *job, sim_time *start)
{
    sim_time end = job->submit = job->runtime = *start = NO_TIME;
    if (!cell_moment(reading, FIELD_SUBMIT, &job->submit) || !cell_duration(reading, FIELD_RUNTIME, &job->runtime))
        return false;
    if (job->submit == NO_TIME)
        return cell_error(reading, FIELD_SUBMIT, "gives no time; each job needs one (is this a row of totals?)");
    reading->has_fractional_submits |= job->submit % SIM_SECOND != 0;
    const bool needs_start = job->runtime == NO_TIME || reading->needs_starts || reading->late_facts.has_running_jobs ||
                             reading->builder.options.with_recorded_waits ||
                             reading->late_facts.history_start != NO_TIME;
    if (needs_start && !read_start(reading, job->submit, start))
        return false;
    if (job->runtime != NO_TIME || *start == NO_TIME)
        return true;
    if (!cell_moment(reading, FIELD_RECORDED_END, &end))
        return false;
    if (end != NO_TIME && end < *start)
        return cell_error(reading, FIELD_RECORDED_END,
                          "is before the job's start; if the clocks went back in between, give a runtime column");
    if (end != NO_TIME && end - *start > MOST_TIME)
        return cell_error(reading, FIELD_RECORDED_END, "is past the limit of 1,000 years after the job's start");
    job->runtime = end == NO_TIME ? NO_TIME : end - *start;
    return true;
}

/* Gives a job that has a start and no end a runtime that takes it into the history. */
static bool keep_running(struct reading *reading, struct job *job, sim_time start)
{
    if (job->runtime != NO_TIME || start == NO_TIME || !reading->has_column[FIELD_RECORDED_END] ||
        reading->options->skip_running)
        return true;
    reading->read_again =
        reading->has_column[FIELD_RUNTIME] && !reading->needs_starts && !reading->late_facts.has_running_jobs;
    reading->late_facts.has_running_jobs = true;
    if (reading->read_again)
        return error_at(reading->error, reading->where,
                        "this job has not ended; read the trace from a file, or set running_jobs = skip under [trace]");
    const sim_time end = start < reading->late_facts.history_start ? reading->late_facts.history_start + 1 : start;
    job->runtime = end - start;
    return VECTOR_PUSH(reading->running_rows, (struct running_row){(sim_job)reading->builder.trace->jobs.count, end}) ||
           error_no_memory(reading->error);
}

void reading_end_running_jobs(struct reading *reading)
{
    for (size_t i = 0; i < reading->running_rows.count; i++) {
        const struct running_row row = reading->running_rows.items[i];
        sim_time *runtime = &reading->builder.trace->jobs.items[row.job].runtime;
        *runtime += reading->latest_time - row.end;
        *runtime = *runtime < MOST_TIME ? *runtime : MOST_TIME;
    }
    if (reading->running_rows.count)
        warn_at(reading->warnings, (struct where){reading->where.file, 0},
                "jobs with a start and no end (%zu) run up to the file's latest time; running_jobs = skip under "
                "[trace] leaves them out",
                reading->running_rows.count);
}

/* NULL if the row holds a job. */
static const char *reason_to_skip(const struct reading *reading, const struct job *job, sim_time start)
{
    if (job->runtime == NO_TIME && start != NO_TIME)
        return reading->has_column[FIELD_RECORDED_END] ? SKIPPED_STILL_RUNNING : SKIPPED_NO_RUNTIME;
    if (job->runtime == NO_TIME)
        return reading->has_column[FIELD_RECORDED_START] ? SKIPPED_NEVER_STARTED : SKIPPED_NO_RUNTIME;
    const sim_time history_start = reading->late_facts.history_start;
    if (start != NO_TIME && start < history_start && start + job->runtime <= history_start)
        return "ended before history_start";
    return NULL;
}

static bool read_names(struct reading *reading, struct job *job)
{
    struct slice id, user;
    if (!cell_text(reading, FIELD_ID, &id) || !cell_text(reading, FIELD_USER, &user))
        return false;
    job->id = id.length ? trace_builder_id(&reading->builder, without_zero_decimals(reading, id)) : reading->rows;
    job->user = trace_builder_user(&reading->builder, user);
    return true;
}

static bool read_dependencies(struct reading *reading)
{
    struct slice list, id;
    if (cell_is_missing(reading->cells[FIELD_AFTER]))
        return true;
    if (!cell_text(reading, FIELD_AFTER, &list))
        return false;
    while (slice_next(&list, '|', &id))
        if (id.length)
            trace_builder_after_id(&reading->builder, without_zero_decimals(reading, id));
    return true;
}

static bool add_recorded_row(struct reading *reading)
{
    struct job job = {0};
    sim_time start;
    if (!read_times(reading, &job, &start) || !keep_running(reading, &job, start))
        return false;
    const bool has_terms = row_has_terms(reading);
    sim_time cancelled = NO_TIME;
    if (has_terms && !terms_cancel_time(reading, job.submit, &cancelled))
        return false;
    /* Nobody knows how long a withdrawn job would have run. It keeps its place in the queue, and uses no time. */
    if (cancelled != NO_TIME && job.runtime == NO_TIME && start == NO_TIME &&
        cancelled >= reading->late_facts.history_start)
        job.runtime = 0;
    const char *reason = reason_to_skip(reading, &job, start);
    if (!reason)
        return read_limit(reading, &job) && read_names(reading, &job) && reading_request(reading, &job.request) &&
               reading_add_job(reading, &job, start) && read_dependencies(reading) &&
               (!(has_terms || reading->late_facts.history_start != NO_TIME) || terms_read(reading, cancelled));
    if (strcmp(reason, SKIPPED_NO_RUNTIME) == 0)
        warn_at(reading->warnings, (struct where){reading->where.file, 0}, "rows with no runtime are skipped");
    reading_skip_row(reading, reason);
    return true;
}

/* A job of a live queue is taken to run up to its limit. One that started at this very instant must count as running
 * too, so its start lies a millisecond back. */
static bool add_queued_row(struct reading *reading)
{
    const sim_time now = reading->late_facts.history_start, elapsed = reading->queued.elapsed;
    const sim_time done = elapsed == NO_TIME ? 0 : elapsed > 0 ? elapsed : 1;
    struct job job = {.submit = NO_TIME, .runtime = NO_TIME};
    if (!cell_moment(reading, FIELD_SUBMIT, &job.submit) || !cell_duration(reading, FIELD_RUNTIME, &job.runtime) ||
        !read_limit(reading, &job))
        return false;
    if (job.submit == NO_TIME)
        return cell_error(reading, FIELD_SUBMIT, "gives no time; each job needs one");
    const bool is_unknown = job.runtime == NO_TIME || cell_is_default(reading, FIELD_RUNTIME);
    reading->jobs_without_limit += job.runtime == NO_TIME && job.time_limit == SIM_NEVER;
    if (is_unknown && job.time_limit != SIM_NEVER)
        job.runtime = job.time_limit;
    else if (is_unknown)
        job.runtime = done + (job.runtime == NO_TIME ? 24 * SIM_HOUR : job.runtime);
    job.runtime = job.runtime > done ? job.runtime : done;
    if (!read_names(reading, &job) || !reading_request(reading, &job.request) ||
        !reading_add_job(reading, &job, elapsed == NO_TIME ? NO_TIME : now - done))
        return false;
    reading->past.flags = (is_unknown ? PAST_RUNTIME_UNKNOWN : 0) | (reading->queued.is_held ? PAST_HELD : 0);
    if (elapsed == NO_TIME && reading->queued.aged_since != NO_TIME)
        reading->past.age = now > reading->queued.aged_since ? now - reading->queued.aged_since : 0;
    return terms_read(reading, NO_TIME);
}

bool reading_add_row(struct reading *reading)
{
    reading->rows++;
    if (reading->options->changes_fields)
        apply_defaults(reading);
    if (reading->corrections)
        corrections_apply(reading);
    const bool added = reading->is_queue ? add_queued_row(reading) : add_recorded_row(reading);
    if (reading->corrections)
        corrections_undo(reading);
    return added;
}

bool reading_restart_at(struct reading *reading, sim_time latest)
{
    reading->late_facts.history_start = latest;
    reading->read_again = true;
    return error_at(reading->error, (struct where){reading->where.file, 0},
                    "a pipe cannot be read twice; set history_start under [trace] to the time of this listing");
}
