#include "policy/slurm/values.h"

#include "base/units.h"
#include "base/vector.h"

#include <string.h>

static const char *const tres_names[TRES_KINDS] = {
    [SIM_GPU] = "gres/gpu", [SIM_CPU] = "cpu",          [SIM_MEMORY] = "mem",
    [TRES_NODE] = "node",   [TRES_BILLING] = "billing", [TRES_JOBS] = "jobs"};

#define MOST_AMOUNT 1e12

const char *tres_name(int kind)
{
    return tres_names[kind];
}

double tres_shown(int kind, int64_t amount)
{
    return kind == SIM_MEMORY || kind == TRES_JOBS ? (double)amount : (double)amount / SIM_WHOLE;
}

bool slurm_time_parse(const char *text, sim_time *out)
{
    double minutes = 0;
    if (same_word(text, "unlimited") || same_word(text, "infinite")) {
        *out = SIM_NEVER;
        return true;
    }
    if (!number_parse(slice_of(text), &minutes))
        return duration_parse(slice_of(text), out) && *out <= SIM_MOST_TIME;
    if (minutes < 0 || minutes * SIM_MINUTE > (double)SIM_MOST_TIME)
        return false;
    *out = (sim_time)(minutes * SIM_MINUTE);
    return true;
}

struct slice value_unquoted(const char *text)
{
    const struct slice all = slice_trim(slice_of(text ? text : ""));
    const bool quoted = all.length >= 2 && all.text[0] == '"' && all.text[all.length - 1] == '"';
    return quoted ? (struct slice){all.text + 1, all.length - 2} : all;
}

/* -1 if there is none of that name. */
static int tres_kind(struct slice name)
{
    for (int kind = 0; kind < TRES_JOBS; kind++)
        if (slice_is_word(name, tres_names[kind]))
            return kind;
    return -1;
}

static bool amount_parse(int kind, struct slice text, int64_t *out)
{
    double number = 0;
    if (slice_equals(text, "-1"))
        return true;
    if (kind == SIM_MEMORY)
        return memory_parse(text, 1, out);
    if (!number_parse(text, &number) || number < 0 || number > MOST_AMOUNT)
        return false;
    *out = (int64_t)(number * SIM_WHOLE + 0.5);
    return true;
}

bool tres_parse(const char *text, struct tres *out)
{
    struct slice rest = value_unquoted(text), name, value;
    for (int kind = 0; kind < TRES_KINDS; kind++)
        out->of[kind] = SIM_UNLIMITED;
    while (option_next(&rest, &name, &value)) {
        const int kind = tres_kind(name);
        if (kind < 0 || !value.text || !amount_parse(kind, value, &out->of[kind]))
            return false;
    }
    return true;
}

/* The weight of memory may name the unit that it is for: 0.25G is a quarter for each GiB. */
static bool weight_parse(int kind, struct slice text, double *out)
{
    static const char units[] = "KMGTP";
    double mib = 1;
    const char *unit = kind == SIM_MEMORY && text.length ? strchr(units, text.text[text.length - 1] & ~0x20) : NULL;
    if (unit && *unit) {
        mib = (double)(INT64_C(1) << (10 * (unit - units))) / 1024;
        text.length--;
    }
    if (!number_parse(text, out) || *out < 0 || *out > UINT32_MAX)
        return false;
    *out /= mib;
    return true;
}

bool tres_weights_parse(const char *text, struct tres_weights *out)
{
    struct slice rest = value_unquoted(text), name, value;
    *out = (struct tres_weights){0};
    while (option_next(&rest, &name, &value)) {
        const int kind = tres_kind(name);
        if (kind < 0 || kind == TRES_BILLING || !value.text || !weight_parse(kind, value, &out->of[kind]))
            return false;
    }
    return true;
}

bool shares_parse(const char *text, double *out)
{
    /* sacctmgr dumps `parent` as this number. */
    if (same_word(text, "parent") || strcmp(text, "2147483647") == 0) {
        *out = SHARES_OF_PARENT;
        return true;
    }
    return number_parse(slice_of(text), out) && *out >= 0 && *out <= UINT32_MAX;
}

bool preempt_mode_parse(const char *text, enum preempt_mode *out)
{
    static const char *const words[] = {"off", "requeue", "cancel", "suspend", "cluster"};
    unsigned modes = 0;
    bool gang = false;
    *out = PREEMPT_MODE_OFF;
    for (struct slice rest = value_unquoted(text), word; slice_next(&rest, ',', &word);) {
        size_t mode = 0;
        while (mode < COUNT_OF(words) && !slice_is_word(word, words[mode]))
            mode++;
        if (mode < COUNT_OF(words)) {
            *out = (enum preempt_mode)mode;
            modes++;
        } else if (slice_is_word(word, "gang")) {
            gang = true;
        } else {
            return false;
        }
    }
    return modes == 1 || (modes == 0 && gang);
}

bool select_type_parse(const char *text, struct select_type *out)
{
    static const char *const words[] = {"CR_CPU", "CR_Core", "CR_CPU_Memory", "CR_Core_Memory"};
    unsigned found = 0;
    for (struct slice rest = value_unquoted(text), word; slice_next(&rest, ',', &word);)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (slice_is_word(word, words[i])) {
                *out = (struct select_type){.whole_cores = i % 2, .memory = i >= 2};
                found++;
            }
    return found == 1;
}

bool oversubscribe_parse(const char *text, enum oversubscribe *out)
{
    struct slice count = value_unquoted(text ? text : "NO"), word;
    int64_t jobs = 4; /* Slurm's default for YES and FORCE */
    if (!slice_next(&count, ':', &word))
        return false;
    if (slice_is_word(word, "yes") || slice_is_word(word, "force")) {
        const bool valid = !count.length || (integer_parse(slice_trim(count), &jobs) && jobs > 0);
        *out = jobs > 1 ? OVERSUBSCRIBE_SHARED : OVERSUBSCRIBE_NO;
        return valid;
    }
    *out = slice_is_word(word, "exclusive") ? OVERSUBSCRIBE_EXCLUSIVE : OVERSUBSCRIBE_NO;
    return !count.length && (*out == OVERSUBSCRIBE_EXCLUSIVE || slice_is_word(word, "no"));
}

bool node_count_parse(const char *text, uint32_t *out)
{
    int64_t count = UINT32_MAX;
    const bool unlimited = !text || same_word(text, "unlimited") || same_word(text, "infinite");
    if (!unlimited && (!integer_parse(slice_of(text), &count) || count < 0 || count > UINT32_MAX))
        return false;
    *out = (uint32_t)count;
    return true;
}

bool default_memory_parse(const char *text, int64_t *out)
{
    *out = 0;
    return !text || same_word(text, "unlimited") || (memory_parse(slice_of(text), 1, out) && *out <= INT32_MAX);
}

bool credential_life_parse(const char *text, int64_t *out)
{
    struct slice rest = value_unquoted(text), name, value;
    *out = 120;
    while (option_next(&rest, &name, &value))
        if (slice_is_word(name, "cred_expire"))
            return value.text && integer_parse(value, out) && *out >= 0 && *out <= MOST_SLURM_SECONDS;
    return true;
}
