/* Kueue's Workloads, as `kubectl get workloads -A` prints them in JSON or YAML. */
#include "input/document/kubernetes.h"
#include "input/trace/formats.h"
#include "input/trace/kueue_history.h"

#include <math.h>
#include <string.h>

struct snapshot {
    struct reading *reading;
    struct arena arena;
    const struct seen_object *seen;      /* the Workload in hand */
    struct names local_queues;           /* NAMESPACE/NAME */
    VECTOR(const char *) cluster_queues; /* by local queue */
    sim_time taken_at;                   /* the latest time that any Workload shows */
};

struct pods {
    double of[SIM_MIG + 1];
    int64_t count;
    const char *mig_profile;
};

/* When the condition last became true, or NO_TIME if it is not. */
static sim_time true_since(struct snapshot *snapshot, const struct value *workload, const char *type)
{
    struct error *error = snapshot->reading->error;
    FOR_EACH_VALUE (condition, value_list(workload, "status.conditions", error))
        if (strcmp(value_text(condition, "type", "", error), type) == 0 &&
            value_flag(condition, "status", false, error))
            return kubernetes_time(condition, "lastTransitionTime", snapshot->reading->error);
    return NO_TIME;
}

/* `name` and `target` are the paths of a local queue's name and of its ClusterQueue. */
static const char *cluster_queue_of(struct snapshot *snapshot, const struct value *object, const char *name,
                                    const char *target)
{
    struct error *error = snapshot->reading->error;
    const char *local = value_text(object, name, "", error), *stated = value_text(object, target, NULL, error);
    const char *key =
        arena_printf(&snapshot->arena, "%s/%s", value_text(object, "metadata.namespace", "", error), local);
    const uint32_t index = key ? names_intern(&snapshot->local_queues, key, strlen(key)) : NO_NAME;
    if (index == NO_NAME ||
        (index >= snapshot->cluster_queues.count && !VECTOR_PUSH(snapshot->cluster_queues, local))) {
        error_no_memory(error);
        return "";
    }
    if (stated)
        snapshot->cluster_queues.items[index] = stated;
    return snapshot->cluster_queues.items[index];
}

/* Returns the number of Workloads. */
static size_t survey(struct snapshot *snapshot, const struct kueue_history *history)
{
    size_t workloads = 0;
    for (size_t i = 0; i < history->objects.count; i++) {
        const struct seen_object *seen = &history->objects.items[i];
        if (kubernetes_is(seen->object, "LocalQueue")) {
            cluster_queue_of(snapshot, seen->object, "metadata.name", "spec.clusterQueue");
            continue;
        }
        cluster_queue_of(snapshot, seen->object, "spec.queueName", "status.admission.clusterQueue");
        snapshot->taken_at = seen->seen_until > snapshot->taken_at ? seen->seen_until : snapshot->taken_at;
        workloads++;
    }
    return workloads;
}

/* A limit with no request is the request. */
static struct pods container_request(struct snapshot *snapshot, const struct value *container)
{
    static const char *const PARTS[] = {"resources.limits", "resources.requests"};
    struct error *error = snapshot->reading->error;
    struct pods request = {0};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        FOR_EACH_VALUE (quantity, value_map(container, PARTS[i], error)) {
            const uint32_t resource = kubernetes_resource(quantity->key);
            if (resource == SIM_NONE)
                continue;
            request.of[resource] = kubernetes_amount(quantity, resource, error);
            if (resource == SIM_MIG && request.of[resource] > 0)
                request.mig_profile = quantity->key + strlen(MIG_RESOURCE_PREFIX);
        }
    return request;
}

static void combine(struct snapshot *snapshot, struct pods *sum, const struct pods *part, double times,
                    bool take_larger)
{
    for (int resource = 0; resource <= SIM_MIG; resource++)
        sum->of[resource] =
            take_larger ? fmax(sum->of[resource], part->of[resource]) : sum->of[resource] + times * part->of[resource];
    if (part->mig_profile && sum->mig_profile && strcmp(part->mig_profile, sum->mig_profile) != 0)
        warn_at(snapshot->reading->warnings, (struct where){snapshot->reading->where.file, 0},
                "a Workload with several MIG profiles is taken to ask for the first only");
    if (!sum->mig_profile)
        sum->mig_profile = part->mig_profile;
}

/* Containers and sidecars run together; other init containers run before them, one at a time. */
static struct pods pod_request(struct snapshot *snapshot, const struct value *spec)
{
    struct error *error = snapshot->reading->error;
    struct pods pod = {0}, before = {0};
    FOR_EACH_VALUE (container, value_list(spec, "containers", error)) {
        const struct pods request = container_request(snapshot, container);
        combine(snapshot, &pod, &request, 1, false);
    }
    FOR_EACH_VALUE (container, value_list(spec, "initContainers", error)) {
        const struct pods request = container_request(snapshot, container);
        const bool is_sidecar = strcmp(value_text(container, "restartPolicy", "", error), "Always") == 0;
        combine(snapshot, is_sidecar ? &pod : &before, &request, 1, !is_sidecar);
    }
    combine(snapshot, &pod, &before, 1, true);
    return pod;
}

