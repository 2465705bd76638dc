#include "input/workload/distribution.h"

#include "base/random.h"
#include "base/units.h"
#include "base/vector.h"
#include "input/workload/call.h"
#include "model/limits.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#define LARGEST_DRAW ((double)MOST_TIME)
#define SMALLEST_SHARE 1e-12

/* A choice's value, or a point of an empirical distribution, with the share of all draws up to and including it. */
struct option {
    const struct distribution *value;
    double up_to;
    size_t written_at;
};

struct distribution {
    struct draw (*at)(const struct distribution *, double share);
    struct draw constant;
    double (*curve)(double share, double first, double second);
    double first, second;
    const struct distribution *inner;
    struct option *options;
    size_t option_count;
    bool whole;
};

struct distribution_parser {
    enum draw_kind kind;
    struct arena *arena;
    struct error *error;
};

/* ---- Curves ---- */

static double exponential_at(double share, double mean, double unused)
{
    (void)unused;
    return gsl_cdf_exponential_Pinv(share, mean);
}

static double lognormal_at(double share, double median, double sigma)
{
    return gsl_cdf_lognormal_Pinv(share, log(median), sigma);
}

static double loguniform_at(double share, double low, double high)
{
    return low * pow(high / low, share);
}

/* Cut off at 0. */
static double normal_at(double share, double mean, double deviation)
{
    const double above_zero = gsl_cdf_gaussian_P(mean, deviation);
    return mean + gsl_cdf_gaussian_Qinv((1 - share) * above_zero, deviation);
}

static double gamma_at(double share, double mean, double shape)
{
    const double value = gsl_cdf_gamma_Pinv(share, shape, 1);
    /* GSL's search gives up in the far lower tail of a small shape, where the first term of the series is exact. */
    return mean / shape * (isfinite(value) ? value : pow(share * tgamma(shape + 1), 1 / shape));
}

static double pareto_at(double share, double least, double alpha)
{
    return gsl_cdf_pareto_Pinv(share, alpha, least);
}

enum argument_kind { ABSENT, VALUE, POSITIVE_VALUE, UPPER_VALUE, SHAPE };

static const struct curve {
    const char *name, *usage;
    enum argument_kind first, second;
    double (*at)(double share, double first, double second);
} curves[] = {
    {"exponential", "exponential(mean)", POSITIVE_VALUE, ABSENT, exponential_at},
    {"lognormal", "lognormal(median, sigma)", POSITIVE_VALUE, SHAPE, lognormal_at},
    {"uniform", "uniform(low, high)", VALUE, UPPER_VALUE, gsl_cdf_flat_Pinv},
    {"loguniform", "loguniform(low, high)", POSITIVE_VALUE, UPPER_VALUE, loguniform_at},
    {"normal", "normal(mean, deviation)", VALUE, POSITIVE_VALUE, normal_at},
    {"gamma", "gamma(mean, shape)", POSITIVE_VALUE, SHAPE, gamma_at},
    {"weibull", "weibull(scale, shape)", POSITIVE_VALUE, SHAPE, gsl_cdf_weibull_Pinv},
    {"pareto", "pareto(least, alpha)", POSITIVE_VALUE, SHAPE, pareto_at},
};

/* ---- Drawing ---- */

static struct draw constant_at(const struct distribution *distribution, double share)
{
    (void)share;
    return distribution->constant;
}

static struct draw curve_at(const struct distribution *distribution, double share)
{
    const double value = distribution->curve(share, distribution->first, distribution->second);
    return (struct draw){.number = fmin(fmax(distribution->whole ? round(value) : value, 0), LARGEST_DRAW)};
}

static struct draw clamp_at(const struct distribution *distribution, double share)
{
    const double value = distribution_at(distribution->inner, share).number;
    return (struct draw){.number = fmin(fmax(value, distribution->first), distribution->second)};
}

/* The option that holds *share, which becomes the share within that option. */
static const struct option *option_at(const struct distribution *distribution, double *share)
{
    size_t low = 0, high = distribution->option_count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (distribution->options[middle].up_to < *share)
            low = middle + 1;
        else
            high = middle;
    }
    const double below = low ? distribution->options[low - 1].up_to : 0;
    *share =
        fmin(fmax((*share - below) / (distribution->options[low].up_to - below), SMALLEST_SHARE), 1 - SMALLEST_SHARE);
    return &distribution->options[low];
}

static struct draw choice_at(const struct distribution *distribution, double share)
{
    const struct option *option = option_at(distribution, &share);
    return distribution_at(option->value, share);
}

static struct draw empirical_at(const struct distribution *distribution, double share)
{
    const struct option *above = option_at(distribution, &share);
    const double low = above[-1].value->constant.number, high = above->value->constant.number;
    const double value = low + (high - low) * share;
    return (struct draw){.number = distribution->whole ? round(value) : value};
}

