/* What a person is told of a comparison, as sentences and tables that the terminal, Markdown and the page each lay out.
 */
#ifndef ANALYSIS_PRESENTATION_PRESENTATION_H
#define ANALYSIS_PRESENTATION_PRESENTATION_H

#include "analysis/presentation/phrases.h"
#include "analysis/ranking.h"

/* Beyond these, a sentence says that the CSV files have the rest. */
enum { MOST_FEATURED = 12, MOST_LISTED_GROUPS = 12 };

#define CHANGES_TITLE "What each variant changes"
#define INTERVAL_NOTE "± is a 95% interval; ~ marks a change that is within noise."

struct finding {
    const char *text;
    bool nested; /* under the last one that is not */
};

/* For the VECTOR macros. */
struct finding_list {
    struct finding *items;
    size_t count, room;
};

/* Row 0 has the headings. A note is a change or an interval, and its style is an enum tone. */
struct result_table {
    const char *title, *footnote; /* `footnote` may be NULL */
    struct table table;
};

struct presentation {
    const struct comparison *comparison;
    const struct ranking *rankings;                   /* by load */
    const struct ranking *ranking;                    /* under the baseline's load */
    uint32_t featured[MOST_FEATURED], featured_count; /* variants; the baseline is first */
    uint32_t resource;
    uint32_t replications; /* the most of any variant */
    bool has_intervals;
    const char *scope;    /* "5,120 jobs, 4 variants, 1 replication" */
    const char *headline; /* the verdict in one sentence */
    struct finding_list verdict, changes, findings;
    VECTOR(struct result_table) tables;
    size_t verdict_tables; /* the first that many tables belong to the verdict */
    struct text draft;     /* the sentence being written */
    struct arena arena;
    bool failed;
};

/* False when out of memory. Either way, release it with presentation_free. */
bool presentation_make(struct presentation *presentation, const struct comparison *comparison);
void presentation_free(struct presentation *presentation);

/* The layouts. Each appends to `out`. */
void write_for_terminal(const struct presentation *presentation, struct text *out);
void write_markdown(const struct presentation *presentation, struct text *out);
void write_json(const struct presentation *presentation, struct text *out);

/* For the parts that write it. When memory runs out they set `failed`, and presentation_keep returns "". */
#define SAY(presentation, ...) text_printf(&(presentation)->draft, __VA_ARGS__)
const char *presentation_keep(struct presentation *presentation, const char *text);
const char *presentation_keep_draft(struct presentation *presentation);
void end_sentence(struct presentation *presentation, struct finding_list *list, bool nested);

static inline void end_finding(struct presentation *presentation, bool nested)
{
    end_sentence(presentation, &presentation->findings, nested);
}

/* Above 0, and higher for a variant that is more worth showing when there is no room for all. The best has the most. */
double variant_merit(const struct presentation *presentation, uint32_t variant);

void add_verdict(struct presentation *presentation);
void add_verdict_tables(struct presentation *presentation);
void add_changes(struct presentation *presentation);
void add_variant_findings(struct presentation *presentation);
void add_sharing_findings(struct presentation *presentation);
void add_cause_findings(struct presentation *presentation);
void add_fallback_findings(struct presentation *presentation);
void add_cautions(struct presentation *presentation);
void add_bill_table(struct presentation *presentation);
void add_tables(struct presentation *presentation);

/* The featured variant that has the same jobs, nodes and quotas but no lending; SIM_NONE if there is none, or if
 * `variant` does not lend either. */
uint32_t twin_without_sharing(const struct presentation *presentation, uint32_t variant);

/* Appends to the draft who waits less and who longer in `variant` than in `reference`; returns how many wait longer.
 * With `dry`, it only counts. */
uint32_t describe_winners(struct presentation *presentation, uint32_t variant, uint32_t reference, bool dry);

/* Whether a change of a group's mean wait is worth a word: a few seconds for a few jobs are not. */
bool wait_change_matters(const struct comparison *comparison, uint32_t reference, uint32_t group, double change);

/* Appends a sentence on the group that loses most against the baseline by wait, and one by lost work, each after a
 * blank. Returns whether there was any. */
bool describe_losers(struct presentation *presentation, uint32_t variant, bool with_teams_by_wait);

#endif
