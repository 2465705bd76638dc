/* jobs.csv and runs.csv. */
#include "analysis/csv/csv_report.h"
#include "analysis/host_list.h"

static void put_job_id(struct csv_writer *csv, const struct trace *trace, sim_job job)
{
    const uint32_t id = trace->jobs.items[job].id;
    struct short_text scratch;
    if (id < JOB_ID_TEXT)
        csv_put_integer(csv, id);
    else
        csv_put_text(csv, trace_id_text(trace, id, &scratch));
}

/* `groups` is by kind. */
static void put_groups(const struct finished_run *run, const struct job_groups *groups, struct csv_writer *csv,
                       sim_job job)
{
    for (enum group_kind kind = GROUP_PARTITION; kind < GROUP_SIZE_RANGE; kind++)
        csv_put_text(csv, groups[kind].names.texts.items[group_of_job(run->trace, grouping_of(&groups[kind]), job)]);
}

static void write_job(const struct finished_run *run, const struct job_groups *groups, struct csv_writer *csv,
                      sim_job index)
{
    const struct records *records = run->records;
    const struct job *job = &run->trace->jobs.items[index];
    const struct job_record *record = &records->jobs[index];
    const struct request_record *request = &records->requests[job->request];
    const bool rejected = record->state == SIM_JOB_REJECTED;
    begin_row(run, csv);
    put_job_id(csv, run->trace, index);
    csv_put_text(csv, run_team_name(run, request->team));
    csv_put_thousandths(csv, job->submit);
    put_time(csv, record->start);
    put_time(csv, record->end);
    put_time(csv, rejected ? -1 : record->wait);
    csv_put_text(csv, STATE_NAMES[record->state]);
    csv_put_text(csv, record->reason ? records->reasons.texts.items[record->reason] : NULL);
    csv_put_integer(csv, record->preemptions);
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        put_time(csv, rejected || !records->waits ? -1 : records->waits[index][cause]);
    csv_put_text(csv, job->user == NO_NAME ? NULL : run->trace->users.texts.items[job->user]);
    csv_put_integer(csv, request->priority);
    csv_put_thousandths(csv, request->demand[SIM_GPU]);
    csv_put_thousandths(csv, request->demand[SIM_CPU]);
    put_time(csv, rejected || !records->waits ? -1 : records->topology_waits ? records->topology_waits[index] : 0);
    put_groups(run, groups, csv, index);
    csv_end_row(csv);
}

static bool write_jobs(const struct finished_run *run, struct csv_writer *csv)
{
    struct job_groups groups[GROUP_SIZE_RANGE] = {0};
    bool found = true;
    for (enum group_kind kind = GROUP_PARTITION; found && kind < GROUP_SIZE_RANGE; kind++)
        found = job_groups_find(run, kind, &groups[kind]);
    for (sim_job job = 0; found && job < run->records->job_count; job++)
        write_job(run, groups, csv, job);
    for (enum group_kind kind = GROUP_PARTITION; kind < GROUP_SIZE_RANGE; kind++)
        job_groups_free(&groups[kind]);
    return found;
}

static bool write_runs(const struct finished_run *run, struct csv_writer *csv)
{
    const struct records *records = run->records;
    struct text hosts = {0};
    for (size_t i = 0; i < records->attempts.count; i++) {
        const struct attempt_record *attempt = &records->attempts.items[i];
        host_list_write(&hosts, run, records->ranges.items + attempt->first_range, attempt->range_count);
        if (hosts.failed)
            break;
        begin_row(run, csv);
        put_job_id(csv, run->trace, attempt->job);
        csv_put_thousandths(csv, attempt->start);
        put_time(csv, attempt->end);
        csv_put_text(csv, OUTCOME_NAMES[attempt->outcome]);
        csv_put_text(csv, records->type_lists.texts.items[attempt->types]);
        csv_put_text(csv, text_string(&hosts));
        if (attempt->preempted_by == SIM_NONE)
            csv_put_empty(csv);
        else
            put_job_id(csv, run->trace, attempt->preempted_by);
        csv_end_row(csv);
    }
    const bool written = !hosts.failed;
    text_free(&hosts);
    return written;
}

const struct csv_report JOBS_CSV = {
    .info = {.name = "jobs", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "id,team,submit,start,end,wait,state,reason,preemptions," CAUSE_COLUMNS
               ",user,priority,gpus,cpus,wait_topology,partition,qos,priority_class,size,instance_type",
    .write = write_jobs,
};

const struct csv_report RUNS_CSV = {
    .info = {.name = "runs", .details = DETAIL_ATTEMPTS, .per_job = true},
    .columns = "id,start,end,outcome,instance_type,nodes,preempted_by",
    .write = write_runs,
};
