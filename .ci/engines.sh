# Docker and Podman for the tests in tests/containers, each with its own storage under $scratch.
# Source this file, call `start_engines` and `make_base_image`, and `stop_engines` at the end.

engine_pids=()

start_engines() {
  start_docker
  start_podman
}

stop_engines() {
  for pid in "${engine_pids[@]}"; do
    kill "$pid" 2>/dev/null || true
    wait "$pid" || true
  done
  umount "$scratch/exec/netns/default" "$scratch/podman/root/overlay" 2>/dev/null || true
}

# It also listens on a loopback port with TLS, where one certificate serves as authority, server and client.
start_docker() {
  local tls="$scratch/tls" port
  port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  mkdir -p "$tls"
  openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=krm-test -addext subjectAltName=IP:127.0.0.1 \
    -addext keyUsage=digitalSignature,keyEncipherment,keyCertSign -keyout "$tls/key.pem" -out "$tls/cert.pem" 2>/dev/null
  cp "$tls/cert.pem" "$tls/ca.pem"
  export DOCKER_HOST="unix://$scratch/docker.sock"
  export KRM_TEST_TLS_HOST="tcp://127.0.0.1:$port" KRM_TEST_TLS_CERTIFICATES="$tls"
  dockerd --iptables=false --ip-forward=false --ip-masq=false --bridge=none \
    --host "$DOCKER_HOST" --host "$KRM_TEST_TLS_HOST" \
    --tlsverify --tlscacert "$tls/ca.pem" --tlscert "$tls/cert.pem" --tlskey "$tls/key.pem" \
    --data-root "$scratch/data" --exec-root "$scratch/exec" --pidfile "$scratch/pid" >"$scratch/dockerd.log" 2>&1 &
  engine_pids+=($!)
  wait_for_engine "$DOCKER_HOST" "$scratch/dockerd.log"
}

start_podman() {
  local home="$scratch/podman"
  mkdir -p "$home"
  export CONTAINERS_CONF="$home/containers.conf" CONTAINERS_STORAGE_CONF="$home/storage.conf"
  export KRM_TEST_PODMAN_HOST="unix://$home/podman.sock"
  cat >"$CONTAINERS_CONF" <<END
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
tmp_dir = "$home/tmp"
END
  cat >"$CONTAINERS_STORAGE_CONF" <<END
[storage]
driver = "overlay"
graphroot = "$home/root"
runroot = "$home/run"
END
  podman system service --time=0 "$KRM_TEST_PODMAN_HOST" >"$home/service.log" 2>&1 &
  engine_pids+=($!)
  wait_for_engine "$KRM_TEST_PODMAN_HOST" "$home/service.log"
}

wait_for_engine() {
  for _ in $(seq 60); do
    if docker --host "$1" version >/dev/null 2>&1; then return; fi
    sleep 1
  done
  cat "$2"
  return 1
}

# Made from the machine's own Debian release, so that nothing has to be pulled.
make_base_image() {
  local release sources=/etc/apt/sources.list.d/debian.sources
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  [ -f "$sources" ] || sources=/etc/apt/sources.list
  export KRM_TEST_BASE_IMAGE=localhost/python-base:test
  [ -f "$scratch/base.tar" ] ||
    mmdebstrap --quiet --variant=essential --include=python3,python3-venv "$release" "$scratch/base.tar" "$sources"
  docker import "$scratch/base.tar" "$KRM_TEST_BASE_IMAGE"
  podman import --quiet "$scratch/base.tar" "$KRM_TEST_BASE_IMAGE"
}
