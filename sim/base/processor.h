/* Code for the processor's own instructions, chosen when the program starts so that one build runs anywhere. */
#ifndef BASE_PROCESSOR_H
#define BASE_PROCESSOR_H

#include <stdint.h>

/* For a function that spends its time on sets of nodes. GCC compiles it twice, once with AVX2 and the
 * instruction that counts bits. Other 64-bit processors have both kinds of instruction from the start. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WITH_BIT_INSTRUCTIONS __attribute__((target_clones("avx2", "default")))
#else
#define WITH_BIT_INSTRUCTIONS
#endif

/* For the helpers of such a function, which would otherwise be called in their plain form. */
#define ALWAYS_INLINED __attribute__((always_inline)) static inline

#endif
