#include "study/plugin.h"

#include "base/text.h"
#include "base/words.h"
#include "policy/registry.h"

#include <dlfcn.h>
#include <string.h>

static bool has_policy_named(const struct sim_policy *const *policies, const char *name)
{
    for (; policies && *policies; policies++)
        if (same_word((*policies)->name, name))
            return true;
    return false;
}

bool plugins_add(struct plugins *plugins, const struct sim_policy *policy, const char *origin, struct error *error)
{
    const struct where where = {.file = origin};
    if (policy->version != SIM_POLICY_VERSION)
        return error_at(error, where, "the policy was built for version %d of policy.h; rebuild it for version %d",
                        policy->version, SIM_POLICY_VERSION);
    if (!policy->name || !*policy->name || !policy->create || !policy->submit || !policy->schedule)
        return error_at(error, where, "a policy needs a name and the hooks create, submit and schedule");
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
}
