# make check-hyperpod   botocore's validator on every variant's export. Needs botocore 1.43 or later;
#                       Debian's has no compute quotas.
# make check-slurm      the same for a real slurmctld and slurmdbd, which it starts and stops; then the nodes that
#                       topology/tree chooses, against that slurmctld's. Needs root.
.PHONY: check-hyperpod check-slurm

check-hyperpod: $(BUILD)/simcluster
	tests/export/hyperpod_check.py $< tests/export/fixtures/*.ini scenarios/*.ini

check-slurm: $(BUILD)/simcluster
	@mk/packages.sh slurm-export
	unshare --net --pid --mount-proc --kill-child tests/export/slurm_check.sh $(abspath $<) \
		tests/export/fixtures/site.ini scenarios/slurm-fairshare.ini
	unshare --net --pid --mount-proc --kill-child tests/slurm-tree/check.py $(abspath $<)
