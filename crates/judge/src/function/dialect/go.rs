//! Function problems in Go.

use assize_model::{Parameter, Type};

use super::{Dialect, Interface, Node, Role, commas};
use crate::Sources;

pub(super) const HARNESS: &str = include_str!("../../../harnesses/function/harness.go");
const FIELDS: &[&str] = &["First", "Second", "Third", "Fourth", "Fifth", "Sixth"];

pub(super) struct Go;

fn name(kind: &Type) -> String {
    match kind {
        Type::Nothing => "struct{}".to_owned(),
        Type::Int => "int64".to_owned(),
        Type::Float => "float64".to_owned(),
        Type::Bool | Type::String => kind.to_string(),
        Type::List(item) => format!("[]{}", name(item)),
        Type::Map(key, value) => format!("map[{}]{}", name(key), name(value)),
        Type::Optional(inner) => format!("*{}", name(inner)),
        Type::Tuple(all) => {
            let fields: Vec<_> = FIELDS
                .iter()
                .zip(all)
                .map(|(field, kind)| format!("{field} {}", name(kind)))
                .collect();
            format!("struct{{ {} }}", fields.join("; "))
        }
        Type::LinkedList(_) => "*ListNode".to_owned(),
        Type::Tree(_) => "*TreeNode".to_owned(),
    }
}

/// A slice alone could not change its length.
fn parameter(parameter: &Parameter) -> String {
    let is_pointer = parameter.is_changed && matches!(parameter.kind, Type::List(_));
    format!("{} {}{}", parameter.name, if is_pointer { "*" } else { "" }, name(&parameter.kind))
}

impl Dialect for Go {
    fn keywords(&self) -> &'static str {
        "append break case chan const continue default defer else fallthrough for func go goto if import init interface
        len map package panic range recover return select self string struct switch type var"
    }

    fn starter(&self, interface: &Interface) -> (String, String) {
        let class = interface.name();
        let body = interface.body(|member| {
            let (start, mut results) = match (member.role, member.returns) {
                (Role::Constructor, _) => ("New".to_owned(), vec![format!("*{class}")]),
                (role, returns) => (
                    if role == Role::Method { format!("(self *{class}) ") } else { String::new() },
                    match returns {
                        Some(Type::Tuple(all)) => all.iter().map(name).collect(),
                        other => other.into_iter().map(name).collect(),
                    },
                ),
            };
            results.extend(member.fails.then(|| "error".to_owned()));
            let results = match &results[..] {
                [] => String::new(),
                [only] => format!(" {only}"),
                several => format!(" ({})", several.join(", ")),
            };
            let parameters = commas(member.parameters, parameter);
            format!(
                "func {start}{}({parameters}){results} {{\n\tpanic(\"not implemented\")\n}}\n",
                member.name
            )
        });
        let own = if interface.function.is_class() {
            format!("type {class} struct {{\n}}\n\n")
        } else {
            String::new()
        };
        (
            "solution.go".to_owned(),
            format!("package main\n\n{}{own}{body}", interface.node_types(self)),
        )
    }

    fn node(&self, node: &Node<'_>, _: &Interface) -> String {
        let links = commas(node.links, |link| link[..1].to_ascii_uppercase() + &link[1..]);
        format!(
            "type {0} struct {{\n\t{2:3$} {1}\n\t{links} *{0}\n}}\n",
            node.name,
            name(node.value),
            "Val",
            links.len()
        )
    }

    fn attach(&self, interface: &Interface, nodes: &str, sources: &mut Sources) {
        let callees = commas(interface.members(), |member| match member.role {
            Role::Function => member.name.to_owned(),
            Role::Constructor => format!("New{}", member.name),
            Role::Method => format!("(*{}).{}", interface.name(), member.name),
        });
        sources.rewrite(r"(?m)^func main\b", "func assizeUnusedMain");
        if sources.file_with(r"(?m)^package main\b").is_none() {
            sources.rewrite(r"(?m)^package \w+", "package main");
        }
        let first = sources
            .compiled
            .iter()
            .min_by_key(|name| name.matches('/').count())
            .cloned()
            .unwrap_or_default();
        let folder = first.rfind('/').map_or("", |slash| &first[..=slash]);
        let text = format!(
            "{HARNESS}\n{nodes}\nfunc init() {{ assizeCallees = []interface{{}}{{{callees}}} }}\n"
        );
        sources.compile_beside(&format!("{folder}assize_harness.go"), text);
    }
}
