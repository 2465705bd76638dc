#include "study/publish.h"

#include "study/shard.h"

static bool is_written(const struct study *study, enum study_output output)
{
    if (study->request.shard_count)
        return output == OUTPUT_SCENARIO;
    return outputs_have(study->request.outputs, output) && (output != OUTPUT_GOALS || study->goals.count) &&
           (output != OUTPUT_VARIANTS || study->plan.point_count);
}

bool publish_claim(const struct study *study, struct folder *folder, struct error *error)
{
    for (enum study_output output = OUTPUT_COMPARISON; output < OUTPUT_COUNT; output++)
        if (is_written(study, output) && !folder_claim(folder, output_file(output).text, error))
            return false;
    return !study->request.shard_count ||
           (folder_claim(folder, SHARD_FILE, error) && folder_claim(folder, JOURNAL_FILE, error));
}

static bool write_table(const struct study *study, enum study_output output, FILE *file)
{
    switch (output) {
    case OUTPUT_COMPARISON:
        return comparison_write_csv(study->comparison, file);
    case OUTPUT_GROUPS:
        return comparison_write_groups(study->comparison, file);
    case OUTPUT_GOALS:
        return goals_write_csv(study->goals, &study->plan.compared, study->comparison, file);
    case OUTPUT_VARIANTS:
        return plan_write_csv(&study->plan, file);
    default:
        return comparison_write_html(study->comparison, file);
    }
}

static bool stage_output(const struct study *study, enum study_output output, struct folder *folder,
                         struct error *error)
{
    const struct file_name name = output_file(output);
    if (output != OUTPUT_SCENARIO) {
        FILE *file = folder_begin_file(folder, name.text, error);
        return file && folder_end_file(folder, name.text, file, write_table(study, output, file), error);
    }
    struct text text = {0};
    if (study->request.source_is_resolved)
        text_printf(&text, "%s", study->request.source->text);
    const bool staged = (study->request.source_is_resolved || scenario_write_resolved(study->scenario, &text, error)) &&
                        folder_stage_text(folder, name.text, &text, error);
    text_free(&text);
    return staged;
}

bool publish(const struct study *study, struct folder *folder, struct error *error)
{
    for (enum study_output output = OUTPUT_COMPARISON; output < OUTPUT_COUNT; output++)
        if (is_written(study, output) && !stage_output(study, output, folder, error))
            return false;
    return (!study->request.shard_count || shard_stage_label(study, folder, error)) && folder_publish(folder, error);
}
