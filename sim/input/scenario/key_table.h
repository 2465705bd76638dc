/* Every section and key that a scenario may hold, gathered from the modules and policies that bring them. */
#ifndef INPUT_SCENARIO_KEY_TABLE_H
#define INPUT_SCENARIO_KEY_TABLE_H

#include "base/arena.h"
#include "base/vector.h"
#include "base/words.h"
#include "model/settings.h"

/* As the `high` of a duration: it may also be `never`. */
#define OR_NEVER ((double)SIM_NEVER)

/* As the `low` of a duration: it may also be a date, whose number is NAN. */
#define OR_DATE (-1.0)

/* Ended by a row with no name. */
extern const struct sim_key scenario_keys[];

struct section_kind {
    const char *name;
    bool named;    /* [team vision], not [scheduler] */
    bool is_study; /* says which runs to make, and is no part of a variant's settings */
    VECTOR(const struct sim_key *) keys;
    VECTOR(struct setting) defaults;
};

/* Starts zeroed. */
struct key_table {
    VECTOR(struct section_kind) kinds;
    VECTOR(const struct sim_policy *) policies;
    struct arena arena;
};

/* `plugins` is ended by NULL, and may be NULL. Free the table after a failure too. */
bool key_table_build(struct key_table *table, const struct sim_policy *const *plugins, struct error *error);
void key_table_free(struct key_table *table);

bool policy_brings_key(const struct sim_policy *policy, const struct sim_key *key);
bool policy_follows_key(const struct sim_policy *policy, const struct sim_key *key); /* when an [event] sets it */

/* Each finds what a user typed, or returns NULL with *error naming the nearest that exists. */
const struct section_kind *key_table_kind(const struct key_table *table, struct slice typed, struct where where,
                                          struct error *error);
const struct sim_policy *key_table_policy(const struct key_table *table, const char *typed, struct where where,
                                          struct error *error);
const struct sim_policy *key_table_order(const struct key_table *table, const char *typed, struct where where,
                                         struct error *error);

/* Fills in the key, name and argument of a written setting at `where`, with texts in the arena. */
bool key_table_name_setting(const struct key_table *table, const struct section_kind *kind, struct slice typed,
                            struct where where, struct arena *arena, struct setting *out, struct error *error);

#endif
