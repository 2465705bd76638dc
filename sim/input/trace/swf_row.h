/* One line of the Standard Workload Format: 18 numbers between blanks. */
#ifndef INPUT_TRACE_SWF_ROW_H
#define INPUT_TRACE_SWF_ROW_H

#include "base/words.h"

#include <stdint.h>

enum swf_field {
    SWF_ID,
    SWF_SUBMIT,
    SWF_WAIT,
    SWF_RUNTIME,
    SWF_ALLOCATED,
    SWF_REQUESTED = 7,
    SWF_LIMIT,
    SWF_USER = 11,
    SWF_GROUP,
    SWF_FIELDS = 18
};

#define SWF_FIELD_NAMES                                                                                                \
    "id,submit,wait,runtime,allocated_processors,cpu_time,used_memory,requested_processors,requested_time,"            \
    "requested_memory,status,user,group,program,queue,partition,preceding_job,think_time"

struct swf_row {
    const char *starts[SWF_FIELDS + 32];
    size_t count; /* any number above SWF_FIELDS if there are more */
};

/* The line must come from a stream, since the padding after it is read. */
void swf_split(struct slice line, struct swf_row *out);

struct slice swf_text(const struct swf_row *row, enum swf_field field);

/* Reads the fields that have a name above, without their fractions. Returns the first that is not a number of up to
 * 12 digits, or SWF_FIELDS. */
enum swf_field swf_numbers(const struct swf_row *row, int64_t values[static SWF_FIELDS]);

#endif
