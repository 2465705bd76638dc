#include "tests/docs/session.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static char folder[] = "/tmp/simcluster-test-XXXXXX";
static struct text output;

void session_begin(void)
{
    cr_assert_not_null(getenv("SIMCLUSTER"), "SIMCLUSTER must name the command");
    cr_assert_not_null(mkdtemp(folder));
    cr_assert_eq(setenv("SCRATCH", folder, 1), 0);
    cr_assert_eq(system("cp -r scenarios traces \"$SCRATCH\" && mkdir \"$SCRATCH/build\" && "
                        "ln -s \"$SIMCLUSTER\" \"$SCRATCH/build/simcluster\""),
                 0);
}

void session_end(void)
{
    text_free(&output);
    cr_expect_eq(system("rm -r \"$SCRATCH\""), 0);
}

void session_write(const char *file, const char *content)
{
    struct text path = {0};
    text_printf(&path, "%s/%s", folder, file);
    FILE *stream = fopen(text_string(&path), "w");
    text_free(&path);
    cr_assert(stream && fputs(content, stream) >= 0 && fclose(stream) == 0, "cannot write %s", file);
}

int session_run(const char *command)
{
    cr_assert_eq(setenv("COMMAND", command, 1), 0);
    FILE *pipe = popen("cd \"$SCRATCH\" && PATH=\"$SCRATCH/build:$PATH\" bash -o pipefail -c \"$COMMAND\" 2>&1", "r");
    cr_assert_not_null(pipe);
    text_clear(&output);
    char bytes[4096];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, pipe));)
        text_append(&output, bytes, count);
    const int status = pclose(pipe);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const char *session_output(void)
{
    return text_string(&output);
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

static bool same_line(const char *a, const char *b)
{
    const size_t length = strcspn(a, "\n");
    return *a && *b && length == strcspn(b, "\n") && memcmp(a, b, length) == 0;
}

bool session_printed(const char *lines)
{
    const char *got = session_output(), *after_gap = NULL, *gap_end = NULL;
    while (*lines || *got) {
        if (same_line(lines, "...")) {
            lines = after_gap = next_line(lines);
            gap_end = got;
        } else if (same_line(lines, got)) {
            lines = next_line(lines);
            got = next_line(got);
        } else if (after_gap && *gap_end) {
            lines = after_gap;
            got = gap_end = next_line(gap_end);
        } else {
            return false;
        }
    }
    return true;
}
