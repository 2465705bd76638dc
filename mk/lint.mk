# make lint FILES=sim/engine   checks only those files or folders. A file that passed is not checked until it changes.
FILES ?= include sim analysis tests
LINT_FILES = $(sort $(shell find $(FILES) -name '*.[ch]'))
LINT_SOURCES = $(filter %.c,$(LINT_FILES))
LINT_STAMPS = $(LINT_SOURCES:%=$(BUILD)/lint/%.passed)

.PHONY: lint format

format:
	clang-format -i $(LINT_FILES)

lint:
	@mk/packages.sh build test lint
	@clang-format --dry-run --Werror $(LINT_FILES)
	@$(MAKE) -s -k -j"$$(nproc)" $(LINT_STAMPS)

$(BUILD)/lint/%.passed: % .clang-tidy | $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -Werror -O2 -MMD -MP -MF $@.d -MT $@ -c -o /dev/null $<
	clang-tidy --quiet $< -- $(LANGUAGE) 2>$@.log || { cat $@.log; exit 1; }
	$(if $(filter tests/%,$<),,cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability \
		--inline-suppr --std=c11 -D__GNUC__ -Iinclude -Isim -I. $<)
	@touch $@

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
