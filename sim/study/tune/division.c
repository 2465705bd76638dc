#include "study/tune/division.h"

#include "engine/run.h"
#include "model/amounts.h"
#include "model/fleet_size.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct dividing_reader {
    const struct variant *variant;
    const struct trace *trace;
    const struct records *screened;
    struct arena *arena;
    struct dividing *out;
    struct error *error;
};

/* What follows the prefix in the line's path, or NULL. */
static const char *argument_of(const struct override *line, const char *prefix)
{
    return strncasecmp(line->path, prefix, strlen(prefix)) == 0 ? line->path + strlen(prefix) : NULL;
}

bool is_dividing_line(const struct override *line)
{
    return argument_of(line, "divide.") || argument_of(line, "floor.") || argument_of(line, "ceiling.") ||
           same_word(line->path, "move_at_most");
}

static const char *unit_of(const struct quota_pool *pool)
{
    return pool->resource == SIM_GPU ? "gpus" : "cpus";
}

struct short_text dividing_amount(const struct dividing *dividing, uint32_t portion, double steps)
{
    const struct quota_pool *pool = &dividing->pools[dividing->portions[portion].pool];
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.10g %s", steps * (double)pool->step / SIM_WHOLE, unit_of(pool));
    return text;
}

const char *dividing_quota_line(const struct dividing *dividing, uint32_t portion, int64_t steps, struct arena *arena)
{
    static const char *const UNITS[SIM_BASIC_RESOURCES] = {
        [SIM_GPU] = "gpus", [SIM_CPU] = "cpus", [SIM_MEMORY] = "gib"};
    const struct portion *own = &dividing->portions[portion];
    const struct quota_pool *pool = &dividing->pools[own->pool];
    const char *line = arena_string(arena, dividing_amount(dividing, portion, (double)steps).text);
    for (uint32_t r = 0; line && r < SIM_BASIC_RESOURCES; r++) {
        if (!own->keeps_own_ratio[r])
            continue;
        const int64_t amount = ratio_scale(own->nominal.of[r], steps * pool->step, own->nominal.of[pool->resource]);
        line =
            arena_printf(arena, "%s, %.15g %s", line, (double)amount / (r == SIM_MEMORY ? 1024 : SIM_WHOLE), UNITS[r]);
    }
    return line ? arena_printf(arena, "%s%s", line, own->countables) : NULL;
}

/* A number, perhaps with the pool's unit, in thousandths. */
static bool amount_parse(struct slice text, const struct quota_pool *pool, int64_t *out)
{
    struct slice number;
    double value;
    if (!slice_next_of(&text, " \t", &number) || !number_parse(number, &value) || value < 0 || value > 1e9)
        return false;
    *out = llround(value * SIM_WHOLE);
    return !slice_trim(text).length || slice_is_word(text, unit_of(pool)) ||
           slice_is_word(text, pool->resource == SIM_GPU ? "gpu" : "cpu");
}

static uint32_t type_named(const struct variant *variant, const char *name)
{
    for (uint32_t type = 0; type < variant->type_count; type++)
        if (strcmp(variant->types[type].name, name) == 0)
            return type;
    return SIM_NONE;
}

static const struct quota *quota_on(const struct team *team, uint32_t type)
{
    for (uint32_t i = 0; i < team->holder.quota_count; i++)
        if (team->holder.quotas[i].type == type)
            return &team->holder.quotas[i];
    return NULL;
}

static bool read_sum(const struct dividing_reader *reader, const struct override *line, uint32_t type,
                     struct quota_pool *pool)
{
    const int32_t *size = reader->variant->types[type].size;
    const char *step = strcasestr(line->value, " step ");
    const struct slice sum =
        slice_trim((struct slice){line->value, step ? (size_t)(step - line->value) : strlen(line->value)});
    pool->resource = size[SIM_GPU] && !strcasestr(line->value, "cpu") ? SIM_GPU : SIM_CPU;
    pool->step = size[pool->resource];
    pool->total = -1;
    if ((!slice_is_word(sum, "fleet") && !amount_parse(sum, pool, &pool->total)) ||
        (step && !amount_parse(slice_of(step + strlen(" step ")), pool, &pool->step)) || !pool->step)
        return error_at(reader->error, line->where,
                        "%s must be such as `1600 %s step 8`, or `fleet` for whatever the nodes hold", line->path,
                        unit_of(pool));
    return pool->total < 0 || pool->total % pool->step == 0 ||
           error_at(reader->error, line->where, "%s is not a whole number of steps of %s; add a step that divides it",
                    line->path, thousandths_format(pool->step).text);
}

