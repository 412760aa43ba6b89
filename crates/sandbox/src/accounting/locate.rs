//! Finding the cgroups that we may make our own beneath.

use std::fs;
use std::path::{Path, PathBuf};

use super::Source;
use super::cgroup::{Parent, sweep};
use crate::Error;
use crate::error::{Result, Step};

/// Where we move to, as a v2 cgroup cannot both hold processes and pass controllers down.
const OUR_LEAF: &str = "assize.supervisor";

pub(super) fn v1() -> Result<Source> {
    let find = |controller| {
        let folder = own_cgroup(controller)
            .ok_or_else(|| Error::setup(format!("cgroup v1 has no {controller} hierarchy here")))?;
        usable(folder).map_err(|error| error.with_remedy("cgroup v1 needs root"))
    };
    Ok(Source::CgroupV1 { memory: find("memory")?, cpuacct: find("cpuacct")? })
}

pub(super) fn v2(configured: Option<&Path>) -> Result<Source> {
    let folder = match configured {
        Some(folder) => std::path::absolute(folder).step("find the configured cgroup")?,
        None => match own_cgroup("").ok_or_else(|| Error::setup("cgroup v2 is not mounted"))? {
            leaf if leaf.ends_with(OUR_LEAF) => leaf.with_file_name(""),
            own => own,
        },
    };
    if !lists_memory(&folder.join("cgroup.controllers")) {
        let folder = folder.display();
        return Err(Error::setup(format!("{folder} has no cgroup v2 memory controller")));
    }
    pass_memory_down(&folder).and_then(|()| usable(folder)).map(Source::CgroupV2).map_err(|error| {
        error.with_remedy(
            "start Assize alone in a delegated cgroup: \
             systemd-run --user --scope -p Delegate=yes assize …",
        )
    })
}

fn lists_memory(file: &Path) -> bool {
    fs::read_to_string(file).is_ok_and(|list| list.split_whitespace().any(|name| name == "memory"))
}

fn pass_memory_down(folder: &Path) -> Result<()> {
    let control = folder.join("cgroup.subtree_control");
    if lists_memory(&control) {
        return Ok(());
    }
    let what = format!("enable the memory controller in {}", folder.display());
    let ourselves = std::process::id().to_string();
    if fs::read_to_string(folder.join("cgroup.procs")).step(&what)?.trim() == ourselves {
        let leaf = folder.join(OUR_LEAF);
        fs::create_dir_all(&leaf).step(&what)?;
        fs::write(leaf.join("cgroup.procs"), ourselves).step(&what)?;
    }
    fs::write(control, "+memory").step(&what)
}

fn usable(folder: PathBuf) -> Result<PathBuf> {
    sweep(&folder);
    Parent::open(&folder)?.make_child()?;
    Ok(folder)
}

/// Our cgroup's folder in the hierarchy of a v1 controller, or in v2's for an empty name.
pub(super) fn own_cgroup(controller: &str) -> Option<PathBuf> {
    let read = |path| fs::read(path).map(|text| String::from_utf8_lossy(&text).into_owned()).ok();
    find_folder(controller, &read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?)
}

fn find_folder(controller: &str, cgroups: &str, mounts: &str) -> Option<PathBuf> {
    let names_it = |list: &str| list.split(',').any(|name| name == controller);
    let own = cgroups.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        names_it(controllers).then_some(Path::new(path))
    })?;
    mounts.lines().find_map(|line| {
        let (mount, filesystem) = line.split_once(" - ")?;
        let is_the_hierarchy = match filesystem.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => controller.is_empty(),
            ["cgroup", _, options] => names_it(options),
            _ => false,
        };
        let mut paths = mount.split(' ').skip(3);
        let (root, mount_point) = (paths.next()?, paths.next()?);
        let inside = own.strip_prefix(root).ok().filter(|path| !path.starts_with(".."))?;
        is_the_hierarchy.then(|| Path::new(mount_point).join(inside))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOUNTS: &str = "\
30 25 0:26 / /sys/fs/cgroup/unified rw shared:5 - cgroup2 cgroup2 rw
31 25 0:27 /docker/abc /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory
32 25 0:28 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct";

    #[test]
    fn our_folder_is_found_in_each_hierarchy() {
        let cgroups = "4:memory:/docker/abc/job\n3:cpu,cpuacct:/a\n0::/user.slice/x.scope";
        let find = |controller| find_folder(controller, cgroups, MOUNTS);
        assert_eq!(find("memory"), Some("/sys/fs/cgroup/memory/job".into()));
        assert_eq!(find("cpuacct"), Some("/sys/fs/cgroup/cpu,cpuacct/a".into()));
        assert_eq!(find(""), Some("/sys/fs/cgroup/unified/user.slice/x.scope".into()));
        assert_eq!(find("pids"), None);
    }

    #[test]
    fn a_cgroup_outside_the_mounted_part_is_not_found() {
        assert_eq!(find_folder("memory", "4:memory:/elsewhere", MOUNTS), None);
        assert_eq!(find_folder("", "0::/../sibling", MOUNTS), None);
    }
}
