#include "export/changes.h"

#include "export/slurm.h"
#include "model/ratio.h"

#include <string.h>

struct variant_pair {
    const struct variant *before, *after;
    struct setting_changes *out;
    struct exporter speller; /* writes Slurm's values in their one spelling */
    struct names teams_before, teams_after;
};

const struct quota *holder_quota_on(const struct variant *variant, const struct quota_holder *holder, const char *type)
{
    for (uint32_t i = 0; holder && i < holder->quota_count; i++)
        if (strcmp(variant->types[holder->quotas[i].type].name, type) == 0)
            return &holder->quotas[i];
    return NULL;
}

bool quota_is_held(const struct variant *variant, const char *type, uint32_t resource)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    for (uint32_t i = 0; i < hierarchy->team_count + hierarchy->cohort_count; i++) {
        const struct quota *quota = holder_quota_on(
            variant,
            i < hierarchy->team_count ? &hierarchy->teams[i].holder : &hierarchy->cohorts[i - hierarchy->team_count],
            type);
        if (quota && quota->nominal.of[resource])
            return true;
    }
    return false;
}

/* A team lends at most its quota, while a cohort also lends that of its members. */
static int64_t most_lent(const struct quota *quota, uint32_t resource, bool is_team)
{
    const int64_t limit = quota->lending_limit.of[resource];
    return is_team && limit > quota->nominal.of[resource] ? quota->nominal.of[resource] : limit;
}

struct sim_countable_quota quota_of_countable(const struct variant *variant, const struct quota *quota,
                                              const char *name)
{
    const uint32_t countable =
        quota && quota->countables ? countables_find(&variant->countables, slice_of(name)) : SIM_NONE;
    return countable != SIM_NONE
               ? quota->countables[countable]
               : (struct sim_countable_quota){.borrow_limit = SIM_UNLIMITED, .lending_limit = SIM_UNLIMITED};
}

/* Whether `other` has each countable that `quota` names, on the same terms. */
static bool has_countables_of(const struct variant *variant, const struct quota *quota,
                              const struct variant *other_variant, const struct quota *other, bool shares)
{
    for (uint32_t i = 0; quota->countables && i < variant->countables.count; i++) {
        const struct sim_countable_quota a = quota->countables[i],
                                         b = quota_of_countable(other_variant, other, variant->countables.all[i].name);
        const bool lend_alike =
            a.lending_limit == b.lending_limit || (a.lending_limit >= a.nominal && b.lending_limit >= b.nominal);
        if (a.named &&
            (!b.named || a.nominal != b.nominal || (shares && (a.borrow_limit != b.borrow_limit || !lend_alike))))
            return false;
    }
    return true;
}

static bool same_amounts(const struct variant_pair *pair, const struct setting_change *change)
{
    const struct quota_holder *before = change->before.holder, *after = change->after.holder;
    const bool shares = before->cohort != SIM_NONE && after->cohort != SIM_NONE;
    const bool is_team = strcmp(change->kind, "team") == 0;
    if (before->quota_count != after->quota_count)
        return false;
    for (uint32_t i = 0; i < after->quota_count; i++) {
        const char *type = pair->after->types[after->quotas[i].type].name;
        const struct quota *was = holder_quota_on(pair->before, before, type), *is = &after->quotas[i];
        if (!was || (is_team && was != &before->quotas[i]) ||
            !(pair->out->spares_countables || has_countables_of(pair->before, was, pair->after, is, shares)) ||
            !has_countables_of(pair->after, is, pair->before, was, shares))
            return false;
        for (uint32_t resource = 0; resource < SIM_RESOURCES; resource++) {
            const bool limits_differ = was->borrow_limit.of[resource] != is->borrow_limit.of[resource] ||
                                       most_lent(was, resource, is_team) != most_lent(is, resource, is_team);
            if (was->nominal.of[resource] != is->nominal.of[resource] ||
                (shares && limits_differ && quota_is_held(pair->after, type, resource)))
                return false;
        }
    }
    return true;
}

