/* A team's or cohort's quota lines and limits, as amounts. */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"
#include "model/ratio.h"

#include <math.h>
#include <string.h>

enum line_kind { LINE_QUOTA, LINE_BORROW_LIMIT, LINE_LENDING_LIMIT, LINE_OTHER };
enum { MOST_PERCENT = 1000000000 };

struct quota_list {
    struct quota *quotas;
    uint32_t count;
    int64_t percent; /* the borrow limit where there is no absolute one, in thousandths; or SIM_UNLIMITED */
    bool is_team;
};

static enum line_kind kind_of(const struct setting *setting)
{
    static const char *const KEYS[] = {"quota.*", "absolute_borrow_limit.*", "lending_limit.*"};
    for (size_t i = 0; setting->argument && i < COUNT_OF(KEYS); i++)
        if (strcmp(setting->key->name, KEYS[i]) == 0)
            return (enum line_kind)i;
    return LINE_OTHER;
}

static bool is_in_percent(const struct setting *setting)
{
    return setting->text[strlen(setting->text) - 1] == '%';
}

static bool read_share(struct resolver *resolver, const struct setting *line, struct quota *quota)
{
    const char *pointed;
    double percent;
    if (!decimal_comma_to_point(line, resolver->arena, &pointed, resolver->error))
        return false;
    if (!number_parse(slice_trim((struct slice){pointed, strlen(pointed) - 1}), &percent) || percent < 0 ||
        percent > 100)
        return error_at(resolver->error, line->where,
                        "%s \"%.200s\" is not one percentage of the fleet, from 0%% to 100%%", line->name, line->text);
    quota->is_share = true;
    quota->share = percent / 100;
    return true;
}

static bool read_percent(struct resolver *resolver, const struct setting *setting, int64_t *out)
{
    const char *pointed;
    if (!decimal_comma_to_point(setting, resolver->arena, &pointed, resolver->error))
        return false;
    struct slice text = slice_of(pointed);
    double percent;
    if (slice_is_word(text, "unlimited")) {
        *out = SIM_UNLIMITED;
        return true;
    }
    text.length -= text.text[text.length - 1] == '%';
    if (!number_parse(slice_trim(text), &percent) || percent < 0 || percent > MOST_PERCENT)
        return error_at(resolver->error, setting->where,
                        "borrow_limit \"%.200s\" is not a percentage from 0 to 1e9, or unlimited", setting->text);
    *out = llround(percent * SIM_WHOLE);
    return true;
}

/* A line's terms, with those of countable resources set apart. */
struct line_terms {
    const char *others;                      /* "" if there are none */
    int64_t countables[SIM_MOST_COUNTABLES]; /* below 0 where the line names none */
    bool has_countables;
};

static bool read_countable(struct resolver *resolver, const struct setting *line, struct slice term, int64_t *amount)
{
    const struct slice number = {term.text, strcspn(term.text, " \t")};
    if (*amount >= 0)
        return error_at(resolver->error, line->where, "\"%.*s\" gives an amount a second time; keep one",
                        SLICE_ARGUMENTS(term));
    if (kind_of(line) != LINE_QUOTA && slice_is_word(number, "unlimited")) {
        *amount = SIM_UNLIMITED;
        return true;
    }
    return (integer_parse(number, amount) && *amount >= 0 && *amount <= MOST_QUOTA) ||
           error_at(resolver->error, line->where, "\"%.*s\" must begin with a whole number from 0 to about 1e13",
                    SLICE_ARGUMENTS(term));
}

static bool sort_terms(struct resolver *resolver, const struct setting *line, struct line_terms *out)
{
    const struct countables *known = &resolver->variant->countables;
    const bool lifts_all = kind_of(line) != LINE_QUOTA && same_word(line->text, "unlimited");
    out->others = known->count ? "" : line->text;
    out->has_countables = false;
    for (uint32_t i = 0; i < known->count; i++)
        out->countables[i] = lifts_all ? SIM_UNLIMITED : -1;
    for (struct slice list = slice_of(line->text), term; known->count && slice_next(&list, ',', &term);) {
        const size_t blank = strcspn(term.text, " \t");
        const uint32_t countable =
            blank < term.length
                ? countables_find(known, slice_trim((struct slice){term.text + blank, term.length - blank}))
                : SIM_NONE;
        if (countable != SIM_NONE && !read_countable(resolver, line, term, &out->countables[countable]))
            return false;
        out->has_countables |= countable != SIM_NONE;
        if (countable == SIM_NONE && !(out->others = arena_printf(resolver->arena, "%s%s%.*s", out->others,
                                                                  out->others[0] ? ", " : "", SLICE_ARGUMENTS(term))))
            return error_no_memory(resolver->error);
    }
    return true;
}

static bool set_countables(struct resolver *resolver, const struct setting *line, const struct line_terms *terms,
                           const struct quota_list *list, struct quota *quota)
{
    const uint32_t count = resolver->variant->countables.count;
    if (!terms->has_countables && !quota->countables)
        return true;
    struct sim_countable_quota *own = resolver_array(resolver, count, sizeof *own);
    for (uint32_t i = 0; own && i < count; i++) {
        const int64_t amount = terms->countables[i];
        own[i] = quota->countables ? quota->countables[i]
                                   : (struct sim_countable_quota){0, SIM_UNLIMITED, SIM_UNLIMITED, false};
        if (amount < 0)
            continue;
        if (kind_of(line) == LINE_QUOTA)
            own[i] = (struct sim_countable_quota){amount, ratio_scale(amount, list->percent, WHOLE_PERCENT),
                                                  SIM_UNLIMITED, true};
        else if (list->is_team && !own[i].named && terms->has_countables)
            return error_at(resolver->error, line->where, "%s limits %s, which quota.%s does not name; add it there",
                            line->name, resolver->variant->countables.all[i].name, line->argument);
        else
            *(kind_of(line) == LINE_BORROW_LIMIT ? &own[i].borrow_limit : &own[i].lending_limit) = amount;
    }
    quota->countables = own;
    return own;
}

