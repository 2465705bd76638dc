/* Kueue's own configuration, and the admission checks that ask an autoscaler for nodes. */
#include "input/import/kueue/kueue.h"

#include <string.h>

struct mapped_field {
    const char *path, *key;
};

/* A number of seconds and a Go duration are both durations of a scenario. */
static void copy_fields(struct importer *importer, const struct value *map, const struct mapped_field *fields,
                        size_t count)
{
    for (const struct mapped_field *field = fields; field < fields + count; field++) {
        const struct value *value = value_at(map, field->path);
        if (!value)
            continue;
        struct outline_section *scheduler = import_section(importer, "scheduler", "", value->where);
        outline_default(&importer->outline, scheduler, field->key, value->where, value->text);
        const char *kept = outline_value(&importer->outline, scheduler, field->key);
        if (kept && strcmp(kept, value->text) != 0)
            import_note(importer, NOTE_NOT_MODELLED, value->where, "several values of %s; the first holds for all",
                        field->path);
    }
}

static void read_pods_ready(struct importer *importer, const struct value *waiting, bool is_v1beta1)
{
    static const struct mapped_field FIELDS[] = {{"timeout", "pods_ready_timeout"},
                                                 {"requeuingStrategy.backoffLimitCount", "pods_ready_requeue_limit"},
                                                 {"requeuingStrategy.backoffBaseSeconds", "pods_ready_backoff_base"},
                                                 {"requeuingStrategy.backoffMaxSeconds", "pods_ready_backoff_max"}};
    if (!waiting || !value_flag(waiting, "enable", !is_v1beta1, importer->error))
        return;
    struct outline *outline = &importer->outline;
    struct outline_section *scheduler = import_section(importer, "scheduler", "", waiting->where);
    copy_fields(importer, waiting, FIELDS, COUNT_OF(FIELDS));
    outline_default(outline, scheduler, "pods_ready_timeout", waiting->where, "5m");
    if (value_flag(waiting, "blockAdmission", is_v1beta1, importer->error))
        outline_set(outline, scheduler, "pods_ready_block_admission", waiting->where, "yes");
    if (value_choice(waiting, "requeuingStrategy.timestamp", "Eviction, Creation", 0, importer->error))
        outline_set(outline, scheduler, "pods_ready_requeue_order", waiting->where, "creation");
    kueue_note_unmodelled(importer, waiting, "recoveryTimeout", "waitForPodsReady");
}

bool kueue_excludes(const struct kueue *kueue, const char *resource)
{
    FOR_EACH_VALUE (prefix, kueue->excluded_prefixes)
        if (strncmp(resource, prefix->text, strlen(prefix->text)) == 0)
            return true;
    return false;
}

static void read_exclusions(struct kueue *kueue, const struct value *configuration)
{
    static const char *const NAMES[][2] = {{"nvidia.com/gpu", "gpus"}, {"cpu", "cpus"}, {"memory", "memory"}};
    struct importer *importer = kueue->importer;
    struct text excluded = {0};
    kueue->excluded_prefixes = value_list(configuration, "resources.excludeResourcePrefixes", importer->error);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (kueue_excludes(kueue, NAMES[i][0]))
            text_printf(&excluded, "%s%s", excluded.bytes.count ? ", " : "", NAMES[i][1]);
    outline_set(&importer->outline, import_section(importer, "scheduler", "", configuration->where),
                "excluded_resources", configuration->where, "%s", import_keep(importer, &excluded));
}

static void read_configuration(struct kueue *kueue, const struct value *configuration)
{
    struct importer *importer = kueue->importer;
    const struct value *sharing = value_map(configuration, "fairSharing", importer->error);
    const bool is_v1beta1 = strstr(value_text(configuration, "apiVersion", "", importer->error), "v1beta1");
    const bool enabled = sharing && value_flag(sharing, "enable", !is_v1beta1, importer->error);
    const struct value *strategies = value_list(sharing, "preemptionStrategies", importer->error);
    outline_set(&importer->outline, import_section(importer, "scheduler", "", configuration->where), "fair_share",
                configuration->where, "%s", enabled ? "enabled" : "disabled");
    if (strategies && strategies->count == 1)
        import_note(importer, NOTE_NOT_MODELLED, strategies->where,
                    "a single one of the preemptionStrategies; both apply");
    read_pods_ready(importer, value_map(configuration, "waitForPodsReady", importer->error), is_v1beta1);
    read_exclusions(kueue, configuration);
    kueue_note_unmodelled(
        importer, configuration,
        "admissionFairSharing, resources.transformations, resources.deviceClassMappings, featureGates, multiKueue",
        "Kueue's configuration");
}

