/* Ruling out a search for victims from running totals. On a full cluster nearly every search would fail. */
#ifndef POLICY_QUOTA_PROSPECTS_H
#define POLICY_QUOTA_PROSPECTS_H

#include "policy/quota/victims.h"

/* Whether the team's own limit rules the request out, even without all its jobs that the request may evict. */
bool prospects_barred(const struct search *search);

/* False means that victims_find() would find none, nor for a request that is larger or of lower priority. */
bool prospects_exist(const struct search *search);

#endif
