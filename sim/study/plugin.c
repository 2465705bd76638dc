#include "study/plugin.h"

#include "base/text.h"
#include "base/words.h"
#include "policy/registry.h"

#include <dlfcn.h>
#include <string.h>

enum {
    KNOWN_CAPABILITIES = SIM_READS_SWITCHES | SIM_PLANS_AROUND_WINDOWS | SIM_APPLIES_ARRAY_LIMITS | SIM_IGNORES_NODES |
                         SIM_DECIDES_BY_QUOTAS | SIM_TAKES_ORDER | SIM_PRIORITY_CHANGES | SIM_HOLDS_BY_TAG
};

_Static_assert(sizeof(struct sim_policy) == offsetof(struct sim_policy, sections) + 18 * sizeof(void *),
               "a new member of the table takes its room from `reserved`");

static bool has_policy_named(const struct sim_policy *const *policies, const char *name)
{
    for (; policies && *policies; policies++)
        if (same_word((*policies)->name, name))
            return true;
    return false;
}

static bool asks_for_more(const struct sim_policy *policy)
{
    bool more = policy->capabilities & ~(uint64_t)KNOWN_CAPABILITIES;
    for (size_t i = 0; i < COUNT_OF(policy->reserved); i++)
        more |= policy->reserved[i] != NULL;
    return more;
}

/* A table of version 1 is shorter than the struct, so only its own bytes may be read. NULL with *error set. */
static const struct sim_policy *copy_table(struct plugins *plugins, const void *table, struct where where,
                                           struct error *error)
{
    struct sim_policy *copy = arena_array(&plugins->tables, 1, sizeof *copy);
    if (!copy) {
        error_no_memory(error);
        return NULL;
    }
    memcpy(&copy->version, table, sizeof copy->version);
    if (copy->version < 1 || copy->version > SIM_POLICY_VERSION) {
        error_at(error, where, "the policy was built for version %d of policy.h; rebuild it for version %d",
                 copy->version, SIM_POLICY_VERSION);
        return NULL;
    }
    memcpy(copy, table, copy->version == 1 ? offsetof(struct sim_policy, capabilities) : sizeof *copy);
    if (!asks_for_more(copy))
        return copy;
    error_at(error, where, "the policy uses a part of policy.h that this simcluster lacks; use a newer simcluster");
    return NULL;
}

bool plugins_add(struct plugins *plugins, const struct sim_policy *table, const char *origin, struct error *error)
{
    const struct where where = {.file = origin};
    const struct sim_policy *policy = copy_table(plugins, table, where, error);
    if (!policy)
        return false;
    const bool has_hooks = policy->priority ? !policy->schedule : policy->create && policy->submit && policy->schedule;
    if (!policy->name || !*policy->name || !has_hooks)
        return error_at(error, where,
                        "a policy needs a name and the hooks create, submit and schedule; a queue order needs a name "
                        "and priority, and has no schedule");
    if (has_policy_named(built_in_policies, policy->name) || has_policy_named(plugins->policies.items, policy->name))
        return error_at(error, where, "there is already a policy \"%s\"; give this one another name", policy->name);
    if (!VECTOR_RESERVE(plugins->policies, plugins->policies.count + 2))
        return error_no_memory(error);
    plugins->policies.items[plugins->policies.count++] = policy;
    plugins->policies.items[plugins->policies.count] = NULL;
    return true;
}

bool plugins_load(struct plugins *plugins, const char *path, struct error *error)
{
    /* Without a slash, dlopen would search the system's libraries instead of the current folder. */
    struct text file = {0};
    text_printf(&file, "%s%s", strchr(path, '/') ? "" : "./", path);
    const bool has_room = !file.failed && VECTOR_RESERVE(plugins->handles, plugins->handles.count + 1);
    void *handle = has_room ? dlopen(text_string(&file), RTLD_NOW | RTLD_LOCAL) : NULL;
    text_free(&file);
    if (!handle)
        return has_room ? error_input(error, "cannot load the plug-in %s", dlerror()) : error_no_memory(error);
    plugins->handles.items[plugins->handles.count++] = handle;
    const struct sim_policy *policy = dlsym(handle, "simcluster_policy");
    if (!policy)
        return error_at(error, (struct where){.file = path},
                        "not a plug-in: it must export `const struct sim_policy simcluster_policy`");
    return plugins_add(plugins, policy, path, error);
}

void plugins_free(struct plugins *plugins)
{
    for (size_t i = 0; i < plugins->handles.count; i++)
        dlclose(plugins->handles.items[i]);
    VECTOR_FREE(plugins->handles);
    VECTOR_FREE(plugins->policies);
    arena_free(&plugins->tables);
}
