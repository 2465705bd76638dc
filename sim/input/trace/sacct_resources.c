/* What a job held, from whichever of sacct's many columns the export has. */
#include "input/trace/cells.h"
#include "input/trace/sacct_record.h"
#include "input/trace/sacct_repair.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct resources {
    struct slice nodes, cpus, memory;
    int64_t gpus, typed_gpus; /* Slurm lists the same GPUs once in all and once by type, or only one way */
};

static bool take_prefix(struct slice *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->text, prefix, length) != 0)
        return false;
    *text = (struct slice){text->text + length, text->length - length};
    return true;
}

/* sacct shortens 2048 to 2K. */
static bool count_parse(struct slice text, int64_t *out)
{
    const bool shortened = text.length && text.text[text.length - 1] == 'K';
    double number;
    if (!number_parse((struct slice){text.text, text.length - shortened}, &number) || number < 0 || number > 1e9)
        return false;
    *out = llround(shortened ? number * 1024 : number);
    return true;
}

static bool count_gpus(struct slice model, struct slice count, struct resources *out, struct text *models)
{
    int64_t gpus;
    if (!count_parse(count, &gpus))
        return false;
    *(model.length ? &out->typed_gpus : &out->gpus) += gpus;
    if (models && model.length && gpus)
        text_printf(models, "%s%.*s", models->bytes.count ? "|" : "", SLICE_ARGUMENTS(model));
    return true;
}

static bool tres_parse(struct slice list, struct resources *out, struct text *models)
{
    for (struct slice item, name; tres_next_item(&list, &item);) {
        if (!slice_next(&item, '=', &name) || !item.length)
            return false;
        if (slice_equals(name, "cpu"))
            out->cpus = item;
        else if (slice_equals(name, "mem"))
            out->memory = item;
        else if (slice_equals(name, "node"))
            out->nodes = item;
        else if (take_prefix(&name, "gres/gpu") && (!name.length || take_prefix(&name, ":")) &&
                 !count_gpus(name, item, out, models))
            return false;
    }
    return true;
}

/* gpu, gpu:2, gpu:a100 or gpu:a100:2. squeue puts gres: or gres/ in front, and may put = before the count. */
static bool gres_parse(struct slice list, struct resources *out, struct text *models)
{
    for (struct slice item, name; slice_next(&list, ',', &item);) {
        struct slice model = {0}, assigned = item;
        int64_t count;
        slice_next(&assigned, '=', &item);
        if (!take_prefix(&item, "gres:"))
            take_prefix(&item, "gres/");
        if (!slice_next(&item, ':', &name) || !slice_equals(name, "gpu"))
            continue;
        if (!count_parse(item, &count))
            slice_next(&item, ':', &model);
        if (!count_gpus(model, assigned.length ? assigned : item.length ? item : slice_of("1"), out, models))
            return false;
    }
    return true;
}

static bool detail_error(const struct sacct *sacct, enum sacct_detail detail, const char *example)
{
    const struct slice text = sacct->details[detail];
    return error_at(sacct->reading->error, sacct->reading->where, "\"%.*s\" should be like %s",
                    text.length < 100 ? (int)text.length : 100, text.text, example);
}

static struct slice counted(int64_t count, const char *unit, struct short_text *scratch)
{
    return (struct slice){scratch->text,
                          (size_t)snprintf(scratch->text, sizeof scratch->text, "%" PRId64 "%s", count, unit)};
}

void sacct_offer(struct reading *reading, enum field field, struct slice value)
{
    const struct field_option *option = &reading->options->fields[field];
    if (option->column || option->dropped)
        return;
    reading->cells[field] = value;
    reading->offered[field] = true;
}

