/* What a calibration found and what it did not, for reading. */
#include "base/table.h"
#include "study/calibrate/calibration.h"

#include <math.h>
#include <string.h>

static void describe_machine(const struct calibration *calibration, struct text *out)
{
    const struct downtime *downtime = &calibration->downtime;
    size_t announced = 0;
    sim_time stopped = 0, reduced = 0;
    for (size_t i = 0; i < downtime->outages.count; i++) {
        announced += downtime->outages.items[i].announced_from < downtime->outages.items[i].to;
        stopped += downtime->outages.items[i].to - downtime->outages.items[i].from;
    }
    for (size_t i = 0; i < downtime->losses.count; i++)
        reduced += downtime->losses.items[i].to - downtime->losses.items[i].from;
    if (stopped)
        text_printf(out, "  Outages: %zu, of %s in all; %zu announced as maintenance.\n", downtime->outages.count,
                    duration_describe(stopped).text, announced);
    else
        text_printf(out, "  Outages: none.\n");
    bool looked_everywhere = true;
    for (uint32_t pool = 0; pool < calibration->walk.pools.count; pool++)
        looked_everywhere &= calibration_infers_capacity(calibration, pool);
    text_printf(out, "  Lost capacity: %s%s%s.\n", reduced ? "nodes were out for " : "none",
                reduced ? duration_describe(reduced).text : "",
                looked_everywhere ? ""
                                  : "; not looked for where the scenario has node events, failures or dynamic nodes");
    if (stopped || reduced)
        text_printf(out, "  These take out %.1f%% of the machine's time.\n",
                    100 * downtime_share(downtime, &calibration->walk));
}

static void describe_queue(const struct calibration *calibration, struct text *out)
{
    const struct queue_fit *fit = &calibration->fit;
    struct override lines[MOST_FITTED_OVERRIDES];
    const size_t count = queue_fit_overrides(fit, fit->chosen, lines);
    bool searched = false;
    for (enum fitted_key key = 0; key < FITTED_KEYS; key++)
        searched |= fit->keys[key].count > 1;
    text_printf(out, "  Order and limits: ");
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%s%s = %s", i ? ", " : "", strchr(lines[i].path, '.') + 1, lines[i].value);
    text_printf(out, "%s.\n",
                count      ? ""
                : searched ? "no change fits clearly better"
                           : "kept as the scenario states them");
}

static void add_wait(struct table *table, double wait, double recorded, bool with_ratio)
{
    const struct short_text text = duration_describe(llround(wait * SIM_SECOND));
    if (with_ratio && recorded > 0)
        table_cell(table, "%s (%.2f)", text.text, wait / recorded);
    else
        table_cell(table, "%s", text.text);
}

static void add_half(struct table *table, const struct calibration *calibration, int half, const char *title)
{
    const struct half_figures *columns[] = {&calibration->recorded[half], &calibration->before[half],
                                            &calibration->after[half]};
    table_cell(table, "%s", title);
    table_cells(table, "recorded\tbefore\tafter");
    table_cell(table, "  mean wait");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        add_wait(table, columns[i]->mean, columns[0]->mean, i);
    table_cell(table, "  p95 wait");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        add_wait(table, columns[i]->p95, columns[0]->p95, i);
    table_cell(table, "  correlation of weekly means");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (i && isfinite(columns[i]->correlation))
            table_cell(table, "%.2f", columns[i]->correlation);
        else
            table_cell(table, "%s", i ? "unknown" : "");
}

static void describe_cautions(const struct calibration *calibration, struct text *out)
{
    const double recorded = calibration->recorded[SECOND_HALF].mean + 60;
    const double before = fabs(log((calibration->before[SECOND_HALF].mean + 60) / recorded));
    const double after = fabs(log((calibration->after[SECOND_HALF].mean + 60) / recorded));
    if (downtime_share(&calibration->downtime, &calibration->walk) > SUSPECT_DOWNTIME)
        text_printf(out,
                    "\nWarning: over %.0f%% of the machine was taken out. That probably stands in for rules that\n"
                    "the scenario lacks, such as partitions or limits, so do not trust what it says of more nodes.\n",
                    100 * SUSPECT_DOWNTIME);
    if (after > before)
        text_printf(out, "\nWarning: on the second half, the mean wait is further from the record than before.\n");
    if (after > log(2))
        text_printf(out, "\nWarning: on the second half, the mean wait is still off by more than a factor of 2.\n"
                         "Compare variants with each other, and do not quote their waits.\n");
}

void calibration_describe(const struct calibration *calibration, struct text *out)
{
    const struct history_halves *halves = &calibration->halves;
    text_printf(out, "Inferred from the recorded starts of %zu jobs. Check each finding against what you know.\n\n",
                halves->count);
    describe_machine(calibration, out);
    describe_queue(calibration, out);
    text_printf(out, "\n");
    struct table table = {.alignment = "lrrr"};
    add_half(&table, calibration, SECOND_HALF, "Second half (held out)");
    add_half(&table, calibration, FIRST_HALF, "First half (fitted)");
    table_finish(&table, out);
    text_printf(out,
                "\nIn brackets is the ratio to the record. Order and limits were fitted on the jobs before %s only.\n"
                "Outages and lost capacity were read from both halves.\n\n"
                "Unexplained wait: %.0f%% of the recorded wait (%.0f%% before). It passed before moments at which a\n"
                "job could have started and did not, perhaps because it was held. The replay does not copy it.\n",
                duration_describe(halves->middle).text, 100 * calibration->unexplained_after,
                100 * calibration->unexplained_before);
    describe_cautions(calibration, out);
}
