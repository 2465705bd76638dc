#include "engine/allowed.h"

#include "cluster/constraints.h"
#include "cluster/fit.h"
#include "engine/misuse.h"
#include "engine/past.h"
#include "engine/topology.h"
#include "engine/windows.h"

#include <math.h>
#include <string.h>

enum {
    KEY_PARTITION, /* SIM_NONE if the job has only one */
    KEY_OWN_WINDOW,
    KEY_WINDOWS, /* and from here on, the windows that it loses */
    MOST_SHUT_OUT_STEPS = 1000
};

struct allowed {
    struct names keys;
    VECTOR(uint32_t) masks; /* by key; SIM_NONE until it is made */
    uint32_t *key;
    uint32_t key_length;
    sim_node_word *scratch;
    uint32_t no_nodes; /* the empty mask */
};

void allowed_create(struct sim *sim)
{
    bool needed = sim->windows || sim->insists_until;
    for (size_t i = 0; i < sim->trace->requests.texts.count; i++)
        needed |= sim->requests[i].partition_count > 1;
    struct allowed *allowed = sim->allowed = needed ? sim_allocate(sim, 1, sizeof *allowed) : NULL;
    if (!allowed)
        return;
    allowed->key = sim_allocate(sim, KEY_WINDOWS + (size_t)sim_window_count(sim), sizeof *allowed->key);
    allowed->scratch = sim_allocate(sim, sim_set_words(sim->cluster.node_count), sizeof *allowed->scratch);
    if (!has_failed(sim))
        allowed->no_nodes = shapes_node_mask(&sim->shapes, allowed->scratch);
}

void allowed_free(struct sim *sim)
{
    if (!sim->allowed)
        return;
    names_free(&sim->allowed->keys);
    VECTOR_FREE(sim->allowed->masks);
}

/* ---- Masks ---- */

static sim_time length_of(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = request_of(sim, job)->layout;
    sim_time length = limit_of(sim, job);
    if (length == SIM_NEVER && layout) {
        double slowest = layout->eligible[0].speed;
        for (uint32_t i = 1; i < layout->eligible_count; i++)
            slowest = fmin(slowest, layout->eligible[i].speed);
        const bool has_run = job < sim->arrived && sim->job_records[job].start >= 0;
        length = working_time(sim, job, slowest * span_speed_at_worst(&sim->cluster, layout)) +
                 (has_run ? sim->variant->restart_overhead : 0);
    }
    return length > 0 ? length : 1;
}

/* Begins the key with the windows that the job loses. False if the window that it names is closed. */
static bool find_windows(struct sim *sim, sim_job job, sim_time at, sim_time length)
{
    struct allowed *allowed = sim->allowed;
    const uint32_t own = allowed->key[KEY_OWN_WINDOW] = request_of(sim, job)->window;
    allowed->key[KEY_PARTITION] = SIM_NONE;
    allowed->key_length = KEY_WINDOWS;
    /* A job that was running when the history begins was there before any window. */
    if (!at && job < sim->trace->running_at_start)
        return true;
    const sim_time closes = own == SIM_NONE ? SIM_NEVER : windows_open_until(sim, own, at);
    const uint32_t count = length ? windows_between(sim, at, at + length < closes ? at + length : closes) : 0;
    for (uint32_t i = 0; i < count; i++)
        if (sim->windows->found[i] != own)
            allowed->key[allowed->key_length++] = sim->windows->found[i];
    return closes >= 0;
}

static uint32_t intern_key(struct sim *sim)
{
    struct allowed *allowed = sim->allowed;
    const uint32_t index = names_intern(&allowed->keys, allowed->key, allowed->key_length * sizeof *allowed->key);
    const bool kept = index < allowed->masks.count || (index != NO_NAME && VECTOR_PUSH(allowed->masks, SIM_NONE));
    return got_memory(sim, kept) ? index : SIM_NONE;
}