static int64_t settle_count(struct reading *reading, enum field field, struct slice allocated, struct slice requested,
                            struct short_text *scratch)
{
    if (allocated.length || !reading->has_column[field])
        sacct_offer(reading, field, allocated.length ? allocated : requested);
    /* A job that waits may ask for a range of nodes, such as 2-4. */
    const char *dash =
        reading->cells[field].length ? memchr(reading->cells[field].text, '-', reading->cells[field].length) : NULL;
    if (dash && dash > reading->cells[field].text)
        reading->cells[field].length = (size_t)(dash - reading->cells[field].text);
    const struct slice cell = reading->cells[field];
    int64_t count = 1;
    if (cell.length && count_parse(cell, &count) && cell.text[cell.length - 1] == 'K')
        reading->cells[field] = counted(count, "", scratch);
    return count;
}

static bool memory_requested(struct sacct *sacct, int64_t nodes, int64_t cpus, struct slice *out)
{
    struct slice text = sacct->details[SACCT_MEMORY];
    if (cell_is_missing(text) || slice_equals(text, "0?"))
        return true;
    const char last = text.text[text.length - 1];
    int64_t mib;
    text.length -= last == 'c' || last == 'n';
    if (!memory_parse(text, 1, &mib) || mib > INT32_MAX)
        return detail_error(sacct, SACCT_MEMORY, "24G, 2800Mc or 64Gn");
    *out = counted(mib * (last == 'c'                                     ? cpus
                          : last == 'n' || sacct->memory_is_for_each_node ? nodes
                                                                          : 1),
                   "M", &sacct->memory);
    return true;
}

static int64_t gpus_of(const struct resources *resources)
{
    return resources->gpus ? resources->gpus : resources->typed_gpus;
}

/* The model that a job was given says nothing of what else it would take, so that binds it only when asked for. */
static void settle_models(struct sacct *sacct)
{
    struct slice *cell = &sacct->reading->cells[FIELD_GPU_MODEL];
    const bool chosen = sacct->reading->options->fields[FIELD_GPU_MODEL].column;
    if (sacct->reading->options->fields[FIELD_GPU_MODEL].dropped ||
        (chosen && (!cell->length || !memchr(cell->text, '=', cell->length))))
        return;
    if (chosen) {
        text_clear(&sacct->models);
        tres_parse(*cell, &(struct resources){0}, &sacct->models);
    }
    *cell = slice_of(text_string(&sacct->models));
}

bool sacct_fill_resources(struct sacct *sacct)
{
    struct reading *reading = sacct->reading;
    struct resources allocated = {0}, requested = {0}, gres = {0};
    text_clear(&sacct->models);
    if (!tres_parse(sacct->details[SACCT_ALLOCATED], &allocated, NULL))
        return detail_error(sacct, SACCT_ALLOCATED, "cpu=8,gres/gpu=2,mem=24G,node=1");
    if (!tres_parse(sacct->details[SACCT_REQUESTED], &requested, &sacct->models))
        return detail_error(sacct, SACCT_REQUESTED, "cpu=8,gres/gpu=2,mem=24G,node=1");
    if (!gres_parse(sacct->details[SACCT_GRES], &gres, sacct->models.bytes.count ? NULL : &sacct->models))
        return detail_error(sacct, SACCT_GRES, "gpu:2 or gpu:a100:2");
    const int64_t nodes = settle_count(reading, FIELD_NODES, allocated.nodes, requested.nodes, &sacct->nodes);
    const int64_t cpus = settle_count(reading, FIELD_TOTAL_CPUS, allocated.cpus, requested.cpus, &sacct->cpus);
    struct slice memory = allocated.memory.length ? allocated.memory : requested.memory;
    if (!memory.length && !memory_requested(sacct, nodes, cpus, &memory))
        return false;
    sacct_offer(reading, FIELD_TOTAL_MEMORY, memory);
    int64_t gpus = gpus_of(&allocated) ? gpus_of(&allocated) : gpus_of(&requested);
    if (!gpus && __builtin_mul_overflow(gpus_of(&gres), sacct->gres_is_total ? 1 : nodes, &gpus))
        return detail_error(sacct, SACCT_GRES, "gpu:2 or gpu:a100:2");
    sacct_offer(reading, FIELD_TOTAL_GPUS, gpus ? counted(gpus, "", &sacct->gpus) : (struct slice){0});
    settle_models(sacct);
    return !sacct->models.failed || error_no_memory(reading->error);
}
