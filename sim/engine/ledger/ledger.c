/* Keeps each team's levels, and passes changes on to the parts that this run needs. */
#include "engine/ledger/ledger.h"

#include "engine/ledger/claims.h"
#include "engine/ledger/entitlements.h"
#include "engine/ledger/series.h"
#include "engine/ledger/usage.h"

#include <math.h>

/* The levels that are kept here; the others come from the loans. */
enum { OWN_LEVELS = LEVEL_BORROWED };

/* Levels are in thousandths; those of nodes are finer, so that small parts of a node do not round away. */
#define NODE_PARTS 0x1p20

struct gauge {
    int64_t levels[OWN_LEVELS];
    bool changed; /* in this instant */
};

struct integrals {
    double of[OWN_LEVELS];
    sim_time until;
};

enum ledger_event_kind { LEDGER_WAITING, LEDGER_NODES, LEDGER_HIERARCHY };

/* A change other than an attempt's. */
struct ledger_event {
    sim_time at;
    enum ledger_event_kind kind;
    uint32_t subject; /* a request or a type */
    int32_t count;
    const struct hierarchy *hierarchy;
};

struct ledger {
    const struct variant *variant;
    struct records *records;
    struct usage *usage;
    bool follows_levels; /* false if none of the optional parts is needed */
    bool failed;

    sim_time now; /* never before the warm-up's end, so that nothing earlier adds up */
    const struct hierarchy *hierarchy;
    int64_t capacity;
    struct gauge *gauges;
    uint32_t *changed_teams, changed_count;
    uint64_t running;
    /* While nothing runs, the run may prove to have ended already; so events wait here until something begins. */
    VECTOR(struct ledger_event) held;

    /* Each is NULL if it is not needed; `integrals` goes with `series`. */
    struct entitlements *entitlements;
    struct loans *loans;
    struct claims *claims;
    struct integrals *integrals;
    struct series series;

    int64_t *quotas; /* scratch, by team */
    double *weights;
    struct arena arena;
};

static struct integrals integrals_at(const struct ledger *ledger, uint32_t team, sim_time at)
{
    struct integrals result = ledger->integrals[team];
    for (int level = 0; level < OWN_LEVELS; level++)
        result.of[level] += (double)ledger->gauges[team].levels[level] * (double)(at - result.until);
    result.until = at;
    return result;
}

static void take_samples(const struct ledger *ledger, sim_time at)
{
    struct levels *samples = series_next(&ledger->series);
    for (uint32_t team = 0; team < ledger->hierarchy->team_count; team++) {
        const struct integrals integrals = integrals_at(ledger, team, at);
        samples[team] = (struct levels){{0}};
        for (int level = 0; level < OWN_LEVELS; level++)
            samples[team].of[level] = integrals.of[level];
        samples[team].of[LEVEL_NODES] *= SIM_WHOLE / NODE_PARTS;
        if (ledger->loans)
            loans_totals(ledger->loans, at, team, &samples[team].of[LEVEL_BORROWED], &samples[team].of[LEVEL_LENT]);
    }
}

/* Most jobs start in the instant of their arrival, so the costlier parts hear only of what an instant left behind. */
static void advance(struct ledger *ledger, sim_time now)
{
    if (now <= ledger->now)
        return;
    const uint32_t resource = ledger->records->accounts->resource;
    while (ledger->changed_count) {
        const uint32_t team = ledger->changed_teams[--ledger->changed_count];
        struct gauge *gauge = &ledger->gauges[team];
        gauge->changed = false;
        if (ledger->entitlements)
            entitlements_set_demand(ledger->entitlements, team,
                                    gauge->levels[LEVEL_USED + resource] + gauge->levels[LEVEL_QUEUED + resource]);
        if (ledger->claims)
            claims_review(ledger->claims, ledger->now, team, ledger->hierarchy);
    }
    if (ledger->entitlements)
        entitlements_advance(ledger->entitlements, now);
    for (; ledger->integrals && ledger->series.due < now; series_taken(&ledger->series))
        take_samples(ledger, ledger->series.due);
    ledger->now = now;
}

/* The team's levels, for changing. */
static inline int64_t *touch(struct ledger *ledger, uint32_t team)
{
    struct gauge *gauge = &ledger->gauges[team];
    if (!gauge->changed) {
        gauge->changed = true;
        ledger->changed_teams[ledger->changed_count++] = team;
        if (ledger->integrals)
            ledger->integrals[team] = integrals_at(ledger, team, ledger->now);
    }
    return gauge->levels;
}

static void end_claims(struct ledger *ledger)
{
    for (uint32_t team = 0; ledger->claims && team < ledger->hierarchy->team_count; team++)
        claims_review(ledger->claims, ledger->now, team, NULL);
}

