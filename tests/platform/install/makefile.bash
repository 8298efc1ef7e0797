#!/usr/bin/env bash
# The Makefile's variables and targets, in a copy of the sources.
: "${library:?}"

test_install_and_uninstall_honour_destdir_and_prefix() {
  unpack_archive
  cp "$library" bloom.so
  local stage="$PWD/a stage"
  mkdir -p "$stage/opt/x/lib"
  touch "$stage/opt/x/lib/other.so"
  make install --old-file=bloom.so DESTDIR="$stage" PREFIX=/opt/x
  find "$stage" -type f -name 'bloom.*' -printf '%P %m\n' >installed
  prints $'opt/x/include/bloom.h 644\nopt/x/lib/bloom.so 755' sort installed
  cmp bloom.so "$stage/opt/x/lib/bloom.so"
  DESTDIR=$stage PREFIX=/opt/x make uninstall
  prints opt/x/lib/other.so find "$stage" -type f -printf '%P\n'
}

test_flags_come_from_the_command_line_or_the_environment() {
  unpack_archive
  local settings=(CC=clang CFLAGS=-Os CPPFLAGS=-DMINE LDFLAGS=-Lmine)
  make -n "${settings[@]}" >from_arguments
  env "${settings[@]}" make -n >from_environment
  diff from_arguments from_environment
  grep '^clang .*-fPIC .*-DMINE -Os -c .* ext/bloom.c$' from_arguments
  grep '^clang -Os -shared .*-Lmine -o bloom.so .* -lm$' from_arguments
}

test_clean_ignores_paths_in_the_environment() {
  unpack_archive
  mkdir .build my_build my_library
  touch bloom.so
  BUILD=my_build LIBRARY=my_library make clean
  prints $'my_build\nmy_library' ls -d my_build my_library
  [[ ! -e .build && ! -e bloom.so ]]
}

test_only_changed_flags_rebuild() {
  unpack_archive
  local object=.build/ext/core/filter.o
  make $object V=1 | grep -e '-O2 -c'
  make $object >again
  diff /dev/null again
  make $object V=1 CPPFLAGS="-DMINE='a b'" | grep -e "-DMINE='a b' -O2 -c"
}

test_only_a_header_that_is_included_rebuilds() {
  unpack_archive
  local object=.build/ext/core/filter.o
  make -s $object >output
  make $object --what-if=ext/host/api.h >>output
  diff /dev/null output
  prints 'compile  ext/core/filter.c' make $object --what-if=ext/core/base.h
}

test_make_ends_with_a_command_that_loads_the_result() {
  unpack_archive
  cp "$library" bloom.so
  make --old-file=bloom.so >output
  prints 1 shell :memory: "$(sed -n '$s/.*type: //p' output)" 'SELECT bloom_check(bloom_build(1), 1)'
}

test_compiler_target_decides_the_name_and_link_flags() {
  unpack_archive
  make -n CC='clang --target=arm64-apple-darwin' | grep -e '-O2 -dynamiclib  *-o bloom.dylib '
  make -n CC='clang --target=x86_64-w64-mingw32' | grep -e '-shared -static-libgcc  *-o bloom.dll '
}

test_help_lists_the_targets() {
  unpack_archive
  make help >listed
  for target in all deps demo install uninstall dist clean help test test-install test-cross; do
    grep "^$target  *[a-z]" listed
  done
}

# Unpacks the sources on a machine that seems to lack xxHash, until its mock apt-get installs it.
lack_xxhash() {
  unpack_archive
  mkdir bin include
  echo '#error not installed' >include/xxhash.h
  cat >bin/apt-get <<'END'
#!/bin/sh
echo "$*" >>apt.log
case $* in install*libxxhash-dev*) sleep 1 && rm include/xxhash.h ;; esac
END
  printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
  chmod +x bin/*
  export PATH=$PWD/bin:$PATH CPPFLAGS=-Iinclude CFLAGS=-O0
}

test_make_names_a_missing_package_and_installs_nothing() {
  lack_xxhash
  fails_with 'Missing packages: libxxhash-dev' make -j2
  [ ! -e apt.log ]
}

test_parallel_make_waits_for_deps() {
  lack_xxhash
  make -j4 deps test ONLY=golden PROGRAMS=
  prints $'update -qq\ninstall -y -qq libxxhash-dev' cat apt.log
}

test_word_lists_are_installed_only_for_the_demo_and_the_tests() {
  lack_xxhash
  rm include/xxhash.h
  sed -i 's|/usr/share/dict|no-words|' ext/deps
  make deps
  [ ! -e apt.log ]
  cp "$library" bloom.so
  fails_with "'make deps demo'" make demo --old-file=bloom.so
  for goal in demo test; do
    # The mock installs no lists, so the goal itself fails.
    fails_with 'Installing: wamerican-insane wngerman' make deps $goal --old-file=bloom.so PROGRAMS=
  done
}

test_broken_compiler_is_not_blamed_on_packages() {
  unpack_archive
  fails_with 'The compiler does not run as "no-such-cc' make CC=no-such-cc
  fails_with 'The compiler does not run as "cc' make CFLAGS=-fno-such-flag
}
