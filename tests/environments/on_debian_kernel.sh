#!/usr/bin/env bash
# usage: on_debian_kernel.sh [--limit SIZE] (--tests BUILD FILTER | COMMAND...)
# Runs end-to-end tests, or a command, on Debian 12's Linux 6.1 in qemu, in a cgroup v2 whose memory.max is
# SIZE (1G). The machine has no network. It sees this one's files, and its changes to them are lost.
# $TMPDIR is on ext4. The processor is emulated, so this shows results and bytes, never times.
# The status is the command's, or 77 if this machine cannot do it. It needs no root.
set -euo pipefail
# shellcheck source=tests/environments/common.sh
source "$(dirname "$0")/common.sh"

limit=1G
if [[ ${1:-} == --limit && $# -gt 2 ]]; then
  limit=$2
  shift 2
fi
take_command "$@"
limit_mib=$(numfmt --from=iec --to-unit=1048576 "$limit") || usage

[[ $(uname -m) == x86_64 ]] || skip "the emulated machine runs this one's programs, which must be for x86-64"
need qemu-system-x86_64 qemu-system-x86
need mkfs.ext4 e2fsprogs
kernel=$("$here/fetch_kernel.sh")
make_work_folder

mkdir "$work/boot"
cp -r "$kernel"/{busybox,lib} "$here/guest_job.sh" "$work/boot"
install "$here/guest_init.sh" "$work/boot/init"
release=$(<"$kernel/release") folder=$PWD
export BDMPI_TEST_SLOWDOWN=${BDMPI_TEST_SLOWDOWN:-10}
{
  export -p
  declare -p release limit folder command
} >"$work/boot/job"
(cd "$work/boot" && find . | ./busybox cpio -o -H newc >../initramfs 2>/dev/null)

truncate -s 12G "$work/disk"
mkfs.ext4 -qF -m 0 -E lazy_journal_init=1,lazy_itable_init=1 "$work/disk"
exec {disk}<>"$work/disk" {out}> >(cat) {err}> >(cat >&2)
rm "$work/disk"

# An emulated processor does not speculate, and the guards against that make each system call far slower.
boot_options='console=ttyS0 quiet panic=-1 cryptomgr.notests mitigations=off init_on_alloc=0'

cd "$work"
supervise qemu-system-x86_64 -nodefaults -no-user-config -display none -no-reboot \
  -accel tcg -cpu Nehalem -smp 1 -m $((limit_mib + 512)) \
  -kernel "$kernel/vmlinuz" -initrd initramfs -append "$boot_options" \
  -drive "file=/proc/self/fd/$disk,format=raw,if=virtio,cache=unsafe" \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -serial file:console -serial "file:/proc/self/fd/$out" -serial "file:/proc/self/fd/$err" -serial file:status \
  </dev/null
exec {out}>&- {err}>&-
wait

if [[ ! -s status ]]; then
  cat console >&2
  die "the machine stopped before the command ended"
fi
exit "$(<status)"
