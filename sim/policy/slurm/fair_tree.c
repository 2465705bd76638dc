#include "policy/slurm/fair_tree.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define DAY (24 * SIM_HOUR)

struct fair_tree_node {
    double usage;       /* at the latest tick; an account's is summed when ranking */
    double ended;       /* charged for jobs that ended since */
    double fresh;       /* what the next tick will charge for jobs that began since */
    int64_t rate;       /* of the jobs that have run since the tick */
    int64_t fresh_rate; /* of the others */
    double factor;
    uint32_t parent; /* the nearest account that does not hand its shares up */
    uint32_t first_child, child_count, next_child;
    bool tied;
};

/* The first reset after `time`. */
static sim_time reset_after(const struct slurm_config *config, sim_time time)
{
    if (config->usage_reset < RESET_DAILY)
        return SIM_NEVER;
    const time_t seconds = (time + config->epoch) / SIM_SECOND;
    struct tm date;
    gmtime_r(&seconds, &date);
    const sim_time midnight = wall_floor(config, time, DAY);
    if (config->usage_reset <= RESET_WEEKLY)
        return midnight + (config->usage_reset == RESET_DAILY ? 1 : 7 - date.tm_wday) * DAY;
    const int months = config->usage_reset == RESET_MONTHLY ? 1 : config->usage_reset == RESET_QUARTERLY ? 3 : 12;
    struct tm first = {.tm_year = date.tm_year, .tm_mon = (date.tm_mon / months + 1) * months, .tm_mday = 1};
    return timegm(&first) * SIM_SECOND - config->epoch;
}

static bool is_ranked(const struct association *association)
{
    return association->parent != SIM_NONE && (association->is_user || association->shares != SHARES_OF_PARENT);
}

static void link_children(struct fair_tree *tree)
{
    const struct association *all = tree->accounts->all.items;
    const uint32_t count = (uint32_t)tree->accounts->all.count;
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t child = tree->accounts->top_down[i], above = all[child].parent;
        const uint32_t parent = above == ROOT_ACCOUNT || is_ranked(&all[above]) ? above : tree->shares[above].parent;
        tree->shares[child].parent = parent;
        tree->shares[parent].child_count += is_ranked(&all[child]);
    }
    for (uint32_t i = 1; i < count; i++)
        tree->shares[i].first_child = tree->shares[i - 1].first_child + tree->shares[i - 1].child_count;
    for (uint32_t i = 1; i < count; i++) {
        struct fair_tree_node *parent = &tree->shares[tree->shares[i].parent];
        /* On equal levels users go first, and then the accounts that were created later. */
        if (is_ranked(&all[i]))
            tree->children[parent->first_child + parent->next_child++] =
                (struct sort_key){.minor = !all[i].is_user, .id = count - i, .item = i};
    }
}

bool fair_tree_init(struct fair_tree *tree, struct sim *sim, const struct slurm_config *config,
                    const struct account_tree *accounts)
{
    const size_t count = accounts->all.count;
    const bool decays = config->half_life > 0 && config->half_life < SIM_NEVER;
    *tree = (struct fair_tree){
        .config = config,
        .accounts = accounts,
        .next_reset = reset_after(config, 0),
        .log_decay = decays ? log1p(-0.693 * SIM_SECOND / (double)config->half_life) : 0,
        .shares = sim_allocate(sim, count, sizeof *tree->shares),
        .children = sim_allocate(sim, count, sizeof *tree->children),

        .path = sim_allocate(sim, count, sizeof *tree->path),
    };
    if (!tree->shares || !tree->children || !tree->path)
        return false;
    for (size_t i = 0; i < count; i++)
        tree->shares[i].usage = accounts->all.items[i].usage;
    link_children(tree);
    return true;
}

static double log_decay_over(const struct fair_tree *tree, sim_time span)
{
    return tree->log_decay * (double)span / SIM_SECOND;
}

static double charge(const struct fair_tree *tree, int64_t rate, sim_time span)
{
    return (double)rate / SIM_WHOLE * (double)span / SIM_SECOND * exp(log_decay_over(tree, span));
}

/* The first tick takes in the jobs that began or ended; the others only repeat, which is a geometric series. */
static void pass_ticks(struct fair_tree *tree, int64_t ticks, bool reset)
{
    const sim_time period = tree->config->calc_period;
    const double step = log_decay_over(tree, period), repeats = (double)(ticks - 1);
    const double first_decay = reset ? 0 : exp(step), later_decay = exp(step * repeats);
    const double first_charge = charge(tree, 1, period);
    const double later_charge = first_charge * (step < 0 ? expm1(step * repeats) / expm1(step) : repeats);
    for (size_t i = 0; i < tree->accounts->all.count; i++) {
        struct fair_tree_node *share = &tree->shares[i];
        const double usage =
            (share->usage + share->ended) * first_decay + (double)share->rate * first_charge + share->fresh;
        share->rate += share->fresh_rate;
        share->usage = usage * later_decay + (double)share->rate * later_charge;
        share->ended = share->fresh = 0;
        share->fresh_rate = 0;
    }
    tree->tick += ticks * period;
    tree->ranked = false;
}

