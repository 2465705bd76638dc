# make reference   rewrites the tables of keys that end docs/scenario.md; a test fails while they are out of date.
.PHONY: reference

reference: $(BUILD)/simcluster
	sed '/^<!-- The rest is written by `make reference`/q' docs/scenario.md > $(BUILD)/scenario.md
	echo >> $(BUILD)/scenario.md
	$< keys --markdown >> $(BUILD)/scenario.md
	cp $(BUILD)/scenario.md docs/scenario.md
