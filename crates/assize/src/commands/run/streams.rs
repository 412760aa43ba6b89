//! Passing our standard streams on to a command. It gets pipes and copies, and never our own
//! descriptors, through which it could change a file's mode or take over a terminal.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::{env, thread};

use assize_sandbox::{Command, Input, Output};

/// If `stdout_is_ours`, all that the command prints goes to standard error.
pub fn connect(command: Command, stdout_is_ours: bool) -> io::Result<Command> {
    let stderr = duplicate(io::stderr())?;
    let stdout = if stdout_is_ours { stderr.try_clone() } else { duplicate(io::stdout()) }?;
    let identity = |file: &File| file.metadata().map(|file| (file.dev(), file.ino()));
    // Where both lead to one place, one pipe keeps their order.
    let command = if identity(&stdout)? == identity(&stderr)? {
        command.stderr_to_stdout()
    } else {
        command.stderr(Output::forward(stderr.into()))
    };
    Ok(command.stdout(Output::forward(stdout.into())).stdin(input(duplicate(io::stdin())?)?))
}

fn duplicate(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

fn input(mut stdin: File) -> io::Result<Input> {
    if stdin.metadata()?.is_file() {
        let position = stdin.stream_position()?;
        let copy = Input::copy_of(&stdin, &env::temp_dir())?;
        stdin.seek(SeekFrom::Start(position))?;
        return Ok(copy);
    }
    // Reading the terminal from the background would stop us.
    let foreground = rustix::termios::tcgetpgrp(&stdin);
    if stdin.is_terminal() && foreground.is_ok_and(|group| group != rustix::process::getpgrp()) {
        return Ok(Input::empty());
    }

    let (reader, mut writer) = io::pipe()?;
    // Not `io::copy`: its `splice` would keep the pipe locked while it waits for input.
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = stdin.read(&mut buffer)
            && writer.write_all(&buffer[..count]).is_ok()
        {}
    });
    Ok(Input::pipe(reader))
}
