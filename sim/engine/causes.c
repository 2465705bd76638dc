#include "engine/causes.h"

#include "engine/diagnosis.h"
#include "engine/story.h"

/* What the jobs of a band have in common. */
struct band_key {
    uint32_t shape, team, tag;
    uint32_t stage; /* STAGE_WAITING, STAGE_BOOTING, or STAGE_ADMITTED + its layout */
};
enum { STAGE_WAITING, STAGE_BOOTING, STAGE_ADMITTED };

struct band {
    sim_time clocks[SIM_CAUSES]; /* up to `since` */
    sim_time since;
    struct diagnosis diagnosis;
    int64_t gpus_each;
    sim_job first;
    uint32_t members;
    bool listed;
};

enum { OUTSIDE, NEWCOMER, FIRST_BAND };

struct member {
    uint32_t band; /* OUTSIDE, NEWCOMER, or FIRST_BAND + its band */
    uint32_t tag;
    sim_job before, after;
};

struct causes {
    struct member *members;    /* by job */
    VECTOR(sim_job) newcomers; /* most start before the instant is over, and so never join a band */
    struct names keys;
    uint32_t *plain_band; /* by request: FIRST_BAND + the band of its waiting jobs with no tag, or 0 */
    VECTOR(struct band) bands;
    VECTOR(uint32_t) listed;

    int64_t idle[IDLE_CAUSES]; /* thousandths of a GPU, from `reviewed` on */
    double idle_sums[IDLE_CAUSES];
    sim_time reviewed;
};

void causes_create(struct sim *sim)
{
    struct records *records = sim->records;
    struct causes *causes = sim->causes = sim_allocate(sim, 1, sizeof *causes);
    records->waits = arena_array(&records->arena, sim->job_count, sizeof *records->waits);
    if (!got_memory(sim, causes && records->waits))
        return;
    causes->members = sim_allocate(sim, sim->job_count, sizeof *causes->members);
    causes->plain_band = sim_allocate(sim, sim->trace->requests.texts.count, sizeof *causes->plain_band);
}

void causes_free(struct sim *sim)
{
    struct causes *causes = sim->causes;
    if (!causes)
        return;
    VECTOR_FREE(causes->newcomers);
    VECTOR_FREE(causes->bands);
    VECTOR_FREE(causes->listed);
    names_free(&causes->keys);
}

/* ---- Bands ---- */

/* A job takes the clocks off its waits when it joins, and adds them when it leaves. */
static void read_clocks(struct sim *sim, const struct band *band, sim_job job, int sign)
{
    sim_time *waits = sim->records->waits[job];
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        waits[cause] += sign * band->clocks[cause];
    waits[band->diagnosis.cause] += sign * (sim->now - band->since);
}

void causes_leave(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct member *member = &causes->members[job];
    if (member->band >= FIRST_BAND) {
        struct band *band = &causes->bands.items[member->band - FIRST_BAND];
        read_clocks(sim, band, job, 1);
        *(member->before == SIM_NONE ? &band->first : &causes->members[member->before].after) = member->after;
        if (member->after != SIM_NONE)
            causes->members[member->after].before = member->before;
        band->members--;
    }
    member->band = OUTSIDE;
}

void causes_join(struct sim *sim, sim_job job, uint32_t tag)
{
    struct member *member = &sim->causes->members[job];
    member->tag = tag;
    if (member->band == NEWCOMER)
        return;
    causes_leave(sim, job);
    if (got_memory(sim, VECTOR_PUSH(sim->causes->newcomers, job)))
        member->band = NEWCOMER;
}

void causes_regroup(struct sim *sim, sim_job job)
{
    causes_join(sim, job, 0);
}

void causes_abandon(struct sim *sim, sim_job job, sim_time until)
{
    const uint32_t band = sim->causes->members[job].band;
    const int last = band >= FIRST_BAND ? (int)sim->causes->bands.items[band - FIRST_BAND].diagnosis.cause : 0;
    causes_leave(sim, job);
    sim_time *waits = sim->records->waits[job], excess = sim->now - until;
    for (int i = 0; i < SIM_CAUSES; i++) {
        sim_time *wait = &waits[(last + i) % SIM_CAUSES];
        const sim_time cut = excess < *wait ? excess : *wait;
        *wait -= cut;
        excess -= cut;
    }
}

static struct band_key key_of(const struct sim *sim, sim_job job)
{
    const struct need *need = need_of(sim, job);
    if (state_of(sim, job) != SIM_JOB_WAITING) {
        const struct attempt *attempt = attempt_of(sim, job);
        const bool boots = state_of(sim, job) == SIM_JOB_STARTING || attempt->claims;
        return (struct band_key){need->shape, 0, 0, boots ? STAGE_BOOTING : STAGE_ADMITTED + attempt->layout->id};
    }
    if (!sim->policy->diagnose)
        return (struct band_key){.shape = need->shape};
    return (struct band_key){need->shape, need->team, sim->causes->members[job].tag, STAGE_WAITING};
}

