//! The built-in languages, with their real toolchains.
//!
//! Only the common ones are tried, unless `ASSIZE_TEST_LANGUAGES` is `all` or lists some ids.

use crate::lab::{Lab, ROOMY, Ran, assert_says};

/// Those that `scripts/install-tools` installs.
const COMMON: &str = "awk bash c cpp go java javascript lua perl php python3 ruby rust sql";

/// Every name has what compilers dislike.
const STEM: &str = "-my answer-é";

struct Programs {
    id: &'static str,
    extension: &'static str,
    /// Prints 42.
    right: &'static str,
    crashes: &'static str,
    /// Keeps about 500 MiB, and then ends.
    hoards: &'static str,
    /// Prints 42 from at least 100,000 calls deep. Empty if the runtime has no way to allow that.
    recurses: &'static str,
    /// Names and contents, which together print 42.
    several: &'static [(&'static str, &'static str)],
}

/// The other built-in languages have their cases in `verdicts.rs`.
const PROGRAMS: &[Programs] = &[
    Programs {
        id: "ada",
        extension: "adb",
        right: r#"with Ada.Text_IO; procedure A is begin Ada.Text_IO.Put_Line ("42"); end A;"#,
        crashes: "procedure A is begin raise Program_Error; end A;",
        hoards: "procedure A is type P is access String; X : P with Volatile; begin
            for I in 1 .. 500 loop X := new String'(1 .. 2**20 => 'x'); end loop; end A;",
        recurses: "",
        several: &[
            ("a.adb", "with Ada.Text_IO, B;\nprocedure A is begin Ada.Text_IO.Put (B.N); end A;"),
            ("b.ads", r#"package B is N : String := "42"; end B;"#),
        ],
    },
    Programs {
        id: "awk",
        extension: "awk",
        right: "{ print $1 + $2 }",
        crashes: "BEGIN { exit 3 }",
        hoards: r#"BEGIN { s = "x"; while (n++ < 20) s = s s; while (i++ < 500) a[i] = s i }"#,
        recurses: "",
        several: &[("a.awk", "BEGIN { print f() }"), ("b.awk", "function f() { return 42 }")],
    },
    Programs {
        id: "bash",
        extension: "bash",
        right: r#"read -r a b; echo "$(cat <<<"$((a + b))" | sort)""#,
        crashes: "no-such-program",
        hoards: "printf -v s %1000000s; for i in {1..500}; do a[i]=$s; done",
        recurses: "",
        several: &[("main.sh", ". ./b.sh"), ("b.sh", "echo 42")],
    },
    Programs {
        id: "csharp",
        extension: "cs",
        right: "class A { static void Main() { System.Console.Write(new System.Numerics.BigInteger(42)); } }",
        crashes: "class A { static void Main() { throw new System.Exception(); } }",
        hoards: "class A { static void Main() { var a = new string[250];
            for (int i = 0; i < 250; i++) a[i] = new string('x', 1 << 20); } }",
        recurses: "class A { static int F(int n) { return n == 0 ? 42 : F(n - 1) ^ 1; }
            static void Main() { System.Console.Write(F(300000)); } }",
        several: &[
            ("a.cs", "class A { static void Main() { System.Console.Write(B.N); } }"),
            ("b.cs", "class B { public const int N = 42; }"),
        ],
    },
    Programs {
        id: "d",
        extension: "d",
        right: "import std.stdio; void main() { write(42); }",
        crashes: r#"void main() { throw new Exception(""); }"#,
        hoards: "char[][] a; void main() { foreach (i; 0 .. 500) a ~= new char[1 << 20]; }",
        recurses: "",
        several: &[
            ("a.d", "import std.stdio, b; void main() { write(f()); }"),
            ("b.d", "int f() { return 42; }"),
        ],
    },
    Programs {
        id: "fortran",
        extension: "f95",
        right: "print *, 42\nend",
        crashes: "error stop\nend",
        hoards: "real, allocatable :: a(:)\nallocate(a(130000000))\ncall random_number(a)\nend",
        recurses: "",
        several: &[
            ("a.f90", "use b\nprint *, n\nend"),
            ("b.f90", "module b\ninteger :: n = 42\nend module"),
        ],
    },
    Programs {
        id: "go",
        extension: "go",
        right: r#"package main; import "fmt"; func main() { fmt.Println(42) }"#,
        crashes: "package main; func main() { panic(1) }",
        hoards: r#"package main; import "bytes"; var a [500][]byte
            func main() { for i := range a { a[i] = bytes.Repeat([]byte{1}, 1<<20) } }"#,
        recurses: r#"package main; import "fmt"; func main() { fmt.Println(f(300000)) }
            func f(n int) int { if n == 0 { return 42 }; return f(n-1) ^ 1 }"#,
        several: &[
            ("a.go", r#"package main; import "fmt"; func main() { fmt.Println(n) }"#),
            ("b.go", "package main; const n = 42"),
        ],
    },
    Programs {
        id: "haskell",
        extension: "hs",
        right: "main = print 42",
        crashes: "main = print (head [] :: Int)",
        hoards: "main = do { n <- fmap length getLine; print (reverse [n .. 13000000] !! n) }",
        recurses: "f :: Int -> Int\nf 0 = 42\nf n = 84 - f (n - 1)\nmain = print (f 300000)",
        several: &[("a.hs", "import B\nmain = print n"), ("B.hs", "module B where\nn = 42")],
    },
    Programs {
        id: "kotlin",
        extension: "kt",
        right: "fun main() = println(42)",
        crashes: "fun main() { error(1) }",
        hoards: "fun main() = println(List(500) { ByteArray(1 shl 20) }.size)",
        recurses: "fun f(n: Int): Int = if (n == 0) 42 else 84 - f(n - 1)\nfun main() = println(f(300000))",
        several: &[("a.kt", "fun main() = println(f())"), ("b.kt", "fun f() = 42")],
    },
    Programs {
        id: "lisp",
        extension: "lisp",
        right: "#!/usr/bin/sbcl --script\n(print 42)",
        crashes: r#"(error "no")"#,
        hoards: "(defvar *a* (loop repeat 500 collect (make-array 131072 :initial-element 1)))",
        recurses: "(defun f (n) (if (= n 0) 42 (- 84 (f (1- n))))) (print (f 300000))",
        several: &[("main.lisp", r#"(load "b.lisp")"#), ("b.lisp", "(print 42)")],
    },
    Programs {
        id: "lua",
        extension: "lua",
        right: "print(42)",
        crashes: "error()",
        hoards: "a = {} for i = 1, 500 do a[i] = ('x'):rep(1024):rep(1024) end",
        recurses: "",
        several: &[("main.lua", "print((require 'b'))"), ("b.lua", "return 42")],
    },
    Programs {
        id: "ocaml",
        extension: "ml",
        right: "print_int 42",
        crashes: "raise Not_found",
        hoards: "print_int (List.length (List.init 500 (fun _ -> String.make 1048576 'x')))",
        recurses: "let rec f n = if n = 0 then 42 else 84 - f (n - 1);; print_int (f 300000)",
        several: &[("a.ml", "print_int B.n"), ("b.ml", "let n = 42"), ("b.mli", "val n : int")],
    },
    Programs {
        id: "pascal",
        extension: "p",
        right: "uses math, sysutils; begin write(max(1, 42)) end.",
        crashes: "var p: ^longint; begin p := nil; write(p^) end.",
        hoards: "var i: longint; begin for i := 1 to 500 do fillchar(getmem(1 shl 20)^, 1 shl 20, 1) end.",
        recurses: "function f(n: longint): longint; begin if n = 0 then f := 42 else f := 84 - f(n - 1) end;
            begin write(f(300000)) end.",
        several: &[
            ("z.pas", "program z; uses b; begin write(n) end."),
            ("b.pp", "unit b; interface const n = 42; implementation end."),
        ],
    },
    Programs {
        id: "perl",
        extension: "pl",
        right: "use strict; use POSIX; print floor(42.5);",
        crashes: "die;",
        hoards: "push @a, 'x' x (2**20 + $_) for 1 .. 500;",
        recurses: "sub f { $_[0] ? 84 - f($_[0] - 1) : 42 } print f(300000);",
        several: &[("a.pl", "use Sums; print Sums::n;"), ("Sums.pm", "package Sums; sub n { 42 } 1;")],
    },
    Programs {
        id: "php",
        extension: "php",
        right: "<?php echo $unset; date('Y'); echo ctype_digit('1') ? 42 : 0;",
        crashes: "<?php throw new Exception();",
        hoards: "<?php for ($i = 0; $i < 500; $i++) $a[] = str_repeat('x', 1 << 20);",
        recurses: "<?php function f($n) { return $n ? 84 - f($n - 1) : 42; } echo f(300000);",
        several: &[("main.php", "<?php require 'b.php';"), ("b.php", "<?php echo 42;")],
    },
    Programs {
        id: "prolog",
        extension: "pl",
        right: ":- use_module(library(clpfd)).\n:- initialization(main).\nmain :- X #= 6 * 7, write(X).",
        crashes: "main :- throw(no).",
        hoards: "main :- numlist(1, 22000000, L), length(L, N), write(N).",
        recurses: "f(0, 42) :- !.\nf(N, R) :- M is N - 1, f(M, S), R is 84 - S.\nmain :- f(300000, R), write(R).",
        several: &[("a.pl", "main :- n(N), write(N)."), ("b.pl", "n(42).")],
    },
    Programs {
        id: "pypy3",
        extension: "py",
        right: "#!/usr/bin/env pypy3\nimport __pypy__, decimal, random; print(42)",
        crashes: "#!/usr/bin/env pypy3\n1 / 0",
        hoards: "#!/usr/bin/env pypy3\na = [b'x' * (2**20 + i) for i in range(500)]",
        recurses: "#!/usr/bin/env pypy3\nimport sys; sys.setrecursionlimit(10**6)
f = lambda n: 84 - f(n - 1) if n else 42\nprint(f(100000))",
        several: &[("main.py", "#!/usr/bin/env pypy3\nimport b"), ("b.py", "print(42)")],
    },
    Programs {
        id: "python2",
        extension: "py2",
        right: "import decimal, random; print 42",
        crashes: "1 / 0",
        hoards: "a = ['x' * (2**20 + i) for i in xrange(500)]",
        recurses: "",
        several: &[("main.py", "#!/usr/bin/python2\nimport b"), ("b.py", "print 42")],
    },
    Programs {
        id: "r",
        extension: "R",
        right: "cat(median(solve(matrix(1 / 42))))",
        crashes: "stop()",
        hoards: "a <- lapply(1:500, function(i) rep(i + 0.5, 131072))",
        recurses: "",
        several: &[("main.r", "source('b.r')"), ("b.r", "cat(42)")],
    },
    Programs {
        id: "ruby",
        extension: "rb",
        right: "require 'set'; require 'prime'; puts 42",
        crashes: "raise",
        hoards: "a = Array.new(500) { 'x' * 2**20 }",
        recurses: "def f(n) n == 0 ? 42 : 84 - f(n - 1) end; puts f(300000)",
        several: &[("main.rb", "require_relative 'b'"), ("b.rb", "puts 42")],
    },
    Programs {
        id: "scala",
        extension: "scala",
        right: "object A extends App { println(42) }",
        crashes: "object A extends App { ??? }",
        hoards: "object A extends App { println(List.fill(500)(new Array[Byte](1 << 20)).size) }",
        recurses: "object A extends App {
            def f(n: Int): Int = if (n == 0) 42 else 84 - f(n - 1); println(f(300000)) }",
        several: &[
            ("a.scala", "object A extends App { println(B.n) }"),
            ("b.scala", "object B { val n = 42 }"),
        ],
    },
    Programs {
        id: "sql",
        extension: "sql",
        right: "SELECT sum(n) FROM numbers -- with no semicolon",
        crashes: "SELECT * FROM nowhere;",
        hoards: "CREATE TABLE t AS WITH c(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM c LIMIT 500)
            SELECT zeroblob(1 << 20) FROM c;",
        recurses: "",
        several: &[("1.sql", "CREATE VIEW v AS SELECT 42"), ("2.sql", "SELECT * FROM v;")],
    },
    Programs {
        id: "typescript",
        extension: "ts",
        right: "const name: string = require('path').basename('/42'); process.stdout.write(name);",
        crashes: "throw new Error();",
        hoards: "const a: number[][] = []; while (a.length < 500) a.push(Array(131072).fill(0.5));",
        recurses: "const f = (n: number): number => n ? 84 - f(n - 1) : 42; console.log(f(300000));",
        several: &[
            ("main.ts", "import { n } from './lib/b'; console.log(n);"),
            ("lib/b.ts", "export const n = 42;"),
        ],
    },
];

fn asked_for() -> String {
    std::env::var("ASSIZE_TEST_LANGUAGES").unwrap_or(COMMON.to_owned())
}

fn is_tried(id: &str) -> bool {
    asked_for().split_whitespace().any(|word| word == id || word == "all")
}

fn lab_for(id: &str) -> Lab {
    let lab = Lab::with_problem(ROOMY);
    if id == "sql" {
        lab.test(
            "secret/1",
            "CREATE TABLE numbers (n); INSERT INTO numbers VALUES (20), (22);",
            "42",
        );
    }
    lab
}

/// Tries every language before it fails, so that one run shows all that is wrong.
fn each_gets(verdict: &str, judge: impl Fn(&Lab, &Programs) -> Option<Ran>) {
    let fault = |programs: &Programs| {
        let Ran { json, stdout, stderr, .. } = judge(&lab_for(programs.id), programs)?;
        let is_right = json["verdict"] == verdict && json["language"] == programs.id;
        (!is_right).then(|| format!("{}: {stdout}{stderr}", programs.id))
    };
    let faults: Vec<_> = PROGRAMS.iter().filter(|one| is_tried(one.id)).filter_map(fault).collect();
    assert!(faults.is_empty(), "expected {verdict}:\n{}", faults.join("\n"));
}

impl Programs {
    fn judge(&self, lab: &Lab, source: &str, flags: &[&str]) -> Ran {
        lab.judge(&format!("./{STEM}.{}", self.extension), source, flags)
    }
}

#[test]
fn each_passes_its_self_test() {
    let ids = asked_for();
    let ids: Vec<_> = ids.split_whitespace().filter(|&id| id != "all").collect();
    let ran = Lab::new().assize(&[&["languages", "--test", "--json"], &ids[..]].concat());
    let languages = ran.json.as_array().unwrap();
    assert!(ids.is_empty() || languages.len() == ids.len(), "{ran:?}");
    for language in languages {
        assert!(language["available"] == true && language["test"]["ok"] == true, "{language}");
        assert!(language["version"].is_string() && language["name"].is_string(), "{language}");
    }
    assert_eq!(ran.status, 0);
}

#[test]
fn a_small_program_with_an_awkward_name_is_accepted_under_64_mib() {
    each_gets("AC", |lab, one| Some(one.judge(lab, one.right, &["--memory", "64M"])));
}

#[test]
fn a_syntax_error_is_a_compile_error() {
    each_gets("CE", |lab, one| {
        let start = if one.id == "php" { "<?php " } else { "" };
        let ran = one.judge(lab, &format!("{start}class ) (\n"), &["--language", one.id]);
        let said = ran.json["compile_output"].as_str().unwrap_or_default();
        assert!(said.contains("answer") && !said.contains("assize-work"), "{ran:?}");
        Some(ran)
    });
}

#[test]
fn an_uncaught_error_is_a_run_time_error() {
    each_gets("RTE", |lab, one| Some(one.judge(lab, one.crashes, &[])));
}

#[test]
fn running_out_of_heap_passes_the_memory_limit() {
    each_gets("MLE", |lab, one| Some(one.judge(lab, one.hoards, &["--memory", "64M"])));
}

#[test]
fn recursion_may_use_the_memory_limit() {
    each_gets("AC", |lab, one| {
        (!one.recurses.is_empty()).then(|| one.judge(lab, one.recurses, &[]))
    });
}

#[test]
fn a_program_may_have_several_files() {
    each_gets("AC", |lab, one| {
        for (name, source) in one.several {
            lab.write(&format!("my work/{name}"), source);
        }
        Some(lab.assize(&["judge", "--json", "problem", "my work"]))
    });
}

#[test]
fn go_builds_in_a_few_seconds_with_a_cold_cache() {
    let lab = Lab::with_problem("limits: {time_limit: 10, compilation_time: 5}");
    let source = r#"package main; import ("bufio"; "fmt"; "math/big"; "os"; "sort")
        func main() { sort.Ints(nil); bufio.NewReader(os.Stdin); fmt.Println(big.NewInt(42)) }"#;
    lab.judge("a.go", source, &[]).gets("AC");
}

#[test]
fn go_with_much_live_data_and_much_garbage_is_accepted() {
    let source = r#"package main; import ("bytes"; "fmt"); var a [170][]byte
        func main() { for i := 0; i < 1000; i++ { a[i%170] = bytes.Repeat([]byte{1}, 1<<20) }; fmt.Print(42) }"#;
    Lab::with_problem(ROOMY).judge("a.go", source, &[]).gets("AC");
}

#[test]
fn a_go_module_may_have_packages() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("work/go.mod", "module answer\ngo 1.16\n");
    lab.write("work/sums/sums.go", "package sums; const N = 42");
    lab.write(
        "work/a.go",
        r#"package main; import ("fmt"; "answer/sums"); func main() { fmt.Print(sums.N) }"#,
    );
    lab.assize(&["judge", "--json", "problem", "work"]).gets("AC");
}

