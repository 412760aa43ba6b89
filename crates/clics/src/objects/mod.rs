//! The objects of release 2026-01. They are made from a view alone, so they know no more than it does.

mod access;
mod activity;
mod awards;
mod filter;
mod scoreboard;
mod setup;

use std::{fmt, iter};

use assize_contest::{Status, View};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;

pub use self::access::{Capability, api_information};
pub use self::activity::NO_LANGUAGE;
pub use self::filter::Filter;
pub use self::scoreboard::Scoreboard;
pub(crate) use self::setup::State;
use crate::scalars::{Id, RelTime};
use crate::{Account, Details, Kind};

/// All that one caller can get of one contest at one moment.
#[derive(Debug, Clone)]
pub struct Objects<'a> {
    view: View<'a>,
    details: &'a Details,
    account: Option<Account<'a>>,
    /// The id of a group of the official teams, where there are others. It is how the API leaves a team
    /// off the scoreboard.
    main_group: Option<String>,
}

/// One object, to be serialised as JSON.
#[derive(Debug, Hash, Serialize)]
#[serde(transparent)]
pub struct Object<'a>(Body<'a>);

/// The kinds that come in tens of thousands have types that borrow.
#[derive(Debug, Hash, Serialize)]
#[serde(untagged)]
enum Body<'a> {
    Submission(activity::Submission<'a>),
    Judgement(activity::Judgement),
    Run(activity::Run),
    Other {
        #[serde(skip)]
        id: Id,
        #[serde(flatten)]
        value: Value,
    },
}

impl<'a> Objects<'a> {
    /// It makes no object yet.
    pub fn new(view: View<'a>, details: &'a Details) -> Self {
        let main_group = view.teams().any(|team| team.status != Status::Official).then(|| {
            let (groups, mut id, mut count) = (view.groups(), "official".to_owned(), 1);
            while groups.iter().any(|group| group.key == id) {
                count += 1;
                id = format!("official-{count}");
            }
            id
        });
        Self { view, details, account: None, main_group }
    }

    /// The same, for a caller who has said who they are.
    pub fn with_account(self, account: Option<Account<'a>>) -> Self {
        Self { account, ..self }
    }

    /// All of a kind. The contest and its state are each alone in theirs.
    pub fn list(&self, kind: Kind) -> Box<dyn Iterator<Item = Object<'a>> + Send + '_> {
        let keyed = |values: Vec<Value>| Box::new(values.into_iter().map(Object::keyed));
        match kind {
            Kind::Contest => Box::new(iter::once(Object::keyed(self.contest()))),
            Kind::State => Box::new(iter::once(self.state().into())),
            Kind::JudgementTypes => keyed(setup::judgement_types()),
            Kind::Languages => keyed(self.languages()),
            Kind::Problems => keyed(self.problems()),
            Kind::Groups => keyed(self.groups()),
            Kind::Organizations => keyed(self.organizations()),
            Kind::Teams => keyed(self.teams()),
            Kind::Accounts => Box::new(self.account().into_iter()),
            Kind::Submissions => Box::new(self.counted().filter_map(|seen| self.submitted(&seen))),
            Kind::Judgements => Box::new(self.counted().filter_map(|seen| self.judgement(&seen))),
            Kind::Runs => Box::new(self.list(Kind::Judgements).flat_map(|one| self.runs_of(&one))),
            Kind::Clarifications => Box::new(self.clarifications().into_iter()),
            Kind::Awards => keyed(self.awards()),
        }
    }

    /// One by its id. This also finds the caller's submissions that do not count, which are not listed.
    pub fn get(&self, kind: Kind, id: &str) -> Option<Object<'a>> {
        let has_id = |object: &Object<'_>| object.id().to_string() == id;
        match kind {
            Kind::Submissions => {
                self.submitted(&self.view.submission(id.parse().ok()?)?).filter(has_id)
            }
            Kind::Runs => {
                let judgement = self.get(Kind::Judgements, id.rsplit_once('-')?.0)?;
                self.runs_of(&judgement).into_iter().find(has_id)
            }
            _ => self.list(kind).find(has_id),
        }
    }

    /// Zero while there is no start.
    fn contest_time(&self, time: Timestamp) -> RelTime {
        let start = self.view.contest().start;
        RelTime(start.map_or(SignedDuration::ZERO, |start| time.duration_since(start)))
    }
}

impl Object<'_> {
    fn keyed(value: Value) -> Self {
        let id = Id::Key(value["id"].as_str().unwrap_or_default().into());
        Self(Body::Other { id, value: without_nulls(value) })
    }

    pub(crate) fn id(&self) -> &Id {
        match &self.0 {
            Body::Submission(submission) => &submission.id,
            Body::Judgement(judgement) => &judgement.id,
            Body::Run(run) => &run.id,
            Body::Other { id, .. } => id,
        }
    }

    /// How many runs refer to it.
    pub(crate) fn runs(&self) -> u32 {
        match &self.0 {
            Body::Judgement(judgement) => judgement.runs,
            _ => 0,
        }
    }
}

/// As JSON.
impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl From<State> for Object<'_> {
    fn from(state: State) -> Self {
        Self(Body::Other { id: Id::Key("".into()), value: serde_json::json!(state) })
    }
}

/// The API takes an absent property for null, but its schemas do not always allow a null.
fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(properties) = &mut value {
        properties.retain(|_, value| !value.is_null());
    }
    value
}
