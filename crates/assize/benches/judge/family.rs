//! A process and all beneath it, as `/proc` shows them.

use std::fs;

pub struct Family(pub Vec<u32>);

impl Family {
    pub fn of(eldest: u32) -> Self {
        let (mut members, mut next) = (vec![eldest], 0);
        while let Some(&pid) = members.get(next) {
            for task in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
                let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
                members.extend(children.split_whitespace().flat_map(str::parse::<u32>));
            }
            next += 1;
        }
        Self(members)
    }

    /// Each member's file of this name. That of one who has ended is empty.
    pub fn read(&self, file: &str) -> impl Iterator<Item = String> {
        let read = move |pid| fs::read_to_string(format!("/proc/{pid}/{file}"));
        self.0.iter().map(read).map(Result::unwrap_or_default)
    }

    /// The sum of one field of `smaps_rollup`.
    pub fn mib(&self, field: &str) -> f64 {
        let kib = |line: &str| {
            line.strip_prefix(field)?.strip_prefix(':')?.trim().strip_suffix(" kB")?.parse().ok()
        };
        let each = self.read("smaps_rollup").filter_map(|sums| sums.lines().find_map(kib));
        each.map(|kib: f64| kib / 1024.0).sum()
    }

    /// How many entries they have in one of their folders, such as `fd`.
    pub fn count(&self, folder: &str) -> usize {
        let list = |pid| fs::read_dir(format!("/proc/{pid}/{folder}"));
        self.0.iter().flat_map(list).map(Iterator::count).sum()
    }
}
