//! The pages. They are rendered here and work without JavaScript, which adds live updates.
//!
//! Each address has a function that shows it, and perhaps one that takes its forms. When that refuses, the page is
//! shown again with what was typed, and with the reason beside its field.

mod account;
mod accounts;
mod archive;
mod assets;
mod audit;
mod contest;
mod course;
mod dispatch;
mod field;
mod home;
mod languages;
mod live;
mod login;
mod manage;
mod page;
mod posted;
mod problem;
mod queue;
mod slips;
mod submission;
mod tricks;
mod widgets;

use assize_course::Rank;
use assize_store::Role;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

pub(crate) use self::contest::board::Boards;
use self::dispatch::{Gate, Route};
use self::page::Page;
pub(crate) use self::posted::Posted;
use crate::App;
use crate::net::{Access, Path};

const ANYONE: Gate = Gate::Site(Access::Anyone);
const MEMBERS: Gate = Gate::Site(Access::From(Role::Participant));
const JURY: Gate = Gate::Site(Access::From(Role::Jury));
const ADMINS: Gate = Gate::Site(Access::From(Role::Admin));
const CLASS: Gate = Gate::Course(Rank::Student);
const ASSISTANTS: Gate = Gate::Course(Rank::Assistant);
const TEACHERS: Gate = Gate::Course(Rank::Teacher);

macro_rules! routes {
    ($($gate:ident $path:literal => $show:path $(, $act:path)?;)*) => {
        vec![$(($path, Route { gate: $gate, show: |page| Box::pin($show(page)), act: routes!(@act $($act)?) })),*]
    };
    (@act) => { None };
    (@act $act:path) => { Some(|page| Box::pin($act(page))) };
}

/// Each page, with who may ask for it. One with a `{contest}` is also refused to those who may not know of that.
fn site() -> Vec<(&'static str, Route)> {
    routes! {
        ANYONE "/" => home::show;
        ANYONE "/login" => login::show, login::act;
        ANYONE "/signup" => login::show_sign_up, login::sign_up;
        ANYONE "/languages" => languages::show;
        ANYONE "/problems" => archive::show, archive::act;
        ANYONE "/problems/{problem}" => problem::show, problem::act;
        ANYONE "/problems/{problem}/files/{file}" => problem::file;
        ANYONE "/contests/{contest}" => contest::overview::show, contest::overview::act;
        ANYONE "/contests/{contest}/problems/{problem}" => problem::show, problem::act;
        ANYONE "/contests/{contest}/problems/{problem}/files/{file}" => problem::file;
        ANYONE "/contests/{contest}/scoreboard" => contest::scoreboard::show;
        ANYONE "/contests/{contest}/results.csv" => contest::results::csv;
        ANYONE "/contests/{contest}/results.html" => contest::results::html;
        ANYONE "/contests/{contest}/clarifications" => contest::clarifications::show, contest::clarifications::act;
        ANYONE "/contests/{contest}/languages" => languages::show;
        ANYONE "/contests/{contest}/live" => live::contest;
        MEMBERS "/account" => account::show, account::act;
        MEMBERS "/submissions" => submission::list::show;
        MEMBERS "/submissions/{id}" => submission::show, submission::jury::act;
        MEMBERS "/submissions/{id}/files/{file}" => submission::file;
        MEMBERS "/submissions/{id}/live" => live::submission;
        MEMBERS "/contests/{contest}/submissions" => contest::submissions::show, contest::submissions::act;
        MEMBERS "/contests/{contest}/submissions/{id}" => submission::show, submission::jury::act;
        JURY "/problems/{problem}/manage" => problem::manage::show, problem::manage::act;
        JURY "/contests/new" => manage::new::show, manage::new::act;
        JURY "/contests/{contest}/clarifications/{id}" => contest::clarifications::show_question, contest::clarifications::answer;
        JURY "/contests/{contest}/manage" => manage::control::show, manage::control::act;
        JURY "/contests/{contest}/manage/settings" => manage::settings::show, manage::settings::act;
        JURY "/contests/{contest}/manage/problems" => manage::problems::show, manage::problems::act;
        JURY "/contests/{contest}/manage/teams" => manage::teams::show, manage::teams::act;
        JURY "/contests/{contest}/manage/teams/{id}" => manage::team::show, manage::team::act;
        JURY "/contests/{contest}/manage/rejudgings" => manage::rejudgings::list;
        JURY "/contests/{contest}/manage/rejudgings/{id}" => manage::rejudgings::show, manage::rejudgings::act;
        JURY "/contests/{contest}/manage/balloons" => manage::balloons::show, manage::balloons::act;
        JURY "/contests/{contest}/manage/reveal" => manage::reveal::show;
        JURY "/contests/{contest}/manage/audit" => audit::show;
        JURY "/queue" => queue::show;
        JURY "/audit" => audit::show;
        ADMINS "/accounts" => accounts::show, accounts::act;
    }
}

