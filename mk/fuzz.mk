# make fuzz   libFuzzer with ASan and UBSan on each reader; FUZZ=csv picks targets, FUZZ_SECONDS=0 only replays inputs.
# A target is tests/fuzz/NAME.c. Its seeds and regression inputs are in tests/fuzz/inputs/NAME.
FUZZ ?= $(notdir $(wildcard tests/fuzz/inputs/*))
FUZZ_SECONDS ?= 300
FUZZED := $(BUILD)/fuzz
# Loops over an empty array add 0 to a null pointer, which GCC defines and Clang does only with the last flag.
FUZZ_FLAGS := -O1 -g -Wno-pass-failed -fsanitize=address,undefined -fno-sanitize-recover=all -fno-delete-null-pointer-checks
FUZZED_SOURCES := $(LIBRARY_SOURCES) tests/fuzz/support.c
FUZZ_PROGRAMS := $(FUZZ:%=$(FUZZED)/%.fuzzer)

.PHONY: fuzz $(FUZZ:%=fuzz-%)
.SECONDARY: $(FUZZ:%=$(FUZZED)/tests/fuzz/%.o)

fuzz:
	@mk/packages.sh build fuzz
	@$(MAKE) -s -j"$$(nproc)" $(FUZZ_PROGRAMS)
	@$(MAKE) -s -k $(FUZZ:%=fuzz-%)

$(FUZZ:%=fuzz-%): fuzz-%: $(FUZZED)/%.fuzzer
	@mkdir -p $(FUZZED)/corpus/$* $(FUZZED)/findings
	@$< $(if $(filter 0,$(FUZZ_SECONDS)),-runs=0,-max_total_time=$(FUZZ_SECONDS)) -timeout=10 -max_len=4096 \
		-dict=tests/fuzz/words.dict \
		-artifact_prefix=$(FUZZED)/findings/$*- $(FUZZED)/corpus/$* tests/fuzz/inputs/$* 2>$(FUZZED)/$*.log \
		|| { tail -n 60 $(FUZZED)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(FUZZED)/$*.log)"

$(FUZZED)/%.o: %.c | $(EMBEDDED)
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZED)/library.a: $(FUZZED_SOURCES:%.c=$(FUZZED)/%.o)
	@rm -f $@
	$(AR) qcsT $@ $^

$(FUZZED)/%.fuzzer: $(FUZZED)/tests/fuzz/%.o $(FUZZED)/library.a
	clang $(FUZZ_FLAGS) -fsanitize=fuzzer -fopenmp $(LDFLAGS) -o $@ $^ $(LIBRARIES)

-include $(shell find $(FUZZED) -name '*.d' 2>/dev/null)
