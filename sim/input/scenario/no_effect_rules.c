/* When a key has no effect. A new key gets a row in RULES. A policy's own keys need none for other policies. */
#include "input/scenario/no_effect.h"

#include "input/scenario/scenario_private.h"

#include <string.h>

struct key_in_context {
    const struct variant *variant;
    const struct section *section;
};

static bool is_set_to(const struct section *section, const char *key, const char *value)
{
    const char *text = section_text(section, key);
    return text && same_word(text, value);
}

static double scheduler_number(struct key_in_context key, const char *name)
{
    return section_number(settings_section(&key.variant->settings, "scheduler", NULL), name);
}

/* Of the lines such as quota.TYPE, where `row` is "quota.*". */
static uint32_t count_lines(const struct section *section, const char *row)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < section->setting_count; i++)
        count += strcmp(section->settings[i].key->name, row) == 0;
    return count;
}

static bool ignores_quotas(struct key_in_context key)
{
    return !key.variant->uses_quotas;
}

/* Under any policy, bills may go by quota. */
static bool has_no_use_for_quotas(struct key_in_context key)
{
    return ignores_quotas(key) && key.variant->chargeback == CHARGE_BY_USE;
}

static bool nobody_has_quota(struct key_in_context key)
{
    const struct variant *variant = key.variant;
    const struct hierarchy *last =
        variant->change_count ? &variant->changes[variant->change_count - 1].hierarchy : &variant->hierarchy;
    for (uint32_t team = 0; team < last->team_count; team++)
        if (last->teams[team].holder.quota_count)
            return false;
    return true;
}

static bool does_not_borrow(struct key_in_context key)
{
    return !is_set_to(key.section, "strategy", "lend_and_borrow");
}

static bool does_not_lend(struct key_in_context key)
{
    return is_set_to(key.section, "strategy", "dont_lend");
}

static bool stands_alone(struct key_in_context key)
{
    return is_set_to(key.section, "cohort", "none") && !key.variant->idle_resource_sharing;
}

static bool has_only_absolute_limits(struct key_in_context key)
{
    const uint32_t limits = count_lines(key.section, "absolute_borrow_limit.*");
    return limits && limits == count_lines(key.section, "quota.*");
}

static bool lists_one_type(struct key_in_context key)
{
    return count_lines(key.section, "quota.*") == 1;
}

static bool fair_share_is_off(struct key_in_context key)
{
    return key.variant->uses_quotas && scheduler_number(key, "fair_share") == 0;
}

static bool fair_share_is_on(struct key_in_context key)
{
    return scheduler_number(key, "fair_share") > 0;
}

static bool forgets_usage(struct key_in_context key)
{
    return scheduler_number(key, "usage_half_life") == 0;
}

static bool has_order_plugin(struct key_in_context key)
{
    return key.variant->order;
}

static bool is_not_weighted(struct key_in_context key)
{
    return (has_order_plugin(key) || !is_set_to(key.section, "order", "weighted")) &&
           !is_set_to(key.section, "backfill_order", "weighted");
}

static bool ignores_past_use(struct key_in_context key)
{
    return scheduler_number(key, "past_use_weight") == 0;
}

static const struct nodeset *nodeset_of(struct key_in_context key)
{
    const struct nodeset *nodeset = key.variant->nodesets;
    while (strcmp(nodeset->name, key.section->name) != 0)
        nodeset++;
    return nodeset;
}

static bool has_no_dynamic_nodes(struct key_in_context key)
{
    return section_number(key.section, "max_dynamic_node_count") == 0;
}

static bool has_no_static_nodes(struct key_in_context key)
{
    return section_number(key.section, "static_node_count") == 0;
}

static bool has_no_fallback(struct key_in_context key)
{
    return nodeset_of(key)->type_count == 1;
}

static bool is_not_spot(struct key_in_context key)
{
    return nodeset_of(key)->market != MARKET_SPOT;
}

static bool never_fails(struct key_in_context key)
{
    return section_duration(key.section, "mtbf") == SIM_NEVER;
}

/* A nodeset that has only filters weighs every type, also those that it then passes over. */
static bool is_unused_type(struct key_in_context key)
{
    const struct variant *variant = key.variant;
    for (uint32_t i = 0; i < variant->type_count; i++)
        if (strcmp(variant->types[i].name, key.section->name) == 0)
            return false;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        if (variant->nodesets[i].compute == SIM_NONE &&
            !section_setting(settings_section(&variant->settings, "nodeset", variant->nodesets[i].name),
                             "instance_types"))
            return false;
    return true;
}

static bool is_not_shaken(struct key_in_context key)
{
    return !is_set_to(key.section, "resample", "shake");
}

