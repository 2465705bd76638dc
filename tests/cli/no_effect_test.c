#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define SITE                                                                                                           \
    "[workload w]\nteam = a\njobs = 1\nsubmit = 0\nruntime = 1h\ngpus = 1\n"                                           \
    "[nodeset n]\ninstance_types = ml.p5.48xlarge\nstatic_node_count = 2\n"                                            \
    "[team a]\nquota.ml.p5.48xlarge = 8 gpus\n"

TestSuite(no_effect, .init = session_begin, .fini = session_end, .timeout = 600);

/* `check` and a run must agree. NULL stands for no warning at all. */
static void expect_warning(const char *ini, const char *options, const char *words)
{
    static const char *const COMMANDS[] = {"check s.ini", "s.ini --reports summary"};
    session_write("s.ini", ini);
    for (size_t i = 0; i < 2; i++) {
        char command[256];
        snprintf(command, sizeof command, "simcluster %s %s 2>&1 >/dev/null", COMMANDS[i], options);
        cr_assert_eq(session_run(command), 0, "%s", session_output());
        cr_expect(words ? strstr(session_output(), words) != NULL : !session_output()[0], "%s printed:\n%s", command,
                  session_output());
    }
}

Test(no_effect, a_percentage_behind_an_absolute_limit_is_named_with_the_remedy)
{
    expect_warning(SITE "absolute_borrow_limit.ml.p5.48xlarge = 2 gpus\n[variant more]\nteam.*.borrow_limit = 100\n",
                   "",
                   "s.ini:14: team.a.borrow_limit has no effect: absolute_borrow_limit replaces it on every type of "
                   "the team; change absolute_borrow_limit.TYPE");
}

Test(no_effect, a_key_that_serves_any_variant_is_not_named)
{
    static const char INI[] = SITE "borrow_limit = 80\n[slurm]\nKillWait = 5\n[variant s]\nscheduler.policy = slurm\n";
    expect_warning(INI, "", NULL);
    expect_warning(INI, "--variant base", NULL);
    expect_warning(SITE "strategy = lend\nborrow_limit = 80\n[event e]\nat = 1h\nteam.a.strategy = lend_and_borrow\n",
                   "", NULL);
}

Test(no_effect, keys_of_a_policy_that_never_runs_share_one_warning)
{
    expect_warning(SITE "[slurm]\nKillWait = 5\nMessageTimeout = 5\n", "",
                   "slurm.KillWait, slurm.MessageTimeout have no effect: only another policy reads this");
}

Test(no_effect, overrides_that_change_nothing_are_named)
{
    expect_warning(SITE "[variant v]\nnodeset.n.static_node_count = 2\n", "",
                   "s.ini:13: nodeset.n.static_node_count has no effect: the scenario has this value already");
    expect_warning(SITE "[variant v]\nteam.a.borrow_limit = 10\nteam.*.borrow_limit = 20\n", "",
                   "s.ini:13: team.a.borrow_limit has no effect: a later line of the variant replaces it");
    expect_warning(SITE "[variant v]\nteam.*.borrow_limit = 20\n", "--variant v --set team.a.borrow_limit=10",
                   "--set: team.a.borrow_limit has no effect: a later --set, or a line of each variant");
    expect_warning(SITE "[variant v]\nteam.*.borrow_limit = 20\n", "--set team.a.borrow_limit=10", NULL);
}

Test(no_effect, fallback_types_that_can_never_be_used_are_named)
{
#define FLEXIBLE "[nodeset f]\ninstance_types = ml.p5.48xlarge, ml.p4d.24xlarge\n"
#define P4D_QUOTA "quota.ml.p4d.24xlarge = 8 gpus\n"
    expect_warning(SITE FLEXIBLE "max_dynamic_node_count = 1\n", "",
                   "the fallback type ml.p4d.24xlarge of nodeset f can never be used: no team has quota on it");
    expect_warning(SITE P4D_QUOTA FLEXIBLE "static_node_count = 1\n", "", "an earlier type never runs out");
    expect_warning(SITE P4D_QUOTA FLEXIBLE "max_dynamic_node_count = 1\n[instance ml.p4d.24xlarge]\navailable = 0\n",
                   "", "none is ever available");
    expect_warning(SITE P4D_QUOTA FLEXIBLE "max_dynamic_node_count = 1\n", "", NULL);
}
