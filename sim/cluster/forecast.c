#include "cluster/forecast.h"

#include "cluster/fit.h"
#include "cluster/provider.h"

void forecast_free(struct forecast *forecast)
{
    VECTOR_FREE(forecast->prospects);
}

void forecast_begin(struct forecast *forecast)
{
    struct cluster *cluster = forecast->cluster;
    forecast->prospects.count = 0;
    forecast->free_places = cluster->free_places;
    forecast->serial++;
    if (cluster->counts_only || forecast->copied_in)
        return;
    if (stock_create_like(&forecast->paper, &cluster->stock, cluster->node_count, &cluster->arena))
        forecast->copied_in = arena_array(&cluster->arena, cluster->node_count, sizeof *forecast->copied_in);
    cluster->out_of_memory |= !forecast->copied_in;
}

static void count_room(const struct cluster *cluster, struct prospect *prospect, uint64_t enough)
{
    prospect->counted = true;
    for (uint32_t part = 0; part < prospect->layout->part_count; part++) {
        const uint64_t room = fit_room(cluster, prospect->layout, part, REACH_BOOTING, enough);
        prospect->room[part] = (int64_t)room;
        prospect->counted &= room < enough;
    }
}

void forecast_add(struct forecast *forecast, const struct layout *layout)
{
    struct prospect prospect = {.layout = layout, .counted = true};
    if (!forecast->cluster->counts_only)
        count_room(forecast->cluster, &prospect, layout->tasks);
    forecast->cluster->out_of_memory |= !VECTOR_PUSH(forecast->prospects, prospect);
}

static void copy_to_paper(struct forecast *forecast, uint32_t node)
{
    if (forecast->copied_in[node] != forecast->serial)
        stock_copy_node(&forecast->paper, &forecast->cluster->stock, node);
    forecast->copied_in[node] = forecast->serial;
}

/* Adds the room that a node has on paper to each prospect (sign 1), or takes it away (-1). */
static void tally(struct forecast *forecast, uint32_t node, int sign)
{
    const uint32_t group = forecast->cluster->group_of[node];
    for (size_t i = 0; i < forecast->prospects.count; i++) {
        struct prospect *prospect = &forecast->prospects.items[i];
        const struct site *site = prospect->layout->site_of[group];
        for (uint32_t part = 0; site && part < prospect->layout->part_count; part++)
            prospect->gained[part] += sign * (int64_t)stock_room(&forecast->paper, node, prospect->layout, site, part);
    }
}

void forecast_charge(struct forecast *forecast, const struct layout *layout, const piece_list *held, int sign)
{
    const struct cluster *cluster = forecast->cluster;
    forecast->free_places -= sign * (int64_t)layout->tasks;
    for (size_t i = 0; forecast->copied_in && i < held->count; i++) {
        const struct piece *piece = &held->items[i];
        const struct portion portion = piece_portion(layout, piece, cluster->groups[piece->site->group].size);
        for (uint32_t node = piece->first; node < piece->first + piece->count; node++) {
            if (cluster->stock.nodes[node].state == SIM_NODE_DOWN)
                continue;
            copy_to_paper(forecast, node);
            tally(forecast, node, -1);
            stock_charge(&forecast->paper, node, layout, piece, &portion, sign);
            tally(forecast, node, 1);
        }
    }
}

static bool has_room(struct cluster *cluster, const struct prospect *prospect)
{
    const struct layout *layout = prospect->layout;
    int64_t lacking = cluster->elastic ? -(int64_t)provider_room(cluster, layout, OFFER_NOW) : 0;
    for (uint32_t part = 0; part < layout->part_count; part++) {
        lacking += layout->parts[part].count;
        if (prospect->room[part] + prospect->gained[part] < lacking)
            return false;
    }
    return true;
}

bool forecast_fits(struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->prospects.count; i++) {
        const struct prospect *prospect = &forecast->prospects.items[i];
        if (forecast->cluster->counts_only ? prospect->layout->tasks <= forecast->free_places
                                           : has_room(forecast->cluster, prospect))
            return true;
    }
    return false;
}

uint32_t forecast_room(const struct forecast *forecast, uint32_t node)
{
    const struct cluster *cluster = forecast->cluster;
    const bool on_paper = forecast->copied_in && forecast->copied_in[node] == forecast->serial;
    for (size_t i = 0; i < forecast->prospects.count; i++) {
        const struct layout *layout = forecast->prospects.items[i].layout;
        const struct site *site = layout->site_of[cluster->group_of[node]];
        if (site)
            return stock_room(on_paper ? &forecast->paper : &cluster->stock, node, layout, site, 0);
    }
    return 0;
}

void forecast_prepare(struct forecast *forecast)
{
    for (size_t i = 0; i < forecast->prospects.count; i++)
        if (!forecast->prospects.items[i].counted)
            count_room(forecast->cluster, &forecast->prospects.items[i], UINT64_MAX);
}

void forecast_cover(struct forecast *forecast, const struct placer *placer)
{
    if (!forecast->copied_in)
        return;
    for (size_t i = 0; i < placer->chosen.count; i++)
        for (uint32_t offset = 0; offset < placer->chosen.items[i].count; offset++)
            copy_to_paper(forecast, placer->chosen.items[i].first + offset);
    for (size_t i = 0; i < placer->fresh.count; i++)
        tally(forecast, placer->fresh.items[i].node, 1);
}

void forecast_uncover(struct forecast *forecast, const struct placer *placer)
{
    for (size_t i = 0; forecast->copied_in && i < placer->fresh.count; i++) {
        tally(forecast, placer->fresh.items[i].node, -1);
        forecast->copied_in[placer->fresh.items[i].node] = 0;
    }
}
