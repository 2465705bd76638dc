#include "engine/records.h"

void records_destroy(struct records *records)
{
    if (!records)
        return;
    names_free(&records->reasons);
    names_free(&records->type_lists);
    warnings_free(&records->warnings);
    VECTOR_FREE(records->lives);
    VECTOR_FREE(records->waiting);
    VECTOR_FREE(records->stuck);
    VECTOR_FREE(records->standings);
    VECTOR_FREE(records->attempts);
    VECTOR_FREE(records->ranges);
    VECTOR_FREE(records->suspensions);
    VECTOR_FREE(records->spans);
    VECTOR_FREE(records->domain_uses);
    VECTOR_FREE(records->story);
    arena_free(&records->arena);
    free(records);
}
