#include "analysis/html/chart.h"

#include <math.h>

enum { ABOVE_PLOT = 24, BELOW_PLOT = 38, RIGHT_OF_PLOT = 18, LONGEST_ROW_LABEL = 22 };

#define CHARACTER_WIDTH 6.4

/* 1, 2 or 5 times a power of ten, and at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

struct named_unit {
    double size;
    const char *name;
};

static struct named_unit unit_for(enum measure_unit unit, double most)
{
    static const struct named_unit TIMES[] = {{86400, "days"}, {3600, "hours"}, {60, "minutes"}};
    static const struct named_unit SIZES[] = {{1e9, "billions"}, {1e6, "millions"}, {1e3, "thousands"}};
    if (unit == UNIT_SHARE)
        return (struct named_unit){0.01, "%"};
    const struct named_unit *units = unit == UNIT_SECONDS ? TIMES : SIZES;
    for (size_t i = 0; i < COUNT_OF(TIMES); i++)
        if (most >= (unit == UNIT_SECONDS ? 3 : 10) * units[i].size)
            return units[i];
    return (struct named_unit){1, unit == UNIT_SECONDS ? "seconds" : NULL};
}

static struct scale scale_between(const char *what, enum measure_unit unit, double low, double high, int steps)
{
    const double span = high - low > 1e-9 && high - low < 1e30 ? high - low : 1;
    const struct named_unit named = unit_for(unit, span);
    struct scale scale = {
        .low = low, .high = low + span, .step = named.size * round_step(span / named.size / steps), .unit = named.size};
    if (named.name)
        snprintf(scale.title, sizeof scale.title, "%s (%s)", what, named.name);
    else
        snprintf(scale.title, sizeof scale.title, "%s", what);
    return scale;
}

struct scale scale_of_amounts(const char *what, enum measure_unit unit, double most)
{
    struct scale scale = scale_between(what, unit, 0, unit == UNIT_SHARE ? fmin(most, 1) : most, 5);
    scale.high = scale.step * ceil(scale.high / scale.step - 1e-6);
    return scale;
}

struct scale scale_of_time(double from, double to)
{
    return scale_between("time", UNIT_SECONDS, from, to, 7);
}

void chart_text(const struct chart *chart, double x, double y, const char *class, const char *text)
{
    PUT(chart->page, "<text x=\"%.0f\" y=\"%.0f\" class=\"%s\">", x, y, class);
    put_text(chart->page, text);
    PUT(chart->page, "</text>");
}

struct chart chart_begin(struct page *page, const char *title, double width, double height, double margin)
{
    const struct chart chart = {
        .page = page, .left = margin, .top = ABOVE_PLOT, .right = width - RIGHT_OF_PLOT, .bottom = ABOVE_PLOT + height};
    PUT(page, "<svg role=\"img\" width=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" aria-label=\"", width, width,
        chart.bottom + BELOW_PLOT);
    put_text(page, title);
    PUT(page, "\">");
    const double room = fmin((width - margin) / (CHARACTER_WIDTH + 1), LONGEST_LABEL);
    chart_text(&chart, margin, ABOVE_PLOT - 9, "title", label_of(title, (size_t)room).text);
    return chart;
}

void chart_end(const struct chart *chart)
{
    PUT(chart->page, "</svg>");
}

static double place_on(const struct scale *scale, double value)
{
    return fmin(fmax((value - scale->low) / (scale->high - scale->low), 0), 1);
}

double chart_x(const struct chart *chart, double value)
{
    return chart->left + (chart->right - chart->left) * place_on(&chart->x, value);
}

double chart_y(const struct chart *chart, double value)
{
    return chart->bottom - (chart->bottom - chart->top) * place_on(&chart->y, value);
}

void chart_x_tick(const struct chart *chart, double x, const char *label)
{
    PUT(chart->page, "<path class=\"grid\" d=\"M%.0f %.0fV%.0f\"/>", x, chart->top, chart->bottom + 3);
    chart_text(chart, x, chart->bottom + 15, "mid", label);
}

void chart_x_title(const struct chart *chart, const char *title)
{
    const double room = fmin((chart->right - chart->left + 2 * RIGHT_OF_PLOT) / CHARACTER_WIDTH, LONGEST_LABEL);
    chart_text(chart, (chart->left + chart->right) / 2, chart->bottom + 29, "mid axis",
               label_of(title, (size_t)room).text);
}

/* False past the last. */
static bool tick_at(const struct scale *scale, int index, double *value, struct measure_text *label)
{
    *value = scale->step * (ceil(scale->low / scale->step) + index);
    snprintf(label->text, sizeof label->text, "%g", *value / scale->unit);
    return *value <= scale->high + scale->step * 1e-6;
}

void chart_x_axis(const struct chart *chart)
{
    double value;
    struct measure_text label = {""};
    for (int i = 0; tick_at(&chart->x, i, &value, &label); i++)
        chart_x_tick(chart, chart_x(chart, value), label.text);
    chart_x_title(chart, chart->x.title);
}

void chart_y_axis(const struct chart *chart)
{
    double value;
    struct measure_text label = {""};
    for (int i = 0; tick_at(&chart->y, i, &value, &label); i++) {
        const double y = chart_y(chart, value);
        PUT(chart->page, "<path class=\"grid\" d=\"M%.0f %.0fH%.0f\"/>", chart->left - 3, y, chart->right);
        chart_text(chart, chart->left - 5, y + 4, "end", label.text);
    }
    PUT(chart->page, "<g transform=\"rotate(-90)\">");
    chart_text(chart, -(chart->top + chart->bottom) / 2, 11, "mid axis", chart->y.title);
    PUT(chart->page, "</g>");
}

double margin_for(size_t characters)
{
    return 14 + CHARACTER_WIDTH * fmin((double)characters, LONGEST_ROW_LABEL);
}

void chart_row_label(const struct chart *chart, double y, const char *name)
{
    chart_text(chart, chart->left - 6, y + 4, "end", label_of(name, LONGEST_ROW_LABEL).text);
}

void chart_bar(const struct chart *chart, uint32_t colour, double from, double to, double y, double height)
{
    PUT(chart->page, "<path class=\"c%u\" d=\"M%.1f %.1fH%.1fv%.1fH%.1fz\"/>", colour, chart_x(chart, from),
        y - height / 2, chart_x(chart, to), height, chart_x(chart, from));
}

void chart_steps(const struct chart *chart, const char *class, const struct time_axis *time, const float *values,
                 bool filled)
{
    double last_y = NAN;
    PUT(chart->page, "<path class=\"%s\" d=\"", class);
    for (uint32_t i = 0; i < time->count; i++) {
        const double x = chart_x(chart, (double)axis_time(time, i) / SIM_SECOND), y = round(chart_y(chart, values[i]));
        if (!i)
            PUT(chart->page, "M%.0f %.0fV%.0f", x, filled ? chart->bottom : y, y);
        else if (y != last_y)
            PUT(chart->page, "H%.0fV%.0f", x, y);
        last_y = y;
    }
    if (time->count)
        PUT(chart->page, "H%.0fV%.0f", chart_x(chart, (double)time->end / SIM_SECOND), filled ? chart->bottom : last_y);
    PUT(chart->page, "\"/>");
}
