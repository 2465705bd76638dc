# make check-sbatch   runs a sweep as a job array on a real Slurm, which it starts and stops. Needs root.
.PHONY: check-sbatch

check-sbatch: $(BUILD)/simcluster
	@mk/packages.sh slurm-array
	unshare --net --pid --mount-proc --kill-child tests/slurm-array/check.sh $(abspath $<) scenarios/sweep.ini
