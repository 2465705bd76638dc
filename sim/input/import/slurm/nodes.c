#include "input/import/slurm/nodes.h"

#include "base/units.h"
#include "model/limits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* sinfo ends a value with + where it is the least of several. */
static int64_t count_in(struct slurm_site *site, const struct value *record, const char *names, int64_t fallback)
{
    const struct value *field = record_field(record, names);
    int64_t count = 0;
    if (field && field->text[strlen(field->text) - 1] == '+')
        fail_at(site->importer->error, field->where,
                "%s is \"%s\", as these nodes differ; list them with `sinfo -N -l`", field->key, field->text);
    else if (field && (!integer_parse(slice_of(field->text), &count) || count < 0 || count > UINT32_MAX))
        fail_at(site->importer->error, field->where, "%s is \"%s\", and should be a whole number", field->key,
                field->text);
    return field && !import_failed(site->importer) ? count : fallback;
}

/* 0-3,8 is five CPUs. */
static int64_t listed_cpus(struct slurm_site *site, const struct value *field)
{
    int64_t count = 0, first = 0, last = 0;
    for (struct slice rest = slice_of(field ? field->text : ""), range, low; field && slice_next(&rest, ',', &range);) {
        if (slice_next(&range, '-', &low) && integer_parse(low, &first) &&
            integer_parse(range.length ? range : low, &last) && first <= last && last < MOST_NODE_CPUS)
            count += last - first + 1;
        else
            fail_at(site->importer->error, field->where, "%s is \"%s\", and should be such as 0-3,8", field->key,
                    field->text);
    }
    return count;
}

/* CPUs may count a node's cores and not its threads, and then a job's CPU is a core. */
static void read_cpus(struct slurm_site *site, const struct value *record, struct hardware *hardware)
{
    const int64_t threads = count_in(site, record, "ThreadsPerCore", 1);
    const double sockets = (double)count_in(site, record, "Sockets", 0);
    const double on_boards =
        (double)count_in(site, record, "Boards", 1) * (double)count_in(site, record, "SocketsPerBoard", 1);
    const double cores = (sockets > 0 ? sockets : on_boards) * (double)count_in(site, record, "CoresPerSocket", 1);
    const int64_t all =
        count_in(site, record, "CPUTot, CPUs, Procs", (int64_t)fmin(cores * (double)threads, INT32_MAX));
    hardware->threads_per_core = threads > 1 && (double)all != cores && all % threads == 0 ? threads : 1;
    const struct value *list = record_field(record, "CPUSpecList");
    const double reserved =
        list ? (double)listed_cpus(site, list)
             : (double)count_in(site, record, "CoreSpecCount", 0) * (double)hardware->threads_per_core;
    const int64_t usable = count_in(site, record, "CPUEfctv", (int64_t)fmax((double)all - reserved, 1));
    hardware->threads_per_core = usable % hardware->threads_per_core ? 1 : hardware->threads_per_core;
    hardware->size[SIM_CPU] = usable * SIM_WHOLE;
}

static void note_unmodelled(struct slurm_site *site, struct hardware *hardware, const char *what)
{
    hardware->unmodelled = import_printf(site->importer, "%s%s\n", hardware->unmodelled, what);
}

/* One of gpu, gpu:4, gpu:a100:4 and gpu:a100:4(S:0-1). */
static void add_gres(struct slurm_site *site, const struct value *field, struct slice gres, struct hardware *hardware)
{
    struct importer *importer = site->importer;
    struct slice name = {0}, part;
    const char *model = "";
    int64_t count = 1;
    slice_next(&gres, ':', &name);
    if (!slice_is_word(name, "gpu")) {
        note_unmodelled(site, hardware, import_printf(importer, "the generic resource %.*s", SLICE_ARGUMENTS(name)));
        return;
    }
    while (slice_next(&gres, ':', &part))
        if ((gres.length || !integer_parse(part, &count)) && !slice_is_word(part, "no_consume"))
            model = import_printf(importer, "%.*s", SLICE_ARGUMENTS(part));
    if (count < 0 || count > MOST_NODE_GPUS)
        fail_at(importer->error, field->where, "Gres is \"%s\", and a node may have 0 to %d GPUs", field->text,
                MOST_NODE_GPUS);
    else if (hardware->size[SIM_GPU] && strcmp(model, hardware->gpu_model) != 0)
        note_unmodelled(
            site, hardware,
            import_printf(importer, "several types of GPU (all count as %s) in one node", hardware->gpu_model));
    else
        hardware->gpu_model = model;
    hardware->size[SIM_GPU] += import_failed(importer) ? 0 : count * SIM_WHOLE;
}

