/* The marks that an export leaves and an import reads, for what the target itself has no field for. */
#ifndef INPUT_IMPORT_MARKS_H
#define INPUT_IMPORT_MARKS_H

/* Begins a comment that carries one line of a scenario: a fact about the machines, such as a boot time. What the
 * file itself says goes first. */
#define CARRIED_MARK "# simcluster: "

/* The carried key, in the section of a team, cohort or the like that had to be renamed, that holds its own name. */
#define CARRIED_NAME_KEY "name"

/* Begins a comment that holds a line of the script, when a Slurm export is printed as one slurm.conf. */
#define SACCTMGR_FILE "sacctmgr.sh"
#define SACCTMGR_MARK "# " SACCTMGR_FILE ": "

/* Ends the name of a [flavor] whose ResourceFlavor has the name of an instance type. */
#define FLAVOR_SUFFIX "-flavor"

/* The partition that stands for none being declared. */
#define ONLY_PARTITION "all"

/* Ends the name of a ClusterQueue, but for a number, that holds the capacity outside all quotas. */
#define IDLE_POOL_QUEUE "idle-resource-sharing-cq"

/* JSON has no comments, so HyperPod's files carry a key as the tag PREFIX KIND:NAME:KEY, with a stand-in for the
 * commas that a tag cannot hold, and a team's own name in a description. */
#define HYPERPOD_TAG_PREFIX "simcluster:"
#define HYPERPOD_TAG_COMMA '@'
#define HYPERPOD_TEAM_DESCRIPTION "Quota of the simcluster team "
#define HYPERPOD_NO_CLUSTER "arn:aws:sagemaker:us-east-1:000000000000:cluster/replacethis0"

#endif
