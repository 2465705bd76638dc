#include "engine/causes.h"

#include "base/heap.h"
#include "engine/allowed.h"
#include "engine/idle_gpus.h"
#include "engine/story.h"

/* What the jobs of a class have in common. */
struct wait_class_key {
    uint32_t shape, team, tag;
    uint32_t stage;   /* STAGE_WAITING, STAGE_BOOTING, or STAGE_ADMITTED + its layout */
    uint32_t allowed; /* as allowed_class() gives it */
};
enum { STAGE_WAITING, STAGE_BOOTING, STAGE_ADMITTED };

struct wait_class {
    sim_time clocks[SIM_CAUSES]; /* up to `since` */
    sim_time window_clock;       /* the part of the clock for capacity that is due to windows */
    sim_time topology_clock;     /* and of that for fragmentation, to topology */
    sim_time since;
    struct diagnosis diagnosis;
    int64_t gpus_each;
    sim_job first;
    uint32_t members;
    bool listed;
};

enum { OUTSIDE, NEWCOMER, FIRST_CLASS };

struct class_member {
    uint32_t class; /* OUTSIDE, NEWCOMER, or FIRST_CLASS + its class */
    uint32_t tag;
    sim_job before, after;
};

/* From then on the job overlaps one more window, and so belongs to another class. */
struct class_expiry {
    sim_time at;
    sim_job job;
};

static inline bool expires_sooner(struct class_expiry a, struct class_expiry b)
{
    return a.at < b.at;
}

DEFINE_HEAP(expiry_heap, struct class_expiry, expires_sooner, HEAP_UNTRACKED)

struct causes {
    struct class_member *members; /* by job */
    VECTOR(sim_job) newcomers;    /* most start before the instant is over, and so never join a class */
    struct names keys;
    uint32_t *plain_class; /* by request: FIRST_CLASS + the class of its waiting jobs with no tag, or 0 */
    VECTOR(struct wait_class) classes;
    VECTOR(uint32_t) listed;
    VECTOR(struct class_expiry) expiries; /* a heap */
    struct idle_tally idle;
};

void causes_create(struct sim *sim)
{
    struct records *records = sim->records;
    struct causes *causes = sim->causes = sim_allocate(sim, 1, sizeof *causes);
    records->waits = arena_array(&records->arena, sim->job_count, sizeof *records->waits);
    if (!got_memory(sim, causes && records->waits))
        return;
    if (sim->windows)
        got_memory(sim, (records->window_waits = arena_array(&records->arena, sim->job_count, sizeof(sim_time))));
    if (sim->cluster.domains)
        got_memory(sim, (records->topology_waits = arena_array(&records->arena, sim->job_count, sizeof(sim_time))));
    idle_tally_create(sim, &causes->idle);
    causes->members = sim_allocate(sim, sim->job_count, sizeof *causes->members);
    causes->plain_class = sim_allocate(sim, sim->trace->requests.texts.count, sizeof *causes->plain_class);
}

void causes_free(struct sim *sim)
{
    struct causes *causes = sim->causes;
    if (!causes)
        return;
    VECTOR_FREE(causes->newcomers);
    VECTOR_FREE(causes->classes);
    VECTOR_FREE(causes->listed);
    VECTOR_FREE(causes->expiries);
    idle_tally_free(&causes->idle);
    names_free(&causes->keys);
}

/* ---- Classes ---- */

/* A job takes the clocks off its waits when it joins, and adds them when it leaves. */
static void read_clocks(struct sim *sim, const struct wait_class *class, sim_job job, int sign)
{
    sim_time *waits = sim->records->waits[job];
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        waits[cause] += sign * class->clocks[cause];
    waits[class->diagnosis.cause] += sign * (sim->now - class->since);
    if (sim->records->topology_waits)
        sim->records->topology_waits[job] +=
            sign * (class->topology_clock + (class->diagnosis.by_topology ? sim->now - class->since : 0));
    if (sim->windows)
        sim->records->window_waits[job] +=
            sign * (class->window_clock + (class->diagnosis.by_window ? sim->now - class->since : 0));
}

