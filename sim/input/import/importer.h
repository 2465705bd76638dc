/* What the readers of all systems share while one import runs.
 *
 * A failure is kept in *error, the first one only, and every function here stays safe to call. So a reader takes what
 * it needs without checking each step. */
#ifndef INPUT_IMPORT_IMPORTER_H
#define INPUT_IMPORT_IMPORTER_H

#include "input/document/document.h"
#include "input/import/import.h"
#include "input/import/outline.h"
#include "model/amounts.h"

#define UNDEFINED_QOS "a QOS that no file defines has no priority and no limits; `sacctmgr -P show qos` tells"

enum note_kind { NOTE_QUESTION, NOTE_WARNING, NOTE_ASSUMED, NOTE_NOT_MODELLED, NOTE_KINDS };

struct note {
    enum note_kind kind;
    struct where where;
    const char *text;
};

struct imported_type {
    struct instance_type type;
    struct where where; /* of its first mention */
    bool sized;         /* by the catalogue, a file or an answer */
    bool in_catalogue;
    bool is_listed;                            /* by some team or cohort */
    struct sim_amounts quotas;                 /* of all teams and cohorts together */
    int64_t largest_node[SIM_BASIC_RESOURCES]; /* among Kubernetes' Nodes */
    bool is_flavor;
    struct imported_type *machine; /* of a flavor: the type that it has its size from, or NULL */
    bool needs_no_nodes;           /* of its own, since it shares those of other types */
    const char *features;          /* for nodes that are proposed to hold its quotas; or NULL */
    bool is_spot;                  /* likewise */
};

struct importer {
    const struct import_request *request;
    struct imported *out;
    struct error *error;
    struct arena arena;
    struct outline outline;
    struct outline carried; /* what an export left in comments; see marks.h */
    struct names note_texts, type_names;
    VECTOR(struct note) notes;
    VECTOR(struct imported_type *) types;
    struct imported_type discarded; /* stands in for a type that could not be made */
    struct text priority_classes;
    struct trace *trace; /* NULL if no file is one */
    const char *trace_path;
    int64_t trace_processors;  /* the machine's size by an SWF header, or 0 */
    struct names corrections;  /* the keys job.* that were written */
    struct names team_aliases; /* the names in local_queues */
    struct names not_kept;
    bool jobs_are_workloads;
    bool jobs_are_slurms; /* from sacct, squeue or scontrol */
    bool starts_from_queue;
    bool has_quotas, has_slurm, has_questions;
};

static inline bool import_failed(const struct importer *importer)
{
    return importer->error->kind != ERROR_NONE;
}

/* Notes that memory ran out unless `ok`, which it returns. */
static inline bool import_allocated(struct importer *importer, bool ok)
{
    if (!ok && !import_failed(importer))
        error_no_memory(importer->error);
    return ok;
}

/* Texts that last as long as the import; "" when out of memory. The second frees `text`. */
const char *import_printf(struct importer *importer, const char *format, ...) PRINTF_LIKE(2);
const char *import_keep(struct importer *importer, struct text *text);

/* Each is shown once, however often it is made. */
void import_note(struct importer *importer, enum note_kind kind, struct where where, const char *format, ...)
    PRINTF_LIKE(4);

/* Names a setting of the files that the scenario does not keep, so that an export can warn of its loss. */
void import_not_kept(struct importer *importer, const char *setting);

/* What the user set for a path such as "instance.big.cpus", or NULL. The second asks for it if it is missing. */
const char *import_answer(const struct importer *importer, const char *path);
const char *import_ask(struct importer *importer, struct where where, const char *path, const char *placeholder,
                       const char *question);

/* The section of the scenario; `name` is "" for a kind that takes none. */
struct outline_section *import_section(struct importer *importer, const char *kind, const char *name,
                                       struct where where);

/* The first cluster to be named names the scenario. */
void import_name_cluster(struct importer *importer, const char *name, struct where where);

void import_priority_class(struct importer *importer, const char *name, int64_t weight, struct where where);

/* A nodeset's ID for any name: lower case, with hyphens for other characters. */
const char *import_nodeset_id(struct importer *importer, const char *name);

/* The same, with a number added if another nodeset has it. */
const char *import_unused_nodeset_id(struct importer *importer, const char *name);

/* The items of a list of scalars, or their member `key` if that is not NULL, with commas between. */
const char *import_join(struct importer *importer, const struct value *list, const char *key);

#endif
