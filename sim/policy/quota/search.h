/* What the two ways of choosing victims have in common. While they run, the request is on the books. */
#ifndef POLICY_QUOTA_SEARCH_H
#define POLICY_QUOTA_SEARCH_H

#include "policy/quota/victims.h"

/* A team that may lose jobs, without fair share. */
struct source {
    const struct member *team;
    const struct member *ancestor; /* the lowest that it shares with the preemptor */
    struct holding *first, *next;
    bool outranked;
};

/* A team or cohort that may lose jobs, with fair share. */
struct suspect {
    uint64_t search; /* the rest is valid only in this one */
    struct member *member;
    fair_share share;
    struct suspect *sibling;
    bool ours; /* the preemptor's team or a cohort above it */
    bool struck;
    struct holding *next, *set_aside; /* of a team */
    struct suspect *children;         /* of a cohort: those looked at so far, */
    uint32_t drawn;                   /* and how far down its ranked borrowers that is */
};

/* Each leaves the victims removed and returns true, or returns false with some still removed. */
bool search_by_priority(struct search *search);
bool search_by_share(struct search *search);

/* A team's first job that the request may evict, or the first from `holding` on; NULL if there is none. */
struct holding *search_first(const struct search *search, uint32_t team);
struct holding *search_next(const struct search *search, struct holding *holding);

/* Makes the job a victim. If the request then fits, drops the victims that are not needed and returns true. With
 * `within_quota`, the request must also stay within its team's own quota. */
bool search_take(struct search *search, struct holding *victim, bool within_quota);

/* Puts all victims back, and forgets them. */
void search_undo(struct search *search);

#endif
