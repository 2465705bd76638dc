# make        the command, at build/simcluster      make test   the tests, under ASan and UBSan
# make run    the main example                      make lint   formatting and static checks
BUILD ?= build
CFLAGS ?= -O2 -g
LTO ?= -flto=auto

IS_CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wcast-qual -Wundef -Wvla $(if $(WERROR),-Werror)
# C lets an inline function use static ones if a header declares it without `inline`; Clang warns all the same.
WARNINGS += $(if $(IS_CLANG),-Wno-static-in-inline)
# Fused multiply-add would let a share, and so a decision, differ between machines.
LANGUAGE := -std=c17 -D_GNU_SOURCE -fopenmp -ffp-contract=off -Iinclude -Isim -I. -I$(BUILD)/embedded
LIBRARIES := -lgsl -lgslcblas -lcsv -larchive -lz -ljansson -lyaml -licui18n -licuuc -lm

COMMAND_SOURCES := $(sort $(shell find sim/cli -name '*.c'))
LIBRARY_SOURCES := $(filter-out $(COMMAND_SOURCES),$(sort $(shell find sim analysis -name '*.c')))
# A data file beside the sources becomes a list of bytes for `#include "PATH.inc"`.
EMBEDDED := $(patsubst %,$(BUILD)/embedded/%.inc,$(shell find sim analysis -name '*.csv' -o -name '*.css' -o -name '*.ini' -o -name '*.sh'))
OBJECTS := $(patsubst %.c,$(BUILD)/release/%.o,$(COMMAND_SOURCES) $(LIBRARY_SOURCES))

.PHONY: all run clean build-packages
.DELETE_ON_ERROR:
.SECONDARY: $(EMBEDDED)

all: $(BUILD)/simcluster

run: build-packages
	@$(MAKE) -s -j"$$(nproc)" all
	$(BUILD)/simcluster scenarios/fairshare.ini

clean:
	rm -rf $(BUILD)

build-packages:
	@mk/packages.sh build

# Plug-ins call back into the command.
PLUGIN_EXPORTS := '-Wl,--export-dynamic-symbol=sim_*'

$(BUILD)/simcluster: $(OBJECTS)
	$(CC) $(CFLAGS) $(LTO) -fopenmp $(LDFLAGS) $(PLUGIN_EXPORTS) -o $@ $^ $(LIBRARIES)

$(BUILD)/release/%.o: %.c | $(EMBEDDED) build-packages
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LTO) -MMD -MP -c -o $@ $<

$(BUILD)/embedded/%.inc: %
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@

include $(sort $(wildcard mk/*.mk))
-include $(OBJECTS:.o=.d)
