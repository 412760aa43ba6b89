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
mod submission;
mod widgets;

use assize_store::Role;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

pub(crate) use self::contest::board::Boards;
use self::dispatch::Route;
use self::page::Page;
pub(crate) use self::posted::Posted;
use crate::App;
use crate::net::{Access, Path};

const ANYONE: Access = Access::Anyone;
const MEMBERS: Access = Access::From(Role::Participant);
const JURY: Access = Access::From(Role::Jury);
const ADMINS: Access = Access::From(Role::Admin);

macro_rules! routes {
    ($($access:ident $path:literal => $show:path $(, $act:path)?;)*) => {
        [$(($path, Route { access: $access, show: |page| Box::pin($show(page)), act: routes!(@act $($act)?) })),*]
    };
    (@act) => { None };
    (@act $act:path) => { Some(|page| Box::pin($act(page))) };
}

/// Every page, with who may ask for it. One with a `{contest}` is also refused to those who may not know of that.
pub(crate) fn router() -> Router<App> {
    let table = routes! {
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
    };
    let pages = table
        .into_iter()
        .fold(Router::new(), |all, (path, route)| all.route(path, route.methods()));
    // DOMjudge's `submit` sends its users here.
    let submission = async |Path(id): Path<i64>| Redirect::to(&format!("/submissions/{id}"));
    pages
        .route("/team/submission/{id}", get(submission))
        .route("/assets/{name}", get(assets::serve))
        .fallback(dispatch::not_found)
}
