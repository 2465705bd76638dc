/* Changes placed in Kueue's objects, in the API version that each object has. */
#include "export/onto/kueue.h"

#include "input/document/kubernetes.h"
#include "input/import/kueue/choices.h"

#include <math.h>
#include <string.h>

static bool is_older_api(struct site_value object)
{
    const char *version = site_text_at(object, "apiVersion");
    return strstr(version, "/v1beta1") || strstr(version, "/v1alpha1");
}

static bool place_choice(struct patcher *patcher, struct site_value queue, const struct setting_change *change)
{
    const struct kueue_choice *row = kueue_choices;
    while (row->key && strcmp(row->key, change->key) != 0)
        row++;
    struct slice chosen = {0};
    if (!row->key || !change->after.text)
        return false;
    /* Where Kueue has two words for one value, the older API's comes last. */
    for (struct slice words = slice_of(row->choices), values = slice_of(row->values), word, value;
         slice_next(&words, ',', &word) && slice_next(&values, ',', &value);)
        if (slice_is_word(value, change->after.text) && (!chosen.text || is_older_api(queue)))
            chosen = word;
    if (chosen.text)
        document_set(patcher, queue, row->path, json_stringn(chosen.text, chosen.length));
    if (option_listed("reclaim, borrow_within_cohort", change->key) &&
        same_word(section_text(change->after.section, "reclaim"), "never") &&
        !same_word(section_text(change->after.section, "borrow_within_cohort"), "never"))
        patch_refuse(patcher, "Kueue takes borrow_within_cohort only with a reclaim other than never");
    return true;
}

static bool is_object_name(const char *name)
{
    const size_t length = strlen(name);
    return length && length <= 253 && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")] &&
           !strchr("-.", name[0]) && !strchr("-.", name[length - 1]);
}

/* The limits follow, since Kueue allows them only in a cohort. */
static void place_cohort_above(struct patcher *patcher, struct site_value holder, const struct setting_change *change)
{
    const struct site_value spec = site_value_at(holder, "spec");
    const bool is_queue = kubernetes_is(holder.value, "ClusterQueue");
    const char *key = is_queue ? is_older_api(holder) ? "cohort" : "cohortName"
                      : strstr(site_text_at(holder, "apiVersion"), "v1alpha1") ? "parent"
                                                                               : "parentName";
    if (change->after.holder->cohort == SIM_NONE)
        document_remove(patcher, spec, value_member(spec.value, key));
    else if (change->after.text && is_object_name(change->after.text))
        document_set(patcher, holder, export_printf(&patcher->exporter, "spec.%s", key),
                     json_string(change->after.text));
    else
        patch_refuse(patcher, "a cohort needs a name of lower-case letters, digits, hyphens and dots");
    patch_kueue_quotas(patcher, holder, change);
}

static bool place_in_holder(struct patcher *patcher, struct site_value holder, const struct setting_change *change)
{
    const bool is_team = strcmp(change->kind, "team") == 0;
    if (change->is_amount) {
        patch_kueue_quotas(patcher, holder, change);
    } else if (strcmp(change->key, is_team ? "cohort" : "parent") == 0) {
        place_cohort_above(patcher, holder, change);
    } else if (strcmp(change->key, "fair_share_weight") == 0) {
        const double weight = change->after.holder->weight;
        document_set(patcher, holder, "spec.fairSharing.weight",
                     weight == floor(weight) ? json_integer((json_int_t)weight) : json_sprintf("%.15g", weight));
    } else {
        return is_team && place_choice(patcher, holder, change);
    }
    return true;
}

static bool patch_holders(struct patcher *patcher, const struct setting_change *change)
{
    const bool is_team = strcmp(change->kind, "team") == 0;
    const char *kind = is_team ? "ClusterQueue" : "Cohort";
    bool is_known = false;
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value object = patcher->objects.items[i];
        if (!kubernetes_is(object.value, kind))
            continue;
        const char *name = site_text_at(object, "metadata.name");
        if (!slice_equals(is_team ? kubernetes_team(name) : slice_of(name), change->name))
            continue;
        patcher->subject = export_printf(&patcher->exporter, "%s %s", kind, name);
        is_known = place_in_holder(patcher, object, change);
        patcher->is_elsewhere &= !is_known;
    }
    return is_known;
}

