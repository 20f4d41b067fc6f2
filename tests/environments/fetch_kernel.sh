#!/usr/bin/env bash
# usage: fetch_kernel.sh
# Prints the name of a folder that holds Debian 12's kernel, and what on_debian_kernel.sh needs to boot it.
# The first time, it downloads and unpacks Debian's packages. It installs nothing.
# To get a newer kernel, remove that folder.
set -euo pipefail
# shellcheck source=tests/environments/common.sh
source "$(dirname "$0")/common.sh"

modules=(virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_blk
  netfs fscache 9pnet 9pnet_virtio 9p crc16 crc32c_generic mbcache jbd2 ext4 overlay)

(($# == 0)) || usage
folder=${XDG_CACHE_HOME:-$HOME/.cache}/bdmpi/linux-6.1-$(cksum <<<"${modules[*]}" | cut -d ' ' -f 1)

download() {
  package=$(apt-cache depends linux-image-amd64 2>/dev/null | grep -om 1 'linux-image-6\.1\.[0-9.-]*-amd64') &&
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package" busybox-static >&2
}

if [[ ! -d $folder ]]; then
  need apt-get apt
  mkdir -p "${folder%/*}"
  TMPDIR=${folder%/*} make_work_folder
  cd "$work"
  # The lists may be empty, or name a kernel that Debian has replaced.
  if ! download; then
    ((EUID != 0)) || apt-get update -qq >&2 || true
    if ! download; then
      [[ -n $package ]] || skip "apt offers no Linux 6.1 here; Debian 12 does"
      die "cannot download $package; run apt-get update"
    fi
  fi
  release=${package#linux-image-}
  mkdir -p "kernel/lib/modules/$release"
  dpkg-deb --fsys-tarfile busybox-static_*.deb | tar -x -C kernel --wildcards --transform 's|.*/||' '*/bin/busybox'
  files=("${modules[@]/%/.ko}")
  dpkg-deb --fsys-tarfile "$package"_*.deb |
    tar -x -C "kernel/lib/modules/$release" --wildcards --transform 's|.*/||' '*/vmlinuz-*' "${files[@]/#/*/}"
  mv "kernel/lib/modules/$release/vmlinuz-$release" kernel/vmlinuz
  kernel/busybox depmod -b kernel "$release"
  echo "$release" >kernel/release
  mv -T kernel "$folder" || [[ -d $folder ]] # Another run may have been first.
fi
echo "$folder"
