//! Which arguments of a system call name files, and what the call does to them.

use libc::{AT_EMPTY_PATH, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};

use crate::channel::Call;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// Its metadata is read, or it becomes the current folder.
    Look,
    /// It is opened with `O_PATH`.
    Hold,
    Read,
    Execute,
    Write,
    /// It is written, and made first if need be.
    WriteOrMake,
    /// Its mode, times or length change, or it gets another name.
    Change,
    /// A name is added to a folder.
    Make,
    /// A name is taken from a folder, or replaced.
    Remove,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Operand {
    /// The argument that holds the descriptor which a relative path starts from.
    pub folder: Option<usize>,
    /// Without a path, the call is about that descriptor itself.
    pub path: Option<usize>,
    /// Whether an empty path means the same as none.
    pub may_be_empty: bool,
    /// Whether a link at the end of the path is followed.
    pub follows: bool,
    pub usage: Use,
}

impl Operand {
    fn path(path: usize, usage: Use) -> Self {
        let follows = !matches!(usage, Use::Make | Use::Remove);
        Self { folder: None, path: Some(path), may_be_empty: false, follows, usage }
    }

    /// A descriptor, and a path in the next argument.
    fn at(folder: usize, usage: Use) -> Self {
        Self { folder: Some(folder), ..Self::path(folder + 1, usage) }
    }

    fn no_follow(self) -> Self {
        Self { follows: false, ..self }
    }

    fn with_flags(self, flags: i32) -> Self {
        let follows = flags & AT_SYMLINK_NOFOLLOW == 0;
        Self { follows, may_be_empty: flags & AT_EMPTY_PATH != 0, ..self }
    }

    fn opened(self, flags: i32) -> Self {
        let has = |wanted| flags & wanted == wanted;
        let (usage, is_new) = match () {
            () if has(libc::O_PATH) => (Use::Hold, false),
            () if has(libc::O_CREAT | libc::O_EXCL) => (Use::Make, true),
            () if has(libc::O_CREAT) => (Use::WriteOrMake, false),
            () if flags & (libc::O_ACCMODE | libc::O_TRUNC) != 0 => (Use::Write, false),
            () => (Use::Read, false),
        };
        Self { usage, follows: !is_new && !has(libc::O_NOFOLLOW), ..self }
    }
}

/// Empty for a call that is not known to name a file.
pub(super) fn operands(call: &Call) -> Vec<Operand> {
    use Use::{Change, Execute, Look, Make, Read, Remove, WriteOrMake};
    let (path, at) = (Operand::path, Operand::at);
    let descriptor = Operand { path: None, ..at(0, Change) };
    vec![match call.name() {
        "open" => path(0, Read).opened(call.int(1)),
        "openat" => at(0, Read).opened(call.int(2)),
        "creat" => path(0, WriteOrMake),
        "execve" => path(0, Execute),
        "execveat" => at(0, Execute).with_flags(call.int(4)),

        "stat" | "statfs" | "access" | "chdir" => path(0, Look),
        "lstat" | "readlink" => path(0, Look).no_follow(),
        "faccessat" => at(0, Look),
        "statx" => at(0, Look).with_flags(call.int(2)),
        "newfstatat" | "fstatat" | "faccessat2" => at(0, Look).with_flags(call.int(3)),
        "readlinkat" => at(0, Look).with_flags(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH),

        "mkdir" | "mknod" => path(0, Make),
        "mkdirat" | "mknodat" => at(0, Make),
        "symlink" => path(1, Make),
        "symlinkat" => at(1, Make),
        "rmdir" | "unlink" => path(0, Remove),
        "unlinkat" => at(0, Remove),
        "rename" => return vec![path(0, Remove), path(1, Remove)],
        "renameat" | "renameat2" => return vec![at(0, Remove), at(2, Remove)],
        "link" => return vec![path(0, Change).no_follow(), path(1, Make)],
        "linkat" => {
            let follows = call.int(4) & AT_SYMLINK_FOLLOW != 0;
            return vec![Operand { follows, ..at(0, Change) }, at(2, Make)];
        }

        "chmod" | "truncate" | "utime" | "utimes" => path(0, Change),

        "fchmod" => descriptor,
        "utimensat" | "futimesat" if call.args[1] == 0 => descriptor,
        "fchmodat" | "futimesat" => at(0, Change),
        "utimensat" => at(0, Change).with_flags(call.int(3)),

        _ => return Vec::new(),
    }]
}

/// Whether the call can put a link, or something else that a path cannot be trusted through, where
/// there was none.
pub(super) fn rearranges(call: &Call) -> bool {
    ["rename", "link", "symlink", "mknod"].iter().any(|name| call.name().starts_with(name))
}

#[cfg(test)]
mod tests {
    use syscalls::Sysno;

    use super::*;
    use crate::seccomp::calls::{ATTRIBUTES, PATHS};

    #[test]
    fn every_call_that_is_held_for_its_path_has_operands() {
        let names = [PATHS, ATTRIBUTES].into_iter().flat_map(str::split_whitespace);
        for number in names.filter_map(|name| name.parse::<Sysno>().ok()) {
            let call = Call { thread: 1, number: number.id(), foreign: false, args: [1; 6], id: 0 };
            assert!(!operands(&call).is_empty(), "{number}");
        }
    }
}
