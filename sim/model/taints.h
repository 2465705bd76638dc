/* Kubernetes' taints and tolerations, in lists with | or commas.
 *
 * A taint is written as for `kubectl taint`: `key`, or `key=value`, and then `:NoExecute` or `:PreferNoSchedule` unless
 * it is NoSchedule. A toleration is `key=value`, `key` for any value, `key>5` or `key<5` for a number, or `*` for any
 * key. It holds for every effect unless it names one in the same way. */
#ifndef MODEL_TAINTS_H
#define MODEL_TAINTS_H

#include "base/words.h"

#define TAINTS_FORM "must list taints such as nvidia.com/gpu, team=vision or spot=true:NoExecute"
#define TOLERATIONS_FORM "must list tolerations such as nvidia.com/gpu|team=vision, spot:NoExecute or *"

/* A taint or a toleration. */
struct taint {
    struct slice key, value, effect;
    char relation; /* '=', '<' or '>'; 0 if it has no value */
};

bool taints_are_valid(struct slice list);
bool tolerations_are_valid(struct slice list);

/* Takes the next item as it is written. */
bool taint_or_toleration_next(struct slice *list, struct taint *out);

/* Takes the next taint that keeps jobs off a node, which PreferNoSchedule does not. */
bool taint_next(struct slice *list, struct taint *taint);

/* Accepts NULL. */
bool taint_is_tolerated(const struct taint *taint, const char *tolerations);

/* Whether Kubernetes has a resource of this name for some vendor's whole accelerators. */
bool is_accelerator_resource(struct slice name);

#endif
