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
    const char *instance_type; /* NULL, or the value of INSTANCE_TYPE_LABEL where the items lack it */
};

#define INSTANCE_TYPE_LABEL "node.kubernetes.io/instance-type"

/* The value of a label that is not known. It meets every comparison. */
#define UNKNOWN_LABEL_VALUE "?"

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

/* Whether a list with | or commas names the node's instance type, or what its label says. NULL accepts every node. */
bool features_accept_type(struct node_features features, const char *types);

/* Takes the next word or key that the constraint asks about, and moves past it. */
bool constraint_next_key(const char **constraint, struct slice *key);

#endif
