//! Applying events in turn, which leaves the last word on each object.

use std::slice;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::shapes::{self, Text};
use crate::Kind;

/// A line of any release.
#[derive(Debug, Deserialize)]
struct Event {
    r#type: Option<String>,
    /// What 2021-11 calls the type.
    endpoint: Option<String>,
    /// Only in 2021-11.
    contest_id: Option<Text>,
    /// Only in 2020-03, where `id` is the event's own.
    op: Option<Operation>,
    id: Option<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Create,
    Update,
    Delete,
}

/// An object, and the line that last described it.
#[derive(Debug)]
pub(super) struct Lined<T> {
    pub line: u64,
    pub object: T,
    /// The line on which it first appeared, and its index there.
    first: (u64, usize),
}

/// By id.
pub(super) type Collection<T> = IndexMap<Text, Lined<T>>;

#[derive(Debug, Default)]
pub(super) struct Replay {
    contest_id: Option<Text>,
    pub contest: Option<shapes::Contest>,
    pub state: shapes::State,
    pub judgement_types: Collection<shapes::JudgementType>,
    pub problems: Collection<shapes::Problem>,
    pub groups: Collection<shapes::Group>,
    pub organizations: Collection<shapes::Organization>,
    pub teams: Collection<shapes::Team>,
    pub submissions: Collection<shapes::Submission>,
    pub judgements: Collection<shapes::Judgement>,
    pub clarifications: Collection<shapes::Clarification>,
    pub awards: Collection<shapes::Award>,
}

impl Replay {
    /// Puts objects in the order of their first appearance, which deletions disturb.
    pub fn restore_order(&mut self) {
        fn sort<T>(collection: &mut Collection<T>) {
            collection.sort_by(|_, a, _, b| a.first.cmp(&b.first));
        }
        sort(&mut self.problems);
        sort(&mut self.teams);
        sort(&mut self.submissions);
        sort(&mut self.judgements);
        sort(&mut self.clarifications);
    }

    /// An error says what is wrong with the event.
    pub fn apply(&mut self, line: u64, value: &Value) -> Result<(), String> {
        const NO_EVENT: &str = "this is not an event, which is an object with a type and data";
        let event: Event =
            parse("this event", Some(value).filter(|one| one.is_object()).ok_or(NO_EVENT)?)?;
        let name = event.r#type.as_deref().or(event.endpoint.as_deref()).ok_or(NO_EVENT)?;
        if let Some(id) = &event.contest_id
            && self.contest_id.get_or_insert_with(|| id.clone()) != id
        {
            return Err(format!("this event is of a second contest, {:?}", id.0));
        }
        // The API has clients ignore the types that they do not know.
        let Some(kind) = Kind::named(if name == "contests" { "contest" } else { name }) else {
            return Ok(());
        };
        let update = Update { event: &event, data: &value["data"], name, line };
        match kind {
            Kind::Contest => update.single().map(|contest| self.contest = contest),
            Kind::State => update.single().map(|state| self.state = state.unwrap_or_default()),
            Kind::JudgementTypes => update.apply(&mut self.judgement_types),
            Kind::Problems => update.apply(&mut self.problems),
            Kind::Groups => update.apply(&mut self.groups),
            Kind::Organizations => update.apply(&mut self.organizations),
            Kind::Teams => update.apply(&mut self.teams),
            Kind::Submissions => update.apply(&mut self.submissions),
            Kind::Judgements => update.apply(&mut self.judgements),
            Kind::Clarifications => update.apply(&mut self.clarifications),
            Kind::Awards => update.apply(&mut self.awards),
            Kind::Languages | Kind::Accounts | Kind::Runs => Ok(()),
        }
    }
}

struct Update<'a> {
    event: &'a Event,
    data: &'a Value,
    name: &'a str,
    line: u64,
}

impl Update<'_> {
    fn is_deletion(&self) -> bool {
        self.data.is_null() || self.event.op == Some(Operation::Delete)
    }

    fn single<T: DeserializeOwned>(&self) -> Result<Option<T>, String> {
        match self.data.as_array().map(Vec::as_slice) {
            _ if self.is_deletion() => Ok(None),
            Some([only]) => parse(self.name, only).map(Some),
            Some(_) => Err(format!("{}: expected one object", self.name)),
            None => parse(self.name, self.data).map(Some),
        }
    }

    fn apply<T: DeserializeOwned>(&self, collection: &mut Collection<T>) -> Result<(), String> {
        let id = |data: &Value| {
            let outer = self.event.id.clone().filter(|_| self.event.op.is_none());
            let id = Text::try_from(data["id"].clone()).ok().or(outer);
            id.ok_or_else(|| format!("{}: missing field `id`", self.name))
        };
        if self.is_deletion() {
            collection.swap_remove(&id(self.data)?);
            return Ok(());
        }
        let all = self.data.as_array().inspect(|_| collection.clear());
        for (index, data) in
            all.map_or(slice::from_ref(self.data), Vec::as_slice).iter().enumerate()
        {
            let (id, object) = (id(data)?, parse(self.name, data)?);
            let first = collection.get(&id).map_or((self.line, index), |old| old.first);
            collection.insert(id, Lined { line: self.line, first, object });
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(what: &str, value: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| format!("{what}: {error}"))
}