/* Kueue's configuration is a YAML file inside a ConfigMap. */
static void read_config_map(struct kueue *kueue, const struct value *map)
{
    struct importer *importer = kueue->importer;
    FOR_EACH_VALUE (entry, value_map(map, "data", importer->error)) {
        if (!strstr(entry->text, "config.kueue.x-k8s.io") || import_failed(importer))
            continue;
        const char *name = import_printf(importer, "%s (%s)", entry->where.file, entry->key);
        FOR_EACH_VALUE (document, document_parse(&importer->arena, name, slice_of(entry->text), importer->error))
            read_configuration(kueue, document);
    }
}

void kueue_read_configuration(struct kueue *kueue)
{
    FOR_EACH_VALUE (object, kueue->objects) {
        if (kubernetes_is(object, "Configuration"))
            read_configuration(kueue, object);
        else if (kubernetes_is(object, "ConfigMap"))
            read_config_map(kueue, object);
    }
}

/* ---- Admission checks ---- */

/* The value of provisioning_request for a check, or NULL if it is of another kind or no file describes it. */
static const char *provisioning_class(struct kueue *kueue, const char *name)
{
    static const char *const CLASSES[][2] = {{"check-capacity.autoscaling.x-k8s.io", "check_capacity"},
                                             {"best-effort-atomic-scale-up.autoscaling.x-k8s.io", "atomic_scale_up"},
                                             {"queued-provisioning.gke.io", "queued"}};
    static const struct mapped_field FIELDS[] = {{"backoffLimitCount", "provisioning_retry_limit"},
                                                 {"backoffBaseSeconds", "provisioning_backoff_base"},
                                                 {"backoffMaxSeconds", "provisioning_backoff_max"}};
    struct error *error = kueue->importer->error;
    const struct value *check = kueue_find(kueue, "AdmissionCheck", name);
    const struct value *config =
        kueue_find(kueue, "ProvisioningRequestConfig", value_text(check, "spec.parameters.name", "", error));
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (strcmp(value_text(config, "spec.provisioningClassName", "", error), CLASSES[i][0]) == 0) {
            copy_fields(kueue->importer, value_at(config, "spec.retryStrategy"), FIELDS, COUNT_OF(FIELDS));
            return CLASSES[i][1];
        }
    return NULL;
}

static void read_check(struct kueue *kueue, const struct value *check, struct outline_section *team)
{
    struct importer *importer = kueue->importer;
    const char *name = check->kind == VALUE_MAP ? value_required(check, "name", importer->error) : check->text;
    const char *class = provisioning_class(kueue, name);
    const struct value *flavors = check->kind == VALUE_MAP ? value_list(check, "onFlavors", importer->error) : NULL;
    import_not_kept(importer, "admissionChecks");
    if (!class) {
        import_note(importer, NOTE_NOT_MODELLED, check->where,
                    "the admission check %s, which no file shows to be a provisioning request of a known class", name);
        return;
    }
    if (!value_next(flavors, NULL))
        outline_replace(&importer->outline, team, "provisioning_request", check->where, class);
    FOR_EACH_VALUE (flavor, flavors)
        if (names_find(&kueue->flavor_names, flavor->text, strlen(flavor->text)) != NO_NAME)
            outline_replace(
                &importer->outline, team,
                import_printf(importer, "provisioning_request.%s", kueue_flavor_type(kueue, flavor->text)->type.name),
                check->where, class);
}

void kueue_read_admission_checks(struct kueue *kueue, const struct value *queue, struct outline_section *team)
{
    FOR_EACH_VALUE (check, value_list(queue, "spec.admissionChecks", kueue->importer->error))
        read_check(kueue, check, team);
    FOR_EACH_VALUE (check, value_list(queue, "spec.admissionChecksStrategy.admissionChecks", kueue->importer->error))
        read_check(kueue, check, team);
}
