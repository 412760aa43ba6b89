//! `assize completions` and `assize man`, which both follow from the commands' own help.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::unwritable;
use crate::failure::{ALL_IS_WELL, Result};
use crate::terminal;

/// The sections of `assize(1)` that no flag's help has.
const CLOSING_SECTIONS: &[u8] = include_bytes!("manual.roff");

#[derive(Debug, clap::Args)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

#[derive(Debug, clap::Args)]
pub struct Pages {
    /// Where to put them, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub fn completions(args: &Completions, cli: Command) -> u8 {
    // The generator would offer hidden commands too.
    let shown = cli.get_subcommands().filter(|command| !command.is_hide_set());
    let mut cli = Command::new("assize")
        .version(env!("CARGO_PKG_VERSION"))
        .args(cli.get_arguments())
        .subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "assize", &mut script);
    terminal::out(String::from_utf8_lossy(&script).trim_end());
    ALL_IS_WELL
}

pub fn pages(Pages { folder }: &Pages, cli: Command) -> Result<u8> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    fs::create_dir_all(folder)
        .and_then(|()| write_pages(&cli, folder, CLOSING_SECTIONS))
        .map_err(|error| unwritable(folder, &error))?;
    Ok(ALL_IS_WELL)
}

fn write_pages(command: &Command, folder: &Path, closing: &[u8]) -> io::Result<()> {
    let page = Man::new(command.clone()).source(concat!("Assize ", env!("CARGO_PKG_VERSION")));
    let mut file = fs::File::create(folder.join(page.get_filename()))?;
    page.render(&mut file)?;
    file.write_all(closing)?;
    let mut shown = command.get_subcommands().filter(|command| !command.is_hide_set());
    shown.try_for_each(|command| write_pages(command, folder, b".SH SEE ALSO\n.BR assize (1)\n"))
}
