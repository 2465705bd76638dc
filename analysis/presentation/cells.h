/* Building the tables of a presentation. */
#ifndef ANALYSIS_PRESENTATION_CELLS_H
#define ANALYSIS_PRESENTATION_CELLS_H

#include "analysis/presentation/presentation.h"

/* An empty table, whose first columns name the rows. The pointer holds until the next is added. NULL when out of
 * memory. */
struct result_table *add_table(struct presentation *presentation, const char *title, uint32_t label_columns,
                               uint32_t value_columns);

/* The same, with its headings: a column for each featured variant. */
struct result_table *add_table_of_variants(struct presentation *presentation, const char *title);

/* Which figure a cell shows. */
struct figure {
    uint32_t variant, group;
    enum measure measure;
};

/* The mean alone, or "storm at 3d 2h" in its place. */
void put_value(struct table *table, const struct comparison *comparison, struct figure figure);

/* With its change from the baseline, as a percentage or an amount; the baseline has its own interval. */
void put_value_and_change(struct table *table, const struct comparison *comparison, struct figure figure,
                          bool as_percentage);

/* Whether all these variants' changes suit a percentage. Figures that are read together have one kind of change. */
bool all_suit_percentage(const struct comparison *comparison, const uint32_t *variants, uint32_t count, uint32_t group,
                         enum measure measure);

/* A cell for each featured variant. */
void put_row_of_variants(const struct presentation *presentation, struct table *table, uint32_t group,
                         enum measure measure);

/* Whether some featured variant has more of it than 0. */
bool measure_occurs(const struct presentation *presentation, enum measure measure);

#endif
