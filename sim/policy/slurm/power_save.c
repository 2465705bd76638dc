#include "policy/slurm/power_save.h"

#define SCAN_PERIOD (10 * SIM_SECOND)

bool power_init(struct power_save *power, struct node_table *nodes)
{
    *power = (struct power_save){.nodes = nodes,
                                 .config = nodes->jobs->config,
                                 .prompted_scan = SIM_NEVER,
                                 .item_of = sim_allocate(nodes->sim, nodes->count, sizeof *power->item_of),
                                 .overdue = nodes_new_set(nodes)};
    return power->item_of && power->overdue;
}

void power_free(struct power_save *power)
{
    ordered_pool_free(&power->pool);
}

double power_decayed(double count, sim_time span)
{
    for (; span > 0 && count > 0; span -= SCAN_PERIOD) {
        count *= 1 - (double)earlier_of(span, SCAN_PERIOD) / SIM_MINUTE;
        count = count < 1e-9 ? 0 : count;
    }
    return count;
}

static void count_scan(struct power_save *power, sim_time at)
{
    power->suspended = power_decayed(power->suspended, at - power->counted_at);
    power->counted_at = at;
}

static void take_prompted_scan(struct power_save *power, sim_time now)
{
    if (power->prompted_scan > now)
        return;
    count_scan(power, power->prompted_scan);
    power->last_scan = power->prompted_scan;
    power->prompted_scan = SIM_NEVER;
}

void power_note_change(struct power_save *power, sim_time now)
{
    if (!power->nodes->elastic)
        return;
    take_prompted_scan(power, now);
    power->prompted_scan = round_up(now + 1, SIM_SECOND);
}

static void unlist(struct power_save *power, uint32_t node)
{
    const bool powering_down = sim_set_has(power->nodes->powering_down, node);
    if (power->item_of[node] != ORDERED_EMPTY)
        ordered_remove(&power->pool, powering_down ? &power->powering_down : &power->idle, power->item_of[node]);
    power->item_of[node] = ORDERED_EMPTY;
    sim_set_put(power->overdue, node, false);
    sim_set_put(power->nodes->powering_down, node, false);
}

static bool list(struct power_save *power, uint32_t *set, uint32_t node, sim_time due)
{
    unlist(power, node);
    power->item_of[node] = ordered_insert(&power->pool, set, (struct ordered_key){.major = due, .id = node}, 0);
    return power->item_of[node] != ORDERED_EMPTY;
}

void power_update(struct power_save *power, uint32_t node, sim_time now)
{
    /* The engine may take a node that is powering down for a standby. */
    if (sim_set_has(power->nodes->powering_down, node) && power->nodes->all[node].state != SIM_NODE_OFF)
        unlist(power, node);
    nodes_update(power->nodes, node);
    power_note_change(power, now);
}

bool power_note_idle(struct power_save *power, uint32_t node, sim_time due)
{
    return list(power, &power->idle, node, due);
}

static bool is_below_rate(double count, uint32_t rate)
{
    return rate == 0 || round(count) < rate;
}

static void move_to_scan(struct resume_count *resumed, sim_time scan)
{
    if (scan > resumed->scan)
        *resumed = (struct resume_count){power_decayed(resumed->nodes, scan - resumed->scan), scan};
}

/* The scans to come are not known yet. They are taken to be the one that each waking prompts, and then the periodic
 * ones. */
sim_time power_plan_resume(const struct power_save *power, const sim_node_word *chosen, sim_time now,
                           struct resume_count *resumed)
{
    const struct node_table *nodes = power->nodes;
    const uint32_t rate = power->config->resume_rate;
    const sim_time first_scan = round_up(now + 1, SIM_SECOND);
    sim_time up = 0;
    if (rate == 0 || !sim_sets_meet(chosen, nodes->off, nodes->words))
        return up;
    move_to_scan(resumed, first_scan);
    SIM_FOR_EACH_NODE(node, chosen, nodes->count)
    {
        if (!sim_set_has(nodes->off, node))
            continue;
        for (sim_time step = SIM_SECOND; !is_below_rate(resumed->nodes, rate); step = SCAN_PERIOD)
            move_to_scan(resumed, resumed->scan + step);
        resumed->nodes++;
        if (resumed->scan > first_scan)
            up = later_of(up, resumed->scan - SIM_SECOND + nodes->nodesets[nodes->all[node].nodeset].boot_time);
    }
    return up;
}