/* The first row that holds gives the reason. */
static const struct {
    const char *kinds, *keys; /* with commas between, as the key table spells them; no keys stands for all */
    bool (*holds)(struct key_in_context key);
    const char *reason; /* and after a semicolon, the remedy */
} RULES[] = {
    {"team, cohort", "quota.*", has_no_use_for_quotas,
     "the policy does not decide by quotas; set [scheduler] policy = quota"},
    {"scenario", "chargeback", nobody_has_quota,
     "no team has a quota, so the bills go by use; add quota.TYPE to the teams"},
    {"team, cohort", "strategy, borrow_limit, absolute_borrow_limit.*, lending_limit.*, cohort", ignores_quotas,
     "the policy does not decide by quotas; set [scheduler] policy = quota"},
    {"scheduler", "idle_resource_sharing", ignores_quotas,
     "the policy does not decide by quotas; set [scheduler] policy = quota"},
    {"scheduler", "order", has_order_plugin, "order_plugin replaces it; remove one of the two"},
    {"scheduler", "age_weight, size_weight, expansion_weight, past_use_weight, past_use_half_life", is_not_weighted,
     "the queue is not in the weighted order; set order = weighted"},
    {"scheduler", "past_use_half_life", ignores_past_use, "past use has no weight; set past_use_weight"},
    {"team", "borrow_limit, absolute_borrow_limit.*", does_not_borrow,
     "the team's strategy lets it borrow nothing; set strategy = lend_and_borrow"},
    {"team", "lending_limit.*", does_not_lend, "the team's strategy is dont_lend; set strategy = lend"},
    {"team", "borrow_limit, absolute_borrow_limit.*, lending_limit.*", stands_alone,
     "the team is in no cohort, so it shares with nobody; give it a cohort"},
    {"team", "borrow_limit", has_only_absolute_limits,
     "absolute_borrow_limit replaces it on every type of the team; change absolute_borrow_limit.TYPE, or remove that "
     "key by giving it an empty value"},
    {"team", "when_can_borrow, when_can_preempt", lists_one_type,
     "the team has quota on one type only, so there is no next type to try; give it quota on another"},
    {"team, cohort, scheduler", "fair_share_weight, usage_half_life", fair_share_is_off,
     "fair share is off; set [scheduler] fair_share = enabled"},
    {"team", "borrow_within_cohort", fair_share_is_on,
     "with fair share, the shares decide whom a borrower may evict; set [scheduler] fair_share = disabled"},
    {"flavor", "instance_types, features, taints", ignores_quotas,
     "the policy does not decide by quotas; set [scheduler] policy = quota"},
    {"instance", NULL, is_unused_type, "no nodeset or quota names this type; list it in a nodeset's instance_types"},
    {"instance", "usage_weight", forgets_usage, "past use does not count; set [scheduler] usage_half_life"},
    {"nodeset", "idle_timeout, standby_node_count", has_no_dynamic_nodes,
     "the nodeset has only static nodes; give it a max_dynamic_node_count"},
    {"nodeset", "term", has_no_static_nodes,
     "a term pays for static nodes, and the nodeset has none; give it a static_node_count"},
    {"nodeset", "fallback_wait, move_back", has_no_fallback,
     "the nodeset has one instance type; list another in instance_types"},
    {"nodeset", "spot_notice, spot_lifetime", is_not_spot, "these are not spot nodes; set market = spot"},
    {"nodeset", "repair_time", never_fails, "the nodes never fail; set mtbf"},
    {"trace", "shake", is_not_shaken, "arrivals are not shaken; set resample = shake"},
};

static bool is_of_other_policy(const struct key_table *table, const struct variant *variant, const struct sim_key *key)
{
    if (policy_brings_key(variant->policy, key))
        return false;
    for (size_t i = 0; i < table->policies.count; i++)
        if (policy_brings_key(table->policies.items[i], key))
            return true;
    return false;
}

const char *why_no_effect(const struct scenario *scenario, const struct variant *variant, const struct section *section,
                          const struct setting *setting)
{
    if (setting->key->fallback && strcmp(setting->text, setting->key->fallback) == 0)
        return NULL;
    if (is_of_other_policy(&scenario->table, variant, setting->key))
        return "only another policy reads this; set [scheduler] policy to one that `simcluster keys` names for it";
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        if (option_listed(RULES[i].kinds, section->kind) &&
            (!RULES[i].keys || option_listed(RULES[i].keys, setting->key->name)) &&
            RULES[i].holds((struct key_in_context){variant, section}))
            return RULES[i].reason;
    return NULL;
}

static bool some_team_lists(const struct variant *variant, const struct hierarchy *hierarchy,
                            const struct nodeset *nodeset, uint32_t position)
{
    for (uint32_t team = 0; team < hierarchy->team_count; team++)
        for (uint32_t i = 0; i < hierarchy->teams[team].holder.quota_count; i++)
            if (type_covers(variant->types, hierarchy->teams[team].holder.quotas[i].type, nodeset, position))
                return true;
    return false;
}

static bool is_always(const struct supply *supply, uint32_t count)
{
    for (uint32_t i = 0; i < supply->step_count; i++)
        if (supply->steps[i].count != count)
            return false;
    return count == SIM_NONE ? !supply->mean_gap : supply->step_count && !supply->steps[0].from;
}

const char *why_never_used(const struct variant *variant, const struct nodeset *nodeset, uint32_t position)
{
    const uint32_t type = nodeset->types[position].type;
    bool has_quota = !variant->uses_quotas || some_team_lists(variant, &variant->hierarchy, nodeset, position);
    for (uint32_t i = 0; !has_quota && i < variant->change_count; i++)
        has_quota = some_team_lists(variant, &variant->changes[i].hierarchy, nodeset, position);
    if (!has_quota)
        return "no team has quota on it, and a job runs only on a type that its team lists; add quota.TYPE to a team";
    if (is_always(&variant->types[type].supply, 0))
        return "none is ever available; raise `available` in its [instance] section";
    for (uint32_t earlier = 0; !nodeset->dynamic_count && earlier < position; earlier++)
        if (is_always(&variant->types[nodeset->types[earlier].type].supply, SIM_NONE))
            return "all nodes are static, and an earlier type never runs out; set `available` in that type's "
                   "[instance] section";
    return NULL;
}
