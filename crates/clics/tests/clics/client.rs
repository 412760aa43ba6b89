//! A client of a feed, which keeps what it is sent.

use std::collections::BTreeMap;

use assize_clics::{Feed, Kind, Objects};
use serde_json::{Value, json};

const REFERENCES: [(&str, &str); 12] = [
    ("team_id", "teams"),
    ("team_ids", "teams"),
    ("from_team_id", "teams"),
    ("to_team_ids", "teams"),
    ("group_ids", "groups"),
    ("organization_id", "organizations"),
    ("problem_id", "problems"),
    ("language_id", "languages"),
    ("submission_id", "submissions"),
    ("judgement_id", "judgements"),
    ("judgement_type_id", "judgement-types"),
    ("reply_to_id", "clarifications"),
];

#[derive(Debug, Default)]
pub struct Client {
    /// By type and id.
    held: BTreeMap<(String, String), Value>,
    token: Option<String>,
}

impl Client {
    pub fn connect(&self) -> Feed {
        self.token.as_ref().map_or_else(Feed::new, |token| Feed::since(token).unwrap())
    }

    /// Takes a line, and sums it up as `teams t1`, `teams t1 deleted`, `state` or `teams replaced`.
    pub fn take(&mut self, line: &str) -> String {
        let event: Value = serde_json::from_str(line.strip_suffix('\n').unwrap()).unwrap();
        let (kind, id) = (event["type"].as_str().unwrap(), event["id"].as_str().unwrap_or(""));
        self.token = Some(event["token"].as_str().unwrap().into());
        let key = |id: &str| (kind.to_owned(), id.to_owned());
        match &event["data"] {
            Value::Null => {
                self.held.remove(&key(id)).unwrap();
                format!("{kind} {id} deleted")
            }
            Value::Array(all) => {
                self.held.retain(|(other, _), _| other != kind);
                self.held
                    .extend(all.iter().map(|one| (key(one["id"].as_str().unwrap()), one.clone())));
                format!("{kind} replaced")
            }
            object => {
                self.held.insert(key(id), object.clone());
                format!("{kind} {id}").trim_end().to_owned()
            }
        }
    }

    /// Takes all that is new, after which it must hold what `objects` lists.
    pub fn follow(&mut self, feed: &mut Feed, objects: &Objects<'_>) -> Vec<String> {
        let events = feed.advance(objects).map(|line| self.take(&line)).collect();
        self.assert_holds(objects);
        events
    }

    pub fn assert_holds(&self, objects: &Objects<'_>) {
        let listed = Kind::ALL.into_iter().flat_map(|kind| {
            objects.list(kind).map(move |object| {
                let object = json!(object);
                let id = if kind.is_single() { "" } else { object["id"].as_str().unwrap() };
                ((kind.name().to_owned(), id.to_owned()), object)
            })
        });
        assert_eq!(self.held, listed.collect());
    }

    /// Every reference resolves, and no submission has two judgements.
    pub fn assert_consistent(&self) {
        let mut judged = Vec::new();
        for object in self.held.values() {
            for (property, kind) in REFERENCES {
                let value = &object[property];
                let ids = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                for id in ids.iter().filter_map(Value::as_str) {
                    assert!(
                        self.held.contains_key(&(kind.into(), id.into())),
                        "{kind} {id}: {object}"
                    );
                }
            }
            if let Some(id) = object["submission_id"].as_str() {
                assert!(!judged.contains(&id), "{object}");
                judged.push(id);
            }
        }
    }
}