struct draw distribution_at(const struct distribution *distribution, double share)
{
    return distribution->at(distribution, share);
}

bool distribution_is_constant(const struct distribution *distribution)
{
    return distribution->at == constant_at;
}

double distribution_mean(const struct distribution *distribution)
{
    enum { QUANTILES = 1000 };
    double sum = 0;
    for (int i = 0; i < QUANTILES; i++)
        sum += distribution_at(distribution, (i + 0.5) / QUANTILES).number;
    return sum / QUANTILES;
}

/* ---- Parsing ---- */

static bool parse_value(const struct distribution_parser *parser, struct slice text, double *value)
{
    int64_t whole = 0;
    if (parser->kind == DRAW_DURATION) {
        if (!duration_parse(text, &whole) || whole > MOST_TIME)
            return error_input(parser->error, "\"%.*s\" is not a duration (try 90s or 2h)", SLICE_ARGUMENTS(text));
        *value = (double)whole;
    } else if (parser->kind == DRAW_MEMORY) {
        if (!memory_parse(text, MIB_PER_GIB, &whole))
            return error_input(parser->error, "\"%.*s\" is not an amount of memory (try 16 or 512Mi)",
                               SLICE_ARGUMENTS(text));
        *value = (double)whole / MIB_PER_GIB;
    } else if (!number_parse(text, value) || *value < 0 || *value > LARGEST_DRAW) {
        return error_input(parser->error, "\"%.*s\" is not a number from 0 to %.0e", SLICE_ARGUMENTS(text), 3e13);
    }
    return true;
}

static bool parse_constant(const struct distribution_parser *parser, struct slice text, struct distribution *out)
{
    out->at = constant_at;
    out->constant.text = arena_text(parser->arena, text.text, text.length);
    if (!out->constant.text)
        return error_no_memory(parser->error);
    if (parser->kind != DRAW_WORD)
        return parse_value(parser, text, &out->constant.number);
    if (!number_parse(text, &out->constant.number) || out->constant.number < 0)
        out->constant.number = 0;
    return true;
}

static bool parse_parameter(const struct distribution_parser *parser, const struct curve *curve,
                            enum argument_kind role, struct slice text, double *value)
{
    if (role == SHAPE)
        return (number_parse(text, value) && *value >= 0.01 && *value <= 100) ||
               error_input(parser->error, "the last argument of %s is a plain number from 0.01 to 100, not \"%.*s\"",
                           curve->usage, SLICE_ARGUMENTS(text));
    return parse_value(parser, text, value) &&
           (role != POSITIVE_VALUE || *value > 0 ||
            error_input(parser->error, "in %s, \"%.*s\" must be above 0", curve->usage, SLICE_ARGUMENTS(text)));
}

static bool parse_curve(const struct distribution_parser *parser, const struct curve *curve, struct call call,
                        struct distribution *out)
{
    struct slice arguments[2];
    if (call_arguments(call, arguments, 2) != (curve->second == ABSENT ? 1U : 2U))
        return error_input(parser->error, "write it as %s", curve->usage);
    random_prepare();
    out->at = curve_at;
    out->curve = curve->at;
    if (!parse_parameter(parser, curve, curve->first, arguments[0], &out->first) ||
        (curve->second != ABSENT && !parse_parameter(parser, curve, curve->second, arguments[1], &out->second)))
        return false;
    if (curve->second == UPPER_VALUE && out->first > out->second)
        return error_input(parser->error, "in %s, low must not be above high", curve->usage);
    if (out->whole && curve->at == gsl_cdf_flat_Pinv) {
        if (out->first != floor(out->first) || out->second != floor(out->second))
            return error_input(parser->error, "a curve gives whole numbers here; for fractions use choice(0.25, 0.5)");
        out->first -= 0.5; /* so that both ends are as likely as the numbers between them */
        out->second += 0.5;
    }
    return true;
}

// NOLINTBEGIN(misc-no-recursion): call_parse bounds the depth.

static bool parse_clamp(const struct distribution_parser *parser, struct call call, struct distribution *out)
{
    struct slice arguments[3];
    if (call_arguments(call, arguments, 3) != 3)
        return error_input(parser->error, "write it as clamp(distribution, low, high)");
    out->at = clamp_at;
    out->inner = distribution_parse(arguments[0], parser->kind, parser->arena, parser->error);
    return out->inner && parse_value(parser, arguments[1], &out->first) &&
           parse_value(parser, arguments[2], &out->second) &&
           (out->first <= out->second ||
            error_input(parser->error, "in clamp(distribution, low, high), low must not be above high"));
}