static void read_gres(struct slurm_site *site, const struct value *field, struct hardware *hardware)
{
    struct text plain = {0};
    int depth = 0;
    for (const char *c = field ? field->text : ""; *c; depth -= *c++ == ')') {
        depth += *c == '(';
        text_append(&plain, c, depth == 0);
    }
    for (struct slice rest = slice_of(import_keep(site->importer, &plain)), gres;
         field && slice_next(&rest, ',', &gres);)
        if (gres.length)
            add_gres(site, field, gres, hardware);
}

static struct hardware *read_hardware(struct slurm_site *site, const struct value *record)
{
    const char *state = record_text(record, "State");
    const bool is_last = option_listed("infinite, unlimited", record_text(record, "Weight"));
    struct hardware hardware = {.record = record,
                                .weight = is_last ? UINT32_MAX : count_in(site, record, "Weight", 1),
                                .threads_per_core = 1,
                                .features = record_text(record, "Features, Feature, AvailableFeatures"),
                                .unmodelled = "",
                                .gpu_model = "",
                                .is_future = strcasestr(state, "future")};
    if (record_field(record, "CPUs") || !record_field(record, "IsListing")) {
        const int64_t memory =
            count_in(site, record, "RealMemory, Memory", 1) - count_in(site, record, "MemSpecLimit", 0);
        read_cpus(site, record, &hardware);
        hardware.size[SIM_MEMORY] = memory > 1 ? memory : 0;
        read_gres(site, record_field(record, "Gres"), &hardware);
    }
    struct hardware *kept = arena_copy(&site->importer->arena, &hardware, 1, sizeof hardware);
    import_allocated(site->importer, kept);
    return kept;
}

struct definition {
    struct site_nodes *nodes;
    struct hardware *hardware;
    bool names_known_nodes;
};

static void define_node(void *context, const char *host)
{
    struct definition *definition = context;
    struct site_nodes *nodes = definition->nodes;
    struct importer *importer = nodes->site->importer;
    const struct hardware *hardware = definition->hardware;
    const uint32_t index = names_intern(&nodes->names, host, strlen(host));
    if (index == MOST_NODES)
        fail_at(importer->error, hardware->record->where, "more than %d nodes, which is the limit", MOST_NODES);
    if (index >= nodes->all.count) {
        import_allocated(importer, index != NO_NAME && VECTOR_PUSH(nodes->all, (struct site_node){.hardware = hardware,
                                                                                                  .idle_seconds = -1}));
        return;
    }
    definition->names_known_nodes = true;
    const struct hardware **earlier = &nodes->all.items[index].hardware;
    if (!(*earlier)->size[SIM_CPU])
        *earlier = hardware;
    else if (!record_field(hardware->record, "IsListing") &&
             memcmp((*earlier)->size, hardware->size, sizeof hardware->size) != 0)
        import_note(importer, NOTE_WARNING, hardware->record->where,
                    "%s gives nodes another size than %s:%u, which is used", basename(hardware->record->where.file),
                    basename((*earlier)->record->where.file), (*earlier)->record->where.line);
}

struct node_walk {
    struct site_nodes *nodes;
    struct where where;
    node_visitor *visit;
    void *context;
    bool may_be_unknown;
};

static void visit_named(void *context, const char *host)
{
    const struct node_walk *visit = context;
    const uint32_t index = names_find(&visit->nodes->names, host, strlen(host));
    if (index < visit->nodes->all.count)
        visit->visit(visit->context, &visit->nodes->all.items[index]);
    else if (!visit->may_be_unknown)
        fail_at(visit->nodes->site->importer->error, visit->where,
                "no file describes the node %s; import its NodeName line or `scontrol show node` too", host);
}

/* With no feature, all nodes. */
static void visit_with_feature(const struct node_walk *visit, const char *feature)
{
    const struct hardware *last = NULL;
    bool has_it = false;
    for (size_t i = 0; i < visit->nodes->all.count; i++) {
        struct site_node *node = &visit->nodes->all.items[i];
        if (node->hardware != last)
            has_it = !feature || list_has(node->hardware->features, slice_of(feature));
        last = node->hardware;
        if (has_it)
            visit->visit(visit->context, node);
    }
    site_count_hosts(visit->nodes->site, visit->nodes->all.count, visit->where);
}

static const struct value *node_set_named(const struct slurm_site *site, struct slice name)
{
    for (size_t i = 0; i < site->records[RECORD_NODE_SET].count; i++)
        if (slice_equals(name, record_text(&site->records[RECORD_NODE_SET].items[i], "NodeSet")))
            return &site->records[RECORD_NODE_SET].items[i];
    return NULL;
}

