# make install PREFIX=~/.local DESTDIR=...   make uninstall   make libraries   make dist   make deb
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/.*define SIMCLUSTER_VERSION "\(.*\)"/\1/p' include/simcluster/simcluster.h)
SONAME := libsimcluster.so.$(firstword $(subst ., ,$(VERSION)))
SHARED_LIBRARY := libsimcluster.so.$(VERSION)
RELOCATABLE := $(LIBRARY_SOURCES:%.c=$(BUILD)/relocatable/%.o)
PUBLIC_SYMBOLS := sim_* simcluster_*

.PHONY: libraries install uninstall dist deb

libraries: $(BUILD)/libsimcluster.a $(BUILD)/$(SHARED_LIBRARY)

$(BUILD)/relocatable/%.o: %.c | $(EMBEDDED) build-packages
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LTO) -fPIC -fno-semantic-interposition -MMD -MP -c -o $@ $<

# Both libraries are this one object, so that in the static one, too, no private name can clash with a program's.
# GCC 12 fails if it links functions that have a form for each processor in several partitions.
$(BUILD)/libsimcluster.o: $(RELOCATABLE)
	$(CC) $(CFLAGS) $(LTO) $(if $(LTO),$(if $(IS_CLANG),,-flinker-output=nolto-rel -flto-partition=one)) -fPIC -r -nostdlib -o $@ $^
	$(OBJCOPY) --localize-hidden --wildcard $(PUBLIC_SYMBOLS:%='--keep-global-symbol=%') $@

$(BUILD)/libsimcluster.a: $(BUILD)/libsimcluster.o
	$(AR) rcs $@ $<

$(BUILD)/$(SHARED_LIBRARY): $(BUILD)/libsimcluster.o
	$(CC) -shared -fopenmp $(LDFLAGS) -Wl,-soname,$(SONAME) -Wl,--no-undefined -o $@ $< $(LIBRARIES)

$(BUILD)/simcluster.1: $(BUILD)/simcluster $(wildcard mk/packaging/manual.*)
	mk/packaging/manual.sh $< > $@

# The loader does not look in other prefixes than /usr, or only after ldconfig.
COMMA := ,
RUN_PATH = $(if $(filter /usr,$(PREFIX)),,-Wl$(COMMA)-rpath$(COMMA)$${libdir})
OPENMP_RUNTIME = $(if $(IS_CLANG),-L$(shell $(CC) -print-resource-dir)/../.. -lomp,-lgomp)

DOCUMENTS := $(DATADIR)/doc/simcluster
# Copied under DOCUMENTS with their paths, which the pages and the scenarios use to find each other.
DOCUMENT_FILES = $(sort $(shell find README.md docs scenarios traces -type f))
HEADERS := $(wildcard include/simcluster/*.h)

install: $(BUILD)/simcluster libraries $(BUILD)/simcluster.1
	install -D $(BUILD)/simcluster "$(DESTDIR)$(BINDIR)/simcluster"
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/simcluster" $(HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libsimcluster.a $(BUILD)/$(SHARED_LIBRARY)
	ln -sf $(SHARED_LIBRARY) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libsimcluster.so"
	@mk/packaging/pkg-config.sh "$(PREFIX)" "$(LIBDIR)" "$(INCLUDEDIR)" $(VERSION) '$(RUN_PATH)' \
		"$(LIBRARIES) $(OPENMP_RUNTIME) $(subst ',,$(PLUGIN_EXPORTS))" | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/simcluster.pc"
	install -D -m 644 $(BUILD)/simcluster.1 "$(DESTDIR)$(DATADIR)/man/man1/simcluster.1"
	install -D -m 644 mk/packaging/completion.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/simcluster"
	@for file in $(DOCUMENT_FILES); do install -D -m 644 $$file "$(DESTDIR)$(DOCUMENTS)/$$file" || exit; done

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/simcluster" "$(DESTDIR)$(DATADIR)/man/man1/simcluster.1" \
		"$(DESTDIR)$(DATADIR)/bash-completion/completions/simcluster"
	rm -f $(foreach file,libsimcluster.a libsimcluster.so $(SONAME) $(SHARED_LIBRARY) pkgconfig/simcluster.pc, \
		"$(DESTDIR)$(LIBDIR)/$(file)")
	@rm -f $(HEADERS:include/%="$(DESTDIR)$(INCLUDEDIR)/%") $(DOCUMENT_FILES:%="$(DESTDIR)$(DOCUMENTS)/%")
	@for folder in "$(DESTDIR)$(INCLUDEDIR)/simcluster" "$(DESTDIR)$(DOCUMENTS)"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

DISTRIBUTED = $(wildcard .ci .clang-format .clang-tidy .gitignore LICENSE*) Makefile README.md analysis docs include mk \
	scenarios sim tests traces

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/simcluster-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
		--exclude=results --transform='s,^,simcluster-$(VERSION)/,S' $(DISTRIBUTED)

MAINTAINER ?= Local build <root@localhost>

deb:
	@mk/packages.sh build deb
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/simcluster PREFIX=/usr \
		LIBDIR=/usr/lib/"$$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
	mk/packaging/deb.sh $(BUILD)/deb $(VERSION) '$(MAINTAINER)'

.PHONY: check-install
check-install:
	@mk/packages.sh build deb install-test
	MAKE='$(MAKE)' tests/packaging/check.sh $(BUILD)

-include $(RELOCATABLE:.o=.d)
