#include "input/trace/kueue_pods.h"

#include "input/document/pod_placement.h"
#include "input/document/pod_request.h"
#include "model/countables.h"

#include <math.h>
#include <string.h>

/* All pods of a Workload. A job has one shape, so if some pods have accelerators, the others are shared out to them. */
struct workload_pods {
    struct pod_request total, leading;
    const struct value *leading_set;
    int64_t count[2], spare[2]; /* of all pods, and of those with accelerators; `spare` are those above minCount */
    bool differ;
};

struct pods_reader {
    struct reading *reading;
    struct arena *arena;
};

static void warn_once(const struct pods_reader *reader, const char *text)
{
    warn_at(reader->reading->warnings, (struct where){reader->reading->where.file, 0}, "%s", text);
}

static double amount_of_kind(const struct pod_request *pod, uint32_t resource)
{
    double sum = 0;
    for (uint32_t i = 0; i < pod->count; i++)
        sum += kubernetes_resource(pod->of[i].name) == resource ? pod->of[i].amount : 0;
    return sum;
}

static double accelerators_of(const struct pod_request *pod)
{
    return amount_of_kind(pod, SIM_GPU) + amount_of_kind(pod, SIM_MIG);
}

static const struct value *assignment_of(const struct value *workload, const struct value *set, struct error *error)
{
    FOR_EACH_VALUE (assignment, value_list(workload, "status.admission.podSetAssignments", error))
        if (strcmp(value_text(assignment, "name", "main", error), value_text(set, "name", "main", error)) == 0)
            return assignment;
    return NULL;
}

/* An admission also shows what no template does: a LimitRange's defaults, and what claims and transformations became.
 */
static void add_admitted_usage(struct pod_request *pod, const struct value *assignment, int64_t count, bool has_claims,
                               struct error *error)
{
    FOR_EACH_VALUE (usage, value_map(assignment, "resourceUsage", error)) {
        const uint32_t resource = kubernetes_resource(usage->key);
        const bool is_accelerator = resource == SIM_GPU || resource == SIM_MIG;
        if (pod_request_amount(pod, usage->key) > 0 || strcmp(usage->key, PODS_RESOURCE) == 0 ||
            (is_accelerator && !has_claims))
            continue;
        const struct pod_amount each = {usage->key, kubernetes_named_amount(usage, usage->key, error) / (double)count};
        pod_request_add(pod, each, usage->where, error);
    }
}

static bool same_request(const struct pod_request *a, const struct pod_request *b)
{
    bool same = true;
    for (uint32_t i = 0; i < a->count; i++)
        same &= a->of[i].amount == pod_request_amount(b, a->of[i].name);
    for (uint32_t i = 0; i < b->count; i++)
        same &= b->of[i].amount == pod_request_amount(a, b->of[i].name);
    return same;
}

static void warn_of_unmodelled(const struct pods_reader *reader, const struct value *spec, bool has_claims)
{
    struct error *error = reader->reading->error;
    bool spreads = false;
    FOR_EACH_VALUE (rule, value_list(spec, "topologySpreadConstraints", error))
        spreads |= strcmp(value_text(rule, "whenUnsatisfiable", "", error), "ScheduleAnyway") != 0;
    if (spreads || value_at(spec, "affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution") ||
        value_at(spec, "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution"))
        warn_once(reader, "the pods' affinity to other pods and their topology spread constraints are not modelled");
    if (has_claims)
        warn_once(reader, "a resource claim does not say how many devices it takes, so it counts only as far as the "
                          "Workload's admission shows");
}

static void add_pod_set(const struct pods_reader *reader, const struct value *workload, const struct value *set,
                        struct workload_pods *pods)
{
    struct error *error = reader->reading->error;
    const struct value *spec = value_map(set, "template.spec", error),
                       *assignment = assignment_of(workload, set, error);
    const int64_t count = value_count(assignment, "count", value_count(set, "count", 1, error), error);
    const int64_t least = value_count(set, "minCount", count, error);
    const bool has_claims = value_next(value_list(spec, "resourceClaims", error), NULL);
    if (!count)
        return;
    struct pod_request pod = pod_request_of(spec, error);
    add_admitted_usage(&pod, assignment, count, has_claims, error);
    warn_of_unmodelled(reader, spec, has_claims);
    pods->differ |= pods->leading_set && !same_request(&pod, &pods->leading);
    if (!pods->leading_set || accelerators_of(&pod) > accelerators_of(&pods->leading) ||
        (accelerators_of(&pod) == accelerators_of(&pods->leading) && count > pods->count[0])) {
        pods->leading = pod;
        pods->leading_set = set;
    }
    for (uint32_t i = 0; i < pod.count; i++)
        pod_request_add(&pods->total, (struct pod_amount){pod.of[i].name, pod.of[i].amount * (double)count}, set->where,
                        error);
    const int kinds = accelerators_of(&pod) > 0 ? 2 : 1;
    for (int accelerated = 0; accelerated < kinds; accelerated++) {
        pods->count[accelerated] += count;
        pods->spare[accelerated] += least < count ? count - least : 0;
    }
}

