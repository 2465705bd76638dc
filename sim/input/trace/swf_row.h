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
    SWF_STATUS = 10,
    SWF_USER,
    SWF_GROUP,
    SWF_FIELDS = 18
};

#define SWF_FIELD_NAMES                                                                                                \
    "id,submit,wait,runtime,allocated_processors,cpu_time,used_memory,requested_processors,requested_time,"            \
    "requested_memory,status,user,group,program,queue,partition,preceding_job,think_time"

#define SWF_UNREAD INT64_MIN

struct swf_row {
    const char *starts[SWF_FIELDS + 1];
    int64_t numbers[SWF_FIELDS + 1]; /* SWF_UNREAD for what is neither plain digits nor -1 */
    size_t count;                    /* SWF_FIELDS + 1 if there are more */
};

/* The row points into the line. */
void swf_split(const char *line, struct swf_row *out);

struct slice swf_text(const struct swf_row *row, enum swf_field field);

/* Completes the numbers of the fields that make a job, without their fractions. Returns the first that is not a number
 * of up to 12 digits, or SWF_FIELDS. */
enum swf_field swf_read_numbers(struct swf_row *row);

#endif