static uint32_t make_mask(struct sim *sim)
{
    const struct allowed *allowed = sim->allowed;
    const uint32_t *key = allowed->key;
    const size_t words = sim_set_words(sim->cluster.node_count);
    sim_node_word *nodes = allowed->scratch;
    sim_set_put_range(nodes, 0, sim->cluster.node_count, key[KEY_PARTITION] == SIM_NONE);
    if (key[KEY_PARTITION] != SIM_NONE) {
        const struct partition *partition = &sim->variant->partitions[key[KEY_PARTITION]];
        for (uint32_t i = 0; i < partition->nodeset_count; i++) {
            const struct nodeset_state *nodeset = &sim->cluster.nodesets[partition->nodesets[i]];
            sim_set_put_range(nodes, nodeset->first_node, nodeset->node_count, true);
        }
    }
    if (key[KEY_OWN_WINDOW] != SIM_NONE)
        sim_set_both(nodes, nodes, sim->windows->all[key[KEY_OWN_WINDOW]].nodes, words);
    for (uint32_t i = KEY_WINDOWS; i < allowed->key_length; i++)
        sim_set_without(nodes, nodes, sim->windows->all[key[i]].nodes, words);
    return shapes_node_mask(&sim->shapes, nodes);
}

/* Completes the key. SIM_NONE stands for all nodes. */
static uint32_t mask_in_partition(struct sim *sim, sim_job job, uint32_t position)
{
    struct allowed *allowed = sim->allowed;
    const struct resolved_request *resolved = request_of(sim, job);
    if (resolved->partition_count > 1) {
        const uint32_t partition = allowed->key[KEY_PARTITION] = resolved->partitions[position];
        if (past_is_too_long_for(sim, job, partition))
            return allowed->no_nodes;
    } else if (allowed->key_length == KEY_WINDOWS && resolved->window == SIM_NONE) {
        return SIM_NONE;
    }
    const uint32_t index = intern_key(sim);
    if (index == SIM_NONE)
        return allowed->no_nodes;
    if (allowed->masks.items[index] == SIM_NONE)
        allowed->masks.items[index] = make_mask(sim);
    return allowed->masks.items[index];
}

/* With a length of 0 it loses no window. */
static uint32_t mask_of(struct sim *sim, sim_job job, uint32_t position, sim_time at, sim_time length)
{
    return find_windows(sim, job, at, length) ? mask_in_partition(sim, job, position) : sim->allowed->no_nodes;
}

/* ---- Layouts ---- */

const struct job_layout *next_restricted_layout(struct sim *sim, sim_job job, struct layout_walk *walk)
{
    const struct resolved_request *resolved = request_of(sim, job);
    for (; walk->position < resolved->partition_count; walk->position++, walk->cursor = 0) {
        const struct job_layout *layout = next_layout(sim, resolved->shape, walk->type, &walk->cursor);
        if (layout) {
            const sim_time length = walk->ignore_windows ? 0 : length_of(sim, job);
            return shapes_restrict(&sim->shapes, layout_at(sim, job, layout, walk->at),
                                   mask_of(sim, job, walk->position, walk->at, length));
        }
    }
    return NULL;
}

const struct job_layout *allowed_layout_that_fits(struct sim *sim, sim_job job, uint32_t type, enum node_reach reach)
{
    struct layout_walk walk = {.type = type, .at = sim->now};
    const struct job_layout *layout;
    while ((layout = next_restricted_layout(sim, job, &walk)) && !fit_now(&sim->cluster, layout, reach))
        continue;
    return layout;
}

bool allowed_has_node(struct sim *sim, sim_job job, uint32_t node)
{
    for (uint32_t position = 0; position < request_of(sim, job)->partition_count; position++) {
        const uint32_t mask = mask_of(sim, job, position, sim->now, length_of(sim, job));
        if (mask == SIM_NONE || sim_set_has(shapes_mask_nodes(&sim->shapes, mask), node))
            return true;
    }
    return false;
}

static uint32_t count_nodes(const struct job_layout *layout, const struct nodeset_state *nodeset)
{
    const uint32_t end = nodeset->first_node + nodeset->node_count;
    uint32_t count = 0;
    for (uint32_t from = nodeset->first_node; from < end;) {
        const uint32_t first = sim_set_next(layout->allowed, from, end, true);
        from = sim_set_next(layout->allowed, first, end, false);
        count += from - first;
    }
    return count;
}

bool allowed_nodes_suffice(const struct sim *sim, const struct job_layout *layout)
{
    if (!layout->allowed)
        return true;
    uint64_t room = 0;
    for (uint32_t i = 0; i < layout->eligible_count && room < layout->tasks;) {
        const uint32_t nodeset = sim->cluster.groups[layout->eligible[i].group].nodeset;
        uint32_t most = layout->eligible[i].room;
        while (++i < layout->eligible_count && layout->eligible[i].second_choice)
            most = layout->eligible[i].room > most ? layout->eligible[i].room : most;
        room += (uint64_t)most * count_nodes(layout, &sim->cluster.nodesets[nodeset]);
    }
    return room >= layout->tasks;
}

