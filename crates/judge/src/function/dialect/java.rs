//! Function problems in Java.

use assize_model::Type;

use super::{Dialect, Interface, Node, Role, commas, indented};
use crate::Sources;

pub(super) const HARNESS: &str = include_str!("../../../harnesses/function/AssizeHarness.java");

pub(super) struct Java;

fn name(kind: &Type) -> String {
    match kind {
        Type::Nothing => "void".to_owned(),
        Type::Int | Type::Float | Type::Bool => boxed(kind).to_ascii_lowercase(),
        _ => boxed(kind),
    }
}

fn boxed(kind: &Type) -> String {
    match kind {
        Type::Nothing => "Void".to_owned(),
        Type::Int => "Long".to_owned(),
        Type::Float => "Double".to_owned(),
        Type::Bool => "Boolean".to_owned(),
        Type::String => "String".to_owned(),
        Type::List(item) => format!("List<{}>", boxed(item)),
        Type::Map(key, value) => format!("Map<{}, {}>", boxed(key), boxed(value)),
        Type::Optional(inner) => boxed(inner),
        Type::Tuple(all) if all.iter().all(|one| *one == all[0]) => {
            format!("List<{}>", boxed(&all[0]))
        }
        Type::Tuple(_) => "List<Object>".to_owned(),
        Type::LinkedList(_) => "ListNode".to_owned(),
        Type::Tree(_) => "TreeNode".to_owned(),
    }
}

impl Dialect for Java {
    fn keywords(&self) -> &'static str {
        "abstract assert boolean break byte case catch char class const continue default do double else enum extends
        false final finally float for goto if implements import instanceof int interface long native new notify null
        package private protected public return short static strictfp super switch synchronized this throw throws
        transient true try void volatile wait while"
    }

    fn starter(&self, interface: &Interface) -> (String, String) {
        let body = interface.body(|member| {
            let returns = name(member.returns.unwrap_or(&Type::Nothing));
            let start = match member.role {
                Role::Function => format!("static {returns} "),
                Role::Constructor => String::new(),
                Role::Method => format!("{returns} "),
            };
            let parameters = commas(member.parameters, |one| format!("{} {}", name(&one.kind), one.name));
            format!("public {start}{}({parameters}) {{\n    throw new UnsupportedOperationException(\"not implemented\");\n}}\n", member.name)
        });
        let class = if interface.function.is_class() { interface.name() } else { "Solution" };
        let text = format!(
            "import java.util.*;\n\n{}public class {class} {{\n{}}}\n",
            interface.node_types(self),
            indented(&body)
        );
        (format!("{class}.java"), text)
    }

    fn node(&self, Node { name: class, links, value }: &Node<'_>, _: &Interface) -> String {
        let (value, parameters) = (name(value), commas(*links, |link| format!("{class} {link}")));
        let stores: String =
            links.iter().map(|link| format!("    this.{link} = {link};\n")).collect();
        let body = format!(
            "{value} val;\n{class} {};\n\n{class}() {{}}\n\n{class}({value} val) {{\n    this.val = val;\n}}\n\n\
             {class}({value} val, {parameters}) {{\n    this.val = val;\n{stores}}}\n",
            links.join(", ")
        );
        format!("class {class} {{\n{}}}\n", indented(&body))
    }

    fn attach(&self, interface: &Interface, nodes: &str, sources: &mut Sources) {
        while let Some(tests) = sources.file_with(r"(?m)^import (static )?org\.junit\b").cloned() {
            sources.make_room(&tests);
        }
        sources.compile_beside("AssizeHarness.java", format!("{HARNESS}{nodes}"));
        sources.entry = Some("AssizeHarness".to_owned());
        sources.harness.args = interface.names().collect();
    }
}
