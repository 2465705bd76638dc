#include "analysis/comparison.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* Welford's running sums. GSL's own are allocated one by one, and a sweep has millions. */
struct moments {
    double mean, squares;
    uint32_t count;
};

/* Row 0 is the whole run, and row 1 + t is team t. */
struct measure_moments {
    struct moments values[MEASURE_COUNT], differences[MEASURE_COUNT];
};

struct variant_moments {
    struct measure_moments *rows;
    uint32_t row_count;
    struct run_summary *first;
};

/* One run's measures by row. */
struct sample {
    struct measures *rows;
    uint32_t row_count, variant;
};

/* A replication of which some variant is still to come. */
struct pending_replication {
    uint32_t replication, missing;
    struct sample baseline;      /* has no rows until it comes */
    VECTOR(struct sample) early; /* those that came before it */
};

struct comparison {
    struct comparison_plan plan;
    struct variant_moments *tallies;
    struct names teams;
    VECTOR(struct pending_replication) rounds;
    bool uses_gpus;
};

struct comparison *comparison_create(const struct comparison_plan *plan)
{
    struct comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison)
        return NULL;
    comparison->plan = *plan;
    comparison->tallies = calloc(plan->variant_count, sizeof *comparison->tallies);
    if (!comparison->tallies) {
        free(comparison);
        return NULL;
    }
    return comparison;
}

static void round_free(struct pending_replication *round)
{
    for (size_t i = 0; i < round->early.count; i++)
        free(round->early.items[i].rows);
    VECTOR_FREE(round->early);
    free(round->baseline.rows);
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (uint32_t i = 0; i < comparison->plan.variant_count; i++) {
        free(comparison->tallies[i].rows);
        free(comparison->tallies[i].first);
    }
    for (size_t i = 0; i < comparison->rounds.count; i++)
        round_free(&comparison->rounds.items[i]);
    VECTOR_FREE(comparison->rounds);
    names_free(&comparison->teams);
    free(comparison->tallies);
    free(comparison);
}

