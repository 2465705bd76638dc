/* Sorting a trace's requests into Kueue's classes of equivalent jobs. All return false when out of memory. */
#ifndef POLICY_QUOTA_CLASSES_H
#define POLICY_QUOTA_CLASSES_H

#include "policy/quota/state.h"

/* Needs the books' flavors. */
bool classes_form(struct quota_run *run);

/* With the books open, works out what each class asks for and until when it can be admitted. Leaves any hierarchy
 * loaded. */
bool classes_measure(struct quota_run *run);

#endif
