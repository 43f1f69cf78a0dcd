#!/bin/sh
# Drains a node on which SYCL cannot reach the GPU, and brings it back when it can. In slurm.conf:
#   HealthCheckProgram=/etc/slurm/slurm-health-check.sh
#   HealthCheckInterval=600
#   HealthCheckNodeState=IDLE
set -u

# With oneAPI on shared storage, set this to the bin/oneapi-ur of the adapter's prefix, which knows
# its own oneAPI. The one from a package finds oneAPI by /etc/oneapi-ur/roots and in /opt.
ONEAPI_UR=oneapi-ur

# slurmd passes next to no environment.
export PATH="${PATH:-/usr/bin:/bin}:/usr/local/bin"
node=${SLURMD_NODENAME:-$(hostname -s)}

about_node() {
	sinfo --noheader --Node --nodes="$node" --format="$1" | head -n 1
}

# The GPUs that Slurm hands out: 4 for "gpu:h100:4(S:0-1)", 3 for "gpu:a100:2,gpu:l4:1".
gpus=$(about_node %G | sed 's/([^)]*)//g' | tr , '\n' |
	awk -F: '$1 == "gpu" { count += $NF ~ /^[0-9]+$/ ? $NF : 1 } END { if (count) print count }')

# Slurm kills a health check after 60 seconds.
report=$("$ONEAPI_UR" doctor --timeout 20 --deadline 50 ${gpus:+--expect-gpus "$gpus"} 2>&1)
case $? in
0 | 3) problem= ;;
1) problem=$(printf '%s\n' "$report" 'failure: doctor failed' | sed -n 's/^failure: //p' | head -n 1) ;;
*) echo "$report" >&2 && exit 1 ;;
esac

# A node that somebody else drained keeps its state and its reason.
case $(about_node %E):$problem in
none:?*) scontrol update NodeName="$node" State=DRAIN Reason="urpack: $problem" ;;
"urpack: "*:) scontrol update NodeName="$node" State=RESUME ;;
esac