static struct ordered_key first_of(const struct power_save *power, uint32_t set)
{
    if (set == ORDERED_EMPTY)
        return (struct ordered_key){.major = SIM_NEVER};
    return ordered_key_of(&power->pool, ordered_first(&power->pool, set, INT64_MIN));
}

static bool finish_powering_down(struct power_save *power, sim_time now)
{
    bool any = false;
    for (struct ordered_key first; (first = first_of(power, power->powering_down)).major < now; any = true) {
        unlist(power, first.id);
        nodes_update(power->nodes, first.id);
    }
    return any;
}

/* The place of the node's type in its nodeset's list; 0 if it has no machine. */
static uint32_t fallback_rank(const struct node_table *nodes, uint32_t node)
{
    const uint32_t nodeset = nodes->all[node].nodeset;
    uint32_t rank = nodes->nodesets[nodeset].type_count - 1;
    while (rank > 0 && sim_nodeset_type(nodes->sim, nodeset, rank) != nodes->all[node].type)
        rank--;
    return rank;
}

static bool within_suspend_rate(const struct power_save *power)
{
    return is_below_rate(power->suspended, power->config->suspend_rate);
}

static void power_down(struct power_save *power, uint32_t node, sim_time now)
{
    struct node_table *nodes = power->nodes;
    sim_set_put(power->overdue, node, false);
    if (!sim_power_down(nodes->sim, node))
        return;
    if (!list(power, &power->powering_down, node, now + power->config->suspend_timeouts[nodes->all[node].nodeset]))
        sim_out_of_memory(nodes->sim);
    sim_set_add(nodes->powering_down, node);
    nodes_update(nodes, node);
    power->suspended++;
}

/* Nodes of the least preferred type go first, which matters where some are kept as standbys or by SuspendRate. */
static bool power_down_idle(struct power_save *power, sim_time now)
{
    const struct node_table *nodes = power->nodes;
    for (struct ordered_key first; (first = first_of(power, power->idle)).major < now; power->any_overdue = true) {
        unlist(power, first.id);
        sim_set_add(power->overdue, first.id);
    }
    count_scan(power, now);
    const double before = power->suspended;
    while (power->any_overdue && within_suspend_rate(power)) {
        uint32_t last = 0;
        SIM_FOR_EACH_NODE(node, power->overdue, nodes->count)
        last = fallback_rank(nodes, node) > last ? fallback_rank(nodes, node) : last;
        SIM_FOR_EACH_NODE(node, power->overdue, nodes->count)
        if (fallback_rank(nodes, node) == last && within_suspend_rate(power))
            power_down(power, node, now);
        power->any_overdue = !sim_set_is_empty(power->overdue, nodes->words);
    }
    return power->suspended > before;
}

bool power_scan(struct power_save *power, sim_time now)
{
    if (!power->nodes->elastic)
        return false;
    take_prompted_scan(power, now);
    if ((now - power->last_scan) % SCAN_PERIOD != 0)
        return false;
    const bool returned = finish_powering_down(power, now), suspended = power_down_idle(power, now);
    if (returned || suspended)
        power_note_change(power, now);
    return returned || suspended;
}

sim_time power_next_scan(const struct power_save *power, sim_time now)
{
    sim_time after = earlier_of(first_of(power, power->idle).major, first_of(power, power->powering_down).major);
    if (power->any_overdue)
        after = now;
    if (after >= SIM_NEVER)
        return SIM_NEVER;
    const sim_time phase = power->prompted_scan != SIM_NEVER ? power->prompted_scan : power->last_scan;
    return phase + round_up(later_of(later_of(after, now) + 1 - phase, 0), SCAN_PERIOD);
}