static bool place_class(struct patcher *patcher, const struct priority_class *class)
{
    const char *on_hyperpod = export_printf(&patcher->exporter, "%s-priority", class->name);
    bool found = false;
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value object = patcher->objects.items[i];
        const char *kind = site_text_at(object, "kind"), *name = site_text_at(object, "metadata.name");
        if (!option_listed("WorkloadPriorityClass, PriorityClass", kind) ||
            (strcmp(name, class->name) != 0 && strcmp(name, on_hyperpod) != 0))
            continue;
        const size_t edits = object.file->edits.count;
        found = true;
        patcher->subject = export_printf(&patcher->exporter, "%s %s", kind, name);
        document_set(patcher, object, "value", json_integer(class->weight));
        if (object.file->edits.count > edits && strcmp(kind, "PriorityClass") == 0)
            patch_to_do(patcher, "the value of a PriorityClass cannot be updated, so use `kubectl replace --force`");
    }
    return found;
}

static void place_classes(struct patcher *patcher)
{
    const struct variant *wanted = patcher->exporter.variant;
    uint32_t found = 0;
    bool lacks_weighty = false;
    for (uint32_t i = 0; i < wanted->priority_class_count; i++) {
        const bool placed = place_class(patcher, &wanted->priority_classes[i]);
        found += placed;
        lacks_weighty |= !placed && wanted->priority_classes[i].weight;
    }
    /* An import gives the weight 0 to a class that only the trace names. */
    patcher->is_elsewhere =
        !patcher->have->priority_class_count ||
        (!lacks_weighty && found == patcher->have->priority_class_count && found < wanted->priority_class_count);
}

static void switch_fair_sharing(struct patcher *patcher, struct site_value configuration, bool enabled)
{
    const struct value *sharing = value_member(configuration.value, "fairSharing");
    patcher->subject = "Configuration";
    patcher->is_elsewhere = false;
    if (is_older_api(configuration))
        document_set(patcher, configuration, "fairSharing.enable", json_boolean(enabled));
    else if (!enabled)
        document_remove(patcher, configuration, sharing);
    else if (!sharing)
        document_set(patcher, configuration, "fairSharing.preemptionStrategies",
                     json_pack("[ss]", "LessThanOrEqualToFinalShare", "LessThanInitialShare"));
    patch_to_do(patcher, "Kueue reads its configuration when it starts, so restart kueue-controller-manager");
}

/* The YAML in a literal block of a ConfigMap. All else is blanked out, so that it keeps its offsets and lines. */
static const struct value *embedded_document(struct patcher *patcher, struct site_file *file, const struct value *block)
{
    char *text = arena_text(&file->tree_arena, text_string(&file->text), block->end);
    struct error error;
    patcher->exporter.failed |= !text;
    if (!text || text[block->start] != '|' || block->is_shared)
        return NULL;
    const size_t first = next_line_start(file, block->start);
    for (size_t at = 0; at < first && at < block->end; at++)
        text[at] = text[at] == '\n' ? '\n' : ' ';
    return value_next(document_parse(&file->tree_arena, file->path, slice_of(text), &error), NULL);
}

static void place_fair_share(struct patcher *patcher, bool enabled)
{
    patcher->is_elsewhere = true;
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value object = patcher->objects.items[i];
        if (kubernetes_is(object.value, "Configuration"))
            switch_fair_sharing(patcher, object, enabled);
        FOR_EACH_VALUE (entry, kubernetes_is(object.value, "ConfigMap") ? value_member(object.value, "data") : NULL) {
            if (!strstr(entry->text, "config.kueue.x-k8s.io"))
                continue;
            const struct value *inner = embedded_document(patcher, object.file, entry);
            if (inner)
                switch_fair_sharing(patcher, (struct site_value){object.file, inner}, enabled);
            else
                patch_refuse(patcher, "Kueue's configuration at %s:%u is one quoted text; write it as a block, after |",
                             entry->where.file, entry->where.line);
        }
    }
}

bool patch_kueue(struct patcher *patcher, const struct setting_change *change)
{
    if (!change->key) {
        patcher->is_elsewhere &= strcmp(change->kind, "cohort") != 0 || !patcher->have->hierarchy.team_count;
        return false;
    }
    if (option_listed("team, cohort", change->kind))
        return patch_holders(patcher, change);
    if (strcmp(change->path, "scheduler.priority_classes") == 0)
        place_classes(patcher);
    else if (strcmp(change->path, "scheduler.fair_share") == 0)
        place_fair_share(patcher, change->after.setting->number > 0);
    else
        return false;
    return true;
}
