/* The ledger against a twin that walks through a run's attempts second by second. */
#include "analysis/interval_means.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/analysis/analysed.h"

enum { TEAMS = 4, UNALLOCATED = TEAMS, GPUS = 40, JOBS = 40 };

/* In GPU hours. */
struct plain {
    double loans[TEAMS + 1][TEAMS];
    double levels[MOST_INTERVALS][TEAMS][LEVELS];
};

static unsigned below(gsl_rng *random, unsigned limit)
{
    return (unsigned)gsl_rng_uniform_int(random, limit);
}

static void draw_scenario(gsl_rng *random, struct text *ini)
{
    static const char *const TERMS[] = {
        "", "", "lending_limit.g = 2 gpus\n", "strategy = lend\n", "strategy = dont_lend\n", "reclaim = never\n"};
    text_printf(ini, NODES_OF_G(5) "[scenario]\nwarmup = %u\n", below(random, 2) * 50);
    text_printf(ini, "[scheduler]\nidle_resource_sharing = %s\n", below(random, 2) ? "enabled" : "disabled");
    for (int team = 0; team < TEAMS; team++) {
        text_printf(ini, "[team t%d]\nquota.g = %u gpus\n", team, 4 + below(random, 7));
        text_printf(ini, "borrow_limit = 200\n%s", TERMS[below(random, COUNT_OF(TERMS))]);
    }
    text_printf(ini, "[event cut]\nat = %u\nteam.t0.quota.g = 4 gpus\n", 1 + below(random, 400));
}

static void draw_jobs(gsl_rng *random, struct text *csv)
{
    text_printf(csv, "submit,runtime,gpus,team\n");
    for (unsigned job = 0, submit = 0; job < JOBS; job++, submit += below(random, 20)) {
        text_printf(csv, "%u,%u,", submit, 1 + below(random, 200));
        text_printf(csv, "%u,", 1 + below(random, 4));
        text_printf(csv, "t%u\n", below(random, TEAMS));
    }
}

static const struct request_record *request_of(const struct finished_run *run, sim_job job)
{
    return &run->records->requests[run->trace->jobs.items[job].request];
}

static void count_jobs(const struct finished_run *run, sim_time now, double levels[TEAMS][LEVELS])
{
    for (sim_job job = 0; job < run->trace->jobs.count; job++) {
        const struct request_record *request = request_of(run, job);
        if (run->trace->jobs.items[job].submit <= now && now < run->records->jobs[job].end)
            levels[request->team][LEVEL_QUEUED] += (double)request->demand[SIM_GPU] / SIM_WHOLE;
    }
    for (size_t i = 0; i < run->records->attempts.count; i++) {
        const struct attempt_record *attempt = &run->records->attempts.items[i];
        const struct request_record *request = request_of(run, attempt->job);
        if (attempt->start <= now && now < attempt->end) {
            levels[request->team][LEVEL_USED] += (double)request->demand[SIM_GPU] / SIM_WHOLE;
            levels[request->team][LEVEL_QUEUED] -= (double)request->demand[SIM_GPU] / SIM_WHOLE;
        }
    }
}

