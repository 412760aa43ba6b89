//! Function problems in JavaScript and TypeScript.

use assize_model::Type;

use super::{Dialect, Interface, Member, Node, Role, commas, indented};
use crate::Sources;

pub(super) const HARNESS: &str = include_str!("../../../harnesses/function/harness.cjs");

pub(super) struct Script {
    pub is_typed: bool,
}

fn name(kind: &Type, interface: &Interface) -> String {
    let name = |kind| name(kind, interface);
    match kind {
        Type::Nothing => "void".to_owned(),
        Type::Int if interface.has_large_numbers => "bigint".to_owned(),
        Type::Int | Type::Float => "number".to_owned(),
        Type::Bool => "boolean".to_owned(),
        Type::String => "string".to_owned(),
        Type::List(item) if name(item).ends_with("| null") => format!("({})[]", name(item)),
        Type::List(item) => format!("{}[]", name(item)),
        Type::Map(key, value) => format!("Map<{}, {}>", name(key), name(value)),
        Type::Optional(inner) => format!("{} | null", name(inner)),
        Type::Tuple(all) => format!("[{}]", commas(all, name)),
        Type::LinkedList(_) => "ListNode | null".to_owned(),
        Type::Tree(_) => "TreeNode | null".to_owned(),
    }
}

impl Script {
    fn member(&self, member: &Member<'_>, interface: &Interface) -> String {
        let (parameters, name) = (member.parameters.iter(), |kind| name(kind, interface));
        let start = match member.role {
            Role::Function => format!("function {}", member.name),
            Role::Constructor => "constructor".to_owned(),
            Role::Method => member.name.to_owned(),
        };
        let head = if self.is_typed {
            let returns = format!(": {}", name(member.returns.unwrap_or(&Type::Nothing)));
            let parameters = commas(parameters, |one| format!("{}: {}", one.name, name(&one.kind)));
            format!(
                "{start}({parameters}){}",
                if member.role == Role::Constructor { "" } else { &returns }
            )
        } else {
            let tags = parameters
                .clone()
                .map(|one| format!(" * @param {{{}}} {}\n", name(&one.kind), one.name));
            let tags: String = tags
                .chain(member.returns.map(|kind| format!(" * @returns {{{}}}\n", name(kind))))
                .collect();
            let comment = if tags.is_empty() { tags } else { format!("/**\n{tags} */\n") };
            format!("{comment}{start}({})", commas(parameters, |one| one.name.clone()))
        };
        format!("{head} {{\n    throw new Error(\"not implemented\");\n}}\n")
    }
}

impl Dialect for Script {
    /// A method may have these names, and is renamed all the same, as it is in most other languages.
    fn keywords(&self) -> &'static str {
        "arguments await break case catch class const constructor continue debugger default delete do else enum eval
        export extends false finally for function if implements import in instanceof interface let new null package
        private protected public return static super switch this throw true try typeof var void while with yield"
    }

    fn starter(&self, interface: &Interface) -> (String, String) {
        let mut body = interface.body(|member| self.member(&member, interface));
        if interface.function.is_class() {
            body = format!("class {} {{\n{}}}\n", interface.name(), indented(&body));
        }
        (
            if self.is_typed { "solution.ts" } else { "solution.js" }.to_owned(),
            interface.node_types(self) + &body,
        )
    }

    fn node(&self, node: &Node<'_>, interface: &Interface) -> String {
        let constructor = if self.is_typed {
            let links =
                commas(node.links, |link| format!("public {link}: {} | null = null", node.name));
            format!("constructor(public val: {}, {links}) {{}}", name(node.value, interface))
        } else {
            let fields: String = ["val"]
                .iter()
                .chain(node.links)
                .map(|field| format!("    this.{field} = {field};\n"))
                .collect();
            format!(
                "constructor(val, {}) {{\n{fields}}}",
                commas(node.links, |link| format!("{link} = null"))
            )
        };
        format!("class {} {{\n{}}}\n", node.name, indented(&constructor))
    }

    fn attach(&self, interface: &Interface, nodes: &str, sources: &mut Sources) {
        let mut entry = sources.entry.clone().unwrap_or_default();
        let stem = entry.rsplit_once('.').map_or(&*entry, |(stem, _)| stem).to_owned();
        if self.is_typed {
            sources.files.entry(entry).or_default().extend(format!("\n{nodes}").bytes());
            sources.compile_beside(
                "assize_harness.ts",
                format!("// @ts-nocheck\n{HARNESS}export {{}};\n"),
            );
            (entry, sources.entry) = (format!("{stem}.js"), Some("assize_harness.ts".to_owned()));
        } else {
            // Node 20 takes a file for a module only by its name.
            if sources.file_with(r"(?m)^(export|import)\s") == Some(&entry)
                && sources.rename(&entry, format!("{stem}.mjs"))
            {
                entry = format!("{stem}.mjs");
            }
            sources.put_beside("assize_harness.cjs", HARNESS);
            sources.harness.start = Some("assize_harness.cjs".to_owned());
        }
        sources.harness.args =
            [entry, name(&Type::Int, interface)].into_iter().chain(interface.names()).collect();
    }
}
