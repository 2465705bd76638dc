/* AWS Deadline Cloud: each fleet is a nodeset, and each queue a team. */
#include "input/import/clouds.h"
#include "input/import/types.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_IDLE_SECONDS = 300, DEFAULT_LAUNCH_RATE = 10 };

static bool is_fleet(const struct value *object)
{
    return value_member(object, "maxWorkerCount") && value_member(object, "configuration");
}

bool deadline_recognises(const struct value *object)
{
    return is_fleet(object) || (value_member(object, "farmId") && value_member(object, "displayName"));
}

/* `unit` is how many of the range's units make one of the key's. */
static void read_range(struct importer *importer, const struct value *range, double unit,
                       struct outline_section *nodeset, const char *key)
{
    if (!range)
        return;
    const double low = value_number(range, "min", 0, importer->error) / unit;
    const double high = value_number(range, "max", NAN, importer->error) / unit;
    if (isnan(high))
        outline_set(&importer->outline, nodeset, key, range->where, "%.15g..", low);
    else
        outline_set(&importer->outline, nodeset, key, range->where, "%.15g..%.15g", low, high);
}

static void read_list(struct importer *importer, const struct value *list, const char *member,
                      struct outline_section *nodeset, const char *key)
{
    if (list && list->count)
        outline_set(&importer->outline, nodeset, key, list->where, "%s", import_join(importer, list, member));
}

static void read_capabilities(struct importer *importer, const struct value *wanted, struct outline_section *nodeset)
{
    struct outline *outline = &importer->outline;
    struct error *error = importer->error;
    const struct value *accelerators = value_map(wanted, "acceleratorCapabilities", error);
    outline_set(outline, nodeset, "provider", wanted->where, "ec2");
    read_range(importer, value_map(wanted, "vCpuCount", error), 1, nodeset, "cpu_count");
    read_range(importer, value_map(wanted, "memoryMiB", error), MIB_IN_GIB, nodeset, "memory_gib");
    outline_set(outline, nodeset, "architecture", wanted->where, "%s",
                value_choice(wanted, "cpuArchitectureType", "x86_64, arm64", 0, error) ? "arm64" : "x86_64");
    read_list(importer, value_list(accelerators, "selections", error), "name", nodeset, "accelerators");
    if (value_member(accelerators, "count"))
        read_range(importer, value_map(accelerators, "count", error), 1, nodeset, "accelerator_count");
    else
        outline_set(outline, nodeset, "accelerator_count", wanted->where, "%s", accelerators ? "1.." : "0");
    read_list(importer, value_list(wanted, "allowedInstanceTypes", error), NULL, nodeset, "allowed_instance_types");
    read_list(importer, value_list(wanted, "excludedInstanceTypes", error), NULL, nodeset, "excluded_instance_types");
    if (value_member(wanted, "customAmounts") || value_member(wanted, "customAttributes"))
        import_note(importer, NOTE_NOT_MODELLED, wanted->where, "the custom amounts and attributes of fleet %s",
                    nodeset->name);
}

static void read_service_managed(struct importer *importer, const struct value *managed,
                                 struct outline_section *nodeset)
{
    enum { ON_DEMAND, SPOT, WAIT_AND_SAVE };
    const struct value *wanted = value_map(managed, "instanceCapabilities", importer->error);
    const int market =
        value_choice(managed, "instanceMarketOptions.type", "on-demand, spot, wait-and-save", 0, importer->error);
    if (wanted)
        read_capabilities(importer, wanted, nodeset);
    else
        fail_at(importer->error, managed->where, "instanceCapabilities is missing here; add it");
    if (market == ON_DEMAND)
        return;
    outline_set(&importer->outline, nodeset, "market", managed->where, "spot");
    import_note(importer, NOTE_ASSUMED, managed->where,
                "spot nodes are never interrupted; spot_lifetime says how often");
    if (market == WAIT_AND_SAVE)
        import_note(importer, NOTE_NOT_MODELLED, managed->where,
                    "the delayed start of wait-and-save in fleet %s, which is taken as spot", nodeset->name);
}

