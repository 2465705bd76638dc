/* The findings as ordinary sections and keys. Each stands alone under its evidence, so that it can be struck out. */
#include "input/scenario/ini_file.h"
#include "study/calibrate/calibration.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static bool is_from_command_line(const struct calibration *calibration, const struct setting *setting)
{
    const struct scenario_source *source = calibration->source;
    return source->override_count && setting->written && setting->where.file &&
           strcmp(setting->where.file, source->overrides[0].where.file) == 0;
}

/* The header is written with the first key, unless it stands already. */
static void write_overridden(const struct calibration *calibration, const struct section *section, bool has_header,
                             struct text *out)
{
    for (uint32_t i = 0; i < section->setting_count; i++) {
        if (!is_from_command_line(calibration, &section->settings[i]))
            continue;
        if (!has_header) {
            text_printf(out, "\n");
            ini_write_header(out, section->kind, section->name);
        }
        has_header = true;
        setting_write(out, &section->settings[i]);
    }
}

static bool write_stated(const struct calibration *calibration, struct text *out, struct error *error)
{
    const struct scenario_source *source = calibration->source;
    const struct settings *settings = &calibration->stated.variant->settings;
    for (size_t i = 0; i < source->override_count; i++)
        if (!*source->overrides[i].value)
            return error_at(error, source->overrides[i].where,
                            "the calibrated scenario includes this one, and cannot remove %s; remove it from the file",
                            source->overrides[i].path);
    char *path = realpath(source->path, NULL);
    if (!path || strchr(path, ',')) {
        error_at(error, (struct where){source->path, 0}, "the calibrated scenario cannot include this file: %s",
                 path ? "its path holds a comma; move it" : strerror(errno));
        free(path);
        return false;
    }
    ini_write_header(out, "scenario", NULL);
    ini_write_key(out, "include", path);
    free(path);
    write_overridden(calibration, settings_section(settings, "scenario", NULL), true, out);
    for (const struct section *section = settings->sections; section < settings->sections + settings->section_count;
         section++)
        if (strcmp(section->kind, "scenario") != 0 && strcmp(section->kind, "scheduler") != 0)
            write_overridden(calibration, section, false, out);
    return true;
}

static void write_queue(const struct calibration *calibration, bool with_fit, struct text *out)
{
    static const char *const meanings[FITTED_KEYS] = {
        [FIT_SIZE] = "A job's size seems to have changed its place in the queue.",
        [FIT_EXPANSION] = "Jobs with short limits seem to have moved up the queue faster.",
        [FIT_PAST_USE] = "Users with much recent use seem to have been put back.",
        [FIT_HEAD] = "No room seems to have been kept for the first job of the queue.",
        [FIT_JOBS] = "Users seem to have had a limit on running jobs.",
        [FIT_AMOUNT] = "Users seem to have had a limit on their share of the cluster."};
    const struct queue_fit *fit = &calibration->fit;
    const struct queue_choice chosen = with_fit ? fit->chosen : (struct queue_choice){0};
    const struct section *stated = settings_section(&calibration->stated.variant->settings, "scheduler", NULL);
    const bool has_findings = memcmp(&chosen, &(struct queue_choice){0}, sizeof chosen) != 0;
    if (has_findings)
        text_printf(out, "\n[scheduler]\n");
    write_overridden(calibration, stated, has_findings, out);
    if (queue_choice_is_weighted(chosen) && !section_setting(stated, "order")->written)
        text_printf(out, "; The weights below need this order.\norder = weighted\n");
    for (enum fitted_key key = 0; key < FITTED_KEYS; key++) {
        if (!chosen.value[key])
            continue;
        const char *evidence = fit->keys[key].evidence[chosen.value[key]];
        text_printf(out, "; %s It cut the loss on the first half from %.3f to %.3f.\n", meanings[key],
                    fit->loss_before[key], fit->loss_after[key]);
        if (evidence)
            text_printf(out, "; %s\n", evidence);
        ini_write_key(out, strchr(fit->keys[key].path, '.') + 1, fit->keys[key].values[chosen.value[key]]);
    }
}

static void write_date(const struct calibration *calibration, sim_time at, struct text *out)
{
    const time_t seconds = (time_t)(calibration->stated.trace->epoch + at / SIM_SECOND);
    struct tm parts;
    char date[64];
    if (calibration->stated.trace->epoch && gmtime_r(&seconds, &parts) &&
        strftime(date, sizeof date, "%a %F %R", &parts))
        text_printf(out, "\n; From %s UTC", date);
    else
        text_printf(out, "\n; From day %lld", (long long)(at / WALK_DAY) + 1);
}

/* Numbers the sections of one kind, passing over the names that the stated scenario has taken. */
struct section_namer {
    const char *kind, *prefix;
    uint32_t number;
};

