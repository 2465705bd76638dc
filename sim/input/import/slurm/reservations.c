/* Reservations. scontrol shows all about those that are not over. sacctmgr lists the occurrences that have begun, with
 * their nodes and flags only if it is asked for them. */
#include "input/import/slurm/reservation_jobs.h"

#include "base/units.h"
#include "input/import/slurm/unmodelled.h"

#include <string.h>

#define DAY (24 * SIM_HOUR)

struct reservation_writer {
    struct site_calendar *calendar;
    struct importer *importer;
    struct reservation_jobs jobs;
    struct names shown_names;
    VECTOR(const struct value *) shown; /* by name: scontrol's first record of it */
    int64_t cluster_cpus;
    size_t cluster_nodes;
};

static void note_unmodelled(struct reservation_writer *writer, const struct site_reservation *reservation,
                            const char *what)
{
    struct slurm_site *site = writer->calendar->site;
    struct outline_section *owner = outline_section(&site->seen, "reservation", reservation->name, reservation->where);
    site->owner = owner;
    site_unmodelled(site, reservation->where, ALL_JOBS, what);
}

static int64_t cpus_held(const struct value *record)
{
    const char *cpus = strstr(record_text(record, "TRES"), "cpu=");
    int64_t count = 0;
    if (cpus)
        integer_parse((struct slice){cpus + strlen("cpu="), strcspn(cpus + strlen("cpu="), ",")}, &count);
    return count * SIM_WHOLE;
}

/* Sets the calendar's `found`. False, with a note, if the reservation cannot be carried. */
static bool find_nodes(struct reservation_writer *writer, const struct value *record,
                       const struct site_reservation *reservation)
{
    struct site_calendar *calendar = writer->calendar;
    const struct value all = {.text = "ALL"}, *list = record_field(record, "Nodes, NodeNames");
    const int64_t held = cpus_held(record);
    calendar_find_nodes(calendar, !list && held >= writer->cluster_cpus ? &all : list);
    int64_t cpus = 0;
    for (size_t i = 0; i < calendar->found.count; i++)
        cpus += calendar->nodes->all.items[calendar->found.items[i]].hardware->size[SIM_CPU];
    if (!calendar->found.count && !record_field(record, "ReservationName"))
        import_note(writer->importer, NOTE_WARNING, record->where,
                    "past reservations whose nodes are unknown are left out; list them with `sacctmgr -P show "
                    "reservation format=Name,Start,End,NodeNames,Flags,TRES`");
    else if (!calendar->found.count || (held && held < cpus))
        note_unmodelled(writer, reservation, "holding licenses or single cores");
    return calendar->found.count && (!held || held >= cpus);
}

/* Groups and lists such as -ann cannot be written, so the teams that used it stand for them. */
static void read_owners(struct reservation_writer *writer, const struct value *record, struct site_reservation *out)
{
    const char *teams = record_text(record, "Accounts"), *users = record_text(record, "Users");
    const bool is_listed = (teams[0] || users[0]) && teams[0] != '-' && users[0] != '-' &&
                           !record_field(record, "Groups") && !option_listed(record_text(record, "Flags"), "MAINT") &&
                           !list_has(teams, slice_of("root"));
    out->teams = is_listed ? teams : teams_that_name(writer->importer, out->name);
    out->users = is_listed ? users : "";
    out->is_maintenance = !out->teams[0] && !out->users[0];
}

static void read_flags(struct reservation_writer *writer, const struct value *record, struct site_reservation *out)
{
    const char *flags = record_text(record, "Flags");
    for (struct slice rest = slice_of(flags), flag; slice_next(&rest, ',', &flag);) {
        const char *name = import_printf(writer->importer, "%.*s", SLICE_ARGUMENTS(flag));
        if (!option_listed(
                "MAINT, IGNORE_JOBS, SPEC_NODES, ALL_NODES, PART_NODES, STATIC, STATIC_ALLOC, OVERLAP, HOURLY, "
                "DAILY, WEEKLY, USER_DELETE, FORCE_START",
                name))
            note_unmodelled(writer, out, import_printf(writer->importer, "the flag %s", name));
    }
    if (!record_field(record, "ReservationName"))
        return;
    const bool on_some_days = option_listed(flags, "WEEKDAY") || option_listed(flags, "WEEKEND");
    out->every = option_listed(flags, "HOURLY")                  ? SIM_HOUR
                 : option_listed(flags, "WEEKLY")                ? 7 * DAY
                 : on_some_days || option_listed(flags, "DAILY") ? DAY
                                                                 : 0;
    out->every = out->every > out->duration ? out->every : 0;
    if (on_some_days)
        import_note(writer->importer, NOTE_ASSUMED, out->where, "reservation %s comes every day", out->name);
}

