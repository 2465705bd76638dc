/* What a policy may read of the run and its jobs. */
#include "engine/attempts.h"
#include "engine/holdings.h"
#include "engine/misuse.h"

sim_time sim_now(const struct sim *sim)
{
    return sim->now;
}

void *sim_allocate(struct sim *sim, size_t count, size_t size)
{
    void *memory = arena_array(&sim->arena, count, size);
    got_memory(sim, memory);
    return memory;
}

uint32_t sim_job_count(const struct sim *sim)
{
    return sim->job_count;
}

uint32_t sim_shape_count(const struct sim *sim)
{
    return (uint32_t)sim->shapes.all.count;
}

uint32_t sim_request_count(const struct sim *sim)
{
    return (uint32_t)sim->trace->requests.texts.count;
}

uint32_t sim_team_count(const struct sim *sim)
{
    return sim->hierarchy->team_count;
}

uint32_t sim_type_count(const struct sim *sim)
{
    return sim->variant->type_count;
}

const char *sim_team_name(const struct sim *sim, uint32_t team)
{
    if (team < sim->hierarchy->team_count)
        return sim->hierarchy->teams[team].holder.name;
    misuse(sim, __func__, "there is no team number %u", team);
    return "";
}

uint32_t sim_user_count(const struct sim *sim)
{
    return (uint32_t)sim->trace->users.texts.count;
}

const char *sim_user_name(const struct sim *sim, uint32_t user)
{
    if (user < sim_user_count(sim))
        return sim->trace->users.texts.items[user];
    misuse(sim, __func__, "there is no user number %u", user);
    return "";
}

inline struct sim_job_info sim_job_info(const struct sim *sim, sim_job job)
{
    if (!is_job(sim, "sim_job_info", job))
        return (struct sim_job_info){0};
    const struct job *own = &sim->jobs[job];
    const struct resolved_request *resolved = request_of(sim, job);
    const sim_time limit = limit_of(sim, job), saved = sim->saved_progress ? sim->saved_progress[job].work : 0;
    return (struct sim_job_info){.submit = own->submit,
                                 .limit = limit,
                                 .estimate = limit == SIM_NEVER ? own->runtime + (saved < 0 ? -saved : 0) : limit,
                                 .priority = resolved->priority,
                                 .team = resolved->team,
                                 .user = own->user,
                                 .partition = resolved->partition,
                                 .shape = resolved->shape,
                                 .request = own->request,
                                 .size = resolved->size};
}

enum sim_job_state sim_job_state(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? state_of(sim, job) : SIM_JOB_FUTURE;
}

const char *sim_job_name(struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? trace_job_id(sim->trace, job, &sim->job_name) : "";
}

uint32_t sim_column(const struct sim *sim, const char *name)
{
    for (uint32_t column = 0; column < sim->trace->extra_columns.texts.count; column++)
        if (same_word(sim->trace->extra_columns.texts.items[column], name))
            return column;
    return SIM_NONE;
}

const char *sim_job_column(const struct sim *sim, sim_job job, uint32_t column)
{
    if (!is_job(sim, __func__, job) || column == SIM_NONE)
        return "";
    if (column < sim->trace->extra_columns.texts.count)
        return trace_extra_cell(sim->trace, job, column);
    misuse(sim, __func__, "there is no column number %u", column);
    return "";
}

const struct sim_amounts *sim_job_demand(const struct sim *sim, sim_job job, uint32_t type)
{
    if (!is_job(sim, __func__, job) || !request_of(sim, job)->layout)
        return NULL;
    const struct job_layout *layout = shapes_layout(sim->shapes_to_extend, request_of(sim, job)->shape, type);
    return layout ? &layout->demand : NULL;
}

static inline struct attempt *attempt_asked_for(const struct sim *sim, const char *call, sim_job job)
{
    struct attempt *attempt = is_job(sim, call, job) ? attempt_of(sim, job) : NULL;
    if (!attempt && job < sim->job_count)
        misuse_of_job(sim, call, job, "holds no nodes");
    return attempt;
}

inline struct sim_attempt sim_job_attempt(const struct sim *sim, sim_job job)
{
    const struct attempt *attempt = attempt_asked_for(sim, "sim_job_attempt", job);
    if (!attempt)
        return (struct sim_attempt){0};
    struct sim_attempt view = {attempt->start, attempt->expected_end, attempt_unsaved(sim, attempt), {0}};
    for (size_t i = 0; i < attempt->uses.count; i++)
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            view.holds[r] += attempt->uses.items[i].amounts[r];
    return view;
}

const struct sim_span *sim_job_nodes(struct sim *sim, sim_job job, uint32_t *span_count)
{
    struct attempt *attempt = attempt_asked_for(sim, __func__, job);
    *span_count = 0;
    if (!attempt || !may_see_nodes(sim, __func__) || !attempt->uses.count)
        return NULL;
    holdings_list_spans(sim, attempt);
    *span_count = (uint32_t)attempt->spans.count;
    return attempt->spans.items;
}

struct sim_tasks sim_job_tasks(const struct sim *sim, sim_job job)
{
    const struct job_layout *layout = is_job(sim, __func__, job) ? request_of(sim, job)->layout : NULL;
    if (!layout)
        return (struct sim_tasks){0};
    const int32_t *each = layout->task_groups[0].need;
    return (struct sim_tasks){layout->tasks, layout->distinct, layout->exclusive, {each[0], each[1], each[2]}};
}
