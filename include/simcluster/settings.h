/* The keys that a policy adds to a scenario, and the settings that it reads. Part of policy.h. */
#ifndef SIMCLUSTER_SETTINGS_H
#define SIMCLUSTER_SETTINGS_H

#include "types.h"

struct sim;

/* ---- Declaring keys ---- */

enum sim_key_type {
    SIM_KEY_TEXT,
    SIM_KEY_INTEGER,
    SIM_KEY_NUMBER,
    SIM_KEY_DURATION, /* its number is in milliseconds */
    SIM_KEY_BOOLEAN,  /* yes/no, true/false, enabled/disabled; its number is 1 or 0 */
    SIM_KEY_CHOICE,   /* its number is the position in `choices`, from 0 */
};

struct sim_key {
    const char *section; /* "scheduler", "team", ...; a policy may add sections of its own */
    const char *name;    /* one `*` stands for a name that the user picks: "user.*.shares" */
    enum sim_key_type type;
    union {
        const char *default_value; /* as a user would write it, or NULL for none */
        const char *fallback;      /* another name for the same member */
    };
    double low, high;    /* the range of a number; both 0 for any */
    const char *choices; /* "pack, spread" */
    const char *help;
    /* Optional: returns false, and writes into `why` what would be right, if the value is wrong. */
    bool (*check)(const char *value, char *why, size_t why_size);
};

/* A kind of section that holds keys of the policy. It needs a row only if it takes a name or has keys for events. */
struct sim_section {
    const char *kind;
    bool named; /* `[queue research]`, not `[queue]`; for a kind that exists already, such as "team", it must agree */
    /* The policy's keys in it that an [event] may set, as in "weight, limit.*". After an event the change() hook is
     * called with SIM_NONE, and the calls below give the new values. */
    const char *event_keys;
};

/* ---- Reading settings ---- */

/* A key's checked value, or its default, in the section `[section name]`; `name` is NULL if it has none. A key with
 * neither gives NULL or NAN. These search, so read them once, in create(), and again after an event. */
const char *sim_setting_text(const struct sim *sim, const char *section, const char *name, const char *key);
double sim_setting_number(const struct sim *sim, const char *section, const char *name, const char *key);

/* One key with its value. The texts last as long as the run. */
struct sim_setting {
    const char *key;      /* with its `*` filled in: "user.ada.shares"; NULL if there is no such setting */
    const char *pattern;  /* as it was declared: "user.*.shares" */
    const char *argument; /* what the `*` stands for, or NULL */
    const char *text;
    double number; /* NAN for text */
    bool written;  /* false for a default */
};
struct sim_setting sim_setting(const struct sim *sim, const char *section, const char *name, const char *key);

/* Lists the sections of one kind in the order of the file. Start *cursor at 0. Returns false after the last. */
bool sim_next_section(const struct sim *sim, const char *section, uint32_t *cursor, const char **name);

/* The same for the settings of one section: first those that were written, in order, and then the defaults. */
bool sim_next_setting(const struct sim *sim, const char *section, const char *name, uint32_t *cursor,
                      struct sim_setting *setting);

/* ---- A user's mistakes ---- */

/* Ends the run as a mistake in the scenario (exit status 2). The message begins with the file and line of the setting,
 * or of the section if `key` is NULL or not set. From create(), `simcluster check` reports it too. */
void sim_refuse_setting(struct sim *sim, const char *section, const char *name, const char *key, const char *format,
                        ...) __attribute__((format(printf, 5, 6)));

/* A warning at the same place. */
void sim_warn_setting(struct sim *sim, const char *section, const char *name, const char *key, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Ends the run as a mistake in the trace, at the job's line. */
void sim_refuse_job(struct sim *sim, sim_job job, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
