/* The state of one pass over a trace file, which the readers of all formats share. */
#ifndef INPUT_TRACE_READING_H
#define INPUT_TRACE_READING_H

#include "base/stream.h"
#include "input/trace/dates.h"
#include "input/trace/options.h"
#include "model/trace_builder.h"
#include "model/trace_past.h"

#define NO_TIME INT64_MIN

/* A way of writing that the file keeps to. A cell that could be read either way is in doubt until another shows it. */
struct convention {
    enum notation notation;
    uint32_t shown_at;     /* the line that showed it; 0 if a key did */
    uint32_t ambiguous_at; /* the first line in doubt, or 0 */
    struct short_text ambiguous_cell;
};

/* What a pass can find out too late. The file is then read again with it known. */
struct late_facts {
    struct convention date_order, decimal_mark;
    sim_time history_start; /* NO_TIME if it is the first submit */
    bool has_running_jobs;  /* so every start is read, to find the latest time */
    bool is_joined;         /* several exports, end to end */
};

/* Skipped rows, by reason. */
#define SKIPPED_NEVER_STARTED "never started"
#define SKIPPED_STILL_RUNNING "still running"
#define SKIPPED_NO_RUNTIME "no runtime"

/* A row with a start and no end. Its job runs to `end` until the file's latest time is known. */
struct running_row {
    sim_job job;
    sim_time end;
};

/* What a live queue says of a job beyond its cells. */
struct live_job {
    sim_time elapsed;    /* NO_TIME if it waits */
    sim_time aged_since; /* NO_TIME if it is the submit */
    bool is_held;
};

struct reading {
    const struct read_options *options;
    struct stream *stream;
    struct trace_builder builder;
    struct warnings *warnings;
    struct error *error;
    struct where where; /* of the record in hand */
    uint32_t rows;      /* records so far, which numbers those with no id */

    /* Set by the format's reader. An empty cell is a field that the record lacks. */
    struct slice cells[FIELD_COUNT];
    bool offered[FIELD_COUNT]; /* the cells that sacct_offer() has filled for this record */
    struct text extra_cells;   /* those of the trace's extra columns, each ended by a NUL; empty if it has none */
    double units[FIELD_COUNT];
    bool has_column[FIELD_COUNT];
    bool has_unit[FIELD_COUNT]; /* from a key or the header, or else already warned of */
    bool clocks_are_slurms;
    bool needs_starts;
    bool tasks_take_a_cpu; /* also those that ask for memory or GPUs */
    bool points_may_group; /* whether 1.234 might be over a thousand in such a file */

    /* For a live queue, whose rows have no runtime. The reader sets `queued` for each row. */
    bool is_queue;
    struct live_job queued;
    uint64_t jobs_without_limit;

    struct job_past past;            /* of the job last added */
    struct corrections *corrections; /* NULL if there are none */
    struct late_facts late_facts;
    bool read_again;
    struct zone zone;
    struct day_cache days[FIELD_COUNT];
    uint32_t zoned_line, unzoned_line; /* the first with such a date, or 0 */
    uint32_t undated_line;             /* the first whose submit is neither a date nor a Unix time, or 0 */
    sim_time first_submit, last_submit;
    sim_time last_end;    /* the recorded end of the job last added, if its start was read */
    sim_time latest_time; /* of all submits, starts and ends so far */
    VECTOR(struct running_row) running_rows;
    bool has_fractional_submits, has_dated_submits, has_unix_submit; /* the last is of the record in hand */
    uint32_t fractional_durations[FIELD_COUNT];                      /* cells such as 0.0625, which have no unit */
    uint32_t year_may_lead_line;                                     /* the first with a date such as 25/03/15, or 0 */
    bool year_is_last;       /* some date with a short year can only end in it */
    struct text request_key; /* the request's cells, joined */
    struct names known_keys; /* of requests, so that each is parsed once */
    VECTOR(uint32_t) known_requests;
};

/* Makes a job of `cells`, or counts the row as skipped. */
bool reading_add_row(struct reading *reading);

/* Counts the row in `cells` as skipped. `reason` is static text. */
void reading_skip_row(struct reading *reading, const char *reason);

/* A queue is read twice, unless history_start gives its instant: first for the latest time that it shows. This ends the
 * first pass, by failing with read_again set. */
bool reading_restart_at(struct reading *reading, sim_time latest);

/* After the last row: lets the jobs that had not ended run to the file's latest time. */
void reading_end_running_jobs(struct reading *reading);

/* For a reader that makes its own jobs. Times are the file's; `start` may be NO_TIME. */
bool reading_add_job(struct reading *reading, struct job *job, sim_time start);

/* The index of the request in `cells`. */
bool reading_request(struct reading *reading, uint32_t *out);

#endif
