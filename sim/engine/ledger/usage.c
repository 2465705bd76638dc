#include "engine/ledger/usage.h"

struct usage {
    const struct variant *variant;
    struct accounts *accounts;
    bool counts_evictions;
    sim_time period_end;
    size_t request_count;
    struct lost_work *lost_by_request; /* made at the first loss */
    /* A slot is one type of one nodeset. Until the close, sums have milliseconds in place of hours. */
    uint32_t *first_slot;   /* by nodeset, and then the number of slots */
    struct spending **rows; /* by team and slot; a team's row is made at its first attempt */
    struct names eviction_pairs;
    VECTOR(struct eviction) evictions;
    struct arena arena;
};

struct usage *usage_create(const struct run_request *request, const struct records *records)
{
    struct usage *usage = calloc(1, sizeof *usage);
    if (!usage)
        return NULL;
    const struct variant *variant = request->variant;
    usage->variant = variant;
    usage->accounts = records->accounts;
    usage->period_end = records->period_end;
    usage->request_count = request->trace->requests.texts.count;
    usage->counts_evictions = request->details & DETAIL_BORROWING;
    usage->first_slot = arena_array(&usage->arena, variant->nodeset_count + 1, sizeof *usage->first_slot);
    usage->rows = arena_array(&usage->arena, variant->hierarchy.team_count, sizeof(struct spending *));
    if (!usage->first_slot || !usage->rows) {
        usage_destroy(usage);
        return NULL;
    }
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        usage->first_slot[i + 1] = usage->first_slot[i] + variant->nodesets[i].type_count;
    return usage;
}

void usage_destroy(struct usage *usage)
{
    if (!usage)
        return;
    names_free(&usage->eviction_pairs);
    VECTOR_FREE(usage->evictions);
    arena_free(&usage->arena);
    free(usage);
}

/* What the use would cost for an hour on its nodeset's first type. */
static double preferred_rate(const struct variant *variant, const struct ledger_use *use)
{
    const struct nodeset *nodeset = &variant->nodesets[use->nodeset];
    const struct instance_type *first = &variant->types[nodeset->types[0].type];
    const int resource = first->allocatable[SIM_GPU] && use->amounts[SIM_GPU] ? SIM_GPU : SIM_CPU;
    const double nodes = use->nodes > 0 ? (double)use->amounts[resource] / first->allocatable[resource] : 0;
    return nodes * nodeset_price(nodeset, first);
}

static void add_loss(struct spending *sum, const struct ledger_use *use, double lost)
{
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
        sum->lost_hours[r] += (double)use->amounts[r] * lost;
}

static bool add_eviction(struct usage *usage, const struct ledger_attempt *attempt, double lost)
{
    const uint32_t pair[] = {attempt->evictor, attempt->team};
    const uint32_t index = names_intern(&usage->eviction_pairs, pair, sizeof pair);
    if (index == NO_NAME)
        return false;
    if (index == usage->evictions.count &&
        !VECTOR_PUSH(usage->evictions, (struct eviction){.evictor = pair[0], .victim = pair[1]}))
        return false;
    struct eviction *eviction = &usage->evictions.items[index];
    eviction->count += attempt->job->submit >= usage->variant->warmup;
    for (uint32_t i = 0; i < attempt->use_count; i++)
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            eviction->lost_hours[r] += whole_hours((double)attempt->uses[i].amounts[r] * lost);
    return true;
}

static uint32_t slot_of(const struct usage *usage, const struct ledger_use *use)
{
    const struct nodeset *nodeset = &usage->variant->nodesets[use->nodeset];
    uint32_t place = 0;
    while (place + 1 < nodeset->type_count && nodeset->types[place].type != use->type)
        place++;
    return usage->first_slot[use->nodeset] + place;
}

static bool add_loss_of_request(struct usage *usage, const struct ledger_attempt *attempt, double lost)
{
    if (!usage->lost_by_request &&
        !(usage->lost_by_request = arena_array(&usage->arena, usage->request_count, sizeof(struct lost_work))))
        return false;
    for (uint32_t i = 0; i < attempt->use_count; i++)
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            usage->lost_by_request[attempt->job->request].hours[r] +=
                whole_hours((double)attempt->uses[i].amounts[r] * lost);
    return true;
}

/* `time` is the attempt's after the warm-up, and `kept` the first part of that, which was not lost. */
static inline void add_work(struct usage *usage, const struct ledger_attempt *attempt, sim_time end, double time,
                            double kept)
{
    struct team_account *account = &usage->accounts->teams[attempt->team];
    const double beyond = end > usage->period_end ? (double)(end - usage->period_end) : 0;
    const double within = time > beyond ? time - beyond : 0, kept_within = kept < within ? kept : within;
    for (const struct ledger_use *use = attempt->uses; use < attempt->uses + attempt->use_count; use++) {
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
            const double amount = (double)use->amounts[r];
            account->work_hours[r] += amount * attempt->speed * kept;
            account->period.hours[r] += amount * within;
            account->period.work_hours[r] += amount * attempt->speed * kept_within;
        }
        if (within > 0)
            account->period.cost += use->nodes * use->price * within;
    }
}

