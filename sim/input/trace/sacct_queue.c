/* One record of a live Slurm queue made into jobs, whichever command printed it. */
#include "input/trace/cells.h"
#include "input/trace/sacct_record.h"

#include <string.h>

enum queue_state { QUEUE_RUNNING, QUEUE_PENDING, QUEUE_ENDED };

/* A job that is completing has only its epilog left. */
static enum queue_state queue_state_of(const struct sacct *sacct)
{
    const struct slice state = sacct->details[SACCT_STATE];
    if (rank_among("running r suspended s stopped st configuring cf resizing rs signaling si", state) != NO_MATCH)
        return QUEUE_RUNNING;
    return rank_among("pending pd requeue_hold rh special_exit se resv_del_hold rd", state) != NO_MATCH ? QUEUE_PENDING
                                                                                                        : QUEUE_ENDED;
}

static bool has_reason(const struct sacct *sacct, const char *part)
{
    const struct slice reason = sacct->details[SACCT_REASON];
    return reason.length && memmem(reason.text, reason.length, part, strlen(part));
}

/* Reads a time as the end's column is read. Leaves *out alone if there is none. */
static bool read_moment(struct reading *reading, struct slice text, sim_time *out)
{
    const struct slice own = reading->cells[FIELD_RECORDED_END];
    reading->cells[FIELD_RECORDED_END] = text;
    const bool read = cell_moment(reading, FIELD_RECORDED_END, out);
    reading->cells[FIELD_RECORDED_END] = own;
    return read;
}

/* The start of a job that waits, and the end of one that has not ended, are forecasts. */
static bool note_latest_time(struct sacct *sacct, enum queue_state state)
{
    struct reading *reading = sacct->reading;
    sim_time times[4] = {0}, elapsed = 0;
    if (!cell_moment(reading, FIELD_SUBMIT, &times[0]) ||
        !read_moment(reading, sacct->details[SACCT_SEEN_AT], &times[1]) ||
        (state == QUEUE_ENDED && !cell_moment(reading, FIELD_RECORDED_END, &times[2])) ||
        (state == QUEUE_RUNNING &&
         (!cell_moment(reading, FIELD_RECORDED_START, &times[3]) || !cell_duration(reading, FIELD_RUNTIME, &elapsed))))
        return false;
    times[3] += elapsed;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        sacct->latest_seen = times[i] > sacct->latest_seen ? times[i] : sacct->latest_seen;
    return true;
}

static bool read_elapsed(struct reading *reading)
{
    sim_time start = reading->late_facts.history_start;
    if (!cell_moment(reading, FIELD_RECORDED_START, &start))
        return false;
    reading->queued.elapsed = reading->late_facts.history_start - start;
    return cell_duration(reading, FIELD_RUNTIME, &reading->queued.elapsed);
}

/* Without an AccrueTime, the reason tells whether the job has been gaining age. */
static bool read_wait(struct sacct *sacct)
{
    struct reading *reading = sacct->reading;
    struct slice *details = sacct->details;
    reading->queued.is_held = has_reason(sacct, "Held") || has_reason(sacct, "held") || has_reason(sacct, "JobHold") ||
                              has_reason(sacct, "NeverSatisfied") ||
                              rank_among("pending pd", details[SACCT_STATE]) == NO_MATCH;
    const bool begins_later = has_reason(sacct, "BeginTime");
    const struct slice since = details[details[SACCT_ACCRUE_TIME].length ? SACCT_ACCRUE_TIME : SACCT_ELIGIBLE];
    if (since.length || reading->queued.is_held || begins_later || has_reason(sacct, "Dependency") ||
        has_reason(sacct, "Reservation"))
        reading->queued.aged_since = reading->late_facts.history_start;
    if (!read_moment(reading, since, &reading->queued.aged_since))
        return false;
    if (!details[SACCT_ELIGIBLE].length && begins_later)
        details[SACCT_ELIGIBLE] = reading->cells[FIELD_RECORDED_START];
    if (rank_among("no exclusive none true", details[SACCT_SHARING]) != NO_MATCH)
        sacct_offer(reading, FIELD_EXCLUSIVE, slice_of("yes"));
    return true;
}

static void offer_niceness(struct sacct *sacct)
{
    int64_t nice = 0;
    integer_parse(sacct->details[SACCT_NICE], &nice);
    sacct->priority = thousandths_format(llabs(nice) < INT32_MAX ? -nice * SIM_WHOLE : 0);
    sacct_offer(sacct->reading, FIELD_PRIORITY, slice_of(nice ? sacct->priority.text : ""));
}

bool sacct_add_queued(struct sacct *sacct)
{
    struct reading *reading = sacct->reading;
    struct slice *cells = reading->cells;
    const enum queue_state state = queue_state_of(sacct);
    const bool is_step = sacct_is_step(cells[FIELD_ID]);
    if (!note_latest_time(sacct, state))
        return false;
    if (reading->late_facts.history_start == NO_TIME)
        return true;
    if (is_step || state == QUEUE_ENDED) {
        reading_skip_row(reading, is_step ? "job step" : "ended");
        return true;
    }
    const struct slice eligible = sacct->details[SACCT_ELIGIBLE];
    reading->queued = (struct live_job){.elapsed = NO_TIME, .aged_since = NO_TIME};
    sacct_offer(reading, FIELD_EXCLUSIVE, slice_of(""));
    if (state == QUEUE_RUNNING ? !read_elapsed(reading) : !read_wait(sacct))
        return false;
    offer_niceness(sacct);
    for (enum field field = FIELD_USER; field < FIELD_COUNT; field++)
        cells[field].length = slice_equals(cells[field], "(null)") ? 0 : cells[field].length;
    cells[FIELD_RUNTIME] = slice_of("");
    if (slice_equals(cells[FIELD_TIME_LIMIT], "NOT_SET"))
        cells[FIELD_TIME_LIMIT].length = 0;
    const bool added = sacct_add_jobs(sacct, state == QUEUE_RUNNING ? RUN_FINAL : RUN_NONE);
    sacct->details[SACCT_ELIGIBLE] = eligible;
    return added;
}
