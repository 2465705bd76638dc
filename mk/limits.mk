# make check-limits   passes each limit of docs/limits.md under a cap on memory, which a sanitized build cannot run in.
.PHONY: check-limits

check-limits: $(BUILD)/simcluster
	@mk/packages.sh limits
	tests/limits/check.py $(abspath $<) docs/limits.md
