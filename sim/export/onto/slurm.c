/* Changes placed in Slurm's files. Every key that has a row in slurm_spellings is placed by that row. */
#include "export/onto/slurm.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool same_name(struct slice a, struct slice b)
{
    return a.length == b.length && strncasecmp(a.text, b.text, a.length) == 0;
}

/* The whole item of that name in a list, or an empty slice. */
static struct slice item_named(const char *list, struct slice name)
{
    for (struct slice rest = slice_of(list), item; slice_next(&rest, ',', &item);) {
        struct slice fields = item, own;
        if (slice_next(&fields, '=', &own) && same_name(own, name))
            return item;
    }
    return slice_of("");
}

static void append_item(struct text *list, struct slice item)
{
    if (item.length)
        text_printf(list, "%s%.*s", list->bytes.count ? "," : "", SLICE_ARGUMENTS(item));
}

static const char *merged_list(struct patcher *patcher, const struct slurm_change *change, struct slice old)
{
    struct text list = {0};
    for (struct slice item, name; slice_next(&old, ',', &item);) {
        struct slice fields = item;
        if (!slice_next(&fields, '=', &name))
            continue;
        const struct slice was = item_named(change->was, name), now = item_named(change->now, name);
        const char *sign = memchr(now.text, '=', now.length);
        if (same_name(was, now)) {
            append_item(&list, item);
        } else if (now.length) {
            append_item(&list, name);
            text_append(&list, sign ? sign : "", sign ? (size_t)(now.text + now.length - sign) : 0);
        }
    }
    for (struct slice rest = slice_of(change->now), item, name; slice_next(&rest, ',', &item);) {
        struct slice fields = item;
        if (slice_next(&fields, '=', &name) && !item_named(text_string(&list), name).length &&
            !same_name(item_named(change->was, name), item))
            append_item(&list, item);
    }
    return export_keep(&patcher->exporter, &list);
}

/* The mode is one word of a list that may also hold GANG or WITHIN. */
static const char *merged_mode(struct patcher *patcher, const struct slurm_change *change, struct slice old)
{
    struct text list = {0};
    for (const char *c = change->now; *c; c++)
        text_printf(&list, "%c", *c >= 'a' && *c <= 'z' && !(old.length && old.text[0] >= 'a') ? *c - 'a' + 'A' : *c);
    for (struct slice item; change->now[0] && slice_next(&old, ',', &item);)
        if (!option_listed("off, requeue, cancel, suspend, cluster",
                           export_printf(&patcher->exporter, "%.*s", SLICE_ARGUMENTS(item))))
            append_item(&list, item);
    if (strcmp(change->spelling->kind, "slurm") == 0 && slurm_suspends(patcher->exporter.variant) &&
        !option_listed(text_string(&list), "gang"))
        append_item(&list, slice_of("GANG"));
    return export_keep(&patcher->exporter, &list);
}

const char *slurm_new_value(struct patcher *patcher, const struct slurm_change *change, struct slice old)
{
    const enum form form = change->spelling->form;
    if (form == FORM_PREEMPT_MODE)
        return merged_mode(patcher, change, old);
    const bool is_list = form == FORM_OPTIONS || form == FORM_TRES || form == FORM_WEIGHTS;
    return is_list && old.length ? merged_list(patcher, change, old) : change->now;
}

/* The writer notes a value that Slurm cannot take, which here is a reason to refuse. */
static const char *spelt(struct patcher *patcher, const struct variant *variant, const struct spelling *spelling,
                         const struct setting *setting)
{
    struct exported scratch = {0};
    struct exporter speller = {.variant = variant, .out = &scratch};
    const char *value =
        export_printf(&patcher->exporter, "%s", setting ? slurm_value(&speller, spelling, setting) : "");
    const char *note = strstr(text_string(&scratch.notes), OUT_OF_RANGE ": ");
    if (note && variant != patcher->have) {
        note += strlen(OUT_OF_RANGE ": ");
        patch_refuse(patcher, "%.*s", (int)strcspn(note, ";\n"), note);
    }
    patcher->exporter.failed |= speller.failed;
    exporter_free(&speller);
    exported_free(&scratch);
    return value;
}

