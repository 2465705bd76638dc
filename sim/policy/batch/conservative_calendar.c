#include "policy/batch/conservative_calendar.h"

#include <string.h>

static int32_t task_needs(const struct booking *booking, int resource)
{
    return resource < SIM_MIG ? booking->tasks.each[resource] : booking->mig[resource - SIM_MIG];
}

static size_t entry_at(const struct calendar *calendar, sim_time time)
{
    size_t at = 0;
    while (at + 1 < calendar->entries.count && calendar->entries.items[at + 1].from <= time)
        at++;
    return at;
}

static sim_time entry_end(const struct calendar *calendar, size_t at)
{
    return at + 1 < calendar->entries.count ? calendar->entries.items[at + 1].from : SIM_NEVER;
}

/* ---- Booking ---- */

static void remove_entries(struct calendar *calendar, size_t first, size_t count)
{
    struct calendar_entry *gone = calendar->entries.items + first;
    calendar->entries.count -= count;
    memmove(gone, gone + count, (calendar->entries.count - first) * sizeof *gone);
}

static size_t begin_entry_at(struct calendar *calendar, sim_time time)
{
    const size_t at = entry_at(calendar, time);
    struct calendar_entry *entry = calendar->entries.items + at;
    if (entry->from == time)
        return at;
    memmove(entry + 1, entry, (calendar->entries.count++ - at) * sizeof *entry);
    entry[1].from = time;
    return at + 1;
}

static void join_if_same(struct calendar *calendar, size_t at)
{
    const struct calendar_entry *entry = calendar->entries.items + at;
    if (at && memcmp(&entry->load, &entry[-1].load, sizeof entry->load) == 0)
        remove_entries(calendar, at, 1);
}

static void add_load(struct node_load *load, const struct booking *booking, int32_t tasks)
{
    const int32_t jobs = tasks > 0 ? 1 : -1;
    load->jobs += jobs;
    if (booking->tasks.exclusive) {
        load->exclusive_jobs += jobs;
        return;
    }
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        load->of[resource] += task_needs(booking, resource) * tasks;
}

bool calendar_book(struct calendar *calendar, const struct booking *booking, int32_t tasks, sim_time now)
{
    if (booking->end <= now)
        return true;
    if (!VECTOR_RESERVE(calendar->entries, calendar->entries.count + 3))
        return false;
    if (!calendar->entries.count)
        calendar->entries.items[calendar->entries.count++] = (struct calendar_entry){0};
    const size_t past = entry_at(calendar, now);
    if (past)
        remove_entries(calendar, 0, past);
    calendar->entries.items[0].from = now;

    const size_t first = begin_entry_at(calendar, booking->start > now ? booking->start : now);
    const size_t end = begin_entry_at(calendar, booking->end);
    for (size_t at = first; at < end; at++)
        add_load(&calendar->entries.items[at].load, booking, tasks);
    join_if_same(calendar, end);
    join_if_same(calendar, first);
    return true;
}

/* ---- Looking for room ---- */

static uint32_t room_during(const struct node_offer *offer, const struct booking *booking, size_t at, sim_time now)
{
    const struct calendar_entry *entry = &offer->calendar->entries.items[at];
    uint32_t room = entry->from <= now ? offer->most_now : offer->most;
    if (!entry->load.jobs)
        return room;
    if (entry->load.exclusive_jobs || booking->tasks.exclusive)
        return 0;
    for (int resource = 0; resource < SIM_RESOURCES && room; resource++) {
        const int32_t need = task_needs(booking, resource), left = offer->capacity[resource] - entry->load.of[resource];
        if (need && (int64_t)need * room > left)
            room = left < need ? 0 : (uint32_t)(left / need);
    }
    return room;
}

/* The beginning of the first period of `length`, from the entry `at` on, with room for a task. */
static sim_time first_gap(const struct node_offer *offer, const struct booking *booking, size_t at, sim_time now,
                          sim_time length)
{
    const struct calendar *calendar = offer->calendar;
    sim_time start = calendar->entries.items[at].from;
    for (; at < calendar->entries.count && calendar->entries.items[at].from < start + length; at++)
        if (!room_during(offer, booking, at, now))
            start = entry_end(calendar, at);
    return start;
}

void offer_evaluate(struct node_offer *offer, const struct booking *booking, sim_time now, sim_time start,
                    sim_time length)
{
    const struct calendar *calendar = offer->calendar;
    offer->room = offer->most;
    offer->better = SIM_NEVER;
    for (size_t at = entry_at(calendar, start);
         at < calendar->entries.count && calendar->entries.items[at].from < start + length; at++) {
        const uint32_t room = room_during(offer, booking, at, now);
        if (room > offer->room || room == offer->most)
            continue;
        offer->room = room;
        offer->better = room ? entry_end(calendar, at) : first_gap(offer, booking, at, now, length);
        if (!room)
            return;
    }
}

int32_t offer_left(const struct node_offer *offer, enum sim_resource resource, sim_time time)
{
    const struct calendar *calendar = offer->calendar;
    const int32_t booked =
        calendar->entries.count ? calendar->entries.items[entry_at(calendar, time)].load.of[resource] : 0;
    return offer->capacity[resource] - booked;
}
