/* [reservation] sections. */
#include "input/scenario/resolver.h"

#include "base/units.h"
#include "model/limits.h"

static bool resolve_duration(struct resolver *resolver, const struct section *section, struct reservation *out)
{
    const struct setting *duration = section_setting(section, "duration"), *end = section_setting(section, "end");
    if (!duration == !end)
        return error_at(resolver->error, end ? end->where : section->where,
                        "[reservation %s] needs either a duration, as in duration = 8h, or an end", section->name);
    if (duration) {
        out->duration = section_duration(section, "duration");
        return true;
    }
    struct written_time written;
    if (!resolve_time(resolver, end, &written))
        return false;
    if (written.is_date != out->written_start.is_date)
        return error_at(resolver->error, end->where, "start and end must both be dates, or both be times such as 3d");
    out->duration = written.value - out->written_start.value;
    return (out->duration > 0 && out->duration <= MOST_TIME) ||
           error_at(resolver->error, end->where, "end must be after start, and within 1,000 years of it");
}

static bool resolve_times(struct resolver *resolver, const struct section *section, struct reservation *out)
{
    const struct setting *start = section_setting(section, "start"), *every = section_setting(section, "every");
    const struct setting *announced = section_setting(section, "announced");
    if (!start)
        return error_at(resolver->error, section->where, "[reservation %s] needs a start, as in start = 3d",
                        section->name);
    if (!resolve_time(resolver, start, &out->written_start) || !resolve_duration(resolver, section, out) ||
        (announced && !resolve_time(resolver, announced, &out->written_announcement)))
        return false;
    out->start = out->written_start.value;
    out->announced = out->written_announcement.value;
    out->every = every ? section_duration(section, "every") : 0;
    return !every || out->every > out->duration ||
           error_at(resolver->error, every->where, "every must be longer than the duration, which is %s",
                    duration_format(out->duration).text);
}

static bool resolve_nodes(struct resolver *resolver, const struct section *section, struct reservation *out)
{
    const struct setting *nodes = section_setting(section, "nodes");
    const struct host_range all = {0, resolver->first_node[resolver->variant->nodeset_count]};
    out->lists_nodes = nodes;
    out->range_count = all.count > 0;
    out->ranges = nodes ? resolve_host_list(resolver, nodes, &out->range_count)
                        : arena_copy(resolver->arena, &all, 1, sizeof all);
    if (!out->ranges)
        return !nodes && error_no_memory(resolver->error);
    for (uint32_t i = 0; i < out->range_count; i++)
        out->node_count += out->ranges[i].count;
    if (nodes && !out->node_count)
        warn_at(resolver->warnings, nodes->where, "reservation %s has no nodes, and so no effect", section->name);
    return true;
}

bool resolve_reservations(struct resolver *resolver)
{
    struct variant *variant = resolver->variant;
    uint32_t count;
    const struct section *const *sections = settings_of_kind(&variant->settings, "reservation", &count);
    if (count > MOST_RESERVATIONS ||
        (int64_t)count * resolver->first_node[variant->nodeset_count] > MOST_RESERVED_NODES)
        return error_at(resolver->error, sections[count - 1]->where,
                        "too many reservations: the limit is %d, and %d for reservations times nodes",
                        MOST_RESERVATIONS, MOST_RESERVED_NODES);
    struct reservation *all = resolver_array(resolver, count, sizeof *all);
    for (uint32_t i = 0; all && i < count; i++) {
        all[i] = (struct reservation){.name = sections[i]->name,
                                      .where = sections[i]->where,
                                      .teams = section_text(sections[i], "teams"),
                                      .users = section_text(sections[i], "users")};
        if (!resolve_times(resolver, sections[i], &all[i]) || !resolve_nodes(resolver, sections[i], &all[i]))
            return false;
    }
    variant->reservations = all;
    variant->reservation_count = count;
    return all;
}
