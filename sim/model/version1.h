/* The names under which a version-1 plug-in's settings are kept where they clash with newer built-in ones. */
#ifndef MODEL_VERSION1_H
#define MODEL_VERSION1_H

#include <string.h>

#define VERSION1_PREFIX "plugin1_"

/* The name as the plug-in declared it, or NULL if it has no such prefix. */
static inline const char *version1_declared_name(const char *name)
{
    return strncmp(name, VERSION1_PREFIX, strlen(VERSION1_PREFIX)) ? NULL : name + strlen(VERSION1_PREFIX);
}

#endif
