#include "study/outputs.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *name, *file;
} final_outputs[OUTPUT_COUNT] = {
    [OUTPUT_COMPARISON] = {"comparison", "comparison.csv"},    [OUTPUT_GOALS] = {"goals", "goals.csv"},
    [OUTPUT_VARIANTS] = {"variants", "variants.csv"},          [OUTPUT_PAGE] = {"html", "report.html"},
    [OUTPUT_SCENARIO] = {"resolved", "scenario.resolved.ini"}, [OUTPUT_GROUPS] = {"groups", "groups.csv"},
};

const char *output_name(unsigned output)
{
    return final_outputs[output].name ? final_outputs[output].name : report_info(output)->name;
}

struct file_name output_file(unsigned output)
{
    struct file_name file;
    if (final_outputs[output].file)
        snprintf(file.text, sizeof file.text, "%s", final_outputs[output].file);
    else
        snprintf(file.text, sizeof file.text, "%s.csv", output_name(output));
    return file;
}

static uint32_t outputs_named(struct slice word)
{
    for (unsigned output = 0; output < OUTPUT_COUNT; output++) {
        struct file_name stem = output_file(output);
        const bool is_file = slice_is_word(word, stem.text);
        stem.text[strcspn(stem.text, ".")] = '\0';
        if (is_file || slice_is_word(word, stem.text) || slice_is_word(word, output_name(output)))
            return 1U << output;
    }
    return slice_is_word(word, "all") ? ALL_OUTPUTS : 0;
}

static bool refuse_name(struct slice word, struct error *error)
{
    struct text names = {0};
    for (unsigned output = 0; output < OUTPUT_COUNT; output++)
        text_printf(&names, "%s, ", output_name(output));
    error_input(error, "there is no report \"%.*s\"; choose from %sor all", SLICE_ARGUMENTS(word), text_string(&names));
    text_free(&names);
    return false;
}

bool outputs_parse(const char *list, struct outputs *outputs, struct error *error)
{
    struct slice rest = slice_of(list ? list : "all");
    outputs->chosen = 0;
    for (struct slice word; slice_next(&rest, ',', &word);) {
        if (!outputs_named(word))
            return refuse_name(word, error);
        outputs->chosen |= outputs_named(word);
    }
    return outputs->chosen || refuse_name(slice_of(""), error);
}

struct outputs outputs_of_run(struct outputs outputs, bool leading)
{
    if (leading)
        return outputs;
    outputs.chosen &= ~(1U << OUTPUT_PAGE);
    for (unsigned report = 0; report < REPORT_COUNT; report++)
        if (report_info(report)->per_job && !outputs.every_run)
            outputs.chosen &= ~(1U << report);
    return outputs;
}

unsigned outputs_details(struct outputs outputs)
{
    unsigned details = outputs_have(outputs, OUTPUT_PAGE) ? CHART_DETAILS : 0;
    if (outputs_have(outputs, OUTPUT_COMPARISON))
        details |= measure_details(MEASURE_RECLAIM_WAIT_MAX);
    for (unsigned report = 0; report < REPORT_COUNT; report++)
        if (outputs_have(outputs, report))
            details |= report_info(report)->details;
    return details;
}
