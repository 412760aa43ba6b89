//! What administrators switch on and off while a server runs. Each is off at first.

use crate::{Result, Store};

/// One of them.
#[derive(Debug, Clone, Copy)]
pub enum Switch {
    /// Anybody may make an account, and read the archive.
    SignUp,
    /// This is a demonstration, whose lesson on cheating anybody may try.
    Demo,
}

impl Switch {
    fn name(self) -> &'static str {
        match self {
            Self::SignUp => "sign-up",
            Self::Demo => "demo",
        }
    }
}

impl Store {
    /// Whether it is on.
    pub async fn is_on(&self, switch: Switch) -> Result<bool> {
        let query = sql!("SELECT is_on FROM switches WHERE name = $1", switch.name());
        Ok(self.first(query).await?.unwrap_or(false))
    }

    /// Turns it on or off.
    pub async fn switch(&self, switch: Switch, is_on: bool) -> Result<()> {
        let upsert =
            "INSERT INTO switches VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET is_on = $2";
        self.write::<i64>(sql!(upsert, switch.name(), is_on)).await.map(drop)
    }
}