/* A job has one shape, so the pod set with most accelerators, else CPUs, gives it, and pods with less share it out. */
static struct pods shape_of(struct snapshot *snapshot, const struct value *sets, const struct value **leading_spec)
{
    struct error *error = snapshot->reading->error;
    struct pods total = {0}, leading = {0};
    int64_t accelerated = 0;
    bool differ = false;
    FOR_EACH_VALUE (set, sets) {
        const struct value *spec = value_map(set, "template.spec", error);
        const struct pods pod = pod_request(snapshot, spec);
        const int64_t count = value_count(set, "count", 1, error);
        const double accelerators = pod.of[SIM_GPU] + pod.of[SIM_MIG];
        for (int resource = 0; resource <= SIM_MIG && total.count && count; resource++)
            differ |= pod.of[resource] != leading.of[resource];
        if (count && (!total.count || accelerators > leading.of[SIM_GPU] + leading.of[SIM_MIG])) {
            leading = pod;
            *leading_spec = spec;
        }
        combine(snapshot, &total, &pod, (double)count, false);
        total.count += count;
        accelerated += accelerators > 0 ? count : 0;
    }
    if (differ)
        warn_at(snapshot->reading->warnings, (struct where){snapshot->reading->where.file, 0},
                "a Workload with unequal pod sets becomes equal pods that ask for the same in all");
    total.count = accelerated ? accelerated : total.count;
    for (int resource = 0; resource <= SIM_MIG && total.count; resource++)
        total.of[resource] = ceil(total.of[resource] / (double)total.count);
    if (total.of[SIM_GPU] > SIM_WHOLE)
        total.of[SIM_GPU] = ceil(total.of[SIM_GPU] / SIM_WHOLE) * SIM_WHOLE;
    return total;
}

static const char *accepted_types(struct snapshot *snapshot, const struct value *spec)
{
    struct error *error = snapshot->reading->error;
    const char *types = kubernetes_instance_type(value_member(spec, "nodeSelector"));
    if (types[0])
        return types;
    FOR_EACH_VALUE (
        term, value_at(spec, "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"))
        FOR_EACH_VALUE (rule, value_member(term, "matchExpressions")) {
            if (strcmp(value_text(rule, "key", "", error), INSTANCE_TYPE_LABEL) != 0 ||
                strcmp(value_text(rule, "operator", "", error), "In") != 0)
                continue;
            FOR_EACH_VALUE (name, value_member(rule, "values"))
                types = types ? arena_printf(&snapshot->arena, "%s%s%s", types, types[0] ? "|" : "", name->text) : NULL;
        }
    return types;
}

/* NULL stands for a text that could not be allocated. */
static void fill(struct snapshot *snapshot, enum field field, const char *text)
{
    if (!text)
        error_no_memory(snapshot->reading->error);
    else if (!snapshot->reading->options->fields[field].dropped)
        snapshot->reading->cells[field] = slice_of(text);
}

static void fill_thousandths(struct snapshot *snapshot, enum field field, int64_t thousandths)
{
    fill(snapshot, field, arena_string(&snapshot->arena, thousandths_format(thousandths).text));
}

static void fill_request(struct snapshot *snapshot, const struct value *workload, const struct pods *shape,
                         const struct value *spec)
{
    struct error *error = snapshot->reading->error;
    const struct slice team =
        kubernetes_team(cluster_queue_of(snapshot, workload, "spec.queueName", "status.admission.clusterQueue"));
    fill(snapshot, FIELD_TEAM, arena_text(&snapshot->arena, team.text, team.length));
    fill(snapshot, FIELD_PRIORITY, value_text(workload, "spec.priority", "0", error));
    fill(snapshot, FIELD_INSTANCE_TYPES, accepted_types(snapshot, spec));
    fill_thousandths(snapshot, FIELD_TASKS, shape->count * SIM_WHOLE);
    fill_thousandths(snapshot, FIELD_CPUS, (int64_t)shape->of[SIM_CPU]);
    fill_thousandths(snapshot, FIELD_GPUS, (int64_t)shape->of[SIM_GPU]);
    fill(snapshot, FIELD_MEMORY, arena_printf(&snapshot->arena, "%.0fMi", shape->of[SIM_MEMORY]));
    if (shape->mig_profile)
        fill(snapshot, FIELD_MIG, arena_printf(&snapshot->arena, "%s: %.0f", shape->mig_profile, shape->of[SIM_MIG]));
}

static bool is_gone(const struct snapshot *snapshot)
{
    return snapshot->seen->is_deleted || snapshot->seen->seen_until < snapshot->taken_at;
}