/* By the windows in the key. */
static bool some_partition_suffices(struct sim *sim, sim_job job)
{
    const struct resolved_request *resolved = request_of(sim, job);
    for (uint32_t position = 0; position < resolved->partition_count; position++) {
        const uint32_t mask = mask_in_partition(sim, job, position);
        uint32_t cursor = 0;
        for (const struct job_layout *layout; (layout = next_layout(sim, resolved->shape, SIM_NONE, &cursor));)
            if (allowed_nodes_suffice(sim, shapes_restrict(&sim->shapes, layout, mask)))
                return true;
    }
    return false;
}

bool allowed_ever(struct sim *sim, sim_job job)
{
    find_windows(sim, job, sim->now, 0);
    return some_partition_suffices(sim, job);
}

/* ---- Windows in the way ---- */

static sim_time first_end_in_key(const struct sim *sim, sim_time at)
{
    sim_time earliest = SIM_NEVER;
    for (uint32_t i = KEY_WINDOWS; i < sim->allowed->key_length; i++) {
        const struct sim_window *window = &sim->windows->all[sim->allowed->key[i]];
        const sim_time end = sim_window_start(window, at) + window->duration;
        earliest = end < earliest ? end : earliest;
    }
    return earliest;
}

static uint32_t first_obstacle_in_key(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = request_of(sim, job)->layout;
    uint32_t first = SIM_NONE;
    sim_time earliest = SIM_NEVER;
    for (uint32_t i = KEY_WINDOWS; i < sim->allowed->key_length; i++) {
        const struct sim_window *window = &sim->windows->all[sim->allowed->key[i]];
        const sim_time start = sim_window_start(window, sim->now);
        for (uint32_t at = 0; start < earliest && at < layout->eligible_count; at++) {
            const struct nodeset_state *set =
                &sim->cluster.nodesets[sim->cluster.groups[layout->eligible[at].group].nodeset];
            const uint32_t end = set->first_node + set->node_count;
            if (sim_set_next(window->nodes, set->first_node, end, true) < end)
                earliest = start, first = sim->allowed->key[i];
        }
    }
    return first;
}

uint32_t allowed_first_obstacle(struct sim *sim, sim_job job)
{
    find_windows(sim, job, sim->now, length_of(sim, job));
    return first_obstacle_in_key(sim, job);
}

/* Keeps in the key only the windows that repeat, will have begun by `begun`, and leave gaps shorter than `gap`. */
static void keep_repeating(struct sim *sim, sim_time begun, sim_time gap)
{
    struct allowed *allowed = sim->allowed;
    uint32_t kept = KEY_WINDOWS;
    for (uint32_t i = KEY_WINDOWS; i < allowed->key_length; i++) {
        const struct sim_window *window = &sim->windows->all[allowed->key[i]];
        if (window->every && window->start < begun && window->every - window->duration < gap)
            allowed->key[kept++] = allowed->key[i];
    }
    allowed->key_length = kept;
}

/* The windows that repeat come round together, so one round that gives the job no chance stands for all. A search that
 * takes too many steps gives it the benefit of the doubt. */
uint32_t allowed_shut_out_by(struct sim *sim, sim_job job)
{
    if (!sim->windows || !sim->windows->repeating_count || request_of(sim, job)->window != SIM_NONE)
        return SIM_NONE;
    const sim_time length = length_of(sim, job), begun = sim->now + length;
    const sim_time horizon = sim->windows->common_period < SIM_NEVER ? begun + sim->windows->common_period : SIM_NEVER;
    uint32_t obstacle = SIM_NONE;
    sim_time at = sim->now;
    for (int step = 0; step < MOST_SHUT_OUT_STEPS && at <= horizon; step++) {
        find_windows(sim, job, at, length);
        keep_repeating(sim, begun, SIM_NEVER);
        if (some_partition_suffices(sim, job))
            return SIM_NONE;
        obstacle = step ? obstacle : first_obstacle_in_key(sim, job);
        at = first_end_in_key(sim, at);
        /* Windows whose gaps are too short overlap the job whenever it starts. */
        keep_repeating(sim, begun, length);
        if (!some_partition_suffices(sim, job))
            return first_obstacle_in_key(sim, job);
    }
    return at > horizon ? obstacle : SIM_NONE;
}

