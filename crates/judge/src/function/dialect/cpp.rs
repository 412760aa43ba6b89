//! Function problems in C++.

use assize_model::{Parameter, Type};

use super::{Dialect, Interface, Member, Node, Role, commas, indented};
use crate::Sources;

pub(super) const HARNESS: &str = include_str!("../../../harnesses/function/harness.hpp");

pub(super) struct Cpp;

fn name(kind: &Type) -> String {
    match kind {
        Type::Nothing => "void".to_owned(),
        Type::Int => "long long".to_owned(),
        Type::Float => "double".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::String => "std::string".to_owned(),
        Type::List(item) => format!("std::vector<{}>", name(item)),
        Type::Map(key, value) => format!("std::map<{}, {}>", name(key), name(value)),
        Type::Optional(inner) => format!("std::optional<{}>", name(inner)),
        Type::Tuple(all) => format!("std::tuple<{}>", commas(all, name)),
        Type::LinkedList(_) => "ListNode*".to_owned(),
        Type::Tree(_) => "TreeNode*".to_owned(),
    }
}

fn parameter(parameter: &Parameter) -> String {
    let is_reference =
        parameter.is_changed && matches!(parameter.kind, Type::List(_) | Type::Map(..));
    format!("{}{} {}", name(&parameter.kind), if is_reference { "&" } else { "" }, parameter.name)
}

fn case(member: &Member<'_>, class: &str) -> String {
    let call = match member.role {
        Role::Function => format!("&::{}", member.name),
        Role::Constructor => format!(
            "+[]({}) {{ assize_object = new ::{class}({}); }}",
            commas(member.parameters, parameter),
            commas(member.parameters, |one| one.name.clone())
        ),
        Role::Method => format!("assize_object, &::{class}::{}", member.name),
    };
    format!("        if (assize_judge.callee == {}) assize_judge.call({call});\n", member.callee)
}

impl Dialect for Cpp {
    fn keywords(&self) -> &'static str {
        "and asm auto bool break case catch char class concept const continue default delete do double else enum
        explicit export extern false float for friend goto if inline int long mutable namespace new not operator or
        private protected public register requires return short signed sizeof static struct switch template this
        throw true try typedef union unsigned using virtual void volatile while xor"
    }

    fn starter(&self, interface: &Interface) -> (String, String) {
        let mut body = interface.body(|member| {
            let returns = format!("{} ", name(member.returns.unwrap_or(&Type::Nothing)));
            let (start, parameters) = (if member.role == Role::Constructor { "" } else { &returns }, commas(member.parameters, parameter));
            format!("{start}{}({parameters}) {{\n    throw std::logic_error(\"not implemented\");\n}}\n", member.name)
        });
        if interface.function.is_class() {
            body = format!("class {} {{\npublic:\n{}}};\n", interface.name(), indented(&body));
        }
        let text = interface.node_types(self) + &body;
        let headers = ["map", "optional", "stdexcept", "string", "tuple", "vector"].into_iter();
        let used = headers
            .filter(|&header| header == "stdexcept" || text.contains(&format!("std::{header}")));
        (
            "solution.cpp".to_owned(),
            used.map(|header| format!("#include <{header}>\n")).collect::<String>() + "\n" + &text,
        )
    }

    fn node(&self, Node { name: class, links, value }: &Node<'_>, _: &Interface) -> String {
        let fields: String = links.iter().map(|link| format!("    {class}* {link};\n")).collect();
        let parameters = commas(*links, |link| format!("{class}* {link} = nullptr"));
        let (value, stores) = (name(value), commas(*links, |link| format!("{link}({link})")));
        format!(
            "struct {class} {{\n    {value} val;\n{fields}    {class}({value} val = {{}}, {parameters}) : val(val), {stores} {{}}\n}};\n"
        )
    }

    /// The source that has the name is included, and any others are built beside it. Their own `main`
    /// is moved out of the way.
    fn attach(&self, interface: &Interface, nodes: &str, sources: &mut Sources) {
        let class = interface.name();
        let file = sources
            .file_with(&format!(r"\b{class}\b"))
            .or(sources.compiled.first())
            .cloned()
            .unwrap_or_default();
        sources.compiled.retain(|name| *name != file);
        sources.harness.files.extend(sources.files.remove_entry(&file));
        let object = if interface.function.is_class() {
            format!("    static ::{class}* assize_object;\n")
        } else {
            String::new()
        };
        let cases: String = interface.members().map(|member| case(&member, class)).collect();
        let main = format!(
            "#include \"assize_harness.hpp\"\n{nodes}#include \"{file}\"\n#undef main\n\
             signed main() {{\n{object}    for (assize::Judge assize_judge; assize_judge.next();) {{\n{cases}    }}\n}}\n"
        );
        sources.put_beside("assize_harness.hpp", HARNESS);
        sources.compile_beside("assize_harness.cpp", main);
        sources.flags.push("-Dmain=assize_unused_main".to_owned());
    }
}
