//! Function problems in Rust.

use assize_model::{Parameter, Type};

use super::{Dialect, Interface, Member, Node, Role, commas, indented};
use crate::Sources;

pub(super) const HARNESS: &str = include_str!("../../../harnesses/function/harness.rs");

pub(super) struct Rust;

fn name(kind: &Type) -> String {
    match kind {
        Type::Nothing => "()".to_owned(),
        Type::Int => "i64".to_owned(),
        Type::Float => "f64".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::String => "String".to_owned(),
        Type::List(item) => format!("Vec<{}>", name(item)),
        Type::Map(key, value) => format!("HashMap<{}, {}>", name(key), name(value)),
        Type::Optional(inner) => format!("Option<{}>", name(inner)),
        Type::Tuple(all) => format!("({})", commas(all, name)),
        Type::LinkedList(_) => "Option<Box<ListNode>>".to_owned(),
        Type::Tree(_) => "Option<Box<TreeNode>>".to_owned(),
    }
}

fn borrow(parameter: &Parameter) -> &'static str {
    if parameter.is_changed { "&mut " } else { "" }
}

/// One arm of the `match` that serves a request.
fn arm(member: &Member<'_>, class: &str) -> String {
    let numbered = || member.parameters.iter().enumerate();
    let reads = numbered().map(|(place, one)| match one.kind {
        Type::List(_) if one.is_changed => format!("let mut a{place}: Vec<_> = judge.read(); "),
        _ => format!("let mut a{place} = judge.read(); "),
    });
    let arguments = commas(numbered(), |(place, one)| format!("{}a{place}", borrow(one)));
    let result = match member.role {
        Role::Function => format!("self::{}({arguments})", member.name),
        Role::Constructor => format!(
            "{{ object = Some(assize_harness::Made::<{class}>::made({class}::new({arguments}))?); }}"
        ),
        Role::Method => format!("object.as_mut().unwrap().{}({arguments})", member.name),
    };
    let changed = numbered()
        .filter(|(_, one)| one.is_changed)
        .map(|(place, _)| format!("judge.write(&a{place})?; "));
    format!(
        "{} => {{ {}judge.write(&{result})?; {}Ok(()) }}\n",
        member.callee,
        String::from_iter(reads),
        String::from_iter(changed)
    )
}

fn node_impl(Node { name: class, links, value }: &Node<'_>) -> String {
    let (value, tag) = (name(value), if links.len() == 1 { 'k' } else { 'b' });
    let each = |before: &str, after: &str| commas(*links, |link| format!("{before}{link}{after}"));
    format!(
        "impl assize_harness::Node for {class} {{\ntype Value = {value};\nconst TAG: char = '{tag}';\n\
         fn of(val: {value}) -> Self {{ Self {{ val, {} }} }}\n\
         fn parts(&self) -> (&{value}, Vec<&Option<Box<Self>>>) {{ (&self.val, vec![{}]) }}\n\
         fn links(&mut self) -> Vec<&mut Option<Box<Self>>> {{ vec![{}] }}\n}}\n",
        each("", ": None"),
        each("&self.", ""),
        each("&mut self.", ""),
    )
}

impl Dialect for Rust {
    fn keywords(&self) -> &'static str {
        "Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for
        if impl in let loop macro match mod move mut new override priv pub ref return self static struct super trait
        true try type typeof unsafe use virtual where while yield"
    }

    fn starter(&self, interface: &Interface) -> (String, String) {
        let mut body = interface.body(|member| {
            let own = (member.role == Role::Method).then(|| "&mut self".to_owned());
            let parameters = member
                .parameters
                .iter()
                .map(|one| format!("{}: {}{}", one.name, borrow(one), name(&one.kind)));
            let (function, returns) = match member.role {
                Role::Constructor => ("new", Some("Self".to_owned())),
                _ => (member.name, member.returns.map(name)),
            };
            let returns = match returns {
                returns if member.fails => {
                    format!(" -> Result<{}, String>", returns.as_deref().unwrap_or("()"))
                }
                returns => returns.map_or(String::new(), |returns| format!(" -> {returns}")),
            };
            format!(
                "pub fn {function}({}){returns} {{\n    todo!()\n}}\n",
                commas(own.into_iter().chain(parameters), String::from)
            )
        });
        if interface.function.is_class() {
            body = format!(
                "pub struct {0} {{}}\n\nimpl {0} {{\n{1}}}\n",
                interface.name(),
                indented(&body)
            );
        }
        let head = if interface.has(|kind| matches!(kind, Type::Map(..))) {
            "use std::collections::HashMap;\n\n"
        } else {
            ""
        };
        ("solution.rs".to_owned(), format!("{head}{}{body}", interface.node_types(self)))
    }

    fn node(&self, node: &Node<'_>, _: &Interface) -> String {
        let links: String = node
            .links
            .iter()
            .map(|link| format!("    pub {link}: Option<Box<{}>>,\n", node.name))
            .collect();
        format!(
            "#[derive(Debug, Clone, PartialEq)]\npub struct {} {{\n    pub val: {},\n{links}}}\n",
            node.name,
            name(node.value)
        )
    }

    /// Our `main` goes at the end of the submission, where it sees what is private.
    fn attach(&self, interface: &Interface, nodes: &str, sources: &mut Sources) {
        let (class, entry) = (interface.name(), sources.entry.clone().unwrap_or_default());
        let object = if interface.function.is_class() {
            format!("let mut object: Option<{class}> = None;\n")
        } else {
            String::new()
        };
        let arms: String = interface.members().map(|member| arm(&member, class)).collect();
        let impls: String = interface.nodes().map(|node| node_impl(&node)).collect();
        let main = format!(
            "\n{nodes}mod assize_harness;\n{impls}#[allow(warnings)]\nfn main() -> std::io::Result<()> {{\n{object}\
             assize_harness::serve(|judge| match judge.callee {{\n{arms}_ => Ok(()),\n}})\n}}\n"
        );
        sources.rewrite(r"(?m)^(?:pub )?fn main\b", "#[allow(dead_code)] fn assize_unused_main");
        let folder = entry.rfind('/').map_or("", |slash| &entry[..=slash]);
        sources.put_beside(&format!("{folder}assize_harness.rs"), HARNESS);
        sources.files.entry(entry).or_default().extend(main.bytes());
    }
}
