//! The types of object.

/// An endpoint under a contest, and a type of event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the endpoint of that name")]
pub enum Kind {
    Contest,
    State,
    JudgementTypes,
    Languages,
    Problems,
    Groups,
    Organizations,
    Teams,
    Accounts,
    Submissions,
    Judgements,
    Runs,
    Clarifications,
    Awards,
}

impl Kind {
    /// Each comes after those that it refers to.
    pub const ALL: [Self; 14] = [
        Self::Contest,
        Self::State,
        Self::JudgementTypes,
        Self::Languages,
        Self::Problems,
        Self::Groups,
        Self::Organizations,
        Self::Teams,
        Self::Accounts,
        Self::Submissions,
        Self::Judgements,
        Self::Runs,
        Self::Clarifications,
        Self::Awards,
    ];

    /// What paths and events call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Contest => "contest",
            Self::State => "state",
            Self::JudgementTypes => "judgement-types",
            Self::Languages => "languages",
            Self::Problems => "problems",
            Self::Groups => "groups",
            Self::Organizations => "organizations",
            Self::Teams => "teams",
            Self::Accounts => "accounts",
            Self::Submissions => "submissions",
            Self::Judgements => "judgements",
            Self::Runs => "runs",
            Self::Clarifications => "clarifications",
            Self::Awards => "awards",
        }
    }

    /// The one with that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Whether a contest has just one, which is then no collection.
    pub fn is_single(self) -> bool {
        matches!(self, Self::Contest | Self::State)
    }
}
