#include "export/export.h"

#include "base/words.h"
#include "export/targets.h"

bool export_variant(const char *target, const struct variant *variant, struct exported *out, struct error *error)
{
    static const struct {
        const char *name;
        void (*write)(struct exporter *);
    } TARGETS[] = {{"hyperpod", export_hyperpod}, {"kueue", export_kueue}, {"slurm", export_slurm}};
    size_t chosen = 0;
    while (chosen < COUNT_OF(TARGETS) && !same_word(TARGETS[chosen].name, target))
        chosen++;
    if (chosen == COUNT_OF(TARGETS))
        return error_input(error, "cannot export to \"%s\"; the formats are hyperpod, kueue and slurm", target);
    struct exporter exporter = {.variant = variant, .out = out};
    TARGETS[chosen].write(&exporter);
    names_free(&exporter.taken);
    names_free(&exporter.own_names);
    names_free(&exporter.used_names);
    VECTOR_FREE(exporter.new_names);
    VECTOR_FREE(exporter.carried);
    return !(exporter.failed || out->joined.failed || out->notes.failed) || error_no_memory(error);
}

void exported_free(struct exported *exported)
{
    for (size_t i = 0; i < exported->files.count; i++)
        text_free(&exported->files.items[i].content);
    VECTOR_FREE(exported->files);
    text_free(&exported->joined);
    text_free(&exported->notes);
    arena_free(&exported->arena);
}
