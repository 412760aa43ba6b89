//! Judge0's ids for languages. All of one family's stand for the toolchain that the workers have.

use std::collections::BTreeMap;

use assize_protocol::api::Language;

pub(super) const MULTI_FILE: i64 = 89;

/// Our id, Judge0's name, what it calls the source file, and its ids.
const FAMILIES: &[(&str, &str, &str, &[i64])] = &[
    ("bash", "Bash", "script.sh", &[46]),
    ("c", "C", "main.c", &[48, 49, 50, 75, 103, 104, 110]),
    ("csharp", "C#", "Main.cs", &[51]),
    ("cpp", "C++", "main.cpp", &[52, 53, 54, 76, 105]),
    ("lisp", "Common Lisp", "script.lisp", &[55]),
    ("d", "D", "main.d", &[56]),
    ("fortran", "Fortran", "main.f90", &[59]),
    ("go", "Go", "main.go", &[60, 95, 106, 107]),
    ("haskell", "Haskell", "main.hs", &[61]),
    ("java", "Java", "Main.java", &[62, 91]),
    ("javascript", "JavaScript", "script.js", &[63, 93, 97, 102]),
    ("lua", "Lua", "script.lua", &[64]),
    ("ocaml", "OCaml", "main.ml", &[65]),
    ("pascal", "Pascal", "main.pas", &[67]),
    ("php", "PHP", "script.php", &[68, 98]),
    ("prolog", "Prolog", "main.pro", &[69]),
    ("python2", "Python", "script.py", &[70]),
    ("python3", "Python", "script.py", &[71, 92, 100, 109, 113]),
    ("ruby", "Ruby", "script.rb", &[72]),
    ("rust", "Rust", "main.rs", &[73, 108]),
    ("typescript", "TypeScript", "script.ts", &[74, 94, 101]),
    ("kotlin", "Kotlin", "Main.kt", &[78, 111]),
    ("r", "R", "script.r", &[80, 99]),
    ("scala", "Scala", "Main.scala", &[81, 112]),
    ("sql", "SQL", "script.sql", &[82]),
    ("perl", "Perl", "script.pl", &[85]),
];

pub(super) struct Entry {
    pub id: i64,
    pub name: String,
    /// Our id for it, and its source file's name. A multi-file program has neither.
    pub ours: Option<(&'static str, &'static str)>,
}

/// In the order of their names.
pub(super) fn all(offered: &BTreeMap<String, Language>) -> Vec<Entry> {
    let mut all = vec![Entry { id: MULTI_FILE, name: "Multi-file program".to_owned(), ours: None }];
    for &(ours, name, file, ids) in FAMILIES {
        let names = offered
            .get(ours)
            .map(|language| format!("{name} ({})", language.version.as_deref().unwrap_or(ours)));
        all.extend(names.iter().flat_map(|name| {
            ids.iter().map(|&id| Entry { id, name: name.clone(), ours: Some((ours, file)) })
        }));
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}
