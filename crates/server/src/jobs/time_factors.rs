//! An untrusted worker has to have the trusted ones' time limits, or its verdicts would differ through no fault of its own.

use assize_store::Worker;

use crate::Server;
use crate::fault::{Fault, Result};

impl Server {
    /// A trusted worker that has joined sends away the untrusted ones that differ. An untrusted one that differs is
    /// refused, and told what to use.
    pub(super) async fn hold_donors_to_time_factors(&self, joined: &Worker) -> Result<()> {
        let differs =
            |other: &Worker| other.capabilities.time_factors != joined.capabilities.time_factors;
        if joined.is_trusted {
            for donor in self.store.present_donors().await?.into_iter().filter(differs) {
                self.store.leave(donor.id).await?;
            }
        } else if let Some(trusted) = self.store.latest_trusted_worker().await?.filter(differs) {
            self.store.leave(joined.id).await?;
            return Err(refusal(&trusted));
        }
        Ok(())
    }
}

fn refusal(trusted: &Worker) -> Fault {
    let factors = trusted.capabilities.time_factors.iter();
    let factors = Vec::from_iter(factors.map(|(id, factor)| format!("{id}={factor}")));
    Fault::conflict(match factors.is_empty() {
        true => "this judge has no time factors: set none".to_owned(),
        false => {
            format!("this judge has other time factors: use --time-factor {}", factors.join(","))
        }
    })
}