/// One with a `{course}` is missing for all who are not in that. One with a `{student}` is a preview, for its staff.
fn courses() -> Vec<(&'static str, Route)> {
    routes! {
        ANYONE "/courses" => course::list::show, course::list::act;
        ANYONE "/join" => course::join::show, course::join::act;
        ANYONE "/tricks" => tricks::show, tricks::act;
        CLASS "/courses/{course}" => course::overview::show, course::overview::act;
        CLASS "/courses/{course}/assignments/{assignment}" => course::assignment::show, course::assignment::act;
        CLASS "/courses/{course}/assignments/{assignment}/files/{file}" => problem::file;
        CLASS "/courses/{course}/submissions/{id}" => course::submission::show, course::submission::act;
        CLASS "/courses/{course}/submissions/{id}/files/{file}" => course::submission::file;
        CLASS "/courses/{course}/submissions/{id}/live" => course::submission::live;
        CLASS "/courses/{course}/as/{student}" => course::overview::show, course::overview::act;
        CLASS "/courses/{course}/as/{student}/assignments/{assignment}" => course::assignment::show, course::assignment::act;
        CLASS "/courses/{course}/as/{student}/assignments/{assignment}/files/{file}" => problem::file;
        CLASS "/courses/{course}/as/{student}/submissions/{id}" => course::submission::show, course::submission::act;
        CLASS "/courses/{course}/as/{student}/submissions/{id}/files/{file}" => course::submission::file;
        CLASS "/courses/{course}/as/{student}/submissions/{id}/live" => course::submission::live;
        ASSISTANTS "/courses/{course}/gradebook" => course::gradebook::show;
        ASSISTANTS "/courses/{course}/gradebook/{export}" => course::gradebook::export;
        ASSISTANTS "/courses/{course}/people" => course::people::show, course::people::act;
        ASSISTANTS "/courses/{course}/people/{id}" => course::person::show, course::person::act;
        ASSISTANTS "/courses/{course}/audit" => audit::show;
        ASSISTANTS "/courses/{course}/assignments/{assignment}/grades" => course::grades::show, course::grades::act;
        ASSISTANTS "/courses/{course}/assignments/{assignment}/grades/{id}" => course::dossier::show, course::dossier::act;
        ASSISTANTS "/courses/{course}/assignments/{assignment}/statistics" => course::statistics::show;
        ASSISTANTS "/courses/{course}/assignments/{assignment}/submissions.zip" => course::download::all;
        ASSISTANTS "/courses/{course}/assignments/{assignment}/tests" => problem::manage::show, problem::manage::act;
        TEACHERS "/courses/{course}/assignments/{assignment}/settings" => course::rules::show, course::rules::act;
        TEACHERS "/courses/{course}/assignments/{assignment}/regrade" => course::regrade::show, course::regrade::act;
        TEACHERS "/courses/{course}/settings" => course::settings::show, course::settings::act;
    }
}

pub(crate) fn router() -> Router<App> {
    let pages = site()
        .into_iter()
        .chain(courses())
        .fold(Router::new(), |all, (path, route)| all.route(path, route.methods()));
    // DOMjudge's `submit` sends its users here.
    let submission = async |Path(id): Path<i64>| Redirect::to(&format!("/submissions/{id}"));
    pages
        .route("/team/submission/{id}", get(submission))
        .route("/assets/{name}", get(assets::serve))
        .fallback(dispatch::not_found)
}
