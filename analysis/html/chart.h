/* Scales, axes and the frame of one SVG chart. A chart takes the width that the page gives it, and its text keeps its
 * size. So x runs from 0 to PLOT_WIDTH across the plot, whatever that is in pixels, and y is in pixels from its top. */
#ifndef ANALYSIS_HTML_CHART_H
#define ANALYSIS_HTML_CHART_H

#include "analysis/html/markup.h"
#include "analysis/interval_means.h"

/* Labels are spaced for a plot of NARROWEST_PLOT pixels. */
enum { PLOT_WIDTH = 1000, NARROWEST_PLOT = 200, AXIS_MARGIN = 50 };

/* Values run from `low` to `high`, with a tick at each multiple of `step`, whose label is the value ÷ `unit`. */
struct scale {
    double low, high, step, unit;
    char title[80];
};

/* Ends at the first tick that is not below `most`. The title is `what` with the unit that the labels are in. */
struct scale scale_of_amounts(const char *what, enum measure_unit unit, double most);

/* In seconds. */
struct scale scale_of_time(double from, double to);

struct chart_frame {
    const char *title, *subtitle; /* the second may be NULL */
    double height;                /* of the plot */
    double left, right;           /* pixels for labels beside the plot; `right` may be 0 */
};

struct chart {
    struct text *out;   /* takes the shapes, as <path> elements */
    struct text labels; /* follow them when the chart ends */
    double height, left;
    struct scale x, y;
};

/* Charts go between these, side by side as far as there is room. Those with named rows get more. */
void begin_charts(struct text *out, bool have_named_rows);
void end_charts(struct text *out);

/* The caller then sets the scales, and must end the chart. */
struct chart chart_begin(struct text *out, struct chart_frame frame);
void chart_end(struct chart *chart);

/* Values off a scale are put at its end. */
double chart_x(const struct chart *chart, double value);
double chart_y(const struct chart *chart, double value);

void chart_x_axis(struct chart *chart);
void chart_y_axis(struct chart *chart);

/* For an axis with labels of its own. */
void chart_x_tick(struct chart *chart, double x, const char *label);
void chart_x_title(struct chart *chart, const char *title);

/* Names a row, in the margin. */
void chart_row_label(struct chart *chart, double y, const char *name);

/* `shift` is in pixels to the right of x. `class` is "end" or "mid" to align it so, or "". */
void chart_text(struct chart *chart, double x, int shift, double y, const char *class, const char *text);

/* `from` and `to` are values on the x scale. */
void chart_bar(const struct chart *chart, const char *class, double from, double to, double y, double height);
void chart_dot(const struct chart *chart, const char *class, double x, double y);

/* The means over the intervals of `time`, as a line of steps or as the area below it. */
void chart_steps(const struct chart *chart, const char *class, const struct time_axis *time, const double *values,
                 bool filled);

/* The pixels that names up to that long need in a margin. */
double margin_for(size_t characters);

#endif
