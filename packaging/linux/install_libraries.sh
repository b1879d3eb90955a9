#!/usr/bin/env bash
# On Debian or Ubuntu, install what building and checking the bundle needs, and any packages named.
set -euo pipefail

packages=(binutils xvfb xauth fonts-dejavu-core "$@")
# What Qt expects of a desktop.
packages+=(libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0)
# What not every desktop has, and is therefore copied into the bundle.
packages+=(libxcb-{cursor0,icccm4,image0,keysyms1,randr0,render-util0,shape0,util1,xkb1})
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}"
fi
