//! Completions and manual pages, as a shell and `man` read them.

use crate::lab::Lab;

#[test]
fn bash_completes_commands_flags_and_their_values() {
    let lab = Lab::new();
    let script = lab.write("assize.bash", lab.assize(&["completions", "bash"]).stdout);
    let complete = |line: &str| {
        let ask = format!(
            r#". {script}; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _assize assize "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; printf %s "${{COMPREPLY[*]}}""#
        );
        lab.unconfined(&["bash", "-c", &ask])
    };
    assert_eq!(complete("assize m"), "man");
    assert_eq!(complete("assize judge --lang"), "--language");
    assert_eq!(complete("assize judge --backend l"), "landlock");
    assert_eq!(complete("assize admin ba"), "backup");
}

#[test]
fn each_command_has_a_page_which_shows_nothing_of_the_environment() {
    let lab = Lab::new();
    let mut man = lab.command(&["man", "pages"]);
    assert!(man.env("ASSIZE_DATABASE", "postgres://:canary@db").status().unwrap().success());
    assert!(lab.read("pages/assize.1").contains(".SH EXIT STATUS"));
    assert!(lab.read("pages/assize-admin-account-add.1").contains(r"\-\-role"));
    let serve = lab.read("pages/assize-serve.1");
    assert!(serve.contains("ASSIZE_DATABASE") && !serve.contains("canary"), "{serve}");
    assert!(!std::fs::exists(lab.path("pages/assize-misbehave.1")).unwrap());
    lab.assize(&["man", "pages/assize.1"]).is_refused(&["cannot be written"]);
}
