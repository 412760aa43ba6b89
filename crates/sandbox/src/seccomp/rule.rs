//! What a filter can say about one system call.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Allow,
    /// Returns this error without making the call. With 0, the call seems to succeed.
    Fail(i32),
    /// Holds the call up for the supervisor.
    Hold(Reason),
}

/// Why the supervisor has to see a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// It ends the run.
    Forbidden,
    /// It may touch the tracer's pages, or make shared memory that no sample would see.
    Mapping,
    /// It starts a thread or a process.
    NewTask,
    /// It would take a process out of the run's group.
    NewGroup,
    /// It sends a signal, to whatever its first argument names.
    Signal,
    /// It names a file.
    Path,
    /// It changes a file's mode, times or length.
    Attributes,
    /// It names a socket's address.
    Address,
}

/// Holds if one half of an argument, under a mask, is one of some values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Condition {
    /// Counts halves of arguments, the lower first.
    pub word: u32,
    pub mask: u32,
    pub values: Vec<u32>,
}

impl Condition {
    /// Tests the lower half, which is all that the kernel reads of an `int`.
    pub fn one_of<T: TryInto<u32> + Copy>(argument: u32, values: &[T]) -> Self {
        let values = values.iter().filter_map(|&value| value.try_into().ok()).collect();
        Self { word: 2 * argument, mask: u32::MAX, values }
    }

    pub fn masked(argument: u32, mask: i32, value: i32) -> Self {
        Self { mask: mask as u32, ..Self::one_of(argument, &[value as u32]) }
    }

    /// Tests the upper half.
    pub fn upper(argument: u32, mask: u32, values: &[u32]) -> Self {
        Self { word: 2 * argument + 1, mask, values: values.to_vec() }
    }

    /// Tests all 64 bits.
    pub fn exactly(argument: u32, value: u64) -> [Self; 2] {
        let upper = Self::upper(argument, u32::MAX, &[(value >> 32) as u32]);
        [Self::one_of(argument, &[value as u32]), upper]
    }

    fn holds(&self, arguments: &[u64; 6]) -> bool {
        let half = (arguments[self.word as usize / 2] >> (self.word % 2 * 32)) as u32;
        self.values.contains(&(half & self.mask))
    }
}

/// The first case whose conditions all hold decides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Rule {
    pub cases: Vec<(Vec<Condition>, Action)>,
    pub otherwise: Action,
}

impl Rule {
    /// For a call that is not listed, so that a new C library falls back instead of breaking.
    pub const UNKNOWN: Self = Self::always(Action::Fail(libc::ENOSYS));

    pub const fn always(action: Action) -> Self {
        Self { cases: Vec::new(), otherwise: action }
    }

    pub fn unless(mut self, conditions: impl Into<Vec<Condition>>, action: Action) -> Self {
        self.cases.push((conditions.into(), action));
        self
    }

    pub fn decide(&self, arguments: &[u64; 6]) -> Action {
        let applies = |conditions: &[Condition]| conditions.iter().all(|one| one.holds(arguments));
        let case = self.cases.iter().find(|(conditions, _)| applies(conditions));
        case.map_or(self.otherwise, |&(_, action)| action)
    }
}
