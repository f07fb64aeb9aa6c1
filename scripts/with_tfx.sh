#!/usr/bin/env bash
# Runs a command on this checkout, with TFX installed, in a Debian 13 root that it makes once.
#
#     scripts/with_tfx.sh ROOT pytest tests/tfx_config/on_local_dag_runner.py
#
# TFX's wheels need glibc 2.39, which Debian 12 and Ubuntu 22.04 lack. This needs root's rights,
# debootstrap and 5 GB. Every mount is private to the command, so ROOT can simply be removed.
set -euo pipefail

if (($# < 2)); then
    echo "usage: $0 ROOT COMMAND..." >&2
    exit 2
fi
root=$(realpath -m "$1")
shift
checkout=$(realpath "$(dirname "$0")/..")

inside() {
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --rbind /dev "$0/dev"
        mount -t proc proc "$0/proc"
        mount --bind -o ro "$1" "$0/geoglot"
        exec chroot "$0" env --chdir=/geoglot HOME=/root TMPDIR=/tmp PYTHONPATH=/geoglot \
            PYTEST_ADDOPTS="-p no:cacheprovider" PATH=/opt/tfx/bin:/usr/sbin:/usr/bin "${@:2}"
    ' "$root" "$checkout" "$@"
}

if [[ ! -e $root/geoglot ]]; then
    if [[ -n $(ls -A "$root" 2>/dev/null) ]]; then
        echo "$root is not a finished TFX root; remove it, or name a new folder" >&2
        exit 1
    fi
    if ! command -v debootstrap >/dev/null; then
        echo "debootstrap is missing; install it with apt-get" >&2
        exit 1
    fi
    debootstrap --variant=minbase --include=ca-certificates,python3 trixie "$root"
    mkdir "$root/geoglot"
fi

if ! cmp --silent "$checkout/pyproject.toml" "$root/opt/installed.toml"; then
    # TFX depends on pyfarmhash, which has no wheel for Linux.
    inside apt-get update -qq
    inside apt-get install -qq --no-install-recommends g++ python3-dev python3-venv
    # So that the root trusts whichever package mirror this machine does.
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
    inside /usr/bin/python3 -m venv /opt/tfx
    inside pip install --quiet uv
    inside uv pip install --python /opt/tfx --requirements pyproject.toml --extra tfx \
        geographiclib pytest
    cp "$checkout/pyproject.toml" "$root/opt/installed.toml"
fi

inside "$@"
