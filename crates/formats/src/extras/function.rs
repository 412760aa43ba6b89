//! `[function]`: a signature, and the calls that test it.

use std::collections::HashSet;
use std::sync::Arc;

use assize_model::{
    Argument, Case, Check, Comparison, Definition, Ending, Execution, Function, Group, Node, Order,
    Protocol, Reply, Setup, Signature, Step, Test, TestRule, Type, Validator, Value, Visibility,
    Worth,
};
use serde::Deserialize;
use toml::Spanned;

use super::calls::Call;
use super::fault_in;
use crate::Result;
use crate::tree::{Entry, Tree};

const REMEDY: &str = "docs/functions.md describes signatures and calls";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    signature: Spanned<String>,
    #[serde(default)]
    methods: Vec<Spanned<String>>,
    tolerance: Option<Spanned<f64>>,
    unordered: Option<Unordered>,
    checker: Option<String>,
    languages: Option<Spanned<Vec<String>>>,
    #[serde(default)]
    calls: Vec<Spanned<Call>>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Unordered(Order);

impl TryFrom<toml::Value> for Unordered {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> std::result::Result<Self, Self::Error> {
        match (value.as_bool(), value.as_str()) {
            (Some(false), _) => Ok(Self(Order::Fixed)),
            (Some(true), _) => Ok(Self(Order::OuterFree)),
            (_, Some("deep")) => Ok(Self(Order::Free)),
            _ => Err("expected true, false or \"deep\""),
        }
    }
}

impl Table {
    pub fn read(
        &self,
        rules: &[TestRule],
        has_reference: bool,
        tree: &mut Tree,
        root: &Entry,
        file: &Entry,
    ) -> Result<Definition> {
        let function = self.function(file)?;
        let checker =
            self.checker.as_ref().map(|path| tree.require(root, path, file)).transpose()?;
        let program = checker.map(|checker| tree.program(&checker)).transpose()?;
        let validators = program.map(|program| Validator {
            program,
            protocol: Protocol::Icpc,
            unbuffered: false,
        });
        let mut tests = self.tests(&function, has_reference, tree, file)?;

        let is_checked = |step: &Step| {
            step.ending != Some(Ending::Returns(Value::Null))
                || !step.changes.is_empty()
                || function.signatures[step.callee].returns != Type::Nothing
        };
        if !tests.iter().flat_map(Test::steps).any(is_checked) {
            let message = "no call's result is compared, so every submission would pass";
            return Err(fault_in(
                file,
                &self.signature,
                message,
                "add `-> TYPE`, or mark an argument as `mut`",
            ));
        }
        let mut all: Vec<_> = tests.iter_mut().collect();
        rules.iter().try_for_each(|rule| rule.apply(&mut all))?;
        for (test, call) in tests.iter_mut().zip(self.calls.iter().map(Spanned::get_ref)) {
            test.worth = call.points.map_or(test.worth, |points| Worth::Partial(points.0));
            test.visibility = call.visibility.unwrap_or(test.visibility);
        }
        let mut root = Group::new("", tests.into_iter().map(Node::Test).collect());
        root.sum_up();
        Ok(Definition {
            languages: Some(self.languages(file)?),
            execution: Execution::Function(function.into()),
            validators: validators.into_iter().collect(),
            root,
            ..Definition::default()
        })
    }

    fn function(&self, file: &Entry) -> Result<Function> {
        let mut function = Function { signatures: Vec::new(), comparison: self.comparison(file)? };
        for text in std::iter::once(&self.signature).chain(&self.methods) {
            let fault = |message: &str| {
                fault_in(file, text, format!("in this signature, {message}"), REMEDY)
            };
            let signature: Signature =
                text.get_ref().parse().map_err(|message: String| fault(&message))?;
            let is_constructor = function.signatures.is_empty() && !self.methods.is_empty();
            if is_constructor
                && (signature.returns != Type::Nothing || signature.changed().next().is_some())
            {
                return Err(fault("a constructor has no result and no `mut`"));
            } else if function.signatures.iter().any(|other| other.name == signature.name) {
                return Err(fault("the name is taken"));
            } else if signature.name == "main" {
                return Err(fault("the name cannot be main"));
            }
            function.signatures.push(signature);
            let is_odd = |kind: &Type| match kind {
                Type::LinkedList(element) => function.list_element() != Some(element),
                Type::Tree(element) => function.tree_element() != Some(element),
                _ => false,
            };
            if function.types().any(is_odd) {
                return Err(fault("all linked lists have to hold one type, and so do all trees"));
            }
        }
        Ok(function)
    }

