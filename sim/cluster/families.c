#include "cluster/families.h"
#include "base/text.h"

#include <stdlib.h>

/* Fewer shapes are as quick to ask one by one. */
enum { FEWEST_SHAPES = 8 };

struct family_draft {
    struct task_sizes sizes;
    uint32_t shapes, number;
};

static bool can_be_resized(const struct shape *shape)
{
    const struct job_layout *layout = shape->any;
    return layout && shape->request->count && layout->task_group_count == 1 && !layout->exclusive &&
           !layout->constrained && !layout->topology.patience;
}

/* Fills `key` with all that the shapes of a family share. Room beyond the job's tasks makes no difference to it. */
static void write_key(const struct shapes *shapes, uint32_t shape, struct text *key)
{
    const struct job_layout *layout = shapes->all.items[shape].any;
    struct request request = *shapes_key(shapes, shape);
    for (int side = 0; side < SIZE_SIDES; side++)
        request.each[SIZE_RESOURCES[side]] = request.total[SIZE_RESOURCES[side]] = 0;
    text_clear(key);
    text_append(key, (const char *)&request, sizeof request);
    text_append(key, layout->distinct ? "d" : "s", 1);
    for (const struct eligible_group *own = layout->eligible; own < layout->eligible + layout->eligible_count; own++) {
        const uint32_t group[] = {own->group, own->room < layout->tasks ? own->room : layout->tasks};
        text_append(key, (const char *)group, sizeof group);
    }
}

/* Leaves in each shape's `family` 1 + its index in `drafts`. */
static bool draft_families(struct shapes *shapes, struct family_draft *drafts)
{
    struct names keys = {0};
    struct text key = {0};
    bool kept = true;
    for (uint32_t i = 0; kept && i < shapes->all.count; i++) {
        struct shape *shape = &shapes->all.items[i];
        if (!can_be_resized(shape))
            continue;
        write_key(shapes, i, &key);
        const uint32_t index = key.failed ? NO_NAME : names_intern(&keys, key.bytes.items, key.bytes.count);
        kept = index != NO_NAME;
        if (!kept)
            break;
        const struct task_size size = task_size_of(shape->any);
        if (!drafts[index].shapes++)
            drafts[index].sizes = (struct task_sizes){size, size};
        task_sizes_include(&drafts[index].sizes, size);
        shape->family = index + 1;
    }
    names_free(&keys);
    text_free(&key);
    return kept;
}

void families_form(struct shapes *shapes)
{
    if (shapes->all.count < FEWEST_SHAPES)
        return;
    struct family_draft *drafts = calloc(shapes->all.count, sizeof *drafts);
    bool kept = drafts && draft_families(shapes, drafts);
    for (struct shape *shape = shapes->all.items; shape < shapes->all.items + shapes->all.count; shape++) {
        struct family_draft *draft = kept && shape->family ? &drafts[shape->family - 1] : NULL;
        if (draft && !draft->number && draft->shapes >= FEWEST_SHAPES) {
            kept = VECTOR_PUSH(shapes->families, draft->sizes);
            draft->number = kept ? (uint32_t)shapes->families.count : 0;
        }
        shape->family = draft ? draft->number : 0;
    }
    shapes->cluster->out_of_memory |= !kept;
    free(drafts);
}
