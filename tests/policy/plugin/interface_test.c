#include "tests/support/simulate.h"

#include "base/text.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(interface, .timeout = 600);

Test(interface, built_in_policies_include_only_the_public_headers_and_base)
{
    cr_expect_eq(system("grep -rh '#include \"' sim/policy | grep -q '\"simcluster/policy.h\"' && "
                        "! grep -r '#include \"' sim/policy | grep -vE '#include \"(simcluster|base|policy)/'"),
                 0);
}

/* ---- A policy with sections of its own: a job starts while the queue that its column names is open ---- */

struct gates {
    struct sim *sim;
    bool *waiting;
    uint32_t arrivals;
};

static void *create(struct sim *sim)
{
    struct text seen = {0};
    const char *name;
    for (uint32_t section = 0; sim_next_section(sim, "queue", &section, &name);) {
        struct sim_setting setting;
        for (uint32_t cursor = 0; sim_next_setting(sim, "queue", name, &cursor, &setting);)
            text_printf(&seen, "%s.%s%s=%s ", name, setting.key, setting.written ? "" : "(default)", setting.text);
        if (sim_setting(sim, "queue", name, "limit.none").key)
            sim_refuse_setting(sim, "queue", name, "limit.none", "there is no user %s", "none");
    }
    sim_warn(sim, "%s", text_string(&seen));
    text_free(&seen);
    struct gates *gates = sim_allocate(sim, 1, sizeof *gates);
    *gates = (struct gates){sim, sim_allocate(sim, sim_job_count(sim), sizeof(bool)), 0};
    return gates;
}

static void arrive(void *state, sim_job job)
{
    cr_expect_eq(((struct gates *)state)->arrivals++, job);
}

static void submit(void *state, sim_job job)
{
    struct gates *gates = state;
    cr_expect_gt(gates->arrivals, job);
    gates->waiting[job] = true;
}

static void schedule(void *state)
{
    struct gates *gates = state;
    struct sim *sim = gates->sim;
    for (sim_job job = 0; job < sim_job_count(sim); job++)
        if (gates->waiting[job] &&
            sim_setting_number(sim, "queue", sim_job_column(sim, job, sim_column(sim, "queue")), "open") == 1)
            gates->waiting[job] = !sim_start(sim, job);
}

static const struct sim_policy GATES = {
    .version = SIM_POLICY_VERSION,
    .name = "gates",
    .keys = (const struct sim_key[]){{"queue", "open", SIM_KEY_BOOLEAN, .default_value = "yes"},
                                     {"queue", "limit.*", SIM_KEY_INTEGER, .high = 9},
                                     {0}},
    .sections = (const struct sim_section[]){{"queue", .named = true, .event_keys = "open"}, {0}},
    .columns = "queue",
    .create = create,
    .arrive = arrive,
    .submit = submit,
    .schedule = schedule};

#define SCENARIO                                                                                                       \
    "[nodeset n]\ninstance_types = p4d.24xlarge\nstatic_node_count = 2\n[scheduler]\npolicy = gates\n"                 \
    "[queue research]\nopen = no\n[queue batch]\nlimit.ada = 2\n"
#define JOBS "id,submit,runtime,nodes,queue\nhuge,0,1,9,batch\nr,0,10,1,research\nb,5,10,1,batch\n"

Test(interface, a_policy_has_named_sections_that_events_change_and_reads_its_own_column)
{
    struct simulated run =
        simulate_with(&GATES, 0, SCENARIO "[event morning]\nat = 60\nqueue.research.open = yes\n", JOBS);
    cr_expect(start_of(&run, "r") == 60 && start_of(&run, "b") == 5);
    cr_expect_str_eq(run.records->warnings.lines[0], "research.open=no batch.limit.ada=2 batch.open(default)=yes ");
    simulated_free(&run);
}

Test(interface, mistakes_in_its_settings_are_the_users_and_have_a_line)
{
    struct error error = simulate_refusal(&GATES, SCENARIO "limit.none = 1\n", JOBS);
    cr_expect(error.kind == ERROR_INPUT && !strcmp(error.message, "scenario.ini:10: there is no user none"), "%s",
              error.message);
    error = simulate_refusal(&GATES, SCENARIO "[event e]\nat = 1\nqueue.batch.limit.ada = 3\n", JOBS);
    cr_expect(strstr(error.message, "scenario.ini:12: an event cannot change"), "%s", error.message);
}