    fn comparison(&self, file: &Entry) -> Result<Comparison> {
        let is_loose = self.tolerance.is_some() || self.unordered.is_some();
        if self.checker.is_some() && (is_loose || !self.methods.is_empty()) {
            let message = "a `checker` is for one function, and takes the place of `tolerance` and `unordered`";
            return Err(file.fault_at("checker", message, REMEDY));
        }
        let tolerance = match &self.tolerance {
            Some(stated) if !(0.0..1.0).contains(stated.get_ref()) => {
                return Err(fault_in(
                    file,
                    stated,
                    "a tolerance is at least 0, and below 1",
                    "write it like 1e-6",
                ));
            }
            stated => stated.as_ref().map_or(0.0, |stated| *stated.get_ref()),
        };
        Ok(Comparison { tolerance, order: self.unordered.map(|order| order.0).unwrap_or_default() })
    }

    fn languages(&self, file: &Entry) -> Result<Vec<String>> {
        let is_served = |id: &String| Function::LANGUAGES.contains(&id.as_str());
        match &self.languages {
            None => Ok(Function::LANGUAGES.iter().map(|&id| id.to_owned()).collect()),
            Some(ids) if !ids.get_ref().is_empty() && ids.get_ref().iter().all(is_served) => {
                Ok(ids.get_ref().clone())
            }
            Some(ids) => {
                let remedy = format!("list some of: {}", Function::LANGUAGES.join(", "));
                Err(fault_in(file, ids, "these are not languages of function problems", &remedy))
            }
        }
    }

    fn tests(
        &self,
        function: &Function,
        has_reference: bool,
        tree: &mut Tree,
        file: &Entry,
    ) -> Result<Vec<Test>> {
        if self.calls.is_empty() {
            return Err(file.fault_at(
                "[function",
                "there are no tests here",
                "add [[function.calls]] with `arguments`",
            ));
        }
        let (input, mut names, mut tests) = (tree.id(file)?, HashSet::new(), Vec::new());
        let args = vec![Argument::Input, Argument::Answer, Argument::Feedback];
        let check = Check::Validators(vec![assize_model::Call { validator: 0, args }]);
        let check = if self.checker.is_some() { check } else { Check::default() };
        for (call, number) in self.calls.iter().zip(1..) {
            tree.count_test(file)?;
            let fault = |message: String, remedy| fault_in(file, call, message, remedy);
            let mut steps =
                call.get_ref().steps(function).map_err(|message| fault(message, REMEDY))?;
            if !has_reference && self.checker.is_some() {
                steps.iter_mut().for_each(expect_nothing);
            } else if !has_reference && !steps.iter().all(Step::is_settled) {
                let remedy = "name a `reference` solution at the top of this file, or write down `returns` and `changes`";
                return Err(fault("nothing says what should come of this call".to_owned(), remedy));
            }
            let name = call.get_ref().name.clone();
            let name = name.unwrap_or_else(|| format!("{} {number}", function.signatures[0].name));
            if !names.insert(name.clone()) {
                return Err(fault(format!("two tests are named {name:?}"), "rename one"));
            }
            let setup =
                Setup { check: check.clone(), case: Some(Case::Calls(steps)), ..Setup::default() };
            let test = Test::new(name, input, None, Arc::new(setup));
            tests.push(Test {
                worth: Worth::Partial(1.0),
                visibility: Visibility::Visible,
                ..test
            });
        }
        Ok(tests)
    }
}

/// A checker may need no answer, and then gets null.
fn expect_nothing(step: &mut Step) {
    if !matches!(step.ending, Some(Ending::Raises(_))) {
        step.settle(&Reply::Returned(Value::Null, vec![Value::Null; step.changes.len()]));
    }
}
