//! Function problems in Python.

use assize_model::Type;

use super::{Dialect, Interface, Node, Role, commas, indented};
use crate::Sources;

pub(super) const HARNESS: &str = include_str!("../../../harnesses/function/harness.py");

pub(super) struct Python;

fn name(kind: &Type) -> String {
    match kind {
        Type::Nothing => "None".to_owned(),
        Type::Int | Type::Float | Type::Bool => kind.to_string(),
        Type::String => "str".to_owned(),
        Type::List(item) => format!("list[{}]", name(item)),
        Type::Map(key, value) => format!("dict[{}, {}]", name(key), name(value)),
        Type::Optional(inner) => format!("{} | None", name(inner)),
        Type::Tuple(all) => format!("tuple[{}]", commas(all, name)),
        Type::LinkedList(_) => "ListNode | None".to_owned(),
        Type::Tree(_) => "TreeNode | None".to_owned(),
    }
}

impl Dialect for Python {
    fn keywords(&self) -> &'static str {
        "False None True and as assert async await break class continue def del elif else except finally for from
        global if import in is lambda nonlocal not or pass raise return self try while with yield"
    }

    fn starter(&self, interface: &Interface) -> (String, String) {
        let mut body = interface.body(|member| {
            let own = (member.role != Role::Function).then(|| "self".to_owned());
            let parameters =
                member.parameters.iter().map(|one| format!("{}: {}", one.name, name(&one.kind)));
            format!(
                "def {}({}) -> {}:\n    raise NotImplementedError\n",
                if member.role == Role::Constructor { "__init__" } else { member.name },
                commas(own.into_iter().chain(parameters), String::from),
                name(member.returns.unwrap_or(&Type::Nothing)),
            )
        });
        if interface.function.is_class() {
            body = format!("class {}:\n{}", interface.name(), indented(&body));
        }
        let looks_ahead = interface
            .has(|kind| matches!(kind, Type::Optional(_) | Type::LinkedList(_) | Type::Tree(_)));
        let head = if looks_ahead { "from __future__ import annotations\n\n\n" } else { "" };
        ("solution.py".to_owned(), format!("{head}{}{body}", interface.node_types(self)))
    }

    fn node(&self, node: &Node<'_>, _: &Interface) -> String {
        let links = commas(node.links, |link| format!("{link}: {} | None = None", node.name));
        let fields: String = ["val"]
            .iter()
            .chain(node.links)
            .map(|field| format!("        self.{field} = {field}\n"))
            .collect();
        format!(
            "class {}:\n    def __init__(self, val: {}, {links}) -> None:\n{fields}\n",
            node.name,
            name(node.value)
        )
    }

    /// The harness has nodes of its own.
    fn attach(&self, interface: &Interface, _: &str, sources: &mut Sources) {
        const NAME: &str = "assize_harness.py";
        sources.put_beside(NAME, HARNESS);
        sources.harness.defers_build = true;
        sources.harness.start = Some(NAME.to_owned());
        sources.harness.args = sources.entry.iter().cloned().chain(interface.names()).collect();
    }
}