void site_nodes_visit(struct site_nodes *nodes, struct slice list, struct where where, node_visitor *visit,
                      void *context)
{
    struct node_walk each = {nodes, where, visit, context, false};
    for (struct slice item; !import_failed(nodes->site->importer) && host_list_next(&list, &item);) {
        const struct value *set = node_set_named(nodes->site, item), *feature = record_field(set, "Feature");
        const struct slice hosts = set ? slice_of(record_text(set, "Nodes")) : item;
        if (feature)
            visit_with_feature(&each, feature->text);
        if (slice_is_word(hosts, "all"))
            visit_with_feature(&each, NULL);
        else
            host_list_visit(nodes->site, hosts, where, visit_named, &each);
    }
}

struct gres_line {
    struct importer *importer;
    const struct value *record;
    const char *model;
    bool names_nodes;
};

static void apply_gres(void *context, struct site_node *node)
{
    const struct gres_line *line = context;
    if (line->names_nodes && !node->hardware->size[SIM_GPU])
        import_note(line->importer, NOTE_WARNING, line->record->where,
                    "gres.conf gives GPUs to nodes whose NodeName line has no Gres, so Slurm does not schedule them");
    if (line->model[0] && !node->gres_model)
        node->gres_model = line->model;
}

static int by_node_count(const void *left, const void *right)
{
    const struct value *a = left, *b = right;
    const int order = strverscmp(record_text(a, "TotalNodes"), record_text(b, "TotalNodes"));
    return order ? order : (a->where.line > b->where.line) - (a->where.line < b->where.line);
}

/* `scontrol show partition` alone has only totals. The smallest partition of a node says most about it. */
static void derive_nodes(struct slurm_site *site)
{
    struct importer *importer = site->importer;
    const size_t count = site->records[RECORD_PARTITION].count;
    struct value *partitions =
        arena_copy(&importer->arena, site->records[RECORD_PARTITION].items, count, sizeof *partitions);
    if (!import_allocated(importer, partitions))
        return;
    qsort(partitions, count, sizeof *partitions, by_node_count);
    for (const struct value *record = partitions; record < partitions + count; record++) {
        const int64_t nodes = count_in(site, record, "TotalNodes", 0);
        struct tres total = {0}, item;
        for (struct slice rest = slice_of(record_text(record, "TRES")), text; slice_next(&rest, ',', &text);)
            if (tres_parse(import_printf(importer, "%.*s", SLICE_ARGUMENTS(text)), &item))
                for (int kind = 0; kind < SIM_BASIC_RESOURCES; kind++)
                    total.of[kind] = item.of[kind] == SIM_UNLIMITED ? total.of[kind] : item.of[kind];
        if (!nodes)
            continue;
        const char *line = import_printf(
            importer, "IsListing=yes NodeName=%s CPUs=%" PRId64 " RealMemory=%" PRId64 " Gres=gpu:%" PRId64,
            record_text(record, "Nodes"), count_in(site, record, "TotalCPUs", 0) / nodes, total.of[SIM_MEMORY] / nodes,
            total.of[SIM_GPU] / SIM_WHOLE / nodes);
        site_fields(site, slice_of(line), record->where);
        site_add_record(site, RECORD_NODES, record->where);
        import_note(importer, NOTE_ASSUMED, record->where,
                    "a partition's nodes are equal parts of its totals; `scontrol show node` tells");
    }
}

void site_nodes_read(struct site_nodes *nodes)
{
    struct slurm_site *site = nodes->site;
    if (!site->records[RECORD_NODES].count)
        derive_nodes(site);
    for (size_t i = 0; i < site->records[RECORD_NODES].count && !import_failed(site->importer); i++) {
        const struct value *record = &site->records[RECORD_NODES].items[i];
        struct definition definition = {nodes, read_hardware(site, record), false};
        const size_t first = nodes->all.count;
        host_list_visit(site, slice_of(record_text(record, "NodeName")), record->where, define_node, &definition);
        if (definition.hardware && !definition.names_known_nodes) {
            definition.hardware->first_node = (uint32_t)first;
            definition.hardware->node_count = (uint32_t)(nodes->all.count - first);
        }
    }
    for (size_t i = 0; i < site->records[RECORD_GRES].count && !import_failed(site->importer); i++) {
        const struct value *record = &site->records[RECORD_GRES].items[i], *hosts = record_field(record, "NodeName");
        struct gres_line line = {site->importer, record, record_text(record, "Type"), hosts};
        struct node_walk each = {nodes, record->where, apply_gres, &line, true};
        if (!same_word(record_text(record, "Name"), "gpu"))
            continue;
        if (hosts)
            host_list_visit(site, slice_of(hosts->text), hosts->where, visit_named, &each);
        else
            visit_with_feature(&each, NULL);
    }
}

void site_nodes_free(struct site_nodes *nodes)
{
    names_free(&nodes->names);
    VECTOR_FREE(nodes->all);
}