void fair_tree_advance(struct fair_tree *tree, sim_time now)
{
    const sim_time period = tree->config->calc_period;
    while (now - tree->tick >= period) {
        const bool reset = tree->tick + period >= tree->next_reset;
        if (reset)
            tree->next_reset = reset_after(tree->config, tree->tick + period);
        const sim_time until = now < tree->next_reset ? now : tree->next_reset - 1;
        pass_ticks(tree, (until - tree->tick) / period, reset);
    }
}

void fair_tree_begin(struct fair_tree *tree, uint32_t user, int64_t rate, sim_time now)
{
    struct fair_tree_node *share = &tree->shares[user];
    share->fresh += charge(tree, rate, tree->tick + tree->config->calc_period - now);
    share->fresh_rate += rate;
}

void fair_tree_end(struct fair_tree *tree, uint32_t user, int64_t rate, sim_time began, sim_time now)
{
    struct fair_tree_node *share = &tree->shares[user];
    if (began < tree->tick) {
        share->ended += charge(tree, rate, now - tree->tick);
        share->rate -= rate;
        return;
    }
    share->ended += charge(tree, rate, now - began);
    share->fresh_rate -= rate;
    /* No rounding error may be left behind: any usage at all ranks below none. */
    share->fresh =
        share->fresh_rate ? share->fresh - charge(tree, rate, tree->tick + tree->config->calc_period - began) : 0;
}

/* Sorts falling levels first. Siblings share the other terms of a level, so shares over usage is enough. The last
 * bits are rounded off, so that equal usage ties however it was added up. */
static int64_t level_key(double shares, double usage)
{
    enum { NOISY_BITS = 16 };
    const double level = shares == 0 ? 0 : shares == SHARES_OF_PARENT || usage <= 0 ? INFINITY : shares / usage;
    int64_t bits = 0;
    memcpy(&bits, &level, sizeof bits);
    return -((bits + (1 << (NOISY_BITS - 1))) >> NOISY_BITS);
}

static void sum_accounts(struct fair_tree *tree)
{
    const struct account_tree *accounts = tree->accounts;
    for (size_t i = 0; i < accounts->all.count; i++)
        if (!accounts->all.items[i].is_user)
            tree->shares[i].usage = 0;
    for (size_t i = accounts->all.count - 1; i > 0; i--) {
        const struct fair_tree_node *share = &tree->shares[accounts->top_down[i]];
        tree->shares[share->parent].usage += share->usage;
    }
}

static void open_account(struct fair_tree *tree, uint32_t account, bool tied)
{
    struct fair_tree_node *share = &tree->shares[account];
    struct sort_key *children = &tree->children[share->first_child];
    for (uint32_t i = 0; i < share->child_count; i++)
        children[i].major =
            level_key(tree->accounts->all.items[children[i].item].shares, tree->shares[children[i].item].usage);
    sort_keys_sort(children, share->child_count);
    share->next_child = 0;
    share->tied = tied;
}

static void rank_users(struct fair_tree *tree)
{
    const uint32_t users = tree->accounts->user_count;
    uint32_t counter = users, rank = users, depth = 0;
    sum_accounts(tree);
    open_account(tree, ROOT_ACCOUNT, false);
    tree->path[depth++] = ROOT_ACCOUNT;
    while (depth > 0) {
        struct fair_tree_node *account = &tree->shares[tree->path[depth - 1]];
        if (account->next_child == account->child_count) {
            depth--;
            continue;
        }
        const struct sort_key *child = &tree->children[account->first_child + account->next_child];
        const bool tied = account->next_child++ > 0 ? child->major == child[-1].major : account->tied;
        if (tree->accounts->all.items[child->item].is_user) {
            rank = tied ? rank : counter;
            tree->shares[child->item].factor = (double)rank / users;
            counter--;
        } else {
            open_account(tree, child->item, tied);
            tree->path[depth++] = child->item;
        }
    }
    tree->ranked = true;
}

double fair_tree_factor(struct fair_tree *tree, uint32_t user)
{
    if (!tree->ranked)
        rank_users(tree);
    return tree->shares[user].factor;
}

double fair_tree_usage(const struct fair_tree *tree, uint32_t user)
{
    return tree->shares[user].usage + tree->shares[user].ended;
}