static bool has_item(const char *list, struct slice wanted)
{
    for (struct slice rest = slice_of(list), item; slice_next(&rest, ',', &item);)
        if (item.length == wanted.length && memcmp(item.text, wanted.text, item.length) == 0)
            return true;
    return false;
}

static bool is_subset(const char *list, const char *other)
{
    for (struct slice rest = slice_of(list), item; slice_next(&rest, ',', &item);)
        if (!has_item(other, item))
            return false;
    return true;
}

/* "" for a value that means the same as no value. */
static const char *in_slurm_spelling(struct variant_pair *pair, const struct variant *variant,
                                     const struct spelling *spelling, const struct setting *setting)
{
    pair->speller.variant = variant;
    if (!setting && strcmp(spelling->kind, "partition") == 0 && spelling->form == FORM_PREEMPT_MODE)
        setting = section_setting(settings_section(&variant->settings, "slurm", NULL), "PreemptMode");
    const char *text = setting ? slurm_value(&pair->speller, spelling, setting) : "";
    return same_word(text, "UNLIMITED") || strcmp(text, "cluster") == 0 ? "" : text;
}

static bool same_setting(struct variant_pair *pair, const struct setting_change *change)
{
    const struct setting *before = change->before.setting, *after = change->after.setting;
    if (before && after && (before->number == after->number || strcmp(before->text, after->text) == 0))
        return true;
    if (is_scheduler_parameter(change->kind, change->key)) {
        const char *was = slurm_scheduler_parameters(&pair->speller, change->before.section);
        const char *is = slurm_scheduler_parameters(&pair->speller, change->after.section);
        return is_subset(was, is) && is_subset(is, was);
    }
    const struct spelling *spelling = slurm_spelling_of(change->kind, after ? after : before);
    if (!spelling)
        return before && after && strcmp(change->key, "priority_classes") == 0 &&
               is_subset(before->text, after->text) && is_subset(after->text, before->text);
    /* A note means that a value was rounded, which may hide a difference. */
    text_clear(&pair->speller.out->notes);
    const char *was = in_slurm_spelling(pair, pair->before, spelling, before);
    const char *is = in_slurm_spelling(pair, pair->after, spelling, after);
    return !pair->speller.out->notes.bytes.count && is_subset(was, is) && is_subset(is, was);
}

static void add_change(struct variant_pair *pair, struct setting_change change)
{
    change.path = arena_printf(&pair->out->arena, "%s%s%s%s%s", change.kind, change.name ? "." : "",
                               change.name ? change.name : "", change.key ? "." : "", change.key ? change.key : "");
    pair->speller.failed |= !change.path || !VECTOR_PUSH(pair->out->all, change);
}

static void compare_key(struct variant_pair *pair, struct setting_change change, const struct setting *setting,
                        bool amounts_differ)
{
    /* These describe the jobs, and are no settings of a cluster. */
    if (strcmp(change.kind, "team") == 0 && option_listed("demand, jobs_like", setting->name))
        return;
    change.key = setting->name;
    change.before.setting = section_setting(change.before.section, change.key);
    change.after.setting = section_setting(change.after.section, change.key);
    change.before.text = change.before.setting ? change.before.setting->text : NULL;
    change.after.text = change.after.setting ? change.after.setting->text : NULL;
    change.is_amount =
        change.after.holder &&
        option_listed("quota.*, strategy, borrow_limit, absolute_borrow_limit.*, lending_limit.*", setting->key->name);
    if (strcmp(change.kind, "scheduler") == 0 && strcmp(change.key, "policy") == 0) {
        change.before.text = pair->before->policy->name;
        change.after.text = pair->after->policy->name;
        if (strcmp(change.before.text, change.after.text) != 0)
            add_change(pair, change);
    } else if ((amounts_differ || !change.is_amount) && !same_setting(pair, &change)) {
        add_change(pair, change);
    }
}

