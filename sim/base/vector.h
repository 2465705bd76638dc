/* Growable arrays: `VECTOR(struct job) jobs = {0};`. The macros evaluate the vector more than once. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <stdbool.h>
#include <stdlib.h>

#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        __typeof__(type) *items;                                                                                       \
        size_t count, room;                                                                                            \
    }

/* Both return false when out of memory, leaving the vector as it was. New room is not zeroed. */
#define VECTOR_RESERVE(vector, wanted)                                                                                 \
    ((wanted) <= (vector).room ||                                                                                      \
     vector_grow(&(vector).items, &(vector).room, (wanted), sizeof(__typeof__(*(vector).items))))
#define VECTOR_PUSH(vector, ...)                                                                                       \
    (VECTOR_RESERVE(vector, (vector).count + 1) &&                                                                     \
     ((vector).items[(vector).count] = (__VA_ARGS__), (vector).count++, true))

#define VECTOR_FREE(vector) (free((vector).items), (vector).items = NULL, (vector).count = (vector).room = 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `items` is the address of the array's pointer. */
bool vector_grow(void *items, size_t *room, size_t wanted, size_t size);

/* Asks for a large allocation to be backed by huge pages, which saves most of its page faults. */
void prefer_huge_pages(void *memory, size_t bytes);

#endif
