/* Random changes: an import of the patched files gives the changed scenario's schedule, and no other line moves. */
#include "base/stream.h"
#include "tests/export/onto/patched.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(onto_property, .fini = forget_patch, .timeout = 600);

enum { ROUNDS = 60, MOST_DRAWN = 3 };

struct drawable {
    const char *path, *values; /* with bars between */
    const char *fields;        /* a line that changes must hold one of these */
};

#define AMOUNTS "nominalQuota|borrowingLimit|lendingLimit|name: cpu"
static const struct drawable KUEUE[] = {
    {"team.a.quota.ml.g5.12xlarge", "2 gpus|6 gpus, 50 cpus|1.5 gpus, 100 cpus, 1000 mib", AMOUNTS},
    {"team.b.quota.*", "2 gpus|2 instances", AMOUNTS},
    {"team.a.quota.ml.g6.12xlarge", "1 gpus", AMOUNTS "|name: |resources:"},
    {"team.*.borrow_limit", "0|25|300|unlimited", AMOUNTS},
    {"team.b.absolute_borrow_limit.ml.g5.12xlarge", "1 gpus|unlimited", AMOUNTS},
    {"team.a.lending_limit.ml.g5.12xlarge", "1 gpus|9 gpus", AMOUNTS},
    {"team.b.strategy", "lend|dont_lend", AMOUNTS},
    {"team.b.cohort", "none|other", AMOUNTS "|cohortName"},
    {"team.*.fair_share_weight", "0|0.5|7", "weight|fairSharing"},
    {"team.*.queueing", "strict_fifo", "queueingStrategy"},
    {"team.*.reclaim", "never|lower_priority|any", "reclaimWithinCohort|preemption"},
    {"team.*.preempt_team_tasks", "lower_priority|lower_or_newer_equal_priority", "withinClusterQueue|preemption"},
    {"team.b.when_can_borrow", "try_next_flavor", "flavorFungibility|whenCanBorrow"},
    {"scheduler.fair_share", "disabled", "fairSharing|preemptionStrategies"},
    {"scheduler.priority_classes", "high: 1, low: 5|high: 100, low: -3", "value"},
    {0},
};

#define ENTRIES "Count|Accelerators|VCpu|MemoryInGiB"
static const struct drawable HYPERPOD[] = {
    {"team.a.quota.ml.g5.12xlarge", "2 instances|3 gpus|2 gpus, 50 cpus|2 gpus, 100.5 gib", ENTRIES "|InstanceType"},
    {"team.b.quota.*", "2 gpus|2 instances", ENTRIES},
    {"team.a.quota.ml.g6.12xlarge", "1 gpus", ENTRIES "|}"},
    {"team.b.quota.ml.g6.12xlarge", "", ENTRIES},
    {"team.*.borrow_limit", "0|25|300", "BorrowLimit"},
    {"team.a.absolute_borrow_limit.ml.g5.12xlarge", "1 gpus|1 instance", "AbsoluteBorrowLimits"},
    {"team.*.strategy", "lend|dont_lend", "Strategy"},
    {"team.*.fair_share_weight", "0|7|100", "FairShareWeight"},
    {"team.*.preempt_team_tasks", "never|lower_priority", "PreemptTeamTasks"},
    {"scheduler.idle_resource_sharing", "enabled", "IdleResourceSharing"},
    {"scheduler.priority_classes", "high: 1, low: 5|high: 100, mid: 50, low: 10", "PriorityClasses"},
    {"nodeset.a10g.static_node_count", "1|3", "InstanceCount"},
    {0},
};

static const struct drawable SLURM[] = {
    {"slurm.PriorityWeightAge", "0|500", "PriorityWeightAge"},
    {"slurm.PriorityWeightFairshare", "100000", "PriorityWeightFairshare"},
    {"slurm.PriorityMaxAge", "1h|2d", "PriorityMaxAge"},
    {"slurm.SchedulerType", "sched/builtin", "SchedulerType"},
    {"slurm.SchedulerParameters", "bf_window=60|bf_window=2880,bf_max_job_test=2", "SchedulerParameters|max_rpc_cnt"},
    {"slurm.AuthInfo", "cred_expire=5", "socket=/run/munge/munge.socket.2"},
    {"slurm.PreemptMode", "cancel", "PreemptMode"},
    {"partition.*.priority_tier", "1|3", "PartitionName=high|PartitionName=low"},
    {"partition.low.priority_job_factor", "1|9", "PartitionName=low"},
    {"partition.*.max_time", "never|3h", "PartitionName=high|PartitionName=low"},
    {"partition.high.TRESBillingWeights", "cpu=2,gres/gpu=8|", "PartitionName=high"},
    {"nodeset.x.weight", "9", "NodeName=x"},
    {"team.*.shares", "1|99", "Account - "},
    {"team.a.GrpTRES", "gres/gpu=4|cpu=8,gres/gpu=6|", "Account - 'a'"},
    {"team.*.MaxWall", "3h|2d", "Account - "},
    {"team.b.user.ann.MaxJobs", "1|", "Fairshare=2"},
    {"qos.normal.MaxJobsPerUser", "2", "normal"},
    {"qos.normal.MaxTRESPerUser", "gres/gpu=5", "normal"},
    {0},
};

