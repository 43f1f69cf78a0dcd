# make            build/urpack, and the programs in build/node that it carries
# make packages   install what is missing, then leave the .rpm and .deb files in dist/
#                 SOURCE=, CUDA= and UMF= become --source, --cuda and --umf; FLAGS= adds more
# make demo       the same pipeline on a sample source; it needs no GitHub, CUDA or oneAPI
# make check      install what is missing, then run the tests (check-full: the slow ones too)
# make install    honours PREFIX and DESTDIR
# V=1             shows each command in full
# tests/tests.mk has the targets for maintainers.

PREFIX ?= /usr/local
BUILD ?= build
DEMO ?= dist/demo
DEMO_WORK ?= $(BUILD)/demo
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := rpm libarchive libcurl jansson
# Before gpgme 1.13, as on RHEL 8's first releases, there is only gpgme-config.
GPGME = $(shell $(PKG_CONFIG) $(1) gpgme 2>/dev/null || gpgme-config $(1))
COMPILE_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote src -pthread -Wall -Wextra \
	-ffunction-sections -fdata-sections $(shell $(PKG_CONFIG) --cflags $(LIBRARIES)) $(call GPGME,--cflags)
LINK_FLAGS = -pthread $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) $(call GPGME,--libs) -ldl

# src/adapter is compiled into each adapter, so urpack carries it as text, like all that is not C.
# Only src/adapter/fit is compiled into urpack too.
SOURCES := $(sort $(shell find src/adapter/fit src/lib src/node/*/ src/urpack/*/ -name '*.c' \
	! -path 'src/node/place/program/*'))
