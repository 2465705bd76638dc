#include "model/trace_links.h"

#include <string.h>

/* ---- Finding a job by its id ---- */

/* The table holds rows: the jobs, then the skipped ids. */
struct id_index {
    const struct trace_builder *builder;
    struct hash_table table;
};

struct wanted_id {
    const struct trace_builder *builder;
    uint32_t id;
};

static uint32_t id_of_row(const struct trace_builder *builder, size_t row)
{
    const size_t jobs = builder->trace->jobs.count;
    return row < jobs ? builder->trace->jobs.items[row].id : builder->skipped_ids.items[row - jobs];
}

static const char *text_of(const struct trace *trace, uint32_t id)
{
    return trace->id_text.items + (id - JOB_ID_TEXT);
}

static bool same_id(const struct trace *trace, uint32_t a, uint32_t b)
{
    return a < JOB_ID_TEXT || b < JOB_ID_TEXT ? a == b : strcmp(text_of(trace, a), text_of(trace, b)) == 0;
}

static uint32_t hash_id(const struct trace *trace, uint32_t id)
{
    return id < JOB_ID_TEXT ? hash_bytes(&id, sizeof id) : hash_bytes(text_of(trace, id), strlen(text_of(trace, id)));
}

static bool row_has_id(const void *key, uint32_t row)
{
    const struct wanted_id *wanted = key;
    return same_id(wanted->builder->trace, wanted->id, id_of_row(wanted->builder, row));
}

static struct hash_slot *slot_of(const struct id_index *index, uint32_t id, uint32_t hash)
{
    return hash_table_slot(&index->table, hash, row_has_id, &(struct wanted_id){index->builder, id});
}

static struct where where_of(const struct trace *trace, size_t job)
{
    return (struct where){trace->file, trace->jobs.items[job].line};
}

static bool fill_index(struct id_index *index, struct error *error)
{
    const struct trace_builder *builder = index->builder;
    const struct trace *trace = builder->trace;
    const size_t rows = trace->jobs.count + builder->skipped_ids.count;
    if (!hash_table_reserve(&index->table, rows))
        return error_no_memory(error);
    for (size_t row = 0; row < rows; row++) {
        const uint32_t id = id_of_row(builder, row), hash = hash_id(trace, id);
        struct hash_slot *slot = slot_of(index, id, hash);
        const bool is_job = row < trace->jobs.count;
        struct short_text scratch;
        if (slot->number && is_job && !builder->options.ids_may_repeat)
            return error_at(error, where_of(trace, row),
                            "id \"%s\" was already used on line %u; give each job its own, or set column.id = none "
                            "under [trace] to number the rows",
                            trace_job_id(trace, (sim_job)row, &scratch), trace->jobs.items[slot->number - 1].line);
        if (is_job || !slot->number)
            *slot = (struct hash_slot){hash, (uint32_t)row + 1};
    }
    return true;
}

static bool resolve_ids(struct trace_builder *builder, const struct id_index *index, struct error *error)
{
    const struct trace *trace = builder->trace;
    for (size_t i = 0; i < builder->named_dependencies.count; i++) {
        const struct named_dependency named = builder->named_dependencies.items[i];
        const uint32_t slot = slot_of(index, named.after_id, hash_id(trace, named.after_id))->number;
        struct short_text scratch;
        if (!slot)
            return error_at(error, where_of(trace, named.job),
                            "after names job \"%s\", which is not in the trace; list ids of other rows, separated by |",
                            trace_id_text(trace, named.after_id, &scratch));
        trace_builder_after(builder, named.job, slot <= trace->jobs.count ? slot - 1 : SIM_NONE);
    }
    return !builder->out_of_memory || error_no_memory(error);
}

/* Any strict order will do; in this one job-9 comes before job-10. */
static bool id_before(const struct trace *trace, uint32_t a, uint32_t b)
{
    if (a < JOB_ID_TEXT || b < JOB_ID_TEXT)
        return a < b;
    const size_t a_length = strlen(text_of(trace, a)), b_length = strlen(text_of(trace, b));
    return a_length != b_length ? a_length < b_length : memcmp(text_of(trace, a), text_of(trace, b), a_length) < 0;
}

