//! Picking some of a large class, by the query's `q` and `section`.

use std::collections::{BTreeSet, HashSet};

use askama::Template;
use assize_contest::key_of;
use assize_course::{Identity, Person};

use crate::pages::Page;
use crate::pages::field::{Options, options_or};

/// It is shown as the form that picks them.
#[derive(Template)]
#[template(path = "course/roll.html")]
pub(super) struct Roll<'a> {
    page: &'a Page,
    sections: Options,
    /// What else its page can pick by, as `show`.
    pub states: Options,
    pub people: Vec<Person>,
    /// How many there are without a filter.
    pub whole: usize,
    /// The names that several have.
    shared: HashSet<String>,
}

impl<'a> Roll<'a> {
    pub fn of(page: &'a Page, mut people: Vec<Person>) -> Self {
        let sections = BTreeSet::from_iter(people.iter().map(|one| &one.identity.section));
        let sections =
            sections.into_iter().filter(|name| !name.is_empty()).map(|name| (name, name));
        let (sections, whole) = (options_or("All", sections), people.len());
        let (mut seen, names) = (HashSet::new(), people.iter().map(|one| &one.identity.name));
        let shared = names.filter(|name| !seen.insert(*name)).cloned().collect();
        let (wanted, section) =
            (page.query.find("q").map(str::to_lowercase), page.query.find("section"));
        people.retain(|one| {
            section.is_none_or(|section| one.identity.section == section)
                && wanted.as_ref().is_none_or(|wanted| matches(one, wanted))
        });
        Self { page, sections, states: Vec::new(), people, whole, shared }
    }

    /// Whether their name alone does not say who they are.
    pub fn has_namesake(&self, person: &Person) -> bool {
        self.shared.contains(&person.identity.name)
    }
}

/// Each word has to be found. A name is also found without its accents.
fn matches(person: &Person, wanted: &str) -> bool {
    let Identity { name, email, student_id, .. } = &person.identity;
    let all =
        format!("{name} {} {email} {student_id} {}", key_of(name), person.login).to_lowercase();
    wanted.split_whitespace().all(|word| all.contains(word))
}
