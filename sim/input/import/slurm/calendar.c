#include "input/import/slurm/calendar.h"

#include "base/units.h"
#include "policy/slurm/values.h"

#include <string.h>
#include <time.h>

sim_time calendar_time(struct site_calendar *calendar, const struct value *record, const char *names)
{
    const struct value *field = record_field(record, names);
    struct date date;
    int64_t time;
    if (!field || option_listed("unknown, none", field->text))
        return UNKNOWN_TIME;
    if (integer_parse(slice_of(field->text), &time) && time >= 0 && time <= UINT32_MAX)
        return time * SIM_SECOND - calendar->epoch;
    if (date_parse(slice_of(field->text), &date) && !date.order_open && date_wall_time(&date, &time))
        return (date.zoned ? time - date.offset : zone_unix_time(&calendar->zone, time)) - calendar->epoch;
    fail_at(calendar->importer->error, field->where, "%s is \"%s\", and should be such as 2025-03-04T10:00:00",
            field->key, field->text);
    return UNKNOWN_TIME;
}

const char *calendar_date(struct site_calendar *calendar, sim_time time)
{
    const sim_time unix_time = calendar->epoch + time;
    const sim_time wall_time = 2 * unix_time - zone_unix_time(&calendar->zone, unix_time);
    const bool is_certain = zone_unix_time(&calendar->zone, wall_time) == unix_time;
    const time_t seconds = (is_certain ? wall_time : unix_time) / SIM_SECOND;
    struct short_text date = {""};
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%S", &parts);
    return import_printf(calendar->importer, "%s%s", date.text, is_certain ? "" : "Z");
}

struct node_search {
    struct site_calendar *calendar;
    bool has_all;
};

static void find_node(void *context, const char *host)
{
    struct node_search *search = context;
    struct site_calendar *calendar = search->calendar;
    const uint32_t index = names_find(&calendar->nodes->names, host, strlen(host));
    search->has_all &= index != NO_NAME;
    if (index == NO_NAME || !calendar->nodes->all.items[index].nodeset || calendar->found_in[index] == calendar->lists)
        return;
    calendar->found_in[index] = calendar->lists;
    import_allocated(calendar->importer, VECTOR_PUSH(calendar->found, index));
}

bool calendar_find_nodes(struct site_calendar *calendar, const struct value *list)
{
    struct node_search search = {calendar, true};
    calendar->found.count = 0;
    calendar->lists++;
    const bool is_all = list && same_word(list->text, "all");
    for (size_t i = 0; is_all && i < calendar->nodes->all.count; i++)
        find_node(&search, calendar->nodes->names.texts.items[i]);
    if (list && !is_all)
        host_list_visit(calendar->site, slice_of(list->text), list->where, find_node, &search);
    return search.has_all;
}

static void warn_if_undated(const struct site_calendar *calendar)
{
    static const enum record_kind DATED[] = {RECORD_RESERVATION, RECORD_PAST_RESERVATION, RECORD_NODE_EVENT};
    for (size_t i = 0; i < COUNT_OF(DATED); i++)
        if (calendar->site->records[DATED[i]].count)
            import_note(calendar->importer, NOTE_WARNING, calendar->site->records[DATED[i]].items->where,
                        "reservations and node events are left out, as they need %s",
                        calendar->epoch ? "the names of the nodes; import slurm.conf or `scontrol show node` too"
                                        : "jobs with dates; import a history or a queue too");
}

/* When the controller last started, or UNKNOWN_TIME. Its nodes register, which ends their event, a second later. */
static sim_time last_cold_start(struct site_calendar *calendar, struct where *where)
{
    sim_time last = UNKNOWN_TIME;
    for (size_t i = 0; i < calendar->site->records[RECORD_NODE_EVENT].count; i++) {
        const struct value *record = &calendar->site->records[RECORD_NODE_EVENT].items[i];
        const sim_time end = same_word(record_text(record, "Reason"), "cold-start")
                                 ? calendar_time(calendar, record, "TimeEnd")
                                 : UNKNOWN_TIME;
        if (end != UNKNOWN_TIME && (last == UNKNOWN_TIME || end > last)) {
            last = end;
            *where = record->where;
        }
    }
    return last == UNKNOWN_TIME ? last : last - SIM_SECOND;
}

/* Slurm counts its priority ticks from the start of the controller, and a run counts them from time 0. */
static void begin_at_a_tick(struct site_calendar *calendar)
{
    struct importer *importer = calendar->importer;
    const struct trace *trace = importer->trace;
    struct where where = {0};
    const sim_time started = last_cold_start(calendar, &where);
    if (started > 0 || importer->starts_from_queue || !trace->jobs.count || trace->running_at_start ||
        trace->jobs.items->submit)
        return;
    const char *written =
        outline_value(&importer->outline, import_section(importer, "slurm", "", where), "PriorityCalcPeriod");
    sim_time period = 5 * SIM_MINUTE;
    if (written && (!slurm_time_parse(written, &period) || !period))
        return;
    outline_default(&importer->outline, import_section(importer, "trace", "", where), "history_start", where,
                    calendar_date(calendar, started % period));
    import_note(
        importer, NOTE_ASSUMED, where,
        "time 0 is the last update of priorities before the first job, counted from the controller's cold start");
}

void site_write_calendar(struct site_nodes *nodes)
{
    struct importer *importer = nodes->site->importer;
    struct site_calendar calendar = {.nodes = nodes,
                                     .site = nodes->site,
                                     .importer = importer,
                                     .epoch = importer->trace ? importer->trace->epoch * SIM_SECOND : 0,
                                     .found_in = arena_array(&importer->arena, nodes->all.count, sizeof(uint32_t))};
    const char *zone = import_answer(importer, "trace.timezone");
    if (!import_allocated(importer, calendar.found_in) || import_failed(importer))
        return;
    /* The trace's reader has refused a zone that is unknown. */
    if (zone && calendar.epoch)
        zone_open(&calendar.zone, zone);
    if (calendar.epoch && nodes->all.count)
        calendar_write_reservations(&calendar);
    else
        warn_if_undated(&calendar);
    calendar_write_outages(&calendar);
    if (calendar.epoch)
        begin_at_a_tick(&calendar);
    zone_close(&calendar.zone);
    VECTOR_FREE(calendar.found);
}