static void moments_add(struct moments *moments, double value)
{
    if (isnan(value))
        return;
    const double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

static bool take_sample(struct comparison *comparison, const struct run_summary *summary, struct sample *sample)
{
    for (uint32_t team = 0; team < summary->team_count; team++) {
        const char *name = summary_team_name(summary, team);
        if (names_intern(&comparison->teams, name, strlen(name)) == NO_NAME)
            return false;
    }
    sample->row_count = 1 + comparison_team_count(comparison);
    sample->rows = calloc(sample->row_count, sizeof *sample->rows);
    if (!sample->rows)
        return false;
    for (uint32_t row = 1; row < sample->row_count; row++)
        sample->rows[row] = unknown_measures();
    sample->rows[0] = summary->overall;
    for (uint32_t team = 0; team < summary->team_count; team++) {
        const char *name = summary_team_name(summary, team);
        sample->rows[1 + names_find(&comparison->teams, name, strlen(name))] = summary->teams[team].measures;
    }
    return true;
}

static bool add_values(struct variant_moments *tally, const struct sample *sample)
{
    if (sample->row_count > tally->row_count) {
        struct measure_moments *rows = reallocarray(tally->rows, sample->row_count, sizeof *rows);
        if (!rows)
            return false;
        memset(rows + tally->row_count, 0, (sample->row_count - tally->row_count) * sizeof *rows);
        tally->rows = rows;
        tally->row_count = sample->row_count;
    }
    for (uint32_t row = 0; row < sample->row_count; row++)
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            moments_add(&tally->rows[row].values[measure], sample->rows[row].of[measure]);
    return true;
}

static void add_differences(struct comparison *comparison, const struct sample *sample, const struct sample *baseline)
{
    struct measure_moments *rows = comparison->tallies[sample->variant].rows;
    for (uint32_t row = 0; row < sample->row_count && row < baseline->row_count; row++)
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            moments_add(&rows[row].differences[measure],
                        sample->rows[row].of[measure] - baseline->rows[row].of[measure]);
}

static struct pending_replication *round_of(struct comparison *comparison, uint32_t replication)
{
    for (size_t i = comparison->rounds.count; i-- > 0;)
        if (comparison->rounds.items[i].replication == replication)
            return &comparison->rounds.items[i];
    struct pending_replication round = {.replication = replication};
    for (uint32_t i = 0; i < comparison->plan.variant_count; i++)
        round.missing += comparison->plan.variants[i].replications >= replication;
    return VECTOR_PUSH(comparison->rounds, round) ? &comparison->rounds.items[comparison->rounds.count - 1] : NULL;
}

/* Takes the sample's rows if it needs them later. */
static bool pair(struct comparison *comparison, uint32_t replication, struct sample *sample)
{
    const struct comparison_plan *plan = &comparison->plan;
    if (replication > plan->variants[plan->baseline].replications)
        return true;
    struct pending_replication *round = round_of(comparison, replication);
    if (!round)
        return false;
    if (round->baseline.rows) {
        add_differences(comparison, sample, &round->baseline);
    } else if (sample->variant == plan->baseline) {
        add_differences(comparison, sample, sample);
        for (size_t i = 0; i < round->early.count; i++)
            add_differences(comparison, &round->early.items[i], sample);
        round->baseline = *sample;
        sample->rows = NULL;
    } else {
        if (!VECTOR_PUSH(round->early, *sample))
            return false;
        sample->rows = NULL;
    }
    if (--round->missing == 0) {
        round_free(round);
        *round = comparison->rounds.items[--comparison->rounds.count];
    }
    return true;
}

static bool keep_first(struct comparison *comparison, uint32_t variant, const struct run_summary *summary)
{
    struct variant_moments *tally = &comparison->tallies[variant];
    if (summary->replication != 1 || tally->first || !is_featured(&comparison->plan, variant))
        return true;
    tally->first = malloc(summary->size);
    if (tally->first)
        memcpy(tally->first, summary, summary->size);
    return tally->first;
}

bool comparison_add(struct comparison *comparison, uint32_t variant, const struct run_summary *summary)
{
    struct sample sample = {.variant = variant};
    comparison->uses_gpus |= summary->resource == SIM_GPU;
    const bool added = keep_first(comparison, variant, summary) && take_sample(comparison, summary, &sample) &&
                       add_values(&comparison->tallies[variant], &sample) &&
                       pair(comparison, summary->replication, &sample);
    free(sample.rows);
    return added;
}

uint32_t comparison_team_count(const struct comparison *comparison)
{
    return (uint32_t)comparison->teams.texts.count;
}

uint32_t comparison_find_team(const struct comparison *comparison, const char *name)
{
    return names_find(&comparison->teams, name, strlen(name));
}

const char *comparison_team_name(const struct comparison *comparison, uint32_t team)
{
    return comparison->teams.texts.items[team];
}

const struct comparison_plan *comparison_plan(const struct comparison *comparison)
{
    return &comparison->plan;
}

const struct run_summary *comparison_summary(const struct comparison *comparison, uint32_t variant)
{
    return comparison->tallies[variant].first;
}

uint32_t comparison_resource(const struct comparison *comparison)
{
    return comparison->uses_gpus ? SIM_GPU : SIM_CPU;
}

static struct estimate estimate_from(const struct moments *moments)
{
    const uint32_t count = moments->count;
    const double mean = count ? moments->mean : NAN;
    double margin = count > 1 ? sqrt(moments->squares / (count - 1) / count) : NAN;
    if (margin > 0)
        margin *= gsl_cdf_tdist_Pinv(0.975, count - 1);
    return (struct estimate){mean, mean - margin, mean + margin, count};
}

static const struct measure_moments *row_of(const struct comparison *comparison, uint32_t variant, uint32_t team)
{
    static const struct measure_moments ABSENT;
    const struct variant_moments *tally = &comparison->tallies[variant];
    const uint32_t row = team == SIM_NONE ? 0 : 1 + team;
    return row < tally->row_count ? &tally->rows[row] : &ABSENT;
}

struct estimate comparison_mean(const struct comparison *comparison, uint32_t variant, uint32_t team,
                                enum measure measure)
{
    return estimate_from(&row_of(comparison, variant, team)->values[measure]);
}

struct estimate comparison_difference(const struct comparison *comparison, uint32_t variant, uint32_t team,
                                      enum measure measure)
{
    return estimate_from(&row_of(comparison, variant, team)->differences[measure]);
}

enum significance significance_of(struct estimate difference)
{
    /* Sums of the same amounts in another order differ by about this much. */
    const double rounding = 1e-7;
    if (!difference.count)
        return CHANGE_UNKNOWN;
    if (fabs(difference.mean) < rounding && !(difference.high - difference.low >= rounding))
        return CHANGE_SAME;
    if (difference.count < 2 || difference.high == difference.low)
        return CHANGE_UNTESTED;
    return difference.low > 0 || difference.high < 0 ? CHANGE_CLEAR : CHANGE_NOISE;
}