void causes_leave(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct class_member *member = &causes->members[job];
    if (member->class >= FIRST_CLASS) {
        struct wait_class *class = &causes->classes.items[member->class - FIRST_CLASS];
        read_clocks(sim, class, job, 1);
        *(member->before == SIM_NONE ? &class->first : &causes->members[member->before].after) = member->after;
        if (member->after != SIM_NONE)
            causes->members[member->after].before = member->before;
        class->members--;
    }
    member->class = OUTSIDE;
}

void causes_join(struct sim *sim, sim_job job, uint32_t tag)
{
    struct class_member *member = &sim->causes->members[job];
    member->tag = tag;
    if (member->class == NEWCOMER)
        return;
    causes_leave(sim, job);
    if (got_memory(sim, VECTOR_PUSH(sim->causes->newcomers, job)))
        member->class = NEWCOMER;
}

void causes_regroup(struct sim *sim, sim_job job)
{
    causes_join(sim, job, 0);
}

void causes_abandon(struct sim *sim, sim_job job, sim_time until)
{
    const uint32_t class = sim->causes->members[job].class;
    const int last = class >= FIRST_CLASS ? (int)sim->causes->classes.items[class - FIRST_CLASS].diagnosis.cause : 0;
    causes_leave(sim, job);
    sim_time *waits = sim->records->waits[job], excess = sim->now - until;
    for (int i = 0; i < SIM_CAUSES; i++) {
        sim_time *wait = &waits[(last + i) % SIM_CAUSES];
        const sim_time cut = excess < *wait ? excess : *wait;
        *wait -= cut;
        excess -= cut;
    }
    if (sim->records->topology_waits && sim->records->topology_waits[job] > waits[SIM_WAIT_FRAGMENTATION])
        sim->records->topology_waits[job] = waits[SIM_WAIT_FRAGMENTATION];
    if (sim->windows && sim->records->window_waits[job] > waits[SIM_WAIT_CAPACITY])
        sim->records->window_waits[job] = waits[SIM_WAIT_CAPACITY];
}

static struct wait_class_key key_of(const struct sim *sim, sim_job job)
{
    const struct resolved_request *resolved = request_of(sim, job);
    if (state_of(sim, job) != SIM_JOB_WAITING) {
        const struct attempt *attempt = attempt_of(sim, job);
        const bool boots = state_of(sim, job) == SIM_JOB_STARTING || attempt->claims;
        return (struct wait_class_key){resolved->shape, 0, 0,
                                       boots ? STAGE_BOOTING : STAGE_ADMITTED + attempt->layout->id, 0};
    }
    if (!sim->policy->diagnose)
        return (struct wait_class_key){.shape = resolved->shape};
    const uint32_t team = sim->policy->capabilities & SIM_HOLDS_BY_TAG ? 0 : resolved->team;
    return (struct wait_class_key){resolved->shape, team, sim->causes->members[job].tag, STAGE_WAITING, 0};
}

static uint32_t class_by_windows(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct class_expiry expiry = {.job = job};
    const uint32_t class = allowed_class(sim, job, &expiry.at);
    if (expiry.at < SIM_NEVER && got_memory(sim, VECTOR_RESERVE(causes->expiries, causes->expiries.count + 1)))
        expiry_heap_push(causes->expiries.items, causes->expiries.count++, expiry, NULL);
    return class;
}

