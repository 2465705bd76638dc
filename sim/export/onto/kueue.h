/* What the two halves of the Kueue patcher share. */
#ifndef EXPORT_ONTO_KUEUE_H
#define EXPORT_ONTO_KUEUE_H

#include "export/onto/patcher.h"

/* Gives a ClusterQueue or Cohort the quotas and limits of the wanted team or cohort. */
void patch_kueue_quotas(struct patcher *patcher, struct site_value holder, const struct setting_change *change);

#endif
