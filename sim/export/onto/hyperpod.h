/* What the two halves of the HyperPod patcher share. */
#ifndef EXPORT_ONTO_HYPERPOD_H
#define EXPORT_ONTO_HYPERPOD_H

#include "export/onto/patcher.h"

/* Gives a compute quota the wanted team's amounts, strategy and borrow limits. */
void patch_hyperpod_amounts(struct patcher *patcher, struct site_value quota, const struct setting_change *change);

#endif
