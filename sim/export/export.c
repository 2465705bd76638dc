#include "export/export.h"

#include "base/words.h"
#include "export/targets.h"

enum { LONGEST_LIST = 300 };

bool export_refuse_target(const char *target, struct error *error)
{
    return error_input(error, "cannot export to \"%s\"; the formats are hyperpod, kueue and slurm", target);
}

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
        return export_refuse_target(target, error);
    struct exporter exporter = {.variant = variant, .out = out};
    const struct setting *lost = section_setting(export_section(&exporter, "scenario", NULL), "not_imported");
    /* A note has a bounded length. */
    for (struct slice rest = slice_of(lost ? lost->text : ""); lost && rest.length;) {
        struct text names = {0};
        for (struct slice name; names.bytes.count < LONGEST_LIST && slice_next(&rest, ',', &name);)
            text_printf(&names, "%s%.*s", names.bytes.count ? ", " : "", SLICE_ARGUMENTS(name));
        export_note(&exporter, "not kept", lost->where,
                    "the import left out %s; this export lacks them, and --onto would keep them",
                    export_keep(&exporter, &names));
    }
    TARGETS[chosen].write(&exporter);
    exporter_free(&exporter);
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
