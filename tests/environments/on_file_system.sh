#!/usr/bin/env bash
# usage: on_file_system.sh [--size SIZE] [--fails-after SIZE] KIND (--tests BUILD FILTER | COMMAND...)
# Runs end-to-end tests, or a command, with $TMPDIR on a new file system of SIZE (12G, sparse). It needs root.
#   ext4         as this kernel has it
#   small-pages  ext4 without large folios in the page cache, as all ext4 was before Linux 6.16
#   xfs, btrfs
#   overlay      overlayfs on ext4, as in a container
#   ext2         cannot set space aside, like NFS before 4.2
# With --fails-after, the device fails the writes of data past that much, though the file system sees room.
# The status is the command's, or 77 if this machine cannot do it.
set -euo pipefail
# shellcheck source=tests/environments/common.sh
source "$(dirname "$0")/common.sh"

arguments=("$@") size=12G fails_after=
while (($# > 2)); do
  case $1 in
    --size) size=$2 ;;
    --fails-after) fails_after=$(numfmt --from=iec "$2") ;;
    *) break ;;
  esac
  shift 2
done
(($# > 1)) || usage
kind=$1
take_command "${@:2}"

ext4=(mkfs.ext4 -qF -m 0 -E 'lazy_journal_init=1,lazy_itable_init=1')
# A journal that cannot be written would stop the whole file system, and hide the loss of a file's data.
[[ -z $fails_after ]] || ext4+=(-O ^has_journal)
case $kind in
  ext2) type=ext4 package=e2fsprogs format=("${ext4[@]}" -O '^has_journal,^extent,^64bit') ;;
  ext4 | overlay) type=ext4 package=e2fsprogs format=("${ext4[@]}") ;;
  # ext4 keeps to small pages wherever a file might be encrypted or verified.
  small-pages) type=ext4 package=e2fsprogs format=("${ext4[@]}" -O 'encrypt,verity') ;;
  xfs) type=xfs package=xfsprogs format=(mkfs.xfs -qf) ;;
  btrfs) type=btrfs package=btrfs-progs format=(mkfs.btrfs -qf) ;;
  *) usage ;;
esac

# The rest runs in namespaces of its own. However it ends, the kernel then kills what the command left,
# unmounts, and frees the loop device and its image.
if [[ -z ${BDMPI_ENVIRONMENT_FOLDER:-} ]]; then
  ((EUID == 0)) || skip "only root can mount a file system on a loop device"
  need "${format[0]}" "$package"
  isolated=(unshare --mount --pid --mount-proc --kill-child)
  "${isolated[@]}" true 2>/dev/null || skip "this machine does not let root make namespaces"
  losetup --find >/dev/null 2>&1 || skip "this machine has no loop devices"
  make_work_folder
  chmod 755 "$work"
  supervise env BDMPI_ENVIRONMENT_FOLDER="$work" "${isolated[@]}" "$0" "${arguments[@]}"
  exit
fi
work=$BDMPI_ENVIRONMENT_FOLDER
unset BDMPI_ENVIRONMENT_FOLDER

[[ -z $fails_after ]] || mount -t tmpfs tmpfs "$work"
truncate -s "$size" "$work/image"
"${format[@]}" "$work/image" >/dev/null
options=loop
[[ $type != ext4 ]] || options+=,noinit_itable
exec {image}<>"$work/image"
rm "$work/image"
[[ -z $fails_after ]] || mount -o "remount,size=$(($(df -B1 --output=used "$work" | tail -1) + fails_after))" "$work"
if ! mount -t "$type" -o "$options" --no-canonicalize "/proc/$$/fd/$image" "$work"; then
  grep -qw "$type" /proc/filesystems || skip "this kernel has no $type"
  die "cannot mount $type"
fi
exec {image}>&-
# Otherwise the image's own page cache would be charged to the job.
[[ -n $fails_after ]] || losetup --direct-io=on "$(findmnt -no SOURCE "$work")" ||
  skip "${work%/*} has no direct I/O; set TMPDIR to a disk"

folder=$work/scratch
mkdir "$folder"
if [[ $kind == overlay ]]; then
  type=overlay
  mkdir "$work"/{lower,upper,work}
  (cd "$work" && mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay scratch)
fi
chmod 1777 "$folder"

found=$(findmnt -no FSTYPE --target "$folder" | tail -1)
[[ $found == "$type" ]] || die "$folder is on $found, not on $type"
if [[ $kind == small-pages ]]; then
  large=$(python3 -B "$here/has_large_folios.py" "$folder")
  [[ $large == no ]] || die "this kernel gives even that ext4 large folios"
fi
echo "${0##*/}: $kind on Linux $(uname -r)" >&2

# This shell stays as the namespace's first process, which signals treat differently.
TMPDIR=$folder "${command[@]}"
exit
