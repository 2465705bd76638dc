/* Reading one section of the scenario, in the place of Slurm's src/common/parse_config.c.
 *
 * Every value has passed its key's check before the run begins, so none of these can fail. A section that is not in the
 * scenario has no settings, not even defaults. */
#ifndef POLICY_SLURM_SECTION_H
#define POLICY_SLURM_SECTION_H

#include "policy/slurm/values.h"

#include <math.h>

struct slurm_section {
    struct sim *sim;
    const char *kind, *name;
};

/* For sim_refuse_setting() and sim_warn_setting(). */
#define AT_SECTION(section) (section).sim, (section).kind, (section).name

static inline struct sim_setting setting_in(struct slurm_section section, const char *key)
{
    return sim_setting(AT_SECTION(section), key);
}

static inline const char *text_in(struct slurm_section section, const char *key)
{
    return sim_setting_text(AT_SECTION(section), key);
}

static inline double number_in(struct slurm_section section, const char *key, double if_unset)
{
    const double number = sim_setting_number(AT_SECTION(section), key);
    return isnan(number) ? if_unset : number;
}

static inline bool is_on_in(struct slurm_section section, const char *key)
{
    return number_in(section, key, 0) > 0;
}

/* Of a key that takes minutes or [days-]h:m:s. */
static inline sim_time slurm_time_in(struct slurm_section section, const char *key, sim_time if_unset)
{
    const char *text = text_in(section, key);
    sim_time time = if_unset;
    return text && slurm_time_parse(text, &time) ? time : if_unset;
}

#endif
