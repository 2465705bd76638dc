/* What the parts of the Slurm import share. Files of every layout first become records of keys and values; those
 * then become settings, machines and accounts. */
#ifndef INPUT_IMPORT_SLURM_SITE_H
#define INPUT_IMPORT_SLURM_SITE_H

#include "input/import/slurm/spelling.h"
#include "input/import/sources.h"

enum record_kind {
    RECORD_SETTINGS,
    RECORD_NODES,
    RECORD_GRES,
    RECORD_NODE_SET,
    RECORD_NODE_STATE, /* nodes that are down or drained now */
    RECORD_PARTITION,
    RECORD_ASSOCIATION, /* Account, and perhaps User, Parent and Cluster */
    RECORD_QOS,
    RECORD_RESERVATION,      /* as scontrol shows one that is not over */
    RECORD_PAST_RESERVATION, /* as sacctmgr lists each occurrence that has begun */
    RECORD_NODE_EVENT,
    RECORD_TOPOLOGY, /* see topology.h */
    RECORD_KINDS
};

struct slurm_site {
    struct importer *importer;
    VECTOR(struct value) records[RECORD_KINDS]; /* maps, from the fuller kinds of file first */
    VECTOR(struct value) fields;                /* of the record being read */
    const struct value *node_defaults, *partition_defaults;
    struct names read_files;   /* real paths */
    struct names setting_keys; /* in lower case, of the file being read; they name the last records of settings */
    struct outline seen;       /* each key as the first file gave it, defaults too */
    const struct outline_section *owner; /* whose record is being written */
    struct outline_section *default_partition;
    VECTOR(struct unmodelled_setting) unmodelled;
    struct names unmodelled_keys, unmodelled_owners;
    size_t hosts_listed;
    bool has_default_qos; /* some association sets one that is not normal */
};

/* Adds a field to the record being read, in place of one with the same key. */
void site_field(struct slurm_site *site, struct slice key, struct slice text, struct where where);

/* The same for each Key=Value of a line. */
void site_fields(struct slurm_site *site, struct slice line, struct where where);

/* Ends the record, and returns it as a map that lasts as long as the import; NULL after a failure. */
const struct value *site_end_record(struct slurm_site *site, struct where where);
void site_add_record(struct slurm_site *site, enum record_kind kind, struct where where);

/* The field of the first of these names, with commas between, that the record sets; or NULL, or "". */
const struct value *record_field(const struct value *record, const char *names);
const char *record_text(const struct value *record, const char *names);

/* The first field of those names in any record of settings; NULL if none sets it. */
const struct value *site_setting(const struct slurm_site *site, const char *names);

const char *site_lower_case(struct slurm_site *site, const char *text);

/* Takes the next line, trimmed. Unlike slice_next, it gives empty lines too, so that lines can be counted. */
bool line_next(struct slice *text, struct slice *line);

/* Whether a list with commas has that very name, with the same case and hyphens. */
bool list_has(const char *list, struct slice name);

/* Whether the text is none of Slurm's ways to say that nothing is set. */
bool is_set(const char *text);

/* Takes the next `key=value` off a line, without its quotes. A word with no `=` has an empty value. */
bool assignment_next(struct slice *line, char separator, struct slice *key, struct slice *value);

/* The layouts. Each recogniser takes a file's beginning. */
bool is_slurm_conf(struct slice text);
bool is_scontrol_config(struct slice text);
bool is_scontrol_listing(struct slice text);
bool is_sacctmgr_dump(struct slice text);
bool is_sacctmgr_script(struct slice text);
void read_slurm_conf(struct slurm_site *site, const struct source *file);
void read_scontrol_config(struct slurm_site *site, const struct source *file);
void read_scontrol_listing(struct slurm_site *site, const struct source *file);
void read_sacctmgr_dump(struct slurm_site *site, const struct source *file);
void read_sacctmgr_script(struct slurm_site *site, const struct source *file);

/* Tables, in the order in which they count. */
enum listing {
    LISTING_PARSABLE,
    LISTING_FIXED,
    LISTING_SHARES,
    LISTING_SINFO,
    LISTING_WEIGHTS,
    LISTING_REASONS,
    LISTING_RESERVATIONS,
    LISTING_EVENTS,
    LISTING_JOBS,
    NO_LISTING
};
enum listing listing_of(struct slice text);
void read_listing(struct slurm_site *site, const struct source *file);

/* Writes the record's fields that the scenario has keys for, each with `prefix` in front, and notes those that affect
 * scheduling and are not modelled. */
void site_write_keys(struct slurm_site *site, const struct value *record, struct outline_section *section,
                     const char *prefix);

/* The value as the scenario writes it, the same for each of Slurm's spellings; "" if nothing is set. */
const char *site_translate(struct slurm_site *site, const struct spelling *spelling, const struct value *field);

/* The section of a QOS, added with a note if no record defines it. */
struct outline_section *site_qos(struct slurm_site *site, const char *name, struct where where);

void site_write_settings(struct slurm_site *site);
void site_write_accounts(struct slurm_site *site);

/* Warns if the nodes have GPUs and the accounting that the trace is from records none. */
void site_check_accounting(struct slurm_site *site);

#endif