#[test]
fn only_a_language_that_says_so_starts_programs() {
    let lab = Lab::with_problem(ROOMY);
    lab.judge("a.sh", "/bin/echo 42", &[]).gets("AC");
    lab.judge("a.pl", "system '/bin/echo', 42;", &[]).gets("SV");
}

#[test]
fn sqls_dot_commands_shape_the_output_and_reach_nothing() {
    let lab = lab_for("sql");
    lab.judge("a.sql", ".separator ''\nSELECT 4, 2;", &[]).gets("AC");
    let canary = lab.write("canary", "SELECT 42;");
    for command in [".shell echo 42".into(), format!(".read {canary}"), format!(".output {canary}")]
    {
        let ran = lab.judge("a.sql", format!("{command}\nSELECT 1;"), &[]);
        ran.gets("CE");
        assert_says(&ran.json["compile_output"], "safe mode");
    }
    // The input's commands are not checked, so they meet the sandbox itself.
    lab.test("secret/1", &format!(".read {canary}\n"), "42");
    lab.judge("a.sql", "SELECT 1 WHERE 0;", &[]).gets("RTE");
    assert_eq!(lab.read("canary"), "SELECT 42;");
}

#[test]
fn a_script_beside_a_program_does_not_change_its_language() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("work/run.sh", "python3 a.py");
    lab.write("work/a.py", "print(42)");
    assert_eq!(lab.assize(&["judge", "--json", "problem", "work"]).json["language"], "python3");
}

