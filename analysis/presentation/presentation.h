/* What a person is told of a comparison, as sentences and tables that the terminal and the page each lay out. */
#ifndef ANALYSIS_PRESENTATION_PRESENTATION_H
#define ANALYSIS_PRESENTATION_PRESENTATION_H

#include "analysis/presentation/phrases.h"

/* Beyond these, the CSV files have the rest. */
enum { MOST_FEATURED = 12, MOST_LISTED_GROUPS = 12 };

#define INTERVAL_NOTE "± is a 95% interval; ~ marks a change that is within noise."

struct finding {
    const char *text;
    bool nested; /* under the last one that is not */
};

/* Row 0 has the headings. A note is a change or an interval, and its style is an enum tone. */
struct result_table {
    const char *title, *footnote; /* `footnote` may be NULL */
    struct table table;
};

struct presentation {
    const struct comparison *comparison;
    uint32_t featured[MOST_FEATURED], featured_count; /* variants; the baseline is first */
    uint32_t resource;
    uint32_t replications; /* the most of any variant */
    bool has_intervals;
    const char *scope; /* "4 variants, 5,120 jobs, 1 replication" */
    VECTOR(struct finding) findings;
    VECTOR(struct result_table) tables;
    struct text draft; /* the sentence being written */
    struct arena arena;
    bool failed;
};

/* False when out of memory. Either way, release it with presentation_free. */
bool presentation_make(struct presentation *presentation, const struct comparison *comparison);
void presentation_free(struct presentation *presentation);

/* For the parts that write it. When memory runs out they set `failed`, and presentation_keep returns "". */
const char *presentation_keep(struct presentation *presentation, const char *text);
const char *presentation_keep_draft(struct presentation *presentation);
void presentation_end_finding(struct presentation *presentation, bool nested);
#define SAY(presentation, ...) text_printf(&(presentation)->draft, __VA_ARGS__)

void add_variant_findings(struct presentation *presentation);
void add_sharing_findings(struct presentation *presentation);
void add_cause_findings(struct presentation *presentation);
void add_cautions(struct presentation *presentation);
void add_tables(struct presentation *presentation);

/* The featured variant that has the same jobs, nodes and quotas but no lending; SIM_NONE if there is none, or if
 * `variant` does not lend either. */
uint32_t twin_without_sharing(const struct presentation *presentation, uint32_t variant);

/* Appends to the draft who waits less and who longer in `variant` than in `reference`; returns how many wait longer.
 * With `dry`, it only counts. */
uint32_t describe_winners(struct presentation *presentation, uint32_t variant, uint32_t reference, bool dry);

#endif
