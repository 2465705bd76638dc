#include "input/trace/read.h"

#include "input/jobs.h"
#include "input/trace/cells.h"
#include "input/trace/conventions.h"
#include "input/trace/corrections.h"
#include "input/trace/formats.h"
#include "input/trace/several_files.h"
#include "input/trace/time_checks.h"
#include "model/limits.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static void set_units(struct reading *reading)
{
    static const double usual[] = {
        [QUANTITY_NONE] = 1, [QUANTITY_TIME] = SIM_SECOND, [QUANTITY_MEMORY] = 1024, [QUANTITY_AMOUNT] = SIM_WHOLE};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const double chosen = reading->options->fields[field].unit;
        reading->units[field] = chosen != 0 ? chosen : usual[field_quantity(field)];
        reading->has_unit[field] = chosen != 0;
    }
}

static bool open_zone(struct reading *reading)
{
    const struct setting *zone = reading->options->timezone;
    return !zone || zone_open(&reading->zone, zone->text) ||
           error_at(reading->error, zone->where, "timezone \"%s\" is unknown (try Europe/Berlin, UTC or +02:00)",
                    zone->text);
}

static bool read_history_start(struct reading *reading)
{
    const struct setting *setting = reading->options->history_start;
    struct date date;
    sim_time *out = &reading->late_facts.history_start;
    if (!setting || same_word(setting->text, "first_submit") || duration_parse(slice_of(setting->text), out))
        return true;
    if (!date_parse(slice_of(setting->text), &date) || date.order_open || !date_wall_time(&date, out))
        return error_at(reading->error, setting->where,
                        "history_start \"%s\" is not a time (try 2025-03-04, 2025-03-04T10:00 or first_submit)",
                        setting->text);
    *out = date.zoned ? *out - date.offset : zone_unix_time(&reading->zone, *out);
    return true;
}

/* The script that collects a site writes its date above sacct's header, since the export does not show it. */
static void read_stated_start(struct reading *reading, struct slice beginning)
{
    struct slice line, key;
    struct date date;
    sim_time start;
    if (!reading->options->history_start && reading->options->replay != REPLAY_QUEUE &&
        slice_next(&beginning, '\n', &line) && slice_next(&line, '=', &key) && slice_equals(key, "# history_start") &&
        date_parse(slice_trim(line), &date) && !date.order_open && date_wall_time(&date, &start))
        reading->late_facts.history_start = date.zoned ? start - date.offset : zone_unix_time(&reading->zone, start);
}

static bool open_file(struct reading *reading, struct slice content)
{
    const struct read_options *options = reading->options;
    reading->stream = stream_open_memory(reading->where.file, content.text, content.length, reading->error);
    if (reading->stream) {
        stream_set_encoding(reading->stream, options->encoding);
    } else if (options->file_where.line && reading->error->kind == ERROR_INPUT) {
        const struct error cause = *reading->error;
        error_at(reading->error, options->file_where, "%s", cause.message);
    }
    return reading->stream != NULL;
}

static bool read_jobs(struct reading *reading, enum trace_format *format)
{
    struct slice beginning;
    if (!stream_peek(reading->stream, RECOGNITION_BYTES, &beginning, reading->error))
        return false;
    if (!slice_trim(beginning).length && beginning.length < RECOGNITION_BYTES)
        return error_at(reading->error, (struct where){reading->where.file, 1},
                        "the file is empty; a trace begins with a header such as id,submit,runtime,gpus");
    read_stated_start(reading, beginning);
    if (*format == FORMAT_AUTO)
        *format = trace_recognize(beginning, reading->options);
    if (*format == FORMAT_AUTO)
        *format = strstr(reading->where.file, ".swf") ? FORMAT_SWF : FORMAT_CSV;
    const enum replay_kind replay = reading->options->replay;
    reading->is_queue =
        *format == FORMAT_SQUEUE || (replay == REPLAY_QUEUE && (*format == FORMAT_SACCT || *format == FORMAT_KUEUE));
    if ((replay == REPLAY_QUEUE && !reading->is_queue) || (replay == REPLAY_HISTORY && *format != FORMAT_SACCT))
        warn_at(reading->warnings, (struct where){reading->where.file, 0},
                "replay under [trace] has no effect on a file of this format");
    if (*format == FORMAT_SQUEUE)
        return read_squeue(reading);
    return *format == FORMAT_SWF     ? read_swf(reading)
           : *format == FORMAT_SACCT ? read_sacct(reading)
           : *format == FORMAT_KUEUE ? read_kueue(reading)
                                     : read_csv(reading, *format);
}

