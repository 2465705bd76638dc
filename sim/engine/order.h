/* The life of the queue order that a plug-in gives to the run's policy. Each call does nothing where there is none. */
#ifndef ENGINE_ORDER_H
#define ENGINE_ORDER_H

#include "engine/state.h"

/* Before the policy is created, and after it is destroyed. */
void order_create(struct sim *sim);
void order_destroy(struct sim *sim);

#endif