static struct short_text next_name(const struct calibration *calibration, struct section_namer *namer)
{
    struct short_text name;
    do
        snprintf(name.text, sizeof name.text, "%s-%u", namer->prefix, ++namer->number);
    while (settings_section(&calibration->stated.variant->settings, namer->kind, name.text));
    return name;
}

static void write_window(const struct calibration *calibration, struct section_namer *namer, uint32_t pool,
                         const sim_time known_from_to[3], struct text *out)
{
    const struct variant *variant = calibration->stated.variant;
    ini_write_header(out, "reservation", next_name(calibration, namer).text);
    text_printf(out, "start = %s\nduration = %s\nannounced = %s\n", duration_format(known_from_to[1]).text,
                duration_format(known_from_to[2] - known_from_to[1]).text, duration_format(known_from_to[0]).text);
    const char *before = "nodes = ";
    for (uint32_t nodeset = 0; calibration->walk.pools.count > 1 && nodeset < variant->nodeset_count; nodeset++)
        if (calibration->walk.pools.of_nodeset[nodeset] == pool) {
            text_printf(out, "%s%s", before, variant->nodesets[nodeset].name);
            before = ", ";
        }
    if (calibration->walk.pools.count > 1)
        text_printf(out, "\n");
}

static void write_outages(const struct calibration *calibration, struct text *out)
{
    struct section_namer sudden = {"reservation", "outage", 0}, planned = {"reservation", "maintenance", 0};
    for (size_t i = 0; i < calibration->downtime.outages.count; i++) {
        const struct inferred_outage *outage = &calibration->downtime.outages.items[i];
        const sim_time turn = outage->announced_from, known = turn > MAINTENANCE_NOTICE ? turn - MAINTENANCE_NOTICE : 0;
        write_date(calibration, outage->from, out);
        text_printf(out,
                    ", no job started for %s, although up to %u could have.\n"
                    "; At its end, %u jobs that had waited 30 minutes or more started together.\n",
                    duration_describe(outage->to - outage->from).text, outage->startable, outage->released);
        if (outage->from < turn)
            write_window(calibration, &sudden, outage->pool, (sim_time[]){outage->from, outage->from, turn}, out);
        if (turn == outage->to)
            continue;
        text_printf(out,
                    "; %s was announced: the nodes were empty, and hardly a limit of the 3 days before reached "
                    "into it.\n",
                    outage->from < turn ? "The rest of it" : "It");
        write_window(calibration, &planned, outage->pool, (sim_time[]){known, turn, outage->to}, out);
    }
}

/* The record does not say which nodes were out, so each nodeset of the pool gives its share. */
static void write_drains(const struct calibration *calibration, uint32_t pool, uint64_t nodes_out, struct text *out)
{
    const struct variant *variant = calibration->stated.variant;
    const uint64_t nodes = calibration->walk.pools.all[pool].nodes;
    uint64_t passed = 0;
    for (uint32_t nodeset = 0; nodeset < variant->nodeset_count; nodeset++) {
        if (calibration->walk.pools.of_nodeset[nodeset] != pool)
            continue;
        const uint64_t before = passed * nodes_out / nodes;
        passed += variant->nodesets[nodeset].static_count;
        text_printf(out, "nodeset.%s.drained = %u\n", variant->nodesets[nodeset].name,
                    (unsigned)(passed * nodes_out / nodes - before));
    }
}

static void write_losses(const struct calibration *calibration, struct text *out)
{
    struct section_namer begin = {"event", "nodes-out", 0}, end = {"event", "nodes-back", 0};
    for (size_t i = 0; i < calibration->downtime.losses.count; i++) {
        const struct lost_capacity *loss = &calibration->downtime.losses.items[i];
        write_date(calibration, loss->from, out);
        text_printf(out, ", for %s, use never passed %.0f%%, although jobs %s.\n",
                    duration_describe(loss->to - loss->from).text, 100 * loss->peak,
                    loss->was_startable ? "could have started half of the time" : "fitted a quarter of the time");
        ini_write_header(out, "event", next_name(calibration, &begin).text);
        text_printf(out, "at = %s\n", duration_format(loss->from).text);
        write_drains(calibration, loss->pool, loss->nodes_out, out);
        ini_write_header(out, "event", next_name(calibration, &end).text);
        text_printf(out, "at = %s\n", duration_format(loss->to).text);
        write_drains(calibration, loss->pool, 0, out);
    }
}

bool calibration_write(const struct calibration *calibration, bool with_queue, struct text *out, struct error *error)
{
    if (!write_stated(calibration, out, error))
        return false;
    write_queue(calibration, with_queue, out);
    write_outages(calibration, out);
    write_losses(calibration, out);
    return !out->failed || error_no_memory(error);
}
