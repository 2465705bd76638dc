/* What a study says of prices: once for all its variants, and only to someone who asked about cost. */
#ifndef STUDY_PRICE_WARNINGS_H
#define STUDY_PRICE_WARNINGS_H

#include "base/names.h"
#include "model/variant.h"

/* Starts zeroed. */
struct price_audit {
    struct names unpriced;   /* types that some nodeset may use without a price */
    struct names in_dollars; /* types with the catalogue's price, where the scenario names another currency */
    bool asked;              /* set it if a goal or a report asks; a scenario that writes a price asks too */
    bool needs_spot_price, needs_price;
};

/* False when out of memory. */
bool price_audit_collect(struct price_audit *audit, const struct variant *variant);

/* Frees the audit. `warnings` may be NULL. */
void price_audit_finish(struct price_audit *audit, struct warnings *warnings);

#endif
