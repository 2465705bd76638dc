/* What a person is told of a comparison, as sentences and tables that the terminal and the page each lay out. */
#ifndef ANALYSIS_BRIEF_BRIEF_H
#define ANALYSIS_BRIEF_BRIEF_H

#include "analysis/brief/phrases.h"

/* Beyond these, the CSV files have the rest. */
enum { MOST_FEATURED = 12, MOST_LISTED_TEAMS = 12 };

#define INTERVAL_NOTE "± is a 95% interval; ~ marks a change that is within noise."

struct finding {
    const char *text;
    bool nested; /* under the last one that is not */
};

struct cell {
    const char *text, *change; /* `change` may be NULL */
    enum tone tone;
};

/* Row 0 has the headings. */
struct table {
    const char *title, *footnote; /* `footnote` may be NULL */
    struct cell *cells;           /* row by row */
    uint32_t row_count, column_count;
    uint32_t label_columns; /* the first that many name the row */
};

struct brief {
    const struct comparison *comparison;
    uint32_t featured[MOST_FEATURED], featured_count; /* variants; the baseline is first */
    uint32_t resource;
    uint32_t replications; /* the most of any variant */
    bool has_intervals;
    const char *scope; /* "4 variants, 5,120 jobs, 1 replication" */
    VECTOR(struct finding) findings;
    VECTOR(struct table) tables;
    struct text draft; /* the sentence being written */
    struct arena arena;
    bool failed;
};

/* False when out of memory. Either way, release it with brief_free. */
bool brief_make(struct brief *brief, const struct comparison *comparison);
void brief_free(struct brief *brief);

/* For the parts that write it. When memory runs out they set `failed`, and brief_keep returns "". */
const char *brief_keep(struct brief *brief, const char *text);
const char *brief_keep_draft(struct brief *brief);
void brief_end_finding(struct brief *brief, bool nested);
void brief_end_pictured_finding(struct brief *brief); /* with a full stop, and which replication it tells of */

void add_variant_findings(struct brief *brief);
void add_sharing_findings(struct brief *brief);
void add_cause_findings(struct brief *brief);
void add_cautions(struct brief *brief);
void add_tables(struct brief *brief);

/* The featured variant that has the same jobs, nodes and quotas but no lending; SIM_NONE if there is none, or if
 * `variant` does not lend either. */
uint32_t twin_without_sharing(const struct brief *brief, uint32_t variant);

/* Appends to the draft who waits less and who longer in `variant` than in `reference`; returns how many wait longer.
 * With `dry`, it only counts. */
uint32_t describe_winners(struct brief *brief, uint32_t variant, uint32_t reference, bool dry);

#endif