#[test]
fn a_variant_is_allowed_with_its_base_and_not_the_reverse() {
    let lab = Lab::with_problem(&format!("{ROOMY}languages: [python3]"));
    let variant = r#"name = "Other Python"
        extensions = ["other"]
        variant_of = "python3"
        toolchain = { program = "echo", package = "coreutils", reads = ["{executable}"] }
        run.command = ["{executable}", "42"]
        self_test = { file = "a.other", source = "x" }"#;
    lab.write("config/assize/languages/other.toml", variant);
    lab.judge("a.other", "x", &[]).gets("AC");
    lab.write("problem/problem.yaml", format!("{ROOMY}languages: [other]"));
    lab.judge("a.py", "print(42)", &[]).is_refused(&["does not allow Python 3"]);
}

#[test]
fn a_missing_language_fails_its_test_only_if_it_is_named() {
    let lab = Lab::new();
    let without_tools =
        |args: &[&str]| Ran::from(lab.command(args).env("PATH", "/nowhere").output().unwrap());
    assert_eq!(without_tools(&["languages", "--test"]).status, 0);
    let named = without_tools(&["languages", "--test", "go"]);
    assert!(named.status == 1 && named.stdout.contains("install golang-go"), "{named:?}");
    lab.assize(&["languages", "cobol"]).is_refused(&["cobol", "python3"]);
}
