#include "base/random.h"

#include <gsl/gsl_errno.h>
#include <pthread.h>

/* The SplitMix64 finalizer. */
static uint64_t mix(uint64_t state, uint64_t added)
{
    state += added + 0x9e3779b97f4a7c15U;
    state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9U;
    state = (state ^ (state >> 27)) * 0x94d049bb133111ebU;
    return state ^ (state >> 31);
}

static uint64_t mix_text(uint64_t state, const char *text)
{
    for (; text && *text; text++)
        state = mix(state, (unsigned char)*text);
    return mix(state, 0);
}

uint32_t random_seed(struct random_source source)
{
    const uint64_t run = mix(mix(0, source.seed), source.replication);
    const uint32_t seed = (uint32_t)(mix(mix_text(mix_text(run, source.purpose), source.name), source.index) >> 32);
    return seed ? seed : 1;
}

static void stop_gsl_from_aborting(void)
{
    gsl_set_error_handler_off();
}

void random_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, stop_gsl_from_aborting);
}

static gsl_rng *open_generator(const gsl_rng_type *type, struct random_source source)
{
    random_prepare();
    gsl_rng *generator = gsl_rng_alloc(type);
    if (generator)
        gsl_rng_set(generator, random_seed(source));
    return generator;
}

gsl_rng *random_open(struct random_source source)
{
    return open_generator(gsl_rng_mt19937, source);
}

gsl_rng *random_open_small(struct random_source source)
{
    return open_generator(gsl_rng_taus2, source);
}
