AC_PREREQ([2.69])
AC_INIT([Ingot], [0.2.0], [], [ingot])
m4_syscmd([sh build-aux/list-sources])

# Autoconf tidies up with `rm -f core`, which complains of the folder core/ in a build in the tree.
rm() {
    if test "$2" = core; then shift 2; set -- -f "$@"; fi
    command rm "$@"
}

AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_SRCDIR([core/include/ingot/plugin.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static dlopen])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.72])
PKG_CHECK_MODULES([MSGPACK], [msgpack-c], [], [PKG_CHECK_MODULES([MSGPACK], [msgpack])])
PKG_CHECK_MODULES([HDF5], [hdf5-serial], [], [PKG_CHECK_MODULES([HDF5], [hdf5])])
PKG_CHECK_MODULES([XXHASH], [libxxhash])
PKG_CHECK_MODULES([CRYPTO], [libcrypto])
PKG_CHECK_MODULES([SSL], [libssl])
PKG_CHECK_MODULES([FYAML], [libfyaml])
PKG_CHECK_MODULES([YAJL], [yajl])
PKG_CHECK_MODULES([EDIT], [libedit])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([PCRE], [libpcre2-8])
AC_CHECK_LIB([deflate], [libdeflate_zlib_compress], [AC_SUBST([DEFLATE_LIBS], [-ldeflate])],
             [AC_MSG_ERROR([libdeflate is missing: install libdeflate-dev])])
AC_SEARCH_LIBS([dlopen], [dl])

# Only their own plugins, or the tests, need these.
PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit=no])
PKG_CHECK_MODULES([ODBC], [odbc], [have_odbc=yes], [have_odbc=no])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.78], [have_curl=yes], [have_curl=no])
PKG_CHECK_MODULES([XLSXWRITER], [xlsxwriter], [have_xlsxwriter=yes], [have_xlsxwriter=no])
PKG_CHECK_MODULES([ARCHIVE], [libarchive >= 3.4], [have_archive=yes], [have_archive=no])
AM_CONDITIONAL([HAVE_ARCHIVE], [test $have_archive = yes])
PKG_CHECK_MODULES([CODECS], [libzstd snappy liblz4 libbrotlienc libbrotlidec], [have_codecs=yes],
                  [have_codecs=no])
AM_CONDITIONAL([HAVE_PARQUET], [test $have_codecs = yes])
PKG_CHECK_MODULES([XML], [libxml-2.0], [have_xml=yes], [have_xml=no])
AM_CONDITIONAL([HAVE_XML], [test $have_xml = yes])
AM_CONDITIONAL([HAVE_XLSXWRITER], [test $have_xlsxwriter = yes])
AM_CONDITIONAL([HAVE_CUNIT], [test $have_cunit = yes])
AM_CONDITIONAL([HAVE_ODBC], [test $have_odbc = yes])
AM_CONDITIONAL([HAVE_CURL], [test $have_curl = yes])
AM_CONDITIONAL([HAVE_STORES], [test $have_curl = yes && test $have_xml = yes])

AC_ARG_ENABLE([simd], [AS_HELP_STRING([--disable-simd], [build only the portable kernels])])
AS_IF([test "$enable_simd" != no && test "$host_cpu" = x86_64],
      [AC_SUBST([SIMD_CPPFLAGS], [-DINGOT_SIMD])
       AC_CHECK_HEADER([xxh_x86dispatch.h],
                       [AC_CHECK_LIB([xxhash], [XXH3_64bits_dispatch],
                                     [SIMD_CPPFLAGS="$SIMD_CPPFLAGS -DHAVE_XXH_DISPATCH"])])])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_CFLAGS], [-Werror])])

AC_CONFIG_FILES([Makefile ingot-uninstalled.pc:share/ingot-uninstalled.pc.in
                 ingot-kit-uninstalled.pc:share/ingot-kit-uninstalled.pc.in
                 ingot.pc:share/ingot.pc.in ingot-kit.pc:share/ingot-kit.pc.in])
AC_OUTPUT
