#include "policy/slurm/accounts.h"

#include "base/text.h"
#include "policy/slurm/qos.h"

#include <math.h>
#include <string.h>

struct account_builder {
    struct account_tree *tree;
    struct sim *sim;
    const struct slurm_config *config;
    struct names teams; /* by team */

    struct names members;   /* of an account's index and a user's name */
    VECTOR(uint32_t) users; /* by member */
    struct text key;
};

static bool out_of_memory(struct account_builder *builder)
{
    sim_out_of_memory(builder->sim);
    return false;
}

/* SIM_NONE on failure. */
static uint32_t add(struct account_builder *builder, const char *name, uint32_t parent, bool is_user)
{
    const struct association association = {.name = name,
                                            .is_user = is_user,
                                            .parent = parent,
                                            .team = SIM_NONE,
                                            .user = SIM_NONE,
                                            .default_qos = SIM_NONE,
                                            .shares = 1,
                                            .priority = NAN};
    if (!VECTOR_PUSH(builder->tree->all, association)) {
        out_of_memory(builder);
        return SIM_NONE;
    }
    builder->tree->user_count += is_user;
    return (uint32_t)builder->tree->all.count - 1;
}

/* Finds or adds a user in an account. SIM_NONE on failure. */
static uint32_t user_in(struct account_builder *builder, uint32_t account, const char *name)
{
    text_clear(&builder->key);
    text_append(&builder->key, (const char *)&account, sizeof account);
    text_append(&builder->key, name, strlen(name));
    const uint32_t member = builder->key.failed ? NO_NAME
                                                : names_intern(&builder->members, text_string(&builder->key),
                                                               sizeof account + strlen(name));
    if (member == NO_NAME ||
        (member == builder->users.count && !VECTOR_PUSH(builder->users, add(builder, name, account, true)))) {
        out_of_memory(builder);
        return SIM_NONE;
    }
    return builder->users.items[member];
}

static bool add_accounts(struct account_builder *builder)
{
    struct sim *sim = builder->sim;
    const uint32_t team_count = sim_team_count(sim);
    uint32_t *of_team = builder->tree->of_team = sim_allocate(sim, team_count, sizeof *of_team);

    if (!of_team || add(builder, "root", SIM_NONE, false) == SIM_NONE ||
        user_in(builder, ROOT_ACCOUNT, "root") == SIM_NONE)
        return false;
    for (uint32_t team = 0; team < team_count; team++) {
        const char *name = sim_team_name(sim, team);
        of_team[team] = strcmp(name, "root") == 0 ? ROOT_ACCOUNT : add(builder, name, ROOT_ACCOUNT, false);
        if (of_team[team] == SIM_NONE || names_intern(&builder->teams, name, strlen(name)) == NO_NAME)
            return out_of_memory(builder);
    }

    return true;
}

static bool set_parent(struct account_builder *builder, struct slurm_section section, uint32_t account,
                       const char *name)
{
    if (strcmp(name, "root") == 0)
        return true;
    const uint32_t team = names_find(&builder->teams, name, strlen(name));
    if (team != NO_NAME && account != ROOT_ACCOUNT) {
        builder->tree->all.items[account].parent = builder->tree->of_team[team];
        return true;
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < builder->teams.texts.count; i++)
        suggestion_offer(&suggestion, builder->teams.texts.items[i]);
    if (account == ROOT_ACCOUNT)
        sim_refuse_setting(AT_SECTION(section), "parent",
                           "parent: root is the top account, so a parent would make a cycle");
    else if (suggestion.nearest)
        sim_refuse_setting(AT_SECTION(section), "parent", "parent: there is no team \"%s\"; did you mean %s?", name,
                           suggestion.nearest);
    else
        sim_refuse_setting(AT_SECTION(section), "parent", "parent: there is no team \"%s\"; add a [team %s] section",
                           name, name);
    return false;
}

static bool apply(struct account_builder *builder, struct slurm_section section, uint32_t index,
                  const struct sim_setting *setting)
{
    struct association *association = &builder->tree->all.items[index];
    const char *key = setting_leaf(setting);
    if (strcmp(key, "parent") == 0)
        return set_parent(builder, section, index, setting->text);
    if (strcmp(key, "shares") == 0) {
        shares_parse(setting->text, &association->shares);
    } else if (strcmp(key, "priority") == 0) {
        association->priority = setting->number;
    } else if (strcmp(key, "RawUsage") == 0) {
        association->usage = setting->number;
    } else if (strcmp(key, "DefaultQOS") == 0) {
        association->default_qos = qos_required(builder->config, section, setting->key, slice_of(setting->text));
        return association->default_qos != SIM_NONE;
    } else if (strncmp(key, "Grp", 3) == 0 || strncmp(key, "Max", 3) == 0) {
        if (!association->own_rules) {
            association->own_rules = sim_allocate(builder->sim, 1, sizeof *association->own_rules);
            if (!association->own_rules)
                return false;
            *association->own_rules = limit_set_none();
        }
        limit_set_read(association->own_rules, setting, false);
    }
    return true;
}