/* FIRST_BAND + the job's band, or OUTSIDE when out of memory. */
static uint32_t find_band(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    const struct band_key key = key_of(sim, job);
    uint32_t unused = OUTSIDE, *known = key.stage || key.tag ? &unused : &causes->plain_band[sim->jobs[job].request];
    if (*known != OUTSIDE)
        return *known;
    const uint32_t band = names_intern(&causes->keys, &key, sizeof key);
    const struct band empty = {
        .gpus_each = key.stage == STAGE_BOOTING ? 0 : need_of(sim, job)->layout->counted[SIM_GPU], .first = SIM_NONE};
    if (got_memory(sim, band != NO_NAME && (band < causes->bands.count || VECTOR_PUSH(causes->bands, empty))))
        *known = FIRST_BAND + band;
    return *known;
}

static void enter_band(struct sim *sim, sim_job job)
{
    struct causes *causes = sim->causes;
    struct member *member = &causes->members[job];
    member->band = find_band(sim, job);
    if (member->band == OUTSIDE)
        return;
    struct band *band = &causes->bands.items[member->band - FIRST_BAND];
    read_clocks(sim, band, job, -1);
    member->before = SIM_NONE;
    member->after = band->first;
    if (band->first != SIM_NONE)
        causes->members[band->first].before = job;
    band->first = job;
    band->members++;
    if (!band->listed)
        band->listed = got_memory(sim, VECTOR_PUSH(causes->listed, member->band - FIRST_BAND));
}

/* ---- Idle GPUs ---- */

/* Only what comes before the end of an attempt is sure to lie within the run. */
static void add_up_idle_gpus(struct sim *sim)
{
    struct causes *causes = sim->causes;
    const sim_time from = causes->reviewed > sim->variant->warmup ? causes->reviewed : sim->variant->warmup;
    for (int cause = 0; cause < IDLE_CAUSES; cause++) {
        causes->idle_sums[cause] += sim->now > from ? (double)causes->idle[cause] * (double)(sim->now - from) : 0;
        if (sim->last_end == sim->now)
            sim->records->idle_gpu_hours[cause] = causes->idle_sums[cause] / (double)(SIM_WHOLE * SIM_HOUR);
    }
    causes->reviewed = sim->now;
}

/* Idle GPUs go to the causes in turn, each taking no more than its jobs ask for. */
static void share_out_idle_gpus(struct sim *sim, const int64_t wanted[])
{
    int64_t left = sim->gpus_ready > sim->gpus_used ? sim->gpus_ready - sim->gpus_used : 0;
    for (int cause = IDLE_LOCKED_IN_QUOTA; cause < IDLE_CAUSES; cause++) {
        sim->causes->idle[cause] = wanted[cause] < left ? wanted[cause] : left;
        left -= sim->causes->idle[cause];
    }
    sim->causes->idle[IDLE_NO_DEMAND] = left;
}

static enum idle_cause idle_cause_of(struct diagnosis diagnosis)
{
    if (diagnosis.for_quota)
        return IDLE_LOCKED_IN_QUOTA;
    return diagnosis.cause == SIM_WAIT_FRAGMENTATION ? IDLE_FRAGMENTED : IDLE_HELD;
}

/* ---- The end of an instant ---- */

void causes_review(struct sim *sim)
{
    struct causes *causes = sim->causes;
    for (size_t i = 0; i < causes->newcomers.count; i++)
        if (causes->members[causes->newcomers.items[i]].band == NEWCOMER)
            enter_band(sim, causes->newcomers.items[i]);
    causes->newcomers.count = 0;

    int64_t wanted[IDLE_CAUSES] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < causes->listed.count; i++) {
        struct band *band = &causes->bands.items[causes->listed.items[i]];
        band->listed = band->members;
        if (!band->listed)
            continue;
        causes->listed.items[kept++] = causes->listed.items[i];
        band->clocks[band->diagnosis.cause] += sim->now - band->since;
        band->since = sim->now;
        band->diagnosis = diagnose(sim, band->first);
        wanted[idle_cause_of(band->diagnosis)] += band->gpus_each * band->members;
    }
    causes->listed.count = kept;

    if (sim->gpus_ready || sim->tracks_nodes) {
        add_up_idle_gpus(sim);
        share_out_idle_gpus(sim, wanted);
    }
    if (sim->watched != SIM_NONE && causes->members[sim->watched].band >= FIRST_BAND)
        story_waits(sim, causes->bands.items[causes->members[sim->watched].band - FIRST_BAND].diagnosis.cause);
}