/* NULL stands for a text that could not be allocated. */
static void fill(const struct pods_reader *reader, enum field field, const char *text)
{
    if (!text)
        error_no_memory(reader->reading->error);
    else if (!reader->reading->options->fields[field].dropped)
        reader->reading->cells[field] = slice_of(text);
}

/* Frees the text. */
static void fill_text(const struct pods_reader *reader, enum field field, struct text *text)
{
    fill(reader, field, text->failed ? NULL : arena_string(reader->arena, text_string(text)));
    text_free(text);
}

static void fill_thousandths(const struct pods_reader *reader, enum field field, double thousandths)
{
    fill(reader, field, arena_string(reader->arena, thousandths_format((int64_t)fmin(thousandths, 1e18)).text));
}

/* The margin keeps a sum such as 0.1 + 0.2 from rounding up. */
static double share_of(double total, int64_t tasks)
{
    return fmax(0, ceil(total / (double)tasks - 1e-9));
}

static void fill_amounts(const struct pods_reader *reader, const struct pod_request *total, int64_t tasks)
{
    const double gpus = share_of(amount_of_kind(total, SIM_GPU), tasks);
    struct text others = {0};
    const char *profile = NULL;
    fill_thousandths(reader, FIELD_CPUS, share_of(amount_of_kind(total, SIM_CPU), tasks));
    fill_thousandths(reader, FIELD_GPUS, gpus > SIM_WHOLE ? ceil(gpus / SIM_WHOLE) * SIM_WHOLE : gpus);
    fill(reader, FIELD_MEMORY,
         arena_printf(reader->arena, "%.0fMi", share_of(amount_of_kind(total, SIM_MEMORY), tasks)));
    for (const struct pod_amount *own = total->of; own < total->of + total->count; own++) {
        const uint32_t resource = kubernetes_resource(own->name);
        if (own->amount > 0 && resource == SIM_NONE)
            text_printf(&others, "%s%s: %.0f", others.bytes.count ? "|" : "", own->name,
                        fmin(share_of(own->amount, tasks), MOST_COUNTABLE_AMOUNT));
        else if (own->amount > 0 && resource == SIM_MIG && profile)
            warn_once(reader, "a Workload with several MIG profiles is taken to ask for the first only");
        else if (own->amount > 0 && resource == SIM_MIG)
            profile = own->name + strlen(MIG_RESOURCE_PREFIX);
    }
    if (profile)
        fill(reader, FIELD_MIG,
             arena_printf(reader->arena, "%s: %.0f", profile, share_of(amount_of_kind(total, SIM_MIG), tasks)));
    fill_text(reader, FIELD_RESOURCES, &others);
}

static void fill_placement(const struct pods_reader *reader, const struct value *spec)
{
    struct error *error = reader->reading->error;
    struct text types = {0}, constraint = {0}, tolerations = {0};
    pod_write_placement(spec, &types, &constraint, error);
    tolerations_write(value_list(spec, "tolerations", error), &tolerations, error);
    fill_text(reader, FIELD_INSTANCE_TYPES, &types);
    fill_text(reader, FIELD_FEATURES, &constraint);
    fill_text(reader, FIELD_TOLERATIONS, &tolerations);
}

static void fill_topology(const struct pods_reader *reader, const struct value *request)
{
    struct error *error = reader->reading->error;
    const char *required = value_text(request, "required", "", error),
               *preferred = value_text(request, "preferred", "", error);
    const char *slice_level = value_text(request, "podSetSliceRequiredTopology", "", error);
    if (required[0] || preferred[0])
        fill(reader, FIELD_TOPOLOGY,
             arena_printf(reader->arena, "%s %s", required[0] ? "required" : "preferred",
                          kubernetes_level(required[0] ? required : preferred)));
    if (slice_level[0])
        fill(reader, FIELD_SLICE,
             arena_printf(reader->arena, "%s %s", value_text(request, "podSetSliceSize", "1", error),
                          kubernetes_level(slice_level)));
}

bool kueue_fill_pods(struct reading *reading, struct arena *arena, const struct value *workload)
{
    const struct pods_reader reader = {reading, arena};
    struct workload_pods pods = {0};
    FOR_EACH_VALUE (set, value_list(workload, "spec.podSets", reading->error))
        add_pod_set(&reader, workload, set, &pods);
    if (!pods.leading_set)
        return false;
    if (pods.differ)
        warn_once(&reader, "a Workload with unequal pod sets becomes equal pods that ask for the same in all");
    const int64_t tasks = pods.count[pods.count[1] > 0], spare = pods.spare[pods.count[1] > 0];
    fill_thousandths(&reader, FIELD_TASKS, (double)tasks * SIM_WHOLE);
    if (spare)
        fill_thousandths(&reader, FIELD_MIN_COUNT, fmax((double)(tasks - spare), 1) * SIM_WHOLE);
    fill_amounts(&reader, &pods.total, tasks);
    fill_placement(&reader, value_at(pods.leading_set, "template.spec"));
    fill_topology(&reader, value_map(pods.leading_set, "topologyRequest", reading->error));
    return true;
}
