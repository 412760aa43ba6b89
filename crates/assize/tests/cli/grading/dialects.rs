//! One problem with every type, in each language of function problems.

use super::function;
use crate::lab::{Lab, assert_says};

const KIT: &str = r#"
methods = [
    "echo(a: tuple[int, float, bool, string], m: map[string, list[int?]]) -> tuple[tuple[int, float, bool, string], map[string, list[int?]]]",
    "rest(l: linked_list[int]) -> linked_list[int]",
    "swap(t: tree[string]) -> tree[string]",
    "append(mut xs: list[int])",
    "take() -> int",
]
[[function.calls]]
arguments = [7]
[[function.calls.steps]]
method = "echo"
arguments = '[[-9223372036854775807, 0.1, true, "å\n\"😀"], {"a b": [1, null], "": []}]'
returns = '[[-9223372036854775807, 0.1, true, "å\n\"😀"], {"": [], "a b": [1, null]}]'

[[function.calls]]
arguments = [7]
steps = [
    { method = "rest", arguments = [[1, 2, 3]], returns = [2, 3] },
    { method = "rest", arguments = [[1]], returns = [] },
    { method = "swap", arguments = '[["a", null, "b", "c"]]', returns = '["a", "b", null, "c"]' },
    { method = "append", arguments = [[1]], changes = { xs = [1, 7] } },
]

[[function.calls]]
arguments = [-1]
steps = [{ method = "take", returns = 0 }]

[[function.calls]]
arguments = [1]
steps = [{ method = "take", returns = 1 }, { method = "take", raises = "IndexError" }]

[[function.calls]]
arguments = [5]
steps = [{ method = "take", returns = 5 }, { method = "take", returns = 5 }]
"#;

/// Fills in the starter code: `bodies` take the place of its six `gap`s. Each solution prints, and
/// ends its process on `take` with a negative count.
fn check(language: &str, gap: &str, bodies: [&str; 6], edit: fn(String) -> String) {
    let lab = function("Kit(count: int)", KIT);
    let file = format!("starter/{language}/{}", starter_file(&lab, language));
    let starter = lab.read(&file);
    let ran = lab.judge(&file, &starter, &[]);
    assert!(ran.json["score"] == 0 && ran.json["verdict"] != "CE", "{ran:#?}");

    let solution = bodies.iter().fold(starter, |text, body| text.replacen(gap, body, 1));
    let ran = lab.judge(&file, edit(solution), &[]);
    ran.has_verdicts("AC AC RTE AC WA");
    assert_says(ran.message(2), "take() exited with code 3");
    assert_eq!(ran.message(4), "after Kit(5), take(): take() returned 4, expected 5");
    assert_says(&ran.json["tests"][4]["stderr"], "1 r i5");
}

fn starter_file(lab: &Lab, language: &str) -> String {
    let ran = lab.assize(&["starter", "problem", "--language", language, "--output", "starter"]);
    ran.stdout.trim().rsplit('/').next().unwrap().to_owned()
}

#[test]
fn python() {
    let take = "print('1 r i5')
        if self.count < 0: __import__('os')._exit(3)
        if self.count == 0: raise IndexError
        self.count -= 1
        return self.count + 1";
    let swap = "t.left, t.right = t.right, t.left; return t";
    let bodies =
        ["self.count = count", "return a, m", "return l.next", swap, "xs.append(self.count)", take];
    check("python3", "raise NotImplementedError", bodies, |text| text);
}

const SCRIPT: [&str; 6] = [
    "this.count = count;",
    "return [a, m];",
    "return l && l.next;",
    "return t && new TreeNode(t.val, t.right, t.left);",
    "xs.push(this.count);",
    "console.log('1 r i5');
     if (this.count < 0) eval('process').exit(3);
     if (this.count == 0) throw new RangeError('empty');
     const old = this.count;
     this.count--;
     return old;",
];

#[test]
fn javascript() {
    check("javascript", "throw new Error(\"not implemented\");", SCRIPT, |text| text);
}

#[test]
fn typescript() {
    let edit = |text: String| text.replace("class Kit {", "class Kit { count: any;");
    check("typescript", "throw new Error(\"not implemented\");", SCRIPT, edit);
}

#[test]
fn java() {
    let take = "System.out.println(\"1 r i5\");
        if (count < 0) System.exit(3);
        if (count == 0) throw new NoSuchElementException();
        return count--;";
    let swap = "return new TreeNode(t.val, t.right, t.left);";
    let bodies = [
        "this.count = count;",
        "return List.of(a, m);",
        "return l.next;",
        swap,
        "xs.add(count);",
        take,
    ];
    let gap = "throw new UnsupportedOperationException(\"not implemented\");";
    check("java", gap, bodies, |text| text.replace("class Kit {", "class Kit { long count;"));
}

#[test]
fn cpp() {
    let take = "puts(\"1 r i5\");
        if (count < 0) exit(3);
        if (count == 0) throw std::out_of_range(\"empty\");
        return count--;";
    let swap = "std::swap(t->left, t->right); return t;";
    let bodies = [
        "this->count = count;",
        "return {a, m};",
        "return l->next;",
        swap,
        "xs.push_back(count);",
        take,
    ];
    let edit = |text: String| {
        text.replace("class Kit {", "#include <cstdio>\nclass Kit { long long count;")
            + "int main() {}"
    };
    check("cpp", "throw std::logic_error(\"not implemented\");", bodies, edit);
}

#[test]
fn rust() {
    let take = "println!(\"1 r i5\");
        if self.0 < 0 { std::process::exit(3) }
        if self.0 == 0 { return Err(\"empty\".into()) }
        self.0 -= 1;
        Ok(self.0 + 1)";
    let swap = "t.map(|t| Box::new(TreeNode { val: t.val, left: t.right, right: t.left }))";
    let bodies = ["Self(count)", "(a, m)", "l?.next", swap, "xs.push(self.0)", take];
    check("rust", "todo!()", bodies, |text| text.replace("Kit {}", "Kit(i64);") + "fn main() {}");
}

#[test]
fn go() {
    let take = "println(\"1 r i5\")
        if self.count < 0 { os.Exit(3) }
        if self.count == 0 { return 0, os.ErrNotExist }
        self.count--
        return self.count + 1, nil";
    let swap = "return &TreeNode{t.Val, t.Right, t.Left}";
    let bodies = [
        "return &Kit{count}",
        "return a, m",
        "return l.Next",
        swap,
        "*xs = append(*xs, self.count)",
        take,
    ];
    let edit = |text: String| {
        text.replace("package main", "package main\nimport \"os\"")
            .replace("Kit struct {", "Kit struct { count int64")
    };
    check("go", "panic(\"not implemented\")", bodies, edit);
}
