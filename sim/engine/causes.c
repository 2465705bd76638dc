#include "engine/causes.h"

#include "base/heap.h"
#include "cluster/families.h"
#include "engine/allowed.h"
#include "engine/idle_gpus.h"
#include "engine/story.h"

#include <string.h>

/* What the jobs of a class have in common. */
struct wait_class_key {
    uint32_t shape, family, team, tag; /* one of the first two is 0 */
    uint32_t stage;                    /* STAGE_WAITING, STAGE_BOOTING, or STAGE_ADMITTED + its layout */
    uint32_t allowed;                  /* as allowed_class() gives it */
};
enum { STAGE_WAITING, STAGE_BOOTING, STAGE_ADMITTED };

enum clock_state { CLOCKS_STOPPED, CLOCKS_RUNNING, CLOCKS_OF_HALVES };

/* The class of a family of shapes is halved by size, again and again, where its jobs' causes differ. A job is listed
 * in its smallest class, and its waits are the sum of the clocks from there up. Of these, one class's are running. */
struct wait_class {
    sim_time clocks[SIM_CAUSES]; /* up to `since` */
    sim_time window_clock;       /* the part of the clock for capacity that is due to windows */
    sim_time topology_clock;     /* and of that for fragmentation, to topology */
    sim_time since;
    struct diagnosis diagnosis;
    int64_t gpus_each;
    sim_job first;
    uint32_t members;        /* with those of its halves */
    uint32_t parent, halves; /* SIM_NONE if it has none; the second half follows the first */
    struct task_sizes sizes; /* in a family, a range that holds its members */
    int32_t middle;          /* the first half's largest size, on this side */
    uint8_t side;
    uint8_t state; /* enum clock_state */
    bool listed, of_family;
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
    VECTOR(uint32_t) class_of_key;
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
    VECTOR_FREE(causes->class_of_key);
    VECTOR_FREE(causes->listed);
    VECTOR_FREE(causes->expiries);
    idle_tally_free(&causes->idle);
    names_free(&causes->keys);
}

/* ---- Classes ---- */

/* A job takes the clocks off its waits when it joins, and adds them when it leaves. */
static void read_clocks(struct sim *sim, const struct wait_class *class, sim_job job, int sign)
{
    const sim_time elapsed = class->state == CLOCKS_RUNNING ? sim->now - class->since : 0;
    sim_time *waits = sim->records->waits[job];
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        waits[cause] += sign * class->clocks[cause];
    waits[class->diagnosis.cause] += sign * elapsed;
    if (sim->records->topology_waits)
        sim->records->topology_waits[job] +=
            sign * (class->topology_clock + (class->diagnosis.by_topology ? elapsed : 0));
    if (sim->windows)
        sim->records->window_waits[job] += sign * (class->window_clock + (class->diagnosis.by_window ? elapsed : 0));
}

static struct wait_class *class_at(const struct causes *causes, uint32_t index)
{
    return index == SIM_NONE ? NULL : &causes->classes.items[index];
}

/* The job is in a class. */
static struct diagnosis diagnosis_in_force(const struct causes *causes, sim_job job)
{
    const struct wait_class *class = &causes->classes.items[causes->members[job].class - FIRST_CLASS];
    while (class->state != CLOCKS_RUNNING && class->parent != SIM_NONE)
        class = &causes->classes.items[class->parent];
    return class->diagnosis;
}