static void write_reservation(struct reservation_writer *writer, const struct value *record,
                              struct site_reservation *reservation)
{
    struct site_calendar *calendar = writer->calendar;
    struct importer *importer = writer->importer;
    struct outline *outline = &importer->outline;
    const struct where where = reservation->where;
    if ((!reservation->every && reservation->start + reservation->duration <= 0) ||
        option_listed(record_text(record, "Flags"), "TIME_FLOAT") || !find_nodes(writer, record, reservation))
        return;
    read_owners(writer, record, reservation);
    reservation->section = reservation->name;
    for (unsigned number = 2; outline_find(outline, "reservation", reservation->section) && !import_failed(importer);
         number++)
        reservation->section = import_printf(importer, "%s-%u", reservation->name, number);
    struct outline_section *section = import_section(importer, "reservation", reservation->section, where);
    outline_set(outline, section, "start", where, "%s", calendar_date(calendar, reservation->start));
    outline_set(outline, section, "duration", where, "%s", duration_format(reservation->duration).text);
    if (reservation->every)
        outline_set(outline, section, "every", where, "%s", duration_format(reservation->every).text);
    if (calendar->found.count < writer->cluster_nodes)
        outline_set(outline, section, "nodes", where, "%s",
                    site_host_list(calendar->nodes, calendar->found.items, calendar->found.count, false));
    outline_set(outline, section, "teams", where, "%s", reservation->teams);
    outline_set(outline, section, "users", where, "%s", reservation->users);
    const sim_time made = reservation_jobs_match(&writer->jobs, reservation);
    if (made == UNKNOWN_TIME)
        return;
    outline_set(outline, section, "announced", where, "%s", calendar_date(calendar, made));
    import_note(importer, NOTE_ASSUMED, where,
                "no listing says when a reservation was made, so it is `announced` just after the last job that "
                "started and would have run into it");
}

static bool read_times(struct reservation_writer *writer, const struct value *record, struct site_reservation *out)
{
    const sim_time start = calendar_time(writer->calendar, record, "StartTime, TimeStart");
    const sim_time end = calendar_time(writer->calendar, record, "EndTime, TimeEnd");
    *out = (struct site_reservation){
        .name = record_text(record, "ReservationName, Name"), .start = start, .where = record->where};
    if (start == UNKNOWN_TIME || end == UNKNOWN_TIME || !out->name[0])
        return fail_at(writer->importer->error, record->where,
                       "this reservation lacks its name, start or end; is the file cut short?");
    out->duration = end - start;
    return end > start;
}

/* Whether a past occurrence is one of the reservation as scontrol shows it. */
static bool is_occurrence_of(const struct site_reservation *past, const struct site_reservation *shown)
{
    return shown->every ? past->duration == shown->duration && (shown->start - past->start) % shown->every == 0
                        : past->start >= shown->start;
}

/* scontrol shows only the next occurrence of a reservation that repeats. */
static void move_to_first_occurrence(struct reservation_writer *writer, struct site_reservation *shown)
{
    const struct slurm_site *site = writer->calendar->site;
    struct site_reservation past;
    for (size_t i = 0; i < site->records[RECORD_PAST_RESERVATION].count; i++) {
        const struct value *record = &site->records[RECORD_PAST_RESERVATION].items[i];
        if (strcmp(record_text(record, "Name"), shown->name) == 0 && read_times(writer, record, &past) &&
            is_occurrence_of(&past, shown) && past.start < shown->start)
            shown->start = past.start;
    }
    if (site->records[RECORD_PAST_RESERVATION].count || shown->start < shown->every ||
        writer->importer->starts_from_queue)
        return;
    shown->start %= shown->every;
    import_note(writer->importer, NOTE_ASSUMED, shown->where,
                "reservations that repeat did so through the whole history; `sacctmgr -P show reservation` tells");
}

static void read_shown(struct reservation_writer *writer, const struct value *record)
{
    struct site_reservation reservation;
    if (!read_times(writer, record, &reservation))
        return;
    const uint32_t index = names_intern(&writer->shown_names, reservation.name, strlen(reservation.name));
    if (index < writer->shown.count ||
        !import_allocated(writer->importer, index != NO_NAME && VECTOR_PUSH(writer->shown, record)))
        return;
    read_flags(writer, record, &reservation);
    if (reservation.every)
        move_to_first_occurrence(writer, &reservation);
    write_reservation(writer, record, &reservation);
}

static void read_past(struct reservation_writer *writer, const struct value *record)
{
    struct site_reservation past, shown;
    if (!read_times(writer, record, &past))
        return;
    const uint32_t index = names_find(&writer->shown_names, past.name, strlen(past.name));
    const struct value *present = index < writer->shown.count ? writer->shown.items[index] : NULL;
    if (present && read_times(writer, present, &shown)) {
        read_flags(writer, present, &shown);
        if (is_occurrence_of(&past, &shown))
            return;
    }
    read_flags(writer, record, &past);
    write_reservation(writer, present && !record_field(record, "Nodes, NodeNames") ? present : record, &past);
}

void calendar_write_reservations(struct site_calendar *calendar)
{
    struct reservation_writer writer = {
        .calendar = calendar, .importer = calendar->importer, .jobs.calendar = calendar};
    const struct slurm_site *site = calendar->site;
    if (!site->records[RECORD_RESERVATION].count && !site->records[RECORD_PAST_RESERVATION].count)
        return;
    for (const struct site_node *node = calendar->nodes->all.items;
         node < calendar->nodes->all.items + calendar->nodes->all.count; node++) {
        writer.cluster_cpus += node->nodeset ? node->hardware->size[SIM_CPU] : 0;
        writer.cluster_nodes += node->nodeset != NULL;
    }
    reservation_jobs_sort(&writer.jobs);
    for (size_t i = 0; i < site->records[RECORD_RESERVATION].count && !import_failed(writer.importer); i++)
        read_shown(&writer, &site->records[RECORD_RESERVATION].items[i]);
    for (size_t i = 0; i < site->records[RECORD_PAST_RESERVATION].count && !import_failed(writer.importer); i++)
        read_past(&writer, &site->records[RECORD_PAST_RESERVATION].items[i]);
    reservation_jobs_free(&writer.jobs);
    names_free(&writer.shown_names);
    VECTOR_FREE(writer.shown);
}