/* FIRST_CLASS + the job's class, or OUTSIDE when out of memory. */
static uint32_t find_class(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct wait_class_key key = key_of(sim, job);
    key.allowed = sim->allowed ? class_by_windows(sim, job) : 0;
    uint32_t unused = OUTSIDE,
             *known = key.stage || key.tag || key.allowed ? &unused : &causes->plain_class[sim->jobs[job].request];
    if (*known != OUTSIDE)
        return *known;
    const uint32_t class = names_intern(&causes->keys, &key, sizeof key);
    const struct wait_class empty = {
        .gpus_each = key.stage == STAGE_BOOTING ? 0 : request_of(sim, job)->layout->counted[SIM_GPU],
        .first = SIM_NONE};
    if (got_memory(sim, class != NO_NAME && (class < causes->classes.count || VECTOR_PUSH(causes->classes, empty))))
        *known = FIRST_CLASS + class;
    return *known;
}

static void enter_class(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct class_member *member = &causes->members[job];
    member->class = find_class(sim, job);
    if (member->class == OUTSIDE)
        return;
    struct wait_class *class = &causes->classes.items[member->class - FIRST_CLASS];
    read_clocks(sim, class, job, -1);
    member->before = SIM_NONE;
    member->after = class->first;
    if (class->first != SIM_NONE)
        causes->members[class->first].before = job;
    class->first = job;
    class->members++;
    if (!class->listed)
        class->listed = got_memory(sim, VECTOR_PUSH(causes->listed, member->class - FIRST_CLASS));
}

/* ---- Windows ---- */

void causes_windows_changed(struct sim *sim)
{
    struct causes *causes = sim->causes;
    causes->expiries.count = 0;
    for (size_t i = 0; i < causes->listed.count; i++)
        for (sim_job job; (job = causes->classes.items[causes->listed.items[i]].first) != SIM_NONE;)
            causes_join(sim, job, causes->members[job].tag);
}

static void regroup_expired(struct sim *sim)
{
    struct causes *causes = sim->causes;
    while (causes->expiries.count && causes->expiries.items[0].at <= sim->now) {
        const sim_job job = expiry_heap_pop(causes->expiries.items, causes->expiries.count--, NULL).job;
        if (causes->members[job].class >= FIRST_CLASS)
            causes_join(sim, job, causes->members[job].tag);
    }
}

void causes_advance(struct sim *sim, sim_time until)
{
    struct causes *causes = sim->causes;
    while (causes->expiries.count && causes->expiries.items[0].at < until && !has_failed(sim)) {
        sim->now = causes->expiries.items[0].at;
        regroup_expired(sim);
        if (causes->newcomers.count)
            causes_review(sim);
    }
}

/* ---- The end of an instant ---- */

void causes_review(struct sim *sim)
{
    struct causes *causes = sim->causes;
    regroup_expired(sim);
    for (size_t i = 0; i < causes->newcomers.count; i++)
        if (causes->members[causes->newcomers.items[i]].class == NEWCOMER)
            enter_class(sim, causes->newcomers.items[i]);
    causes->newcomers.count = 0;

    const bool tallies = sim->gpus_ready || sim->tracks_nodes || sim->windows;
    if (tallies)
        idle_tally_begin(sim, &causes->idle);
    size_t kept = 0;
    for (size_t i = 0; i < causes->listed.count; i++) {
        struct wait_class *class = &causes->classes.items[causes->listed.items[i]];
        class->listed = class->members;
        if (!class->listed)
            continue;
        causes->listed.items[kept++] = causes->listed.items[i];
        class->clocks[class->diagnosis.cause] += sim->now - class->since;
        class->topology_clock += class->diagnosis.by_topology ? sim->now - class->since : 0;
        class->window_clock += class->diagnosis.by_window ? sim->now - class->since : 0;
        class->since = sim->now;
        class->diagnosis = diagnose(sim, class->first);
        if (tallies)
            idle_tally_add(sim, &causes->idle, class->diagnosis, class->members, class->gpus_each);
    }
    causes->listed.count = kept;
    if (tallies)
        idle_tally_finish(sim, &causes->idle);
    if (sim->watched != SIM_NONE && causes->members[sim->watched].class >= FIRST_CLASS)
        story_waits(sim, causes->classes.items[causes->members[sim->watched].class - FIRST_CLASS].diagnosis);
}