void causes_leave(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct class_member *member = &causes->members[job];
    if (member->class >= FIRST_CLASS) {
        struct wait_class *class = &causes->classes.items[member->class - FIRST_CLASS];
        *(member->before == SIM_NONE ? &class->first : &causes->members[member->before].after) = member->after;
        if (member->after != SIM_NONE)
            causes->members[member->after].before = member->before;
        for (; class; class = class_at(causes, class->parent)) {
            read_clocks(sim, class, job, 1);
            class->members--;
        }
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
    const int last =
        sim->causes->members[job].class >= FIRST_CLASS ? (int)diagnosis_in_force(sim->causes, job).cause : 0;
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
        return (struct wait_class_key){.shape = resolved->shape,
                                       .stage = boots ? STAGE_BOOTING : STAGE_ADMITTED + attempt->layout->id};
    }
    const bool can_resize = !sim->policy->diagnose || sim->policy->diagnose_resized;
    const uint32_t family = can_resize ? sim->shapes.all.items[resolved->shape].family : 0;
    struct wait_class_key key = {.shape = family ? 0 : resolved->shape, .family = family, .stage = STAGE_WAITING};
    if (sim->policy->diagnose) {
        key.team = sim->policy->capabilities & SIM_HOLDS_BY_TAG ? 0 : resolved->team;
        key.tag = sim->causes->members[job].tag;
    }
    return key;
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
    const uint32_t index = names_intern(&causes->keys, &key, sizeof key);
    const struct wait_class empty = {
        .gpus_each = key.stage == STAGE_BOOTING ? 0 : request_of(sim, job)->layout->counted[SIM_GPU],
        .first = SIM_NONE,
        .parent = SIM_NONE,
        .halves = SIM_NONE,
        .of_family = key.family};
    const uint32_t next = (uint32_t)causes->classes.count;
    if (got_memory(sim, index < causes->class_of_key.count ||
                            (index == causes->class_of_key.count && VECTOR_PUSH(causes->classes, empty) &&
                             VECTOR_PUSH(causes->class_of_key, next))))
        *known = FIRST_CLASS + causes->class_of_key.items[index];
    return *known;
}

static void count_member(struct wait_class *class, struct task_size size)
{
    if (!class->members++)
        class->sizes = (struct task_sizes){size, size};
    task_sizes_include(&class->sizes, size);
}

static uint32_t half_for(const struct wait_class *class, struct task_size size)
{
    return class->halves + (size.of[class->side] > class->middle);
}

static void list_member(struct causes *causes, uint32_t index, sim_job job)
{
    struct wait_class *class = &causes->classes.items[index];
    causes->members[job] = (struct class_member){FIRST_CLASS + index, causes->members[job].tag, SIM_NONE, class->first};
    if (class->first != SIM_NONE)
        causes->members[class->first].before = job;
    class->first = job;
}

static void enter_class(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    const uint32_t found = causes->members[job].class = find_class(sim, job);
    if (found == OUTSIDE)
        return;
    uint32_t index = found - FIRST_CLASS;
    struct wait_class *class = &causes->classes.items[index];
    if (!class->listed)
        class->listed = got_memory(sim, VECTOR_PUSH(causes->listed, index));
    const struct task_size size = class->of_family ? task_size_of(request_of(sim, job)->layout) : (struct task_size){0};
    for (;; class = &causes->classes.items[index]) {
        read_clocks(sim, class, job, -1);
        count_member(class, size);
        if (class->halves == SIM_NONE)
            break;
        index = half_for(class, size);
    }
    list_member(causes, index, job);
}

/* ---- Windows ---- */

static void regroup_members(struct sim *sim, const struct wait_class *class)
{
    for (uint32_t i = 0; class->halves != SIM_NONE && class->members && i < 2; i++)
        regroup_members(sim, &sim->causes->classes.items[class->halves + i]);
    while (class->first != SIM_NONE)
        causes_join(sim, class->first, sim->causes->members[class->first].tag);
}

