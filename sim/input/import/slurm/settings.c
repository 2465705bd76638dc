/* Records into keys, and the keys of [slurm]. */
#include "input/import/slurm/site.h"

#include "base/units.h"
#include "input/import/carried.h"
#include "input/import/slurm/unmodelled.h"
#include "input/import/types.h"

#include <string.h>

static const char *default_of(struct slurm_site *site, const struct spelling *spelling)
{
    struct importer *importer = site->importer;
    const struct outline_section *slurm = import_section(importer, "slurm", "", (struct where){0});
    if (strcmp(spelling->kind, "partition") == 0 && spelling->form == FORM_PREEMPT_MODE) {
        const char *mode = outline_value(&importer->outline, slurm, "PreemptMode");
        return mode ? mode : "off";
    }
    if (strcmp(spelling->key, "DefaultQOS") == 0)
        return site->has_default_qos ? "" : "normal";
    if (strcmp(spelling->kind, "slurm") == 0 && strcmp(spelling->key, "ResumeTimeout") == 0)
        return "60";
    if (strcmp(spelling->key, "GraceTime") == 0) {
        /* An export writes the scenario's preemption_grace as each GraceTime. */
        const char *carried = carried_value(importer, "scheduler", "", "preemption_grace");
        sim_time grace = 0;
        return import_printf(importer, "%lld",
                             carried && duration_parse(slice_of(carried), &grace) ? (long long)(grace / SIM_SECOND)
                                                                                  : 0);
    }
    return site_translate(site, spelling, &(struct value){.key = spelling->key, .text = spelling_default(spelling)});
}

/* QOSs that an export had to rename get their names back. */
static const char *with_own_qos_names(struct slurm_site *site, const char *list, struct where where)
{
    struct text names = {0};
    for (struct slice rest = slice_of(list), name; slice_next(&rest, ',', &name);)
        text_printf(&names, "%s%s", names.bytes.count ? ", " : "",
                    site_qos(site, import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(name)), where)->name);
    return import_keep(site->importer, &names);
}

static const char *with_own_team_names(struct slurm_site *site, const char *list)
{
    struct text names = {0};
    for (struct slice rest = slice_of(list), name; slice_next(&rest, ',', &name);)
        text_printf(&names, "%s%s", names.bytes.count ? ", " : "",
                    carried_name(site->importer, "team", import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(name))));
    return import_keep(site->importer, &names);
}

/* Lists may be in any order and spelling, so only single values are compared. */
static void warn_if_other(struct slurm_site *site, const struct spelling *spelling, const struct outline_key *earlier,
                          const struct value *field)
{
    const char *value = site_translate(site, spelling, field);
    if (spelling->form != FORM_OPTIONS && spelling->form != FORM_WEIGHTS && spelling->form != FORM_QOS_NAMES &&
        spelling->form != FORM_ACCOUNT_NAMES && strcmp(earlier->value, value) != 0)
        import_note(site->importer, NOTE_WARNING, field->where, "%s is %s in %s, but %s at %s:%u, which is used",
                    field->key, field->text, basename(field->where.file), earlier->value[0] ? earlier->value : "unset",
                    basename(earlier->where.file), earlier->where.line);
}

static const char *translate_uncut_items(struct slurm_site *site, const struct spelling *spelling,
                                         const struct value *field)
{
    const char *comma = strrchr(field->text, ',');
    struct value whole = *field;
    whole.text = import_printf(site->importer, "%.*s", comma ? (int)(comma - field->text) : 0, field->text);
    import_note(site->importer, NOTE_WARNING, field->where,
                "%s is cut short at \"%s\", and what is cut is left out; list it again with -P", field->key,
                field->text);
    return site_translate(site, spelling, &whole);
}

static void write_key(struct slurm_site *site, const struct spelling *spelling, const struct value *field,
                      struct outline_section *section, const char *key)
{
    struct importer *importer = site->importer;
    struct outline_section *seen = outline_section(&site->seen, section->kind, section->name, field->where);
    const struct outline_key *earlier = outline_key(&site->seen, seen, key);
    const bool is_cut = field->text[0] && field->text[strlen(field->text) - 1] == '+';
    /* Within one file the later line counts, as it does for Slurm. */
    if (earlier && (is_cut || earlier->where.file != field->where.file)) {
        if (!is_cut)
            warn_if_other(site, spelling, earlier, field);
        return;
    }
    const char *value = is_cut ? translate_uncut_items(site, spelling, field) : site_translate(site, spelling, field);
    outline_replace(&site->seen, seen, key, field->where, value);
    if (!value[0] ||
        (strcmp(value, default_of(site, spelling)) == 0 && !outline_key(&importer->outline, section, key))) {
        outline_unset(&importer->outline, section, key);
        return;
    }
    site->has_default_qos |= strcmp(spelling->key, "DefaultQOS") == 0;
    outline_replace(&importer->outline, section, key, field->where,
                    spelling->form == FORM_QOS_NAMES       ? with_own_qos_names(site, value, field->where)
                    : spelling->form == FORM_ACCOUNT_NAMES ? with_own_team_names(site, value)
                                                           : value);
}

