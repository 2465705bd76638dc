/* Scales, axes and the frame of one SVG chart. Coordinates are whole pixels from its top left corner. */
#ifndef ANALYSIS_HTML_CHART_H
#define ANALYSIS_HTML_CHART_H

#include "analysis/html/page.h"

/* Values run from `low` to `high`, with a tick at each multiple of `step`, whose label is the value ÷ `unit`. */
struct scale {
    double low, high, step, unit;
    char title[64];
};

/* Ends at the first tick that is not below `most`. The title is `what` with the unit that the labels are in. */
struct scale scale_of_amounts(const char *what, enum measure_unit unit, double most);

/* In seconds. */
struct scale scale_of_time(double from, double to);

struct chart {
    struct page *page;
    double left, top, right, bottom; /* of the plot */
    struct scale x, y;
};

/* A chart of that size, with `margin` to the left of its plot. The caller then sets the scales. */
struct chart chart_begin(struct page *page, const char *title, double width, double height, double margin);
void chart_end(const struct chart *chart);

/* Values off a scale are put at its end. */
double chart_x(const struct chart *chart, double value);
double chart_y(const struct chart *chart, double value);

void chart_x_axis(const struct chart *chart);
void chart_y_axis(const struct chart *chart);

/* For an axis with labels of its own. */
void chart_x_tick(const struct chart *chart, double x, const char *label);
void chart_x_title(const struct chart *chart, const char *title);

/* Names a row, in the margin. */
void chart_row_label(const struct chart *chart, double y, const char *name);

/* `class` is "end" or "mid" to align it so, or "". */
void chart_text(const struct chart *chart, double x, double y, const char *class, const char *text);

void chart_bar(const struct chart *chart, uint32_t colour, double from, double to, double y, double height);

/* The means over the intervals of `time`, as a line of steps or as the area below it. */
void chart_steps(const struct chart *chart, const char *class, const struct time_axis *time, const float *values,
                 bool filled);

/* The room that names up to that long need in a margin. */
double margin_for(size_t characters);

#endif
