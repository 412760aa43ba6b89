//! Those who compete. Somebody who competes alone is a team of one.

use serde::{Deserialize, Serialize};

/// A team. A server stores it as it is serialised here.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team {
    /// What submissions and clarifications call it.
    #[serde(skip)]
    pub id: i64,
    /// What the ICPC's files and tools call it. No other team of its contest has the same.
    pub key: String,
    /// What scoreboards call it.
    pub name: String,
    /// Its id at icpc.global.
    pub icpc_id: Option<String>,
    /// Its university or school.
    pub organization: Option<Organization>,
    /// Its sites and divisions, each of which has a scoreboard of its own.
    pub groups: Vec<Group>,
    /// Where its balloons go.
    pub seat: Option<String>,
    /// How it counts.
    pub status: Status,
}

/// How a team counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It is ranked.
    #[default]
    Official,
    /// It is shown in its place, and gets no rank, first solve or award.
    Unofficial,
    /// Only the jury and the team itself know of it.
    Hidden,
    /// It is hidden, and may no longer submit.
    Disqualified,
}

impl Status {
    /// Whether other teams know of it.
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Official | Self::Unofficial)
    }
}

/// A university or a school.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Organization {
    /// What the ICPC's files and tools call it.
    pub key: String,
    /// Its name.
    pub name: String,
    /// Its country, in the three letters of ISO 3166.
    pub country: Option<String>,
}

/// A site or a division.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// What URLs and the ICPC's tools call it.
    pub key: String,
    /// Its name.
    pub name: String,
}
