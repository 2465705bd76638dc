/* users.csv: a row for each user in each team. */
#include "analysis/csv/csv_report.h"

#include <math.h>

struct team_user {
    uint32_t team, user;
    double hours[ACCOUNTED_RESOURCES];
    const struct user_standing *standing; /* or NULL */
};

struct team_users {
    struct names pairs;
    VECTOR(struct team_user) list; /* in order of their first job */
    uint32_t *of_job;
    uint32_t *latest; /* by user, then for no user: 1 + the member last found, since most users keep to one team */
};

/* NO_NAME when out of memory. */
static uint32_t find_member(struct team_users *members, uint32_t team, uint32_t user)
{
    const uint32_t pair[] = {team, user};
    const uint32_t index = names_intern(&members->pairs, pair, sizeof pair);
    if (index == members->list.count && !VECTOR_PUSH(members->list, (struct team_user){.team = team, .user = user}))
        return NO_NAME;
    return index;
}

static bool find_members(const struct finished_run *run, struct team_users *members)
{
    const struct trace *trace = run->trace;
    for (size_t i = 0; i < run->records->job_count; i++) {
        const struct job *job = &trace->jobs.items[i];
        const uint32_t team = run->records->requests[job->request].team;
        uint32_t *latest = &members->latest[job->user == NO_NAME ? trace->users.texts.count : job->user];
        if (!*latest || members->list.items[*latest - 1].team != team) {
            const uint32_t member = find_member(members, team, job->user);
            if (member == NO_NAME)
                return false;
            *latest = member + 1;
        }
        members->of_job[i] = *latest - 1;
    }
    for (size_t i = 0; i < run->records->standings.count; i++) {
        const struct user_standing *standing = &run->records->standings.items[i];
        const uint32_t member = find_member(members, standing->team, standing->user);
        if (member == NO_NAME)
            return false;
        members->list.items[member].standing = standing;
    }
    return true;
}

static void add_hours(const struct finished_run *run, struct team_users *members)
{
    for (size_t i = 0; i < run->records->attempts.count; i++) {
        const struct attempt_record *attempt = &run->records->attempts.items[i];
        const int64_t *demand = run->records->requests[run->trace->jobs.items[attempt->job].request].demand;
        const double hours = measured_hours(run, attempt->start, attempt->end);
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            members->list.items[members->of_job[attempt->job]].hours[r] += hours * (double)demand[r];
    }
}

static void write_member(const struct finished_run *run, struct csv_writer *csv, const struct team_user *member,
                         const struct job_stats *stats)
{
    static const struct user_standing UNRANKED = {.shares = NAN, .usage = NAN, .fair_share = NAN};
    const struct user_standing *standing = member->standing ? member->standing : &UNRANKED;
    begin_row(run, csv);
    csv_put_text(csv, run_team_name(run, member->team));
    csv_put_text(csv, member->user == NO_NAME ? NULL : run->trace->users.texts.items[member->user]);
    const double counts[] = {stats->jobs, stats->completed, stats->timeout, stats->rejected, stats->unfinished};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        csv_put_number(csv, counts[i]);
    put_waits(csv, stats);
    csv_put_number(csv, stats->slowdown_mean);
    csv_put_number(csv, stats->preemptions);
    csv_put_number(csv, member->hours[SIM_GPU] / SIM_WHOLE);
    csv_put_number(csv, member->hours[SIM_CPU] / SIM_WHOLE);
    csv_put_number(csv, standing->shares);
    csv_put_number(csv, standing->usage);
    csv_put_number(csv, standing->fair_share);
    csv_end_row(csv);
}

static bool write_members(const struct finished_run *run, struct csv_writer *csv, struct team_users *members)
{
    if (!find_members(run, members))
        return false;
    const uint32_t count = (uint32_t)members->list.count;
    if (!count)
        return true;
    struct job_stats *stats = job_stats_by(run, (struct job_grouping){.of_job = members->of_job, .count = count});
    if (!stats)
        return false;
    add_hours(run, members);
    for (uint32_t i = 0; i < count; i++)
        write_member(run, csv, &members->list.items[i], &stats[i]);
    free(stats);
    return true;
}

static bool write_users(const struct finished_run *run, struct csv_writer *csv)
{
    struct team_users members = {.of_job = calloc(run->trace->jobs.count + 1, sizeof(uint32_t)),
                                 .latest = calloc(run->trace->users.texts.count + 1, sizeof(uint32_t))};
    const bool written = members.of_job && members.latest && write_members(run, csv, &members);
    names_free(&members.pairs);
    VECTOR_FREE(members.list);
    free(members.of_job);
    free(members.latest);
    return written;
}

const struct csv_report USERS_CSV = {
    .info = {.name = "users", .details = DETAIL_ATTEMPTS, .per_job = true},
    .columns = "team,user,jobs,completed,timeout,rejected,unfinished," WAIT_COLUMNS
               ",slowdown_mean,preemptions,gpu_hours,cpu_hours,shares,usage,fair_share",
    .write = write_users,
};
