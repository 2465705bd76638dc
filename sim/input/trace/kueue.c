/* Kueue's Workloads, as `kubectl get workloads -A` prints them in JSON or YAML. */
#include "input/document/kubernetes.h"
#include "input/trace/formats.h"
#include "input/trace/kueue_history.h"
#include "input/trace/kueue_pods.h"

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

static void fill_request(struct snapshot *snapshot, const struct value *workload)
{
    struct error *error = snapshot->reading->error;
    const struct slice team =
        kubernetes_team(cluster_queue_of(snapshot, workload, "spec.queueName", "status.admission.clusterQueue"));
    fill(snapshot, FIELD_TEAM, arena_text(&snapshot->arena, team.text, team.length));
    fill(snapshot, FIELD_PRIORITY, value_text(workload, "spec.priority", "0", error));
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
    /* Kueue's v1beta1 misspells the field. */
    const int64_t misspelt = value_count(workload, "status.accumulatedPastExexcutionTimeSeconds", 0, reading->error);
    const sim_time earlier =
        value_count(workload, "status.accumulatedPastExecutionTimeSeconds", misspelt, reading->error) * SIM_SECOND;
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
    reading->queued =
        (struct live_job){.elapsed = admitted == NO_TIME ? NO_TIME : reading->late_facts.history_start - admitted,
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

    for (enum field field = 0; field < FIELD_COUNT; field++)
        reading->cells[field] = slice_of("");
    reading->where = workload->where;
    const bool has_pods = kueue_fill_pods(reading, &snapshot->arena, workload);
    const char *reason = !has_pods           ? "no pods"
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
    fill_request(snapshot, workload);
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
