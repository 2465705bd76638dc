#include "study/shard.h"

#include "study/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

static json_t *list_variants(const struct run_plan *plan)
{
    json_t *names = json_array();
    for (uint32_t i = 0; names && i < plan->named_count; i++) {
        if (json_array_append_new(names, json_string(plan->compared.variants[i].name)) != 0) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

static json_t *list_outputs(struct outputs outputs)
{
    json_t *names = json_array();
    for (unsigned output = 0; names && output < OUTPUT_COUNT; output++) {
        if (outputs_have(outputs, output) && json_array_append_new(names, json_string(output_name(output))) != 0) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

bool shard_stage_label(const struct study *study, struct folder *folder, struct error *error)
{
    json_t *root = json_pack("{s:i,s:I,s:I,s:I,s:o,s:b,s:o}", "format", SHARD_FORMAT, "study",
                             (json_int_t)study->share.identity, "shard", (json_int_t)study->share.index, "shards",
                             (json_int_t)study->share.count, "reports", list_outputs(study->request.outputs),
                             "every_run", study->request.outputs.every_run, "variants", list_variants(&study->plan));
    if (!root)
        return error_no_memory(error);
    FILE *file = folder_begin_file(folder, SHARD_FILE, error);
    const bool staged =
        file && folder_end_file(folder, SHARD_FILE, file,
                                json_dumpf(root, file, JSON_INDENT(2)) == 0 && fputc('\n', file) != EOF, error);
    json_decref(root);
    return staged;
}

static uint32_t bit_of_output(const char *name)
{
    for (unsigned output = 0; name && output < OUTPUT_COUNT; output++)
        if (strcmp(output_name(output), name) == 0)
            return 1U << output;
    return 0;
}

/* Format 1 has a bit for each, and later formats a list of names. */
static uint32_t unpack_outputs(json_t *reports)
{
    uint32_t chosen = 0;
    for (int i = 0; i < FORMAT1_OUTPUTS; i++)
        chosen |= json_integer_value(reports) >> i & 1 ? bit_of_output(FORMAT1_OUTPUT_NAMES[i]) : 0;
    for (size_t i = 0; i < json_array_size(reports); i++)
        chosen |= bit_of_output(json_string_value(json_array_get(reports, i)));
    return chosen;
}

static bool unpack_label(json_t *root, struct arena *arena, struct shard_label *out)
{
    json_int_t identity, index, count;
    int format = 1, every_run;
    json_t *reports, *variants;
    if (json_unpack(root, "{s?i,s:I,s:I,s:I,s:o,s:b,s:o}", "format", &format, "study", &identity, "shard", &index,
                    "shards", &count, "reports", &reports, "every_run", &every_run, "variants", &variants) != 0 ||
        format < 1 || index < 0 || index >= count || count > UINT32_MAX)
        return false;
    const size_t name_count = json_array_size(variants);
    const char **names = arena_array(arena, name_count, sizeof *names);
    *out = (struct shard_label){.format = format,
                                .share = {(uint32_t)identity, (uint32_t)index, (uint32_t)count},
                                .outputs = {unpack_outputs(reports), every_run},
                                .variants = {names, name_count}};
    for (size_t i = 0; names && i < name_count; i++) {
        const char *name = json_string_value(json_array_get(variants, i));
        names[i] = name ? arena_string(arena, name) : NULL;
        if (!names[i])
            return false;
    }
    return names;
}

static bool check_files(int directory, const char *path, struct error *error)
{
    struct manifest manifest = {0};
    bool sound = manifest_read(&manifest, directory, path, error);
    if (sound && !manifest_find(&manifest, SHARD_FILE))
        sound = error_input(error, "%s: holds no finished shard; run it with --shard I/N", path);
    for (size_t i = 0; sound && i < manifest.entries.count; i++)
        if (manifest_entry_state(&manifest.entries.items[i], directory) != FILE_AS_WRITTEN)
            sound = error_input(error, "%s/%s: missing or changed since the shard was run; run it again", path,
                                manifest.entries.items[i].name);
    manifest_free(&manifest);
    return sound;
}

static bool read_label(int directory, const char *path, struct arena *arena, struct shard_label *out,
                       struct error *error)
{
    const int file = openat(directory, SHARD_FILE, O_RDONLY | O_CLOEXEC);
    json_t *root = file < 0 ? NULL : json_loadfd(file, 0, NULL);
    const bool read = root && unpack_label(root, arena, out);
    json_decref(root);
    if (file >= 0)
        close(file);
    if (!read)
        return error_input(error, "%s/%s: cannot be read; run the shard again", path, SHARD_FILE);
    return out->format <= SHARD_FORMAT || error_input(error,
                                                      "%s: a shard of format %d, and this version knows formats up to "
                                                      "%d; merge it with the version that ran it",
                                                      path, out->format, SHARD_FORMAT);
}

bool shard_read_label(const char *path, struct arena *arena, struct shard_label *out, struct error *error)
{
    const int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return error_input(error, "%s: cannot open the shard: %s", path, strerror(errno));
    const bool read = check_files(directory, path, error) && read_label(directory, path, arena, out, error);
    close(directory);
    return read;
}

bool shard_check_folder(const struct study *study, const struct folder *folder, bool *is_finished, struct error *error)
{
    struct arena arena = {0};
    struct shard_label held = {0};
    struct error no_shard;
    const bool is_of_this_study =
        shard_read_label(folder_path(folder), &arena, &held, &no_shard) && held.share.identity == study->share.identity;
    arena_free(&arena);
    *is_finished =
        is_of_this_study && held.share.index == study->share.index && held.share.count == study->request.shard_count;
    /* Shards of a different split are of no use to this one. */
    const bool is_needed = !study->request.shard_count || held.share.count == study->request.shard_count;
    if (is_of_this_study && is_needed && !*is_finished)
        return error_input(error, "%s: holds shard %u/%u of this study; give each shard, and the merge, its own folder",
                           folder_path(folder), held.share.index, held.share.count);
    return true;
}