/* Then none repeats, which saves a cache miss for each job. */
static bool ids_rise(const struct trace *trace)
{
    for (size_t i = 1; i < trace->jobs.count; i++)
        if (!id_before(trace, trace->jobs.items[i - 1].id, trace->jobs.items[i].id))
            return false;
    return true;
}

static bool check_ids(struct trace_builder *builder, struct error *error)
{
    if (!builder->named_dependencies.count && (builder->options.ids_may_repeat || ids_rise(builder->trace)))
        return true;
    struct id_index index = {.builder = builder};
    const bool done = fill_index(&index, error) && resolve_ids(builder, &index, error);
    hash_table_free(&index.table);
    return done;
}

/* ---- Cycles ---- */

static int compare_dependencies(const void *left, const void *right)
{
    const struct dependency *a = left, *b = right;
    return a->job != b->job ? (a->job > b->job) - (a->job < b->job) : (a->after > b->after) - (a->after < b->after);
}

void trace_order_dependencies(struct trace *trace)
{
    if (!trace->dependencies.count)
        return;
    struct dependency *links = trace->dependencies.items;
    qsort(links, trace->dependencies.count, sizeof *links, compare_dependencies);
    size_t kept = 1;
    for (size_t i = 1; i < trace->dependencies.count; i++)
        if (compare_dependencies(&links[i], &links[kept - 1]) != 0)
            links[kept++] = links[i];
    trace->dependencies.count = kept;
}

enum walk_mark { UNSEEN, ON_PATH, CLEARED };

/* A depth-first walk that keeps its path in these, since a chain may be millions of jobs long. */
struct walk_step {
    size_t next_link;
    sim_job came_from;
    enum walk_mark visit;
};

static bool report_cycle(const struct trace *trace, struct dependency link, struct error *error)
{
    struct short_text scratch[2];
    const char *job = trace_job_id(trace, link.job, &scratch[0]);
    if (link.job == link.after)
        return error_at(error, where_of(trace, link.job), "job \"%s\" is after itself, a cycle; remove that", job);
    return error_at(error, where_of(trace, link.job),
                    "job \"%s\" is after \"%s\", which in turn waits for it; remove one dependency of the cycle", job,
                    trace_job_id(trace, link.after, &scratch[1]));
}

static bool walk_from(const struct trace *trace, sim_job job, struct walk_step *steps, struct error *error)
{
    steps[job].came_from = SIM_NONE;
    while (job != SIM_NONE) {
        struct walk_step *step = &steps[job];
        step->visit = ON_PATH;
        if (step->next_link == trace->dependencies.count || trace->dependencies.items[step->next_link].job != job) {
            step->visit = CLEARED;
            job = step->came_from;
            continue;
        }
        const struct dependency link = trace->dependencies.items[step->next_link++];
        if (link.after == SIM_NONE || steps[link.after].visit == CLEARED)
            continue;
        if (steps[link.after].visit == ON_PATH)
            return report_cycle(trace, link, error);
        steps[link.after].came_from = job;
        job = link.after;
    }
    return true;
}

static bool check_cycles(struct trace *trace, struct error *error)
{
    if (!trace->dependencies.count)
        return true;
    trace_order_dependencies(trace);
    struct walk_step *steps = calloc(trace->jobs.count, sizeof *steps);
    if (!steps)
        return error_no_memory(error);
    for (size_t i = trace->dependencies.count; i-- > 0;)
        steps[trace->dependencies.items[i].job].next_link = i;
    bool acyclic = true;
    for (sim_job job = 0; acyclic && job < trace->jobs.count; job++)
        if (steps[job].visit == UNSEEN)
            acyclic = walk_from(trace, job, steps, error);
    free(steps);
    return acyclic;
}

bool trace_link_jobs(struct trace_builder *builder, struct error *error)
{
    return check_ids(builder, error) && check_cycles(builder->trace, error);
}
