//! How a package's output is checked: by its own validators, or by the default one.

use assize_model::{Argument, Call, Check, Program, Protocol, Validator};

use super::metadata::{Metadata, Version};
use super::{programs, token_flags};
use crate::Result;
use crate::tree::{Entry, Listing, Tree};

pub(super) struct Checking<'a> {
    /// Arguments for every test, ahead of its own.
    flags: &'a [String],
    /// Where they are written.
    pub origin: &'a Entry,
    validators: Vec<(String, Program)>,
    is_missing: bool,
}

impl<'a> Checking<'a> {
    /// `origin` is where `metadata` came from.
    pub fn read(
        tree: &mut Tree,
        listing: &Listing,
        metadata: &'a Metadata,
        origin: &'a Entry,
    ) -> Result<Self> {
        let constants = &metadata.constants;
        let (one, several) = (listing.get("output_validator"), listing.get("output_validators"));
        let mut validators = match one {
            Some(one) => vec![(one.name.to_string(), constants.program(tree, one)?)],
            None => programs::each_in(tree, several, constants)?,
        };
        validators.retain(|(_, validator)| !validator.files.is_empty());
        let folder = one.or(several).unwrap_or(origin);

        let is_asked_for = metadata.is_conversation() || metadata.is("custom");
        // Only in a legacy package does the folder's presence not say enough.
        let is_implied =
            (metadata.version() != Version::Legacy || one.is_some()) && !metadata.is("default");
        let is_missing = is_asked_for && validators.is_empty();
        let remedy = "put one in output_validator/ (or output_validators/ in the legacy format)";
        if is_missing && metadata.is_conversation() {
            return Err(origin
                .fault("this problem asks for its own output validator, and has none", remedy));
        } else if is_missing {
            let message = "this problem asks for its own output validator, and has none, so any output \
                but the answer itself gets JE";
            tree.warn([origin.fault_at("custom", message, remedy)]);
        } else if !validators.is_empty() && !is_asked_for && !is_implied {
            let remedy = "to use it, put `validation: custom` in problem.yaml";
            tree.warn([folder.fault("this validator is not used", remedy)]);
            validators.clear();
        } else if validators.len() > 1 && metadata.is_conversation() {
            return Err(folder
                .fault("an interactive or multi-pass problem has several validators", "keep one"));
        }
        Ok(Self { flags: &metadata.validator_flags.0, origin, validators, is_missing })
    }

    pub fn has_validator(&self) -> bool {
        !self.validators.is_empty()
    }

    /// The check of a test with `own_flags`, which the file `origin` gives to all validators or to one.
    pub fn check(&self, own_flags: &[String], only: Option<&str>, origin: &Entry) -> Result<Check> {
        let flags = [self.flags, own_flags].concat();
        if self.is_missing {
            return Ok(Check::Missing);
        } else if !self.has_validator() {
            return token_flags::check_unambiguous(self.flags)
                .and_then(|()| token_flags::check_unambiguous(own_flags))
                .and_then(|()| token_flags::parse(&flags))
                .map(Check::Tokens)
                .map_err(|message| origin.fault_at("validator_", message, token_flags::KNOWN));
        }
        let paths = [Argument::Input, Argument::Answer, Argument::Feedback];
        let args: Vec<_> = paths.into_iter().chain(flags.into_iter().map(Argument::Word)).collect();
        let is_named = |name: &str| {
            only.is_none_or(|only| {
                name == only || name.rsplit_once('.').is_some_and(|(stem, _)| stem == only)
            })
        };
        let chosen = self.validators.iter().enumerate().filter(|(_, (name, _))| is_named(name));
        let calls: Vec<_> =
            chosen.map(|(validator, _)| Call { validator, args: args.clone() }).collect();
        match only.filter(|_| calls.is_empty()) {
            Some(name) => Err(origin.fault_at(
                name,
                format!("no output validator is named {name}"),
                "check its name",
            )),
            None => Ok(Check::Validators(calls)),
        }
    }

    pub fn into_validators(self) -> Vec<Validator> {
        let validator =
            |(_, program)| Validator { program, protocol: Protocol::Icpc, unbuffered: false };
        self.validators.into_iter().map(validator).collect()
    }
}
