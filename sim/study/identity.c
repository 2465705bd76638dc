#include "study/identity.h"

#include "simcluster/simcluster.h"
#include "study/journal.h"
#include "study/manifest.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <zlib.h>

static uint32_t add_bytes(uint32_t sum, const void *bytes, size_t length)
{
    return length ? (uint32_t)crc32_z(sum, bytes, length) : sum;
}

#define ADD_VECTOR(sum, vector) add_bytes(sum, (vector).items, (vector).count * sizeof *(vector).items)

static uint32_t add_text(uint32_t sum, const char *text)
{
    return text ? add_bytes(sum, text, strlen(text) + 1) : sum;
}

static uint32_t add_names(uint32_t sum, const struct names *names)
{
    for (size_t i = 0; i < names->texts.count; i++)
        sum = add_text(sum, names->texts.items[i]);
    return sum;
}

uint32_t identity_begin(struct outputs outputs)
{
    const uint32_t layout[] = {SHARD_FORMAT, OUTPUT_COUNT, MEASURE_COUNT, outputs.chosen, outputs.every_run};
    uint32_t sum = add_bytes(add_text(0, SIMCLUSTER_VERSION), layout, sizeof layout);
    for (enum report report = 0; report < REPORT_COUNT; report++)
        sum = add_text(sum, report_columns(report));
    return sum;
}

uint32_t identity_add_measured(uint32_t sum, const struct summary_request *request)
{
    const uint32_t wanted[] = {request->named_kinds & ~(1U << GROUP_TEAM), request->details};
    sum = add_bytes(sum, wanted, sizeof wanted);
    sum = add_bytes(sum, request->start_limits.of, request->start_limits.count * sizeof(sim_time));
    return add_bytes(sum, request->size_ranges, request->size_range_count * sizeof(struct size_range));
}

static bool is_path(const struct section *section, const struct setting *setting)
{
    return (strcmp(section->kind, "trace") == 0 && strcmp(setting->name, "file") == 0) ||
           (strcmp(section->kind, "scenario") == 0 && strcmp(setting->name, "include") == 0);
}

uint32_t identity_add_variant(uint32_t sum, const struct variant *variant)
{
    sum = add_text(add_text(sum, variant->scenario_name), variant->name);
    for (uint32_t i = 0; i < variant->settings.section_count; i++) {
        const struct section *section = &variant->settings.sections[i];
        sum = add_text(add_text(sum, section->kind), section->name);
        for (uint32_t j = 0; j < section->setting_count; j++)
            if (!is_path(section, &section->settings[j]))
                sum = add_text(add_text(sum, section->settings[j].name), section->settings[j].text);
    }
    return sum;
}

uint32_t identity_add_goals(uint32_t sum, struct goals goals)
{
    for (const struct goal *goal = goals.items; goal < goals.items + goals.count; goal++) {
        const double bound[] = {goal->bound, goal->metric.higher_is_better};
        sum = add_bytes(add_text(sum, goal->metric.path), bound, sizeof bound);
    }
    return sum;
}

uint32_t identity_add_trace(uint32_t sum, const struct trace *trace)
{
    sum = ADD_VECTOR(ADD_VECTOR(ADD_VECTOR(sum, trace->jobs), trace->id_text), trace->dependencies);
    for (uint32_t i = 0; i < trace->requests.texts.count; i++)
        sum = add_bytes(sum, trace_request(trace, i), sizeof(struct request));
    sum = add_names(add_names(add_names(sum, &trace->teams), &trace->users), &trace->words);
    const int64_t rest[] = {(int64_t)trace_skipped_rows(trace), trace->running_at_start, trace->epoch};
    return add_bytes(sum, rest, sizeof rest);
}

uint32_t identity_add_plugin(uint32_t sum, const struct sim_policy *policy)
{
    Dl_info object;
    struct fingerprint fingerprint = {0};
    const void *code; /* the table is a copy, but its hooks are in the plug-in */
    memcpy(&code, policy->create ? (const void *)&policy->create : (const void *)&policy->priority, sizeof code);
    char *file = dladdr(code, &object) ? realpath(object.dli_fname, NULL) : NULL;
    if (file && fingerprint_take(AT_FDCWD, file, &fingerprint))
        sum = add_bytes(sum, &fingerprint, sizeof fingerprint);
    free(file);
    return add_text(sum, policy->name);
}