static void read_customer_managed(struct importer *importer, const struct value *fleet, struct outline_section *nodeset)
{
    const char *name =
        import_ask(importer, fleet->where, import_printf(importer, "nodeset.%s.instance_types", nodeset->name), "TYPE",
                   import_printf(importer, "Which instance type has the customer-managed fleet %s?", nodeset->name));
    if (name)
        import_nodeset(importer, nodeset->name, import_cloud_type(importer, name, fleet->where), 0, fleet->where);
}

static void read_scaling(struct importer *importer, const struct value *fleet, const struct value *scaling,
                         struct outline_section *nodeset)
{
    struct outline *outline = &importer->outline;
    struct error *error = importer->error;
    const int64_t least = value_count(fleet, "minWorkerCount", 0, error);
    const int64_t most = value_count(fleet, "maxWorkerCount", 0, error);
    const int64_t standby = value_count(scaling, "standbyWorkerCount", 0, error);
    if (least > most)
        fail_at(error, fleet->where, "minWorkerCount %" PRId64 " is above maxWorkerCount %" PRId64, least, most);
    outline_set(outline, nodeset, "static_node_count", fleet->where, "%" PRId64, least);
    outline_set(outline, nodeset, "max_dynamic_node_count", fleet->where, "%" PRId64, most - least);
    if (standby)
        outline_set(outline, nodeset, "standby_node_count", fleet->where, "%" PRId64, standby);
    outline_set(outline, nodeset, "launch_rate", fleet->where, "%" PRId64,
                value_count(scaling, "scaleOutWorkersPerMinute", DEFAULT_LAUNCH_RATE, error));
    outline_set(outline, nodeset, "boot_time", fleet->where, "3m");
    outline_set(outline, nodeset, "idle_timeout", fleet->where, "%" PRId64 "s",
                value_count(scaling, "workerIdleDurationSeconds", DEFAULT_IDLE_SECONDS, error));
}

static void read_fleet(struct importer *importer, const struct value *fleet)
{
    const char *id = import_unused_nodeset_id(importer, value_required(fleet, "displayName", importer->error));
    struct outline_section *nodeset = import_section(importer, "nodeset", id, fleet->where);
    const struct value *managed = value_map(fleet, "configuration.serviceManagedEc2", importer->error);
    if (managed)
        read_service_managed(importer, managed, nodeset);
    else
        read_customer_managed(importer, fleet, nodeset);
    read_scaling(importer, fleet,
                 value_map(managed ? managed : value_at(fleet, "configuration.customerManaged"),
                           "autoScalingConfiguration", importer->error),
                 nodeset);
    import_note(importer, NOTE_ASSUMED, fleet->where,
                "a worker boots in 3m, and a job that states only `nodes` takes whole workers, as tasks do");
    import_note(importer, NOTE_NOT_MODELLED, fleet->where,
                "the retirement of workers after a day, and which queues may use which fleets");
}

static void read_queue(struct importer *importer, const struct value *queue)
{
    const char *name = value_required(queue, "displayName", importer->error);
    import_section(importer, "team", name, queue->where);
    FOR_EACH_VALUE (rule, value_map(queue, "schedulingConfiguration", importer->error))
        if (!same_word(rule->key, "priorityFifo"))
            import_note(importer, NOTE_NOT_MODELLED, rule->where,
                        "%s of queue %s; jobs go by priority, then by age, as under priorityFifo", rule->key, name);
    if (!same_word(value_text(queue, "defaultBudgetAction", "NONE", importer->error), "NONE"))
        import_note(importer, NOTE_NOT_MODELLED, queue->where, "defaultBudgetAction of queue %s", name);
}

/* get-fleet and list-fleets may both show a fleet. */
static bool is_repeat(const struct value *objects, const struct value *fleet)
{
    const struct value *id = value_member(fleet, "fleetId");
    for (const struct value *earlier = objects->items; id && earlier != fleet; earlier++) {
        const struct value *other = value_member(earlier, "fleetId");
        if (other && same_word(other->text, id->text))
            return true;
    }
    return false;
}

void deadline_import(struct importer *importer, const struct value *objects)
{
    const struct where where = objects->items->where;
    FOR_EACH_VALUE (object, objects) {
        if (!is_fleet(object))
            read_queue(importer, object);
        else if (!is_repeat(objects, object))
            read_fleet(importer, object);
    }
    outline_set(&importer->outline, import_section(importer, "scheduler", "", where), "order", where, "priority");
}
