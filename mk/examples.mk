# make traces        writes each example trace again from the workload model of the same name.
# make transcripts   runs the commands that the README and the manual show, and quotes their output afresh.
.PHONY: traces transcripts

traces: $(BUILD)/simcluster
	for model in traces/*.ini; do $< trace generate $$model -o $${model%.ini}.csv || exit; done

transcripts: $(BUILD)/simcluster
	tests/docs/transcripts.sh $< --rewrite
