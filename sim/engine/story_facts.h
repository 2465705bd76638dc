/* The state of the cluster as it bears on the watched job's wait. */
#ifndef ENGINE_STORY_FACTS_H
#define ENGINE_STORY_FACTS_H

#include "base/text.h"
#include "engine/diagnosis.h"

/* Adds sentences on what is free where the job may go, and who holds the rest. */
void story_tell_room(struct sim *sim, struct diagnosis diagnosis, struct text *text);

#endif