ASSETS := LICENSE manifests/manifest.json docs/oneapi-ur.1 specs/urpack.bash \
	$(sort $(shell find specs src -mindepth 2 -type f \
		'(' ! -name '*.[ch]' -o -path 'src/adapter/*' ')'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/assets.o $(BUILD)/node_binaries.o \
	$(BUILD)/node_sources.o $(BUILD)/place_binary.o

# oneapi-ur is made of src/lib and most of src/node. urpack carries it ready made, and as sources
# for --toolchain conda. A sanitizer would tie it to this machine.
NODE_FILES := manifests/manifest.json scripts/embed \
	$(sort $(shell find src/adapter/fit src/lib src/node -type f ! -path 'src/node/place/*'))
NODE_CFLAGS := $(filter-out -fsanitize% -fno-sanitize%,$(CFLAGS))
NODE_BUILD := $(BUILD)$(if $(filter -fsanitize%,$(CFLAGS)),/plain)
NODE_OBJECTS := $(patsubst %.c,$(NODE_BUILD)/%.o,$(filter %.c,$(NODE_FILES))) $(BUILD)/node_assets.o
NODE_BINARIES := $(BUILD)/node/bin/oneapi-ur $(BUILD)/node/lib/oneapi-ur/libjansson.so.4

# The placement program, of which urpack puts a copy into each package. The linker drops what it
# does not use of src/lib, and with that the need for Jansson.
PLACE_OBJECTS := $(patsubst %.c,$(NODE_BUILD)/%.o, \
	$(sort $(shell find src/adapter/fit src/lib src/node/place -name '*.c')))

# $(call STEP,WORD) announces a command in one short line. V=1 shows the command itself.
STEP = $(if $(filter 1,$(V)),,$(if $(findstring s,$(firstword -$(MAKEFLAGS))),@,@echo '  $(1) $@';))

$(BUILD)/urpack: $(BUILD)/src/urpack/main.o $(OBJECTS)
	$(call STEP,LINK)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_FLAGS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(call STEP,CC  )$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/plain/%.o: %.c
	@mkdir -p $(@D)
	$(call STEP,CC  )$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(NODE_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/node/bin/oneapi-ur: $(NODE_OBJECTS) src/node/link.flags
	@mkdir -p $(@D)
	$(call STEP,LINK)$(CC) $(NODE_CFLAGS) $(LDFLAGS) -o $@ $(NODE_OBJECTS) \
		$(shell $(PKG_CONFIG) --libs-only-L jansson) @src/node/link.flags

$(BUILD)/node/place: $(PLACE_OBJECTS) src/node/place/program/link.flags
	@mkdir -p $(@D)
	$(call STEP,LINK)$(CC) $(NODE_CFLAGS) $(LDFLAGS) -o $@ $(PLACE_OBJECTS) \
		@src/node/place/program/link.flags

# Otherwise the program has copy relocations, which glibc 2.17 gets wrong in a PIE.
$(PLACE_OBJECTS): COMPILE_FLAGS += -fPIC

# Link-time optimisation would lose its symbol versions.
$(NODE_BUILD)/src/node/place/program/old_glibc.o: src/node/place/program/old_glibc.c
	@mkdir -p $(@D)
	$(call STEP,CC  )$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(NODE_CFLAGS) -fno-lto -c -o $@ $<

$(BUILD)/node/lib/oneapi-ur/libjansson.so.4:
	$(call STEP,COPY)install -D -m 644 "$$($(PKG_CONFIG) --variable=libdir jansson)/$(@F)" $@

# $(call EMBED,TABLE,FILES) is the recipe of an object that holds those files. Link-time
# optimisation would lose the labels of its assembly.
define EMBED
@mkdir -p $(@D)
@scripts/embed $(1) $(2) >$(@:.o=.c)
$(call STEP,CC  )$(CC) -iquote src $(CPPFLAGS) $(NODE_CFLAGS) -fno-lto -c -o $@ $(@:.o=.c)
endef

# A directory changes when a file leaves it.
DIRECTORIES := $(shell find specs src -type d)

$(BUILD)/assets.o: scripts/embed $(ASSETS) $(DIRECTORIES)
	$(call EMBED,assets,$(ASSETS))

$(BUILD)/node_assets.o: $(filter-out %.c %.h,$(NODE_FILES)) $(DIRECTORIES)
	$(call EMBED,assets,$(filter-out %.c %.h,$(NODE_FILES)))

$(BUILD)/node_sources.o: $(NODE_FILES) $(DIRECTORIES)
	$(call EMBED,node_sources,$(NODE_FILES))

$(BUILD)/node_binaries.o: scripts/embed $(NODE_BINARIES)
	$(call EMBED,node_binaries,$(NODE_BINARIES))

# A site publishes its packages again when this changes, and not when only the compiler does.
$(BUILD)/node/place.sum: $(sort $(shell find src/node/place -type f))
	@mkdir -p $(@D)
	@cat $^ | cksum >$@

$(BUILD)/place_binary.o: scripts/embed $(BUILD)/node/place $(BUILD)/node/place.sum
	$(call EMBED,place_binary,$(filter-out $<,$^))

# The variables reach the shell through the environment, so any path stays one word.
export SOURCE CUDA UMF
packages:
	@scripts/setup build
	@$(MAKE) --no-print-directory -j"$$(nproc)" $(BUILD)/urpack
	@$(BUILD)/urpack build --also-others $${SOURCE:+--source "$$SOURCE"} \
		$${CUDA:+--cuda "$$CUDA"} $${UMF:+--umf "$$UMF"} $(FLAGS)

demo:
	@scripts/setup build
	@$(MAKE) --no-print-directory -j"$$(nproc)" $(BUILD)/urpack
	@python3 -B tests/sample/demo.py $(BUILD)/urpack $(DEMO_WORK) $(DEMO) $(FLAGS)

install: $(BUILD)/urpack
	install -D -m 755 $< "$(DESTDIR)$(PREFIX)/bin/urpack"
	install -D -m 644 docs/urpack.1 "$(DESTDIR)$(PREFIX)/share/man/man1/urpack.1"
	install -D -m 644 specs/urpack.bash \
		"$(DESTDIR)$(PREFIX)/share/bash-completion/completions/urpack"

clean:
	rm -rf $(BUILD)

include tests/tests.mk
-include $(wildcard $(BUILD)/src/urpack/*.d $(OBJECTS:.o=.d) $(NODE_OBJECTS:.o=.d) \
	$(PLACE_OBJECTS:.o=.d) $(BUILD)/tests/*/*.d)

.PHONY: packages demo install clean
.DELETE_ON_ERROR:
