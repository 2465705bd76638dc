#include "base/table.h"
#include "cli/commands.h"
#include "cli/studies.h"
#include "engine/run.h"
#include "study/overview/overview.h"
#include "study/tune/problem.h"

struct findings {
    struct text details;
    struct table others; /* a row for each variant that is not described in full */
};

static void describe_fully(struct text *out, const struct variant *variant, const struct trace *trace,
                           const struct records *screened)
{
    text_printf(out, "%sScenario %s, variant %s, policy %s\n", out->bytes.count ? "\n" : "", variant->scenario_name,
                variant->name, variant->policy->name);
    overview_machines(out, variant);
    overview_quotas(out, variant);
    overview_calendar(out, variant, trace);
    overview_demand(out, variant, trace, screened);
    if (trace->jobs.count)
        overview_rejections(out, trace, screened);
}

static void describe_briefly(struct table *table, const struct variant *variant, const struct trace *trace,
                             const struct records *screened)
{
    const struct sim_amounts capacity = overview_capacity(variant, true);
    if (!table->cells.count)
        table_cells(table, "variant\tpolicy\tmost GPUs\tmost CPUs\tjobs\tcan never run");
    table_cell(table, "%s", variant->name);
    table_cell(table, "%s", variant->policy->name);
    table_cell(table, "%s", overview_amount(capacity.of[SIM_GPU], SIM_GPU).text);
    table_cell(table, "%s", overview_amount(capacity.of[SIM_CPU], SIM_CPU).text);
    table_cell(table, "%zu", trace->jobs.count);
    table_cell(table, "%zu", overview_rejected_count(trace, screened));
}

static bool check_tuning(struct study *study, const struct variant *variant, const struct trace *trace,
                         struct error *error)
{
    struct problem problem = {.scenario = study->scenario};
    size_t lines;
    scenario_lines(study->scenario, "tune", &lines);
    if (!lines)
        return true;
    if (!problem_read(&problem, study->request.source, variant, trace, &study->arena, error))
        return false;
    struct variant *first = problem_resolve(&problem, (struct tuned_settings){.point = &(struct point){{0}}}, error);
    const bool resolved = first;
    variant_destroy(first);
    return resolved;
}

static bool check_variant(struct study *study, uint32_t index, struct findings *findings, struct error *error)
{
    struct run_jobs jobs = {0};
    struct records *screened = NULL;
    struct variant *variant = plan_resolve(&study->plan, index, NULL, error);
    if (variant && trace_cache_jobs(&study->trace_cache, variant, 1, &jobs, error))
        screened = run_screen(&(struct run_request){.variant = variant, .trace = jobs.trace, .replication = 1}, error);
    const bool sound = screened && (index || check_tuning(study, variant, jobs.trace, error));
    for (size_t i = 0; sound && i < screened->warnings.count; i++)
        warn_at(&study->warnings, (struct where){0}, "%s", screened->warnings.lines[i]);
    if (sound && (index == 0 || study->request.variants.count))
        describe_fully(&findings->details, variant, jobs.trace, screened);
    else if (sound)
        describe_briefly(&findings->others, variant, jobs.trace, screened);
    records_destroy(screened);
    trace_destroy(jobs.derived);
    variant_destroy(variant);
    return sound;
}

static int check_study(struct study *study)
{
    const struct run_plan *plan = &study->plan;
    struct findings findings = {.others = {.alignment = "llrrrr"}};
    struct error error;
    bool sound = true;
    for (uint32_t i = 0; sound && i < plan->named_count; i++)
        sound = check_variant(study, i, &findings, &error);
    if (findings.others.cells.count)
        text_printf(&findings.details, "\nOther variants; --variant NAME shows one in full\n");
    table_finish(&findings.others, &findings.details);
    text_printf(&findings.details, "\nThe scenario is valid, and makes %zu run%s", plan->run_count,
                plan->run_count == 1 ? "" : "s");
    if (plan->point_count)
        text_printf(&findings.details, ", with a sweep of %u point%s", plan->point_count,
                    plan->point_count == 1 ? "" : "s");
    text_printf(&findings.details, ".\n");
    print_warnings(&study->warnings);
    const int status = sound ? print_text(&findings.details) : print_error(&error);
    text_free(&findings.details);
    return status;
}

static int run(const struct invocation *invocation)
{
    struct arena arena = {0};
    struct study_request request;
    struct study study = {0};
    struct error error;
    const int status =
        read_study_request(invocation, &arena, &request, &error) && study_prepare(&study, request, &error)
            ? check_study(&study)
            : print_error(&error);
    study_free(&study);
    arena_free(&arena);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "SCENARIO.ini",
    .summary = "show quotas, capacity, offered load and the jobs that can never run",
    .help = "Reads the scenario with every variant, sweep point and trace, and simulates nothing. Offered\n"
            "load is the work that the jobs ask for, over what the nodes could do between the first submit\n"
            "and the last. Random workloads are shown as in the first replication.\n"
            "\n"
            "examples:\n"
            "  simcluster check scenario.ini\n"
            "  simcluster check scenario.ini --variant no-lending --set nodeset.gpu.static_node_count=8\n",
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run,
};
