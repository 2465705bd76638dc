#include "analysis/chargeback.h"

#include <math.h>

/* The cost of each instance type is shared out by itself. Hours are of its GPUs, or of its CPUs if it has none. */
struct type_charges {
    double cost, held_hours;
    double job_cost, used_hours, quota_hours; /* over all teams */
    double unowned_fees;                      /* paid for what was borrowed from no team */
};

struct charging {
    const struct finished_run *run;
    struct type_charges *types;
    struct team_bill *teams;
};

static int main_resource(const struct instance_type *type)
{
    return type->size[SIM_GPU] ? SIM_GPU : SIM_CPU;
}

/* A flavor has no cost of its own. */
static uint32_t billed_type(const struct variant *variant, uint32_t type)
{
    const struct flavor *flavor = variant->types[type].flavor;
    return flavor && flavor->main_type != SIM_NONE ? flavor->main_type : type;
}

static bool goes_by_quota(const struct charging *charging, uint32_t type)
{
    return charging->run->variant->chargeback != CHARGE_BY_USE && charging->types[type].quota_hours > 0;
}

typedef void quota_visitor(struct charging *charging, uint32_t team, uint32_t type, double hours);

/* Events and deliveries change the quotas, so each stretch between them is visited. */
static void visit_quota_hours(struct charging *charging, quota_visitor *visit)
{
    const struct variant *variant = charging->run->variant;
    const struct hierarchy *hierarchy = &variant->hierarchy;
    sim_time from = 0;
    for (uint32_t next = 0; next <= variant->change_count; next++) {
        const struct change *change = next < variant->change_count ? &variant->changes[next] : NULL;
        if (change && change->hierarchy.teams == hierarchy->teams)
            continue;
        const sim_time to =
            change && change->at < charging->run->records->end ? change->at : charging->run->records->end;
        for (uint32_t team = 0; team < hierarchy->team_count; team++) {
            const struct quota_holder *holder = &hierarchy->teams[team].holder;
            for (const struct quota *quota = holder->quotas; quota && quota < holder->quotas + holder->quota_count;
                 quota++) {
                const struct instance_type *type = &variant->types[quota->type];
                const int64_t amount =
                    type->size[SIM_GPU] ? gpu_equivalent(type, &quota->nominal) : quota->nominal.of[SIM_CPU];
                visit(charging, team, billed_type(variant, quota->type),
                      (double)amount / SIM_WHOLE * measured_hours(charging->run, from, to));
            }
        }
        from = to;
        hierarchy = change ? &change->hierarchy : hierarchy;
    }
}

static void count_quota(struct charging *charging, uint32_t team, uint32_t type, double hours)
{
    (void)team;
    charging->types[type].quota_hours += hours;
}

static void charge_quota(struct charging *charging, uint32_t team, uint32_t type, double hours)
{
    const struct type_charges *charges = &charging->types[type];
    if (!goes_by_quota(charging, type))
        return;
    charging->teams[team].share += charges->cost * hours / charges->quota_hours;
    charging->teams[team].received += charges->unowned_fees * hours / charges->quota_hours;
}

/* An hour is priced at what one hour of the type cost, so that a lender never gets back more than it paid for it. */
static void charge_loans(struct charging *charging)
{
    const struct variant *variant = charging->run->variant;
    const struct accounts *accounts = charging->run->records->accounts;
    for (size_t i = 0; i < accounts->loan_count; i++) {
        const struct loan *loan = &accounts->loans[i];
        struct type_charges *charges = &charging->types[billed_type(variant, loan->type)];
        if (!goes_by_quota(charging, billed_type(variant, loan->type)))
            continue;
        const double hours = fmax(fmax(charges->held_hours, charges->used_hours), charges->quota_hours);
        const double fee = loan->hours[main_resource(&variant->types[loan->type])] * charges->cost / hours;
        charging->teams[loan->borrower].paid += fee;
        *(loan->lender < variant->hierarchy.team_count ? &charging->teams[loan->lender].received
                                                       : &charges->unowned_fees) += fee;
    }
}

static void charge_use(struct charging *charging)
{
    const struct accounts *accounts = charging->run->records->accounts;
    for (size_t i = 0; i < accounts->entry_count; i++) {
        const struct spending_entry *entry = &accounts->entries[i];
        const struct type_charges *charges = &charging->types[entry->type];
        if (!goes_by_quota(charging, entry->type) && charges->job_cost > 0)
            charging->teams[entry->team].share +=
                charges->cost * (entry->spending.useful_cost + entry->spending.lost_cost) / charges->job_cost;
    }
}

/* A type that nobody used or has quota on is paid by all, in proportion to their shares, or else equally. */
static void charge_rest(struct charging *charging, double cost)
{
    const uint32_t count = charging->run->variant->hierarchy.team_count;
    double charged = 0;
    for (uint32_t team = 0; team < count; team++)
        charged += charging->teams[team].share;
    for (struct team_bill *team = charging->teams; team < charging->teams + count; team++) {
        team->share = charged > 0 ? team->share / charged * cost : cost / count;
        if (isnan(cost))
            *team = (struct team_bill){NAN, NAN, NAN};
    }
}

struct team_bill *chargeback_compute(const struct finished_run *run, const struct bill *bill)
{
    const struct variant *variant = run->variant;
    struct charging charging = {run, calloc(variant->type_count + 1, sizeof *charging.types),
                                calloc(variant->hierarchy.team_count + 1, sizeof *charging.teams)};
    if (!charging.types || !charging.teams) {
        free(charging.types);
        free(charging.teams);
        return NULL;
    }
    for (const struct bill_line *line = bill->lines; line < bill->lines + bill->line_count; line++) {
        const struct instance_type *type = &variant->types[line->type];
        struct type_charges *charges = &charging.types[line->type];
        charges->cost += line->cost;
        charges->held_hours += line->node_hours * type->size[main_resource(type)] / SIM_WHOLE;
        charges->job_cost += line->jobs.useful_cost + line->jobs.lost_cost;
        charges->used_hours += line->jobs.hours[main_resource(type)];
    }
    if (variant->chargeback != CHARGE_BY_USE) {
        visit_quota_hours(&charging, count_quota);
        if (variant->chargeback == CHARGE_BY_QUOTA_AND_LOANS)
            charge_loans(&charging);
        visit_quota_hours(&charging, charge_quota);
    }
    charge_use(&charging);
    charge_rest(&charging, bill->total.cost);
    free(charging.types);
    return charging.teams;
}
