/* The formats of trace files: telling them apart, and reading each. */
#ifndef INPUT_TRACE_FORMATS_H
#define INPUT_TRACE_FORMATS_H

#include "input/trace/columns.h"

enum { RECOGNITION_BYTES = 1 << 17 };

/* By a file's first RECOGNITION_BYTES, or all of it; FORMAT_AUTO if it does not look like a trace. `options` may be
 * NULL. */
enum trace_format trace_recognize(struct slice beginning, const struct read_options *options);

/* Whether it is what `scontrol show job` prints. */
bool is_scontrol_jobs(struct slice beginning);

struct header_line trace_header_line(struct slice beginning, const struct read_options *options);

/* The columns of a public trace; NULL for any other format. */
const struct format_column *format_columns(enum trace_format format);

/* Each reads the whole stream into the builder. */
bool read_csv(struct reading *reading, enum trace_format format);
bool read_swf(struct reading *reading);
bool read_sacct(struct reading *reading);
bool read_squeue(struct reading *reading);
bool read_kueue(struct reading *reading);

#endif
