//! What the API says of itself.

use serde::Serialize;
use serde_json::{Value, json};

use super::Objects;
use crate::Kind;

/// Something that a caller may change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    /// Set the start.
    ContestStart,
    /// Set the thaw.
    ContestThaw,
    /// Submit as its own team.
    TeamSubmit,
    /// Ask, or answer, as itself.
    PostClar,
}

/// The document at the API's root.
pub fn api_information() -> Value {
    json!({
        "version": "2026-01",
        "version_url": "https://ccs-specs.icpc.io/2026-01/contest_api",
        "provider": { "name": "Assize", "version": env!("CARGO_PKG_VERSION") },
    })
}

impl Objects<'_> {
    /// The document at `access`, for a caller whom the server allows `capabilities`.
    pub fn access(&self, capabilities: &[Capability]) -> Value {
        let kinds = Kind::ALL.into_iter();
        let kinds = kinds.filter(|&kind| kind != Kind::Runs || self.offered_runs().is_some());
        let endpoints = kinds.map(|kind| (kind.name(), properties(kind))).chain([
            ("scoreboard", "time contest_time state rows"),
            ("event-feed", "type id data token"),
        ]);
        let endpoints = endpoints.map(|(name, properties)| {
            json!({ "type": name, "properties": Vec::from_iter(properties.split_whitespace()) })
        });
        json!({ "capabilities": capabilities, "endpoints": Vec::from_iter(endpoints) })
    }
}

pub(super) fn properties(kind: Kind) -> &'static str {
    match kind {
        Kind::Contest => {
            "id name formal_name start_time duration scoreboard_freeze_duration scoreboard_thaw_time
            scoreboard_type penalty_time main_scoreboard_group_id shortname allow_submit"
        }
        Kind::State => "started frozen ended thawed finalized end_of_updates",
        Kind::JudgementTypes => "id name penalty solved",
        Kind::Languages => {
            "id name entry_point_required entry_point_name extensions compiler runner"
        }
        Kind::Problems => {
            "id label name ordinal rgb color time_limit memory_limit output_limit code_limit
            test_data_count max_score statement"
        }
        Kind::Groups => "id name",
        Kind::Organizations => "id name formal_name country",
        Kind::Teams => "id label name icpc_id organization_id group_ids hidden",
        Kind::Accounts => "id username type team_id",
        Kind::Submissions => {
            "id language_id problem_id team_id time contest_time entry_point files"
        }
        Kind::Judgements => {
            "id submission_id judgement_type_id score start_time start_contest_time end_time
            end_contest_time max_run_time"
        }
        Kind::Runs => "id judgement_id ordinal judgement_type_id time contest_time run_time",
        Kind::Clarifications => {
            "id from_team_id to_team_ids to_team_id reply_to_id problem_id text time contest_time"
        }
        Kind::Awards => "id citation team_ids",
    }
}