static void apply_hierarchy(struct ledger *ledger, const struct hierarchy *hierarchy)
{
    end_claims(ledger);
    ledger->hierarchy = hierarchy;
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const struct quota_holder *terms = &hierarchy->teams[team].holder;
        int64_t *levels = touch(ledger, team);
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            levels[LEVEL_QUOTA + r] = total_quota(ledger->variant, terms, r);
        ledger->quotas[team] = levels[LEVEL_QUOTA + ledger->records->accounts->resource];
        ledger->weights[team] = terms->weight;
    }
    if (ledger->entitlements)
        entitlements_set_terms(ledger->entitlements, ledger->quotas, ledger->weights);
    if (ledger->loans)
        loans_hierarchy(ledger->loans, ledger->now, hierarchy);
}

static void apply_waiting(struct ledger *ledger, uint32_t request, int sign)
{
    const struct request_record *record = &ledger->records->requests[request];
    int64_t *levels = touch(ledger, record->team);
    levels[LEVEL_QUEUED_JOBS] += (int64_t)sign * SIM_WHOLE;
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
        levels[LEVEL_QUEUED + r] += sign * record->demand[r];
    if (ledger->claims && !claims_waiting(ledger->claims, request, sign))
        ledger->failed = true;
}

static void apply_nodes(struct ledger *ledger, uint32_t type, int32_t count)
{
    if (!ledger->variant->types[type].flavor)
        ledger->capacity +=
            (int64_t)count * ledger->variant->types[type].allocatable[ledger->records->accounts->resource];
    if (ledger->entitlements)
        entitlements_set_capacity(ledger->entitlements, ledger->capacity);
    if (ledger->loans)
        loans_nodes(ledger->loans, ledger->now, type, count);
}

static inline void apply(struct ledger *ledger, const struct ledger_event *event)
{
    advance(ledger, event->at);
    if (event->kind == LEDGER_WAITING)
        apply_waiting(ledger, event->subject, event->count);
    else if (event->kind == LEDGER_NODES)
        apply_nodes(ledger, event->subject, event->count);
    else
        apply_hierarchy(ledger, event->hierarchy);
}

static void apply_held(struct ledger *ledger, sim_time until)
{
    for (size_t i = 0; i < ledger->held.count && ledger->held.items[i].at <= until; i++)
        apply(ledger, &ledger->held.items[i]);
    ledger->held.count = 0;
}

static inline void receive(struct ledger *ledger, struct ledger_event event)
{
    if (ledger->running)
        apply(ledger, &event);
    else if (!VECTOR_PUSH(ledger->held, event))
        ledger->failed = true;
}

void ledger_waiting(struct ledger *ledger, sim_time now, uint32_t request, int sign)
{
    if (ledger->follows_levels)
        receive(ledger, (struct ledger_event){.at = now, .kind = LEDGER_WAITING, .subject = request, .count = sign});
}

void ledger_nodes(struct ledger *ledger, sim_time now, uint32_t type, int32_t count)
{
    if (ledger->follows_levels)
        receive(ledger, (struct ledger_event){.at = now, .kind = LEDGER_NODES, .subject = type, .count = count});
}

void ledger_hierarchy(struct ledger *ledger, sim_time now, const struct hierarchy *hierarchy)
{
    if (ledger->follows_levels)
        receive(ledger, (struct ledger_event){.at = now, .kind = LEDGER_HIERARCHY, .hierarchy = hierarchy});
}

static void apply_attempt(struct ledger *ledger, sim_time now, const struct ledger_attempt *attempt, int sign)
{
    advance(ledger, now);
    int64_t *levels = touch(ledger, attempt->team);
    for (uint32_t i = 0; i < attempt->use_count; i++) {
        const struct ledger_use *use = &attempt->uses[i];
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            levels[LEVEL_USED + r] += sign * use->amounts[r];
        levels[LEVEL_NODES] += sign * (int64_t)(use->nodes * NODE_PARTS);
        if (ledger->loans)
            loans_use(ledger->loans, ledger->now, attempt->team, use->quota_type, use->amounts, sign);
    }
}

void ledger_attempt_began(struct ledger *ledger, const struct ledger_attempt *attempt)
{
    if (!ledger->follows_levels)
        return;
    if (ledger->running++ == 0)
        apply_held(ledger, SIM_NEVER);
    apply_attempt(ledger, attempt->start, attempt, 1);
}

void ledger_attempt_ended(struct ledger *ledger, sim_time now, const struct ledger_attempt *attempt)
{
    if (!usage_add(ledger->usage, now, attempt))
        ledger->failed = true;
    if (!ledger->follows_levels)
        return;
    ledger->running--;
    apply_attempt(ledger, now, attempt, -1);
}

