#include "study/calibrate/queue_fit.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { MOST_CHANGES = 4, MOST_NEIGHBOURS = FITTED_KEYS * MOST_KEY_VALUES };

/* A smaller gain is as likely to be chance. */
static const double LEAST_GAIN = 0.03;

struct queue_trial {
    struct queue_choice choice;
    enum fitted_key changed;
    double loss;
};

size_t queue_fit_overrides(const struct queue_fit *fit, struct queue_choice choice,
                           struct override out[MOST_FITTED_OVERRIDES])
{
    const struct where where = {.file = "calibrate"};
    size_t count = 0;
    if (queue_choice_is_weighted(choice))
        out[count++] = (struct override){"scheduler.order", "weighted", where};
    for (enum fitted_key key = 0; key < FITTED_KEYS; key++)
        if (choice.value[key])
            out[count++] = (struct override){fit->keys[key].path, fit->keys[key].values[choice.value[key]], where};
    return count;
}

struct variant *queue_fit_variant(const struct queue_fit *fit, struct queue_choice choice,
                                  const struct scenario *scenario, const struct trace *trace, struct error *error)
{
    struct override overrides[MOST_FITTED_OVERRIDES];
    const size_t count = queue_fit_overrides(fit, choice, overrides);
    struct variant *variant = scenario_resolve(scenario, 0, NULL, overrides, count, NULL, error);
    if (variant && variant_adopt_teams(variant, trace, error)) {
        variant->until = SIM_NEVER;
        return variant;
    }
    variant_destroy(variant);
    return NULL;
}

static bool run_trial(const struct queue_fit *fit, const struct scenario *scenario, const struct history_halves *halves,
                      struct queue_trial *trial, struct error *error)
{
    struct variant *variant = queue_fit_variant(fit, trial->choice, scenario, halves->trace, error);
    if (!variant)
        return false;
    variant->until = halves->middle;
    const struct run_request request = {.variant = variant, .trace = halves->trace, .replication = 1};
    struct records *run = run_simulate(&request, error);
    trial->loss = run ? first_half_loss(halves, run) : 0;
    const bool done = run && (!isnan(trial->loss) || error_no_memory(error));
    records_destroy(run);
    variant_destroy(variant);
    return done;
}

static bool run_trials(const struct queue_fit *fit, const struct scenario *scenario,
                       const struct history_halves *halves, struct queue_trial *trials, size_t count,
                       struct error *error)
{
    size_t first_failure = count;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        struct error own;
        if (run_trial(fit, scenario, halves, &trials[i], &own))
            continue;
        pthread_mutex_lock(&lock);
        if (i < first_failure) {
            first_failure = i;
            *error = own;
        }
        pthread_mutex_unlock(&lock);
    }
    return first_failure == count;
}

/* The other values of the key that was changed last have just been tried, and were worse. */
static size_t list_neighbours(const struct queue_fit *fit, enum fitted_key changed_last, struct queue_trial *trials)
{
    size_t count = 0;
    for (enum fitted_key key = 0; key < FITTED_KEYS; key++)
        for (uint8_t value = 0; key != changed_last && value < fit->keys[key].count; value++) {
            if (value == fit->chosen.value[key])
                continue;
            trials[count] = (struct queue_trial){.choice = fit->chosen, .changed = key};
            trials[count++].choice.value[key] = value;
        }
    return count;
}

bool queue_fit_search(struct queue_fit *fit, const struct scenario *scenario, const struct history_halves *halves,
                      struct error *error)
{
    struct queue_trial best = {.choice = fit->chosen, .changed = FITTED_KEYS}, trials[MOST_NEIGHBOURS];
    if (!list_neighbours(fit, FITTED_KEYS, trials))
        return true;
    if (!run_trial(fit, scenario, halves, &best, error))
        return false;
    for (int changes = 0; changes < MOST_CHANGES && best.loss > 0; changes++) {
        const size_t count = list_neighbours(fit, best.changed, trials);
        if (!run_trials(fit, scenario, halves, trials, count, error))
            return false;
        const double before = best.loss;
        for (size_t i = 0; i < count; i++)
            best = trials[i].loss < best.loss ? trials[i] : best;
        if (best.loss > (1 - LEAST_GAIN) * before)
            break;
        fit->chosen = best.choice;
        fit->loss_before[best.changed] = before;
        fit->loss_after[best.changed] = best.loss;
    }
    return true;
}
