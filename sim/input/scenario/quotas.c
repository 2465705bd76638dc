/* A team's or cohort's quota lines and limits, as amounts. */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "input/scenario/value.h"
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

static bool read_amounts(struct resolver *resolver, const struct setting *line, const struct instance_type *type,
                         struct sim_amounts *out)
{
    struct written_amounts written;
    if (is_in_percent(line))
        return error_at(resolver->error, line->where,
                        "%s takes amounts such as 8 gpus; only quota.TYPE and borrow_limit take a percentage",
                        line->name);
    if (!ratio_parse(slice_of(line->text), type, kind_of(line) != LINE_QUOTA, line->where, &written, resolver->error))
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
    struct known_type *known = resolver_find_type(resolver, slice_of(line->argument), line->where);
    struct sim_amounts amounts;
    if (!known || resolver_use_type(resolver, known) == SIM_NONE)
        return false;
    if (kind_of(line) == LINE_QUOTA && is_in_percent(line))
        return read_share(resolver, line, add_quota(list, known->index, &(struct sim_amounts){0}));
    if (!read_amounts(resolver, line, &known->type, &amounts))
        return false;
    if (kind_of(line) == LINE_QUOTA) {
        add_quota(list, known->index, &amounts);
        return true;
    }
    struct quota *quota = list->quotas;
    while (quota < list->quotas + list->count && quota->type != known->index)
        quota++;
    if (quota == list->quotas + list->count) {
        if (list->is_team)
            return error_at(resolver->error, line->where, "%s limits a type that the team does not list; add quota.%s",
                            line->name, line->argument);
        add_quota(list, known->index, &(struct sim_amounts){0});
    }
    *(kind_of(line) == LINE_BORROW_LIMIT ? &quota->borrow_limit : &quota->lending_limit) = amounts;
    if (kind_of(line) == LINE_BORROW_LIMIT)
        quota->borrow_percent = -1;
    return true;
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
    for (uint32_t i = 0; team && i < list.count; i++) {
        if (team->strategy != STRATEGY_LEND_AND_BORROW) {
            list.quotas[i].borrow_limit = (struct sim_amounts){0};
            list.quotas[i].borrow_percent = -1;
        }
        if (team->strategy == STRATEGY_DONT_LEND)
            list.quotas[i].lending_limit = (struct sim_amounts){0};
    }
    out->quotas = list.quotas;
    out->quota_count = list.count;
    return true;
}