/* No team falls below its widest job that the type can run. */
static void measure_teams(const struct dividing_reader *reader, uint32_t type, const struct quota_pool *pool,
                          struct portion *by_team)
{
    for (size_t i = 0; i < reader->trace->jobs.count; i++) {
        const struct job *job = &reader->trace->jobs.items[i];
        const struct request_record *request = &reader->screened->requests[job->request];
        if (type < 64 ? request->refused_types >> type & 1 : request->refused_types == UINT64_MAX)
            continue;
        struct portion *own = &by_team[request->team];
        const int64_t steps = (request->demand[pool->resource] + pool->step - 1) / pool->step;
        own->floor = steps > own->floor ? steps : own->floor;
        own->work += (double)request->demand[pool->resource] * (double)job->runtime;
    }
}

static bool add_portion(const struct dividing_reader *reader, const struct team *team, const struct quota *quota,
                        struct portion portion)
{
    struct dividing *out = reader->out;
    struct quota_pool *pool = &out->pools[out->pool_count];
    struct text countables = {0};
    if (out->portion_count == MOST_PORTIONS)
        return error_at(reader->error, pool->where, "there are more than the limit of %d quotas to divide",
                        MOST_PORTIONS);
    countables_write_quota(&countables, &reader->variant->countables, quota->countables);
    portion.team = arena_string(reader->arena, team->holder.name);
    portion.path = arena_printf(reader->arena, "team.%s.quota.%s", team->holder.name, pool->type);
    portion.countables = countables.failed ? NULL : arena_string(reader->arena, text_string(&countables));
    portion.pool = out->pool_count;
    portion.ceiling = INT32_MAX;
    portion.written = (double)quota->nominal.of[pool->resource] / (double)pool->step;
    portion.nominal = quota->nominal;
    const struct written_amounts line = amounts_shortest(&quota->nominal, &reader->variant->types[quota->type]);
    for (uint32_t r = 0; !quota->is_share && portion.written > 0 && r < SIM_BASIC_RESOURCES; r++)
        portion.keeps_own_ratio[r] = line.given[r] && r != pool->resource;
    text_free(&countables);
    out->portions[out->portion_count++] = portion;
    pool->count++;
    return (portion.team && portion.path && portion.countables) || error_no_memory(reader->error);
}

static bool read_pool(const struct dividing_reader *reader, const struct override *line)
{
    const struct hierarchy *hierarchy = &reader->variant->hierarchy;
    struct quota_pool *pool = &reader->out->pools[reader->out->pool_count];
    *pool = (struct quota_pool){
        .type = argument_of(line, "divide."), .where = line->where, .first = reader->out->portion_count};
    const uint32_t type = type_named(reader->variant, pool->type);
    if (type == SIM_NONE)
        return error_at(reader->error, line->where, "no nodeset or quota names the type %.200s", pool->type);
    struct portion *by_team = arena_array(reader->arena, hierarchy->team_count, sizeof *by_team);
    if (!by_team || !read_sum(reader, line, type, pool))
        return by_team ? false : error_no_memory(reader->error);
    measure_teams(reader, type, pool, by_team);
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const struct quota *quota = quota_on(&hierarchy->teams[team], type);
        if (quota && !add_portion(reader, &hierarchy->teams[team], quota, by_team[team]))
            return false;
    }
    reader->out->pool_count++;
    return pool->count > 1 ||
           error_at(reader->error, line->where,
                    "%s divides among the teams that have a quota.%s, and needs two; give each one, even 0", line->path,
                    pool->type);
}

static bool read_bound(const struct dividing_reader *reader, const struct override *line)
{
    struct dividing *out = reader->out;
    const char *floor = argument_of(line, "floor."), *team = floor ? floor : argument_of(line, "ceiling.");
    bool found = false;
    int64_t amount = 0;
    if (!out->pool_count)
        return error_at(reader->error, line->where, "%s has no effect without a divide.TYPE; add one", line->path);
    if (!amount_parse(slice_of(line->value), out->pools, &amount))
        return error_at(reader->error, line->where, "%s must be an amount such as 64 %s", line->path,
                        unit_of(out->pools));
    out->most_moved = team ? out->most_moved : amount;
    for (struct portion *own = out->portions; team && own < out->portions + out->portion_count; own++) {
        const int64_t step = out->pools[own->pool].step, least = (amount + step - 1) / step;
        if (strcmp(team, "*") != 0 && strcmp(team, own->team) != 0)
            continue;
        own->floor = floor && least > own->floor ? least : own->floor;
        own->ceiling = !floor && amount / step < own->ceiling ? amount / step : own->ceiling;
        found = true;
        if (own->floor > own->ceiling)
            return error_at(reader->error, line->where,
                            "team %s needs %s for its floor or its widest job, which is above its ceiling", own->team,
                            dividing_amount(out, (uint32_t)(own - out->portions), (double)own->floor).text);
    }
    return found || !team || error_at(reader->error, line->where, "no team %.200s has a quota that is divided", team);
}

