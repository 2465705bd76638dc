#include "input/trace/options.h"

#include "input/jobs.h"

#include <math.h>
#include <string.h>

// clang-format off
const struct sim_key trace_keys[] = {
    {"trace", "file", SIM_KEY_TEXT, 
     .help = "The jobs: CSV, SWF, `sacct` output or Kueue's Workloads, plain or compressed. A folder, or a list with commas, joins several files."},
    {"trace", "format", SIM_KEY_CHOICE, .fallback = "auto",
     .choices = "auto, csv, swf, sacct, philly, openb, eagle, kueue, alibaba, squeue",
     .help = "The file's layout; `auto` goes by its content. `alibaba` is another name for `openb`."},
    {"trace", "column.*", SIM_KEY_TEXT,
     .help = "The header of the column that holds this field, or `none` to leave the field out."},
    {"trace", "default.*", SIM_KEY_TEXT, .help = "The field's value for rows that have none."},
    {"trace", "unit.*", SIM_KEY_TEXT,
     .help = "What a bare number in this field counts: `1m` for minutes, `1Mi` for MiB, `0.001` for thousandths."},
    {"trace", "header", SIM_KEY_TEXT, .help = "The names of the columns, for a file that has no header line."},
    {"trace", "extra_columns", SIM_KEY_TEXT,
     .help = "Further columns of a CSV file to keep for a plug-in to read. Default: those that the plug-ins ask for."},
    {"trace", "timezone", SIM_KEY_TEXT,
     .help = "The zone of dates that state none: `Europe/Berlin`, `+02:00`. Default: UTC."},
    {"trace", "date_order", SIM_KEY_CHOICE, .fallback = "auto", .choices = "auto, month_first, day_first, year_first",
     .help = "How to read 03/04/2025 or 25/03/15, if no date in the file shows it."},
    {"trace", "decimal_mark", SIM_KEY_CHOICE, .fallback = "auto", .choices = "auto, point, comma",
     .help = "How to read 1,234 and 1.234, if no number in the file shows it."},
    {"trace", "encoding", SIM_KEY_TEXT,
     .help = "Such as `windows-1252`, for a file that is neither UTF-8 nor UTF-16."},
    {"trace", "history_start", SIM_KEY_TEXT,
     .help = "The date at which the export begins (sacct's `-S`). It becomes time 0, and jobs that were running then "
             "are running at time 0. `first_submit` cuts nothing. Default: the first submit, unless a `sacct` export shows a later start."},
    {"trace", "running_jobs", SIM_KEY_CHOICE, .fallback = "replay", .choices = "replay, skip",
     .help = "Jobs that had not ended when the file was written: replay their time so far, or skip them."},
    {"trace", "recorded_jobs", SIM_KEY_CHOICE, .fallback = "check", .choices = "check, run",
     .help = "With `run`, the jobs are known to have run, so none is rejected for a limit or for the kind of its nodes."},
    {"trace", "replay", SIM_KEY_CHOICE, .fallback = "runs", .choices = "runs, history, queue",
     .help = "What to take from `sacct`'s or Kueue's records: each run as a job; the whole history, with attempts, cancelled "
             "jobs, constraints and dependencies (`sacct` only); or the jobs that run and wait at its end. An `squeue` file is always a queue."},
    {"trace", "job.*", SIM_KEY_TEXT,
     .help = "A field of one job or array, in place of what the file says: `job.1234.partition = gpu`."},
    {0},
};
// clang-format on

static bool is_reading_key(const struct sim_key *key)
{
    for (const struct sim_key *row = trace_keys; row->name; row++)
        if (strcmp(row->name, key->name) == 0)
            return true;
    return false;
}

void trace_read_identity(const struct section *section, struct text *out)
{
    for (uint32_t i = 0; section && i < section->setting_count; i++) {
        const struct setting *setting = &section->settings[i];
        if (setting->text && is_reading_key(setting->key))
            text_printf(out, "%s=%zu:%s\n", setting->name, strlen(setting->text), setting->text);
    }
}

static bool unknown_field(const struct setting *setting, struct error *error)
{
    struct suggestion suggestion = {.typed = setting->argument};
    for (enum field field = 0; field < FIELD_COUNT; field++)
        suggestion_offer(&suggestion, field_name(field));
    if (suggestion.nearest)
        return error_at(error, setting->where, "%s: a trace has no field \"%s\"; did you mean %s?", setting->name,
                        setting->argument, suggestion.nearest);
    return error_at(error, setting->where,
                    "%s: a trace has no field \"%s\"; the field goes on the left, as in column.runtime = Duration",
                    setting->name, setting->argument);
}

static bool take_field_setting(const struct setting *setting, struct read_options *options, struct error *error)
{
    const enum field field = field_named(slice_of(setting->argument));
    if (field == FIELD_COUNT)
        return unknown_field(setting, error);
    struct field_option *option = &options->fields[field];
    options->changes_fields = true;
    if (strcmp(setting->key->name, "column.*") == 0) {
        option->dropped = same_word(setting->text, "none");
        option->column = option->dropped ? NULL : setting;
    } else if (strcmp(setting->key->name, "default.*") == 0) {
        option->fallback = setting;
    } else if (!field_unit_parse(field, slice_of(setting->text), &option->unit)) {
        return error_at(error, setting->where,
                        "\"%s\" is not a unit for %s; times take 1m or 1ms, memory 1Mi, and CPUs or GPUs 0.001",
                        setting->text, field_name(field));
    }
    return true;
}

static const struct setting *filled_setting(const struct section *section, const char *key)
{
    const struct setting *setting = section_setting(section, key);
    return setting && setting->text && setting->text[0] ? setting : NULL;
}

static const char *filled_text(const struct section *section, const char *key)
{
    return filled_setting(section, key) ? section_text(section, key) : NULL;
}

static unsigned choice_of(const struct section *section, const char *key)
{
    const double position = section_number(section, key);
    return isnan(position) ? 0 : (unsigned)position;
}

bool read_options_from(const struct section *section, struct read_options *out, struct error *error)
{
    const unsigned format = choice_of(section, "format"), order = choice_of(section, "date_order");
    *out = (struct read_options){.file = filled_text(section, "file"),
                                 .format = format == FORMAT_ALIBABA ? FORMAT_OPENB : format,
                                 .encoding = filled_text(section, "encoding"),
                                 .header = filled_text(section, "header"),
                                 .extra_columns = filled_text(section, "extra_columns"),
                                 .timezone = filled_setting(section, "timezone"),
                                 .history_start = filled_setting(section, "history_start"),
                                 .date_order = order > DAY_FIRST ? NOTATION_UNKNOWN : order,
                                 .replay = choice_of(section, "replay"),
                                 .has_runtime_samples = filled_setting(section, "runtime_samples"),
                                 .year_first = order > DAY_FIRST,
                                 .decimal_mark = choice_of(section, "decimal_mark"),
                                 .skip_running = choice_of(section, "running_jobs") == 1};
    if (out->file)
        out->file_where = section_setting(section, "file")->where;
    for (uint32_t i = 0; section && i < section->setting_count; i++) {
        const struct setting *setting = &section->settings[i];
        if (strcmp(setting->key->name, "job.*") == 0)
            out->corrections = section;
        else if (setting->argument && is_reading_key(setting->key) && !take_field_setting(setting, out, error))
            return false;
    }
    return true;
}
