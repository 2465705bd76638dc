/* A [trace] section, checked and put in the form that the readers use. It borrows the section's texts. */
#ifndef INPUT_TRACE_OPTIONS_H
#define INPUT_TRACE_OPTIONS_H

#include "input/trace/fields.h"
#include "model/settings.h"

/* In the order of the `format` key's choices. */
enum trace_format {
    FORMAT_AUTO,
    FORMAT_CSV,
    FORMAT_SWF,
    FORMAT_SACCT,
    FORMAT_PHILLY,
    FORMAT_OPENB,
    FORMAT_EAGLE,
    FORMAT_KUEUE,
    FORMAT_ALIBABA, /* another name for FORMAT_OPENB */
    FORMAT_SQUEUE
};

/* The values of `replay`. */
enum replay_kind { REPLAY_RUNS, REPLAY_HISTORY, REPLAY_QUEUE };

/* The values of `date_order` and `decimal_mark`. */
enum notation { NOTATION_UNKNOWN, MONTH_FIRST, DAY_FIRST, DECIMAL_POINT = MONTH_FIRST, DECIMAL_COMMA = DAY_FIRST };

struct field_option {
    const struct setting *column; /* NULL: the format's own */
    bool dropped;                 /* `column.FIELD = none` */
    const struct setting *fallback;
    double unit; /* as field_unit_parse gives it; 0: the format's own */
};

struct read_options {
    const char *file;
    const char *const *more_files; /* further snapshots of Kueue, which are merged with `file` */
    uint32_t more_file_count;
    struct where file_where;
    enum trace_format format;
    const char *encoding, *header, *extra_columns;  /* or NULL */
    const struct setting *timezone, *history_start; /* or NULL */
    enum notation date_order, decimal_mark;
    enum replay_kind replay;
    const struct section *corrections; /* the section, if it has keys for single jobs */
    bool has_runtime_samples;
    bool year_first, skip_running;
    bool changes_fields; /* whether any of the following is set */
    struct field_option fields[FIELD_COUNT];
};

/* Accepts a NULL section. */
bool read_options_from(const struct section *section, struct read_options *out, struct error *error);

#endif