bool dividing_read(const struct scenario *scenario, const struct variant *variant, const struct trace *trace,
                   struct arena *arena, struct dividing *out, struct error *error)
{
    size_t count, own_count = 0;
    const struct override *lines = scenario_lines(scenario, "tune", &count);
    for (size_t i = 0; i < count; i++)
        own_count += is_dividing_line(&lines[i]);
    if (!own_count)
        return true;
    if (!variant->uses_quotas)
        return error_at(
            error, lines->where,
            "divide has no effect, since the policy does not decide by quotas; set [scheduler] policy = quota");
    *out = (struct dividing){.pools = arena_array(arena, own_count, sizeof *out->pools),
                             .portions = arena_array(arena, MOST_PORTIONS, sizeof *out->portions),
                             .most_moved = SIM_UNLIMITED};
    if (!out->pools || !out->portions)
        return error_no_memory(error);
    struct records *screened =
        run_screen(&(struct run_request){.variant = variant, .trace = trace, .replication = 1}, error);
    const struct dividing_reader reader = {variant, trace, screened, arena, out, error};
    bool read = screened;
    for (size_t i = 0; read && i < count; i++)
        read = !argument_of(&lines[i], "divide.") || read_pool(&reader, &lines[i]);
    for (size_t i = 0; read && i < count; i++)
        read = !is_dividing_line(&lines[i]) || argument_of(&lines[i], "divide.") || read_bound(&reader, &lines[i]);
    records_destroy(screened);
    return read;
}

/* ---- Fitting ---- */

/* Sainte-Laguë's rule: each step goes to whoever has least for their weight. Returns how many steps are left over. */
static int64_t deal_steps(const struct portion *portions, uint32_t count, const double *weights, int64_t left,
                          int64_t *steps)
{
    while (left > 0) {
        uint32_t best = SIM_NONE;
        for (uint32_t i = 0; i < count; i++)
            if (steps[i] < portions[i].ceiling &&
                (best == SIM_NONE ||
                 (weights[i] + 1e-9) / ((double)steps[i] + 0.5) > (weights[best] + 1e-9) / ((double)steps[best] + 0.5)))
                best = i;
        if (best == SIM_NONE)
            break;
        steps[best]++;
        left--;
    }
    return left;
}

static bool fit_pool(const struct dividing *dividing, const struct quota_pool *pool, const struct variant *variant,
                     const double *weights, int64_t *steps, struct error *error)
{
    enum { MOST_STEPS = 100000 };
    const uint32_t type = type_named(variant, pool->type);
    const int64_t total = (pool->total >= 0   ? pool->total
                           : type == SIM_NONE ? 0
                                              : fleet_size(variant, type, 0).of[pool->resource]) /
                          pool->step;
    int64_t floors = 0;
    for (uint32_t i = pool->first; i < pool->first + pool->count; i++)
        floors += steps[i] = dividing->portions[i].floor;
    if (total > MOST_STEPS)
        return error_at(error, pool->where, "there are more than the limit of %d steps to divide; use a larger step",
                        MOST_STEPS);
    if (floors > total)
        return error_at(error, pool->where,
                        "the teams' floors and widest jobs need %s, and there are only %s to divide",
                        dividing_amount(dividing, pool->first, (double)floors).text,
                        dividing_amount(dividing, pool->first, (double)total).text);
    return !deal_steps(dividing->portions + pool->first, pool->count, weights + pool->first, total - floors,
                       steps + pool->first) ||
           error_at(error, pool->where, "the teams' ceilings add up to less than the %s to divide",
                    dividing_amount(dividing, pool->first, (double)total).text);
}

bool dividing_fit(const struct dividing *dividing, const struct variant *variant, const double *weights, int64_t *steps,
                  struct error *error)
{
    for (uint32_t i = 0; i < dividing->pool_count; i++)
        if (!fit_pool(dividing, &dividing->pools[i], variant, weights, steps, error))
            return false;
    return true;
}
