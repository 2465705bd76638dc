/* A trace of several files or folders, in any formats. Kueue's files are merged by uid. Each other file is read alone,
 * and the parts are then put on one clock. */
#ifndef INPUT_TRACE_SEVERAL_FILES_H
#define INPUT_TRACE_SEVERAL_FILES_H

#include "input/trace/options.h"
#include "model/trace.h"

/* Whether the text lists paths with commas. One that names a file as it stands is that file. */
bool is_path_list(const char *text);

/* Whether a value of [trace] file, once located, is a list or a folder. */
bool names_several_files(const char *file);

/* NULL with *error set on failure. */
struct trace *trace_read_several(const struct read_options *options, bool with_recorded_waits,
                                 struct warnings *warnings, struct error *error);

#endif
