/* The variant's settings as the latest [event] left them. */
#ifndef ENGINE_SETTINGS_H
#define ENGINE_SETTINGS_H

#include "engine/state.h"

void settings_apply_event(struct sim *sim, const struct change *change);

/* The place of a setting, or of its section if `key` is NULL or not set. */
struct where settings_where(const struct sim *sim, const char *section, const char *name, const char *key);

#endif
