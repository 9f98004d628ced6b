# Shared by ./install, ./check and .ci/run.

fail() {
    printf '%s\n' "error: $*" >&2
    exit 1
}

suitable() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

# Prints the Python to use: $PYTHON, or the first on PATH that is new enough.
find_python() {
    if [ -n "${PYTHON:-}" ]; then
        suitable "$PYTHON" || fail "PYTHON is set to '$PYTHON', which is not Python 3.11 or newer."
        printf '%s\n' "$PYTHON"
        return
    fi
    for name in python3 python3.13 python3.12 python3.11 python3.14 python; do
        if suitable "$name"; then
            printf '%s\n' "$name"
            return
        fi
    done
    fail "Hardwon needs Python 3.11 or newer, and there is none on PATH. Install one, or name it: PYTHON=/path/to/python3"
}

# make_environment FOLDER: keeps one that works, and rebuilds one whose Python has gone.
make_environment() {
    "$1/bin/python" -m pip --version >/dev/null 2>&1 && return
    base=$(find_python) || exit 1
    "$base" -m venv --clear "$1" ||
        fail "$base could not make an environment in $1. On Debian and Ubuntu, install the package python3-venv."
}

# install_into FOLDER PIP_ARGUMENT...
install_into() {
    folder=$1
    shift
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}
