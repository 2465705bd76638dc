# make traces   writes each example trace again from the workload model of the same name.
.PHONY: traces

traces: $(BUILD)/simcluster
	for model in traces/*.ini; do $< trace generate $$model -o $${model%.ini}.csv || exit; done
