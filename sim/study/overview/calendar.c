/* Reservations and events. */
#include "study/overview/overview.h"

#include "base/table.h"

enum { MOST_LISTED = 20 };

static void list_reservation(struct table *table, const struct reservation *reservation, sim_time last_submit)
{
    const bool is_over = !reservation->every && reservation->start + reservation->duration <= 0;
    table_cell(table, "%s", reservation->name);
    table_cell(table, "%s%s", reservation->start < 0 ? "-" : "", duration_format(llabs(reservation->start)).text);
    table_cell(table, "%s", duration_format(reservation->duration).text);
    table_cell(table, "%s", reservation->every ? duration_format(reservation->every).text : "");
    table_cell(table, "%u", reservation->node_count);
    if (reservation_is_maintenance(reservation))
        table_cell(table, "maintenance");
    else
        table_cell(table, "%s%.40s%s%s%.40s", reservation->teams ? "teams " : "",
                   reservation->teams ? reservation->teams : "", reservation->teams && reservation->users ? "; " : "",
                   reservation->users ? "users " : "", reservation->users ? reservation->users : "");
    if (is_over || reservation->start > last_submit)
        table_note(table, is_over ? "(over before the run begins)" : "(begins after the last job arrives)", 0);
}

static int earliest_first(const void *left, const void *right)
{
    const struct reservation *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : strcmp(a->name, b->name);
}

static void list_reservations(struct text *out, const struct variant *variant, const struct trace *trace)
{
    struct table table = {.alignment = "lrrrrl"};
    struct reservation *sorted =
        arena_copy(&table.arena, variant->reservations, variant->reservation_count, sizeof *sorted);
    out->failed |= !sorted;
    if (sorted)
        qsort(sorted, variant->reservation_count, sizeof *sorted, earliest_first);
    text_printf(out, "\nReservations\n");
    table_cells(&table, "name\tstart\tduration\tevery\tnodes\tfor");
    for (uint32_t i = 0; sorted && i < variant->reservation_count && i < MOST_LISTED; i++)
        list_reservation(&table, &sorted[i],
                         trace->jobs.count ? trace->jobs.items[trace->jobs.count - 1].submit : SIM_NEVER);
    table_finish(&table, out);
    if (variant->reservation_count > MOST_LISTED)
        text_printf(out, "  and %u more\n", variant->reservation_count - MOST_LISTED);
}

void overview_calendar(struct text *out, const struct variant *variant, const struct trace *trace)
{
    if (variant->reservation_count)
        list_reservations(out, variant, trace);
    if (variant->change_count)
        text_printf(out, "\nEvents\n");
    for (uint32_t i = 0; i < variant->change_count; i++)
        text_printf(out, "  at %s: %s\n", duration_format(variant->changes[i].at).text, variant->changes[i].name);
}
