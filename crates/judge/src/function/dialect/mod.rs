//! What a signature looks like in each language, and how a harness is joined to a submission there.

mod cpp;
mod go;
mod java;
mod node;
mod python;
mod rust;

use assize_model::{
    Definition, Diagnostic, Ending, Execution, Function, Parameter, Signature, Type,
};

use crate::{Language, Sources};

trait Dialect {
    /// The words that cannot be names.
    fn keywords(&self) -> &'static str;

    /// The file's name, and a function or class that builds and does nothing.
    fn starter(&self, interface: &Interface) -> (String, String);

    /// The type of a node, which has `val` and these links.
    fn node(&self, node: &Node<'_>, interface: &Interface) -> String;

    /// `nodes` are the definitions of the nodes that the submission lacks.
    fn attach(&self, interface: &Interface, nodes: &str, sources: &mut Sources);
}

/// A problem's signatures, with names that one language can have.
struct Interface {
    function: Function,
    /// For each signature, whether a call expects it to fail.
    fails: Vec<bool>,
    /// Whether an argument is beyond the whole numbers that a float holds.
    has_large_numbers: bool,
}

struct Node<'a> {
    name: &'static str,
    links: &'static [&'static str],
    value: &'a Type,
}

/// Code for a student to start from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Starter {
    /// What to call its file.
    pub file: String,
    /// Its source.
    pub text: String,
}

/// The harnesses' own text, which decides what comes of a call as much as the submission's does.
pub(crate) fn harnesses() -> [&'static str; 6] {
    [cpp::HARNESS, go::HARNESS, java::HARNESS, node::HARNESS, python::HARNESS, rust::HARNESS]
}

/// The starter code of a function problem.
pub fn starter(problem: &Definition, language: &Language) -> Result<Starter, Diagnostic> {
    let (dialect, interface) = choose(problem, language)?;
    let (file, text) = dialect.starter(&interface);
    Ok(Starter { file, text })
}

/// Makes a program of a submission to a function problem.
pub(crate) fn attach(problem: &Definition, sources: &mut Sources) -> Result<(), Diagnostic> {
    let (dialect, interface) = choose(problem, &sources.language)?;
    let definition = |node: &Node<'_>| {
        format!(r"(?m)^\s*(?:[a-z]+\s+)*(?:class|struct|type|interface|function)\s+{}\b", node.name)
    };
    let missing = interface.nodes().filter(|node| sources.file_with(&definition(node)).is_none());
    let nodes: String = missing.map(|node| dialect.node(&node, &interface)).collect();
    dialect.attach(&interface, &nodes, sources);
    Ok(())
}

fn choose(
    problem: &Definition,
    language: &Language,
) -> Result<(&'static dyn Dialect, Interface), Diagnostic> {
    let Execution::Function(function) = &problem.execution else {
        return Err(Diagnostic::new(
            &problem.name,
            "this is not a function problem",
            "name one with [function] in its assize.toml",
        ));
    };
    let (id, allowed) = (
        language.variant_of.as_ref().unwrap_or(&language.id),
        problem.languages.clone().unwrap_or_default(),
    );
    let dialect: &dyn Dialect = match allowed.iter().find(|other| *other == id).map(String::as_str)
    {
        Some("cpp") => &cpp::Cpp,
        Some("go") => &go::Go,
        Some("java") => &java::Java,
        Some("javascript") => &node::Script { is_typed: false },
        Some("typescript") => &node::Script { is_typed: true },
        Some("python3") => &python::Python,
        Some("rust") => &rust::Rust,
        _ => {
            let message = format!("this problem does not allow {}", language.name);
            return Err(Diagnostic::new(
                &problem.name,
                message,
                format!("use one of: {}", allowed.join(", ")),
            ));
        }
    };

    let mut function = Function::clone(function);
    for Signature { name, parameters, .. } in &mut function.signatures {
        for name in parameters.iter_mut().map(|parameter| &mut parameter.name).chain([name]) {
            name.extend(
                dialect.keywords().split_whitespace().any(|word| word == name).then_some('_'),
            );
        }
    }
    let (mut fails, mut has_large_numbers) = (vec![false; function.signatures.len()], false);
    for step in problem.root.tests().iter().flat_map(|test| test.steps()) {
        fails[step.callee] |= matches!(step.ending, Some(Ending::Raises(_)));
        has_large_numbers |= step.has_large_numbers();
    }
    Ok((dialect, Interface { function, fails, has_large_numbers }))
}

impl Interface {
    /// The function's or the class's.
    fn name(&self) -> &str {
        &self.function.signatures[0].name
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.function.signatures.iter().map(|signature| signature.name.clone())
    }

    fn members(&self) -> impl Iterator<Item = Member<'_>> {
        self.function.signatures.iter().enumerate().map(|(callee, signature)| Member {
            callee,
            name: &signature.name,
            parameters: &signature.parameters,
            returns: Some(&signature.returns).filter(|&kind| *kind != Type::Nothing),
            fails: self.fails[callee],
            role: match callee {
                _ if !self.function.is_class() => Role::Function,
                0 => Role::Constructor,
                _ => Role::Method,
            },
        })
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let list = self.function.list_element().map(|value| Node {
            name: "ListNode",
            links: &["next"],
            value,
        });
        list.into_iter().chain(self.function.tree_element().map(|value| Node {
            name: "TreeNode",
            links: &["left", "right"],
            value,
        }))
    }

    /// The definitions of its nodes, each with a blank line after it.
    fn node_types(&self, dialect: &dyn Dialect) -> String {
        self.nodes().map(|node| dialect.node(&node, self) + "\n").collect()
    }

    /// Its members, with blank lines between them.
    fn body(&self, member: impl Fn(Member<'_>) -> String) -> String {
        self.members().map(member).collect::<Vec<_>>().join("\n")
    }

    fn has(&self, test: fn(&Type) -> bool) -> bool {
        self.function.types().any(test)
    }
}

struct Member<'a> {
    callee: usize,
    name: &'a str,
    parameters: &'a [Parameter],
    returns: Option<&'a Type>,
    fails: bool,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Function,
    Constructor,
    Method,
}

fn commas<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

fn indented(text: &str) -> String {
    text.lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") })
        .collect()
}
