/* Choosing which settings to try. It knows nothing of clusters: it proposes points and is told their scores.
 *
 * It begins with points spread over the space. From then on it proposes those with the greatest expected improvement,
 * weighted by their chance of meeting the goals, as two surrogates predict them. */
#ifndef STUDY_TUNE_SEARCH_H
#define STUDY_TUNE_SEARCH_H

#include "study/tune/surrogate.h"

struct score {
    double loss;   /* the objective, with lower better; NAN if unknown */
    double excess; /* over the tightest goal, from -1 to 1; at most 0 if all are met */
};

static inline bool score_is_acceptable(struct score score)
{
    return score.excess <= 0 && score.loss == score.loss;
}

/* Acceptable ones by loss, then the others by excess. */
bool score_is_better(struct score a, struct score b);

/* How many points it has; a double, since that may be vast. */
double space_size(struct space space);

/* Will propose at most `budget` points, each once; all of them, if the space has no more. NULL when out of memory. */
struct bayes_search *search_create(struct space space, size_t budget, uint64_t seed);
void search_destroy(struct bayes_search *search); /* accepts NULL */

/* The next points, valid until the next call; *count is 0 at the end. NULL when out of memory. */
const struct point *search_propose(struct bayes_search *search, size_t *count);

/* Call for each proposed point, in order, before asking for more. */
void search_learn(struct bayes_search *search, struct score score);

#endif
