# shellcheck shell=bash
# Makes a guest the one node of a cluster, with PostgreSQL and an S3 server beside that.

node=10.99.0.1
logs=/var/lib/checks

prepare_machine() {
    mkdir -p /var/lib /var/log /etc/cni/net.d
    mount /dev/vda /var/lib
    mount --make-rshared /
    mkdir "$logs"
    ln -s /run /var/run
    touch /etc/resolv.conf
    openssl rand -hex 16 >/etc/machine-id
    ip link add outside up type dummy
    ip address add "$node/24" dev outside
    ip route add default dev outside
}

start_containerd() {
    cat >/etc/cni/net.d/pods.conflist <<END
{ "cniVersion": "0.4.0", "name": "pods", "plugins": [{ "type": "ptp",
  "ipam": { "type": "host-local", "subnet": "10.98.0.0/24", "routes": [{ "dst": "0.0.0.0/0" }] } }] }
END
    cat >/etc/containerd.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:latest"
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
END
    containerd --config /etc/containerd.toml &>"$logs/containerd.log" &
    until_it 120 ctr version
    for image in pause assize; do
        ctr --namespace k8s.io images import "/share/$image.tar"
    done
}

start_kubelet() {
    cat >/etc/kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: { webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
enableServer: false
makeIPTablesUtilChains: false
END
    local own=(--kubeconfig "$KUBECONFIG") alone=(--leader-elect=false --secure-port 0)
    kubelet "${own[@]}" --config /etc/kubelet.yaml --node-ip "$node" &>"$logs/kubelet.log" &
    kube-scheduler "${own[@]}" "${alone[@]}" &>"$logs/scheduler.log" &
    kube-controller-manager "${own[@]}" "${alone[@]}" &>"$logs/controllers.log" \
        --controllers deployment,disruption,endpointslice,nodelifecycle,replicaset,serviceaccount &
    until_it 300 kubectl get node guest
    kube-proxy "${own[@]}" --proxy-mode nftables --conntrack-max-per-core 0 &>"$logs/proxy.log" &
}

start_storage() {
    local postgres=(/usr/lib/postgresql/*/bin) as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    install --directory --owner nobody /var/lib/postgres /var/lib/weed
    "${as_nobody[@]}" "${postgres[-1]}/initdb" --no-sync --auth trust --username assize --encoding UTF8 \
        /var/lib/postgres &>"$logs/postgres.log"
    echo "host all all 10.0.0.0/8 trust" >>/var/lib/postgres/pg_hba.conf
    "${as_nobody[@]}" "${postgres[-1]}/postgres" -D /var/lib/postgres -h "$node" -k /tmp &>>"$logs/postgres.log" &

    weed mini -ip "$node" -admin.ui=false -webdav=false -dir /var/lib/weed &>"$logs/weed.log" &
    until_it 300 curl --fail --request POST "http://$node:8888/buckets/judge/"
    until_it 300 curl "http://$node:8333"
}
