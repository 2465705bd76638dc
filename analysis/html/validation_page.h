/* validation.html: the record beside the replay over time, with the scenario's downtime marked. */
#ifndef ANALYSIS_HTML_VALIDATION_PAGE_H
#define ANALYSIS_HTML_VALIDATION_PAGE_H

#include "analysis/validation.h"

/* The validation is of that variant, trace and run. False, with errno set, after a write error or a lack of memory. */
bool validation_write_html(const struct validation *validation, const struct variant *variant,
                           const struct trace *trace, const struct records *records, FILE *file);

#endif
