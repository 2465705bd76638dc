#include "input/import/slurm/slurm.h"

#include "input/import/carried.h"
#include "input/import/slurm/calendar.h"
#include "input/import/slurm/topology.h"
#include "input/import/slurm/unmodelled.h"

#include <string.h>

/* In the order in which they count; the listings follow. A file that includes others goes before them. */
enum slurm_file_kind {
    INCLUDING_CONF,
    CONF,
    TOPOLOGY_YAML,
    SCONTROL_CONFIG,
    SCONTROL_LISTING,
    DUMP,
    SCRIPT,
    FIRST_LISTING,
    UNKNOWN = FIRST_LISTING + NO_LISTING
};

static bool has_include(struct slice text)
{
    for (struct slice line, key, value; slice_next(&text, '\n', &line);)
        if (assignment_next(&line, ' ', &key, &value) && slice_is_word(key, "include"))
            return true;
    return false;
}

static unsigned layout_of(struct slice text)
{
    if (is_scontrol_config(text))
        return SCONTROL_CONFIG;
    if (is_scontrol_listing(text))
        return SCONTROL_LISTING;
    if (is_topology_yaml(text))
        return TOPOLOGY_YAML;
    if (is_slurm_conf(text) || is_topology_conf(text))
        return has_include(text) ? INCLUDING_CONF : CONF;
    if (is_sacctmgr_dump(text))
        return DUMP;
    return is_sacctmgr_script(text) ? SCRIPT : FIRST_LISTING + listing_of(text);
}

bool slurm_recognises(struct slice beginning)
{
    return layout_of(beginning) != UNKNOWN;
}

bool slurm_holds_only_topology(struct slice beginning)
{
    return is_topology_conf(beginning) || is_topology_yaml(beginning);
}

static void read_file(struct slurm_site *site, const struct source *file, unsigned layout)
{
    if (layout <= CONF) {
        carried_read(site->importer, file->path, file->text);
        read_slurm_conf(site, file);
        read_sacctmgr_script(site, file);
    } else if (layout == TOPOLOGY_YAML) {
        read_topology_yaml(site, file);
    } else if (layout == SCONTROL_CONFIG) {
        read_scontrol_config(site, file);
    } else if (layout == SCONTROL_LISTING) {
        read_scontrol_listing(site, file);
    } else if (layout == DUMP) {
        read_sacctmgr_dump(site, file);
    } else if (layout == SCRIPT) {
        read_sacctmgr_script(site, file);
    } else {
        read_listing(site, file);
    }
}

static void write_site(struct slurm_site *site)
{
    struct site_nodes nodes = {.site = site};
    site_write_settings(site);
    site_write_machines(&nodes);
    site_write_accounts(site);
    site_write_calendar(&nodes);
    site_check_accounting(site);
    site_list_unmodelled(site);
    site_nodes_free(&nodes);
}

void slurm_import(struct importer *importer, const struct source *files, size_t count)
{
    struct slurm_site site = {.importer = importer, .seen = {.arena = &importer->arena, .error = importer->error}};
    unsigned *layouts = arena_array(&importer->arena, count, sizeof *layouts);
    if (!import_allocated(importer, layouts))
        return;
    for (size_t i = 0; i < count; i++)
        layouts[i] = layout_of(files[i].text);
    for (unsigned layout = 0; layout < UNKNOWN; layout++)
        for (size_t i = 0; i < count && !import_failed(importer); i++)
            if (layouts[i] == layout)
                read_file(&site, &files[i], layout);
    write_site(&site);
    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        importer->has_slurm |= site.records[kind].count > 0;
        VECTOR_FREE(site.records[kind]);
    }
    VECTOR_FREE(site.fields);
    names_free(&site.read_files);
    outline_free(&site.seen);
}
