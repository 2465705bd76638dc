/* JSON, YAML and slurm.conf as editors, shells and Windows save them. */
#include "input/import/import.h"
#include "tests/input/import/imported.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

TestSuite(import_saved, .fini = forget_import, .timeout = 600);

#define JSON(count)                                                                                                    \
    "{\n  \"ComputeQuotaTarget\": {\"TeamName\": \"007\"},\n  \"ComputeQuotaConfig\": {\"ComputeQuotaResources\": "    \
    "[\n    {\"InstanceType\": \"ml.p5.48xlarge\", \"Count\": " count "}]}\n}\n"
#define YAML(cpus, memory)                                                                                             \
    "apiVersion: kueue.x-k8s.io/v1beta2\nkind: ClusterQueue\nmetadata:\n  name: 6214e9\nspec:\n  resourceGroups:\n  "  \
    "- flavors:\n"                                                                                                     \
    "    - name: small\n      resources:\n      - {name: cpu, nominalQuota: " cpus                                     \
    "}\n      - {name: memory, nominalQuota: " memory "}\n"
#define CLEAN_FILES                                                                                                    \
    TEXTS(JSON("66"), YAML("66", "16Gi"), "ClusterName=a\nNodeName=n[1-2] CPUs=4 RealMemory=1024\n",                   \
          "Account|User|Share\n007||3\n", "name,cpus\na,8\n")

static const char *import_bytes(const struct text *bytes)
{
    return import_paths(TEXTS(scratch_bytes("f1", text_string(bytes), bytes->bytes.count)));
}

struct way {
    const char *mark, *line_end;
    int width, low_byte; /* of a character */
};

Test(import_saved, marks_encodings_and_line_ends_change_nothing)
{
    static const struct way WAYS[] = {
        {"\xef\xbb\xbf", "\n", 1, 0}, {"", "\r\n", 1, 0},         {"", "\r", 1, 0},
        {"\n\n", " \n\n", 1, 0},      {"\xff\xfe", "\r\n", 2, 0}, {"\xfe\xff", "\n", 2, 1}};
    for (const char *const *file = CLEAN_FILES; *file; file++) {
        const char *clean = import_texts(TEXTS(*file));
        for (const struct way *way = WAYS; way < WAYS + COUNT_OF(WAYS); way++) {
            struct text plain = {0}, saved = {0};
            for (const char *c = *file; *c; c++)
                text_append(&plain, *c == '\n' ? way->line_end : c, *c == '\n' ? strlen(way->line_end) : 1);
            text_printf(&saved, "%s", way->mark);
            for (size_t i = 0; i < plain.bytes.count; i++) {
                char unit[2] = {0};
                unit[way->low_byte] = plain.bytes.items[i];
                text_append(&saved, unit, (size_t)way->width);
            }
            cr_expect_str_eq(import_bytes(&saved), clean, "way %td of %s", way - WAYS, *file);
            text_free(&plain);
            text_free(&saved);
        }
    }
}

Test(import_saved, other_spellings_give_the_clean_result)
{
    const char *json = import_texts(TEXTS(JSON("66")));
    cr_expect_str_eq(imported_variant()->hierarchy.teams[0].holder.name, "007");
    for (const char *const *file = TEXTS(JSON("66.0"), JSON("\"66\""), "\t[" JSON("6.6e1") "]", JSON("66") JSON("66"),
                                         "compute_quota_target: {team_name: 007}\ncomputeQuotaConfig:\n  "
                                         "ComputeQuotaResources:\n  - {InstanceType: ml.p5.48xlarge, COUNT: 66}\n");
         *file; file++)
        cr_expect_str_eq(import_texts(TEXTS(*file)), json, "%s", *file);
    const char *yaml = import_texts(TEXTS(YAML("66", "16Gi")));
    cr_expect_str_eq(imported_variant()->hierarchy.teams[0].holder.name, "6214e9");
    for (const char *const *file = TEXTS(YAML("66.0", "16384Mi"), YAML("'66000m'", "17179869184"),
                                         "# Our queues\n---\n" YAML("66", "\"16Gi\"") "---\n",
                                         "%YAML 1.1\n---\n" YAML("&all 66", "16Gi") "...\n");
         *file; file++)
        cr_expect_str_eq(import_texts(TEXTS(*file)), yaml, "%s", *file);
}

Test(import_saved, kubernetes_megabytes_are_decimal)
{
    import_texts(TEXTS(YAML("1", "4000M")));
    cr_expect_eq(quota_of("6214e9", "small")->nominal.of[SIM_MEMORY], 3814);
}

Test(import_saved, what_could_be_misread_is_refused)
{
    expect_import_refusal(TEXTS(JSON("\"1,000\"")), "f1:4:", "Count");
    expect_import_refusal(TEXTS(JSON("1,5")), "f1:4:", "not valid JSON");
    expect_import_refusal(TEXTS(JSON("1, \"Count\": 2")), "f1:4:", "each key once");
    expect_import_refusal(TEXTS(YAML("'1,5'", "1Gi")), "f1:10:", "quantity");
    expect_import_refusal(TEXTS(YAML("1,5", "1Gi")), "f1:10:", "comma");
    expect_import_refusal(TEXTS(YAML("1", "16GB")), "f1:11:", "quantity");
    expect_import_refusal(TEXTS(YAML("1", "1Gi") YAML("2", "1Gi")), "f1:12:", "---");
    expect_import_refusal(TEXTS("{\"ComputeQuotaTarget\":\n{"), "f1:2:", "cut short");
    expect_import_refusal(TEXTS(""), "f1:", "empty");
}

Test(import_saved, a_compressed_file_is_read_whole_or_refused)
{
    const char *clean = import_texts(TEXTS(JSON("66"))), *path = scratch_file("f1", "");
    gzFile file = gzopen(path, "wb");
    cr_assert(file && gzputs(file, JSON("66")) > 0 && gzflush(file, Z_FINISH) == Z_OK);
    const off_t length = gzoffset(file);
    cr_assert_eq(gzclose(file), Z_OK);
    cr_expect_str_eq(import_paths(TEXTS(path)), clean);
    cr_assert_eq(truncate(path, length - 4), 0);
    struct imported imported = {0};
    struct error error;
    cr_expect_not(import_files(&(struct import_request){.paths = &path, .path_count = 1}, &imported, &error));
    cr_expect(error.kind == ERROR_INPUT && strstr(error.message, "f1"), "%s", error.message);
    imported_free(&imported);
}

Test(import_saved, both_forms_of_an_accent_name_one_partition)
{
    import_texts(TEXTS("name,cpus,memory_gib,partition\na,8,32,\u00e9\nb,4,32,e\u0301\n"));
    cr_expect_eq(imported_variant()->partition_count, 1);
}

Test(import_saved, an_empty_memory_cell_is_unknown)
{
    import_texts(TEXTS("name,cpus,memory_gib\na,8,\n", "submit,runtime,cpus,memory_gib\n0,1,1,4\n"));
    expect_note("gives no memory");
    expect_key("trace", NULL, "column.memory_gib", "none");
}
