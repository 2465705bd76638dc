/* Slurm's best fit works on stretches of nodes and ranks runs in a heap. Here it is held to the rule, node by node. */
#include "base/text.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(cons_tres, .timeout = 600);

enum { FIRST_NODES = 150, NODES = 330, WORDS = (NODES + SIM_WORD_NODES - 1) / SIM_WORD_NODES, JOBS = 40, VIEWS = 40 };

struct drawn_view {
    sim_node_word usable[WORDS], alike[WORDS];
    struct sim_vacancy vacancies[NODES];
};

static struct {
    unsigned state, chosen, refused;
} seen;

static uint32_t below(uint32_t end)
{
    return (uint32_t)rand_r(&seen.state) % end;
}

static struct sim_vacancy vacancy_of(void *context, uint32_t node)
{
    return ((const struct drawn_view *)context)->vacancies[node];
}

static void draw_view(struct drawn_view *view)
{
    const uint32_t stretch = 1 + below(12);
    bool usable = false, alike = false;
    *view = (struct drawn_view){0};
    for (uint32_t node = 0; node < NODES; node++) {
        usable = below(stretch) ? usable : below(3);
        alike = below(stretch) ? alike : below(3);
        const uint32_t tasks = !alike ? 1 + below(8) : node < FIRST_NODES ? 8 : 6;
        view->vacancies[node] =
            (struct sim_vacancy){tasks, {[SIM_CPU] = (int32_t)(tasks + (alike ? 0 : below(3))) * SIM_WHOLE}};
        if (usable)
            sim_set_add(view->usable, node);
        if (alike)
            sim_set_add(view->alike, node);
    }
}

/* The first node of the run with the fewest free CPUs that has room, else of that with the most; or SIM_NONE. */
static uint32_t plain_best_run(const struct drawn_view *view, const sim_node_word *left, uint32_t missing)
{
    uint32_t best = SIM_NONE;
    int64_t best_score = INT64_MIN;
    for (uint32_t node = 0; node < NODES; node++) {
        const uint32_t first = node;
        int64_t tasks = 0, cpus = 0;
        for (; node < NODES && sim_set_has(left, node); node++) {
            tasks += view->vacancies[node].tasks;
            cpus += view->vacancies[node].free[SIM_CPU];
        }
        const int64_t score = tasks >= missing ? INT64_MAX - cpus : cpus;
        if (tasks > 0 && score > best_score) {
            best = first;
            best_score = score;
        }
    }
    return best;
}

static bool plain_choice(const struct drawn_view *view, uint32_t missing, uint32_t tasks[NODES])
{
    const struct sim_vacancy *vacancies = view->vacancies;
    sim_node_word left[WORDS];
    sim_set_copy(left, view->usable, WORDS);
    for (uint32_t first; missing > 0 && (first = plain_best_run(view, left, missing)) != SIM_NONE;) {
        const uint32_t end = sim_set_next(left, first, NODES, false);
        uint32_t tightest = SIM_NONE;
        for (uint32_t node = first; node < end; node++)
            if (vacancies[node].tasks >= missing &&
                (tightest == SIM_NONE || vacancies[node].free[SIM_CPU] < vacancies[tightest].free[SIM_CPU]))
                tightest = node;
        for (uint32_t node = tightest != SIM_NONE ? tightest : first; node < end; node++) {
            tasks[node] = vacancies[node].tasks < missing ? vacancies[node].tasks : missing;
            missing -= tasks[node];
        }
        sim_set_put_range(left, first, end - first, false);
    }
    return missing == 0;
}

static void compare(struct sim *sim, sim_job job)
{
    struct drawn_view drawn;
    draw_view(&drawn);
    const struct sim_availability view = {.nodes = drawn.usable,
                                          .vacancy = vacancy_of,
                                          .context = &drawn,
                                          .most_tasks = below(2) * 8,
                                          .rule = SIM_SELECT_CONS_TRES,
                                          .alike = below(4) ? drawn.alike : NULL};
    uint32_t plain[NODES] = {0}, fast[NODES] = {0};
    const bool fits = plain_choice(&drawn, sim_job_tasks(sim, job).count, plain);
    const struct sim_selection *chosen = sim_select_nodes(sim, job, &view);
    cr_assert(fits == (chosen != NULL) && fits == sim_select_fits(sim, job, &view), "job %u", job);
    for (uint32_t i = 0; chosen && i < chosen->span_count; i++)
        for (uint32_t offset = 0; offset < chosen->spans[i].count; offset++)
            fast[chosen->spans[i].first + offset] = chosen->spans[i].tasks;
    cr_assert(!fits || memcmp(fast, plain, sizeof fast) == 0, "job %u", job);
    ++*(fits ? &seen.chosen : &seen.refused);
}

static void *create(struct sim *sim)
{
    return sim;
}

static void submit(void *sim, sim_job job)
{
    for (int i = 0; i < VIEWS; i++)
        compare(sim, job);
}

static void schedule(void *sim)
{
    for (sim_job job = 0; job < JOBS; job++)
        if (sim_job_state(sim, job) == SIM_JOB_WAITING)
            sim_start(sim, job);
}

Test(cons_tres, chooses_as_the_plain_rule_does)
{
    static const struct sim_policy comparer = {
        .version = SIM_POLICY_VERSION, .name = "comparer", .create = create, .submit = submit, .schedule = schedule};
    struct text ini = {0}, csv = {0};
    text_printf(&ini,
                "[scheduler]\npolicy = comparer\n[instance a]\ncpus = 8\n[instance b]\ncpus = 6\n"
                "[nodeset a]\ninstance_types = a\nstatic_node_count = %d\n"
                "[nodeset b]\ninstance_types = b\nstatic_node_count = %d\n",
                FIRST_NODES, NODES - FIRST_NODES);
    text_printf(&csv, "submit,runtime,cpus,tasks\n");
    for (uint32_t job = 0; job < JOBS; job++)
        text_printf(&csv, "%u,1,1,%u\n", job, 2 + job * job);
    struct simulated run = simulate_with(&comparer, 0, text_string(&ini), text_string(&csv));
    cr_expect(seen.chosen > JOBS * VIEWS / 2 && seen.refused > VIEWS, "%u, %u", seen.chosen, seen.refused);
    simulated_free(&run);
    text_free(&ini);
    text_free(&csv);
}
