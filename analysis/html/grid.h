/* A sweep's points arranged for drawing: two axes of the sweep, and a sheet for each setting of everything else. */
#ifndef ANALYSIS_HTML_GRID_H
#define ANALYSIS_HTML_GRID_H

#include "analysis/presentation/phrases.h"

enum { GRID_SHEETS = 8 };

struct grid {
    uint32_t across, down;              /* axes; `down` may be SIM_NONE, and then there is one row */
    struct names columns, rows, sheets; /* their values, in the sweep's order */
    uint32_t row_count, sheet_count;    /* the sheets that are kept: at most GRID_SHEETS */
    uint32_t *variants;                 /* by sheet, row and column; SIM_NONE where there is no point */
};

/* The axis with the most values, other than `except`; SIM_NONE if none has two, or memory ran out. */
uint32_t longest_axis(const struct comparison_plan *plan, uint32_t except);

/* False when out of memory. Either way, release it with grid_free. */
bool grid_make(struct grid *grid, const struct comparison_plan *plan, uint32_t across, uint32_t down);
void grid_free(struct grid *grid);

static inline uint32_t *grid_point(const struct grid *grid, uint32_t sheet, uint32_t row, uint32_t column)
{
    return &grid->variants[((size_t)sheet * grid->row_count + row) * grid->columns.texts.count + column];
}

#endif
