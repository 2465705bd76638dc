/* The traces of a study, each read once and shared by all its runs. Safe from several threads. */
#ifndef STUDY_TRACE_CACHE_H
#define STUDY_TRACE_CACHE_H

#include "model/trace.h"
#include "model/variant.h"

#include <pthread.h>

/* Starts as `{.lock = PTHREAD_MUTEX_INITIALIZER}`. */
struct trace_cache {
    pthread_mutex_t lock;
    const char *content; /* if not NULL, stands in for every [trace] file */
    struct names identities;
    VECTOR(struct trace *) traces; /* as `identities` */
};

/* The variant's [trace] as read, which the cache keeps. Warns only when it reads. NULL with *error set on failure. */
const struct trace *trace_cache_read(struct trace_cache *cache, const struct variant *variant,
                                     struct warnings *warnings, struct error *error);

struct run_jobs {
    const struct trace *trace;
    struct trace *derived; /* `trace`, if it is the caller's to destroy; else NULL */
};

/* The jobs of one replication, whose teams the variant adopts. Destroy out->derived whether or not it succeeds. */
bool trace_cache_jobs(struct trace_cache *cache, struct variant *variant, uint32_t replication, struct run_jobs *out,
                      struct error *error);

void trace_cache_free(struct trace_cache *cache);

#endif