/* Sets the runtime, and the start if it was the first. Returns why the Workload holds no job, or NULL. */
static const char *fill_run(struct snapshot *snapshot, const struct value *workload)
{
    struct reading *reading = snapshot->reading;
    const sim_time admitted = true_since(snapshot, workload, "Admitted"),
                   finished = true_since(snapshot, workload, "Finished");
    const sim_time earlier =
        value_count(workload, "status.accumulatedPastExecutionTimeSeconds", 0, reading->error) * SIM_SECOND;
    if (admitted == NO_TIME && !earlier)
        return SKIPPED_NEVER_STARTED;
    /* One that vanished unfinished was cancelled, or ended between two snapshots. */
    const bool still_runs = finished == NO_TIME && !is_gone(snapshot);
    if (still_runs && reading->options->skip_running)
        return SKIPPED_STILL_RUNNING;
    if (finished == NO_TIME && !still_runs && !snapshot->seen->is_deleted)
        warn_at(reading->warnings, (struct where){reading->options->file, 0},
                "Workloads that vanished between two snapshots run until the last one that shows them");
    if (still_runs)
        warn_at(reading->warnings, (struct where){reading->where.file, 0},
                "Workloads that had not finished run for their time up to the list's latest event; running_jobs = skip "
                "leaves them out");
    const sim_time last_run =
        admitted == NO_TIME ? 0 : (finished == NO_TIME ? snapshot->seen->seen_until : finished) - admitted;
    /* An evicted job starts again from nothing, so earlier runs count only where they are all that is known. */
    fill_thousandths(snapshot, FIELD_RUNTIME,
                     finished == NO_TIME || admitted == NO_TIME ? (last_run > earlier ? last_run : earlier) : last_run);
    if (admitted != NO_TIME && !earlier)
        fill_thousandths(snapshot, FIELD_RECORDED_START, admitted);
    return NULL;
}

/* Says how long the Workload has run, or that it waits. Returns why it is not in the queue, or NULL. */
static const char *fill_queued(struct snapshot *snapshot, const struct value *workload)
{
    struct reading *reading = snapshot->reading;
    const sim_time admitted = true_since(snapshot, workload, "Admitted");
    if (true_since(snapshot, workload, "Finished") != NO_TIME || is_gone(snapshot))
        return "ended";
    reading->queued = (struct queued_job){
        .elapsed = admitted == NO_TIME ? NO_TIME : reading->late_facts.history_start - admitted,
        .aged_since = NO_TIME,
        .is_held = admitted == NO_TIME && !value_flag(workload, "spec.active", true, reading->error)};
    const struct value *assignment = value_next(value_at(workload, "status.admission.podSetAssignments"), NULL);
    const struct value *flavors = value_member(assignment, "flavors"), *gpus = value_member(flavors, "nvidia.com/gpu");
    const struct value *flavor = gpus ? gpus : value_next(flavors, NULL);
    fill(snapshot, FIELD_HOSTS, flavor ? flavor->text : "");
    return NULL;
}

static bool read_workload(struct snapshot *snapshot, const struct value *workload)
{
    struct reading *reading = snapshot->reading;
    struct error *error = reading->error;
    const struct value *spec = NULL;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        reading->cells[field] = slice_of("");
    reading->where = workload->where;
    const struct pods shape = shape_of(snapshot, value_list(workload, "spec.podSets", error), &spec);
    const char *reason = !shape.count        ? "no pods"
                         : reading->is_queue ? fill_queued(snapshot, workload)
                                             : fill_run(snapshot, workload);
    if (reason) {
        reading_skip_row(reading, reason);
        return error->kind == ERROR_NONE;
    }
    value_required(workload, "metadata.creationTimestamp", error);
    fill(snapshot, FIELD_ID, value_required(workload, "metadata.name", error));
    fill(snapshot, FIELD_TIME_LIMIT, value_text(workload, "spec.maximumExecutionTimeSeconds", "", error));
    if (error->kind == ERROR_NONE)
        fill_thousandths(snapshot, FIELD_SUBMIT,
                         kubernetes_time(workload, "metadata.creationTimestamp", snapshot->reading->error));
    fill_request(snapshot, workload, &shape, spec);
    return error->kind == ERROR_NONE && reading_add_row(reading);
}

bool read_kueue(struct reading *reading)
{
    struct snapshot snapshot = {.reading = reading};
    struct kueue_history history = {0};
    if (kueue_history_read(reading, &history) && !survey(&snapshot, &history))
        fail_at(reading->error, reading->where,
                "this holds no Workload; `kubectl get workloads -A -o json` lists them");
    /* A name is unique only within its namespace, and the cells' numbers are written here, with points. */
    reading->builder.options.ids_may_repeat = true;
    reading->late_facts.decimal_mark.notation = DECIMAL_POINT;
    bool ok = reading->error->kind == ERROR_NONE;
    if (ok && reading->is_queue && reading->late_facts.history_start == NO_TIME)
        reading->late_facts.history_start = snapshot.taken_at;
    for (size_t i = 0; ok && i < history.objects.count; i++) {
        snapshot.seen = &history.objects.items[i];
        ok = !kubernetes_is(snapshot.seen->object, "Workload") || read_workload(&snapshot, snapshot.seen->object);
    }
    kueue_history_free(&history);
    VECTOR_FREE(snapshot.cluster_queues);
    names_free(&snapshot.local_queues);
    arena_free(&snapshot.arena);
    return ok;
}