static void add_second(const struct finished_run *run, sim_time now, struct plain *plain)
{
    const struct variant *variant = run->variant;
    const struct hierarchy *hierarchy =
        now >= variant->changes[0].at ? &variant->changes[0].hierarchy : &variant->hierarchy;
    double levels[TEAMS][LEVELS] = {{0}}, offers[TEAMS + 1], borrowed = 0, offered = 0, outside = GPUS;
    count_jobs(run, now, levels);
    for (int team = 0; team < TEAMS; team++) {
        const struct quota *quota = &hierarchy->teams[team].holder.quotas[0];
        double *own = levels[team];
        outside -= own[LEVEL_QUOTA] = (double)quota->nominal.of[SIM_GPU] / SIM_WHOLE;
        borrowed += own[LEVEL_BORROWED] = fmax(0, own[LEVEL_USED] - own[LEVEL_QUOTA]);
        offered += offers[team] =
            fmin(fmax(0, own[LEVEL_QUOTA] - own[LEVEL_USED]), (double)quota->lending_limit.of[SIM_GPU] / SIM_WHOLE);
    }
    offers[UNALLOCATED] = fmax(variant->idle_resource_sharing ? outside : 0, borrowed - offered);
    offered += offers[UNALLOCATED];
    for (int lender = 0; borrowed > 0 && lender <= UNALLOCATED; lender++) {
        for (int team = 0; team < TEAMS; team++)
            plain->loans[lender][team] += levels[team][LEVEL_BORROWED] * offers[lender] / offered / 3600;
        if (lender != UNALLOCATED)
            levels[lender][LEVEL_LENT] = borrowed * offers[lender] / offered;
    }
    const struct timeline *timeline = &run->records->accounts->timeline;
    for (int team = 0; team < TEAMS; team++)
        for (int level = 0; level < LEVELS; level++)
            plain->levels[(now - timeline->start) / timeline->step][team][level] += levels[team][level] / 3600;
}

static bool same_loans(const struct accounts *accounts, const struct plain *plain)
{
    double loans[TEAMS + 1][TEAMS] = {{0}};
    for (size_t i = 0; i < accounts->loan_count; i++) {
        const struct loan *loan = &accounts->loans[i];
        loans[loan->lender == SIM_NONE ? UNALLOCATED : loan->lender][loan->borrower] += loan->hours[SIM_GPU];
    }
    bool same = true;
    for (int team = 0; team < TEAMS; team++) {
        double borrowed = 0, lent = 0;
        for (int other = 0; other <= UNALLOCATED; other++) {
            same &= is_close(loans[other][team], plain->loans[other][team]);
            borrowed += plain->loans[other][team];
            lent += other < TEAMS ? plain->loans[team][other] : 0;
        }
        same &= is_close(accounts->teams[team].borrowed_hours[SIM_GPU], borrowed) &&
                is_close(accounts->teams[team].lent_hours[SIM_GPU], lent);
    }
    return same;
}

static bool same_timeline(const struct finished_run *run, const struct plain *plain)
{
    static const enum level COMPARED[] = {LEVEL_QUOTA, LEVEL_USED, LEVEL_QUEUED, LEVEL_BORROWED, LEVEL_LENT};
    const struct time_axis axis = timeline_axis(run);
    const struct levels *means = run->records->accounts->timeline.means;
    bool same = axis.start == run->variant->warmup && axis.end == run->records->end && axis.count;
    for (uint32_t i = 0; i < axis.count; i++) {
        const double hours = measured_hours(run, axis_time(&axis, i), axis_time(&axis, i + 1));
        for (int team = 0; team < TEAMS; team++, means++)
            for (size_t c = 0; c < COUNT_OF(COMPARED); c++)
                same &= is_close(means->of[COMPARED[c]], plain->levels[i][team][COMPARED[c]] / hours);
    }
    return same;
}

Test(ledger, loans_and_timeline_equal_those_added_up_second_by_second)
{
    static struct plain plain;
    int runs_with_loans = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        gsl_rng *random = random_open((struct random_source){.seed = seed, .purpose = "test", .name = "ledger"});
        struct text ini = {0}, csv = {0};
        draw_scenario(random, &ini);
        draw_jobs(random, &csv);
        struct analysed run = analyse(text_string(&ini), text_string(&csv));
        memset(&plain, 0, sizeof plain);
        for (sim_time now = run.run.variant->warmup; now < run.run.records->end; now += SIM_SECOND)
            add_second(&run.run, now, &plain);
        cr_expect(same_loans(run.run.records->accounts, &plain), "seed %d", (int)seed);
        cr_expect(same_timeline(&run.run, &plain), "seed %d", (int)seed);
        runs_with_loans += run.run.records->accounts->loan_count > 0;
        analysed_free(&run);
        text_free(&ini);
        text_free(&csv);
        gsl_rng_free(random);
    }
    cr_expect_gt(runs_with_loans, 100);
}
