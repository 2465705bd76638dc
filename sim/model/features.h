/* What a job demands of a node's features.
 *
 * A node has a list of features, each a word (`ib`) or a key with a value (`zone=a`), as Kubernetes' labels are. A
 * constraint joins terms with & (or a comma) and |, which are read from left to right as Slurm reads them:
 *
 *     ib        it has the word, or the key with any value     zone=a     it has the key with that value
 *     !ib       the opposite; also before a bracket            zone!=a    the opposite, also if it lacks the key
 *     (a|b)     brackets group                                 cores>8    the key's value is a larger number; also <
 */
#ifndef MODEL_FEATURES_H
#define MODEL_FEATURES_H

#include "base/words.h"

#include <stdint.h>

struct node_feature {
    const char *key;
    const char *value; /* NULL for a plain word */
};

struct node_features {
    const struct node_feature *items;
    uint32_t count;
};

/* The characters that a key or a value cannot hold. */
#define FEATURE_OPERATORS "&|,()[]!=<>* \t"

enum constraint_form {
    CONSTRAINT_EXACT,
    CONSTRAINT_LOOSENED, /* Slurm's [a|b] is read as (a|b), and a count such as a*2 as no demand on each node */
    CONSTRAINT_MALFORMED
};
enum constraint_form constraint_form(const char *constraint);

/* A NULL constraint accepts every node, and a malformed one none. */
bool features_satisfy(struct node_features features, const char *constraint);

#endif
