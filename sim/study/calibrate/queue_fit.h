/* Fitting the queue's order and the limits for each user: from the scenario as stated, the best single change is made
 * again and again, while it clearly lowers the loss on the first half of the history. */
#ifndef STUDY_CALIBRATE_QUEUE_FIT_H
#define STUDY_CALIBRATE_QUEUE_FIT_H

#include "input/scenario/scenario.h"
#include "study/calibrate/fit_score.h"

enum fitted_key { FIT_SIZE, FIT_EXPANSION, FIT_PAST_USE, FIT_HEAD, FIT_JOBS, FIT_AMOUNT, FITTED_KEYS };

/* The first value of each key is the scenario's own, and is not written. */
enum { MOST_KEY_VALUES = 4, MOST_FITTED_OVERRIDES = FITTED_KEYS + 1 };

struct key_values {
    const char *path; /* "scheduler.size_weight" */
    const char *values[MOST_KEY_VALUES];
    const char *evidence[MOST_KEY_VALUES]; /* what the record says about a value, or NULL */
    uint8_t count;                         /* 1 if the key is not fitted */
};

struct queue_choice {
    uint8_t value[FITTED_KEYS];
};

struct queue_fit {
    struct key_values keys[FITTED_KEYS];
    struct queue_choice chosen;
    double loss_before[FITTED_KEYS], loss_after[FITTED_KEYS]; /* of the latest change of each key */
    struct arena arena;
};

/* Lists the values to try: none for a key that the scenario states or its policy lacks. `replay` is a run of the
 * variant. False when out of memory; free it in either case. */
bool queue_fit_create(struct queue_fit *fit, const struct variant *variant, const struct history_halves *halves,
                      const struct records *replay, const struct node_pools *pools);
void queue_fit_free(struct queue_fit *fit);

/* Improves `fit->chosen` on the scenario's base variant. Runs go side by side; the result does not depend on that. */
bool queue_fit_search(struct queue_fit *fit, const struct scenario *scenario, const struct history_halves *halves,
                      struct error *error);

/* Returns how many were filled in. They borrow from the fit. */
size_t queue_fit_overrides(const struct queue_fit *fit, struct queue_choice choice,
                           struct override out[MOST_FITTED_OVERRIDES]);

/* The base variant with a choice applied, ready to run the whole trace. The caller owns it. NULL with *error set. */
struct variant *queue_fit_variant(const struct queue_fit *fit, struct queue_choice choice,
                                  const struct scenario *scenario, const struct trace *trace, struct error *error);

static inline bool queue_choice_is_weighted(struct queue_choice choice)
{
    return choice.value[FIT_SIZE] || choice.value[FIT_EXPANSION] || choice.value[FIT_PAST_USE];
}

#endif
