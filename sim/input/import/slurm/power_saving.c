/* Which nodes are powered down, and after how long. */
#include "input/import/slurm/nodes.h"

#include "base/units.h"

#include <string.h>

/* Leaves *seconds alone if the field is absent or GLOBAL, and returns whether it set it. */
static bool read_suspend_time(struct slurm_site *site, const struct value *field, int64_t *seconds)
{
    if (!field || same_word(field->text, "global"))
        return false;
    *seconds = -1;
    if (!option_listed("infinite, unlimited, none", field->text) &&
        !integer_parse((struct slice){field->text, strcspn(field->text, " ")}, seconds))
        fail_at(site->importer->error, field->where, "SuspendTime is \"%s\", and should be seconds or INFINITE",
                field->text);
    *seconds = *seconds < 0 ? -1 : *seconds;
    return true;
}

/* A node in several partitions takes the highest of their times. */
static void take_partition_time(void *context, struct site_node *node)
{
    const int64_t seconds = *(const int64_t *)context;
    if (!node->has_partition_idle_time || (uint64_t)seconds > (uint64_t)node->idle_seconds)
        node->idle_seconds = seconds;
    node->has_partition_idle_time = true;
}

static void keep_on(void *context, struct site_node *node)
{
    int64_t *left = context;
    node->stays_on |= (*left)-- > 0;
}

/* `gpu-[0-9]:4` keeps four of those on. */
static void read_exempt_nodes(struct site_nodes *nodes)
{
    const struct value *exempt = site_setting(nodes->site, "SuspendExcNodes");
    for (struct slice rest = slice_of(exempt ? exempt->text : ""), item, hosts;
         exempt && host_list_next(&rest, &item) && slice_next(&item, ':', &hosts);) {
        int64_t most = INT64_MAX;
        integer_parse(item, &most);
        site_nodes_visit(nodes, hosts, exempt->where, keep_on, &most);
    }
}

/* A node's own time goes before its partitions', and theirs before the cluster's. */
void site_read_power_saving(struct site_nodes *nodes)
{
    struct slurm_site *site = nodes->site;
    const struct value *parts = site_setting(site, "SuspendExcParts");
    int64_t seconds = -1;
    read_suspend_time(site, site_setting(site, "SuspendTime"), &seconds);
    for (size_t i = 0; i < nodes->all.count; i++)
        nodes->all.items[i].idle_seconds = seconds;
    for (size_t i = 0; i < site->records[RECORD_PARTITION].count; i++) {
        const struct value *record = &site->records[RECORD_PARTITION].items[i];
        const struct slice hosts = slice_of(record_text(record, "Nodes"));
        if (read_suspend_time(site, record_field(record, "SuspendTime"), &seconds))
            site_nodes_visit(nodes, hosts, record->where, take_partition_time, &seconds);
        if (parts && list_has(parts->text, slice_of(record_text(record, "PartitionName"))))
            site_nodes_visit(nodes, hosts, record->where, keep_on, &(int64_t){INT64_MAX});
    }
    const struct hardware *last = NULL;
    bool has_own = false;
    for (struct site_node *node = nodes->all.items; node < nodes->all.items + nodes->all.count; node++) {
        if (node->hardware != last)
            has_own = read_suspend_time(site, record_field(node->hardware->record, "SuspendTime"), &seconds);
        last = node->hardware;
        node->idle_seconds = has_own ? seconds : node->idle_seconds;
    }
    read_exempt_nodes(nodes);
}