bool usage_add(struct usage *usage, sim_time end, const struct ledger_attempt *attempt)
{
    const struct variant *variant = usage->variant;
    if (end < variant->warmup)
        return true;
    struct spending **row = &usage->rows[attempt->team];
    if (!*row && !(*row = arena_array(&usage->arena, usage->first_slot[variant->nodeset_count], sizeof **row)))
        return false;

    const double time = (double)(end - (attempt->start > variant->warmup ? attempt->start : variant->warmup));
    const double lost = (double)attempt->lost < time ? (double)attempt->lost : time;
    const double slowed =
        attempt->slowed && time > 0 ? (double)attempt->slowed * time / (double)(end - attempt->start) : 0;
    for (const struct ledger_use *use = attempt->uses; use < attempt->uses + attempt->use_count; use++) {
        struct spending *sum = &(*row)[slot_of(usage, use)];
        const double rate = use->nodes * use->price;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            sum->hours[r] += (double)use->amounts[r] * time;
        sum->node_hours += use->nodes * time;
        sum->useful_cost += rate * (time - lost);
        sum->lost_cost += rate * lost;
        if (attempt->lost)
            add_loss(sum, use, lost);
        if (use->fallback)
            sum->fallback_cost += rate * time - preferred_rate(variant, use) * (time - slowed);
    }

    struct team_account *account = &usage->accounts->teams[attempt->team];
    account->slowed_seconds += slowed * 1e-3;
    if (attempt->outcome == OUTCOME_INTERRUPTED || attempt->outcome == OUTCOME_FAILED)
        account->interruptions += attempt->job->submit >= variant->warmup;
    add_work(usage, attempt, end, time, time - lost);
    if (attempt->lost && !add_loss_of_request(usage, attempt, lost))
        return false;
    return attempt->outcome != OUTCOME_PREEMPTED || !usage->counts_evictions || add_eviction(usage, attempt, lost);
}

static struct spending in_hours(const struct spending *sum, bool fallback)
{
    const double hour = (double)SIM_HOUR;
    struct spending result = {
        .hours[SIM_MEMORY] = whole_units(sum->hours[SIM_MEMORY], SIM_MEMORY) / hour,
        .node_hours = sum->node_hours / hour,
        .useful_cost = sum->useful_cost / hour,
        .lost_cost = sum->lost_cost / hour,
        .fallback_cost = sum->fallback_cost / hour,
    };
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        result.hours[r] = whole_hours(sum->hours[r]);
        result.lost_hours[r] = whole_hours(sum->lost_hours[r]);
        result.fallback_hours[r] = fallback ? result.hours[r] : 0;
    }
    return result;
}

/* Counts the slots that teams used, and fills in `entries` unless it is NULL. */
static size_t list_entries(const struct usage *usage, struct spending_entry *entries)
{
    const struct variant *variant = usage->variant;
    size_t count = 0;
    for (uint32_t team = 0; team < variant->hierarchy.team_count; team++) {
        const struct spending *sum = usage->rows[team];
        for (uint32_t nodeset = 0; sum && nodeset < variant->nodeset_count; nodeset++) {
            for (uint32_t place = 0; place < variant->nodesets[nodeset].type_count; place++, sum++) {
                if (sum->hours[SIM_GPU] + sum->hours[SIM_CPU] + sum->hours[SIM_MEMORY] == 0)
                    continue;
                const uint32_t type = variant->nodesets[nodeset].types[place].type;
                if (entries)
                    entries[count] = (struct spending_entry){team, nodeset, type, in_hours(sum, place > 0)};
                count++;
            }
        }
    }
    return count;
}

static int compare_evictions(const void *left, const void *right)
{
    const struct eviction *a = left, *b = right;
    if (a->evictor != b->evictor)
        return a->evictor < b->evictor ? -1 : 1;
    return (a->victim > b->victim) - (a->victim < b->victim);
}

static void close_work(struct team_account *account)
{
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        account->work_hours[r] = whole_hours(account->work_hours[r]);
        account->period.hours[r] = whole_hours(account->period.hours[r]);
        account->period.work_hours[r] = whole_hours(account->period.work_hours[r]);
    }
    account->period.cost /= (double)SIM_HOUR;
}

bool usage_close(struct usage *usage, struct arena *arena)
{
    struct accounts *accounts = usage->accounts;
    struct spending_entry *entries = arena_array(arena, list_entries(usage, NULL), sizeof *entries);
    if (!entries)
        return false;
    accounts->entries = entries;
    accounts->entry_count = list_entries(usage, entries);
    for (size_t i = 0; i < accounts->entry_count; i++)
        spending_add(&accounts->teams[entries[i].team].spending, &entries[i].spending);
    for (uint32_t team = 0; team < usage->variant->hierarchy.team_count; team++)
        close_work(&accounts->teams[team]);
    if (usage->lost_by_request && !(accounts->lost_by_request = arena_copy(
                                        arena, usage->lost_by_request, usage->request_count, sizeof(struct lost_work))))
        return false;

    if (!usage->evictions.count)
        return true;
    qsort(usage->evictions.items, usage->evictions.count, sizeof(struct eviction), compare_evictions);
    accounts->evictions = arena_copy(arena, usage->evictions.items, usage->evictions.count, sizeof(struct eviction));
    accounts->eviction_count = usage->evictions.count;
    return accounts->evictions;
}
