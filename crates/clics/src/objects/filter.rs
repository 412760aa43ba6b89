//! Choosing among a collection's objects by the ids that they refer to.

use std::borrow::Cow;

use super::access::properties;
use super::{Body, Object};
use crate::Kind;

/// Properties, each with the id that it has to hold, or none for a null.
#[derive(Debug)]
pub struct Filter(Vec<(String, Option<String>)>);

impl Filter {
    /// From a query's names and values. Those that name no reference of this kind are ignored.
    pub fn new(kind: Kind, query: impl IntoIterator<Item = (String, String)>) -> Self {
        let is_reference = |name: &str| {
            name.ends_with("_id") && properties(kind).split_whitespace().any(|one| one == name)
        };
        let terms = query.into_iter().filter(|(name, _)| is_reference(name));
        Self(terms.map(|(name, id)| (name, Some(id).filter(|id| !id.is_empty()))).collect())
    }

    /// Whether an object meets all of its terms.
    pub fn admits(&self, object: &Object<'_>) -> bool {
        self.0.iter().all(|(name, id)| object.reference(name).as_deref() == id.as_deref())
    }
}

impl Object<'_> {
    fn reference(&self, property: &str) -> Option<Cow<'_, str>> {
        Some(match (&self.0, property) {
            (Body::Submission(one), "language_id") => one.language_id.into(),
            (Body::Submission(one), "problem_id") => one.problem_id.into(),
            (Body::Submission(one), "team_id") => one.team_id?.into(),
            (Body::Judgement(one), "submission_id") => one.submission_id.to_string().into(),
            (Body::Judgement(one), "judgement_type_id") => one.judgement_type_id.to_string().into(),
            (Body::Run(one), "judgement_id") => one.judgement_id.to_string().into(),
            (Body::Run(one), "judgement_type_id") => one.judgement_type_id.to_string().into(),
            (Body::Other { value, .. }, _) => value[property].as_str()?.into(),
            _ => return None,
        })
    }
}