/* It is state and no setting, so it has no spelling, and no export writes it. An account's is the sum of its users'. */
static void write_usage(struct slurm_site *site, const struct value *field, struct outline_section *team,
                        const char *prefix)
{
    if (prefix[0] && strcmp(field->text, "0") != 0)
        outline_replace(&site->importer->outline, team, import_printf(site->importer, "%sRawUsage", prefix),
                        field->where, field->text);
}

void site_write_keys(struct slurm_site *site, const struct value *record, struct outline_section *section,
                     const char *prefix)
{
    site->owner = section;
    FOR_EACH_VALUE (field, record) {
        const struct spelling *spelling = spelling_named(section->kind, field->key);
        if (import_failed(site->importer))
            return;
        if (spelling)
            write_key(site, spelling, field, section, import_printf(site->importer, "%s%s", prefix, spelling->key));
        else if (same_word(field->key, "RawUsage"))
            write_usage(site, field, section, prefix);
        else
            site_note_other_key(site, field, section->kind);
    }
}

void site_check_accounting(struct slurm_site *site)
{
    struct importer *importer = site->importer;
    const struct value *tracked = site_setting(site, "AccountingStorageTRES");
    bool has_gpus = false, asks_for_gpus = false;
    for (size_t i = 0; i < importer->types.count; i++)
        has_gpus |= importer->types.items[i]->type.size[SIM_GPU] != 0;
    for (uint32_t i = 0; importer->trace && i < importer->trace->requests.texts.count; i++)
        asks_for_gpus |= request_total(trace_request(importer->trace, i), SIM_GPU) != 0;
    if (!has_gpus || asks_for_gpus || !importer->jobs_are_slurms)
        return;
    import_note(importer, NOTE_WARNING, tracked ? tracked->where : (struct where){0},
                "nodes have GPUs and no job shows any, so the jobs' GPUs are unknown and count as 0; %s",
                tracked && strcasestr(tracked->text, "gres/gpu")
                    ? "export the jobs with ReqTRES and AllocTRES"
                    : "Slurm records them only with gres/gpu in AccountingStorageTRES");
}

/* Where the file is silent, Slurm's default is not the scenario's. */
static void complete(struct slurm_site *site, struct outline_section *slurm)
{
    struct importer *importer = site->importer;
    const struct value *weight =
        site_setting(site, "PriorityWeightAge, PriorityWeightAssoc, PriorityWeightFairshare, PriorityWeightJobSize, "
                           "PriorityWeightPartition, PriorityWeightQOS, PriorityWeightTRES");
    if (weight && !site_setting(site, "PriorityType")) {
        outline_set(&importer->outline, slurm, "PriorityType", weight->where, "priority/multifactor");
        import_note(importer, NOTE_ASSUMED, weight->where,
                    "PriorityType is priority/multifactor, as newer versions have it by default");
    } else if (weight) {
        outline_default(&importer->outline, slurm, "PriorityType", weight->where, "priority/basic");
    }
    const struct value *cluster = site_setting(site, "SlurmctldHost, SlurmctldHost[0], ControlMachine");
    if (cluster && !site_setting(site, "AccountingStorageEnforce") &&
        site->records[RECORD_ASSOCIATION].count + site->records[RECORD_QOS].count) {
        outline_set(&importer->outline, slurm, "AccountingStorageEnforce", cluster->where, "none");
        import_note(importer, NOTE_WARNING, cluster->where,
                    "AccountingStorageEnforce is not set, so no limit of an account or QOS applies");
    }
}

void site_write_settings(struct slurm_site *site)
{
    struct importer *importer = site->importer;
    const struct value *name = site_setting(site, "ClusterName");
    if (name)
        import_name_cluster(importer, name->text, name->where);
    for (size_t i = 0; i < site->records[RECORD_SETTINGS].count; i++) {
        const struct value *record = &site->records[RECORD_SETTINGS].items[i];
        site_write_keys(site, record, import_section(importer, "slurm", "", record->where), "");
    }
    if (site->records[RECORD_SETTINGS].count)
        complete(site, import_section(importer, "slurm", "", (struct where){0}));
    else if (site->records[RECORD_PARTITION].count + site->records[RECORD_NODES].count +
             site->records[RECORD_ASSOCIATION].count + site->records[RECORD_QOS].count)
        import_note(importer, NOTE_ASSUMED, (struct where){0},
                    "Slurm's default settings; slurm.conf or `scontrol show config` tells");
}