/* The nodes of a group were found by the importer, which tells the line of the first. */
static bool patch_nodeset(struct patcher *patcher, const struct setting_change *change)
{
    static const struct spelling WEIGHT = {"nodeset", "weight", FORM_COUNT, "Weight"};
    static const struct spelling SUSPEND_TIME = {"slurm", "idle_timeout", FORM_SECONDS, "SuspendTime"};
    const char *described = "static_node_count, max_dynamic_node_count, instance_types, weight, idle_timeout, cpus, "
                            "gpus, memory_gib";
    if (!patcher->imported->has_machines)
        return false;
    patcher->is_elsewhere = change->key ? !option_listed(described, change->key) : strcmp(change->kind, "nodeset") != 0;
    if (!change->key || !option_listed("weight, idle_timeout", change->key))
        return false;
    const struct spelling *spelling = strcmp(change->key, "weight") == 0 ? &WEIGHT : &SUSPEND_TIME;
    const char *now = spelt(patcher, patcher->exporter.variant, spelling, change->after.setting);
    patch_slurm_conf(patcher, &(struct slurm_change){change, spelling, spelling->names, NULL, "", now});
    return true;
}

/* slurmctld does not start with these. */
static void check_preemption(struct patcher *patcher, const struct setting_change *change)
{
    if (strcmp(change->kind, "slurm") != 0 || !option_listed("PreemptType, PreemptMode", change->key))
        return;
    const bool has_type = strcmp(section_text(change->after.section, "PreemptType"), "preempt/none") != 0;
    const bool has_mode = strcmp(section_text(change->after.section, "PreemptMode"), "off") != 0;
    if (has_type != has_mode)
        patch_refuse(patcher, "Slurm takes PreemptMode=OFF with PreemptType=preempt/none, and neither without the "
                              "other; change both");
}

/* A parameter with a key of its own is still a word of the list in slurm.conf. */
static bool patch_parameters(struct patcher *patcher, const struct setting_change *change)
{
    const struct slurm_change own = {.change = change,
                                     .spelling = spelling_named("slurm", "SchedulerParameters"),
                                     .name = "SchedulerParameters",
                                     .was = slurm_scheduler_parameters(&patcher->exporter, change->before.section),
                                     .now = slurm_scheduler_parameters(&patcher->exporter, change->after.section)};
    patcher->is_elsewhere = !patch_slurm_conf(patcher, &own);
    return true;
}

bool patch_slurm(struct patcher *patcher, const struct setting_change *change)
{
    struct exporter *exporter = &patcher->exporter;
    if (option_listed("nodeset, instance", change->kind))
        return patch_nodeset(patcher, change);
    if (change->key && is_scheduler_parameter(change->kind, change->key))
        return patch_parameters(patcher, change);
    const struct setting *setting = change->after.setting ? change->after.setting : change->before.setting;
    const struct spelling *spelling = setting ? slurm_spelling_of(change->kind, setting) : NULL;
    if (!spelling)
        return false;
    const struct slurm_change own = {
        .change = change,
        .spelling = spelling,
        .name = export_printf(exporter, "%.*s", SLICE_ARGUMENTS(spelling_usual_name(spelling))),
        .user = strcmp(change->kind, "team") == 0 ? setting->argument : NULL,
        .was = spelt(patcher, patcher->have, spelling, change->before.setting),
        .now = spelt(patcher, exporter->variant, spelling, change->after.setting)};
    const bool in_database = option_listed("team, qos", change->kind);
    patcher->is_elsewhere = !(in_database ? patch_slurm_database : patch_slurm_conf)(patcher, &own);
    if (!patcher->is_elsewhere)
        check_preemption(patcher, change);
    return true;
}
