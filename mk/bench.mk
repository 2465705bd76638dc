# make bench TABLES="jobs scale"   measures only those tables; see docs/performance.md.
.PHONY: bench

bench:
	@mk/packages.sh build bench
	@$(MAKE) -s -j"$$(nproc)" all
	tests/bench/run.py $(BUILD)/simcluster $(BUILD)/bench $(TABLES)
