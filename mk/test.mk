# make test TESTS=tests/policy/quota   builds and runs only those files or folders; TEST_FLAGS goes to Criterion.
TESTS ?= tests
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
CHECKED := $(BUILD)/checked

# A test file is named *_test.c; the other C files under tests/ are shared by them, or are programs of their own.
TEST_OBJECTS := $(patsubst %.c,$(CHECKED)/%.o,$(sort $(shell find $(TESTS) -name '*_test.c')))
TEST_SUPPORT := $(patsubst %.c,$(CHECKED)/%.o,$(sort $(shell find tests -name '*.c' ! -name '*_test.c' \
	! -path 'tests/fuzz/*' ! -path 'tests/bench/*' ! -path '*/fixtures/*')))
CHECKED_LIBRARY := $(LIBRARY_SOURCES:%.c=$(CHECKED)/%.o)
CHECKED_COMMAND := $(COMMAND_SOURCES:%.c=$(CHECKED)/%.o)
# Tests that drive the command find it in $SIMCLUSTER; empty TEST_COMMAND saves building it for those that do not.
TEST_COMMAND ?= $(CHECKED)/simcluster

.PHONY: test test-packages FORCE

test: test-packages
	@$(MAKE) -s -j"$$(nproc)" $(CHECKED)/run-tests $(TEST_COMMAND)
	ASAN_OPTIONS=abort_on_error=1 SIMCLUSTER=$(abspath $(TEST_COMMAND)) $(CHECKED)/run-tests $(TEST_FLAGS)

test-packages:
	@mk/packages.sh build test

$(CHECKED)/%.o: %.c | $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# Remade every time, so that a deleted source leaves no member behind.
$(CHECKED)/library.a: $(CHECKED_LIBRARY) $(TEST_SUPPORT) FORCE
	@rm -f $@
	$(AR) qcsT $@ $(filter %.o,$^)

$(CHECKED)/run-tests: $(TEST_OBJECTS) $(CHECKED)/library.a
	$(CC) $(SANITIZE) -fopenmp $(PLUGIN_EXPORTS) -o $@ $^ $(LIBRARIES) -lcriterion

$(CHECKED)/simcluster: $(CHECKED_COMMAND) $(CHECKED_LIBRARY)
	$(CC) $(SANITIZE) -fopenmp $(PLUGIN_EXPORTS) -o $@ $^ $(LIBRARIES)

-include $(patsubst %.o,%.d,$(TEST_OBJECTS) $(TEST_SUPPORT) $(CHECKED_LIBRARY) $(CHECKED_COMMAND))