static uint32_t class_by_masks(struct sim *sim, sim_job job, sim_time *until)
{
    const struct resolved_request *resolved = request_of(sim, job);
    const sim_time length = length_of(sim, job);
    const sim_time start = sim->windows ? windows_next_start(sim, sim->now + length) : SIM_NEVER;
    *until = start < SIM_NEVER ? start - length + 1 : SIM_NEVER;
    if (!sim->now && job < sim->trace->running_at_start)
        *until = 1;
    find_windows(sim, job, sim->now, length);
    /* The partitions that its limit bars are told apart by their number. */
    uint32_t barred = 0;
    for (uint32_t i = 0; resolved->partition_count > 1 && i < resolved->partition_count; i++)
        barred += past_is_too_long_for(sim, job, resolved->partitions[i]);
    if (!barred && sim->allowed->key_length == KEY_WINDOWS)
        return 0;
    sim->allowed->key[KEY_PARTITION] = sim->variant->partition_count + barred;
    return intern_key(sim) + 1;
}

uint32_t allowed_class(struct sim *sim, sim_job job, sim_time *until)
{
    const uint32_t by_masks = class_by_masks(sim, job, until);
    const sim_time relaxes = patience_ends(sim, job, sim->now);
    *until = relaxes < *until ? relaxes : *until;
    return 2 * by_masks + (relaxes != SIM_NEVER);
}

bool allowed_to_launch(struct sim *sim, const struct attempt *attempt)
{
    const sim_time limit = limit_of(sim, attempt->job), length = limit == SIM_NEVER ? attempt->duration : limit;
    if (!find_windows(sim, attempt->job, sim->now, length > 0 ? length : 1))
        return false;
    for (uint32_t i = KEY_WINDOWS; i < sim->allowed->key_length; i++) {
        for (size_t at = 0; at < attempt->held.count; at++) {
            const uint32_t first = attempt->held.items[at].first, end = first + attempt->held.items[at].count;
            if (sim_set_next(sim->windows->all[sim->allowed->key[i]].nodes, first, end, true) < end)
                return false;
        }
    }
    return true;
}

/* ---- The public calls ---- */

uint32_t sim_job_window(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? request_of(sim, job)->window : SIM_NONE;
}

sim_time sim_job_length(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? length_of(sim, job) : 0;
}

const uint32_t *sim_job_partitions(const struct sim *sim, sim_job job, uint32_t *count)
{
    const struct resolved_request *resolved = is_job(sim, __func__, job) ? request_of(sim, job) : NULL;
    *count = resolved ? resolved->partition_count : 0;
    return resolved ? resolved->partitions : NULL;
}

const sim_node_word *sim_job_allowed_nodes(struct sim *sim, sim_job job, uint32_t position, sim_time at,
                                           sim_time length)
{
    if (!is_job(sim, __func__, job) || !sim->allowed ||
        (position >= request_of(sim, job)->partition_count &&
         !misuse_of_job(sim, __func__, job, "has fewer partitions")))
        return NULL;
    return shapes_mask_nodes(&sim->shapes, mask_of(sim, job, position, at, length > 0 ? length : 1));
}

static sim_time next_opening_of_windows(struct sim *sim, sim_job job, sim_time at, sim_time length)
{
    if (!sim->windows)
        return SIM_NEVER;
    const uint32_t own = request_of(sim, job)->window;
    const bool is_open = find_windows(sim, job, at, length > 0 ? length : 1);
    const sim_time end = is_open ? first_end_in_key(sim, at) : SIM_NEVER;
    if (own == SIM_NONE)
        return end;
    const sim_time closes = windows_open_until(sim, own, at);
    const sim_time opens = sim_window_start(&sim->windows->all[own], closes > at ? closes : at);
    return opens > at && opens < end ? opens : end;
}

bool sim_fit_depends_on_length(const struct sim *sim)
{
    return sim->allowed;
}

sim_time sim_job_next_opening(struct sim *sim, sim_job job, sim_time at, sim_time length)
{
    if (!is_job(sim, __func__, job))
        return SIM_NEVER;
    const sim_time opening = next_opening_of_windows(sim, job, at, length), relaxes = patience_ends(sim, job, at);
    return opening < relaxes ? opening : relaxes;
}
