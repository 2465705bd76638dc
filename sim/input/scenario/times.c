/* The times of reservations, events and deliveries, which may be written as dates. */
#include "input/scenario/resolver.h"

#include "input/trace/dates.h"
#include "model/limits.h"
#include "model/trace.h"

#include <math.h>

bool resolve_time(struct resolver *resolver, const struct setting *setting, struct written_time *out)
{
    *out = (struct written_time){.is_date = isnan(setting->number), .where = setting->where};
    if (!out->is_date) {
        out->value = (sim_time)setting->number;
        return true;
    }
    struct date date;
    if (!date_parse(slice_of(setting->text), &date) || date.order_open || !date_wall_time(&date, &out->value))
        return error_at(resolver->error, setting->where,
                        "%s \"%.200s\" is ambiguous or does not exist; write a date such as 2025-03-04T10:00",
                        setting->name, setting->text);
    const struct setting *named =
        section_setting(settings_section(&resolver->variant->settings, "trace", NULL), "timezone");
    struct zone zone = {0};
    if (named && !date.zoned && !zone_open(&zone, named->text))
        return error_at(resolver->error, named->where, "timezone \"%s\" is unknown (try Europe/Berlin, UTC or +02:00)",
                        named->text);
    out->value = date.zoned ? out->value - date.offset : zone_unix_time(&zone, out->value);
    zone_close(&zone);
    return true;
}

bool time_in_run(struct written_time written, const struct trace *trace, sim_time *out, struct error *error)
{
    if (written.is_date && !trace->epoch)
        return error_at(error, written.where,
                        "this is a date, but the trace has none; write the time since the run began, such as 30d");
    *out = written.value - (written.is_date ? trace->epoch * SIM_SECOND : 0);
    return *out <= MOST_TIME || error_at(error, written.where, "this is more than 1,000 years after the trace begins");
}

static bool place_reservations(struct variant *variant, const struct trace *trace, struct error *error)
{
    struct reservation *all =
        arena_copy(&variant->arena, variant->reservations, variant->reservation_count, sizeof *all);
    if (!all)
        return error_no_memory(error);
    for (struct reservation *own = all; own < all + variant->reservation_count; own++)
        if (!time_in_run(own->written_start, trace, &own->start, error) ||
            !time_in_run(own->written_announcement, trace, &own->announced, error))
            return false;
    variant->reservations = all;
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at)
                          : (a->position > b->position) - (a->position < b->position);
}

/* An event from before the trace takes effect at time 0. */
static bool place_events(struct variant *variant, const struct trace *trace, struct error *error)
{
    struct change *changes = arena_copy(&variant->arena, variant->changes, variant->change_count, sizeof *changes);
    if (!changes)
        return error_no_memory(error);
    for (uint32_t i = 0; i < variant->change_count; i++)
        if (!time_in_run(changes[i].written_at, trace, &changes[i].at, error))
            return false;
    qsort(changes, variant->change_count, sizeof *changes, earliest_first);
    for (uint32_t i = 0; i < variant->change_count; i++) {
        changes[i].at = changes[i].at > 0 ? changes[i].at : 0;
        if (!changes[i].section_count)
            changes[i].hierarchy = i ? changes[i - 1].hierarchy : variant->hierarchy;
    }
    variant->changes = changes;
    return true;
}

bool resolve_dates(struct variant *variant, const struct trace *trace, struct error *error)
{
    return place_services(variant, trace, error) &&
           (!variant->reservation_count || place_reservations(variant, trace, error)) &&
           (!variant->change_count || place_events(variant, trace, error)) && place_shares(variant, error);
}
