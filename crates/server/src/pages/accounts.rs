//! All accounts, for administrators.

use askama::Template;
use assize_store::{Account, Role, Switch};
use axum::response::Response;

use super::field::{Options, options};
use super::slips;
use super::{Page, widgets};
use crate::accounts;
use crate::contests::Slip;
use crate::fault::Result;

const MOST_SHOWN: usize = 100;

#[derive(Template)]
#[template(path = "accounts.html")]
struct Accounts<'a> {
    page: &'a Page,
    all: Vec<Account>,
    /// The one that is being changed.
    chosen: Option<Account>,
    roles: Options,
    may_sign_up: bool,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let store = &page.app.store;
    let accounts = Accounts {
        page,
        all: store
            .find_accounts(page.query.find("q").unwrap_or_default(), MOST_SHOWN as i64)
            .await?,
        chosen: store.account(page.query.find("account").unwrap_or_default()).await?,
        roles: options(
            [Role::Participant, Role::Jury, Role::Admin].map(|role| (role.name(), role.name())),
        ),
        may_sign_up: store.is_on(Switch::SignUp).await?,
    };
    page.show("Accounts", &accounts)
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    let (store, posted) = (&page.app.store, &page.posted);
    let chosen = || page.app.account(page.query.text("account"));
    let (account, password, deed) = match posted.action() {
        switch @ ("open" | "close") => {
            store.switch(Switch::SignUp, switch == "open").await?;
            return page
                .noted(if switch == "open" { "Opened sign-up" } else { "Closed sign-up" })
                .await;
        }
        "role" => {
            let (account, role) = (chosen().await?, accounts::role(posted.text("role"))?);
            store.change_account(account.id, Some(role), None).await?;
            return page.noted(&format!("Gave {} the role {}", account.name, role.name())).await;
        }
        "delete" => {
            let account = chosen().await?;
            store.delete_account(account.id).await?;
            return page.noted(&format!("Deleted the account {}", account.name)).await;
        }
        "add" => {
            let (name, role) = (posted.required("name")?, accounts::role(posted.text("role"))?);
            accounts::check_name(&name)?;
            let (password, hash) = accounts::issue_password().await?;
            let account = store.add_account(&name, role, &hash).await;
            (
                account.map_err(|error| crate::Fault::from(error).about("name"))?,
                password,
                "Made the account",
            )
        }
        "password" => {
            let (account, (password, hash)) = (chosen().await?, accounts::issue_password().await?);
            store.change_account(account.id, None, Some(&hash)).await?;
            (account, password, "Made a new password for")
        }
        _ => return Err(posted.unknown_action()),
    };
    let deed = format!("{deed} {}", account.name);
    page.note(&deed).await?;
    let slip =
        Slip { holder: format!("({})", account.role.name()), account: account.name, password };
    slips::show(page, &deed, &[slip], &[], "/accounts")
}
