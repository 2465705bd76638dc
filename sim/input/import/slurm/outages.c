/* The times at which nodes were drained or down, as [event] sections. */
#include "input/import/slurm/calendar.h"

#include "base/units.h"
#include "model/limits.h"

#include <string.h>

/* In the order in which they apply at one time. */
enum node_action { ACTION_RESUME, ACTION_DRAIN, ACTION_DOWN, ACTIONS };

struct node_outage {
    uint32_t node;
    enum node_action action;
    sim_time start, end;
    bool is_present_state; /* it lasts until the node's next recorded event ends, or for good */
};

struct node_transition {
    sim_time at;
    enum node_action action;
    uint32_t node;
};

struct outage_writer {
    struct site_calendar *calendar;
    VECTOR(struct node_outage) outages;
    VECTOR(struct node_transition) transitions;
    struct where where; /* of the first outage */
};

/* IDLE+DRAIN, down*, drng. A node that is powered down, or is in a maintenance window, has no outage of its own. */
static enum node_action action_of(const char *state)
{
    enum node_action action = ACTION_RESUME;
    for (struct slice rest = slice_of(state), word; slice_next(&rest, '+', &word);) {
        if (word.length >= 4 && strncasecmp(word.text, "down", 4) == 0)
            return ACTION_DOWN;
        static const char *const DRAINED[] = {"drain", "drng", "fail", "inval", "boot", "reboot_i"};
        for (size_t i = 0; i < COUNT_OF(DRAINED); i++)
            action = strncasecmp(word.text, DRAINED[i], strlen(DRAINED[i])) == 0 ? ACTION_DRAIN : action;
    }
    return action;
}

static void add_outages(struct outage_writer *writer, const struct value *record, struct node_outage outage)
{
    struct site_calendar *calendar = writer->calendar;
    if (!calendar_find_nodes(calendar, record_field(record, "NodeName, DownNodes")))
        import_note(calendar->importer, NOTE_WARNING, record->where,
                    "outages of nodes that no file describes are left out");
    writer->where = writer->outages.count ? writer->where : record->where;
    for (size_t i = 0; i < calendar->found.count; i++) {
        outage.node = calendar->found.items[i];
        import_allocated(calendar->importer, VECTOR_PUSH(writer->outages, outage));
    }
}

/* A queue is taken as it stands, so what its events say of later times is not used. */
static void read_event(struct outage_writer *writer, const struct value *record)
{
    struct node_outage outage = {.action = action_of(record_text(record, "State")),
                                 .start = calendar_time(writer->calendar, record, "TimeStart"),
                                 .end = calendar_time(writer->calendar, record, "TimeEnd")};
    const bool is_queue = writer->calendar->importer->starts_from_queue;
    outage.end = is_queue && outage.end > 0 ? UNKNOWN_TIME : outage.end;
    if (outage.action != ACTION_RESUME && outage.start < outage.end && (!is_queue || outage.start <= 0))
        add_outages(writer, record, outage);
}

static void read_state(struct outage_writer *writer, const struct value *record)
{
    struct site_calendar *calendar = writer->calendar;
    const char *state = record_text(record, "State");
    struct node_outage outage = {.action =
                                     !state[0] && record_field(record, "DownNodes") ? ACTION_DOWN : action_of(state),
                                 .end = UNKNOWN_TIME,
                                 .is_present_state = true};
    if (outage.action == ACTION_RESUME)
        return;
    if (!calendar->importer->starts_from_queue)
        outage.start = calendar->epoch ? calendar_time(calendar, record, "ReasonTime") : UNKNOWN_TIME;
    if (outage.start != UNKNOWN_TIME)
        add_outages(writer, record, outage);
    else if (!calendar->site->records[RECORD_NODE_EVENT].count)
        import_note(
            calendar->importer, NOTE_ASSUMED, record->where,
            "nodes that are down or drained now are in service; `sacctmgr -P show event` tells when they were not");
}

static int by_node_and_start(const void *left, const void *right)
{
    const struct node_outage *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->is_present_state != b->is_present_state ? b->is_present_state - a->is_present_state
                                                      : (int)b->action - (int)a->action;
}

static void add_transition(struct outage_writer *writer, sim_time at, enum node_action action, uint32_t node)
{
    import_allocated(writer->calendar->importer,
                     VECTOR_PUSH(writer->transitions, (struct node_transition){at > 0 ? at : 0, action, node}));
}

/* Outages of one node that touch are one. Slurm records a drain only from the end of the node's last job, so the time
 * in a node's present reason moves that event's start. Returns how many outages it took. */