static uint32_t scarce_resource(const struct trace *trace, const struct records *records)
{
    for (size_t i = 0; i < trace->requests.texts.count; i++)
        if (records->requests[i].demand[SIM_GPU])
            return SIM_GPU;
    return SIM_CPU;
}

static bool open_accounts(struct ledger *ledger, const struct run_request *request)
{
    struct records *records = ledger->records;
    records->accounts = arena_array(&records->arena, 1, sizeof *records->accounts);
    if (!records->accounts)
        return false;
    records->accounts->resource = scarce_resource(request->trace, records);
    records->accounts->teams = arena_array(&records->arena, ledger->hierarchy->team_count, sizeof(struct team_account));
    ledger->usage = usage_create(request, records);
    return records->accounts->teams && ledger->usage;
}

static bool begin_timeline(struct ledger *ledger, const struct trace *trace)
{
    const uint32_t teams = ledger->hierarchy->team_count;
    ledger->integrals = arena_array(&ledger->arena, teams, sizeof *ledger->integrals);
    sim_time at_least = trace->jobs.count ? trace->jobs.items[trace->jobs.count / 2].submit : 0;
    if (at_least > ledger->variant->until)
        at_least = ledger->variant->until;
    return ledger->integrals && series_begin(&ledger->series, &ledger->records->arena, teams, ledger->now, at_least);
}

static bool create_optional_parts(struct ledger *ledger, const struct run_request *request)
{
    struct arena *arena = &ledger->arena;
    const uint32_t teams = ledger->hierarchy->team_count;
    const bool traces_loans =
        request->details & DETAIL_BORROWING || ledger->variant->chargeback == CHARGE_BY_QUOTA_AND_LOANS;
    if (teams > 1 && !(ledger->entitlements = entitlements_create(arena, teams, ledger->now)))
        return false;
    if (counts_borrowing(ledger->variant) && !(ledger->loans = loans_create(arena, ledger->variant, traces_loans)))
        return false;
    if (ledger->loans && traces_loans && !(ledger->claims = claims_create(request, ledger->records, ledger->loans)))
        return false;
    if (request->details & DETAIL_TIMELINE && !begin_timeline(ledger, request->trace))
        return false;
    ledger->records->accounts->has_reclaim_waits = traces_loans;
    ledger->follows_levels = ledger->entitlements || ledger->loans || ledger->integrals;
    ledger->gauges = arena_array(arena, teams, sizeof *ledger->gauges);
    ledger->changed_teams = arena_array(arena, teams, sizeof *ledger->changed_teams);
    ledger->quotas = arena_array(arena, teams, sizeof *ledger->quotas);
    ledger->weights = arena_array(arena, teams, sizeof *ledger->weights);
    return ledger->gauges && ledger->changed_teams && ledger->quotas && ledger->weights;
}

struct ledger *ledger_create(const struct run_request *request, struct records *records)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        return NULL;
    ledger->variant = request->variant;
    ledger->records = records;
    ledger->hierarchy = &request->variant->hierarchy;
    ledger->now = request->variant->warmup;
    if (!open_accounts(ledger, request) || !create_optional_parts(ledger, request)) {
        ledger_destroy(ledger);
        return NULL;
    }
    apply_hierarchy(ledger, ledger->hierarchy);
    return ledger;
}

static void close_team(const struct ledger *ledger, uint32_t team)
{
    struct team_account *account = &ledger->records->accounts->teams[team];
    account->due_hours = ledger->entitlements ? whole_hours(entitlements_total(ledger->entitlements, team)) : NAN;
    if (ledger->loans)
        loans_totals(ledger->loans, ledger->now, team, account->borrowed_hours, account->lent_hours);
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        account->borrowed_hours[r] = whole_hours(account->borrowed_hours[r]);
        account->lent_hours[r] = whole_hours(account->lent_hours[r]);
    }
}

bool ledger_close(struct ledger *ledger)
{
    struct records *records = ledger->records;
    apply_held(ledger, records->end);
    advance(ledger, records->end);
    end_claims(ledger);
    for (uint32_t team = 0; team < ledger->hierarchy->team_count; team++)
        close_team(ledger, team);
    if (ledger->integrals) {
        take_samples(ledger, ledger->now);
        records->accounts->timeline = series_finish(&ledger->series, ledger->now);
    }
    return !ledger->failed && usage_close(ledger->usage, &records->arena) &&
           (!ledger->loans || loans_close(ledger->loans, ledger->now, records->accounts, &records->arena));
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    usage_destroy(ledger->usage);
    claims_destroy(ledger->claims);
    VECTOR_FREE(ledger->held);
    arena_free(&ledger->arena);
    free(ledger);
}
