#include "cli/commands.h"
#include "cli/studies.h"
#include "model/limits.h"

#include <errno.h>
#include <string.h>

enum { MOST_DEFAULT_SHARDS = 16 };

struct script {
    struct text text;
    const char *refused; /* a word that cannot be written */
    const char *program, *here, *folder;
    int64_t shards, threads;
};

/* A line break could end the here-document that the word stands in, whatever its quotes. */
static void put_word(struct script *script, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    if (strchr(word, '\n'))
        script->refused = word;
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    text_printf(&script->text, " %s", quote);
    for (; *word; word++)
        text_append(&script->text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_printf(&script->text, "%s", quote);
}

static void put_given(struct script *script, const struct invocation *invocation, const char *name)
{
    for (size_t i = 0; i < invocation->options.count; i++) {
        if (strcmp(invocation->options.items[i].name, name) != 0)
            continue;
        text_printf(&script->text, " --%s", name);
        if (strcmp(name, "every-run") != 0)
            put_word(script, invocation->options.items[i].value);
    }
}

static void begin_job(struct script *script)
{
    text_printf(&script->text, " \"$@\" <<'JOB'\n#!/bin/sh\ncd");
    put_word(script, script->here);
    text_printf(&script->text, " && exec");
    put_word(script, script->program);
}

static void put_shards_folder(struct script *script)
{
    put_word(script, script->folder);
    text_printf(&script->text, "/shards-%d", (int)script->shards);
}

static void put_array(struct script *script, const struct invocation *invocation)
{
    const int shards = (int)script->shards, threads = (int)script->threads;
    text_printf(&script->text,
                "array=$(sbatch --parsable --job-name=simcluster --array=0-%d --cpus-per-task=%d --output=%%a.log",
                shards - 1, threads);
    begin_job(script);
    static const char *const passed_on[] = {"set", "variant", "plugin", "reports", "every-run"};
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        put_given(script, invocation, passed_on[i]);
    text_printf(&script->text, " \\\n    -j \"${SLURM_CPUS_PER_TASK:-%d}\" --shard \"$SLURM_ARRAY_TASK_ID/%d\" -o",
                threads, shards);
    put_shards_folder(script);
    text_printf(&script->text, "/\"shard-$SLURM_ARRAY_TASK_ID\" --");
    put_word(script, invocation->source.path);
    text_printf(&script->text, "\nJOB\n)\n");
}

static void put_merge(struct script *script, const struct invocation *invocation)
{
    text_printf(&script->text, "merge=$(sbatch --parsable --job-name=simcluster-merge --output=merge.log \\\n"
                               "    --dependency=\"afterok:${array%%%%;*}\" --kill-on-invalid-dep=yes");
    begin_job(script);
    text_printf(&script->text, " merge");
    put_given(script, invocation, "plugin");
    text_printf(&script->text, " -o");
    put_word(script, script->folder);
    text_printf(&script->text, " --");
    put_shards_folder(script);
    text_printf(&script->text, "/shard-*\nJOB\n)\n");
}

static void put_script(struct script *script, const struct invocation *invocation, size_t run_count)
{
    text_printf(&script->text,
                "#!/bin/sh\n"
                "# Submits %zu runs as an array of %d shards, and a job that merges them when all have finished.\n"
                "# Its arguments go to both sbatch calls: sh THIS_FILE --partition=cpu --time=2:00:00\n"
                "# After a failure, run it again: finished shards and runs are kept.\n"
                "set -eu\ncd",
                run_count, (int)script->shards);
    put_word(script, script->here);
    text_printf(&script->text, "\nmkdir -p --");
    put_shards_folder(script);
    text_printf(&script->text, "\nCDPATH='' cd --");
    put_shards_folder(script);
    text_printf(&script->text, "\n\n");
    put_array(script, invocation);
    put_merge(script, invocation);
    text_printf(
        &script->text,
        "printf 'Submitted array %%s and merge %%s; their logs are in %%s\\n' \"$array\" \"$merge\" \"$PWD\"\n");
}

static int print_script(struct script *script, const struct invocation *invocation, struct study *study)
{
    const int64_t runs = (int64_t)study->plan.run_count;
    if (!script->shards)
        script->shards = runs < MOST_DEFAULT_SHARDS ? runs : MOST_DEFAULT_SHARDS;
    char *program = realpath("/proc/self/exe", NULL), *here = realpath(".", NULL);
    script->program = program;
    script->here = here;
    script->folder = result_folder(invocation, study->plan.compared.scenario_name, "", &study->arena);
    struct error error = {0};
    if (!program || !here || !script->folder)
        error_system(&error, "cannot find the paths of this program and folder: %s", strerror(errno));
    else if (!*script->folder)
        error_input(&error, "the name of the result folder is empty");
    else if (script->shards > runs)
        error_input(&error, "--shards %d: the study has only %d runs", (int)script->shards, (int)runs);
    else
        put_script(script, invocation, study->plan.run_count);
    if (script->refused)
        error_input(&error, "\"%s\" has a line break, which a job script cannot hold", script->refused);
    free(program);
    free(here);
    print_warnings(&study->warnings);
    return error.kind ? print_error(&error) : print_text(&script->text);
}

static int run(const struct invocation *invocation)
{
    struct script script = {.threads = 1};
    struct arena arena = {0};
    struct study_request request;
    struct study study = {0};
    struct error error;
    const bool prepared = option_integer(invocation, "shards", 1, MOST_RUNS, &script.shards, &error) &&
                          option_integer(invocation, "threads", 1, MOST_THREADS, &script.threads, &error) &&
                          read_study_request(invocation, &arena, &request, &error) &&
                          study_prepare(&study, request, &error);
    const int status = prepared ? print_script(&script, invocation, &study) : print_error(&error);
    text_free(&script.text);
    study_free(&study);
    arena_free(&arena);
    return status;
}

static const struct command_option options[] = {
    {.name = "shards", .value = "N", .help = "tasks in the array; default: one a run, at most 16"},
    {.name = "threads", .letter = 'j', .value = "N", .help = "CPUs for each task; default 1"},
    {.name = "output", .letter = 'o', .value = "DIR", .help = "where the reports go; default results/NAME"},
    {.name = "reports", .value = "A,B", .help = "only these reports"},
    EVERY_RUN_OPTION,
    {0},
};

const struct command sbatch_command = {
    .name = "sbatch",
    .operands = "SCENARIO.ini",
    .summary = "write a script that runs a study as a Slurm job array",
    .help = "The script goes to standard output. It submits the shards and a merge that waits for them, and\n"
            "passes its own arguments to sbatch. The nodes must see this program and this folder.\n"
            "\n"
            "examples:\n"
            "  simcluster sbatch sweep.ini --shards 40 -j 8 > submit.sh\n"
            "  sh submit.sh --partition=cpu --time=2:00:00\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .scenario_operand = 1,
    .run = run,
};
