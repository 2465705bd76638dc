#include "input/import/slurm/reservation_jobs.h"

#include "base/host_list.h"
#include "input/import/history.h"
#include "model/limits.h"
#include "model/trace_past.h"

#include <string.h>

/* A replay starts a job a little sooner or later than the record, and the job must still be let in. */
#define START_MARGIN (60 * SIM_SECOND)

struct recorded_start {
    sim_time at;
    sim_job job;
};

static int by_start(const void *left, const void *right)
{
    const struct recorded_start *a = left, *b = right;
    return a->at != b->at ? (a->at < b->at ? -1 : 1) : (a->job > b->job) - (a->job < b->job);
}

static sim_time planned_length(const struct job *job)
{
    return job->time_limit == SIM_NEVER ? job->runtime : job->time_limit;
}

void reservation_jobs_sort(struct reservation_jobs *jobs)
{
    struct importer *importer = jobs->calendar->importer;
    const struct trace *trace = importer->trace;
    for (sim_job job = 0; job < trace->recorded_waits.count; job++) {
        const struct job *own = &trace->jobs.items[job];
        if (trace->recorded_waits.items[job] < 0)
            continue;
        import_allocated(importer, VECTOR_PUSH(jobs->starts, (struct recorded_start){
                                                                 own->submit + trace->recorded_waits.items[job], job}));
        jobs->longest = planned_length(own) > jobs->longest ? planned_length(own) : jobs->longest;
    }
    if (jobs->starts.count)
        qsort(jobs->starts.items, jobs->starts.count, sizeof *jobs->starts.items, by_start);
}

void reservation_jobs_free(struct reservation_jobs *jobs)
{
    VECTOR_FREE(jobs->starts);
}

const char *teams_that_name(struct importer *importer, const char *reservation)
{
    const struct trace *trace = importer->trace;
    const uint32_t word = names_find(&trace->words, reservation, strlen(reservation));
    struct text teams = {0};
    for (uint32_t i = 0; word != NO_NAME && i < trace->requests.texts.count; i++) {
        const char *team = trace->teams.texts.items[trace_request(trace, i)->team];
        if (trace_request(trace, i)->reservation == word && !list_has(text_string(&teams), slice_of(team)))
            text_printf(&teams, "%s%s", teams.bytes.count ? ", " : "", team);
    }
    return import_keep(importer, &teams);
}

static bool is_elsewhere(void *context, const char *host)
{
    const struct site_calendar *calendar = context;
    const uint32_t index = names_find(&calendar->nodes->names, host, strlen(host));
    return index == NO_NAME || calendar->found_in[index] != calendar->lists;
}

static bool ran_on_its_nodes(struct site_calendar *calendar, sim_job job)
{
    struct slice hosts = trace_past(calendar->importer->trace, job).hosts, item;
    if (!hosts.length)
        return calendar->found.count == calendar->nodes->all.count;
    while (host_list_next(&hosts, &item))
        if (host_list_expand(item, MOST_NODES, is_elsewhere, calendar) == HOSTS_STOPPED)
            return true;
    return false;
}

static bool is_admitted(const struct importer *importer, const struct site_reservation *reservation, sim_job job)
{
    const struct trace *trace = importer->trace;
    const struct job *own = &trace->jobs.items[job];
    const char *team = trace->teams.texts.items[trace_request(trace, own->request)->team];
    bool is_of_team = !reservation->teams[0];
    for (int depth = 0; team && !is_of_team && depth < MOST_COHORT_DEPTH; depth++) {
        const struct outline_section *section = outline_find(&importer->outline, "team", team);
        is_of_team = list_has(reservation->teams, slice_of(team));
        team = section ? outline_value(&importer->outline, section, "parent") : NULL;
    }
    return !reservation->is_maintenance && is_of_team &&
           (!reservation->users[0] ||
            (own->user != NO_NAME && list_has(reservation->users, slice_of(trace->users.texts.items[own->user]))));
}

/* sacct shows no reservation for a job that started in its first second. */
static void match_job_inside(struct site_calendar *calendar, const struct site_reservation *reservation, sim_job job)
{
    const struct trace *trace = calendar->importer->trace;
    const char *named = trace_word(trace, trace_request(trace, trace->jobs.items[job].request)->reservation);
    if (named ? strcmp(named, reservation->name) != 0 || strcmp(named, reservation->section) == 0
              : !is_admitted(calendar->importer, reservation, job) || !ran_on_its_nodes(calendar, job))
        return;
    struct short_text scratch;
    history_correct(calendar->importer, trace_job_id(trace, job, &scratch), "reservation", reservation->section,
                    reservation->where);
    if (!named)
        import_note(
            calendar->importer, NOTE_ASSUMED, reservation->where,
            "a job that started on a reservation's nodes during it, and may use it, named it; see the job.* keys");
}

static const struct recorded_start *first_from(const struct reservation_jobs *jobs, sim_time time)
{
    size_t low = 0;
    for (size_t high = jobs->starts.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (jobs->starts.items[middle].at < time)
            low = middle + 1;
        else
            high = middle;
    }
    return jobs->starts.items + low;
}

sim_time reservation_jobs_match(struct reservation_jobs *jobs, const struct site_reservation *reservation)
{
    const struct trace *trace = jobs->calendar->importer->trace;
    sim_time made = UNKNOWN_TIME;
    if (!jobs->starts.count)
        return made;
    const struct recorded_start *end =
        first_from(jobs, reservation->every ? UNKNOWN_TIME : reservation->start + reservation->duration);
    for (const struct recorded_start *start = first_from(jobs, reservation->start - jobs->longest); start < end;
         start++) {
        const struct job *job = &trace->jobs.items[start->job];
        const sim_time into = start->at - reservation->start;
        if (into >= 0 && (!reservation->every || into % reservation->every < reservation->duration))
            match_job_inside(jobs->calendar, reservation, start->job);
        else if (into < 0 && into + planned_length(job) > 0 &&
                 trace_request(trace, job->request)->reservation == NO_NAME &&
                 ran_on_its_nodes(jobs->calendar, start->job))
            made = into + START_MARGIN < 0 ? start->at + START_MARGIN : reservation->start;
    }
    return made;
}