static size_t join_outages(struct outage_writer *writer, const struct node_outage *first, size_t count)
{
    sim_time end = first->end, down_from = UNKNOWN_TIME;
    bool awaits_event = first->is_present_state;
    size_t taken = 0;
    for (; taken < count && first[taken].node == first->node && first[taken].start <= end; taken++) {
        const struct node_outage *outage = &first[taken];
        if (outage->action == ACTION_DOWN && down_from == UNKNOWN_TIME)
            down_from = outage->start;
        if (!outage->is_present_state)
            end = awaits_event || outage->end > end ? outage->end : end;
        awaits_event &= outage->is_present_state;
    }
    if (end <= 0)
        return taken;
    if (down_from > first->start && down_from > 0)
        add_transition(writer, first->start, ACTION_DRAIN, first->node);
    if (down_from != UNKNOWN_TIME)
        add_transition(writer, down_from, ACTION_DOWN, first->node);
    if (end != UNKNOWN_TIME)
        add_transition(writer, end, ACTION_RESUME, first->node);
    return taken;
}

static int by_time(const void *left, const void *right)
{
    const struct node_transition *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return a->action != b->action ? (int)a->action - (int)b->action : (a->node > b->node) - (a->node < b->node);
}

/* Returns the number of different times. */
static size_t list_transitions(struct outage_writer *writer)
{
    struct node_outage *outages = writer->outages.items;
    qsort(outages, writer->outages.count, sizeof *outages, by_node_and_start);
    writer->transitions.count = 0;
    for (size_t at = 0; at < writer->outages.count;)
        at += join_outages(writer, outages + at, writer->outages.count - at);
    if (!writer->transitions.count)
        return 0;
    const struct node_transition *all = writer->transitions.items;
    qsort(writer->transitions.items, writer->transitions.count, sizeof *all, by_time);
    size_t times = 1;
    for (size_t i = 1; i < writer->transitions.count; i++)
        times += all[i].at != all[i - 1].at;
    return times;
}

/* Half of a scenario's events are left for its user. */
static void fit_into_limit(struct outage_writer *writer)
{
    sim_time step = 0;
    while (list_transitions(writer) > MOST_EVENTS / 2 && !import_failed(writer->calendar->importer)) {
        step = step ? 2 * step : 60 * SIM_SECOND;
        for (struct node_outage *outage = writer->outages.items; outage < writer->outages.items + writer->outages.count;
             outage++) {
            outage->start = (outage->start + step / 2) / step * step;
            if (outage->end > 0 && outage->end != UNKNOWN_TIME)
                outage->end =
                    outage->end > outage->start + step ? (outage->end + step / 2) / step * step : outage->start + step;
        }
    }
    if (step)
        import_note(writer->calendar->importer, NOTE_ASSUMED, writer->where,
                    "there are so many node events that their times are rounded to %s", duration_format(step).text);
}

static void write_events(struct outage_writer *writer)
{
    static const char *const KEYS[ACTIONS] = {"resume", "drain", "down"};
    struct site_calendar *calendar = writer->calendar;
    struct importer *importer = calendar->importer;
    const struct node_transition *all = writer->transitions.items;
    struct outline_section *event = NULL;
    for (size_t at = 0, number = 0; at < writer->transitions.count && !import_failed(importer);) {
        const struct node_transition first = all[at];
        if (!event || first.at != all[at - 1].at) {
            event = import_section(importer, "event", import_printf(importer, "nodes-%zu", ++number), writer->where);
            outline_set(&importer->outline, event, "at", writer->where, "%s", calendar_date(calendar, first.at));
        }
        for (calendar->found.count = 0;
             at < writer->transitions.count && all[at].at == first.at && all[at].action == first.action; at++)
            import_allocated(importer, VECTOR_PUSH(calendar->found, all[at].node));
        outline_set(&importer->outline, event, KEYS[first.action], writer->where, "%s",
                    site_host_list(calendar->nodes, calendar->found.items, calendar->found.count, false));
    }
    if (event && importer->starts_from_queue)
        import_note(importer, NOTE_ASSUMED, writer->where,
                    "nodes that are down or drained now stay so; an [event] with `resume` brings them back");
}

void calendar_write_outages(struct site_calendar *calendar)
{
    struct outage_writer writer = {.calendar = calendar};
    const struct slurm_site *site = calendar->site;
    for (size_t i = 0; calendar->epoch && calendar->nodes->all.count && i < site->records[RECORD_NODE_EVENT].count; i++)
        read_event(&writer, &site->records[RECORD_NODE_EVENT].items[i]);
    for (size_t i = 0; i < site->records[RECORD_NODE_STATE].count; i++)
        read_state(&writer, &site->records[RECORD_NODE_STATE].items[i]);
    for (size_t i = 0; calendar->nodes->all.count && i < site->records[RECORD_NODES].count; i++)
        read_state(&writer, &site->records[RECORD_NODES].items[i]);
    if (writer.outages.count && !import_failed(calendar->importer)) {
        fit_into_limit(&writer);
        write_events(&writer);
    }
    VECTOR_FREE(writer.outages);
    VECTOR_FREE(writer.transitions);
}
