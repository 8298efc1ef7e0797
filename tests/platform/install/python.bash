#!/usr/bin/env bash
# The Python package, installed by pip with no index to fetch from.
: "${root:?}" "${packages:?}"

export PIP_NO_INDEX=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# A virtual environment that borrows the system's pip, which is quicker than making its own.
enter_venv() {
  /usr/bin/python3 -m venv --without-pip --system-site-packages "a venv é"
  printf '#!/bin/sh\nexec python3 -m pip "$@"\n' >"a venv é/bin/pip"
  chmod +x "a venv é/bin/pip"
  PATH="$PWD/a venv é/bin:$PATH"
}

install_wheel() {
  enter_venv
  link_packages
  snippet Python sh | grep '^pip .*whl$' | sh -e
}

python_runs_the_tables() {
  prints "$(expected_answers)" python3 "$root/tests/platform/install/use_package.py" \
    <"$root/tests/platform/install/tables.sql"
}

test_python_wheel_runs_the_tables_and_the_examples() {
  install_wheel
  python_runs_the_tables
  snippet sqlite-bloom python ext/python/README.md >readme.py
  prints "$(promised_by readme.py)" python3 readme.py
  build_shop
  snippet 'Keys across languages' python >example.py
  prints "$(promised_by example.py)" python3 example.py
}

test_python_wheel_has_the_version_and_the_notice_and_uninstalls() {
  install_wheel
  local path
  path=$(python3 -c 'import sqlite_bloom; print(sqlite_bloom.loadable_path())')
  cp "$path" bloom.so
  pip show sqlite-bloom >shown
  grep -x "Version: $(shell :memory: '.load ./bloom' 'SELECT bloom_version()')" shown
  has_the_notice "${path%/*}/NOTICE"
  pip uninstall --yes sqlite-bloom
  [ ! -e "${path%/*}" ]
}

test_python_load_leaves_loading_off_and_explains_mistakes() {
  install_wheel
  local start='import sqlite3, sqlite_bloom as bloom; db = sqlite3.connect(":memory:")'
  fails_with 'not authorized' python3 -c "$start
bloom.load(db); bloom.load(db); db.load_extension(bloom.loadable_path())"
  fails_with 'needs a sqlite3.Connection, got Cursor' python3 -c "$start; bloom.load(db.cursor())"
  fails_with 'cannot load SQLite extensions. Use one that can' python3 -c "$start
class Unable(sqlite3.Connection):
    enable_load_extension = property()  # reading it raises AttributeError
bloom.load(Unable(':memory:'))"
  fails_with 'not authorized' python3 -c "$start
open(bloom.loadable_path(), 'w').close()
try: bloom.load(db)
except sqlite3.OperationalError as error: print(error); db.load_extension('other')"
  grep 'file too short' complaint
}

test_python_installs_from_git() {
  enter_venv
  commit_sources 'the sources'
  snippet Python sh | sed -n '/^pip .*git+/s|/path/to/bloom|'"$PWD/the%20sources|p" >install.sh
  CFLAGS=-O0 sh -e install.sh
  python_runs_the_tables
}

test_python_build_names_a_missing_header() {
  enter_venv
  unpack_archive
  mkdir include
  echo '#error not installed' >include/xxhash.h
  CPPFLAGS=-I$PWD/include fails_with 'The compiler cannot find: xxhash.h' pip install ./ext/python
  grep libxxhash-dev complaint
}

test_python_wheel_is_refused_for_another_machines_library() {
  echo 'not for this machine' >bloom.so
  fails_with 'bloom.so is not a library for this machine' \
    /usr/bin/python3 "$root/ext/python/backend.py" . bloom.so NOTICE
}

test_python_lists_blooms_objects_and_refreshes_skip_tables() {
  install_wheel
  make_mixed_database
  cat >helpers.py <<'END'
import sqlite3, sqlite_bloom
db = sqlite3.connect("mixed.db")
db.row_factory = lambda cursor, row: dict(enumerate(row))
db.text_factory = bytes
with open("listed", "w") as listed:
    listed.writelines(f"{type_} {name}\n" for type_, name in sqlite_bloom.own_objects(db))
sqlite_bloom.load(db)
db.execute("INSERT INTO notes(body) VALUES ('undone')")
sqlite_bloom.refresh(db)
db.rollback()
assert not db.execute("SELECT 1 FROM notes WHERE body = 'undone'").fetchall()
print(*sqlite_bloom.refresh(db), sep=",")
END
  prints "$(mixed_skip_tables)" python3 helpers.py
  diff -u blooms <(sort listed)
  skip_tables_are_intact

  break_early_skip_table
  fails_with 'bloom_set must be dropped and created again' python3 -c "import sqlite3, sqlite_bloom as bloom
db = sqlite3.connect('mixed.db'); bloom.load(db); bloom.refresh(db)"
  skip_tables_are_intact
}

# A Python that was built for an older macOS reports a newer one as 10.16.
test_python_wheel_has_a_macos_tag_that_pip_accepts() {
  PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$root/ext/python /usr/bin/python3 - <<'END'
from backend import macos_platform
from pip._vendor.packaging.tags import mac_platforms
for reported, real, machine in [
    ("10.13.6", (10, 13), "x86_64"), ("10.15.7", (10, 15), "x86_64"),
    ("10.16", (14, 5), "x86_64"), ("10.16", (11, 0), "arm64"),
    ("11.7.10", (11, 7), "x86_64"), ("14.5", (14, 5), "arm64"), ("26", (26, 0), "arm64"),
]:
    tag = macos_platform(reported, machine)
    assert tag in mac_platforms(real, machine), (reported, tag)
END
}
