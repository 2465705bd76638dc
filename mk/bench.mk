# make bench TABLES="ratios scale"   measures only those tables; see docs/performance.md.
.PHONY: bench

bench:
	@mk/packages.sh build bench
	@$(MAKE) -s -j"$$(nproc)" all $(BUILD)/bare-loop
	tests/bench/run.py $(BUILD)/simcluster $(BUILD)/bare-loop $(BUILD)/bench $(TABLES)

$(BUILD)/bare-loop: tests/bench/bare_loop.c
	@mkdir -p $(@D)
	$(CC) -std=c17 $(WARNINGS) $(CFLAGS) -o $@ $<
