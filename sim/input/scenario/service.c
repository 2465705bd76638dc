/* When nodesets and compute resources are delivered and retired, and for how long they are paid. */
#include "input/scenario/resolver.h"

static bool check_order(const struct service *service, struct error *error)
{
    return !service->written_start.where.file || service->start < service->end ||
           error_at(error, service->written_end.where, "end must be later than start");
}

static bool is_written(const struct service *service)
{
    return service->written_start.where.file || service->written_end.where.file;
}

/* A start that is not written is that of the compute resource, also if that is before the run. */
static void narrow_to(struct service *service, const struct service *outer)
{
    if (!service->written_start.where.file || (outer->written_start.where.file && outer->start > service->start))
        service->start = outer->start;
    service->end = outer->end < service->end ? outer->end : service->end;
    service->term = service->term ? service->term : outer->term;
}

bool resolve_service(struct resolver *resolver, const struct section *section, const struct compute *compute,
                     struct service *out)
{
    const struct setting *start = section_setting(section, "start"), *end = section_setting(section, "end");
    *out = (struct service){.written_end.value = SIM_NEVER,
                            .term = section_setting(section, "term") ? section_duration(section, "term") : 0};
    if ((start && !resolve_time(resolver, start, &out->written_start)) ||
        (end && !resolve_time(resolver, end, &out->written_end)))
        return false;
    out->start = out->written_start.value;
    out->end = out->written_end.value;
    if (out->written_start.is_date == out->written_end.is_date && !check_order(out, resolver->error))
        return false;
    if (compute)
        narrow_to(out, &compute->service);
    return true;
}

static bool place_service(struct service *service, const struct trace *trace, struct error *error)
{
    service->end = SIM_NEVER;
    return time_in_run(service->written_start, trace, &service->start, error) &&
           (!service->written_end.where.file || time_in_run(service->written_end, trace, &service->end, error)) &&
           check_order(service, error);
}

static bool place_nodeset(struct nodeset *nodeset, const struct compute *computes, const struct trace *trace,
                          struct error *error)
{
    if (!place_service(&nodeset->service, trace, error))
        return false;
    if (nodeset->compute == SIM_NONE)
        return true;
    const struct compute *compute = &computes[nodeset->compute];
    narrow_to(&nodeset->service, &compute->service);
    return !is_written(&nodeset->service) || nodeset->service.start < nodeset->service.end ||
           nodeset->service.end <= 0 ||
           error_at(error, nodeset->where,
                    "the start and end of nodeset %s leave it no time within those of compute %s", nodeset->name,
                    compute->name);
}

static bool has_dates(const struct variant *variant)
{
    bool any = false;
    for (uint32_t i = 0; i < variant->compute_count; i++)
        any |= is_written(&variant->computes[i].service);
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        any |= is_written(&variant->nodesets[i].service);
    return any;
}

bool place_services(struct variant *variant, const struct trace *trace, struct error *error)
{
    if (!has_dates(variant))
        return true;
    struct compute *computes = arena_copy(&variant->arena, variant->computes, variant->compute_count, sizeof *computes);
    struct nodeset *nodesets = arena_copy(&variant->arena, variant->nodesets, variant->nodeset_count, sizeof *nodesets);
    if (!computes || !nodesets)
        return error_no_memory(error);
    for (uint32_t i = 0; i < variant->compute_count; i++)
        if (!place_service(&computes[i].service, trace, error))
            return false;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        if (!place_nodeset(&nodesets[i], computes, trace, error))
            return false;
    variant->computes = computes;
    variant->nodesets = nodesets;
    return true;
}
