/* Giving a variant's settings their meaning. Each step fills in its part of the variant, or sets the error. */
#ifndef INPUT_SCENARIO_RESOLVER_H
#define INPUT_SCENARIO_RESOLVER_H

#include "input/scenario/draft.h"
#include "model/catalogue.h"
#include "model/trace.h"
#include "model/variant.h"

/* An instance type that the variant could use: a catalogue entry, an [instance] section, or both. */
struct known_type {
    struct instance_type type;
    const char *provider; /* NULL if the catalogue lacks it */
    const char *architecture;
    uint32_t index; /* among the variant's types; SIM_NONE until something uses it */
};

struct resolver {
    struct variant *variant;
    struct arena *arena; /* the variant's */
    struct warnings *warnings;
    struct error *error;

    struct names type_names;
    VECTOR(struct known_type *) known_types; /* by type_names */
    bool knows_all_types;
    VECTOR(struct instance_type) types;
    struct names flavor_names;
    VECTOR(struct known_type *) flavors; /* by flavor_names */

    struct names cohort_names; /* with the hierarchy's indices */

    uint32_t *first_node;  /* by nodeset, and then the number of nodes */
    uint32_t *named_nodes; /* by nodeset: how many names its `hosts` gives */
    struct names host_names;
    VECTOR(uint32_t) host_nodes; /* by host name; SIM_NONE if its nodeset has too few nodes */
    uint64_t hosts_listed;
};

/* Zeroed items in the variant's arena, or NULL with the error set. */
void *resolver_array(struct resolver *resolver, size_t count, size_t size);

/* The position of the named section among those of its kind, by name. Otherwise SIM_NONE, and the error blames
 * `from`. */
uint32_t resolver_reference(struct resolver *resolver, const char *kind, struct slice name, const struct setting *from);

/* Takes the next item that is not empty off a list with commas, and counts such items. */
bool list_next(struct slice *list, struct slice *item);
size_t list_length(const char *list);

/* instances.c */
bool resolve_instances(struct resolver *resolver);
struct known_type *resolver_find_type(struct resolver *resolver, struct slice name, struct where where);
bool resolver_know_all_types(struct resolver *resolver);
uint32_t resolver_use_type(struct resolver *resolver, struct known_type *known); /* SIM_NONE on failure */

/* flavors.c: the first comes after the nodesets. The second finds a flavor, or else an instance type. */
bool resolve_flavors(struct resolver *resolver);
struct known_type *resolver_find_quota_type(struct resolver *resolver, struct slice name, struct where where);

/* countables.c: the first comes before the nodesets. */
bool resolve_countables(struct resolver *resolver);
bool resolve_node_countables(struct resolver *resolver, const struct section *nodeset, struct nodeset_type *listed);

/* supply.c */
bool resolve_supply(struct resolver *resolver, const struct setting *available, struct supply *out);

/* selection.c: the types of `listed`, or with NULL of all that are known, that pass the section's filters. */
bool resolve_selection(struct resolver *resolver, const struct section *section, const struct setting *listed,
                       enum market market, struct nodeset_type **types, uint32_t *count);

/* nodesets.c, partitions.c */
bool resolve_computes(struct resolver *resolver);
bool resolve_nodesets(struct resolver *resolver);
bool resolve_partitions(struct resolver *resolver);

/* topology.c: the nodesets' levels and the variant's domains, and a check of a team's span_speed against them. */
bool resolve_topology(struct resolver *resolver, const struct section *const *sections, struct nodeset *nodesets);
bool resolve_span_speed(struct resolver *resolver, const struct setting *setting);

/* hierarchy.c. The last two resolve a section whose cohort or parent is already among cohort_names. */
bool resolve_hierarchy(struct resolver *resolver);
bool resolve_team(struct resolver *resolver, const struct section *section, struct team *out);
bool resolve_cohort(struct resolver *resolver, const struct section *section, struct quota_holder *out);

/* quotas.c: a team's quotas, or with no `team`, a cohort's. */
bool resolve_quotas(struct resolver *resolver, const struct section *section, const struct team *team,
                    struct quota_holder *out);

/* hosts.c. The first comes after the nodesets. A list's ranges ascend and are apart; NULL on failure. */
bool resolve_hosts(struct resolver *resolver);
const struct host_range *resolve_host_list(struct resolver *resolver, const struct setting *setting, uint32_t *count);

/* times.c: a setting that may be a date; and, once the trace is known, one such time and all of the variant's. */
bool resolve_time(struct resolver *resolver, const struct setting *setting, struct written_time *out);
bool time_in_run(struct written_time written, const struct trace *trace, sim_time *out, struct error *error);
bool resolve_dates(struct variant *variant, const struct trace *trace, struct error *error);

/* service.c: `compute` is the one that a nodeset uses, or NULL. The second is for when the trace is known. */
bool resolve_service(struct resolver *resolver, const struct section *section, const struct compute *compute,
                     struct service *out);
bool place_services(struct variant *variant, const struct trace *trace, struct error *error);

/* shares.c: quotas in percent. The first comes after all else, and the second once all times are known. */
bool resolve_shares(struct resolver *resolver);
bool place_shares(struct variant *variant, struct error *error);

/* reservations.c */
bool resolve_reservations(struct resolver *resolver);

/* events.c: applies each event to the draft in turn. */
bool resolve_events(struct resolver *resolver, struct draft *draft);

/* resolver.c: all of the above, into a variant that has its name and is the draft's arena. */
bool resolve_variant(struct variant *variant, struct draft *draft, struct warnings *warnings, struct error *error);

#endif