static const char *describe_quotas(struct variant_pair *pair, const struct variant *variant,
                                   const struct quota_holder *holder)
{
    struct text text = {0};
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        const struct instance_type *type = &variant->types[holder->quotas[i].type];
        text_printf(&text, "%s%s: ", i ? "; " : "", type->name);
        amounts_write(&text, &holder->quotas[i].nominal, type);
        countables_write_quota(&text, &variant->countables, holder->quotas[i].countables);
    }
    const char *kept = arena_string(&pair->out->arena, text_string(&text));
    pair->speller.failed |= text.failed || !kept;
    text_free(&text);
    return kept;
}

static void compare_keys(struct variant_pair *pair, struct setting_change change)
{
    const struct section *before = change.before.section, *after = change.after.section;
    const bool amounts_differ = change.before.holder && change.after.holder && !same_amounts(pair, &change);
    const size_t first = pair->out->all.count;
    for (uint32_t i = 0; i < after->setting_count; i++)
        compare_key(pair, change, &after->settings[i], amounts_differ);
    for (uint32_t i = 0; i < before->setting_count; i++)
        if (!section_setting(after, before->settings[i].name))
            compare_key(pair, change, &before->settings[i], amounts_differ);
    for (size_t i = first; i < pair->out->all.count; i++)
        if (pair->out->all.items[i].is_amount)
            return;
    if (!amounts_differ)
        return;
    /* The same lines stand in another order, or are on a type of another size. */
    change.key = "quota";
    change.is_amount = true;
    change.before.text = describe_quotas(pair, pair->before, change.before.holder);
    change.after.text = describe_quotas(pair, pair->after, change.after.holder);
    add_change(pair, change);
}

static struct change_side side_of(const struct variant *variant, const struct names *teams, const struct section *like)
{
    struct change_side side = {.section = settings_section(&variant->settings, like->kind, like->name)};
    const struct hierarchy *hierarchy = &variant->hierarchy;
    const uint32_t team =
        side.section && strcmp(like->kind, "team") == 0 ? names_find(teams, like->name, strlen(like->name)) : NO_NAME;
    if (team != NO_NAME)
        side.holder = &hierarchy->teams[team].holder;
    for (uint32_t i = 0; side.section && strcmp(like->kind, "cohort") == 0 && i < hierarchy->cohort_count; i++)
        if (strcmp(hierarchy->cohorts[i].name, like->name) == 0)
            side.holder = &hierarchy->cohorts[i];
    return side;
}

static void compare_section(struct variant_pair *pair, const struct section *section)
{
    const struct setting_change change = {.kind = section->kind,
                                          .name = section->name,
                                          .before = side_of(pair->before, &pair->teams_before, section),
                                          .after = side_of(pair->after, &pair->teams_after, section)};
    if (option_listed("scenario, trace, workload, rule", section->kind))
        return;
    if (change.before.section && change.after.section)
        compare_keys(pair, change);
    else
        add_change(pair, change);
}

static bool index_teams(const struct hierarchy *hierarchy, struct names *out)
{
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        if (names_intern(out, hierarchy->teams[i].holder.name, strlen(hierarchy->teams[i].holder.name)) == NO_NAME)
            return false;
    return true;
}

bool changes_find(const struct variant *before, const struct variant *after, struct setting_changes *out)
{
    struct exported scratch = {0};
    struct variant_pair pair = {.before = before, .after = after, .out = out, .speller = {.out = &scratch}};
    pair.speller.failed =
        !index_teams(&before->hierarchy, &pair.teams_before) || !index_teams(&after->hierarchy, &pair.teams_after);
    for (uint32_t i = 0; !pair.speller.failed && i < after->settings.section_count; i++)
        compare_section(&pair, &after->settings.sections[i]);
    for (uint32_t i = 0; !pair.speller.failed && i < before->settings.section_count; i++) {
        const struct section *section = &before->settings.sections[i];
        if (!settings_section(&after->settings, section->kind, section->name))
            compare_section(&pair, section);
    }
    names_free(&pair.teams_before);
    names_free(&pair.teams_after);
    exporter_free(&pair.speller);
    exported_free(&scratch);
    return !pair.speller.failed;
}

void changes_free(struct setting_changes *changes)
{
    VECTOR_FREE(changes->all);
    arena_free(&changes->arena);
}
