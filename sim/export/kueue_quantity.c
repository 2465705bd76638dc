#include "export/targets.h"

#include "model/amounts.h"

#include <inttypes.h>

json_t *kueue_quantity(int64_t amount, uint32_t resource)
{
    if (resource == SIM_MEMORY && amount)
        return amount % MIB_IN_GIB ? json_sprintf("%" PRId64 "Mi", amount)
                                   : json_sprintf("%" PRId64 "Gi", amount / MIB_IN_GIB);
    if (resource >= SIM_MIG)
        return json_integer(amount);
    return amount % SIM_WHOLE ? json_sprintf("%" PRId64 "m", amount) : json_integer(amount / SIM_WHOLE);
}
