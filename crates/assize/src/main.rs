//! The command line, and the wiring between Assize's crates.

#![forbid(unsafe_code)]

mod commands;
mod failure;
mod host;
mod interrupt;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{
    admin, answers, doctor, grade, judge, languages, manual, new, run, serve, standings, starter,
    submit, tricks, verify, worker,
};
use crate::host::Host;

/// An online judge and autograder that runs strangers' code in a fast sandbox
#[derive(Debug, Parser)]
#[command(name = "assize", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Sandbox")]
    settings: host::Settings,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Judge one submission against one problem
    Judge(judge::Args),
    /// Judge a whole class's work, and write a gradebook and feedback
    Grade(grade::Args),
    /// Check problems: their inputs, their jury's submissions and their time limits
    Verify(verify::Args),
    /// Write a problem's answers by running its reference solution
    Answers(answers::Args),
    /// Make a working problem to start from
    New(new::Args),
    /// Write a function problem's starter code
    Starter(starter::Args),
    /// Show three tricks that fool a naive grader, and not Assize
    Tricks(tricks::Args),
    /// Be an online judge
    Serve(Box<serve::Args>),
    /// Judge for a server
    Worker(worker::Args),
    /// Submit to a server, and follow the verdict
    Submit(submit::Args),
    /// Manage a server's accounts, tokens, problems and backups
    Admin(admin::Args),
    /// Work out a contest's standings from its CLICS event feed
    Standings(standings::Args),
    /// Run any command in the sandbox
    Run(run::Args),
    /// List the languages, and whether they are installed
    Languages(languages::Args),
    /// Show what this host can enforce, and how to fix what it cannot
    Doctor(doctor::Args),
    /// Print a script that completes commands in your shell
    Completions(manual::Completions),
    /// Write the manual pages
    Man(manual::Pages),
    #[command(subcommand, hide = true)]
    Misbehave(doctor::misbehave::Attempt),
}

fn main() -> ExitCode {
    assize_sandbox::init();

    let Cli { mut command, settings } = Cli::parse();
    let mut host = Host::new(settings);
    if let Command::Serve(_) | Command::Admin(_) | Command::Worker(_) | Command::Submit(_) = command
    {
        assize_server::choose_cryptography();
    }
    if let (Command::Serve(_) | Command::Admin(_), Ok(known)) = (&command, &host) {
        match known.with_server_defaults(Cli::command()) {
            Ok(cli) => {
                command = Cli::from_arg_matches(&cli.get_matches())
                    .unwrap_or_else(|error| error.exit())
                    .command
            }
            Err(fault) => host = Err(fault),
        }
    }
    let result = match command {
        Command::Judge(args) => host.and_then(|host| judge::main(&args, &host)),
        Command::Verify(args) => host.and_then(|host| verify::main(&args, &host)),
        Command::Answers(args) => host.and_then(|host| answers::main(&args, &host)),
        Command::Grade(args) => host.and_then(|host| grade::main(&args, &host)),
        Command::Starter(args) => host.and_then(|host| starter::main(&args, &host)),
        Command::Tricks(args) => host.and_then(|host| tricks::main(&args, &host)),
        Command::Serve(args) => host.and_then(|host| serve::main(&args, &host)),
        Command::Worker(args) => host.and_then(|host| worker::main(&args, &host)),
        Command::Submit(args) => submit::main(&args),
        Command::Admin(args) => host.and_then(|host| admin::main(&args, &host)),
        Command::Standings(args) => standings::main(&args),
        Command::New(args) => new::main(&args),
        Command::Completions(args) => Ok(manual::completions(&args, Cli::command())),
        Command::Man(args) => manual::pages(&args, Cli::command()),
        Command::Misbehave(attempt) => Ok(doctor::misbehave::main(&attempt)),
        Command::Run(args) => run::main(&args, host),
        Command::Languages(args) => host.and_then(|host| languages::main(&args, &host)),
        Command::Doctor(args) => host.and_then(|host| doctor::main(&args, &host)),
    };
    // Everything has been cleaned up by now.
    interrupt::die_if_interrupted();
    let result = result.and_then(|status| terminal::check_output().map(|()| status));
    ExitCode::from(result.unwrap_or_else(|failure| {
        terminal::error(&failure);
        failure.status
    }))
}

#[test]
fn every_command_has_consistent_flags_and_explains_each() {
    Cli::command().debug_assert();
    let mut commands = vec![Cli::command()];
    while let Some(command) = commands.pop() {
        let unexplained = command.get_arguments().find(|flag| flag.get_help().is_none());
        assert_eq!(unexplained.map(clap::Arg::get_id), None, "in {command}");
        commands.extend(command.get_subcommands().filter(|one| !one.is_hide_set()).cloned());
    }
}
