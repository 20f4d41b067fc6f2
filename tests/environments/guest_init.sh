#!/busybox sh
# shellcheck shell=dash
# The first process of on_debian_kernel.sh's machine. It takes the host's root as its own, with changes kept
# on the machine's disk, and goes on in guest_job.sh.
set -eu
/busybox mkdir -p /bin /proc /host /disk /new
/busybox mount -t proc proc /proc
/busybox --install -s /bin
export PATH=/bin
mount -t devtmpfs dev /dev
modprobe -a virtio_pci virtio_blk 9pnet_virtio 9p crc32c_generic ext4 overlay

mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host
mount -t ext4 -o noinit_itable /dev/vda /disk
mkdir /disk/upper /disk/work /disk/scratch
mount -t overlay -o lowerdir=/host,upperdir=/disk/upper,workdir=/disk/work root /new

mount -t proc proc /new/proc
mount -t sysfs sys /new/sys
mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
mount -t tmpfs run /new/run
mount --move /dev /new/dev
mkdir /new/dev/shm /new/dev/pts /new/run/scratch
mount -t tmpfs shm /new/dev/shm
mount -t devpts pts /new/dev/pts
mount --bind /disk/scratch /new/run/scratch
chmod 1777 /new/run/scratch
ln -s /proc/self/fd /new/dev/fd
ln -s fd/0 /new/dev/stdin
ln -s fd/1 /new/dev/stdout
ln -s fd/2 /new/dev/stderr
hostname localhost
ip link set lo up

cp /job /guest_job.sh /new/run
exec switch_root /new /bin/bash /run/guest_job.sh