static bool read_teams(struct account_builder *builder)
{
    for (uint32_t team = 0; team < sim_team_count(builder->sim); team++) {
        const struct slurm_section section = {builder->sim, "team", sim_team_name(builder->sim, team)};
        const uint32_t account = builder->tree->of_team[team];
        struct sim_setting setting;
        for (uint32_t cursor = 0; sim_next_setting(AT_SECTION(section), &cursor, &setting);) {
            const bool of_user = strncmp(setting.pattern, "user.", strlen("user.")) == 0;
            const uint32_t index = of_user ? user_in(builder, account, setting.argument) : account;
            if (index == SIM_NONE || !apply(builder, section, index, &setting))
                return false;
        }
    }
    return true;
}

/* Users exist from the start, as in Slurm's database, since their number scales every fair-share factor. */
static bool add_users_of_trace(struct account_builder *builder)
{
    struct account_tree *tree = builder->tree;
    struct sim *sim = builder->sim;
    const uint32_t users = sim_user_count(sim), jobs = sim_job_count(sim);
    /* Most users keep to one account. Those with no name are remembered by team, after the others. */
    uint32_t *latest = sim_allocate(sim, (size_t)users + sim_team_count(sim), sizeof *latest);
    tree->of_job = sim_allocate(sim, jobs, sizeof *tree->of_job);
    if (!latest || !tree->of_job)
        return false;
    for (sim_job job = 0; job < jobs; job++) {
        const struct sim_job_info info = sim_job_info(sim, job);
        uint32_t *known = &latest[info.user == SIM_NONE ? users + info.team : info.user];
        if (tree->all.items[*known].team != info.team) {
            *known =
                user_in(builder, tree->of_team[info.team], info.user == SIM_NONE ? "" : sim_user_name(sim, info.user));
            if (*known == SIM_NONE)
                return false;
            tree->all.items[*known].team = info.team;
            tree->all.items[*known].user = info.user;
        }
        tree->of_job[job] = *known;
    }
    return true;
}

static bool refuse_cycle(struct account_builder *builder, uint32_t start)
{
    const struct association *all = builder->tree->all.items;
    struct text *path = &builder->key;
    text_clear(path);
    uint32_t at = start;
    do {
        text_printf(path, "%s -> ", all[at].name);
        at = all[at].parent;
    } while (at != start);
    sim_refuse_setting(builder->sim, "team", all[at].name, "parent",
                       "parent: the accounts form a cycle, %s%s; each must lead up to root", text_string(path),
                       all[at].name);
    return false;
}

static bool order_top_down(struct account_builder *builder)
{
    enum { UNSEEN, ON_PATH, PLACED };
    struct account_tree *tree = builder->tree;
    const uint32_t count = (uint32_t)tree->all.count;
    uint8_t *marks = sim_allocate(builder->sim, count, sizeof *marks);
    uint32_t *path = sim_allocate(builder->sim, count, sizeof *path);
    tree->top_down = sim_allocate(builder->sim, count, sizeof *tree->top_down);
    if (!marks || !path || !tree->top_down)
        return false;
    uint32_t placed = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t depth = 0, at = i;
        for (; at != SIM_NONE && marks[at] == UNSEEN; at = tree->all.items[at].parent) {
            marks[at] = ON_PATH;
            path[depth++] = at;
        }
        if (at != SIM_NONE && marks[at] == ON_PATH)
            return refuse_cycle(builder, at);
        while (depth > 0) {
            marks[path[--depth]] = PLACED;
            tree->top_down[placed++] = path[depth];
        }
    }
    return true;
}

static void inherit(struct account_tree *tree, const struct slurm_config *config)
{
    tree->no_rules = limit_set_none();
    const struct association above_root = {.default_qos = config->normal_qos, .rules = &tree->no_rules};
    double largest = 1;
    for (size_t i = 0; i < tree->all.count; i++) {
        struct association *child = &tree->all.items[tree->top_down[i]];
        const struct association *parent = child->parent == SIM_NONE ? &above_root : &tree->all.items[child->parent];
        if (child->default_qos == SIM_NONE)
            child->default_qos = parent->default_qos;
        if (isnan(child->priority))
            child->priority = parent->priority;
        if (child->own_rules)
            limit_set_inherit(child->own_rules, parent->rules);
        child->rules = child->own_rules ? child->own_rules : parent->rules;
        largest = fmax(largest, child->priority);
    }
    for (size_t i = 0; i < tree->all.count && !config->raw_assoc; i++)
        tree->all.items[i].priority /= largest;
}

bool account_tree_build(struct account_tree *tree, struct sim *sim, const struct slurm_config *config)
{
    struct account_builder builder = {.tree = tree, .sim = sim, .config = config};
    const bool built =
        add_accounts(&builder) && read_teams(&builder) && add_users_of_trace(&builder) && order_top_down(&builder);
    if (built)
        inherit(tree, config);
    names_free(&builder.teams);
    names_free(&builder.members);
    VECTOR_FREE(builder.users);
    text_free(&builder.key);
    return built;
}

void account_tree_free(struct account_tree *tree)
{
    VECTOR_FREE(tree->all);
}
