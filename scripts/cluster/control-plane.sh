# shellcheck shell=bash
# What check-chart and the guest of check-cluster share.

# until_it SECONDS COMMAND…: tries the command until it succeeds, or so long has passed.
until_it() {
    local end=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < end)) || { "${@:2}" || echo "This never succeeded: ${*:2}" >&2; return 1; }
        sleep 0.5
    done
}

# start_api_server FOLDER ADDRESS: starts etcd and an API server as jobs, and points kubectl at that. Its
# namespace "judge" is restricted. This needs a network of its own, as it takes the usual ports.
start_api_server() {
    local state=$1 address=$2 token
    token=$(openssl rand -hex 16)
    echo "$token,checker,1,system:masters" >"$state/tokens"
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=api \
        -addext "subjectAltName=IP:$address" -keyout "$state/key" -out "$state/certificate" 2>/dev/null

    etcd --data-dir "$state/etcd" --listen-peer-urls http://127.0.0.1:2380 --listen-client-urls http://127.0.0.1:2379 \
        --advertise-client-urls http://127.0.0.1:2379 &>"$state/etcd.log" &
    kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address "$address" --advertise-address "$address" \
        --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/24 --allow-privileged \
        --tls-cert-file "$state/certificate" --tls-private-key-file "$state/key" --token-auth-file "$state/tokens" \
        --service-account-issuer "https://$address" --service-account-key-file "$state/key" \
        --service-account-signing-key-file "$state/key" &>"$state/api-server.log" &

    export KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/cache
    cat >"$KUBECONFIG" <<END
apiVersion: v1
kind: Config
clusters: [{ name: own, cluster: { server: "https://$address:6443", certificate-authority: "$state/certificate" } }]
users: [{ name: own, user: { token: "$token" } }]
contexts: [{ name: own, context: { cluster: own, user: own, namespace: judge } }]
current-context: own
END
    until_it 240 kubectl get --raw /readyz
    kubectl create namespace judge
    kubectl label namespace judge pod-security.kubernetes.io/{enforce,warn}=restricted
}