static bool count_from_time_zero(struct reading *reading)
{
    struct trace *trace = reading->builder.trace;
    const bool dated = reading->has_dated_submits || reading->first_submit >= FIRST_UNIX_TIME;
    if (reading->has_dated_submits && reading->undated_line)
        return error_at(reading->error, (struct where){reading->where.file, reading->undated_line},
                        "submit is not a date here, and is in other rows; a trace must keep to one kind");
    const bool has_start = reading->late_facts.history_start != NO_TIME;
    if (!trace->jobs.count || (!dated && !has_start))
        return true;
    const sim_time zero = has_start ? reading->late_facts.history_start : reading->first_submit;
    if (!dated && zero >= FIRST_UNIX_TIME)
        return error_at(reading->error,
                        reading->options->history_start ? reading->options->history_start->where
                                                        : (struct where){reading->where.file, 1},
                        "history_start is a date, and the trace's times are not");
    for (size_t i = 0; i < trace->jobs.count; i++)
        if ((trace->jobs.items[i].submit -= zero) > MOST_TIME)
            return error_at(
                reading->error, (struct where){reading->where.file, trace->jobs.items[i].line},
                "submit is past the limit of 1,000 years after the trace begins; is one of the dates wrong?");
    if (dated || trace->epoch)
        trace->epoch = (dated ? 0 : trace->epoch) + zero / SIM_SECOND;
    return true;
}

static struct trace *read_once(struct reading *reading, struct slice content, enum trace_format *format)
{
    set_units(reading);
    const bool done = open_zone(reading) && read_history_start(reading) && corrections_open(reading) &&
                      open_file(reading, content) && read_jobs(reading, format) && conventions_are_certain(reading) &&
                      check_times(reading) && count_from_time_zero(reading);
    if (done)
        reading_end_running_jobs(reading);
    if (done && reading->options->extra_columns && !reading->builder.trace->extra_columns.texts.count)
        warn_at(reading->warnings, (struct where){reading->where.file, 0}, "the trace has none of the columns %.200s",
                reading->options->extra_columns);
    if (done && !reading->builder.trace->jobs.count)
        warn_at(reading->warnings, (struct where){reading->where.file, 0}, "the trace has no jobs");
    if (done && reading->jobs_without_limit && !reading->options->has_runtime_samples)
        warn_at(reading->warnings, (struct where){reading->where.file, 0},
                "jobs with no time limit (%" PRIu64 ") are taken to need one more day; default.runtime under [trace] "
                "sets another time",
                reading->jobs_without_limit);
    corrections_close(reading, done);
    stream_close(reading->stream);
    zone_close(&reading->zone);
    text_free(&reading->request_key);
    text_free(&reading->extra_cells);
    names_free(&reading->known_keys);
    VECTOR_FREE(reading->known_requests);
    VECTOR_FREE(reading->running_rows);
    if (done)
        return trace_builder_finish(&reading->builder, reading->error);
    trace_builder_abandon(&reading->builder);
    return NULL;
}

static bool can_read_again(const char *path, struct slice content)
{
    struct stat status;
    return content.text || (stat(path, &status) == 0 && S_ISREG(status.st_mode));
}

struct trace *trace_read_with(struct read_options *options, struct slice content, bool with_recorded_waits,
                              struct warnings *warnings, struct error *error)
{
    const char *file = options->file ? options->file : "trace";
    struct late_facts late_facts = {.date_order.notation = options->date_order,
                                    .decimal_mark.notation = options->decimal_mark,
                                    .history_start = NO_TIME};
    /* A pass that asks for another has settled one more fact, so this ends. */
    for (;;) {
        struct reading reading = {.options = options,
                                  .warnings = warnings,
                                  .error = error,
                                  .where = {file, 0},
                                  .late_facts = late_facts,
                                  .first_submit = SIM_NEVER,
                                  .last_submit = -SIM_NEVER};
        const struct trace_options building = {.file = file, .with_recorded_waits = with_recorded_waits};
        if (!trace_builder_start(&reading.builder, building, error))
            return NULL;
        struct trace *trace = read_once(&reading, content, &options->format);
        if (trace || !reading.read_again || !can_read_again(file, content))
            return trace;
        late_facts = reading.late_facts;
    }
}

struct trace *trace_read(const struct section *section, const char *content, bool with_recorded_waits,
                         struct warnings *warnings, struct error *error)
{
    struct read_options options;
    if (!read_options_from(section, &options, error))
        return NULL;
    if (options.file && !content && names_several_files(options.file))
        return trace_read_several(&options, with_recorded_waits, warnings, error);
    if (options.file || content)
        return trace_read_with(&options, content ? slice_of(content) : (struct slice){0}, with_recorded_waits, warnings,
                               error);
    struct trace_builder builder;
    return trace_builder_start(&builder, (struct trace_options){0}, error) ? trace_builder_finish(&builder, error)
                                                                           : NULL;
}
