#include "base/random.h"
#include "engine/ledger/entitlements.h"
#include "tests/analysis/analysed.h"

enum { TEAMS = 7 };

struct terms {
    int64_t demands[TEAMS], quotas[TEAMS], capacity;
    double weights[TEAMS];
};

/* Pours `rest` over the teams of some weight, or of none, until it is gone or they are full. Returns what is left. */
static double pour(const struct terms *terms, bool weightless, double rest, double *due)
{
    for (int round = 0; round < TEAMS; round++) {
        double weights[TEAMS], sum = 0;
        for (int team = 0; team < TEAMS; team++) {
            const double weight = weightless ? terms->weights[team] == 0 : terms->weights[team];
            sum += weights[team] = due[team] < (double)terms->demands[team] ? weight : 0;
        }
        const double level = sum > 0 ? rest / sum : 0;
        for (int team = 0; team < TEAMS; team++) {
            const double more = fmin(due[team] + weights[team] * level, (double)terms->demands[team]);
            rest -= more - due[team];
            due[team] = more;
        }
    }
    return fmax(rest, 0);
}

static void plain_dues(const struct terms *terms, double *due)
{
    double rest = (double)terms->capacity;
    for (int team = 0; team < TEAMS; team++)
        rest -= due[team] = fmin((double)terms->demands[team], (double)terms->quotas[team]);
    pour(terms, true, pour(terms, false, fmax(rest, 0), due), due);
}

static int64_t draw(gsl_rng *random, unsigned long below)
{
    return (int64_t)gsl_rng_uniform_int(random, below) * SIM_WHOLE;
}

static void change_something(gsl_rng *random, struct terms *terms, struct entitlements *entitlements)
{
    static const double WEIGHTS[] = {0, 1, 1, 2.5, 60, 1000};
    const uint32_t team = (uint32_t)gsl_rng_uniform_int(random, TEAMS);
    switch (gsl_rng_uniform_int(random, 6)) {
    case 0:
        entitlements_set_capacity(entitlements, terms->capacity = draw(random, 120));
        break;
    case 1:
        terms->quotas[team] = draw(random, 12);
        terms->weights[team] = WEIGHTS[gsl_rng_uniform_int(random, COUNT_OF(WEIGHTS))];
        entitlements_set_terms(entitlements, terms->quotas, terms->weights);
        break;
    default:
        entitlements_set_demand(entitlements, team, terms->demands[team] = draw(random, 30));
    }
}

Test(entitlements, equal_plain_water_filling)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        gsl_rng *random = random_open((struct random_source){.seed = seed, .purpose = "test", .name = "entitlements"});
        struct arena arena = {0};
        struct entitlements *entitlements = entitlements_create(&arena, TEAMS, 0);
        struct terms terms = {0};
        double totals[TEAMS] = {0}, due[TEAMS];
        for (sim_time now = 0, step = 0; now < 300 * SIM_SECOND; now += step) {
            change_something(random, &terms, entitlements);
            if (!(step = draw(random, 3)))
                continue;
            entitlements_advance(entitlements, now + step);
            plain_dues(&terms, due);
            for (int team = 0; team < TEAMS; team++)
                totals[team] += due[team] * (double)step;
        }
        for (uint32_t team = 0; team < TEAMS; team++)
            EXPECT_CLOSE(entitlements_total(entitlements, team) / 1e6, totals[team] / 1e6);
        arena_free(&arena);
        gsl_rng_free(random);
    }
}
