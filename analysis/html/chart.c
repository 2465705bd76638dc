#include "analysis/html/chart.h"

#include <math.h>

enum { RIGHT_OF_PLOT = 16, LONGEST_ROW_LABEL = 18, LONGEST_AXIS_TITLE = 36 };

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
    struct scale scale = scale_between(what, unit, 0, unit == UNIT_SHARE ? fmin(most, 1) : most, 4);
    scale.high = scale.step * ceil(scale.high / scale.step - 1e-6);
    return scale;
}

struct scale scale_of_time(double from, double to)
{
    return scale_between("time", UNIT_SECONDS, from, to, 6);
}

void begin_charts(struct text *out, bool have_named_rows)
{
    text_printf(out, "<div class=\"charts%s\">", have_named_rows ? " rows" : "");
}

void end_charts(struct text *out)
{
    text_printf(out, "</div>\n");
}

void chart_text(struct chart *chart, double x, int shift, double y, const char *class, const char *text)
{
    text_printf(&chart->labels, "<text x=\"%.4g%%\" y=\"%.0f\"", round(x) * 100 / PLOT_WIDTH, y);
    if (shift)
        text_printf(&chart->labels, " dx=\"%d\"", shift);
    text_printf(&chart->labels, " class=\"%s\">", class);
    put_text(&chart->labels, text);
    text_printf(&chart->labels, "</text>");
}

struct chart chart_begin(struct text *out, struct chart_frame frame)
{
    text_printf(out, "<figure style=\"padding-left:%.0fpx;padding-right:%.0fpx\"><figcaption>", frame.left,
                fmax(frame.right, RIGHT_OF_PLOT));
    put_text(out, frame.title);
    if (frame.subtitle)
        put_element(out, "small", frame.subtitle);
    text_printf(out, "</figcaption><svg role=\"img\" height=\"%.0f\" aria-label=\"", frame.height);
    put_text(out, frame.title);
    text_printf(out, "\"><svg viewBox=\"0 0 %d %.0f\" preserveAspectRatio=\"none\">", PLOT_WIDTH, frame.height);
    return (struct chart){.out = out, .height = frame.height, .left = frame.left};
}

void chart_end(struct chart *chart)
{
    text_printf(chart->out, "</svg>%s</svg></figure>", text_string(&chart->labels));
    chart->out->failed |= chart->labels.failed;
    text_free(&chart->labels);
}

static double place_on(const struct scale *scale, double value)
{
    return fmin(fmax((value - scale->low) / (scale->high - scale->low), 0), 1);
}

double chart_x(const struct chart *chart, double value)
{
    return PLOT_WIDTH * place_on(&chart->x, value);
}

double chart_y(const struct chart *chart, double value)
{
    return chart->height * (1 - place_on(&chart->y, value));
}

void chart_x_tick(struct chart *chart, double x, const char *label)
{
    text_printf(chart->out, "<path class=\"grid\" d=\"M%.0f 0V%.0f\"/>", x, chart->height + 3);
    chart_text(chart, x, 0, chart->height + 15, "mid", label);
}

void chart_x_title(struct chart *chart, const char *title)
{
    const bool fits = margin_for(0) + CHARACTER_WIDTH * (double)text_width(title) < NARROWEST_PLOT;
    const bool narrow = chart->left > AXIS_MARGIN && !fits;
    chart_text(chart, narrow ? PLOT_WIDTH : PLOT_WIDTH / 2.0, 0, chart->height + 29, narrow ? "end axis" : "mid axis",
               label_of(title, LONGEST_AXIS_TITLE).text);
}

/* False past the last. */
static bool tick_at(const struct scale *scale, int index, double *value, struct measure_text *label)
{
    *value = scale->step * (ceil(scale->low / scale->step) + index);
    snprintf(label->text, sizeof label->text, "%g", *value / scale->unit);
    return *value <= scale->high + scale->step * 1e-6;
}

void chart_x_axis(struct chart *chart)
{
    double value;
    struct measure_text label = {""};
    for (int i = 0; tick_at(&chart->x, i, &value, &label); i++)
        chart_x_tick(chart, chart_x(chart, value), label.text);
    chart_x_title(chart, chart->x.title);
}

void chart_y_axis(struct chart *chart)
{
    double value;
    struct measure_text label = {""};
    for (int i = 0; tick_at(&chart->y, i, &value, &label); i++) {
        const double y = chart_y(chart, value);
        text_printf(chart->out, "<path class=\"grid\" d=\"M0 %.0fH%d\"/>", y, PLOT_WIDTH);
        chart_text(chart, 0, -5, y + 4, "end", label.text);
    }
    text_printf(&chart->labels, "<text transform=\"rotate(-90)\" x=\"%.0f\" y=\"%.0f\" class=\"mid axis\">",
                -chart->height / 2, 11 - chart->left);
    put_text(&chart->labels, chart->y.title);
    text_printf(&chart->labels, "</text>");
}

double margin_for(size_t characters)
{
    return 14 + CHARACTER_WIDTH * fmin((double)characters, LONGEST_ROW_LABEL);
}

void chart_row_label(struct chart *chart, double y, const char *name)
{
    chart_text(chart, 0, -6, y + 4, "end", label_of(name, LONGEST_ROW_LABEL).text);
}

void chart_bar(const struct chart *chart, const char *class, double from, double to, double y, double height)
{
    text_printf(chart->out, "<path class=\"%s\" d=\"M%.0f %.1fH%.0fv%.1fH%.0fz\"/>", class, chart_x(chart, from),
                y - height / 2, chart_x(chart, to), height, chart_x(chart, from));
}

void chart_dot(const struct chart *chart, const char *class, double x, double y)
{
    text_printf(chart->out, "<path class=\"dot %s\" d=\"M%.0f %.0fv.01\"/>", class, x, y);
}

void chart_steps(const struct chart *chart, const char *class, const struct time_axis *time, const double *values,
                 bool filled)
{
    if (!time->count)
        return;
    long last_y = 0;
    text_printf(chart->out, "<path class=\"%s\" d=\"", class);
    for (uint32_t i = 0; i < time->count; i++) {
        const long x = lround(chart_x(chart, (double)axis_time(time, i) / SIM_SECOND)),
                   y = lround(chart_y(chart, values[i]));
        if (!i)
            text_printf(chart->out, "M%ld %ldV%ld", x, filled ? lround(chart->height) : y, y);
        else if (y != last_y)
            text_printf(chart->out, "H%ldV%ld", x, y);
        last_y = y;
    }
    text_printf(chart->out, "H%.0fV%ld\"/>", chart_x(chart, (double)time->end / SIM_SECOND),
                filled ? lround(chart->height) : last_y);
}