static const char *make_jobs(const char *class_column, struct arena *arena)
{
    unsigned short seed[3] = {4, 5, 6};
    const char *jobs = arena_printf(arena, "submit,runtime,time_limit,team,user,gpus,cpus,%s\n", class_column);
    for (int i = 0; i < 60; i++) {
        const long runtime = 600 + nrand48(seed) % 3000, team = nrand48(seed) % 2, gpus = 1 + nrand48(seed) % 4;
        jobs = arena_printf(arena, "%s%d,%ld,7200,%c,ann,%ld,2,%s\n", jobs, i * 200, runtime, (int)('a' + team), gpus,
                            nrand48(seed) % 4 ? "low" : "high");
    }
    return jobs;
}

static const char *draw_change(const struct drawable *row, unsigned short seed[3], struct arena *arena)
{
    const char *value = row->values;
    long choices = 1;
    for (const char *c = value; *c; c++)
        choices += *c == '|';
    for (long skipped = nrand48(seed) % choices; skipped > 0; skipped--)
        value = strchr(value, '|') + 1;
    return arena_printf(arena, "%s=%.*s", row->path, (int)strcspn(value, "|"), value);
}

static bool may_change(struct slice line, const char *fields)
{
    for (struct slice rest = slice_of(fields), field; slice_next(&rest, '|', &field);)
        if (memmem(line.text, line.length, field.text, field.length))
            return true;
    return false;
}

/* The text without the lines that may change. */
static const char *other_lines(const char *text, const char *fields, struct arena *arena)
{
    const char *kept = "";
    while (*text) {
        const struct slice line = {text, strcspn(text, "\n") + (strchr(text, '\n') != NULL)};
        if (!may_change(line, fields))
            kept = arena_printf(arena, "%s%.*s", kept, SLICE_ARGUMENTS(line));
        text += line.length;
    }
    return kept;
}

static const char *read_file(const char *folder, const char *name, struct arena *arena)
{
    struct error error;
    struct text text = {0};
    struct stream *stream = stream_open(arena_printf(arena, "%s/%s", folder, name), &error);
    cr_assert(stream && stream_read_all(stream, 1 << 20, &text, &error), "%s", error.message);
    stream_close(stream);
    const char *kept = arena_string(arena, text_string(&text));
    text_free(&text);
    return kept;
}

struct drawn_site {
    const char *target, *folder, *trace, *scenario;
    struct arena arena;
};

/* Returns whether the schedule differs from `unchanged`. */
static bool expect_faithful(struct drawn_site *site, const char *fields, const struct simulated *unchanged)
{
    const struct exported *result = patch_result();
    const char *paths[8] = {site->trace};
    struct text wanted = {0};
    struct error error;
    for (size_t i = 0; i < result->files.count; i++) {
        const char *name = result->files.items[i].name;
        cr_assert_str_eq(other_lines(patched_file(name), fields, &site->arena),
                         other_lines(read_file(site->folder, name, &site->arena), fields, &site->arena), "%s\n%s",
                         text_string(&result->joined), patched_file(name));
        paths[i + 1] = scratch_file(name, patched_file(name));
    }
    cr_assert(variant_write(patch_wanted(), &wanted, &error));
    struct simulated expected = simulate(text_string(&wanted), NULL), got = simulate(import_paths(paths), NULL);
    cr_assert(same_schedule(&expected, &got), "%s", text_string(&result->joined));
    const bool differs = !same_schedule(&expected, unchanged);
    simulated_free(&expected);
    simulated_free(&got);
    text_free(&wanted);
    return differs;
}

static void expect_property(const char *target, const struct drawable *rows, const char *class_column)
{
    unsigned short seed[3] = {7, 8, 9};
    struct drawn_site site = {.target = target};
    site.folder = arena_printf(&site.arena, "tests/export/onto/fixtures/%s", target);
    site.trace = scratch_file("jobs.csv", make_jobs(class_column, &site.arena));
    site.scenario = arena_string(&site.arena, import_paths(TEXTS(site.folder, site.trace)));
    struct simulated unchanged = simulate(site.scenario, NULL);
    size_t row_count = 0, other_schedules = 0;
    while (rows[row_count].path)
        row_count++;
    for (size_t round = 0; row_count && round < ROUNDS; round++) {
        const char *changes[MOST_DRAWN + 1] = {0}, *fields = "no such text";
        for (size_t i = 0; i <= round % MOST_DRAWN; i++) {
            const struct drawable *row = &rows[i ? (size_t)nrand48(seed) % row_count : round / MOST_DRAWN % row_count];
            if (i && strstr(fields, row->path))
                break;
            changes[i] = draw_change(row, seed, &site.arena);
            fields = arena_printf(&site.arena, "%s|%s|%s", fields, row->fields, row->path);
        }
        cr_assert(patch_site(target, site.scenario, TEXTS(site.folder), changes), "%s",
                  text_string(&patch_result()->notes));
        other_schedules += expect_faithful(&site, fields, &unchanged);
    }
    cr_expect_gt(other_schedules, ROUNDS / 3);
    simulated_free(&unchanged);
    arena_free(&site.arena);
}

Test(onto_property, kueue)
{
    expect_property("kueue", KUEUE, "priority");
}

Test(onto_property, hyperpod)
{
    expect_property("hyperpod", HYPERPOD, "priority");
}

Test(onto_property, slurm)
{
    expect_property("slurm", SLURM, "partition");
}
