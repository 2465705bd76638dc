#include "analysis/top_k.h"

#include <string.h>

uint32_t choose_top_k(const double *weights, uint32_t count, uint32_t most, uint32_t *chosen)
{
    uint32_t taken = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!(weights[i] > 0))
            continue;
        if (taken == most) {
            uint32_t lightest = 0;
            for (uint32_t place = 1; place < taken; place++)
                lightest = weights[chosen[place]] <= weights[chosen[lightest]] ? place : lightest;
            if (weights[i] <= weights[chosen[lightest]])
                continue;
            memmove(chosen + lightest, chosen + lightest + 1, (--taken - lightest) * sizeof *chosen);
        }
        chosen[taken++] = i;
    }
    return taken;
}