void causes_windows_changed(struct sim *sim)
{
    struct causes *causes = sim->causes;
    causes->expiries.count = 0;
    for (size_t i = 0; i < causes->listed.count; i++)
        regroup_members(sim, &causes->classes.items[causes->listed.items[i]]);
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

static inline void wind_up(const struct sim *sim, struct wait_class *class, enum clock_state state)
{
    const sim_time elapsed = class->state == CLOCKS_RUNNING ? sim->now - class->since : 0;
    class->clocks[class->diagnosis.cause] += elapsed;
    class->topology_clock += class->diagnosis.by_topology ? elapsed : 0;
    class->window_clock += class->diagnosis.by_window ? elapsed : 0;
    class->since = sim->now;
    class->state = (uint8_t)state;
}

static void stop_halves(const struct sim *sim, const struct wait_class *class)
{
    for (uint32_t i = 0; class->state == CLOCKS_OF_HALVES && i < 2; i++) {
        struct wait_class *half = &sim->causes->classes.items[class->halves + i];
        stop_halves(sim, half);
        wind_up(sim, half, CLOCKS_STOPPED);
    }
}

static sim_job some_member(const struct causes *causes, const struct wait_class *class)
{
    while (class->halves != SIM_NONE)
        class = &causes->classes.items[class->halves + !causes->classes.items[class->halves].members];
    return class->first;
}

/* Cuts the side that makes the difference. The halves' clocks begin at 0, so the members' readings stay right. */
static bool halve(struct sim *sim, uint32_t index)
{
    struct causes *causes = sim->causes;
    if (!got_memory(sim, VECTOR_RESERVE(causes->classes, causes->classes.count + 2)))
        return false;
    struct wait_class *class = &causes->classes.items[index];
    struct task_sizes by_memory = class->sizes;
    struct diagnosis unused;
    by_memory.most.of[0] = by_memory.least.of[0];
    class->side =
        class->sizes.most.of[0] == class->sizes.least.of[0] ||
        (by_memory.most.of[1] > by_memory.least.of[1] && !diagnose_sizes(sim, class->first, by_memory, &unused));
    class->middle = (int32_t)(((int64_t) class->sizes.least.of[class->side] + class->sizes.most.of[class->side]) / 2);
    class->halves = (uint32_t)causes->classes.count;
    for (int i = 0; i < 2; i++)
        causes->classes.items[causes->classes.count++] = (struct wait_class){
            .gpus_each = class->gpus_each, .first = SIM_NONE, .parent = index, .halves = SIM_NONE, .of_family = true};
    for (sim_job job; (job = class->first) != SIM_NONE;) {
        const struct task_size size = task_size_of(request_of(sim, job)->layout);
        class->first = causes->members[job].after;
        count_member(&causes->classes.items[half_for(class, size)], size);
        list_member(causes, half_for(class, size), job);
    }
    return true;
}

static void review_class(struct sim *sim, uint32_t index, bool tallies)
{
    struct causes *causes = sim->causes;
    struct wait_class *class = &causes->classes.items[index];
    const sim_job member = some_member(causes, class);
    const bool is_one_size =
        !class->of_family || !memcmp(&class->sizes.least, &class->sizes.most, sizeof(struct task_size));
    struct diagnosis diagnosis = is_one_size ? diagnose(sim, member) : (struct diagnosis){0};
    if (is_one_size || diagnose_sizes(sim, member, class->sizes, &diagnosis)) {
        stop_halves(sim, class);
        wind_up(sim, class, CLOCKS_RUNNING);
        class->diagnosis = diagnosis;
        if (tallies)
            idle_tally_add(sim, &causes->idle, diagnosis, class->members, class->gpus_each);
        return;
    }
    if (class->halves == SIM_NONE && !halve(sim, index))
        return;
    wind_up(sim, &causes->classes.items[index], CLOCKS_OF_HALVES);
    for (uint32_t i = 0, halves = causes->classes.items[index].halves; i < 2; i++)
        if (causes->classes.items[halves + i].members)
            review_class(sim, halves + i, tallies);
}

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
        review_class(sim, causes->listed.items[i], tallies);
    }
    causes->listed.count = kept;
    if (tallies)
        idle_tally_finish(sim, &causes->idle);
    if (sim->watched != SIM_NONE && causes->members[sim->watched].class >= FIRST_CLASS)
        story_waits(sim, diagnosis_in_force(causes, sim->watched));
}
