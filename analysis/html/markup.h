/* The parts of an HTML report: one file with no script, which reads on a phone and prints on paper. They know nothing
 * of comparisons, so any command's page can be made of them and of chart.h. */
#ifndef ANALYSIS_HTML_MARKUP_H
#define ANALYSIS_HTML_MARKUP_H

#include "analysis/presentation/phrases.h"

/* Each appends to `out`, whose `failed` stands for any lack of memory. */

/* The head, with the style sheet, and the page's heading. */
void begin_page(struct text *out, const char *title, const char *subtitle);

/* Ends the page, writes it and frees the text. False, with errno set, after a write error or a lack of memory. */
bool write_page(struct text *out, FILE *file);

/* Escaped, so that it stays text in an element or a quoted attribute. */
void put_text(struct text *out, const char *text);

/* `tag` may carry attributes: "p class=\"note\"". */
void put_element(struct text *out, const char *tag, const char *text);

/* `explanation` may be NULL. */
void begin_section(struct text *out, const char *id, const char *title, const char *explanation);
void end_section(struct text *out);

/* Row 0 has the headings, and a note's style is an enum tone. A wide table becomes several, so that paper holds it. */
void put_table(struct text *out, const struct table *table);

/* One entry of a legend, between <p class="legend"> and </p>. */
void put_key(struct text *out, const char *class, const char *name);

/* The classes of style.css. Variants have one set of colours, and the parts of a whole, such as causes, another. */
enum { VARIANT_COLOURS = 12, PART_COLOURS = 10 };
const char *variant_colour(uint32_t index);
const char *part_colour(uint32_t index);

/* A cell of a heat map, shaded by `strength` from 0 to 1. */
void put_heat_cell(struct text *out, double strength, const char *text);

#endif