static bool read_amounts(struct resolver *resolver, const struct setting *line, const char *terms,
                         const struct instance_type *type, struct sim_amounts *out)
{
    struct written_amounts written;
    if (is_in_percent(line))
        return error_at(resolver->error, line->where,
                        "%s takes amounts such as 8 gpus; only quota.TYPE and borrow_limit take a percentage",
                        line->name);
    if (!ratio_parse(slice_of(terms), type, kind_of(line) != LINE_QUOTA, line->where, &written, resolver->error))
        return false;
    *out = ratio_fill(&written, type);
    const struct sim_amounts by_instances = ratio_fill(&(struct written_amounts){.instances = written.instances}, type);
    if (written.instances_given && memcmp(out, &by_instances, sizeof *out) != 0)
        warn_at(resolver->warnings, line->where, "%s gives instances and other amounts that differ; those count",
                line->name);
    return true;
}

static struct quota *add_quota(struct quota_list *list, uint32_t type, const struct sim_amounts *nominal)
{
    struct quota *quota = &list->quotas[list->count++];
    *quota = (struct quota){.type = type, .nominal = *nominal, .borrow_percent = list->percent};
    for (int resource = 0; resource < SIM_RESOURCES; resource++) {
        quota->borrow_limit.of[resource] = ratio_scale(nominal->of[resource], list->percent, WHOLE_PERCENT);
        quota->lending_limit.of[resource] = SIM_UNLIMITED;
    }
    return quota;
}

static bool add_line(struct resolver *resolver, const struct setting *line, struct quota_list *list)
{
    struct known_type *known = resolver_find_quota_type(resolver, slice_of(line->argument), line->where);
    struct line_terms terms;
    struct sim_amounts amounts;
    if (!known || resolver_use_type(resolver, known) == SIM_NONE)
        return false;
    if (kind_of(line) == LINE_QUOTA && is_in_percent(line))
        return read_share(resolver, line, add_quota(list, known->index, &(struct sim_amounts){0}));
    if (!sort_terms(resolver, line, &terms) || !read_amounts(resolver, line, terms.others, &known->type, &amounts))
        return false;
    if (kind_of(line) == LINE_QUOTA)
        return set_countables(resolver, line, &terms, list, add_quota(list, known->index, &amounts));
    struct quota *quota = list->quotas;
    while (quota < list->quotas + list->count && quota->type != known->index)
        quota++;
    if (quota == list->quotas + list->count) {
        if (list->is_team)
            return error_at(resolver->error, line->where, "%s limits a type that the team does not list; add quota.%s",
                            line->name, line->argument);
        add_quota(list, known->index, &(struct sim_amounts){0});
    }
    if (terms.others[0])
        *(kind_of(line) == LINE_BORROW_LIMIT ? &quota->borrow_limit : &quota->lending_limit) = amounts;
    if (terms.others[0] && kind_of(line) == LINE_BORROW_LIMIT)
        quota->borrow_percent = -1;
    return set_countables(resolver, line, &terms, list, quota);
}

static bool add_lines(struct resolver *resolver, const struct section *section, bool limits, struct quota_list *list)
{
    for (uint32_t i = 0; i < section->setting_count; i++) {
        const enum line_kind kind = kind_of(&section->settings[i]);
        if (kind != LINE_OTHER && (kind != LINE_QUOTA) == limits && !add_line(resolver, &section->settings[i], list))
            return false;
    }
    return true;
}

static bool apply_strategy(struct resolver *resolver, enum sharing_strategy strategy, struct quota *quota)
{
    if (strategy == STRATEGY_LEND_AND_BORROW)
        return true;
    quota->borrow_limit = (struct sim_amounts){0};
    quota->borrow_percent = -1;
    if (strategy == STRATEGY_DONT_LEND)
        quota->lending_limit = (struct sim_amounts){0};
    if (!quota->countables)
        return true;
    const uint32_t count = resolver->variant->countables.count;
    struct sim_countable_quota *own = arena_copy(resolver->arena, quota->countables, count, sizeof *own);
    for (uint32_t i = 0; own && i < count; i++) {
        own[i].borrow_limit = 0;
        own[i].lending_limit = strategy == STRATEGY_DONT_LEND ? 0 : own[i].lending_limit;
    }
    quota->countables = own;
    return own || error_no_memory(resolver->error);
}

bool resolve_quotas(struct resolver *resolver, const struct section *section, const struct team *team,
                    struct quota_holder *out)
{
    size_t lines = 0;
    for (uint32_t i = 0; i < section->setting_count; i++)
        lines += kind_of(&section->settings[i]) != LINE_OTHER;
    struct quota_list list = {
        .quotas = resolver_array(resolver, lines, sizeof *list.quotas), .percent = SIM_UNLIMITED, .is_team = team};
    if (!list.quotas || (team && !read_percent(resolver, section_setting(section, "borrow_limit"), &list.percent)) ||
        !add_lines(resolver, section, false, &list) || !add_lines(resolver, section, true, &list))
        return false;
    for (uint32_t i = 0; team && i < list.count; i++)
        if (!apply_strategy(resolver, team->strategy, &list.quotas[i]))
            return false;
    out->quotas = list.quotas;
    out->quota_count = list.count;
    return true;
}
