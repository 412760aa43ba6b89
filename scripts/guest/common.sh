# shellcheck shell=bash
# What the host's scripts in this folder share.

cache=$(realpath --canonicalize-missing "${XDG_CACHE_HOME:-$HOME/.cache}/assize-guests")

fail() {
    echo "guest: $*" >&2
    exit 125
}

# attempt WHAT COMMAND…: runs the command, and shows its output only if it fails.
attempt() {
    local output
    output=$("${@:2}" 2>&1) && return
    printf '%s\n' "$output" >&2
    fail "could not $1"
}

# fetch_lists RELEASE ARCHITECTURE: updates a private apt state, and sets $apt to its folder.
# There, host.conf changes only where packages come from, and private.conf also starts from a system
# with nothing installed. Both keep the host's proxy settings.
fetch_lists() {
    local release=$1 architecture=$2 main security
    local deb="deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
    apt=$cache/apt/$release-$architecture
    main=$(mirror "") && security=$(mirror -security) || exit

    mkdir -p "$apt"/{lists,archives}/partial "$apt/empty"
    touch "$apt/status"
    {
        echo "$deb $main $release main"
        echo "$deb $security $release-security main"
        [[ $release != bookworm ]] || echo "$deb $main $release-backports main"
    } >"$apt/sources.list"
    cat >"$apt/host.conf" <<EOF
#clear APT::Architectures;
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
APT { Architecture "$architecture"; Architectures { "$architecture"; }; Default-Release ""; };
APT::Install-Recommends "false";
Acquire { Languages "none"; Retries "3"; };
Dir::Etc { sourcelist "$apt/sources.list"; sourceparts "$apt/empty"; };
Dir::State::lists "$apt/lists";
Dir::Cache { pkgcache ""; srcpkgcache ""; };
EOF
    cat "$apt/host.conf" - >"$apt/private.conf" <<EOF
Dir::Etc { preferences "/dev/null"; preferencesparts "$apt/empty"; };
Dir::State { status "$apt/status"; extended_states "$apt/extended_states"; };
Dir::Cache "$apt" { archives "archives"; pkgcache "pkgcache.bin"; };
EOF
    attempt "download the package lists of $release" \
        apt-get --config-file "$apt/private.conf" --error-on=any update
}

# mirror SUFFIX: prints where the host gets the suite that is named after its release and SUFFIX.
mirror() {
    local suite address
    suite=$(host_release)$1
    local query=(apt-get indextargets --format "\$(REPO_URI)" "Release: $suite" "Component: main")
    # Origins are unknown until the host has downloaded its own lists.
    address=$({ "${query[@]}" "Origin: Debian" && "${query[@]}" --no-release-info; } | sed -n 1p)
    [[ -n $address ]] || fail "the host's apt sources name no Debian mirror for $suite"
    echo "$address"
}

host_release() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}