static int by_median(const void *left, const void *right)
{
    const struct option *a = left, *b = right;
    const double difference = distribution_at(a->value, 0.5).number - distribution_at(b->value, 0.5).number;
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    return (a->written_at > b->written_at) - (a->written_at < b->written_at);
}

static bool allocate_options(const struct distribution_parser *parser, struct call call, struct distribution *out)
{
    out->option_count = call_arguments(call, NULL, 0);
    out->options = arena_array(parser->arena, out->option_count, sizeof *out->options);
    return out->options || error_no_memory(parser->error);
}

static bool parse_choice(const struct distribution_parser *parser, struct call call, struct distribution *out)
{
    if (!allocate_options(parser, call, out))
        return false;
    double total = 0;
    struct slice value;
    for (size_t i = 0; call_next_argument(&call.arguments, &value); i++) {
        struct slice weight_text;
        double weight = 1;
        if (call_split_pair(value, &value, &weight_text) &&
            (!number_parse(weight_text, &weight) || weight < 0 || weight > LARGEST_DRAW))
            return error_input(parser->error, "in choice(value: weight, ...), \"%.*s\" is not a weight of 0 or more",
                               SLICE_ARGUMENTS(weight_text));
        out->options[i] =
            (struct option){distribution_parse(value, parser->kind, parser->arena, parser->error), weight, i};
        if (!out->options[i].value)
            return false;
        total += weight;
    }
    if (total <= 0)
        return error_input(parser->error, "choice(value: weight, ...) needs a value with a weight above 0");
    qsort(out->options, out->option_count, sizeof *out->options, by_median);
    double sum = 0;
    for (size_t i = 0; i < out->option_count; i++) {
        sum += out->options[i].up_to;
        out->options[i].up_to = sum / total;
    }
    out->at = choice_at;
    return true;
}

static bool parse_empirical(const struct distribution_parser *parser, struct call call, struct distribution *out)
{
    if (!allocate_options(parser, call, out))
        return false;
    bool rises = out->option_count >= 2;
    struct slice value;
    for (size_t i = 0; rises && call_next_argument(&call.arguments, &value); i++) {
        struct option *point = &out->options[i];
        struct slice share;
        point->up_to = (double)i / (double)(out->option_count - 1);
        rises = !call_split_pair(value, &value, &share) || number_parse(share, &point->up_to);
        struct distribution *constant = arena_array(parser->arena, 1, sizeof *constant);
        if (!constant)
            return error_no_memory(parser->error);
        if (!parse_value(parser, value, &constant->constant.number))
            return false;
        point->value = constant;
        rises &=
            !i || (point->up_to > point[-1].up_to && constant->constant.number >= point[-1].value->constant.number);
    }
    out->at = empirical_at;
    return (rises && out->options[0].up_to == 0 && out->options[out->option_count - 1].up_to == 1) ||
           error_input(parser->error, "empirical(value: share, ...) needs rising values, and shares that rise from 0 "
                                      "to 1: empirical(10s: 0, 5m: 0.5, 2d: 1)");
}

static bool parse_call(const struct distribution_parser *parser, struct call call, struct distribution *out)
{
    if (slice_is_word(call.name, "choice"))
        return parse_choice(parser, call, out);
    if (slice_is_word(call.name, "empirical"))
        return parse_empirical(parser, call, out);
    if (slice_is_word(call.name, "clamp"))
        return parse_clamp(parser, call, out);
    if (slice_is_word(call.name, "constant"))
        return parse_constant(parser, call.arguments, out);
    for (size_t i = 0; i < COUNT_OF(curves); i++)
        if (slice_is_word(call.name, curves[i].name))
            return parse_curve(parser, &curves[i], call, out);
    return error_input(parser->error,
                       "there is no distribution \"%.*s\"; use exponential, lognormal, uniform, loguniform, normal, "
                       "gamma, weibull, pareto, choice, empirical, clamp or constant",
                       SLICE_ARGUMENTS(call.name));
}

const struct distribution *distribution_parse(struct slice text, enum draw_kind kind, struct arena *arena,
                                              struct error *error)
{
    const struct distribution_parser parser = {kind, arena, error};
    struct distribution *distribution = arena_array(arena, 1, sizeof *distribution);
    if (!distribution) {
        error_no_memory(error);
        return NULL;
    }
    distribution->whole = kind >= DRAW_AMOUNT;
    struct call call;
    const bool parsed = is_call(text) ? call_parse(text, &call, error) && parse_call(&parser, call, distribution)
                                      : parse_constant(&parser, slice_trim(text), distribution);
    return parsed ? distribution : NULL;
}

// NOLINTEND(misc-no-recursion)
