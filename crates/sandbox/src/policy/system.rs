//! The parts of the host that policies start from. Each is granted where it exists.

/// What the dynamic loader needs. OpenSSL refuses to start if its settings exist and cannot be read.
pub(super) const LIBRARIES: &[&str] = &[
    "/etc/ld.so.cache",
    "/etc/pki/tls/openssl.cnf",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies",
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
];

/// The rest of the system's software. `/usr` is not granted whole, because container images keep
/// their own data in `/usr/src` and `/usr/local`.
pub(super) const PROGRAMS: &[&str] = &[
    "/bin",
    "/etc/alternatives",
    "/sbin",
    "/usr/bin",
    "/usr/include",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/libexec",
    "/usr/sbin",
    "/usr/share",
];

/// What network clients look for: the names of ports, and the certificates to trust.
pub(super) const NETWORK_FILES: &[&str] = &[
    "/etc/pki/ca-trust/extracted",
    "/etc/pki/tls/certs",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/certs",
    "/usr/share/ca-certificates",
];

/// What a run needs to look names up by itself.
pub(super) const RESOLVER_FILES: &[&str] =
    &["/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf"];
