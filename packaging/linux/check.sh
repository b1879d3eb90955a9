#!/usr/bin/env bash
# Run the archive's programs as their users would: on a screen, from a read-only folder, without
# Python, and as an ordinary user whose home has an awkward name.
set -euo pipefail

scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
home="$scratch/Zoë 山田" bundle="$scratch/Prögram files/SRViewer"
mkdir "$home" "${bundle%/*}"
tar -xf "$1" -C "${bundle%/*}"
chmod -R a-w "$bundle"
chmod a+rx "$scratch"
ordinary=()
if [ "$(id -u)" = 0 ]; then
    chown 65534 "$home"
    ordinary=(setpriv --reuid 65534 --regid 65534 --clear-groups)
fi
as_user() {
    # shellcheck disable=SC2016 # xvfb-run sets DISPLAY
    xvfb-run --auto-servernum --server-args "-screen 0 1600x1000x24 -ac" \
        "${ordinary[@]}" sh -c 'exec env -i DISPLAY="$DISPLAY" "$@"' - \
        HOME="$home" LANG=C.UTF-8 PATH=/nowhere "$@"
}

cd /
as_user "$bundle/srviewer" --self-test

# The other program, in another folder, must find those kernels.
cd "$home"
as_user "$bundle/srengine" samples samples
said=$(as_user "$bundle/srengine" upscale samples/head-mr.dcm enlarged.dcm 2>&1)
if [[ $said == *Compiling* || ! -s enlarged.dcm ]]; then
    echo "srengine compiled again, or wrote nothing: $said" >&2
    exit 1
fi

as_user PATH=/usr/bin:/bin "$bundle/add-to-menu"
grep -qF "Exec=\"$bundle/srviewer\" %F" .local/share/applications/srviewer.desktop
as_user PATH=/usr/bin:/bin "$bundle/add-to-menu" --remove
test -z "$(find .local -name 'srviewer.*')"
