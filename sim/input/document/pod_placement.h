/* Kubernetes' rules for where a pod may run, written as model/features.h and model/taints.h read them. Each function
 * appends to `out`, and nothing if there is no rule. */
#ifndef INPUT_DOCUMENT_POD_PLACEMENT_H
#define INPUT_DOCUMENT_POD_PLACEMENT_H

#include "base/text.h"
#include "input/document/kubernetes.h"

/* The feature that holds a Node's own name, which a pod may ask for as it asks for a label. */
#define NODE_NAME_FEATURE "metadata.name"

/* From the nodeSelector, nodeName and required node affinity of a pod's `spec`: the instance types that it accepts,
 * and a constraint for all that those do not say. */
void pod_write_placement(const struct value *spec, struct text *types, struct text *constraint, struct error *error);

/* `key=value` for a member of a map of labels, after a comma unless it is the first. */
void label_write(const struct value *label, struct text *out, struct error *error);

/* Lists of objects with key, value and effect; the second has an operator too. */
void taints_write(const struct value *taints, struct text *out, struct error *error);
void tolerations_write(const struct value *tolerations, struct text *out, struct error *error);

#endif
