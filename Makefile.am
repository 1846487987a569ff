ACLOCAL_AMFLAGS = -I build-aux/m4

# Plugins, the kit and the tools see the installed headers alone.
AM_CPPFLAGS = -I$(srcdir)/core/include -I$(srcdir)/kit/include -D_GNU_SOURCE \
	$(SIMD_CPPFLAGS) $(GLIB_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wmissing-prototypes $(WERROR_CFLAGS) -pthread \
	-fno-semantic-interposition -ftree-vectorize -fvect-cost-model=dynamic
CORE_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/core -I$(srcdir)/analyses \
	$(MSGPACK_CFLAGS) $(HDF5_CFLAGS) $(FYAML_CFLAGS)
TOOL_CPPFLAGS = -I$(srcdir)/tools $(EDIT_CFLAGS)

bin_PROGRAMS = ingot
check_PROGRAMS =
noinst_PROGRAMS =
lib_LTLIBRARIES = lib/libingot.la lib/libingot-kit.la
noinst_LTLIBRARIES = lib/libruntime.la
check_LTLIBRARIES =
stagedir = $(libdir)/ingot
stage_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = $(LISTED_FILES)

# libingot is the runtime, the analyses, and host/, which puts them together.
lib_libruntime_la_CPPFLAGS = $(CORE_CPPFLAGS)
lib_libruntime_la_LIBADD = $(GLIB_LIBS) $(MSGPACK_LIBS) $(HDF5_LIBS) $(DEFLATE_LIBS) \
	$(XXHASH_LIBS) $(CRYPTO_LIBS) $(FYAML_LIBS) $(YAJL_LIBS) -lm

lib_libingot_la_CPPFLAGS = $(CORE_CPPFLAGS)
lib_libingot_la_LIBADD = lib/libruntime.la
lib_libingot_la_LDFLAGS = -export-symbols-regex '^ingot_' -Wl,-Bsymbolic-functions

lib_libingot_kit_la_LIBADD = $(GLIB_LIBS) $(XXHASH_LIBS) $(CRYPTO_LIBS) $(YAJL_LIBS) $(ZLIB_LIBS) -lm
lib_libingot_kit_la_LDFLAGS = -export-symbols-regex '^ingot_' -Wl,-Bsymbolic-functions

ingot_CPPFLAGS = $(AM_CPPFLAGS) $(TOOL_CPPFLAGS)
ingot_LDADD = lib/libingot-kit.la lib/libingot.la $(GLIB_LIBS) $(EDIT_LIBS) $(SSL_LIBS) \
	$(CRYPTO_LIBS) -lm

# A stage names libingot, so that it loads also where libingot's symbols are not global.
STAGE_LINKING = -module -avoid-version -export-symbols-regex '^ingot_plugin$$'
STAGE_LIBS = lib/libingot-kit.la lib/libingot.la $(GLIB_LIBS) -lm

include sources.am

# libingot finds the stages in the folder `ingot` beside itself, so the build tree gets one too.
all-local: lib/libingot.la
	@ln -sfn ../../stages/.libs lib/.libs/ingot
	@mkdir -p stages/.libs && ln -sf $(abs_srcdir)/plugins/bench.yaml stages/.libs/
	@ln -sfn $(abs_srcdir)/python stages/.libs/python

list-sources:
	cd $(srcdir) && sh build-aux/list-sources

.PHONY: list-sources

TRY_INSTALL = sh $(srcdir)/tests/installed.sh
installcheck-local:
	$(TRY_INSTALL) $(prefix)

# clang-tidy on every C file; `make -j` runs them side by side.
TIDY_TARGETS = $(addsuffix .tidy,$(filter %.c,$(LISTED_FILES)))
tidy: $(TIDY_TARGETS)
$(TIDY_TARGETS): %.tidy: $(BUILT_SOURCES)
	@out=$$(clang-tidy --quiet $(srcdir)/$* -- -std=c11 -I. -I$(srcdir)/plugins $(DEFS) $(CORE_CPPFLAGS) \
		$(TOOL_CPPFLAGS) $(ODBC_CFLAGS) $(CURL_CFLAGS) $(XML_CFLAGS) 2>&1) || { echo "$$out"; exit 1; }

.PHONY: tidy $(TIDY_TARGETS)
